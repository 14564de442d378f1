"""Throws stay editable: through edits, slides, saving, duplicating, linking and exporting."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from tests.support.building import (
    box,
    constrain,
    curves,
    empty,
    held_prop,
    key,
    push_down,
    swinging_rig,
)
from tests.support.editing import reload, slide
from tests.support.playback import (
    faults,
    gap,
    keys_of,
    parabola_error,
    path,
    place,
    pose,
    poses,
    snapshot,
    turns_since,
)

pytestmark = pytest.mark.usefixtures("scene")


both_grips = pytest.mark.parametrize("grip", ["parent", "constraint"])


@both_grips
def test_update_follows_a_retimed_rig(grip):
    prop, target = held_prop(grip), empty("Target", (6, 0, 0))
    arc_throw.throw(prop, target, frame=10)
    slide(bpy.data.objects["Rig"], 2)
    target.location.y = 3
    assert arc_throw.stored(prop)[0].is_stale()
    (throw,) = arc_throw.update()
    assert gap(*path(prop, [9.999, 10.001])) < 1e-3
    assert gap(place(prop, throw.land_frame), (6, 3, 0)) < 1e-4


@both_grips
def test_save_rename_and_reload(grip, tmp_path):
    prop, catcher = held_prop(grip), swinging_rig("Catcher", (5, 0, 0))
    before = snapshot()
    arc_throw.throw(prop, catcher.pose.bones["hand"], frame=10, turns=1, ending="STICK")
    prop.name, catcher.name, catcher.data.bones["hand"].name = "A", "B", "paw"
    names = [constraint.name for constraint in prop.constraints]
    for constraint in prop.constraints:
        constraint.name += " renamed"
    reload(tmp_path)
    prop, catcher = bpy.data.objects["A"], bpy.data.objects["B"]
    assert not arc_throw.stored(prop)[0].edited
    catcher.location.y = 2
    (throw,) = arc_throw.update(prop)
    assert gap(place(prop, 60), place(catcher.pose.bones["paw"], 60)) < 1e-3
    assert not faults(throw)

    bpy.context.scene.frame_set(1)
    arc_throw.clear(prop)
    prop.name, catcher.name, catcher.data.bones["paw"].name = "Prop", "Catcher", "hand"
    catcher.location.y = 0
    for constraint, name in zip(prop.constraints, names, strict=False):
        constraint.name = name
    assert snapshot() == before


def test_update_solves_a_thrown_target_first():
    dart, clay, far = empty("A Dart"), empty("Z Clay", (5, 0, 0)), empty("Far", (5, 9, 0))
    arc_throw.throw(clay, far, max_height=4, frame=5)
    arc_throw.throw(dart, clay, land_frame=25, frame=1)
    far.location.x = 9
    assert [throw.release_frame for throw in arc_throw.update()] == [1, 5]
    assert gap(place(dart, 25), place(clay, 25)) < 1e-4


def test_an_update_that_fails_changes_nothing():
    targets = [empty("Near", (4, 0, 0)), empty("High", (4, 4, 0))]
    for target, grip in zip(targets, ("parent", "constraint"), strict=True):
        arc_throw.throw(held_prop(grip), target, max_height=2, frame=10, ending="STICK")
    targets[0].location.x, targets[1].location.z = 5, 9
    before = snapshot()
    with pytest.raises(ThrowError, match=r'"Prop.001", thrown on frame 10: The target is'):
        arc_throw.update()
    assert snapshot() == before


@both_grips
def test_a_failure_half_way_through_a_write_rolls_back(grip, monkeypatch):
    prop, target = held_prop(grip), empty("Target", (6, 0, 0))
    arc_throw.throw(prop, target, frame=10, turns=1, ending="STICK")
    before, played = snapshot(), poses(prop, range(1, 60, 3))
    bpy.context.scene.frame_set(1)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("arc_throw.scene.commands.throw.verify", interrupt)
    with pytest.raises(KeyboardInterrupt):
        arc_throw.throw(prop, (1, 5, 0), frame=10, turns=2)
    assert snapshot() == before
    assert np.array_equal(poses(prop, range(1, 60, 3)), played)
    assert not arc_throw.stored(prop)[0].edited


def test_hand_edited_keys_are_overwritten_only_when_asked():
    obj, target = box(), empty("Target", (8, 0, 0))
    before = snapshot()
    arc_throw.throw(obj, target, max_height=2)
    curves(obj)[2].keyframe_points[1].co.y = 5
    edited = keys_of(curves(obj)[2])
    target.location.x = 4
    assert "edited by hand" in arc_throw.update(obj)[0].warnings[0]
    with pytest.raises(ThrowError, match="edited by hand"):
        arc_throw.throw(obj, target, frame=-50)
    assert keys_of(curves(obj)[2]) == edited
    assert parabola_error(obj, arc_throw.update(obj, overwrite=True)[0]) < 1e-4
    target.location.x = 8
    bpy.context.scene.frame_set(1)
    arc_throw.clear(obj)
    assert snapshot() == before


def test_keys_added_outside_the_flight_are_the_users():
    obj = box()
    arc_throw.throw(obj, (8, 0, 0), frame=10)
    key(obj, "location", {1: (-1, 0, 0), 80: (9, 0, 0)})
    assert not arc_throw.stored(obj)[0].edited
    arc_throw.clear(obj)
    assert [point.co.x for point in curves(obj)[0].keyframe_points] == [1, 80]


def test_clear_finds_keys_that_were_stretched():
    obj = box()
    arc_throw.throw(obj, (8, 0, 0))
    slide(obj, 20, after=5)
    assert arc_throw.stored(obj)[0].edited
    arc_throw.clear(obj)
    assert not curves(obj)


@pytest.mark.parametrize("with_earlier_keys", [False, True])
def test_a_slid_throw_is_recognised(with_earlier_keys):
    obj, target = box(), empty("Target", (8, 0, 0))
    key(obj, "location", {1: (0, 0, 1), 5: (0, 0, 0)})
    arc_throw.throw(obj, target, frame=10, land_frame=40, turns=1)
    slide(obj, 7, after=0 if with_earlier_keys else 9)
    (stored,) = arc_throw.stored(obj)
    assert (stored.frame, stored.slid_by, stored.edited) == (17, 7, False)
    target.location.y = 2
    (throw,) = arc_throw.update(obj)
    assert (throw.release_frame, throw.land_frame) == (17, 47)
    arc_throw.clear(obj)
    frames = [point.co.x for point in curves(obj)[2].keyframe_points]
    assert frames == ([8, 12] if with_earlier_keys else [1, 5])


def test_deleting_and_moving_one_throw_solves_the_later_ones_again():
    obj = box()
    for frame, target in (1, (4, 0, 0)), (50, (4, 4, 0)), (100, (0, 4, 0)):
        arc_throw.throw(obj, target, frame=frame)
    arc_throw.clear(obj, frame=50)
    assert gap(path(obj, [99, 100]), (4, 0, 0)) < 1e-4
    arc_throw.rethrow(obj, 1, (2, 0, 0), frame=20)
    assert [throw.frame for throw in arc_throw.stored(obj)] == [20, 100]
    assert gap(path(obj, [20, 100, 150]), [(0, 0, 0), (2, 0, 0), (0, 4, 0)]) < 1e-4
    with pytest.raises(ThrowError, match=r"no throw from frame 7 \(it has: 20, 100\)"):
        arc_throw.clear(obj, frame=7)


def test_forget_keeps_the_keys():
    obj = box()
    throw = arc_throw.throw(obj, (8, 0, 0))
    arc_throw.forget(obj)
    arc_throw.clear(obj)
    assert not arc_throw.stored(obj)
    assert parabola_error(obj, throw) < 1e-4


def test_a_deleted_target_is_named():
    obj, target = box(), empty("Hoop", (8, 0, 0))
    arc_throw.throw(obj, target)
    bpy.context.scene.collection.objects.unlink(target)
    with pytest.raises(ThrowError, match=r'"Hoop".*is gone'):
        arc_throw.update(obj)
    arc_throw.clear(obj)
    assert obj.animation_data is None


def test_a_throw_pushed_down_to_the_nla_is_left_alone():
    obj = box()
    first = arc_throw.throw(obj, (8, 0, 0))
    push_down(obj)
    assert "not the active one" in arc_throw.update(obj)[0].warnings[0]
    second = arc_throw.throw(obj, (8, 5, 0), frame=50)
    assert max(parabola_error(obj, first), parabola_error(obj, second)) < 1e-4
    with pytest.raises(ThrowError, match="make it the active one again"):
        arc_throw.clear(obj)


@both_grips
@pytest.mark.parametrize("how", ["copy", "operator"])
def test_duplicates_are_independent(grip, how):
    prop = held_prop(grip)
    unthrown = path(prop, range(1, 60, 3))
    arc_throw.throw(prop, (6, 0, 0), frame=10)
    thrown = path(prop, range(1, 60, 3))
    if how == "copy":
        twin = prop.copy()
        bpy.context.scene.collection.objects.link(twin)
    else:
        prop.select_set(True)
        bpy.context.view_layer.objects.active = prop
        bpy.ops.object.duplicate()
        twin = bpy.context.object
    arc_throw.throw(twin, (0, 6, 0), frame=10)
    arc_throw.clear(twin)
    assert gap(path(twin, range(1, 60, 3)), unthrown) < 1e-6
    assert gap(path(prop, range(1, 60, 3)), thrown) == 0
    arc_throw.clear(prop)
    assert gap(path(prop, range(1, 60, 3)), unthrown) < 1e-6
    assert not [obj for obj in bpy.data.objects if "Flight" in obj.name]


@both_grips
def test_append(grip, tmp_path):
    prop = held_prop(grip)
    unthrown = path(prop, range(1, 60, 3))
    arc_throw.throw(prop, empty("Target", (6, 0, 0)), frame=10)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend")) as (_, appended):
        appended.objects = ["Prop"]
    (prop,) = appended.objects
    bpy.context.scene.collection.objects.link(prop)
    assert gap(place(prop, 70), (6, 0, 0)) < 1e-4
    arc_throw.clear(prop)
    assert gap(path(prop, range(1, 60, 3)), unthrown) < 1e-6
    assert not [obj for obj in bpy.data.objects if "Flight" in obj.name]


@both_grips
def test_linked_is_refused_and_an_override_keeps_its_throw(grip, tmp_path):
    prop, collection = held_prop(grip), bpy.data.collections.new("Asset")
    bpy.context.scene.collection.children.link(collection)
    for obj in bpy.data.objects:
        collection.objects.link(obj)
    unthrown = pose(prop, 70)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.collections = ["Asset"]
    scene = bpy.context.scene
    scene.collection.children.link(linked.collections[0])
    with pytest.raises(ThrowError, match="linked from another file"):
        arc_throw.throw(bpy.data.objects["Prop"], (6, 0, 0))
    linked.collections[0].override_hierarchy_create(
        scene, bpy.context.view_layer, do_fully_editable=True
    )
    target = empty("Target", (6, 0, 0))
    arc_throw.throw(bpy.data.objects["Prop", None], target, frame=10, ending="STICK")
    reload(tmp_path)
    prop = bpy.data.objects["Prop", None]
    assert gap(place(prop, 70), (6, 0, 0)) < 1e-4
    assert len(arc_throw.update(prop)) == 1
    arc_throw.clear(prop)
    reload(tmp_path)
    assert np.abs(pose(bpy.data.objects["Prop", None], 70) - unthrown).max() < 1e-6


def test_newer_and_damaged_records_are_left_alone():
    obj = box()
    arc_throw.throw(obj, (8, 0, 0))
    obj["_arc_throws"]["version"] = 99
    before = snapshot()
    for call in arc_throw.update, arc_throw.clear, arc_throw.forget:
        with pytest.raises(ThrowError, match="newer Arc Throw"):
            call(obj)
    assert snapshot() == before
    obj["_arc_throws"].update({"version": 1, "throws": "[{"})
    with pytest.raises(ThrowError, match="damaged"):
        arc_throw.update(obj)
    arc_throw.forget(obj)
    assert not arc_throw.stored(obj)


@pytest.mark.parametrize("kind", ["gltf", "fbx"])
@pytest.mark.parametrize("grip", [None, "parent", "constraint"])
def test_export_and_import(kind, grip, tmp_path):
    prop = held_prop(grip) if grip else box("Prop")
    if (kind, grip) == ("fbx", "parent"):
        # Blender's FBX importers drop the animation of objects that are parented to a bone.
        hand = empty("Hand")
        constrain(hand, "COPY_TRANSFORMS", prop.parent, "hand")
        prop.parent, prop.parent_type = hand, "OBJECT"
    bpy.context.scene.frame_end = 45
    arc_throw.throw(prop, (8, 0, 0), frame=10, land_frame=40, turns=10)
    frames = range(1, 41) if grip else range(10, 41)
    played = path(prop, frames)
    bpy.context.scene.frame_set(1)
    if kind == "gltf":
        options = {"export_animation_mode": "SCENE", "export_anim_scene_split_object": False}
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "shot.glb"), **(options if grip else {}))
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(tmp_path / "shot.glb"))
    else:
        bpy.ops.export_scene.fbx(
            filepath=str(tmp_path / "shot.fbx"),
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0,
        )
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.fbx(filepath=str(tmp_path / "shot.fbx"), anim_offset=0)
    imported = poses(bpy.data.objects["Prop"], frames)
    assert gap(imported[:, :3, 3], played) < 1e-4
    turned = turns_since(imported[-31:], imported[-31])
    assert np.degrees((turned[1:] * turned[:-1].inv()).magnitude().sum()) == approx(3600, abs=1)


@pytest.mark.parametrize(
    ("earlier", "grip"),
    [
        ({}, None),
        ({}, "constraint"),
        ({1: (0, 0, 1), 5: (0, 0, 0)}, None),
        ({1: (0, 1, 0), 90: (3, 0, 0)}, None),
    ],
)
def test_keys_added_after_a_throw_do_not_move_its_start(earlier, grip):
    obj = held_prop(grip) if grip else box()
    key(obj, "location", earlier)
    arc_throw.throw(obj, (8, 0, 0), frame=10, turns=1)
    key(obj, "location", {60: (9, 3, 0)})
    key(obj, "rotation_euler", {60: (1, 2, 0)})
    frames = np.arange(0, 10.1, 0.5)
    before = poses(obj, frames)
    for _ in range(2):
        arc_throw.update(obj)
    assert np.abs(poses(obj, frames) - before).max() < 1e-4
    assert not arc_throw.stored(obj)[0].is_stale()


def test_a_change_of_rotation_mode_in_mid_flight_keeps_the_start(scene):
    obj = box(rotation_euler=(0.2, 0, 1))
    start = pose(obj, 1)
    arc_throw.throw(obj, (8, 0, 0), turns=1)
    scene.frame_set(10)
    obj.rotation_mode = "QUATERNION"
    arc_throw.update(obj)
    assert np.abs(pose(obj, 1) - start).max() < 1e-5
