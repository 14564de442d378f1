"""Read many unanimated objects at once, measuring each mesh that they share only once."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.curves.spaces import Orientation, Space
from ...core.maths import quaternions, rotation_modes
from ...core.maths.vectors import Array, Indices
from ...core.motion.shape import Part, Shape, Shapes
from ...core.motion.situation import Release
from ..data.blender_types import has_property
from ..data.dependencies import has_deforming_parent, has_deltas, is_bare
from ..data.subjects import Subject
from ..data.time_dependence import ShapeChanges
from ..store.format import PROPERTY
from .parts import parts_vary, read_parts
from .release import is_flattened
from .sampling import bare_matrix


class Grouper:
    """Tells which objects can be thrown together, as arrays."""

    def __init__(self) -> None:
        self._parents: dict[Object | None, Array | None] = {}

    def kind_of(self, subject: Subject) -> Hashable | None:
        """Return what those have in common, or None if the subject needs a throw of its own."""
        obj = subject.owner
        if (
            subject.bone
            or obj.animation_data
            or obj.constraints
            or obj.rigid_body
            or obj.library
            or obj.override_library
            or obj.mode != "OBJECT"
            or has_property(obj, PROPERTY)
            or has_deltas(obj)
        ):
            return None
        scale = obj.scale
        if not abs(scale[0] * scale[1] * scale[2]) > 0:
            return None
        if obj.parent is None:
            return str(obj.rotation_mode)
        if obj.parent not in self._parents:
            parent = Subject(obj.parent)
            is_still = is_bare(parent) and obj.parent.rigid_body is None
            self._parents[obj.parent] = bare_matrix(parent) if is_still else None
        if (
            self._parents[obj.parent] is None
            or obj.parent_type != "OBJECT"
            or has_deforming_parent(subject)
        ):
            return None
        space = self.space_of(obj)
        is_plain = space.keeps_angles and not is_flattened(space.placement)
        return (obj.rotation_mode, space.placement.tobytes()) if is_plain else None

    def space_of(self, obj: Object) -> Space:
        parent = self._parents.get(obj.parent)
        if parent is None:
            return Space.world()
        placement = parent @ np.array(obj.matrix_parent_inverse)
        return Space(placement, placement[:3, :3])


class ObjectGroup:
    """Unanimated objects that share a rotation mode and a parent space, read as arrays."""

    def __init__(
        self, objects: Sequence[Object], space: Space, scene: Scene, are_copies: bool
    ) -> None:
        self.objects, self.space = objects, space
        self._scene, self._are_copies = scene, are_copies
        self._mode, name = objects[0].rotation_mode, Subject(objects[0]).rotation_property
        values = np.array([(*o.location[:], *o.scale[:], *getattr(o, name)[:]) for o in objects])
        self.locations, self._scales, self.rotations = values[:, :3], values[:, 3:6], values[:, 6:]
        self.is_finite = np.isfinite(values).all(axis=1)
        values[~self.is_finite] = 1.0
        self._quaternions = rotation_modes.to_quaternions(self._mode, self.rotations)
        self._turns = space.axes @ quaternions.to_matrix(self._quaternions)

    def release(self, frames: Array, mass: float) -> Release:
        matrices = np.zeros((len(frames), 4, 4))
        matrices[:, :3, :3] = self._turns * self._scales[:, None, :]
        matrices[:, :3, 3] = self.locations @ self.space.axes.T + self.space.placement[:3, 3]
        matrices[:, 3, 3] = 1.0
        return Release("", frames, matrices, np.zeros((4, 4)), mass, lambda: self._shapes(frames))

    def orientation(self, index: Indices) -> Orientation:
        return Orientation(self._mode, self.rotations[index], self._quaternions[index])

    def _shapes(self, frames: Array) -> Shapes:
        sizes = np.abs(self._scales).max(axis=1)
        proportions = (np.abs(self._scales) / sizes[:, None]).round(6)
        placements = self._turns * (np.sign(self._scales) * sizes[:, None])[:, None, :]
        meshes: dict[Hashable, list[Part]] = {}
        known: dict[Hashable, int] = {}
        models: list[Shape] = []
        model_of = []
        changes = ShapeChanges()
        varying: dict[Hashable, bool] = {}
        rows = zip(self.objects, frames.tolist(), proportions.tolist(), strict=True)
        for obj, frame, proportion in rows:
            geometry = self._geometry(obj)
            if geometry not in varying:
                varying[geometry] = parts_vary(obj, list(self._descendants(obj)), changes)
            geometry = geometry, frame if varying[geometry] else None
            key = geometry, *proportion
            if key not in known:
                if geometry not in meshes:
                    below = list(self._descendants(obj))
                    meshes[geometry] = read_parts(Subject(obj), self._scene, frame, below)
                known[key] = len(models)
                stretch = np.diag(proportion)
                models.append(Shape.of([part.transformed(stretch) for part in meshes[geometry]]))
            model_of.append(known[key])
        return Shapes(models, np.array(model_of, dtype=np.intp), placements)

    def _geometry(self, obj: Object) -> Hashable:
        """Return what is equal for objects whose geometry is sure to be, on the same frame."""
        if not self._are_copies and (obj.modifiers or obj.animation_data or obj.constraints):
            return obj
        own = obj.data, obj.instance_type, obj.instance_collection
        if obj not in self._children:
            return own
        children = [
            (
                self._geometry(child),
                child.hide_render,
                child.display_type,
                np.array(child.matrix_parent_inverse @ child.matrix_basis).tobytes(),
            )
            for child in self._children[obj]
        ]
        return (*own, *children)

    def _descendants(self, obj: Object) -> Iterator[Object]:
        for child in self._children.get(obj, ()):
            yield child
            yield from self._descendants(child)

    @cached_property
    def _children(self) -> dict[Object, list[Object]]:
        return children_by_parent()


def children_by_parent() -> dict[Object, list[Object]]:
    """Return all objects' children at once, as each Object.children searches the whole file."""
    children = defaultdict(list)
    for obj in bpy.data.objects:
        if obj.parent:
            children[obj.parent].append(obj)
    return dict(children)
