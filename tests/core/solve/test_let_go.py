"""Throws with no target, their contacts, and the warning for a dead stop."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.integrate import solve_ivp

from arc_throw import ThrowError
from arc_throw.core.collision.touch.contacts import with_contacts
from arc_throw.core.collision.touch.dead_stop import dead_stop_notes
from arc_throw.core.motion.situation import NO_DESTINATION
from arc_throw.core.settings.letting_go import combine_for
from arc_throw.core.settings.validation import check_values
from tests.support import plain
from tests.support.plain import G, ball, body, cuboid, floor, fly, thing

CRATE = cuboid((0.6, 0.4, 0.3))


def let_go(release, bodies=(), **settings):
    return fly(release, NO_DESTINATION, bodies, **settings)


def corners(flight, frames, part=CRATE):
    matrices = flight.matrices(np.atleast_1d(frames))
    return part.vertices @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]


def moving(release, velocity=(0, 0, 0), spin=(0, 0, 0)):
    motion = np.zeros((4, 4))
    motion[:3, :3], motion[:3, 3] = np.cross(spin, release.matrix[:3, :3].T).T, velocity
    return replace(release, motion=motion)


def driven(still, velocity):
    def motion(frames):
        moves = np.tile(np.eye(4), (*np.shape(frames), 1, 1))
        moves[..., :3, 3] = np.multiply.outer((np.asarray(frames) - 1) / 24, velocity)
        return moves

    return replace(still, name="Truck", motion=motion)


def kinds(flight):
    return [note.kind for note in flight.notes]


@pytest.mark.parametrize("spin", ["NONE", "INHERIT", "TUMBLE", "FREE", "AIM"])
def test_ends_just_short_of_a_slope_and_is_never_in_it(spin):
    random = np.random.default_rng(5)
    normal = plain.placed(euler=(0.1, 0.2, 0))[:3, 2]
    for _ in range(5):
        crate = moving(thing(CRATE, (0, 0, 2), random.normal(size=3)), spin=random.normal(0, 4, 3))
        velocity, slope = tuple(random.normal(0, 3, 3)), floor(euler=(0.1, 0.2, 0))
        flight = let_go(crate, [slope], velocity=velocity, spin=spin)
        heights = (corners(flight, plain.steps(flight, 0.02)) @ normal).min(axis=1)
        assert heights.min() > 0
        assert heights[-1] < 2e-4
        assert flight.result().velocity == approx(velocity)


def test_makes_the_turns_that_were_asked_for():
    flight = let_go(thing(CRATE, (0, 0, 3)), [floor()], velocity=(3, 0, 0), turns=0.25)
    assert flight.turns == approx(0.25, abs=1e-4)
    assert flight.positions(flight.land_frame)[2] == approx(0.3, abs=3e-4)


def test_a_face_meets_a_spike_and_a_fast_card_a_sheet():
    spike = body(plain.hull([(0, 0, 1), (0.02, 0, 0), (0, 0.02, 0), (-0.02, -0.02, 0)]))
    flight = let_go(thing(CRATE, (0.1, 0, 3)), [floor(), spike])
    assert flight.positions(flight.end_frame)[2] == approx(1.15, abs=2e-4)
    (contact,) = with_contacts(flight, [floor(), spike], None).contacts
    assert contact.position == approx((0, 0, 1), abs=1e-3)
    flight = let_go(thing(cuboid((0.06, 0.09, 3e-4)), (0, 0, 9)), [floor()], velocity=(0, 0, -200))
    assert 1.5e-4 < flight.positions(flight.end_frame)[2] < 3e-4


@pytest.mark.parametrize("to", [NO_DESTINATION, (4, 0, 0)])
def test_an_inherited_spin_is_free_of_torque(to):
    rates, moments = (1.0, 7.0, 2.0), np.array([0.25, 0.45, 0.52])
    flight = fly(moving(thing(CRATE), spin=rates), to, spin="INHERIT", land_frame=25)

    def change(_, state):
        spin, turn = state[:3], state[3:].reshape(3, 3)
        return np.r_[np.cross(moments * spin, spin) / moments, np.cross(turn, spin).ravel()]

    end = solve_ivp(change, (0, 1), np.r_[rates, np.eye(3).ravel()], rtol=1e-10).y[3:, -1]
    assert flight.turn_matrices(25.0) == approx(end.reshape(3, 3), abs=1e-4)


def test_without_a_surface_it_ends_with_the_scene_or_on_its_frame():
    flight = let_go(ball(), ending="BOUNCE")
    assert (flight.end_frame, kinds(flight)) == (250, ["no_surface"])
    flight = let_go(ball((0, 0, 1)), [floor()], land_frame=5)
    assert (flight.end_frame, kinds(flight)) == (5, [])
    with pytest.raises(ThrowError, match="Land Frame"):
        let_go(replace(ball(), frame=300.0))


@pytest.mark.parametrize("height", [0.15, 0.1501, 0.14, 0])
def test_lying_on_the_floor_it_is_refused_with_a_velocity_that_works(height):
    crate = thing(CRATE, (0, 0, height))
    with pytest.raises(ThrowError, match="no room") as caught:
        let_go(crate, [floor()], velocity=(1, 0, 0))
    flight = let_go(crate, [floor()], velocity=caught.value.note.suggestion.value)
    assert flight.positions(flight.end_frame)[2] == approx(0.15, abs=2e-4)


def test_slides_down_a_wall_to_the_floor_of_the_same_mesh():
    wall = floor(10, (0.3, 0, 0), (0, math.pi / 2, 0)).load().triangles
    room = plain.FewTriangles(np.concatenate([wall, floor(10).load().triangles]))
    bodies = [replace(floor(), box=np.array([[-5.0] * 3, [5.0] * 3]), load=lambda: room)]
    flight = let_go(thing(CRATE, (0, 0, 2)), bodies)
    assert flight.positions(flight.end_frame) == approx((0, 0, 0.15), abs=2e-4)
    assert with_contacts(flight, bodies, None).contacts[0].normal == approx((0, 0, 1))


def test_leaving_a_truck_is_no_arrival_but_coming_back_to_it_is():
    bodies = [floor(), driven(body(cuboid((4, 2, 0.4)), (0, 0, 1)), (12, 0, 0))]
    crate = moving(thing(CRATE, (0, 0, 1.35)), (12, 0, 0))
    flight = let_go(crate, bodies, inherit=1)
    assert flight.result().flight_time == approx(math.sqrt(2 * 1.2 / G), abs=1e-4)
    assert kinds(flight) == ["through_carrier"]
    off_the_side = let_go(crate, bodies, inherit=1, velocity=(0, 4, 2))
    assert (off_the_side.positions(99)[2], kinds(off_the_side)) == (approx(0.15, abs=2e-4), [])
    hop = with_contacts(let_go(crate, bodies, inherit=1, velocity=(0, 0, 3)), bodies, None)
    (contact,) = hop.contacts
    assert (contact.other, contact.speed) == ("Truck", approx(3, abs=1e-3))
    assert contact.position == approx((12 * 6 / G, 0, 1.2), abs=1e-3)


@pytest.mark.parametrize("whole_frames", [False, True])
def test_meets_a_rising_lift_at_their_closing_speed(whole_frames):
    bodies = [driven(floor(), (0, 0, 1))]
    flight = let_go(thing(CRATE, (0, 0, 3)), bodies, whole_frames=whole_frames)
    result = with_contacts(flight, bodies, None).result()
    assert 0 < flight.positions(99)[2] - 0.15 - result.flight_time < 2e-4
    assert result.contacts[0].speed == approx(1 - result.impact_velocity[2], abs=1e-3)
    assert whole_frames == result.land_frame.is_integer()


def test_each_bounce_is_a_contact():
    flight = let_go(ball((0, 0, 1.1)), [floor()], ending="BOUNCE", bounciness=0.5)
    contacts = with_contacts(flight, [floor()], None).contacts
    assert [c.speed for c in contacts[:4]] == approx(math.sqrt(2 * G) / 2 ** np.arange(4), abs=1e-3)
    times = math.sqrt(2 / G) * np.array([1, 2, 2.5, 2.75])
    assert [c.frame for c in contacts[:4]] == approx(1 + 24 * times, abs=1e-3)
    assert len(contacts) == sum(segment.is_bounce for segment in flight.segments)
    assert plain.gap([(c.position, c.normal) for c in contacts], [(0, 0, 0), (0, 0, 1)]) < 1e-6


def test_a_box_that_bounces_as_a_ball_loses_no_contact():
    flight = fly(
        thing(CRATE, (0, 0, 1)), (4, 0, 0), [floor()], ending="BOUNCE", turns=1.1, shape="BALL"
    )
    bounces = [flight.joints[i] for i, part in enumerate(flight.segments) if part.is_bounce]
    assert [c.frame for c in with_contacts(flight, [floor()], None).contacts] == bounces


def test_a_contact_is_at_the_corner_that_touches_and_counts_its_spin():
    crate = moving(thing(CRATE, (0, 0, 1), (0.3, 0.4, 0)), spin=(2, 3, 1))
    flight = let_go(crate, [floor()], spin="INHERIT")
    (contact,) = with_contacts(flight, [floor()], None).contacts
    before, at = corners(flight, [flight.land_frame - 1e-3, flight.land_frame])
    lowest = at[:, 2].argmin()
    assert contact.position == approx(at[lowest], abs=2e-4)
    assert contact.speed == approx((before - at)[lowest, 2] * 24e3, abs=5e-3)


@pytest.mark.parametrize(
    ("to", "settings", "expected"),
    [
        ((3, 0, 0.15), {}, None),
        ((3, 0, 0), {"contact": "BOTTOM", "turns": 0.25}, None),
        ((300, 0, 1), {}, None),
        ((3, 0, 1), {}, ("stops_in_air", "BOUNCE")),
        ((3, 0, 0), {}, ("stops_sunk", "SETTLE")),
        ((3, 0, 0), {"contact": "BOTTOM", "turns": 0.1}, ("stops_tilted", "SETTLE")),
        (
            (3, 0, 0),
            {"contact": "BOTTOM", "turns": math.atan(2) / math.tau},
            ("stops_tilted", "SETTLE"),
        ),
    ],
)
def test_a_dead_stop_names_the_ending_that_helps(to, settings, expected):
    flight = fly(thing(CRATE, (0, 0, 1)), to, **settings)
    notes = dead_stop_notes(flight, [floor()], "Target", may_settle=True, tip_leads=False)
    assert [(n.kind, n.suggestion.value) for n in notes] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("given", "has_target", "setting"),
    [
        ({"velocity": (1, 0, 0)}, True, "velocity"),
        ({"inherit": 1, "apex": (0, 0, 1)}, False, "inherit"),
        ({"inherit": 1, "max_height": 2}, False, "max_height"),
        ({"inherit": 1, "bounces": 2}, False, "bounces"),
        ({"spin": "INHERIT", "ending": "SETTLE"}, False, "ending"),
        ({"spin": "INHERIT", "turns": 2}, True, "spin"),
    ],
)
def test_clashes_are_refused_with_a_way_out(given, has_target, setting):
    with pytest.raises(ThrowError) as caught:
        combine_for(check_values(given), has_target)
    name, value = caught.value.note.suggestion
    assert name == setting
    combine_for(check_values(given | {name: value}), has_target)
