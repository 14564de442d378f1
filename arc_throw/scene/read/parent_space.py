"""The space that a subject's own location and rotation channels are in."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from mathutils import Matrix

from ...core.curves.spaces import Space
from ...core.maths import quaternions, rotation_modes
from ...core.maths.vectors import Array
from ..data.channels import Channel, pose_channels, vector_at
from ..data.subjects import Subject
from .sampling import Sampler


def read_space(subject: Subject, sampler: Sampler, frame: float, key_frame: float) -> Space:
    """Return the space on a frame. It serves a whole flight only if the parent stands still."""
    if subject.bone:
        return _bone_space(subject, sampler, frame)
    obj, placement = subject.owner, np.eye(4)
    if parent := subject.parent:
        # A bone carries its children at its tail.
        tail = translation([0.0, parent.rest_bone.length if parent.bone else 0.0, 0.0])
        placement = sampler.track(parent)(frame) @ tail @ np.array(obj.matrix_parent_inverse)
    axes = placement[:3, :3]
    # Blender has no working delta for axis-angle.
    if obj.rotation_mode != "AXIS_ANGLE":
        delta = vector_at(subject, f"delta_{subject.rotation_property}", key_frame)
        axes = axes @ quaternions.to_matrix(rotation_modes.to_quaternions(obj.rotation_mode, delta))
    return Space(placement @ translation(vector_at(subject, "delta_location", key_frame)), axes)


def translation(offset: Array | Sequence[float]) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def _bone_space(subject: Subject, sampler: Sampler, frame: float) -> Space:
    """Return a bone's space as Blender computes it, with all its options of inheritance."""
    bone, rig = subject.rest_bone, sampler.track(Subject(subject.owner))(frame)
    inherited: dict[str, Any] = {}
    if bone.parent:
        posed = np.linalg.pinv(rig) @ sampler.track(Subject(subject.owner, bone.parent.name))(frame)
        inherited = {
            "parent_matrix": Matrix(posed.tolist()),
            "parent_matrix_local": bone.parent.matrix_local,
        }

    def placed_at(location: Array) -> Array:
        local = Matrix.Translation(location.tolist())
        return rig @ np.array(bone.convert_local_to_pose(local, bone.matrix_local, **inherited))

    # A long step keeps single-precision rounding out of the slopes.
    step, resting = 1024.0, placed_at(np.zeros(3))
    placement = resting.copy()
    for axis, direction in enumerate(np.eye(3)):
        placement[:, axis] = (placed_at(direction * step) - resting)[:, 3] / step
    return Space(placement, resting[:3, :3])


def own_matrix(
    subject: Subject, space: Space, frame: float, given: Mapping[Channel, float]
) -> Array:
    """Return the world matrix from its own channels on a curve frame, with some values given."""
    values = np.array([given.get(c, c.value_at(frame)) for c in pose_channels(subject)])
    scale = values[-3:] * (1.0 if subject.bone else vector_at(subject, "delta_scale", frame))
    turn = rotation_modes.to_quaternions(subject.data.rotation_mode, values[3:-3])
    return space.matrix_of(values[:3], quaternions.to_matrix(turn) * scale)
