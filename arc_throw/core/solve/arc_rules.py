"""The rules by which the settings choose one arc among all those that hit."""

import math
from typing import NamedTuple

from ..errors import ThrowError
from ..maths.vectors import elevation
from ..motion.clock import Clock
from ..notes import Note, Suggestion, rounded_up
from ..settings.declarations import SETTINGS, Settings
from . import search
from .goals import Reach
from .intercept import ReachAt, crossings, slowest_launch
from .search import SearchResult
from .shooter import InAir, Shooter, Trajectory

# Single-precision positions put a target "exactly at the apex" this far to either side.
_SLACK = 2e-6
_LIMITS = {
    "max_height": "{limit:length:SIDE}",
    "apex_time": "{limit} s",
    "speed": "{limit:speed:SIDE}",
    "angle": "{limit}°",
    "land_frame": "{limit}",
}
_ABOVE = "The target is {rise:length} above the release"


class Timing(NamedTuple):
    """A rule's parabola. With a refusal, it is the nearest one that there is."""

    duration: float
    gravity: float
    refusal: Note | None = None


def _limit(
    cause: str, setting: str, limit: float, side: str = "least", end: str = "", **figures: object
) -> Note:
    """Return the refusal that says what a setting must at least, or at most, be."""
    limit = rounded_up(limit) if side == "least" else math.floor(limit * 1000) / 1000
    label, bound = SETTINGS[setting].label, _LIMITS[setting].replace("SIDE", side)
    template = f"{cause}; {label} must be at {side} {bound}{end}."
    suggestion = Suggestion(setting, math.radians(limit) if setting == "angle" else limit)
    return Note("out_of_reach", template, suggestion, limit=limit, **figures)


class Ceiling(NamedTuple):
    """Max Height, and what it is measured from."""

    height: float
    origin: str
    release_level: float
    # How far above the release and the target the ends of an eased arc lie.
    shifts: tuple[float, float] = (0.0, 0.0)

    def base(self, reach: Reach) -> float:
        """Return the level that the height counts from, relative to the release."""
        if self.origin == "WORLD":
            return -self.release_level
        start, end = self.shifts
        return max(reach.rise - end, -start) if self.origin == "HIGHEST" else -start

    def top(self, reach: Reach) -> tuple[float, Note | None]:
        """Return the apex's height above the release, and the refusal if that is too low."""
        base, least = self.base(reach), max(reach.rise, 0.0)
        slack = _SLACK * max(1.0, least, abs(self.release_level))
        if base + self.height >= least - slack:
            return max(base + self.height, least), None
        cause = _ABOVE if reach.rise > 0 else "The release is at a height of {level:length}"
        return least, _limit(
            cause, "max_height", least - base, rise=reach.rise, level=self.release_level
        )

    def excess(self, shot: Trajectory) -> float:
        # Without a top between its ends, the height would not say which way to search.
        time, shortfall = shot.summit[0], 0.0
        if time <= 0:
            shortfall = min(shot.climb(), 0.0) * shot.arc.duration
        elif time >= shot.duration:
            last = shot.legs[-1].path if shot.legs else shot.arc
            shortfall = -max(float(last.velocity_at(last.duration) @ last.up), 0.0) * shot.duration
        return shot.top + shortfall - self.base(shot.reach) - self.height


