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
from .air_integrator import Glide
from .parabola import Arc

_LATEST = 1e4  # seconds


@dataclass(frozen=True)
class Air:
    terminal_speed: float
    wind: Array

    def sped_up(self, factor: float) -> "Air":
        """Return the air in which the same path is flown so many times as fast."""
        return Air(self.terminal_speed * factor, self.wind * factor)


class AirArc:
    """An `Arc` with drag."""

    def __init__(
        self, start: Array, velocity: Array, up: Array, gravity: float, duration: float, air: Air
    ) -> None:
        self.start, self.velocity, self.up = start, velocity, up
        self.gravity, self.duration, self.air = gravity, duration, air
        self._start, self._up, self._wind = start.tolist(), up.tolist(), air.wind.tolist()
        through_air = minus(velocity.tolist(), self._wind)
        upward = dot(through_air, self._up)
        level = plus(through_air, self._up, -upward)
        forward = length(level)
        self._forward = scaled(level, 1 / (forward or 1.0))
        self._glide = Glide(forward, upward, gravity, air.terminal_speed)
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
        out, rise, forward, upward = self._glide.state(time)
        position = self._in_plane(plus(self._start, self._wind, time), out, rise)
        return position, self._in_plane(self._wind, forward, upward)

    def cubics(self, until: float) -> Iterator[tuple[float, float, Cubic]]:
        for start, width, outs, rises in self._glide.polynomials(until):
            bases = plus(self._start, self._wind, start), self._wind, ZERO, ZERO
            yield start, min(width, until - start), Cubic(*map(self._in_plane, bases, outs, rises))

    def position(self, times: ArrayLike) -> Array:
        t = np.asarray(times, dtype=float)
        if not t.ndim:
            return np.array(self.state(float(t))[0])
        drift = t[..., None] * self.air.wind
        return self.start + self._glide.sample(t)[0] @ np.array([self._forward, self._up]) + drift

    def velocity_at(self, times: ArrayLike) -> Array:
        t = np.asarray(times, dtype=float)
        if not t.ndim:
            return np.array(self.state(float(t))[1])
        return self._glide.sample(t)[1] @ np.array([self._forward, self._up]) + self.air.wind

    @property
    def acceleration(self) -> Array:
        """At its start."""
        through_air = self.velocity - self.air.wind
        drag = through_air * (length(through_air.tolist()) / self.air.terminal_speed**2)
        return -self.gravity * (self.up + drag)

    @cached_property
    def apex_time(self) -> float:
        if self.velocity @ self.up <= 0:
            return 0.0
        top = self._glide.when_falling(self._updraught, None, min(self.duration, _LATEST))
        return self.duration if top is None else min(top, self.duration)

    def time_down_to(self, level: float) -> float | None:
        """Return when it falls through a level, measured along `up`, if it ever does."""
        rise = level - dot(self._start, self._up)
        return self._glide.when_falling(self._updraught, rise, _LATEST)


Path = Arc | AirArc


def launch(start: Array, velocity: Array, up: Array, gravity: float, air: Air | None) -> Path:
    """Return a flight with no end yet; `lasting` gives it one."""
    if air and gravity:
        return AirArc(start, velocity, up, gravity, math.inf, air)
    return Arc(start, velocity, up, gravity, math.inf)
