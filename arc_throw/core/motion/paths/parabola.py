"""Flight under gravity alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...maths.cubics import Cubic
from ...maths.float_vectors import ZERO, dot, plus, scaled
from ...maths.vectors import Array, Numbers, Triple


@dataclass
class Gravity:
    """The `Force` without air."""

    up: Array
    gravity: float

    def acceleration(self, velocity: Array) -> Array:
        return -self.gravity * self.up

    def launch(
        self, start: Array, velocity: Array, duration: float = math.inf, spin: Triple | None = None
    ) -> "Arc":
        return Arc(start, velocity, self.up, self.gravity, duration)

    def under(self, gravity: float) -> "Gravity":
        return Gravity(self.up, gravity)

    def sped_up(self, factor: float) -> "Gravity":
        return self.under(self.gravity * factor**2)


@dataclass(frozen=True)
class Arc:
    """A parabola. Times are seconds from its start.

    It may hold a row for each of many flights, with one `up`; times then come one for each row.
    """

    start: Array
    velocity: Array
    up: Array
    gravity: Numbers
    duration: Numbers

    @classmethod
    def through(
        cls, start: Array, end: Array, up: Array, gravity: Numbers, duration: Numbers
    ) -> "Arc":
        velocity = ((end - start).T / duration + np.multiply.outer(up, gravity * duration / 2)).T
        return cls(start, velocity, up, gravity, duration)

    def position(self, times: ArrayLike) -> Array:
        t = np.asarray(times, dtype=float)
        return self.start + t[..., None] * self.velocity_at(t / 2)

    def velocity_at(self, times: ArrayLike) -> Array:
        if self.velocity.ndim == 1 and np.ndim(times) == 0:
            return self.velocity - self.up * (self.gravity * times)
        return self.velocity - np.multiply.outer(self.up, (self.gravity * np.asarray(times)).T).T

    @property
    def force(self) -> Gravity:
        return Gravity(self.up, self.gravity)

    def state(self, time: float) -> tuple[Triple, Triple]:
        """Return one flight's position and velocity."""
        up, drop = self.up.tolist(), -self.gravity * time / 2
        mean = plus(self.velocity.tolist(), up, drop)
        return plus(self.start.tolist(), mean, time), plus(mean, up, drop)

    def cubics(self, until: float) -> Iterator[tuple[float, float, Cubic]]:
        """Yield the start, the duration and the polynomial of each stretch of one flight."""
        square = scaled(self.up.tolist(), -self.gravity / 2)
        yield 0.0, until, Cubic(self.start.tolist(), self.velocity.tolist(), square, ZERO)

    def lasting(self, duration: float) -> "Arc":
        return Arc(self.start, self.velocity, self.up, self.gravity, duration)

    def time_down_to(self, level: float) -> float | None:
        """Return when it falls through a level, measured along `up`, if it ever does."""
        if not self.gravity:
            return None
        up = self.up.tolist()
        climb = dot(self.velocity.tolist(), up)
        square = climb**2 + 2 * self.gravity * (dot(self.start.tolist(), up) - level)
        time = (climb + math.sqrt(max(square, 0.0))) / self.gravity
        return max(time, 0.0) if square > -1e-6 and time > -1e-6 else None

    @property
    def apex_time(self) -> Numbers:
        """When the flight is highest, which may be at either end."""
        climb = np.maximum(self.velocity @ self.up, 0.0)
        return np.minimum(climb / np.maximum(self.gravity, 1e-100), self.duration)
