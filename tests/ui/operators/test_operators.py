"""The operators as a script calls them."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import bpy
import pytest

import arc_throw
from arc_throw import ui
from arc_throw.core.settings.declarations import SETTINGS
from tests.support import building, playback
from tests.ui.driving import select

ops = bpy.ops.arc_throw


def only_throw(obj):
    (stored,) = arc_throw.stored(obj)
    return stored


def test_throws_at_a_named_target(ball, hoop):
    assert ops.throw(target="Hoop", max_height=2) == {"FINISHED"}
    stored = only_throw(ball)
    assert stored.settings == {"max_height": 2, "frame": 1}
    assert playback.place(ball, stored.result.apex_frame)[2] == pytest.approx(3, abs=1e-4)
    assert playback.gap(playback.place(ball, 100), hoop.location) < 1e-4


def test_has_every_setting_under_its_own_name_and_default(addon):
    properties = ops.throw.get_rna_type().properties
    for name, setting in SETTINGS.items():
        assert properties[name].description == setting.description
        if setting.default is not None and not getattr(properties[name], "is_array", False):
            assert properties[name].default == pytest.approx(setting.default)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"apex_time": 0.4, "max_height": 1.7},
        {"land_frame": 30, "frame": 12.5},
        {"speed": 11, "lob": True},
        {"angle": 0.5, "gravity_scale": 0.3, "whole_frames": True, "mass": 3},
        {"turns": 1.5, "land_rotation": "TIP_FIRST", "tip_axis": "-Y"},
        {"preset": "KNIFE"},
        {"terminal_speed": 9, "wind": (0, 2.5, 0), "spin": "FREE"},
        {"preset": "TENNIS_BALL", "ending": "BOUNCE", "friction": 0.4},
        {"preset": "BOTTLE", "spin": "NONE", "ending": "STICK"},
    ],
    ids=str,
)
def test_settings_mean_what_they_do_in_python(hoop, settings):
    knife = building.knife()
    select(knife)
    expected = arc_throw.solve(knife, hoop, **settings)
    ops.throw(target="Hoop", **settings)
    assert replace(only_throw(knife).result, warnings=[]) == replace(expected, warnings=[])


def test_nothing_is_remembered_from_the_last_call(ball, panel):
    panel.shown_max_height = 5
    ops.throw(target="Hoop", speed=20, turns=2)
    ops.throw(target="Hoop")
    assert only_throw(ball).settings == {"frame": 1}


def test_without_arguments_the_other_selected_object_is_the_target(ball, panel):
    board, label = building.empty("Board", (0, 4, 0)), building.box("Label", parent=ball)
    select(board, label, ball)
    ops.throw()
    assert only_throw(ball).target == board


def test_without_a_second_object_the_panel_has_the_target(ball, hoop, panel):
    ops.throw()
    assert only_throw(ball).target == hoop


def test_takes_points_an_apex_and_colliders(ball, hoop):
    walls = bpy.data.collections.new("Walls")
    ops.throw(target_location=(0, 0.1, -3), colliders="Walls")
    assert only_throw(ball).target == (0, 0.1, -3)
    assert only_throw(ball).settings["colliders"] == walls
    hoop.location.z = 4
    ops.throw(apex="Hoop")
    assert only_throw(ball).result.apex == pytest.approx((6, 0, 4))


def test_throws_the_active_bone_at_the_other_selected_bone(addon):
    rig = building.rig()
    select(rig)
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="DESELECT")
    for name in "free", "prop":
        bone = rig.pose.bones[name]
        (bone if hasattr(bone, "select") else bone.bone).select = True
    rig.data.bones.active = rig.data.bones["prop"]
    ops.throw()
    assert playback.gap(playback.place(rig.pose.bones["prop"], 99), (1, 0, 0)) < 1e-4
    ops.clear()
    assert not arc_throw.stored(rig.pose.bones["prop"])


def test_names_another_object_and_a_bone_target(ball):
    rig = building.rig(location=(3, 0, 0))
    ops.throw(object="Ball", target="Rig", target_bone="hand")
    assert only_throw(ball).target == rig.pose.bones["hand"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "There is no target"),
        ({"target": "Hop"}, 'no object "Hop"; did you mean "Hoop"'),
        ({"target": "Ball"}, "cannot be its own target"),
        ({"target": "Hoop", "target_bone": "hand"}, 'has no bone "hand"'),
        ({"target": "Hoop", "bone": "hand"}, "not an armature"),
        ({"target": "Hoop", "speed": 1}, "at least 7.67"),
        ({"target": "Hoop", "speed": 9, "angle": 1}, "clash"),
        ({"target": "Hoop", "angle": 45}, "radians"),
        ({"target": "Hoop", "apex_time": -1}, "at least 0"),
        ({"target": "Hoop", "max_height": float("nan")}, "finite"),
        ({"target": "Hoop", "colliders": "Set"}, 'no collection "Set"'),
    ],
    ids=str,
)
def test_a_bad_call_names_the_cause_and_changes_nothing(ball, arguments, message):
    before = playback.snapshot()
    with pytest.raises(RuntimeError, match=message):
        ops.throw(**arguments)
    assert playback.snapshot() == before


def test_is_greyed_in_edit_mode_and_says_why(ball):
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(RuntimeError, match="Switch to Object Mode"):
        ops.throw(target="Hoop")


def test_throws_all_the_selected_or_none(ball, hoop):
    near, far = (
        building.ball("Near", location=(2, 0, 1)),
        building.ball("Far", location=(-90, 0, 1)),
    )
    select(hoop, near, far, ball)
    before = playback.snapshot()
    with pytest.raises(RuntimeError, match='"Far"'):
        ops.throw(target="Hoop", speed=10, use_selected=True)
    assert playback.snapshot() == before
    ops.throw(target="Hoop", use_selected=True)
    assert [only_throw(obj).target for obj in (ball, near, far)] == [hoop] * 3


def test_a_refusal_spares_the_throws_of_a_selected_rigs_bones(ball, hoop):
    rig = building.rig(location=(0, 0, 3))
    arc_throw.throw(rig.pose.bones["free"], (1, 4, 0))
    hoop.location.z = 3
    select(rig, ball)
    before = playback.snapshot()
    with pytest.raises(RuntimeError, match=r'"Ball".*Max Height'):
        ops.throw(target="Hoop", max_height=1, use_selected=True)
    assert playback.snapshot() == before


def test_is_one_undo_step(ball):
    bpy.ops.ed.undo_push()
    ops.throw("EXEC_DEFAULT", True, target="Hoop")
    bpy.ops.ed.undo()
    assert bpy.data.objects["Ball"].animation_data is None
    bpy.ops.ed.redo()
    assert only_throw(bpy.data.objects["Ball"]).target.name == "Hoop"


def test_update_takes_the_active_object_or_all(ball, hoop):
    other = building.ball("Other", location=(0, 2, 1))
    for obj in ball, other:
        arc_throw.throw(obj, hoop)
    hoop.location.x = 8
    ops.update()
    assert [only_throw(obj).is_stale() for obj in (ball, other)] == [False, True]
    ops.update(all=True)
    assert not only_throw(other).is_stale()


def test_update_overwrites_edited_keys_only_on_request(ball):
    ops.throw(target="Hoop")
    building.curves(ball, "location")[2].keyframe_points[-1].co_ui.y += 1
    ops.update()
    assert only_throw(ball).edited
    ops.update(overwrite=True)
    assert not only_throw(ball).edited


def test_clear_takes_one_throw_or_all(ball):
    before = playback.snapshot()
    ops.throw(target="Hoop")
    ops.throw(target_location=(0, 5, 0), frame=60)
    ops.clear(frame=60)
    assert only_throw(ball).frame == 1
    ops.clear()
    assert playback.snapshot() == before


def test_forget_keeps_the_keys(ball, hoop):
    ops.throw(target="Hoop")
    ops.forget()
    assert not arc_throw.stored(ball)
    assert playback.gap(playback.place(ball, 100), hoop.location) < 1e-4


def test_python_exits_cleanly_after_unregister():
    script = "import arc_throw; arc_throw.register(); arc_throw.unregister()"
    root = Path(__file__).parents[3]
    assert subprocess.run([sys.executable, "-c", script], cwd=root, timeout=120).returncode == 0


def test_unregister_leaves_nothing_behind(scene):
    def traces():
        handlers = bpy.app.handlers
        lists = [getattr(handlers, name) for name in dir(handlers)]
        types = [name for name in dir(bpy.types) if name.startswith("ARC_THROW")]
        return sum(len(x) for x in lists if isinstance(x, list)), types, hasattr(scene, "arc_throw")

    before = traces()
    ui.register()
    registered = traces()
    ui.unregister()
    assert registered != before
    assert traces() == before


def test_a_target_that_is_cleared_in_adjust_last_operation_is_not_replaced(panel):
    with pytest.raises(RuntimeError, match="There is no target, so the throw stays as it was"):
        bpy.ops.arc_throw.throw(is_filled=True)
