"""A ball that touches something that moves.

Impacts are those on a still surface, as seen from the moving one.
"""

import math

from ...maths.float_vectors import cross, dot, minus, plus
from ...motion.segments import MotionState
from ...notes import Note, listed
from ..movers import Movers
from .dynamics import Ball
from .impacts import after_impacts
from .mover_contacts import MOVER_SLACK, SAME_SPEED, MoverContact, contacts_at
from .ride import Ride
from .steps import SKIM, Step, hop, skim_speed

_DEEPEST = 1e-3  # m; sunk deeper than this, it has no room or was jumped into


def step_on_movers(
    ball: Ball, movers: Movers, now: float, state: MotionState, limit: float, lowest: float
) -> Step:
    """Return the step to the next contact, or for as long as the surfaces move steadily."""
    contacts = contacts_at(movers, now, state.position, ball.radius)
    if min((contact.touch.gap for contact in contacts), default=0.0) < -_DEEPEST:
        return Step(None, state, False, note=_stuck(movers, now, state, contacts, ball.radius))
    # What little it has sunk in, as the motion is known only so well, must not add up.
    for contact in contacts:
        if contact.touch.gap < -SKIM / 10:
            lifted = plus(state.position, contact.normal, -contact.touch.gap)
            state = state._replace(position=lifted)
    state, is_bounce = _after_impacts(ball, state, contacts)
    if any(contact.parting(state.velocity) < -5 * SAME_SPEED for contact in contacts):
        return Step(None, state, False, note=_stuck(movers, now, state, contacts, ball.radius))

    wobble = math.sqrt(2 * ball.force.gravity * MOVER_SLACK)
    resting = [contact for contact in contacts if contact.parting(state.velocity) < wobble]
    carrier = max(resting, key=lambda contact: _load(ball, contact), default=None)
    if carrier and _load(ball, carrier) > 1e-6:
        ride = Ride(ball, movers, now, carrier, contacts, limit)
        if step := ride.step(state, resting, is_bounce):
            return step
    velocity = state.velocity
    for contact in resting:
        wanted = max(skim_speed(_load(ball, contact)), SAME_SPEED)
        velocity = plus(velocity, contact.normal, max(wanted - contact.parting(velocity), 0.0))
    return hop(ball, movers, now, state._replace(velocity=velocity), limit, lowest, is_bounce)


def _load(ball: Ball, contact: MoverContact) -> float:
    """Return the acceleration with which the ball and the surface press on each other."""
    return -dot(plus(ball.weight, contact.track.square, -2.0), contact.normal)


def _after_impacts(
    ball: Ball, state: MotionState, contacts: list[MoverContact]
) -> tuple[MotionState, bool]:
    is_bounce = False
    for _ in range(32):
        hit = min(contacts, key=lambda contact: contact.parting(state.velocity), default=None)
        if hit is None or hit.parting(state.velocity) > -1e-9:
            break
        surface = plus(hit.track.velocity, cross(hit.pose.spin, hit.normal), -ball.radius)
        normals = [c.normal for c in contacts if abs(c.parting(surface)) < SAME_SPEED]
        seen = state._replace(velocity=minus(state.velocity, surface))
        seen, bounces = after_impacts(ball, seen, normals)
        state = seen._replace(velocity=plus(seen.velocity, surface))
        is_bounce |= bounces
    return state, is_bounce


def _stuck(
    movers: Movers, now: float, state: MotionState, contacts: list[MoverContact], radius: float
) -> Note:
    names = dict.fromkeys(
        c.mover.body.name if c.mover else movers.still.nearest_name(state.position, 2 * radius)
        for c in contacts
    )
    deepest = min(contacts, key=lambda contact: contact.touch.gap)
    if deepest.mover and deepest.stretch.is_still and deepest.touch.gap < -_DEEPEST:
        kind, names = "jumped_into", dict.fromkeys([deepest.mover.body.name])
        template = (
            "{names} jumps into it on frame {frame}, and it stops; give that an interpolation "
            "other than Constant, or leave it out of the Colliders collection."
        )
    else:
        kind = "squeezed"
        template = (
            "It is squeezed by {names} on frame {frame}, and stops; leave it more room, or leave "
            "what moves out of the Colliders collection."
        )
    frame = round(movers.clock.frames(now))
    return Note(kind, template, names=listed(f'"{name}"' for name in names), frame=frame)
