"""Render a range of frames, each appearing under its name only once it is whole."""

import shutil

import bpy
from bpy.types import Scene

from ..common.failures import ShotError
from ..common.files import partial_name
from ..common.media import is_whole_picture
from ..common.ownership import publish
from ..common.tasks import Rendered, RenderFrames
from .blend_files import open_blend
from .devices import use_device
from .render_settings import write_pictures


def render_frames(task: RenderFrames) -> Rendered:
    folder = task.folder
    missing = [frame for frame in task.frames if not is_whole_picture(folder.frame(frame))]
    if not missing:
        return Rendered()
    scene = open_blend(folder.blend, task.allow_scripts)
    write_pictures(scene, folder.frame_suffix, task.allow_scripts)
    rendered = use_device(scene, task.device)
    staging = folder.path / partial_name()
    staging.mkdir()
    folder.frames.mkdir(exist_ok=True)
    # Relative, as Blender would read "#" and braces in the folders' names as placeholders.
    scene.render.filepath = f"//{staging.name}/####"
    scene.frame_start, scene.frame_end = missing[0], missing[-1]

    def publish_whole_frames(*_: Scene) -> None:
        for path in filter(is_whole_picture, sorted(staging.glob(f"*{folder.frame_suffix}"))):
            if is_whole_picture(folder.frames / path.name):  # another machine was faster
                path.unlink()
            else:
                publish(path, folder.frames / path.name)

    # Render as an animation, as Persistent Data would not work across separate stills.
    bpy.app.handlers.render_write.append(publish_whole_frames)
    try:
        bpy.ops.render.render(animation=True)
        publish_whole_frames()  # a handler's error is only printed; here it is raised
    finally:
        bpy.app.handlers.render_write.remove(publish_whole_frames)
        shutil.rmtree(staging, ignore_errors=True)
    for frame in missing:
        if not is_whole_picture(folder.frame(frame)):
            raise ShotError(f"Blender could not write {folder.frame(frame)}: is the disk full?")
    return rendered
