"""All that the solver knows of the scene, as plain data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import NamedTuple, cast

import numpy as np

from ..maths import quaternions
from ..maths.rates import angular_velocity
from ..maths.vectors import Array, Indices, Numbers, unit
from ..units import METRIC, Units
from .axe_edge import Edge, find_edge
from .characters.character import Character
from .clock import Clock
from .shape import Part, Shape, Shapes


@dataclass(frozen=True)
class World:
    """The scene's physics and clock."""

    up: Array
    gravity: float
    clock: Clock
    frame_range: tuple[int, int]
    substeps: int = 10  # of the rigid-body world in each frame
    metres: float = 1.0  # in one Blender unit
    units: Units = METRIC  # that messages are in

    @property
    def key_scale(self) -> float:
        return self.clock.key_scale


@dataclass(frozen=True)
class Release:
    """The thrown object on its release frame. For many objects, arrays have a row for each."""

    name: str
    frame: Numbers
    matrix: Array
    motion: Array  # the matrix's rate of change per second, just before the release
    mass: float
    read_shape: Callable[[], Shape | Shapes]  # costly, and a plain arc does without it
    holder: object = None  # what carries it, as the scene knows that
    is_in_hand: bool = False  # the holder is a bone, or something animated
    read_character: Callable[[], Character] | None = None
    _tips: dict[str, tuple[Array, Array]] = field(default_factory=dict, init=False, compare=False)
    _edges: dict[str, Edge | None] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def shapes(self) -> Shape | Shapes:
        return self.read_shape()

    @cached_property
    def character(self) -> Character:
        assert self.read_character, "only what is read from a scene has a pose"
        return self.read_character()

    @cached_property
    def as_character(self) -> "Release":
        """This release with the shape of the whole character, which is quick to pose."""
        character = self.character
        shape = partial(character.shape, self.frame)
        return replace(self, read_shape=shape, read_character=lambda: character)

    @property
    def shape(self) -> Shape:
        assert isinstance(self.shapes, Shape), "only one object has one shape"
        return self.shapes

    @classmethod
    def stacked(cls, releases: Sequence["Release"]) -> "Release":
        """Return single releases as one with a row for each, all at rest."""

        @cache
        def read_shapes() -> Shapes:
            placements = np.array([each.axes.T for each in releases])
            models = [
                Shape.of([part.transformed(back) for part in each.shape.parts])
                for each, back in zip(releases, np.linalg.inv(placements), strict=True)
            ]
            return Shapes(models, np.arange(len(models)), placements)

        frames = np.array([each.frame for each in releases])
        matrices = np.array([each.matrix for each in releases])
        return cls("", frames, matrices, np.zeros((4, 4)), releases[0].mass, read_shapes)

    def at(self, frame: float, matrix: Array) -> "Release":
        """Return the release on another frame or elsewhere, without reading its shape again."""
        return replace(self, frame=frame, matrix=matrix, read_shape=lambda: self.shape)

    def only(self, index: Indices | int) -> "Release":
        rows = self.frame[index], self.matrix[index], self.motion, self.mass
        return Release(self.name, *rows, lambda: cast(Shapes, self.shapes).only(index))

    def moved(self, pivot: Array, positions: Array, turns: Array) -> Array:
        """Return its matrices once it has turned by 3×3 matrices, with the pivot at positions."""
        matrices = np.zeros((*turns.shape[:-2], 4, 4))
        matrices[..., :3, :3] = turns @ self.matrix[..., :3, :3]
        matrices[..., :3, 3] = positions - (turns @ pivot[..., None])[..., 0]
        matrices[..., 3, 3] = 1.0
        return matrices

    def tip(self, tip_axis: str) -> tuple[Array, Array]:
        """Return the tip's direction, and its offset from the origin."""
        if tip_axis not in self._tips:
            self._tips[tip_axis] = self.shapes.tip(self.axes, tip_axis)
        return self._tips[tip_axis]

    def edge(self, tip_axis: str) -> Edge | None:
        """Return its cutting edge, if it is shaped like an axe."""
        if tip_axis not in self._edges:
            self._edges[tip_axis] = find_edge(self.shape, self.axes, tip_axis)
        return self._edges[tip_axis]

    def disc_top(self, up: Array) -> Array:
        """Return the axis along which it is thinnest, on the side that is nearer to up."""
        low, high = self.shape.extent(self.axes)
        axis = self.axes[2 - int((high - low)[::-1].round(6).argmin())]
        return np.asarray(-axis if axis @ up < 0 else axis)

    @property
    def origin(self) -> Array:
        return self.matrix[..., :3, 3]

    @cached_property
    def axes(self) -> Array:
        """The object's unit axes, as rows."""
        return _axes_of(self.matrix)

    @cached_property
    def orientation(self) -> Array:
        return orientation_of(self.matrix)

    @property
    def is_turning(self) -> bool:
        return bool(self.motion[:3, :3].any())

    @property
    def spin(self) -> Array:
        """The angular velocity that it already has."""
        return angular_velocity(self.matrix, self.motion)

    def velocity_at(self, offset: Array) -> Array:
        """Return the velocity that the point at an offset from the origin already has."""
        if not self.is_turning:
            return self.motion[:3, 3]
        local = np.linalg.solve(self.matrix[:3, :3], offset)
        return self.motion[:3, 3] + self.motion[:3, :3] @ local


