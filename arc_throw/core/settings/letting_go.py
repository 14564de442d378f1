"""What a throw with no target may be asked for."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..errors import ThrowError
from ..notes import Note, Suggestion
from .declarations import (
    ARC_SETTINGS,
    CATCHER_CONTROL,
    LAUNCH_SETTINGS,
    SETTINGS,
    SPINNING,
    Settings,
)
from .validation import combine, without_setting

DROP_DEFAULTS: Mapping[str, Any] = {"inherit": 1.0, "spin": "INHERIT", "ending": "BOUNCE"}
BURST_DEFAULTS: Mapping[str, Any] = {"speed": 5.0, "spin": "TUMBLE", "ending": "BOUNCE"}
_RUBBLE = {"bounciness": 0.3, "friction": 0.6}
# Of the settings of a volley.
NOT_IN_BURST = "spread", "scatter", "on_ground", "instances", "close_up", "close_up_at"
# These say how to reach a target.
AIMING = (
    *(name for name in ARC_SETTINGS if name != "land_frame"),
    "height_from",
    "lob",
    "bounces",
    "bank",
    "curve",
)
NEEDING_A_TARGET = (*AIMING, "depth", "absorb", "rest_up", "grip")
# Its Speed decides the whole launch, and pieces that were each retimed would overlap.
_BEYOND_A_BURST = (*LAUNCH_SETTINGS, "land_frame", "hang", "delay", "slow_motion", CATCHER_CONTROL)
UNUSED_BY_BURST = {*NEEDING_A_TARGET, *_BEYOND_A_BURST} - {"speed"}


def with_drop_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: value for name, value in given.items() if value is not None}
    defaults = dict(DROP_DEFAULTS)
    has_lift = values.get("preset") == "FLYING_DISC" or not values.keys().isdisjoint(SPINNING)
    if has_lift or "turns" in values or values.get("land_rotation", "ANY") != "ANY":
        del defaults["spin"]  # they imply a spin, as in any throw
    return defaults | values


def with_burst_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: value for name, value in given.items() if value is not None}
    return {**BURST_DEFAULTS, **({} if "preset" in values else _RUBBLE), **values}


def lets_go(given: Mapping[str, Any], has_target: bool) -> bool:
    """Tell a throw that is meant to have no target from one whose target was forgotten."""
    asks = given.get("spin") == "INHERIT" or any(name in given for name in LAUNCH_SETTINGS)
    return asks and not has_target and "apex" not in given


def combine_for(checked: Mapping[str, Any], has_target: bool, metres: float = 1.0) -> Settings:
    """Return the `Settings`, and refuse any that do not suit a throw with, or without, a target."""
    if not lets_go(checked, has_target):
        for name in LAUNCH_SETTINGS:
            if checked.get(name, SETTINGS[name].default) != SETTINGS[name].default:
                text = "{label} is for a throw with no target or Apex: leave out one or the other."
                raise without_setting(name, "clash", text, settings=(name,))
        return combine({n: v for n, v in checked.items() if n not in LAUNCH_SETTINGS}, metres)
    # Naming a launch setting takes the preset's arc away.
    settings = combine({"inherit": 0.0, **checked}, metres)
    for name, label in _needing_a_target(settings).items():
        text = "{label} needs a target: give one in place of Velocity and Inherit, or leave it out."
        instead = Suggestion(name, "BOUNCE" if name == "ending" else SETTINGS[name].default)
        raise ThrowError(Note("clash", text, instead, settings=(name,), label=label))
    return settings


def unused_by_burst(checked: Mapping[str, Any]) -> dict[str, str]:
    """Return the given settings that a burst does not take, each with its label for a message."""
    # Not combined, as a burst could not follow the advice about a clash.
    settings = replace(Settings(**checked), speed=None)
    return _needing_a_target(settings) | _labels_of_given(settings, _BEYOND_A_BURST)


def _needing_a_target(settings: Settings) -> dict[str, str]:
    """Return the given settings that need a target, each with its label for a message."""
    found = _labels_of_given(settings, NEEDING_A_TARGET)
    if settings.land_rotation == "TARGET":
        found["land_rotation"] = "Land Rotation TARGET"
    if settings.ending_kind.rests_on_target or settings.ending_kind.follows_target:
        found["ending"] = f"The ending {settings.ending}"
    return found


def _labels_of_given(settings: Settings, names: Iterable[str]) -> dict[str, str]:
    return {n: SETTINGS[n].label for n in names if getattr(settings, n) != SETTINGS[n].default}
