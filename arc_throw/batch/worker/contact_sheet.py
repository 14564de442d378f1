"""Lay the shots' strobe pictures side by side, each above its name."""

import math
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...scene.data import versions
from ..common.files import png_size
from ..common.ownership import atomically
from ..common.tasks import DrawContactSheet
from .blend_files import sequencer_scene
from .render_settings import check_png, render_still, write_pngs

_SHEET_WIDTH = 1920  # pixels, until the tiles reach their narrowest
_TILE_WIDTHS = (320, 640)
_CAPTION = 30
_GAP = 10
_BACKGROUND = (0.22, 0.27, 0.35)  # unlike the greys of a default world
_FAILED = (0.42, 0.12, 0.12)


def draw_contact_sheet(task: DrawContactSheet) -> None:
    columns = math.ceil(math.sqrt(len(task.tiles)))
    rows = math.ceil(len(task.tiles) / columns)
    width = int(np.clip(_SHEET_WIDTH // columns, *_TILE_WIDTHS))
    sizes = [png_size(picture) for _, picture in task.tiles if picture] or [(16, 9)]
    height = round(width * min(1, float(np.median([h / w for w, h in sizes])))) + _CAPTION

    sheet = np.empty((rows * (height + _GAP) + _GAP, columns * (width + _GAP) + _GAP, 4), "f4")
    sheet[:] = (*_BACKGROUND, 1)
    scene, strips = sequencer_scene(width, height)
    write_pngs(scene, "")
    with tempfile.TemporaryDirectory() as scratch:
        tile = Path(scratch, "tile.png")
        for index, (name, picture) in enumerate(task.tiles):
            _arrange_tile(strips, name, picture, width, height)
            render_still(scene, tile)
            row, column = divmod(index, columns)
            left = _GAP + column * (width + _GAP)
            bottom = _GAP + (rows - 1 - row) * (height + _GAP)
            sheet[bottom : bottom + height, left : left + width] = _read_pixels(tile)

    image: Any = bpy.data.images.new("Sheet", sheet.shape[1], sheet.shape[0])
    image.pixels.foreach_set(sheet.ravel())
    image.file_format = "PNG"
    with atomically(task.path) as partial:
        image.save(filepath=str(partial))
        check_png(partial)


def _arrange_tile(strips: Any, name: str, picture: Path | None, width: int, height: int) -> None:
    for strip in list(strips):
        strips.remove(strip)
    ground = versions.new_effect_strip(strips, "COLOR", channel=1)
    ground.color = _BACKGROUND if picture else _FAILED
    if picture:
        strip = strips.new_image("Picture", str(picture), channel=2, frame_start=1)
        picture_width, picture_height = png_size(picture)
        scale = min(width / picture_width, (height - _CAPTION) / picture_height)
        strip.transform.scale_x = strip.transform.scale_y = scale
        strip.transform.offset_y = _CAPTION / 2
        strip.blend_type = "ALPHA_OVER"
    else:
        _add_text(strips, "Failed: see report.json", channel=2, level=0.5)
    letters = width // 12
    if len(name) > letters:  # names tend to differ at their ends
        name = f"{name[: letters // 2]}…{name[-(letters // 2) :]}"
    _add_text(strips, name, channel=3, level=_CAPTION / 2 / height)


def _add_text(strips: Any, text: str, channel: int, level: float) -> None:
    strip = versions.new_effect_strip(strips, "TEXT", channel)
    strip.text, strip.font_size, strip.location = text, 17, (0.5, level)
    strip.blend_type = "ALPHA_OVER"


def _read_pixels(path: Path) -> NDArray[np.float32]:
    image: Any = bpy.data.images.load(str(path))  # the stubs take no NumPy arrays as pixels
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels
