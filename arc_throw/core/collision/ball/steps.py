"""One step of a ball's motion, and the step that is a hop through the air."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...maths.float_vectors import dot, plus
from ...maths.vectors import Triple, triple
from ...motion.segments import Leg, MotionState
from ...notes import Note
from ..movers import Movers
from .dynamics import Ball
from .sweep import flight_time

SHORTEST_LEG = 1e-5  # seconds
SKIM = 1e-4  # m; the height of the unseen hops in which it is pressed along a wall
_FALL_TIME = 1.0  # seconds that it goes on falling once nothing is left below it


class Step(NamedTuple):
    leg: Leg | None  # None once its motion is over
    state: MotionState  # at the end of the leg
    is_bounce: bool
    is_waiting: bool = False  # it lies still, though something may yet move it
    goes_on: bool = False  # the leg was cut off by time, not by a contact
    note: Note | None = None  # why it stops here


def hop(
    ball: Ball,
    movers: Movers,
    now: float,
    state: MotionState,
    limit: float,
    lowest: float,
    is_bounce: bool,
) -> Step:
    """Return the hop to the next contact. Below the level `lowest` is nothing to land on."""
    path = ball.fly(state)
    fall = path.time_down_to(min(lowest, dot(state.position, triple(ball.force.up))))
    lost = math.inf if fall is None else fall + _FALL_TIME
    duration = max(flight_time(movers, now, path, ball.radius, min(limit, lost)), SHORTEST_LEG)
    leg = Leg(path.lasting(duration), np.array(state.spin), is_bounce=is_bounce, is_airborne=True)
    template = "Nothing is below it to land on; it stops after {seconds} s more."
    note = Note("cut_short", template, seconds=_FALL_TIME) if duration >= lost else None
    return Step(leg, MotionState(*path.state(duration), state.spin), is_bounce, note=note)


def skimming(ball: Ball, velocity: Triple, walls: Sequence[Triple]) -> Triple:
    """Return a velocity that just takes a falling ball off the walls that it is against."""
    for normal in walls:
        pressure = -dot(triple(ball.force.acceleration(np.array(velocity))), normal)
        velocity = plus(velocity, normal, skim_speed(pressure))
    return velocity


def skim_speed(pressure: float) -> float:
    """Return the speed of an unseen hop against an acceleration."""
    return math.sqrt(2 * SKIM * max(pressure, 1e-7))
