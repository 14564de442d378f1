"""The pages below the panel's buttons. One is open at a time, so that all fits on a screen."""

from collections.abc import Callable
from typing import NamedTuple

from bpy.types import Armature, Context, UILayout

from ...core.settings.declarations import Section
from ...scene.data.blender_types import not_none
from ...scene.data.world import current_frame
from ..forms import modes, units, volley_form
from ..forms.context import group_on, scene_in
from ..forms.text import paragraph
from ..live.scene_list import SCENE_PAGE
from ..live.session import session
from . import fields, readout
from .buttons import focus_button

_MODES = "A volley throws many things at the target. A burst blows them away from a point."
_KEYED_ALONE = "This is a single throw. For a volley or a burst, click Clear or New Throw."


class Page(NamedTuple):
    label: str
    description: str
    draw: Callable[[UILayout, Context], None]
    message_lines: int = 4  # as many as fit on a screen below it at its fullest


def _page_of(label: str) -> Callable[[UILayout, Context], None]:
    """Return what draws a page's declared settings."""
    sections = fields.PAGE_SECTIONS[label]
    return lambda layout, context: fields.draw(layout, context, session.form(context), *sections)


def _draw_from(layout: UILayout, context: Context) -> None:
    _draw_hold(layout.column(), context)
    _page_of("From")(layout, context)
    if readout.hand(layout, context, session.preview):
        layout.operator("arc_throw.find_release_frame", icon="VIEWZOOM")


def _draw_hold(column: UILayout, context: Context) -> None:
    form = group_on(context.scene)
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
    form, mode = session.volley_form(context), session.mode(context)
    if session.picked is None:
        row = layout.row()
        row.use_property_split = False
        row.prop(group_on(context.scene), "mode", expand=True)
        layout.separator(factor=0.5)
    if mode == modes.SINGLE:
        paragraph(layout, context, _KEYED_ALONE if session.picked else _MODES, "INFO")
        return
    if session.picked is None:
        row, placeholder = (
            fields.labelled(layout, "Objects"),
            "Active" if form.use_copies else "Selected",
        )
        row.prop(form, "collection", text="", placeholder=placeholder)
    applying = volley_form.applying(form, session.args(context), mode == modes.BURST)
    fields.draw_each(layout, context, form, applying)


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
    "FLIGHT": Page("Flight", "Speed, spin and air", _page_of("Flight")),
    "PATH": Page("Path", "Banks, curves and spin", _page_of("Path"), 8),
    "ENDING": Page("Ending", "What happens on arrival", _page_of("Ending")),
    "STYLE": Page("Style", "Hang, slow motion and squash", _page_of("Style"), 8),
    "VOLLEY": Page("Volley", "Throw many objects at once, or blow them apart", _draw_volley),
    SCENE_PAGE: Page("Scene", "All of the scene's throws, and Auto Update", draw_scene, 8),
    "VIEW": Page("View", "The preview and the obstacle check", _draw_view, 8),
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
