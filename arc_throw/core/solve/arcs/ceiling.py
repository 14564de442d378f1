"""Max Height as a level that a flight must just reach."""

from typing import NamedTuple

from ...notes import Note
from .goals import Reach
from .refusals import TARGET_ABOVE, past_limit
from .shooter import Trajectory

# Single-precision positions put a target "exactly at the apex" this far to either side.
SLACK = 2e-6


class Ceiling(NamedTuple):
    """Max Height, and what it is measured from."""

    height: float
    origin: str
    release_level: float
    # How far above the release and the target the ends of an eased arc lie.
    shifts: tuple[float, float] = (0.0, 0.0)

    def base(self, reach: Reach) -> float:
        """Return the level that the height counts from, relative to the release."""
        if self.origin == "WORLD":
            return -self.release_level
        start, end = self.shifts
        return max(reach.rise - end, -start) if self.origin == "HIGHEST" else -start

    def top(self, reach: Reach) -> tuple[float, Note | None]:
        """Return the apex's height above the release, and the refusal if that is too low."""
        base, least = self.base(reach), max(reach.rise, 0.0)
        slack = SLACK * max(1.0, least, abs(self.release_level))
        if base + self.height >= least - slack:
            return max(base + self.height, least), None
        cause = TARGET_ABOVE if reach.rise > 0 else "The release is at a height of {level:length}"
        return least, past_limit(
            cause, "max_height", least - base, rise=reach.rise, level=self.release_level
        )

    def excess(self, shot: Trajectory) -> float:
        # Without a top between its ends, the height would not say which way to search.
        time, shortfall = shot.summit[0], 0.0
        if time <= 0:
            shortfall = min(shot.climb(), 0.0) * shot.arc.duration
        elif time >= shot.duration:
            last = shot.last
            shortfall = -max(float(last.velocity_at(last.duration) @ last.up), 0.0) * shot.duration
        return shot.top + shortfall - self.base(shot.reach) - self.height
