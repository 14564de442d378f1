"""The empties that carry a flight which the thrown object's own channels cannot."""

import bpy
import numpy as np
from bpy.types import ID, Object, Scene
from mathutils import Matrix

from ...core.curves.spaces import Orientation
from ...core.maths import quaternions
from ...core.maths.vectors import Array
from ..data import versions
from ..data.blender_types import not_none
from ..data.change import Change
from ..data.channels import vector_channels
from ..data.subjects import Subject
from ..store.additions import HELPER_NOTE, is_given_name, is_helper, without_shear

_SIZE = 0.1


def place_helper(
    change: Change, subject: Subject, scene: Scene, name: str, pose: Array, helper: Object | None
) -> tuple[Subject, Orientation]:
    """Put an empty at the pose, and return it and the rotation that its keys start from.

    `helper` is the one that the throw had before, if any.
    """
    if helper is None:
        helper = _new_empty(change, subject, scene, name)
        helper.rotation_mode = "QUATERNION"
    elif helper.name != name and is_given_name(helper.name):
        change.set_attribute(helper, "name", name)
    change.spare_helpers.discard(helper)
    carrier, (rotation, scale) = Subject(helper), without_shear(pose)
    values = {"location": pose[:3, 3], "rotation_quaternion": rotation, "scale": scale}
    for name, vector in values.items():
        for channel, value in zip(vector_channels(carrier, name), vector.tolist(), strict=True):
            change.set_value(channel, value)
    return carrier, Orientation("QUATERNION", rotation, rotation)


def followed_for(
    change: Change,
    subject: Subject,
    scene: Scene,
    name: str,
    helper: Object,
    pose: Array,
    grip: Array,
) -> Subject:
    """Return what the subject must follow to be at the pose, if its own transform adds the grip.

    That is the helper itself, unless a child has to undo the grip or to hold a shear.
    """
    (rotation, scale), placed = without_shear(pose), pose.copy()
    placed[:3, :3] = quaternions.to_matrix(rotation) * scale
    offset = np.linalg.solve(placed, pose) @ np.linalg.inv(grip)
    child = next(iter(_children(change, helper)), None) if helper in change.retired else None
    if child is None:
        if np.abs(offset - np.eye(4)).max() < 1e-6:
            return Subject(helper)
        child = _new_empty(change, subject, scene, name)
        child.parent, child.empty_display_size = helper, 0.0
    change.set_attribute(child, "matrix_parent_inverse", Matrix(offset.tolist()))
    return Subject(child)


def _new_empty(change: Change, subject: Subject, scene: Scene, name: str) -> Object:
    empty = bpy.data.objects.new(name, None)
    change.on_rollback(lambda: change.delete(empty))
    empty.empty_display_size = _SIZE
    empty[HELPER_NOTE] = True
    # Beside the object, so that appending or hiding its collection takes the helper along.
    rigid_bodies = scene.rigidbody_world.collection if scene.rigidbody_world else None
    homes = [
        collection
        for collection in subject.owner.users_collection
        if collection.is_editable and not collection.override_library and collection != rigid_bodies
    ]
    (homes[0] if homes else scene.collection).objects.link(empty)
    return empty


def _children(change: Change, helper: Object) -> list[Object]:
    users = (user for user in change.users_of(helper) if isinstance(user, Object))
    return [user for user in users if user.parent == helper and is_helper(user)]


def users_of(change: Change, helper: Object) -> set[ID]:
    """Return the data-blocks that point to the helper or to its child."""
    family = {helper, *_children(change, helper)}
    return {user for obj in family for user in change.users_of(obj)} - family


def retire(change: Change, helper: Object) -> None:
    """Delete the helper when the change ends, unless a throw has taken it up again."""
    family = [helper, *_children(change, helper)]
    change.spare_helpers.add(helper)
    change.retired.add(helper)
    change.on_commit(lambda: change.delete(*family) if helper in change.spare_helpers else None)


def leave_to_user(change: Change, helper: Object) -> None:
    family = [helper, *_children(change, helper)]
    change.on_commit(lambda: [obj.pop(HELPER_NOTE, None) for obj in family])


def copy_family(change: Change, helper: Object) -> dict[Object, Object]:
    """Copy the helper with its keys and its child, and return the copies by their originals."""
    copies = {obj: not_none(obj.copy()) for obj in (helper, *_children(change, helper))}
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
