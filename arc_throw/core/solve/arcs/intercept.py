"""Scan the flight times to a moving target, which may reach it in several ways."""

import math
from collections.abc import Callable, Iterator

from ...maths.roots import bisect, golden_minimum
from ...settings.declarations import MAX_FRAMES
from .goals import Reach

ReachAt = Callable[[float], Reach]  # by the flight time


def _trial_times(frame_time: float) -> Iterator[float]:
    """Yield every half frame, in wider steps once the flight is long."""
    frames = 1 / 16
    while frames < MAX_FRAMES * 1.02:
        yield frames * frame_time
        frames += max(min(frames, 0.5), frames / 100)


def crossings(f: Callable[[float], float], rising: bool, frame_time: float) -> Iterator[float]:
    """Yield each flight time at which a function rises, or else falls, through zero."""

    def is_past(time: float) -> bool:
        return (f(time) > 0) == rising

    early, was_past = 0.0, True
    for late in _trial_times(frame_time):
        if (past := is_past(late)) and not was_past:
            yield bisect(is_past, early, late, 1e-9)
        early, was_past = late, past


def slowest_launch(reach_at: ReachAt, gravity: float, frame_time: float) -> float:
    """Return the flight time that takes the least launch speed."""
    times, least, best = [], math.inf, 0
    for index, time in enumerate(_trial_times(frame_time)):
        times.append(time)
        forward, upward = reach_at(time).launch(time, gravity)
        least, best = min((least, best), (math.hypot(forward, upward), index))
        # Staying up this long takes more speed than the best so far, wherever the target goes.
        if upward > 2 * least + 1:
            break
    early, late = times[max(best - 1, 0)], times[min(best + 1, len(times) - 1)]
    # The minimum is too flat to locate in single precision; at rest the closed form is exact.
    reach = reach_at(early)
    if reach == reach_at(late) and early <= reach.easiest_time(gravity) <= late:
        return reach.easiest_time(gravity)
    return golden_minimum(lambda t: math.hypot(*reach_at(t).launch(t, gravity)), early, late, 1e-4)
