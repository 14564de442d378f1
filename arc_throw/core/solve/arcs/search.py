"""Searches among a shooter's flights, for arc rules that have no closed form."""

import math
from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple

from ...maths.roots import rising_root
from ...motion.paths.air import AirArc
from ...notes import Note
from .refusals import out_of_reach
from .shooter import Shooter, Trajectory

_PRECISION = 5e-6
ACCEPTED = 1e-4  # a miss up to this still counts as a zero
_NOISE = 1e-5  # of the distance: ten times what a shooter may leave of a miss

Measure = Callable[[Trajectory], float]


class SearchResult(NamedTuple):
    """The flight that a search found or, with a refusal, the one that came nearest."""

    shot: Trajectory | None
    refusal: Note | None = None


def _measured(shooter: Shooter, parameter: float, measure: Measure) -> float:
    shot = shooter.solve_for(parameter)
    return measure(shot) if isinstance(shot, Trajectory) else shot


def _is_zero(miss: float, shot: Trajectory, tried: Iterable[float]) -> bool:
    """Tell whether a miss counts as zero. A bracketed one may have the shooter's noise in it."""
    sides = {each > 0 for each in tried if math.isfinite(each)}
    return abs(miss) < max(ACCEPTED, _NOISE * shot.reach.distance if len(sides) == 2 else 0.0)


def root(
    shooter: Shooter, miss: Measure, low: float = -inf, high: float = inf, near: float = _PRECISION
) -> tuple[Trajectory | None, bool]:
    """Return the flight where a rising measure is nearest to zero, and whether it is zero.

    The search stops once the measure is `near` zero.
    """
    tried: dict[float, float] = {}

    def measured(parameter: float) -> float:
        return tried.setdefault(parameter, _measured(shooter, parameter, miss))

    limits = max(low, shooter.low), min(high, shooter.high)
    shooter.guess = rising_root(
        measured, shooter.guess, 0.05, near, *limits, shooter.slope, *shooter.caution
    )
    if len(tried) > 1:
        (a, miss_a), (b, miss_b) = list(tried.items())[-2:]
        shooter.slope = (miss_b - miss_a) / (b - a) if math.isfinite(miss_b - miss_a) else 0.0
    shot = shooter.best
    return shot, shot is not None and _is_zero(miss(shot), shot, tried.values())


def ending_at_apex(shooter: Shooter) -> tuple[Trajectory | None, bool]:
    return root(shooter, lambda shot: -shot.climb(shot.arc.duration), near=1e-8)


def least(shooter: Shooter, measure: Measure = lambda shot: shot.speed) -> Trajectory | None:
    """Return the flight with the least of a positive measure."""

    def slope(parameter: float) -> float:
        before, after = (_measured(shooter, parameter + step, measure) for step in (-0.005, 0.005))
        if math.isinf(before) or math.isinf(after):
            # At the very edge of the family, the flight itself may still exist.
            if math.isinf(here := _measured(shooter, parameter, measure)):
                return here
            before, after = (here if math.isinf(side) else side for side in (before, after))
        return math.log(after / before)

    limits, precision = (shooter.low, shooter.high), 2e-5 if shooter.play.is_costly else 1e-6
    shooter.guess = rising_root(
        slope, shooter.guess, 0.1, precision, *limits, 0.0, *shooter.caution
    )
    return shooter.best


def sooner(shooter: Shooter, lateness: Measure, quickest: Trajectory) -> tuple[Trajectory, bool]:
    """Return the quickest flight, or one that is on time, trying downward throws as well."""
    for side in shooter.families() if shooter.play.has_floor else ():
        briefest = least(side, lambda shot: shot.duration)
        if briefest and lateness(briefest) > ACCEPTED:
            quickest = min(quickest, briefest, key=lateness)
        elif briefest:
            middle = side.guess
            shot, is_met = root(side, lateness, low=middle)
            if not is_met:
                shot, is_met = root(side, lambda shot: -lateness(shot), high=middle)
            if shot and is_met:
                return shot, True
    return quickest, False


def at_speed(shooter: Shooter, speed: float, lob: bool) -> tuple[Trajectory | None, bool]:
    """Return the flight with a launch speed or else the slowest, and whether it has that speed.

    Over bounces there may be only the high answer, and the flat one may be a downward throw.
    """

    def spare(shot: Trajectory) -> float:
        return math.log(speed / shot.speed)

    slow_enough: list[tuple[Shooter, float]] = []
    too_fast: list[Trajectory] = []
    for side in [shooter] if lob else shooter.families():
        slow = _slower(side, speed) if side.play.is_costly else side.best
        if slow is None or slow.speed >= speed:
            slowest = least(side)
            if slowest is None or spare(slowest) < -ACCEPTED / 2:
                too_fast += [slowest] if slowest else []
                continue
        slow_enough.append((side, side.guess))
        if not lob and (flat := root(side, spare, high=side.guess))[1]:
            return flat
    for side, middle in slow_enough:
        if (high := root(side, lambda shot: -spare(shot), low=middle))[1]:
            return high
    return None if slow_enough else max(too_fast, key=spare, default=None), False


def _slower(shooter: Shooter, speed: float) -> Trajectory | None:
    """Return a flight under the speed, or else a slow one, by stepping toward longer flights."""
    while (shot := shooter.best) and shot.speed >= speed:
        longer = shooter.solve_for(shooter.guess + 0.15)
        if not isinstance(longer, Trajectory) or longer.speed >= shot.speed:
            break
        shooter.guess += 0.15
    return shot


def for_gravity(
    shooter: Shooter,
    gravity: float,
    pick: Callable[[Shooter], SearchResult],
    excess: Measure,
    slope: float = 0.0,
) -> SearchResult:
    """Obey both a height and a time, by searching for the gravity from a guess at it.

    `pick` obeys one of the two. `excess` is the other's miss, which rises with the logarithm of
    gravity, at the `slope` if that is known.
    """
    shot: Trajectory | None = None
    refusal: Note | None = None
    tried: list[float] = []

    def is_dragged_short() -> bool:
        """Tell whether the hops fall short for drag, which less gravity would lessen."""
        return bool(refusal and shot and shot.legs and isinstance(shot.arc, AirArc))

    def miss(log_gravity: float) -> float:
        nonlocal shot, refusal
        shot, refusal = pick(shooter.under(math.exp(log_gravity)))
        tried.append(inf if not shot or is_dragged_short() else excess(shot))
        return tried[-1]

    start = math.log(max(gravity, 1e-9))
    left = miss(rising_root(miss, start, 0.1, 3 * _PRECISION, start - 7, start + 7, slope, 0.01))
    if not shot or _is_zero(left, shot, tried) or (refusal and not is_dragged_short()):
        return SearchResult(shot, refusal)
    if shooter.play.has_floor:
        return SearchResult(shot, out_of_reach(shooter))
    text = "No gravity gives both this height and this time; drop one."
    return SearchResult(shot, Note("no_gravity_fits", text))
