"""Unit quaternions as (w, x, y, z) arrays, in double precision.

Signs are never normalised, so a quaternion that follows a spin stays continuous through any
number of turns. Those of mathutils flip at 180°.
"""

import numpy as np
from numpy.typing import ArrayLike

from .vectors import Array, Numbers, bilinear, cross, dot, lengths, perpendicular, unit

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])


def _hamilton(a: Array, b: Array) -> Array:
    return np.r_[a[0] * b[0] - a[1:] @ b[1:], a[0] * b[1:] + b[0] * a[1:] + cross(a[1:], b[1:])]


def _sandwich(a: Array, b: Array) -> Array:
    images = [_hamilton(_hamilton(a, axis), conjugate(b))[1:] for axis in np.eye(4)[1:]]
    return np.transpose(images).ravel()


def conjugate(q: Array) -> Array:
    return q * np.array([1.0, -1.0, -1.0, -1.0])


_PRODUCT = np.array([_hamilton(a, b) for a in np.eye(4) for b in np.eye(4)])
_MATRIX = np.array([_sandwich(a, b) for a in np.eye(4) for b in np.eye(4)])


def multiply(a: Array, b: Array) -> Array:
    """Return the rotation b, then a."""
    return bilinear(a, b, _PRODUCT)


def between(start: Array, end: Array) -> Array:
    """Return the rotation that leads from one orientation to another."""
    return multiply(end, conjugate(start))


def running_products(steps: Array) -> Array:
    """Return the identity, then the rotation after each of the steps."""
    products, stride = np.vstack([IDENTITY, steps]), 1
    while stride < len(products):
        products[stride:] = multiply(products[stride:], products[:-stride])
        stride *= 2
    return products


def about(axis: Array, angle: ArrayLike) -> Array:
    half = np.asarray(angle, dtype=float) / 2
    vector = np.sin(half)[..., None] * axis
    q = np.empty((*vector.shape[:-1], 4), order="F")
    q[..., 0], q[..., 1:] = np.cos(half), vector
    return q


def from_vector(vector: Array) -> Array:
    """Return the rotation about a vector, by its length in radians."""
    return about(unit(vector), lengths(vector))


def to_matrix(q: Array) -> Array:
    return bilinear(q, q, _MATRIX).reshape(*q.shape[:-1], 3, 3)


def from_matrix(matrix: Array) -> Array:
    """Return the rotation nearest to a 3×3 matrix with a positive determinant."""
    fit = (matrix.reshape(*matrix.shape[:-2], 9) @ _MATRIX.T).reshape(*matrix.shape[:-2], 4, 4)
    q = np.linalg.eigh(fit + np.swapaxes(fit, -1, -2))[1][..., -1]
    return q * np.copysign(1.0, q[..., :1])


def rotate(q: Array, vector: Array) -> Array:
    if q.ndim == 1:
        return vector @ to_matrix(q).T
    twice = 2 * cross(q[..., 1:], vector)
    return vector + q[..., :1] * twice + cross(q[..., 1:], twice)


def unrotate(q: Array, vector: Array) -> Array:
    """Return the vector that the rotation would turn into this one."""
    return rotate(conjugate(q), vector)


def to_axis_angle(q: Array) -> tuple[Array, Numbers]:
    """Return the axis and the angle of the shorter way round."""
    vector = q[..., 1:] * np.copysign(1.0, q[..., :1])
    return unit(vector), 2 * np.arctan2(lengths(vector), np.abs(q[..., 0]))


def miss(rotation: Array, wanted: Array) -> Array:
    """Return the rotation vector that leads from the wanted rotation to the other."""
    axis, angle = to_axis_angle(between(wanted, rotation))
    return axis * np.asarray(angle)[..., None]


def swing(start: Array, end: Array) -> tuple[Array, Numbers]:
    """Return the axis and angle of the least rotation from one unit vector to another."""
    normal = cross(start, end)
    sine, cosine = lengths(normal), dot(start, end)
    axis = normal / np.maximum(sine, 1e-300)[..., None]
    if cosine.min() < 0 and sine.min() < 1e-9:
        axis = np.where(sine[..., None] < 1e-9, perpendicular(start), axis)
    return axis, np.arctan2(sine, cosine)


def continuous(rotations: Array) -> Array:
    """Flip signs so that each row follows on from the last. It also serves for axes."""
    flips = np.where(dot(rotations[1:], rotations[:-1]) < 0, -1.0, 1.0)
    return np.asarray(rotations * np.cumprod(np.r_[1.0, flips])[:, None])


def angle_between(a: Array, b: Array) -> Array:
    """Return the angle between rotations, which need not be of unit length."""
    a, b = unit(a), unit(b)
    chord = lengths(a - np.copysign(1.0, dot(a, b))[..., None] * b)
    return 4 * np.arcsin(np.minimum(chord / 2, 1.0))
