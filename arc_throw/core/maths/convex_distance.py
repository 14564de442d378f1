"""The distance between the convex hulls of two sets of points, by Gilbert, Johnson and Keerthi."""

from itertools import combinations

import numpy as np

from .float_vectors import ZERO, cross, dot, minus, plus, scaled
from .vectors import Array, Triple

_MOST_STEPS = 40
_OVERLAP = 1e-9  # nearer than this, there is no telling which way is out

# A point of the difference between the sets, and the point of the second set that gave it.
_Corner = tuple[Triple, Triple]
_Mix = list[tuple[float, _Corner]]  # corners with their weights


def separation(first: Array, second: Array) -> tuple[Array, Array]:
    """Return the shortest offset from the second hull to the first, and where it starts.

    The offset is zero if they overlap.
    """

    def furthest_against(way: Triple) -> _Corner:
        on_second = second[(second @ way).argmax()].tolist()
        return minus(first[(first @ way).argmin()].tolist(), on_second), on_second

    start = furthest_against(minus(first[0].tolist(), second[0].tolist()))
    offset, mix = start[0], [(1.0, start)]
    for _ in range(_MOST_STEPS):
        corner, square = furthest_against(offset), dot(offset, offset)
        if square - dot(offset, corner[0]) <= 1e-9 * square:
            break
        nearer, weights = _nearest_to_zero([*(kept for _, kept in mix), corner])
        if dot(nearer, nearer) >= square:
            break
        offset, mix = nearer, weights
    spot = np.array([weight for weight, _ in mix]) @ [corner[1] for _, corner in mix]
    return np.array(offset if dot(offset, offset) > _OVERLAP**2 else ZERO), spot


def _nearest_to_zero(corners: list[_Corner]) -> tuple[Triple, _Mix]:
    """Return a simplex's nearest point. That is on a side with the last corner, the newest."""
    point, weights = _projected([corner[0] for corner in corners])
    if min(weights) > 0:
        total = sum(weights)
        return point, [(w / total, corner) for w, corner in zip(weights, corners, strict=True)]
    sides = combinations(corners[:-1], len(corners) - 2)
    found = (_nearest_to_zero([*side, corners[-1]]) for side in sides)
    return min(found, key=lambda each: dot(each[0], each[0]))


def _projected(points: list[Triple]) -> tuple[Triple, list[float]]:
    """Return the nearest point to zero in all that they span, and their unscaled weights in it."""
    if len(points) == 1:
        return points[0], [1.0]
    a, b = points[:2]
    edge = minus(b, a)
    if len(points) == 2:
        weights = [dot(b, edge), -dot(a, edge)]
        return plus(a, edge, weights[1] / (dot(edge, edge) or 1.0)), weights
    c = points[2]
    normal = cross(edge, minus(c, a))
    if len(points) == 3:
        # Along the normal, which stays exact a hair above a very large triangle.
        point = scaled(normal, dot(a, normal) / (dot(normal, normal) or 1.0))
        return point, [dot(cross(p, q), normal) for p, q in ((b, c), (c, a), (a, b))]
    d = points[3]
    volume = dot(minus(d, a), normal)
    faces = (b, c, d), (a, d, c), (a, b, d), (a, c, b)
    return ZERO, [volume * dot(p, cross(q, r)) for p, q, r in faces]
