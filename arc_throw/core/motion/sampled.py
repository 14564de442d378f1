"""Motion that is known only as samples, as a rigid-body engine gives it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ..maths import quaternions
from ..maths.cubics import hermite_spline
from ..maths.vectors import Array, Triple, dot, lengths, triple, unit

_UNSEEN_KINK = 2e-3  # a change of velocity that moves it less than this in a step gets no corner
_LEAST_KINK = 0.25  # of a metre a second, or what else is to gravity as that is on Earth
_ALIGNED = 0.99  # the cosine between the two parts of one impact
_UNSEEN_WOBBLE, _MOST_WOBBLE = 2.5e-4, 0.05  # at the lever's end, and in radians
_ISOLATED = 0.15  # an impact's neighbours are at most this share of it


class Spline:
    """The smooth curve through samples. It is exact for a parabola."""

    def __init__(self, times: Array, values: Array) -> None:
        self._times, self._values, self.duration = times, values, float(times[-1])
        self._slopes = np.gradient(values, times, axis=0, edge_order=2 if len(times) > 2 else 1)

    def at(self, times: ArrayLike) -> tuple[Array, Array]:
        """Return the values and their rates."""
        return hermite_spline(self._times, self._values, self._slopes, np.asarray(times))

    def position(self, times: ArrayLike) -> Array:
        return self.at(times)[0]

    def velocity_at(self, times: ArrayLike) -> Array:
        return self.at(times)[1]

    def state(self, time: float) -> tuple[Triple, Triple]:
        position, velocity = self.at(time)
        return triple(position), triple(velocity)


@dataclass
class SampledSegment:
    """The `Segment` between two impacts."""

    path: Spline
    turning: Spline  # of quaternions
    fastest_spin: float
    is_bounce: bool
    is_airborne: bool = False

    def rotation(self, times: Array) -> Array:
        return unit(self.turning.position(times))

    def final_spin(self) -> Array:
        return 2 * quaternions.between(*self.turning.at(self.path.duration))[1:]

    def swept_angle(self) -> float:
        return self.fastest_spin * self.path.duration


def spins_between(rotations: Array, steps: ArrayLike) -> Array:
    """Return the steady angular velocity from each rotation to the next."""
    return quaternions.miss(rotations[1:], rotations[:-1]) / np.asarray(steps)[..., None]


def sampled_segments(
    step: float,
    positions: Array,
    rotations: Array,
    arriving: Array,
    gravity: Array,
    lever: float,
    bluntness: float = 1.0,
) -> list[SampledSegment]:
    """Split evenly spaced samples at their impacts, so that each of those gets a sharp key.

    `arriving` is the velocity and the spin before the first. `lever` turns a spin into a speed.
    An impact must be `bluntness` times as hard as usual to count.
    """
    rates = np.hstack([np.diff(positions, axis=0) / step, spins_between(rotations, step)])
    fall = np.r_[gravity * step, 0, 0, 0]
    rates = np.vstack([arriving - fall / 2, rates])
    changes = np.diff(rates, axis=0)
    # Resting on something is no impact, and neither is falling.
    pushes = (changes - fall) * np.repeat([1, lever], 3)
    kinks = np.r_[0, np.minimum(lengths(pushes), lengths(pushes + fall)), 0, 0]
    least = bluntness * max(_UNSEEN_KINK / step, _LEAST_KINK * float(lengths(gravity)) / 9.81)

    times, is_corner = np.arange(len(positions)) * step, kinks[1:-1] > least
    poses, extra = np.hstack([positions, rotations]), []
    # An impact between two samples shows at both, each with the share of the step that is nearer.
    for i in np.flatnonzero(is_corner[:-1] | is_corner[1:]).tolist():
        before, first, second, after = kinks[i : i + 4]
        share = second / (first + second)
        # Two impacts in a row would push it different ways.
        is_one = 0 < i <= len(pushes) - 2 and dot(*unit(pushes[i : i + 2])) > _ALIGNED
        if is_one and max(before, after) < _ISOLATED * (first + second) and 0.1 < share < 0.9:
            time = share * step
            position = positions[i] + (rates[i, :3] + gravity * (step + time) / 2) * time
            turn = quaternions.multiply(quaternions.from_vector(rates[i, 3:] * time), rotations[i])
            extra.append((i + 1, times[i] + time, [*position, *turn]))
            is_corner[i : i + 2] = False
    if extra:
        places, new_times, new_poses = zip(*extra, strict=True)
        times, poses = np.insert(times, places, new_times), np.insert(poses, places, new_poses, 0)
        is_corner = np.insert(is_corner, places, True)
    ends = sorted({0, *np.flatnonzero(is_corner).tolist(), len(times) - 1})
    return [
        _segment(times[a : b + 1], poses[a : b + 1], bool(is_corner[a]), _UNSEEN_WOBBLE / lever)
        for a, b in pairwise(ends)
    ]


def _segment(times: Array, poses: Array, is_bounce: bool, wobble: float) -> SampledSegment:
    times = times - times[0]
    turns = quaternions.between(poses[0, 3:], poses[:, 3:])
    turns = _smoothed(times, turns, min(wobble, _MOST_WOBBLE) / 2)
    fastest = float(lengths(spins_between(turns, np.diff(times))).max())
    return SampledSegment(Spline(times, poses[:, :3]), Spline(times, turns), fastest, is_bounce)


def _smoothed(times: Array, turns: Array, limit: float) -> Array:
    """Iron out the jitter of a small thing's contacts, which would take a key on every sample."""
    smooth, shares = turns.copy(), (np.diff(times)[:-1] / (times[2:] - times[:-2]))[:, None]
    for _ in range(8 if len(times) > 2 else 0):
        between = unit(smooth[:-2] + shares * (smooth[2:] - smooth[:-2]))
        change = (smooth[1:-1] + between) / 2 - turns[1:-1]
        change *= np.minimum(limit / np.maximum(lengths(change), 1e-30), 1.0)[:, None]
        smooth[1:-1] = unit(turns[1:-1] + change)
    return smooth
