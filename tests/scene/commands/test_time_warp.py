"""Hang, delay and slow motion, as Blender plays them."""

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from tests.support import hands, plain
from tests.support.building import ball, box, empty, floor, held_prop, key
from tests.support.editing import reload
from tests.support.playback import frames_of, gap, key_counts, path, place, poses, turns_since

AIM = (6, 0, 1)
WARPS = [{"hang": 0.7}, {"delay": 6}, {"delay": -5}, {"slow_motion": (0.3, 0.7, 0.25)}]
ALL = {"hang": 0.5, "delay": 3, "slow_motion": (0.5, 0.9, 0.5)}


def speed(thing, frame, step=0.1):
    return gap(place(thing, frame + step), place(thing, frame - step)) * 24 / (2 * step)


def thrown(target=AIM, **notes):
    """Return the true throw, and the one with the notes."""
    thing, arc = ball(location=(0, 0, 1)), {"frame": 1, "max_height": 2}
    rest = {name: value for name, value in notes.items() if name not in ALL}
    return arc_throw.solve(thing, target, **arc, **rest), arc_throw.throw(
        thing, target, **arc, **notes
    )


@pytest.mark.parametrize("warp", [*WARPS, ALL])
def test_the_path_stays_and_the_spin_keeps_step(scene, warp):
    _, throw = thrown(turns=0.4, **warp)
    played = poses(throw.object, frames_of(throw))
    share = played[:, 0, 3] / 6
    assert played[:, 2, 3] == approx(1 + 8 * share * (1 - share), abs=2e-3)
    assert turns_since(played, played[0]).magnitude() == approx(0.8 * np.pi * share, abs=0.01)
    assert (np.diff(share) > 0).all()
    assert gap(played[:, :3, 3], [throw.position(f) for f in frames_of(throw)]) < 1e-3
    assert max(key_counts(throw.object, "location")) < 24


@pytest.mark.parametrize("hang", [0.3, 0.9])
@pytest.mark.parametrize("height", [-4, 1, 2.9])
def test_a_hang_slows_the_top_and_keeps_the_arrival(scene, hang, height):
    true, throw = thrown((6, 0, height), hang=hang)
    assert throw.land_frame == true.land_frame
    assert place(throw.object, throw.apex_frame)[2] == approx(3, abs=1e-3)
    assert speed(throw.object, throw.apex_frame) == approx((1 - hang) * true.velocity[0], abs=0.04)
    assert speed(throw.object, 1.01, 0.01) == approx(throw.speed, rel=0.02)


def test_each_bounce_hangs_and_lands_when_it_did(scene):
    floor()
    true, throw = thrown((6, 0, 0), hang=0.6, ending="BOUNCE")
    first, second, *_ = frames = [contact.frame for contact in true.contacts]
    assert [contact.frame for contact in throw.contacts] == approx(frames)
    top = (first + second) / 2
    true_speed = gap(true.position(top + 0.5), true.position(top - 0.5)) * 24
    assert speed(throw.object, top) == approx(0.4 * true_speed, rel=0.03)


@pytest.mark.parametrize("delay", [4, -6.5])
@pytest.mark.parametrize("more", [{}, {"shape": "HULL"}, {"terminal_speed": 9}, {"bounces": 1}])
def test_a_delay_moves_what_follows_unchanged(scene, delay, more):
    floor()
    true, throw = thrown((6, 0, 0), delay=delay, ending="BOUNCE", **more)
    assert (throw.land_frame, throw.end_frame) == approx(
        (true.land_frame + delay, true.end_frame + delay)
    )
    frames = np.linspace(true.land_frame, true.end_frame, 40)
    assert gap(path(throw.object, frames + delay), list(map(true.position, frames))) < 1e-3
    assert (throw.apex, throw.gravity) == (approx(true.apex), true.gravity)


