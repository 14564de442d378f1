"""When a flying, turning outline first meets a body, still or moving."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...maths import quaternions
from ...maths.vectors import Array, length, lengths, triple
from ...motion.clock import Clock
from ...motion.paths.forces import Path
from ..bodies import Body, box_distances, boxes_of
from ..triangles import TOUCH
from .hull_gaps import MOST_FOLLOWED, Gap, Outline, gaps, move_of, nearest, triangles_near

_SHORT_OF = 1e-4  # the gap that a hull is left with, which single precision does not close
_PRECISION = 2e-6
_STRIDE = 0.5  # frames
_STRIDE_ANGLE = 0.5  # radians
_STRIDES_AT_ONCE = 24
_RIDING = 0.1  # of its radius: this near to something that moves, it stands on that
_GRIP = 8.0  # a body no longer than so many radii, with the object inside it, is holding it


class Sweep(NamedTuple):
    """An outline on its way. Times are seconds from the release."""

    outline: Outline
    path: Path
    rotation: Callable[[Array], Array]
    turn_rate: float  # about the most radians in a second
    clock: Clock


class Meeting(NamedTuple):
    time: float  # infinite if it meets nothing
    body: Body | None = None
    # If it goes straight into something still that it began against: how far it must lift off.
    blocked_by: float = 0.0
    passed: tuple[str, ...] = ()  # what carried it, and it then sinks through


def first_touch(sweep: Sweep, bodies: Sequence[Body], limit: float) -> Meeting:
    """Return when it is just short of touching something, other than in leaving it."""
    stride = min(_STRIDE * sweep.clock.frame_time, _STRIDE_ANGLE / (sweep.turn_rate or 1e-9))
    times = np.linspace(0.0, limit, math.ceil(limit / stride) + 1)
    positions = sweep.path.position(times)
    reach = (1 + _RIDING) * sweep.outline.radius + length(sweep.outline.centre) + 2e-3
    boxes = boxes_of(bodies)
    moves = np.array([body.motion is not None for body in bodies], dtype=bool)
    moving = np.flatnonzero(moves)
    rough = positions[:: 1 + len(times) // 32, None]
    moving = moving[box_distances(rough, boxes[moving]).min(axis=0).argsort()[:MOST_FOLLOWED]]

    approaches: dict[int, _Approach] = {}
    met = Meeting(math.inf)
    for first in range(0, len(times) - 1, _STRIDES_AT_ONCE):
        some = slice(first, first + _STRIDES_AT_ONCE + 1)
        low, high = positions[some].min(axis=0), positions[some].max(axis=0)
        margin = reach + float(lengths(np.diff(positions[some], axis=0)).max())
        is_near = ((boxes[:, 0] <= high + margin) & (boxes[:, 1] >= low - margin)).all(axis=1)
        for index in (*np.flatnonzero(is_near & ~moves).tolist(), *moving.tolist()):
            approach = approaches.setdefault(index, _Approach(sweep, bodies[index], reach))
            if found := approach.search(times[some], positions[some], met.time):
                met = found
        if met.body:
            break
    passed = (each.body.name for each in approaches.values() if each.sinks_at < met.time)
    return met._replace(passed=tuple(dict.fromkeys(passed)))


class _Approach:
    """The sweep as one body sees it, searched in order of time."""

    def __init__(self, sweep: Sweep, body: Body, reach: float) -> None:
        self._sweep, self.body, self._reach = sweep, body, reach
        outline = sweep.outline
        # A ball must be near enough for its bounce to start at once.
        self._margin = outline.padding + (TOUCH / 4 if outline.padding else _SHORT_OF)
        self._at = lru_cache(maxsize=16)(self._placed)
        # While it is still against what it began on, it is tested lifted off that by this offset.
        self._lift: Array | None = None
        self._room = outline.tolerance  # the gap at which it has come clear of that
        self._is_inside = False  # of what held it, until it has left that body's box
        self.sinks_at = math.inf

    def search(self, times: Array, positions: Array, before: float) -> Meeting | None:
        if self.body.motion:
            moves = self.body.motion(self._sweep.clock.frames(times))
            back = np.linalg.pinv(moves[:, :3, :3])
            positions = (back @ (positions - moves[:, :3, 3])[..., None])[..., 0]
        distances = box_distances(positions, self.body.box) - self._reach
        is_near = distances[:-1] <= lengths(np.diff(positions, axis=0))
        if not times[0] and distances[0] <= 0:
            self._begin()
        for index in range(len(is_near)):
            start, end = times[index : index + 2].tolist()
            if start >= before:
                break
            if not is_near[index]:
                self._lift, self._is_inside = None, False
            elif (met := self._stride(start, end)) and met.time < before:
                return met
        return None

    def _stride(self, start: float, end: float) -> Meeting | None:
        if self._is_inside:
            outline, (low, high) = self._at(start), self.body.box
            sides = low - outline.points.max(axis=0), outline.points.min(axis=0) - high
            if np.max(sides) <= self._margin:
                return None
            self._is_inside = False
        if self._lift is not None and self._is_clear(self._at(start).points, self._room):
            self._lift = None
        if (found := self._first_in(start, end, None)) is None:
            return None
        time, gap = found
        if self._lift is None or gap.normal @ self._lift < 0.7 * length(self._lift):
            return Meeting(time, self.body)
        if not self._is_moving():
            return Meeting(time, self.body, blocked_by=length(self._lift))
        self._lift, self._is_inside, self.sinks_at = None, True, time
        return None

    def _begin(self) -> None:
        """Find out whether it starts on the body, against it or in its grip."""
        outline, up, (low, high) = self._at(0.0), self._sweep.path.up, self.body.box
        is_moving, mesh = self._is_moving(), self.body.load()
        if is_moving:
            self._room = max(self._room, _RIDING * outline.radius)
        gap = next(gaps(outline, mesh, self._room if is_moving else 2 * _SHORT_OF, up), None)
        is_small = (high - low).max() < _GRIP * outline.radius
        is_deep = gap is not None and gap.width < -5 * outline.tolerance
        is_around = not box_distances(outline.centre, self.body.box)
        if is_small and is_around and (is_deep or is_moving):
            self._is_inside = True
        elif gap:
            for extra in 1, 2, 4, 8, 16, 32:
                lift = gap.normal * (max(-gap.width, 0.0) + extra * outline.tolerance)
                if self._is_clear(outline.points + lift):
                    self._lift = lift
                    return
            # Wedged in: a still thing under it is the ground, and anything else is a holder.
            if gap.normal @ up > 0.7 and not is_moving:
                self._lift = gap.normal * outline.tolerance
            else:
                self._is_inside = True

    def _is_moving(self) -> bool:
        """Tell whether the body moves at the release, where the object is."""
        moves = move_of(self.body, self._sweep.clock.start + np.array([-0.25, 0.0]))
        return length((moves[1] - moves[0])[:3] @ [*self._at(0.0).centre, 1.0]) > 1e-4

    def _placed(self, time: float) -> Outline:
        sweep = self._sweep
        turn = quaternions.to_matrix(sweep.rotation(np.asarray(time)))
        outline = sweep.outline.moved(turn, sweep.path.position(time))
        motion = self.body.motion
        return outline.seen_from(motion(sweep.clock.frames(time))) if motion else outline

    def _is_clear(self, points: Array, room: float = 0.0) -> bool:
        centre, margin = points.mean(axis=0), self._margin + room
        reach = float(lengths(points - centre).max()) + margin
        triangles = triangles_near(self.body.load(), centre, reach)
        return nearest(points, triangles, margin, any_will_do=True) is None

    def _first_in(
        self, start: float, end: float, triangles: Array | None
    ) -> tuple[float, Gap] | None:
        """Return the time and the gap of the first touch in a span of time, found by halving."""
        middle, lift = (start + end) / 2, 0.0 if self._lift is None else self._lift
        first, between, last = (self._at(time) for time in (start, middle, end))
        travel = float(lengths(last.points - first.points).max())
        bulge = 1.5 * float(lengths(between.points - (first.points + last.points) / 2).max())
        points, margin = np.concatenate([first.points, last.points]) + lift, self._margin + bulge
        if triangles is None:
            mesh, centre = self.body.load(), between.centre + lift
            reach = float(lengths(points - centre).max()) + margin + bulge
            if mesh.nearest(triple(centre))[0] > reach:
                return None
            # A long stride would gather too many of them.
            if travel <= 2 * first.radius + 0.05 or end - start < 1e-7:
                triangles = triangles_near(mesh, centre, reach)
        if triangles is not None:
            if (gap := nearest(points, triangles, margin, any_will_do=True)) is None:
                return None
            # Blender gives a moving body's place in single precision, so travel may never end.
            if travel < _PRECISION or end - start < 1e-7:
                return start, gap
        return self._first_in(start, middle, triangles) or self._first_in(middle, end, triangles)
