"""The demo's cameras, lights and render settings."""

import math
from typing import Any, cast

import bpy
from bpy.types import Object, Scene, SunLight
from mathutils import Vector

from ....core.maths.vectors import Triple
from ....scene.data import versions
from ..blend_files import add_object


def set_up_render(scene: Any) -> None:  # the stubs lack Workbench and Cycles
    """Set up a quick Workbench render, with lights for anyone who picks another engine."""
    sunlight = Vector((0.2, 0.25, -1)).normalized()
    _sun("Sun", (0, 0, 6), sunlight, energy=1.1, degrees=8)
    _sun("Fill", (-3, -6, 4), Vector((0, 16.9, -10.6)), energy=0.6, degrees=60).use_shadow = False
    scene.world = bpy.data.worlds.new("World")
    background = versions.shader_tree(scene.world).nodes["Background"].inputs["Color"]
    background.default_value = (0.006, 0.009, 0.018, 1)
    scene.world.color = background.default_value[:3]

    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x, scene.render.resolution_y = 800, 450
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    scene.display.render_aa = "5"
    scene.view_settings.exposure = 1.3  # Workbench's studio light is dim
    scene.display.light_direction = (-sunlight.x, -sunlight.z, sunlight.y)  # its own axes
    scene.display.shading.show_shadows = True
    scene.display.shading.shadow_intensity = 0.45
    scene.cycles.samples = scene.eevee.taa_render_samples = 32


def cut_to(
    scene: Scene, name: str, frame: int, eye: Triple, subject: Triple, lens: float
) -> Object:
    """Add a camera that takes over on that frame."""
    data = bpy.data.cameras.new(name)
    data.lens = lens
    camera = add_object(name, data, eye)
    camera.rotation_euler = (Vector(subject) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    scene.timeline_markers.new(name, frame=frame).camera = camera
    return camera


def _sun(name: str, at: Triple, direction: Vector, energy: float, degrees: float) -> SunLight:
    sun = cast(SunLight, bpy.data.lights.new(name, "SUN"))
    sun.energy, sun.angle = energy, math.radians(degrees)
    add_object(name, sun, at).rotation_euler = direction.to_track_quat("-Z", "Y").to_euler()
    return sun
