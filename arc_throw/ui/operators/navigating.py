"""Operators that change what the panel shows, and nothing in the scene."""

from bpy.props import StringProperty
from bpy.types import Context

from ..forms.context import Form, group_on
from ..forms.properties import with_properties
from ..live import handlers
from ..live.focus import chooser
from ..live.session import session
from ..live.user import activity, selection
from ..sidebar.pages import PAGES
from .base import OnPanel, Status, argument, edit_mode, no_object


class _Showing(OnPanel):
    bl_options = {"INTERNAL"}
    checks = no_object, edit_mode

    def execute(self, context: Context) -> Status:
        status = super().execute(context)
        handlers.refresh(context, budget=0.0)
        activity.redraw(context)
        return status


@with_properties(page=argument(StringProperty, "Page", "The page to open, or to close if it is"))
class ARC_THROW_OT_open_page(_Showing):
    """Open or close a page of settings"""

    bl_idname = "arc_throw.open_page"
    bl_label = "Page"

    @classmethod
    def description(cls, _context: Context, properties: Form) -> str:
        return PAGES[properties.page].description if properties.page in PAGES else ""

    def run(self, context: Context) -> None:
        state, page = group_on(context.window_manager), self.properties.page
        state.page = "" if state.page == page else page


class ARC_THROW_OT_pin(_Showing):
    """Keep this object's throws in the panel and in view, whatever is selected"""

    bl_idname = "arc_throw.pin"
    bl_label = "Pin"

    def run(self, _context: Context) -> None:
        chooser.is_pinned = not chooser.is_pinned


class ARC_THROW_OT_show_active(_Showing):
    """Set up a throw of the active object or bone, in place of the one that it takes part in"""

    bl_idname = "arc_throw.show_active"
    bl_label = "Throw the Active One"

    def run(self, context: Context) -> None:
        if active := selection.active(context):
            session.show(context, active)
