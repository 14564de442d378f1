"""The rule for a flight that passes through a point on its way."""

import math

from ...errors import ThrowError
from ...maths.vectors import Array, across, length, triple, unit
from ...motion.paths.air import AirArc
from ...motion.paths.forces import Path
from ...notes import Note, Suggestion
from . import search
from .goals import Reach
from .rule import Rule, Timing
from .search import SearchResult
from .shooter import Shooter, Trajectory

_NEAREST_END = 1e-3  # of the way


class Via(Rule):
    """Picks the arc that passes a point at that point's height."""

    remedy = "a higher Via"

    def __init__(self, gravity: float, offset: Array, way: Array, up: Array) -> None:
        """`offset` leads from the release to the point, and `way` to the arrival."""
        self.gravity, self._offset = gravity, offset
        self._out, self._rise = float(offset @ unit(across(way, up))), float(offset @ up)

    def _bulge(self, reach: Reach) -> tuple[float, float]:
        """Return the share of the way at which it lies, and its height over the straight line."""
        share = self._out / (reach.out or math.inf)
        return share, self._rise - share * reach.rise

    def timing(self, reach: Reach) -> Timing:
        (share, height), drop = self._bulge(reach), Suggestion("via", None)
        easiest = reach.easiest_time(self.gravity)
        if not _NEAREST_END < share < 1 - _NEAREST_END:
            text = (
                "Seen from above, Via must lie between the release and the target; move it there."
            )
            return Timing(easiest, self.gravity, Note("via_outside", text, drop))
        if height <= 0:
            template = "Via is {depth:length:3} under the straight line to the target; raise it."
            refusal = Note("via_too_low", template, drop, depth=-height)
            return Timing(easiest / 4, self.gravity, refusal)
        return Timing(math.sqrt(2 * height / (self.gravity * share * (1 - share))), self.gravity)

    def residual(self, duration: float, reach: Reach) -> float:
        share, height = self._bulge(reach)
        return height - self.gravity * duration**2 * share * (1 - share) / 2

    def pick(self, shooter: Shooter) -> SearchResult:
        shot, is_met = search.root(shooter, self.miss)
        if shot and not is_met and (refusal := self.timing(shot.reach).refusal):
            raise ThrowError(refusal)
        text = "No flight through this air passes Via and reaches the target; move one of them."
        return SearchResult(shot, None if is_met else Note("via_out_of_reach", text))

    def miss(self, shot: Trajectory) -> float:
        arc = shot.arc
        passed = arc.position(time_abreast(arc, arc.start + self._offset))
        return float((passed - arc.start) @ arc.up) - self._rise


def time_abreast(arc: Path, point: Array) -> float:
    """Return when an arc has come as far as a point, along the line between its ends."""
    way = across(arc.position(arc.duration) - arc.start, arc.up)
    out = float((point - arc.start) @ unit(way))
    if isinstance(arc, AirArc):
        return arc.time_out_to(triple(unit(way)), out)
    return float(arc.duration * min(max(out / (length(way) or 1.0), 0.0), 1.0))
