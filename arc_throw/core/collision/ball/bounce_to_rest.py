"""Bounce and roll a ball through the scene's geometry until it rests."""

import math
from typing import NamedTuple

from ...maths.float_vectors import dot
from ...motion.segments import Leg, MotionState
from ...notes import Note
from ...settings.declarations import MAX_BOUNCES
from ..bodies import lowest_level
from ..movers import Movers
from .dynamics import Ball, Roll
from .impacts import after_impacts, settled
from .mover_contacts import touches_mover
from .on_movers import step_on_movers
from .steps import SHORTEST_LEG, Step, hop, skimming
from .supports import support_under
from .sweep import rolling_time, time_to_mover, touching

_MOST_CONTACTS = 3000


class Bounces(NamedTuple):
    legs: list[Leg]
    notes: list[Note]  # a warning if the ball has not come to rest
    meets_movers: bool


def bounce_to_rest(
    ball: Ball,
    movers: Movers,
    state: MotionState,
    time_limit: float,
    now: float = 0.0,
    last_bounce: int | None = None,
) -> Bounces:
    """Return the legs from a time of the movers' clock until nothing moves the ball any more.

    With `last_bounce`, stop after the leg that follows that many bounces.
    """
    legs: list[Leg] = []
    notes: list[Note] = []
    bounces = contacts = awake = 0
    meets_movers = False
    lowest = lowest_level(movers.boxes, ball.force.up) - ball.radius
    while not notes and bounces != last_bounce:
        left = time_limit - now
        if touches_mover(movers, now, state.position, ball.radius):
            step, meets_movers = step_on_movers(ball, movers, now, state, left, lowest), True
        else:
            step = _step(ball, movers, now, state, left, lowest)
        bounces += step.is_bounce
        if bounces > MAX_BOUNCES:
            template = "It is still bouncing at the limit of {bounces} bounces, and stops."
            notes.append(Note("cut_short", template, bounces=MAX_BOUNCES))
            break
        notes += filter(None, [step.note])
        if step.leg is None:
            break
        legs.append(step.leg)
        awake = awake if step.is_waiting else len(legs)
        state, now = step.state, now + step.leg.path.duration
        # A ride takes many steps without being a rattle, and the scene's end limits those.
        contacts += not step.goes_on or now > movers.end
        if not notes and time_limit - now <= SHORTEST_LEG:
            text = "It is still moving at the limit of a throw's length, and stops."
            notes += [] if step.is_waiting else [Note("cut_short", text)]
            break
        if not notes and contacts >= _MOST_CONTACTS:
            template = "It is still rattling after {contacts:,} contacts, and stops."
            notes.append(Note("cut_short", template, contacts=_MOST_CONTACTS))
    return Bounces(legs[:awake], notes, meets_movers)


def _step(
    ball: Ball, movers: Movers, now: float, state: MotionState, limit: float, lowest: float
) -> Step:
    """Return the step to the next contact, for a ball that touches nothing that moves."""
    touches = touching(movers.still, state.position, ball.radius)
    normals = [touch.normal for touch in touches]
    state, is_bounce = after_impacts(ball, state, normals)
    state = settled(ball, state, normals)
    resting = [touch for touch in touches if dot(state.velocity, touch.normal) < 1e-6]
    normals = [touch.normal for touch in resting]
    support = support_under(ball.weight, normals)
    if not support.contacts:
        state = state._replace(velocity=skimming(ball, state.velocity, normals))
        return hop(ball, movers, now, state, limit, lowest, is_bounce)

    roll = ball.roll(state, support, normals)
    is_waiting = roll is None
    if roll is None:
        roll = Roll.at_rest(state.position)
        duration = time_to_mover(movers, now, roll.cubic, ball.radius, min(limit, movers.end - now))
        if duration == math.inf:
            return Step(None, state, is_bounce)
    else:
        limit = min(limit, roll.duration)
        duration = rolling_time(movers.still, roll.cubic, ball.radius, limit, resting)
        duration = min(duration, time_to_mover(movers, now, roll.cubic, ball.radius, duration))
    duration = max(duration, SHORTEST_LEG)
    return Step(roll.leg(duration, is_bounce), roll.state_at(duration), is_bounce, is_waiting)
