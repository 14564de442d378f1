"""Release from a hand, catches, moving targets and odd objects."""

import math

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import (
    ROTATION_MODES,
    add_rigid_body,
    ball,
    box,
    constrain,
    curves,
    empty,
    fresh_scene,
    key,
    push_down,
    rig,
    swinging_rig,
)
from tests.support.playback import (
    degrees_apart,
    faults,
    frames_of,
    gap,
    key_counts,
    keys_of,
    parabola_error,
    path,
    place,
    pose,
    poses,
    snapshot,
    turns_since,
)
from tests.support.shared import asset

pytestmark = pytest.mark.usefixtures("scene")
TARGET = (6, 2, 0.5)
GRIPS = ["CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION", "ARMATURE", "bone", "object"]
EASINGS = ["SINE", "QUAD", "EXPO", "BACK", "BOUNCE", "ELASTIC"]


def hold(prop, grip, thrower):
    if grip == "bone":
        prop.parent, prop.parent_type, prop.parent_bone = thrower, "BONE", "hand"
    elif grip == "object":
        prop.parent = empty("Hand", parent=thrower, parent_type="BONE", parent_bone="hand")
        prop.matrix_parent_inverse.translation = 0.1, 0, -0.2
    elif grip:
        constrain(prop, grip, thrower, "hand")


def check_throw(thing, frame=10, centre=(0, 0, 0), stays=True, **settings):
    """Throw, check the promises from playback, clear, and compare with the original."""
    scene = bpy.context.scene
    earlier = np.r_[np.arange(-1, frame, 0.37), frame - np.array([0.5, 0.25, 0.1, 0.03, 0])]
    held = poses(thing, earlier)
    scene.frame_set(1)
    before = snapshot()
    solved = arc_throw.solve(thing, TARGET, frame=frame, **settings)
    throw = arc_throw.throw(thing, TARGET, frame=frame, **settings)
    assert throw.velocity == solved.velocity

    played = poses(thing, earlier)
    assert gap(played[:, :3, 3], held[:, :3, 3]) < 2e-4
    assert degrees_apart(played, held) < 0.5
    assert np.abs(played[-1] - held[-1]).max() < 1e-3
    turns = settings.get("turns")
    assert parabola_error(thing, throw, centre if turns else (0, 0, 0)) < (1e-3 if turns else 1e-4)
    landed = pose(thing, throw.land_frame)
    assert gap(landed[:3, 3], TARGET) < 1e-3
    if turns:
        frames = frames_of(throw)
        turned = turns_since(poses(thing, frames), held[-1])
        steps = (turned[1:] * turned[:-1].inv()).magnitude()
        assert np.degrees(steps.sum()) == approx(360 * abs(turns), abs=1)
    if stays:
        assert np.abs(poses(thing, throw.land_frame + np.array([0.3, 5, 60])) - landed).max() < 1e-4

    scene.frame_set(1)
    (stored,) = arc_throw.stored(thing)
    assert not stored.edited
    assert not stored.is_stale()
    assert arc_throw.update(thing)[0].velocity == approx(throw.velocity, abs=1e-5)
    arc_throw.clear(thing)
    assert snapshot() == before
    return stored


@pytest.mark.parametrize("grip", GRIPS)
@pytest.mark.parametrize("turns", [None, 1.5])
def test_release(grip, turns):
    prop = box("Prop", location=(0.1, 0.2, 0), offset=(0, 0.2, 0), rotation_euler=(0.3, 0, 1))
    hold(prop, grip, swinging_rig(scale=(1.3, 1.3, 1.3)))
    check_throw(prop, centre=(0, 0.2, 0), max_height=1, turns=turns)


def test_under_an_animated_parent_a_helper_has_a_few_world_keys():
    prop = box("Prop")
    hold(prop, "bone", swinging_rig())
    arc_throw.throw(prop, TARGET, frame=10)
    helper = arc_throw.stored(prop)[0].helper
    assert key_counts(helper, "") == [2, 2, 3]
    assert not curves(prop, "location")
    arc_throw.update(prop)
    assert arc_throw.stored(prop)[0].helper == helper


def test_a_constrained_prop_keeps_the_keys_itself():
    prop = box("Prop")
    hold(prop, "CHILD_OF", swinging_rig())
    arc_throw.throw(prop, TARGET, frame=10)
    assert arc_throw.stored(prop)[0].helper is None


