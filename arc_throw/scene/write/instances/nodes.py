"""The Geometry Nodes that place each instance from Scene Time and its point's attributes alone.

They repeat the spins of `core/motion/spins`, and only the ones that the volley has.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import bpy
from bpy.types import Mesh, NodeTree, Object

from ....core.maths.vectors import Array, triple
from ....core.motion.spins.quiver import Quivers
from ....core.settings.declarations import MAX_INSTANCES
from ...store.volley_tags import CLOCK_NODE, SHOWN_NODE
from .fields import Field, Graph


class Piece(NamedTuple):
    """A model, or one of its children."""

    model: int
    obj: Object
    matrix: Array  # as it lies at the release, with the model's pivot at the origin


class Staging(NamedTuple):
    pieces: Sequence[Piece]
    up: Array
    key_scale: float
    quivers: Quivers | None  # any member's, as all have the same swings
    hides_before: bool


def volley_nodes(name: str, points: Mesh, staging: Staging) -> NodeTree:
    tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for way in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    _Builder(Graph(tree), points, staging).build()
    return tree  # type: ignore[no-any-return]


class _Builder:
    def __init__(self, graph: Graph, points: Mesh, staging: Staging) -> None:
        self._graph, self._staging = graph, staging
        self._types = {layer.name: layer.data_type for layer in points.attributes}
        self._read = cache(self._attribute)
        self._frame = graph.node("GeometryNodeInputSceneTime", output="Frame", name=CLOCK_NODE)
        self._elapsed = self._frame - self._read("release")
        self._progress = (self._elapsed / self._read("frames")).share()

    def _attribute(self, name: str) -> Field:
        kind = "GeometryNodeInputNamedAttribute"
        return self._graph.node(kind, name, data_type=self._types[name], label=name)

    def build(self) -> None:
        graph, staging = self._graph, self._staging
        position, velocity = self._path()
        rotation = self._spin(velocity)
        if staging.quivers:
            swing, hinge = self._quiver(staging.quivers), self._read("hinge")
            position = graph.node("FunctionNodeRotateVector", position - hinge, swing) + hinge
            rotation = rotation.then(swing) if rotation else swing
        # Motion blur tells instances by their ID, whichever others are hidden.
        index = graph.node("GeometryNodeInputIndex")
        points = graph.node("GeometryNodeSetID", graph.node("NodeGroupInput"), ID=index)
        points = graph.node("GeometryNodeSetPosition", points, Position=position)
        names = {"name": SHOWN_NODE, "label": SHOWN_NODE}
        shown = graph.node("ShaderNodeMath", index, MAX_INSTANCES, operation="LESS_THAN", **names)
        if staging.hides_before:
            shown *= graph.math("GREATER_THAN", self._elapsed, -1e-3)
        if "is keyed" in self._types:
            shown *= 1 - self._read("is keyed")
        instances = [self._instanced(points, piece, shown, rotation) for piece in staging.pieces]
        graph.node("NodeGroupOutput", graph.node("GeometryNodeJoinGeometry", instances))

    def _instanced(self, points: Field, piece: Piece, shown: Field, turn: Field | None) -> Field:
        graph = self._graph
        if "model" in self._types:
            shown *= graph.math("COMPARE", self._read("model"), piece.model, 0.5)
        model = graph.node("GeometryNodeObjectInfo", piece.obj, True, output="Geometry")
        matrix = graph.node("FunctionNodeCombineMatrix", *piece.matrix.T.ravel().tolist())
        matrix.socket.node.hide = True
        placed = graph.node("GeometryNodeSetInstanceTransform", model, Transform=matrix)
        # Picking keeps the instances from being nested, which renders faster.
        kind = "GeometryNodeInstanceOnPoints"
        return graph.node(kind, points, shown, placed, Pick_Instance=True, Rotation=turn)

    def _path(self) -> tuple[Field, Field]:
        """Return the position, and the velocity per half of the flight, from the series."""
        graph, read = self._graph, self._read
        x = graph.math("MULTIPLY_ADD", self._progress, 2, -1)
        position = graph.math("MULTIPLY_ADD", read("path 1"), x, read("path 0"))
        velocity, twice, degree = read("path 1"), x * 2, 2
        first_kind: list[Field | float] = [1.0, x]
        second_kind: list[Field | float] = [1.0, twice]
        while (name := f"path {degree}") in self._types:
            first_kind.append(twice * first_kind[-1] - first_kind[-2])
            position = graph.math("MULTIPLY_ADD", read(name), first_kind[-1], position)
            if "side" in self._types:
                if degree > 2:
                    second_kind.append(twice * second_kind[-1] - second_kind[-2])
                velocity = graph.math(
                    "MULTIPLY_ADD", read(name), second_kind[-1] * degree, velocity
                )
            degree += 1
        return position, velocity

    def _spin(self, velocity: Field) -> Field | None:
        graph, read, progress = self._graph, self._read, self._progress
        turns = [graph.turned(read(n), progress) for n in ("turn", "swing") if n in self._types]
        if "side" in self._types:
            eased = graph.turned(read("ease"), (progress / read("ease share")).smoothstep())
            turns += [eased, read("from launch"), *self._heading(velocity)]
        rotation = None
        for turn in turns:
            rotation = rotation.then(turn) if rotation else turn
        return rotation

    def _heading(self, velocity: Field) -> list[Field]:
        """Return the yaw in a crosswind, and the pitch."""
        graph, read, up = self._graph, self._read, triple(self._staging.up)
        side, upward = read("side"), velocity.dot(up)
        forward = velocity.dot(graph.math("CROSS_PRODUCT", side, up))
        away = (self._progress - read("apex share")) / read("turnover share").at_least(1e-9)
        near_apex = (1 - away * away).at_least(0)
        forward += (read("least forward") - forward).at_least(0) * near_apex * near_apex
        pitch = graph.about(side, graph.math("ARCTAN2", upward, forward) * -1)
        if "path 3" not in self._types:
            return [pitch]
        in_plane = graph.math("SQRT", upward * upward + forward * forward)
        return [graph.about(up, graph.math("ARCTAN2", velocity.dot(side), in_plane)), pitch]

    def _quiver(self, quivers: Quivers) -> Field:
        graph, read, extremes = self._graph, self._read, quivers.extremes.tolist()
        landed, first = self._elapsed - read("frames"), read("first extreme")
        struck = (landed / (first - read("release") - read("frames"))).share()
        steps = ((self._frame - first) / (quivers.step * self._staging.key_scale)).at_least(0)
        whole = graph.math("FLOOR", steps)

        def extreme(index: Field) -> Field:
            size: Field = graph.math("POWER", extremes[1] / extremes[0], index) * extremes[0]
            return graph.math("LESS_THAN", index, len(extremes) - 1.5) * size

        before, after = extreme(whole), extreme(whole + 1)
        angle = before + (after - before) * (steps - whole).smoothstep()
        return graph.about(read("quiver axis"), angle * struck * (3 - struck * struck) / 2)
