"""Bounce and roll a ball through the scene's geometry until it rests."""

import math
from collections.abc import Sequence

import numpy as np

from ..maths.float_vectors import dot, length, minus, plus, scaled
from ..maths.vectors import Array, Triple, triple, unit
from ..motion.flight import Flight
from ..motion.segments import Leg
from ..notes import figure
from ..settings.declarations import MAX_BOUNCES
from .ball import Ball, Motion
from .ball_sweep import flight_time, rolling_time, touching
from .bodies import Surroundings
from .supports import deflected, freedom_under
from .triangles import TOUCH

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
    ball: Ball, world: Surroundings, motion: Motion, time_limit: float
) -> tuple[list[Leg], str | None]:
    """Return the legs, and why they end if the ball has not come to rest."""
    legs: list[Leg] = []
    bounces, up = 0, triple(ball.up)
    # The lowest corner of a box along any direction.
    depths = np.minimum(world.boxes[:, 0] * ball.up, world.boxes[:, 1] * ball.up).sum(axis=1)
    lowest = float(depths.min(initial=np.inf)) - ball.radius
    while len(legs) < _MOST_LEGS:
        touches = touching(world, motion.position, ball.radius)
        motion, is_bounce = _after_impacts(ball, motion, [touch.normal for touch in touches])
        bounces += is_bounce
        if bounces > MAX_BOUNCES:
            return legs, f"It is still bouncing at the limit of {MAX_BOUNCES} bounces, and stops."
        motion = _settled(ball, motion, [touch.normal for touch in touches])
        resting = [touch for touch in touches if dot(motion.velocity, touch.normal) < 1e-6]
        normals = [touch.normal for touch in resting]
        freedom = freedom_under(ball.weight, normals)

        if freedom.bearing:
            roll = ball.roll(motion, freedom, normals)
            if roll is None:
                return legs, None
            limit = min(time_limit, roll.duration)
            duration = rolling_time(world, roll.cubic, ball.radius, limit, resting)
            duration = max(duration, _SHORTEST_LEG)
            legs.append(roll.leg(duration, is_bounce))
            motion = roll.motion_at(duration)
        else:
            path = ball.fly(motion.position, _skimming(ball, motion, normals))
            fall = path.time_down_to(min(lowest, dot(motion.position, up)))
            lost = math.inf if fall is None else fall + _FALL_TIME
            duration = flight_time(world, path, ball.radius, min(time_limit, lost))
            duration = max(duration, _SHORTEST_LEG)
            legs.append(Leg(path.lasting(duration), np.array(motion.spin), is_bounce=is_bounce))
            motion = Motion(*path.state(duration), motion.spin)
            if duration >= lost:
                why = f"Nothing is below it to land on; it stops after {figure(_FALL_TIME)} s more."
                return legs, why
        time_limit -= duration
        if time_limit <= _SHORTEST_LEG:
            return legs, "It is still moving at the limit of a throw's length, and stops."
    return legs, f"It is still rattling after {_MOST_LEGS:,} contacts, and stops."


def _skimming(ball: Ball, motion: Motion, walls: Sequence[Triple]) -> Triple:
    """Return a velocity that just takes a falling ball off the walls that it is against."""
    velocity = motion.velocity
    for normal in walls:
        pressure = -dot(triple(ball.fly(motion.position, velocity).acceleration), normal)
        velocity = plus(velocity, normal, math.sqrt(2 * _SKIM * max(pressure, 1e-7)))
    return velocity


def _after_impacts(ball: Ball, motion: Motion, normals: list[Triple]) -> tuple[Motion, bool]:
    """Resolve impacts until none is left. Also tell whether any was a real knock."""
    is_bounce = False
    for _ in range(8):
        # Surfaces that it meets together act as one, so that a groove favours neither side.
        push = minus(deflected(motion.velocity, normals), motion.velocity)
        if (speed := length(push)) <= 1e-9:
            return motion, is_bounce
        motion = ball.impact(motion, scaled(push, 1 / speed))
        is_bounce |= ball.rebounds(speed) or speed > 0.1
    # Wedged between surfaces, it keeps only the speed that none of them is in the way of.
    return motion._replace(velocity=deflected(motion.velocity, normals)), is_bounce


def _settled(ball: Ball, motion: Motion, normals: list[Triple]) -> Motion:
    """Drop a wobble that is too slow to end a touch; a groove would pass it to and fro for ever."""
    if len(normals) < 2:
        return motion
    freedom = freedom_under(ball.weight, normals)
    velocity = deflected(freedom.allowed(motion.velocity), freedom.walls(normals))
    is_wobble = length(minus(velocity, motion.velocity)) ** 2 < 2 * ball.gravity * TOUCH
    return motion._replace(velocity=velocity) if is_wobble else motion


def restless_supports(flight: Flight, world: Surroundings, radius: float) -> list[str]:
    """Name the bodies that the ball touches at a time when they are not where they were read."""
    restless = [index for index, body in enumerate(world.bodies) if body.motion or body.is_unsteady]
    if not restless:
        return []
    frames = flight.joints[1:][:: 1 + len(flight.joints) // 40]
    moments = list(zip(frames.tolist(), flight.positions(frames).tolist(), strict=True))
    names, reach = [], radius + 1e-3
    for index in restless:
        body = world.bodies[index]
        for frame, centre in moments:
            if (
                world.box_distance(index, centre) > reach
                or world.mesh(index).distance(centre) > reach
            ):
                continue
            if not body.motion or length(body.motion(frame)[:3] @ [*centre, 1] - centre) > 1e-3:
                names.append(body.name)
                break
    return names
