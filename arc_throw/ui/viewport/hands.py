"""Find a character's hand under the pointer."""

import re

import bpy
from bpy.types import Context
from mathutils import Vector

from ...scene.data.blender_types import not_none
from ...scene.data.subjects import Subject
from ..forms.text import scale_of
from .pointing import Pointer

_HAND = re.compile(r"hand(?!le)", re.IGNORECASE)
_REACH = 18  # pixels
_SKIN = 0.15  # of the rig's size: how far below a surface a bone may lie


def hand_under(
    context: Context, pointer: Pointer, surface: Vector | None, holder: object
) -> Subject | None:
    """Return the bone, if one is named as a hand. `surface` is the first point that is hit."""
    held_by = holder.bone if isinstance(holder, Subject) else ""
    like_holder = held_by, bpy.utils.flip_name(held_by)
    visible = set(context.visible_objects)
    rigs = {
        obj if obj.pose else obj.find_armature() for obj in visible if obj.pose or obj.modifiers
    }
    found = []
    for rig in filter(None, rigs):
        for bone in (bone for bone in not_none(rig.pose).bones if _HAND.search(bone.name)):
            point = rig.matrix_world @ bone.center
            behind = 0.0 if surface is None else (point - surface).dot(pointer.direction)
            gap = pointer.pixels_from(point) / scale_of(context)
            if gap < _REACH and behind < _SKIN * max(rig.dimensions[:]):
                # A rig has several bones at each hand, of which controls may be left behind.
                rank = bone.name not in like_holder, not bone.bone.use_deform, gap
                found.append((rank, Subject(rig, bone.name)))
    return min(found, key=lambda each: each[0])[1] if found else None
