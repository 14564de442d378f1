"""Lay out settings, for the sidebar and for Adjust Last Operation alike."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bpy.types import Armature, Context, UILayout

from ...core.settings.declarations import (
    LAUNCH_SETTINGS,
    STEERING,
    Kind,
    Section,
    Setting,
    Settings,
)
from ...core.settings.letting_go import AIMING, UNUSED_BY_BURST
from ...scene.data.blender_types import not_none
from ..forms import conversion
from ..forms.context import Form, scene_in
from ..forms.properties import FIELDS, has_switch
from ..forms.text import paragraph, scale_of

# The sections of each page of the sidebar, and of each sub-panel of Adjust Last Operation.
PAGE_SECTIONS = {
    "From": (Section.RELEASE,),
    "Flight": (Section.LAUNCH, Section.SPIN, Section.AIR),
    "Path": (Section.PATH,),
    "Ending": (Section.ENDING,),
    "Style": (Section.STYLE,),
}
_NOT_WITH_BOUNCES = "bank", "via", "curve"
_MAIN_OF_BURST = "speed", "gravity_scale", "frame"  # as many as a throw has, so nothing moves
_SHORT_LABELS = {"rolling_resistance": "Roll Resistance"}
_NARROW_LABELS = {"max_height": "Height", "apex_time": "Apex", "land_frame": "Land"}
_NARROW = 250  # pixels, at the interface's normal scale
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


def showing(form: Form, *sections: Section) -> list[Setting]:
    """Return the settings of the sections that have a field for the throw in the form, in order."""
    values: Any = conversion.settings_in(form, Settings)
    unused: set[str] = set()
    if form.is_burst:
        unused = {*UNUSED_BY_BURST, *_MAIN_OF_BURST}
    elif values.sets_launch:
        unused = set(AIMING)
    elif conversion.is_given(form, "target"):
        unused = {*LAUNCH_SETTINGS, "apex"} if values.apex is None else set(LAUNCH_SETTINGS)

    def has_field(setting: Setting) -> bool:
        # Giving one of these switches on what it needs, and lets go of what it clashes with.
        assumed: dict[str, Any] = {setting.needs: 1.0} if setting.needs else {}
        if setting.name in STEERING:
            assumed |= {**dict.fromkeys(STEERING), "bounces": 0}
        return setting.applies(replace(values, **assumed) if assumed else values)

    return [
        setting
        for section in sections
        for setting in FIELDS.values()
        if setting.section is section and setting.name not in unused and has_field(setting)
    ]


def draw(layout: UILayout, context: Context, form: Form, *sections: Section) -> None:
    settings = showing(form, *sections)
    blocked = [s for s in settings if form.bounces and s.name in _NOT_WITH_BOUNCES]
    if blocked:
        greyed = layout.column()
        greyed.enabled = False
        draw_each(greyed, context, form, blocked)
        paragraph(layout, context, "These need Bounces at 0, under Ending.", "INFO")
    draw_each(layout, context, form, (setting for setting in settings if setting not in blocked))


def draw_each(layout: UILayout, context: Context, form: Form, settings: Iterable[Setting]) -> None:
    column = layout.column()
    for setting in settings:
        _draw_field(column, context, form, setting)


def draw_main(layout: UILayout, context: Context, form: Form) -> None:
    """Draw the fields on top. They are dimmed and never hidden, as all else is below them."""
    if form.is_burst:
        draw_each(layout, context, form, (FIELDS[name] for name in _MAIN_OF_BURST))
        return
    column, applying = layout.column(), showing(form, Section.MAIN)
    for setting in FIELDS.values():
        if setting.section is Section.MAIN:
            row = column.column()
            row.active = setting in applying
            _draw_field(row, context, form, setting)


def _draw_field(layout: UILayout, context: Context, form: Form, setting: Setting) -> None:
    name = setting.name
    if setting.kind is Kind.PLACE:
        place(layout, context, form, name)
    elif setting.kind is Kind.SLOW_MOTION:
        _slow_motion(layout, form, setting)
    elif has_switch(setting):
        _optional(layout, context, form, setting)
    elif setting.kind is Kind.FLAG:
        labelled(layout, "").prop(form, name)
    else:
        label = _SHORT_LABELS.get(name, setting.label)
        is_vector = setting.kind is Kind.VELOCITY
        value = _vector_row(layout, context, label) if is_vector else labelled(layout, label)
        value.active = not setting.needs or conversion.is_given(form, setting.needs)
        value.prop(form, f"shown_{name}" if hasattr(form, f"shown_{name}") else name, text="")


def _slow_motion(layout: UILayout, form: Form, setting: Setting) -> None:
    labelled(layout, setting.label).prop(form, f"use_{setting.name}", text="")
    parts = layout.column(align=True)
    parts.active = conversion.is_given(form, setting.name)
    for index, label in enumerate(("Start", "End", "Speed")):
        labelled(parts, label).prop(form, setting.name, index=index, text="")


def _vector_row(layout: UILayout, context: Context, label: str) -> UILayout:
    """Return a place for three numbers, which share a line if there is room."""
    if is_narrow(context):
        return labelled(layout, label).column()
    column = layout.column(align=True)
    column.use_property_split = False
    if label:
        heading = column.row()
        heading.scale_y = 0.8
        heading.label(text=label)
    return column.row(align=True)


def is_narrow(context: Context) -> bool:
    return not_none(context.region).width < _NARROW * scale_of(context)


def place(layout: UILayout, context: Context, form: Form, name: str, placeholder: str = "") -> None:
    is_centre = name == "target" and form.is_burst
    row = labelled(layout, "Center" if is_centre else FIELDS[name].label)
    owner, has_point = getattr(form, name), getattr(form, f"use_{name}_location")
    if has_point or is_centre:
        placeholder = "Point" if has_point else "3D Cursor"
    if isinstance(owner, str):
        row.prop_search(form, name, context.scene, "objects", text="")
        owner = scene_in(context).objects.get(owner)
    else:
        row.prop(form, name, text="", placeholder=placeholder)
    if owner and isinstance(owner.data, Armature):
        labelled(layout, "Bone").prop_search(form, f"{name}_bone", owner.data, "bones", text="")
    elif not owner and has_point:
        _vector_row(layout, context, "").prop(form, f"{name}_location", text="")


def _optional(layout: UILayout, context: Context, form: Form, setting: Setting) -> None:
    name, is_given = setting.name, conversion.is_given(form, setting.name)
    if is_narrow(context):
        # Blender cuts a figure short with no sign of it, so here the label gives way.
        row = layout.split(factor=_LABEL_SHARE, align=True)
        row.use_property_split = False
        row.prop(form, f"use_{name}", text=_NARROW_LABELS.get(name, setting.label))
    else:
        row = labelled(layout, setting.label)
        row.prop(form, f"use_{name}", text="")
    value = row.column()
    value.active = is_given
    # A frame's field is whole, unless it would hide the fraction of one that was found.
    hides = is_given and setting.kind is Kind.FRAME and getattr(form, name) % 1
    has_shown = hasattr(form, f"shown_{name}")
    value.prop(form, f"shown_{name}" if has_shown and not hides else name, text="")
