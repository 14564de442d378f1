"""Add Target."""

from typing import Any

import bpy
from mathutils import Vector

from ...scene.data.world import read_world
from ..live.session import session
from ..viewport import targets
from .base import OnPanel, key_changes, locked_settings, thrown


def reach_of(obj: Any) -> float:
    """Return a distance that makes a fair throw for an object of this size."""
    return float(max(4.0, 3 * max(obj.dimensions)))


def new_target(context: Any, location: Any) -> Any:
    """Add an empty, and make it the panel's target."""
    empty = targets.add_empty(context, location, reach_of(thrown().owner) / 16)
    session.form(context).target = empty
    return empty


class ARC_THROW_OT_add_target(OnPanel, bpy.types.Operator):
    """Add an empty at the 3D cursor, and throw at that"""

    bl_idname = "arc_throw.add_target"
    bl_label = "Add Target"

    @classmethod
    def obstacle(cls, context: Any) -> str:
        return locked_settings() or super().obstacle(context)

    def run(self, context: Any) -> None:
        subject, location = thrown(), context.scene.cursor.location.copy()
        # In a new file, the cursor is in the middle of the object.
        if (location - targets.position(subject)).length < 1e-3:
            location += _sideways(context) * reach_of(subject.owner)
            self.report({"INFO"}, "The 3D cursor is on the object, so the target is beside it")
        new_target(context, location)
        key_changes(context)


def _sideways(context: Any) -> Any:
    """Return a level direction, to the right of the view if there is one."""
    up = Vector(read_world(context.scene).up.tolist())
    view = getattr(context.space_data, "region_3d", None)
    right = view.view_rotation @ Vector((1, 0, 0)) if view else Vector((1, 0, 0))
    level = right - right.project(up)
    return (level if level.length > 0.1 else up.orthogonal()).normalized()


CLASSES = (ARC_THROW_OT_add_target,)
