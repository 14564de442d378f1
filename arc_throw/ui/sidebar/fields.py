"""Lay out settings, for the sidebar and for Adjust Last Operation alike."""

from bpy.types import Armature, Context, UILayout

from ...core.settings.declarations import Kind, Section, Settings, VolleySettings
from ...core.settings.letting_go import AIMING
from ..forms import conversion
from ..forms.context import Form, scene_in
from ..forms.properties import FIELDS, THROW_FIELDS, has_switch

PLAIN_SECTIONS = Section.LAUNCH, Section.SPIN, Section.ENDING, Section.AIR  # only fields in them
_SHORT_LABELS = {"rolling_resistance": "Roll Resistance"}
_LABEL_SHARE = 0.44  # Blender's own 0.4 cuts "Land Rotation" short in a sidebar


def split(layout: UILayout | None) -> UILayout:
    assert layout
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout


def labelled(layout: UILayout, text: str) -> UILayout:
    """Return the right-hand column of a row with a label."""
    halves = layout.split(factor=_LABEL_SHARE, align=True)
    halves.use_property_split = False
    left = halves.row()
    left.alignment = "RIGHT"
    left.label(text=text)
    return halves.row(align=True)


def draw(
    layout: UILayout, context: Context, form: Form, *sections: Section, skip: str = ""
) -> None:
    """Draw the fields of the sections, and dim those that do not apply."""
    values = conversion.settings_in(
        form, VolleySettings if Section.VOLLEY in sections else Settings
    )
    column = layout.column()
    for name, setting in sorted(FIELDS.items(), key=lambda item: item[1].section.value):
        if setting.section not in sections or name == skip:
            continue
        row = column.column()
        is_unaimed = name in AIMING and isinstance(values, Settings) and values.sets_launch
        row.active = setting.applies(values) and not is_unaimed
        if setting.kind is Kind.PLACE:
            place(row, context, form, name)
        elif has_switch(setting):
            _optional(labelled(row, setting.label), form, name)
        elif setting.kind is Kind.FLAG:
            labelled(row, "").prop(form, name)
        else:
            labelled(row, _SHORT_LABELS.get(name, setting.label)).column().prop(form, name, text="")


def place(layout: UILayout, context: Context, form: Form, name: str, placeholder: str = "") -> None:
    row, owner = labelled(layout, FIELDS[name].label), getattr(form, name)
    if isinstance(owner, str):
        row.prop_search(form, name, context.scene, "objects", text="")
        owner = scene_in(context).objects.get(owner)
    else:
        row.prop(form, name, text="", placeholder=placeholder)
    if owner and isinstance(owner.data, Armature):
        labelled(layout, "Bone").prop_search(form, f"{name}_bone", owner.data, "bones", text="")
    elif not owner and getattr(form, f"use_{name}_location"):
        labelled(layout, "Point").column().prop(form, f"{name}_location", text="")


def _optional(row: UILayout, form: Form, name: str) -> None:
    switch, value, is_given = row.row(), row.column(), conversion.is_given(form, name)
    has_shown = hasattr(form, f"shown_{name}")
    value.active = is_given
    if name in THROW_FIELDS and not has_shown:
        # An operator's form does not answer a change by switching off the settings that clash.
        switch.enabled, value.enabled = is_given or not conversion.clashing(form, name), is_given
    switch.prop(form, f"use_{name}", text="")
    # A frame's field is whole, unless it would hide the fraction of one that was found.
    hides = is_given and FIELDS[name].kind is Kind.FRAME and getattr(form, name) % 1
    value.prop(form, f"shown_{name}" if has_shown and not hides else name, text="")
