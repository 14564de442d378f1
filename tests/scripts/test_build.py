import subprocess
import sys
import tomllib
import zipfile

from arc_throw.batch.common.version import version
from tests.batch.commands import ROOT


def test_the_zip_holds_the_package_with_the_manifest_at_its_root(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/build.py", "--out", tmp_path], check=True)
    with zipfile.ZipFile(tmp_path / f"arc_throw-{version()}.zip") as archive:
        names = set(archive.namelist())
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    package = ROOT / "arc_throw"
    assert {path.relative_to(package).as_posix() for path in package.rglob("*.py")} < names
    assert "LICENSE" in names
    assert not [name for name in names if "__pycache__" in name]
    assert manifest["license"] == ["SPDX:GPL-3.0-or-later"]
