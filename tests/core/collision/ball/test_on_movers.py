"""A ball on things that move, against closed forms."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from tests.support.plain import EARTH, G, ball, body, cuboid, floor, fly, gap, placed, target


def moving(still, location=lambda t: (0, 0, 0), euler=lambda t: (0, 0, 0), name="Mover"):
    """Give a body a move, as functions of the seconds since frame 1."""
    at = np.vectorize(
        lambda f: placed(location((f - 1) / 24), euler((f - 1) / 24)), signature="()->(4,4)"
    )
    return replace(still, name=name, motion=at)


def lay(at, bodies, last=49, **settings):
    """Set the ball down on z = 0 with next to no speed, on frame 1.1."""
    settings = {"land_frame": 1.1, "ending": "BOUNCE", "bounciness": 0} | settings
    world = replace(EARTH, frame_range=(1, last))
    return fly(ball((*at, 0.1 + G / 2 / 240**2)), (*at, 0.1), bodies, world, **settings)


def velocity(flight, frame):
    return (flight.positions(frame + 0.02) - flight.positions(frame - 0.02)) * 600


@pytest.mark.parametrize("speed", [-1.0, 0.5, 3.0])
@pytest.mark.parametrize("bounciness", [0.3, 0.8])
def test_a_rebound_is_relative_to_the_surface(speed, bounciness):
    lift = moving(floor(4), lambda t: (0, 0, speed * t))
    world = replace(EARTH, frame_range=(1, 20))
    settings = {"max_height": 0, "ending": "BOUNCE", "bounciness": bounciness}
    flight = fly(ball((0, 0, 2.1)), (0, 0, 2), [lift], world, **settings)
    time = (math.sqrt(speed**2 + 4 * G) - speed) / G
    assert flight.joints[2] == approx(1 + 24 * time, abs=1e-3)
    assert flight.segments[2].path.velocity[2] == approx(speed + bounciness * (speed + G * time))


def test_an_accelerating_bed_rolls_it_at_two_sevenths():
    bed = moving(floor(40), lambda t: (min(t, 1) ** 2 + 2 * max(t - 1, 0), 0, 0))
    flight = lay((0, 0), [bed], rolling_resistance=1e-3, friction=1)
    assert velocity(flight, 24)[0] - velocity(flight, 12)[0] == approx(2 / 7, abs=0.01)


def test_on_a_turntable_it_circles_at_two_sevenths_of_the_rate():
    table = moving(floor(6), euler=lambda t: (0, 0, 3 * min(t, 2.5)))
    flight = lay((0.3, 0), [table, floor(location=(0, 0, -1))], rolling_resistance=1e-3, friction=1)
    first, second = (complex(*velocity(flight, frame)[:2]) for frame in (13, 37))
    assert np.angle(second / first) == approx(3 * 2 / 7, rel=0.05)
    assert abs(second) == approx(abs(first), rel=0.1)


def test_it_flies_on_when_a_lift_stops_dead():
    lift = moving(floor(4), lambda t: (0, 0, min(max(t - 0.25, 0) ** 2, 1)))
    flight = lay((0, 0), [lift], last=80)
    heights = flight.positions(np.arange(31, 45, 0.05))[:, 2]
    assert heights.max() == approx(1.1 + 2**2 / (2 * G), abs=1e-3)
    assert flight.end_frame == approx(31 + 24 * 4 / G, abs=0.05)


def test_a_floor_that_drops_faster_than_it_falls_leaves_it_behind():
    trap = moving(floor(4), lambda t: (0, 0, -min(10 * max(t - 0.5, 0) ** 2, 10)))
    flight = lay((0, 0), [trap], last=80)
    assert flight.positions(25)[2] == approx(0.1 - G / 8, abs=2e-3)


def test_a_ball_at_rest_is_pushed_along_by_what_comes_later():
    def front(t):
        return np.clip(t - 0.5, 0, 1.2) - 0.5

    broom = moving(body(cuboid((0.2, 2, 1), (-0.1, 0, 0.5))), lambda t: (front(t), 0, 0))
    flight = lay((0, 0), [floor(), broom])
    frames = np.arange(2, 41, 0.1)
    x, _, z = flight.positions(frames).T
    assert x == approx(np.maximum(front((frames - 1) / 24) + 0.1, 0), abs=1e-3)
    assert z == approx(0.1, abs=3e-4)
    assert not [note for note in flight.notes if note.kind != "out_of_range"]


def test_a_press_is_named():
    press = moving(floor(2), lambda t: (0, 0, 1 - t), name="Press")
    flight = lay((0, 0), [floor(), press], bounciness=0.5)
    assert gap(flight.positions(flight.end_frame), (0, 0, 0.1)) < 1e-4
    assert '"Body" and "Press" on frame 20' in str(flight.notes[0])


def test_a_jump_passes_on_no_speed():
    flight = lay((0, 0), [moving(floor(4), lambda t: (0.5 * (t >= 0.5), 0, 0))])
    assert gap(flight.positions(flight.end_frame), (0, 0, 0.1)) < 1e-4


def test_a_jump_into_it_is_named():
    flight = lay((0, 0), [moving(floor(4), lambda t: (0, 0, 0.05 * (t >= 0.5)))])
    assert str(flight.notes[0]).startswith('"Mover" jumps into it on frame 13')


def test_what_moves_far_away_changes_nothing():
    bird = moving(body(cuboid((1, 1, 1))), lambda t: (t, 9, 9))
    alone, watched = (
        fly(ball((0, 0, 1)), (2, 0, 0), [floor(), *more], ending="BOUNCE", whole_frames=True)
        for more in ([], [bird])
    )
    assert watched.joints == approx(alone.joints, abs=1e-9)


@pytest.mark.parametrize("absorb", [0.25, 1.0])
@pytest.mark.parametrize("drift", [(0, 0, 0), (0, 1, 0)])
def test_a_net_takes_its_share_and_lets_the_ball_through(absorb, drift):
    net = replace(floor(location=(0, 0, 1.9)), is_target=True)
    hoop = target((3, 0, 2), velocity=drift)
    settings = {"max_height": 2, "ending": "BOUNCE", "absorb": absorb}
    flight = fly(ball((0, 0, 1)), hoop, [floor(), net], **settings)
    arriving = np.subtract(flight.result().impact_velocity, drift)
    assert flight.segments[1].path.velocity - drift == approx((1 - absorb) * arriving)
    assert flight.positions(flight.end_frame)[2] == approx(0.1, abs=1e-4)
