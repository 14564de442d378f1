"""Between an `Aim` and a form: the generated properties of the panel or of an operator.

A form shows every value in force, a preset's included. An aim has only those that were given.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.errors import ThrowError
from ...core.notes import did_you_mean
from ...core.settings.declarations import ARC_ROWS, ARC_SETTINGS, Kind, Setting
from ...core.settings.presets import with_preset
from ...scene.data.blender_types import not_none
from ...scene.data.subjects import Subject
from ...scene.data.world import metres_per_unit
from .arguments import Aim, is_alive
from .properties import FIELDS, NO_CHOICE, PROPERTY_NAMES, has_switch

_DEFAULTS = {name: setting.default for name, setting in FIELDS.items()}
_being_filled: list[bool] = []


def read(form: Any) -> Aim:
    """Return the fewest settings that give what a filled form shows."""
    shown = {name: _value(form, setting) for name, setting in FIELDS.items()}
    shown |= {name: _DEFAULTS[name] for name in shown if not applies(form, name)}
    unusual = {name: value for name, value in shown.items() if value != _DEFAULTS[name]}
    from_preset = _preset_alone(shown["preset"])
    own = {name: value for name, value in shown.items() if value != from_preset[name]}
    arc = {name: shown[name] for name in (*ARC_SETTINGS, "height_from") if name in unusual}
    for given in own, own | arc, own | unusual:
        aim = Aim.of(**given | {"preset": shown["preset"]})
        if in_force(aim) == shown:
            return aim
    # No argument can take a preset's setting away, so the rest of it is spelt out.
    return Aim.of(**unusual | {"preset": None})


def read_arguments(form: Any) -> Aim:
    """Return just what a script passed to an operator."""
    given = {}
    for name, setting in FIELDS.items():
        if setting.kind is Kind.PLACE:
            given[name] = _place(form, name, form.is_property_set(f"{name}_location"))
        elif form.is_property_set(name) and not _is_switched_off(form, setting):
            given[name] = _field(form, setting)
    return Aim.of(**given)


def fill(form: Any, aim: Aim, solved: Mapping[str, float] | None = None) -> None:
    """Show an aim in a form. Fields that it leaves open start from the `solved` values."""
    with filling():
        for name, value in in_force(aim).items():
            setting = FIELDS[name]
            if setting.kind is Kind.PLACE:
                fill_place(form, name, value)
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


def fill_place(form: Any, name: str, place: Any) -> None:
    with filling():
        is_subject = isinstance(place, Subject)
        _refer(form, name, place.owner if is_subject else None)
        setattr(form, f"{name}_bone", place.bone if is_subject else "")
        setattr(form, f"use_{name}_location", isinstance(place, tuple))
        if isinstance(place, tuple):
            setattr(form, f"{name}_location", place)


def release_objects(form: Any) -> None:
    """Point to nothing, as a pointer would keep a deleted object in the file."""
    with filling():
        for name in FIELDS:
            if isinstance(getattr(form, name), bpy.types.ID):
                setattr(form, name, None)


def snapshot(form: Any) -> dict[str, Any]:
    values = {name: getattr(form, name) for name in PROPERTY_NAMES}
    return {name: v.copy() if isinstance(v, Vector) else v for name, v in values.items()}


def restore(form: Any, values: Mapping[str, Any]) -> None:
    with filling():
        for name, value in values.items():
            setattr(form, name, value)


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


def in_force(aim: Aim) -> dict[str, Any]:
    """Return every setting's value, with the preset and the defaults filled in."""
    values = with_preset(aim.given, metres_per_unit(not_none(bpy.context.scene)))
    if "turns" in values or values.get("land_rotation", "ANY") != "ANY":
        values.setdefault("spin", "TUMBLE")
    return {name: _rounded(value) for name, value in (_DEFAULTS | values).items()}


