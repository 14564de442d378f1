"""The entries in Object > Animation and Pose > Animation, where the search finds them."""

from typing import Any

import bpy


def _draw(menu: Any, _context: Any) -> None:
    layout = menu.layout
    layout.separator()
    layout.operator_context = "INVOKE_REGION_WIN"
    layout.operator("arc_throw.throw", text="Throw").use_panel = True
    layout.operator("arc_throw.volley").use_panel = True
    layout.operator("arc_throw.pick_target", text="Pick Throw Target")
    layout.operator("arc_throw.update")
    layout.operator("arc_throw.clear")


_MENU: Any = bpy.types.VIEW3D_MT_object_animation


def register() -> None:
    _MENU.append(_draw)


def unregister() -> None:
    _MENU.remove(_draw)
