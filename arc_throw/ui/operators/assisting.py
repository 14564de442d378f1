"""Operators that work out a setting: the release frame, and a height that clears obstacles."""

from typing import Any

import bpy

from ... import api
from ..forms import units
from ..live.session import IN_PANEL, NO_TARGET, session
from ..sidebar.property_groups import hold
from .base import OnPanel, key_changes, locked_settings, thrown


class _Assisting(OnPanel):
    @classmethod
    def obstacle(cls, context: Any) -> str:
        if getattr(context, IN_PANEL, None) and session.aim(context).place is None:
            return NO_TARGET
        return locked_settings() or super().obstacle(context)


class ARC_THROW_OT_find_release_frame(_Assisting, bpy.types.Operator):
    """Release on the nearby frame where the hand's velocity is closest to the launch velocity"""

    bl_idname = "arc_throw.find_release_frame"
    bl_label = "Find Release Frame"

    def run(self, context: Any) -> None:
        frame = api.find_release_frame(thrown().data, **session.aim(context).arguments())
        hold(session.form(context), "frame", frame)
        key_changes(context)
        self.report({"INFO"}, f"The hand matches the launch best on frame {frame}")


class ARC_THROW_OT_clear_obstacles(_Assisting, bpy.types.Operator):
    """Raise the arc to the lowest height at which nothing is in the way"""

    bl_idname = "arc_throw.clear_obstacles"
    bl_label = "Clear Obstacles"

    def run(self, context: Any) -> None:
        form, aim = session.form(context), session.aim(context)
        height = api.lowest_clear_height(thrown().data, **aim.arguments())
        if not form.use_max_height:
            # A time that set the arc alone would now bend gravity, so it gives way.
            form.use_apex_time = form.use_land_frame = False
            form.height_from = "RELEASE"
        hold(form, "max_height", height)
        key_changes(context)
        self.report({"INFO"}, f"Max Height is now {units.length(context.scene, height)}")


CLASSES = (ARC_THROW_OT_find_release_frame, ARC_THROW_OT_clear_obstacles)
