"""The room that a flying object takes up, and where that meets a body."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, pairwise
from typing import NamedTuple

import numpy as np

from ..maths.vectors import Array, Indices, Mask, cross, dot, lengths, triple, unit
from ..motion.flight import Flight, Obstacle
from .bodies import Body, Mesh, box_distances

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
        self._halves = np.maximum((high - low) / 2, least) * _SQUEEZE
        self._radius = max(shape.reach_from(middle), least) * _SQUEEZE

        if count is None:
            rough = flight.positions(np.linspace(start, end, 17))
            travel = float(lengths(np.diff(rough, axis=0)).max()) * 16
            count = min(int(2 * travel / self._radius + 24 * abs(flight.turns)) + 17, _MOST_SAMPLES)
        self._flight, self._frames = flight, np.linspace(start, end, count)
        turned = flight.turn_matrices(self._frames)
        self._centres = flight.positions(self._frames) + turned @ (middle - flight.pivot)
        self._axes = axes @ turned.transpose(0, 2, 1)

    @property
    def box(self) -> Array:
        """The least and greatest corner of all that it may touch."""
        reach = self._radius + float(lengths(np.diff(self._centres, axis=0)).max())
        return np.array([self._centres.min(axis=0) - reach, self._centres.max(axis=0) + reach])

    def first_hit(self, body: Body) -> Obstacle | None:
        """Return where it first meets the body, other than in leaving it or landing on it."""
        near = self._encounter(body)
        for run in near.runs:
            if not near.is_departure(run) and not near.is_arrival(run):
                there = run[body.is_there(self._frames[run])] if body.is_there else run
                hit = next(filter(near.touches, there.tolist()), None)
                if hit is not None:
                    return Obstacle(body.name, float(self._frames[hit]), triple(self._centres[hit]))
        return None

    def overlaps(self, body: Body) -> Iterator[Overlap]:
        """Yield each time that it runs into the body."""
        near, frames = self._encounter(body), self._frames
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
        start, end = self._frames[[max(hit - 1, 0), min(hit + 1, len(self._frames) - 1)]]
        fine = SweptVolume(self._flight, start, end, _FINE_SAMPLES)
        near = fine._encounter(body)
        hits = (i for run in near.runs for i in run.tolist() if near.touches(i))
        return float(fine._frames[next(hits, -1)])

    def _encounter(self, body: Body) -> "_Encounter":
        # The flight is moved against a moving body, so that one tree serves every frame.
        still = self._centres, self._axes, True
        centres, axes, has_size = self._seen_from(body) if body.motion else still
        steps = np.gradient(centres, axis=0)
        # Samples that lie further apart than the object is wide must still meet a thin wall.
        radius = max(self._radius, float(lengths(steps).max()) * 0.51)
        close = np.flatnonzero((box_distances(centres, body.box) <= radius) & has_size)
        runs = list(_runs(_within(body.load(), centres, close, radius))) if len(close) else []
        return _Encounter(
            body, centres, axes, steps, radius, self._halves, runs, list(_runs(close))
        )

    def _seen_from(self, body: Body) -> tuple[Array, Array, Mask]:
        """Return the centres and axes, and where the body's scale is not 0."""
        assert body.motion
        frames = self._frames
        known = motion_frames(frames[0], frames[-1])
        motions = body.motion(known)
        back = _inverses(motions)
        at = np.interp(frames, known, np.arange(len(known)))
        before, after = np.floor(at).astype(int), np.ceil(at).astype(int)
        moves = back[before] + (back[after] - back[before]) * (at - before)[:, None, None]
        centres = (moves[:, :, :3] @ self._centres[..., None])[..., 0] + moves[:, :, 3]
        has_size = np.abs(motions[:, :3, :3]).max(axis=(1, 2)) > 0
        axes = unit(self._axes @ moves[:, :, :3].transpose(0, 2, 1))
        return centres, axes, has_size[before] & has_size[after]


@dataclass(frozen=True)
class _Encounter:
    """A volume's samples as one body sees them."""

    body: Body
    centres: Array
    axes: Array
    steps: Array
    radius: float
    halves: Array
    runs: list[Indices]  # of samples whose ball reaches the mesh
    stays: list[Indices]  # of those that reach its box, where a small thing may be wholly inside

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


def _inverses(matrices: Array) -> Array:
    """Return their top three rows. LAPACK would start threads for each of these small matrices."""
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
    travelled = np.r_[0.0, np.cumsum(lengths(np.diff(centres, axis=0)))]
    found, free_until = [], -1.0
    for index in close.tolist():
        if travelled[index] >= free_until:
            gap = mesh.nearest(centres[index].tolist())[0] - radius
            free_until = travelled[index] + gap
            if gap <= 0:
                found.append(index)
    return np.array(found, dtype=np.intp)


def _runs(indices: Indices) -> Iterator[Indices]:
    breaks = (np.flatnonzero(indices[1:] - indices[:-1] > 1) + 1).tolist()
    return (indices[a:b] for a, b in pairwise([0, *breaks, len(indices)]) if b > a)


def _meets_box(triangles: Array, halves: Array, step: Array) -> bool:
    """Test triangles against a box at the origin that moves by a step, by separating axes."""
    count = len(triangles)
    edges = triangles[:, [1, 2, 0]] - triangles
    directions = np.concatenate(
        [
            np.broadcast_to(np.eye(3), (count, 3, 3)),
            cross(edges[:, :1], edges[:, 1:2]),
            cross(edges[:, :, None], np.eye(3)).reshape(count, 9, 3),
        ],
        axis=1,
    )
    spans = directions @ triangles.transpose(0, 2, 1)
    reach = np.abs(directions) @ halves + np.abs(directions @ step) / 2
    is_apart = (spans.min(axis=2) > reach) | (spans.max(axis=2) < -reach)
    return bool((~is_apart.any(axis=1)).any())
