"""The version, read from the extension's manifest."""

import tomllib
from functools import cache
from pathlib import Path

PACKAGE_FOLDER = Path(__file__).resolve().parents[2]


@cache
def version() -> str:
    # The zip and the wheel hold the manifest inside the package; a checkout, beside it.
    manifest = PACKAGE_FOLDER / "blender_manifest.toml"
    if not manifest.exists():
        manifest = PACKAGE_FOLDER.parent / manifest.name
    return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["version"])
