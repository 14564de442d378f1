"""An empty scene whose sequencer passes finished pictures through unchanged."""

from typing import Any

from bpy.types import Scene

from ...scene.data.versions import sequencer_strips
from .blend_files import empty_scene


def sequencer_scene(width: int, height: int) -> tuple[Scene, Any]:
    """Return the scene and its collection of strips."""
    scene = empty_scene()
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.render.dither_intensity = 0
    view: Any = scene.view_settings
    view.view_transform = "Standard"  # the pictures have had theirs
    return scene, sequencer_strips(scene.sequence_editor_create())
