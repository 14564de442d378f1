"""Encode a shot's frames as H.264 with Blender's own FFmpeg."""

import shutil
import tempfile
from pathlib import Path

import bpy

from ...scene.data import versions
from ..common.failures import ShotError
from ..common.files import is_whole_mp4, png_size
from ..common.ownership import atomically
from ..common.tasks import EncodeMovie
from .blend_files import sequencer_scene


def encode_movie(task: EncodeMovie) -> None:
    first, *others = (task.folder.frame(frame) for frame in task.frames)
    width, height = png_size(first)
    scene, strips = sequencer_scene(width - width % 2, height - height % 2)  # as H.264 needs
    strip = strips.new_image("Frames", str(first), channel=1, frame_start=1)
    for path in others:
        strip.elements.append(path.name)
    strip.transform.filter = "NEAREST"  # an odd size would blur by half a pixel
    scene.frame_start, scene.frame_end = 1, len(task.frames)

    render = scene.render
    assert render.ffmpeg is not None
    # With a frame step, each picture stays longer and the action keeps its speed.
    render.fps, render.fps_base = task.fps, task.fps_base * task.frames.step
    versions.set_output_format(render.image_settings, "FFMPEG")
    render.ffmpeg.format = "MPEG4"
    render.ffmpeg.codec = "H264"
    render.ffmpeg.constant_rate_factor = "HIGH"
    render.use_file_extension = False
    # Encoded in scratch space, as Blender reads "#" and braces in a path as placeholders.
    with tempfile.TemporaryDirectory() as scratch:
        encoded = Path(scratch, "movie.mp4")
        render.filepath = str(encoded)
        bpy.ops.render.render(animation=True)
        if not is_whole_mp4(encoded):
            raise ShotError(f"Blender could not write a movie in {scratch}: is the disk full?")
        with atomically(task.folder.movie) as partial:
            shutil.copyfile(encoded, partial)
