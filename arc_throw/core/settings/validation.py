"""Turn what a caller gave into `Settings`, or refuse it with a note that names the setting."""

import math
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np

from ..errors import ThrowError
from ..notes import Note, Suggestion, did_you_mean, listed
from .declarations import (
    ARC_ROWS,
    ARC_SETTINGS,
    SETTINGS,
    SPINNING,
    Kind,
    Section,
    Setting,
    Settings,
)
from .presets import PRESETS, with_preset

_SLOWEST, _FASTEST = np.float32(0.01), 10  # in single precision, as the panel has it
_REFUSABLE = [setting for setting in SETTINGS.values() if setting.refusal]


def check_values(
    given: Mapping[str, Any], known: Mapping[str, Setting] = SETTINGS
) -> dict[str, Any]:
    """Check each setting alone and return plain values. None counts as not given."""
    for name in given:
        if name not in known:
            text, hint = 'There is no setting "{setting}"{hint}', did_you_mean(name, known)
            raise ThrowError(Note("unknown_setting", text, setting=name, hint=hint))
    return {
        name: _check_value(known[name], value) for name, value in given.items() if value is not None
    }


def check_settings(given: Mapping[str, Any]) -> Settings:
    """Check the settings alone and together, and fill in the preset and the defaults."""
    return combine(check_values(given))


def combine(checked: Mapping[str, Any], metres: float = 1.0) -> Settings:
    """Fill in the preset and the defaults, and refuse clashes. One unit is `metres` long."""
    settings = Settings(**with_preset(checked, metres))
    if settings.keeps_grip:
        _check_grip(settings)
        settings = replace(settings, land_rotation="ANY", contact="AUTO")
    _check_arc(settings)
    if settings.is_body:
        _check_body(settings)
    _check_that_all_apply(settings)
    _check_lift(settings)
    if settings.is_trick_shot:
        _check_trick_shot(settings)
    if settings.apex is not None and settings.depth is not None:
        text = "Depth needs a target to go into: give one in place of Apex, or drop Depth."
        raise without_setting("depth", "clash", text, settings=("depth", "apex"))
    return settings


def without_setting(name: str, kind: str, template: str, /, **figures: object) -> ThrowError:
    """Return a refusal that suggests a setting's default. The template may name its {label}."""
    setting = SETTINGS[name]
    figures = {"label": setting.label, **figures}
    return ThrowError(Note(kind, template, Suggestion(name, setting.default), **figures))


def _named(setting: Setting) -> str:
    """Return a setting's label, with its Python name where that differs."""
    label = setting.label
    return label if label.lower() == setting.name else f"{label} ({setting.name})"


def _must_be(
    setting: Setting, wanted: str, value: object, instead: object = None, end: str = "."
) -> ThrowError:
    """Return the refusal of one value. `instead` is the nearest that would be accepted."""
    is_figure = type(value) is float and setting.kind not in (Kind.FLAG, Kind.CHOICE)
    text = "{label} must be {wanted}, not " + ("{value}" if is_figure else "{typed}") + "{end}"
    suggestion = None if instead is None else Suggestion(setting.name, instead)
    figures = {"setting": setting.name, "label": _named(setting), "wanted": wanted, "value": value}
    return ThrowError(Note("bad_value", text, suggestion, **figures, typed=repr(value), end=end))


def _check_value(setting: Setting, value: Any) -> object:
    if setting.kind in (Kind.PLACE, Kind.COLLECTION):
        return value
    if setting.kind is Kind.CHOICE:
        return _check_choice(setting, value)
    if setting.kind is Kind.FLAG:
        if not isinstance(value, int | np.bool_) or value not in (0, 1):
            raise _must_be(setting, "True or False", value)
        return bool(value)
    if setting.kind is Kind.VELOCITY:
        return _check_three(setting, value, "three speeds (x, y, z)")
    if setting.kind is Kind.SLOW_MOTION:
        return _check_slow_motion(setting, value)
    number = _check_number(setting, value)
    if setting.kind is Kind.COUNT and not number.is_integer():
        raise _must_be(setting, "a whole number", number, round(number))
    return int(number) if setting.kind is Kind.COUNT else number