class Rule:
    """Answers by `timing` for a still target, `intercept` for a moving one, and else `shoot`."""

    remedy = ""  # for a target that it never catches
    ceiling: Ceiling | None = None
    duration: float | None = None  # of the whole flight, if the rule fixes that
    derives_gravity = False  # from a height and a time
    is_lob = is_downward = is_default = False

    def __init__(self, gravity: float) -> None:
        self.gravity = gravity

    def timing(self, reach: Reach) -> Timing:
        """Return the parabola that obeys the rule, in closed form."""
        return Timing(reach.easiest_time(self.gravity), self.gravity)

    def residual(self, duration: float, reach: Reach) -> float:
        """Return what falls through zero, or for a lob rises, at a flight time that obeys it."""
        raise NotImplementedError

    def intercept(self, reach_at: ReachAt, frame_time: float) -> Timing | None:
        """Return the parabola that meets the target where it is on arrival, if there is one."""
        for time in crossings(lambda t: self.residual(t, reach_at(t)), self.is_lob, frame_time):
            reach = reach_at(time)
            # A target that jumps past on a stepped key is no true zero.
            slack = 1e-3 * max(1.0, math.hypot(*reach.launch(time, self.gravity)))
            if abs(self.residual(time, reach)) < slack and not (met := self.timing(reach)).refusal:
                return Timing(time, met.gravity)
        # Where the target only grazes the limit, or never comes in reach, the closed form knows.
        timing = self.timing(reach_at(self.timing(reach_at(0.0)).duration))
        again = self.timing(reach_at(timing.duration))
        return again if again.refusal or abs(again.duration - timing.duration) < 1e-6 else None

    def shoot(self, shooter: Shooter, gravity: float) -> SearchResult:
        """`gravity` is the one to use or, if the rule derives it, a guess at it."""
        return self.pick(shooter.under(gravity))

    def pick(self, shooter: Shooter) -> SearchResult:
        """Return the flight that obeys the rule under the shooter's present gravity."""
        return self._result(shooter, *search.root(shooter, self.miss))

    def miss(self, shot: Trajectory) -> float:
        """Return how far a flight is from obeying the rule, which rises with its height."""
        raise NotImplementedError

    def misses(self, shot: Trajectory) -> list[float]:
        """Return `miss` and, if the rule derives gravity, how far off its other half is."""
        return [self.miss(shot)]

    def offer(self, shot: Trajectory, clock: Clock) -> tuple[str, float]:
        """Return the rule's setting, and the value of it that gives this flight."""
        raise NotImplementedError

    def _result(self, shooter: Shooter, shot: Trajectory | None, is_met: bool) -> SearchResult:
        if shot is None or is_met:
            return SearchResult(shot)
        side, play = "least" if self.miss(shot) > 0 else "most", shooter.play
        if play.is_costly:  # the end of its family is ragged, so offer a flight well inside
            inside = shooter.solve_for(shooter.guess + (0.08 if side == "least" else -0.08))
            shot = inside if isinstance(inside, Trajectory) else shot
        cause, offer = "The target is out of reach {how}", self.offer(shot, play.clock)
        return SearchResult(shot, _limit(cause, *offer, side, how=play.refusal_phrase))


class LeastSpeed(Rule):
    is_default = True

    def intercept(self, reach_at: ReachAt, frame_time: float) -> Timing:
        return Timing(slowest_launch(reach_at, self.gravity, frame_time), self.gravity)

    def pick(self, shooter: Shooter) -> SearchResult:
        return SearchResult(next(filter(None, map(search.least, shooter.families())), None))


def _up_and_down(top: float, reach: Reach) -> float:
    """Return the flight time under a gravity of 1."""
    return math.sqrt(2 * top) + math.sqrt(2 * max(top - reach.rise, 0.0))


def _overshoot(top: float, gravity: float, duration: float, reach: Reach) -> float:
    """Return how far above the target the object is on its way down from the top."""
    falling = duration - math.sqrt(2 * max(top, 0.0) / gravity)
    # Before the apex, a target that is level with it must not count as met.
    return top - gravity * max(falling, 0.0) ** 2 / 2 - reach.rise + max(-falling, 0.0)


def _at_height_and_time(
    shooter: Shooter, gravity: float, ceiling: Ceiling, time: float, time_of: search.Measure
) -> SearchResult:
    def excess(shot: Trajectory) -> float:
        # At one height, every time goes with gravity to the power of -1/2.
        return time * math.log(time / (time_of(shot) or 1e-9))

    return search.for_gravity(shooter, gravity, Height(0.0, ceiling).pick, excess, time / 2)


class Height(Rule):
    """Max Height, with gravity either given or following from an Apex Time."""

    remedy = "a greater Max Height"
    ceiling: Ceiling

    def __init__(self, gravity: float, ceiling: Ceiling, apex_time: float | None = None) -> None:
        self.gravity, self.ceiling, self.apex_time = gravity, ceiling, apex_time
        self.derives_gravity = apex_time is not None

    def _gravity(self, top: float) -> float:
        if self.apex_time is None:
            return self.gravity
        return 2 * max(top, 1e-12) / max(self.apex_time, 1e-12) ** 2

    def timing(self, reach: Reach) -> Timing:
        top, refusal = self.ceiling.top(reach)
        if self.apex_time is not None and not refusal and (top <= 0 or self.apex_time <= 0):
            text = (
                "For gravity to follow from them, Max Height must be above the release and "
                "Apex Time more than 0."
            )
            raise ThrowError(Note("no_gravity_fits", text))
        gravity = self._gravity(top)
        return Timing(_up_and_down(top, reach) / math.sqrt(gravity), gravity, refusal)

    def residual(self, duration: float, reach: Reach) -> float:
        top = self.ceiling.base(reach) + self.ceiling.height
        return _overshoot(top, self._gravity(top), duration, reach)

    def shoot(self, shooter: Shooter, gravity: float) -> SearchResult:
        if (time := self.apex_time) is None:
            return super().shoot(shooter, gravity)
        return _at_height_and_time(shooter, gravity, self.ceiling, time, lambda s: s.arc.apex_time)

    def pick(self, shooter: Shooter) -> SearchResult:
        shot, is_met = search.root(shooter, self.miss)
        if shot and not shot.legs:
            return SearchResult(shot if is_met else None, self.ceiling.top(shot.reach)[1])
        return self._result(shooter, shot, is_met)

    def miss(self, shot: Trajectory) -> float:
        return self.ceiling.excess(shot)

    def misses(self, shot: Trajectory) -> list[float]:
        return [
            self.miss(shot),
            *([] if self.apex_time is None else [shot.summit[0] - self.apex_time]),
        ]

    def offer(self, shot: Trajectory, clock: Clock) -> tuple[str, float]:
        return "max_height", shot.top - self.ceiling.base(shot.reach)


