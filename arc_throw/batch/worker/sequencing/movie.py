"""Encode a shot's frames and its sound as an MP4 with Blender's own FFmpeg."""

import shutil
import tempfile
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.types import Scene

from ....scene.data import versions
from ....scene.data.blender_types import not_none
from ...common.failures import ShotError
from ...common.media import is_whole_mp4
from ...common.ownership import atomically
from ...common.tasks import EncodeMovie, Rendered
from ..blend_files import open_blend
from .linear_frames import as_viewed
from .sequencer import Sequencer

_NO_AUDIO = (
    "The movie has no sound, as this Blender was built without audio: "
    "delete it, and give --blender PATH or install bpy 4.5 or later."
)
_NO_RAW_VIEW = (
    'The colours of the movie may differ from the frames, as $OCIO has no view named "Raw": '
    "delete it, and add a view that changes nothing."
)


def encode_movie(task: EncodeMovie) -> Rendered:
    shot = open_blend(task.folder.blend, task.allow_scripts)
    # With a frame step, each picture stays longer and the action keeps its speed.
    timing = shot.render.fps, shot.render.fps_base * task.frames.step
    aspect = shot.render.pixel_aspect_x, shot.render.pixel_aspect_y
    has_sound, build = _has_sound(shot), cast(Any, bpy.app.build_options)
    is_muted = has_sound and not build.audaspace
    warnings = [_NO_AUDIO] * is_muted
    # Made in scratch space, as Blender reads "#" and braces in a path as placeholders.
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        sound = _mix_sound(shot, task.frames, scratch) if has_sound and not is_muted else None
        pictures = [task.folder.frame(frame) for frame in task.frames]
        if task.folder.frame_suffix != ".png" and shot.render.image_settings.has_linear_colorspace:
            pictures, more = as_viewed(shot, pictures, scratch)
            warnings += more
        sequencer = _movie_sequencer(pictures)
        render = sequencer.scene.render
        render.fps, render.fps_base = timing
        if sound:  # only now, as its length in frames depends on the frame rate
            sequencer.strips.new_sound(sound.name, str(sound), channel=2, frame_start=1)
            not_none(render.ffmpeg).audio_codec = "AAC"
        render.pixel_aspect_x, render.pixel_aspect_y = aspect
        render.filepath = str(encoded := scratch / "movie.mp4")
        bpy.ops.render.render(animation=True)
        if not is_whole_mp4(encoded):
            raise ShotError(f"Blender could not write a movie in {scratch}: is the disk full?")
        with atomically(task.folder.movie) as partial:
            shutil.copyfile(encoded, partial)
    return Rendered(warnings=warnings + [_NO_RAW_VIEW] * (not sequencer.keeps_colours))


def _has_sound(scene: Scene) -> bool:
    strips = versions.all_strips(scene.sequence_editor) if scene.sequence_editor else ()
    speakers: list[Any] = [obj.data for obj in scene.objects if obj.type == "SPEAKER"]
    return any(strip.type == "SOUND" and not strip.mute for strip in strips) or any(
        speaker.sound and not speaker.muted for speaker in speakers
    )


def _mix_sound(scene: Scene, frames: range, folder: Path) -> Path:
    scene.frame_start, scene.frame_end = frames.start, frames.stop - 1
    path = folder / "sound.wav"
    bpy.ops.sound.mixdown(filepath=str(path), container="WAV", codec="PCM", format="S16")
    return path


def _movie_sequencer(pictures: list[Path]) -> Sequencer:
    width, height = cast(Any, bpy.data.images.load(str(pictures[0]))).size
    if not width:
        raise ShotError(f"Blender cannot read {pictures[0]}: move it away.")
    sequencer = Sequencer(width - width % 2, height - height % 2)  # as H.264 needs
    strip = sequencer.add_picture(pictures[0], channel=1)
    for path in pictures[1:]:
        strip.elements.append(path.name)
    strip.transform.filter = "NEAREST"  # an odd size would blur by half a pixel
    sequencer.scene.frame_start, sequencer.scene.frame_end = 1, len(pictures)

    render = sequencer.scene.render
    assert render.ffmpeg is not None
    versions.set_output_format(render.image_settings, "FFMPEG")
    render.ffmpeg.format = "MPEG4"
    render.ffmpeg.codec = "H264"
    render.ffmpeg.constant_rate_factor = "HIGH"
    render.use_file_extension = False
    return sequencer
