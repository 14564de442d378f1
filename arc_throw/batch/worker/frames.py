"""Render a range of frames, each appearing under its name only once it is whole."""

import shutil

import bpy
from bpy.types import Scene

from ..common.failures import ShotError
from ..common.files import is_whole_png, partial_name
from ..common.ownership import publish
from ..common.tasks import RenderFrames
from .blend_files import open_blend
from .render_settings import write_pngs


def render_frames(task: RenderFrames) -> None:
    folder = task.folder
    missing = [frame for frame in task.frames if not is_whole_png(folder.frame(frame))]
    if not missing:
        return
    scene = open_blend(folder.blend, task.allow_scripts)
    staging = folder.path / partial_name()
    staging.mkdir()
    folder.frames.mkdir(exist_ok=True)
    # Relative, as Blender would read "#" and braces in the folders' names as placeholders.
    write_pngs(scene, f"//{staging.name}/####", task.allow_scripts)
    scene.frame_start, scene.frame_end = missing[0], missing[-1]

    def publish_whole_frames(*_: Scene) -> None:
        for path in filter(is_whole_png, sorted(staging.iterdir())):
            if is_whole_png(folder.frames / path.name):  # another machine was faster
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
        if not is_whole_png(folder.frame(frame)):
            raise ShotError(f"Blender could not write {folder.frame(frame)}: is the disk full?")
