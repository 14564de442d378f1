"""Banks, tables and slopes: each request hits, or is refused with a value that works."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from arc_throw import ThrowError
from arc_throw.core.motion.situation import Variation
from tests.core.solve.shots import hit, sideways
from tests.support.plain import (
    ball,
    body,
    cuboid,
    floor,
    fly,
    steps,
    thing,
)

FOOTBALL = ball((0, 0, 1), 0.11)
HOOP = (5, 0, 3.05)


def board(euler=(0, 0, 0), size=(0.05, 1.8, 1.05)):
    return replace(body(cuboid(size), (5.4, 0, 3.45), euler), name="Board")


@pytest.mark.parametrize("seed", range(24))
def test_a_bank_shot_bounces_once_on_the_board_as_any_bounce_does(seed):
    random = np.random.default_rng(seed)
    tilt = random.uniform(-0.2, 0.2)
    arcs = [{}, {"max_height": 3}, {"land_frame": 33}, {"speed": 9, "lob": True}, {"angle": 1.1}]
    shot = {"bank": "Board", "bounciness": 0.7, "friction": 0.0} | arcs[seed % 5]
    shot |= {"terminal_speed": 22} if seed % 2 else {}
    player = ball((random.uniform(0, 2), random.uniform(-3, 3), 1.9), 0.12)
    before, after = (
        part.path for part in hit(player, HOOP, [board((0, tilt, 0))], **shot).segments
    )
    normal = np.array([-np.cos(tilt), 0, np.sin(tilt)])
    assert (after.start - (5.4, 0, 3.45)) @ normal == approx(0.145, abs=1e-4)
    incoming = before.velocity_at(before.duration)
    assert after.velocity == approx(incoming - 1.7 * (incoming @ normal) * normal, abs=1e-6)


def test_where_no_spot_on_the_bank_works_it_says_so():
    with pytest.raises(ThrowError, match='Found no spot on "Board" that sends it to the target'):
        fly(ball((1, 0, 2)), (3, 9, 2), [board(size=(0.05, 0.4, 0.4))], bank="Board")


def test_with_no_gravity_a_cushion_is_a_mirror():
    cushion = replace(body(cuboid((200, 0.2, 5)), (0, 3.2, 1)), name="Cushion")
    shot = {"bank": "Cushion", "gravity_scale": 0, "speed": 3, "bounciness": 1, "friction": 0}
    assert hit(ball((0, 0, 1)), (4, 0, 1), [cushion], **shot).segments[1].path.start == approx(
        (2, 3, 1), abs=1e-3
    )


def test_off_a_wall_to_rest_on_a_mark():
    wall = replace(body(cuboid((20, 0.2, 5)), (0, 2, 1)), name="Wall")
    flight = hit(ball((0, 0, 1)), (4, -1, 0.1), [wall, floor()], bank="Wall", ending="SETTLE")
    assert sideways(flight).max() == approx(1.8, abs=0.01)


@pytest.mark.parametrize("seed", range(16))
def test_trick_shots_over_a_table_or_a_slope(seed):
    random = np.random.default_rng(seed)
    distance, bounces = random.uniform(4, 6), seed // 2 % 4
    slope = floor(40, (distance, 0, 0), (*random.uniform(-0.05, 0.05, 2), 0))
    # At one height, a band of distances is reached only off the table's edge. None is asked for.
    bodies = [slope] if seed % 2 else [body(cuboid((2, 1.5, 0.76)), (0.7, 0, 0.38)), floor()]
    shot = {"bounces": bounces} if bounces else {"ending": "SETTLE"}
    shot |= {"bounciness": 0.8} | ({"max_height": random.uniform(0.3, 1)} if seed < 8 else {})
    flight = hit(ball((0, 0, 1.2), 0.05), (distance, 0, 0.2 if bounces else 0.05), bodies, **shot)
    assert not bounces or sum(part.is_bounce for part in flight.segments) == bounces
    points = flight.positions(steps(flight, flight.land_frame / 100)).tolist()
    assert min(each.load().distance(point) for each in bodies for point in points) > 0.049


@pytest.mark.parametrize("mark", [(-3.69, 1.05, 0.1), (-20.47, 2.75, 0.1)])
def test_the_heights_tried_suit_the_way_by_the_bank(mark):
    wall = replace(body(cuboid((0.2, 8, 4)), (5, 0, 2)), name="Wall")
    hit(ball((0, 0, 1)), mark, [wall, floor()], bank="Wall", ending="SETTLE")


@pytest.mark.parametrize(
    ("bodies", "words"), [([floor(euler=(0, 0.1, 0))], "Found no shot"), ([], "There is no floor")]
)
def test_a_slope_counts_as_a_floor(bodies, words):
    with pytest.raises(ThrowError, match=words):
        fly(FOOTBALL, (6, 0, 3), bodies, bounces=1, bounciness=0.1)


@pytest.mark.parametrize("arc", [{"speed": 7}, {"angle": 0.6}])
def test_a_volley_varies_the_time_of_a_shot_over_a_slope(arc):
    scene = FOOTBALL, (6, 0, -0.3), [floor(euler=(0, 0.1, 0))]
    plain, varied = (
        fly(*scene, variation=Variation(factor), bounces=1, **arc).result() for factor in (1, 1.1)
    )
    assert varied.flight_time == approx(1.1 * plain.flight_time, abs=1e-4)


def test_a_box_is_told_that_the_bank_makes_it_a_ball():
    crate = thing(cuboid((0.2, 0.2, 0.2)), (1, 1, 1.9))
    notes = fly(crate, HOOP, [board()], bank="Board").notes
    assert any("with no Bounces or Bank, it tumbles" in str(note) for note in notes)
