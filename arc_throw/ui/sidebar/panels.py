"""The sidebar's panel. It only shows what the session has worked out.

Whatever comes and goes by itself is at the bottom, so that no field moves under the pointer.
"""

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from ...scene.data.subjects import Subject
from ..forms import modes
from ..forms.context import Icon, group_on, scene_in
from ..forms.text import paragraph
from ..forms.wording import for_sidebar
from ..live import handlers
from ..live.focus import chooser
from ..live.session import IN_PANEL, session
from ..live.tracking import Tracked
from ..live.user import activity, selection
from ..live.watcher import watcher
from . import buttons, fields, messages, pages, preset_menu, readout

_MESSAGE_LINES = 14  # with no page open


def _short_name(subject: Subject | None) -> str:
    return subject.short_name if subject else ""


class ARC_THROW_PT_main(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = activity.TAB
    bl_label = "Arc Throw"

    def draw(self, context: Context) -> None:
        layout = fields.split(self.layout)
        layout.context_pointer_set(IN_PANEL, context.scene)
        if context.mode not in activity.MODES:
            paragraph(layout, context, "Switch to Object Mode or Pose Mode to throw.", "INFO")
            return
        if not session.wants_trials and not activity.is_playing(context):
            handlers.wake()  # the tab has just been opened, which Blender does not report
        focus = session.focus if watcher.is_for(scene_in(context)) and session.is_sound() else None
        if focus is None:
            paragraph(layout, context, "Select the object or the pose bone to throw.", "INFO")
            if session.listing:
                pages.draw_scene(layout.column(), context)
            return
        _draw_title(layout, focus.subject)
        if focus.problem:
            paragraph(layout, context, for_sidebar(focus.problem), "ERROR", is_error=True)
            buttons.focus_button(layout, context, "forget", "Keep Keys")
            return
        _draw_aim(layout.column(), context)
        buttons.draw(layout, context, focus)
        if len(focus.throws) > 1 and (session.picked or session.mode(context) == modes.SINGLE):
            state = group_on(context.window_manager)
            name = ARC_THROW_UL_throws.__name__
            layout.template_list(name, "", state, "rows", state, "row", rows=2, maxrows=2)
        pages.draw(layout, context)
        _draw_outcome(layout, context, focus)


def _draw_title(layout: UILayout, subject: Subject) -> None:
    row = layout.row(align=True)
    icon: Icon = "BONE_DATA" if subject.bone else "OBJECT_DATA"
    row.label(text=_short_name(subject), icon=icon, translate=False)
    if chooser.is_pinned:
        row.operator("arc_throw.pin", text="", icon="PINNED", depress=True)
    row.menu(buttons.ARC_THROW_MT_more.__name__, text="", icon="DOWNARROW_HLT")


def _draw_aim(column: UILayout, context: Context) -> None:
    form = session.form(context)
    preset_menu.draw(column, form)
    target = column.column()
    target.active = not session.args(context).is_let_go
    second = session.second if target.active else None
    fields.place(target, context, form, "target", _short_name(second))
    row = column.row(align=True)
    noun = "" if fields.is_narrow(context) else " Center" if form.is_burst else " Target"
    buttons.button(row, "pick_target", f"Pick{noun}", "EYEDROPPER")
    buttons.button(row, "add_target", f"Add{noun}", "CURSOR")
    column.separator(factor=0.3)
    fields.draw_main(column, context, form)


def _draw_outcome(layout: UILayout, context: Context, focus: Tracked) -> None:
    page = group_on(context.window_manager).page
    if not (page or session.form(context).is_burst):  # one piece's figures say little
        readout.figures(layout, context, session.preview)
    has_takes = session.preview and session.preview.has_takes
    if has_takes and page in ("", "ENDING"):
        layout.operator("arc_throw.next_take", icon="FILE_REFRESH")
    messages.draw(
        layout, context, pages.PAGES[page].message_lines if page in pages.PAGES else _MESSAGE_LINES
    )
    if session.offers_drop(context) and page in ("", "FROM"):
        drop = buttons.focus_button(layout, context, "drop", "Drop")
        drop.use_panel = drop.use_selected = True
    active = selection.active(context)
    if active and active != focus.subject and not (page or chooser.is_pinned):
        buttons.button(layout, "show_active", f'Throw "{_short_name(active)}" Instead')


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
        word, icon, _sentence = readout.mark_of(throws[index])
        layout.label(text=throws[index].label, icon=icon, translate=False)
        if word:
            mark = layout.row()
            mark.alignment = "RIGHT"
            mark.label(text=word)

    def draw_filter(self, _context: Context | None, layout: UILayout) -> None:
        layout.label(text="In order of release")


class ARC_THROW_UL_scene(UIList):
    def draw_item(  # type: ignore[override]
        self,
        _context: Context,
        layout: UILayout,
        _data: object,
        item: PropertyGroup,
        _icon: int,
        _active_data: object,
        _active_property: str,
    ) -> None:
        layout.label(text=item.name, translate=False)


CLASSES = (
    ARC_THROW_UL_throws,
    ARC_THROW_UL_scene,
    buttons.ARC_THROW_MT_more,
    messages.ARC_THROW_PT_messages,
    ARC_THROW_PT_main,
)
