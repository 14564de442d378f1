"""What a flight must do sideways, for which its spin or its tilt is solved."""

from dataclasses import dataclass
from typing import Protocol

from ...maths.float_vectors import across, cross, dot, length, minus, scaled
from ...maths.vectors import Array, Triple, triple
from ...motion.paths.air import AirArc


class Bend(Protocol):
    def miss(self, arc: AirArc) -> float:
        """Return how much too far left an arc goes."""


@dataclass(frozen=True)
class Bow:
    """The path bows this far to the left of the straight line, or if negative to the right."""

    curve: float

    def miss(self, arc: AirArc) -> float:
        most_left, most_right = bows(arc)
        lean = most_left - most_right
        if not self.curve:
            return lean
        # A path that lies on the wrong side must still tell which way to go.
        bow = most_left + min(lean, 0.0) if self.curve > 0 else max(lean, 0.0) - most_right
        return bow - self.curve


@dataclass(frozen=True)
class Past:
    """Seen from above, the path passes through a point."""

    point: Array

    def miss(self, arc: AirArc) -> float:
        forward, left = _line_of(arc)
        time = arc.time_out_to(forward, dot(triple(self.point - arc.start), forward))
        return dot(minus(arc.state(time)[0], triple(self.point)), left)


@dataclass(frozen=True)
class Bent:
    """The launch has this share of the most spin or tilt, wherever that takes it."""

    bend: float

    def miss(self, arc: AirArc) -> float:
        return arc.bend - self.bend


def bows(arc: AirArc) -> tuple[float, float]:
    """Return how far it goes to the left of its straight line, and how far to the right."""
    left = _line_of(arc)[1]
    return arc.furthest(left)[1], arc.furthest(scaled(left, -1.0))[1]


def _line_of(arc: AirArc) -> tuple[Triple, Triple]:
    """Return forward and left, for the line between its ends as seen from above."""
    up = triple(arc.up)
    level = across(minus(arc.state(arc.duration)[0], triple(arc.start)), up)
    forward = scaled(level, 1 / (length(level) or 1.0))
    return forward, cross(up, forward)
