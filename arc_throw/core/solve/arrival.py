"""The arrival of something that bounces: what is solid there, and how it goes on."""

import numpy as np

from ..collision.ball.clear_centre import centre_on_arrival
from ..collision.bodies import Surroundings
from ..collision.movers import Movers
from ..maths.float_vectors import plus, scaled
from ..maths.vectors import Array, length, triple, unit
from ..motion.flight import Flight
from ..motion.paths.forces import Path
from ..motion.sampled import Spline
from ..motion.segments import MotionState, end_state
from .first_arc import ArcSolver

_GLANCE = 1 / 16  # frames over which a target's velocity is measured


def solids(solver: ArcSolver, frame: float) -> Surroundings:
    """Return what it bounces on from the arrival on. A target that absorbs lets it through."""
    geometry = solver.geometry(frame)
    return geometry.without(lambda body: body.is_target) if solver.settings.absorb else geometry


def movers_from(solver: ArcSolver, frame: float) -> Movers:
    """Return what it bounces on from the arrival on, as that moves, timed from the frame."""
    return Movers(solids(solver, frame), solver.clock.starting(frame))


def onward_state(flight: Flight, solver: ArcSolver) -> MotionState:
    """Return the motion that is left once the target has taken its share."""
    state, share = end_state(flight.segments[-1]), solver.settings.absorb
    if not share:
        return state
    carried = triple(_target_velocity(solver, flight.land_frame))
    velocity = plus(scaled(state.velocity, 1 - share), carried, share)
    return MotionState(state.position, velocity, scaled(state.spin, 1 - share))


def lift_on_arrival(solver: ArcSolver, last: Path | Spline, frame: float) -> Array:
    """Return the move that takes a ball at the end of a path clear of all that is solid then."""
    end, velocity = last.position(last.duration), last.velocity_at(last.duration)
    movers = movers_from(solver, frame)
    if movers.near(0.0, triple(end), solver.radius):
        relative = velocity - _target_velocity(solver, frame)
        velocity = relative if length(relative) > 1e-6 else velocity
    geometry = movers.at(0.0, triple(end), 10 * solver.radius)
    target = solver.target.destination.matrix_at(frame)[:3, 3]
    up = solver.world.up
    return centre_on_arrival(geometry, target, end, solver.radius, -unit(velocity), up) - end


def _target_velocity(solver: ArcSolver, frame: float) -> Array:
    target = solver.target.destination
    if not target.moves:
        return np.zeros(3)
    before, after = (target.matrix_at(frame + side * _GLANCE)[:3, 3] for side in (-1, 1))
    return np.asarray((after - before) / (2 * _GLANCE * solver.clock.frame_time))
