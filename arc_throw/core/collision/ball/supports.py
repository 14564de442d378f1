"""The ways in which a ball can move among the surfaces that it rests against."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from ...maths.float_vectors import ZERO, across, cross, dot, length, minus, plus, scaled
from ...maths.vectors import Triple


class Support(NamedTuple):
    """The surfaces that carry a ball. 0 leave it free, 1 a plane, 2 a groove's line, 3 nothing."""

    contacts: int
    axis: Triple = ZERO  # the plane's normal, or the line's direction
    mean_normal: Triple = ZERO  # of a groove's two sides

    def allowed(self, vector: Triple) -> Triple:
        """Return the part of a vector that lies in the plane or along the line."""
        if self.contacts < 2:
            return across(vector, self.axis)
        return scaled(self.axis, dot(vector, self.axis))

    def walls(self, normals: Sequence[Triple]) -> list[Triple]:
        """Return the normals of the surfaces that carry nothing, projected by `allowed`."""
        if len(normals) <= self.contacts:
            return []
        parts = map(self.allowed, normals)
        return [scaled(part, 1 / size) for part in parts if (size := length(part)) > 1e-6]


def deflected(vector: Triple, walls: Sequence[Triple]) -> Triple:
    """Return the part of a velocity or a force that no wall is in the way of."""
    if len(walls) > 1:
        return support_under(vector, walls).allowed(vector)
    return across(vector, walls[0]) if walls and dot(vector, walls[0]) < 0 else vector


def support_under(push: Triple, normals: Sequence[Triple]) -> Support:
    """Return the surfaces that take up a push. They push back, but do not pull."""
    slack = 1e-9 * length(push)

    def is_clear(way: Triple) -> bool:
        return all(dot(way, normal) >= -slack for normal in normals)

    if is_clear(push):
        return Support(0)
    for normal in normals:
        if dot(push, normal) <= 0 and is_clear(across(push, normal)):
            return Support(1, normal)
    for a, b in combinations(normals, 2):
        if (size := length(groove := cross(a, b))) >= 1e-6:
            support = Support(2, scaled(groove, 1 / size), scaled(plus(a, b), 0.5))
            free = support.allowed(push)
            reaction = minus(free, push)
            pushes = dot(reaction, across(a, b)), dot(reaction, across(b, a))
            if is_clear(free) and min(pushes) >= 0:
                return support
    return Support(3)
