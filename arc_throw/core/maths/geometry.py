"""Measures of triangles, and of lines through points."""

import numpy as np

from .vectors import Array, cross, lengths


def triangle_normals(corners: Array) -> Array:
    """Return the normal of a triangle, or of each of many. Its length is twice the area."""
    first = corners[..., 0, :]
    return cross(corners[..., 1, :] - first, corners[..., 2, :] - first)


def distances_along(points: Array) -> Array:
    """Return how far each point is from the first, along the lines that join them."""
    return np.r_[0.0, np.cumsum(lengths(np.diff(points, axis=0)))]
