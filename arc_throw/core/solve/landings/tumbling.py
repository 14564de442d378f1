"""Let a hull tumble over the set, from the arrival until it rests."""

import math

import numpy as np

from ...collision.engine import Start
from ...collision.movers import Movers
from ...maths import quaternions
from ...maths.vectors import Array, across, length, triple, unit
from ...motion.flight import Flight
from ...motion.sampled import spins_between
from ...motion.segments import MotionState, SpunArc
from ...motion.takes import Landing, Take
from ...notes import Note
from ..arrival import solids
from ..first_arc import ArcSolver
from .hull_landing import GAP, HullLanding, arrival_of, as_stored, frames_from
from .surroundings import colliders_in, unsteady_near

_LONGEST = 30.0  # seconds
_SHORTEST_RIDE = 5.0  # seconds on something that moves, however soon the scene ends
_FALL_TIME = 1.0  # seconds that it goes on falling once nothing is left below it
_LOOK_AHEAD = 0.5  # seconds of travel that one simulated region holds
_MOST_LIFTS = 6
_TAKE_SPIN = 0.06  # of its speed, by which the spin of other takes differs


class Tumbling(HullLanding):
    def extend(self, flight: Flight, state: MotionState) -> Flight:
        """`state` is that on arrival, less any speed that the target took."""
        start = arrival_of(flight)._replace(
            velocity=np.array(state.velocity), spin=np.array(state.spin)
        )
        more = np.r_[start.velocity, self.settings.take]
        landing = self.stored(flight, more)
        if landing is None and self.engine:
            take = as_stored(self._simulate(flight, start))
            landing = Landing(take, self.inputs(flight, take, more))
        flight = self.landed(flight, landing)
        template = '"{name}" deforms or is simulated, but is bounced on as if it stood still.'
        touched = unsteady_near(self.world, landing.take, self.shape.radius) if landing else []
        return flight.extended(notes=[Note("collider_moves", template, name=n) for n in touched])

    def _simulate(self, flight: Flight, start: Start) -> Take:
        """Run it region by region, so that only what is near is ever handed to the engine."""
        assert self.engine
        if self.settings.take:
            nudge = _TAKE_SPIN * length(start.velocity) / self.hull.radius
            start = start._replace(spin=start.spin + nudge * unit(self.random.normal(size=3)))
        radius, gravity = self.hull.radius, length(self.gravity)
        lowest = float((self.world.boxes * self.up).min(axis=1).sum(axis=1).min(initial=math.inf))
        clock, parts, elapsed = flight.clock, list[Take](), 0.0
        ride = clock.seconds(flight.world.frame_range[1]) - clock.seconds(flight.land_frame)
        while True:
            region, seconds = self._region_ahead(start), _LONGEST - elapsed
            # It may overshoot by a few steps before that is noticed.
            overshoot = 2 * radius + 0.05 * (length(start.velocity) + gravity * _LOOK_AHEAD)
            around = region + np.array([[-overshoot], [overshoot]])
            followed = min(seconds, max(ride, _SHORTEST_RIDE) - elapsed)
            colliders = list(
                colliders_in(self.world, around, frames_from(flight, elapsed), followed)
            )
            is_below_all = start.position @ self.up < lowest - radius
            if is_lost := is_below_all and start.velocity @ self.up <= 0:
                seconds, region = _FALL_TIME, region + np.array([[-np.inf], [np.inf]])
            elif any(collider.motion for collider in colliders):
                seconds = followed
            ((_, part),) = self.engine.run(self.stage(colliders, region, seconds), [start])
            parts.append(part)
            elapsed += part.duration
            if is_lost or part.outcome != "left":
                return _joined(parts, "left" if is_lost else part.outcome)
            start = self._last_state(part)

    def _region_ahead(self, start: Start) -> Array:
        """Return a box around where it would go in the next moments, if it fell or bounced."""
        way, fall = start.velocity * _LOOK_AHEAD, self.gravity * _LOOK_AHEAD**2 / 2
        level = across(way, self.up)
        ends = start.position + np.array([0 * way, way + fall, level + (level - way) / 2])
        margin = 2 * self.hull.radius + length(way) / 5 + length(fall) / 6
        return np.array([ends.min(axis=0) - margin, ends.max(axis=0) + margin])

    def _last_state(self, take: Take) -> Start:
        before, last = take.positions[-2:]
        velocity = (last - before) / take.step + self.gravity * take.step / 2
        return Start(
            last, velocity, take.rotations[-1], spins_between(take.rotations[-2:], take.step)[0]
        )


def _joined(parts: list[Take], outcome: str) -> Take:
    first = parts[0]
    positions = np.vstack([first.positions[:1], *(part.positions[1:] for part in parts)])
    rotations = np.vstack([first.rotations[:1], *(part.rotations[1:] for part in parts)])
    return Take(first.step, positions, rotations, outcome)


def clear_of_surfaces(solver: ArcSolver, first: SpunArc) -> SpunArc:
    """Aim again so that it arrives just short of the surface that the target may lie on."""
    lift = np.zeros(3)
    for _ in range(_MOST_LIFTS):
        depth, normal = _depth_on_arrival(solver, first, lift)
        if depth < GAP / 2 and (depth > -GAP or not lift.any()):
            break
        lift = lift + depth * normal
        first = solver.solve(solver.target.shifted(lift))
    return first


def _depth_on_arrival(solver: ArcSolver, first: SpunArc, lift: Array) -> tuple[float, Array]:
    """Return how far it lacks of being clear of the nearest surface, and that one's normal."""
    shape, arc, time = solver.release.shape, first.path, first.path.duration
    velocity, frame = arc.velocity_at(time), solver.clock.frames(time)
    # Seen from its way in, so that a target on a surface is on the near side of it.
    viewpoint = solver.target.point(time) + lift - unit(velocity) * 0.02 * shape.radius
    reach = shape.radius + length(arc.position(time) - viewpoint)
    movers = Movers(solids(solver, frame), solver.clock.starting(frame))
    near = movers.at(0.0, triple(viewpoint), reach).around(triple(viewpoint), reach)
    if not near:
        return 0.0, np.zeros(3)
    distance, offset, _facet = near[0]
    normal = unit(np.array(offset) if distance else -velocity)
    # A spinning corner may touch a moment before the arrival.
    times = time - np.linspace(0, min(time / 3, 2 * shape.radius / (length(velocity) or 1.0)), 24)
    normals = quaternions.rotate(quaternions.conjugate(first.rotation(times)), normal)
    lowest = shape.extent(normals)[0] - normals @ shape.centre
    heights = (arc.position(times) - viewpoint) @ normal + distance + lowest
    return GAP - float(heights.min()), normal
