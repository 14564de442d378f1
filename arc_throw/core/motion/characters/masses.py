"""Share a character's mass among its links, once, so that any pose is weighed from matrices alone.

A link is whatever moves as one piece: a bone, or a loose object.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...maths.geometry import triangle_normals
from ...maths.vectors import Array, Indices, dot, lengths
from ..shape import Part, Shape, weigh

_GAUSS_POINTS = 0.5 - 12**-0.5, 0.5 + 12**-0.5
_BONE_THICKNESS = 0.15  # of its length
_WEIGHTLESS = 1e-6


class Skin(NamedTuple):
    """A mesh in the rest pose. The other fields have an entry for each vertex and link of it."""

    part: Part
    vertices: Indices
    links: Indices
    weights: Array  # those of a vertex add up to 1
    is_rigid: bool = False

    @classmethod
    def rigid(cls, part: Part, link: int) -> "Skin":
        count = len(part.vertices)
        return cls(part, np.arange(count), np.full(count, link), np.ones(count), is_rigid=True)


class Masses(NamedTuple):
    links: Indices  # those that have any mass
    moments: Array  # for each, the sum of m·p·pᵀ over its points (x, y, z, 1); the masses make 1
    skins: Sequence[Skin]  # whose links count along `links`

    @classmethod
    def of_skins(cls, skins: Sequence[Skin], link_count: int) -> "Masses | None":
        """Return the masses of skinned meshes, or None if they weigh nothing."""
        skins = [skin for skin in skins if len(skin.weights) and len(skin.part.triangles)]
        clouds = (skin.part.points for skin in skins)
        size = max((2 * lengths(p - p.mean(axis=0)).max() for p in clouds), default=0.0)
        nothing = np.zeros((1, 4, 4))
        moments = sum((_link_moments(skin, size, link_count) for skin in skins), nothing)
        return cls._of(moments, skins) if moments[:, 3, 3].sum() > 0 else None

    @classmethod
    def of_bones(cls, links: Indices, ends: Array, link_count: int) -> "Masses":
        """Weigh bones by their length. `ends` has the head and the tail of each."""
        along, middles = ends[:, 1] - ends[:, 0], _with_one(ends.mean(axis=1))
        sizes, own = lengths(along)[:, None, None], _squares(middles)
        own[:, :3, :3] += _squares(along) / 12 + np.eye(3) * (_BONE_THICKNESS * sizes) ** 2 / 4
        moments = np.zeros((link_count, 4, 4))
        moments[links] = own * np.maximum(sizes, 1e-9)
        points, count = Part(ends.reshape(-1, 3), np.empty((0, 3), dtype=np.intp)), 2 * len(links)
        return cls._of(moments, [Skin(points, np.arange(count), links.repeat(2), np.ones(count))])

    @classmethod
    def _of(cls, moments: Array, skins: Sequence[Skin]) -> "Masses":
        links = np.unique(np.concatenate([skin.links for skin in skins]))
        skins = [skin._replace(links=np.searchsorted(links, skin.links)) for skin in skins]
        return cls(links, moments[links] / moments[:, 3, 3].sum(), skins)

    @property
    def shares(self) -> Array:
        return self.moments[:, 3, 3]

    def centre(self, matrices: Array) -> Array:
        """Return the centre of mass for the links' matrices, or for rows of them."""
        return np.asarray(np.einsum("...lij,lj->...i", matrices[..., :3, :], self.moments[:, 3]))

    def products(self, first: Array, second: Array) -> Array:
        """Return the sum of m·a·bᵀ, where a and b are offsets from the centre in two poses."""
        summed = (first @ self.moments @ second.swapaxes(-1, -2)).sum(axis=-3)
        centres = self.centre(first)[..., None] * self.centre(second)[..., None, :]
        return np.asarray(summed - centres)

    def link_centres(self, matrices: Array) -> Array:
        """Return the centre of each link's own mass; for one with next to none, zeros."""
        shares = np.where(self.shares > _WEIGHTLESS, self.shares, np.inf)
        return np.asarray((matrices[:, :3] @ self.moments[:, 3, :, None])[..., 0] / shares[:, None])

    def shape(self, matrices: Array) -> Shape:
        """Return the skins as the links' 3×4 matrices pose them."""
        parts = []
        for part, vertices, links, weights, _ in self.skins:
            moved = (matrices[links] @ _with_one(part.points)[vertices, :, None])[..., 0]
            used, places = np.unique(vertices, return_inverse=True)
            triangles = part.triangles[np.isin(part.triangles, used).all(axis=1)]
            points = _sums(places, moved * weights[:, None], len(used))
            parts.append(Part(points, np.searchsorted(used, triangles)))
        return Shape(parts, self.centre(matrices), self.products(matrices, matrices))


