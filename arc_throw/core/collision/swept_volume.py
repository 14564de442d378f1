"""The volume that a flying object sweeps, and where that meets a body."""

from collections.abc import Iterator
from itertools import filterfalse, pairwise
from typing import NamedTuple

import numpy as np

from ..maths.geometry import distances_along
from ..maths.vectors import Array, Indices, Mask, cross, dot, lengths, triple, unit
from ..motion.flight import Flight, Obstacle
from .bodies import Body, Mesh, Motion, box_distances

_SMALLEST = 0.005  # an empty counts as this big
_SQUEEZE = 0.97  # grazing and resting contacts are no collisions
_MOST_SAMPLES = 4000
_FINE_SAMPLES = 65


class Overlap(NamedTuple):
    """The frames from touching a body to being clear of its box."""

    start: float
    end: float
    is_departure: bool  # it grazes what it was released from


class SweptVolume:
    """The object along its flight, as the overlap of its bounding ball and its bounding box."""

    def __init__(self, flight: Flight, start: float, end: float, count: int | None = None) -> None:
        shape, axes = flight.release.shape, flight.release.axes
        low, high = shape.extent(axes)
        middle = np.linalg.solve(axes, (low + high) / 2)
        least = 0.0 if (high > low).any() else _SMALLEST
        self.halves = np.maximum((high - low) / 2, least) * _SQUEEZE
        self.radius = max(shape.reach_from(middle), least) * _SQUEEZE

        if count is None:
            rough = flight.positions(np.linspace(start, end, 17))
            travel = float(lengths(np.diff(rough, axis=0)).max()) * 16
            count = min(int(2 * travel / self.radius + 24 * abs(flight.turns)) + 17, _MOST_SAMPLES)
        self._flight, self.frames = flight, np.linspace(start, end, count)
        turned = flight.turn_matrices(self.frames)
        self.centres = flight.fixed_positions(self.frames) + turned @ (middle - flight.pivot)
        self.axes = axes @ turned.transpose(0, 2, 1)

    @property
    def box(self) -> Array:
        """The least and greatest corner of all that it may touch."""
        reach = self.radius + float(lengths(np.diff(self.centres, axis=0)).max())
        return np.array([self.centres.min(axis=0) - reach, self.centres.max(axis=0) + reach])

    def first_hit(self, body: Body) -> Obstacle | None:
        """Return where it first meets the body, other than in leaving it or landing on it."""
        near = _Encounter(self, body)
        for run in near.runs:
            if not near.is_departure(run) and not near.is_arrival(run):
                there = run[body.is_there(self.frames[run])] if body.is_there else run
                hit = next(filter(near.touches, there.tolist()), None)
                if hit is not None:
                    return Obstacle(body.name, float(self.frames[hit]), triple(self.centres[hit]))
        return None

    def overlaps(self, body: Body) -> Iterator[Overlap]:
        """Yield each time that it runs into the body."""
        near, frames = _Encounter(self, body), self.frames
        for run in near.runs:
            samples = iter(run.tolist())
            if near.is_departure(run):
                # It must first come free of what it was released from.
                next(filterfalse(near.touches, samples), None)
            hit = next(filter(near.touches, samples), None)
            if hit is not None:
                end = float(frames[near.stay_with(run)[-1]])
                yield Overlap(self._first_touch(body, hit), end, near.is_departure(run))

    def _first_touch(self, body: Body, hit: int) -> float:
        start, end = self.frames[[max(hit - 1, 0), min(hit + 1, len(self.frames) - 1)]]
        fine = SweptVolume(self._flight, start, end, _FINE_SAMPLES)
        near = _Encounter(fine, body)
        hits = (i for run in near.runs for i in run.tolist() if near.touches(i))
        return float(fine.frames[next(hits, -1)])


