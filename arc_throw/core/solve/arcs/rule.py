"""What every rule for choosing an arc can do. `rules.py` has one for each setting."""

import math
from typing import NamedTuple

from ...motion.clock import Clock
from ...notes import Note
from . import search
from .goals import Reach
from .intercept import ReachAt, crossings
from .refusals import TARGET_ABOVE, past_limit
from .search import SearchResult
from .shooter import Shooter, Trajectory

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


class Timing(NamedTuple):
    """The parabola that obeys a rule or, with a refusal, the one that comes nearest."""

    duration: float
    gravity: float
    refusal: Note | None = None


class Rule:
    """Picks an arc: `timing` for a still target, `intercept` for a moving one, `shoot` in air."""

    remedy = ""  # for a target that it never catches
    ceiling: Ceiling | None = None
    duration: float | None = None  # of the whole flight, if the rule fixes that
    derives_gravity = False  # from a height and a time
    is_lob = is_downward = is_default = False

    def __init__(self, gravity: float) -> None:
        self.gravity = gravity

    def timing(self, reach: Reach) -> Timing:
        """Return the parabola that obeys the rule, in closed form."""
        return Timing(reach.easiest_time(self.gravity), self.gravity)

    def residual(self, duration: float, reach: Reach) -> float:
        """Return a value that is 0 at the right duration. It falls there, or for a lob rises."""
        raise NotImplementedError

    def intercept(self, reach_at: ReachAt, frame_time: float) -> Timing | None:
        """Return the parabola that meets the target where it is on arrival, if there is one."""
        for time in crossings(lambda t: self.residual(t, reach_at(t)), self.is_lob, frame_time):
            reach = reach_at(time)
            # A target that jumps past on a stepped key is no true zero.
            slack = 1e-3 * max(1.0, math.hypot(*reach.launch(time, self.gravity)))
            if abs(self.residual(time, reach)) < slack and not (met := self.timing(reach)).refusal:
                return Timing(time, met.gravity)
        # Where the target only grazes the limit, or never comes in reach, the closed form knows.
        timing = self.timing(reach_at(self.timing(reach_at(0.0)).duration))
        again = self.timing(reach_at(timing.duration))
        return again if again.refusal or abs(again.duration - timing.duration) < 1e-6 else None

    def shoot(self, shooter: Shooter, gravity: float) -> SearchResult:
        """Return the simulated flight that obeys it. If it derives `gravity`, that is a guess."""
        return self.pick(shooter.under(gravity))

    def pick(self, shooter: Shooter) -> SearchResult:
        """Return the flight that obeys the rule under the shooter's present gravity."""
        return self._result(shooter, *search.root(shooter, self.miss))

    def miss(self, shot: Trajectory) -> float:
        """Return how far a flight is from obeying the rule, which rises with its height."""
        raise NotImplementedError

    def misses(self, shot: Trajectory) -> list[float]:
        """Return `miss` and, if the rule derives gravity, the miss of its second setting."""
        return [self.miss(shot)]

    def offer(self, shot: Trajectory, clock: Clock) -> tuple[str, float]:
        """Return the rule's setting, and the value of it that gives this flight."""
        raise NotImplementedError

    def _result(self, shooter: Shooter, shot: Trajectory | None, is_met: bool) -> SearchResult:
        if shot is None or is_met:
            return SearchResult(shot)
        side, play = "least" if self.miss(shot) > 0 else "most", shooter.play
        if play.is_costly:  # the end of its family is ragged, so offer a flight well inside
            inside = shooter.solve_for(shooter.guess + (0.08 if side == "least" else -0.08))
            shot = inside if isinstance(inside, Trajectory) else shot
        cause, offer = "The target is out of reach {how}", self.offer(shot, play.clock)
        return SearchResult(shot, past_limit(cause, *offer, side, how=play.refusal_phrase))