@dataclass(frozen=True)
class Destination:
    """A target or an apex."""

    name: str
    matrix_at: Callable[[float], Array]  # by frame
    moves: bool
    surface_at: Callable[[float], Sequence[Part]] = lambda _frame: ()  # its meshes in the world
    is_bone: bool = False
    swirl: Array | None = None  # if it is the centre of a burst: the axis of this piece's spin

    def held(self, frame: float) -> "Destination":
        """Return it standing still where it is on a frame."""
        matrix = self.matrix_at(frame)
        return Destination(self.name, lambda _frame: matrix, moves=False)

    def undisturbed(self, last: float) -> "Destination":
        """Return it as it would go on, if nothing struck it after that frame."""

        def matrix_at(frame: float) -> Array:
            if frame <= last:
                return self.matrix_at(frame)
            a, b, c = (self.matrix_at(last - back) for back in (2, 1, 0))
            matrix, time = c.copy(), frame - last
            matrix[:, 3] += ((c - b) * time + (a - 2 * b + c) * time * (time + 1) / 2)[:, 3]
            return matrix

        return Destination(self.name, matrix_at, self.moves)

    def moved_back(self, shift_at: Callable[[float], Array]) -> "Destination":
        """Return it as it would move without a shift that is part of its motion."""

        def matrix_at(frame: float) -> Array:
            matrix = self.matrix_at(frame).copy()
            matrix[:3, 3] -= shift_at(frame)
            return matrix

        return replace(self, matrix_at=matrix_at)


# Stands for the destination of a throw that has none. Nothing is aimed at it.
NO_DESTINATION = Destination("no target", lambda _frame: np.eye(4), moves=False)


class Course(NamedTuple):
    """What a flight must meet on its way."""

    via: Destination | None = None
    bank: Sequence[str] = ()  # the name of an object, and then those of its parts


DIRECT = Course()


class Variation(NamedTuple):
    """The factors by which a throw in a volley departs from the settings."""

    arc: Numbers = 1.0
    turns: Numbers = 1.0

    def only(self, rows: Indices) -> "Variation":
        return Variation(self.arc[rows], self.turns[rows])


UNVARIED = Variation()


def orientation_of(matrix: Array) -> Array:
    """Return a matrix's rotation. A mirror image counts as flipped in X, which keeps it upright."""
    axes = _axes_of(matrix)
    axes[..., 0, :] *= np.copysign(1.0, np.linalg.det(axes))[..., None]
    return quaternions.from_matrix(np.swapaxes(axes, -1, -2))


def _axes_of(matrix: Array) -> Array:
    return unit(np.swapaxes(matrix[..., :3, :3], -1, -2))
