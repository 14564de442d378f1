"""The flights that hit a target, and searches among them.

They form a family with one parameter, from flat and quick to high and slow.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ..maths.roots import rising_root
from ..maths.vectors import across, length
from ..motion.air import Path
from ..motion.segments import Leg
from .arc_rules import Reach

PRECISION = 5e-6
ACCEPTED = 1e-4


@dataclass(frozen=True)
class Shot:
    """A flight that hits."""

    arc: Path
    legs: tuple[Leg, ...]  # what follows the first arc, up to the arrival
    reach: Reach

    @property
    def duration(self) -> float:
        return self.arc.duration + sum(leg.path.duration for leg in self.legs)

    @property
    def speed(self) -> float:
        return length(self.arc.velocity)

    @property
    def climb(self) -> float:
        return float(self.arc.velocity @ self.arc.up)

    @property
    def angle(self) -> float:
        return math.atan2(self.climb, length(across(self.arc.velocity, self.arc.up)))

    @property
    def top(self) -> float:
        return float((self.arc.position(self.arc.apex_time) - self.arc.start) @ self.arc.up)

    @property
    def final_climb(self) -> float:
        return float(self.arc.velocity_at(self.arc.duration) @ self.arc.up)


class Family(Protocol):
    """The flights that hit under one gravity."""

    guess: float  # the last answer, and the slope there, from which the next search starts
    slope: float
    low: float
    high: float
    hindrance: str  # what makes this harder than a plain arc, as in "through this air"

    def member(self, parameter: float) -> Shot | float:
        """Return the flight, or else -inf if it takes a greater parameter and inf if a smaller."""

    def downward(self) -> "Family | None":
        """Return the flights that start downward, if they form a family of their own."""


class Search:
    def __init__(self, family: Family) -> None:
        self.family = family
        self._members: dict[float, Shot | float] = {}

    def member(self, parameter: float) -> Shot | float:
        if parameter not in self._members:
            self._members[parameter] = self.family.member(parameter)
        return self._members[parameter]

    def measure(self, parameter: float, of: Callable[[Shot], float]) -> float:
        member = self.member(parameter)
        return of(member) if isinstance(member, Shot) else member

    def root(
        self, miss: Callable[[Shot], float], low: float, high: float
    ) -> tuple[Shot | None, bool]:
        """Return the nearest flight, and whether it is a true zero."""
        family = self.family
        tried: dict[float, float] = {}

        def measured(parameter: float) -> float:
            tried[parameter] = self.measure(parameter, miss)
            return tried[parameter]

        family.guess = rising_root(measured, family.guess, 0.05, PRECISION, low, high, family.slope)
        if len(tried) > 1:
            (a, miss_a), (b, miss_b) = list(tried.items())[-2:]
            family.slope = (miss_b - miss_a) / (b - a) if math.isfinite(miss_b - miss_a) else 0.0
        shot = self.member(family.guess)
        return (shot, abs(miss(shot)) < ACCEPTED) if isinstance(shot, Shot) else (None, False)

    def gentlest(self) -> Shot | None:
        return self.least(lambda shot: shot.speed)

    def least(self, of: Callable[[Shot], float]) -> Shot | None:
        """Return the flight with the least of a positive measure."""
        family = self.family

        def slope(parameter: float) -> float:
            before, after = (self.measure(parameter + step, of) for step in (-0.005, 0.005))
            if math.isinf(before) or math.isinf(after):
                # At the very edge of the family, the flight itself may still exist.
                here = self.measure(parameter, of)
                if math.isinf(here):
                    return here
                before, after = (here if math.isinf(side) else side for side in (before, after))
            return math.log(after / before)

        family.guess = rising_root(slope, family.guess, 0.1, 1e-6, family.low, family.high)
        shot = self.member(family.guess)
        return shot if isinstance(shot, Shot) else None
