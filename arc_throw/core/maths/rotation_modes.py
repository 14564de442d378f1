"""A continuous rotation as the channels of any of Blender's eight rotation modes.

Euler angles and axis-angle both describe part of the quaternion by a radius and a direction.
Their flips all come from that radius passing zero, so one routine, `_polar`, deals with them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import quaternions
from .vectors import Array, Indices, dot, lengths, unit


def to_quaternions(mode: str, values: Array) -> Array:
    """Return the rotations that Blender makes of channel values."""
    if mode == "QUATERNION":
        return unit(values) + quaternions.IDENTITY * ~values.any(axis=-1, keepdims=True)
    if mode == "AXIS_ANGLE":
        axes = values[..., 1:]
        return quaternions.about(unit(axes), values[..., 0] * axes.any(axis=-1))
    rotation = quaternions.IDENTITY
    for axis in map("XYZ".index, mode):
        step = quaternions.about(np.eye(3)[axis], values[..., axis])
        rotation = quaternions.multiply(step, rotation)
    return rotation


def squared_angles(mode: str, values: Array) -> Callable[[Array, Indices], Array]:
    """Return a function from small errors (channel, sample) in values to squared angles."""
    if mode == "AXIS_ANGLE":
        wanted = to_quaternions(mode, values)
        return lambda errors, index: (
            quaternions.angle_between(to_quaternions(mode, values[index] + errors.T), wanted[index])
            ** 2
        )
    if mode == "QUATERNION":
        columns = np.ascontiguousarray(values.T)

        def between_quaternions(errors: Array, index: Indices) -> Array:
            wanted = columns.take(index, axis=1)
            played = wanted + errors
            chord = played / lengths(played.T) - wanted / lengths(wanted.T)
            return 4 * dot(chord.T, chord.T)

        return between_quaternions
    i, j, k, parity = _axes(mode)
    # Toward gimbal lock the outer axes line up, and their errors cancel or add.
    overlap = -2 * parity * np.sin(values[:, j])
    return lambda errors, index: dot(errors.T, errors.T) + overlap[index] * errors[i] * errors[k]


def _axes(order: str) -> tuple[int, int, int, float]:
    i, j, k = map("XYZ".index, order)
    return i, j, k, 1.0 if (j - i) % 3 == 1 else -1.0


@dataclass(frozen=True)
class _Runs:
    """Rotations of several flights, laid end to end."""

    firsts: Indices
    counts: Indices
    poles: Array  # how near to a pole each is taken straight through it

    def spread(self, each: Array) -> Array:
        return np.repeat(each, self.counts, axis=0)

    def near(self, angles: Array, starts: Array) -> Array:
        return angles + self.spread(_whole_turns(starts - angles[self.firsts]))


def to_channels(
    mode: str, rotations: Array, firsts: Indices, starts: Array, tolerances: Array
) -> Array:
    """Return smooth channel values for runs of continuous quaternions that begin at `firsts`.

    Each run begins as near to its row of `starts` as can be, and keeps the length of a quaternion
    or an axis there, so that it joins the keys before it. A run that misses a pole by well under
    its tolerance, an angle, is taken straight through it.
    """
    runs = _Runs(firsts, np.diff(firsts, append=len(rotations)), tolerances / 4)
    if mode not in ("QUATERNION", "AXIS_ANGLE"):
        return _eulers(mode, rotations, runs, starts)
    signs = np.where(dot(rotations[firsts], to_quaternions(mode, starts)) < 0, -1.0, 1.0)
    if mode == "QUATERNION":
        return rotations * runs.spread(signs * _size(starts))[:, None]
    rotations = rotations * runs.spread(signs)[:, None]
    radius, axes = _polar(rotations[:, 1:], runs, starts[:, 1:])
    flips = runs.spread(np.where(dot(axes[firsts], starts[:, 1:]) < 0, -1.0, 1.0))
    angles = runs.near(2 * _unwrapped(radius * flips, rotations[:, 0]), starts[:, 0])
    return np.column_stack([angles, axes * (flips * runs.spread(_size(starts[:, 1:])))[:, None]])


def nearest_values(mode: str, rotation: Array, near: Array) -> Array:
    """Return the channel values for one rotation that are nearest to others."""
    first = np.zeros(1, dtype=np.intp)
    return to_channels(mode, rotation[None], first, near[None], np.array([1e-6])).ravel()


def _size(vectors: Array) -> Array:
    return np.where(vectors.any(axis=-1), lengths(vectors), 1.0)


def _eulers(order: str, rotations: Array, runs: _Runs, starts: Array) -> Array:
    i, j, k, parity = _axes(order)
    w, x, y, z = rotations[:, 0], *(rotations[:, 1 + axis] for axis in (i, j, k))
    z = z * parity
    # One pair turns by half the sum of the outer angles, the other by half their difference.
    first, third = starts[:, i], parity * starts[:, k]
    sum_radius, sums = _planar(w - y, x + z, runs, (first + third) / 2)
    gap_radius, gaps = _planar(w + y, x - z, runs, (first - third) / 2)
    angles = np.empty((3, len(rotations)))
    angles[i], angles[k] = sums + gaps, parity * (sums - gaps)
    angles[j] = 2 * _unwrapped(gap_radius, sum_radius) - math.pi / 2

    # Every rotation has a second set of angles, each of them half a turn off or mirrored.
    mirror = np.where(np.arange(3) == j, -1.0, 1.0)
    plain = angles[:, runs.firsts].T
    misses = [starts - plain, starts - (math.pi + mirror * plain)]
    distances = [np.abs(miss - _whole_turns(miss)).sum(axis=1) for miss in misses]
    is_second = distances[1] < distances[0]
    plain_shifts, second_shifts = map(_whole_turns, misses)
    shifts = np.where(is_second[:, None], math.pi + second_shifts, plain_shifts)
    angles[j] *= runs.spread(np.where(is_second, -1.0, 1.0))
    return (angles + np.repeat(shifts.T, runs.counts, axis=1)).T


def _whole_turns(angles: Array) -> Array:
    return math.tau * np.rint(angles / math.tau)


def _unwrapped(sines: Array, cosines: Array) -> Array:
    angles = np.arctan2(sines, cosines)
    angles[1:] -= np.cumsum(_whole_turns(angles[1:] - angles[:-1]))
    return angles


def _planar(x: Array, y: Array, runs: _Runs, start_angles: Array) -> tuple[Array, Array]:
    fallbacks = np.array([np.cos(start_angles), np.sin(start_angles)]).T
    radius, directions = _polar(np.array([x, y]).T, runs, fallbacks)
    return radius, _unwrapped(directions[:, 1], directions[:, 0])


def _polar(points: Array, runs: _Runs, fallbacks: Array) -> tuple[Array, Array]:
    """Return a signed radius and a unit direction that are both continuous through zero."""
    radius = lengths(points)
    directions = points / np.maximum(radius, 1e-300)[:, None]
    turns_back = np.append(False, dot(points[1:], points[:-1]) < 0)
    turns_back[runs.firsts] = False
    is_near = np.minimum.reduceat(radius, runs.firsts) <= runs.poles
    for run in np.flatnonzero(is_near | np.logical_or.reduceat(turns_back, runs.firsts)).tolist():
        part = slice(runs.firsts[run], runs.firsts[run] + runs.counts[run])
        directions[part] = _directions_through_zero(points[part], fallbacks[run], runs.poles[run])
        radius[part] = dot(points[part], directions[part])
    return radius, directions


def _directions_through_zero(points: Array, fallback: Array, pole: float) -> Array:
    clear = np.flatnonzero(lengths(points) > pole)
    if not len(clear):
        return unit(fallback) if fallback.any() else np.eye(len(fallback))[0]
    a, b = points[clear[:-1]], points[clear[1:]]
    along = np.clip(-dot(a, b - a) / np.maximum(dot(b - a, b - a), 1e-300), 0, 1)
    passes = (lengths(a + along[:, None] * (b - a)) <= pole) | (np.diff(clear) > 1)
    signs = np.cumprod(np.append(1.0, np.where(passes & (dot(a, b) < 0), -1.0, 1.0)))
    known = unit(points[clear]) * signs[:, None]
    index = np.arange(len(points))
    return unit(np.stack([np.interp(index, clear, column) for column in known.T], axis=1))
