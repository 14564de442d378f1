"""Write a shot's throws into a copy of its file that any Blender can render."""

from dataclasses import asdict
from typing import Any

from bpy.types import Scene

from ...api import throw
from ...core.errors import ThrowError
from ...core.motion.result import Throw
from ..common.failures import ShotError
from ..common.folders import ShotFolder
from ..common.shots import ThrowRequest
from ..common.tasks import Bake, Baked
from . import blend_files, volleying
from .camera import ensure_camera
from .flights import Flight
from .lookup import find_place, find_settings, find_thing
from .render_settings import apply_options
from .simulations import bake_simulations, free_rigid_body_bake


def bake(task: Bake) -> dict[str, Any]:
    scene = blend_files.open_blend(task.shot.file, task.allow_scripts)
    apply_options(scene, task.options)
    free_rigid_body_bake(scene)
    if volley := task.shot.volley:
        throws = volleying.throw_volley(scene, volley)
        names = [(volleying.name_of(solved), volley.target) for solved in throws]
        summaries, pictured = [volleying.summary(throws)], volleying.pictured(throws)
    else:
        throws = _throw_all(scene, task.shot.throws)
        names = [(request.object, request.target) for request in task.shot.throws]
        summaries = [
            f"{name}: {str(solved).removeprefix('Throw: ')}"
            for (name, _), solved in zip(names, throws, strict=True)
        ]
        pictured = list(range(len(throws)))
    dependencies = blend_files.dependencies()
    warnings = blend_files.blocked_script_warnings() + blend_files.missing_file_warnings()
    if task.folder:
        if task.folder.blend.resolve() in dependencies:
            raise ShotError(f"The file links to {task.folder.blend}: give another --out.")
        shown = (throws[index] for index in pictured)
        flights = [Flight(each.object, each.release_frame, each.end_frame) for each in shown]
        warnings += _save(scene, flights, task.folder)
    baked = Baked(
        throws=[
            {"object": name, "target": target, **solved.as_dict()}
            for (name, target), solved in zip(names, throws, strict=True)
        ],
        pictured=pictured,
        summaries=summaries,
        warnings=warnings,
        frames=[scene.frame_start, scene.frame_end + 1, scene.frame_step],
        fps=scene.render.fps,
        fps_base=scene.render.fps_base,
        dependencies=[str(path) for path in dependencies],
    )
    return asdict(baked)


def _throw_all(scene: Scene, requests: tuple[ThrowRequest, ...]) -> list[Throw]:
    """Throw in order of time, as each throw starts from where the earlier ones left things."""
    throws: dict[int, Throw] = {}
    errors = []
    now = scene.frame_current
    for index, request in sorted(
        enumerate(requests), key=lambda entry: entry[1].settings.get("frame", now)
    ):
        try:
            throws[index] = throw(
                find_thing(scene, request.object),
                find_place(scene, request.target),
                **find_settings(scene, request.settings),
            )
        except ThrowError as error:
            errors.append(f"{request.origin}: {error}" if request.origin else str(error))
    if errors:
        raise ShotError(" ".join(errors))
    return [throws[index] for index in range(len(requests))]


def _save(scene: Scene, flights: list[Flight], folder: ShotFolder) -> list[str]:
    frame = scene.frame_current
    warnings = bake_simulations(scene)
    ensure_camera(scene, flights)
    scene.frame_set(frame)
    # Shots made from one file would otherwise render over each other on a farm.
    scene.render.filepath = f"//{folder.frames.name}/"
    blend_files.save_blend(folder.blend)
    return warnings
