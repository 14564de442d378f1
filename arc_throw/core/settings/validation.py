"""Turn what a caller gave into `Settings`, or refuse it by name."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..errors import ThrowError
from ..notes import did_you_mean, figure, listed
from .declarations import ARC_ROWS, ARC_SETTINGS, SETTINGS, Kind, Setting, Settings
from .presets import with_preset


def check_values(
    given: Mapping[str, Any], known: Mapping[str, Setting] = SETTINGS
) -> dict[str, Any]:
    """Check each setting alone and return plain values. None counts as not given."""
    for name in given:
        if name not in known:
            raise ThrowError(f'There is no setting "{name}"{did_you_mean(name, known)}')
    return {
        name: _check_value(known[name], value) for name, value in given.items() if value is not None
    }


def check_settings(given: Mapping[str, Any]) -> Settings:
    """Check the settings alone and together, and fill in the preset and the defaults."""
    return combine(check_values(given))


def combine(checked: Mapping[str, Any], metres: float = 1.0) -> Settings:
    """Do the part of `check_settings` that follows `check_values`, in units of so many metres."""
    values = with_preset(checked, metres)
    if "turns" in values or values.get("land_rotation", "ANY") != "ANY":
        values.setdefault("spin", "TUMBLE")
    settings = Settings(**values)
    _check_arc(settings)
    _check_spin(settings)
    _check_physics(settings)
    return settings


def _named(name: str) -> str:
    """Name a setting for readers of the panel and of Python alike."""
    label = SETTINGS[name].label if name in SETTINGS else name.title()
    return label if label.lower() == name else f"{label} ({name})"


def _check_value(setting: Setting, value: Any) -> Any:
    if setting.kind in (Kind.PLACE, Kind.COLLECTION):
        return value
    if setting.kind is Kind.CHOICE:
        return _check_choice(setting, value)
    if setting.kind is Kind.FLAG:
        if not isinstance(value, int | np.bool_) or value not in (0, 1):
            raise ThrowError(f"{_named(setting.name)} must be True or False, not {value!r}.")
        return bool(value)
    if setting.kind is Kind.VELOCITY:
        parts = (
            list(value) if hasattr(value, "__len__") and not isinstance(value, str | bytes) else []
        )
        if len(parts) != 3:
            raise ThrowError(
                f"{_named(setting.name)} must be three speeds (x, y, z), not {value!r}."
            )
        return tuple(_check_number(setting, part) for part in parts)
    number = _check_number(setting, value)
    if setting.kind is Kind.COUNT and not number.is_integer():
        raise ThrowError(f"{_named(setting.name)} must be a whole number, not {figure(number)}.")
    return int(number) if setting.kind is Kind.COUNT else number


def _check_choice(setting: Setting, value: Any) -> str:
    choice = str(value).strip().upper().replace(" ", "_")
    choice = choice[:1] + choice[1:].replace("-", "_")
    if not isinstance(value, str) or choice not in setting.choices:
        raise ThrowError(
            f"{_named(setting.name)} must be {listed(setting.choices, 'or')}, not {value!r}"
            f"{did_you_mean(choice, setting.choices)}"
        )
    return choice


def _check_number(setting: Setting, value: Any) -> float:
    if type(value) in (float, int) and max(setting.minimum, 1e-300) <= value <= setting.maximum:
        return float(value)
    name = _named(setting.name)
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ThrowError(f"{name} must be a number, not {value!r}.")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise ThrowError(f"{name} must be a finite number, not {number}.")
    if setting.kind is Kind.ANGLE:
        # Blender's single-precision 90° is a hair over the limit.
        if abs(number) > setting.maximum + 1e-6:
            raise ThrowError(
                f"{name} must be between -90° and 90°, not {figure(math.degrees(number))}° "
                "(in Python, angles are radians)."
            )
        return min(max(number, setting.minimum), setting.maximum)
    if setting.positive and number <= 0:
        raise ThrowError(f"{name} must be more than 0, not {figure(number)}.")
    if number < setting.minimum:
        raise ThrowError(f"{name} must be at least {setting.minimum:,.0f}, not {figure(number)}.")
    if number > setting.maximum:
        raise ThrowError(f"{name} must be at most {setting.maximum:,.0f}, not {figure(number)}.")
    return number


def _check_arc(settings: Settings) -> None:
    row = tuple(name for name in ARC_SETTINGS if getattr(settings, name) is not None)
    if row not in ARC_ROWS:
        raise ThrowError(
            f"{listed(map(_named, row))} clash: give one of them, "
            "or Max Height with either Apex Time or Land Frame."
        )
    if settings.lob and settings.speed is None:
        raise ThrowError("Lob picks the high arc for a launch speed: give Speed too, or drop Lob.")
    if settings.height_from != "RELEASE" and settings.max_height is None:
        raise ThrowError(f"{_named('height_from')} needs a {_named('max_height')} to measure.")
    if settings.height_from != "WORLD" and (settings.max_height or 0) < 0:
        raise ThrowError(
            f"{_named('max_height')} must be at least 0, not {figure(settings.max_height or 0)}; "
            "to throw downward, give Land Frame, Speed or Angle."
        )


def _check_spin(settings: Settings) -> None:
    asked = {
        "NONE": {"turns": bool(settings.turns), "land_rotation": settings.land_rotation != "ANY"},
        "AIM": {
            "land_rotation": settings.land_rotation == "TARGET",
            "spin_axis": settings.spin_axis != "AUTO",
        },
    }.get(settings.spin, {})
    if clashing := [_named(name) for name, is_asked in asked.items() if is_asked]:
        raise ThrowError(
            f"Spin {settings.spin} clashes with {listed(clashing)}: set Spin to TUMBLE, "
            f"or drop {'them' if len(clashing) > 1 else 'that setting'}."
        )


def _check_physics(settings: Settings) -> None:
    if any(settings.wind) and settings.terminal_speed is None:
        raise ThrowError(f"Wind needs air to push with: give a {_named('terminal_speed')} too.")
    if not settings.is_trick_shot:
        return
    shot = "Bounces" if settings.bounces else "the ending SETTLE"
    clashes = {
        "The ending SETTLE": settings.bounces and settings.ending == "SETTLE",
        "Apex": settings.apex is not None,
        _named("land_rotation"): settings.land_rotation != "ANY",
        "Contact TIP": settings.contact == "TIP",
    }
    if clashing := [name for name, is_given in clashes.items() if is_given]:
        raise ThrowError(f"{clashing[0]} and {shot} clash: drop one of them.")
