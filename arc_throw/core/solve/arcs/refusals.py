"""Refusals of an arc that cannot reach its target, and the values that they offer instead."""

import math
from dataclasses import replace

import numpy as np

from ...errors import ThrowError
from ...maths.vectors import length, perpendicular
from ...motion.paths.air import Drag
from ...notes import Note, Suggestion, rounded_up
from ...settings.declarations import SETTINGS, Settings
from .shooter import Shooter

_FORMATS = {
    "max_height": "{FIGURE:length:SIDE}",
    "apex_time": "{FIGURE} s",
    "speed": "{FIGURE:speed:SIDE}",
    "angle": "{FIGURE}°",
    "land_frame": "{FIGURE}",
}
TARGET_ABOVE = "The target is {rise:length} above the release"


def past_limit(
    cause: str, setting: str, limit: float, side: str = "least", end: str = "", **figures: object
) -> Note:
    """Return the refusal that says what a setting must at least, or at most, be."""
    limit = rounded_up(limit) if side == "least" else math.floor(limit * 1000) / 1000
    label, bound = SETTINGS[setting].label, _placeholder(setting, "limit", side)
    template = f"{cause}; {label} must be at {side} {bound}{end}."
    return Note("out_of_reach", template, _offer(setting, limit), limit=limit, **figures)


def other_arc(cause: str, setting: str, value: float, **figures: object) -> Note:
    """Return the refusal that offers another value for the arc."""
    label, value = SETTINGS[setting].label, round(value, 3)
    template = f"{cause} on this arc; {label} {_placeholder(setting, 'value')} would do."
    return Note("out_of_reach", template, _offer(setting, value), value=value, **figures)


def _placeholder(setting: str, figure: str, side: str = "") -> str:
    return _FORMATS[setting].replace("FIGURE", figure).replace("SIDE", side)


def _offer(setting: str, shown: float) -> Suggestion:
    """Return the suggestion for a value as it is shown, which for an angle is in degrees."""
    return Suggestion(setting, math.radians(shown) if setting == "angle" else shown)


def with_offer(settings: Settings, offer: Suggestion) -> Settings:
    return replace(settings, **{offer.setting: offer.value})  # type: ignore[arg-type]


def out_of_reach(
    shooter: Shooter, remedy: str = "give a greater Max Height, more time or more Bounciness"
) -> Note:
    """Return the refusal for when no value is known that would work."""
    template = "The target is out of reach {how}; {remedy}."
    return Note("out_of_reach", template, how=shooter.play.refusal_phrase, remedy=remedy)


def too_far_in_air(drag: Drag, fastest: float) -> Note:
    """Return the refusal for a target that no launch reaches."""
    if drag.lift:
        text = (
            "With this lift, no launch reaches the target on that arc; give another Max Height, "
            "move the target nearer, or give less spin or Wind."
        )
        return Note("out_of_reach", text)
    up, still = drag.up, Drag(drag.up, drag.gravity, drag.terminal_speed, np.zeros(3))
    hardest = still.launch(np.zeros(3), fastest * (0.9 * perpendicular(up) + 0.436 * up))
    furthest = length(hardest.position(hardest.time_down_to(0.0) or 0.0))
    template = (
        "The target is out of reach through this air with this arc, even at {speed:speed:0}, "
        "which carries about {distance:length:1} in still air; move the target nearer, change the "
        "arc or the Wind, or raise Terminal Speed."
    )
    return Note("out_of_reach", template, speed=fastest, distance=furthest)


def no_floor(lacking: str) -> Note:
    """Return the refusal for a target that lacks, for example, a "floor right under" it."""
    remedy = "add a mesh there, or put it in the Colliders collection"
    return Note("no_floor", f"There is no {lacking} the target; {remedy}.")


def require_gravity(settings: Settings, gravity: float) -> None:
    if not gravity:
        is_scaled = not settings.gravity_scale
        cause = "Gravity Scale is 0" if is_scaled else "The scene's gravity is off or zero"
        text = (
            f"{cause}; turn it on, or give Max Height with Apex Time or Land Frame for an arc, "
            "or Land Frame or Speed alone for a straight line."
        )
        raise ThrowError(Note("no_gravity", text))
