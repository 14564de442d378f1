"""A baked copy plays as its original does, also after a default export and import."""

import bpy
import numpy as np
import pytest

import arc_throw
from tests.support import building, hands
from tests.support.building import box, curves, held_prop, key, swinging_rig
from tests.support.playback import degrees_apart, gap, poses, snapshot
from tests.support.shared import asset

FRAMES = np.arange(1, 60, 0.37)


def assert_alike(played, wanted):
    assert gap(played[:, :3, 3], wanted[:, :3, 3]) < 1e-3
    assert degrees_apart(played, wanted) < 0.5
    assert gap(*(np.linalg.norm(m[:, :3, :3], axis=1) for m in (played, wanted))) < 1e-3


def caught(scene, prop):
    scene.frame_end = 60
    hand = swinging_rig("Catcher", (4, 0, 0)).pose.bones["hand"]
    arc_throw.throw(prop, hand, frame=10, max_height=1, turns=1.5, ending="STICK")
    return prop


@pytest.mark.parametrize("grip", ["parent", "constraint"])
def test_the_copy_is_plain_and_plays_the_same(scene, grip):
    prop = held_prop(grip)
    prop.delta_location, prop.scale = (0, 0.1, 0), (-1, 2, 1)
    caught(scene, prop)
    before = snapshot()
    baked = arc_throw.bake(prop)
    assert snapshot()["Prop"] == before["Prop"]
    assert (baked.name, baked.data, baked.parent) == ("Prop Baked", prop.data, None)
    assert not any([baked.constraints, baked.animation_data.action.keys()])
    assert list(baked.keys()) == ["_arc_throw_baked"]
    assert {c.data_path for c in curves(baked)} == {"location", "rotation_quaternion", "scale"}
    assert max(len(curve.keyframe_points) for curve in curves(baked)) < 40
    assert_alike(poses(baked, FRAMES), poses(prop, FRAMES))


def test_children_and_other_animation_come_along(scene):
    prop = held_prop("parent")
    blade = box("Blade", location=(0, 0.3, 0), parent=prop)
    key(prop, "color", {1: (0, 0, 0, 1), 20: (1, 1, 1, 1)})
    key(prop, "scale", {40: (1, 1, 1), 50: (2, 2, 2)})
    caught(scene, prop)
    before = snapshot()
    baked = arc_throw.bake(prop)
    assert snapshot()["Prop"] == before["Prop"]
    assert_alike(poses(baked.children[0], FRAMES), poses(blade, FRAMES))
    assert len(curves(baked, "color")) == 4
    assert not curves(baked, "constraints")


def test_a_bone_gives_an_empty_and_a_snap_stays_a_cut(scene):
    scene.frame_end = 60
    bone = building.rig().pose.bones["free"]
    arc_throw.hold(bone, swinging_rig("Taker", (2, 0, 0)).pose.bones["hand"], 9, snap=True)
    baked = arc_throw.bake(bone)
    assert baked.type == "EMPTY"
    frames = [*FRAMES, 8.9, 9, 9.1]
    assert_alike(poses(baked, frames), poses(bone, frames))


def test_bounces_and_a_simulation_are_baked(scene):
    scene.frame_end = 60
    building.add_rigid_body(building.floor(), "PASSIVE")
    ball, brick = building.ball(location=(0, 0, 1)), box("Brick", location=(0, 3, 1))
    arc_throw.throw(ball, (2, 0, 0.1), max_height=0.5, ending="BOUNCE")
    arc_throw.throw(brick, (2, 3, 0.5), max_height=0.5, turns=1, ending="SIMULATE")
    for thing, frames in (ball, FRAMES), (brick, range(1, 61)):
        wanted = poses(thing, frames)
        assert_alike(poses(baked := arc_throw.bake(thing), frames), wanted)
        assert baked.rigid_body is None
        assert_alike(poses(thing, frames), wanted)


