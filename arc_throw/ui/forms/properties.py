"""Blender properties, generated from the one declaration of the settings.

A setting `x` becomes the property `x`. One that the throw can work out also gets `use_x`, and a
place also gets `x_bone`, `x_location` and `use_x_location`.
"""

import inspect
import zlib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import bpy
from bpy import props

from ...core.settings.declarations import SETTINGS, Kind, Setting
from .callbacks import updater

TARGET = Setting("target", "Target", Kind.PLACE, None, "Where the throw arrives")
FIELDS: Mapping[str, Setting] = {TARGET.name: TARGET, **SETTINGS}
NO_CHOICE = "NONE"  # stands for None in a menu

_NUMBERS: Mapping[Kind, dict[str, Any]] = {
    Kind.LENGTH: {"subtype": "DISTANCE", "default": 1.0, "step": 5, "precision": 3},
    Kind.TIME: {"subtype": "TIME_ABSOLUTE", "default": 0.5, "step": 1, "precision": 3},
    Kind.FRAME: {"default": 1.0, "step": 100, "precision": 1},
    Kind.SPEED: {"unit": "VELOCITY", "default": 10.0, "step": 10, "precision": 3},
    Kind.ANGLE: {"subtype": "ANGLE", "default": 0.7853982, "step": 100, "precision": 1},
    Kind.MASS: {"unit": "MASS", "default": 1.0, "step": 10},
    Kind.NUMBER: {"default": 1.0, "step": 5},
}
_LEAST_POSITIVE = 1e-3
_LARGEST_INT = 2**31 - 1
_LABELS = {"AUTO": "Automatic", "MASS": "Center of Mass", "TARGET": "Like Target"}

_Class = TypeVar("_Class", bound=type)


def with_properties(**properties: Any) -> Callable[[_Class], _Class]:
    """Declare properties on a class, which Blender reads from its annotations."""

    def declare(cls: _Class) -> _Class:
        cls.__annotations__ = {**inspect.get_annotations(cls), **properties}
        return cls

    return declare


def has_switch(setting: Setting) -> bool:
    """Tell whether it needs a checkbox, as no value of its field can mean "not given"."""
    return setting.default is None and setting.kind in _NUMBERS


def choice_number(identifier: str) -> int:
    """Return the number that files store for a choice, whatever is later added around it."""
    # Menus pass the number through a single-precision float.
    return zlib.crc32(identifier.encode()) & 0x7FFFFF


def choice_items(setting: Setting) -> list[tuple[str, str, str, int]]:
    unset = {NO_CHOICE: f"No {setting.label.lower()}"} if setting.default is None else {}
    return [
        (name, _LABELS.get(name, name.replace("_", " ").title()), about, choice_number(name))
        for name, about in {**unset, **setting.choices}.items()
    ]


def value_property(setting: Setting, *, clamp: bool, **options: Any) -> Any:
    """Return the property of a setting that is neither a place nor a collection.

    Without `clamp`, a value out of range gets through, to be refused by name.
    """
    options = {"name": setting.label, "description": setting.description, **options}
    if setting.default is not None:
        options["default"] = setting.default
    if setting.kind is Kind.FLAG:
        return props.BoolProperty(**options)
    if setting.kind is Kind.CHOICE:
        return props.EnumProperty(items=choice_items(setting), **{"default": NO_CHOICE, **options})
    if setting.kind is Kind.VELOCITY:
        return props.FloatVectorProperty(subtype="VELOCITY", size=3, step=10, **options)
    low, high = ("min", "max") if clamp else ("soft_min", "soft_max")
    if setting.kind is Kind.COUNT:
        limits: dict[str, Any] = {
            low: int(setting.minimum),
            high: int(min(setting.maximum, _LARGEST_INT)),
        }
        return props.IntProperty(**limits, **options)
    limits = {low: _LEAST_POSITIVE if setting.positive else setting.minimum, high: setting.maximum}
    return props.FloatProperty(**{**_NUMBERS[setting.kind], **limits, **options})


def operator_properties() -> dict[str, Any]:
    """Return the properties of an operator, which name data-blocks and cannot point to them."""

    def by_name(_kind: Any, **options: Any) -> Any:
        return props.StringProperty(**options)

    # A value remembered from the last call would count as given.
    return _generate(by_name, lambda _name: {"options": {"SKIP_SAVE"}}, clamp=False)


def panel_properties(on_change: Callable[[Any, str], None]) -> dict[str, Any]:
    """Return the properties of the panel, which call back with their name when they change."""

    def by_pointer(kind: Any, **options: Any) -> Any:
        return props.PointerProperty(type=kind, **options)

    def common(name: str) -> dict[str, Any]:
        return {"options": set(), "update": updater(on_change, name)}

    return _generate(by_pointer, common, clamp=True)


def _generate(
    reference: Callable[..., Any], common: Callable[[str], dict[str, Any]], clamp: bool
) -> dict[str, Any]:
    made = {}

    def add(name: str, make: Callable[..., Any], /, *arguments: Any, **options: Any) -> None:
        made[name] = make(*arguments, **options, **common(name))

    for name, setting in FIELDS.items():
        label, texts = setting.label, {"name": setting.label, "description": setting.description}
        if setting.kind is Kind.PLACE:
            point = {"name": f"{label} Point", "description": "A world point in place of an object"}
            bone = {"name": "Bone", "description": f"The armature's bone that is the {name}"}
            add(name, reference, bpy.types.Object, **texts)
            add(f"{name}_bone", props.StringProperty, **bone)
            add(f"{name}_location", props.FloatVectorProperty, subtype="TRANSLATION", **point)
            add(f"use_{name}_location", props.BoolProperty, **point)
        elif setting.kind is Kind.COLLECTION:
            add(name, reference, bpy.types.Collection, **texts)
        else:
            if has_switch(setting):
                about = f"Hold {label} at this value. Off, the throw works it out"
                add(f"use_{name}", props.BoolProperty, name=f"Use {label}", description=about)
            add(name, value_property, setting, clamp=clamp)
    return made


PROPERTY_NAMES = tuple(operator_properties())
