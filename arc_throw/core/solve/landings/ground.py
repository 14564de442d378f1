"""The flat surface under a mark, and whether a take that was made on its plane fits the set."""

import math
from collections.abc import Iterator

import numpy as np

from ...collision.bodies import Surroundings, box_distances
from ...collision.engine import Collider
from ...collision.hull import Hull
from ...errors import ThrowError
from ...maths import quaternions
from ...maths.geometry import triangle_normals
from ...maths.vectors import Array, plane_axes, triple, unit
from ...motion.segments import SpunArc
from ...notes import Note, Suggestion, rounded_up
from ..arcs.refusals import no_floor
from .surroundings import FramesAt, moves_of, seen_from

_FLAT = 7e-4  # by which the surface may depart from its plane
_TOUCHING = 5e-4
_BOUNCE = Suggestion("ending", "BOUNCE")
_MOST_TOUCHES = 60  # that are checked along one take


class Ground:
    def __init__(
        self, world: Surroundings, mark: Array, up: Array, reach: float, frames_at: FramesAt
    ) -> None:
        """`reach` is how deep the mark may be in the surface, or above it without a warning."""
        self._frames_at, self._reach = frames_at, reach
        self._world, self.mark, self._up = world, mark, up
        above = triple(mark + up * reach)
        triangle = world.first_along(above, triple(-up))
        if triangle is not None and triangle_normals(triangle) @ up < 0:
            # The mark may be the origin of a thick table top, and this its underside.
            top = world.first_along(above, triple(up))
            if top is not None and (top[0] - mark) @ up < 10 * reach:
                triangle = top if triangle_normals(top) @ up > 0 else triangle
        if triangle is not None:
            normal = unit(triangle_normals(triangle))
            self.normal, self._point = normal * np.sign(normal @ up), triangle[0]
        if triangle is None or not self.normal @ up > 0.1:
            raise ThrowError(no_floor("surface right under"))
        self._slope = math.acos(min(float(self.normal @ up), 1.0))
        self.is_level = self._slope < 1e-3

    def check_grip(self, friction: float) -> None:
        if math.tan(self._slope) > friction + 1e-3:
            least = rounded_up(1.1 * math.tan(self._slope))
            degrees = round(math.degrees(self._slope))
            template = (
                "It would slide off a slope of {degrees}°; Friction must be at least {least}."
            )
            more = Suggestion("friction", least)
            raise ThrowError(Note("too_steep", template, more, degrees=degrees, least=least))

    def check_still(self, seconds: float) -> None:
        if name := self._mover_in(self._frames_at(np.linspace(0, seconds, 13))):
            template = '"{name}" moves, so nothing can settle on it; use the ending BOUNCE.'
            raise ThrowError(Note("floor_moves", template, _BOUNCE, name=name))

    def notes(self, later_frames: Array) -> Iterator[Note]:
        if (height := float(self.height(self.mark))) > self._reach:
            template = "It rests on the surface {height:length} below the target."
            yield Note("rests_below", template, height=height)
        if name := self._mover_in(later_frames):
            template = '"{name}" later moves off without it; with the ending BOUNCE it rides along.'
            yield Note("left_behind", template, _BOUNCE, name=name)

    def _mover_in(self, frames: Array) -> str | None:
        """Return the surface's name, if it moves on any of the frames."""
        foot = self.raised(self.mark, 0.0)
        for index in self._world.in_box(triple(foot - _FLAT), triple(foot + _FLAT)):
            body = self._world.bodies[index]
            if moves_of(body, frames) is not None and body.load().distance(triple(foot)) < _FLAT:
                return body.name
        return None

    def height(self, points: Array) -> Array:
        return (points - self._point) @ self.normal

    def raised(self, points: Array, heights: Array | float) -> Array:
        """Return points moved straight up or down, to heights above the plane."""
        rises = (heights - self.height(points)) / (self.normal @ self._up)
        return points + np.multiply.outer(rises, self._up)

    def gaps(self, hull: Hull, positions: Array, rotations: Array) -> Array:
        return self.height(positions) - hull.heights(rotations, self.normal)

    def is_touched_early(self, hull: Hull, arc: SpunArc) -> bool:
        """Tell whether a spinning corner would dip into the plane before the arc ends."""
        path = arc.path
        fall = max(-float(path.velocity_at(path.duration) @ self.normal), 1e-6)
        times = path.duration - np.linspace(0, min(hull.radius / fall, path.duration / 3), 16)
        return bool(self.gaps(hull, path.position(times), arc.rotation(times)).min() < -_TOUCHING)

    def collider(self, reach: float) -> Collider:
        """Return the plane as one triangle, which has no inner edge to trip on."""
        angles = np.arange(3) * math.tau / 3
        corners = np.column_stack([np.cos(angles), np.sin(angles)]) @ plane_axes(self.normal)
        return Collider((self.raised(self.mark, 0.0) + 2.9 * reach * corners)[None])

    def carries(self, hull: Hull, positions: Array, rotations: Array) -> bool:
        """Tell whether the real surface is there wherever the hull touches the plane."""
        touching = np.flatnonzero(self.gaps(hull, positions, rotations) < 20 * _TOUCHING)
        for step in {*touching[:: len(touching) // _MOST_TOUCHES + 1].tolist(), len(positions) - 1}:
            points = positions[step] + quaternions.rotate(rotations[step], hull.points)
            heights = self.height(points)
            feet = self.raised(points[heights < heights.min() + _TOUCHING], 0.0)
            for foot in feet[:: len(feet) // 8 + 1].tolist():
                if self._world.free_distance(foot, 2 * _FLAT) > _FLAT:
                    return False
        return True

    def first_hit(self, hull: Hull, positions: Array, rotations: Array, times: Array) -> str | None:
        """Return the name of something in the hull's way. Times are from the first contact."""
        corner, turns = np.array([[-hull.radius], [hull.radius]]), quaternions.to_matrix(rotations)
        for index, body in enumerate(self._world.bodies):
            centres, axes = positions, turns
            if (moves := moves_of(body, self._frames_at(times))) is not None:
                centres = seen_from(moves, positions)
                axes = moves[:, :3, :3].transpose(0, 2, 1) @ axes
            region = np.array([centres.min(axis=0), centres.max(axis=0)]) + corner
            if not self._world.is_in_box(index, *region.tolist()):
                continue
            triangles = self._world.triangles_in(index, region)
            if moves is None:
                triangles = triangles[self.height(triangles).max(axis=1, initial=0.0) > _FLAT]
            boxes = np.stack([triangles.min(axis=1), triangles.max(axis=1)], axis=1)
            for centre, turn in zip(centres, axes, strict=True) if len(triangles) else ():
                near = triangles[box_distances(centre, boxes) < hull.radius]
                if len(near) and hull.meets((near - centre) @ turn, _TOUCHING).any():
                    return body.name
        return None