class _Encounter:
    """A swept volume's samples, relative to one body."""

    def __init__(self, volume: SweptVolume, body: Body) -> None:
        self.body, self.halves = body, volume.halves
        centres: Array = volume.centres
        self.axes: Array = volume.axes
        has_size = np.ones(1, dtype=bool)
        if body.motion:
            # The flight is moved against a moving body, so that one tree serves every frame.
            moves, has_size = undoing(body.motion, volume.frames)
            centres = (moves[:, :, :3] @ centres[..., None])[..., 0] + moves[:, :, 3]
            self.axes = unit(self.axes @ moves[:, :, :3].transpose(0, 2, 1))
        self.centres, self.steps = centres, np.gradient(centres, axis=0)
        # Samples that lie further apart than the object is wide must still meet a thin wall.
        self.radius = radius = max(volume.radius, float(lengths(self.steps).max()) * 0.51)
        close = np.flatnonzero((box_distances(centres, body.box) <= radius) & has_size)
        # Runs of samples whose ball reaches the mesh; stays reach its box, and may be deep inside.
        self.runs = _runs(_within(body.load(), centres, close, radius)) if len(close) else []
        self.stays = _runs(close)

    def stay_with(self, run: Indices) -> Indices:
        return next(stay for stay in self.stays if stay[-1] >= run[-1])

    def is_departure(self, run: Indices) -> bool:
        stay = self.stay_with(run)
        return run is self.runs[0] and (stay if len(stay) < len(self.centres) else run)[0] == 0

    def is_arrival(self, run: Indices) -> bool:
        stay, count = self.stay_with(run), len(self.centres)
        return run is self.runs[-1] and (stay if len(stay) < count else run)[-1] == count - 1

    def touches(self, index: int) -> bool:
        centre, axes = self.centres[index], self.axes[index]
        facets = self.body.load().facets_within(triple(centre), self.radius)
        triangles = np.reshape(facets, (-1, 4, 3))[:, :3]
        return _meets_box((triangles - centre) @ axes.T, self.halves, axes @ self.steps[index])


def undoing(motion: Motion, frames: Array) -> tuple[Array, Mask]:
    """Return the inverse of a body's move on each frame, and where its scale is not 0."""
    known = motion_frames(frames[0], frames[-1])
    back = _inverses(moves := motion(known))
    at = np.interp(frames, known, np.arange(len(known)))
    before, after = np.floor(at).astype(int), np.ceil(at).astype(int)
    has_size = np.abs(moves[:, :3, :3]).max(axis=(1, 2)) > 0
    between = back[before] + (back[after] - back[before]) * (at - before)[:, None, None]
    return between, has_size[before] & has_size[after]


def _inverses(matrices: Array) -> Array:
    """Return the top three rows of each inverse, without LAPACK, which would start threads."""
    columns = matrices[:, :3, :3].transpose(0, 2, 1)
    rows = cross(columns[:, [1, 2, 0]], columns[:, [2, 0, 1]])
    determinants = dot(rows[:, 0], columns[:, 0])
    if (np.abs(determinants) < 1e-9).any():
        return np.linalg.pinv(matrices)[:, :3]
    rows /= determinants[:, None, None]
    return np.concatenate([rows, -rows @ matrices[:, :3, 3:]], axis=2)


def motion_frames(start: float, end: float) -> Array:
    return np.linspace(start, end, min(int(end - start) + 2, 200))


def _within(mesh: Mesh, centres: Array, close: Indices, radius: float) -> Indices:
    """Return the samples whose ball touches the mesh, skipping those known to be too far."""
    travelled = distances_along(centres)
    found, free_until = [], -1.0
    for index in close.tolist():
        if travelled[index] >= free_until:
            gap = mesh.nearest(centres[index].tolist())[0] - radius
            free_until = travelled[index] + gap
            if gap <= 0:
                found.append(index)
    return np.array(found, dtype=np.intp)


def _runs(indices: Indices) -> list[Indices]:
    breaks = (np.flatnonzero(indices[1:] - indices[:-1] > 1) + 1).tolist()
    return [indices[a:b] for a, b in pairwise([0, *breaks, len(indices)]) if b > a]


def _meets_box(triangles: Array, halves: Array, step: Array) -> bool:
    """Tell whether a box at the origin that moves by a step meets any triangle."""
    count = len(triangles)
    edges = triangles[:, [1, 2, 0]] - triangles
    faces = np.broadcast_to(np.eye(3), (count, 3, 3))
    across_edges = cross(edges[:, :, None], np.eye(3)).reshape(count, 9, 3)
    directions = np.concatenate([faces, cross(edges[:, :1], edges[:, 1:2]), across_edges], axis=1)
    spans = directions @ triangles.transpose(0, 2, 1)
    reach = np.abs(directions) @ halves + np.abs(directions @ step) / 2
    is_apart = (spans.min(axis=2) > reach) | (spans.max(axis=2) < -reach)
    return bool((~is_apart.any(axis=1)).any())