@pytest.mark.parametrize("name", ["prop", "free", "arm"])
@pytest.mark.parametrize("option", [None, "use_local_location", "use_inherit_rotation"])
@pytest.mark.parametrize("swings", [False, True])
def test_pose_bones(name, option, swings):
    obj = (swinging_rig if swings else rig)(location=(0, 1, 0), rotation_euler=(0.2, 0, 1))
    obj.pose.bones["hand"].rotation_quaternion = 0.9, 0.3, 0.1, 0.2
    bone = obj.pose.bones[name]
    if option:
        setattr(bone.bone, option, False)
    bpy.ops.object.mode_set(mode="POSE")
    stays = not (swings and name == "arm")
    check_throw(bone, centre=(0, bone.bone.length / 2, 0), stays=stays, max_height=2, turns=1)


def test_a_bone_turns_about_the_mesh_that_it_carries():
    obj = rig()
    skin = box("Skin", location=(1, 0, 1), parent=obj)
    skin.vertex_groups.new(name="free").add(range(8), 1, "REPLACE")
    skin.modifiers.new("Rig", "ARMATURE").object = obj
    throw = arc_throw.solve(obj.pose.bones["free"], TARGET, turns=1)
    assert gap(throw.position(1), (1, 0, 1)) < 1e-6


