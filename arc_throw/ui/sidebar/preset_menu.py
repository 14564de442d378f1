"""One menu for the built-in presets and the user's own."""

from pathlib import Path
from typing import Any

import bpy
from bl_operators.presets import AddPresetBase

from ...core.settings.declarations import SETTINGS
from ..forms.properties import NO_CHOICE, PROPERTY_NAMES
from ..live.session import session
from .property_groups import NOT_IN_PRESETS, PRESETS_LABEL, apply_preset

_FOLDER = "arc_throw"
_SHOWN = "bpy.context.scene.arc_throw.shown"


def _is_saved(name: str) -> bool:
    setting = name.removeprefix("use_").removesuffix("_bone").removesuffix("_location")
    return setting not in NOT_IN_PRESETS


class ARC_THROW_MT_presets(bpy.types.Menu):
    """Settings for a kind of object"""

    bl_label = PRESETS_LABEL
    preset_subdir = _FOLDER
    preset_operator = "script.execute_preset"

    @staticmethod
    def reset_cb(context: Any, _filepath: str) -> None:
        # A file from an earlier version has fewer settings, and the others must not linger.
        apply_preset(session.form(context), None)

    def draw(self: Any, context: Any) -> None:
        layout, form = self.layout, session.form(context)
        layout.prop_enum(form, "shown_preset", NO_CHOICE, text="Defaults")
        layout.separator()
        for name in SETTINGS["preset"].choices:
            layout.prop_enum(form, "shown_preset", name)
        if any(any(Path(folder).glob("*.py")) for folder in bpy.utils.preset_paths(_FOLDER)):
            layout.separator()
            self.draw_preset(context)


class ARC_THROW_OT_preset_add(AddPresetBase, bpy.types.Operator):  # type: ignore[misc]
    """Save these settings as a preset, or remove the chosen preset"""

    bl_idname = "arc_throw.preset_add"
    bl_label = "Add Throw Preset"
    preset_menu = ARC_THROW_MT_presets.__name__
    preset_subdir = _FOLDER
    preset_values = tuple(f"{_SHOWN}.{name}" for name in PROPERTY_NAMES if _is_saved(name))


def draw(layout: Any, form: Any) -> None:
    own = ARC_THROW_MT_presets.bl_label
    is_own = own != PRESETS_LABEL
    built_in = layout.enum_item_name(form, "preset", form.preset)
    row = layout.row(align=True)
    text = own if is_own or form.preset == NO_CHOICE else built_in
    row.menu(ARC_THROW_MT_presets.__name__, text=text)
    row.operator(ARC_THROW_OT_preset_add.bl_idname, text="", icon="ADD")
    remove = row.row(align=True)
    remove.enabled = is_own
    remove.operator(ARC_THROW_OT_preset_add.bl_idname, text="", icon="REMOVE").remove_active = True


CLASSES = (ARC_THROW_MT_presets, ARC_THROW_OT_preset_add)
