"""Merge finely divided flat surfaces, which would slow every contact for no gain."""

import numpy as np
from mathutils.geometry import convex_hull_2d

from ...core.maths.vectors import Array, Indices, cross, dot, lengths, perpendicular
from ...core.motion.shape import Part

_WORTH_MERGING = 32  # triangles in one plane
_MOST_PLANES = 64


def merged(part: Part) -> Part:
    """Return the part with each large flat region that is convex as a few triangles."""
    if len(part.triangles) < _WORTH_MERGING:
        return part
    a, b, c = (part.points[part.triangles[:, corner]] for corner in range(3))
    normals = cross(b - a, c - a)
    areas = lengths(normals)
    normals /= np.maximum(areas, 1e-300)[:, None]
    size = float(np.abs(part.points).max())
    # Any collision of these labels is caught by the checks in `_outline`.
    labels = np.rint(np.column_stack([normals, dot(normals, a) / (size or 1.0)]) * 1e4)
    _, plane_of, counts = np.unique(
        labels @ (1e3 ** np.arange(4) * np.pi), return_inverse=True, return_counts=True
    )
    is_kept, fans = np.ones(len(areas), dtype=bool), []
    for plane in np.argsort(-counts)[: min(_MOST_PLANES, (counts >= _WORTH_MERGING).sum())]:
        inside = plane_of == plane
        corners = np.unique(part.triangles[inside])
        fan = _outline(part.points[corners], normals[inside][0], float(areas[inside].sum()), size)
        if fan is not None:
            is_kept &= ~inside
            fans.append(corners[fan])
    if not fans:
        return part
    used, triangles = np.unique(
        np.concatenate([part.triangles[is_kept], *fans]), return_inverse=True
    )
    return Part(part.points[used], triangles.reshape(-1, 3))


def _outline(points: Array, normal: Array, doubled_area: float, size: float) -> Indices | None:
    """Return triangles that cover the points' hull, if the region is flat and fills it."""
    if not normal.any() or np.ptp(points @ normal) > 1e-6 * size:
        return None
    side = perpendicular(normal)
    hull = np.array(convex_hull_2d((points @ np.array([side, cross(normal, side)]).T).tolist()))
    if len(hull) < 3:
        return None
    fan = np.column_stack([np.full(len(hull) - 2, hull[0]), hull[1:-1], hull[2:]])
    areas = lengths(cross(points[fan[:, 1]] - points[hull[0]], points[fan[:, 2]] - points[hull[0]]))
    # A missing face, such as a hole to putt into, must stay missing.
    is_filled = abs(areas.sum() - doubled_area) < 1e-9 * doubled_area
    return np.asarray(fan[areas > 1e-12 * doubled_area], dtype=np.intp) if is_filled else None
