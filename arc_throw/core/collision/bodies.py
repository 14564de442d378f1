"""The geometry around a throw."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np

from ..maths.float_vectors import length, scaled
from ..maths.vectors import Array, Mask, Numbers, Triple, lengths
from .triangles import Facet, offset_from

_FEW_BODIES = 16  # fewer than this are quicker to go through than to hand to NumPy

Motion = Callable[[Numbers], Array]  # a matrix for a frame, or one for each of several


class Mesh(Protocol):
    """Triangles in world space, with a search tree."""

    @property
    def triangles(self) -> Array: ...

    @property
    def few_facets(self) -> list[Facet] | None:
        """All its triangles, if they are so few that testing each is quicker than searching."""

    def nearest(self, point: Triple) -> tuple[float, int]:
        """Return a lower bound on the distance, and the index of the nearest triangle."""

    def distance(self, point: Triple) -> float:
        """Return the exact distance, which on a very large mesh is well above that bound."""

    def cast(self, point: Triple, direction: Triple) -> tuple[float, int] | None: ...

    def facets_within(self, point: Triple, reach: float) -> list[Facet]: ...


class Rigid(NamedTuple):
    """What a body is to Blender's rigid-body world."""

    is_loose: bool  # the world moves it
    is_convex: bool  # it collides as a hull or a primitive, whatever hollows its mesh has


@dataclass(frozen=True)
class Body:
    """One object to bounce on or to avoid, as it stands on one frame."""

    name: str
    box: Array  # its least and greatest corner
    load: Callable[[], Mesh]  # called only for bodies that a flight comes near
    motion: Motion | None = None  # the move since then
    rigid: Rigid | None = None
    is_unsteady: bool = False  # it changes in ways that `motion` does not tell
    is_there: Callable[[Array], Mask] | None = None  # by frames, if it is an obstacle only on some
    is_target: bool = False  # it is the target's own mesh, or a child's

    @cached_property
    def corners(self) -> Array:
        """The eight corners of its box, as columns of (x, y, z, 1)."""
        return np.array([(*corner, 1.0) for corner in product(*self.box.T.tolist())]).T


def box_distances(points: Array, boxes: Array) -> Array:
    outside = np.maximum(boxes[..., 0, :] - points, points - boxes[..., 1, :])
    return lengths(np.maximum(outside, 0.0))


def lowest_level(boxes: Array, up: Array) -> float:
    """Return the height of the lowest corner of any box; inf if there are none."""
    return float((boxes * up).min(axis=1).sum(axis=1).min(initial=math.inf))


def boxes_on_ray(boxes: Array, point: Numbers, direction: Numbers) -> list[tuple[float, int]]:
    """Return the distance to each box that a ray meets, and its index, the nearest first."""
    times = (boxes + np.array([[-1e-6], [1e-6]]) - point) / np.where(direction, direction, 1e-30)
    enters, leaves = times.min(axis=1).max(axis=1), times.max(axis=1).min(axis=1)
    crossed = np.flatnonzero((enters <= leaves) & (leaves >= 0))
    return sorted(zip(enters[crossed].tolist(), crossed.tolist(), strict=True))


def box_around(point: Triple, reach: float) -> tuple[Triple, Triple]:
    x, y, z = point
    return (x - reach, y - reach, z - reach), (x + reach, y + reach, z + reach)


def boxes_of(bodies: Sequence[Body]) -> Array:
    return np.array([body.box for body in bodies]).reshape(-1, 2, 3)


class Surroundings:
    """Many bodies as one set of triangles."""

    def __init__(self, bodies: Sequence[Body]) -> None:
        self.bodies = bodies
        self.boxes = boxes_of(bodies)
        self._corners = self.boxes.reshape(-1, 6).tolist()
        # With the far corners negated, overlap is six comparisons that all go the same way.
        self._sides = (self.boxes.reshape(-1, 6) * [1, 1, 1, -1, -1, -1]).T.copy()
        self._meshes: dict[int, Mesh] = {}
        self._triangle_boxes: dict[int, tuple[Array, Array]] = {}

    def without(self, is_left_out: Callable[[Body], bool]) -> "Surroundings":
        return Surroundings([body for body in self.bodies if not is_left_out(body)])

    def mesh(self, index: int) -> Mesh:
        if index not in self._meshes:
            self._meshes[index] = self.bodies[index].load()
        return self._meshes[index]

    def triangles_in(self, index: int, region: Array) -> Array:
        """Return those of a body's triangles whose boxes overlap this one."""
        triangles = self.mesh(index).triangles
        if index not in self._triangle_boxes:
            a, b, c = np.ascontiguousarray(triangles.transpose(1, 2, 0))
            low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
            self._triangle_boxes[index] = low, high
        low, high = self._triangle_boxes[index]
        return triangles[((low <= region[1, :, None]) & (high >= region[0, :, None])).all(axis=0)]

    def is_in_box(self, index: int, low: Triple, high: Triple) -> bool:
        x, y, z, far_x, far_y, far_z = self._corners[index]
        return bool(
            (x <= high[0] and y <= high[1] and z <= high[2])
            and (far_x >= low[0] and far_y >= low[1] and far_z >= low[2])
        )

    def in_box(self, low: Triple, high: Triple) -> list[int]:
        """Return the bodies whose boxes overlap this one."""
        if len(self.bodies) < _FEW_BODIES:
            return [index for index in range(len(self.bodies)) if self.is_in_box(index, low, high)]
        limits = np.array([*high, *scaled(low, -1.0)])
        return list(np.nonzero((self._sides <= limits[:, None]).all(axis=0))[0].tolist())

    def box_distance(self, index: int, point: Triple) -> float:
        (x, y, z), (x0, y0, z0, x1, y1, z1) = point, self._corners[index]
        return math.hypot(max(x0 - x, x - x1, 0), max(y0 - y, y - y1, 0), max(z0 - z, z - z1, 0))

    def _near(self, point: Triple, reach: float) -> list[int]:
        return self.in_box(*box_around(point, reach))

    def free_distance(self, point: Triple, enough: float) -> float:
        """Return the distance to the nearest surface, or `enough` if that is less."""
        return min([enough, *(self.mesh(i).distance(point) for i in self._near(point, enough))])

    def nearest_name(self, point: Triple, reach: float) -> str:
        """Name the body whose surface is nearest, given that one is in reach."""
        nearest = min(self._near(point, reach), key=lambda i: self.mesh(i).distance(point))
        return self.bodies[nearest].name

    def around(self, point: Triple, reach: float) -> list[tuple[float, Triple, Facet]]:
        """Return (distance, offset to the point, triangle) for those in reach, nearest first."""
        found = []
        for index in self._near(point, reach):
            for facet in self.mesh(index).facets_within(point, reach):
                offset = offset_from(facet, point)
                if (distance := length(offset)) <= reach:
                    found.append((distance, offset, facet))
        return sorted(found)

    def first_along(self, point: Triple, direction: Triple) -> Array | None:
        """Return the first triangle that a ray meets."""
        hits = []
        for _, index in boxes_on_ray(self.boxes, point, direction):
            if hit := self.mesh(index).cast(point, direction):
                hits.append((hit[0], index, hit[1]))
        return self.mesh(min(hits)[1]).triangles[min(hits)[2]] if hits else None
