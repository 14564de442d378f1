"""Render a whole flight in one picture, with a copy of the object at even steps of time."""

import math
from collections import defaultdict
from copy import copy as shallow_copy

import bmesh
import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ... import api
from ...core.maths.vectors import Array
from ...scene.data import versions
from ..common.ownership import atomically
from ..common.tasks import Rendered, RenderStrobe
from .blend_files import open_blend
from .camera import show_whole_flights
from .devices import use_device
from .lookup import find_thing
from .render_settings import render_still, write_pngs
from .trails import SURVEY_STEPS, Still, Trail, stills_at, survey, trails_of

_MOST_STEPS = (14, 40)  # for a short flight, and for a long one
_MOST_INSTANCES = 5000  # that are shown where they end
_MARKER_SIZE = 0.012  # of the flight's length, for a thing with nothing to show


def render_strobe(task: RenderStrobe) -> Rendered:
    scene = open_blend(task.folder.blend, task.allow_scripts)
    trails = trails_of((find_thing(scene, name), start, end) for name, start, end in task.flights)
    if trails:  # after a clear there are none, and it is a plain still
        # The file may have been saved on a view layer that leaves them out.
        layer = max(scene.view_layers, key=lambda v: sum(t.owner.name in v.objects for t in trails))
        with bpy.context.temp_override(view_layer=layer):
            _add_copies(scene, trails)
    write_pngs(scene, task.allow_scripts)
    rendered = use_device(scene, task.device)
    scene.render.use_motion_blur = scene.render.use_sequencer = False
    for tree in versions.compositor_trees(scene):
        for node in tree.nodes:
            if node.type == "OUTPUT_FILE":  # it would write over that frame's real passes
                node.mute = True
    with atomically(task.folder.strobe) as partial:
        render_still(scene, partial)
    return rendered


def _add_copies(scene: Scene, trails: list[Trail]) -> None:
    points = survey(scene, trails)
    last_frame = math.ceil(max(trail.end for trail in trails))
    copies = _copies(scene, trails, last_frame)
    for trail in (trail for trail in trails if trail.is_instanced):
        api.show_instances(trail.owner, _MOST_INSTANCES)
    scene.frame_set(last_frame)
    for copy in copies:
        scene.collection.objects.link(copy)
    show_whole_flights(scene, trails, points)


def _length(trail: Trail) -> float:
    return float(np.linalg.norm(np.diff(trail.path, axis=0), axis=1).sum())


def _steps(trail: Trail) -> int:
    """Return how many copies fit along the path without overlapping, within limits."""
    most = trail.steps_within(*_MOST_STEPS)
    if not trail.size:
        return most
    return int(np.clip(round(_length(trail) / trail.size), 2, most))


def _frames(trail: Trail, among: int) -> list[float]:
    """Return even frames up to where it has all but arrived, so that rocking takes no copies."""
    times = trail.frames(trail.steps_within(*SURVEY_STEPS), among)
    away = np.linalg.norm(np.subtract(trail.path, trail.path[-1]), axis=1)
    if not trail.size or away.max() < 2 * trail.size:
        return trail.frames(_steps(trail), among)
    moving = shallow_copy(trail)
    moving.end = times[np.flatnonzero(away > trail.size / 4)[-1] + 1]
    frames = moving.frames(_steps(trail), among)
    # No copy may hide the pose in which it ends.
    clear = [frame for frame in frames[1:] if np.interp(frame, times, away) > 0.8 * trail.size]
    return [trail.start, *clear, trail.end]


def _with_squashes(trail: Trail, frames: list[float]) -> list[float]:
    """Move the nearest of the frames onto each impact, where a squash lasts only an instant."""
    results = (each.result for each in api.stored(trail.thing) if each.settings.get("squash"))
    for contact in reversed([contact for result in results for contact in result.contacts]):
        if frames[0] < contact.frame < frames[-1] and len(frames) > 2:
            frames[1 + np.abs(np.subtract(frames[1:-1], contact.frame)).argmin()] = contact.frame
    return frames


def _copies(scene: Scene, trails: list[Trail], last_frame: int) -> list[Object]:
    # Faces that coincide render black, so no copy goes where the original or a copy already is.
    taken: dict[Object, list[Array]] = defaultdict(list)

    def take(still: Still) -> bool:
        points = still.points()
        pose = points[[0, len(points) // 2, -1]]
        is_free = not any(np.allclose(pose, other, 0, 1e-4) for other in taken[still.source])
        taken[still.source].append(pose)
        return is_free

    for _, originals in stills_at(scene, [(trail, last_frame) for trail in trails]):
        for still in originals:
            take(still)
    moments = [(f, frame) for f in trails for frame in _with_squashes(f, _frames(f, len(trails)))]
    kept = [
        still
        for trail, stills in stills_at(scene, moments)
        for still in filter(take, stills if stills or trail.is_instanced else [_marker(trail)])
    ]
    # Only now, as a new object makes Blender rebuild its dependency graph for the next frame.
    copies = []
    for still in kept:
        copy = bpy.data.objects.new("Strobe", still.mesh)
        copy.matrix_world, copy.color = still.matrix, still.source.color
        # An object's own transform cannot hold the shear of a squash.
        still.mesh.transform(copy.matrix_basis.inverted_safe() @ still.matrix)
        copies.append(copy)
    return copies


def _marker(trail: Trail) -> Still:
    mesh = bpy.data.meshes.new("Strobe")
    edit = bmesh.new()
    bmesh.ops.create_icosphere(edit, subdivisions=2, radius=_length(trail) * _MARKER_SIZE)
    edit.to_mesh(mesh)
    edit.free()
    return Still(trail.owner, mesh, Matrix.Translation(trail.position().tolist()))
