"""Many flights through the same air, integrated side by side."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...maths.cubics import Polynomial, evaluate, hermite
from ...maths.float_vectors import ZERO
from ...maths.vectors import Array, Indices
from .air import Drag
from .lift import Air

_MOST_STEPS = 1000


def _integrated(drag: Drag, velocities: Array, durations: Array) -> Array:
    """Return the offsets, velocities and times, by step, component and flight.

    The steps are those of `AirIntegrator`, so that a flight is the same alone as among many.
    """
    pull, wind = -drag.gravity * drag.up[:, None], drag.wind[:, None]
    resistance = drag.gravity / drag.terminal_speed**2
    _, _, stride, longest = Air(ZERO, drag.gravity, resistance, ZERO, 0.0).model()

    def speeds(through_air: Array) -> Array:
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", through_air, through_air)))

    def rate(through_air: Array) -> Array:
        return np.asarray(pull - through_air * (resistance * speeds(through_air)))

    states = [np.zeros((7, len(durations)))]
    states[0][3:6] = velocities.T
    while len(states) < 2 or (len(states) < _MOST_STEPS and (states[-1][6] < durations).any()):
        last, u = states[-1], states[-1][3:6] - wind
        width = stride / np.maximum(speeds(u), stride / longest)
        a = rate(u)
        b = rate(u + width / 2 * a)
        c = rate(u + width / 2 * b)
        d = rate(u + width * c)
        moved = width * (last[3:6] + width / 6 * (a + b + c))
        states.append(last + np.vstack([moved, width / 6 * (a + 2 * (b + c) + d), width]))
    return np.array(states)


@dataclass(frozen=True)
class AirArcs:
    """Flights through air with a row for each, which stand in for an `Arc` of many rows."""

    start: Array
    velocity: Array
    up: Array
    gravity: Array
    duration: Array
    table: Array  # shared with the other flights that were integrated with these
    column: Indices  # each one's place in the table

    @classmethod
    def of(cls, start: Array, drag: Drag, velocities: Array, durations: Array) -> Self:
        table, count = _integrated(drag, velocities, durations), len(durations)
        durations = np.where(table[-1, 6] >= durations, durations, np.nan)
        gravity = np.full(count, drag.gravity)
        return cls(start, velocities.copy(), drag.up, gravity, durations, table, np.arange(count))

    @cached_property
    def apex_time(self) -> Array:
        climbs = np.einsum("i,sij->sj", self.up, self.table[1:-1, 3:6])
        first, (_, *terms) = self._step((climbs > 0).sum(axis=0)[self.column])
        b, c, d = (term @ self.up for term in terms)
        top = b / np.maximum(np.sqrt(np.maximum(c * c - 3 * b * d, 0.0)) - c, 1e-100)
        return np.asarray(np.clip(first + top, 0.0, self.duration))

    def _step(self, step: Indices) -> tuple[Array, Polynomial]:
        """Return when a step of each flight starts, and its path by the time into it."""
        a, b = (self.table[step + end, :, self.column] for end in (0, 1))
        width = b[..., 6:] - a[..., 6:]
        return a[..., 6], hermite(width, a[..., :3], b[..., :3], a[..., 3:6], b[..., 3:6])

    def state(self, times: ArrayLike) -> tuple[Array, Array]:
        """Return the positions and the velocities."""
        t = np.asarray(times, dtype=float)
        step = np.zeros(np.broadcast_shapes(t.shape, self.column.shape), dtype=np.intp)
        for ends in self.table[1:-1, 6]:
            step += ends[self.column] <= t
        first, path = self._step(step)
        offsets, velocities = evaluate(path, (t - first)[..., None])
        return self.start + offsets, velocities

    def position(self, times: ArrayLike) -> Array:
        return self.state(times)[0]

    def velocity_at(self, times: ArrayLike) -> Array:
        return self.state(times)[1]
