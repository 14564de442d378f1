"""The built-in presets, and how given settings override them."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from .declarations import ARC_SETTINGS, EARTH_GRAVITY, LAUNCH_SETTINGS, SETTINGS, SPINNING, Kind
from .ending_kinds import ending_kind

_COMPETITION_SPEED = 12.5  # m/s, for thrown knives and axes
_AIR_DENSITY = 1.204  # kg/m³ at 20 °C
DISC_FLAT_DRAG = 0.92  # the drag coefficient of a disc that falls flat
_SOLID, _HOLLOW = 2 / 5, 2 / 3


class BallFigures(NamedTuple):
    """What the air and the bounces need to know of a kind of ball, beside its settings."""

    radius: float  # m
    drag: float  # its coefficient
    lift_onset: float  # b in the lift coefficient S / (b + 2S), where S is the spin ratio
    inertia: float  # over its mass times its radius squared


ANY_BALL = BallFigures(0.11, 0.4, 0.5, _SOLID)
BALLS: Mapping[str, BallFigures] = {
    "BASKETBALL": BallFigures(0.2435 / 2, 0.45, 1.0, _HOLLOW),
    "TENNIS_BALL": BallFigures(0.067 / 2, 0.507, 1.0, _HOLLOW),
    "TABLE_TENNIS_BALL": BallFigures(0.04 / 2, 0.45, 1.0, _HOLLOW),
    "BASEBALL": BallFigures(0.0738 / 2, 0.37, 0.5, _SOLID),
    "FOOTBALL": BallFigures(0.22 / 2, 0.3, 0.5, _HOLLOW),
}


def _ball(name: str, mass: float, bounciness: float) -> dict[str, float]:
    area, drag = math.pi * BALLS[name].radius ** 2, BALLS[name].drag
    terminal_speed = math.sqrt(2 * mass * EARTH_GRAVITY / (_AIR_DENSITY * drag * area))
    return {"mass": mass, "terminal_speed": round(terminal_speed, 2), "bounciness": bounciness}


# docs/physics.md says where the figures come from.
PRESETS: Mapping[str, Mapping[str, Any]] = {
    "KNIFE": {"speed": _COMPETITION_SPEED, "spin": "TUMBLE", "land_rotation": "TIP_FIRST"},
    "AXE": {"speed": _COMPETITION_SPEED, "spin": "TUMBLE", "land_rotation": "EDGE_FIRST"},
    "ARROW": {"spin": "AIM"},
    "BOTTLE": {
        "max_height": 0.6,
        "height_from": "HIGHEST",
        "spin": "TUMBLE",
        "turns": 1.0,
        "land_rotation": "TARGET",
        "contact": "BOTTOM",
    },
    "FRISBEE": {"max_height": 0.5, "height_from": "HIGHEST", "spin": "TUMBLE", "spin_axis": "Z"},
    "BASKETBALL": _ball("BASKETBALL", mass=0.625, bounciness=0.787),
    "TENNIS_BALL": _ball("TENNIS_BALL", mass=0.0577, bounciness=0.773),
    "TABLE_TENNIS_BALL": _ball("TABLE_TENNIS_BALL", mass=0.0027, bounciness=0.942),
    "BASEBALL": {"mass": 0.145, "terminal_speed": 40.0, "bounciness": 0.546},
    "FOOTBALL": _ball("FOOTBALL", mass=0.43, bounciness=0.8),
    "FLYING_DISC": {"mass": 0.175, "terminal_speed": 7.296, "bounciness": 0.2, "friction": 0.5},
    "SHUTTLECOCK": {"mass": 0.005, "terminal_speed": 6.7, "bounciness": 0.2, "spin": "AIM"},
    "DIE": {"mass": 0.005, "bounciness": 0.55, "friction": 0.4, "spin": "TUMBLE", "turns": 1.0},
    "COIN": {"mass": 0.0075, "bounciness": 0.3, "friction": 0.4, "spin": "TUMBLE", "turns": 3.0},
    "BOOK": {"mass": 0.5, "bounciness": 0.1, "friction": 0.5},
    "CRATE": {"mass": 20.0, "bounciness": 0.2, "friction": 0.6, "spin": "TUMBLE", "turns": 0.5},
}
# What a preset adds when a hull settles. The water in a flipped bottle deadens its landing.
_WHEN_SETTLING: Mapping[str, Mapping[str, Any]] = {
    "BOTTLE": {"rest_up": "Z", "bounciness": 0.05, "friction": 0.6},
}
# The settings outside the arc and the spin that change what a preset gives.
PRESET_CONDITIONS = "ending", "shape", "bounces", *SPINNING, *LAUNCH_SETTINGS


def with_preset(given: Mapping[str, Any], metres: float = 1.0) -> dict[str, Any]:
    """Return the given settings, the preset's that do not clash with them, and an implied spin.

    `metres` is the length of one scene unit.
    """
    preset = {
        name: value / metres if SETTINGS[name].kind in (Kind.LENGTH, Kind.SPEED) else value
        for name, value in PRESETS.get(given.get("preset", ""), {}).items()
    }
    settles = ending_kind(given.get("ending")).rests_on_target
    if settles and given.get("shape") != "BALL":
        preset |= _WHEN_SETTLING.get(given.get("preset", ""), {})
    overruled: set[str] = set()
    if any(name in given for name in ARC_SETTINGS):
        overruled |= {*ARC_SETTINGS, "height_from"}
    if any(name in given for name in LAUNCH_SETTINGS):
        overruled |= {*ARC_SETTINGS, "height_from", "contact"}
        overruled |= {"land_rotation"} if preset.get("land_rotation") == "TARGET" else set()
    if given.get("spin") in ("NONE", "AIM", "INHERIT") and given["spin"] != preset.get("spin"):
        overruled |= {"turns", "spin_axis", "land_rotation"}
    if any(name in given for name in SPINNING):
        overruled |= {"spin", "turns", "spin_axis", "land_rotation"}
    if given.get("bounces") or "bank" in given or settles:
        overruled.add("land_rotation")
    values = {name: value for name, value in preset.items() if name not in overruled} | dict(given)
    if "turns" in values or values.get("land_rotation", "ANY") != "ANY":
        values.setdefault("spin", "TUMBLE")
    return values
