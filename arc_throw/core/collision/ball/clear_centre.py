"""Where a ball's centre is when it arrives on a target that lies on, or in, something solid."""

import math

import numpy as np

from ...maths.float_vectors import plus
from ...maths.geometry import triangle_normals
from ...maths.roots import bisect
from ...maths.vectors import Array, Triple, triple, unit
from ..bodies import Mesh, Surroundings
from ..movers import is_followed
from ..triangles import TOUCH
from .sweep import touching

# Skewed, so that no ray runs along an edge of an upright box.
_RAYS = [triple(unit(side * axis + 0.07)) for axis in np.eye(3) for side in (1, -1)]
_THICKEST_SLAB = 8  # radii
_MOST_STRIDES = 200
_UP_PENALTY = 1.5  # the side that it comes from is taken, unless the way up is this much shorter


def centre_on_arrival(
    world: Surroundings, target: Array, centre: Array, radius: float, whence: Array, up: Array
) -> Array:
    """Return where the ball arrives, clear of the surface that the target may lie on.

    `whence` is the unit vector that points back along its way, as the target sees that.
    """
    if math.dist(centre, target) > 1e-3 * radius:
        # With its origin on the target, the centre may be on the far side of that surface.
        outside = _clear(world, target, radius, whence, up)
        normal = unit(outside - target)
        if (centre - target) @ normal < 0:
            centre = centre + normal * ((outside - centre) @ normal)
    return _clear(world, centre, radius, whence, up)


def _clear(world: Surroundings, centre: Array, radius: float, whence: Array, up: Array) -> Array:
    """Return a place near a centre where the ball is sunk into nothing."""
    start = triple(centre)
    lifted = _lifted_clear(world, start, radius, triple(whence))
    # From within a bat, the nearest way out may be on the side that faces away. With no radius,
    # only what moves counts.
    if not is_buried(world, start, 0.0) and _is_free(world, lifted, radius):
        return np.array(lifted)
    ways = [(triple(whence), 1.0), (triple(up), _UP_PENALTY)]
    if (back := _way_out(world, start, radius, triple(whence))) < math.inf:
        touches = touching(world, plus(start, triple(whence), back), radius, 0.01 * radius)
        ways += [(touch.normal, 1.0) for touch in touches[:1]]
    exits = [(_way_out(world, start, radius, way), penalty, way) for way, penalty in ways]
    distance, _, way = min(exits, key=lambda found: found[0] * found[1])
    return np.array(plus(start, way, distance) if distance < math.inf else lifted)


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


def _is_free(world: Surroundings, centre: Triple, radius: float, slack: float = TOUCH) -> bool:
    is_clear = world.free_distance(centre, radius) >= radius - slack
    return is_clear and not is_buried(world, centre, radius)


def _way_out(world: Surroundings, start: Triple, radius: float, way: Triple) -> float:
    """Return how far the ball must go in a direction to be free; inf if that is very far."""

    def is_free(distance: float) -> bool:
        return _is_free(world, plus(start, way, distance), radius, 1e-9)

    near = 0.0
    for _ in range(_MOST_STRIDES):
        far = near + max(radius / 4, near / 20)
        if is_free(far):
            return bisect(is_free, near, far, TOUCH / 4)
        near = far
    return math.inf


def is_buried(world: Surroundings, point: Triple, radius: float) -> bool:
    """Tell whether a point is within the target, something that moves, or a slab.

    Anything roomier that stands still may well be a room.
    """
    thickest = _THICKEST_SLAB * radius
    for index in world.in_box(point, point):
        body, mesh = world.bodies[index], world.mesh(index)
        is_solid = is_followed(body) or (body.is_target and radius > 0)
        if encloses(mesh, point) and (is_solid or _thickness(mesh, point) < thickest):
            return True
    return False


def _thickness(mesh: Mesh, point: Triple) -> float:
    distances = [(mesh.cast(point, ray) or (math.inf,))[0] for ray in _RAYS]
    return min(map(math.fsum, zip(distances[::2], distances[1::2], strict=True)))


def encloses(mesh: Mesh, point: Triple) -> bool:
    """Tell whether a point is within a solid: whichever way it looks, it sees a face's back."""
    for ray in _RAYS:
        if (hit := mesh.cast(point, ray)) is None:
            return False
        if triangle_normals(mesh.triangles[hit[1]]) @ ray < 0:
            return False
    return True
