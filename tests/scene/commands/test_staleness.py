"""Stale means that playback no longer shows what an update would give."""

import bpy
import numpy as np
import pytest

import arc_throw
from tests.support.building import box, constrain, curves, empty, held_prop, key, push_down
from tests.support.editing import slide
from tests.support.playback import gap, place, poses

pytestmark = pytest.mark.usefixtures("scene")
SHOT = np.arange(1, 100, 1.7)


def is_stale(obj):
    return arc_throw.stored(obj)[0].is_stale()


def add_strip(obj):
    other = empty("Other")
    key(other, "location", {70: (0, 0, 0), 90: (0, 0, 3)})
    obj.animation_data.nla_tracks.new().strips.new("Lift", 70, push_down(other).action)


@pytest.mark.parametrize("is_volley", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        lambda obj, target: key(obj.parent, "location", {10: (0, 0, 0), 40: (0, 2, 1)}),
        lambda obj, target: key(obj.parent, "rotation_euler", {60: (0, 0, 0), 80: (0, 0, 1)}),
        lambda obj, target: key(obj, "delta_location", {10: (0, 0, 0), 40: (0, 2, 1)}),
        lambda obj, target: setattr(obj, "rotation_mode", "QUATERNION"),
        lambda obj, target: setattr(obj, "rotation_mode", "ZYX"),
        lambda obj, target: setattr(target, "rotation_euler", (0, 0, 1)),
        lambda obj, target: add_strip(obj),
    ],
)
def test_a_later_change_makes_it_stale_until_an_update(change, is_volley):
    obj, target = box(parent=empty("Parent")), empty("Target", (6, 2, 0))
    throw = arc_throw.volley if is_volley else arc_throw.throw
    throw(obj, target, frame=10, turns=1.3, ending="STICK")
    assert not is_stale(obj)
    change(obj, target)
    shown = poses(obj, SHOT)
    assert is_stale(obj)
    (throw,) = arc_throw.update(obj)
    assert not is_stale(obj)
    assert gap(place(obj, throw.land_frame), target.location) < 1e-4
    assert np.abs(poses(obj, SHOT) - shown).max() > 0.1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda obj: obj.driver_add("location", 1),
        lambda obj: key(
            constrain(obj, "COPY_LOCATION", empty()), "influence", {15: 0, 20: 1, 25: 0}
        ),
    ],
)
def test_a_throw_that_no_longer_plays_is_stale(spoil):
    obj = box()
    arc_throw.throw(obj, (6, 2, 0), frame=10)
    spoil(obj)
    assert is_stale(obj)


def test_moving_the_key_that_it_returns_to_makes_it_stale():
    prop = held_prop("parent")
    key(prop, "location", {1: (0, 0, 0), 80: (0, 0, 1)})
    arc_throw.throw(prop, (6, 0, 0), frame=1)
    assert not is_stale(prop)
    for curve in curves(prop, "location"):
        curve.keyframe_points[-1].co_ui.x = 90
    assert is_stale(prop)
    assert "frame 90" in arc_throw.update(prop)[0].warnings[0]


def test_sliding_only_the_helpers_keys_slides_the_throw():
    prop = held_prop("parent")
    arc_throw.throw(prop, (6, 0, 0), frame=10)
    slide(arc_throw.stored(prop)[0].helper, 2)
    assert is_stale(prop)
    assert arc_throw.update(prop)[0].release_frame == 12


def test_keyed_gravity_and_mass_are_read_at_the_release(scene):
    obj = box()
    key(scene, "gravity", {1: (0, 0, -1), 10: (0, 0, -20)})
    scene.frame_set(1)
    assert arc_throw.throw(obj, (6, 0, 0), frame=10).gravity == 20
    for frame in 1, 5, 30:
        scene.frame_set(frame)
        assert not is_stale(obj)


def test_a_grip_that_is_switched_by_keys_is_read_at_the_release(scene):
    prop = held_prop("constraint")
    key(prop.constraints[0], "enabled", {1: False, 5: True})
    scene.frame_set(1)
    throw = arc_throw.throw(prop, (6, 0, 0), frame=10)
    assert gap(place(prop, throw.land_frame), (6, 0, 0)) < 1e-4
    assert not is_stale(prop)


def test_an_object_that_was_hidden_in_flight_keeps_its_start(scene):
    obj = box()
    arc_throw.throw(obj, (6, 0, 0), frame=10)
    scene.frame_set(20)
    obj.hide_viewport = True
    scene.frame_set(1)
    obj.hide_viewport = False
    assert not is_stale(obj)
    bpy.context.view_layer.update()
    arc_throw.update(obj)
    assert gap(place(obj, 10), (0, 0, 0)) == 0
