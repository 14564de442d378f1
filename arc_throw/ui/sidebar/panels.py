"""The sidebar's panel and its sub-panels. They only show what the session has worked out."""

from typing import Any

import bpy

from ...scene.data.subjects import Subject
from ..forms import units
from ..forms.text import paragraph
from ..live import activity, handlers, selection
from ..live.session import IN_PANEL, MOST_SHOWN, NO_TARGET, session
from ..live.tracking import Tracked
from . import fields, preset_menu, readout, volley_form

_IN_VOLLEY = "Part of a volley. To change its settings, clear it and throw it again."


def _settings_column(layout: Any) -> Any:
    """Return a place for settings, which is locked for a throw that shares them with a volley."""
    column = layout.column()
    column.enabled = not session.is_in_volley
    return column


def _focus(context: Any) -> Tracked | None:
    is_current = context.mode in activity.MODES and session.is_for(context.scene)
    return session.focus if is_current and session.is_sound() else None


def _button(layout: Any, context: Any, name: str, **options: Any) -> Any:
    """Add a button for the panel's object, which is not the active one while its target is."""
    properties = layout.operator(f"arc_throw.{name}", **options)
    if session.focus and session.focus.subject != selection.active(context):
        properties.object, properties.bone = (
            session.focus.subject.owner.name,
            session.focus.subject.bone,
        )
    return properties


class _InSidebar:
    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = activity.TAB

    def begin(self: Any, context: Any) -> Any:
        self.layout.context_pointer_set(IN_PANEL, context.scene)
        return fields.split(self.layout)


class ARC_THROW_PT_main(_InSidebar, bpy.types.Panel):
    bl_label = "Arc Throw"

    def draw(self, context: Any) -> None:
        layout, focus = self.begin(context), _focus(context)
        if context.mode not in activity.MODES:
            paragraph(layout, context, "Switch to Object Mode or Pose Mode to throw.", "INFO")
            return
        if not session.wants_trials and not activity.is_playing(context):
            handlers.wake()  # the tab has just been opened, which no handler hears of
        if focus is None:
            paragraph(layout, context, "Select the object or the pose bone to throw.", "INFO")
            return
        form, subject = session.form(context), focus.subject
        layout.label(
            text=subject.bone or subject.name,
            icon="BONE_DATA" if subject.bone else "OBJECT_DATA",
            translate=False,
        )
        if focus.problem:
            paragraph(layout, context, focus.problem, "ERROR", is_error=True)
            _button(layout, context, "forget", text="Forget")
            return
        if session.is_in_volley:
            paragraph(layout, context, _IN_VOLLEY, "LOCKED")
        settings = _settings_column(layout)
        preset_menu.draw(settings, form)
        column = settings.column()
        second = session.second
        fields.place(column, context, form, "target", second.bone or second.name if second else "")
        row = column.row(align=True)
        row.operator("arc_throw.pick_target", icon="EYEDROPPER")
        row.operator("arc_throw.add_target", icon="CURSOR")
        settings.separator(factor=0.3)
        fields.draw(settings, context, form, fields.MAIN)
        layout.separator(factor=0.3)
        self._draw_buttons(layout, context, focus)
        self._draw_outcome(layout.box(), context)

    def _draw_buttons(self, layout: Any, context: Any, focus: Tracked) -> None:
        row = layout.split(factor=0.5 if session.is_in_volley else 0.66, align=True)
        row.scale_y = 1.4
        if session.is_in_volley:
            _button(row, context, "update", text="Update Volley")
            _button(row, context, "clear", text="Clear Volley")
            return
        if session.picked:
            text = "Overwrite Keys" if session.picked.stored.edited else "Update Throw"
            row.operator("arc_throw.apply", text=text)
        else:
            count = session.companions + 1
            many = "Throw Selected" if count >= MOST_SHOWN else f"Throw {count} Objects"
            throw = _button(row, context, "throw", text=many if count > 1 else "Throw")
            throw.use_panel, throw.use_selected = True, count > 1
        _button(row, context, "clear", text="Clear All" if len(focus.throws) > 1 else "Clear")

    def _draw_outcome(self, box: Any, context: Any) -> None:
        preview, picked = session.preview, session.picked
        readout.figures(box, context, preview)
        if preview:
            readout.messages(box, context, preview, picked)
            if preview.obstacles:
                box.operator("arc_throw.clear_obstacles", icon="EMPTY_SINGLE_ARROW")
        elif session.aim(context).place is None:
            paragraph(box, context, f"{NO_TARGET}.", "INFO")


class _SubPanel(_InSidebar):
    bl_parent_id = ARC_THROW_PT_main.__name__
    bl_options: set[Any] = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        focus = _focus(context)
        return focus is not None and not focus.problem


