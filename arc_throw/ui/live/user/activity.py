"""What the user and Blender are in the middle of."""

from typing import Any, ClassVar, cast

import bpy
from bpy.types import Area, Context, Event, SpaceView3D, Window

from ...forms.context import manager_in

TAB = "Arc Throw"
MODES = ("OBJECT", "POSE")  # in any other, the add-on does nothing

# Add-ons that only listen, such as those that show key presses, have none of these.
_EDITING_OPTIONS = {"UNDO", "UNDO_GROUPED", "BLOCKING"}
_DRAG_KEYS = {"LEFTMOUSE", "LEFT_SHIFT", "RIGHT_SHIFT", "LEFT_CTRL", "RIGHT_CTRL"}


class ARC_THROW_OT_sense_mouse(bpy.types.Operator):
    """Find out whether a field is being dragged, which only an operator's event can tell"""

    bl_idname = "arc_throw.sense_mouse"
    bl_label = "Sense Mouse"
    bl_options = {"INTERNAL"}
    is_down: ClassVar[bool] = False

    def invoke(self, _context: Context, event: Event) -> set[Any]:
        type(self).is_down = event.type in _DRAG_KEYS and event.value == "PRESS"
        return {"CANCELLED"}


def is_rendering() -> bool:
    """Tell whether another thread is reading the scene, to render, bake or export it."""
    return bpy.app.is_job_running("RENDER") or manager_in(bpy.context).is_interface_locked


def can(step: str) -> bool:
    """Tell whether there is a step to "undo" or to "redo"."""
    return bool(getattr(bpy.ops.ed, step).poll())


def is_playing(context: Context) -> bool:
    return any(window.screen.is_animation_playing for window in manager_in(context).windows)


def is_dragging(context: Context) -> bool:
    if bpy.app.background:
        return False
    operators: Any = bpy.ops
    for window in manager_in(context).windows:
        for operator in filter(None, window.modal_operators):
            if operator.bl_options & _EDITING_OPTIONS or operator.bl_idname.startswith("RENDER"):
                return True
        with context.temp_override(window=window):
            operators.arc_throw.sense_mouse("INVOKE_DEFAULT")
        if ARC_THROW_OT_sense_mouse.is_down:
            return True
    return False


def viewports(context: Context, kinds: tuple[str, ...] = ("VIEW_3D",)) -> list[Area]:
    screens = (window.screen for window in manager_in(context).windows)
    return [area for screen in screens for area in screen.areas if area.type in kinds]


def redraw(context: Context) -> None:
    """Have every editor that shows a throw drawn again."""
    for area in viewports(context, ("VIEW_3D", "DOPESHEET_EDITOR")):
        area.tag_redraw()


def _shows_panel(area: Area) -> bool:
    has_sidebar = area.type == "VIEW_3D" and cast(SpaceView3D, area.spaces.active).show_region_ui
    return has_sidebar and any(
        region.type == "UI" and region.active_panel_category == TAB for region in area.regions
    )


def main_window(context: Context) -> Window:
    """Return the window whose scene and selection count: one with the panel, if there is one."""
    windows = manager_in(context).windows
    return next((w for w in windows if any(map(_shows_panel, w.screen.areas))), windows[0])


def is_aiming(context: Context) -> bool:
    """Tell whether a new throw is being set up: the panel is open, or a target is being picked."""
    windows = manager_in(context).windows
    running = (op.bl_idname for window in windows for op in filter(None, window.modal_operators))
    return any(map(_shows_panel, viewports(context))) or "ARC_THROW_OT_pick_target" in running
