"""Pieces that are blown away from a point, and tumble to rest in one simulation."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...collision.engine import Start
from ...errors import ThrowError
from ...maths import quaternions
from ...maths.vectors import Array, length, lengths, triple, unit
from ...motion.flight import Flight
from ...motion.paths.parabola import Arc
from ...motion.sampled import spins_between
from ...motion.segments import SpunArc
from ...motion.situation import Destination, Release, World
from ...motion.spins.spin import SampledSpin, Tumble
from ...motion.takes import Landing, Take
from ...notes import Note
from ...settings.declarations import Settings
from ..first_arc import ArcSolver
from ..landings.hull_landing import HullLanding, as_stored
from ..landings.surroundings import colliders_in

_RIM_SPEED = 0.35  # of the launch speed
_FASTEST_SPIN = 0.08  # turns in a frame
_LONGEST = 15.0  # seconds
_NUDGE = 0.1  # of gravity; any less does not end the free flight
_PREVIEWED = 0.4  # seconds


def launched(settings: Settings, world: World, release: Release, blast: Destination) -> Settings:
    """Return the settings of a throw with no target, straight away from the blast."""
    away = release.origin + release.shape.centre - blast.matrix_at(release.frame)[:3, 3]
    direction = unit(away) if length(away) > 1e-6 else world.up
    return replace(settings, speed=None, velocity=triple(direction * (settings.speed or 0.0)))


def is_simulated_together(settings: Settings) -> bool:
    """Tell whether the pieces meet each other. If not, each is let go by itself."""
    return (
        settings.ending == "BOUNCE"
        and settings.spin in ("NONE", "TUMBLE")
        and (settings.spin_axis, settings.land_rotation) == ("AUTO", "ANY")
        and settings.shape != "BALL"
        and settings.terminal_speed is None
        and not settings.whole_frames
    )


class Fragment(HullLanding):
    """One piece. Its take starts at the release, as a neighbour may knock it at once."""

    bluntness = 4.0  # pieces jostle all the time, and a sharp key for each knock is only clutter

    def __init__(self, solver: ArcSolver, swirl: Array) -> None:
        """`swirl` is the axis of its spin, and its length a factor on the rate."""
        if not solver.force.gravity:
            text = "Without gravity nothing lands; turn it on, or give the burst a Land Frame."
            raise ThrowError(Note("no_gravity", text))
        super().__init__(solver, solver.geometry(solver.release.frame), solver.force.gravity)
        settings, clock, gravity = self.settings, solver.clock, solver.force.gravity
        velocity = np.array(settings.velocity) * solver.factor
        fastest = math.tau * _FASTEST_SPIN / clock.frame_time
        rate = min(_RIM_SPEED * length(velocity) / self.shape.radius, fastest) * length(swirl)
        if settings.turns is not None or settings.spin == "NONE":
            rate = math.tau * (settings.turns or 0.0)
        self.start = Start(solver.start, velocity, quaternions.IDENTITY, rate * unit(swirl))
        self._free = Arc(solver.start, velocity, self.up, gravity, clock.frame_time / 8)
        self._first_instant = self._flight_on(self._free)

    def _flight_on(self, arc: Arc) -> Flight:
        spin = Tumble(unit(self.start.spin), length(self.start.spin) * arc.duration, arc.duration)
        return self.solver.flight(SpunArc(arc, spin))

    def fitting(self) -> Landing | None:
        """Return its stored landing, if that was made for the same inputs."""
        return self.stored(self._first_instant)

    def landing_of(self, take: Take) -> Landing:
        take = as_stored(take)
        return Landing(take, self.inputs(self._first_instant, take))

    def flight(self) -> Flight:
        landing = self.fitting() or (simulate([self])[0] if self.engine else None)
        if landing is None:
            duration = max(2 * float(self._free.lasting(math.inf).apex_time), _PREVIEWED)
            return self.landed(self._flight_on(self._free.lasting(duration)), None)
        take = landing.take
        free = self._free_steps(take)
        times, rotations = take.step * np.arange(free + 1), take.rotations[: free + 1]
        ends = self.start.position, take.positions[free]
        arc = Arc.through(*ends, self.up, self._free.gravity, times[-1])
        turns = float(lengths(spins_between(rotations, 1.0)).sum()) / math.tau
        flight = self.solver.flight(SpunArc(arc, SampledSpin(times, rotations, turns)))
        return self.landed(flight, landing, free)

    def _free_steps(self, take: Take) -> int:
        """Return how many steps it flies before anything touches it."""
        pushes = np.diff(take.positions, 2, axis=0) / take.step**2 - self.gravity
        touched = np.flatnonzero(lengths(pushes) > _NUDGE * length(self.gravity) + 0.1)
        fewest = math.ceil(self._free.duration / take.step)
        steps = touched[0] + 1 if len(touched) else len(pushes)
        return int(min(max(steps, fewest), len(take.positions) - 2))


def simulate(fragments: Sequence[Fragment]) -> list[Landing]:
    """Return a landing for each, from one simulation in which they also hit each other."""
    first = min(fragments, key=lambda each: each.solver.release.frame)
    assert first.engine
    clock, gravity, starts = first.solver.clock, length(first.gravity), [f.start for f in fragments]
    hulls = [fragment.hull for fragment in fragments]
    delays = clock.seconds(np.array([fragment.solver.release.frame for fragment in fragments]))
    points = np.array([start.position for start in starts])
    fastest = max(length(start.velocity) for start in starts)
    around = np.vstack([points, first.world.boxes.reshape(-1, 3)]) @ first.up
    fall = float((points @ first.up).max() - around.min())
    reach = 3 * fastest * (fastest / gravity + math.sqrt(2 * fall / gravity)) + fall
    reach += 10 * max(hull.radius for hull in hulls)
    region = np.array([points.min(axis=0) - reach, points.max(axis=0) + reach])
    seconds = float(delays.max()) + _LONGEST
    colliders = list(colliders_in(first.world, region, clock.frames, seconds))
    typical = sorted(hulls, key=lambda hull: hull.radius)[len(hulls) // 2]
    stage = first.stage(colliders, region, seconds)._replace(hull=typical)
    takes = first.engine.burst(stage, hulls, starts, delays)
    return [fragment.landing_of(take) for fragment, take in zip(fragments, takes, strict=True)]
