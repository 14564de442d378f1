"""Search trees for colliders, kept until their mesh or its place changes."""

import math
from collections.abc import Hashable
from functools import cached_property
from typing import cast

import numpy as np
from bpy.types import Mesh
from mathutils.bvhtree import BVHTree

from ...core.collision.triangles import Facet, offset_from
from ...core.maths.vectors import Array, Triple, cross, lengths, unit
from ...core.motion.shape import Part
from ..data.blender_types import not_none
from .merge_planes import merged
from .meshes import check_matrix, drop_bounds, fingerprint, read_mesh

_MOST_TRIANGLES = 4_000_000
_MOST_TREES = 2_000
_FEW_TRIANGLES = 24


class MeshTree:
    """A mesh in world space."""

    def __init__(self, mesh: Part, matrix: Array) -> None:
        own = merged(mesh)
        # A mirror image would turn the faces inward.
        corners = own.triangles if np.linalg.det(matrix[:3, :3]) >= 0 else own.triangles[:, ::-1]
        part = Part(own.points @ matrix[:3, :3].T + matrix[:3, 3], corners)
        self._part, self._facets = part, np.empty((len(part.triangles), 4, 3))
        self.triangles = self._facets[:, :3]
        self.triangles[:] = part.points[part.triangles]
        edges = self.triangles[:, 1:] - self.triangles[:, :1]
        normals = cross(edges[:, 0], edges[:, 1])
        is_sliver = lengths(normals) <= 1e-9 * (edges**2).sum(axis=(1, 2))
        self._facets[:, 3] = unit(normals) * ~is_sliver[:, None]
        self.few_facets = _listed(self._facets) if len(normals) <= _FEW_TRIANGLES else None
        # The tree is single precision; the exact test is the caller's.
        self._blur = 1e-6 * float(np.abs(part.points).max(initial=1.0))

    @cached_property
    def _tree(self) -> BVHTree:
        points, triangles = self._part.points.tolist(), self._part.triangles.tolist()
        return BVHTree.FromPolygons(points, triangles, all_triangles=True)

    def nearest(self, point: Triple) -> tuple[float, int]:
        _, _, index, distance = self._tree.find_nearest(point)
        return (math.inf, 0) if distance is None else (distance - self._blur, not_none(index))

    def distance(self, point: Triple) -> float:
        index = self._tree.find_nearest(point)[2]
        if index is None:
            return math.inf
        return math.hypot(*offset_from(self._facets[index].tolist(), point))

    def cast(self, point: Triple, direction: Triple) -> tuple[float, int] | None:
        _, _, index, distance = self._tree.ray_cast(point, direction)
        return None if distance is None else (distance, not_none(index))

    def facets_within(self, point: Triple, reach: float) -> list[Facet]:
        found = self._tree.find_nearest_range(point, reach + self._blur)
        return _listed(self._facets.take([hit[2] for hit in found], axis=0)) if found else []


def _listed(facets: Array) -> list[Facet]:
    return cast("list[Facet]", facets.tolist())


_trees: dict[Hashable, MeshTree] = {}  # the least recently used first


def tree_of(mesh: Mesh, matrix: Array, name: str) -> MeshTree:
    """Return the mesh's tree. It is found by content, so no edit or undo leaves it stale."""
    key = fingerprint(mesh), matrix.tobytes()
    tree = _trees.pop(key, None)
    if tree is None:
        check_matrix(matrix, name)
        tree = MeshTree(read_mesh(mesh, name), matrix)
        total = len(tree.triangles) + sum(len(kept.triangles) for kept in _trees.values())
        while _trees and (total > _MOST_TRIANGLES or len(_trees) >= _MOST_TREES):
            total -= len(_trees.pop(next(iter(_trees))).triangles)
    _trees[key] = tree
    return tree


def drop_caches() -> None:
    """Free the search trees that were built for bounces and clearance."""
    _trees.clear()
    drop_bounds()
