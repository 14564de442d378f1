"""Squash and stretch as keys on two empties: one that aims, and its child that scales along Z."""

from typing import NamedTuple

import numpy as np

from ..maths import quaternions
from ..maths.vectors import Array, dot, lengths
from ..motion.squash import Squash
from .fitting import KEY_GAP, Timeline, fit
from .key_tables import KeyTable

_PER_FRAME = 32.0
_ON_SURFACE = 2e-4  # how far each group of channels may move its outline during a contact
IN_THE_AIR = 0.005  # the same elsewhere, as a share of its radius
_Z = np.array([0.0, 0.0, 1.0])


class SquashKeys(NamedTuple):
    """The keys of the two empties, with a table for each channel."""

    centre: list[KeyTable]
    aim: list[KeyTable]  # a quaternion
    shift: list[KeyTable]
    scale: list[KeyTable]


def squash_keys(squash: Squash, key_scale: float) -> SquashKeys:
    timeline = _timeline(squash.corners * key_scale)
    frames, radius = timeline.frames / key_scale, squash.release.shape.radius
    centres, axes, factors, shifts = squash.at(frames)
    aims, across = _aims(axes), factors**-0.5
    tolerances = np.full(len(frames), max(IN_THE_AIR * radius, _ON_SURFACE))
    for each in squash.flattenings:
        tolerances[(each.stages[0] <= frames) & (frames <= each.stages[3])] = _ON_SURFACE

    def fitted(values: Array, leverage: Array | float) -> list[KeyTable]:
        weights = (leverage / tolerances) ** 2
        return fit(timeline, values, lambda off, index: dot(off.T, off.T) * weights[index]).tables

    # Where there is little deformation, its centre and its axis hardly show.
    strains = np.abs(factors - across)
    return SquashKeys(
        fitted(centres, strains + 0.02),
        fitted(aims, 2 * (strains * radius + lengths(shifts))),
        fitted(quaternions.unrotate(aims, shifts), 1.0),
        fitted(np.column_stack([across, across, factors]), radius),
    )


def _timeline(corners: Array) -> Timeline:
    kept = [corners[0]]
    for corner in corners[1:-1]:
        if kept[-1] + 4 * KEY_GAP <= corner <= corners[-1] - 4 * KEY_GAP:
            kept.append(corner)
    corners = np.array([*kept, corners[-1]])
    return Timeline.single(corners, np.where(np.diff(corners) > 100, 4.0, _PER_FRAME))


def _aims(axes: Array) -> Array:
    """Return the rotations that keep Z along the axes, turning as little as they can."""
    known = np.flatnonzero(axes.any(axis=1))
    if not len(known):
        return np.tile(quaternions.IDENTITY, (len(axes), 1))
    next_known = known[np.minimum(np.searchsorted(known, np.arange(len(axes))), len(known) - 1)]
    axes = quaternions.continuous(np.vstack([_Z, axes[next_known]]))
    steps = quaternions.about(*quaternions.swing(axes[:-1], axes[1:]))
    return quaternions.running_products(steps)[1:]
