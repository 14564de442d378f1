"""Figures in the scene's own units."""

from typing import Any

import bpy


def length(scene: Any, value: float) -> str:
    return _measure(scene, "LENGTH", value)


def speed(scene: Any, value: float) -> str:
    return _measure(scene, "VELOCITY", value)


def acceleration(scene: Any, value: float) -> str:
    return _measure(scene, "ACCELERATION", value)


def frame(value: float) -> str:
    return f"{round(value, 1):.10g}"


def _measure(scene: Any, category: str, value: float) -> str:
    settings, units = scene.unit_settings, bpy.utils.units
    if settings.system == "NONE":
        return f"{value:.2f}"
    scaled = round(value * settings.scale_length, 5)
    return str(units.to_string(settings.system, category, scaled, precision=3))
