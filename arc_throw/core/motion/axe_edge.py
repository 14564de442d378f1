"""Find the handle and the cutting edge of an axe from its mesh, however it was modelled."""

import math
from typing import NamedTuple

import numpy as np

from ..maths.vectors import Array, across, cross, unit
from .shape import Shape

# An axe bites with the upper part of its edge, so its handle stands off the target.
HANDLE_TILT = math.radians(20)
_HANDLE = np.linspace(0.08, 0.5, 6)  # shares of the length, from the butt, with no head on them
_OUTER = 0.75  # of a side's reach from the handle; the edge lies beyond
_LEAST_REACH = 0.08  # of the length, for something to count as a head
_FIT_ROUNDS = 3


class Edge(NamedTuple):
    """Unit directions, and an offset from the origin, along the world's axes."""

    bite: Array  # the way that it travels as it goes in
    normal: Array  # of the blade; turning about it brings the head over, edge first
    point: Array  # the part of the edge that goes in first


def find_edge(shape: Shape, axes: Array, tip_axis: str) -> Edge | None:
    """Return an axe's edge, or None if it has no head. `tip_axis` may name the edge's side."""
    wires = _wires(shape)
    if not len(wires):
        return None
    # The mass is spread least across the blade, and most roughly along the handle.
    normal, _, head = np.linalg.eigh(shape.spread)[1].T
    head, on_handle, thickness = _handle(wires, head, normal)
    side, size = cross(normal, head), float(np.ptp(wires @ head))
    wires = wires - on_handle
    least = max(_LEAST_REACH * size, 1.5 * thickness)
    sides = [way for way in (side, -side) if (wires @ way).max() > least]
    if not sides:
        return None
    # A double bit is a tie, which the object's own axes settle in any pose.
    bias = np.array([0.03, 0.02, 0.01]) @ axes
    facing = max(sides, key=lambda way: _keenness(wires, way, head) * (1 + way @ bias))
    if tip_axis != "AUTO":
        named = axes["XYZ".index(tip_axis[-1])] * (-1 if "-" in tip_axis else 1)
        facing = -facing if named @ facing < -0.5 else facing
    bite = facing * math.cos(HANDLE_TILT) + head * math.sin(HANDLE_TILT)
    outer = _outer_part(wires, facing)
    leading = outer[outer @ bite >= (outer @ bite).max() - 1e-4 * size]
    # The middle of the thickness, for an edge that was modelled blunt.
    point = (leading[(leading @ normal).argmin()] + leading[(leading @ normal).argmax()]) / 2
    return Edge(bite, cross(head, facing), on_handle + point)


def _wires(shape: Shape) -> Array:
    """Return both ends of every side of every triangle."""
    corners = np.concatenate([part.points[part.triangles] for part in shape.parts])
    return np.stack([corners, np.roll(corners, 1, axis=1)], axis=2).reshape(-1, 2, 3)


def _section(wires: Array, heights: Array, level: float) -> Array:
    """Return where the wires cross a level. A plain handle has vertices only at its ends."""
    crosses = (heights[:, 0] < level) != (heights[:, 1] < level)
    (low, high), (start, end) = heights[crosses].T, wires[crosses].swapaxes(0, 1)
    return np.asarray(start + (end - start) * ((level - low) / (high - low))[:, None])


def _handle(wires: Array, along: Array, normal: Array) -> tuple[Array, Array, float]:
    """Return the direction from the butt to the head, a point on the handle, and its half width."""

    def spans(head: Array, shares: Array) -> Array:
        """Return rows of the height, and the least and greatest offset to the side."""
        heights, side = wires @ head, cross(normal, head)
        levels = heights.min() + shares * np.ptp(heights)
        cuts = ((level, _section(wires, heights, level) @ side) for level in levels)
        return np.array([(at, cut.min(), cut.max()) for at, cut in cuts if len(cut)]).reshape(-1, 3)

    def widest(head: Array) -> float:
        return float(np.diff(spans(head, np.linspace(0.6, 0.98, 12))[:, 1:]).max(initial=0.0))

    head = along if widest(along) >= widest(-along) else -along
    point, half_width = np.zeros(3), math.inf
    for _ in range(_FIT_ROUNDS):
        heights, lows, highs = spans(head, _HANDLE).T
        if len(heights) < 2:
            break
        side, middles = cross(normal, head), (lows + highs) / 2
        point = heights.mean() * head + middles.mean() * side
        half_width = float(np.median(highs - lows)) / 2
        head = unit(across(head + np.polyfit(heights, middles, 1)[0] * side, normal))
    return head, point, half_width


def _outer_part(wires: Array, facing: Array) -> Array:
    reaches = wires @ facing
    level = _OUTER * float(reaches.max())
    return np.concatenate([wires[reaches >= level], _section(wires, reaches, level)])


def _keenness(wires: Array, facing: Array, head: Array) -> float:
    """Return how much one side of a head looks like a cutting edge: long, thin and far out."""
    outer = _outer_part(wires, facing)
    long, thick = np.ptp(outer @ head), np.ptp(outer @ cross(head, facing))
    return float(long * (outer @ facing).max() / (thick + 0.05 * long + 1e-12))
