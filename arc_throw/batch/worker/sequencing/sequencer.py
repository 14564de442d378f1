"""A scene in which the sequencer puts finished pictures together and leaves their colours alone."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ....scene.data.blender_types import not_none
from ....scene.data.versions import sequencer_strips
from ..blend_files import empty_scene


class Sequencer:
    def __init__(self, width: int, height: int) -> None:
        self.scene = empty_scene()
        render = self.scene.render
        render.resolution_x, render.resolution_y, render.dither_intensity = width, height, 0
        self.strips = sequencer_strips(self.scene.sequence_editor_create())
        # The pictures have the shot's view in them. Blender's configuration and ACES both have a
        # view that changes nothing, though they share no other name.
        self.keeps_colours = False
        view: Any = self.scene.view_settings  # the stubs list no view transforms
        for name in "Raw", "raw", "RAW":
            with suppress(TypeError):
                view.view_transform, self.keeps_colours = name, True
        if self.keeps_colours:
            data: Any = bpy.data.images.new("Data", 1, 1, is_data=True).colorspace_settings
            not_none(self.scene.sequencer_colorspace_settings).name = data.name

    def add_picture(self, path: Path, channel: int) -> Any:
        strip = self.strips.new_image(path.name, str(path), channel=channel, frame_start=1)
        if self.keeps_colours:
            strip.colorspace_settings.is_data = True
            strip.use_float = True  # Blender 5 takes blended bytes for sRGB, whatever they were
        return strip
