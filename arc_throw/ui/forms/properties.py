"""Blender properties, generated from the declarations of the settings.

A setting `x` becomes the property `x`. A number that may be left out also gets `use_x`, and a
place also gets `x_bone`, `x_location` and `use_x_location`.
"""

import inspect
import zlib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from bpy import props
from bpy.types import Collection, Object

from ...core.settings.declarations import SETTINGS, TRIPLES, VOLLEY_SETTINGS, Kind, Section, Setting
from .callbacks import updater
from .context import Form

TARGET = Setting(
    "target",
    "Target",
    Kind.PLACE,
    None,
    "Where the throw arrives",
    section=Section.TARGET,
    applies=lambda settings: settings.apex is None and not settings.sets_launch,
)
THROW_FIELDS: Mapping[str, Setting] = {TARGET.name: TARGET, **SETTINGS}
FIELDS: Mapping[str, Setting] = {**THROW_FIELDS, **VOLLEY_SETTINGS}
NO_CHOICE = "NONE"  # stands for None in a menu

# Each `default` here is what the field starts from if the setting has none.
_NUMBERS: Mapping[Kind, dict[str, Any]] = {
    Kind.LENGTH: {"subtype": "DISTANCE", "default": 1.0, "step": 5, "precision": 3},
    Kind.TIME: {"subtype": "TIME_ABSOLUTE", "default": 0.5, "step": 1, "precision": 3},
    Kind.FRAME: {"default": 1.0, "step": 100, "precision": 1},
    Kind.SPEED: {"unit": "VELOCITY", "default": 10.0, "step": 10, "precision": 3},
    Kind.ANGLE: {"subtype": "ANGLE", "default": 0.7853982, "step": 100, "precision": 1},
    Kind.MASS: {"unit": "MASS", "default": 1.0, "step": 10},
    Kind.NUMBER: {"default": 1.0, "step": 5},
    Kind.COUNT: {"default": 10},
}
_DRAG_STEPS = {
    **{name: {"step": 100, "precision": 1} for name in ("delay", "ease", "stagger")},  # frames
    **{name: {"step": 1} for name in ("hang", "squash")},
}
_LEAST_POSITIVE = 1e-3
_LABELS = {"AUTO": "Automatic", "MASS": "Center of Mass", "TARGET": "Like Target"}
_SWITCH_TIPS = {"copies": "Throw copies of the active object, in place of the selected objects"}

_Class = TypeVar("_Class", bound=type)


def with_properties(**properties: object) -> Callable[[_Class], _Class]:
    """Declare properties on a class, which Blender reads from its annotations."""

    def declare(cls: _Class) -> _Class:
        cls.__annotations__ = {**inspect.get_annotations(cls), **properties}
        return cls

    return declare


def has_switch(setting: Setting) -> bool:
    """Tell whether it needs a checkbox, as no value of its field can mean "not given"."""
    return setting.default is None and setting.kind in (*_NUMBERS, *TRIPLES)


def choice_number(identifier: str) -> int:
    """Return the number that files store for a choice, whatever is later added around it."""
    # Menus pass the number through a single-precision float.
    return zlib.crc32(identifier.encode()) & 0x7FFFFF


def choice_label(setting: Setting, choice: str) -> str:
    return {**_LABELS, **setting.choice_labels}.get(choice, choice.replace("_", " ").title())


def choice_items(setting: Setting) -> list[tuple[str, str, str, int]]:
    unset = {NO_CHOICE: f"No {setting.label.lower()}"} if setting.default is None else {}
    return [
        (name, choice_label(setting, name), about, choice_number(name))
        for name, about in {**unset, **setting.choices}.items()
    ]


def value_property(setting: Setting, *, clamp: bool, **options: Any) -> object:
    """Return the property of a setting that is neither a place nor a collection.

    Without `clamp`, a value out of range gets through, to be refused by name.
    """
    options = {"name": setting.label, "description": setting.description, **options}
    if setting.default is not None:
        options["default"] = setting.default
    elif setting.initial is not None:
        options["default"] = setting.initial
    if setting.kind is Kind.FLAG:
        return props.BoolProperty(**{"default": True, **options})
    if setting.kind is Kind.CHOICE:
        return props.EnumProperty(items=choice_items(setting), **{"default": NO_CHOICE, **options})
    if setting.kind is Kind.VELOCITY:
        return props.FloatVectorProperty(subtype="VELOCITY", size=3, step=10, **options)
    low, high = ("min", "max") if clamp else ("soft_min", "soft_max")
    if setting.kind is Kind.SLOW_MOTION:
        options = {"default": (0.3, 0.7, 0.25), low: 0, "soft_max": 1, **options}
        return props.FloatVectorProperty(size=3, step=5, **options)
    least = _LEAST_POSITIVE if setting.positive else setting.minimum
    options |= _DRAG_STEPS.get(setting.name, {})
    options = {**_NUMBERS[setting.kind], low: least, high: setting.maximum, **options}
    if setting.kind is Kind.COUNT:
        options |= {low: int(least), high: int(setting.maximum)}
        return props.IntProperty(**options)
    return props.FloatProperty(**options)


def form_properties(
    settings: Mapping[str, Setting], on_change: Callable[[Form, str], None], is_panel: bool = False
) -> dict[str, object]:
    """Return the properties of an operator or of the panel, which call `on_change` by name."""
    made = {}

    def add(name: str, make: Callable[..., object], /, *given: Setting, **options: object) -> None:
        # A value remembered from an operator's last call would count as given.
        flags = set() if is_panel else {"SKIP_SAVE"}
        made[name] = make(*given, **options, options=flags, update=updater(on_change, name))

    for name, setting in settings.items():
        label, texts = setting.label, {"name": setting.label, "description": setting.description}
        if has_switch(setting):
            tip = _SWITCH_TIPS.get(name, f"Hold {label} at this value. Off, the throw works it out")
            add(f"use_{name}", props.BoolProperty, name=f"Use {label}", description=tip)
        if setting.kind not in (Kind.PLACE, Kind.COLLECTION):
            add(name, value_property, setting, clamp=is_panel)
        elif is_panel:
            kind = Object if setting.kind is Kind.PLACE else Collection
            add(name, props.PointerProperty, type=kind, **texts)
        else:  # an operator cannot point to a data-block
            add(name, props.StringProperty, **texts)
        if setting.kind is Kind.PLACE:
            point = {"name": f"{label} Point", "description": "A world point in place of an object"}
            bone = {"name": "Bone", "description": f"The armature's bone that is the {name}"}
            add(f"{name}_bone", props.StringProperty, **bone)
            add(f"{name}_location", props.FloatVectorProperty, subtype="TRANSLATION", **point)
            add(f"use_{name}_location", props.BoolProperty, **point)
    return made


def property_names(settings: Mapping[str, Setting]) -> tuple[str, ...]:
    return tuple(form_properties(settings, lambda _form, _changed: None))
