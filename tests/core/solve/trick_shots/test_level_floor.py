"""Throws that reach their target after bounces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.signal import find_peaks

from arc_throw.core.errors import ThrowError
from arc_throw.core.motion.situation import Variation
from tests.support.plain import ball, body, cuboid, floor, fly, gap, measured, solve, steps


@pytest.mark.parametrize("level", [0, 0.76, -12])
@pytest.mark.parametrize(
    "settings",
    [
        {"max_height": 0.5},
        {},
        {"land_frame": 45},
        {"angle": 1},
        {"angle": -0.6},
        {"speed": 4},
        {"apex_time": 0.3, "turns": -2},
        {"max_height": 0.5, "apex_time": 0.4},
        {"max_height": 0.5, "land_frame": 50},
        {"max_height": 0.5, "land_frame": 50, "terminal_speed": 8.8},
        {"max_height": 0.5, "apex_time": 0.4, "terminal_speed": 8.8},
        {"max_height": 0.5, "whole_frames": True},
        {"max_height": 0.5, "preset": "TABLE_TENNIS_BALL", "wind": (0, 1, 0)},
    ],
)
def test_two_bounces_then_the_cup(level, settings):
    obj, cup = ball((0, 0, level + 0.5), 0.02), (2, 0.3, level + 0.1)
    flight = fly(obj, cup, [floor(location=(0, 0, level))], bounces=2, bounciness=0.85, **settings)
    throw, points = flight.result(), flight.positions(steps(flight, 0.1))
    assert gap(points[-1], cup) < 1e-3
    assert len(find_peaks(-points[:, 2])[0]) == 2
    assert points[:, 2].min() > level + 0.02 - 1e-3
    assert throw.impact_velocity[2] < 1e-2
    found = measured(throw, release_height=level + 0.5)
    for name in found.keys() & settings.keys():
        assert found[name] == approx(settings[name], abs=1e-3)


def test_trick_shot_refusals():
    obj = ball((0, 0, 1))
    with pytest.raises(ThrowError, match="no floor"):
        solve(obj, (4, 0, 0.2), bounces=2)
    with pytest.raises(ThrowError, match="would land off the floor"):
        solve(
            obj,
            (4, 0, 0.2),
            [floor(1, (0.7, 3, 0)), floor(0.01, (2, 0, 0))],
            bounces=2,
            max_height=1,
        )
    # Two bounces at 0.6 keep 0.6⁴ of the height: 0.9 / 0.1296 - 0.9 m above the release.
    with pytest.raises(ThrowError, match=r"Max Height must be at least 6.04[5-7] m"):
        solve(obj, (4, 0, 1), [floor()], bounces=2, max_height=1)


def test_settling_on_a_table_with_no_arc_given():
    table = body(cuboid((3, 2, 0.1)), (3, 0, 0.7))
    throw = solve(ball(radius=0.02, location=(0, 0, 1)), (4, 0, 0.75), [table], ending="SETTLE")
    assert gap(throw.position(throw.end_frame), (4, 0, 0.77)) < 1e-3


@pytest.mark.parametrize("air", [{}, {"terminal_speed": 22}])
@pytest.mark.parametrize("rule", [{"speed": 9}, {"land_frame": 29}])
def test_a_fast_or_early_shot_is_a_bounce_pass(rule, air):
    obj = ball(location=(0, 0, 1.4))
    throw = solve(obj, (4, 0, 0.4), [floor()], bounces=1, bounciness=0.8, **rule, **air)
    assert throw.velocity[2] < 0
    assert gap(throw.position(throw.land_frame), (4, 0, 0.4)) < 1e-3
    assert {name: getattr(throw, name) for name in rule} == approx(rule, abs=1e-3)


def test_it_throws_downward_where_no_lob_would_bounce_high_enough():
    # It never falls faster than 4 m/s, which rebounds to less than 0.3 m.
    obj = ball(radius=0.02, location=(0, 0, 0.3))
    throw = solve(obj, (0.5, 0, 0.35), [floor()], bounces=1, terminal_speed=4)
    assert throw.velocity[2] < -4
    assert gap(throw.position(throw.land_frame), (0.5, 0, 0.35)) < 1e-3


@pytest.mark.parametrize("settings", [{"bounces": 2}, {"ending": "SETTLE"}])
def test_it_arrives_right_on_the_land_frame(settings):
    throw = solve(ball(location=(0, 0, 1)), (4, 0, 0.1), [floor()], land_frame=97, **settings)
    assert throw.land_frame == 97


@pytest.mark.slow
@settings(max_examples=60)
@given(
    rule=st.one_of(
        st.fixed_dictionaries({"max_height": st.floats(0.1, 3)}),
        st.fixed_dictionaries({"apex_time": st.floats(0.1, 0.8)}),
        st.fixed_dictionaries({"land_frame": st.integers(12, 120)}),
        st.fixed_dictionaries({"speed": st.floats(2, 15), "lob": st.booleans()}),
        st.fixed_dictionaries({"angle": st.floats(-1.3, 1.4)}),
    ),
    bounces=st.integers(0, 3),
    bounciness=st.floats(0.6, 0.85),
    terminal=st.sampled_from([None, 22]),
    spot=st.tuples(st.floats(1, 7), st.floats(-2, 2), st.floats(0.1, 0.8)),
)
def test_it_hits_or_offers_a_value_that_does(rule, bounces, bounciness, terminal, spot):
    obj, spot = ball((0, 0, 1)), spot if bounces else (*spot[:2], 0.1)
    shot = {"bounces": bounces} if bounces else {"ending": "SETTLE"}
    shot |= {"bounciness": bounciness, "terminal_speed": terminal}
    try:
        throw = solve(obj, spot, [floor()], **shot, **rule)
    except ThrowError as error:
        rule |= [error.note.suggestion]
        throw = solve(obj, spot, [floor()], **shot, **rule)
    assert gap(throw.position(throw.land_frame), spot) < 1e-3
    found = measured(throw, release_height=1)
    for name in found.keys() & rule.keys():
        assert found[name] == approx(rule[name], abs=1e-3)


@pytest.mark.parametrize("shot", [{"bounces": 1}, {"bounces": 2}, {"ending": "SETTLE"}])
@pytest.mark.parametrize("arc", [{}, {"speed": 9}, {"angle": 0.9}, {"angle": -0.5}])
@pytest.mark.parametrize("factor", [0.85, 1.15])
def test_variation_changes_the_time_if_no_height_or_time_is_given(shot, arc, factor):
    throw = ball((0, 0, 1)), (6, 0, 0.1), [floor()]
    plain = solve(*throw, **shot, **arc)
    varied = solve(*throw, variation=Variation(arc=factor), **shot, **arc)
    # Where no shot is that quick or that slow, it varies as far the other way.
    assert abs(varied.flight_time / plain.flight_time - 1) == approx(0.15, abs=1e-3)
    assert gap(varied.position(varied.land_frame), (6, 0, 0.1)) < 1e-3


def test_variation_follows_its_factor_where_both_ways_are_open():
    throw = ball((0, 0, 1)), (6, 0, 0.1), [floor()]
    plain = solve(*throw, bounces=2, angle=0.9).flight_time
    for factor in 0.85, 1.15:
        varied = solve(*throw, variation=Variation(arc=factor), bounces=2, angle=0.9)
        assert varied.flight_time == approx(plain * factor, abs=1e-3)
