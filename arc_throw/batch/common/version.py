"""Arc Throw's version, read from the extension's manifest, and Blender's."""

import tomllib
from functools import cache
from pathlib import Path

Release = tuple[int, int]  # of Blender; its corrective releases all read and render alike

PACKAGE_FOLDER = Path(__file__).resolve().parents[2]
OLDEST_BLENDER: Release = (4, 2)


def release_name(release: Release) -> str:
    return f"{release[0]}.{release[1]}"


@cache
def version() -> str:
    # The zip and the wheel hold the manifest inside the package; a checkout, beside it.
    manifest = PACKAGE_FOLDER / "blender_manifest.toml"
    if not manifest.exists():
        manifest = PACKAGE_FOLDER.parent / manifest.name
    return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["version"])
