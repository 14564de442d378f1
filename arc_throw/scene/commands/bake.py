"""A copy of an object that moves the same by plain keys in the world, for export."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.curves.key_lists import KeyList
from ..data import actions, versions
from ..data.animation import strips_in
from ..data.blender_types import not_none
from ..data.change import Change
from ..data.channels import pose_channels
from ..data.refusals import refusal
from ..data.subjects import Subject, subjects_of
from ..read.sampling import Sampler
from ..read.world_keys import world_keys
from ..store import storage
from ..store.additions import BAKED_TAG, is_helper
from ..store.history import EditState, read_history
from ..store.volley_tags import is_instancer
from ..write.hands.hand_offset import is_offset
from ..write.helpers import link_beside, new_empty
from ..write.rigid_body import remove_body

_OUR_PROPERTIES = "_arc_throw"


def bake_copy(change: Change, subject: Subject, scene: Scene) -> Object:
    if subject.owner.mode == "EDIT":
        raise refusal("edit_mode", name=subject.owner.name)
    if is_instancer(subject.owner):
        raise refusal("is_instancer", name=subject.name)
    with Sampler(scene) as sampler:
        tables = world_keys(subject, sampler, list(_corners(subject, scene)))
    name = f"{subject.short_name} Baked"
    if subject.bone:
        baked = new_empty(change, subject, scene, name, size=1.0)
    else:
        baked = _copy_with_children(change, subject.owner, scene)
        baked.name = name
        _set_free(change, baked)
    baked.rotation_mode = "QUATERNION"
    for channel, table in zip(pose_channels(Subject(baked)), tables, strict=True):
        change.set_keys(channel, KeyList.of(table.bezier_keys()))
    # FBX has a take for every action, by name, and importers play the first.
    not_none(actions.active_action(baked)).name = f"(Baked) {subject.short_name}"
    return baked


def _corners(subject: Subject, scene: Scene) -> Iterator[float]:
    """Yield the frames on which its throws and holds change its motion at a stroke."""
    for entry in read_history(subject, scene) if storage.readable(subject) else ():
        if entry.state is not EditState.DETACHED:
            record = entry.record
            yield from (record.frame, record.result["land_frame"], record.result["end_frame"])
            yield from (contact.frame for contact in record.contacts)


def _with_helpers(obj: Object) -> list[Object]:
    """Return it and its children, with the helpers and offsets that they and its bones follow."""
    found = [obj, *obj.children_recursive]
    for each in found:
        stacks = (part.data.constraints for part in subjects_of(each) if part.data != obj)
        followed = [getattr(constraint, "target", None) for stack in stacks for constraint in stack]
        for other in (*followed, each.parent if each != obj else None):
            if other and other not in found and (is_helper(other) or is_offset(other)):
                found.append(other)
    return found


def _copy_with_children(change: Change, obj: Object, scene: Scene) -> Object:
    copies = {each: not_none(each.copy()) for each in _with_helpers(obj)}
    change.on_rollback(lambda: change.delete(*copies.values()))
    for original, copy in copies.items():
        if copy.override_library:  # it could not lose what the library gave it
            copy.make_local(clear_liboverride=True)
        link_beside(copy, original, scene)
        if copy.rigid_body:  # it would collide with its original
            remove_body(copy, scene)
        if original != obj and original.parent in copies:
            copy.parent = copies[not_none(original.parent)]
            copy.parent_type, copy.parent_bone = original.parent_type, original.parent_bone
            copy.matrix_parent_inverse = original.matrix_parent_inverse
        parts: list[Any] = [part.data for part in subjects_of(copy)]
        for part in parts:
            for key in [key for key in part.keys() if key.startswith(_OUR_PROPERTIES)]:  # noqa: SIM118
                del part[key]
        change.set_property(copy, BAKED_TAG, True)
        for user in (*copy.modifiers, *(c for part in parts for c in part.constraints)):
            for pointer in "object", "target", "pole_target", "space_object":
                if (other := getattr(user, pointer, None)) in copies:
                    setattr(user, pointer, copies[other])
    return copies[obj]


def _set_free(change: Change, obj: Object) -> None:
    """Take away all that moves the object itself. Its other animation stays, as of its bones."""
    obj.parent, obj.matrix_parent_inverse = None, Matrix.Identity(4)
    obj.delta_location = obj.delta_rotation_euler = (0, 0, 0)
    obj.delta_rotation_quaternion, obj.delta_scale = (1, 0, 0, 0), (1, 1, 1)
    if animation := obj.animation_data:
        paths = (*Subject(obj).pose_paths, "rigid_body")
        for driver in [each for each in animation.drivers if each.data_path.startswith(paths)]:
            animation.drivers.remove(driver)
        for track in list(animation.nla_tracks):
            curves = (c for strip in strips_in([track]) for c in versions.played_curves(strip))
            if any(curve.data_path.startswith(paths) for curve in curves):
                animation.nla_tracks.remove(track)
        animation.action_blend_type, animation.action_influence = "REPLACE", 1.0
        if all(curve.data_path.startswith(paths) for curve in versions.played_curves(animation)):
            animation.action = None
        else:
            change.set_throws(obj, [])  # which gives it an action of its own
            for curve in versions.played_curves(animation):
                if curve.data_path.startswith(paths):
                    versions.curve_container(animation).fcurves.remove(curve)
    obj.constraints.clear()
