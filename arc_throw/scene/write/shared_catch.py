"""Let a hand that had the subject before take it again, through the same constraint.

A Child Of's inverse cannot be keyed. So the subject's own channels step, as the constraint comes
on, to the values that the old inverse turns into the new grip.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from bpy.types import ChildOfConstraint

from ...core.curves.fitting import KEY_GAP
from ...core.curves.keys import MERGE_GAP, Interpolation, Key
from ...core.curves.spaces import Space
from ...core.maths import quaternions, rotation_modes
from ...core.maths.vectors import Array
from ..data.channels import Channel, is_locked, is_muted
from ..data.subjects import Subject
from ..store import additions
from ..store.record import Record
from .carryover import Carryover
from .context import WriteContext


class SharedCatch(NamedTuple):
    channel: Channel  # the constraint's influence
    inverse: Array
    values: list[float]  # for the location and rotation channels

    def after(self, flight: list[list[Key]]) -> list[list[Key]]:
        """Return each channel's keys with the step added, as early as Blender keeps it apart."""
        frame = flight[0][-1].frame + KEY_GAP
        return [
            [*keys[:-1], keys[-1]._replace(interpolation=Interpolation.CONSTANT), step]
            for keys, step in zip(flight, (Key.level(frame, v) for v in self.values), strict=True)
        ]


def find_shared_catch(
    context: WriteContext, target: Subject, inverse: Array, space: Space, values: Array
) -> SharedCatch | None:
    """Return what can stand in for a new constraint with that inverse, over those own values."""
    subject, earlier, carryover = context.subject, context.earlier, context.carryover
    if not space.keeps_angles or any(channel.is_pose for channel in carryover.added_keys()):
        return None  # the user's later keys would be left in another space
    for record in reversed(earlier):
        if record.place != target or record.helper or record.is_broken or not record.constraints:
            continue
        channel = record.constraints[-1]
        if _is_reusable(channel, record, earlier, carryover):
            constraint = cast(ChildOfConstraint, subject.data.constraints[channel.constraint])
            old = np.array(constraint.inverse_matrix)
            moved = _moved(subject.data.rotation_mode, values, space, np.linalg.solve(old, inverse))
            if moved:
                return SharedCatch(channel, old, moved)
    return None


def _is_reusable(
    channel: Channel, record: Record, earlier: Sequence[Record], carryover: Carryover
) -> bool:
    """Tell whether the user has left the constraint alone, and has no need of a separate one."""
    stack, name, curve = channel.subject.data.constraints, channel.constraint, channel.fcurve()
    if name not in stack or curve is None:
        return False
    old = carryover.catch.channel.constraint if carryover.catch else name
    ours = {c.constraint for each in earlier for c in each.constraints}
    last_key = next(each.edits[channel].end for each in reversed(earlier) if channel in each.edits)
    return (
        (old == name or additions.is_given_name(old))
        and additions.is_catch_as_made(stack[name], record.place, record.catch_inverse)
        and ours.issuperset(stack.keys()[stack.find(name) :])
        and not (is_locked(curve) or is_muted(curve) or curve.modifiers or channel.driver())
        and not (channel.key_frames() > last_key + MERGE_GAP).any()
    )


def _moved(mode: str, values: Array, space: Space, motion: Array) -> list[float] | None:
    """Return the location and rotation after a motion in the world, unless that resizes it."""
    turn = motion[:3, :3]
    if np.abs(turn @ turn.T - np.eye(3)).max() > 1e-4 or np.linalg.det(turn) < 0:
        return None
    axes = quaternions.to_matrix(rotation_modes.to_quaternions(mode, values[3:]))
    matrix = motion @ space.matrix_of(values[:3], axes)
    rotation = quaternions.from_matrix(np.linalg.solve(space.axes, matrix[:3, :3]))
    turned = rotation_modes.nearest_values(mode, rotation, values[3:])
    return [*space.locations(matrix[:3, 3]).tolist(), *turned.tolist()]
