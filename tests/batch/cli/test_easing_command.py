import bpy
import pytest

from tests.batch.commands import run, save
from tests.support import building
from tests.support.hands import grip_in, pop


@pytest.mark.slow
def test_flags_ease_a_catch_and_keep_the_grip(tmp_path):
    building.fresh_scene()
    building.held_prop("parent")
    building.swinging_rig("Catcher", (4, 0, 0))
    source = save(tmp_path / "catch.blend")
    flags = "--object", "Prop", "--target", "Catcher:hand", "--frame", "10", "--land-frame", "30"
    catch = "--ending", "stick", "--grip", "same", "--ease", "3"
    assert run("throw", source, *flags, *catch, "--out", tmp_path / "out") == 0
    bpy.ops.wm.open_mainfile(filepath=str(next((tmp_path / "out").rglob("*.blend"))))
    prop = bpy.data.objects["Prop"]
    thrower, catcher = (bpy.data.objects[name].pose.bones["hand"] for name in ("Rig", "Catcher"))
    assert grip_in(prop, catcher, 40) == pytest.approx(grip_in(prop, thrower, 5), abs=1e-3)
    assert max(pop(prop, frame)[0] for frame in (10, 30)) < 0.05
