"""Places for a ball's centre at its first bounce, from which to start a search."""

import numpy as np

from ...collision.bodies import Surroundings
from ...collision.movers import Movers
from ...maths.geometry import triangle_normals
from ...maths.vectors import Array, across, cross, dot, lengths, triple, unit

_FLOOR_SHARES = np.r_[np.geomspace(0.03, 0.25, 6), np.linspace(0.31, 0.95, 11)]
_BANK_SAMPLES = 400
_BANK_SPOTS = 12
_APART = 0.04  # of the way, between two spots on a bank
# Irrational steps, which spread points evenly over a triangle.
_STEPS = np.array([0.7548776662, 0.5698402910])


def floor_spots(
    world: Surroundings, start: Array, end: Array, radius: float, up: Array
) -> list[Array]:
    """Return spots on the ground below the line to the target."""
    spots, above = [], max(start @ up, end @ up + radius)
    for share in _FLOOR_SHARES:
        eye = start + share * across(end - start, up) + up * (above - start @ up)
        if (triangle := world.first_along(triple(eye), triple(-up))) is not None:
            normal = unit(triangle_normals(triangle))
            slope = max(abs(float(normal @ up)), 0.1)
            spots.append(eye - up * (abs(float((eye - triangle[0]) @ normal)) - radius) / slope)
    return spots


def bank_spots(bank: Movers, start: Array, end: Array, radius: float, time: float) -> list[Array]:
    """Return spots on a bank that face both ends, the likeliest first.

    One that moves is taken where it is at a few shares of the likely time of flight.
    """
    found = []
    for share in (0.5, 0.8, 1.2) if bank.all else (0.0,):
        bodies = [*bank.still.bodies, *(mover.placed(share * time) for mover in bank.all)]
        triangles = np.concatenate([body.load().triangles for body in bodies])
        points, normals = _samples(triangles, (start + end) / 2)
        normals *= np.sign(dot(start - points, normals))[:, None]
        points += radius * normals
        # A mirror would send it on where the two ways are alike, seen from the surface.
        ways = unit(start - points) + unit(end - points)
        likely = dot(unit(ways), normals) - 2 * (dot(end - points, normals) < -radius)
        outward = lengths(start - points)
        likely -= 0.05 * (outward + lengths(end - points)) / outward.min()
        apart, spots = _APART * float(outward.min()), list[Array]()
        for point in points[np.argsort(-likely)]:
            if not spots or lengths(spots - point).min() > apart * (1 + len(spots) / 4):
                spots.append(point)
            if len(spots) == _BANK_SPOTS // (2 if bank.all else 1):
                break
        found += spots
    return found


def _samples(triangles: Array, near: Array) -> tuple[Array, Array]:
    """Return points all over some triangles with their normals, thicker toward a point."""
    a, b, c = triangles.swapaxes(0, 1)
    normals = cross(b - a, c - a)
    areas = np.cumsum(lengths(normals))
    chosen = np.searchsorted(areas, (np.arange(_BANK_SAMPLES) + 0.5) / _BANK_SAMPLES * areas[-1])
    shares = (np.arange(_BANK_SAMPLES)[:, None] * _STEPS + 0.5) % 1
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    a, b, c, normals = a[chosen], b[chosen], c[chosen], unit(normals[chosen])
    points = a + shares[:, :1] * (b - a) + shares[:, 1:] * (c - a)
    # On a wall far larger than the throw, hardly any of those would be near it.
    offsets = points - near
    feet = near + across(offsets, normals) / 30 + normals * dot(offsets, normals)[:, None]
    sides = [dot(cross(q - p, feet - p), normals) for p, q in ((a, b), (b, c), (c, a))]
    is_on = np.min(sides, axis=0) >= 0
    return np.vstack([points, feet[is_on]]), np.vstack([normals, normals[is_on]])
