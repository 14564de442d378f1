"""The route by which a flight is keyed on the thrown object's own channels."""

from dataclasses import dataclass, field

import numpy as np
from bpy.types import Constraint

from ....core.curves.spaces import Orientation, Space, decompose
from ....core.maths import rotation_modes
from ....core.maths.vectors import Array
from ....core.motion.spins.spin import NoSpin
from ...data.channels import Channel, influence, pose_channels
from ...data.dependencies import HOLDING_CONSTRAINTS, is_carried
from ...data.simulation import is_simulated
from ...read.parent_space import read_space
from .inputs import RouteInputs

# Beside a holding constraint, these are part of the grip.
_GRIP_CONSTRAINTS = HOLDING_CONSTRAINTS | {"COPY_ROTATION", "COPY_SCALE"}


@dataclass(frozen=True)
class Direct:
    """Key the subject's own channels."""

    space: Space
    orientation: Orientation | None
    scale: Array | None = None  # keyed only if the grip had scaled it
    grips: list[Channel] = field(default_factory=list)  # influences to key off
    is_held: bool = False


def direct_route(inputs: RouteInputs) -> Direct | None:
    """Return how to key its own channels, or None if they cannot carry the flight."""
    subject, start, carryover = inputs.subject, inputs.start, inputs.carryover
    is_built_on = carryover.needs_helper or any(
        carryover.follow and not (carryover.was_direct and channel.is_pose)
        for channel in carryover.added_keys()
    )
    if is_built_on or is_carried(subject) or inputs.is_modified(inputs.locations):
        return None
    # Later keys would go on moving it beneath the catch.
    if inputs.sticks and (
        any(map(inputs.later_frames, [*inputs.locations, *inputs.rotations]))
        or inputs.is_modified(inputs.rotations)
        or any(channel.driver() for channel in inputs.rotations)
    ):
        return None
    space = read_space(subject, inputs.sampler, inputs.flight.release_frame, start)
    grips = [c for c in inputs.acting if c.type in _GRIP_CONSTRAINTS]
    is_held = any(constraint.type in HOLDING_CONSTRAINTS for constraint in grips)
    if is_held or is_simulated(subject, inputs.sampler.scene, start):
        return _letting_go(inputs, space, grips if is_held else [])
    return _free(inputs, space)


def _free(inputs: RouteInputs, space: Space) -> Direct | None:
    """Return the route of a subject that nothing holds at the release."""
    subject, flight, start = inputs.subject, inputs.flight, inputs.start
    is_tumbling = inputs.earlier_ends.get(inputs.rotations[0], start) > start
    if not flight.sets_rotation and not is_tumbling:
        return Direct(space, None)
    turns = len(flight.segments) > 1 or flight.swings or not isinstance(flight.spin, NoSpin)
    would_shear = turns and not space.keeps_angles
    if would_shear or inputs.is_modified(inputs.rotations):
        return None
    mode, values = subject.data.rotation_mode, inputs.values_at_release(subject.rotation_property)
    return Direct(space, Orientation(mode, values, rotation_modes.to_quaternions(mode, values)))


def _letting_go(inputs: RouteInputs, space: Space, constraints: list[Constraint]) -> Direct | None:
    """Return the route out of these constraints, or out of the simulation."""
    subject, start = inputs.subject, inputs.start
    grips = [influence(subject, constraint) for constraint in constraints]
    if (
        any(map(inputs.later_frames, pose_channels(subject)))
        or inputs.is_modified(pose_channels(subject))
        or not all(map(inputs.can_key_off, constraints))
        # The channels must step at the release, which is exact only if they were at rest.
        or not all(c.holds_still(start - 1 / 32, start) for c in pose_channels(subject))
    ):
        return None
    own_scale = inputs.values_at_release("scale")
    delta_scale = np.ones(3) if subject.bone else inputs.values_at_release("delta_scale")
    local = np.linalg.solve(space.axes, inputs.flight.release.matrix[:3, :3])
    pose = decompose(local, own_scale * delta_scale)
    if pose is None or not space.keeps_angles:
        return None
    scale, values = pose.scale / delta_scale, inputs.values_at_release(subject.rotation_property)
    return Direct(
        space,
        Orientation(subject.data.rotation_mode, values, pose.rotation),
        None if np.allclose(scale, own_scale, rtol=1e-5, atol=0) else scale,
        grips,
        is_held=True,
    )
