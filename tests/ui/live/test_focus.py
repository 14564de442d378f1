"""Which thing the panel is about, and whose the target is."""

import bpy
import pytest

import arc_throw
from arc_throw.ui.live.session import session
from tests.support import building
from tests.ui.driving import look, select, shown, step, wait

ops = bpy.ops.arc_throw


def about():
    wait()
    return session.focus.subject.name


def in_view():
    return {preview.flight.release.name for _tracked, preview in session.previews()}


@pytest.fixture
def axe(addon):
    """Thrown by the panel from the hand of one rig to that of another."""
    thrower, catcher, axe = building.swinging_rig(), building.swinging_rig(), building.knife()
    thrower.name, catcher.name, axe.name, catcher.location.x = "Thrower", "Catcher", "Axe", 5
    axe.parent, axe.parent_type, axe.parent_bone = thrower, "BONE", "hand"
    select(axe)
    look()
    shown().target, shown().target_bone, shown().shown_frame = catcher, "hand", 9
    ops.throw(use_panel=True)
    wait()
    return axe


@pytest.mark.parametrize("part", ["Thrower", "Catcher", "helper", "skin", "pose"])
def test_selecting_what_takes_part_shows_the_throw(axe, part):
    select(building.empty("Lamp"))
    assert (about(), in_view()) == ("Lamp", set())
    thrower, skin = bpy.data.objects["Thrower"], building.box("Skin", location=(0, 9, 0))
    skin.modifiers.new("Armature", "ARMATURE").object = thrower
    others = {"helper": arc_throw.stored(axe)[0].helper, "skin": skin, "pose": thrower}
    select(others.get(part) or bpy.data.objects[part])
    if part == "pose":
        bpy.ops.object.mode_set(mode="POSE")
        thrower.data.bones.active = thrower.data.bones["arm"]
    assert (about(), in_view()) == ("Axe", {"Axe"})
    assert session.preview.is_keyed


def test_it_does_so_in_a_file_that_was_just_opened(axe, tmp_path):
    select(bpy.data.objects["Catcher"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert about() == "Axe"


def test_what_takes_part_can_be_thrown_too_and_has_no_target_yet(axe):
    select(bpy.data.objects["Thrower"])
    ops.show_active()
    assert (about(), shown().target, session.preview) == ("Thrower", None, None)
    assert (shown().ending, shown().grip, shown().ease) == ("STOP", "FREE", 0)


def test_each_thing_keeps_its_own_target_and_settings(panel, ball, tmp_path):
    panel.shown_max_height, panel.shown_frame = 2, 5
    look()
    select(building.box("Crate", location=(0, 3, 1)))
    assert (wait(), panel.target, panel.use_frame) == (None, None, False)
    panel.target, panel.shown_max_height = building.empty("Bin", (4, 4, 0)), 3
    look()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    for name, expected in ("Ball", ("Hoop", 2, True)), ("Crate", ("Bin", 3, False)):
        select(bpy.data.objects[name])
        wait()
        assert (shown().target.name, shown().max_height, shown().use_frame) == expected


def test_a_thing_that_is_added_to_the_selection_flies_at_the_same_target(panel, ball):
    look()
    select(ball, building.box("Crate", location=(0, 3, 1)))
    assert (about(), in_view()) == ("Crate", {"Ball", "Crate"})


def test_a_deleted_thing_is_not_kept_in_the_file_by_its_aim(panel, ball, hoop):
    look()
    select(building.empty("Lamp"))
    look()
    select(ball, hoop)
    bpy.ops.object.delete()
    wait()
    assert not any(obj.users for obj in bpy.data.objects if obj.name != "Lamp")


@pytest.mark.parametrize("how", ["operator", "script"])
def test_a_deleted_thing_frees_its_name_and_takes_its_target_along(panel, ball, how):
    look()
    bpy.ops.object.delete() if how == "operator" else bpy.data.objects.remove(ball)
    select(building.ball())
    assert (about(), panel.target) == ("Ball", None)


def test_a_renamed_thing_keeps_its_target(panel, ball, hoop):
    look()
    select(building.empty("Lamp"))
    look()
    ball.name = "Rock"
    select(ball)
    assert (about(), panel.target) == ("Rock", hoop)


def test_a_bone_can_be_renamed_while_it_is_aimed(addon, hoop):
    select(rig := building.rig())
    bpy.ops.object.mode_set(mode="POSE")
    rig.data.bones.active = rig.data.bones["free"]
    shown().target = hoop
    look()
    rig.data.bones["free"].name = "loose"
    assert about() == "Rig:loose"


def test_a_script_may_use_one_target_for_object_after_object(panel, ball, hoop):
    look()
    for thing in building.box(location=(0, 3, 1)), building.knife(location=(0, -3, 1)):
        select(thing)
        ops.clear_obstacles()
        ops.throw(use_panel=True)
        assert arc_throw.stored(thing)[0].target == hoop
    select(building.empty("Lamp"))
    panel.target = ball
    assert (about(), panel.target) == ("Lamp", ball)


def test_any_member_keeps_the_settings_of_a_cleared_volley(panel, ball, hoop):
    crate, panel.shown_max_height = building.box(location=(0, 3, 1)), 2
    select(crate, ball)
    look()
    ops.volley(use_panel=True)
    select(crate)
    wait()
    ops.clear()
    assert wait().args.given["target"].owner == hoop
    assert (panel.max_height, panel.use_frame) == (2, False)


def test_a_pin_holds_through_selecting_renaming_and_undo(panel, ball):
    lamp = building.empty("Lamp")
    ops.pin()
    select(lamp)
    ball.name = "Rock"
    for _ in range(2):
        bpy.ops.ed.undo_push()
    step("undo")
    assert (about(), in_view()) == ("Rock", {"Rock"})
    ops.pin()
    assert about() == "Lamp"


def test_the_scene_lists_its_throws_and_shows_the_one_that_is_picked(ball, hoop):
    arc_throw.throw(ball, hoop, frame=5)
    arc_throw.throw(ball, (0, 0, 0), frame=50)
    arc_throw.volley(building.box("Dart"), hoop, copies=3)
    select(building.empty("Lamp"))
    ops.open_page(page="SCENE")
    wait()
    state = bpy.context.window_manager.arc_throw
    names = ["Ball: 5 → Hoop", "Ball: 50 → Point", "Dart.001: volley of 3"]
    assert state.scene_rows.keys() == names
    state.scene_row = 1
    assert (about(), session.picked.stored.frame, state.scene_row) == ("Ball", 50, 1)
    select(building.empty("Sun"))
    assert about() == "Sun"
