"""Flight with quadratic drag in a steady wind, and with any lift."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...maths.cubics import Cubic
from ...maths.float_vectors import ZERO, dot, length, minus, plus, scaled
from ...maths.vectors import Array, Triple, unit
from .air_integrator import AirIntegrator
from .lift import Air, Lift
from .parabola import Arc

_LATEST = 1e4  # seconds
_LATEST_WITH_LIFT = 300.0  # it may never settle into a steady fall


@dataclass
class Drag:
    """The `Force` in air."""

    up: Array
    gravity: float
    terminal_speed: float
    wind: Array
    lift: Lift | None = None

    def acceleration(self, velocity: Array) -> Array:
        """Return the acceleration from gravity and drag, without lift."""
        through_air = velocity - self.wind
        drag = through_air * (length(through_air.tolist()) / self.terminal_speed**2)
        return -self.gravity * (self.up + drag)

    def launch(
        self, start: Array, velocity: Array, duration: float = math.inf, spin: Triple | None = None
    ) -> "Arc | AirArc":
        # Drag is measured against the weight, so without gravity there is none.
        if not self.gravity:
            return Arc(start, velocity, self.up, 0.0, duration)
        return AirArc(start, velocity, self, duration, spin)

    def under(self, gravity: float) -> "Drag":
        return Drag(self.up, gravity, self.terminal_speed, self.wind, self.lift)

    def sped_up(self, factor: float) -> "Drag":
        gravity, lift = self.gravity * factor**2, self.lift and self.lift.sped_up(factor)
        return Drag(self.up, gravity, self.terminal_speed * factor, self.wind * factor, lift)


class AirArc:
    """An `Arc` through air."""

    def __init__(
        self,
        start: Array,
        velocity: Array,
        force: Drag,
        duration: float,
        spin: Triple | None = None,
        bend: float = 0.0,
    ) -> None:
        """Without a `spin` from a bounce, it has the one that its lift launches it with."""
        self.start, self.velocity, self.force, self.duration = start, velocity, force, duration
        self.up, self.gravity, self.bend = force.up, force.gravity, bend
        self._start, self._up, wind = start.tolist(), force.up.tolist(), force.wind.tolist()
        launch, drag = velocity.tolist(), force.gravity / force.terminal_speed**2
        air = Air(self._up, force.gravity, drag, launch, length(minus(launch, wind)))
        if force.lift is None:
            model, self.spin = air.model(), ZERO
        elif spin is None:
            model, self.spin = force.lift.launched(air, bend)
        else:
            model, self.spin = force.lift.rebounding(air, spin), spin
        self._latest = _LATEST_WITH_LIFT if force.lift else _LATEST
        self._integrator = AirIntegrator(model, launch, wind)

    def lasting(self, duration: float) -> "AirArc":
        # Shares what has been integrated, at a fraction of the cost of copy.copy.
        arc = object.__new__(AirArc)
        arc.__dict__.update(self.__dict__, duration=duration)
        arc.__dict__.pop("apex_time", None)
        return arc

    def state(self, time: float) -> tuple[Triple, Triple]:
        offset, velocity = self._integrator.state(time)
        return plus(self._start, offset), velocity

    def cubics(self, until: float) -> Iterator[tuple[float, float, Cubic]]:
        times = self._integrator.times
        for index in self._integrator.steps(until):
            offset, *terms = self._integrator.cubic(index)
            width = min(times[index + 1], until) - times[index]
            yield times[index], width, Cubic(plus(self._start, offset), *terms)

    def position(self, times: ArrayLike) -> Array:
        t = np.asarray(times, dtype=float)
        if not t.ndim:
            return np.array(self.state(float(t))[0])
        return self.start + self._integrator.sample(t)[0]

    def velocity_at(self, times: ArrayLike) -> Array:
        t = np.asarray(times, dtype=float)
        return self._integrator.sample(t)[1] if t.ndim else np.array(self.state(float(t))[1])

    def axes(self, times: Array) -> Array:
        """Return the direction of a disc's top."""
        return unit(self._integrator.axes(times))

    def furthest(self, way: Triple) -> tuple[float, float]:
        """Return when it is furthest along a unit direction, and how far from its start that is."""
        end = min(self.duration, self._latest)
        ends = (0.0, 0.0), (end, dot(self._integrator.state(end)[0], way))
        return max((*ends, *self._integrator.peaks(way, end)), key=lambda peak: peak[1])

    @cached_property
    def apex_time(self) -> float:
        if self.force.lift:  # it may dip and rise again
            return self.furthest(self._up)[0]
        if self.velocity @ self.up <= 0:
            return 0.0
        peaks = self._integrator.peaks(self._up, min(self.duration, _LATEST))
        return next(peaks, (self.duration,))[0]

    def time_down_to(self, level: float) -> float | None:
        """Return when it falls through a level, measured along `up`, if it ever does."""
        rise = level - dot(self._start, self._up)
        return self._integrator.when_falling(self._up, rise, self._latest)

    def time_out_to(self, way: Triple, distance: float) -> float:
        """Return when it has gone so far along a unit direction, or else its duration."""
        time = self._integrator.when_falling(scaled(way, -1.0), -distance, self.duration)
        return self.duration if time is None else min(time, self.duration)
