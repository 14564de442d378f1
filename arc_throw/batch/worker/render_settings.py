"""Apply the render flags to a scene, and set it up to write pictures."""

from pathlib import Path
from typing import Any, Literal

import bpy
from bpy.types import Scene

from ...scene.data import versions
from ..common.failures import ShotError
from ..common.media import is_whole_picture
from ..common.shots import FRAME_SUFFIXES, RenderOptions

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
    if options.format == "exr":
        _set_format(scene, "OPEN_EXR", depth="16")


def frame_suffix(scene: Scene, options: RenderOptions) -> tuple[str, list[str]]:
    """Return the suffix of the frames that the options give in this scene, and any warning."""
    if options.format != "png" and scene.render.is_movie_format:
        return ".png", ["The file's own format is a movie, so the frames are PNG."]
    return FRAME_SUFFIXES[options.format] or scene.render.file_extension, []


def _set_format(scene: Scene, name: str, depth: Literal["8", "16"]) -> None:
    """Set the output format. A file that has it already keeps its own depth and compression."""
    output = scene.render.image_settings
    if output.file_format != name:
        versions.set_output_format(output, name)
        output.color_mode = "RGBA" if scene.render.film_transparent or name != "PNG" else "RGB"
        output.color_depth = depth


def _set_samples(scene: Any, samples: int) -> None:  # the stubs lack Cycles
    if scene.render.engine == "CYCLES":
        scene.cycles.samples = samples
    elif scene.render.engine == _WORKBENCH:
        nearest = min(_WORKBENCH_SAMPLES, key=lambda offered: abs(offered - samples))
        scene.display.render_aa = "FXAA" if nearest == 1 else str(nearest)
    else:
        scene.eevee.taa_render_samples = samples


def write_pngs(scene: Scene, allow_scripts: bool = False) -> None:
    write_pictures(scene, ".png", allow_scripts)


def write_pictures(scene: Scene, suffix: str, allow_scripts: bool) -> None:
    """Set the scene to write one picture for each frame. The file is not saved afterwards.

    For any suffix but ".png", the bake has already set the format.
    """
    render = scene.render
    if suffix == ".png":
        _set_format(scene, "PNG", depth="8")
    elif suffix != render.file_extension:
        raise ShotError(f"The baked file no longer writes {suffix} frames: move it away.")
    versions.enable_output(render)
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
    result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    result.save_render(str(path), scene=scene)
    check_png(path)


def check_png(path: Path) -> None:
    if not is_whole_picture(path):
        raise ShotError(f"Blender could not write a picture in {path.parent}: is the disk full?")
