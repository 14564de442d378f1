"""The entries in Object > Animation and Pose > Animation, where the search finds them."""

import bpy
from bpy.types import Context, Menu

from ...scene.data.blender_types import not_none


def _draw(menu: Menu, _context: Context) -> None:
    layout = not_none(menu.layout)
    layout.separator()
    layout.operator_context = "INVOKE_REGION_WIN"
    not_none(layout.operator("arc_throw.throw", text="Throw")).use_panel = True
    not_none(layout.operator("arc_throw.drop")).use_panel = True
    not_none(layout.operator("arc_throw.volley")).use_panel = True
    not_none(layout.operator("arc_throw.burst")).use_panel = True
    layout.operator("arc_throw.pick_target", text="Pick Throw Target")
    layout.operator("arc_throw.update")
    not_none(layout.operator("arc_throw.update", text="Update All Throws")).all = True
    layout.operator("arc_throw.clear")


def register() -> None:
    bpy.types.VIEW3D_MT_object_animation.append(_draw)  # type: ignore[arg-type]


def unregister() -> None:
    bpy.types.VIEW3D_MT_object_animation.remove(_draw)  # type: ignore[arg-type]
