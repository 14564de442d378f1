"""The object's own animation plays on where it can, and a warning says where it jumps or stops."""

import math
import re

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import box, curves, empty, held_prop, key, push_down
from tests.support.playback import (
    degrees_apart,
    faults,
    gap,
    parabola_error,
    path,
    place,
    pose,
    poses,
    snapshot,
)

pytestmark = pytest.mark.usefixtures("scene")


def heading(obj, frame):
    return math.atan2(*pose(obj, frame)[1::-1, 0])


@pytest.mark.parametrize("step", [1, 2, 4])
def test_the_jump_back_to_a_key_on_every_frame_is_measured(step):
    obj = box()
    key(obj, "location", {frame: (0, frame / 50, 0) for frame in range(1, 71, step)})
    throw = arc_throw.throw(obj, (8, 0, 0), frame=10, max_height=2)
    distance, frame = re.search(r"jumps ([\d.]+) m .* frame (\d+)", throw.warnings[-1]).groups()
    assert frame == "41"
    assert float(distance) == approx(gap(*path(obj, [throw.land_frame, 41])), abs=0.01)


def test_a_sudden_turn_after_landing_is_measured():
    obj = box()
    key(obj, "rotation_euler", dict.fromkeys(range(1, 71), (0, 0, 0)))
    throw = arc_throw.throw(obj, (8, 0, 0), frame=10, max_height=2, turns=1.25)
    assert "turns 90° to your key on frame 41" in throw.warnings[-1]


def test_moving_on_slowly_to_a_later_key_is_no_jump():
    obj = box()
    key(obj, "location", {1: (0, 0, 0), 200: (0, 0, 0.1)})
    assert not arc_throw.throw(obj, (8, 0, 0)).warnings


def test_a_return_to_the_hand_is_measured():
    prop = held_prop("parent")
    key(prop, "location", {1: (0, 0, 0), 80: (0, 0, 1)})
    (warning,) = faults(arc_throw.throw(prop, (6, 0, 0), frame=10))
    distance = float(re.search(r"frame 80 .* jump of ([\d.]+) m", warning)[1])
    assert distance == approx(gap(place(prop, 80), (6, 0, 0)), abs=0.01)


@pytest.mark.parametrize("also", [None, "location", "a moving parent"])
@pytest.mark.parametrize("is_pushed_down", [False, True])
def test_its_own_rotation_plays_on_without_spin(also, is_pushed_down):
    obj = box(parent=empty("Parent"))
    key(obj, "rotation_euler", {frame: (0, 0, 3 * (frame - 1) / 69) for frame in (1, 20, 70)})
    if also == "location":
        key(obj, "location", {1: (0, 0, 0), 30: (1, 1, 0)})
    elif also:
        key(obj.parent, "location", {1: (0, 0, 0), 70: (0, 3, 0)})
    turning = [heading(obj, frame) for frame in range(1, 80, 3)]
    if is_pushed_down:
        push_down(obj)
    throw = arc_throw.throw(obj, (8, 0, 0), frame=10)
    assert [heading(obj, frame) for frame in range(1, 80, 3)] == approx(turning, abs=1e-4)
    assert parabola_error(obj, throw) < 1e-4
    assert gap(place(obj, 79), (8, 0, 0)) < 1e-4
    assert all("replaces your keys" in warning for warning in faults(throw))
    assert not arc_throw.stored(obj)[0].is_stale()


def test_rotation_that_cannot_play_on_is_pointed_out():
    obj = box()
    key(obj, "rotation_euler", {1: (0, 0, 0), 70: (0, 0, 3)})
    push_down(obj)
    throw = arc_throw.throw(obj, empty("Hand", (8, 0, 0)), frame=10, ending="STICK")
    assert "do not play" in throw.warnings[0]


@pytest.mark.parametrize("how", ["extrapolation", "cycles", "driver"])
def test_a_caught_prop_stops_turning(how):
    obj = box()
    key(obj, "rotation_euler", {1: (0, 0, 0), 5: (0, 0, 0.3)}, "LINEAR")
    if how == "extrapolation":
        curves(obj)[2].extrapolation = "LINEAR"
    elif how == "cycles":
        curves(obj)[2].modifiers.new("CYCLES").mode_after = "REPEAT_OFFSET"
    else:
        obj.driver_add("rotation_euler", 2).driver.expression = "(frame - 1) * 0.075"
    hand = empty("Hand", (8, 0, 0))
    before = snapshot()
    throw = arc_throw.throw(obj, hand, frame=10, land_frame=30, ending="STICK")
    assert degrees_apart(poses(obj, [30, 31.5, 90]), pose(obj, 30)) < 0.01
    if how == "extrapolation":
        assert heading(obj, 30) == approx(29 * 0.075, abs=1e-4)
    else:
        assert "do not play" in throw.warnings[0]
    pose(obj, 1)
    arc_throw.clear(obj)
    assert snapshot() == before


@pytest.mark.parametrize("modifier", ["CYCLES", "NOISE"])
@pytest.mark.parametrize(
    ("name", "turns"), [("location", None), ("location", 1), ("rotation_euler", 1)]
)
def test_a_looping_idle_plays_until_the_throw(modifier, name, turns):
    obj = box()
    key(obj, name, {1: (0, 0, 0), 7: (0, 0, 0.2), 13: (0, 0, 0)})
    curves(obj)[2].modifiers.new(modifier)
    before, idle = snapshot(), poses(obj, np.arange(1, 30.1, 0.5))
    throw = arc_throw.throw(obj, (8, 0, 0), frame=30, turns=turns)
    assert np.abs(poses(obj, np.arange(1, 30.1, 0.5)) - idle).max() < 1e-5
    assert parabola_error(obj, throw) < 1e-4
    assert gap(path(obj, [70, 73, 200]), (8, 0, 0)) < 1e-4
    assert not arc_throw.stored(obj)[0].is_stale()
    pose(obj, 1)
    arc_throw.clear(obj)
    assert snapshot() == before
