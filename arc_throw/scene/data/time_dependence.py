"""Tell, without evaluating anything, whether an object's settings or shape change with time."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import bpy
from bpy.types import (
    ID,
    Collection,
    Modifier,
    NodesModifier,
    NodeSocketCollection,
    NodeSocketObject,
    NodeTree,
    Object,
    ParticleSystemModifier,
)

from .animation import is_animated
from .blender_types import not_none
from .dependencies import moves
from .subjects import Subject

# These follow time or a rig, with no keys of their own.
_TIMED_MODIFIERS = {
    "ARMATURE",
    "BUILD",
    "CLOTH",
    "DYNAMIC_PAINT",
    "EXPLODE",
    "FLUID",
    "HOOK",
    "LATTICE",
    "MESH_CACHE",
    "MESH_SEQUENCE_CACHE",
    "SOFT_BODY",
    "WAVE",
}
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}
_INPUT_TYPES = Object, Collection, NodeTree, bpy.types.Key, bpy.types.Texture


def is_instanced_by_parent(obj: Object) -> bool:
    return obj.parent is not None and obj.parent.instance_type in ("VERTS", "FACES")


class ShapeChanges:
    """Answers for many objects, going only once through what they share."""

    def __init__(self) -> None:
        self._known: dict[ID, bool] = {}

    def __contains__(self, block: ID) -> bool:
        """Tell whether an object's geometry, or an input to it, may change. In doubt, it may."""
        if block not in self._known:
            self._known[block] = False  # for inputs that lead back to it
            if isinstance(block, Object):
                self._known[block] = self._object_changes(block)
            else:
                self._known[block] = self._data_changes(block)
        return self._known[block]

    def _object_changes(self, obj: Object) -> bool:
        modifiers = obj.modifiers[:]
        if (
            obj.parent_type in ("ARMATURE", "LATTICE")
            or is_animated(obj, ("modifiers[", "instance_"))
            or any(map(_is_timed, modifiers))
            or (obj.data and obj.data in self)
            or any(map(self._moves_or_changes, _instanced(obj)))
        ):
            return True
        inputs = [block for modifier in modifiers for block in modifier_inputs(modifier)]
        # A modifier sees another object from its own, so it is enough that either one moves.
        return any(
            self._moves_or_changes(block)
            or (isinstance(block, Object | Collection) and moves(Subject(obj)))
            for block in inputs
        )

    def _data_changes(self, block: ID) -> bool:
        if isinstance(block, NodeTree):
            if any(node.bl_idname in _TIMED_NODES for node in block.nodes):
                return True
            inputs: Sequence[ID] = list(_node_inputs(block))
        else:
            inputs = block.all_objects[:] if isinstance(block, Collection) else _pointers(block)
        return is_animated(block) or any(map(self._moves_or_changes, inputs))

    def _moves_or_changes(self, block: ID) -> bool:
        return block in self or (
            isinstance(block, Object)
            and (moves(Subject(block)) or is_animated(block, "hide_viewport"))
        )


def _is_timed(modifier: Modifier) -> bool:
    if isinstance(modifier, ParticleSystemModifier):
        return modifier.particle_system.settings.type == "EMITTER"
    return modifier.type in _TIMED_MODIFIERS


def _instanced(obj: Object) -> list[ID]:
    if obj.instance_type == "COLLECTION":
        return [obj.instance_collection] if obj.instance_collection else []
    return [] if obj.instance_type == "NONE" else list(obj.children)


@cache
def _pointer_names(kind: Any) -> list[str]:
    pointers = (p for p in kind.bl_rna.properties if p.type == "POINTER")
    return [p.identifier for p in pointers if isinstance(p.fixed_type, _INPUT_TYPES)]


def _pointers(struct: ID | Modifier) -> list[ID]:
    kind: Any = type(struct)
    return [value for name in _pointer_names(kind) if (value := getattr(struct, name))]


def modifier_inputs(modifier: Modifier) -> list[ID]:
    if not isinstance(modifier, NodesModifier):
        is_placed = getattr(modifier, "texture_coords", "") == "GLOBAL"
        return _pointers(modifier) + [not_none(modifier.id_data)] * is_placed
    # Newer Blenders keep a node group's inputs in `properties`, and older ones as custom ones.
    if hasattr(modifier, "properties"):
        sockets = getattr(modifier.properties, "inputs", None)
        names = [socket.identifier for socket in sockets.bl_rna.properties] if sockets else []
        values = [getattr(getattr(sockets, name), "value", None) for name in names]
    else:
        values = list(modifier.values())
    return [value for value in (modifier.node_group, *values) if isinstance(value, _INPUT_TYPES)]


def _node_inputs(tree: NodeTree) -> Iterator[ID]:
    for node in tree.nodes:
        sockets = (s for s in node.inputs if isinstance(s, NodeSocketObject | NodeSocketCollection))
        named = [getattr(node, name, None) for name in ("node_tree", "object", "collection")]
        yield from filter(None, [*named, *(socket.default_value for socket in sockets)])