def _link_moments(skin: Skin, size: float, link_count: int) -> Array:
    part, count = skin.part, len(skin.part.vertices)
    total, dimensions, *_ = weigh(part, size)
    corners = part.points[part.triangles]
    areas = lengths(triangle_normals(corners))
    moments = _prism_moments(corners, _cores(skin, areas, link_count)[part.triangles])
    if not skin.is_rigid:
        # A head or a trunk is often open where it meets the next piece, and is solid all the same.
        total = max(total, volume := abs(moments[:, 3, 3].sum()))
        dimensions = 3 if total == volume else dimensions
    if dimensions == 2:
        moments = _weighted_squares(_edge_middles(corners), np.tile(areas[:, None], 3))
    moments *= total / (moments[:, 3, 3].sum() or 1.0)
    at_vertices = _sums(part.triangles.ravel(), moments.repeat(3, axis=0) / 3, count)
    return _sums(skin.links, at_vertices[skin.vertices] * skin.weights[:, None, None], link_count)


def _cores(skin: Skin, areas: Array, link_count: int) -> Array:
    """Return a point deep inside for each vertex: the middle of the skin that its links move."""
    part, count = skin.part, len(skin.part.vertices)
    around = _sums(part.triangles.ravel(), areas.repeat(3), count)
    weights = (around[skin.vertices] * skin.weights)[:, None]
    sums = _sums(skin.links, _with_one(part.points)[skin.vertices] * weights, link_count)
    middles = sums[:, :3] / np.maximum(sums[:, 3:], 1e-300)
    cores = _sums(skin.vertices, middles[skin.links] * skin.weights[:, None], count)
    return np.where(np.bincount(skin.vertices, minlength=count)[:, None] > 0, cores, part.points)


def _prism_moments(corners: Array, cores: Array) -> Array:
    """Return the moments of what lies between each triangle and its corners' cores.

    These prisms fill a closed mesh, and each moves much as its triangle does.
    """
    depths, moments = _edge_middles(corners - cores), np.zeros((len(corners), 4, 4))
    for share in _GAUSS_POINTS:
        layer = cores + share * (corners - cores)
        volumes = dot(depths, triangle_normals(layer)[:, None]) / 12
        moments += _weighted_squares(_edge_middles(layer), volumes)
    return moments


def _edge_middles(corners: Array) -> Array:
    return (corners + corners[:, [1, 2, 0]]) / 2


def _with_one(points: Array) -> Array:
    return np.concatenate([points, np.ones((*points.shape[:-1], 1))], axis=-1)


def _squares(vectors: Array) -> Array:
    return vectors[:, :, None] * vectors[:, None, :]


def _weighted_squares(points: Array, masses: Array) -> Array:
    points = _with_one(points)
    return np.asarray((points * masses[..., None]).swapaxes(1, 2) @ points)


def _sums(groups: Indices, values: Array, count: int) -> Array:
    """Add up the rows that are in each group."""
    columns = values.reshape(len(values), -1).T
    sums = np.column_stack([np.bincount(groups, column, count) for column in columns])
    return np.asarray(sums, dtype=float).reshape(count, *values.shape[1:])
