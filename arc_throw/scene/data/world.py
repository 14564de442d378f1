"""The scene that an object is in, with its gravity and its clock."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Scene

from ...core.maths.vectors import length
from ...core.motion.clock import Clock
from ...core.motion.situation import World
from ...core.units import Units, units_of
from . import versions
from .blender_types import not_none
from .channels import is_playing
from .refusals import refusal
from .subjects import Subject


def scene_of(subject: Subject) -> Scene:
    """Return the current scene if the subject is in it, and otherwise one that it is in."""
    owner, current = subject.owner, bpy.context.scene
    if current and current.objects.get(owner.name) == owner:
        return current
    scenes = owner.users_scene
    if current in scenes or (not scenes and owner.users_collection):
        return not_none(current)  # in a collection that is only instanced
    if not scenes:
        raise refusal("not_in_a_scene", name=owner.name)
    return scenes[0]


def scene_of_all(subjects: Sequence[Subject]) -> Scene:
    scene = scene_of(subjects[0])
    present = set(scene.objects) if len(subjects) > 1 else set()
    for subject in subjects[1:]:
        if subject.owner not in present and scene_of(subject) != scene:
            raise refusal("other_scene", name=subject.name)
    return scene


def read_world(scene: Scene, frame: float | None = None) -> World:
    """Return the scene's gravity, clock and units. Keyed gravity is read on the frame, if any."""
    scale = key_scale(scene)
    values: dict[str, list[float]] = {
        "gravity": list(scene.gravity[:]),
        "use_gravity": [scene.use_gravity],
    }
    for curve in versions.played_curves(scene.animation_data) if frame is not None else ():
        if curve.data_path in values and is_playing(curve):
            values[curve.data_path][curve.array_index] = curve.evaluate((frame or 0.0) * scale)
    pull = np.array(values["gravity"], dtype=float)
    strength = length(pull)
    return World(
        up=-pull / strength + 0.0 if strength else np.array([0.0, 0.0, 1.0]),
        # Single precision would report the default as 9.8100004.
        gravity=float(f"{strength:.7g}") if values["use_gravity"][0] else 0.0,
        # Time remapping is slow motion: it slows a throw as it slows a simulation.
        clock=Clock(scale * float(f"{scene.render.fps_base:.7g}") / scene.render.fps, scale),
        frame_range=(scene.frame_start, scene.frame_end),
        substeps=scene.rigidbody_world.substeps_per_frame if scene.rigidbody_world else 10,
        metres=metres_per_unit(scene),
        units=shown_units(scene),
    )


def shown_units(scene: Scene) -> Units:
    settings = scene.unit_settings
    return units_of(settings.system, settings.length_unit, metres_per_unit(scene))


def metres_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def key_scale(scene: Scene) -> float:
    """Return the curve frames that pass in one frame of the timeline, under Time Stretching."""
    return float(scene.render.frame_map_old / scene.render.frame_map_new)


def current_frame(scene: Scene) -> float:
    return float(scene.frame_current + scene.frame_subframe)
