"""The handles of the apex, the landing and the curve. Each starts an operator, for its undo."""

from typing import Any

import bpy
from bpy.types import Context
from mathutils import Matrix

from ...scene.data.blender_types import not_none
from ..live.session import session
from . import overlay, pointing, targets

_RADIUS = 10
_HANDLES = (
    ("arc_throw.drag_apex", "EMPTY_SINGLE_ARROW"),
    ("arc_throw.drag_landing", "PIVOT_CURSOR"),
    ("arc_throw.drag_curve", "ARROW_LEFTRIGHT"),
)


class ARC_THROW_GGT_handles(bpy.types.GizmoGroup):
    bl_label = "Throw Handles"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    # In pixels, so that they are never hidden inside the object or behind its ghost.
    bl_options = {"PERSISTENT", "SCALE"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_shown = targets.has_handles(context) and overlay.visible_previews(context)
        return bool(is_shown and session.is_sound())

    def setup(self, _context: Context) -> None:
        for operator, icon in _HANDLES:
            handle: Any = self.gizmos.new("GIZMO_GT_button_2d")
            handle.target_set_operator(operator)
            handle.icon, handle.draw_options = icon, {"BACKDROP", "OUTLINE"}
            handle.scale_basis, handle.use_draw_modal = _RADIUS, True
            handle.show_drag = True
            handle.alpha, handle.alpha_highlight = 0.85, 1.0

    def draw_prepare(self, context: Context) -> None:
        highlight = overlay.Palette.of(context).now
        for handle, point in zip(self.gizmos, targets.handle_points(session.preview), strict=True):
            pixel = None if point is None else pointing.pixel_at(point, not_none(context.region))
            if handle.hide != (pixel is None) and not handle.is_modal:
                handle.hide = pixel is None
            if pixel is not None:
                handle.matrix_basis = Matrix.Translation(pixel.to_3d()[:])
                handle.color, handle.color_highlight = backdrop_for(context), highlight


def backdrop_for(context: Context) -> tuple[float, float, float]:
    """Return a grey that sets off the icons, which have the viewport's text colour."""
    grey = 0.05 if not_none(context.preferences).themes[0].view_3d.space.text.v > 0.5 else 0.95
    return grey, grey, grey
