"""The random draws of a volley."""

import random

import pytest

from arc_throw.core.solve.volleys.variation import Draws


def arc_factors(seed):
    return Draws(4, seed).factors(1.0)[0].tolist()


def test_each_seed_gives_its_own_volley():
    seeds = [0, 1, -1, 5, -5, 2**31 - 1, 1 - 2**31, -(2**31)]
    assert len({tuple(arc_factors(seed)) for seed in seeds}) == len(seeds)


@pytest.mark.parametrize("seed", [0, 5, 2**31 - 1])
def test_a_seed_from_zero_up_is_that_of_pythons_generator(seed):
    draw = random.Random(seed).random
    assert arc_factors(seed) == [1 + (2 * x - 1) for x in [draw() for _ in range(24)][1::6]]
