"""A ball's dynamics against flat surfaces: an impact, and sliding or rolling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...maths.cubics import Cubic
from ...maths.float_vectors import ZERO, across, cross, dot, length, minus, plus, scaled
from ...maths.vectors import Triple, triple
from ...motion.paths.forces import Force, Path
from ...motion.paths.parabola import Arc
from ...motion.segments import Leg, MotionState
from .supports import Support, deflected

POINT_RADIUS = 1e-4  # of an object with no mesh
_CRAWL = 2e-3  # m/s; anything slower counts as standing still
_LOWEST_HOP = 3e-4  # m
_SHORTEST_TURN = 0.01  # seconds for which a force that turns with the motion counts as constant
_BREAKAWAY = 1.1  # starting takes this much more than going on, so that no ball creeps for minutes
_TIGHTEST_GROOVE = 0.2  # the least share of its radius that it rolls on


class Roll(NamedTuple):
    """A stretch of steady sliding or rolling. It is endless if only an edge would end it."""

    start: MotionState
    acceleration: Triple
    spin_rate: Triple
    duration: float

    @classmethod
    def at_rest(cls, position: Triple) -> "Roll":
        return cls(MotionState(position, ZERO, ZERO), ZERO, ZERO, math.inf)

    @property
    def cubic(self) -> Cubic:
        return Cubic(self.start.position, self.start.velocity, scaled(self.acceleration, 0.5), ZERO)

    def state_at(self, time: float) -> MotionState:
        velocity = plus(self.start.velocity, self.acceleration, time)
        spin = plus(self.start.spin, self.spin_rate, time)
        return MotionState(self.cubic.at(time), velocity, spin)

    def leg(self, duration: float, is_bounce: bool) -> Leg:
        strength = length(self.acceleration)
        up = scaled(self.acceleration, -1 / (strength or 1.0))
        position, velocity, spin, up_row, rate = np.array([*self.start, up, self.spin_rate])
        return Leg(Arc(position, velocity, up_row, strength, duration), spin, rate, is_bounce)


@dataclass(frozen=True)
class Ball:
    radius: float
    restitution: float
    friction: float
    resistance: float  # to rolling
    force: Force
    shortest_hop: float  # seconds
    inertia: float = 2 / 5  # over its mass times its radius squared

    @cached_property
    def weight(self) -> Triple:
        return scaled(triple(self.force.up), -self.force.gravity)

    @cached_property
    def _slowest_hop(self) -> float:
        gravity = self.force.gravity
        return max(math.sqrt(2 * gravity * _LOWEST_HOP), gravity * self.shortest_hop / 2)

    def fly(self, state: MotionState) -> Path:
        position, velocity, spin = state
        return self.force.launch(np.array(position), np.array(velocity), spin=spin)

    def rebounds(self, speed: float) -> bool:
        """Tell whether an impact at this speed gives a hop that is worth having."""
        return speed * self.restitution > self._slowest_hop

    def impact(self, state: MotionState, normal: Triple) -> MotionState:
        """Return the motion after hitting a surface."""
        position, velocity, spin = state
        speed = -dot(velocity, normal)
        push = speed * (1 + self.restitution * self.rebounds(speed))
        slip = plus(plus(velocity, normal, speed), cross(spin, normal), -self.radius)
        grip_share = self.inertia / (1 + self.inertia)  # of the slip, in the impulse that ends it
        share = min(self.friction * push / (length(slip) or 1.0), grip_share)
        velocity = plus(plus(velocity, normal, push), slip, -share)
        spin = plus(spin, cross(normal, slip), share / (self.inertia * self.radius))
        return MotionState(position, velocity, spin)

    def roll(
        self, state: MotionState, support: Support, near: Sequence[Triple] = ()
    ) -> Roll | None:
        """Return the next stretch of sliding or rolling, or None at rest.

        `support` carries its weight, and `near` has the normals of all surfaces that it touches.
        """
        position, velocity, spin = state
        pull, walls = support.allowed(self.weight), support.walls(near)
        normal, load, lever = self._rolling_contact(support, minus(pull, self.weight))
        inertia = self.inertia * (self.radius / lever) ** 2
        grip_share, brake = inertia / (1 + inertia), self.resistance * load

        slip = support.allowed(plus(velocity, cross(spin, normal), -lever))
        grips = length(pull) * grip_share <= self.friction * load
        rolls = grips and length(slip) < 5 * _CRAWL
        if rolls:
            velocity = deflected(plus(velocity, slip, -grip_share), walls)
            spin = plus(spin, cross(normal, slip), grip_share / (inertia * lever))
        idle = minus(spin, cross(normal, support.allowed(cross(spin, normal))))
        # On a slope, the brake would swing a slower ball about faster than legs could follow.
        crawl = 2 * _SHORTEST_TURN * brake if length(pull) > brake / 2 else 0.0
        if length(velocity) < max(crawl, _CRAWL):
            velocity, slip = ZERO, minus(slip, velocity)
            rolls = rolls or (grips and length(slip) < 5 * _CRAWL)
            spin = idle if rolls else spin

        if rolls:
            drive = deflected(scaled(pull, 1 / (1 + inertia)), walls)
            acceleration = _braked(drive, velocity, brake)
            spin_rate, duration = scaled(cross(normal, acceleration), 1 / lever), math.inf
        else:
            slips = length(slip) > _CRAWL
            rubbing = slip if slips else pull
            friction = scaled(rubbing, self.friction * load / (length(rubbing) or 1.0))
            acceleration = _braked(deflected(minus(pull, friction), walls), velocity, brake)
            spin_rate = scaled(cross(normal, friction), 1 / (inertia * lever))
            slip_rate = plus(acceleration, friction, -1 / inertia)
            duration = _steady_for(slip, slip_rate) if slips and self.friction else math.inf
        duration = min(duration, _steady_for(velocity, acceleration))

        # Spin that does not roll it anywhere, like a top's, dies away by itself.
        if (idling := length(idle)) * self.radius > _CRAWL:
            fade = brake / (self.inertia * self.radius)
            spin_rate = plus(spin_rate, idle, -fade / idling)
            duration = min(duration, idling / fade)
        if math.isinf(duration) and not any(acceleration) and not any(velocity):
            return None
        return Roll(MotionState(position, velocity, spin), acceleration, spin_rate, duration)

    def _rolling_contact(self, support: Support, reaction: Triple) -> tuple[Triple, float, float]:
        """Return the way up from what it rolls on, the load there, and the radius it rolls on.

        In a groove it rolls about the line through both contacts, which is nearer to its centre.
        """
        if support.contacts != 2:
            return scaled(reaction, 1 / length(reaction)), length(reaction), self.radius
        normal = scaled(support.mean_normal, 1 / length(support.mean_normal))
        depth = max(length(support.mean_normal), _TIGHTEST_GROOVE)
        return normal, dot(reaction, normal) / depth, self.radius * depth


def _braked(drive: Triple, velocity: Triple, brake: float) -> Triple:
    if any(velocity):
        return plus(drive, velocity, -brake / length(velocity))
    strength = length(drive)
    return scaled(drive, 1 - brake / strength) if strength > _BREAKAWAY * brake else ZERO


def _steady_for(vector: Triple, rate: Triple) -> float:
    """Return how long a force that opposes the vector may count as constant."""
    size = length(vector)
    if size < 1e-9:
        return math.inf
    way = scaled(vector, 1 / size)
    along, sideways = dot(rate, way), length(across(rate, way))
    turned = max(0.2 * size / sideways, _SHORTEST_TURN) if sideways > 1e-9 else math.inf
    return min(size / -along, turned) if along < 0 else turned