def _check_three(setting: Setting, value: Any, wanted: str) -> tuple[float, ...]:
    if not hasattr(value, "__len__") or isinstance(value, str | bytes) or len(value) != 3:
        raise _must_be(setting, wanted, value)
    return tuple(_check_number(setting, part) for part in value)


def _check_slow_motion(setting: Setting, value: object) -> tuple[float, ...]:
    start, end, speed = _check_three(setting, value, "three numbers (start, end, speed)")
    if not 0 <= start < end <= 1:
        wanted = "from a start to a later end, as shares of the flight between 0 and 1"
        raise _must_be(setting, wanted, value)
    if not _SLOWEST <= np.float32(speed) <= _FASTEST:
        raise _must_be(setting, f"at a speed between {_SLOWEST:g} and {_FASTEST}", speed)
    return start, end, speed


def _check_choice(setting: Setting, value: object) -> str:
    choice = str(value).strip().upper().replace(" ", "_")
    choice = choice[:1] + choice[1:].replace("-", "_")
    if not isinstance(value, str) or choice not in setting.choices:
        nearest = next(iter(get_close_matches(choice, setting.choices)), None)
        hint = did_you_mean(choice, setting.choices)
        raise _must_be(setting, listed(setting.choices, "or"), value, nearest, hint)
    return choice


def _check_number(setting: Setting, value: Any) -> float:
    low, high = setting.minimum, setting.maximum
    if type(value) in (float, int) and max(low, 1e-300) <= value <= high:
        return float(value)
    if isinstance(value, bool) or not isinstance(value, Real):
        raise _must_be(setting, "a number", value)
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise _must_be(setting, "a finite number", number)
    nearest = min(max(number, low), high)
    if setting.kind is Kind.ANGLE:
        # Blender's single-precision 90° is a hair over the limit.
        if abs(number - nearest) > 1e-6:
            end = "° (in Python, angles are radians)."
            wanted = f"between {math.degrees(low):.0f}° and {math.degrees(high):.0f}°"
            raise _must_be(setting, wanted, math.degrees(number), end=end)
    elif setting.positive and number <= 0:
        raise _must_be(setting, "more than 0", number)
    elif number != nearest:
        bound = f"at {'least' if number < low else 'most'} {nearest:,.10g}"
        raise _must_be(setting, bound, number, nearest)
    return float(nearest)


def _check_arc(settings: Settings) -> None:
    row = tuple(name for name in ARC_SETTINGS if getattr(settings, name) is not None)
    if row not in ARC_ROWS:
        advice = "give one of them, or Max Height with either Apex Time or Land Frame."
        labels = listed(_named(SETTINGS[name]) for name in row)
        raise ThrowError(Note("clash", "{labels} clash: " + advice, settings=row, labels=labels))
    if settings.height_from != "WORLD" and (settings.max_height or 0) < 0:
        end = "; to throw downward, give Land Frame, Speed or Angle."
        raise _must_be(SETTINGS["max_height"], "at least 0", settings.max_height, end=end)


def _check_grip(settings: Settings) -> None:
    for name in "depth", "quiver", "bounces", "bank":
        if _asks_for_more(settings, SETTINGS[name]):
            text = "{label} and Grip SAME clash: drop one of them."
            raise without_setting(name, "clash", text, settings=(name, "grip"))


