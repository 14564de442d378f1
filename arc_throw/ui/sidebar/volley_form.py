"""A volley's own settings as properties, for the sidebar and the operator alike."""

from collections.abc import Mapping
from typing import Any

from bpy import props

from ...core.settings.declarations import VOLLEY_SETTINGS
from ..forms.properties import value_property
from . import fields

# What the fields of the settings with no default start from.
_STARTS: Mapping[str, Any] = {"copies": {"default": 10}, "scatter": {"default": True}}


def properties(*, clamp: bool, options: set[Any]) -> dict[str, Any]:
    made = {
        name: value_property(setting, clamp=clamp, options=options, **_STARTS.get(name, {}))
        for name, setting in VOLLEY_SETTINGS.items()
    }
    about = "Throw copies of the active object, in place of the selected objects"
    made["use_copies"] = props.BoolProperty(name="Use Copies", description=about, options=options)
    return made


def read(form: Any) -> dict[str, Any]:
    """Return what a filled form shows. A ticked Scatter is left to apply where it can."""
    shown = {name: getattr(form, name) for name in VOLLEY_SETTINGS}
    return shown | {
        "copies": form.copies if form.use_copies else None,
        "scatter": None if form.scatter else False,
    }


def read_arguments(form: Any) -> dict[str, Any]:
    """Return just what a script passed to the operator."""
    given = {name: getattr(form, name) for name in VOLLEY_SETTINGS if form.is_property_set(name)}
    if form.is_property_set("use_copies"):
        given["copies"] = form.copies if form.use_copies else None
    return given


def fill(form: Any, options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if value is not None:
            setattr(form, name, value)
    form.use_copies = options.get("copies") is not None


def draw(layout: Any, form: Any) -> None:
    column = layout.column()
    row = fields.labelled(column, VOLLEY_SETTINGS["copies"].label)
    row.row().prop(form, "use_copies", text="")
    count = row.row()
    count.active = form.use_copies
    count.prop(form, "copies", text="")
    for name, setting in VOLLEY_SETTINGS.items():
        if setting.default is not None:
            fields.labelled(column, setting.label).prop(form, name, text="")
    row = fields.labelled(column, "")
    row.active = not form.spread
    row.prop(form, "scatter")
