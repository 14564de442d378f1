"""Drag and wind, against SciPy's integrator."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from arc_throw.core.errors import ThrowError
from tests.support.plain import (
    EARTH,
    G,
    fly,
    gap,
    integrated,
    solve,
    steps,
    target,
    thing,
)

WIND = (2, -3, 0.5)


def test_straight_up():
    throw = solve(thing(), (0, 0, 0), max_height=56.5258, terminal_speed=40)
    assert (throw.velocity[2], throw.impact_velocity[2]) == approx((40, -28.2843), abs=1e-3)
    assert (throw.apex_frame - 1) / 24 == approx(3.2024, abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "holds"),
    [
        ({}, lambda t: t.speed < 14),
        ({"max_height": 3}, lambda t: t.apex[2] == approx(3, abs=1e-4)),
        ({"apex_time": 0.6}, lambda t: t.apex_frame == approx(15.4, abs=1e-3)),
        (
            {"max_height": 2, "apex_time": 0.5},
            lambda t: (t.apex[2], t.apex_frame) == approx((2, 13), abs=1e-3),
        ),
        (
            {"max_height": 2, "land_frame": 40},
            lambda t: (t.apex[2], t.land_frame) == approx((2, 40), abs=1e-4),
        ),
        ({"land_frame": 20}, lambda t: t.land_frame == approx(20, abs=1e-5)),
        ({"speed": 15}, lambda t: t.speed == approx(15, abs=1e-3) and t.angle < 0.6),
        ({"speed": 15, "lob": True}, lambda t: t.speed == approx(15, abs=1e-3) and t.angle > 0.8),
        ({"angle": 0.7}, lambda t: t.angle == approx(0.7, abs=1e-4)),
    ],
)
@pytest.mark.parametrize("moves", [False, True])
def test_every_arc_rule_holds_in_wind(settings, holds, moves):
    hoop = target((6, 1, 1), velocity=np.multiply((-0.5, 0.5, -0.125), moves))
    flight = fly(thing(), hoop, terminal_speed=8, wind=WIND, **settings)
    throw, frames = flight.result(), steps(flight, 0.7)
    assert gap(flight.positions(frames), integrated(throw, frames, 8, WIND)[:, :3]) < 1e-3
    assert gap(flight.positions(throw.land_frame), hoop.matrix_at(throw.land_frame)[:3, 3]) < 1e-4
    assert holds(throw)


def test_whole_frames_keeps_the_height():
    throw = solve(thing(), (6, 0, 0), max_height=2, terminal_speed=8, whole_frames=True)
    assert (throw.land_frame % 1, throw.apex[2]) == (0, approx(2, abs=1e-5))


def test_a_feather_drifts_down_from_a_height():
    throw = solve(thing(location=(0, 0, 10)), (9, 0, 0), terminal_speed=1, wind=(0.9, 0, 0))
    assert throw.flight_time == approx(10, abs=0.2)
    assert throw.speed < 0.5


@pytest.mark.parametrize("settings", [{}, {"max_height": 5}, {"angle": 0.7}, {"land_frame": 50}])
@pytest.mark.parametrize("distance", [25, 1000])
def test_out_of_reach(settings, distance):
    with pytest.raises(ThrowError, match="out of reach"):
        solve(thing(), (distance, 0, 0), terminal_speed=6.7, **settings)


@pytest.mark.parametrize(
    ("name", "air"), [("angle", None), *product(["speed", "apex_time", "max_height"], [None, 6.7])]
)
def test_the_value_that_a_refusal_offers_works(name, air):
    with pytest.raises(ThrowError) as caught:
        solve(thing(), (6, 0, 2), terminal_speed=air, **{name: 0.2})
    note = caught.value.note
    assert (note.kind, note.suggestion.setting) == ("out_of_reach", name)
    assert f"at least {note.figures['limit']:g}" in str(note)
    assert solve(thing(), (6, 0, 2), terminal_speed=air, **{name: note.suggestion.value}).speed > 5


def test_a_solve_hits_or_refuses_and_still_air_only_takes_energy():
    solved = []

    @settings(max_examples=60)
    @given(
        st.tuples(*[st.floats(-15, 15)] * 3),
        st.floats(2, 60),
        st.just((0, 0, 0)) | st.tuples(*[st.floats(-6, 6)] * 3),
        st.one_of(
            st.fixed_dictionaries({name: st.floats(low, high)})
            for name, low, high in [
                ("max_height", 0, 20),
                ("apex_time", 0, 2),
                ("speed", 1, 60),
                ("angle", -1.5, 1.5),
                ("land_frame", 2, 99),
            ]
        ),
    )
    def attempt(target, terminal, wind, arc):
        try:
            throw = solve(thing(), target, terminal_speed=terminal, wind=wind, **arc)
        except ThrowError:
            return
        solved.append(throw)
        frames = np.linspace(1, throw.land_frame, 40)
        assert gap(integrated(throw, frames, terminal, wind)[-1, :3], target) < 1e-3
        if not any(wind):
            spent = np.sum(np.square(throw.impact_velocity)) / 2 + 9.81 * target[2]
            assert spent <= throw.speed**2 / 2 + 1e-6

    attempt()
    assert len(solved) >= 10


def test_a_scene_in_centimetres_flies_the_same():
    metres = solve(thing(), (30, 0, 0), max_height=4, terminal_speed=22)
    world = replace(EARTH, gravity=100 * G)
    centimetres = solve(thing(), (3000, 0, 0), world=world, max_height=400, terminal_speed=2200)
    assert centimetres.speed == approx(100 * metres.speed, rel=1e-5)
