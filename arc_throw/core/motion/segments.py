"""The pieces that a flight is made of."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from ..maths import quaternions
from ..maths.vectors import Array, Triple, cross, length, triple
from .paths.forces import Path
from .sampled import Spline
from .spins.spin import Spin, final_spin

_TABLE_STEP = 0.2  # radians


class MotionState(NamedTuple):
    position: Triple
    velocity: Triple
    spin: Triple  # angular velocity


class Segment(Protocol):
    """A smooth stretch of motion. Times are seconds from its start."""

    is_bounce: bool  # it starts from an impact
    is_airborne: bool  # all the way

    @property
    def path(self) -> Path | Spline: ...

    def rotation(self, times: Array) -> Array:
        """Return the rotation since its start, as continuous quaternions."""

    def final_spin(self) -> Array:
        """Return the angular velocity at its end."""

    def swept_angle(self) -> float:
        """Return about the most radians that it turns through."""


def end_state(segment: Segment) -> MotionState:
    path = segment.path
    return MotionState(*path.state(float(path.duration)), triple(segment.final_spin()))


def end_rotation(segment: Segment) -> Array:
    return segment.rotation(np.asarray(segment.path.duration))


@dataclass
class SpunArc:
    """Free flight with a spin that the settings chose."""

    path: Path
    spin: Spin
    is_bounce: bool = False
    is_airborne: bool = True

    def rotation(self, times: Array) -> Array:
        return self.spin.at(times)

    def final_spin(self) -> Array:
        return final_spin(self.spin, self.path.duration)

    def swept_angle(self) -> float:
        return math.tau * abs(float(self.spin.turns))


@dataclass
class Leg:
    """A hop, slide or roll, with a spin that changes steadily."""

    path: Path
    spin: Array  # angular velocity at its start
    spin_rate: Array = field(default_factory=lambda: np.zeros(3))
    is_bounce: bool = False
    is_airborne: bool = False

    def final_spin(self) -> Array:
        return self.spin + self.spin_rate * self.path.duration

    @cached_property
    def fastest_spin(self) -> float:
        return max(length(self.spin), length(self.final_spin()))

    def swept_angle(self) -> float:
        return self.fastest_spin * self.path.duration

    def slowed_to(self, limit: float) -> "Leg":
        if self.fastest_spin <= limit:
            return self
        factor = limit / self.fastest_spin
        return replace(self, spin=self.spin * factor, spin_rate=self.spin_rate * factor)

    def rotation(self, times: Array) -> Array:
        if self._table is None:
            t = times[..., None]
            return quaternions.from_vector(self.spin * t + self.spin_rate * t**2 / 2)
        step = self.path.duration / (len(self._table) - 1)
        index = np.minimum(times / step, len(self._table) - 1).astype(np.intp)
        return quaternions.multiply(self._short_turn(index * step, times), self._table[index])

    def _short_turn(self, start: Array, end: Array) -> Array:
        width = (end - start)[..., None]
        middle = self.spin + self.spin_rate * (start + end)[..., None] / 2
        twist = cross(self.spin_rate, middle) * width**3 / 12
        return quaternions.from_vector(middle * width + twist)

    @cached_property
    def _table(self) -> Array | None:
        """Rotations at even steps, where the axis moves and so there is no closed form."""
        duration = self.path.duration
        if length(cross(self.spin, self.spin_rate)) * duration**3 < 1e-7:
            return None
        times = np.linspace(0, duration, math.ceil(self.swept_angle() / _TABLE_STEP) + 2)
        return quaternions.running_products(self._short_turn(times[:-1], times[1:]))
