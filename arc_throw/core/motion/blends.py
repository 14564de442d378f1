"""What is added to the ends of a flight, so that they join the motion of a hand."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..maths.vectors import Array, Numbers


class Blend(NamedTuple):
    """An offset that has a value and a slope at the `switch`, and fades out as one cubic."""

    switch: float
    span: float  # negative if it lies before the switch
    value: Numbers
    slope: Numbers

    def at(self, times: ArrayLike) -> Array:
        s = np.clip((np.asarray(times, dtype=float)[..., None] - self.switch) / self.span, 0, 1)
        return np.asarray((self.value * (1 + 2 * s) + self.slope * self.span * s) * (1 - s) ** 2)
