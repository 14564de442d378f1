"""The meshes of a target, for a tip to go into. They are read only if a throw asks for them."""

from collections.abc import Set
from functools import cached_property

from bpy.types import Object, Scene

from ...core.motion.shape import Part
from ..data.subjects import Subject
from ..data.time_dependence import ShapeChanges
from .parts import parts_vary, read_parts
from .sampling import Track

_SHAPES_A_FRAME = 8  # of a target that deforms


class TargetSurface:
    def __init__(
        self, target: Subject, track: Track, scene: Scene, thrown: Subject, volley: Set[Object]
    ) -> None:
        self._target, self._track, self._scene = target, track, scene
        self._thrown, self._volley = thrown, volley
        self._parts: dict[float, list[Part]] = {}

    @cached_property
    def _descendants(self) -> list[Object]:
        """What is thrown may be a child of the target, and is no part of its surface."""
        flying = {*self._volley, *([] if self._thrown.bone else [self._thrown.owner])}
        return [obj for obj in self._target.owner.children_recursive if obj not in flying]

    @cached_property
    def _varies(self) -> bool:
        owner = self._target.owner
        return owner.type == "ARMATURE" or parts_vary(owner, self._descendants, ShapeChanges())

    def at(self, frame: float) -> list[Part]:
        """Return its meshes and its children's, placed in the world."""
        shaped = round(frame * _SHAPES_A_FRAME) / _SHAPES_A_FRAME
        if self._parts and not self._varies:
            shaped = next(iter(self._parts))
        if shaped not in self._parts:
            parts = read_parts(self._target, self._scene, shaped, self._descendants)
            self._parts[shaped] = [
                Part(part.points, part.triangles) for part in parts if len(part.triangles)
            ]
        matrix = self._track(frame)[:3]
        return [Part(part.vertices, part.triangles, matrix) for part in self._parts[shaped]]
