"""Lay out settings, for the sidebar and for Adjust Last Operation alike."""

from collections.abc import Iterable, Mapping
from typing import Any

import bpy

from ...core.settings.declarations import SETTINGS, Kind
from ..forms import conversion
from ..forms.properties import FIELDS, has_switch

MAIN = ("max_height", "apex_time", "land_frame")
_PLACED_ELSEWHERE = ("frame", "preset", "colliders")
_TOPICS = {
    "Spin": ("spin", "turns", "spin_axis", "land_rotation", "tip_axis", "pivot"),
    "Ending": ("ending", "contact", "bounces", "bounciness", "friction", "rolling_resistance"),
    "Air": ("terminal_speed", "wind"),
}
_PLACED = {*MAIN, *_PLACED_ELSEWHERE, *(name for names in _TOPICS.values() for name in names)}
# Launch takes the rest, so that no setting can be without a field.
SECTIONS: Mapping[str, tuple[str, ...]] = {
    "Launch": tuple(name for name in SETTINGS if name not in _PLACED),
    **_TOPICS,
}
_SHORT_LABELS = {"rolling_resistance": "Roll Resistance"}
_LABEL_SHARE = 0.44  # Blender's own 0.4 cuts "Land Rotation" short in a sidebar


def split(layout: Any) -> Any:
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout


def labelled(layout: Any, text: str) -> Any:
    """Return the right-hand column of a row with a label."""
    halves = layout.split(factor=_LABEL_SHARE, align=True)
    halves.use_property_split = False
    left = halves.row()
    left.alignment = "RIGHT"
    left.label(text=text)
    return halves.row(align=True)


def draw(layout: Any, context: Any, form: Any, names: Iterable[str]) -> None:
    column = layout.column()
    for name in names:
        setting, row = FIELDS[name], column.column()
        row.active = conversion.applies(form, name) and _matters(form, name)
        if setting.kind is Kind.PLACE:
            place(row, context, form, name)
        elif has_switch(setting):
            _optional(labelled(row, setting.label), form, name)
        elif setting.kind is Kind.FLAG:
            labelled(row, "").prop(form, name)
        else:
            labelled(row, _SHORT_LABELS.get(name, setting.label)).column().prop(form, name, text="")


def place(layout: Any, context: Any, form: Any, name: str, placeholder: str = "") -> None:
    row, owner = labelled(layout, FIELDS[name].label), getattr(form, name)
    if isinstance(owner, str):
        row.prop_search(form, name, context.scene, "objects", text="")
        owner = context.scene.objects.get(owner)
    else:
        row.prop(form, name, text="", placeholder=placeholder)
    if owner and isinstance(owner.data, bpy.types.Armature):
        labelled(layout, "Bone").prop_search(form, f"{name}_bone", owner.data, "bones", text="")
    elif not owner and getattr(form, f"use_{name}_location"):
        labelled(layout, "Point").column().prop(form, f"{name}_location", text="")


def _optional(row: Any, form: Any, name: str) -> None:
    switch, value = row.row(), row.row()
    switch.prop(form, f"use_{name}", text="")
    is_given = conversion.is_given(form, name)
    if hasattr(form, f"shown_{name}"):
        value.active = is_given
        value.prop(form, f"shown_{name}", text="")
    else:
        # An operator's form does not answer a change by letting go of the settings that clash.
        switch.enabled = is_given or not conversion.clashing(form, name)
        value.enabled = is_given
        value.prop(form, name, text="")


def _matters(form: Any, name: str) -> bool:
    """Tell whether a setting that is always passed on makes any difference."""
    match name:
        case "bounciness" | "friction":
            return bool(form.bounces or form.ending not in ("STOP", "STICK"))
        case "rolling_resistance":
            return form.ending in ("BOUNCE", "SETTLE")
        case "pivot":
            return bool(form.spin != "NONE")
        case "tip_axis":
            return bool(form.spin != "NONE" or form.contact == "TIP")
    return True
