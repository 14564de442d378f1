"""What is added to the ends of a flight, so that they join the motion of a hand."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..maths.vectors import Array, Numbers
from .spins.spin import Spin


class Blend(NamedTuple):
    """An offset that has a value and a slope at the `switch`, and fades out as one cubic."""

    switch: float
    span: float  # negative if it lies before the switch
    value: Numbers
    slope: Numbers

    def at(self, times: ArrayLike) -> Array:
        s = np.clip((np.asarray(times, dtype=float)[..., None] - self.switch) / self.span, 0, 1)
        return np.asarray((self.value * (1 + 2 * s) + self.slope * self.span * s) * (1 - s) ** 2)


@dataclass(frozen=True)
class Retimed:
    """A spin that gathers pace and loses it again, and still ends in the same orientation."""

    spin: Spin
    duration: float
    first: tuple[float, float]  # the seconds that the pace takes to change, and the pace at the end
    last: tuple[float, float]

    @property
    def turns(self) -> Numbers:
        return self.spin.turns

    def at(self, times: Array) -> Array:
        (rise, early), (fall, late), end = self.first, self.last, self.duration
        pace = (end - (rise * early + fall * late) / 2) / (end - (rise + fall) / 2)
        own = pace * times
        if rise:
            own = own + (early - pace) * rise / 2 * (1 - np.maximum(1 - times / rise, 0) ** 2)
        if fall:
            own = own + (late - pace) * fall / 2 * np.maximum(1 - (end - times) / fall, 0) ** 2
        return self.spin.at(np.clip(own, 0.0, end))
