"""The empties that carry a flight which the thrown object's own channels cannot."""

import bpy
import numpy as np
from bpy.types import ID, Object, Scene
from mathutils import Matrix

from ...core.curves.spaces import Orientation
from ...core.maths import quaternions
from ...core.maths.vectors import Array
from ..data import versions
from ..data.animation import driven_by
from ..data.blender_types import not_none
from ..data.change import Change
from ..data.channels import Channel, vector_channels
from ..data.subjects import Subject, subjects_of
from ..data.time_dependence import modifier_inputs
from ..store.additions import HELPER_TAG, is_given_name, is_helper, without_shear
from .context import WriteContext

_SIZE = 0.1


def place_helper(context: WriteContext, name: str, pose: Array) -> tuple[Subject, Orientation]:
    """Put an empty at the pose, and return it and the rotation that its keys start from.

    The helper of the throw that is being replaced is used again, if it had one.
    """
    change, helper = context.change, context.carryover.helper
    if helper is None:
        helper = new_empty(change, context.subject, context.scene, name, _SIZE)
        helper.rotation_mode, helper[HELPER_TAG] = "QUATERNION", True
    else:
        _rename(change, helper, name)
        change.retired[helper] = True
    carrier, (rotation, scale) = Subject(helper), without_shear(pose)
    values = {"location": pose[:3, 3], "rotation_quaternion": rotation, "scale": scale}
    for name, vector in values.items():
        for channel, value in zip(vector_channels(carrier, name), vector.tolist(), strict=True):
            change.set_value(channel, value)
    return carrier, Orientation("QUATERNION", rotation, rotation)


def followed_for(
    context: WriteContext, name: str, helper: Object, pose: Array, grip: Array
) -> Subject:
    """Return what the subject must follow to be at the pose, if its own transform adds the grip.

    That is the helper itself, unless a child has to undo the grip or to hold a shear.
    """
    (rotation, scale), placed = without_shear(pose), pose.copy()
    placed[:3, :3] = quaternions.to_matrix(rotation) * scale
    offset = np.linalg.solve(placed, pose) @ np.linalg.inv(grip)
    change = context.change
    child = _family(change, helper)[-1] if helper in change.retired else helper
    if child == helper:
        if np.abs(offset - np.eye(4)).max() < 1e-6:
            return Subject(helper)
        child = new_empty(change, context.subject, context.scene, name, size=0.0)
        child.parent, child[HELPER_TAG] = helper, True
    else:
        _rename(change, child, name)
    change.set_attribute(child, "matrix_parent_inverse", Matrix(offset.tolist()))
    return Subject(child)


def new_empty(change: Change, subject: Subject, scene: Scene, name: str, size: float) -> Object:
    empty = bpy.data.objects.new(name, None)
    change.on_rollback(lambda: change.delete(empty))
    empty.empty_display_size = size
    link_beside(empty, subject.owner, scene)
    return empty


def link_beside(new: Object, obj: Object, scene: Scene) -> None:
    """Put a new object with another, so that appending or hiding the collection takes both."""
    rigid_bodies = scene.rigidbody_world.collection if scene.rigidbody_world else None
    homes = [
        collection
        for collection in obj.users_collection
        if collection.is_editable and not collection.override_library and collection != rigid_bodies
    ]
    (homes[0] if homes else scene.collection).objects.link(new)


def _rename(change: Change, empty: Object, name: str) -> None:
    if empty.name != name and is_given_name(empty.name):
        change.set_attribute(empty, "name", name)


def _family(change: Change, helper: Object) -> list[Object]:
    """Return the helper, and after it its child if it has one."""
    users = (user for user in change.users_of(helper) if isinstance(user, Object))
    return [helper, *(user for user in users if user.parent == helper and is_helper(user))]


def users_of(change: Change, helper: Object, follower: Subject) -> set[ID]:
    """Return what points to the helper or to its child, but for the constraint that follows it."""
    family, owner = set(_family(change, helper)), follower.owner
    users = {user for obj in family for user in change.users_of(obj)} - family - {owner}
    targets = [getattr(c, "target", None) for s in subjects_of(owner) for c in s.data.constraints]
    inputs = [block for modifier in owner.modifiers for block in modifier_inputs(modifier)]
    if sum(target in family for target in targets) > 1 or not family.isdisjoint(inputs):
        users.add(owner)
    return users | {b for b in (owner, *bpy.data.scenes) if not family.isdisjoint(driven_by(b))}


def retire(change: Change, helper: Object) -> None:
    """Delete the helper when the change ends, unless a throw has taken it up again."""
    family, change.retired[helper] = _family(change, helper), False
    change.on_commit(lambda: None if change.retired[helper] else change.delete(*family))


def delete_orphan(change: Change, owner: Object, follow: Channel) -> None:
    """Delete the child that the object still follows, after the user has deleted its helper."""
    child = getattr(follow.subject.data.constraints[follow.constraint], "target", None)
    if child and is_helper(child) and not child.parent and change.users_of(child) == {owner}:
        change.on_commit(lambda: change.delete(child))


def leave_to_user(change: Change, helper: Object) -> None:
    family = _family(change, helper)
    change.on_commit(lambda: [obj.pop(HELPER_TAG, None) for obj in family])


def copy_family(change: Change, helper: Object) -> dict[Object, Object]:
    """Copy the helper with its keys and its child, and return the copies by their originals."""
    copies = {obj: not_none(obj.copy()) for obj in _family(change, helper)}
    change.on_rollback(lambda: change.delete(*copies.values()))
    for obj, copy in copies.items():
        copy.parent = None if obj == helper else copies[helper]
        copy.matrix_parent_inverse = obj.matrix_parent_inverse
        if (animation := copy.animation_data) and animation.action:
            slot = versions.slot_number(animation)
            versions.assign_action(animation, animation.action.copy(), slot)
        for collection in obj.users_collection:
            collection.objects.link(copy)
    return copies
