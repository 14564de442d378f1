"""Write a shot's throws into a copy of its file that renders without the add-on."""

from bpy.types import Scene

from ...common.failures import ShotError
from ...common.folders import ShotFolder
from ...common.tasks import Bake, Baked
from .. import blend_files
from ..camera import ensure_camera
from ..render_settings import apply_options, frame_suffix
from ..simulations.node_bakes import keep_node_bakes, node_bake_files
from ..simulations.point_caches import (
    bake_point_caches,
    cache_files,
    detach_from_source,
    rebase_paint_caches,
)
from ..trails import trails_of
from . import file_warnings
from .throwing import ShotThrows, all_contacts, carry_out
from .view_layers import merged_view_layers


def bake(task: Bake) -> Baked:
    scene = blend_files.open_blend(task.shot.file, task.allow_scripts)
    detach_from_source(scene)
    # Rendering a part of the scene must not change its throws.
    first, last = task.options.frames or (scene.frame_start, scene.frame_end)
    scene.frame_start, scene.frame_end = min(first, scene.frame_start), max(last, scene.frame_end)
    with merged_view_layers(scene):
        done = carry_out(scene, task.shot)
    apply_options(scene, task.options)
    dependencies = {*blend_files.dependencies(), *cache_files(scene), *node_bake_files(scene)}
    suffix, format_warnings = frame_suffix(scene, task.options)
    warnings = [
        *file_warnings.release_warnings(),
        *file_warnings.blocked_script_warnings(),
        *file_warnings.missing_file_warnings(),
        *format_warnings,
        *done.warnings,
    ]
    if task.folder:
        if task.folder.blend.resolve() in (path.resolve() for path in dependencies):
            raise ShotError(f"The file links to {task.folder.blend}: give another --out.")
        warnings += _save(scene, done, task.folder)
    return Baked(
        throws=[
            {"object": name, "target": target, **solved.as_dict()}
            for (name, target), solved in zip(done.names, done.throws, strict=True)
        ],
        unlisted=done.unlisted,
        pictured=done.pictured,
        summaries=done.summaries,
        warnings=warnings,
        frames=[scene.frame_start, scene.frame_end + 1, scene.frame_step],
        fps=scene.render.fps,
        fps_base=scene.render.fps_base,
        dependencies=sorted(map(str, dependencies)),
        contacts=list(all_contacts(scene, done)),
        frame_suffix=suffix,
        pixel_aspect=scene.render.pixel_aspect_x / scene.render.pixel_aspect_y,
    )


def _save(scene: Scene, done: ShotThrows, folder: ShotFolder) -> list[str]:
    frame = scene.frame_current
    with merged_view_layers(scene):
        warnings = bake_point_caches(scene, done.moved)
        flying = (done.throws[index] for index in done.pictured)
        ensure_camera(scene, trails_of((t.object, t.release_frame, t.end_frame) for t in flying))
    scene.frame_set(frame)
    rebase_paint_caches(scene, folder.blend)
    warnings += keep_node_bakes(scene, folder.blend)
    # Shots made from one file would otherwise render over each other on a farm.
    scene.render.filepath = f"//{folder.frames.name}/"
    blend_files.save_blend(folder.blend)
    return warnings
