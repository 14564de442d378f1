"""Eased flights, measured by differences of their matrices."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.spatial.transform import Rotation

from arc_throw.core.errors import ThrowError
from arc_throw.core.motion.situation import Destination
from tests.support import plain
from tests.support.plain import fly, gap

TICK = 1e-5  # frames


def moving(location, velocity, spin):
    """Return the matrix by frame of something that moves and turns steadily from frame 1."""

    def matrix_at(frame):
        matrix, time = np.eye(4), (frame - 1) / 24
        matrix[:3, :3] = Rotation.from_rotvec(np.multiply(spin, time)).as_matrix()
        matrix[:3, 3] = location + np.multiply(velocity, time)
        return matrix

    return matrix_at


def rate(track, frame, side):
    return (track(frame + side * TICK) - track(frame)) * 24 / (side * TICK)


def held(release=None, velocity=(1, 0.5, 1), spin=(3, 2, -4)):
    release = release or plain.knife()
    motion = rate(moving(release.origin, velocity, spin), 1, 1)
    return replace(release, motion=motion, is_in_hand=True)


def catcher(velocity=(0.3, 0.5, -0.4), spin=(1, -2, 1), location=(4, 0, 0)):
    return Destination("Hand", moving(location, velocity, spin), moves=True, is_bone=True)


def jumps(flight, hand):
    """Return the jumps in the matrix's rate at the release and at the catch."""
    land = flight.land_frame
    grip = np.linalg.inv(hand.matrix_at(land)) @ flight.matrices(land)
    caught = rate(hand.matrix_at, land, 1) @ grip
    return (
        np.abs(rate(flight.matrices, 1, 1) - flight.release.motion).max(),
        np.abs(rate(flight.matrices, land, -1) - caught).max(),
    )


def kinds(flight):
    return [note.kind for note in flight.notes]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"turns": 2, "max_height": 1},
        {"spin": "FREE", "turns": 1.5, "land_frame": 25},
        {"spin": "AIM", "contact": "ORIGIN", "angle": 0.7},
        {"spin": "INHERIT", "speed": 9},
        {"land_rotation": "TARGET", "max_height": 1, "land_frame": 20},
        {"terminal_speed": 7, "wind": (0, 2, 0), "max_height": 1.5, "turns": 1},
        {"max_height": 1, "whole_frames": True},
    ],
    ids=str,
)
def test_nothing_jumps_and_it_still_hits(settings):
    hand, release = catcher(), held()
    flight = fly(release, hand, ending="STICK", ease=3, **settings)
    assert max(jumps(flight, hand)) < 0.01
    assert flight.matrices(1) == approx(release.matrix, abs=1e-9)
    land = flight.land_frame
    assert gap(flight.matrices(land)[:3, 3], hand.matrix_at(land)[:3, 3]) < 1e-4
    for frame in 4, land - 3:
        assert rate(flight.matrices, frame, -1) == approx(rate(flight.matrices, frame, 1), abs=0.01)
    assert not flight.notes
    assert min(jumps(fly(release, hand, ending="STICK", **settings), hand)) > 2


def test_between_the_blends_it_falls_freely():
    flight = fly(held(), catcher(), ending="STICK", ease=3, land_frame=25, turns=2)
    frames = np.arange(4, 22.1, 0.5)
    falling = np.diff(flight.positions(frames), 2, axis=0) * 48**2
    assert gap(falling, (0, 0, -plain.G)) < 1e-6
    turns = Rotation.from_matrix(flight.turn_matrices(frames))
    steps = (turns[1:] * turns[:-1].inv()).as_rotvec()
    assert gap(steps, steps[0]) < 1e-9


def test_between_the_blends_it_flies_through_air():
    flight = fly(held(), catcher(), ending="STICK", ease=2, land_frame=25, terminal_speed=6)
    frames, arc = np.arange(1, 24.0), flight.arc
    launch = SimpleNamespace(position=lambda _: arc.start, velocity=arc.velocity, gravity=plain.G)
    assert gap(plain.integrated(launch, frames, 6)[2:, :3], flight.positions(frames[2:])) < 1e-3


