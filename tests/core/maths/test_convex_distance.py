import numpy as np
import pytest
from scipy.optimize import nnls

from arc_throw.core.maths.convex_distance import separation


@pytest.mark.parametrize("size", [1, 100])
def test_agrees_with_least_squares(size):
    random = np.random.default_rng(3)
    for _ in range(100):
        first = random.normal(size=(random.integers(1, 12), 3)) + random.normal(size=3)
        second = random.normal(size=(3, 3)) * (size, size, 1)
        differences = (first[:, None] - second).reshape(-1, 3)
        weights = nnls(np.vstack([differences.T, np.ones(len(differences))]), [0, 0, 0, 1])[0]
        offset, _ = separation(first, second)
        assert offset == pytest.approx(weights @ differences / weights.sum(), abs=1e-6)
