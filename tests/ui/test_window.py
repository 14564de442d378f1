"""Install the built zip in a Blender with a window, and work it as a user does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BLENDER = os.environ.get("ARC_THROW_BLENDER", "")
SCENARIOS = {
    "jobs": ["first_throw", "die", "axe", "cup", "knife"],
    "looks": ["one_screen", "crowds_on_one_screen", "narrow_and_light", "pin_and_lists"],
    "shots": ["kick", "bank_in_slow_motion", "jump", "instances", "target_cleared_in_adjust"],
    "scenarios": [
        "dragging",
        "bending",
        "holding",
        "letting_go",
        "landing",
        "live_changes",
        "menus_and_presets",
        "volley",
        "burst",
        "moves_by_hand",
    ],
}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not BLENDER, reason="ARC_THROW_BLENDER names no Blender with a window"),
]


def run_blender(folder, *arguments):
    # Resolved here, as a relative path would not hold in the other folder.
    executable = Path(shutil.which(BLENDER) or BLENDER).absolute()
    done = subprocess.run(
        [executable, *arguments],
        cwd=folder,
        env={**os.environ, "BLENDER_USER_RESOURCES": str(folder / "profile")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=400,
    )
    assert "Traceback" not in done.stdout, done.stdout
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the scenarios and a profile that has the extension. Screenshots land here."""
    folder = tmp_path_factory.mktemp("window")
    build = HERE.parents[1] / "scripts" / "build.py"
    subprocess.run([sys.executable, build, "--out", folder], check=True, capture_output=True)
    (archive,) = folder.glob("*.zip")
    install = "--command", "extension", "install-file", "-r", "user_default", "-e", archive.name
    run_blender(folder, *install)
    shutil.copytree(HERE / "window", folder, dirs_exist_ok=True)
    return folder


@pytest.mark.parametrize(
    "scenario",
    [
        pytest.param(
            f"{module}.{name}",
            marks=[pytest.mark.exhaustive] * (module != "jobs" or name == "knife"),
        )
        for module, names in SCENARIOS.items()
        for name in names
    ],
)
def test_scenario(installed, scenario):
    window = "--enable-event-simulate", "-p", "0", "0", "1600", "1000"
    output = run_blender(installed, *window, "--python", "start.py", "--", scenario)
    assert "The scenario passed" in output, output
    # Blender only prints these, as for a field or an operator that a panel misnames.
    assert not [line for line in output.splitlines() if "rna_ui" in line or "not found" in line]