class ApexTime(Rule):
    remedy = "a longer Apex Time"

    def __init__(self, gravity: float, apex_time: float) -> None:
        self.gravity, self.apex_time, self.top = gravity, apex_time, gravity * apex_time**2 / 2

    def timing(self, reach: Reach) -> Timing:
        duration = _up_and_down(max(self.top, reach.rise), reach) / math.sqrt(self.gravity)
        if reach.rise <= self.top + _SLACK * max(1.0, self.top):
            return Timing(duration, self.gravity)
        # The nearest flight arrives at its apex.
        refusal = _limit(_ABOVE, "apex_time", duration, rise=reach.rise)
        return Timing(duration, self.gravity, refusal)

    def residual(self, duration: float, reach: Reach) -> float:
        return _overshoot(self.top, self.gravity, duration, reach)

    def pick(self, shooter: Shooter) -> SearchResult:
        shot, is_met = search.root(shooter, self.miss)
        if shot and shot.climb(shot.arc.duration) > search.ACCEPTED:
            shot, is_met = search.ending_at_apex(shooter)[0], False
        return self._result(shooter, shot, is_met)

    def miss(self, shot: Trajectory) -> float:
        return (shot.summit[0] or min(shot.climb(), 0.0)) - self.apex_time

    def offer(self, shot: Trajectory, clock: Clock) -> tuple[str, float]:
        return "apex_time", shot.summit[0]


class Deadline(Rule):
    """Land Frame, with gravity either given or following from a Max Height."""

    duration: float

    def __init__(self, gravity: float, duration: float, ceiling: Ceiling | None = None) -> None:
        self.gravity, self.duration, self.ceiling = gravity, duration, ceiling
        self.derives_gravity = ceiling is not None

    def timing(self, reach: Reach) -> Timing:
        if self.ceiling is None:
            return Timing(self.duration, self.gravity)
        top, refusal = self.ceiling.top(reach)
        return Timing(self.duration, (_up_and_down(top, reach) / self.duration) ** 2, refusal)

    def intercept(self, reach_at: ReachAt, frame_time: float) -> Timing:
        return self.timing(reach_at(self.duration))

    def shoot(self, shooter: Shooter, gravity: float) -> SearchResult:
        if (ceiling := self.ceiling) is None:
            return super().shoot(shooter, gravity)
        if isinstance(air := shooter.play, InAir):
            # From the top of an arc, no gravity makes it fall faster than its terminal speed.
            drop = float((air.start - shooter.goal.point(self.duration)) @ air.drag.up)
            fastest = max(air.drag.terminal_speed - float(air.drag.wind @ air.drag.up), 0.0)
            if drop > fastest * self.duration + _SLACK:
                template = (
                    "From the top of an arc it cannot fall {drop:length} through this air by then; "
                    "give a later Land Frame, or drop Max Height."
                )
                note = Note("no_gravity_fits", template, Suggestion("max_height", None), drop=drop)
                raise ThrowError(note)
            return search.for_gravity(shooter, gravity, self.pick, ceiling.excess)
        # Over bounces, one flight time may belong to several heights, so the height leads.
        return _at_height_and_time(shooter, gravity, ceiling, self.duration, lambda s: s.duration)

    def pick(self, shooter: Shooter) -> SearchResult:
        shot, is_met = search.root(shooter, self.miss)
        if shot and not is_met and shot.duration > self.duration:
            shot, is_met = search.sooner(shooter, self.miss, shot)
        return self._result(shooter, shot, is_met)

    def miss(self, shot: Trajectory) -> float:
        return shot.duration - self.duration

    def misses(self, shot: Trajectory) -> list[float]:
        return [self.miss(shot), *([self.ceiling.excess(shot)] if self.ceiling else [])]

    def offer(self, shot: Trajectory, clock: Clock) -> tuple[str, float]:
        return "land_frame", clock.frames(shot.duration)


