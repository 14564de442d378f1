"""Fit keys in world space to whatever Blender plays for a subject."""

from collections.abc import Sequence

import numpy as np

from ...core.curves.fitting import Timeline, fit
from ...core.curves.flight_keys import flight_keys
from ...core.curves.key_tables import KeyTable
from ...core.curves.spaces import Orientation, Space
from ...core.maths import quaternions
from ...core.maths.vectors import Array, dot, lengths
from ..data.subjects import Subject
from ..data.world import key_scale
from .meshes import check_matrix
from .sampling import Sampler

_PER_FRAME = 4.0  # samples at first; the fit asks for more where it needs them
_SHORTEST_PIECE = 0.25  # frames
_SCALE_TOLERANCE = 2e-4  # of its greatest size


def world_keys(subject: Subject, sampler: Sampler, corners: Sequence[float]) -> list[KeyTable]:
    """Return location, quaternion and scale keys for the scene's frame range.

    `corners` are frames on which the motion is known to have a kink.
    """
    played = _Played(subject, sampler, corners)
    timeline = played.timeline(turning=True)
    start = played.rotations(timeline)[0]
    keys = flight_keys(
        played, Space.world(), Orientation("QUATERNION", start, quaternions.IDENTITY)
    )
    sizes = turns_and_sizes(played.matrices(timeline))[1]
    # Rounding would otherwise give a steady size a key on every frame.
    tolerance = _SCALE_TOLERANCE * np.abs(sizes).max() + 1e-12
    sizes = np.where(np.ptp(sizes, axis=0) < tolerance, sizes[0], sizes)
    scale = fit(timeline, sizes, lambda errors, _index: dot(errors.T, errors.T) / tolerance**2)
    return [*keys.location, *keys.rotation, *scale.tables]


class _Played:
    """A subject's playback, as `Motions` for the fitter."""

    pivots: Array = np.zeros((1, 3))
    tops: Array = np.array([np.nan])

    def __init__(self, subject: Subject, sampler: Sampler, corners: Sequence[float]) -> None:
        scene = sampler.scene
        self._name, self._track = subject.name, sampler.track(subject)
        self._scale = key_scale(scene)
        last = max(scene.frame_end, scene.frame_start + 1)
        joints = [float(scene.frame_start)]
        for corner in sorted(corners):
            if joints[-1] + _SHORTEST_PIECE <= corner <= last - _SHORTEST_PIECE:
                joints.append(corner)
        self._joints = np.array([*joints, last]) * self._scale

    def timeline(self, turning: bool) -> Timeline:
        starts, ends = self._joints[:-1], self._joints[1:]
        return Timeline.of(np.zeros(len(starts), dtype=np.intp), starts, ends, np.array(_PER_FRAME))

    def matrices(self, timeline: Timeline) -> Array:
        matrices = np.array(list(map(self._track, (timeline.frames / self._scale).tolist())))
        check_matrix(matrices, self._name)
        return matrices

    def positions(self, timeline: Timeline) -> Array:
        return self.matrices(timeline)[:, :3, 3]

    def rotations(self, timeline: Timeline) -> Array:
        turns = turns_and_sizes(self.matrices(timeline))[0]
        return quaternions.continuous(quaternions.from_matrix(turns))


def turns_and_sizes(matrices: Array) -> tuple[Array, Array]:
    """Return the nearest rotations and the scales, also of mirrored and flattened matrices."""
    axes = matrices[:, :3, :3].copy()
    sizes = lengths(axes.swapaxes(1, 2))
    sizes[np.linalg.det(axes) < 0, 0] *= -1
    left, _, right = np.linalg.svd(axes * np.where(sizes < 0, -1.0, 1.0)[:, None])
    left[np.linalg.det(left @ right) < 0, :, 2] *= -1
    return left @ right, sizes
