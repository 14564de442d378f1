"""Bounce a ball on an endless level floor, which is far quicker than on real geometry."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ...errors import ThrowError
from ...maths.float_vectors import dot
from ...maths.vectors import triple
from ...motion.paths.forces import Path
from ...motion.segments import Leg, MotionState
from ...notes import Note, Suggestion
from ...settings.declarations import MAX_BOUNCES
from .dynamics import Ball
from .supports import Support


def bounce_on_floor(
    ball: Ball, state: MotionState, level: float, bounces: int, end_level: Callable[[float], float]
) -> tuple[Leg, ...] | None:
    """Return the legs from a first impact, or None if the ball bounces too little or too low.

    The last hop ends at `end_level(seconds since the impact)`. With 0 bounces it rolls to rest.
    """
    legs: list[Leg] = []
    up, elapsed = triple(ball.force.up), 0.0
    for count in range(1, MAX_BOUNCES + 1):
        rebounds = ball.rebounds(-dot(state.velocity, up))
        state = ball.impact(state, up)
        if not rebounds:
            return None if bounces else (*legs, *_roll_out(ball, state, Support(1, up)))
        path = ball.fly(state)
        is_last = count == bounces
        time = _arrival(path, level, end_level, elapsed) if is_last else path.time_down_to(level)
        if time is None:
            return None
        legs.append(Leg(path.lasting(time), np.array(state.spin), is_bounce=True, is_airborne=True))
        if is_last:
            return tuple(legs)
        state, elapsed = MotionState(*path.state(time), state.spin), elapsed + time
    template = (
        "With a Bounciness of {bounciness} it is still bouncing after {bounces} bounces and never "
        "settles; give 0.97 or less."
    )
    figures = {"bounciness": ball.restitution, "bounces": MAX_BOUNCES}
    raise ThrowError(Note("never_settles", template, Suggestion("bounciness", 0.97), **figures))


def _arrival(
    hop: Path, floor: float, end_level: Callable[[float], float], start: float
) -> float | None:
    """Return when a hop comes down to a level that may be changing."""
    time, level = 0.0, math.inf
    for _ in range(20):
        before, level = level, max(end_level(start + time), floor)
        if abs(level - before) < 1e-6:
            break
        if (found := hop.time_down_to(level)) is None:
            return None
        time = found
    return time


def _roll_out(ball: Ball, state: MotionState, floor: Support) -> Iterator[Leg]:
    for count in range(200):
        if (roll := ball.roll(state, floor, ())) is None:
            return
        yield roll.leg(roll.duration, is_bounce=count == 0)
        state = roll.state_at(roll.duration)
