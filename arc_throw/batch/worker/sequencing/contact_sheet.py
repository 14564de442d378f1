"""Lay the shots' strobe pictures side by side, each above its name."""

import math
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ....scene.data import versions
from ...common.media import png_size
from ...common.ownership import atomically
from ...common.tasks import DrawContactSheet, Tile
from ..render_settings import check_png, render_still, write_pngs
from .sequencer import Sequencer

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
    sizes = [_shown_size(tile.picture, tile) for tile in task.tiles if tile.picture] or [(16, 9)]
    height = round(width * min(1, float(np.median([h / w for w, h in sizes])))) + _CAPTION

    sheet = np.empty((rows * (height + _GAP) + _GAP, columns * (width + _GAP) + _GAP, 4), "f4")
    sheet[:] = (*_BACKGROUND, 1)
    sequencer = Sequencer(width, height)
    write_pngs(sequencer.scene)
    with tempfile.TemporaryDirectory() as scratch:
        drawn = Path(scratch, "tile.png")
        for index, tile in enumerate(task.tiles):
            _arrange_tile(sequencer, tile, width, height)
            render_still(sequencer.scene, drawn)
            row, column = divmod(index, columns)
            left = _GAP + column * (width + _GAP)
            bottom = _GAP + (rows - 1 - row) * (height + _GAP)
            sheet[bottom : bottom + height, left : left + width] = _read_pixels(drawn)

    image: Any = bpy.data.images.new("Sheet", sheet.shape[1], sheet.shape[0])
    image.pixels.foreach_set(sheet.ravel())
    image.file_format = "PNG"
    with atomically(task.path) as partial:
        image.save(filepath=str(partial))
        check_png(partial)


def _shown_size(picture: Path, tile: Tile) -> tuple[float, float]:
    width, height = png_size(picture)
    return width * tile.pixel_aspect, height


def _arrange_tile(sequencer: Sequencer, tile: Tile, width: int, height: int) -> None:
    strips, name, picture = sequencer.strips, tile.name, tile.picture
    for strip in list(strips):
        strips.remove(strip)
    ground = versions.new_effect_strip(strips, "COLOR", channel=1)
    ground.use_float = True  # as the picture over it is
    ground.color = _BACKGROUND if picture else _FAILED
    if picture:
        strip = sequencer.add_picture(picture, channel=2)
        picture_width, picture_height = _shown_size(picture, tile)
        scale = min(width / picture_width, (height - _CAPTION) / picture_height)
        strip.transform.scale_x, strip.transform.scale_y = scale * tile.pixel_aspect, scale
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
