"""A flight: the object's world pose as a function of the frame."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from ..maths import quaternions
from ..maths.vectors import Array, Triple, cross, elevation, length, triple, unit
from ..notes import POPS, Note
from .blends import Blend
from .characters.character import Poses
from .clock import Clock
from .paths.forces import Path, summit_of
from .result import Contact, Throw
from .segments import Segment, end_rotation
from .shape import Shape
from .situation import Release, World
from .spins.quiver import Swing
from .spins.spin import Spin
from .squash import Squash
from .takes import Landing
from .time_warp import NO_WARP, TimeWarp, WarpedTime


class Obstacle(NamedTuple):
    """A place where a flight passes through another object."""

    name: str
    frame: float
    point: Triple


class HandOver(NamedTuple):
    """Where the rigid-body world takes over."""

    frame: int  # the last one that it leaves to the keys
    run_on: tuple[Segment, ...]  # keyed past the end, as the keys play until the next whole frame
    bounciness: float
    friction: float


@dataclass(frozen=True)
class Flight:
    """What gets keyed, and what the viewport draws. Methods take one frame or an array."""

    segments: tuple[Segment, ...]
    arrival: int  # the number of segments that it takes to reach the target
    clock: Clock
    release: Release
    world: World
    spin: Spin  # the one that the settings asked for
    pivot: Array  # from the origin to the point that flies the arc, at release
    centre: Array  # from the origin to the point whose earlier velocity counts
    mass: float
    sets_rotation: bool  # False leaves the rotation to the user's own keys
    hand_over: HandOver | None = None
    notes: tuple[Note, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    landing: Landing | None = None  # of a hull
    is_unfinished: bool = False  # a quick solve, whose hull landing is yet to be simulated
    meets_movers: bool = False  # so what follows the arrival must keep its timing
    contacts: tuple[Contact, ...] = ()
    blends: tuple[Blend, ...] = ()  # offsets of the pivot, by frame, which ease it
    swings: tuple[Blend, ...] = ()  # the same for its rotation, as rotation vectors
    warp: TimeWarp = NO_WARP
    poses: Poses | None = None  # of a character, in which they move the pivot
    squash: Squash | None = None

    def extended(self, segments: Iterable[Segment] = (), notes: Iterable[Note] = ()) -> "Flight":
        return replace(self, segments=(*self.segments, *segments), notes=(*self.notes, *notes))

    def as_keyed(self) -> "Flight":
        return self.extended(self.hand_over.run_on) if self.hand_over else self

    @property
    def arc(self) -> Path:
        """The path on which it is launched."""
        return cast(Path, self.segments[0].path)

    @cached_property
    def bow(self) -> tuple[float, Array, Array]:
        """How far the first arc bows to the left, the middle of its straight line, and left."""
        arc = self.arc
        way = arc.position(arc.duration) - arc.start
        left = unit(cross(arc.up, way))
        offsets = arc.position(np.linspace(0, arc.duration, 65)) - arc.start
        furthest = np.abs(offsets @ left).argmax()
        return float(offsets[furthest] @ left), arc.start + way / 2, left

    @property
    def turns(self) -> float:
        return float(self.spin.turns)

    @property
    def quivers(self) -> bool:
        return isinstance(self.segments[-1], Swing)

    @property
    def release_frame(self) -> float:
        return float(self.clock.start)

    @cached_property
    def apex_frame(self) -> float:
        return round(float(self.frames_at(np.asarray(self._summit[0]))), 9)

    @cached_property
    def _summit(self) -> tuple[float, Array]:
        hops = (part.path for part in self.segments[: min(self.arrival, 2)] if part.is_airborne)
        return summit_of(cast(list[Path], list(hops)) or [self.arc])

    @property
    def land_frame(self) -> float:
        return float(self.joints[self.arrival])

    @property
    def end_frame(self) -> float:
        return float(self.joints[-1])

    @cached_property
    def _time(self) -> WarpedTime:
        return WarpedTime(self.warp, self.segments, self.arrival, not self.meets_movers)

    def frames_at(self, times: Array) -> Array:
        """Return the frames of true seconds since the release."""
        return np.interp(self._time.played(times)[0], self._time.played_joints, self.joints)

    @cached_property
    def joints(self) -> Array:
        """The frames on which each segment starts, and the last one ends."""
        to_snap = [i for i, part in enumerate(self.segments) if part.is_bounce or i == self.arrival]
        to_snap.append(len(self.segments))
        if self.meets_movers:
            to_snap = [index for index in to_snap if index <= self.arrival]
        return self.clock.joints(self._time.played_joints, to_snap)

    def _gather(self, frames: ArrayLike, width: int, part: Callable[[int, Array], Array]) -> Array:
        """Return `part(index of a segment, times into it)` for each frame."""
        played = np.interp(np.asarray(frames, dtype=float), self.joints, self._time.played_joints)
        times, starts = np.asarray(self._time.true(played)), self._time.true_joints
        if len(self.segments) == 1 or not times.size:
            return part(0, times)
        flat, values = times.ravel(), np.empty((times.size, width))
        indices = np.searchsorted(starts[1:-1], flat)
        order = np.argsort(indices, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(indices[order])) + 1):
            index = int(indices[group[0]])
            values[group] = part(index, flat[group] - starts[index])
        return values.reshape(*times.shape, width)

    def positions(self, frames: ArrayLike) -> Array:
        """Return where the pivot is."""
        points = self._gather(frames, 3, lambda i, times: self.segments[i].path.position(times))
        return sum((blend.at(frames) for blend in self.blends), points)

    def fixed_positions(self, frames: ArrayLike) -> Array:
        """Return where the pivot would be, if it stayed in its place in the object."""
        if self.poses is None:
            return self.positions(frames)
        frames = np.clip(np.asarray(frames, dtype=float), self.release_frame, self.land_frame)
        moved = self.poses.centre_at(frames) - self.pivot
        return self.positions(frames) - quaternions.rotate(self.rotations(frames), moved)

    @cached_property
    def landing_shape(self) -> Shape:
        return self.release.character.body(self.land_frame) if self.poses else self.release.shape

    def centres(self, frames: Array) -> Array:
        """Return where the centre of mass is, whatever the pivot."""
        offset = np.zeros(3) if self.poses else self.release.shape.centre - self.pivot
        return self.positions(frames) + quaternions.rotate(self.rotations(frames), offset)

    @property
    def drift(self) -> Array:
        """The velocity that a character's pose gave the pivot, just before the release."""
        return self.release.character.drift / self.clock.frame_time if self.poses else np.zeros(3)

    def rotations(self, frames: ArrayLike) -> Array:
        """Return the world rotation since the release, as continuous quaternions."""

        def part(index: int, times: Array) -> Array:
            turned = self.segments[index].rotation(times)
            return quaternions.multiply(turned, self._joint_rotations[index]) if index else turned

        rotations = self._gather(frames, 4, part)
        for swing in self.swings:
            rotations = quaternions.multiply(quaternions.from_vector(swing.at(frames)), rotations)
        return rotations

    @cached_property
    def _joint_rotations(self) -> Array:
        return quaternions.running_products(np.array(list(map(end_rotation, self.segments))))

    def turn_rates(self) -> Array:
        """Return about the most radians per frame in each segment."""
        angles = [segment.swept_angle() for segment in self.segments]
        return angles / np.maximum(np.diff(self.joints), 1e-9)

    def turn_matrices(self, frames: ArrayLike) -> Array:
        return quaternions.to_matrix(self.rotations(frames))

    def matrices(self, frames: ArrayLike) -> Array:
        """Return the object's world matrices, without its squash."""
        positions, turns = self.fixed_positions(frames), self.turn_matrices(frames)
        return self.release.moved(self.pivot, positions, turns)

    def squashed_matrices(self, frames: Array) -> Array:
        matrices = self.matrices(frames)
        return self.squash.at(frames).applied_to(matrices) if self.squash else matrices

    def pace(self, index: int, share: float) -> float:
        """Return how many times faster than true it plays, at a share of a segment."""
        start, end = self._time.true_joints[index : index + 2]
        inside = start + (end - start) * min(max(share, 1e-9), 1 - 1e-9)
        return self._snapped_pace(index) * float(self._time.played(np.asarray(inside))[1])

    def _snapped_pace(self, index: int) -> float:
        """Return how many times faster a segment plays for being snapped to frames."""
        if not self.clock.snaps:
            return 1.0
        played = (self.joints[index + 1] - self.joints[index]) * self.clock.frame_time
        return float(np.diff(self._time.played_joints)[index] / played)

    def result(self, *notes: Note) -> Throw:
        arc, last = self.arc, self.segments[self.arrival - 1].path
        velocity = arc.velocity * self.pace(0, 0.0)
        before = self.release.velocity_at(self.centre) + self.drift
        impact = last.velocity_at(last.duration) * self.pace(self.arrival - 1, 1.0)
        converted = (note.in_units(self.world.units) for note in (*self.notes, *notes))
        # A pop is a matter of polish, so it comes after any warning of something wrong.
        ordered = sorted(converted, key=lambda note: note.kind in POPS.values())
        return Throw(
            velocity=triple(velocity),
            impact_velocity=triple(impact),
            velocity_before=triple(before),
            impulse=triple(self.mass * (velocity - before)),
            speed=length(velocity),
            angle=elevation(velocity, arc.up),
            gravity=float(arc.gravity) * self._snapped_pace(0) ** 2,
            apex=triple(self._summit[1]),
            release_frame=self.release_frame,
            apex_frame=self.apex_frame,
            land_frame=self.land_frame,
            end_frame=self.end_frame,
            flight_time=self.clock.seconds(self.land_frame),
            turns=self.turns,
            warnings=[str(note) for note in ordered],
            notes=tuple(ordered),
            contacts=self.contacts,
            _units=self.world.units,
            _locate=lambda frame: triple(self.positions(frame)),
        )
