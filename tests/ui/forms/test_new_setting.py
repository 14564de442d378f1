"""A declaration alone gives a setting its properties, its flag and its checks."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arc_throw

DECLARATION = """\
    thrust: float | None = _declare(
        Kind.NUMBER,
        "Upward push",
        section=Section.AIR,
        applies=lambda settings: settings.terminal_speed is not None,
        refusal="Thrust needs air.",
    )
"""

USE = """
import bpy
import pytest

import arc_throw
from arc_throw.batch.cli.parser import parse
from arc_throw.ui.sidebar import fields

arc_throw.register()
panel, cube = bpy.context.scene.arc_throw.settings, bpy.data.objects["Cube"]
panel.target, panel.shown_thrust = bpy.data.objects["Camera"], 2
bpy.ops.arc_throw.throw(use_panel=True)
assert "thrust" not in arc_throw.stored(cube)[0].settings
assert fields.showing(panel, *fields.PAGE_SECTIONS["Flight"])[-2].name != "thrust"
panel.shown_terminal_speed = 30
assert fields.showing(panel, *fields.PAGE_SECTIONS["Flight"])[-2].name == "thrust"
bpy.ops.arc_throw.throw(use_panel=True)
assert arc_throw.stored(cube)[0].settings["thrust"] == 2
with pytest.raises(RuntimeError, match="Thrust needs air"):
    bpy.ops.arc_throw.volley(thrust=1)
assert parse(["throw", "a.blend", "--object", "A", "--thrust", "3", "--dry-run"], "").thrust == 3
arc_throw.unregister()
"""


@pytest.mark.slow
def test_a_new_setting_needs_only_its_declaration(tmp_path):
    package = Path(arc_throw.__file__).parent
    shutil.copytree(package, tmp_path / "arc_throw")
    shutil.copy(package.parent / "blender_manifest.toml", tmp_path)
    declarations = tmp_path / "arc_throw/core/settings/declarations.py"
    source = declarations.read_text(encoding="utf-8")
    declarations.write_text(source.replace("    wind:", f"{DECLARATION}    wind:"), "utf-8")
    command = [sys.executable, "-c", USE]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
