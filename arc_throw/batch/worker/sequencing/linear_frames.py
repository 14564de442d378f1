"""Turn linear frames, as EXR has them, into what the scene's own PNG frames would show."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...common.failures import ShotError
from ..render_settings import check_png, write_pngs

_NO_READER = (
    "The movie shows the frames' first layer by name, as this Blender lacks the OpenImageIO "
    "module: delete it, and give --blender with one from blender.org."
)


def as_viewed(scene: Scene, pictures: list[Path], folder: Path) -> tuple[list[Path], list[str]]:
    """Return PNG copies in the folder, with the view transform, and any warning."""
    output: Any = scene.render.image_settings
    space = output.linear_colorspace_settings.name if output.color_management == "OVERRIDE" else ""
    is_layered = output.file_format == "OPEN_EXR_MULTILAYER"
    reader = _open_image_io() if is_layered else None
    # Blender would show the first layer by name, where a render shows the first of these.
    layers = ["Composite", *(layer.name for layer in scene.view_layers)]
    write_pngs(scene)
    copies = [folder / f"{picture.stem}.png" for picture in pictures]
    for picture, copy in zip(pictures, copies, strict=True):
        flat = _one_layer(reader, picture, layers, folder / "flat.exr") if reader else picture
        image: Any = bpy.data.images.load(str(flat))
        image.colorspace_settings.name = space or image.colorspace_settings.name
        image.save_render(str(copy), scene=scene)
        bpy.data.images.remove(image)
        check_png(copy)
    may_differ = is_layered and not reader and len(scene.view_layers) > 1
    return copies, [_NO_READER] * may_differ


def _open_image_io() -> Any:
    """Return the library that Blender ships, or None: the module has it from 4.4 on."""
    if expose := getattr(bpy.utils, "expose_bundled_modules", None):
        expose()
    return import_module("OpenImageIO") if find_spec("OpenImageIO") else None


def _one_layer(oiio: Any, picture: Path, layers: list[str], copy: Path) -> Path:
    """Write the colour of the first of the layers that the picture has."""
    parts = [
        oiio.ImageBuf(str(picture), i, 0) for i in range(oiio.ImageBuf(str(picture)).nsubimages)
    ]
    for layer in layers:
        channels = tuple(f"{layer}.Combined.{channel}" for channel in "RGB")
        for part in parts:
            if channels[0] in part.spec().channelnames:
                oiio.ImageBufAlgo.channels(part, channels, tuple("RGB")).write(str(copy))
                return copy
    raise ShotError(f"{picture} has no Combined pass to make a movie from: turn that pass on.")
