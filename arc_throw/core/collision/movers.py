"""Colliders that move: where they are, and how fast their surfaces go, at any time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..maths.cubics import Cubic
from ..maths.vectors import Array, Mask, Triple, lengths, triple
from ..motion.clock import Clock
from ..notes import Note
from .bodies import Body, Mesh, Motion, Surroundings, box_around
from .triangles import Facet

_FRAMES_A_READ = 24
_FIT = 2e-5  # m; how far a stretch may be from the animation
_BRIEFEST_STRETCH = 1 / 32  # frames
_SHARES = np.linspace(0.0, 1.0, 5)
# From the samples to the cubic through four of them. The middle one is left to judge it by.
_TO_CUBIC = np.insert(np.linalg.inv(np.vander(_SHARES[[0, 1, 3, 4]], increasing=True)), 2, 0, 1)
_TO_MIDDLE = 0.5 ** np.arange(4) @ _TO_CUBIC
_UNMOVED = np.eye(4)[:3]


@dataclass(frozen=True)
class MoverPose:
    """A body's move since it was read, at one instant. "Own" points are those from before it."""

    matrix: Array  # 3×4
    rate: Array  # its change in a second

    @cached_property
    def _back(self) -> Array:
        return np.linalg.inv(self.matrix[:, :3])

    @cached_property
    def spin(self) -> Triple:
        (_, xy, xz), (yx, _, yz), (zx, zy, _) = (self.rate[:, :3] @ self._back).tolist()
        return (zy - yz) / 2, (xz - zx) / 2, (yx - xy) / 2

    def own(self, point: Triple) -> Triple:
        return triple(self._back @ (point - self.matrix[:, 3]))

    def own_vector(self, vector: Triple) -> Triple:
        return triple(self._back @ vector)

    def point(self, own: Triple) -> Triple:
        return triple(self.matrix @ (*own, 1.0))

    def vector(self, own: Triple) -> Triple:
        return triple(self.matrix @ (*own, 0.0))

    def velocity(self, own: Triple) -> Triple:
        return triple(self.rate @ (*own, 1.0))


@dataclass(frozen=True)
class Stretch:
    """A time in which a body moves smoothly, with its matrix as a cubic in seconds."""

    start: float
    end: float
    terms: Array  # 4×3×4, from the constant up

    @classmethod
    def still(cls, start: float, end: float, matrix: Array = _UNMOVED) -> "Stretch":
        return cls(start, end, np.concatenate([matrix[None], np.zeros((3, 3, 4))]))

    @cached_property
    def is_still(self) -> bool:
        return not self.terms[1:].any()

    def pose(self, time: float) -> MoverPose:
        t = time - self.start
        powers = np.array([(1.0, t, t * t, t**3), (0.0, 1.0, 2 * t, 3 * t * t)])
        return MoverPose(*(powers @ self.terms.reshape(4, 12)).reshape(2, 3, 4))

    def track(self, own: Triple, time: float) -> Cubic:
        """Return the path of one of the body's points, from a time on."""
        return Cubic(*(self.terms @ (*own, 1.0)).tolist()).after(time - self.start)


STANDING = Stretch.still(0.0, math.inf)


def is_followed(body: Body) -> bool:
    """Tell whether it moves as a whole, in a way that is known beforehand."""
    return bool(body.motion and not body.is_unsteady and not (body.rigid and body.rigid.is_loose))


def unfollowed_note(name: str) -> Note:
    template = '"{name}" deforms or is simulated, but is bounced on as if it stood still.'
    return Note("collider_moves", template, name=name)


def is_rigid(moves: Array) -> Mask:
    """Tell which moves leave a body's size and shape as they are."""
    axes = moves[..., :3, :3]
    errors = (axes @ axes.swapaxes(-1, -2).copy() - np.eye(3)).reshape(*axes.shape[:-2], 9)
    return np.asarray(lengths(errors) < 1e-3)


def _rigid_only(moves: Array) -> Array:
    return np.where(is_rigid(moves)[..., None, None], moves[..., :3, :], _UNMOVED)


def _frames_of_read(number: int) -> Array:
    return number * _FRAMES_A_READ + np.arange(_FRAMES_A_READ + 1.0)


