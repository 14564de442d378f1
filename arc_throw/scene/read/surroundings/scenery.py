"""The meshes around a throw, read so that the playhead has no bearing on them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, Mesh, Object

from ....core.maths.vectors import Array
from ...data.blender_types import mesh_of, not_none
from ...data.time_dependence import ShapeChanges
from ...store.volley_tags import is_instancer
from ..meshes import as_array, evaluated_bounds, is_plain_mesh, measure_bounds, mesh_instances
from ..sampling import Sampler
from ..visibility import enabled_in, is_hidden_by_animation
from .poses import Poses

# Up to this many vertices an object, reading them is quicker than having Blender update the scene.
_FEW_VERTICES = 500
_IDENTITY = np.eye(4)


@dataclass(slots=True)
class Piece:
    """One mesh, or one instance of it."""

    owner: Object  # the object in the scene, which may only be its instancer
    mesh: Callable[[], Mesh]
    bounds: Array  # its least and greatest corner, in its own space
    matrix: Array
    is_carried: bool  # the matrix is in the owner's space, not the world's


class Scenery:
    """The meshes of a collection, or all that are visible. Good until its sampler is closed."""

    def __init__(
        self, collection: Collection | None, excluded: Set[Object], sampler: Sampler, poses: Poses
    ) -> None:
        scene, self._sampler, self._poses = sampler.scene, sampler, poses
        layer: Any = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
        candidates = collection.all_objects if collection else scene.objects
        objects = [obj for obj in candidates if obj not in excluded and _has_surface(obj)]
        objects = [obj for obj in objects if not is_instancer(obj)]
        enabled = enabled_in(layer, objects)
        animated = (obj for obj in enabled if obj.animation_data and poses.has_other_keys(obj))
        at_times = set(filter(is_hidden_by_animation, animated))
        visible = {obj for obj in enabled - at_times if not obj.hide_viewport}
        # A collection of colliders counts even when hidden, as stand-in geometry usually is.
        if not collection:
            objects = [obj for obj in objects if obj in visible or obj in at_times]
        self.hidden_at_times = set() if collection else at_times

        plain, changes = set(filter(is_plain_mesh, objects)), ShapeChanges()
        self.changing = {obj for obj in objects if obj not in plain and obj in changes}
        from_layer = visible - self.changing
        self.steady: list[Piece] = []  # those that keep their shape
        # The layer would list every instance of a volley.
        if self._is_update_needed(from_layer, plain) and not any(map(is_instancer, scene.objects)):
            layer.update()
            # Instances cannot be placed from where they are on a frame with a scale of 0.
            from_layer -= {obj for obj in from_layer - plain if not obj.matrix_world.determinant()}
            self.steady += self._pieces_in(layer.depsgraph, {obj: obj for obj in from_layer})
        else:
            from_layer = set()
        others = [obj for obj in objects if obj not in from_layer]
        self.steady += _unevaluated([obj for obj in others if obj in plain])
        self._staged = [obj for obj in others if obj not in plain]
        self._stage: tuple[Sampler, dict[Object, Object]] | None = None
        self._last_staged: tuple[float, list[Piece]] | None = None

    def _is_update_needed(self, objects: Set[Object], plain: Set[Object]) -> bool:
        """Tell whether reading these is worth Blender's update, which visits every object."""
        return (
            not objects <= plain
            # A hand-over to a rigid-body world that was never evaluated may not play.
            or (bool(objects) and self._sampler.scene.rigidbody_world is not None)
            or sum(len(mesh_of(obj).vertices) for obj in objects) > _FEW_VERTICES * len(objects)
            or any(map(self._poses.needs_blender, objects))
        )

    def staged_on(self, frame: float) -> list[Piece]:
        """Return the rest, which are hidden or change shape, as a scratch scene has them."""
        return [
            replace(piece, mesh=partial(self._staged_mesh, frame, index))
            for index, piece in enumerate(self._evaluate(frame) if self._staged else ())
        ]

    def _staged_mesh(self, frame: float, index: int) -> Mesh:
        # Evaluating another frame has freed the mesh, if there was one since.
        return self._evaluate(frame)[index].mesh()

    def _evaluate(self, frame: float) -> list[Piece]:
        if self._stage is None:
            # A scene of their own, so that following other things does not evaluate these.
            sampler = self._sampler.enter_context(Sampler(self._sampler.scene))
            shown, wanted = sampler.show(_with_instanced(self._staged)), set(self._staged)
            self._stage = sampler, {copy: obj for copy, obj in shown.items() if obj in wanted}
        if self._last_staged is None or self._last_staged[0] != frame:
            sampler, owners = self._stage
            self._last_staged = frame, list(self._pieces_in(sampler.evaluate(frame), owners))
        return self._last_staged[1]

    def _pieces_in(self, depsgraph: Depsgraph, owners: dict[Object, Object]) -> Iterator[Piece]:
        for instance, obj, shown in mesh_instances(depsgraph):
            owner = owners.get(not_none(shown.original))
            if owner is None or not (mesh := mesh_of(obj)).polygons:
                continue
            if not (is_carried := self._poses.moves(owner)):
                matrix = as_array(instance.matrix_world)
            elif not instance.is_instance or instance.matrix_world == shown.matrix_world:
                matrix = _IDENTITY
            else:
                back = as_array(shown.matrix_world.inverted_safe())
                matrix = back @ as_array(instance.matrix_world)
            yield Piece(owner, _constant(mesh), evaluated_bounds(obj), matrix, is_carried)


def _unevaluated(objects: list[Object]) -> list[Piece]:
    users = defaultdict(list)
    for obj in objects:
        users[mesh_of(obj)].append(obj)
    meshes = [mesh for mesh in users if mesh.polygons]
    return [
        Piece(obj, _constant(mesh), bounds, _IDENTITY, True)
        for mesh, bounds in zip(meshes, measure_bounds(meshes) if meshes else (), strict=True)
        for obj in users[mesh]
    ]


def _constant(mesh: Mesh) -> Callable[[], Mesh]:
    return lambda: mesh


def _has_surface(obj: Object) -> bool:
    if obj.type in ("MESH", "CURVE", "SURFACE", "FONT", "META") or obj.instance_type != "NONE":
        return True
    return any(modifier.type == "NODES" for modifier in obj.modifiers)


def _with_instanced(objects: list[Object]) -> list[Object]:
    """Return the objects with the children that they instance, each after its parent."""
    instancers = [obj for obj in objects if obj.instance_type in ("VERTS", "FACES")]
    children = dict.fromkeys(child for obj in instancers for child in obj.children_recursive)
    return [*(obj for obj in objects if obj not in children), *children]
