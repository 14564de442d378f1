"""Bring a hull to its target so that it arrives just short of what is solid there."""

import numpy as np

from ...collision.ball.clear_centre import is_buried
from ...maths import quaternions
from ...maths.vectors import Array, length, triple, unit
from ...motion.segments import SpunArc
from ..arrival import lift_on_arrival, movers_from
from ..first_arc import ArcSolver
from .hull_landing import GAP

_MOST_LIFTS = 6


def clear_of_surfaces(solver: ArcSolver, first: SpunArc) -> SpunArc:
    """Aim again so that it arrives just short of the surface that the target may lie on."""
    lift: Array = np.zeros(3)
    frame = solver.arrivals.frames(first.path.duration)
    target = triple(solver.target.point(first.path.duration))
    if is_buried(movers_from(solver, frame).at(0.0, target, solver.radius), target, solver.radius):
        # From inside a board, the nearest surface is no guide. Its bounding ball finds the way out.
        lift = lift_on_arrival(solver, first.path, frame)
        first = solver.solve(solver.target.shifted(lift))
    for _ in range(_MOST_LIFTS):
        depth, normal = _depth_on_arrival(solver, first, lift)
        if depth < GAP / 2 and (depth > -GAP or not lift.any()):
            break
        lift = lift + depth * normal
        first = solver.solve(solver.target.shifted(lift))
    return first


def _depth_on_arrival(solver: ArcSolver, first: SpunArc, lift: Array) -> tuple[float, Array]:
    """Return how far it must move to be clear of the nearest surface, and that one's normal."""
    shape, arc, time = solver.release.shape, first.path, first.path.duration
    velocity, frame = arc.velocity_at(time), solver.arrivals.frames(time)
    # Seen from its way in, so that a target on a surface is on the near side of it.
    viewpoint = solver.target.point(time) + lift - unit(velocity) * 0.02 * shape.radius
    reach = shape.radius + length(arc.position(time) - viewpoint)
    eye = triple(viewpoint)
    near = movers_from(solver, frame).at(0.0, eye, reach).around(eye, reach)
    if not near:
        return 0.0, np.zeros(3)
    distance, offset, _facet = near[0]
    normal = unit(np.array(offset) if distance else -velocity)
    # A spinning corner may touch a moment before the arrival.
    times = time - np.linspace(0, min(time / 3, 2 * shape.radius / (length(velocity) or 1.0)), 24)
    normals = quaternions.unrotate(first.rotation(times), normal)
    lowest = shape.extent(normals)[0] - normals @ shape.centre
    heights = (arc.position(times) - viewpoint) @ normal + distance + lowest
    return GAP - float(heights.min()), normal
