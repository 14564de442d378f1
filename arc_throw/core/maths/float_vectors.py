"""Vectors as three plain floats, for work that goes one contact at a time.

There, NumPy's cost for each call would be most of the time, and mathutils is single precision.
"""

from math import hypot

from .vectors import Triple

ZERO: Triple = (0.0, 0.0, 0.0)


def plus(a: Triple, b: Triple, factor: float = 1.0) -> Triple:
    """Return a + factor · b."""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


def minus(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Triple, factor: float) -> Triple:
    return a[0] * factor, a[1] * factor, a[2] * factor


def dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Triple, b: Triple) -> Triple:
    (ax, ay, az), (bx, by, bz) = a, b
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


def length(a: Triple) -> float:
    return hypot(*a)


def across(a: Triple, axis: Triple) -> Triple:
    """Return the part at right angles to a unit axis."""
    return plus(a, axis, -dot(a, axis))
