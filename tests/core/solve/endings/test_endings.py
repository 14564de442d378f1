"""Every declared ending has a class that solves it."""

import pytest

from arc_throw.core.settings.ending_kinds import ENDING_KINDS
from tests.support.plain import ball, floor, fly, gap


@pytest.mark.parametrize("ending", ENDING_KINDS)
def test_each_ending_arrives(ending):
    flight = fly(ball((0, 0, 1)), (4, 0, 0.1), [floor()], max_height=1, ending=ending)
    assert gap(flight.positions(flight.land_frame), (4, 0, 0.1)) < 1e-3
    assert (flight.hand_over is not None) == ENDING_KINDS[ending].simulates
    assert len(flight.segments) > 1 or not ENDING_KINDS[ending].bounces