@pytest.mark.parametrize("scale", [(2, 2, 2), (-1, 1, 1), (1, 2, 0.5), (0.01, 0.01, 0.01)])
@pytest.mark.parametrize("turns", [None, 1])
@pytest.mark.parametrize("mode", ["ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_still_parents_and_deltas(scale, turns, mode):
    parent = empty("Parent", (1, 0, 1), rotation_euler=(0.4, 0.1, 1), scale=scale)
    prop = box("Prop", offset=(0, 0.2, 0), parent=parent, rotation_euler=(0.3, 0.2, 1))
    prop.matrix_parent_inverse.translation = 0.3, 0, 0
    prop.rotation_mode, prop.scale = mode, (1, -2, 1)
    prop.delta_location, prop.delta_scale = (0.2, 0, 0.1), (1, 1, 2)
    prop.delta_rotation_euler, prop.delta_rotation_quaternion = (0.2, 0.5, 0), (0.8, 0.6, 0, 0)
    check_throw(prop, centre=(0, 0.2, 0), max_height=2, turns=turns)


@pytest.mark.parametrize("interpolation", ["BEZIER", "LINEAR", "CONSTANT", *EASINGS])
@pytest.mark.parametrize("frame", [-0.5, 8, 13, 14.6])
def test_earlier_motion_and_later_keys_stay(interpolation, frame):
    obj = box()
    values = {
        1: (0, 0, 0),
        4: (1, 0, 1),
        8: (1, 2, 1.5),
        20: (3, 1, 2),
        90: (0, 1, 0),
        99: (2, 3, 1),
    }
    key(obj, "location", values | {120: (3, 4, 0)}, interpolation)
    later = path(obj, np.arange(90, 125, 0.7))
    check_throw(obj, frame, stays=False, max_height=1.5)
    arc_throw.throw(obj, TARGET, frame=frame, max_height=1.5)
    assert gap(path(obj, np.arange(90, 125, 0.7)), later) < 1e-4


def test_linear_extrapolation_holds_before_and_stops_after():
    obj = box()
    key(obj, "location", {1: (0, 0, 0), 5: (1, 0, 1)}, "LINEAR")
    for curve in curves(obj):
        curve.extrapolation = "LINEAR"
    check_throw(obj, max_height=1)


@pytest.mark.slow
@settings(max_examples=50)
@given(
    grip=st.sampled_from([None, *GRIPS]),
    mode=st.sampled_from(ROTATION_MODES),
    rig_scale=st.sampled_from([(1, 1, 1), (0.5, 0.5, 0.5), (-1, 1, 1), (1, 1.5, 1)]),
    keys=st.dictionaries(st.integers(-5, 90), st.tuples(*[st.floats(-0.5, 0.5)] * 3), max_size=5),
    interpolation=st.sampled_from(["BEZIER", "LINEAR", "CONSTANT", *EASINGS]),
    frame=st.integers(2, 30) | st.floats(2, 30, width=16),
    turns=st.sampled_from([None, 1, -2.3]),
)
def test_random_rigs(grip, mode, rig_scale, keys, interpolation, frame, turns):
    fresh_scene()
    prop = box("Prop", offset=(0, 0.2, 0), rotation_euler=(0.3, 0.1, 1), rotation_mode=mode)
    key(prop, "location", keys, interpolation)
    if mode in ROTATION_MODES[:6] and turns:
        key(prop, "rotation_euler", keys, interpolation)
    hold(prop, grip, swinging_rig(scale=rig_scale))
    stays = all(at <= frame for at in keys)
    check_throw(prop, frame, (0, 0.2, 0), stays, max_height=1, height_from="HIGHEST", turns=turns)


def test_the_users_second_grab_takes_over():
    prop, thrower = box("Prop"), swinging_rig()
    grip = constrain(prop, "CHILD_OF", thrower, "hand")
    key(grip, "influence", {1: 1, 20: 0, 65: 1}, "CONSTANT")
    regrabbed = pose(prop, 66)
    throw = arc_throw.throw(prop, TARGET, frame=10)
    assert gap(place(prop, 64), TARGET) < 1e-4
    assert np.abs(pose(prop, 66) - regrabbed).max() < 1e-5
    assert "frame 65" in throw.warnings[0]


def runner(kind):
    """A target at x = 8 - 2t."""
    if kind == "object":
        target = empty("Runner")
        key(target, "location", {1: (8, 0, 0), 97: (0, 0, 0)}, "LINEAR")
        return target
    bone = rig("Catcher").pose.bones["free"]
    bone.bone.use_local_location = False
    key(bone, "location", {1: (7, 0, 0), 97: (-1, 0, 0)}, "LINEAR")
    return bone


@pytest.mark.parametrize("kind", ["object", "bone"])
@pytest.mark.parametrize("hidden", [False, True])
def test_meeting_a_moving_target(kind, hidden):
    obj, target = box(), runner(kind)
    target.id_data.hide_viewport = hidden
    throw = arc_throw.throw(obj, target, max_height=2)
    assert place(obj, throw.land_frame) == approx((5.4458, 0, 0), abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "holds"),
    [
        ({}, lambda t: t.speed < 7.6),
        ({"apex_time": 0.7}, lambda t: t.apex_frame == approx(17.8, abs=1e-3)),
        ({"max_height": 2, "apex_time": 0.5}, lambda t: t.gravity == approx(16)),
        ({"max_height": 2, "land_frame": 40}, lambda t: t.apex[2] == approx(2)),
        ({"max_height": 2, "whole_frames": True}, lambda t: t.land_frame % 1 == 0),
        ({"land_frame": 20}, lambda t: t.land_frame == 20),
        ({"speed": 8}, lambda t: t.speed == approx(8, abs=1e-4) and t.angle < 0.8),
        ({"speed": 8, "lob": True}, lambda t: t.speed == approx(8, abs=1e-4) and t.angle > 0.8),
        ({"angle": 0.5}, lambda t: t.angle == approx(0.5, abs=1e-5)),
    ],
)
@pytest.mark.parametrize("spin", [None, "AIM"])
def test_moving_target_in_every_arc_mode(settings, holds, spin):
    obj, target = box(size=(0.1, 0.3, 0.1)), runner("object")
    throw = arc_throw.throw(obj, target, spin=spin, **settings)
    tip = (0, 0.15 if spin else 0, 0)
    assert gap(place(obj, throw.land_frame, tip), place(target, throw.land_frame)) < 1e-4
    assert holds(throw)


def test_meeting_a_simulated_target():
    obj, target = empty("Dart"), ball("Falling", location=(6, 0, 5))
    add_rigid_body(target)
    throw = arc_throw.throw(obj, target, land_frame=20)
    assert bpy.context.scene.frame_current == 1
    assert gap(path(target, range(1, 21))[-1], throw.position(20)) < 1e-4
    assert throw.position(20)[2] < 3


@pytest.mark.parametrize("thrown", ["free object", "parented object", "bone"])
def test_stick_follows_a_spinning_board(thrown):
    thrower, board = swinging_rig(location=(0, 1, 0), rotation_euler=(0, 0, 1)), box("Board")
    key(board, "location", {1: (6, 0, 1), 90: (6, 3, 2)})
    key(board, "rotation_euler", {1: (0, 0, 0), 90: (9, 0, 1)})
    prop = thrower.pose.bones["free"] if thrown == "bone" else box("Prop")
    hold(prop, "bone" if thrown == "parented object" else None, thrower)
    before = snapshot()
    throw = arc_throw.throw(prop, board, frame=10, turns=1, ending="STICK")
    frames = throw.land_frame + np.array([-0.001, 0, 0.001, 0.25, 7, 40])
    relative = np.linalg.inv(poses(board, frames)) @ poses(prop, frames)
    assert np.abs(relative - relative[1]).max() < 1e-3
    assert gap(relative[:, :3, 3], (0, 0, 0)) < 1e-3
    bpy.context.scene.frame_set(1)
    arc_throw.clear(prop)
    assert snapshot() == before


def test_a_throw_in_mid_flight_calls_off_the_catch():
    obj, target = box(), runner("object")
    arc_throw.throw(obj, target, max_height=3, ending="STICK")
    arc_throw.throw(obj, TARGET, frame=10, land_frame=20)
    assert gap(path(obj, [20, 45, 80]), TARGET) < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("grip", ["CHILD_OF", "parent"])
def test_juggling_three_balls_for_twenty_throws(grip):
    hands = [empty("Left"), empty("Right")]
    for side, hand in zip((-1, 1), hands, strict=True):
        swing = {
            f: (side * (0.3 + 0.1 * math.sin(f)), 0, 1 + 0.1 * math.cos(f))
            for f in range(0, 200, 4)
        }
        key(hand, "location", swing)
        key(hand, "rotation_euler", {0: (0, 0, 0), 200: (side, 2, 1)})
    balls = [ball(f"Ball {i}", 0.04) for i in range(3)]
    for index, obj in enumerate(balls):
        if grip == "parent":
            obj.parent = hands[index % 2]
        else:
            constrain(obj, grip, hands[index % 2])
    before = snapshot()
    throws = [
        arc_throw.throw(
            balls[n % 3],
            hands[(n + 1) % 2],
            frame=5 + 8 * n,
            max_height=0.6,
            turns=1,
            ending="STICK",
        )
        for n in range(20)
    ]
    assert [t.land_frame for t in arc_throw.update()] == approx(
        [t.land_frame for t in throws], abs=1e-3
    )
    for n, throw in enumerate(throws):
        obj = balls[n % 3]
        assert parabola_error(obj, throw, step=1.3) < 1e-3
        for switch in throw.release_frame, throw.land_frame:
            near = poses(obj, [switch - 0.002, switch + 0.002])
            assert gap(*near[:, :3, 3]) < 1e-3
            assert degrees_apart(*near) < 0.5
        caught = throw.land_frame + np.array([0, 0.25, 1, 3])
        assert gap(path(obj, caught), path(hands[(n + 1) % 2], caught)) < 1e-3
    bpy.context.scene.frame_set(1)
    for obj in balls:
        arc_throw.clear(obj)
    assert snapshot() == before


def flicked_prop():
    hand = empty("Hand", (0, 0, 1))
    key(hand, "rotation_euler", {1: (0, 0, 0), 25: (0, 10, 0)}, "LINEAR")
    return box("Prop", offset=(0, 0, 0.5), parent=hand)


def test_velocity_before_is_taken_at_the_centre():
    throw = arc_throw.solve(flicked_prop(), TARGET, frame=10)
    angle = 10 * 9 / 24
    assert throw.velocity_before == approx((5 * math.cos(angle), 0, -5 * math.sin(angle)), abs=0.01)


def test_find_release_frame():
    prop = flicked_prop()
    before = snapshot()
    # The centre moves up and forward at 45° when the hand has turned 315°, on frame 14.2.
    assert arc_throw.find_release_frame(prop, (3, 0, 1), frame=11) == 14
    assert snapshot() == before
    with pytest.raises(arc_throw.ThrowError, match="not moving"):
        arc_throw.find_release_frame(box(), TARGET)


@pytest.mark.parametrize("blend", [("REPLACE", 1), ("COMBINE", 1), ("ADD", 1), ("REPLACE", 0.5)])
def test_nla_strips_play_before_the_release(blend):
    obj = box()
    key(obj, "location", {1: (0, 0, 0), 30: (1, 2, 1)})
    key(obj, "rotation_euler", {1: (0, 0, 0), 30: (1, 2, 1)})
    push_down(obj)
    obj.animation_data.action_blend_type, obj.animation_data.action_influence = blend
    check_throw(obj, max_height=1, turns=1)


def test_a_shared_action_never_moves_the_other_object(scene):
    obj = box()
    key(obj, "location", {1: (0, 0, 0), 30: (1, 2, 1)})
    twin = obj.copy()
    scene.collection.objects.link(twin)
    check_throw(obj, max_height=1)
    before = path(twin, range(40))
    arc_throw.throw(obj, TARGET, frame=10)
    assert gap(path(twin, range(40)), before) == 0


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have slots from Blender 4.4")
@pytest.mark.parametrize("has_slot", [False, True])
def test_other_slots_are_untouched(has_slot):
    obj = box()
    obj.shape_key_add()
    key(obj.shape_key_add(), "value", {1: 0, 20: 1})
    shapes = obj.data.shape_keys
    obj.animation_data_create().action = shapes.animation_data.action
    if has_slot:
        key(obj, "location", {1: (0, 0, 0)})
    check_throw(obj)
    before = keys_of(curves(shapes)[0])
    arc_throw.throw(obj, TARGET)
    assert obj.animation_data.action == shapes.animation_data.action
    assert [keys_of(curve) for curve in curves(shapes)] == [before]


def test_hidden_object():
    obj = box(hide_viewport=True)
    key(obj, "location", {1: (0, 0, 0), 11: (1, 0, 0)}, "LINEAR")
    throw = arc_throw.throw(obj, TARGET, frame=6, turns=1)
    assert obj.hide_viewport
    obj.hide_viewport = False
    assert gap(path(obj, [6, throw.land_frame]), [(0.5, 0, 0), TARGET]) < 1e-4


def test_the_rogue_throws_his_knife_into_a_moving_board():
    bpy.ops.import_scene.gltf(filepath=asset("Rogue.glb"))
    prop = bpy.data.objects["Knife"]
    animation = prop.parent.animation_data
    animation.action = next(a for a in bpy.data.actions if a.name.split("_")[0] == "Throw")
    if hasattr(animation, "action_slot"):
        animation.action_slot = animation.action.slots[0]
    board = box("Board", (1, 0.1, 1))
    key(board, "location", {1: (-2, -6, 1.2), 60: (2, -6, 1.2)})
    earlier = np.arange(1, 16.1, 0.25)
    held = poses(prop, earlier)
    throw = arc_throw.throw(prop, board, frame=16, preset="KNIFE", ending="STICK")
    assert np.abs(poses(prop, earlier) - held).max() < 1e-4
    centre = (np.linalg.inv(held[-1]) @ [*throw.position(16), 1])[:3]
    assert parabola_error(prop, throw, centre) < 1e-3
    assert not faults(throw)
    stuck = [throw.land_frame, 50]
    relative = np.linalg.inv(poses(board, stuck)) @ poses(prop, stuck)
    assert np.abs(relative[0] - relative[1]).max() < 1e-4


def test_stick_holds_until_a_later_key():
    obj, target = box(), runner("object")
    key(obj, "location", {1: (0, 0, 0), 90: (0, 0, 6)})
    throw = arc_throw.throw(obj, target, ending="STICK")
    assert gap(path(obj, [40, 60, 89]), path(target, [40, 60, 89])) < 1e-3
    assert gap(place(obj, 90), (0, 0, 6)) < 1e-5
    assert "frame 90" in throw.warnings[0]


def test_stick_in_a_falling_rigid_body():
    obj, crate = empty("Dart"), box("Crate", location=(4, 0, 9))
    add_rigid_body(crate)
    arc_throw.throw(obj, crate, land_frame=20, ending="STICK")
    assert gap(path(obj, range(1, 30))[20:], path(crate, range(1, 30))[20:]) < 1e-3


def test_a_change_of_scale_in_flight_is_pointed_out():
    obj = box()
    key(obj, "scale", {1: (1, 1, 1), 20: (3, 3, 3)})
    assert "scale changes" in arc_throw.throw(obj, TARGET, contact="BOTTOM").warnings[0]


@pytest.mark.parametrize("name", ["prop", "free"])
@pytest.mark.parametrize("walks", [False, True])
def test_bones_of_a_stretched_rig(name, walks):
    obj = swinging_rig(scale=(1, 2, 1))
    key(obj, "location", {1: (0, 0, 0), 60: (0, 3, 0)} if walks else {})
    bone = obj.pose.bones[name]
    check_throw(bone, centre=(0, bone.bone.length / 2, 0), max_height=2, turns=1)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_it_may_shrink_to_nothing_in_flight():
    obj = box()
    key(obj, "scale", {15: (1, 1, 1), 20: (0, 0, 0)})
    throw = arc_throw.throw(obj, TARGET, turns=1)
    assert "scale changes" in throw.warnings[0]
    assert parabola_error(obj, throw) < 1e-3
