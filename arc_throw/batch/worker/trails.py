"""Follow thrown things through playback, and take still copies of what flies."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import cast

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object, PoseBone, Scene
from mathutils import Matrix

from ... import api
from ...core.maths.vectors import Array
from ...scene.data.dependencies import carried_bones
from ...scene.data.subjects import as_subject

SURVEY_STEPS = (8, 60)  # fewest and most; a bouncing flight needs many to find its peaks
_FOLLOWED = 20  # members of a volley of instances
_CROWD = 6  # from this many flights on, they are sampled on shared frames


class Trail:
    """A thrown object or bone, between the first and the last frame of its flight."""

    def __init__(self, thing: Object | PoseBone, start: float, end: float) -> None:
        self.thing, self.start, self.end = thing, start, end
        self.owner = cast(Object, thing.id_data)
        self.is_instanced = api.is_instancer(self.owner)
        self.members = _members(thing, start)
        # Filled in by survey():
        self.path: list[Array] = []  # the centre of its bounds, at even times
        self.size = 0.0

    def position(self) -> Array:
        owner = self.owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
        matrix = owner.matrix_world
        if owner.pose and isinstance(self.thing, PoseBone):
            matrix = matrix @ owner.pose.bones[self.thing.name].matrix
        return np.array(matrix.translation)

    def steps_within(self, fewest: int, most: int) -> int:
        """Return a number of steps of about three frames each."""
        return min(max(round((self.end - self.start) / 3), fewest), most)

    def frames(self, steps: int, among: int) -> list[float]:
        """Return evenly spaced frames. Each evaluates the scene, so a crowd uses whole steps."""
        if among >= _CROWD:
            stride = max(round((self.end - self.start) / steps), 1)
            return [*np.arange(self.start, self.end, stride).tolist(), self.end]
        return [self.start + (self.end - self.start) * step / steps for step in range(steps + 1)]


def trails_of(flights: Iterable[tuple[Object | PoseBone, float, float]]) -> list[Trail]:
    """The members of a volley of instances share one trail."""
    trails: dict[object, Trail] = {}
    for thing, start, end in flights:
        trail = Trail(thing, start, end)
        first = trails.setdefault(thing if trail.is_instanced else trail, trail)
        first.start, first.end = min(first.start, start), max(first.end, end)
    return list(trails.values())


@dataclass(frozen=True)
class Still:
    """A copy of one object's geometry at one moment."""

    source: Object
    mesh: Mesh
    matrix: Matrix

    def points(self) -> Array:
        local = np.empty((len(self.mesh.vertices), 3), np.float32)
        self.mesh.vertices.foreach_get("co", local.ravel())
        matrix = np.array(self.matrix)
        world: Array = local @ matrix[:3, :3].T + matrix[:3, 3]
        return world


def _members(thing: Object | PoseBone, frame: float) -> dict[Object, set[int] | None]:
    """Return each object that flies, with the vertex groups that do if it is only a part."""
    owner = thing.id_data
    skinned = [
        obj
        for obj in bpy.data.objects
        if any(
            each.type == "ARMATURE" and getattr(each, "object", 0) == owner
            for each in obj.modifiers
        )
    ]
    if isinstance(thing, Object):
        return dict.fromkeys([thing, *thing.children_recursive, *skinned])
    bones = carried_bones(as_subject(thing), frame)
    members: dict[Object, set[int] | None] = {
        obj: groups
        for obj in skinned
        if (groups := {group.index for group in obj.vertex_groups if group.name in bones})
    }
    for obj in bpy.data.objects:
        if (obj.parent == owner and obj.parent_type == "BONE" and obj.parent_bone in bones) or any(
            getattr(each, "target", None) == owner and getattr(each, "subtarget", "") in bones
            for each in obj.constraints
        ):
            members |= dict.fromkeys([obj, *obj.children_recursive])
    return members


def stills_at(
    scene: Scene, moments: Iterable[tuple[Trail, float]]
) -> Iterator[tuple[Trail, list[Still]]]:
    """Go to each frame once, in order, and copy the geometry of the trails that need it."""
    by_frame = defaultdict(list)
    for trail, frame in moments:
        by_frame[frame].append(trail)
    instancers = [obj for obj in scene.objects if api.is_instancer(obj) and obj.is_editable]
    for obj in instancers:
        api.show_instances(obj, _FOLLOWED)
    for frame, trails in sorted(by_frame.items()):
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        yield from _stills_now(trails).items()
    for obj in instancers:
        api.show_instances(obj)


def _stills_now(trails: list[Trail]) -> dict[Trail, list[Still]]:
    stills: dict[Trail, list[Still]] = {trail: [] for trail in trails}
    trails_of = defaultdict(list)
    for trail in stills:
        for member in trail.members:
            trails_of[member].append(trail)
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        shown = cast(Object, instance.object)
        source = cast(Object, (instance.parent or shown).original)
        # A curve or a text comes a second time, as an instance of its own mesh.
        if shown.type != "MESH" or source.hide_render:
            continue
        for trail in trails_of.get(source, ()):
            mesh = bpy.data.meshes.new_from_object(shown)
            if groups := trail.members[source]:
                _keep_weighted(mesh, groups)
            if mesh.vertices:
                stills[trail].append(Still(source, mesh, instance.matrix_world.copy()))
    return stills


def _keep_weighted(mesh: Mesh, groups: set[int]) -> None:
    """Cut a character down to the part that the thrown bone carries."""
    edit = bmesh.new()
    edit.from_mesh(mesh)
    layer = edit.verts.layers.deform.verify()
    left_behind = [
        vertex
        for vertex in edit.verts
        if sum(weight for group, weight in vertex[layer].items() if group in groups) < 0.5
    ]
    bmesh.ops.delete(edit, geom=[*left_behind])
    edit.to_mesh(mesh)
    edit.free()


def survey(scene: Scene, trails: list[Trail]) -> Array:
    """Fill in each trail's path and size, and return the corners of its bounds at each step."""
    corners: list[tuple[float, ...]] = []
    moments = [
        (trail, frame)
        for trail in trails
        for frame in trail.frames(trail.steps_within(*SURVEY_STEPS), len(trails))
    ]
    for trail, stills in stills_at(scene, moments):
        points = np.vstack([still.points() for still in stills] or [trail.position()])
        low, high = points.min(axis=0), points.max(axis=0)
        trail.path.append((low + high) / 2)
        trail.size = trail.size or float((high - low).max()) * (not trail.is_instanced)
        corners += itertools.product(*zip(low, high, strict=True))
        for still in stills:
            still.mesh.clear_geometry()  # frees the memory; an unused mesh is never saved
    return np.array(corners)
