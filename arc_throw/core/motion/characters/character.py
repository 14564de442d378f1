"""How a character's own animation moves its mass about, from the release on."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...maths import quaternions
from ...maths.vectors import Array, Numbers, interpolated, lengths, unit
from ..shape import Shape
from .masses import Masses

_STEP = 0.25  # frames between samples, at first
_FINEST = 1 / 64
_KINK = 1e-3  # a sample that is this far off its neighbours' line gets more of them
_STILL = 5e-4  # radians

# For frames: the thrown thing's own 3×3 in the world, and the links' 3×4 in that thing's space.
ReadPoses = Callable[[Array], tuple[Array, Array]]


class Poses(NamedTuple):
    """A row for each sample. All but the turns are as if it kept its orientation at release."""

    frames: Array
    turns: Array  # what its own animation has turned it by, since the release
    links: Array  # from the rest pose to offsets from its origin
    centres: Array

    def centre_at(self, frames: Numbers) -> Array:
        return interpolated(frames, self.frames, self.centres)

    def turn_at(self, frames: Numbers) -> Array:
        return unit(interpolated(frames, self.frames, self.turns))

    def links_at(self, frames: Numbers) -> Array:
        return interpolated(frames, self.frames, self.links)

    def turns_between(self, start: float, end: float) -> bool:
        turns = self.turn_at(np.clip(self.frames, start, end))
        return bool(quaternions.angle_between(turns, quaternions.IDENTITY).max() > _STILL)


class Character:
    """Reads poses as far as they are asked for, and keeps them."""

    def __init__(
        self, masses: Masses, read: ReadPoses, frame: float, axes: Array, follows_by_parenting: bool
    ) -> None:
        """`axes` is the thrown thing's 3×3 on the frame of release."""
        self.follows_by_parenting = follows_by_parenting  # all of it, so none can be left behind
        self.masses, self._read, self._frame = masses, read, frame
        self._from_release = np.linalg.inv(axes)
        self._poses: Poses | None = None

    def until(self, frame: float) -> Poses:
        """Return the poses from just before the release to a little past a frame."""
        poses = self._poses
        if poses is None or poses.frames[-1] < frame + 2 * _STEP:
            first = poses.frames[-1] if poses else math.floor(self._frame / _STEP - 1) * _STEP
            frames = np.arange(first, math.ceil(frame) + 2 + _STEP / 2, _STEP)
            frames = frames[1:] if poses else np.union1d(frames, self._frame)
            while len(frames):
                poses = self._with(poses, frames)
                frames = _beside_kinks(poses)
            self._poses = poses
        assert poses
        return poses

    @property
    def centre(self) -> Array:
        """From the origin to the centre of mass, at release."""
        return self.until(self._frame).centre_at(self._frame)

    @property
    def drift(self) -> Array:
        """How far its pose was moving the centre of mass in a frame, just before the release."""
        return (self.centre - self.until(self._frame).centre_at(self._frame - _STEP)) / _STEP

    def shape(self, frame: float) -> Shape:
        return self.masses.shape(self.until(frame).links_at(frame))

    def body(self, frame: float) -> Shape:
        """Return its shape without what it carries, as nobody lands on a sword's point."""
        skins = [skin for skin in self.masses.skins if not skin.is_rigid] or self.masses.skins
        return self.masses._replace(skins=skins).shape(self.until(frame).links_at(frame))

    def _with(self, known: Poses | None, frames: Array) -> Poses:
        own, links = self._read(frames)
        turns = quaternions.from_matrix(own @ self._from_release)
        links = (quaternions.to_matrix(turns).swapaxes(1, 2) @ own)[:, None] @ links
        poses = Poses(frames, turns, links, self.masses.centre(links))
        if known:
            order = np.argsort(np.r_[known.frames, frames])
            poses = Poses(*(np.concatenate(pair)[order] for pair in zip(known, poses, strict=True)))
        return poses._replace(turns=quaternions.continuous(poses.turns))


def _beside_kinks(poses: Poses) -> Array:
    """Return the frames to add where linear or stepped keys turn a corner between samples."""
    values, widths = np.hstack([poses.centres, 2 * poses.turns]), np.diff(poses.frames)
    bends = np.diff(np.diff(values, axis=0) / widths[:, None], axis=0)
    is_kink = lengths(bends) * widths[1:] * widths[:-1] / (widths[1:] + widths[:-1]) > _KINK
    chosen = (np.r_[is_kink, False] | np.r_[False, is_kink]) & (widths > 1.5 * _FINEST)
    return np.asarray(poses.frames[:-1][chosen] + widths[chosen] / 2)
