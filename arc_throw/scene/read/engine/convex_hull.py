"""The convex hull of a thrown object, with few enough corners to simulate quickly."""

import bmesh
import numpy as np

from ....core.collision.hull import Hull
from ....core.maths.vectors import Array, dot, sphere_directions, unit
from ....core.motion.situation import Release

_MOST_CORNERS = 400
_TOLERANCE = 3e-4  # by which the mesh may stand out of its hull
_THINNEST = 2e-3  # of the radius; a flat mesh is made this thick


def convex_hull(release: Release) -> Hull:
    """Return the hull, grown from a few extreme points until all the rest are inside it."""
    shape = release.shape
    points = np.concatenate([part.points for part in shape.parts]) - shape.centre
    for axis in np.linalg.eigh(np.cov(points.T))[1].T:
        if (lack := _THINNEST * shape.radius - np.ptp(points @ axis)) > 0:
            points = np.vstack([points + axis * lack / 2, points - axis * lack / 2])
    corners = points[[(points @ direction).argmax() for direction in sphere_directions(32)]]
    tolerance = min(_TOLERANCE, 1e-3 * shape.radius)
    while True:
        corners, normals = _hull_of(np.unique(corners, axis=0), shape.radius)
        # In slices, as a dense mesh times hundreds of faces would fill the memory.
        slices = np.array_split(points, len(points) // 5000 + 1)
        levels = (corners @ normals.T).max(axis=0)
        points = np.vstack([p[(p @ normals.T - levels).max(axis=1) > tolerance] for p in slices])
        if not len(points) or len(corners) >= _MOST_CORNERS:
            return Hull(corners, normals, release.axes, shape.spread)
        furthest = points[sorted({int((points @ normal).argmax()) for normal in normals})]
        excess = (furthest @ normals.T - levels).max(axis=1)
        added = furthest[np.argsort(-excess)[: _MOST_CORNERS - len(corners)]]
        corners = np.vstack([corners, added])
        points = points[~(points[:, None] == added).all(axis=2).any(axis=1)]


def _hull_of(points: Array, size: float) -> tuple[Array, Array]:
    """Return the hull's corners, and its faces' outward normals without repeats."""
    mesh = bmesh.new()
    try:
        index_of = {mesh.verts.new(point): i for i, point in enumerate((points / size).tolist())}
        bmesh.ops.convex_hull(mesh, input=list(index_of))
        faces = np.array([[index_of[vertex] for vertex in face.verts] for face in mesh.faces])
    finally:
        mesh.free()
    a, b, c = points[faces.T]
    normals = np.cross(b - a, c - a)
    normals = unit(normals * np.sign(dot(normals, a - points.mean(axis=0)))[:, None])
    _, firsts = np.unique(normals.round(5) + 0.0, axis=0, return_index=True)
    return points[np.unique(faces)], normals[firsts][normals[firsts].any(axis=1)]
