"""The rules by which the settings choose an arc.

A rule answers in closed form for a destination that stands still. For one that moves it gives a
`residual`, which is zero at the flight times that obey the rule.
"""

import math
from typing import NamedTuple

from ..errors import ThrowError
from ..maths.vectors import Array, across, length
from ..notes import figure, rounded_up
from ..settings.declarations import Settings

# Single-precision positions put a target "exactly at the apex" this far to either side.
_SLACK = 2e-6


class Reach(NamedTuple):
    """The way from the release to the destination."""

    out: float
    rise: float

    @classmethod
    def of(cls, offset: Array, up: Array) -> "Reach":
        return cls(length(across(offset, up)), float(offset @ up))

    @property
    def distance(self) -> float:
        return math.hypot(self.out, self.rise)

    def launch(self, duration: float, gravity: float) -> tuple[float, float]:
        """Return the forward and upward speeds that arrive after the duration."""
        return self.out / duration, self.rise / duration + gravity * duration / 2


class Timing(NamedTuple):
    """A rule's answer. With a refusal, it is the nearest flight that there is."""

    duration: float
    gravity: float
    refusal: str | None = None


class Rule:
    """The least launch speed, and the base of the other rules."""

    # Which zero of the residual is wanted, counting from the shortest flight.
    crossing = 0
    remedy = "a slower target"

    def __init__(self, gravity: float) -> None:
        self.gravity = gravity

    def timing(self, reach: Reach) -> Timing:
        return Timing(math.sqrt(2 * reach.distance / self.gravity), self.gravity)

    def residual(self, duration: float, reach: Reach) -> float:
        return math.hypot(*reach.launch(duration, self.gravity))


class LeastSpeed(Rule):
    """Its residual is the launch speed, to be made least rather than zero."""


class Ceiling(NamedTuple):
    """Max Height, and what it is measured from."""

    height: float
    origin: str
    release_level: float

    def base(self, reach: Reach) -> float:
        """Return the level that the height counts from, relative to the release."""
        if self.origin == "WORLD":
            return -self.release_level
        return max(reach.rise, 0.0) if self.origin == "HIGHEST" else 0.0

    def top(self, reach: Reach) -> tuple[float, str | None]:
        """Return the apex's height above the release, and the refusal if that is too low."""
        base, least = self.base(reach), max(reach.rise, 0.0)
        slack = _SLACK * max(1.0, least, abs(self.release_level))
        if base + self.height >= least - slack:
            return max(base + self.height, least), None
        cause = (
            f"The target is {figure(reach.rise)} m above the release"
            if reach.rise > 0
            else f"The release is at a height of {figure(self.release_level)} m"
        )
        return least, f"{cause}; Max Height must be at least {rounded_up(least - base)} m."


def _up_and_down(top: float, reach: Reach) -> float:
    """Return the flight time under a gravity of 1."""
    return math.sqrt(2 * top) + math.sqrt(2 * max(top - reach.rise, 0.0))


def _overshoot(top: float, gravity: float, duration: float, reach: Reach) -> float:
    """Return how far above the destination the object is, counting the way down only."""
    falling = max(duration - math.sqrt(2 * max(top, 0.0) / gravity), 0.0)
    return top - gravity * falling**2 / 2 - reach.rise


class Height(Rule):
    """Max Height, with gravity either given or following from an Apex Time."""

    remedy = "a greater Max Height"

    def __init__(self, gravity: float, ceiling: Ceiling, apex_time: float | None) -> None:
        super().__init__(gravity)
        self.ceiling, self.apex_time = ceiling, apex_time

    def _gravity(self, top: float) -> float:
        if self.apex_time is None:
            return self.gravity
        return 2 * max(top, 1e-12) / max(self.apex_time, 1e-12) ** 2

    def timing(self, reach: Reach) -> Timing:
        top, refusal = self.ceiling.top(reach)
        if self.apex_time is not None and not refusal and (top <= 0 or self.apex_time <= 0):
            raise ThrowError(
                "For gravity to follow from them, Max Height must be above the release and "
                "Apex Time more than 0."
            )
        gravity = self._gravity(top)
        return Timing(_up_and_down(top, reach) / math.sqrt(gravity), gravity, refusal)

    def residual(self, duration: float, reach: Reach) -> float:
        top = self.ceiling.base(reach) + self.ceiling.height
        # Before the apex a target that is level with it must not count as met.
        rising = max(math.sqrt(2 * max(top, 0.0) / self._gravity(top)) - duration, 0.0)
        return _overshoot(top, self._gravity(top), duration, reach) + rising


class ApexTime(Rule):
    remedy = "a longer Apex Time"

    def __init__(self, gravity: float, apex_time: float) -> None:
        super().__init__(gravity)
        self.apex_time, self.top = apex_time, gravity * apex_time**2 / 2

    def timing(self, reach: Reach) -> Timing:
        refusal = None
        if reach.rise > self.top + _SLACK * max(1.0, self.top):
            least = math.sqrt(2 * reach.rise / self.gravity)
            refusal = (
                f"The target is {figure(reach.rise)} m above the release; "
                f"Apex Time must be at least {rounded_up(least)} s."
            )
        duration = _up_and_down(max(self.top, reach.rise), reach) / math.sqrt(self.gravity)
        return Timing(duration, self.gravity, refusal)

    def residual(self, duration: float, reach: Reach) -> float:
        rising = max(self.apex_time - duration, 0.0)
        return _overshoot(self.top, self.gravity, duration, reach) + rising


