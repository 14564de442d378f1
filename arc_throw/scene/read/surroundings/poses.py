"""The world matrices of many objects on a few frames.

Blender takes longer to set up the evaluation of an object than it takes to read its keys, so only
objects that need it go through the sampler.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import FCurve, Object

from ....core.maths import quaternions, rotation_modes
from ....core.maths.vectors import Array
from ...data import versions
from ...data.animation import plays_only_keys
from ...data.channels import is_playing
from ...data.dependencies import has_deforming_parent, has_deltas, is_inert, moves
from ...data.subjects import Subject, rotation_property
from ...data.world import key_scale
from ..meshes import as_array
from ..sampling import Sampler, Track

# Each keyed channel's place among location, scale and rotation, and its value by curve frame.
Curves = list[tuple[int, Callable[[float], float]]]


@dataclass(eq=False, slots=True)
class _Node:
    obj: Object
    curves: Curves | None  # None if Blender must evaluate it
    parent: "_Node | None"  # if it has one, and curves
    depth: int
    moves: bool
    needs_blender: bool  # it or an ancestor does
    has_other_keys: bool


class Poses:
    """Never steps the scene, so simulated rigid bodies are where they start."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self._nodes: dict[Object, _Node] = {}
        self._tracks: dict[tuple[Sampler, _Node], Track] = {}

    def moves(self, obj: Object) -> bool:
        return (obj in self._nodes or not is_inert(Subject(obj))) and self._node(obj).moves

    def needs_blender(self, obj: Object) -> bool:
        return self._node(obj).needs_blender

    def has_other_keys(self, obj: Object) -> bool:
        """Tell whether more than its transform may be animated."""
        return self._node(obj).has_other_keys

    def matrices(
        self, objects: Sequence[Object], frames: Sequence[float], sampler: Sampler | None = None
    ) -> Array:
        """Return them by object and frame. Give a sampler to keep them out of the shared one."""
        asked = list(map(self._node, objects))
        needed: dict[_Node, None] = {}
        node: _Node | None
        for node in asked:
            while node and node not in needed:
                needed[node], node = None, node.parent
        nodes = sorted(needed, key=lambda node: node.depth)
        rows = {node: row for row, node in enumerate(nodes)}
        matrices = self._own_matrices(nodes, frames, sampler or self._sampler)
        for node, row in rows.items():
            if node.parent:
                space = matrices[rows[node.parent]] @ as_array(node.obj.matrix_parent_inverse)
                matrices[row] = space @ matrices[row]
        return matrices[[rows[node] for node in asked]]

    def _own_matrices(self, nodes: list[_Node], frames: Sequence[float], sampler: Sampler) -> Array:
        """Return the matrices before parenting, or in the world for those that are evaluated."""
        matrices = np.empty((len(nodes), len(frames), 4, 4))
        keyed, tracks = defaultdict(list), {}
        unkeyed = {}
        for row, node in enumerate(nodes):
            if node.curves is None:
                if (sampler, node) not in self._tracks:
                    self._tracks[sampler, node] = sampler.track(Subject(node.obj), in_scratch=True)
                tracks[row] = self._tracks[sampler, node]
            elif node.curves:
                keyed[node.obj.rotation_mode].append(row)
            else:
                unkeyed[row] = [line[:] for line in node.obj.matrix_basis[:]]
        matrices[list(unkeyed)] = np.reshape(list(unkeyed.values()), (-1, 1, 4, 4))
        # Frame by frame, so that all share one evaluation of each.
        for column, frame in enumerate(frames):
            for row, track in tracks.items():
                matrices[row, column] = track(frame)
        key_frames = np.multiply(frames, key_scale(sampler.scene)).tolist()
        for mode, rows in keyed.items():
            matrices[rows] = _keyed_matrices([nodes[row] for row in rows], mode, key_frames)
        return matrices

    def _node(self, obj: Object) -> _Node:
        if node := self._nodes.get(obj):
            return node
        unread = [obj]
        while (parent := unread[-1].parent) and (node := self._nodes.get(parent)) is None:
            unread.append(parent)
        for link in reversed(unread):
            node = self._nodes[link] = _read_node(link, node)
        assert node
        return node


def _read_node(obj: Object, parent: _Node | None) -> _Node:
    played = versions.played_curves(obj.animation_data)
    curves = _transform_curves(obj, played)
    if curves is None:
        return _Node(obj, None, None, 0, moves(Subject(obj)), True, True)
    is_moved = bool(curves or (obj.rigid_body and moves(Subject(obj))))
    node = _Node(obj, curves, parent, 0, is_moved, False, len(played) > len(curves))
    if parent:
        node.depth, node.needs_blender = parent.depth + 1, parent.needs_blender
        node.moves |= parent.moves
    return node


def _transform_curves(obj: Object, played: list[FCurve]) -> Curves | None:
    """Return the curves that place it in its parent's space, or None if they do not tell all."""
    if obj.constraints or not plays_only_keys(obj):
        return None
    if obj.parent and (obj.parent_type == "BONE" or has_deforming_parent(Subject(obj))):
        return None
    if not played:
        return []
    starts = {"location": 0, "scale": 3, rotation_property(obj.rotation_mode): 6}
    curves: Curves = []
    for curve in played:
        path = curve.data_path
        if path in starts and is_playing(curve):
            curves.append((starts[path] + curve.array_index, curve.evaluate))
        elif path.startswith(("delta_", "rotation_mode")):
            return None
    return None if curves and has_deltas(obj) else curves


def _keyed_matrices(nodes: list[_Node], mode: str, key_frames: list[float]) -> Array:
    name, objects = rotation_property(mode), (node.obj for node in nodes)
    rests = np.array([(*o.location[:], *o.scale[:], *getattr(o, name)[:]) for o in objects])
    values = np.repeat(rests[:, None], len(key_frames), axis=1)
    channels = [(row, *curve) for row, node in enumerate(nodes) for curve in node.curves or ()]
    rows, columns, curves = zip(*channels, strict=True)
    values[rows, :, columns] = [list(map(evaluate, key_frames)) for evaluate in curves]
    turns = quaternions.to_matrix(rotation_modes.to_quaternions(mode, values[..., 6:]))
    matrices = np.zeros((*values.shape[:2], 4, 4))
    matrices[..., :3, :3] = turns * values[..., None, 3:6]
    matrices[..., :3, 3], matrices[..., 3, 3] = values[..., :3], 1.0
    return matrices
