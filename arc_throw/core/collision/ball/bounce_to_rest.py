"""Bounce and roll a ball through the scene's geometry until it rests."""

import math
from collections.abc import Sequence

import numpy as np

from ...maths.float_vectors import dot, length, minus, plus, scaled
from ...maths.vectors import Array, Triple, triple, unit
from ...motion.segments import Leg, MotionState
from ...notes import Note
from ...settings.declarations import MAX_BOUNCES
from ..bodies import Surroundings
from ..triangles import TOUCH
from .dynamics import Ball
from .supports import deflected, support_under
from .sweep import flight_time, rolling_time, touching

_MOST_LEGS = 3000
_SHORTEST_LEG = 1e-5  # seconds
_FALL_TIME = 1.0  # seconds that it goes on falling once nothing is left below it
_SKIM = 1e-4  # m; the height of the unseen hops in which wind presses it along a wall


def centre_on_arrival(
    world: Surroundings, target: Array, centre: Array, radius: float, whence: Array
) -> Array:
    """Return where the ball arrives, clear of the surface that the target may lie on."""
    if math.dist(centre, target) > 1e-3 * radius:
        # With its origin on the target, the centre may be on the far side of that surface.
        outside = np.array(_lifted_clear(world, triple(target), radius, triple(whence)))
        normal = unit(outside - target)
        if (centre - target) @ normal < 0:
            centre = centre + normal * ((outside - centre) @ normal)
    return np.array(_lifted_clear(world, triple(centre), radius, triple(whence)))


def _lifted_clear(world: Surroundings, centre: Triple, radius: float, whence: Triple) -> Triple:
    """Return the nearest centre at which the ball is not sunk into anything.

    A centre that lies on a surface leaves it on the side of `whence`, a unit vector.
    """
    if world.free_distance(centre, radius) < 1e-3 * radius:
        touches = touching(world, plus(centre, whence, 0.01 * radius), radius)
        centre = plus(centre, touches[0].normal if touches else whence, 0.01 * radius)
    for _ in range(20):
        touches = touching(world, centre, radius)
        if not touches or touches[0].gap > -TOUCH / 4:
            break
        centre = plus(centre, touches[0].normal, -touches[0].gap)
    return centre


def bounce_to_rest(
    ball: Ball, world: Surroundings, state: MotionState, time_limit: float
) -> tuple[list[Leg], list[Note]]:
    """Return the legs, and a warning if the ball has not come to rest."""
    legs: list[Leg] = []
    bounces, up = 0, triple(ball.force.up)
    # The lowest corner of a box along any direction.
    depths = (world.boxes * ball.force.up).min(axis=1).sum(axis=1)
    lowest = float(depths.min(initial=np.inf)) - ball.radius
    while len(legs) < _MOST_LEGS:
        touches = touching(world, state.position, ball.radius)
        normals = [touch.normal for touch in touches]
        state, is_bounce = _after_impacts(ball, state, normals)
        bounces += is_bounce
        if bounces > MAX_BOUNCES:
            template = "It is still bouncing at the limit of {bounces} bounces, and stops."
            return legs, [Note("cut_short", template, bounces=MAX_BOUNCES)]
        state = _settled(ball, state, normals)
        resting = [touch for touch in touches if dot(state.velocity, touch.normal) < 1e-6]
        normals = [touch.normal for touch in resting]
        support = support_under(ball.weight, normals)

        if support.contacts:
            roll = ball.roll(state, support, normals)
            if roll is None:
                return legs, []
            limit = min(time_limit, roll.duration)
            duration = rolling_time(world, roll.cubic, ball.radius, limit, resting)
            duration = max(duration, _SHORTEST_LEG)
            legs.append(roll.leg(duration, is_bounce))
            state = roll.state_at(duration)
        else:
            path = ball.fly(state.position, _skimming(ball, state.velocity, normals))
            fall = path.time_down_to(min(lowest, dot(state.position, up)))
            lost = math.inf if fall is None else fall + _FALL_TIME
            duration = flight_time(world, path, ball.radius, min(time_limit, lost))
            duration = max(duration, _SHORTEST_LEG)
            legs.append(Leg(path.lasting(duration), np.array(state.spin), is_bounce=is_bounce))
            state = MotionState(*path.state(duration), state.spin)
            if duration >= lost:
                template = "Nothing is below it to land on; it stops after {seconds} s more."
                return legs, [Note("cut_short", template, seconds=_FALL_TIME)]
        time_limit -= duration
        if time_limit <= _SHORTEST_LEG:
            text = "It is still moving at the limit of a throw's length, and stops."
            return legs, [Note("cut_short", text)]
    template = "It is still rattling after {contacts:,} contacts, and stops."
    return legs, [Note("cut_short", template, contacts=_MOST_LEGS)]


def _skimming(ball: Ball, velocity: Triple, walls: Sequence[Triple]) -> Triple:
    """Return a velocity that just takes a falling ball off the walls that it is against."""
    for normal in walls:
        pressure = -dot(triple(ball.force.acceleration(np.array(velocity))), normal)
        velocity = plus(velocity, normal, math.sqrt(2 * _SKIM * max(pressure, 1e-7)))
    return velocity


def _after_impacts(
    ball: Ball, state: MotionState, normals: list[Triple]
) -> tuple[MotionState, bool]:
    """Resolve impacts until none is left. Also tell whether any counts as a bounce."""
    is_bounce = False
    for _ in range(8):
        # Surfaces that it meets together act as one, so that a groove favours neither side.
        push = minus(deflected(state.velocity, normals), state.velocity)
        if (speed := length(push)) <= 1e-9:
            return state, is_bounce
        state = ball.impact(state, scaled(push, 1 / speed))
        is_bounce |= ball.rebounds(speed) or speed > 0.1
    # Wedged between surfaces, it keeps only the speed that none of them is in the way of.
    return state._replace(velocity=deflected(state.velocity, normals)), is_bounce


def _settled(ball: Ball, state: MotionState, normals: list[Triple]) -> MotionState:
    """Drop a wobble that is too slow to end a touch; a groove would pass it to and fro for ever."""
    if len(normals) < 2:
        return state
    support = support_under(ball.weight, normals)
    velocity = deflected(support.allowed(state.velocity), support.walls(normals))
    is_wobble = length(minus(velocity, state.velocity)) ** 2 < 2 * ball.force.gravity * TOUCH
    return state._replace(velocity=velocity) if is_wobble else state
