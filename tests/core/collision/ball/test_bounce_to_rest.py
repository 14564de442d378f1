"""Bouncing and rolling, against closed forms and the rules of ball games."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.signal import find_peaks
from scipy.spatial.transform import Rotation

from tests.support.plain import (
    G,
    ball,
    body,
    cuboid,
    energy_gain,
    floor,
    fly,
    gap,
    placed,
    solve,
)


def drop(radius, height, **settings):
    """Return a dropped ball's flight, and the heights that its underside rebounds to."""
    release = ball((0, 0, radius + height), radius)
    flight = fly(release, (0, 0, 0), [floor()], max_height=0, ending="BOUNCE", **settings)
    heights = flight.positions(np.arange(1, 60, 0.05))[:, 2] - radius
    return flight, heights[find_peaks(heights)[0]]


def test_a_perfect_bounce_ends_at_the_stated_limit():
    flight, peaks = drop(0.1, 1, bounciness=1)
    assert peaks == approx([1, 1], abs=1e-3)
    assert "limit of 200 bounces" in str(flight.notes[0])
    assert (flight.notes[0].kind, flight.notes[0].figures) == ("cut_short", {"bounces": 200})


def test_it_ends_with_no_floor():
    throw = solve(ball(), (4, 0, 0), ending="BOUNCE")
    assert throw.end_frame == approx(throw.land_frame + 24)


def test_backspin_checks_a_bounce_and_topspin_kicks_it_on():
    obj = ball(location=(0, 0, 1))
    throws = [
        solve(obj, (2, 0, 0), [floor()], ending="BOUNCE", turns=n, friction=1) for n in (-4, 0, 4)
    ]
    speeds = [(t.position(t.land_frame + 1)[0] - 2) * 24 for t in throws]
    spins = np.array([-4, 0, 4]) * math.tau / throws[0].flight_time
    assert speeds == approx((5 * throws[0].velocity[0] + 2 * 0.1 * spins) / 7, abs=1e-3)


def test_it_rolls_down_a_slope_at_five_sevenths():
    obj = ball(location=(0, 0, 0.2))
    slope = floor(20, euler=(0, 0.3, 0))
    throw = solve(obj, (0, 0, 0), [slope], ending="BOUNCE", bounciness=0, rolling_resistance=1e-6)
    a, b, c = (np.array(throw.position(frame)) for frame in (20, 32, 44))
    assert np.linalg.norm(a - 2 * b + c) * 4 == approx(5 / 7 * G * math.sin(0.3), rel=1e-4)


@pytest.mark.parametrize(
    ("preset", "radius", "height", "rule"),
    [
        ("BASKETBALL", 0.12175, 1.8, (1.035, 1.085)),
        ("TENNIS_BALL", 0.0335, 2.54, (1.35, 1.47)),
        ("TABLE_TENNIS_BALL", 0.02, 0.305, (0.24, 0.26)),
    ],
)
def test_presets_rebound_within_their_rules(preset, radius, height, rule):
    assert rule[0] < drop(radius, height, preset=preset)[1][0] < rule[1]


def box_distances(points, size, location=(0, 0, 0), euler=(0, 0, 0)):
    local = (points - location) @ placed(euler=euler)[:3, :3]
    return np.linalg.norm(np.maximum(np.abs(local) - np.divide(size, 2), 0), axis=1)


@settings(max_examples=25)
@given(
    blocks=st.lists(st.tuples(*[st.floats(-1.5, 1.5)] * 4), max_size=4),
    spot=st.tuples(st.floats(-2, 2), st.floats(-2, 2)),
    bounciness=st.floats(0, 0.85),
    friction=st.floats(0, 1),
    terminal=st.sampled_from([None, 9]),
)
def test_it_never_enters_a_collider_or_gains_energy(blocks, spot, bounciness, friction, terminal):
    size, places = (
        (1.5, 1, 0.6),
        [((x, y, 0.2), (tilt / 2, 0, turn)) for x, y, tilt, turn in blocks],
    )
    bodies = [floor(12), *(body(cuboid(size), *place) for place in places)]
    physics = {"bounciness": bounciness, "friction": friction, "terminal_speed": terminal}
    release = ball((0.3, 0, 3), 0.15)
    flight = fly(release, (*spot, 2), bodies, max_height=0.2, ending="BOUNCE", **physics)
    points = flight.positions(np.arange(1, flight.end_frame, 0.3))
    for box in ((12, 12, 0),), *((size, *place) for place in places):
        assert box_distances(points, *box).min() > 0.15 - 2e-4
    assert not any("rattling" in str(note) for note in flight.notes)
    assert energy_gain(flight, 0.15) < 1e-4


@pytest.mark.parametrize("tilt", [0.3, 0.6, 1.0])
def test_in_a_groove_it_rolls_on_a_smaller_radius(tilt):
    # The sides' normals are each `tilt` from the middle, so it rolls on r · cos(tilt).
    groove = [floor(30, euler=(side * tilt, 0.1, 0)) for side in (-1, 1)]
    flight = fly(
        ball((0, 0, 0.5)),
        (0, 0, 0.3),
        groove,
        ending="BOUNCE",
        bounciness=0,
        friction=1,
        rolling_resistance=1e-6,
    )
    a, b, c = flight.positions([70, 82, 94])
    expected = G * math.sin(0.1) / (1 + 0.4 / math.cos(tilt) ** 2)
    assert np.linalg.norm(a - 2 * b + c) * 4 == approx(expected, rel=1e-4)
    before, after = Rotation.from_matrix(flight.turn_matrices([70, 70.5]))
    rolled = gap(*flight.positions([70, 70.5]))
    assert (after * before.inv()).magnitude() * 0.1 * math.cos(tilt) == approx(rolled, rel=1e-3)


def test_wind_holds_it_against_a_wall_as_it_falls():
    room = [floor(20), body(cuboid((0.1, 4.2, 3)), (2, 0, 1.5))]
    flight = fly(
        ball((1.5, 0, 2.5)),
        (1.84, 0, 2.4),
        room,
        ending="BOUNCE",
        bounciness=0,
        terminal_speed=6,
        wind=(5, 0, 0),
    )
    x, _, z = flight.positions(np.arange(flight.land_frame + 3, flight.end_frame, 0.25)).T
    assert x[z > 0.11] == approx(1.85, abs=2e-4)
    assert (z[0], z[-1]) == (approx(2, abs=0.4), approx(0.1, abs=1e-4))
