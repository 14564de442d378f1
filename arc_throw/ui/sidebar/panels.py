"""The sidebar's panel and its sub-panels. They only show what the session has worked out."""

from bpy.types import Context, Panel, UILayout, UIList

from ...core.settings.declarations import Section
from ...scene.data.blender_types import not_none
from ...scene.data.subjects import Subject
from ..forms import units
from ..forms.context import Form, Icon, group_on, scene_in
from ..forms.text import paragraph
from ..live import activity, handlers, selection
from ..live.previews import SEARCHING
from ..live.session import IN_PANEL, MOST_SHOWN, NO_TARGET, session
from ..live.tracking import Tracked
from ..live.watcher import watcher
from . import fields, preset_menu, readout

_IN_VOLLEY = "Part of a volley. To change its settings, clear it and throw it again."
_DROP_ADDS = "Drop also keeps the speed and the spin that it has, and lets it come to rest."


def _settings_column(layout: UILayout) -> UILayout:
    """Return a place for settings, which is locked for a throw that shares them with a volley."""
    column = layout.column()
    column.enabled = not session.is_in_volley
    return column


def _draw_fields(layout: UILayout, context: Context, section: Section) -> None:
    fields.draw(_settings_column(layout), context, session.form(context), section)


def _focus(context: Context) -> Tracked | None:
    is_current = context.mode in activity.MODES and watcher.is_for(scene_in(context))
    return session.focus if is_current and session.is_sound() else None


def _short_name(subject: Subject | None) -> str:
    return subject.bone or subject.name if subject else ""


def _button(layout: UILayout, name: str, text: str) -> Form:
    return not_none(layout.operator(f"arc_throw.{name}", text=text))


def _focus_button(layout: UILayout, context: Context, name: str, text: str) -> Form:
    """Add a button for the panel's object, which is not the active one while its target is."""
    properties = _button(layout, name, text)
    if session.focus and (subject := session.focus.subject) != selection.active(context):
        properties.object, properties.bone = subject.owner.name, subject.bone
    return properties


class _InSidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = activity.TAB

    def begin(self, context: Context) -> UILayout:
        layout = fields.split(self.layout)
        layout.context_pointer_set(IN_PANEL, context.scene)
        return layout


class ARC_THROW_PT_main(_InSidebar):
    bl_label = "Arc Throw"

    def draw(self, context: Context) -> None:
        layout, focus = self.begin(context), _focus(context)
        if context.mode not in activity.MODES:
            paragraph(layout, context, "Switch to Object Mode or Pose Mode to throw.", "INFO")
            return
        if not session.wants_trials and not activity.is_playing(context):
            handlers.wake()  # the tab has just been opened, which Blender does not report
        if focus is None:
            paragraph(layout, context, "Select the object or the pose bone to throw.", "INFO")
            return
        form, subject = session.form(context), focus.subject
        icon: Icon = "BONE_DATA" if subject.bone else "OBJECT_DATA"
        layout.label(text=_short_name(subject), icon=icon, translate=False)
        if focus.problem:
            paragraph(layout, context, focus.problem, "ERROR", is_error=True)
            _focus_button(layout, context, "forget", "Forget")
            return
        if session.is_in_volley:
            paragraph(layout, context, _IN_VOLLEY, "LOCKED")
        settings = _settings_column(layout)
        preset_menu.draw(settings, form)
        column = settings.column()
        target = column.column()
        target.active = not session.args(context).is_let_go
        second = session.second if target.active else None
        fields.place(target, context, form, "target", _short_name(second))
        row = column.row(align=True)
        row.operator("arc_throw.pick_target", icon="EYEDROPPER")
        row.operator("arc_throw.add_target", icon="CURSOR")
        settings.separator(factor=0.3)
        fields.draw(settings, context, form, Section.MAIN)
        layout.separator(factor=0.3)
        self._draw_buttons(layout, context, focus)
        self._draw_outcome(layout.box(), context)

    def _draw_buttons(self, layout: UILayout, context: Context, focus: Tracked) -> None:
        row = layout.split(factor=0.5 if session.is_in_volley else 0.66, align=True)
        row.scale_y = 1.4
        if session.is_in_volley:
            _focus_button(row, context, "update", "Update Volley")
            _focus_button(row, context, "clear", "Clear Volley")
            return
        if session.picked:
            text = "Overwrite Keys" if session.picked.stored.edited else "Update Throw"
            _button(row, "apply", text)
        else:
            count = session.companions + 1
            many = "Throw Selected" if count >= MOST_SHOWN else f"Throw {count} Objects"
            throw = _focus_button(row, context, "throw", many if count > 1 else "Throw")
            throw.use_panel, throw.use_selected = True, count > 1
        _focus_button(row, context, "clear", "Clear All" if len(focus.throws) > 1 else "Clear")

    def _draw_outcome(self, box: UILayout, context: Context) -> None:
        preview, picked = session.preview, session.picked
        readout.figures(box, context, preview)
        if preview:
            readout.messages(box, context, preview, picked)
            if preview.obstacles and not preview.args.is_let_go:
                box.operator("arc_throw.clear_obstacles", icon="EMPTY_SINGLE_ARROW")
            if preview.awaits_landing:
                box.label(text=SEARCHING, icon="TIME")
            elif preview.has_takes and not session.is_in_volley:
                box.operator("arc_throw.next_take", icon="FILE_REFRESH")
        elif not session.args(context).is_complete:
            paragraph(box, context, f"{NO_TARGET}.", "INFO")
        if session.offers_drop(context):
            if preview:  # which is of Throw
                paragraph(box, context, _DROP_ADDS, "INFO")
            drop = _focus_button(box, context, "drop", "Drop")
            drop.use_panel = drop.use_selected = True


