"""Hands to throw between, and measures of how smoothly Blender plays a hand-over."""

import math
from contextlib import contextmanager

import addon_utils
import bpy
import numpy as np
import pytest
from mathutils import Matrix

from . import building
from .playback import poses


def two_hands(name="Juggler", location=(0, 0, 0), rolls=(0.4, -0.4), **properties):
    """A rig with "hand.L" and "hand.R", which mirror each other but for their `rolls`."""
    rig = building.add(name, bpy.data.armatures.new(name), location, **properties)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for side, x, roll in zip("LR", (1, -1), rolls, strict=True):
        bone = rig.data.edit_bones.new(f"hand.{side}")
        bone.head, bone.tail, bone.roll = (0.25 * x, -0.3, 1.1), (0.28 * x, -0.4, 1.12), roll
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def circle(rig, last, beat=8):
    """Let the hands scoop in turn: the right one rises fastest on frames 1, 17, 33 and so on."""
    for name, x, delay in ("hand.R", -1, 0), ("hand.L", 1, beat):
        bone = rig.pose.bones[name]
        bone.rotation_mode, to_bone = "XYZ", np.array(bone.bone.matrix_local)[:3, :3].T
        angles = {f: math.pi * (f - 1 - delay) / beat for f in range(-7, last + 8, 2)}
        offsets = {f: (-0.09 * x * math.cos(a), 0, 0.11 * math.sin(a)) for f, a in angles.items()}
        building.key(bone, "location", {f: to_bone @ offset for f, offset in offsets.items()})
        building.key(
            bone, "rotation_euler", {f: (0.3 * math.sin(a), 0, 0) for f, a in angles.items()}
        )


def put_in(prop, bone, how="constraint"):
    """Let a bone carry the prop, whose own transform becomes its place in that bone."""
    if how == "constraint":
        building.constrain(prop, "CHILD_OF", bone.id_data, bone.name)
    else:
        prop.parent, prop.parent_type, prop.parent_bone = bone.id_data, "BONE", bone.name
        prop.matrix_parent_inverse = Matrix.Translation((0, -bone.length, 0))
    return prop


def grip_in(prop, hand, frame):
    return np.linalg.inv(poses(hand, [frame])[0]) @ poses(prop, [frame])[0]


def pop(prop, frame, step=1 / 32):
    """Return the jumps in the origin's velocity and in the axes' rates, per second at 24 fps."""
    far, near, now, soon, later = poses(prop, frame + step * np.arange(-2, 3))
    jump = ((4 * soon - later - 3 * now) - (3 * now - 4 * near + far)) * 24 / (2 * step)
    return float(np.linalg.norm(jump[:3, 3])), float(np.linalg.norm(jump[:3, :3], axis=0).max())


def play(rig, name):
    """Give an imported character one of its actions."""
    animation = rig.animation_data
    animation.action = next(a for a in bpy.data.actions if a.name.removesuffix("_Rig") == name)
    if hasattr(animation, "action_slot"):
        animation.action_slot = animation.action.slots[0]


@contextmanager
def rigify_bones():
    """Yield the pose bones of a generated Rigify rig."""
    if bpy.app.version < (4, 3):
        pytest.skip("After Rigify has made a rig, the 4.2 module crashes in later imports")
    addon_utils.enable("rigify", default_set=True)
    kinds = bpy.types.Operator, bpy.types.Panel
    known = {each for kind in kinds for each in kind.__subclasses__()}
    try:
        bpy.ops.object.armature_basic_human_metarig_add()
        bpy.ops.pose.rigify_generate()
        bpy.ops.object.mode_set(mode="OBJECT")
        yield bpy.data.objects["rig"].pose.bones
    finally:
        # The rig's own script registers these, and Blender would crash or hang at exit.
        for each in {each for kind in kinds for each in kind.__subclasses__()} - known:
            if each.is_registered:
                bpy.utils.unregister_class(each)
        addon_utils.disable("rigify", default_set=True)