def test_the_copy_of_an_override_is_local(scene, tmp_path):
    held_prop("constraint")
    bpy.ops.wm.save_as_mainfile(filepath=(library := str(tmp_path / "library.blend")))
    scene = building.fresh_scene()
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Prop"]
    scene.collection.objects.link(linked.objects[0])
    prop, scene.frame_end = linked.objects[0].override_create(remap_local_usages=True), 60
    baked = arc_throw.bake(prop)
    assert (baked.override_library, len(baked.constraints)) == (None, 0)
    assert_alike(poses(baked, FRAMES), poses(prop, FRAMES))


@pytest.mark.slow
@pytest.mark.parametrize("is_alone", [True, False])
# By default the FBX exporter simplifies the curves, which costs it a millimetre or two.
@pytest.mark.parametrize(("kind", "suffix", "slack"), [("gltf", "glb", 1e-3), ("fbx", "fbx", 3e-3)])
def test_a_bone_parented_axe_survives_a_default_export(
    scene, tmp_path, kind, suffix, slack, is_alone
):
    bpy.ops.import_scene.gltf(filepath=asset("axe/axe_1handed.gltf"))
    axe = bpy.context.selected_objects[0]
    axe.name, axe.parent, axe.parent_type, axe.parent_bone = "Axe", swinging_rig(), "BONE", "hand"
    key(building.empty("Another"), "location", {1: (0, 0, 0), 20: (1, 1, 1)})
    baked, wanted = arc_throw.bake(caught(scene, axe)), poses(axe, range(1, 61))
    for obj in scene.objects:
        obj.select_set(obj == baked)
    file = str(tmp_path / f"shot.{suffix}")
    getattr(bpy.ops.export_scene, kind)(filepath=file, use_selection=is_alone)
    building.fresh_scene()
    getattr(bpy.ops.import_scene, kind)(filepath=file)
    baked = bpy.data.objects["Axe Baked"]
    if kind == "gltf" and not is_alone:  # each action is a clip, and the importer plays the first
        (strip,) = baked.animation_data.nla_tracks[0].strips
        baked.animation_data.action = strip.action
        if hasattr(strip, "action_slot"):
            baked.animation_data.action_slot = strip.action_slot
    played = poses(baked, range(1, 61))
    assert gap(played[:, :3, 3], wanted[:, :3, 3]) < slack
    assert degrees_apart(played, wanted) < 0.5


def test_a_baked_rig_has_helpers_and_offsets_of_its_own(scene):
    scene.frame_end = 40
    hands.circle(rig := hands.two_hands(), 40)
    right, left = rig.pose.bones["hand.R"], rig.pose.bones["hand.L"]
    prop = hands.put_in(building.ball(), right, "parent")
    arc_throw.throw(
        prop, left, frame=17, land_frame=36, ending="STICK", ease=3, thrower_control=right
    )
    played = poses(prop, frames := [10, 16, 25.5, 38])
    (copy,) = arc_throw.bake(rig).children
    arc_throw.clear(prop)
    rig.location.x += 1
    arc_throw.update()
    assert np.abs(poses(copy, frames) - played).max() < 1e-4


@pytest.mark.parametrize("make", [building.ball, building.box])
def test_a_baked_copy_is_no_collider_beside_its_original(make):
    building.floor()
    thing = make("Thing", location=(0, 0, 1))
    arc_throw.throw(thing, (4, 0, 0), max_height=1, ending="BOUNCE")
    played = poses(thing, frames := range(1, 100, 7))
    arc_throw.bake(thing)
    thing.name = "Renamed"
    assert not arc_throw.stored(thing)[0].is_stale()
    arc_throw.update()
    assert np.abs(poses(thing, frames) - played).max() < 1e-4


def test_a_baked_copy_is_a_collider_once_its_original_is_gone():
    baked = arc_throw.bake(table := building.box("Table", (2, 2, 1)))
    bpy.data.objects.remove(table)
    fall = arc_throw.drop(building.ball(location=(0, 0, 2)))
    assert fall.contacts[0].other == baked.name
