"""A flight: the object's world pose as a function of the frame."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..maths import quaternions
from ..maths.vectors import Array, Triple, across, length, triple
from ..notes import Note
from .air import Path
from .result import Throw
from .segments import Leg, chained
from .situation import Release, World
from .spin import Spin


class Obstacle(NamedTuple):
    """A place where a flight passes through another object."""

    name: str
    frame: float
    point: Triple


class HandOver(NamedTuple):
    """Where the rigid-body world takes over."""

    frame: int  # the last one that it leaves to the keys
    run_on: tuple[Leg, ...]  # keyed past the end, since the keys play until the next whole frame
    bounciness: float
    friction: float


@dataclass(frozen=True)
class Flight:
    """What gets keyed, and what the viewport draws. Methods take one frame or an array."""

    release: Release
    world: World
    arc: Path
    spin: Spin
    pivot: Array  # from the origin to the point that flies the arc, at release
    centre: Array  # from the origin to the point whose earlier velocity counts
    mass: float
    sets_rotation: bool  # False leaves the rotation to the user's own keys
    legs: tuple[Leg, ...] = ()  # what follows the first arc
    legs_to_target: int = 0
    snaps_to_frames: bool = False  # each bounce is moved to a whole frame
    hand_over: HandOver | None = None
    notes: tuple[Note, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()

    def as_keyed(self) -> "Flight":
        if self.hand_over is None:
            return self
        return replace(self, legs=(*self.legs, *self.hand_over.run_on))

    @property
    def turns(self) -> float:
        return float(self.spin.turns)

    @property
    def release_frame(self) -> float:
        return float(self.release.frame)

    @cached_property
    def apex_frame(self) -> float:
        return round(float(np.interp(self.arc.apex_time, self._seconds, self.joints)), 9)

    @property
    def land_frame(self) -> float:
        return float(self.joints[1 + self.legs_to_target])

    @property
    def end_frame(self) -> float:
        return float(self.joints[-1])

    @cached_property
    def _seconds(self) -> Array:
        return np.cumsum([0.0, self.arc.duration, *(leg.path.duration for leg in self.legs)])

    @cached_property
    def joints(self) -> Array:
        """The frames on which the arc and each leg start, and the last one ends."""
        frames = self.release.frame + self._seconds / self.world.frame_time
        if self.snaps_to_frames:
            snapped = [False, *(leg.is_bounce for leg in self.legs), True]
            snapped[1 + self.legs_to_target] = True
            frames = _snapped(frames, np.flatnonzero(snapped).tolist())
        # Rounding keeps a landing that was asked for on a whole frame exactly there.
        return np.concatenate([frames[:1], frames[1:].round(9)])

    def _by_leg(self, frames: ArrayLike, width: int, part: Callable[[int, Array], Array]) -> Array:
        """Gather `part(index, times into it)`, where the arc has the index 0."""
        times = np.asarray(np.interp(np.asarray(frames, dtype=float), self.joints, self._seconds))
        if not self.legs:
            return part(0, times)
        flat = times.ravel()
        indices = np.searchsorted(self._seconds[1:-1], flat)
        order = np.argsort(indices, kind="stable")
        values = np.empty((len(flat), width))
        for group in (
            np.split(order, np.flatnonzero(np.diff(indices[order])) + 1) if len(flat) else ()
        ):
            index = int(indices[group[0]])
            values[group] = part(index, flat[group] - self._seconds[index])
        return values.reshape(*times.shape, width)

    def _path(self, index: int) -> Path:
        return self.legs[index - 1].path if index else self.arc

    def positions(self, frames: ArrayLike) -> Array:
        """Return where the pivot is."""
        return self._by_leg(frames, 3, lambda index, times: self._path(index).position(times))

    def rotations(self, frames: ArrayLike) -> Array:
        """Return the world rotation since the release, as continuous quaternions."""

        def part(index: int, times: Array) -> Array:
            if index == 0:
                return self.spin.at(times)
            return quaternions.multiply(self.legs[index - 1].turned(times), self._turned[index])

        return self._by_leg(frames, 4, part)

    @cached_property
    def _turned(self) -> Array:
        """The rotation at each joint."""
        steps = [leg.turned(np.asarray(leg.path.duration)) for leg in self.legs]
        return chained(np.array([self.spin.at(np.asarray(self.arc.duration)), *steps]))

    def turn_rates(self) -> Array:
        """Return about the most radians per frame between each two joints."""
        sweeps = [leg.fastest_spin * leg.path.duration for leg in self.legs]
        return np.array([math.tau * abs(self.turns), *sweeps]) / np.maximum(
            np.diff(self.joints), 1e-9
        )

    def turn_matrices(self, frames: ArrayLike) -> Array:
        return quaternions.to_matrix(self.rotations(frames))

    def matrices(self, frames: ArrayLike) -> Array:
        """Return the object's world matrices."""
        turned = self.turn_matrices(frames)
        matrices = np.zeros((*turned.shape[:-2], 4, 4))
        matrices[..., :3, :3] = turned @ self.release.matrix[:3, :3]
        matrices[..., :3, 3] = self.positions(frames) - turned @ self.pivot
        matrices[..., 3, 3] = 1.0
        return matrices

    def _pace(self, index: int) -> float:
        """Return how many times faster a leg plays for being snapped to frames."""
        if not self.snaps_to_frames:
            return 1.0
        played = (self.joints[index + 1] - self.joints[index]) * self.world.frame_time
        return float(self._path(index).duration / played)

    def result(self, *notes: Note) -> Throw:
        arc, last = self.arc, self._path(self.legs_to_target)
        velocity, before = arc.velocity * self._pace(0), self.release.velocity_at(self.centre)
        return Throw(
            velocity=triple(velocity),
            impact_velocity=triple(
                last.velocity_at(last.duration) * self._pace(self.legs_to_target)
            ),
            velocity_before=triple(before),
            impulse=triple(self.mass * (velocity - before)),
            speed=length(velocity),
            angle=math.atan2(velocity @ arc.up, length(across(velocity, arc.up))),
            gravity=float(arc.gravity) * self._pace(0) ** 2,
            apex=triple(arc.position(arc.apex_time)),
            release_frame=self.release_frame,
            apex_frame=self.apex_frame,
            land_frame=self.land_frame,
            end_frame=self.end_frame,
            flight_time=(self.land_frame - self.release_frame) * self.world.frame_time,
            turns=self.turns,
            warnings=[str(note) for note in (*self.notes, *notes)],
            notes=(*self.notes, *notes),
            _locate=lambda frame: triple(self.positions(frame)),
        )


def _snapped(frames: Array, chosen: list[int]) -> Array:
    """Move the chosen frames to whole ones, no two the same, and stretch the rest between."""
    wanted = [float(frames[0])]
    for frame in frames[chosen].tolist():
        wanted.append(max(round(frame), math.floor(wanted[-1] + 0.1) + 1))
    return np.interp(frames, frames[[0, *chosen]], wanted)