def test_slow_motion_runs_at_its_speed_between_its_shares(scene):
    true, throw = thrown(slow_motion=(0.2, 0.6, 0.25))
    x = path(throw.object, frames_of(throw, 0.5)[:-1])[:, 0]
    paces, shares = np.diff(x) * 48 / true.velocity[0], x[1:] / 6
    assert paces[(shares < 0.2) | (shares > 0.62)] == approx(1, abs=0.015)
    assert paces[(shares > 0.31) & (shares < 0.5)] == approx(0.25, abs=0.015)
    assert np.abs(np.diff(paces)).max() < 0.15


@pytest.mark.parametrize("warp", [*WARPS, ALL])
def test_speed_has_no_step_where_it_flies_on_through_the_target(scene, warp):
    floor()
    _, throw = thrown(ending="BOUNCE", **warp)
    assert hands.pop(throw.object, throw.land_frame)[0] < 0.15


@pytest.mark.parametrize(
    "more", [{}, {"terminal_speed": 12}, {"bounces": 1}, {"whole_frames": True}]
)
def test_a_moving_target_is_met_when_it_now_arrives(scene, more):
    floor()
    key(cart := empty("Cart"), "location", {1: (4, 0, 0.3), 121: (7, 3, 0.3)}, "LINEAR")
    true, throw = thrown(cart, ending="STICK", **ALL, **more)
    assert throw.land_frame > true.land_frame + 8
    for frame in throw.land_frame, 110:
        assert gap(place(throw.object, frame), place(cart, frame)) < 1e-3
    assert throw.land_frame % 1 == 0 or "whole_frames" not in more


def test_a_drop_meets_a_rising_floor_when_it_now_arrives(scene):
    key(floor(size=4), "location", {1: (0, 0, 0), 101: (0, 0, 2)}, "LINEAR")
    throw = arc_throw.drop(box(location=(0, 0, 4)), ending="STOP", **ALL)
    height = place(throw.object, throw.land_frame)[2]
    assert height == approx(0.1 + (throw.land_frame - 1) / 50, abs=2e-3)


def test_an_eased_release_still_leaves_the_hand_smoothly(scene):
    throw = arc_throw.throw(held_prop("parent"), AIM, frame=9, max_height=2, ease=3, turns=1, **ALL)
    assert hands.pop(throw.object, 9)[0] < 0.1


def test_the_notes_survive_a_new_aim_and_a_volley(scene, tmp_path):
    thrown(empty("Mark", AIM), **ALL)
    reload(tmp_path)
    objects = bpy.data.objects
    (stored,) = arc_throw.stored(objects["Ball"])
    assert not stored.is_stale()
    objects["Mark"].location.y = 3
    (again,) = arc_throw.update()
    assert again.land_frame == approx(stored.result.land_frame)
    many = arc_throw.volley(ball(location=(0, 0, 1)), AIM, copies=2, frame=1, max_height=2, **ALL)
    assert gap(place(many[1].object, again.apex_frame), (3, 0, 3)) < 1e-3


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"hang": 1}, "at most 0.9"),
        ({"delay": -40}, "Delay must be at least -29"),
        ({"delay": 9999}, "the limit is 10,000"),
        ({"slow_motion": 0.5}, "three numbers"),
        ({"slow_motion": (10, 20, 0.5)}, "shares of the flight"),
        ({"slow_motion": (0.2, 0.6, 0)}, "speed between 0.01 and 10"),
    ],
)
def test_refusals(scene, given, words):
    with pytest.raises(ThrowError, match=words):
        thrown(**given)


@settings(max_examples=40)
@given(
    st.floats(0, 0.9), st.floats(-8, 60), st.floats(0, 0.8), st.floats(0.05, 3), st.floats(-5, 1.9)
)
def test_time_only_runs_forward_and_ends_on_the_target(hang, delay, start, rate, rise):
    warp = {"hang": hang, "delay": delay, "slow_motion": (start, start + 0.2, rate)}
    flight = plain.fly(plain.ball(), plain.target((5, 0, rise)), max_height=2, **warp)
    x = flight.positions(np.linspace(flight.release_frame, flight.land_frame, 400))[:, 0]
    assert (np.diff(x) > 0).all()
    assert (x[0], x[-1]) == approx((0, 5), abs=1e-6)
    assert flight.positions(flight.apex_frame)[2] == approx(2, abs=1e-6)
