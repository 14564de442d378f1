"""Write a shot's throws into a copy of its file that any Blender can render."""

from bpy.types import Scene

from ...api import bake as bake_copy
from ...api import find_release, hold, throw, volley
from ...core.errors import ThrowError
from ...core.motion.result import Throw, throw_summary
from ...core.notes import figure
from ..common.failures import ShotError
from ..common.folders import ShotFolder
from ..common.shots import ThrowRequest, VolleyRequest
from ..common.tasks import Bake, Baked
from . import blend_files
from .camera import ensure_camera
from .lookup import find_collection, find_place, find_settings, find_thing
from .render_settings import apply_options
from .simulations import bake_simulations, free_rigid_body_bake
from .summaries import name_of, pictured, volley_summary
from .trails import Trail


def bake(task: Bake) -> Baked:
    scene = blend_files.open_blend(task.shot.file, task.allow_scripts)
    apply_options(scene, task.options)
    free_rigid_body_bake(scene)
    hold_warnings: list[str] = []
    if request := task.shot.volley:
        throws = _throw_volley(scene, request)
        names = [(name_of(solved), request.target) for solved in throws]
        summaries, shown = [volley_summary(throws)], pictured(throws)
    else:
        requests = task.shot.throws
        if task.shot.skips_missing:
            # With none of them, it is some other file, and the refusal says what it lacks.
            requests = tuple(each for each in requests if each.object in scene.objects) or requests
        throws, hold_warnings = _throw_all(scene, requests)
        names = [(each.object, each.target) for each in requests]
        summaries = list(map(throw_summary, (name for name, _ in names), throws))
        shown = list(range(len(throws)))
    dependencies = blend_files.dependencies()
    warnings = blend_files.blocked_script_warnings() + blend_files.missing_file_warnings()
    warnings += hold_warnings
    if task.folder:
        if task.folder.blend.resolve() in dependencies:
            raise ShotError(f"The file links to {task.folder.blend}: give another --out.")
        flying = (throws[index] for index in shown)
        trails = [Trail(each.object, each.release_frame, each.end_frame) for each in flying]
        warnings += _save(scene, trails, task.folder)
    return Baked(
        throws=[
            {"object": name, "target": target, **solved.as_dict()}
            for (name, target), solved in zip(names, throws, strict=True)
        ],
        pictured=shown,
        summaries=summaries,
        warnings=warnings,
        frames=[scene.frame_start, scene.frame_end + 1, scene.frame_step],
        fps=scene.render.fps,
        fps_base=scene.render.fps_base,
        dependencies=[str(path) for path in dependencies],
    )


def _throw_volley(scene: Scene, request: VolleyRequest) -> list[Throw]:
    objects = (
        [find_thing(scene, name) for name in request.objects]
        if request.collection is None
        else find_collection(request.collection)
    )
    settings = find_settings(scene, {**request.options, **request.settings})
    return volley(objects, find_place(scene, request.target), **settings)


def _throw_all(scene: Scene, requests: tuple[ThrowRequest, ...]) -> tuple[list[Throw], list[str]]:
    """Hold and throw in order of time, as each starts from where the earlier ones left things.

    Return the throws, and the warnings of the holds and of the searches for a release.
    """
    throws: dict[int, Throw] = {}
    errors, warnings = [], []
    releases = [each.settings.get("frame", scene.frame_current) for each in requests]
    steps = [(frame, True, index) for index, frame in enumerate(releases)] + [
        (each.hold_and_bake.get("hold_frame", scene.frame_start), False, index)
        for index, each in enumerate(requests)
        if "holder" in each.hold_and_bake
    ]
    for frame, is_throw, index in sorted(steps):
        request = requests[index]
        try:
            if is_throw:
                throws[index], search_warnings = _throw(scene, request)
                warnings += search_warnings
            else:
                warnings += _hold(scene, request, frame, releases[index])
        except ThrowError as error:
            errors.append(f"{request.origin}: {error}" if request.origin else str(error))
    if errors:
        raise ShotError(" ".join(errors))
    to_bake = (find_thing(scene, r.object) for r in requests if r.hold_and_bake.get("bake"))
    for thing in dict.fromkeys(to_bake):
        bake_copy(thing)
    return [throws[index] for index in range(len(requests))], warnings


def _throw(scene: Scene, request: ThrowRequest) -> tuple[Throw, list[str]]:
    """Return the throw, and any warning of the search for its release."""
    thing, target = find_thing(scene, request.object), find_place(scene, request.target)
    settings, warning = dict(find_settings(scene, request.settings)), None
    if request.hold_and_bake.get("find_release"):
        settings["frame"], warning = find_release(thing, target, within=None, step=0.25, **settings)
    return throw(thing, target, **settings), [f'"{request.object}": {warning}'] if warning else []


def _hold(scene: Scene, request: ThrowRequest, frame: float, release: float) -> list[str]:
    if frame > release:
        raise ThrowError(
            f"The hold on frame {figure(frame)} comes after the release on frame "
            f"{figure(release)}: give an earlier Hold Frame or a later Frame."
        )
    asked, thing = request.hold_and_bake, find_thing(scene, request.object)
    made = hold(thing, find_thing(scene, asked["holder"]), frame, snap=asked.get("snap", False))
    return [f'"{request.object}": {warning}' for warning in made.warnings]


def _save(scene: Scene, trails: list[Trail], folder: ShotFolder) -> list[str]:
    frame = scene.frame_current
    warnings = bake_simulations(scene)
    ensure_camera(scene, trails)
    scene.frame_set(frame)
    # Shots made from one file would otherwise render over each other on a farm.
    scene.render.filepath = f"//{folder.frames.name}/"
    blend_files.save_blend(folder.blend)
    return warnings
