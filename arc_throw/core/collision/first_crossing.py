"""Where a path first crosses some meshes. It needs no search tree, so they may move or deform."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..maths.vectors import Array, cross, dot
from ..motion.shape import Part

_SEAM = 1e-7  # so that a path along the side of a triangle does not slip between two


def first_crossing(parts: Sequence[Part], path: Array) -> Array | None:
    """Return the first point at which the lines through the path's points meet a triangle."""
    triangles = np.concatenate([_near(part, path) for part in parts] or [np.empty((0, 3, 3))])
    lows, highs = triangles.min(axis=1) - _SEAM, triangles.max(axis=1) + _SEAM
    starts, ends = path[:-1, None], path[1:, None]
    overlaps = (lows <= np.maximum(starts, ends)) & (highs >= np.minimum(starts, ends))
    for (start, end), is_near in zip(pairwise(path), overlaps.all(axis=2), strict=True):
        if is_near.any() and len(shares := _crossings(triangles[is_near], start, end - start)):
            return np.asarray(start + (end - start) * shares.min())
    return None


def _near(part: Part, path: Array) -> Array:
    """Return the triangles that reach into the path's own box, which for a flight is flat."""
    axes = np.linalg.eigh(np.cov(path.T))[1].T
    points, bounds = part.points, path @ axes.T
    placed = axes @ points.T
    low, high = bounds.min(axis=0)[:, None] - _SEAM, bounds.max(axis=0)[:, None] + _SEAM
    is_outside = np.vstack([placed < low, placed > high])
    sides = np.packbits(is_outside, axis=0)[0][part.triangles]
    return np.asarray(points[part.triangles[(sides[:, 0] & sides[:, 1] & sides[:, 2]) == 0]])


def _crossings(triangles: Array, start: Array, step: Array) -> Array:
    """Return the shares of the step at which it meets triangles."""
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    normals, offsets = cross(first, second), start - triangles[:, 0]
    facing, swept = -dot(normals, step), cross(offsets, step)
    facing = np.where(facing == 0, np.nan, facing)
    u, v = dot(second, swept) / facing, -dot(first, swept) / facing
    shares = dot(offsets, normals) / facing
    is_inside = np.min([u, v, 1 - u - v, shares, 1 - shares], axis=0) >= -_SEAM
    return np.asarray(shares[is_inside])
