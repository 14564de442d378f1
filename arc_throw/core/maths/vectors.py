"""Three-vector helpers. They take one vector or an array of them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Triple = tuple[float, float, float]
Array = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Numbers = Any  # a float for one flight, or an array with one for each of many

_LONG = 2000
_CROSS = np.array([np.cross(a, b) for a in np.eye(3) for b in np.eye(3)])


def bilinear(a: Array, b: Array, table: Array) -> Array:
    """Return the signed sums of products that a table lists. It is far quicker than np.cross."""
    if max(a.size, b.size) < _LONG:
        products = a[..., :, None] * b[..., None, :]
        return products.reshape(*products.shape[:-2], len(table)) @ table
    # Long arrays go faster a component at a time, each in one stretch of memory.
    result = np.zeros((table.shape[1], *np.broadcast_shapes(a.shape, b.shape)[:-1]))
    for entry, factors in enumerate(table.tolist()):
        if any(factors):
            product = a[..., entry // a.shape[-1]] * b[..., entry % a.shape[-1]]
            for component, factor in zip(result, factors, strict=True):
                if factor:
                    (np.add if factor > 0 else np.subtract)(component, product, out=component)
    return np.moveaxis(result, 0, -1)


def rows(array: Array, index: Indices) -> Array:
    """Return array[index], laid out with each component in one stretch of memory."""
    return array.T.take(index, axis=-1).T


def interpolated(times: Numbers, knots: Array, values: Array) -> Array:
    """Blend linearly between rows of values, one for each knot, and hold the first and last."""
    place = np.asarray(np.interp(times, knots, np.arange(len(knots))))
    index = np.minimum(place.astype(np.intp), len(knots) - 2)
    share = (place - index).reshape(place.shape + (1,) * (values.ndim - 1))
    return np.asarray(values[index] + share * (values[index + 1] - values[index]))


def cross(a: Array, b: Array) -> Array:
    if a.ndim == b.ndim == 1:
        (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
        return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    return bilinear(a, b, _CROSS)


def dot(a: Array, b: Array) -> Array:
    return a @ b if b.ndim == 1 else np.einsum("...i,...i->...", a, b)


def lengths(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def length(vector: Array) -> float:
    return math.sqrt(vector @ vector)


def unit(vectors: Array) -> Array:
    """Scale to length 1. A zero vector stays zero."""
    return vectors / np.maximum(lengths(vectors), 1e-300)[..., None]


def across(vectors: Array, axis: Array) -> Array:
    """Return the part at right angles to a unit axis."""
    return vectors - dot(vectors, axis)[..., None] * axis


def perpendicular(axis: Array) -> Array:
    """Return some unit vector at right angles to a unit axis."""
    return unit(cross(axis, np.eye(3)[np.argmin(np.abs(axis), axis=-1)]))


def plane_axes(normal: Array) -> Array:
    """Return two unit vectors, as rows, at right angles to a unit normal and to each other."""
    side = perpendicular(normal)
    return np.array([side, cross(normal, side)])


def elevation(vector: Array, up: Array) -> float:
    """Return a vector's angle above the level."""
    return math.atan2(vector @ up, length(across(vector, up)))


def triple(vector: Iterable[float]) -> Triple:
    x, y, z = vector
    return float(x), float(y), float(z)


def sphere_directions(count: int) -> Array:
    """Return unit vectors that are spread evenly, along a Fibonacci spiral."""
    index = np.arange(count)
    heights, angles = (2 * index + 1) / count - 1, index * math.pi * (3 - math.sqrt(5))
    rings = np.sqrt(1 - heights**2)
    return np.column_stack([rings * np.cos(angles), rings * np.sin(angles), heights])
