"""The spaces that location and rotation channels live in."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..maths import quaternions
from ..maths.vectors import Array, lengths


class Pose(NamedTuple):
    rotation: Array
    scale: Array


def decompose(matrix: Array, signs: Array) -> Pose | None:
    """Split a 3×3 matrix, keeping the scale's signs if it can. A sheared one gives None."""
    scale = np.copysign(lengths(matrix.T), signs)
    if np.linalg.det(matrix / scale) < 0:
        scale[0] *= -1
    rotation = quaternions.from_matrix(matrix / scale)
    is_sheared = np.abs(quaternions.to_matrix(rotation) - matrix / scale).max() > 1e-4
    return None if is_sheared else Pose(rotation, scale)


@dataclass(frozen=True)
class Space:
    """A parent space that stands still, deltas included."""

    placement: Array  # 4×4, from a location to the world
    axes: Array  # 3×3, from a rotation and scale to the world

    @classmethod
    def world(cls) -> "Space":
        return cls(np.eye(4), np.eye(3))

    @cached_property
    def is_world(self) -> bool:
        return np.array_equal(self.placement, np.eye(4)) and np.array_equal(self.axes, np.eye(3))

    @property
    def keeps_angles(self) -> bool:
        """Whether a turn in the world is a plain rotation here. Uneven scale would shear it."""
        stretch = np.linalg.svd(self.axes, compute_uv=False)
        return bool(stretch[0] - stretch[-1] <= 1e-4 * stretch[0])

    def matrix_of(self, location: Array, axes: Array) -> Array:
        """Return the world matrix of a location, with a 3×3 rotation and scale, in this space."""
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.axes @ axes, self.placement[:3] @ [*location, 1.0]
        return matrix

    def locations(self, origins: Array) -> Array:
        if self.is_world:
            return origins
        return (origins - self.placement[:3, 3]) @ np.linalg.inv(self.placement[:3, :3]).T

    def turns(self, rotations: Array) -> Array:
        """Return world rotations as rotations in this space."""
        if self.is_world:
            return rotations
        # A mirror is a rotation negated, and the two signs cancel.
        frame = quaternions.from_matrix(self.axes / np.cbrt(np.linalg.det(self.axes)))
        turned = quaternions.multiply(rotations, frame)
        return quaternions.multiply(quaternions.conjugate(frame), turned)


@dataclass(frozen=True)
class Orientation:
    """The rotation channels at release, of one flight or in a row for each of many."""

    mode: str
    values: Array  # what the channels read, which the keys should carry on from
    rotation: Array  # where the flight starts; differs from the values when a constraint lets go
