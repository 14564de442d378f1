"""Operators on stored throws: to update, clear, forget, edit, mark and bake them."""

from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context, Event

from ... import api
from ...core.errors import ThrowError
from ...core.notes import figure
from ...core.settings.ending_kinds import ending_kind
from ..forms import conversion
from ..forms.arguments import exists
from ..forms.context import Form, group_on, scene_in
from ..forms.properties import with_properties
from ..live import aims, handlers, pending_edits
from ..live.auto_update import key_picked_throw
from ..live.session import session
from ..live.tracking import is_held
from ..live.user.progress import showing_progress
from ..live.watcher import watcher
from . import base
from .base import SUBJECT_PROPERTIES, OnPanel, Refusing, Status, argument, edit_mode, no_object
from .throwing import confirm_overwrite, report_warnings

_ONE_THROW = argument(
    FloatProperty, "Release Frame", "The release frame of one throw; all of them unless given"
)


def _given_frame(form: Form) -> float | None:
    return float(form.frame) if form.is_property_set("frame") else None


def _not_thrown(context: Context) -> str:
    if not base.is_button(context):
        return ""
    has_throws = session.focus and session.is_sound() and api.has_throws(session.focus.subject.data)
    return "" if has_throws else "It has not been thrown"


def _no_flight(context: Context) -> str:
    preview = session.preview
    return preview.refusal if base.is_button(context) and preview and not preview.flight else ""


class _OnStored(Refusing):
    bl_options = {"REGISTER", "UNDO"}
    checks = _not_thrown, edit_mode


@with_properties(
    **SUBJECT_PROPERTIES,
    all=argument(BoolProperty, "All", "Update every throw in the scene", is_shown=True),
    overwrite=argument(
        BoolProperty, "Overwrite", "Also replace keys that were edited by hand", is_shown=True
    ),
)
class ARC_THROW_OT_update(_OnStored):
    """Solve the object's throws, or its whole volley, again for the scene as it is now"""

    bl_idname = "arc_throw.update"
    bl_label = "Update Throws"

    @classmethod
    def description(cls, _context: Context, properties: Form) -> str:
        for_all = "Solve all the throws in the scene again, but for those edited by hand"
        return for_all if properties.all else ""

    def run(self, context: Context) -> None:
        thing = None if self.properties.all else self.subject(context).data
        with showing_progress(context) as progress:
            results = api.update(thing, overwrite=self.properties.overwrite, progress=progress)
        if not results and not (thing and api.has_throws(thing)):
            self.report({"INFO"}, "There are no throws to update")
        report_warnings(self, results)


@with_properties(**SUBJECT_PROPERTIES, frame=_ONE_THROW)
class ARC_THROW_OT_clear(_OnStored):
    """Remove its throws and holds, or its whole volley, and bring back what they replaced"""

    bl_idname = "arc_throw.clear"
    bl_label = "Clear Throws"

    @classmethod
    def description(cls, _context: Context, properties: Form) -> str:
        for_one = "Delete this throw, and bring back what it replaced"
        return for_one if properties.is_property_set("frame") else ""

    def run(self, context: Context) -> None:
        subject, focus = self.subject(context), session.focus
        is_shown = focus and session.is_sound() and focus.subject == subject
        with showing_progress(context) as progress:
            api.clear(subject.data, _given_frame(self.properties), progress=progress)
        if is_shown and session.picked:
            group_on(context.scene).mode = session.mode(context)
        if is_shown and session.picked and exists(subject):
            aims.keep_for_next(context, session.picked, is_held(subject))
            pending_edits.discard(context)


@with_properties(**SUBJECT_PROPERTIES, frame=_ONE_THROW)
class ARC_THROW_OT_forget(_OnStored):
    """Keep the keys as your own animation. Arc Throw will no longer update or clear them"""

    bl_idname = "arc_throw.forget"
    bl_label = "Keep Keys"

    def run(self, context: Context) -> None:
        subject = self.subject(context)
        api.forget(subject.data, _given_frame(self.properties))
        watcher.note_changed([subject.owner])  # nothing moves, so Blender reports nothing


@with_properties(
    frame=argument(FloatProperty, "Release Frame", "The throw to edit; a new one unless given")
)
class ARC_THROW_OT_edit(OnPanel):
    """Set up another throw of this object, from the current frame"""

    bl_idname = "arc_throw.edit"
    bl_label = "New Throw"
    bl_options = {"INTERNAL"}
    checks = no_object, edit_mode

    @classmethod
    def description(cls, _context: Context, properties: Form) -> str:
        return "Go back to the keyed throw" if properties.is_property_set("frame") else ""

    def run(self, context: Context) -> None:
        frame, settings = _given_frame(self.properties), group_on(context.scene).settings
        last = session.focus.throws[-1].args if session.focus and session.focus.throws else None
        is_caught = last and ending_kind(last.given.get("ending")).follows_target
        if frame is None and last and is_caught and conversion.read(settings).place == last.place:
            conversion.fill(settings, {"target": None})  # which has it now
        session.pick(frame)
        handlers.refresh(context, budget=0.0)


class ARC_THROW_OT_apply(OnPanel):
    """Key this throw again, with the settings shown and the scene as it is now"""

    bl_idname = "arc_throw.apply"
    bl_label = "Update Throw"
    bl_options = {"UNDO", "INTERNAL"}
    checks = base.no_target, _no_flight, no_object, edit_mode

    def invoke(self, context: Context, event: Event) -> Status:
        if (picked := session.picked) and picked.has_edits():
            return confirm_overwrite(self, context, event, picked.stored.volley_frame)
        return self.execute(context)

    def run(self, context: Context) -> None:
        if session.picked is None:
            raise ThrowError(
                f'No throw of "{base.thrown().name}" is picked; use Throw to make one.'
            )
        key_picked_throw(context, overwrite=True)


@with_properties(**SUBJECT_PROPERTIES)
class ARC_THROW_OT_add_markers(Refusing):
    """Put a timeline marker on each frame where the thrown object hits something"""

    bl_idname = "arc_throw.add_markers"
    bl_label = "Add Markers"
    bl_options = {"UNDO"}
    checks = (edit_mode,)

    def run(self, context: Context) -> None:
        count = len(api.add_markers(self.subject(context).data))
        self.report({"INFO"}, f"Frames marked: {count}" if count else "It hits nothing")


@with_properties(**SUBJECT_PROPERTIES)
class ARC_THROW_OT_bake(Refusing):
    """Make an unparented copy that moves the same by plain keys, for export to glTF or FBX"""

    bl_idname = "arc_throw.bake"
    bl_label = "Bake a Copy"
    bl_options = {"UNDO"}
    checks = (edit_mode,)

    def run(self, context: Context) -> None:
        baked, scene = api.bake(self.subject(context).data), scene_in(context)
        frames = f"{figure(scene.frame_start)} to {figure(scene.frame_end)}"
        self.report({"INFO"}, f'Made "{baked.name}", with keys for frames {frames}')
