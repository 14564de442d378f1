"""Update, clear, forget and edit stored throws."""

from typing import Any

import bpy
from bpy import props

from ... import api
from ...core.errors import ThrowError
from ..forms.properties import with_properties
from ..live import handlers
from ..live.auto_update import key_picked_throw
from ..live.progress import showing_progress
from ..live.session import IN_PANEL, NO_TARGET, session
from .base import UNSEEN, OnPanel, Refusing, Status, subject_of, subject_properties, thrown
from .throwing import confirm_overwrite, report_results


def _frame_property() -> Any:
    about = "The release frame of one throw; all of them unless given"
    return props.FloatProperty(name="Release Frame", description=about, options=UNSEEN)


def _given_frame(operator: Any) -> float | None:
    return float(operator.frame) if operator.properties.is_property_set("frame") else None


class _OnStored(Refusing):
    bl_options: set[Any] = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        focus = session.focus
        if getattr(context, IN_PANEL, None) and not (focus and (focus.throws or focus.problem)):
            return "It has not been thrown"
        return super().obstacle(context)


@with_properties(
    **subject_properties(),
    all=props.BoolProperty(
        name="All", description="Update every throw in the scene", options={"SKIP_SAVE"}
    ),
    overwrite=props.BoolProperty(
        name="Overwrite",
        description="Also replace keys that were edited by hand",
        options={"SKIP_SAVE"},
    ),
)
class ARC_THROW_OT_update(_OnStored, bpy.types.Operator):
    """Solve the object's throws, or its whole volley, again for the scene as it is now"""

    bl_idname = "arc_throw.update"
    bl_label = "Update Throws"

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        if properties.all:
            return "Solve all the throws in the scene again, but for those edited by hand"
        return ""

    def run(self: Any, context: Any) -> None:
        thing = None if self.all else subject_of(self, context).data
        with showing_progress(context) as progress:
            results = api.update(thing, overwrite=self.overwrite, progress=progress)
        if not results:
            self.report({"INFO"}, "There are no throws to update")
        report_results(self, results)


@with_properties(**subject_properties(), frame=_frame_property())
class ARC_THROW_OT_clear(_OnStored, bpy.types.Operator):
    """Remove the object's throws, or its whole volley, and bring back what they replaced"""

    bl_idname = "arc_throw.clear"
    bl_label = "Clear Throws"

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        if properties.is_property_set("frame"):
            return "Delete this throw, and bring back what it replaced"
        return ""

    def run(self, context: Any) -> None:
        with showing_progress(context) as progress:
            api.clear(subject_of(self, context).data, _given_frame(self), progress=progress)


@with_properties(**subject_properties(), frame=_frame_property())
class ARC_THROW_OT_forget(_OnStored, bpy.types.Operator):
    """Keep the keys as your own animation. Arc Throw will no longer update or clear them"""

    bl_idname = "arc_throw.forget"
    bl_label = "Forget Throws"

    def run(self, context: Any) -> None:
        subject = subject_of(self, context)
        api.forget(subject.data, _given_frame(self))
        session.note_changed([subject.owner])  # nothing moves, so Blender reports nothing


@with_properties(
    frame=props.FloatProperty(
        name="Release Frame",
        description="The throw to edit; a new one unless given",
        options=UNSEEN,
    )
)
class ARC_THROW_OT_edit(OnPanel, bpy.types.Operator):
    """Set up another throw of this object, from the current frame"""

    bl_idname = "arc_throw.edit"
    bl_label = "New Throw"
    bl_options = {"INTERNAL"}

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return "Go back to the keyed throw" if properties.is_property_set("frame") else ""

    def run(self, context: Any) -> None:
        session.pick(_given_frame(self))
        handlers.refresh(context, budget=0.0)


class ARC_THROW_OT_apply(OnPanel, bpy.types.Operator):
    """Key this throw again, with the settings above and the scene as it is now"""

    bl_idname = "arc_throw.apply"
    bl_label = "Update Throw"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if getattr(context, IN_PANEL, None):
            if session.aim(context).place is None:
                return NO_TARGET
            if session.preview and session.preview.flight is None:
                return session.preview.refusal.removesuffix(".")
        return super().obstacle(context)

    def invoke(self, context: Any, event: Any) -> Status:
        if session.picked and session.picked.stored.edited:
            return confirm_overwrite(self, context, event, session.picked.stored.frame)
        return self.execute(context)

    def run(self, context: Any) -> None:
        if session.picked is None:
            raise ThrowError(f'No throw of "{thrown().name}" is picked; use Throw to make one.')
        key_picked_throw(context)


CLASSES = (
    ARC_THROW_OT_update,
    ARC_THROW_OT_clear,
    ARC_THROW_OT_forget,
    ARC_THROW_OT_edit,
    ARC_THROW_OT_apply,
)