class Deadline(Rule):
    """Land Frame, with gravity either given or following from a Max Height."""

    def __init__(self, gravity: float, duration: float, ceiling: Ceiling | None) -> None:
        super().__init__(gravity)
        self.duration, self.ceiling = duration, ceiling

    def timing(self, reach: Reach) -> Timing:
        if self.ceiling is None:
            return Timing(self.duration, self.gravity)
        top, refusal = self.ceiling.top(reach)
        return Timing(self.duration, (_up_and_down(top, reach) / self.duration) ** 2, refusal)


class Speed(Rule):
    remedy = "a greater Speed"

    def __init__(self, gravity: float, speed: float, lob: bool) -> None:
        super().__init__(gravity)
        self.speed, self.crossing = speed, int(lob)

    def timing(self, reach: Reach) -> Timing:
        gravity, distance = self.gravity, reach.distance
        if not gravity:
            return Timing(distance / self.speed, 0.0)
        spare = self.speed**2 - gravity * reach.rise
        if spare < gravity * distance * (1 - _SLACK):
            least = math.sqrt(gravity * (reach.rise + distance))
            return Timing(
                super().timing(reach).duration,
                gravity,
                f"The target is out of reach at {figure(self.speed)} m/s; "
                f"Speed must be at least {rounded_up(least)} m/s.",
            )
        high = math.sqrt(2 * (spare + math.sqrt(max(spare**2 - (gravity * distance) ** 2, 0.0))))
        return Timing(high / gravity if self.crossing else 2 * distance / high, gravity)

    def residual(self, duration: float, reach: Reach) -> float:
        return super().residual(duration, reach) - self.speed


class Angle(Rule):
    remedy = "a steeper Angle"

    def __init__(self, gravity: float, angle: float) -> None:
        super().__init__(gravity)
        self.sine, self.cosine = math.sin(angle), math.cos(angle)

    def timing(self, reach: Reach) -> Timing:
        margin = reach.out * self.sine - reach.rise * self.cosine
        if reach.out < _SLACK:
            refusal = (
                "The target is straight above or below the release, where no Angle fixes the "
                "arc; give Max Height, Speed or Land Frame."
            )
        elif margin <= _SLACK * reach.distance or self.cosine < _SLACK:
            sight = math.degrees(math.atan2(reach.rise, reach.out))
            refusal = (
                f"The target lies {figure(abs(sight))}° {'below' if sight < 0 else 'above'} the "
                f"level; Angle must be at least {rounded_up(sight + 0.001)}° and under 90°."
            )
        else:
            return Timing(math.sqrt(2 * margin / (self.cosine * self.gravity)), self.gravity)
        return Timing(super().timing(reach).duration, self.gravity, refusal)

    def residual(self, duration: float, reach: Reach) -> float:
        forward, upward = reach.launch(duration, self.gravity)
        return forward * self.sine - upward * self.cosine


def choose_rule(
    settings: Settings,
    gravity: float,
    release_level: float,
    deadline: float | None,
    factor: float = 1.0,
) -> Rule:
    """Return the rule for the settings. `deadline` is Land Frame in seconds from the release.

    `factor` varies the height or the time within a volley. Given both, all share one gravity.
    """
    ceiling = None
    if settings.max_height is not None:
        ceiling = Ceiling(settings.max_height * factor, settings.height_from, release_level)
    time_factor = math.sqrt(factor) if ceiling else factor
    if deadline is not None:
        return Deadline(gravity, deadline * time_factor, ceiling)
    if ceiling and settings.apex_time is not None:
        return Height(gravity, ceiling, settings.apex_time * time_factor)
    if settings.speed is not None and (gravity or not settings.lob):
        return Speed(gravity, settings.speed, settings.lob)
    require_gravity(settings, gravity)
    if ceiling:
        return Height(gravity, ceiling, None)
    if settings.apex_time is not None:
        return ApexTime(gravity, settings.apex_time * factor)
    return LeastSpeed(gravity) if settings.angle is None else Angle(gravity, settings.angle)


def stretches(settings: Settings) -> bool:
    """Tell whether a volley varies the solved flight time, as no height or time is given."""
    return (settings.max_height, settings.apex_time, settings.land_frame) == (None, None, None)


def ceiling_of(rule: Rule) -> Ceiling | None:
    return rule.ceiling if isinstance(rule, Height | Deadline) else None


def require_gravity(settings: Settings, gravity: float) -> None:
    if not gravity:
        cause = (
            "The scene's gravity is off or zero" if settings.gravity_scale else "Gravity Scale is 0"
        )
        raise ThrowError(
            f"{cause}; turn it on, or give Max Height with Apex Time or Land Frame for an arc, "
            "or Land Frame or Speed alone for a straight line."
        )
