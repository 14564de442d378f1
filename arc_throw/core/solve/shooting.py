"""Obey an arc rule where there is no closed form, by picking one of a family of flights."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..maths.roots import rising_root
from ..motion.air import AirArc
from ..notes import figure, rounded_up
from .arc_rules import Angle, ApexTime, Ceiling, Deadline, Height, LeastSpeed, Rule, Speed
from .families import ACCEPTED, PRECISION, Family, Search, Shot


@dataclass(frozen=True)
class Outcome:
    shot: Shot | None
    refusal: str | None = None


Clock = Callable[[float], float]  # the frame, so many seconds from the release


def shoot(
    rule: Rule, family_under: Callable[[float], Family], gravity: float, clock: Clock
) -> Outcome:
    """`gravity` is the one to use or, where it follows from the rule, a guess at it."""
    family = family_under(gravity)
    is_over_bounces = family.downward() is not None
    follower = _gravity_follower(rule, is_over_bounces)
    if follower is None:
        return _pick(rule, family, clock)
    outcome = Outcome(None)

    def is_dragged_short() -> bool:
        """Drag grows with gravity, so less gravity may let the hops reach."""
        shot = outcome.shot
        return not shot or bool(outcome.refusal and shot.legs and isinstance(shot.arc, AirArc))

    def miss(log_gravity: float) -> float:
        nonlocal outcome
        outcome = _pick(follower.rule, family_under(math.exp(log_gravity)), clock)
        return math.inf if not outcome.shot or is_dragged_short() else follower.excess(outcome.shot)

    start = math.log(max(gravity, 1e-9))
    limits = start - 7, start + 7
    left = miss(rising_root(miss, start, 0.1, 3 * PRECISION, *limits, follower.slope, edge=0.01))
    if not outcome.shot or abs(left) <= ACCEPTED or (outcome.refusal and not is_dragged_short()):
        return outcome
    if is_over_bounces:
        return Outcome(outcome.shot, needs_more_time_or_height(family))
    return Outcome(outcome.shot, "No gravity gives both this height and this time; drop one.")


def needs_more_time_or_height(family: Family) -> str:
    """Return the refusal that offers no figure, since each height would bring another gravity."""
    remedy = "give a greater Max Height, more time or more Bounciness"
    return f"The target is out of reach {family.hindrance}; {remedy}."


class _Follower(NamedTuple):
    """A height-and-time rule, split into one to obey and an excess that rises with gravity."""

    rule: Rule
    excess: Callable[[Shot], float]
    slope: float = 0.0  # by the logarithm of gravity, where that is known


def _gravity_follower(rule: Rule, is_over_bounces: bool) -> _Follower | None:
    def timed(ceiling: Ceiling, time: float, of: Callable[[Shot], float]) -> _Follower:
        # At one height, every time goes with gravity to the power of -1/2.
        height = Height(0.0, ceiling, None)
        return _Follower(height, lambda shot: time * math.log(time / (of(shot) or 1e-9)), time / 2)

    if isinstance(rule, Deadline) and (ceiling := rule.ceiling):
        if is_over_bounces:
            return timed(ceiling, rule.duration, lambda shot: shot.duration)
        deadline = Deadline(0.0, rule.duration, None)
        return _Follower(deadline, lambda shot: _excess_height(shot, ceiling))
    if isinstance(rule, Height) and rule.apex_time is not None:
        return timed(rule.ceiling, rule.apex_time, lambda shot: shot.arc.apex_time)
    return None


def _excess_height(shot: Shot, ceiling: Ceiling) -> float:
    # Without a top between its ends, the height would not say which way to search.
    shortfall = (min(shot.climb, 0.0) - max(shot.final_climb, 0.0)) * shot.arc.duration
    return shot.top + shortfall - ceiling.base(shot.reach) - ceiling.height


def _pick(rule: Rule, family: Family, clock: Clock) -> Outcome:
    search = Search(family)
    if isinstance(rule, LeastSpeed):
        shot, down = search.gentlest(), family.downward()
        return Outcome(shot or (Search(down).gentlest() if down else None))
    if isinstance(rule, Speed):
        return _at_speed(rule, family)
    shot, is_met = search.root(_miss(rule), family.low, family.high)
    if shot and isinstance(rule, Height) and not shot.legs:
        return Outcome(shot if is_met else None, rule.ceiling.top(shot.reach)[1])
    if shot and isinstance(rule, ApexTime) and shot.final_climb > ACCEPTED:
        shot, is_met = (
            search.root(lambda shot: -shot.final_climb, family.low, family.high)[0],
            False,
        )
    if shot and isinstance(rule, Deadline) and not is_met and shot.duration > rule.duration:
        shot, is_met = _sooner(rule, family, shot)
    if shot is None or is_met:
        return Outcome(shot)
    offer = _offer(rule, shot, clock)
    return Outcome(shot, f"The target is out of reach {family.hindrance}; {offer}.")


def _sooner(rule: Deadline, family: Family, quickest: Shot) -> tuple[Shot, bool]:
    """Over bounces, the flattest throw need not be the quickest: a bounce pass may beat it."""
    down, late = family.downward(), _miss(rule)
    for side in (family, down) if down else ():
        search = Search(side)
        least = search.least(lambda shot: shot.duration)
        if least and late(least) > ACCEPTED:
            quickest = min(quickest, least, key=late)
        elif least:
            middle = side.guess
            for miss, low, high in (
                (late, middle, side.high),
                (lambda s: -late(s), side.low, middle),
            ):
                shot, is_met = search.root(miss, low, high)
                if shot and is_met:
                    return shot, True
    return quickest, False


def _miss(rule: Rule) -> Callable[[Shot], float]:
    if isinstance(rule, Height):
        return lambda shot: _excess_height(shot, rule.ceiling)
    if isinstance(rule, ApexTime):
        return lambda shot: shot.arc.apex_time + min(shot.climb, 0.0) - rule.apex_time
    if isinstance(rule, Angle):
        return lambda shot: shot.angle - math.atan2(rule.sine, rule.cosine)
    assert isinstance(rule, Deadline)
    return lambda shot: shot.duration - rule.duration


def _offer(rule: Rule, nearest: Shot, clock: Clock) -> str:
    """Say what would work, from the nearest flight that there is."""
    if isinstance(rule, Height):
        name, value, unit = "Max Height", nearest.top - rule.ceiling.base(nearest.reach), " m"
    elif isinstance(rule, ApexTime):
        name, value, unit = "Apex Time", nearest.arc.apex_time, " s"
    elif isinstance(rule, Angle):
        name, value, unit = "Angle", math.degrees(nearest.angle), "°"
    else:
        name, value, unit = "Land Frame", clock(nearest.duration), ""
    if _miss(rule)(nearest) > 0:
        return f"{name} must be at least {rounded_up(value)}{unit}"
    return f"{name} must be at most {figure(math.floor(value * 1000) / 1000)}{unit}"


def _at_speed(rule: Speed, family: Family) -> Outcome:
    """Over bounces there may be only the high answer, and the flat one may be a bounce pass."""

    def spare(shot: Shot) -> float:
        return math.log(rule.speed / shot.speed)

    down = None if rule.crossing else family.downward()
    high_answers: list[tuple[Search, float]] = []
    too_fast: list[Shot] = []
    for side in (family, down) if down else (family,):
        search = Search(side)
        slow = search.member(side.guess)
        if not isinstance(slow, Shot) or slow.speed >= rule.speed:
            gentlest = search.gentlest()
            if gentlest is None or spare(gentlest) < -ACCEPTED / 2:
                too_fast += [gentlest] if gentlest else []
                continue
        high_answers.append((search, side.guess))
        if not rule.crossing:
            shot, is_met = search.root(spare, side.low, side.guess)
            if is_met:
                return Outcome(shot)
    for search, middle in high_answers:
        shot, is_met = search.root(lambda shot: -spare(shot), middle, search.family.high)
        if is_met:
            return Outcome(shot)
    if high_answers or not too_fast:
        return Outcome(None)
    gentlest = max(too_fast, key=spare)
    return Outcome(
        gentlest,
        f"The target is out of reach {family.hindrance} at {figure(rule.speed)} m/s; "
        f"Speed must be at least {rounded_up(gentlest.speed)} m/s.",
    )
