"""Let a hull tumble over the set, from the arrival until it rests."""

import math

import numpy as np

from ...collision.bodies import Surroundings
from ...collision.engine import Start
from ...maths import quaternions
from ...maths.vectors import length, triple, unit
from ...motion.flight import Flight
from ...motion.sampled import spins_between
from ...motion.segments import SpunArc
from ...motion.takes import Landing, Take
from ..first_arc import ArcSolver
from .hull_landing import GAP, HullLanding, as_stored
from .surroundings import colliders_in

_LONGEST = 30.0  # seconds
_SHORTEST_RIDE = 5.0  # seconds on something that moves, however soon the scene ends
_FALL_TIME = 1.0  # seconds that it goes on falling once nothing is left below it
_LOOK_AHEAD = 0.7  # seconds of travel that one simulated region holds
_TAKE_SPIN = 0.06  # of its speed, by which the spin of other takes differs


class Tumbling(HullLanding):
    def extend(self, flight: Flight, start: Start) -> Flight:
        """`start` is the state on arrival, less any speed that the target took."""
        more = np.r_[start.velocity, self.settings.take]
        landing = self.stored(flight, more)
        if landing is None and self.engine:
            take = as_stored(self._simulate(flight, start))
            landing = Landing(take, self.inputs(flight, take, more))
        return self.landed(flight, landing)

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
            speed = length(start.velocity)
            reach = 3 * radius + speed * _LOOK_AHEAD + gravity * _LOOK_AHEAD**2 / 4
            region = start.position + np.array([[-reach], [reach]])
            first_frame, seconds = (
                flight.land_frame + elapsed / clock.frame_time,
                _LONGEST - elapsed,
            )
            colliders = list(
                colliders_in(
                    self.world,
                    region + np.array([[-2 * radius], [2 * radius]]),
                    lambda time, first=first_frame: first + time / clock.frame_time,  # type: ignore[misc]
                    min(seconds, max(ride - elapsed, _SHORTEST_RIDE)),
                )
            )
            is_below_all = start.position @ self.up < lowest - radius
            if is_lost := is_below_all and start.velocity @ self.up <= 0:
                seconds, region = _FALL_TIME, region + np.array([[-np.inf], [np.inf]])
            elif any(collider.motion for collider in colliders):
                seconds = min(seconds, max(ride, _SHORTEST_RIDE) - elapsed)
            ((_, part),) = self.engine.run(self.stage(colliders, region, seconds), [start])
            parts.append(part)
            elapsed += part.duration
            if is_lost or part.outcome != "left":
                return _joined(parts, "left" if is_lost else part.outcome)
            start = self._last_state(part)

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


def clear_of_surfaces(solver: ArcSolver, world: Surroundings, first: SpunArc) -> SpunArc:
    """Aim again so that it arrives just short of the surface that the target may lie on."""
    shape, lift = solver.release.shape, np.zeros(3)
    points = np.concatenate([part.points for part in shape.parts]) - shape.centre
    for _ in range(6):
        arc, time = first.path, first.path.duration
        whence, target = -unit(arc.velocity_at(time)), solver.target.point(time)
        # Seen from its way in, so that a target on a surface is on the near side of it.
        viewpoint = target + lift + whence * 0.02 * shape.radius
        reach = shape.radius + length(arc.position(time) - viewpoint)
        # A spinning corner may touch a moment before the arrival.
        times = time - np.linspace(
            0, min(time, 2 * shape.radius / length(arc.velocity_at(time))), 24
        )
        back, depths = quaternions.conjugate(first.rotation(times)), []
        for distance, offset, _facet in world.around(triple(viewpoint), reach)[:1]:
            normal = np.array(offset) / distance if distance else whence
            lowest = (quaternions.rotate(back, normal) @ points.T).min(axis=1)
            heights = (arc.position(times) - viewpoint) @ normal + distance + lowest
            depths.append((GAP - float(heights.min()), normal))
        if not depths or (depths[0][0] < GAP / 2 and (depths[0][0] > -GAP or not lift.any())):
            break
        lift = lift + depths[0][0] * depths[0][1]
        first = solver.solve(solver.target.shifted(lift))
    return first
