"""The sidebar, the operators and the viewport: the only home of the selection and of drawing."""

import bpy

from . import operators
from .forms import hold_form
from .live import activity, handlers
from .sidebar import hold_panel, menus, panels, preset_menu, property_groups
from .viewport import gizmos, overlay

_CLASSES = (
    *property_groups.CLASSES,
    hold_form.ArcThrowHold,
    activity.ARC_THROW_OT_sense_mouse,
    *operators.CLASSES,
    *preset_menu.CLASSES,
    *panels.CLASSES,
    hold_panel.ARC_THROW_PT_hold,
    gizmos.ARC_THROW_GGT_handles,
)
_PARTS = (property_groups, hold_form, menus, overlay, handlers)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
