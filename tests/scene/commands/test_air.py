"""Drag and wind as Blender plays them, against SciPy's integrator and published figures."""

import math

import pytest
from mathutils import Vector
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import empty, key, knife
from tests.support.plain import integrated
from tests.support.playback import frames_of, gap, key_counts, path, place, pose

pytestmark = pytest.mark.usefixtures("scene")
WIND = (2, -3, 0.5)


@pytest.mark.parametrize(
    ("terminal", "speed", "reach", "seconds", "top"),
    [(40, 40, 96.0672, 4.9122, 29.8085), (6.7, 30, 8.7104, 1.8079, 4.1857)],
    ids=["baseball", "shuttlecock"],
)
def test_published_flights(terminal, speed, reach, seconds, top):
    obj = empty()
    throw = arc_throw.throw(obj, (reach, 0, 0), angle=math.pi / 4, terminal_speed=terminal)
    assert throw.speed == approx(speed, abs=2e-3)
    assert (throw.flight_time, throw.apex[2]) == approx((seconds, top), abs=2e-4)
    frames = frames_of(throw)
    assert gap(path(obj, frames), integrated(throw, frames, terminal)[:, :3]) < 1e-3
    assert max(key_counts(obj, "")) < seconds * 24 / 3


@pytest.mark.parametrize(
    "arc", [{}, {"max_height": 2, "land_frame": 40}, {"speed": 15, "lob": True}]
)
def test_it_meets_a_keyed_target_in_wind(arc):
    obj, target = empty(), empty("Target")
    key(target, "location", {1: (6, 1, 1), 97: (4, 3, 0.5)}, "LINEAR")
    throw = arc_throw.throw(obj, target, terminal_speed=8, wind=WIND, **arc)
    frames = frames_of(throw, 0.7)
    assert gap(path(obj, frames), integrated(throw, frames, 8, WIND)[:, :3]) < 1e-3
    assert gap(place(obj, throw.land_frame), place(target, throw.land_frame)) < 1e-4


def test_it_passes_through_an_apex_in_wind():
    obj = empty()
    throw = arc_throw.throw(obj, apex=(3, 1, 3), terminal_speed=8, wind=WIND, whole_frames=True)
    assert gap(place(obj, throw.apex_frame), (3, 1, 3)) < 1e-3
    assert (throw.land_frame % 1, place(obj, throw.land_frame)[2]) == approx((0, 0), abs=1e-5)


def test_a_shuttlecock_points_along_its_flight_in_a_crosswind():
    obj = knife()
    throw = arc_throw.throw(obj, (6, 0, 0), preset="SHUTTLECOCK", max_height=3, wind=(-3, 4, 0))
    frames = frames_of(throw, 0.5)
    velocities = integrated(throw, frames, 6.7, (-3, 4, 0))[:, 3:]
    for frame, velocity in zip(frames[8:], velocities[8:], strict=True):
        assert Vector(pose(obj, frame)[:3, 1]).angle(velocity) < math.radians(0.5)
    assert gap(place(obj, throw.land_frame, (0, 0.3, 0)), (6, 0, 0)) < 1e-3
