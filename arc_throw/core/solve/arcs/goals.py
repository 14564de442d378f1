"""What a flight must achieve."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from ...maths.vectors import Array, Numbers, across, length
from ...motion.clock import Clock
from ...motion.situation import Destination


class Reach(NamedTuple):
    """How far away, and how far up, a goal is from the release."""

    out: float
    rise: float

    @classmethod
    def of(cls, offset: Array, up: Array) -> "Reach":
        return cls(length(across(offset, up)), float(offset @ up))

    @property
    def distance(self) -> float:
        return math.hypot(self.out, self.rise)

    def launch(self, duration: float, gravity: float) -> tuple[float, float]:
        """Return the forward and upward speeds of the parabola that arrives after the duration."""
        return self.out / duration, self.rise / duration + gravity * duration / 2

    def easiest_time(self, gravity: float) -> float:
        """Return the duration of the parabola with the least launch speed."""
        return math.sqrt(2 * self.distance / gravity)


class Goal(Protocol):
    @property
    def noise(self) -> float:
        """How far `point` may be off, and so how closely it can be hit."""

    def point(self, time: float) -> Array:
        """Return where the pivot must be, if it arrives so many seconds after the release."""


@dataclass
class AtPoint:
    position: Array
    noise: float = 0.0

    def point(self, time: float) -> Array:
        return self.position


@dataclass
class OnTarget:
    """Arrive at an offset from a destination, which may move."""

    destination: Destination
    clock: Clock
    offset: Numbers = 0.0

    def shifted(self, offset: Array) -> "OnTarget":
        return OnTarget(self.destination, self.clock, self.offset + offset)

    def matrix(self, time: float) -> Array:
        return self.destination.matrix_at(self.clock.frames(time))

    def point(self, time: float) -> Array:
        return self.matrix(time)[:3, 3] + self.offset

    @cached_property
    def noise(self) -> float:
        """Blender gives a moving target in single precision."""
        return 1e-6 * length(self.matrix(0.0)[:3, 3]) + 3e-5 if self.destination.moves else 0.0
