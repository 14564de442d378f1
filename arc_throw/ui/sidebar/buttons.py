"""The buttons that act on the panel's throw."""

from bpy.types import Context, Menu, UILayout

from ... import api
from ...scene.data.blender_types import not_none
from ..forms import modes
from ..forms.context import Form, Icon, scene_in
from ..live.focus import chooser
from ..live.listed import Listed
from ..live.session import IN_PANEL, MOST_SHOWN, session
from ..live.tracking import Tracked
from ..live.user import selection


def button(layout: UILayout, name: str, text: str, icon: Icon = "NONE") -> Form:
    return not_none(layout.operator(f"arc_throw.{name}", text=text, icon=icon))


def focus_button(
    layout: UILayout, context: Context, name: str, text: str, icon: Icon = "NONE"
) -> Form:
    """Add a button for the panel's object, which need not be the active one."""
    properties = button(layout, name, text, icon)
    if session.focus and (subject := session.focus.subject) != selection.active(context):
        properties.object, properties.bone = subject.owner.name, subject.bone
    return properties


def draw(layout: UILayout, context: Context, focus: Tracked) -> None:
    """Draw the next thing to do, and the way back."""
    row = layout.split(factor=0.66, align=True)
    row.scale_y = 1.4
    if session.picked:
        _draw_update(row, context, focus, session.picked)
    elif session.mode(context) != modes.SINGLE:
        _draw_throw_many(row, context)
    else:
        count = session.companions + 1
        many = "Throw Selected" if count >= MOST_SHOWN else f"Throw {count} Objects"
        throw = focus_button(row, context, "throw", many if count > 1 else "Throw")
        throw.use_panel, throw.use_selected = True, count > 1
    if session.is_adding:
        button(row, "edit", "Cancel").frame = scene_in(context).frame_current
    else:
        focus_button(row, context, "clear", "Clear")


def _draw_throw_many(row: UILayout, context: Context) -> None:
    form = session.volley_form(context)
    name, text = "volley", f"Throw {form.copies:,} Copies" if form.use_copies else "Throw Volley"
    if session.form(context).is_burst:
        name, text = "burst", "Burst"
    is_of_one = form.use_copies and not form.collection
    made = focus_button(row, context, name, text) if is_of_one else button(row, name, text)
    made.use_panel = True


def _draw_update(row: UILayout, context: Context, focus: Tracked, picked: Listed) -> None:
    if picked.stored.edited:
        button(row, "apply", "Overwrite Keys")
    elif session.is_edited(context):
        button(row, "apply", "Update")
    elif any(
        listed.is_stale and not listed.is_guarded for listed in focus.throws
    ) or api.is_instancer(focus.subject.owner):
        focus_button(row, context, "update", "Update")
    else:
        button(row, "edit", "New Throw")


class ARC_THROW_MT_more(Menu):
    """More to do with this object's throws"""

    bl_label = "More"

    def draw(self, context: Context) -> None:  # type: ignore[override]
        layout, picked = not_none(self.layout), session.picked
        layout.context_pointer_set(IN_PANEL, context.scene)
        keyed = layout.column()
        keyed.enabled = picked is not None
        button(keyed, "edit", "New Throw", "ADD")
        delete = focus_button(keyed, context, "clear", "Delete This Throw", "REMOVE")
        keep = focus_button(keyed, context, "forget", "Keep Keys", "KEYFRAME_HLT")
        if picked:
            delete.frame = keep.frame = picked.stored.frame
        focus_button(keyed, context, "add_markers", "Add Markers", "MARKER_HLT")
        layout.separator()
        focus_button(layout, context, "bake", "Bake a Copy", "DUPLICATE")
        layout.separator()
        button(layout, "pin", "Unpin" if chooser.is_pinned else "Pin", "PINNED")
