"""Apply the render flags to a scene, and set it up to write PNG files."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...scene.data import versions
from ..common.failures import ShotError
from ..common.files import is_whole_png
from ..common.shots import RenderOptions

_WORKBENCH = "BLENDER_WORKBENCH"
_WORKBENCH_SAMPLES = (1, 5, 8, 11, 16, 32)  # all that it offers


def apply_options(scene: Scene, options: RenderOptions) -> None:
    render: Any = scene.render  # the stubs know only one engine
    if options.engine:
        engines = {"workbench": _WORKBENCH, "eevee": versions.eevee_engine(), "cycles": "CYCLES"}
        render.engine = engines[options.engine]
    if options.resolution:
        render.resolution_x, render.resolution_y = options.resolution
        render.resolution_percentage = 100
    if options.frames:
        scene.frame_start, scene.frame_end = options.frames
    if options.samples:
        _set_samples(scene, options.samples)


def _set_samples(scene: Any, samples: int) -> None:  # the stubs lack Cycles
    if scene.render.engine == "CYCLES":
        scene.cycles.samples = samples
    elif scene.render.engine == _WORKBENCH:
        nearest = min(_WORKBENCH_SAMPLES, key=lambda offered: abs(offered - samples))
        scene.display.render_aa = "FXAA" if nearest == 1 else str(nearest)
    else:
        scene.eevee.taa_render_samples = samples


def write_pngs(scene: Scene, path: str, allow_scripts: bool = False) -> None:
    """Make renders go to `path` as one PNG for each frame. This is never saved."""
    render = scene.render
    if render.image_settings.file_format != "PNG":
        versions.set_output_format(render.image_settings, "PNG")
        render.image_settings.color_mode = "RGBA" if render.film_transparent else "RGB"
        render.image_settings.color_depth = "8"
    render.filepath = path
    render.use_file_extension = render.use_overwrite = True
    render.use_placeholder = render.use_multiview = False
    # Debian's Blender has no denoiser, and refuses to render a file that asks for one.
    cycles = getattr(scene, "cycles", None)
    if cycles and str(render.engine) == "CYCLES" and not cycles.denoiser:
        cycles.use_denoising = False
    if not allow_scripts:
        # Freestyle runs its style modules whatever Blender was told about scripts.
        for layer in scene.view_layers:
            for module in layer.freestyle_settings.modules:
                module.use = False


def render_still(scene: Scene, path: Path) -> None:
    bpy.ops.render.render(scene=scene.name)
    bpy.data.images["Render Result"].save_render(str(path), scene=scene)
    check_png(path)


def check_png(path: Path) -> None:
    if not is_whole_png(path):
        raise ShotError(f"Blender could not write a picture in {path.parent}: is the disk full?")
