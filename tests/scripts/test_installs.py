"""Install Arc Throw as its users do, and run the command away from the checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from arc_throw.batch.common.media import is_whole_mp4, is_whole_picture
from arc_throw.batch.common.version import version
from tests.batch.commands import ROOT, build_court, report, save, without_checkout

pytestmark = pytest.mark.slow

SMALL = ["--resolution", "160x90", "--frames", "20-21"]


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Traceback" not in result.stdout + result.stderr
    return result.stdout


def wheel(folder):
    output_of(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return folder / f"arc_throw-{version()}-py3-none-any.whl"


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_pip(tmp_path, source):
    home = tmp_path / "environment"
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    pip = [sys.executable, "-m", "pip", "--python", python]
    output_of(*pip, "install", "--no-deps", source(tmp_path))
    # Borrow Blender, as installing it again would take a gigabyte.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    away = {"cwd": tmp_path, "env": without_checkout()}
    found = output_of(python, "-c", "import arc_throw; print(arc_throw.__file__)", **away)
    assert Path(found.strip()).is_relative_to(home)
    command = shutil.which("arc-throw", path=paths["scripts"])
    assert output_of(command, "--version", **away).strip() == f"Arc Throw {version()}"
    build_court()
    save(tmp_path / "court.blend")
    throw = ["throw", "court.blend", "--object", "Ball", "--target", "Hoop", "--out", "out"]
    output_of(command, *throw, **away)
    assert report(tmp_path / "out")["court"]["status"] == "done"


def render_examples(folder, *command, **options):
    """Run the demo and then the example lists, which use its scene."""
    shutil.copytree(ROOT / "docs/examples", folder / "docs/examples")
    output_of(*command, "demo", *SMALL, cwd=folder, **options)
    assert is_whole_mp4(folder / "out/demo/demo.mp4")
    batch = ["batch", "docs/examples/shots.csv", "--out", "shots", "--render", "--jobs", "2"]
    output_of(*command, *batch, *SMALL, cwd=folder, **options)
    assert [shot["status"] for shot in report(folder / "shots").values()] == ["done"] * 6
    assert is_whole_picture(folder / "shots/contact_sheet.png")
    dry_run = ["batch", "docs/examples/shots.toml", "--dry-run"]
    assert "3 of 3 shots solved" in output_of(*command, *dry_run, cwd=folder, **options)


def test_the_examples_on_the_module(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    render_examples(tmp_path, sys.executable, "-m", "arc_throw", env=environment)


def test_the_examples_in_blender_with_the_extension(tmp_path):
    blender = os.environ.get("ARC_THROW_BLENDER")
    if not blender:
        pytest.skip("ARC_THROW_BLENDER does not name a Blender")
    environment = without_checkout() | {"BLENDER_USER_RESOURCES": str(tmp_path / "profile")}
    (tmp_path / "profile").mkdir()
    options = {"cwd": tmp_path, "env": environment}
    output_of(sys.executable, ROOT / "scripts/build.py", "--out", tmp_path)
    install = ["extension", "install-file", "-r", "user_default", "-e"]
    output_of(blender, "-c", *install, f"arc_throw-{version()}.zip", **options)

    command = [blender, "-b", "-c", "arc_throw"]
    render_examples(tmp_path, *command, env=environment)
    assert "--max-height" in output_of(*command, "throw", "--help", **options)
    throw = [*command, "throw", "out/demo_scene.blend", "--target", "Hoop", "--dry-run"]
    assert subprocess.run([*throw, "--object", "Bal"], **options).returncode == 1
    assert subprocess.run(throw, **options).returncode == 2

    # As a farm would: no add-on, and a single frame from the middle.
    farm = ["-b", "--factory-startup", "shots/hoop_high/hoop_high.blend", "-f", "22"]
    output_of(blender, *farm, **options)
    assert is_whole_picture(tmp_path / "shots/hoop_high/frames/0022.png")
