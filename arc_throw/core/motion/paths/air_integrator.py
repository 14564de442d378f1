"""The integrator for flight through air: Runge-Kutta steps, joined by cubic Hermite curves."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...maths.cubics import (
    Cubic,
    Polynomial,
    evaluate,
    first_zero,
    hermite,
    hermite_spline,
    turning_point,
)
from ...maths.float_vectors import ZERO
from ...maths.vectors import Array, Triple

_STEADY = 1e-9  # m/s²
_FOR_EVER = 1e6  # seconds

# From the velocity through the air and the axis of spin, to the rate of change of each.
Rates = Callable[[float, float, float, float, float, float], tuple[float, ...]]


class Model(NamedTuple):
    """The forces on one flight, and the steps that they allow."""

    rates: Rates
    axis: Triple  # at the launch
    stride: float  # the distance that one step may cover
    longest_step: float


class AirIntegrator:
    """Motion from the origin in a steady wind, integrated as far as is asked.

    A state is the position, the velocity and the axis.
    """

    def __init__(self, model: Model, velocity: Triple, wind: Triple) -> None:
        self._model, self._wind = model, wind
        self.times = [0.0]
        self.states: list[tuple[float, ...]] = [(*ZERO, *velocity, *model.axis)]

    def extend(self, until: float) -> None:
        (rates, _, stride, longest), (wx, wy, wz) = self._model, self._wind
        t, (x, y, z, u, v, w, p, q, r) = self.times[-1], self.states[-1]
        u, v, w, slow = u - wx, v - wy, w - wz, stride / longest
        while t <= until:
            a1, b1, c1, d1, e1, f1 = rates(u, v, w, p, q, r)
            if abs(a1) + abs(b1) + abs(c1) + abs(d1) + abs(e1) + abs(f1) < _STEADY:
                h = _FOR_EVER  # at terminal speed, one step covers the rest
                x, y, z = x + h * (u + wx), y + h * (v + wy), z + h * (w + wz)
            else:
                speed = math.hypot(u, v, w)
                h = stride / (speed if speed > slow else slow)
                s = h / 2
                a2, b2, c2, d2, e2, f2 = rates(
                    u + s * a1, v + s * b1, w + s * c1, p + s * d1, q + s * e1, r + s * f1
                )
                a3, b3, c3, d3, e3, f3 = rates(
                    u + s * a2, v + s * b2, w + s * c2, p + s * d2, q + s * e2, r + s * f2
                )
                a4, b4, c4, d4, e4, f4 = rates(
                    u + h * a3, v + h * b3, w + h * c3, p + h * d3, q + h * e3, r + h * f3
                )
                s = h / 6
                x += h * (u + wx + s * (a1 + a2 + a3))
                y += h * (v + wy + s * (b1 + b2 + b3))
                z += h * (w + wz + s * (c1 + c2 + c3))
                u += s * (a1 + 2 * (a2 + a3) + a4)
                v += s * (b1 + 2 * (b2 + b3) + b4)
                w += s * (c1 + 2 * (c2 + c3) + c4)
                if d1 or e1 or f1:
                    p += s * (d1 + 2 * (d2 + d3) + d4)
                    q += s * (e1 + 2 * (e2 + e3) + e4)
                    r += s * (f1 + 2 * (f2 + f3) + f4)
            t += h
            self.times.append(t)
            self.states.append((x, y, z, u + wx, v + wy, w + wz, p, q, r))

    def cubic(self, index: int) -> Cubic:
        """Return the path in one step, by the time into it."""
        width, (a, b) = self.times[index + 1] - self.times[index], self.states[index : index + 2]
        axes = (hermite(width, a[i], b[i], a[i + 3], b[i + 3]) for i in range(3))
        return Cubic(*zip(*axes, strict=True))

    def state(self, time: float) -> tuple[Triple, Triple]:
        if self.times[-1] <= time:
            self.extend(time)
        index = max(bisect_right(self.times, time) - 1, 0)
        start, end = self.times[index : index + 2]
        a, b = self.states[index : index + 2]
        (x, u), (y, v), (z, w) = [
            evaluate(hermite(end - start, a[i], b[i], a[i + 3], b[i + 3]), time - start)
            for i in (0, 1, 2)
        ]
        return (x, y, z), (u, v, w)

    def steps(self, until: float) -> Iterator[int]:
        """Yield the index of each step that starts before a time."""
        index = 0
        while self.times[index] < until:
            if index + 1 == len(self.times):
                self.extend(min(self.times[-1] + 0.15, until))
            yield index
            index += 1

    def _along(self, index: int, way: Triple) -> tuple[float, Polynomial]:
        """Return a step's width, and how far it is along a direction by the time into it."""
        width, (a, b) = self.times[index + 1] - self.times[index], self.states[index : index + 2]
        x, y, z = way
        ends = (x * s[i] + y * s[i + 1] + z * s[i + 2] for i in (0, 3) for s in (a, b))
        return width, hermite(width, *ends)

    def peaks(self, way: Triple, until: float) -> Iterator[tuple[float, float]]:
        """Yield the time and the distance of each turn back from a direction."""
        x, y, z = way
        before = x * self.states[0][3] + y * self.states[0][4] + z * self.states[0][5]
        for index in self.steps(until):
            state = self.states[index + 1]
            after = x * state[3] + y * state[4] + z * state[5]
            if before > 0 >= after:
                curve = self._along(index, way)[1]
                if (time := self.times[index] + (top := turning_point(curve))) <= until:
                    yield time, evaluate(curve, top)[0]
            before = after

    def when_falling(self, way: Triple, level: float, latest: float) -> float | None:
        """Return when it goes back through a level along a direction; None if it turns short."""
        x, y, z = way
        for index in self.steps(latest):
            end = self.states[index + 1]
            is_falling = x * end[3] + y * end[4] + z * end[5] < 0
            if is_falling and x * end[0] + y * end[1] + z * end[2] <= level:
                width, curve = self._along(index, way)
                top = turning_point(curve) if curve[1] > 0 else 0.0
                height, climb = evaluate(curve, top)
                if height < level - 1e-9:
                    return None
                bend = curve[2] + 3 * curve[3] * top
                fall = first_zero(max(height - level, 0.0), climb, bend, curve[3], width - top)
                return self.times[index] + min(top + fall, width)
        return None

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Return the positions and the velocities for many times."""
        self.extend(float(times.max(initial=0.0)))
        states = np.array(self.states)
        return hermite_spline(np.array(self.times), states[:, :3], states[:, 3:6], times)

    def axes(self, times: Array) -> Array:
        """Return the axis of spin for many times."""
        self.extend(float(times.max(initial=0.0)))
        states = np.array(self.states)
        inputs = states[:, 3:] - (*self._wind, *ZERO)
        rates = np.array([self._model.rates(*row)[3:] for row in inputs.tolist()])
        return hermite_spline(np.array(self.times), states[:, 6:], rates, times)[0]
