"""What both kinds of hull landing share: reusing a stored take, and making it part of a flight."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...collision.bodies import Surroundings
from ...collision.engine import Collider, Stage, Start
from ...collision.hull import Hull
from ...maths.vectors import Array
from ...motion.flight import Flight
from ...motion.sampled import sampled_segments
from ...motion.segments import end_state
from ...motion.takes import Landing, Take
from ...notes import Note
from ..arcs.refusals import require_gravity
from ..first_arc import ArcSolver
from .surroundings import FramesAt, nearness_along

GAP = 3e-4  # from the surface on arrival, which is more than the engine's margins
LONGEST = 30.0  # seconds

_UNCHANGED = 5e-5  # as for a stale throw
_FASTEST_TUMBLE = 0.2  # turns in a frame; faster is a flicker to the eye, and takes many keys
_PROBE_REACH = 1.5  # radii
_CUT_SHORT = {
    "left": "Nothing is below it to land on; it stops after {seconds} s.",
    "moving": "It is still moving after {seconds} s, and stops.",
}


class HullLanding:
    """The base of a free tumble and of the search for a mark, which each make a take."""

    bluntness = 1.0

    def __init__(self, solver: ArcSolver, world: Surroundings, gravity: float) -> None:
        require_gravity(solver.settings, gravity)
        self.solver, self.settings, self.world = solver, solver.settings, world
        self.up, self.gravity = solver.world.up, -gravity * solver.world.up
        self.engine, self.shape = solver.landings.engine, solver.release.shape
        self.random = np.random.default_rng(solver.settings.take)

    @cached_property
    def hull(self) -> Hull:
        assert self.engine
        return self.engine.hull_of(self.solver.release)

    def stage(self, colliders: list[Collider], region: Array, seconds: float) -> Stage:
        settings = self.settings
        surface = settings.bounciness, settings.friction, settings.rolling_resistance
        fastest = math.tau * _FASTEST_TUMBLE / self.solver.clock.frame_time
        return Stage(self.hull, colliders, region, self.gravity, *surface, fastest, seconds)

    def inputs(self, flight: Flight, take: Take) -> Array:
        """Return the figures that a take depends on, given the flight that was first aimed."""
        settings, shape, start = self.settings, self.shape, arrival_of(flight)
        surface = settings.bounciness, settings.friction, settings.rolling_resistance
        reach = _PROBE_REACH * shape.radius
        nearness = nearness_along(self.world, take, reach, frames_from(flight))
        body = [*shape.spread.ravel() / shape.radius, *np.ravel(shape.extent(np.eye(3)))]
        return np.hstack([*start, self.gravity, body, surface, settings.take, nearness])

    def stored(self, flight: Flight) -> Landing | None:
        """Return the stored landing, if it was made for these same inputs."""
        landing = self.solver.landings.stored
        if landing is None:
            return None
        now, then = self.inputs(flight, landing.take), landing.inputs
        is_same = len(now) == len(then) and np.allclose(now, then, rtol=1e-6, atol=_UNCHANGED)
        return landing if is_same else None

    def landed(self, flight: Flight, landing: Landing | None, first: int = 0) -> Flight:
        """Return the flight with the landing, from its `first` step, after its arrival."""
        if landing is None:
            return replace(flight, is_unfinished=True)
        take, start = landing.take, arrival_of(flight)
        positions = take.positions[first:] + (start.position - take.positions[first])
        arriving, lever = np.r_[start.velocity, start.spin], self.shape.radius / 2
        poses = take.step, positions, take.rotations[first:]
        segments = sampled_segments(*poses, arriving, self.gravity, lever, self.bluntness)
        notes = list(landing.notes)
        if template := _CUT_SHORT.get(take.outcome):
            notes.append(Note("cut_short", template, seconds=round(take.duration, 1)))
        return replace(flight.extended(segments, notes), landing=landing)


def frames_from(flight: Flight, elapsed: float = 0.0) -> FramesAt:
    """Return the frames of times that count from some seconds after the arrival."""
    return flight.clock.starting(flight.land_frame + elapsed / flight.clock.frame_time).frames


def frames_after(flight: Flight, frame: float) -> Array:
    """Return the frame, and the whole ones after it in which a landing could still change."""
    last = min(flight.world.frame_range[1], flight.land_frame + LONGEST / flight.clock.frame_time)
    return np.r_[frame, np.arange(math.floor(frame) + 1, last + 1)]


def arrival_of(flight: Flight) -> Start:
    position, velocity, spin = map(np.array, end_state(flight.segments[-1]))
    return Start(position, velocity, flight.rotations(flight.end_frame), spin)


def as_stored(take: Take) -> Take:
    """Round a take as the file does, so that the first solve and all later ones agree."""
    first = take.positions[0]
    offsets, rotations = (a.astype(np.float32) for a in (take.positions - first, take.rotations))
    return take._replace(positions=first + offsets.astype(float), rotations=rotations.astype(float))
