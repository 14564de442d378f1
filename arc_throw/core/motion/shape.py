"""What a throw needs to know of an object's geometry: its centre of mass, tip and bottom."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths.vectors import (
    Array,
    Indices,
    across,
    cross,
    dot,
    length,
    lengths,
    sphere_directions,
    unit,
)

_SHELL_THICKNESS = 0.01  # of the whole object's size, for open parts beside solid ones
_ROUND = 0.87  # a ball reaches this share of its radius every way; a d20 does not
_LARGEST_HOLES = 0.5  # squared rim length over area; a cup's mouth is about 2


@dataclass(frozen=True)
class Part:
    """One mesh. Copies of it share their vertices, and each has a matrix that places them."""

    vertices: Array
    triangles: Indices
    matrix: Array | None = None  # three rows of four

    @property
    def points(self) -> Array:
        """The vertices as placed."""
        if self.matrix is None:
            return self.vertices
        # Each coordinate comes out as one stretch of memory, which is far quicker to search.
        points = self.matrix[:, :3] @ self.vertices.T
        points += self.matrix[:, 3:]
        return points.T

    def transformed(self, axes: Array) -> "Part":
        """Return it turned and scaled by a 3×3 matrix."""
        matrix = np.eye(3, 4) if self.matrix is None else self.matrix
        return Part(self.vertices, self.triangles, axes @ matrix)


@dataclass(frozen=True)
class Shape:
    """An object's geometry at release, as offsets from its origin along the world's axes."""

    parts: Sequence[Part]
    centre: Array
    spread: Array  # the mass's second moments about the centre, per unit mass

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "Shape":
        """Measure the parts. Without any, everything is at the origin."""
        parts = [part for part in parts if len(part.vertices)]
        if not parts:
            origin = Part(np.zeros((1, 3)), np.empty((0, 3), dtype=np.intp))
            return cls([origin], np.zeros(3), np.zeros((3, 3)))
        low, high = _extent(parts, np.eye(3))
        masses, centres, spreads = zip(*_weigh_all(parts, length(high - low)), strict=True)
        if not sum(masses) > 0:
            points = np.concatenate([part.points for part in parts])
            offsets = points - points.mean(axis=0)
            return cls(parts, points.mean(axis=0), offsets.T @ offsets / len(points))
        centre = np.average(centres, axis=0, weights=masses)
        offsets = np.array(centres) - centre
        moved = np.array(spreads) + offsets[:, :, None] * offsets[:, None, :]
        return cls(parts, centre, np.average(moved, axis=0, weights=masses))

    def extent(self, axes: Array) -> tuple[Array, Array]:
        """Return the least and the greatest coordinate along each axis, given as rows."""
        return _extent(self.parts, axes)

    @cached_property
    def has_area(self) -> bool:
        """Whether it is more than a point or a line, as an empty or a bare bone is."""
        return self.radius > 0 and np.linalg.eigvalsh(self.spread)[1] > (1e-4 * self.radius) ** 2

    def reach_from(self, point: Array) -> float:
        """Return the distance to its furthest point."""
        return max(float(lengths(part.points - point).max()) for part in self.parts)

    @property
    def inertia(self) -> Array:
        return np.trace(self.spread) * np.eye(3) - self.spread

    @cached_property
    def radius(self) -> float:
        """The distance from the centre to the furthest point."""
        return self.reach_from(self.centre)

    @cached_property
    def is_ball(self) -> bool:
        axes = np.linalg.eigh(self.spread)[1].T
        # The principal axes rule out nearly everything, and cheaply.
        return self.radius > 0 and all(
            (self.extent(some)[1] - some @ self.centre).min() > _ROUND * self.radius
            for some in (np.vstack([axes, -axes]), *np.split(sphere_directions(60), 20))
        )

    def tip(self, axes: Array, tip_axis: str) -> tuple[Array, Array]:
        """Return the tip's unit direction and its point, given the object's axes as rows."""
        if tip_axis == "AUTO":
            (low, high), tie = self.extent(axes), 1e-3 * self.radius
            # Y wins a tie: it is forward for bones and for Blender's tracking.
            axis = next(i for i in (1, 0, 2) if high[i] - low[i] >= (high - low).max() - tie)
            is_reversed = -low[axis] > high[axis] + tie
        else:
            axis, is_reversed = "XYZ".index(tip_axis[-1]), "-" in tip_axis
        direction = -axes[axis] if is_reversed else axes[axis]
        return direction, self.far_end(direction)

    def far_end(self, direction: Array) -> Array:
        """Return the furthest point along a unit direction, or the middle of a blunt end."""
        depth = max((part.points @ direction).max() for part in self.parts)
        placed = (part.points for part in self.parts)
        end = np.concatenate([p[p @ direction >= depth - 1e-4 * self.radius] for p in placed])
        middle = np.unique(end.round(7), axis=0).mean(axis=0) if len(end) > 1 else end[0]
        return across(middle, direction) + depth * direction

    def bottom(self, down: Array) -> Array:
        """Return the point that would touch a floor."""
        lowest = self.far_end(down)
        # A ball sits squarely on its target, whichever of its facets is lowest.
        return across(self.centre, down) + (lowest @ down) * down if self.is_ball else lowest


@dataclass(frozen=True)
class Shapes:
    """The shapes of many objects that share a few meshes, each measured only once."""

    models: Sequence[Shape]
    model_of: Indices
    placements: Array  # for each object, the turn and even scale from its model to the world

    def _placed(self, of_models: Sequence[Array]) -> Array:
        return (self.placements @ np.array(of_models)[self.model_of][..., None])[..., 0]

    @property
    def centre(self) -> Array:
        return self._placed([model.centre for model in self.models])

    @property
    def radius(self) -> Array:
        radii = np.array([model.radius for model in self.models])
        return np.asarray(radii[self.model_of] * lengths(self.placements[:, 0]))

    def tip(self, _axes: Array, tip_axis: str) -> tuple[Array, Array]:
        tips = [model.tip(np.eye(3), tip_axis) for model in self.models]
        directions, points = zip(*tips, strict=True)
        return unit(self._placed(directions)), self._placed(points)

    def bottom(self, down: Array) -> Array:
        downs = unit((down[..., None, :] @ self.placements)[..., 0, :])
        requests = np.column_stack([self.model_of, downs.round(9)])
        cases, case_of = np.unique(requests, axis=0, return_inverse=True)
        found = [self.models[int(case[0])].bottom(case[1:]) for case in cases]
        points = np.array(found)[case_of.ravel()]
        return (self.placements @ points[..., None])[..., 0]

    def only(self, index: Indices | int) -> "Shapes | Shape":
        if not isinstance(index, int):
            return Shapes(self.models, self.model_of[index], self.placements[index])
        model, placement = self.models[self.model_of[index]], self.placements[index]
        spread = placement @ model.spread @ placement.T
        parts = [part.transformed(placement) for part in model.parts]
        return Shape(parts, placement @ model.centre, spread)


def _extent(parts: Sequence[Part], axes: Array) -> tuple[Array, Array]:
    placed = (part.transformed(axes).points for part in parts)
    ends = np.concatenate([(points.min(axis=0), points.max(axis=0)) for points in placed])
    return ends.min(axis=0), ends.max(axis=0)


def _weigh_all(parts: Sequence[Part], size: float) -> Iterator[tuple[float, Array, Array]]:
    """Yield each part's volume, centre and spread. Copies of like proportions are weighed once."""
    known: dict[Hashable, tuple[Array, float, float, int, Array, Array]] = {}
    for part in parts:
        matrix = np.eye(3, 4) if part.matrix is None else part.matrix
        axes, scale = matrix[:, :3], float(np.linalg.norm(matrix[:, :3])) or 1.0
        key = id(part.vertices), ((axes.T @ axes / scale**2).round(6) + 0.0).tobytes()
        if key not in known:
            weight = weigh(Part(part.vertices @ axes.T, part.triangles), size)
            known[key] = axes, scale, *weight
        first_axes, first_scale, volume, dimensions, centre, spread = known[key]
        if axes is not first_axes:
            change = axes @ np.linalg.pinv(first_axes)
            volume *= (scale / first_scale) ** dimensions
            centre, spread = change @ centre, change @ spread @ change.T
        yield volume, centre + matrix[:, 3], spread


