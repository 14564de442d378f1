"""The rules by which the settings choose one arc among all those that hit."""

import math

from ...errors import ThrowError
from ...maths.vectors import elevation
from ...motion.clock import Clock
from ...notes import Note, Suggestion
from ...settings.declarations import Settings
from . import search
from .goals import Reach
from .intercept import ReachAt, slowest_launch
from .refusals import TARGET_ABOVE, past_limit, require_gravity
from .rule import SLACK, Ceiling, Rule, Timing
from .search import SearchResult
from .shooter import InAir, Shooter, Trajectory


class LeastSpeed(Rule):
    is_default = True

    def intercept(self, reach_at: ReachAt, frame_time: float) -> Timing:
        return Timing(slowest_launch(reach_at, self.gravity, frame_time), self.gravity)

    def pick(self, shooter: Shooter) -> SearchResult:
        return SearchResult(next(filter(None, map(search.least, shooter.families())), None))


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
        return Timing(reach.time_over(top) / math.sqrt(gravity), gravity, refusal)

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
        lateness = [] if self.apex_time is None else [shot.summit[0] - self.apex_time]
        return [self.miss(shot), *lateness]

    def offer(self, shot: Trajectory, clock: Clock) -> tuple[str, float]:
        return "max_height", shot.top - self.ceiling.base(shot.reach)


class ApexTime(Rule):
    remedy = "a longer Apex Time"

    def __init__(self, gravity: float, apex_time: float) -> None:
        self.gravity, self.apex_time, self.top = gravity, apex_time, gravity * apex_time**2 / 2

    def timing(self, reach: Reach) -> Timing:
        duration = reach.time_over(max(self.top, reach.rise)) / math.sqrt(self.gravity)
        if reach.rise <= self.top + SLACK * max(1.0, self.top):
            return Timing(duration, self.gravity)
        # The nearest flight arrives at its apex.
        refusal = past_limit(TARGET_ABOVE, "apex_time", duration, rise=reach.rise)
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
        return Timing(self.duration, (reach.time_over(top) / self.duration) ** 2, refusal)

    def intercept(self, reach_at: ReachAt, frame_time: float) -> Timing:
        return self.timing(reach_at(self.duration))

    def shoot(self, shooter: Shooter, gravity: float) -> SearchResult:
        if (ceiling := self.ceiling) is None:
            return super().shoot(shooter, gravity)
        if isinstance(air := shooter.play, InAir):
            # From the top of an arc, no gravity makes it fall faster than its terminal speed.
            drop = float((air.start - shooter.goal.point(self.duration)) @ air.drag.up)
            fastest = max(air.drag.terminal_speed - float(air.drag.wind @ air.drag.up), 0.0)
            if drop > fastest * self.duration + SLACK:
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
        if self.speed**2 - gravity * reach.rise < gravity * distance * (1 - SLACK):
            least = math.sqrt(gravity * (reach.rise + distance))
            return Timing(reach.easiest_time(gravity), gravity, self._too_slow(least))
        return Timing(reach.time_at_speed(self.speed, gravity, self.is_lob), gravity)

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
        return past_limit(cause, "speed", least, speed=self.speed)


class Angle(Rule):
    remedy = "a steeper Angle"

    def __init__(self, gravity: float, angle: float) -> None:
        self.gravity, self.angle, self.is_downward = gravity, angle, angle < 0
        self.sine, self.cosine = math.sin(angle), math.cos(angle)

    def timing(self, reach: Reach) -> Timing:
        margin = reach.out * self.sine - reach.rise * self.cosine
        if reach.out < SLACK:
            text = (
                "The target is straight above or below the release, where no Angle fixes the "
                "arc; give Max Height, Speed or Land Frame."
            )
            refusal = Note("no_angle_fits", text)
        elif margin <= SLACK * reach.distance or self.cosine < SLACK:
            sight = math.degrees(math.atan2(reach.rise, reach.out))
            cause = f"The target lies {{sight}}° {'below' if sight < 0 else 'above'} the level"
            refusal = past_limit(
                cause, "angle", sight + 0.001, end=" and under 90°", sight=abs(sight)
            )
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


def derives_gravity(settings: Settings) -> bool:
    """Tell whether gravity follows from a height and a time that are both given."""
    is_timed = settings.apex_time is not None or settings.land_frame is not None
    return is_timed and settings.max_height is not None


def varies_solved_time(settings: Settings) -> bool:
    """Tell whether a volley varies the solved flight time, as no height or time is given."""
    given = settings.max_height, settings.apex_time, settings.land_frame, settings.via
    return all(value is None for value in given)