class Mover:
    """One moving body. While its scale differs from what it was read with, it counts as read."""

    def __init__(self, body: Body, motion: Motion, clock: Clock) -> None:
        self.body, self.motion, self._clock = body, motion, clock
        self._reads: dict[int, Array] = {}
        self._stretches: dict[int, list[Stretch]] = {}

    @cached_property
    def alone(self) -> Surroundings:
        """This body by itself, as it was read."""
        return Surroundings([self.body])

    def _read(self, number: int) -> Array:
        if number not in self._reads:
            self._reads[number] = _rigid_only(self.motion(_frames_of_read(number)))
        return self._reads[number]

    def stretch(self, time: float) -> Stretch:
        """Return the stretch that goes on from a time."""
        frame = math.floor(self._clock.frames(time) + 1e-6)
        if frame not in self._stretches:
            number, place = divmod(frame, _FRAMES_A_READ)
            moves = self._read(number)[place:]
            alike = int(np.append((moves == moves[0]).all(axis=(1, 2)), False).argmin())
            # Alike on two frames, it may be at the top of a swing; on three, it stands.
            if alike > 2:
                times = self._clock.seconds(frame), self._clock.seconds(frame + alike - 1)
                self._stretches[frame] = [Stretch.still(*times, moves[0])]
            else:
                self._stretches[frame] = list(self._fitted(frame, 1.0))
        stretches = self._stretches[frame]
        return next((part for part in stretches if part.end > time + 1e-8), stretches[-1])

    def _fitted(self, frame: float, width: float) -> Iterator[Stretch]:
        start, end = self._clock.seconds(frame), self._clock.seconds(frame + width)
        moves = _rigid_only(self.motion(frame + width * _SHARES))
        corners = (moves @ self.body.corners).swapaxes(1, 2)
        error = np.abs(np.tensordot(_TO_MIDDLE, corners, 1) - corners[2]).max()
        fits = error <= _FIT + 3e-7 * np.abs(corners).max()  # Blender has single precision
        steps = lengths(np.diff(corners, axis=0)).max(axis=1)
        if not fits and width > _BRIEFEST_STRETCH:
            yield from self._fitted(frame, width / 2)
            yield from self._fitted(frame + width / 2, width / 2)
        elif not steps.any() or (not fits and steps.max() > 0.95 * steps.sum()):
            # A jump, as between constant keys, has no speed to pass on.
            yield Stretch.still(start, end, moves[0])
        else:
            terms = np.tensordot(_TO_CUBIC, moves - moves[0], 1)
            terms /= (end - start) ** np.arange(4)[:, None, None]
            terms[0] = moves[0]
            yield Stretch(start, end, terms)

    def placed(self, time: float) -> Body:
        """Return it standing where it is at a time."""
        pose = self.stretch(time).pose(time)
        corners = pose.matrix @ self.body.corners
        box = np.array([corners.min(axis=1), corners.max(axis=1)])
        return replace(self.body, box=box, load=lambda: _MovedMesh(self.alone.mesh(0), pose))


class Movers:
    """The moving bodies of a set, and the rest of it. Times are the clock's seconds."""

    def __init__(self, world: Surroundings, clock: Clock, last_frame: float = -math.inf) -> None:
        self.clock, self.end = clock, clock.seconds(last_frame)
        self.all = [Mover(b, b.motion, clock) for b in world.bodies if b.motion and is_followed(b)]
        self.still = world.without(is_followed) if self.all else world
        self.boxes = world.boxes  # of all bodies, as they were read
        self._swept: dict[int, Array] = {}

    def frame_end(self, time: float) -> float:
        """Return when the frame that is under way at a time is over."""
        return float(self.clock.seconds(math.floor(self.clock.frames(time) + 1e-6) + 1))

    def in_box(self, time: float, low: Triple, high: Triple) -> list[Mover]:
        """Return those that may reach into a box during the frame that is under way."""
        if not self.all:
            return []
        number, place = divmod(math.floor(self.clock.frames(time) + 1e-6), _FRAMES_A_READ)
        if number not in self._swept:
            self._swept[number] = self._swept_boxes(_frames_of_read(number))
        boxes = self._swept[number][place]
        overlaps = ((boxes[:, 0] <= high) & (boxes[:, 1] >= low)).all(axis=1)
        return [self.all[index] for index in overlaps.nonzero()[0].tolist()]

    def _swept_boxes(self, frames: Array) -> Array:
        """Return, by frame and body, a box that it stays in until the next frame."""
        moves = _rigid_only(np.stack([mover.motion(frames) for mover in self.all], axis=1))
        low, high = np.array([mover.body.box for mover in self.all]).swapaxes(0, 1)
        axes, halves = moves[..., :3], (high - low) / 2
        middles = np.einsum("fbij,bj->fbi", axes, (low + high) / 2) + moves[..., 3]
        sizes = np.einsum("fbij,bj->fbi", np.abs(axes), halves)
        # Between two frames a corner may swing out, or overshoot.
        swings = np.einsum("fbij,bj->fbi", np.abs(np.diff(axes, axis=0)), halves)
        margins = 0.75 * lengths(np.abs(np.diff(middles, axis=0)) + swings)[..., None]
        low, high = middles - sizes, middles + sizes
        sides = np.minimum(low[:-1], low[1:]) - margins, np.maximum(high[:-1], high[1:]) + margins
        return np.stack(sides, axis=2)

    def near(self, time: float, point: Triple, reach: float) -> list[Mover]:
        return self.in_box(time, *box_around(point, reach))

    def at(self, time: float, point: Triple, reach: float) -> Surroundings:
        """Return the set as it stands at a time, as far as it is in reach of a point."""
        placed = [mover.placed(time) for mover in self.near(time, point, reach)]
        return Surroundings([*self.still.bodies, *placed]) if placed else self.still


class _MovedMesh:
    """A `Mesh` in another place, which shares the search tree."""

    few_facets = None

    def __init__(self, mesh: Mesh, pose: MoverPose) -> None:
        self._mesh, self._pose = mesh, pose

    @cached_property
    def triangles(self) -> Array:
        matrix = self._pose.matrix
        return np.asarray(self._mesh.triangles @ matrix[:, :3].T + matrix[:, 3])

    def nearest(self, point: Triple) -> tuple[float, int]:
        return self._mesh.nearest(self._pose.own(point))

    def distance(self, point: Triple) -> float:
        return self._mesh.distance(self._pose.own(point))

    def cast(self, point: Triple, direction: Triple) -> tuple[float, int] | None:
        return self._mesh.cast(self._pose.own(point), self._pose.own_vector(direction))

    def facets_within(self, point: Triple, reach: float) -> list[Facet]:
        pose = self._pose
        facets = self._mesh.facets_within(pose.own(point), reach)
        return [
            (pose.point(a), pose.point(b), pose.point(c), pose.vector(n)) for a, b, c, n in facets
        ]
