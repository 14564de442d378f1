"""The pages below the panel's buttons. One is open at a time, so that all fits on a screen."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bpy.types import Armature, Context, UILayout

from ...core.settings.declarations import Section
from ...scene.data.blender_types import not_none
from ...scene.data.world import current_frame
from ..forms import units, volley_form
from ..forms.context import group_on, scene_in
from ..forms.hold_form import hold_form
from ..live.scene_list import SCENE_PAGE
from ..live.session import VOLLEY_PAGE, session
from . import fields, readout
from .buttons import button, focus_button


class Page(NamedTuple):
    label: str
    description: str
    draw: Callable[[UILayout, Context], None]


def _draw_question(layout: UILayout, context: Context, label: str) -> None:
    fields.draw(layout, context, session.form(context), *fields.QUESTIONS[label])


def _draw_from(layout: UILayout, context: Context) -> None:
    _draw_hold(layout.column(), context)
    _draw_question(layout, context, "From")
    if readout.hand(layout, context, session.preview):
        layout.operator("arc_throw.find_release_frame", icon="VIEWZOOM")


def _draw_hold(column: UILayout, context: Context) -> None:
    form = hold_form(context)
    fields.labelled(column, "Holder").prop(form, "holder", text="")
    rig = form.holder.data if form.holder and isinstance(form.holder.data, Armature) else None
    if rig:
        fields.labelled(column, "Bone").prop_search(form, "holder_bone", rig, "bones", text="")
    if form.holder:
        row = fields.labelled(column, "")
        row.prop(form, "snap", text="Snap")
        hold = focus_button(row, context, "hold", "Hold")
        hold.holder, hold.holder_bone = form.holder.name, form.holder_bone if rig else ""
        hold.snap = form.snap
    if holds := not_none(session.focus).holds:
        now = current_frame(scene_in(context))
        frame, name = max((hold for hold in holds if hold[0] <= now), default=holds[0])
        row = fields.labelled(column, "Held")
        row.label(text=f" {units.frame(frame)} \N{RIGHTWARDS ARROW} {name}", translate=False)
        focus_button(row, context, "clear_hold", "", "X").frame = frame


def _draw_volley(layout: UILayout, context: Context) -> None:
    form, is_burst = session.volley_form(context), session.is_in_burst
    if not session.is_in_volley:
        placeholder = "Active" if form.use_copies else "Selected"
        fields.labelled(layout, "Objects").prop(
            form, "collection", text="", placeholder=placeholder
        )
    fields.draw_each(
        layout, context, form, volley_form.applying(form, session.args(context), is_burst)
    )
    if session.is_in_volley:
        return
    row = layout.split(factor=0.66, align=True)
    row.scale_y = 1.4
    many = f"Throw {form.copies:,} Copies" if form.use_copies else "Throw Volley"
    for name, text in ("volley", many), ("burst", "Burst"):
        is_of_one = form.use_copies and not form.collection
        made = focus_button(row, context, name, text) if is_of_one else button(row, name, text)
        made.use_panel = True


def draw_scene(layout: UILayout, context: Context) -> None:
    state = group_on(context.window_manager)
    if state.scene_rows:
        layout.template_list(
            "ARC_THROW_UL_scene", "", state, "scene_rows", state, "scene_row", rows=3, maxrows=8
        )
    else:
        layout.label(text="Nothing is thrown yet.")
    layout.use_property_split = False
    layout.prop(group_on(context.scene), "auto_update")


def _draw_view(layout: UILayout, context: Context) -> None:
    options, column = group_on(context.scene), layout.column()
    fields.labelled(column, "Show").prop(options, "show_preview")
    shown = column.column()
    shown.active = options.show_preview
    fields.labelled(shown, "").prop(options, "show_handles")
    fields.labelled(shown, "Ghosts").prop(options, "ghosts", text="")
    fields.labelled(column, "Check").prop(options, "check_clearance")
    fields.draw(column, context, session.form(context), Section.PREVIEW)


PAGES = {
    "FROM": Page("From", "Who holds it, and when it is let go", _draw_from),
    "FLIGHT": Page("Flight", "Speed, spin and air", partial(_draw_question, label="Flight")),
    "PATH": Page("Path", "Banks, curves and spin", partial(_draw_question, label="Path")),
    "ENDING": Page("Ending", "What happens on arrival", partial(_draw_question, label="Ending")),
    "STYLE": Page("Style", "Hang, slow motion and squash", partial(_draw_question, label="Style")),
    VOLLEY_PAGE: Page("Volley", "Throw many objects at once, or blow them apart", _draw_volley),
    SCENE_PAGE: Page("Scene", "All of the scene's throws, and Auto Update", draw_scene),
    "VIEW": Page("View", "The preview and the obstacle check", _draw_view),
}


def draw(layout: UILayout, context: Context) -> None:
    """Draw the tabs and the open page."""
    opened = group_on(context.window_manager).page
    tabs = layout.grid_flow(row_major=True, columns=4, even_columns=True, align=True)
    for name, page in PAGES.items():
        tab = tabs.operator("arc_throw.open_page", text=page.label, depress=name == opened)
        not_none(tab).page = name
    if opened in PAGES:
        PAGES[opened].draw(layout.column(), context)
