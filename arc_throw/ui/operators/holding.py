"""Operators that put an object in a hand, and take it out again."""

from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context

from ... import api
from ...core.errors import ThrowError
from ...scene.data.blender_types import Throwable
from ..forms.context import group_on, scene_in
from ..forms.conversion import look_up
from ..forms.properties import with_properties
from ..live.watcher import watcher
from ..sidebar.property_groups import SNAP_TIP
from .base import SUBJECT_PROPERTIES, Refusing, argument, edit_mode, is_button

_NO_HOLDER = "Pick the object or the bone that holds it"


def _no_holder(context: Context) -> str:
    return _NO_HOLDER if is_button(context) and not group_on(context.scene).holder else ""


@with_properties(
    **SUBJECT_PROPERTIES,
    holder=argument(StringProperty, "Holder", "The object that carries it"),
    holder_bone=argument(StringProperty, "Bone", "The holder's bone that carries it"),
    frame=argument(FloatProperty, "Frame", "The frame from which it is held", is_shown=True),
    snap=argument(BoolProperty, "Snap to Holder", SNAP_TIP, is_shown=True),
)
class ARC_THROW_OT_hold(Refusing):
    """Let the holder carry the object from the current frame until its next throw or hold"""

    bl_idname = "arc_throw.hold"
    bl_label = "Hold"
    bl_options = {"REGISTER", "UNDO"}
    checks = _no_holder, edit_mode

    def run(self, context: Context) -> None:
        form, subject = self.properties, self.subject(context)
        frame = form.frame if form.is_property_set("frame") else None
        made = api.hold(subject.data, self._holder(context), frame, snap=form.snap)
        form.frame = made.frame  # for Adjust Last Operation
        watcher.note_changed([subject.owner])
        for warning in made.warnings:
            self.say("WARNING", warning)

    def _holder(self, context: Context) -> Throwable:
        name, bone = self.properties.holder, self.properties.holder_bone
        if not name:
            raise ThrowError(f"{_NO_HOLDER}.")
        holder = look_up(scene_in(context).objects, name, "object")
        if bone and holder.pose is None:
            raise ThrowError(f'"{name}" is not an armature, so it has no bones.')
        return look_up(holder.pose.bones, bone, "bone") if bone and holder.pose else holder


@with_properties(
    **SUBJECT_PROPERTIES, frame=argument(FloatProperty, "Frame", "The frame on which it starts")
)
class ARC_THROW_OT_clear_hold(Refusing):
    """Delete this hold, and bring back what it replaced"""

    bl_idname = "arc_throw.clear_hold"
    bl_label = "Delete Hold"
    bl_options = {"UNDO", "INTERNAL"}
    checks = (edit_mode,)

    def run(self, context: Context) -> None:
        subject = self.subject(context)
        api.clear_hold(subject.data, self.properties.frame)
        watcher.note_changed([subject.owner])
