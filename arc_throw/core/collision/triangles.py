"""A moving ball against one triangle: their distance, and when the ball meets it or leaves it.

A triangle lies wholly behind the plane through its nearest spot, so the ball is safe until it
reaches that plane. Stepping from plane to plane finds contacts exactly and cannot tunnel.
"""

import math

from ..maths.cubics import Cubic
from ..maths.float_vectors import dot, length, minus, scaled
from ..maths.vectors import Triple

Facet = tuple[Triple, Triple, Triple, Triple]  # the corners, and a normal that is 0 for a sliver

TOUCH = 2e-5  # a gap this small is contact
_MET = 1e-8
_MOST_PLANES = 60


def offset_from(facet: Facet, point: Triple) -> Triple:
    """Return the offset of a point from the nearest spot on a triangle."""
    a, b, c, normal = facet
    (px, py, pz), (nx, ny, nz) = point, normal
    least, offset = math.inf, None
    for (sx, sy, sz), (tx, ty, tz) in (a, b), (b, c), (c, a):
        ex, ey, ez, x, y, z = tx - sx, ty - sy, tz - sz, px - sx, py - sy, pz - sz
        # Only an edge that the point is outside of can be the nearest.
        if x * (ny * ez - nz * ey) + y * (nz * ex - nx * ez) + z * (nx * ey - ny * ex) <= 0:
            along = (x * ex + y * ey + z * ez) / (ex * ex + ey * ey + ez * ez or 1.0)
            along = 0.0 if along < 0 else 1.0 if along > 1 else along
            x, y, z = x - along * ex, y - along * ey, z - along * ez
            if (square := x * x + y * y + z * z) < least:
                least, offset = square, (x, y, z)
    return offset or scaled(normal, x * nx + y * ny + z * nz)


def rises_above(facet: Facet, normal: Triple, level: float) -> bool:
    """Tell whether any of a triangle is in front of a plane."""
    (ax, ay, az), (bx, by, bz), (cx, cy, cz), _ = facet
    x, y, z = normal
    return (
        ax * x + ay * y + az * z > level
        or bx * x + by * y + bz * z > level
        or cx * x + cy * y + cz * z > level
    )


def time_to_meet(facet: Facet, motion: Cubic, radius: float, limit: float) -> float:
    """Return when a ball runs into a triangle; inf if not by the limit."""
    time, normal = 0.0, facet[3]
    height = dot(minus(motion.start, facet[0]), normal)
    if abs(height) > max(radius - TOUCH, radius / 2):
        # Its own plane rules most triangles out, for less than finding the nearest spot costs.
        side = normal if height > 0 else scaled(normal, -1.0)
        time = motion.time_to_plane(side, max(abs(height) - radius, 0.0), limit)
    for _ in range(_MOST_PLANES):
        if time > limit:
            return math.inf
        onward = motion.after(time)
        offset = offset_from(facet, onward.start)
        if (distance := length(offset)) < 1e-12:
            break
        gap = max(distance - radius, 0.0)
        step = onward.time_to_plane(scaled(offset, 1 / distance), gap, limit - time)
        time += step
        if gap < TOUCH / 4 and step * length(onward.velocity) < _MET:
            break
    return time


def time_to_leave(facet: Facet, motion: Cubic, reach: float, slack: float, limit: float) -> float:
    """Return when a point that is within reach of a triangle has just left it, or else the limit.

    By then it is out of reach by no more than the slack. The planes close in from outside.
    """
    time = limit
    for _ in range(_MOST_PLANES):
        # A curved path may leave and come back, which its end alone would not show.
        for point in motion.at(time), motion.at(time / 2):
            offset = offset_from(facet, point)
            if (distance := length(offset)) > reach + slack:
                break
        else:
            break
        inward = scaled(offset, -1 / distance)
        gap = dot(minus(motion.start, point), inward) + reach - distance
        time = min(motion.time_to_plane(inward, max(gap, 0.0), time), time)
    return time