class Speed(Rule):
    remedy = "a greater Speed"

    def __init__(self, gravity: float, speed: float, lob: bool) -> None:
        self.gravity, self.speed, self.is_lob = gravity, speed, lob

    def timing(self, reach: Reach) -> Timing:
        gravity, distance = self.gravity, reach.distance
        if not gravity:
            return Timing(distance / self.speed, 0.0)
        spare = self.speed**2 - gravity * reach.rise
        if spare < gravity * distance * (1 - _SLACK):
            least = math.sqrt(gravity * (reach.rise + distance))
            return Timing(reach.easiest_time(gravity), gravity, self._too_slow(least))
        high = math.sqrt(2 * (spare + math.sqrt(max(spare**2 - (gravity * distance) ** 2, 0.0))))
        return Timing(high / gravity if self.is_lob else 2 * distance / high, gravity)

    def residual(self, duration: float, reach: Reach) -> float:
        return math.hypot(*reach.launch(duration, self.gravity)) - self.speed

    def pick(self, shooter: Shooter) -> SearchResult:
        shot, is_met = search.at_speed(shooter, self.speed, self.is_lob)
        if shot is None or is_met:
            return SearchResult(shot)
        return SearchResult(shot, self._too_slow(shot.speed, f" {shooter.play.refusal_phrase}"))

    def miss(self, shot: Trajectory) -> float:
        return shot.speed - self.speed

    def offer(self, shot: Trajectory, clock: Clock) -> tuple[str, float]:
        return "speed", shot.speed

    def _too_slow(self, least: float, how: str = "") -> Note:
        cause = f"The target is out of reach{how} at {{speed:speed}}"
        return _limit(cause, "speed", least, speed=self.speed)


class Angle(Rule):
    remedy = "a steeper Angle"

    def __init__(self, gravity: float, angle: float) -> None:
        self.gravity, self.angle, self.is_downward = gravity, angle, angle < 0
        self.sine, self.cosine = math.sin(angle), math.cos(angle)

    def timing(self, reach: Reach) -> Timing:
        margin = reach.out * self.sine - reach.rise * self.cosine
        if reach.out < _SLACK:
            text = (
                "The target is straight above or below the release, where no Angle fixes the "
                "arc; give Max Height, Speed or Land Frame."
            )
            refusal = Note("no_angle_fits", text)
        elif margin <= _SLACK * reach.distance or self.cosine < _SLACK:
            sight = math.degrees(math.atan2(reach.rise, reach.out))
            cause = f"The target lies {{sight}}° {'below' if sight < 0 else 'above'} the level"
            refusal = _limit(cause, "angle", sight + 0.001, end=" and under 90°", sight=abs(sight))
        else:
            return Timing(math.sqrt(2 * margin / (self.cosine * self.gravity)), self.gravity)
        return Timing(reach.easiest_time(self.gravity), self.gravity, refusal)

    def residual(self, duration: float, reach: Reach) -> float:
        forward, upward = reach.launch(duration, self.gravity)
        return forward * self.sine - upward * self.cosine

    def miss(self, shot: Trajectory) -> float:
        return elevation(shot.arc.velocity, shot.arc.up) - self.angle

    def offer(self, shot: Trajectory, clock: Clock) -> tuple[str, float]:
        return "angle", math.degrees(elevation(shot.arc.velocity, shot.arc.up))


def choose_rule(
    settings: Settings,
    gravity: float,
    release_level: float,
    deadline: float | None,
    factor: float,
    shifts: tuple[float, float] = (0.0, 0.0),
) -> Rule:
    """Return the rule for the settings. `deadline` is Land Frame in seconds from the release.

    `factor` varies the height or the time within a volley. Given both, all share one gravity.
    """
    ceiling = None
    if settings.max_height is not None:
        ceiling = Ceiling(settings.max_height * factor, settings.height_from, release_level, shifts)
    time_factor = math.sqrt(factor) if ceiling else factor
    if deadline is not None:
        return Deadline(gravity, deadline * time_factor, ceiling)
    if ceiling and settings.apex_time is not None:
        return Height(gravity, ceiling, settings.apex_time * time_factor)
    if settings.speed is not None and (gravity or not settings.lob):
        return Speed(gravity, settings.speed, settings.lob)
    require_gravity(settings, gravity)
    if ceiling:
        return Height(gravity, ceiling)
    if settings.apex_time is not None:
        return ApexTime(gravity, settings.apex_time * factor)
    return LeastSpeed(gravity) if settings.angle is None else Angle(gravity, settings.angle)


def varies_solved_time(settings: Settings) -> bool:
    """Tell whether a volley varies the solved flight time, as no height or time is given."""
    given = settings.max_height, settings.apex_time, settings.land_frame, settings.via
    return all(value is None for value in given)


def require_gravity(settings: Settings, gravity: float) -> None:
    if not gravity:
        is_scaled = not settings.gravity_scale
        cause = "Gravity Scale is 0" if is_scaled else "The scene's gravity is off or zero"
        text = (
            f"{cause}; turn it on, or give Max Height with Apex Time or Land Frame for an arc, "
            "or Land Frame or Speed alone for a straight line."
        )
        raise ThrowError(Note("no_gravity", text))
