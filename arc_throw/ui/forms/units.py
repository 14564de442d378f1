"""Figures as text, in the scene's own units."""

import bpy
from bpy.types import Scene


def measure(scene: Scene, category: str, value: float) -> str:
    settings = scene.unit_settings
    if settings.system == "NONE":
        return f"{value:.2f}"
    scaled = round(value * settings.scale_length, 5)
    return bpy.utils.units.to_string(settings.system, category, scaled, precision=3)


def frame(value: float) -> str:
    return f"{round(value, 1):.10g}"
