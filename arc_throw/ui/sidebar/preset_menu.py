"""One menu for the built-in presets and the user's own."""

from pathlib import Path

import bpy
from bl_operators.presets import AddPresetBase
from bpy.types import Context, UILayout

from ...core.settings.declarations import SETTINGS
from ...scene.data.blender_types import not_none
from ..forms.consistency import IN_PRESETS, apply_preset, preset_file
from ..forms.context import Form
from ..forms.properties import NO_CHOICE, property_names
from ..live.session import session
from .property_groups import PRESETS_LABEL

_FOLDER = "arc_throw"
_SHOWN = "bpy.context.scene.arc_throw.shown"


class ARC_THROW_MT_presets(bpy.types.Menu):
    """Settings for a kind of object"""

    bl_label = PRESETS_LABEL
    preset_subdir = _FOLDER
    preset_operator = "script.execute_preset"

    @staticmethod
    def reset_cb(context: Context, _filepath: str) -> None:
        # A file from an earlier version has fewer settings, and the others must not linger.
        apply_preset(session.form(context), None)
        preset_file.is_running = True

    @staticmethod
    def post_cb(_context: Context, _filepath: str) -> None:
        preset_file.is_running = False

    def draw(self, context: Context) -> None:  # type: ignore[override]
        layout, form = not_none(self.layout), session.form(context)
        layout.prop_enum(form, "shown_preset", NO_CHOICE, text="Defaults")
        layout.separator()
        for name in SETTINGS["preset"].choices:
            if name != "FRISBEE":  # FLYING_DISC takes its place, but scripts may still name it
                layout.prop_enum(form, "shown_preset", name)
        if any(any(Path(folder).glob("*.py")) for folder in bpy.utils.preset_paths(_FOLDER)):
            layout.separator()
            self.draw_preset(context)
        layout.separator()
        layout.operator_context, name = "INVOKE_DEFAULT", ARC_THROW_OT_preset_add.bl_idname
        layout.operator(name, text="Save Preset\N{HORIZONTAL ELLIPSIS}", icon="ADD")
        if (own := type(self).bl_label) != PRESETS_LABEL:
            remove = layout.operator(name, text=f'Remove "{own}"', icon="REMOVE")
            not_none(remove).remove_active = True


class ARC_THROW_OT_preset_add(AddPresetBase, bpy.types.Operator):  # type: ignore[misc]
    """Save these settings as a preset, or remove the chosen preset"""

    bl_idname = "arc_throw.preset_add"
    bl_label = "Add Throw Preset"
    preset_menu = ARC_THROW_MT_presets.__name__
    preset_subdir = _FOLDER
    preset_values = tuple(f"{_SHOWN}.{name}" for name in property_names(IN_PRESETS))


def draw(layout: UILayout, form: Form) -> None:
    own = ARC_THROW_MT_presets.bl_label
    built_in = layout.enum_item_name(form, "preset", form.preset)
    text = own if own != PRESETS_LABEL or form.preset == NO_CHOICE else built_in
    layout.menu(ARC_THROW_MT_presets.__name__, text=text)


CLASSES = (ARC_THROW_MT_presets, ARC_THROW_OT_preset_add)
