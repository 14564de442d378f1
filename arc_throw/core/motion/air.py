"""Flight with quadratic drag in a steady wind."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..maths.cubics import Cubic
from ..maths.float_vectors import ZERO, dot, length, minus, plus, scaled
from ..maths.vectors import Array, Triple
from .air_integrator import DragIntegrator
from .parabola import Arc

_LATEST = 1e4  # seconds


@dataclass
class Drag:
    """The `Force` in air."""

    up: Array
    gravity: float
    terminal_speed: float
    wind: Array

    def acceleration(self, velocity: Array) -> Array:
        through_air = velocity - self.wind
        drag = through_air * (length(through_air.tolist()) / self.terminal_speed**2)
        return -self.gravity * (self.up + drag)

    def launch(self, start: Array, velocity: Array, duration: float = math.inf) -> "Arc | AirArc":
        # Drag is measured against the weight, so without gravity there is none.
        if not self.gravity:
            return Arc(start, velocity, self.up, 0.0, duration)
        return AirArc(start, velocity, self, duration)

    def under(self, gravity: float) -> "Drag":
        return Drag(self.up, gravity, self.terminal_speed, self.wind)

    def sped_up(self, factor: float) -> "Drag":
        gravity = self.gravity * factor**2
        return Drag(self.up, gravity, self.terminal_speed * factor, self.wind * factor)


class AirArc:
    """An `Arc` with drag. Relative to the wind, it stays in one upright plane."""

    def __init__(self, start: Array, velocity: Array, force: Drag, duration: float) -> None:
        self.start, self.velocity, self.force, self.duration = start, velocity, force, duration
        self.up, self.gravity = force.up, force.gravity
        self._start, self._up, self._wind = start.tolist(), force.up.tolist(), force.wind.tolist()
        through_air = minus(velocity.tolist(), self._wind)
        upward = dot(through_air, self._up)
        level = plus(through_air, self._up, -upward)
        forward = length(level)
        self._forward = scaled(level, 1 / (forward or 1.0))
        self._integrator = DragIntegrator(forward, upward, force.gravity, force.terminal_speed)
        self._updraught = dot(self._wind, self._up)

    def lasting(self, duration: float) -> "AirArc":
        # Shares what has been integrated, at a fraction of the cost of copy.copy.
        arc = object.__new__(AirArc)
        arc.__dict__.update(self.__dict__, duration=duration)
        arc.__dict__.pop("apex_time", None)
        return arc

    def _in_plane(self, base: Triple, out: float, rise: float) -> Triple:
        return plus(plus(base, self._forward, out), self._up, rise)

    def state(self, time: float) -> tuple[Triple, Triple]:
        out, rise, forward, upward = self._integrator.state(time)
        position = self._in_plane(plus(self._start, self._wind, time), out, rise)
        return position, self._in_plane(self._wind, forward, upward)

    def cubics(self, until: float) -> Iterator[tuple[float, float, Cubic]]:
        for start, width, outs, rises in self._integrator.polynomials(until):
            bases = plus(self._start, self._wind, start), self._wind, ZERO, ZERO
            yield start, min(width, until - start), Cubic(*map(self._in_plane, bases, outs, rises))

    def position(self, times: ArrayLike) -> Array:
        t = np.asarray(times, dtype=float)
        if not t.ndim:
            return np.array(self.state(float(t))[0])
        in_plane = self._integrator.sample(t)[0] @ np.array([self._forward, self._up])
        return self.start + in_plane + t[..., None] * self.force.wind

    def velocity_at(self, times: ArrayLike) -> Array:
        t = np.asarray(times, dtype=float)
        if not t.ndim:
            return np.array(self.state(float(t))[1])
        return self._integrator.sample(t)[1] @ np.array([self._forward, self._up]) + self.force.wind

    @cached_property
    def apex_time(self) -> float:
        if self.velocity @ self.up <= 0:
            return 0.0
        top = self._integrator.when_falling(self._updraught, None, min(self.duration, _LATEST))
        return self.duration if top is None else min(top, self.duration)

    def time_down_to(self, level: float) -> float | None:
        """Return when it falls through a level, measured along `up`, if it ever does."""
        rise = level - dot(self._start, self._up)
        return self._integrator.when_falling(self._updraught, rise, _LATEST)
