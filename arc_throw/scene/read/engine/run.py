"""What any simulation of hulls shares: its pace, how they start, and their takes."""

import math
from collections.abc import Sequence

import numpy as np

from ....core.collision.engine import Stage, Start
from ....core.collision.hull import Hull
from ....core.maths import quaternions
from ....core.maths.vectors import Array, Numbers, dot, length, lengths, unit
from ....core.motion.takes import Take
from .scratch_world import ScratchWorld

_STEPS_A_SECOND = 120
HELD_STEPS = 2  # before the start
CHECK_EVERY = 3  # steps
STILL_FOR = 0.25  # seconds; a thing that rocks stands still for less
STILL = 4e-4  # of its size
_UNSEEN = 5e-5  # in scene units


class Run:
    def __init__(self, stage: Stage, hulls: Sequence[Hull], starts: Sequence[Start]) -> None:
        self._stage, self._starts, self._hulls = stage, starts, hulls
        self._box_axes = np.array([hull.box_axes for hull in hulls])
        self._size = float(stage.hull.sizes[-1])
        self._origin = np.mean([start.position for start in starts], axis=0)
        self._motions = [collider.motion for collider in stage.colliders if collider.motion]
        # Something tiny, or under a strong gravity, falls over in a few steps of the usual length.
        toppling = math.sqrt(length(stage.gravity) / self._size)
        self._rate = min(max(_STEPS_A_SECOND, round(4 * toppling)), 999)
        self._world = ScratchWorld(
            stage, self._origin, self._rate, min(max(round(toppling / 8), 1), 100)
        )

    def _held_poses(self, time: Numbers) -> Array:
        position, velocity, rotation, spin = map(np.array, zip(*self._starts, strict=True))
        turned = quaternions.multiply(quaternions.about(unit(spin), lengths(spin) * time), rotation)
        centres = (position + velocity * np.reshape(time, (-1, 1)) - self._origin) / self._size
        return np.dstack(
            [quaternions.to_matrix(turned) @ self._box_axes.transpose(0, 2, 1), centres]
        )

    def _collider_poses(self, time: float) -> Array:
        moves = np.array([motion(np.asarray(time))[:3] for motion in self._motions])
        moves[:, :, 3] = (moves @ [*self._origin, 1.0] - self._origin) / self._size
        return moves

    def _take(self, index: int, poses: Array, outcome: str) -> Take:
        start, size, poses = self._starts[index], self._size, poses.astype(float)
        if outcome == "rests":
            moved = np.abs(poses - poses[-1]).max(axis=(1, 2)) > max(STILL, _UNSEEN / size)
            poses = poses[: max(np.flatnonzero(moved).max(initial=0) + 2, 3)]
        turns = quaternions.from_matrix(poses[:, :, :3] @ self._box_axes[index])
        turns = np.vstack([start.rotation, turns[1:]])
        turns[1:] *= np.cumprod(np.sign(dot(turns[1:], turns[:-1])))[:, None]
        positions = start.position + (poses[:, :, 3] - poses[0, :, 3]) * size
        return Take(1 / self._rate, positions, turns, outcome)
