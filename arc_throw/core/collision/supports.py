"""The ways in which a ball can move among the surfaces that it rests against."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from ..maths.float_vectors import ZERO, across, cross, dot, length, minus, plus, scaled
from ..maths.vectors import Triple


class Freedom(NamedTuple):
    """Open space, a plane, a line along a groove, or nowhere, by how many surfaces bear it."""

    bearing: int
    axis: Triple = ZERO  # the plane's normal, or the line's direction
    cradle: Triple = ZERO  # in a groove, the mean of its sides' normals

    def allowed(self, vector: Triple) -> Triple:
        """Return the part of a vector that lies along it."""
        if self.bearing < 2:
            return across(vector, self.axis)
        return scaled(self.axis, dot(vector, self.axis))

    def walls(self, normals: Sequence[Triple]) -> list[Triple]:
        """Return how the surfaces that bear nothing stand in the way along it."""
        if len(normals) <= self.bearing:
            return []
        parts = map(self.allowed, normals)
        return [scaled(part, 1 / size) for part in parts if (size := length(part)) > 1e-6]


def deflected(vector: Triple, walls: Sequence[Triple]) -> Triple:
    """Return the part of a velocity or a force that no wall is in the way of."""
    if len(walls) > 1:
        return freedom_under(vector, walls).allowed(vector)
    return across(vector, walls[0]) if walls and dot(vector, walls[0]) < 0 else vector


def freedom_under(push: Triple, normals: Sequence[Triple]) -> Freedom:
    """Return where a push can go among surfaces, which push back but do not pull."""
    slack = 1e-9 * length(push)

    def is_clear(way: Triple) -> bool:
        return all(dot(way, normal) >= -slack for normal in normals)

    if is_clear(push):
        return Freedom(0)
    for normal in normals:
        if dot(push, normal) <= 0 and is_clear(across(push, normal)):
            return Freedom(1, normal)
    for a, b in combinations(normals, 2):
        if (size := length(groove := cross(a, b))) >= 1e-6:
            freedom = Freedom(2, scaled(groove, 1 / size), scaled(plus(a, b), 0.5))
            free = freedom.allowed(push)
            reaction = minus(free, push)
            if (
                is_clear(free)
                and min(dot(reaction, across(a, b)), dot(reaction, across(b, a))) >= 0
            ):
                return freedom
    return Freedom(3)