class _SubPanel(_InSidebar):
    bl_parent_id = ARC_THROW_PT_main.__name__
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        focus = _focus(context)
        return focus is not None and not focus.problem


class ARC_THROW_UL_throws(UIList):
    def draw_item(  # type: ignore[override]
        self,
        _context: Context,
        layout: UILayout,
        _data: object,
        _item: object,
        _icon: int,
        _active_data: object,
        _active_property: str,
        index: int,
    ) -> None:
        throws = session.focus.throws if session.focus else []
        if index >= len(throws):
            return
        listed = throws[index]
        place = listed.args.place
        name = _short_name(place) if isinstance(place, Subject) else "Point" if place else "?"
        name = "No Target" if listed.stored.is_let_go else name
        word, icon, _sentence = readout.mark_of(listed)
        release = units.frame(listed.stored.frame)
        layout.label(text=f"{release} \N{RIGHTWARDS ARROW} {name}", icon=icon)
        if word:
            mark = layout.row()
            mark.alignment = "RIGHT"
            mark.label(text=word)

    def draw_filter(self, _context: Context | None, layout: UILayout) -> None:
        layout.label(text="In order of release")


class ARC_THROW_PT_throws(_SubPanel):
    bl_label = "Throws"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        focus = _focus(context)
        return focus is not None and bool(focus.throws)

    def draw(self, context: Context) -> None:
        layout, picked = self.begin(context), session.picked
        state = group_on(context.window_manager)
        layout.template_list(ARC_THROW_UL_throws.__name__, "", state, "rows", state, "row", rows=2)
        row = layout.row(align=True)
        if picked:
            _button(row, "edit", "New")
            _focus_button(row, context, "clear", "Delete").frame = picked.stored.frame
            _focus_button(row, context, "forget", "Forget").frame = picked.stored.frame
            _word, icon, sentence = readout.mark_of(picked)
            if sentence:
                paragraph(layout, context, sentence, icon)
        else:
            _button(row, "edit", "Cancel New Throw").frame = scene_in(context).frame_current
        row = layout.row(align=True)
        _focus_button(row, context, "update", "Update")
        _button(row, "update", "Update All").all = True
        if session.focus and any(each.stored.result.contacts for each in session.focus.throws):
            _focus_button(layout, context, "add_markers", "Add Markers")
        layout.use_property_split = False
        layout.prop(group_on(context.scene), "auto_update")


class ARC_THROW_PT_release(_SubPanel):
    bl_label = "Release"

    def draw(self, context: Context) -> None:
        layout = self.begin(context)
        _draw_fields(layout, context, Section.RELEASE)
        readout.hand(layout.box(), context, session.preview)
        layout.operator("arc_throw.find_release_frame", icon="VIEWZOOM")


def _section_panel(section: Section) -> type:
    def draw(self: _SubPanel, context: Context) -> None:
        _draw_fields(self.begin(context), context, section)

    members = {"bl_label": section.name.title(), "draw": draw}
    return type(f"ARC_THROW_PT_{section.name.lower()}", (_SubPanel,), members)


class ARC_THROW_PT_volley(_SubPanel):
    bl_label = "Volley"

    def draw(self, context: Context) -> None:
        layout, form = self.begin(context), group_on(context.scene).volley
        if session.picked and session.picked.stored.volley is not None:
            readout.volley(layout.box(), context, session.picked.stored.volley)
            return
        row = fields.labelled(layout, "Objects")
        row.active = not form.use_copies
        row.prop(form, "collection", text="", placeholder="Selected")
        fields.draw(layout, context, form, Section.VOLLEY)
        row = layout.row()
        row.scale_y = 1.4
        if form.use_copies:
            _focus_button(row, context, "volley", f"Throw {form.copies:,} Copies").use_panel = True
        else:
            _button(row, "volley", "Throw Volley").use_panel = True


class ARC_THROW_PT_preview(_SubPanel):
    bl_label = "Preview"

    def draw_header(self, context: Context) -> None:
        not_none(self.layout).prop(group_on(context.scene), "show_preview", text="")

    def draw(self, context: Context) -> None:
        layout, options = self.begin(context), group_on(context.scene)
        column = layout.column()
        column.active = options.show_preview
        fields.labelled(column, "Ghosts").prop(options, "ghosts", text="")
        fields.labelled(column, "Show").prop(options, "show_handles")
        fields.labelled(layout, "Check").prop(options, "check_clearance")
        _draw_fields(layout, context, Section.PREVIEW)


CLASSES = (
    ARC_THROW_UL_throws,
    ARC_THROW_PT_main,
    ARC_THROW_PT_throws,
    ARC_THROW_PT_release,
    *map(_section_panel, fields.PLAIN_SECTIONS),
    ARC_THROW_PT_volley,
    ARC_THROW_PT_preview,
)
