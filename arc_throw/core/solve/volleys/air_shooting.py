"""The shooting method for many flights through air: Newton's, on each launch and its duration."""

import numpy as np

from ...maths.vectors import Array, Indices, Mask, cross, dot, lengths
from ...motion.paths.air import Drag
from ...motion.paths.air_arcs import AirArcs
from ...motion.paths.parabola import Arc
from .rules import Rules, taken

_PRECISION = 2e-7
_MOST_ROUNDS = 40
_NUDGE = 1e-5  # for derivatives, as a share of the speed or the duration
_LONGEST_STRIDE = 0.4  # likewise, for one of Newton's steps


class AirShooter:
    """Each solve starts from the last one, with its derivatives."""

    def __init__(self, drag: Drag, rules: Rules, guess: Arc) -> None:
        self._drag, self._rules, self._start = drag, rules, guess.start
        self._shots = np.column_stack([guess.velocity, guess.duration])
        self._inverses = np.zeros((len(self._shots), 4, 4))
        self._is_lost = np.zeros(len(self._shots), dtype=bool)

    @np.errstate(all="ignore")
    def solve(self, reach: Array) -> tuple[AirArcs, Mask]:
        """Return the flights that cover these offsets, and which of them obey their rules."""
        is_met = self._newton(reach)
        arcs, rules = self._arcs(self._shots, self._start), self._rules
        if rules.speed is not None:
            is_met &= (self._speed_slopes(self._shots, arcs) > 0) == rules.lob
        elif rules.height is not None or rules.apex_time is not None:
            is_met &= (arcs.apex_time > 0) & (arcs.apex_time < arcs.duration)
        return arcs, is_met

    def _newton(self, reach: Array) -> Mask:
        rows = np.flatnonzero(~self._is_lost)
        before = np.where(self._inverses[rows].any(axis=(1, 2)), np.inf, 0.0)
        for _ in range(_MOST_ROUNDS):
            misses = self._misses(self._shots[rows], rows, reach)
            sizes = np.abs(misses).max(axis=1)
            self._is_lost[rows[~np.isfinite(sizes)]] = True
            is_open = np.isfinite(sizes) & (sizes > _PRECISION)
            is_slow = is_open & (sizes > 0.1 * before)
            if is_slow.any():
                self._differentiate(rows[is_slow], misses[is_slow], reach)
            rows, misses, before = rows[is_open], misses[is_open], sizes[is_open]
            if not len(rows):
                break
            shots, strides = self._shots[rows], (self._inverses[rows] @ misses[..., None])[..., 0]
            longest = np.abs(strides / _scales(shots)).max(axis=1) / _LONGEST_STRIDE
            self._shots[rows] = shots - np.nan_to_num(strides / np.maximum(longest, 1.0)[:, None])
        self._is_lost[rows] = True
        return ~self._is_lost

    def _differentiate(self, rows: Indices, misses: Array, reach: Array) -> None:
        shots = self._shots[rows]
        nudges = _NUDGE * _scales(shots)
        nudged = (shots + np.eye(4)[:, None] * nudges).reshape(-1, 4)
        changes = self._misses(nudged, np.tile(rows, 4), reach).reshape(4, -1, 4) - misses
        slopes = changes.transpose(1, 2, 0) / nudges[:, None]
        slopes[~(np.abs(np.linalg.det(slopes)) > 1e-30)] = np.eye(4)
        self._inverses[rows] = np.linalg.inv(slopes)

    def _misses(self, shots: Array, rows: Indices, reach: Array) -> Array:
        arcs = self._arcs(shots, self._start[rows])
        off_rule = taken(self._rules, rows).miss(arcs, reach[rows])
        off_rule = self._speed_slopes(shots, arcs) if off_rule is None else off_rule
        return np.column_stack([arcs.position(arcs.duration) - arcs.start - reach[rows], off_rule])

    def _speed_slopes(self, shots: Array, arcs: AirArcs) -> Array:
        """Return how the speed changes with the duration, among flights to the same point."""
        (end, velocity), scales = arcs.state(arcs.duration), _scales(shots)
        nudged = (shots + np.eye(4)[:3, None] * _NUDGE * scales).reshape(-1, 4)
        ends = self._arcs(nudged, np.tile(arcs.start, (3, 1))).position(nudged[:, 3])
        x, y, z = (ends.reshape(3, -1, 3) - end) / (_NUDGE * scales[:, :1])
        adjugate = np.array([cross(y, z), cross(z, x), cross(x, y)])
        changes = -dot(adjugate, velocity) / dot(x, adjugate[0])
        return np.asarray(dot(changes.T, shots[:, :3]) * shots[:, 3] / scales[:, 0] ** 2)

    def _arcs(self, shots: Array, start: Array) -> AirArcs:
        return AirArcs.of(start, self._drag, shots[:, :3], shots[:, 3])


def _scales(shots: Array) -> Array:
    """Return each shot's speed three times, and its duration."""
    return np.column_stack([*[lengths(shots[:, :3]) + 0.01] * 3, shots[:, 3]])
