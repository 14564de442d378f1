"""Hang, delay and slow motion: one warp of a flight's time, which leaves its path alone.

The pace is the true seconds that pass in one second of playback. It changes smoothly, except at
an impact, where the velocity has a step anyway.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..maths.cubics import smoothstep
from ..maths.roots import rising_root
from ..maths.vectors import Array, Triple
from .segments import Segment

_RAMP = np.linspace(0.0, 1.0, 33)
_JOIN = 0.25  # the share of an arc over which a hang comes in, where it joins other motion
_SHORTEST_HANG = 0.15  # seconds; in a briefer hop, a hang would only be jitter


class Pace:
    """A pace that runs straight from knot to knot, starting at time 0, and is 1 after the last."""

    def __init__(self, knots: Array, paces: Array) -> None:
        """The knots are played seconds. Two equal ones make a step."""
        widths = np.diff(knots)
        self._knots, self._paces = np.append(knots, knots[-1]), np.append(paces, 1.0)
        self._slopes = np.r_[np.diff(paces) / np.where(widths > 0, widths, np.inf), 0.0, 0.0]
        passed = np.cumsum(widths * (paces[1:] + paces[:-1]) / 2)
        self._true_knots = np.r_[0.0, passed, passed[-1]]

    def true(self, played: Array) -> Array:
        i = np.maximum(np.searchsorted(self._knots, played, side="right") - 1, 0)
        since = played - self._knots[i]
        return self._true_knots[i] + since * (self._paces[i] + self._slopes[i] * since / 2)

    def played(self, true: Array) -> tuple[Array, Array]:
        """Return the played seconds at true ones, and the pace there."""
        i = np.maximum(np.searchsorted(self._true_knots, true, side="right") - 1, 0)
        since, first = true - self._true_knots[i], self._paces[i]
        pace = np.sqrt(first**2 + 2 * self._slopes[i] * since)
        return self._knots[i] + 2 * since / (first + pace), pace


class TimeWarp(NamedTuple):
    """What the settings ask of a flight's time."""

    hang: float = 0.0
    delay: float = 0.0  # seconds
    slow_motion: Triple | None = None
    joins_start: bool = False  # the flight goes on from other motion, so it starts at true speed
    joins_end: bool = False  # the same for its arrival

    @property
    def changes_time(self) -> bool:
        return bool(self.hang or self.delay or self.slow_motion)

    @property
    def stretch(self) -> float:
        """How many times as long slow motion makes the way to the arrival."""
        start, end, speed = self.slow_motion or (0.0, 0.0, 1.0)
        return 1 + (end - start) * (1 / (2 * speed) + 1 / (1 + speed) - 1)


NO_WARP = TimeWarp()


class WarpedTime:
    """A warp laid over the segments of one flight. Times are seconds from the release."""

    def __init__(
        self, warp: TimeWarp, segments: Sequence[Segment], arrival: int, hangs_on: bool = True
    ) -> None:
        """Without `hangs_on`, the hops after the arrival keep their true time."""
        self._warp, self._segments, self._arrival = warp, segments, arrival
        self._hanging = len(segments) if hangs_on else arrival
        self.true_joints = np.cumsum([0.0, *(segment.path.duration for segment in segments)])
        duration, self._stretches = float(self.true_joints[arrival]), []
        if warp.slow_motion:
            start, end, speed = warp.slow_motion
            self._stretches.append(_slowed(start * duration, end * duration, speed))
        if warp.delay:
            duration *= warp.stretch
            ratio = max(1 + warp.delay / duration, 1e-6)
            # The speed whose `stretch` is that ratio.
            speed = (3 - 2 * ratio + math.sqrt((2 * ratio - 3) ** 2 + 8 * ratio)) / (4 * ratio)
            self._stretches.append(_slowed(0.0, duration, speed))
        # A hang gives back within each arc what it takes, so it moves no joint.
        self.played_joints = self.true_joints
        for stretch in self._stretches:
            self.played_joints = stretch.played(self.played_joints)[0]

    def true(self, played: Array) -> Array:
        for pace in reversed(self._paces):
            played = np.clip(pace.true(played), 0.0, None)
        return np.minimum(played, self.true_joints[-1])

    def played(self, true: Array) -> tuple[Array, Array]:
        """Return the played seconds at true ones, and the pace there."""
        total = np.ones_like(true)
        for pace in self._paces:
            true, factor = pace.played(true)
            total = total * factor
        return true, total

    @cached_property
    def _paces(self) -> list[Pace]:
        if not self._warp.hang:
            return self._stretches
        knots, paces = np.hstack([self._hang_of(index) for index in range(len(self._segments))])
        return [Pace(np.maximum.accumulate(knots), paces), *self._stretches]

    def _hang_of(self, index: int) -> Array:
        """Return a row of one segment's knots, and a row of its paces."""
        warp, segment, following = self._warp, self._segments[index], self._segments[index + 1 :]
        start, duration = self.true_joints[index], float(segment.path.duration)
        top = float(getattr(segment.path, "apex_time", 0.0))
        is_hop = segment.is_airborne and 0 < top < duration and duration > _SHORTEST_HANG
        if index and not (is_hop and index < self._hanging):
            return np.array([[start, start + duration], [1.0, 1.0]])
        joins_start = not segment.is_bounce if index else warp.joins_start
        joins_end = bool(following) and not following[0].is_bounce
        joins_end |= warp.joins_end and index + 1 == self._arrival
        knots, paces = _hung(warp.hang, top / duration, joins_start, joins_end)
        return np.array([start + knots * duration, paces])


def _slowed(start: float, end: float, speed: float) -> Pace:
    """Ease to the speed over the first quarter of some true seconds, and back over the last."""
    ramp, level = _RAMP * (end - start) / (2 * (1 + speed)), (end - start) / (2 * speed)
    easing = 1 + (speed - 1) * smoothstep(_RAMP)
    knots = np.r_[0.0, start + ramp, start + ramp[-1] + level + ramp]
    return Pace(knots, np.r_[1.0, easing, easing[::-1]])


def _hung(hang: float, top: float, joins_start: bool, joins_end: bool) -> tuple[Array, Array]:
    """Return knots and paces for an arc that lasts 1, and is highest at the true time `top`."""

    def dipping_at(middle: float) -> tuple[Array, Array]:
        knots = np.r_[_RAMP * middle, middle + _RAMP[1:] * (1 - middle)]
        dip = 1 - smoothstep(np.abs(knots - middle) / max(middle, 1 - middle))
        share = np.ones_like(knots)
        for joins, away in (joins_start, knots), (joins_end, 1 - knots):
            share *= smoothstep(away / _JOIN) if joins else 1.0
        weights = np.convolve(np.diff(knots), [0.5, 0.5]) * share
        haste = hang * (weights @ dip) / (weights @ (1 - dip))
        return knots, 1 + share * (haste * (1 - dip) - hang * dip)

    def overshoot(middle: float) -> float:
        return float(Pace(*dipping_at(middle)).true(np.asarray(middle))) - top

    return dipping_at(rising_root(overshoot, top, 0.02, 1e-7, 0.0, 1.0))
