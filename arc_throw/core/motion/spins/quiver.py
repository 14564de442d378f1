"""The quiver of a thing that has stuck: swings about its point of entry that die away.

A real blade rings at 20 to 40 Hz, which frames cannot show. This one is timed as an animator
would key it: each extreme falls on a whole frame, and one cubic leads to the next.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...maths import quaternions
from ...maths.cubics import smoothstep
from ...maths.vectors import (
    Array,
    Numbers,
    Triple,
    across,
    cross,
    lengths,
    perpendicular,
    triple,
    unit,
)
from ..paths.parabola import Arc

_FREQUENCY = 6.0  # Hz
_FEWEST_FRAMES = 2  # from one extreme to the next; with one, it would flicker
_RINGING_TIME = 0.8  # seconds
_SLOWEST_SPIN = 1.0  # radians a second that still set its direction
_LAST_SHARE = 0.05  # of the first swing, which makes a damping ratio of about 0.1


@dataclass(frozen=True)
class HingedPath(Arc):
    """The pivot's way round a hinge, from `start`. It ends at rest."""

    hinge: Array
    axis: Array
    angle: float
    is_struck: bool  # it starts at full speed, and not from rest

    def angles(self, times: ArrayLike) -> Array:
        s = np.asarray(times, dtype=float) / self.duration
        return self.angle * (_struck(s) if self.is_struck else smoothstep(s))

    def position(self, times: ArrayLike) -> Array:
        turn = quaternions.about(self.axis, self.angles(times))
        return self.hinge + quaternions.rotate(turn, self.start - self.hinge)

    def velocity_at(self, times: ArrayLike) -> Array:
        s = np.asarray(times, dtype=float) / self.duration
        slope = 1.5 * (1 - s**2) if self.is_struck else 6 * s * (1 - s)
        rate = np.asarray(slope * self.angle / self.duration)
        return rate[..., None] * cross(self.axis, self.position(times) - self.hinge)

    def state(self, time: float) -> tuple[Triple, Triple]:
        return triple(self.position(time)), triple(self.velocity_at(time))


@dataclass
class Swing:
    """The segment from one extreme of a quiver to the next."""

    path: HingedPath
    is_bounce = is_airborne = False

    def rotation(self, times: Array) -> Array:
        return quaternions.about(self.path.axis, self.path.angles(times))

    def final_spin(self) -> Array:
        return np.zeros(3)

    def swept_angle(self) -> float:
        return 1.5 * abs(self.path.angle)


@dataclass(frozen=True)
class Quivers:
    """One quiver, or a row for each of many. It reaches its angle first, and ends as it began."""

    hinge: Array
    axis: Array
    frame: Numbers  # on which it starts
    first_frame: Numbers  # of the first extreme
    step: int  # frames to each later one
    extremes: Array  # the angles, of which the last is 0

    @classmethod
    def of(cls, hinge: Array, axis: Array, angle: float, frame: Numbers, frame_time: float) -> Self:
        step = max(round(0.5 / (_FREQUENCY * frame_time) - 1e-6), _FEWEST_FRAMES)
        count = max(round(_RINGING_TIME / (step * frame_time)), 2)
        extremes = angle * np.geomspace(1, _LAST_SHARE, count) * (-1) ** np.arange(count)
        return cls(hinge, axis, frame, np.floor(frame + step / 2 + 0.5), step, np.r_[extremes, 0])

    def extreme_frames(self) -> list[Numbers]:
        return [self.first_frame + self.step * index for index in range(len(self.extremes))]

    @property
    def last_frames(self) -> Array:
        return np.asarray(self.first_frame + self.step * (len(self.extremes) - 1))

    def at(self, frames: Array) -> Array:
        """Return the rotations about the hinges."""
        first = np.clip((frames - self.frame) / (self.first_frame - self.frame), 0, 1)
        steps = np.maximum(frames - self.first_frame, 0) / self.step
        eased = np.floor(steps) + smoothstep(steps % 1)
        angles = np.interp(eased, np.arange(len(self.extremes)), self.extremes)
        return quaternions.about(self.axis, angles * _struck(first))

    def swings(self, pivot: Array, frame_time: float) -> list[Swing]:
        """Return the segments of one quiver."""
        hinge, axis, spans = self.hinge, self.axis, np.diff([self.frame, *self.extreme_frames()])
        made: list[Swing] = []
        for (before, after), span in zip(pairwise([0.0, *self.extremes]), spans, strict=True):
            start = hinge + quaternions.rotate(quaternions.about(axis, before), pivot - hinge)
            still = start, np.zeros(3), axis, 0.0, span * frame_time
            made.append(Swing(HingedPath(*still, hinge, axis, after - before, is_struck=not made)))
        return made


def _struck(progress: Array) -> Array:
    return progress * (3 - progress**2) / 2


def quiver_axis(heading: Array, spin: Array, up: Array) -> Array:
    """Return the axis of a quiver, which carries on the spin or else whips the tail up."""
    spin, side = across(spin, heading), cross(up, heading)
    side = np.where(lengths(side)[..., None] > 1e-4, side, perpendicular(heading))
    return unit(np.where(lengths(spin)[..., None] > _SLOWEST_SPIN, spin, side))
