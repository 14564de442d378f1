"""Convert between a throw's arguments and a form: the properties of the panel or of an operator.

A form shows every value in force, a preset's included. The arguments have only what was given.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from functools import lru_cache
from typing import Any, TypeVar

import bpy
import numpy as np
from bpy.types import ID

from ...core.errors import ThrowError
from ...core.notes import did_you_mean
from ...core.settings.declarations import (
    ARC_SETTINGS,
    SETTINGS,
    SPINNING,
    TRIPLES,
    Kind,
    Setting,
    Settings,
)
from ...core.settings.letting_go import AIMING, UNUSED_BY_BURST, with_burst_defaults
from ...core.settings.presets import PRESET_CONDITIONS, with_preset
from ...scene.data.subjects import Subject
from ...scene.data.world import metres_per_unit
from .arguments import ThrowArguments, is_alive
from .context import Form, scene_in
from .properties import FIELDS, NO_CHOICE, TARGET, THROW_FIELDS, has_switch

_DEFAULTS = {name: setting.default for name, setting in THROW_FIELDS.items()}
_being_filled: list[bool] = []
_Item = TypeVar("_Item")


def read(form: Form) -> ThrowArguments:
    """Return the fewest arguments that give what a filled form shows."""
    shown = shown_values(form, THROW_FIELDS)
    settings = _settings(shown)
    for name, setting in THROW_FIELDS.items():
        is_overruled = name == "land_rotation" and settings.keeps_grip  # so kept for later
        if (setting.refusal or setting is TARGET) and not (
            is_overruled or setting.applies(settings)
        ):
            shown[name] = setting.default
    if settings.sets_launch:
        shown |= {name: _DEFAULTS[name] for name in AIMING}
    if settings.terminal_speed is None:
        shown |= {name: _DEFAULTS[name] for name in SPINNING}
    if not form.is_burst:
        return _fewest(shown)
    shown |= {name: _DEFAULTS[name] for name in UNUSED_BY_BURST}
    # A burst has other defaults for these, so leaving one out would change it.
    return _fewest(shown).changed(**{name: shown[name] for name in with_burst_defaults({})})


def _fewest(shown: Mapping[str, Any]) -> ThrowArguments:
    unusual = {name: value for name, value in shown.items() if value != _DEFAULTS[name]}
    from_preset = preset_values(shown["preset"], unusual)
    own = {name: value for name, value in shown.items() if value != from_preset[name]}
    arc = {name: shown[name] for name in (*ARC_SETTINGS, "height_from") if name in unusual}
    for given in own, own | arc, own | unusual:
        args = ThrowArguments.of(**given | {"preset": shown["preset"]})
        if in_force(args) == shown:
            return args
    # No argument can take a preset's setting away, so the rest of it is spelt out.
    return ThrowArguments.of(**unusual | {"preset": None})


def shown_values(form: Form, settings: Mapping[str, Setting]) -> dict[str, Any]:
    return {name: shown_value(form, setting) for name, setting in settings.items()}


def passed_values(form: Form, settings: Mapping[str, Setting]) -> dict[str, Any]:
    """Return just what a script passed to an operator."""
    given = {}
    for name, setting in settings.items():
        has_say = has_switch(setting) and form.is_property_set(f"use_{name}")
        if setting.kind is Kind.PLACE:
            given[name] = _place(form, name, form.is_property_set(f"{name}_location"))
        elif form.is_property_set(name) and (not has_say or is_given(form, name)):
            given[name] = _field(form, setting)
    return given


def settings_in(form: Form, group: type) -> object:
    """Return the dataclass that `Setting.applies` takes. It looks up no name, so cannot fail."""
    values = {}
    for setting in (FIELDS[field.name] for field in fields(group)):
        is_named = setting.kind in (Kind.PLACE, Kind.COLLECTION)
        values[setting.name] = (
            is_given(form, setting.name) or None if is_named else shown_value(form, setting)
        )
    return group(**values)


def fill(form: Form, values: Mapping[str, Any], solved: Mapping[str, float] | None = None) -> None:
    """Show values in a form. The fields of those that are None start from the `solved` ones."""
    with filling():
        for name, value in values.items():
            setting = FIELDS[name]
            if setting.kind is Kind.PLACE:
                is_subject = isinstance(value, Subject)
                _refer(form, name, value.owner if is_subject else None)
                setattr(form, f"{name}_bone", value.bone if is_subject else "")
                setattr(form, f"use_{name}_location", isinstance(value, tuple))
                if isinstance(value, tuple):
                    setattr(form, f"{name}_location", value)
            elif setting.kind is Kind.COLLECTION:
                _refer(form, name, value)
            elif has_switch(setting):
                setattr(form, f"use_{name}", value is not None)
                if (number := (solved or {}).get(name) if value is None else value) is not None:
                    setattr(form, name, number)
            elif value is None:
                form.property_unset(name)
            else:
                setattr(form, name, value)


def release_objects(form: Form) -> None:
    """Point to nothing, as a pointer would keep a deleted object in the file."""
    fill(form, {name: None for name in THROW_FIELDS if isinstance(getattr(form, name), ID)})


@contextmanager
def filling() -> Iterator[None]:
    """Mark the changes within as ours, so that forms do not answer them as the user's."""
    _being_filled.append(True)
    try:
        yield
    finally:
        _being_filled.pop()


