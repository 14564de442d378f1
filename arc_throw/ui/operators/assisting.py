"""Operators that fill in a field: a new target, the release frame, a remedy or a take."""

from bpy.props import StringProperty
from bpy.types import Context
from mathutils import Vector

from ... import api
from ...core.errors import ThrowError
from ...core.settings.declarations import VOLLEY_SETTINGS
from ...scene.data.world import read_world
from ..forms import units
from ..forms.arguments import position
from ..forms.consistency import give
from ..forms.context import scene_in
from ..forms.properties import with_properties
from ..live.session import session
from ..sidebar import messages
from ..viewport import targets
from .base import OnPanel, argument, edit_mode, in_volley, key_changes, no_object, no_target, thrown


class ARC_THROW_OT_add_target(OnPanel):
    """Add an empty at the 3D cursor, and throw at that"""

    bl_idname = "arc_throw.add_target"
    bl_label = "Add Target"
    checks = no_object, edit_mode

    def run(self, context: Context) -> None:
        subject, location = thrown(), scene_in(context).cursor.location.copy()
        # In a new file, the cursor is in the middle of the object.
        if (location - position(subject)).length < 1e-3:
            location += _sideways(context) * targets.reach_of(subject.owner)
            self.report({"INFO"}, "The 3D cursor is on the object, so the target is beside it")
        targets.add_target(context, location, subject.owner)
        key_changes(context)


def _sideways(context: Context) -> Vector:
    """Return a level direction, to the right of the view if there is one."""
    up = Vector(read_world(scene_in(context)).up.tolist())
    view = getattr(context.space_data, "region_3d", None)
    right: Vector = view.view_rotation @ Vector((1, 0, 0)) if view else Vector((1, 0, 0))
    level = right - right.project(up)
    return (level if level.length > 0.1 else up.orthogonal()).normalized()


class ARC_THROW_OT_find_release_frame(OnPanel):
    """Release at the moment of the hold when the hand's velocity is closest to the launch"""

    bl_idname = "arc_throw.find_release_frame"
    bl_label = "Find Release Frame"
    checks = no_target, in_volley, no_object, edit_mode

    def run(self, context: Context) -> None:
        settings = session.args(context).keywords()
        frame, warning = api.find_release(thrown().data, within=None, step=0.25, **settings)
        give(session.form(context), "frame", frame)
        key_changes(context)
        if warning:
            self.say("WARNING", str(warning))
        else:
            self.report({"INFO"}, f"The hand matches the launch best on frame {units.frame(frame)}")


class ARC_THROW_OT_clear_obstacles(OnPanel):
    """Raise the arc to the lowest height at which nothing is in the way"""

    bl_idname = "arc_throw.clear_obstacles"
    bl_label = "Clear Obstacles"
    checks = no_target, in_volley, no_object, edit_mode

    def run(self, context: Context) -> None:
        form, scene = session.form(context), scene_in(context)
        height = api.lowest_clear_height(thrown().data, **session.args(context).keywords())
        if not form.use_max_height:
            # A time that set the arc alone would now change gravity, so it is switched off.
            form.use_apex_time = form.use_land_frame = False
            form.height_from = "RELEASE"
        give(form, "max_height", height)
        key_changes(context)
        self.report({"INFO"}, f"Max Height is now {units.measure(scene, 'LENGTH', height)}")


class ARC_THROW_OT_next_take(OnPanel):
    """Try another landing that meets the same demands"""

    bl_idname = "arc_throw.next_take"
    bl_label = "Next Take"
    checks = no_object, edit_mode

    def run(self, context: Context) -> None:
        session.form(context).take += 1
        key_changes(context)


@with_properties(setting=argument(StringProperty, "Setting", "The setting that a message offers"))
class ARC_THROW_OT_remedy(OnPanel):
    """Change the setting as the message above suggests"""

    bl_idname = "arc_throw.remedy"
    bl_label = "Apply Remedy"
    bl_options = {"UNDO", "INTERNAL"}
    checks = no_object, edit_mode

    def run(self, context: Context) -> None:
        offered = filter(None, (message.remedy for message in messages.current(context)))
        remedy = next((each for each in offered if each.setting == self.properties.setting), None)
        if remedy is None:
            raise ThrowError("No message suggests a value for that setting.")
        is_of_volley = remedy.setting in VOLLEY_SETTINGS
        give((session.volley_form if is_of_volley else session.form)(context), *remedy)
        key_changes(context)
