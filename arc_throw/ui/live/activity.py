"""What the user and Blender are in the middle of."""

from typing import Any, ClassVar

import bpy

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

    def invoke(self, _context: Any, event: Any) -> set[Any]:
        type(self).is_down = event.type in _DRAG_KEYS and event.value == "PRESS"
        return {"CANCELLED"}


def is_rendering() -> bool:
    """Tell whether another thread is reading the scene, to render, bake or export it."""
    return bool(bpy.app.is_job_running("RENDER") or bpy.context.window_manager.is_interface_locked)  # type: ignore[union-attr]


def can(step: str) -> bool:
    """Tell whether there is a step to "undo" or to "redo"."""
    return bool(getattr(bpy.ops.ed, step).poll())


def is_playing(context: Any) -> bool:
    return any(window.screen.is_animation_playing for window in context.window_manager.windows)


def is_dragging(context: Any) -> bool:
    if bpy.app.background:
        return False
    operators: Any = bpy.ops
    for window in context.window_manager.windows:
        for operator in filter(None, window.modal_operators):
            if operator.bl_options & _EDITING_OPTIONS or operator.bl_idname.startswith("RENDER"):
                return True
        with context.temp_override(window=window):
            operators.arc_throw.sense_mouse("INVOKE_DEFAULT")
        if ARC_THROW_OT_sense_mouse.is_down:
            return True
    return False


def viewports(context: Any) -> list[Any]:
    screens = (window.screen for window in context.window_manager.windows)
    return [area for screen in screens for area in screen.areas if area.type == "VIEW_3D"]


def shows_panel(area: Any) -> bool:
    return area.spaces.active.show_region_ui and any(
        region.type == "UI" and region.active_panel_category == TAB for region in area.regions
    )


def main_window(context: Any) -> Any:
    """Return the window whose scene and selection count: one with the panel, if there is one."""
    windows = context.window_manager.windows
    for window in windows:
        if any(area.type == "VIEW_3D" and shows_panel(area) for area in window.screen.areas):
            return window
    return windows[0]


def is_aiming(context: Any) -> bool:
    """Tell whether a new throw is being set up: the panel is open, or a target is being picked."""
    windows = context.window_manager.windows
    running = (op.bl_idname for window in windows for op in filter(None, window.modal_operators))
    return any(map(shows_panel, viewports(context))) or "ARC_THROW_OT_pick_target" in running


CLASSES = (ARC_THROW_OT_sense_mouse,)
