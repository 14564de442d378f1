"""The sidebar, the operators and the viewport: the only home of the selection and of drawing."""

import bpy

from . import operators
from .live import handlers
from .live.user import activity
from .sidebar import menus, panels, preset_menu, property_groups
from .viewport import gizmos, overlay, timeline

_CLASSES: tuple[type, ...] = (
    *property_groups.CLASSES,
    activity.ARC_THROW_OT_sense_mouse,
    handlers.ARC_THROW_OT_record_edit,
    *operators.CLASSES,
    *preset_menu.CLASSES,
    *panels.CLASSES,
    gizmos.ARC_THROW_GGT_handles,
)
_PARTS = (property_groups, menus, overlay, timeline, handlers)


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
