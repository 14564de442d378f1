"""The quiver of a thing that has stuck: swings about its point of entry that die away.

A real blade rings at 20 to 40 Hz, which frames cannot show. This one is timed as an animator
would key it: each extreme falls on a whole frame, and one cubic leads to the next.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ...maths import quaternions
from ...maths.vectors import Array, Triple, cross, triple
from ..forces import Path
from ..parabola import Arc

_FREQUENCY = 6.0  # Hz
_FEWEST_FRAMES = 2  # from one extreme to the next; with one, it would flicker
_RINGING_TIME = 0.8  # seconds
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
        return self.angle * (s * (3 - s**2) / 2 if self.is_struck else s**2 * (3 - 2 * s))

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


class Swing:
    """The segment from one extreme of a quiver to the next."""

    is_bounce = is_airborne = False

    def __init__(self, path: HingedPath) -> None:
        self._hinged = path
        self.path: Path = path

    def rotation(self, times: Array) -> Array:
        return quaternions.about(self._hinged.axis, self._hinged.angles(times))

    def final_spin(self) -> Array:
        return np.zeros(3)

    def swept_angle(self) -> float:
        return 1.5 * abs(self._hinged.angle)


def swings(
    pivot: Array, hinge: Array, axis: Array, angle: float, frame: float, frame_time: float
) -> list[Swing]:
    """Return a quiver that starts on a frame, reaches the angle first, and ends as it began."""
    step = max(round(0.5 / (_FREQUENCY * frame_time) - 1e-6), _FEWEST_FRAMES)
    count = max(round(_RINGING_TIME / (step * frame_time)), 2)
    extremes = angle * np.geomspace(1, _LAST_SHARE, count) * (-1) ** np.arange(count)
    frames = math.floor(frame + step / 2 + 0.5) - frame, *[step] * count
    made: list[Swing] = []
    for (before, after), span in zip(pairwise([0.0, *extremes, 0.0]), frames, strict=True):
        start = hinge + quaternions.rotate(quaternions.about(axis, before), pivot - hinge)
        still = start, np.zeros(3), axis, 0.0, span * frame_time
        made.append(Swing(HingedPath(*still, hinge, axis, after - before, is_struck=not made)))
    return made
