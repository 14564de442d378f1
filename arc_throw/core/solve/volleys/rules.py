"""The arc rules for many flights at once, with a row for each."""

import math
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Self, TypeVar

import numpy as np

from ...maths.vectors import Array, Indices, Mask, across, lengths, rows
from ...motion.paths.air_arcs import AirArcs
from ...settings.declarations import Settings
from ..arcs.goals import Reach
from ..arcs.rules import choose_rule

_Part = TypeVar("_Part")
_SHARED = "up", "table", "extremes"
_SLACK = 1e-9  # the single solver judges whatever is nearer to a limit


def taken(part: _Part, index: Indices | int) -> _Part:
    """Return rules, an arc, a spin or a quiver with only some rows."""
    if isinstance(part, np.ndarray):
        return part[index] if isinstance(index, int) else rows(part, index)  # type: ignore[return-value]
    if not is_dataclass(part) or isinstance(part, type):
        return part
    names = [field.name for field in fields(part) if field.name not in _SHARED]
    return replace(part, **{name: taken(getattr(part, name), index) for name in names})


@dataclass(frozen=True)
class Rules:
    """What each arc must meet. With none of these, it has the least speed."""

    up: Array
    gravity: Array
    deadline: Array | None = None
    height: Array | None = None  # above the release or, if `from_highest`, above the higher end
    from_highest: bool = False
    apex_time: Array | None = None
    speed: float | None = None
    lob: bool = False
    angle: float | None = None

    @classmethod
    def of(
        cls,
        settings: Settings,
        up: Array,
        gravity: float,
        levels: Array,
        deadlines: Array | None,
        factors: Array,
    ) -> Self:
        """Return the rules for the settings, or refuse them as `choose_rule` does."""
        choose_rule(settings, gravity, 0.0, settings.land_frame, 1.0)
        height, paces = None, factors
        if settings.max_height is not None:
            height = settings.max_height * factors - levels * (settings.height_from == "WORLD")
            paces = np.sqrt(factors)
        return cls(
            up,
            np.full(len(factors), gravity),
            None if deadlines is None else deadlines * paces,
            height,
            settings.height_from == "HIGHEST",
            None if settings.apex_time is None else settings.apex_time * paces,
            settings.speed,
            settings.lob,
            settings.angle,
        )

    def lasting(self, durations: Array, gravity: Array, keeps_height: bool) -> "Rules":
        height = self.height if keeps_height else None
        return Rules(self.up, gravity, durations, height, self.from_highest)

    def _tops(self, height: Array, rise: Array) -> Array:
        return height + np.maximum(rise, 0.0) if self.from_highest else height

    @np.errstate(divide="ignore", invalid="ignore")
    def parabolas(self, offsets: Array) -> tuple[Array, Array, Mask]:
        """Return the durations and gravities that cover these offsets, and which obey the rules."""
        reach = Reach(lengths(across(offsets, self.up)), offsets @ self.up)
        rise, gravity = reach.rise, self.gravity
        is_met = np.ones(len(rise), dtype=bool)
        if self.height is not None or self.apex_time is not None:
            times = np.zeros(1) if self.apex_time is None else self.apex_time
            tops = gravity * times**2 / 2 if self.height is None else self._tops(self.height, rise)
            is_met = tops >= np.maximum(rise, 0.0) - _SLACK
            tops = np.maximum(tops, np.maximum(rise, 0.0))
            under_one = reach.time_over(tops)
            if self.deadline is not None:
                gravity = (under_one / self.deadline) ** 2
            elif self.height is not None and self.apex_time is not None:
                gravity = 2 * tops / self.apex_time**2
            durations = under_one / np.sqrt(gravity) if self.deadline is None else self.deadline
        elif self.deadline is not None:
            durations = self.deadline
        elif self.speed is not None:
            is_met = self.speed**2 >= gravity * (rise + reach.distance)
            durations = reach.time_at_speed(self.speed, gravity, self.lob)
        elif self.angle is not None:
            out, cosine = reach.out, math.cos(self.angle)
            margin = out * math.sin(self.angle) - rise * cosine
            is_met = (np.minimum(out, cosine) > 1e-5) & (margin > 1e-5 * reach.distance)
            durations = np.sqrt(2 * margin / (cosine * gravity))
        else:
            durations = reach.easiest_time(gravity)
        is_sound = np.isfinite(durations + gravity) & (durations > 0)
        durations, gravity = np.where(is_sound, [durations, gravity], 1.0)
        return durations, gravity, is_met & is_sound

    def miss(self, arcs: AirArcs, reach: Array) -> Array | None:
        """Return how far flights through air are from their rules; None for the least speed."""
        if self.deadline is not None:
            return arcs.duration - self.deadline
        if self.height is not None:
            tops = (arcs.position(arcs.apex_time) - arcs.start) @ self.up
            return tops - self._tops(self.height, reach @ self.up)
        if self.apex_time is not None:
            return np.asarray(arcs.apex_time - self.apex_time)
        if self.speed is not None:
            return lengths(arcs.velocity) - self.speed
        if self.angle is not None:
            return arcs.velocity @ self.up - math.sin(self.angle) * lengths(arcs.velocity)
        return None
