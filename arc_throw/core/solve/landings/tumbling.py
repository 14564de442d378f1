"""Let a hull tumble over the set, from the arrival until it rests."""

import numpy as np

from ...collision.bodies import lowest_level
from ...collision.engine import Start
from ...collision.movers import unfollowed_note
from ...maths.vectors import Array, across, length, unit
from ...motion.flight import Flight
from ...motion.sampled import spins_between
from ...motion.takes import Landing, Take
from ..arrival import onward_state, solids
from ..first_arc import ArcSolver
from .hull_landing import LONGEST, HullLanding, arrival_of, as_stored, frames_after, frames_from
from .surroundings import colliders_in, disturbed_frames, unsteady_near

_SHORTEST_RIDE = 5.0  # seconds on something that moves, however soon the scene ends
_FALL_TIME = 1.0  # seconds that it goes on falling once nothing is left below it
_LOOK_AHEAD = 0.5  # seconds of travel that one simulated region holds
_UNMOVED = 1e-3
_TAKE_SPIN = 0.06  # of its speed, by which the spin of other takes differs


class Tumbling(HullLanding):
    def __init__(self, solver: ArcSolver, flight: Flight) -> None:
        """`flight` ends on the arrival."""
        super().__init__(solver, solids(solver, flight.land_frame), flight.arc.gravity)
        _, velocity, spin = map(np.array, onward_state(flight, solver))
        self._flight = flight
        self._start = arrival_of(flight)._replace(velocity=velocity, spin=spin)
        self._air = flight.arc.force if self.settings.terminal_speed else None

    def inputs(self, flight: Flight, take: Take) -> Array:
        velocity, pushes = self._start.velocity, self._pushes(take)
        pull = flight.arc.force.acceleration(velocity)
        return np.hstack([super().inputs(flight, take), velocity, pull, pushes[:1]])

    def flight(self) -> Flight:
        flight = self._flight
        landing = self.stored(flight)
        if landing is None and self.engine:
            take = as_stored(self._simulate())
            landing = Landing(take, self.inputs(flight, take))
        flight = self.landed(flight, landing)
        touched = unsteady_near(self.world, landing.take, self.shape.radius) if landing else []
        return flight.extended(notes=list(map(unfollowed_note, touched)))

    def _simulate(self) -> Take:
        """Return the take in which it comes to rest, and goes on if something later moves it."""
        start = self._start
        if self.settings.take:
            nudge = _TAKE_SPIN * length(start.velocity) / self.hull.radius
            start = start._replace(spin=start.spin + nudge * unit(self.random.normal(size=3)))
        take = self._until_rest(start, 0.0, 0.0)
        if take.outcome != "rests" or not len(pushes := self._pushes(take)):
            return take
        waiting = _held(take, int((pushes[0] - take.duration) / take.step))
        resting = Start(take.positions[-1], np.zeros(3), take.rotations[-1], np.zeros(3))
        last = pushes[-1] + self._flight.clock.frame_time
        pushed = self._until_rest(resting, take.duration + waiting.duration, last)
        swing = 2 * self.hull.radius * np.ptp(pushed.rotations, axis=0).max()
        if np.ptp(pushed.positions, axis=0).max() + swing < _UNMOVED:
            return take
        return _joined([take, waiting, pushed], pushed.outcome)

    def _pushes(self, take: Take) -> Array:
        """Return the later times, from the arrival, at which something moves near its rest."""
        clock = self._flight.clock.starting(self._flight.land_frame)
        frames = frames_after(self._flight, clock.frames(take.duration))
        rest, radius = take.positions[-1], self.shape.radius
        return clock.seconds(disturbed_frames(self.world, rest, radius, frames))

    def _until_rest(self, start: Start, elapsed: float, last_push: float) -> Take:
        """Return the take until it rests, run region by region so that few triangles are used."""
        assert self.engine
        flight, radius, gravity = self._flight, self.hull.radius, length(self.gravity)
        lowest = lowest_level(self.world.boxes, self.up)
        clock, parts = flight.clock, list[Take]()
        ride = clock.seconds(flight.world.frame_range[1]) - clock.seconds(flight.land_frame)
        while True:
            region, seconds = self._region_ahead(start), LONGEST - elapsed
            # It may overshoot by a few steps before that is noticed.
            overshoot = 2 * radius + 0.05 * (length(start.velocity) + gravity * _LOOK_AHEAD)
            around = region + np.array([[-overshoot], [overshoot]])
            followed = min(seconds, max(ride, _SHORTEST_RIDE) - elapsed)
            frames_at = frames_from(flight, elapsed)
            colliders = list(colliders_in(self.world, around, frames_at, followed))
            is_below_all = start.position @ self.up < lowest - radius
            if is_lost := is_below_all and start.velocity @ self.up <= 0:
                seconds, region = _FALL_TIME, region + np.array([[-np.inf], [np.inf]])
            elif any(collider.motion for collider in colliders):
                seconds = followed
            stage = self.stage(colliders, region, seconds)
            stage = stage._replace(air=self._air, restless_until=max(last_push - elapsed, 0.0))
            ((_, part),) = self.engine.run(stage, [start])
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
        (spin,) = spins_between(take.rotations[-2:], take.step)
        return Start(last, velocity, take.rotations[-1], spin)


def _held(take: Take, steps: int) -> Take:
    """Return the take's last pose, held for so many steps."""
    positions, rotations = (np.tile(part[-1], (steps + 1, 1)) for part in take[1:3])
    return take._replace(positions=positions, rotations=rotations)


def _joined(parts: list[Take], outcome: str) -> Take:
    first = parts[0]
    positions = np.vstack([first.positions[:1], *(part.positions[1:] for part in parts)])
    rotations = np.vstack([first.rotations[:1], *(part.rotations[1:] for part in parts)])
    return Take(first.step, positions, rotations, outcome)
