"""How far an object's convex hull is from the surfaces of a body."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...maths.convex_distance import separation
from ...maths.geometry import triangle_normals
from ...maths.vectors import Array, Numbers, length, lengths, sphere_directions, triple, unit
from ...motion.shape import Part, Shape
from ..ball.dynamics import POINT_RADIUS
from ..bodies import Body, Mesh

MOST_FOLLOWED = 16  # moving bodies; following one through time costs a scene update a frame
_MOST_SURFACES = 3
_MOST_POINTS = 200_000
_SHRINKS = 1.0, 0.97, 0.85, 0.5, 0.0


class Outline(NamedTuple):
    """The convex hull of some points, grown by a padding. A ball is one padded point."""

    points: Array
    centre: Array
    padding: float
    radius: float  # of all of it, about the centre

    @classmethod
    def of(cls, shape: Shape, pivot: Array, as_ball: bool) -> "Outline":
        """Return a shape's outline, as offsets from the pivot."""
        centre = shape.centre - pivot
        if as_ball or shape.radius < POINT_RADIUS:
            radius = max(shape.radius, POINT_RADIUS)
            return cls(centre[None], centre, radius, radius)
        points = np.concatenate([part.points for part in _thinned(shape.parts)]) - pivot
        return cls(points, centre, 0.0, shape.radius)

    @property
    def tolerance(self) -> float:
        """A gap or an overlap that looks like touching."""
        return max(1e-3, 0.02 * self.radius)

    def moved(self, turn: Array, shift: Array) -> "Outline":
        points, centre = self.points @ turn.T + shift, turn @ self.centre + shift
        return Outline(points, centre, self.padding, self.radius)

    def seen_from(self, move: Array) -> "Outline":
        """Return it where it is to a body that has made this move since it was read."""
        back = np.linalg.pinv(move[:3, :3])
        return self.moved(back, -back @ move[:3, 3])


def _thinned(parts: Sequence[Part]) -> Sequence[Part]:
    """Keep only the outermost vertices of a mesh whose copies would add up to too many."""
    if sum(len(part.vertices) for part in parts) <= _MOST_POINTS:
        return parts
    spread = sphere_directions(min(max(_MOST_POINTS // len(parts), 100), 1000))
    directions = np.vstack([np.eye(3), -np.eye(3), spread])
    copies = Counter(id(part.vertices) for part in parts)
    meshes = {id(part.vertices): part.vertices for part in parts}
    for key, vertices in meshes.items():
        if copies[key] > 1:
            meshes[key] = vertices[np.unique([(vertices @ way).argmax() for way in directions])]
    return [replace(part, vertices=meshes[id(part.vertices)]) for part in parts]


class Gap(NamedTuple):
    width: float  # negative where the outline is sunk in
    normal: Array  # out of the surface
    spot: Array  # on the surface


def move_of(body: Body, frames: Numbers) -> Array:
    """Return the matrices of a body's move since it was read."""
    if body.motion:
        return body.motion(frames)
    return np.broadcast_to(np.eye(4), (*np.shape(frames), 4, 4))


def triangles_near(mesh: Mesh, point: Array, reach: float) -> Array:
    """Return at least those within reach."""
    if mesh.few_facets is not None:
        return mesh.triangles
    return np.reshape(mesh.facets_within(triple(point), reach), (-1, 4, 3))[:, :3]


def nearest(points: Array, triangles: Array, limit: float, any_will_do: bool = False) -> Gap | None:
    """Return the gap from the points' hull to the nearest triangle, if that is within the limit.

    Where they overlap its width is 0, and its normal is the triangle's, on either side.
    """
    if not len(triangles):
        return None
    low, high = points.min(axis=0), points.max(axis=0)
    outside = np.maximum(triangles.min(axis=1) - high, low - triangles.max(axis=1))
    bounds, found = lengths(np.maximum(outside, 0.0)), None
    while bounds[index := int(bounds.argmin())] < limit:
        triangle = triangles[index]
        offset, spot = separation(points, triangle)
        if not (width := length(offset)):
            return Gap(0.0, unit(triangle_normals(triangle)), spot)
        normal = offset / width
        if width < limit:
            found, limit = Gap(width, normal, spot), width * (1 - 1e-6)
            if any_will_do:
                break
        # The plane that parts the hull from one triangle rules out most of its neighbours.
        bounds = np.maximum(bounds, (points @ normal).min() - (triangles @ normal).max(axis=1))
        bounds[index] = np.inf
    return found


def gaps(outline: Outline, mesh: Mesh, limit: float, whence: Array) -> Iterator[Gap]:
    """Yield the gaps to the few nearest surfaces within the limit, such as a floor and a wall.

    An outline whose very centre is on a surface counts as being on the side of `whence`.
    """
    centre, reach = outline.centre, outline.radius + limit
    if (distance := mesh.nearest(triple(centre))[0]) > reach:
        return
    triangles = triangles_near(mesh, centre, min(reach, distance + 2 * outline.radius))
    for _ in range(_MOST_SURFACES):
        # An overlap has no direction, so the outline is shrunk until it is clear.
        for shrink in _SHRINKS[-1:] if len(outline.points) == 1 else _SHRINKS:
            points = centre + shrink * (outline.points - centre) if shrink else centre[None]
            gap = nearest(points, triangles, limit + outline.padding + (1 - shrink) * reach)
            if gap is None or gap.width > 1e-6:
                break
        if gap is None:
            return
        normal = -gap.normal if gap.width <= 1e-6 and gap.normal @ whence < 0 else gap.normal
        level = float(gap.spot @ normal)
        heights = outline.points @ normal - outline.padding - level
        if (width := float(heights.min())) > limit or not normal.any():
            return
        # A face or an edge that lands flat touches in its middle.
        middle = outline.points[heights <= width + 1e-4 * outline.radius].mean(axis=0)
        middle += normal * (level - middle @ normal)
        is_on_surface = mesh.distance(triple(middle)) < outline.tolerance / 10
        yield Gap(width, normal, middle if is_on_surface else gap.spot)
        triangles = triangles[(triangles @ normal).max(axis=1) > level + outline.tolerance / 10]
