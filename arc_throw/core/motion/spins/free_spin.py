"""Torque-free rotation: the wobble and flip that a body's own inertia gives it."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...maths import quaternions
from ...maths.cubics import hermite_spline
from ...maths.vectors import Array, Numbers, cross, length, lengths, unit

_STEP = 0.12  # radians
_ROUGH_STEP = 0.45


class FreeSpin:
    """A torque-free `Spin`. `sweep` is the starting angular velocity times the duration.

    `steady` is the same for a steady tumble about the axis that was asked for.
    """

    def __init__(
        self, inertia: "Inertia", sweep: Array, steady: Array, sign: float, duration: float
    ) -> None:
        self._inertia, self._sweep, self._duration = inertia, sweep, duration
        self.turns = sign * length(sweep) / math.tau
        self.lean = math.atan2(length(cross(sweep, steady)), sweep @ steady)  # radians off its axis

    def first(self, share: float, duration: float) -> "FreeSpin":
        """Return the first share of it, played over a duration."""
        sweep, sign = self._sweep * share, math.copysign(1.0, self.turns)
        return FreeSpin(self._inertia, sweep, sweep, sign, duration)

    @cached_property
    def _steps(self) -> tuple[Array, Array, Array]:
        """The share of the flight at each step, and the quaternion and its rate there."""
        states = np.array(self._inertia.integrate(self._sweep))
        rotations, spins = states[:, :4], np.hstack([np.zeros((len(states), 1)), states[:, 4:]])
        return np.linspace(0, 1, len(states)), rotations, quaternions.multiply(rotations, spins) / 2

    def at(self, times: Array) -> Array:
        return self._inertia.in_world(unit(hermite_spline(*self._steps, times / self._duration)[0]))


class Inertia:
    """A body's principal moments and axes at release."""

    def __init__(self, tensor: Array) -> None:
        moments, axes = np.linalg.eigh(tensor)
        # A wire has no moment about its length, and a point none at all.
        self.moments = np.maximum(moments, 1e-4 * moments[-1]) if moments[-1] > 0 else np.ones(3)
        self._axes = axes * np.sign(np.linalg.det(axes))
        self._frame = quaternions.from_matrix(self._axes)

    def in_world(self, rotations: Array) -> Array:
        turned = quaternions.multiply(self._frame, rotations)
        return quaternions.between(self._frame, turned)

    def integrate(self, sweep: Array) -> list[list[float]]:
        """Return (quaternion, body rates) at even steps of a flight that lasts 1."""
        # In eights, so that the count seldom changes under a solver's small steps.
        steps = 8 * math.ceil(length(sweep) / _STEP / 8 + 0.01)
        return list(self._states((sweep @ self._axes).tolist(), steps))

    def _states(self, spin: list[Numbers], steps: int) -> Iterator[list[Numbers]]:
        """Integrate Euler's equations by Runge-Kutta, for one start or arrays of many."""
        i, j, k = self.moments.tolist()
        a, b, c = (min(max(ratio, -1.0), 1.0) for ratio in ((j - k) / i, (k - i) / j, (i - j) / k))

        def rates(state: list[Numbers]) -> list[Numbers]:
            w, x, y, z, p, q, r = state
            return [
                (-x * p - y * q - z * r) / 2,
                (w * p + y * r - z * q) / 2,
                (w * q + z * p - x * r) / 2,
                (w * r + x * q - y * p) / 2,
                a * q * r,
                b * r * p,
                c * p * q,
            ]

        h, s = 1 / steps, [1.0, 0.0, 0.0, 0.0, *spin]
        yield s
        for _ in range(steps):
            k1 = rates(s)
            k2 = rates([v + h / 2 * d for v, d in zip(s, k1, strict=True)])
            k3 = rates([v + h / 2 * d for v, d in zip(s, k2, strict=True)])
            k4 = rates([v + h * d for v, d in zip(s, k3, strict=True)])
            slopes = zip(s, k1, k2, k3, k4, strict=True)
            s = [v + h / 6 * (d1 + 2 * (d2 + d3) + d4) for v, d1, d2, d3, d4 in slopes]
            yield s

    def final_rotation(self, sweep: Array) -> Array:
        return self.in_world(unit(np.array(self.integrate(sweep)[-1][:4])))

    def rough_final_rotations(self, sweeps: Array) -> Array:
        steps = math.ceil(float(lengths(sweeps).max()) / _ROUGH_STEP) + 1
        *_, last = self._states(list((sweeps @ self._axes).T.copy()), steps)
        return self.in_world(unit(np.stack(last[:4], axis=-1)))
