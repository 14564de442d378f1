"""Arithmetic on the sockets of a node tree, so that its formulas read as formulas."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from bpy.types import NodeTree

_COLUMN, _ROW = 220, 190  # the room for one node in the editor


@dataclass(frozen=True)
class Field:
    """An output socket. Its operators add nodes."""

    graph: "Graph"
    socket: Any

    def __add__(self, other: "Value") -> "Field":
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: "Value") -> "Field":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: "Value") -> "Field":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: "Value") -> "Field":
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: "Value") -> "Field":
        return self.graph.math("DIVIDE", self, other)

    def dot(self, other: "Value") -> "Field":
        return self.graph.math("DOT_PRODUCT", self, other)

    def at_least(self, least: "Value") -> "Field":
        return self.graph.math("MAXIMUM", self, least)

    def share(self) -> "Field":
        """Return it held between 0 and 1."""
        return self.graph.node("ShaderNodeClamp", self)

    def smoothstep(self) -> "Field":
        share = self.share()
        return share * share * self.graph.math("MULTIPLY_ADD", share, -2, 3)

    def then(self, rotation: "Field") -> "Field":
        """Return this rotation followed by another."""
        return self.graph.node("FunctionNodeRotateRotation", self, rotation)


Value = Field | float | tuple[float, ...]


class Graph:
    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self._depths: dict[str, int] = {}
        self._filled: Counter[int] = Counter()

    def node(self, kind: str, *inputs: object, output: str = "", **options: object) -> Field:
        """Add a node, and return an output. Options in title case are inputs by name."""
        node: Any = self.tree.nodes.new(kind)
        for name in filter(str.islower, options):
            setattr(node, name, options[name])
        named = [
            (node.inputs[n.replace("_", " ")], v) for n, v in options.items() if not n.islower()
        ]
        depth = 0
        for socket, value in (
            *zip((s for s in node.inputs if s.enabled), inputs, strict=False),
            *named,
        ):
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, Field):
                    self.tree.links.new(each.socket, socket)
                    depth = max(depth, self._depths[each.socket.node.name] + 1)
                elif socket.type == "VECTOR" and isinstance(each, float | int):
                    socket.default_value = (each,) * 3
                elif each is not None:
                    socket.default_value = each
        self._depths[node.name] = depth
        node.location = depth * _COLUMN, -self._filled[depth] * _ROW
        self._filled[depth] += 1
        outputs = (socket for socket in node.outputs if socket.enabled)
        return Field(self, node.outputs[output] if output else next(outputs, None))

    def math(self, operation: str, *values: Value) -> Field:
        is_vector = any(
            v.socket.type == "VECTOR" if isinstance(v, Field) else isinstance(v, tuple)
            for v in values
        )
        kind = "ShaderNodeVectorMath" if is_vector else "ShaderNodeMath"
        return self.node(kind, *values, operation=operation)

    def about(self, axis: Value, angle: Value) -> Field:
        return self.node("FunctionNodeAxisAngleToRotation", axis, angle)

    def turned(self, rotation_vector: Field, share: Field) -> Field:
        return self.about(rotation_vector, self.math("LENGTH", rotation_vector) * share)