def _preset_alone(preset: str | None) -> Mapping[str, Any]:
    return _preset_in_units(preset, metres_per_unit(not_none(bpy.context.scene)))


@lru_cache
def _preset_in_units(preset: str | None, _metres: float) -> Mapping[str, Any]:
    return in_force(Aim.of(preset=preset))


def may_rest(aim: Aim) -> bool:
    """Tell whether Contact is free to follow the surface: no tip leads, and no preset sets it."""
    values, preset = in_force(aim), _preset_alone(aim.given.get("preset"))
    tip_leads = values["spin"] == "AIM" or values["land_rotation"] == "TIP_FIRST"
    is_open = values["contact"] in ("AUTO", "BOTTOM") and preset["contact"] == "AUTO"
    return is_open and not tip_leads


def applies(form: Any, name: str) -> bool:
    """Tell whether a setting has a meaning beside the others. If not, it is dimmed and left out."""
    match name:
        case "target":
            return not is_given(form, "apex")
        case "lob":
            return is_given(form, "speed")
        case "height_from":
            return is_given(form, "max_height")
        case "wind":
            return is_given(form, "terminal_speed")
        case "turns":
            return bool(form.spin != "NONE")
        case "spin_axis" | "land_rotation":
            return form.spin not in ("NONE", "AIM")
    return True


def is_given(form: Any, name: str) -> bool:
    if FIELDS[name].kind is Kind.PLACE:
        return bool(getattr(form, name) or getattr(form, f"use_{name}_location"))
    return bool(getattr(form, f"use_{name}"))


def clashing(form: Any, name: str) -> list[str]:
    """Return the given settings that cannot define the arc together with this one."""
    if name not in ARC_SETTINGS:
        return []
    friends = {other for row in ARC_ROWS if name in row for other in row}
    return [other for other in ARC_SETTINGS if other not in friends and is_given(form, other)]


def named(collection: Any, name: str, what: str) -> Any:
    """Look up what an operator's property names."""
    found = collection.get(name)
    if found is None:
        raise ThrowError(f'There is no {what} "{name}"{did_you_mean(name, collection.keys())}')
    return found


def _is_switched_off(form: Any, setting: Setting) -> bool:
    switch = f"use_{setting.name}"
    return has_switch(setting) and form.is_property_set(switch) and not getattr(form, switch)


def _value(form: Any, setting: Setting) -> Any:
    if setting.kind is Kind.PLACE:
        return _place(form, setting.name, getattr(form, f"use_{setting.name}_location"))
    if has_switch(setting) and not is_given(form, setting.name):
        return None
    return _field(form, setting)


def _field(form: Any, setting: Setting) -> Any:
    value = getattr(form, setting.name)
    if setting.kind is Kind.COLLECTION and isinstance(value, str):
        return named(bpy.data.collections, value, "collection") if value else None
    if setting.kind is Kind.VELOCITY:
        return _rounded(tuple(value))
    return None if setting.default is None and value == NO_CHOICE else _rounded(value)


def _place(form: Any, name: str, has_point: bool) -> Any:
    owner, bone = getattr(form, name), getattr(form, f"{name}_bone")
    if not owner:
        return _rounded(tuple(getattr(form, f"{name}_location"))) if has_point else None
    if isinstance(owner, str):
        in_scene = bpy.context.scene.objects.get(owner) if bpy.context.scene else None
        return Subject(in_scene or named(bpy.data.objects, owner, "object"), bone)
    return Subject(owner, bone if owner.pose else "") if is_alive(owner) else None


def _refer(form: Any, name: str, block: Any) -> None:
    if isinstance(getattr(form, name), str):
        block = block.name if block else ""
    setattr(form, name, block)


def _rounded(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return tuple(map(_rounded, value))
    return _as_typed(value) if isinstance(value, float) else value


@lru_cache
def _as_typed(number: float) -> float:
    """Return 0.4, and not single precision's 0.4000000059."""
    return float(str(np.float32(number)))
