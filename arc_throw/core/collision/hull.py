"""An object's convex hull: how it can rest, how it is symmetric, and what it touches."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

import numpy as np

from ..maths import quaternions
from ..maths.geometry import triangle_normals
from ..maths.vectors import Array, Mask, dot, lengths, plane_axes, sphere_directions, unit

_ALIKE = 0.006  # of the radius; a cylinder of 32 sides is round to within this
_ROLL_STEPS = 48
_TIPPING = math.radians(0.3)  # a face that it falls off when tilted by less is no place to rest


@dataclass(frozen=True)
class Hull:
    """Points are offsets from the centre of mass along the world's axes, as at the release."""

    points: Array
    normals: Array  # of its faces, pointing out
    axes: Array  # the object's own, as rows
    spread: Array  # the mass's second moments, per unit mass

    def support(self, directions: Array) -> Array:
        """Return how far it reaches along each unit direction."""
        return (directions @ self.points.T).max(axis=-1)

    def heights(self, rotations: Array, up: Array) -> Array:
        """Return how far the centre is above the lowest point, after each rotation."""
        return self.support(quaternions.unrotate(rotations, -up))

    @cached_property
    def radius(self) -> float:
        return float(lengths(self.points).max())

    @property
    def gyration(self) -> float:
        """The lever that turns its spin into a typical speed."""
        return math.sqrt(np.trace(self.spread) * 2 / 3) or self.radius / 2

    @cached_property
    def box_axes(self) -> Array:
        """The axes of its tightest box, as the rows of a rotation."""
        choices = [np.linalg.eigh(self.spread)[1].T, np.linalg.qr(self.axes.T)[0].T]
        best = min(choices, key=lambda axes: np.ptp(self.points @ axes.T, axis=0).sum())
        return best * np.sign(np.linalg.det(best))

    @cached_property
    def sizes(self) -> Array:
        """The sides of that box, the shortest first."""
        return np.sort(np.ptp(self.points @ self.box_axes.T, axis=0))

    @cached_property
    def rolls(self) -> bool:
        """Whether it can turn a quarter of the way round with its centre at about one height."""
        angles = np.linspace(0, math.tau, 24, endpoint=False)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        for axis in self.box_axes:
            reach = self.support(circle @ plane_axes(axis))
            quarters = np.array([np.roll(reach, shift) for shift in range(7)])
            if (quarters.min(axis=0) > 0.9 * quarters.max(axis=0)).any():
                return True
        return False

    def resting_up(self, wanted: Array) -> Array | None:
        """Return the direction nearest to the wanted one that can point up while it lies still."""
        for index in np.argsort(self.normals @ wanted)[:64].tolist():
            down = self.normals[index]
            height, sides = self.support(down), plane_axes(down)
            ring = np.array([(1, 0), (1, 1), (0, 1), (-1, 1)]) @ sides
            tilted = unit(down + _TIPPING * unit(np.vstack([ring, -ring])))
            if (self.support(tilted) >= height).all():
                # Something round rests as well on an edge between two of its facets.
                is_round = self.rolls and self.support(-wanted) - height < _ALIKE * self.radius
                return wanted if is_round and wanted @ down < -0.99 else -down
        return None

    @cached_property
    def symmetries(self) -> Array:
        """The rotations that leave it as it is, with the identity first."""
        turns = [
            np.eye(3)[list(order)] * signs
            for order, signs in product(permutations(range(3)), product((1, -1), repeat=3))
        ]
        axes = np.linalg.qr(self.axes.T)[0]
        boxes = np.array([axes @ turn @ axes.T for turn in turns if np.linalg.det(turn) > 0])
        found = self._alike(quaternions.from_matrix(boxes))
        angles = np.linspace(0, math.tau, _ROLL_STEPS, endpoint=False)
        for axis in axes.T:
            if len(rolled := self._alike(quaternions.about(axis, angles))) > len(angles) / 2:
                return quaternions.multiply(found[:, None], rolled).reshape(-1, 4)
        return found

    @property
    def is_cube(self) -> bool:
        return len(self.symmetries) == 24

    def _alike(self, rotations: Array) -> Array:
        directions = np.vstack([sphere_directions(60), self.normals[:20]])
        turned = quaternions.rotate(rotations[:, None], directions)
        errors = np.abs(self.support(turned) - self.support(directions)).max(axis=1)
        return rotations[errors < _ALIKE * self.radius]

    def meets(self, triangles: Array, slack: float) -> Mask:
        """Tell which triangles, in its own space, may cut into it by more than the slack."""
        faces = self.support(self.normals) - slack
        is_apart = ((triangles @ self.normals.T).min(axis=1) > faces).any(axis=1)
        normals = unit(triangle_normals(triangles))
        levels = dot(normals, triangles[:, 0])
        is_apart |= self.support(normals) < levels + slack
        is_apart |= self.support(-normals) < slack - levels
        return ~is_apart
