"""Where a flight must arrive, and how far that is from the release."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...maths.vectors import Array, Numbers, across, length
from ...motion.clock import Clock
from ...motion.situation import Destination


class Reach(NamedTuple):
    """How far away, and how far up, a goal is from the release, and the parabolas that get there.

    For many flights, each field is an array.
    """

    out: Numbers
    rise: Numbers

    @classmethod
    def of(cls, offset: Array, up: Array) -> "Reach":
        return cls(length(across(offset, up)), float(offset @ up))

    @property
    def distance(self) -> Numbers:
        return (self.out**2 + self.rise**2) ** 0.5

    def launch(self, duration: float, gravity: float) -> tuple[float, float]:
        """Return the forward and upward speeds of the parabola that arrives after the duration."""
        return self.out / duration, self.rise / duration + gravity * duration / 2

    def easiest_time(self, gravity: Numbers) -> Numbers:
        """Return the duration of the parabola with the least launch speed."""
        return (2 * self.distance / gravity) ** 0.5

    def time_over(self, top: Numbers) -> Numbers:
        """Return the duration under a gravity of 1, for an apex that is below neither end."""
        return (2 * top) ** 0.5 + (2 * (top - self.rise)) ** 0.5

    def time_at_speed(self, speed: float, gravity: Numbers, lob: bool) -> Numbers:
        """Return the duration of the flat or the high parabola, for a speed that is enough."""
        spare, distance = speed**2 - gravity * self.rise, self.distance
        square = spare**2 - (gravity * distance) ** 2
        high = (2 * (spare + (square * (square > 0)) ** 0.5)) ** 0.5
        return high / gravity if lob else 2 * distance / high


@dataclass
class Goal:
    """The place to arrive at: an offset from a destination, which may move."""

    destination: Destination
    clock: Clock
    offset: Numbers = 0.0

    def shifted(self, offset: Array) -> "Goal":
        return Goal(self.destination, self.clock, self.offset + offset)

    def held(self, time: float) -> "Goal":
        """Return it standing still where it is at a time."""
        return Goal(self.destination.held(self.clock.frames(time)), self.clock, self.offset)

    def matrix(self, time: float) -> Array:
        return self.destination.matrix_at(self.clock.frames(time))

    def point(self, time: float) -> Array:
        """Return where the pivot must be, if it arrives so many seconds after the release."""
        return self.matrix(time)[:3, 3] + self.offset

    @cached_property
    def noise(self) -> float:
        """How far `point` may be off, as Blender gives a moving target in single precision."""
        return 1e-6 * length(self.matrix(0.0)[:3, 3]) + 3e-5 if self.destination.moves else 0.0
