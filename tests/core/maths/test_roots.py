"""The root finders, on functions whose answers are known."""

import math

import numpy as np
from pytest import approx  # noqa: PT013

from arc_throw.core.maths.roots import Broyden, bisect, fixed_point, golden_minimum, rising_root


def test_a_rising_root_is_found_from_where_the_function_has_no_value():
    root = rising_root(lambda x: math.log(x) - 1 if x > 0 else -math.inf, -5, 0.1, 1e-10)
    assert root == approx(math.e)


def test_without_a_root_it_stops_at_the_nearer_limit():
    assert rising_root(math.exp, 0, 0.1, 1e-10, low=-2, high=2) == -2


def test_bisection_ends_on_the_side_that_passes():
    assert 0 <= bisect(lambda x: x * x >= 2, 0, 2, 1e-6) - math.sqrt(2) <= 1e-6


def test_golden_minimum():
    assert golden_minimum(math.cos, 2, 5, 1e-6) == approx(math.pi, abs=1e-6)


def test_broyden_solves_or_gives_none():
    found = Broyden().solve(lambda p: np.array([p @ p - 25, p[0] - 3]), np.ones(2), 1e-9)
    assert found == approx((3, 4))
    assert Broyden().solve(lambda p: p**2 + 1, np.ones(2), 1e-9) is None


def test_a_fixed_point_that_plain_iteration_would_overshoot():
    point, has_converged = fixed_point(lambda x: 3 - 2 * x, np.zeros(3), 1e-9)
    assert has_converged
    assert point == approx(1)
