"""Curves, vias and discs: each request hits, or is refused with a value that works."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from arc_throw import ThrowError
from arc_throw.core.settings.presets import PRESETS
from tests.core.solve.shots import hit, sideways
from tests.support.plain import (
    EARTH,
    ball,
    body,
    cuboid,
    floor,
    fly,
    gap,
    steps,
    target,
    thing,
)

FOOTBALL, DISC = ball((0, 0, 1), 0.11), thing(cuboid((0.27, 0.27, 0.03)), (0, 0, 1))
GOAL = (25, 0, 2)


def nearest(flight, point):
    return np.linalg.norm(flight.positions(steps(flight, 5e-4)) - point, axis=1).min()


def some_arc(random, distance):
    arcs = {
        "max_height": 2.5,
        "land_frame": 15 + 1.7 * distance,
        "speed": 22,
        "angle": 0.3,
        "apex_time": 0.8,
    }
    name = random.choice([*arcs, ""])
    return {name: arcs[name] * random.uniform(0.8, 1.3)} if name else {}


@pytest.mark.parametrize("seed", range(30))
def test_seeded_requests_hit_or_offer_a_value_that_does(seed):
    random = np.random.default_rng(seed)
    distance, preset = random.uniform(6, 30), ["FOOTBALL", "TENNIS_BALL", "FLYING_DISC"][seed % 3]
    to = target(
        (distance, 0, random.uniform(0, 2)), velocity=(*random.normal(size=2) * (seed % 2), 0)
    )
    settings = some_arc(random, distance) | {"wind": (*random.normal(size=2) * (seed % 5 == 0), 0)}
    if seed % 4 < 2:
        settings["curve"] = random.uniform(-0.1, 0.1) * distance
    elif preset != "FLYING_DISC":
        settings |= {"sidespin": random.uniform(-10, 10), "topspin": random.uniform(-10, 10)}
    hit(DISC if preset == "FLYING_DISC" else FOOTBALL, to, preset=preset, **settings)


def test_sidespin_bends_left_and_topspin_dips():
    plain, left, dipping = (
        hit(FOOTBALL, GOAL, preset="FOOTBALL", speed=26, **spin).result()
        for spin in ({}, {"sidespin": 6}, {"topspin": 6})
    )
    assert left.velocity[1] < -1 < 1 < left.impact_velocity[1]
    assert dipping.angle > plain.angle + 0.05
    assert left.turns == approx(6 * left.flight_time)


@pytest.mark.parametrize(
    ("release", "preset", "curve"), [(FOOTBALL, "FOOTBALL", 1.5), (DISC, "FLYING_DISC", 4)]
)
@pytest.mark.parametrize("side", [1, -1])
def test_a_curve_bows_so_far(release, preset, curve, side):
    flight = fly(release, GOAL, preset=preset, curve=side * curve)
    assert (side * sideways(flight)).max() == approx(curve, abs=1e-3)


def test_too_much_curve_is_refused_with_the_most_and_the_lift_that_would_do():
    kick = {"preset": "FOOTBALL", "max_height": 2}
    with pytest.raises(ThrowError, match="No spin bends it 5 m") as refusal:
        fly(FOOTBALL, GOAL, curve=5, **kick)
    most, lift = refusal.value.note.suggestion.value, refusal.value.note.figures["lift"]
    assert sideways(fly(FOOTBALL, GOAL, curve=most, **kick)).max() == approx(most, abs=1e-3)
    assert sideways(fly(FOOTBALL, GOAL, curve=5, lift=lift, **kick)).max() == approx(5, abs=1e-3)
    for more in {"curve": 1.02 * most}, {"curve": 5, "lift": 0.85 * lift}:
        with pytest.raises(ThrowError):
            fly(FOOTBALL, GOAL, **more, **kick)


def test_via_with_no_air_is_the_parabola_through_three_points():
    points = fly(FOOTBALL, (10, 0, 0), via=(3, 0, 4)).positions(np.arange(1, 30))
    assert points[:, 2] == approx(np.polyval(np.polyfit([0, 3, 10], [1, 4, 0], 2), points[:, 0]))


@pytest.mark.parametrize(("release", "preset"), [(FOOTBALL, "FOOTBALL"), (DISC, "FLYING_DISC")])
@pytest.mark.parametrize("more", [{}, {"whole_frames": True}, {"wind": (1, 2, 0)}])
def test_via_off_the_line_bends_to_pass_it(release, preset, more):
    assert nearest(hit(release, GOAL, preset=preset, via=(9, 1, 3), **more), (9, 1, 3)) < 1e-3


@pytest.mark.parametrize("warp", [{}, {"hang": 0.5, "delay": 5}])
def test_a_moving_via_is_met_on_the_way_to_a_moving_target(warp):
    hoop, runner = target((9, 0, 3), velocity=(0, 1, 0.5)), target(GOAL, velocity=(1, 1, 0))
    flight = hit(FOOTBALL, runner, preset="FOOTBALL", via=hoop, **warp)
    frames = steps(flight, 1e-3)
    hoops = np.add((9, 0, 3), np.outer((frames - 1) / 24, (0, 1, 0.5)))
    assert np.linalg.norm(flight.positions(frames) - hoops, axis=1).min() < 1e-3


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"via": (9, 2, 4)}, "2 m beside Via"),
        ({"via": (30, 0, 4)}, "must lie between"),
        ({"via": (9, 0, 0)}, "under the straight line"),
        ({"via": (9, 0, 4), "max_height": 3}, "Max Height .* and Via clash"),
        ({"via": (9, 9, 4), "preset": "FOOTBALL"}, "No bend reaches Via"),
        ({"topspin": 3}, "Topspin needs air"),
        ({"topspin": 3, "turns": 1, "preset": "FOOTBALL"}, "sets the spin itself"),
        ({"curve": 1, "sidespin": 3, "preset": "FOOTBALL"}, "work the Sidespin out"),
        ({"topspin": 3, "preset": "FLYING_DISC"}, "takes no Topspin"),
        ({"via": (9, 0, 4), "ending": "SETTLE"}, "settles takes no Via"),
        ({"curve": 1, "ending": "SETTLE", "preset": "FOOTBALL"}, "settles takes no Curve"),
    ],
)
def test_refusals(settings, words):
    with pytest.raises(ThrowError, match=words):
        fly(FOOTBALL, GOAL, **settings)


def test_a_pass_of_25_metres_floats():
    throw = hit(DISC, (25, 0, 1), preset="FLYING_DISC").result()
    assert throw.speed < 20
    assert throw.flight_time > 2


def test_backspin_checks_and_topspin_kicks():
    def kept(topspin):
        shot = {"preset": "TENNIS_BALL", "max_height": 2, "ending": "BOUNCE", "friction": 0.7}
        flight = fly(ball((0, 0, 1), 0.0335), (8, 0, 0), [floor()], topspin=topspin, **shot)
        return flight.segments[1].path.velocity[0] / flight.result().impact_velocity[0]

    assert kept(0) == approx(1 / (1 + 2 / 3), abs=1e-3), "as a hollow ball grips"
    assert kept(-20) < 0.4
    assert kept(45) > 1


@pytest.mark.parametrize("unit", [100, 1000])
@pytest.mark.parametrize("preset", ["FOOTBALL", "FLYING_DISC"])
@pytest.mark.parametrize("kind", range(4))
def test_lift_is_the_same_in_small_units(unit, preset, kind):
    def flown(m):
        asked = [
            {"max_height": 2 * m},
            {"max_height": 3 * m, "curve": m},
            {"max_height": 2 * m, "land_frame": 50, "sidespin": 5},
            {"via": (9 * m, m, 3 * m)},
        ][kind]
        world, release = replace(EARTH, metres=1 / m), ball((0, 0, m), 0.11 * m)
        asked |= {"terminal_speed": PRESETS[preset]["terminal_speed"] * m, "gravity_scale": m}
        flight = fly(release, (20 * m, 0, m), world=world, preset=preset, **asked)
        assert "via_off_line" not in [note.kind for note in flight.notes]
        return flight.positions(np.linspace(1, flight.land_frame, 9)) / m

    assert gap(flown(unit), flown(1)) < 5e-3


@pytest.mark.parametrize(
    ("release", "to", "asked"),
    [
        (FOOTBALL, (20, 0, 1), {"preset": "FOOTBALL", "curve": 1, "speed": 10}),
        (FOOTBALL, (20, 0, 1), {"preset": "FOOTBALL", "curve": 1, "speed": 16.005}),
        (FOOTBALL, (20, 0, 4), {"preset": "FOOTBALL", "curve": 1, "angle": 0.05}),
        (FOOTBALL, (20, 0, 4), {"preset": "FOOTBALL", "curve": 1, "max_height": 1}),
        (DISC, (20, 0, 1), {"preset": "FLYING_DISC", "curve": 2, "speed": 8}),
    ],
)
def test_an_offered_arc_leaves_room_for_the_curve(release, to, asked):
    assert sideways(hit(release, to, **asked)).max() == approx(asked["curve"], abs=1e-3)


def test_an_offered_curve_survives_the_lift_off_the_target():
    goal = body(cuboid((0.1, 7, 2.4)), (25, 0, 1.2))
    kick = ball((0, 0, 0.11), 0.11), (24.95, 0, 1.8), [goal, floor()]
    shot = {"preset": "FOOTBALL", "ending": "BOUNCE", "max_height": 2.2}
    with pytest.raises(ThrowError, match="No spin bends it 6 m") as refusal:
        fly(*kick, curve=6, **shot)
    most = refusal.value.note.suggestion.value
    assert f"the nearest Curve is {most} m" in str(refusal.value)
    assert sideways(fly(*kick, curve=most, **shot)).max() > 1.7


def test_where_no_speed_allows_a_curve_the_curve_is_named():
    with pytest.raises(ThrowError, match="none near it bends so far; drop Curve"):
        fly(FOOTBALL, (20, 0, 1), preset="KNIFE", curve=1, terminal_speed=50)


@pytest.mark.parametrize("name", ["curve", "sidespin", "topspin"])
def test_with_no_gravity_lift_is_refused_by_name(name):
    with pytest.raises(ThrowError, match=f"drop {name.title()}"):
        fly(FOOTBALL, GOAL, preset="FOOTBALL", gravity_scale=0, speed=20, **{name: 1})


def test_a_gravity_that_follows_from_the_arc_bends_it():
    kick = {"preset": "FOOTBALL", "gravity_scale": 0, "max_height": 3, "land_frame": 40}
    assert sideways(hit(FOOTBALL, GOAL, curve=1, **kick)).max() == approx(1, abs=1e-3)


def test_a_spin_that_keeps_it_from_settling_is_named():
    shot = {"preset": "TENNIS_BALL", "max_height": 4, "topspin": 40}
    scene = ball((0, 0, 1)), (20, 0, 0), [floor()]
    with pytest.raises(ThrowError, match="With this Topspin") as refusal:
        fly(*scene, ending="SETTLE", **shot)
    assert refusal.value.note.suggestion == ("ending", "BOUNCE")
    fly(*scene, ending="BOUNCE", **shot)


def test_a_toss_straight_up_is_refused_for_its_topspin():
    with pytest.raises(ThrowError, match="With Topspin, no toss this steep"):
        fly(FOOTBALL, (0, 0, 1), preset="FOOTBALL", topspin=5, max_height=3)


@pytest.mark.parametrize(("via", "misses"), [((0.5, 0, 1.8), True), ((5, 0, 4), False)])
def test_a_via_is_measured_on_the_eased_flight(via, misses):
    flight = fly(FOOTBALL, (10, 0, 1), via=via, ease=6)
    gaps = [note.figures["gap"] for note in flight.notes if "Ease it passes" in str(note)]
    assert gaps == approx([nearest(flight, via)] * misses, abs=1e-4)
    assert misses or nearest(flight, via) < 1e-3


def test_a_hand_that_moves_sideways_does_not_ease_it_off_the_via():
    motion = np.zeros((4, 4))
    motion[:3, 3] = 2, 1, 1
    held = replace(FOOTBALL, motion=motion, is_in_hand=True)
    flight = hit(held, (10, 0, 1), via=(5, 0, 4), ease=4)
    assert nearest(flight, (5, 0, 4)) < 1e-3
    assert (flight.positions(1.001) - flight.positions(1)) * 24e3 == approx((2, 1, 1), abs=0.01)
    assert not flight.notes
