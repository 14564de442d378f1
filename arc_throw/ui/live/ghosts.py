"""A light copy of the thrown object's shape, to draw along its flight."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from bpy.types import Scene

from ...core.errors import ThrowError
from ...core.maths.vectors import Array, Indices, length, lengths
from ...scene.data.subjects import Subject
from ...scene.data.time_dependence import ShapeChanges
from ...scene.read.parts import parts_vary, read_parts

MOST_TRIANGLES = 6000
_MOST_EDGES = 600  # more would hide the shape
_CREASE = np.radians(40)
_LIGHT = np.array([0.36, -0.48, 0.8])


@dataclass(frozen=True, eq=False)
class Ghost:
    """In the subject's own space."""

    corners: Array  # three to a triangle
    shades: Array  # a brightness for each corner
    lines: Array  # pairs of points: the sharp edges, or the axes of a thing with no surface
    frame: float | None  # the one that it was read on, if the shape changes over time
    poses: dict[int, "Ghost"] = field(default_factory=dict)  # its shape on other frames

    def on(self, frame: float) -> "Ghost":
        """Return the shape that has been read for the nearest frame."""
        nearest = min(self.poses, key=lambda read_on: abs(read_on - frame), default=None)
        return self if nearest is None else self.poses[nearest]

    def read_next_pose(self, subject: Subject, scene: Scene, frames: Array) -> bool:
        """Read the shape on the first of the frames that lacks it. Tell whether there was one."""
        wanted = [round(frame) for frame in frames.tolist()]
        missing = [frame for frame in wanted if frame not in self.poses]
        if self.frame is None or not missing:
            return False
        for unwanted in self.poses.keys() - wanted:
            del self.poses[unwanted]
        self.poses[missing[0]] = read_ghost(subject, scene, missing[0])
        return True

    @cached_property
    def _spans(self) -> Array:
        return np.ptp(self.corners, axis=0) if len(self.corners) else np.zeros(3)

    def radius(self, matrix: Array) -> float:
        """Return half the diagonal of its box, at the size that a world matrix gives it."""
        return length(self._spans * lengths(matrix[:3, :3].T)) / 2


def read_ghost(subject: Subject, scene: Scene, frame: float) -> Ghost:
    below = subject.owner.children_recursive
    read_on = frame if parts_vary(subject.owner, below, ShapeChanges()) else None
    try:
        parts = read_parts(subject, scene, frame, below)
    except ThrowError:
        parts = []  # a throw that needs the damaged mesh says what is wrong with it
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    if not any(len(part.triangles) for part in parts):
        return Ghost(np.empty((0, 3)), np.empty(0), _axes(subject), read_on)
    points = np.concatenate([part.points for part in parts])
    triangles = np.concatenate([p.triangles + at for p, at in zip(parts, starts, strict=False)])
    cells = 48
    while len(triangles) > MOST_TRIANGLES:
        points, triangles = _coarsened(points, triangles, cells)
        cells = cells * 2 // 3
    corners = points[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    shades = np.repeat(0.75 + 0.25 * normals @ _LIGHT, 3)
    return Ghost(corners.reshape(-1, 3), shades, _sharp_edges(corners, normals), read_on)


def _sharp_edges(corners: Array, normals: Array) -> Array:
    """Return the creases and rims, which show how a see-through shape is turned."""
    points, welded = np.unique(corners.reshape(-1, 3).round(6), axis=0, return_inverse=True)
    starts = welded.reshape(-1, 3)
    ends = np.sort(np.stack([starts, np.roll(starts, 1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
    edges, edge_of = np.unique(ends, axis=0, return_inverse=True)
    sums = np.zeros((len(edges), 3))
    np.add.at(sums, edge_of.ravel(), np.repeat(normals, 3, axis=0))
    sharp = edges[np.linalg.norm(sums, axis=1) < 2 * np.cos(_CREASE / 2)]
    return points[sharp.ravel() if len(sharp) <= _MOST_EDGES else []]


def _axes(subject: Subject) -> Array:
    if subject.bone:
        ends = np.diag([0.2, 1.0, 0.2]) * subject.rest_bone.length
    else:
        ends = np.eye(3) * subject.owner.empty_display_size
    return np.array([point for end in ends for point in (np.zeros(3), end)])


def _coarsened(points: Array, triangles: Indices, cells: int) -> tuple[Array, Indices]:
    """Merge the points that share a cell of a grid, and drop the triangles that collapse."""
    spans = np.maximum(np.ptp(points, axis=0), 1e-12)
    grid = ((points - points.min(axis=0)) / spans * cells).astype(np.int64)
    _, first, merged = np.unique(grid @ [1 << 16, 1 << 8, 1], True, True)
    corners = np.sort(merged[triangles], axis=1)
    _, distinct = np.unique(corners @ [1 << 40, 1 << 20, 1], return_index=True)
    whole = (np.diff(corners[distinct], axis=1) > 0).all(axis=1)
    return points[first], merged[triangles[distinct[whole]]]