class ARC_THROW_UL_throws(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        _context: Any,
        layout: Any,
        _data: Any,
        _item: Any,
        _icon: Any,
        _active_data: Any,
        _active_property: Any,
        index: int,
    ) -> None:
        throws = session.focus.throws if session.focus else []
        if index >= len(throws):
            return
        listed = throws[index]
        place = listed.aim.place
        name = (
            (place.bone or place.name) if isinstance(place, Subject) else "Point" if place else "?"
        )
        word, icon, _sentence = readout.mark_of(listed)
        layout.label(
            text=f"{units.frame(listed.stored.frame)} \N{RIGHTWARDS ARROW} {name}", icon=icon
        )
        if word:
            mark = layout.row()
            mark.alignment = "RIGHT"
            mark.label(text=word)

    def draw_filter(self, _context: Any, layout: Any) -> None:
        layout.label(text="In order of release")


class ARC_THROW_PT_throws(_SubPanel, bpy.types.Panel):
    bl_label = "Throws"
    bl_options = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        focus = _focus(context)
        return focus is not None and bool(focus.throws)

    def draw(self, context: Any) -> None:
        layout, picked = self.begin(context), session.picked
        state = context.window_manager.arc_throw
        layout.template_list(ARC_THROW_UL_throws.__name__, "", state, "rows", state, "row", rows=2)
        row = layout.row(align=True)
        if picked:
            row.operator("arc_throw.edit", text="New")
            _button(row, context, "clear", text="Delete").frame = picked.stored.frame
            _button(row, context, "forget", text="Forget").frame = picked.stored.frame
            _word, icon, sentence = readout.mark_of(picked)
            if sentence:
                paragraph(layout, context, sentence, icon)
        else:
            back = row.operator("arc_throw.edit", text="Cancel New Throw")
            back.frame = context.scene.frame_current
        row = layout.row(align=True)
        _button(row, context, "update", text="Update")
        row.operator("arc_throw.update", text="Update All").all = True
        layout.use_property_split = False
        layout.prop(context.scene.arc_throw, "auto_update")


class ARC_THROW_PT_release(_SubPanel, bpy.types.Panel):
    bl_label = "Release"

    def draw(self, context: Any) -> None:
        layout = self.begin(context)
        fields.draw(_settings_column(layout), context, session.form(context), ["frame"])
        readout.hand(layout.box(), context, session.preview)
        layout.operator("arc_throw.find_release_frame", icon="VIEWZOOM")


def _section(title: str) -> type:
    def draw(self: Any, context: Any) -> None:
        column = _settings_column(self.begin(context))
        fields.draw(column, context, session.form(context), fields.SECTIONS[title])

    bases = (_SubPanel, bpy.types.Panel)
    return type(f"ARC_THROW_PT_{title.lower()}", bases, {"bl_label": title, "draw": draw})


class ARC_THROW_PT_volley(_SubPanel, bpy.types.Panel):
    bl_label = "Volley"

    def draw(self, context: Any) -> None:
        layout, form = self.begin(context), context.scene.arc_throw.volley
        if session.picked and session.picked.stored.volley is not None:
            readout.volley(layout.box(), context, session.picked.stored.volley)
            return
        row = fields.labelled(layout, "Objects")
        row.active = not form.use_copies
        row.prop(form, "collection", text="", placeholder="Selected")
        volley_form.draw(layout, form)
        row = layout.row()
        row.scale_y = 1.4
        if form.use_copies:
            _button(row, context, "volley", text=f"Throw {form.copies:,} Copies").use_panel = True
        else:
            row.operator("arc_throw.volley").use_panel = True


class ARC_THROW_PT_preview(_SubPanel, bpy.types.Panel):
    bl_label = "Preview"

    def draw_header(self: Any, context: Any) -> None:
        self.layout.prop(context.scene.arc_throw, "show_preview", text="")

    def draw(self, context: Any) -> None:
        layout, options = self.begin(context), context.scene.arc_throw
        column = layout.column()
        column.active = options.show_preview
        fields.labelled(column, "Ghosts").prop(options, "ghosts", text="")
        fields.labelled(column, "Show").prop(options, "show_handles")
        fields.labelled(layout, "Check").prop(options, "check_clearance")
        fields.draw(_settings_column(layout), context, session.form(context), ["colliders"])


CLASSES = (
    ARC_THROW_UL_throws,
    ARC_THROW_PT_main,
    ARC_THROW_PT_throws,
    ARC_THROW_PT_release,
    *map(_section, fields.SECTIONS),
    ARC_THROW_PT_volley,
    ARC_THROW_PT_preview,
)