def test_speed_and_spin_do_not_overshoot():
    release = held(velocity=(0, 0, 0), spin=(0, 0, 0))
    flight = fly(release, (4, 0, 0), ending="STICK", ease=4, land_frame=25, turns=2)
    frames = np.arange(1, 25.01, 0.125)
    forward = np.diff(flight.positions(frames)[:, 0]) * 8 * 24
    turns = Rotation.from_matrix(flight.turn_matrices(frames))
    spin = (turns[1:] * turns[:-1].inv()).magnitude() * 8 * 24
    # Both ramps together cost four frames of the 24.
    assert forward.max() == approx(4 / (20 / 24), rel=0.01)
    assert spin.max() == approx(2 * math.tau / (20 / 24), rel=0.01)


@pytest.mark.parametrize(("origin", "top"), [("RELEASE", 2.5), ("HIGHEST", 3), ("WORLD", 1.5)])
def test_max_height_counts_from_the_hands(origin, top):
    release = held(plain.knife((0, 0, 1)))
    if origin == "WORLD":
        release = held()
    to = (3, 0, 1.5 if origin == "HIGHEST" else 0)
    flight = fly(release, to, ending="STICK", ease=3, max_height=1.5, height_from=origin)
    assert flight.positions(plain.steps(flight, 0.01))[:, 2].max() == approx(top, abs=1e-5)


def test_a_bounce_pass_is_eased_at_both_ends():
    hand = catcher(velocity=(0.2, 0, 0), location=(4, 0, 0.4))
    ball = held(plain.ball((0, 0, 1)))
    flight = fly(ball, hand, [plain.floor()], ending="STICK", bounces=1, max_height=0.5, ease=2)
    assert max(jumps(flight, hand)) < 0.01


@pytest.mark.parametrize("settings", [{"preset": "KNIFE"}, {"depth": 0.02}, {"quiver": 0.1}])
def test_a_blade_strikes_at_full_speed(settings):
    flight = fly(
        held(), plain.target((6, 0, 0), velocity=(0, 1, 0)), ending="STICK", ease=2, **settings
    )
    assert np.abs(rate(flight.matrices, 1, 1) - flight.release.motion).max() < 0.01
    assert rate(flight.positions, flight.land_frame, -1)[0] > 5


@pytest.mark.parametrize("settings", [{"ending": "STICK"}, {"max_height": 0.7}, {"speed": 6.3}])
def test_too_long_an_ease_names_the_longest(settings):
    with pytest.raises(ThrowError, match="Ease must be at most") as refused:
        fly(held(), (4, 0, 0), ease=60, **settings)
    name, longest = refused.value.note.suggestion
    flight = fly(held(), (4, 0, 0), **{name: longest}, **settings)
    assert gap(flight.positions(flight.land_frame), (4, 0, 0)) < 1e-6
    with pytest.raises(ThrowError):
        fly(held(), (4, 0, 0), ease=longest + 0.02, **settings)


def test_pops_get_a_warning_whose_ease_removes_them():
    flight = fly(held(), catcher(), ending="STICK", land_frame=5, turns=1)
    assert kinds(flight) == ["release_pops", "catch_pops"]
    assert all(
        "velocity" in str(n) and "spin" in str(n) and "ease=" in str(n) for n in flight.notes
    )
    ease = flight.notes[0].suggestion.value
    assert not fly(held(), catcher(), ending="STICK", land_frame=5, turns=1, ease=ease).notes


def test_what_is_no_pop_gets_no_warning():
    launch = fly(plain.knife(), (4, 0, 0)).result().velocity
    matched = held(velocity=np.multiply(launch, 0.9), spin=(0, 0, 1))
    assert not fly(matched, (4, 0, 0)).notes
    assert kinds(fly(matched, (4, 0, 0), turns=3)) == ["release_pops"]
    assert not fly(plain.knife(), (4, 0, 0), ending="STICK", turns=3).notes
    assert not fly(plain.knife(), catcher(), ending="STICK", preset="KNIFE").notes
