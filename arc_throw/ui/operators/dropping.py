"""The Drop operator."""

from bpy.types import Context

from ...core.settings.ending_kinds import ending_kind
from ...core.settings.letting_go import AIMING, with_drop_defaults
from ...scene.data.subjects import Subject
from ...scene.data.world import current_frame
from ..forms import conversion
from ..forms.arguments import ThrowArguments
from ..forms.context import scene_in
from ..forms.properties import with_properties
from .base import edit_mode
from .throwing import EACH_PROPERTIES, ThrowingEach


@with_properties(**EACH_PROPERTIES)
class ARC_THROW_OT_drop(ThrowingEach):
    """Let the object go with the speed and the spin that it has, to fall and come to rest"""

    bl_idname = "arc_throw.drop"
    bl_label = "Drop"
    checks = (edit_mode,)
    has_target = False

    def panel_args(self, context: Context) -> ThrowArguments:
        """Leave out what the panel still has from aiming a throw."""
        given = super().panel_args(context).given
        unused, ending = {"target", "contact", *AIMING}, ending_kind(given.get("ending"))
        if ending.rests_on_target or ending.follows_target:
            unused.add("ending")
        if given.get("land_rotation") == "TARGET":
            unused.add("land_rotation")
        return ThrowArguments({name: value for name, value in given.items() if name not in unused})

    def args(self, context: Context, subject: Subject | None) -> ThrowArguments:
        form, unset = self.properties, {"frame": current_frame(scene_in(context)), "inherit": 0.0}
        if form.is_filled:
            return ThrowArguments.of(**unset | dict(conversion.read(form).given))
        return ThrowArguments.of(**unset | with_drop_defaults(self.asked(context).given))