def _check_that_all_apply(settings: Settings) -> None:
    """Refuse the first setting that is out of place, and any that share its refusal."""
    misplaced = [s for s in _REFUSABLE if not s.applies(settings) and _asks_for_more(settings, s)]
    if not misplaced:
        return
    first = misplaced[0]
    named = {s.name: _named(s) for s in misplaced if s.refusal == first.refusal}
    way_out = ("spin", "TUMBLE") if first.section is Section.SPIN else (first.name, first.default)
    figures = {"settings": tuple(named), "labels": listed(named.values()), "spin": settings.spin}
    them = "them" if len(named) > 1 else "that setting"
    raise ThrowError(Note("misplaced", first.refusal, Suggestion(*way_out), **figures, them=them))


def _asks_for_more(settings: Settings, setting: Setting) -> bool:
    """Tell whether a setting asks for anything that the flight does not do anyway."""
    value, spin = getattr(settings, setting.name), settings.spin
    is_met = (spin, value) == ("AIM", "TIP_FIRST") or (spin, setting.name) == ("NONE", "spin_axis")
    is_nothing = value == 0 and setting.name != "depth"  # a depth of 0 still asks for the surface
    return value != setting.default and not is_nothing and not is_met


def _check_trick_shot(settings: Settings) -> None:
    ending, is_both = settings.ending, settings.bounces > 0 and settings.ending_kind.rests_on_target
    shot = f"the ending {ending}" if settings.bank is None else "Bank"
    shot = "Bounces" if settings.bounces else shot
    # Only a hull can settle like the target, and the solver finds out whether it is one.
    lands = ("ANY",) if settings.rebounds_first else ("ANY", "TARGET")
    _refuse_clashes(
        shot,
        ("ending", f"The ending {ending}", is_both),
        ("apex", "Apex", settings.apex is not None),
        ("land_rotation", _named(SETTINGS["land_rotation"]), settings.land_rotation not in lands),
        *_sticking(settings),
    )


def _check_lift(settings: Settings) -> None:
    given = [SETTINGS[name].label for name in SPINNING if getattr(settings, name) is not None]
    if given and settings.terminal_speed is None:
        text = "{label} needs air: give a Terminal Speed (terminal_speed), or a ball's preset."
        football = Suggestion("terminal_speed", PRESETS["FOOTBALL"]["terminal_speed"])
        raise ThrowError(Note("misplaced", text, football, label=given[0]))
    if settings.lifts and settings.spin != "NONE":
        text = "{label} sets the spin itself: set Spin to NONE, with no Turns or Land Rotation."
        label = given[0] if given else "A flying disc"
        raise without_setting("spin", "clash", text, settings=("spin",), label=label)
    if settings.glides and settings.sidespin is not None and abs(settings.sidespin) < 1:
        raise _must_be(SETTINGS["sidespin"], "at least 1 either way for a disc", settings.sidespin)


def _check_body(settings: Settings) -> None:
    """Refuse what a character cannot do: it has no fixed shape to bounce or to stick with."""
    _refuse_clashes(
        "Pivot BODY",
        ("ending", f"The ending {settings.ending}", not settings.ending_kind.stays),
        ("bounces", "Bounces", settings.bounces > 0),
        ("bank", "Bank", settings.bank is not None),
        ("pivot", "Lift", settings.lifts),
        *_sticking(settings),
    )
    if settings.sets_launch and settings.land_frame is None:
        text = "With Pivot BODY and no target, give the Land Frame on which the character lands."
        raise ThrowError(Note("clash", text, settings=("pivot",)))


def _sticking(settings: Settings) -> list[tuple[str, str, bool]]:
    return [
        ("contact", "Contact TIP", settings.contact == "TIP"),
        ("depth", "Depth", settings.depth is not None),
        ("quiver", "Quiver", settings.quiver > 0),
    ]


def _refuse_clashes(shot: str, *others: tuple[str, str, bool]) -> None:
    """Refuse the first of the others that is given. Each is (name, label, whether given)."""
    for name, label, clashes in others:
        if clashes:
            text = "{label} and {shot} clash: drop one of them."
            raise without_setting(name, "clash", text, settings=(name,), label=label, shot=shot)
