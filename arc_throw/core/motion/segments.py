"""The stretches of motion that follow a flight's first arc."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..maths import quaternions
from ..maths.vectors import Array, cross, length, lengths, unit
from .air import Path

_TABLE_STEP = 0.2  # radians


@dataclass(frozen=True)
class Leg:
    """A hop, slide or roll, with a spin that changes steadily."""

    path: Path
    spin: Array  # angular velocity at its start
    spin_rate: Array = field(default_factory=lambda: np.zeros(3))
    is_bounce: bool = False  # it starts from an impact

    @property
    def final_spin(self) -> Array:
        return self.spin + self.spin_rate * self.path.duration

    @cached_property
    def fastest_spin(self) -> float:
        return max(length(self.spin), length(self.final_spin))

    def turned(self, times: Array) -> Array:
        """Return the rotation since the leg began."""
        if self._table is None:
            t = times[..., None]
            return _rotation(self.spin * t + self.spin_rate * t**2 / 2)
        step = self.path.duration / (len(self._table) - 1)
        index = np.minimum(times / step, len(self._table) - 1).astype(np.intp)
        return quaternions.multiply(self._short_turn(index * step, times), self._table[index])

    def _short_turn(self, start: Array, end: Array) -> Array:
        width = (end - start)[..., None]
        middle = self.spin + self.spin_rate * (start + end)[..., None] / 2
        return _rotation(middle * width + cross(self.spin_rate, middle) * width**3 / 12)

    @cached_property
    def _table(self) -> Array | None:
        """Rotations at even steps, where the axis moves and so there is no closed form."""
        duration = self.path.duration
        if length(cross(self.spin, self.spin_rate)) * duration**3 < 1e-7:
            return None
        times = np.linspace(0, duration, math.ceil(self.fastest_spin * duration / _TABLE_STEP) + 2)
        return chained(self._short_turn(times[:-1], times[1:]))


def _rotation(vectors: Array) -> Array:
    return quaternions.about(unit(vectors), lengths(vectors))


def chained(steps: Array) -> Array:
    """Return the identity, then each running product of the rotations."""
    products, stride = np.vstack([quaternions.IDENTITY, steps]), 1
    while stride < len(products):
        products[stride:] = quaternions.multiply(products[stride:], products[:-stride])
        stride *= 2
    return products


def with_spin_limit(legs: Sequence[Leg], limit: float) -> list[Leg]:
    """Return the legs with any spin above the limit slowed to it."""
    factors = [min(1.0, limit / (leg.fastest_spin or 1.0)) for leg in legs]
    return [
        leg
        if factor == 1
        else Leg(leg.path, leg.spin * factor, leg.spin_rate * factor, leg.is_bounce)
        for leg, factor in zip(legs, factors, strict=True)
    ]