def weigh(part: Part, size: float) -> tuple[float, int, Array, Array]:
    """Return a part's volume, its dimensions, its centre and its spread.

    A solid has 3 dimensions. An open or flat part counts as a thin shell, with 2.
    """
    middle = part.points.mean(axis=0)
    a, b, c = (part.points[part.triangles[:, corner]] - middle for corner in range(3))
    normals = cross(b - a, c - a)
    areas = lengths(normals) / 2
    area = float(areas.sum())
    if area <= 1e-12 * size**2:
        return 0.0, 0, middle, np.zeros((3, 3))
    volumes = dot(a, normals) / 6
    volume = float(volumes.sum())
    if abs(volume) > 1e-5 * area**1.5 and _rim_length(part, size) ** 2 < _LARGEST_HOLES * area:
        centre, spread = _moments(volumes / volume, (a, b, c), corners=4)
        # Islands with flipped normals cancel each other and can fling the centre far out.
        direction = unit(centre)
        if ((part.points - middle) @ direction).max() >= centre @ direction:
            return abs(volume), 3, middle + centre, spread
    centre, spread = _moments(areas / area, (a, b, c), corners=3)
    return area * _SHELL_THICKNESS * size, 2, middle + centre, spread


def _moments(shares: Array, points: Sequence[Array], corners: int) -> tuple[Array, Array]:
    """Return the centre and spread of triangles, or of tetrahedra with a fourth corner at zero."""
    total = points[0] + points[1] + points[2]
    centre = shares @ total / corners
    squares = sum((p.T * shares) @ p for p in (*points, total)) / (corners * (corners + 1))
    return centre, squares - np.outer(centre, centre)


def _rim_length(part: Part, size: float) -> float:
    """Return the length of the open edges, once split vertices are welded."""
    cells = np.round((part.points - part.points.min(axis=0)) / (size * 1e-6)).astype(np.int64)
    cell_keys = cells @ np.array([1 << 42, 1 << 21, 1])
    _, first, welded = np.unique(cell_keys, return_index=True, return_inverse=True)
    corners = welded[part.triangles]
    starts, ends = corners.ravel(), np.roll(corners, 1, axis=1).ravel()
    count = len(first)
    edge_keys = np.minimum(starts, ends) * count + np.maximum(starts, ends)
    edges, edge_of = np.unique(edge_keys, return_inverse=True)
    # On a closed surface each edge is walked as often one way as the other.
    unmatched = np.abs(np.bincount(edge_of, weights=np.sign(starts - ends)))
    points = part.points[first]
    return float(unmatched @ lengths(points[edges // count] - points[edges % count]))