def is_being_filled() -> bool:
    return bool(_being_filled)


def in_force(args: ThrowArguments) -> dict[str, Any]:
    """Return every setting's value, with the preset and the defaults filled in."""
    values = with_preset(args.given, metres_per_unit(scene_in(bpy.context)))
    return {name: as_shown(value) for name, value in (_DEFAULTS | values).items()}


def preset_conditions(form: Form) -> dict[str, object]:
    """Return those of the `PRESET_CONDITIONS` that a form gives."""
    shown = shown_values(form, {name: FIELDS[name] for name in PRESET_CONDITIONS})
    return {name: value for name, value in shown.items() if value != _DEFAULTS[name]}


def preset_values(preset: str | None, given: Mapping[str, object]) -> Mapping[str, object]:
    """Return every setting's value from the preset or by default, under the given conditions."""
    conditions = tuple((name, as_shown(given.get(name))) for name in PRESET_CONDITIONS)
    return _preset_values(preset, conditions, metres_per_unit(scene_in(bpy.context)))


@lru_cache
def _preset_values(
    preset: str | None, conditions: tuple[tuple[str, object], ...], _metres: float
) -> Mapping[str, object]:
    values = in_force(ThrowArguments.of(preset=preset, **dict(conditions)))
    return values | {name: _DEFAULTS[name] for name in PRESET_CONDITIONS}


def may_rest(args: ThrowArguments) -> bool:
    """Tell whether Contact is free to follow the surface: no tip leads, and no preset sets it."""
    values, preset = in_force(args), with_preset({"preset": args.given.get("preset")})
    tip_leads = _settings(values | {"contact": "AUTO"}).touches_with_tip
    return values["contact"] in ("AUTO", "BOTTOM") and "contact" not in preset and not tip_leads


def is_given(form: Form, name: str) -> bool:
    """Tell whether a number's switch is on, or a place or a collection is set."""
    if has_switch(FIELDS[name]):
        return bool(getattr(form, f"use_{name}"))
    return bool(getattr(form, name) or getattr(form, f"use_{name}_location", False))


def look_up(collection: "bpy.types.bpy_prop_collection[_Item]", name: str, what: str) -> _Item:
    """Return what an operator's property names, or refuse."""
    found = collection.get(name)
    if found is None:
        raise ThrowError(f'There is no {what} "{name}"{did_you_mean(name, collection.keys())}')
    return found


def _settings(values: Mapping[str, Any]) -> Settings:
    """Return them without the target, which is a field of a form but no setting."""
    return Settings(**{name: values[name] for name in SETTINGS})


def shown_value(form: Form, setting: Setting) -> object:
    if setting.kind is Kind.PLACE:
        return _place(form, setting.name, getattr(form, f"use_{setting.name}_location"))
    if has_switch(setting) and not is_given(form, setting.name):
        return None
    value = _field(form, setting)
    # A flag with no default is ticked, which leaves it to the throw to apply where it can.
    return None if value is True and setting.default is None else value


def _field(form: Form, setting: Setting) -> object:
    value = getattr(form, setting.name)
    if setting.kind is Kind.COLLECTION and isinstance(value, str):
        return look_up(bpy.data.collections, value, "collection") if value else None
    if setting.kind in TRIPLES:
        return as_shown(tuple(value))
    return None if setting.default is None and value == NO_CHOICE else as_shown(value)


def _place(form: Form, name: str, has_point: bool) -> object:
    owner, bone = getattr(form, name), getattr(form, f"{name}_bone")
    if not owner:
        return as_shown(tuple(getattr(form, f"{name}_location"))) if has_point else None
    if isinstance(owner, str):
        in_scene = bpy.context.scene.objects.get(owner) if bpy.context.scene else None
        return Subject(in_scene or look_up(bpy.data.objects, owner, "object"), bone)
    return Subject(owner, bone if owner.pose else "") if is_alive(owner) else None


def _refer(form: Form, name: str, block: ID | None) -> None:
    is_by_name = isinstance(getattr(form, name), str)
    setattr(form, name, (block.name if block else "") if is_by_name else block)


def as_shown(value: object) -> object:
    """Return a value as a field would give it back, in single precision."""
    if isinstance(value, tuple | list):
        return tuple(map(as_shown, value))
    return _as_typed(value) if isinstance(value, float) else value


@lru_cache
def _as_typed(number: float) -> float:
    """Return 0.4, and not single precision's 0.4000000059."""
    return float(str(np.float32(number)))
