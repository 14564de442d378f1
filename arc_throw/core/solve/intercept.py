"""Find the flight time at which a rule meets a moving destination."""

import math
from collections.abc import Callable, Iterator

from ..errors import ThrowError
from ..settings.declarations import MAX_FRAMES
from .arc_rules import Deadline, LeastSpeed, Reach, Rule, Timing

_PRECISION = 1e-9  # seconds
_GOLDEN = (math.sqrt(5) - 1) / 2

ReachAt = Callable[[float], Reach]


def intercept(rule: Rule, reach_at: ReachAt, frame_time: float, target_name: str) -> Timing:
    """Return the timing that meets the destination where it is on arrival."""
    if isinstance(rule, Deadline):
        return rule.timing(reach_at(rule.duration))
    if isinstance(rule, LeastSpeed):
        return Timing(_slowest_launch(rule, reach_at, frame_time), rule.gravity)
    duration = _crossing(rule, reach_at, frame_time)
    if duration is not None:
        return Timing(duration, rule.timing(reach_at(duration)).gravity)
    # Where the target only grazes the limit, or never comes in reach, the closed form knows.
    timing = rule.timing(reach_at(rule.timing(reach_at(0.0)).duration))
    settled = rule.timing(reach_at(timing.duration))
    if settled.refusal or abs(settled.duration - timing.duration) < 1e-6:
        return settled
    raise ThrowError(
        f'"{target_name}" moves so that this throw never catches it; '
        f"give {rule.remedy}, or a Land Frame."
    )


def _trial_times(frame_time: float) -> Iterator[float]:
    """Yield every half frame, in wider steps once the flight is long."""
    frames = 1 / 16
    while frames < MAX_FRAMES * 1.02:
        yield frames * frame_time
        frames += max(min(frames, 0.5), frames / 100)


def _crossing(rule: Rule, reach_at: ReachAt, frame_time: float) -> float | None:
    def residual(duration: float) -> float:
        return rule.residual(duration, reach_at(duration))

    times = _trial_times(frame_time)
    early = next(times)
    was_over = residual(early) > 0
    for late in times:
        is_over = residual(late) > 0
        # The residual falls through zero for a flat throw and rises through it for a lob.
        if is_over != was_over and is_over == bool(rule.crossing):
            duration = _bisect(residual, early, late, was_over)
            if _is_met(rule, duration, reach_at(duration), residual(duration)):
                return duration
        early, was_over = late, is_over
    return None


def _is_met(rule: Rule, duration: float, reach: Reach, residual: float) -> bool:
    """Tell a true zero from a target that jumps past on a stepped key."""
    launch = math.hypot(*reach.launch(duration, rule.gravity))
    return abs(residual) < 1e-3 * max(1.0, launch) and not rule.timing(reach).refusal


def _bisect(residual: Callable[[float], float], early: float, late: float, over: bool) -> float:
    while late - early > _PRECISION:
        middle = (early + late) / 2
        early, late = (middle, late) if (residual(middle) > 0) == over else (early, middle)
    return late


def _slowest_launch(rule: Rule, reach_at: ReachAt, frame_time: float) -> float:
    def speed(duration: float) -> float:
        return rule.residual(duration, reach_at(duration))

    times, speeds = [], [math.inf]
    for time in _trial_times(frame_time):
        times.append(time)
        speeds.append(speed(time))
        # Staying up this long takes more speed than the best so far, wherever the target goes.
        if reach_at(time).launch(time, rule.gravity)[1] > 2 * min(speeds) + 1:
            break
    best = speeds.index(min(speeds)) - 1
    early, late = times[max(best - 1, 0)], times[min(best + 1, len(times) - 1)]
    # The minimum is too flat to locate in single precision; at rest the closed form is exact.
    if reach_at(early) == reach_at(late):
        exact = rule.timing(reach_at(early)).duration
        if early <= exact <= late:
            return exact
    while late - early > 1e-4:
        step = _GOLDEN * (late - early)
        if speed(late - step) < speed(early + step):
            late = early + step
        else:
            early = late - step
    return (early + late) / 2
