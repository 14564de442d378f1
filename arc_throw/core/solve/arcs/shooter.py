"""The shooting method: adjust a launch until the simulated flight meets its goal.

The flights that hit form a family with one parameter, from flat and quick to high and slow.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from ...maths.roots import Broyden
from ...maths.vectors import Array, across, cross, length, perpendicular, unit
from ...motion.clock import SHORTEST_FLIGHT, Clock
from ...motion.paths.air import AirArc, Drag
from ...motion.paths.forces import Path, summit_of
from ...motion.paths.lift import Wing
from ...motion.segments import Leg
from ...settings.declarations import MAX_FRAMES
from .bends import Bend
from .goals import Goal, Reach

_LARGEST_LOG_SPEED = 12.0  # the natural logarithm of a multiple of the terminal speed
_LONGEST_GLIDE = 4.0  # times the likely one; a disc that stays up longer has stalled


class Trajectory(NamedTuple):
    """A flight up to its arrival."""

    arc: Path
    legs: tuple[Leg, ...]  # the hops and rolls after the arc
    duration: float
    goal: Goal

    @property
    def reach(self) -> Reach:
        return Reach.of(self.goal.point(self.duration) - self.arc.start, self.arc.up)

    @property
    def last(self) -> Path:
        return self.legs[-1].path if self.legs else self.arc

    @property
    def end(self) -> Array:
        return self.last.position(self.last.duration)

    @property
    def speed(self) -> float:
        return length(self.arc.velocity)

    def climb(self, time: float = 0.0) -> float:
        """Return the upward speed at a time on the arc."""
        return float((self.arc.velocity_at(time) if time else self.arc.velocity) @ self.arc.up)

    def ending_after(self, duration: float) -> "Trajectory":
        """Return it with the last leg adjusted by a hair, so that it lasts exactly so long."""
        *legs, last = self.legs
        path = last.path.lasting(max(last.path.duration + duration - self.duration, 0.0))
        return self._replace(legs=(*legs, replace(last, path=path)), duration=duration)

    @property
    def summit(self) -> tuple[float, Array]:
        return summit_of([self.arc, *(leg.path for leg in self.legs[:1])])

    @property
    def top(self) -> float:
        return float((self.summit[1] - self.arc.start) @ self.arc.up)


class Play(Protocol):
    """A way to simulate a launch, which also decides what the family's parameter is."""

    clock: Clock
    search_range: tuple[float, float, float]  # the least parameter, a first guess, the greatest
    has_floor: bool  # so downward throws are a family of their own, with negative parameters
    is_costly: bool  # so a search gives up sooner, and finds the family's ends less closely
    refusal_phrase: str  # follows "The target is out of reach"

    def under(self, gravity: float) -> "Play": ...

    def hit(self, parameter: float, goal: Goal, solver: Broyden) -> Trajectory | float:
        """Return the flight, or else -inf if it takes a greater parameter and inf if a smaller."""


class Shooter:
    """Finds the flight for each parameter. Each solve and search starts from the last answer."""

    def __init__(self, play: Play, goal: Goal, downward: bool = False) -> None:
        self.play, self.goal = play, goal
        self._solver = Broyden(rounds=16 if play.is_costly else 40)
        self._sign = -1 if downward else 1
        self.low, self.guess, self.high = [self._sign * p for p in play.search_range][:: self._sign]
        self.slope = 0.0  # of the last search's function at the guess, where known
        self.caution = (0.02, 0.2) if play.is_costly else (1e-5, math.inf)  # edge, longest step
        self._solved: dict[float, Trajectory | float] = {}

    def under(self, gravity: float) -> "Shooter":
        """Change the gravity, and forget the flights for the old gravity, play or goal."""
        self.play, self._solved = self.play.under(gravity), {}
        return self

    def families(self) -> list["Shooter"]:
        """Return itself and, over a floor, a shooter for the downward throws."""
        return [self, Shooter(self.play, self.goal, True)] if self.play.has_floor else [self]

    @property
    def best(self) -> Trajectory | None:
        """The flight at its present guess, if there is one."""
        shot = self.solve_for(self.guess)
        return shot if isinstance(shot, Trajectory) else None

    def solve_for(self, parameter: float) -> Trajectory | float:
        if parameter not in self._solved:
            shot = self.play.hit(parameter, self.goal, self._solver)
            self._solved[parameter] = shot if isinstance(shot, Trajectory) else self._sign * shot
        return self._solved[parameter]


@dataclass
class InAir:
    """One arc through air. The parameter is the logarithm of the flight time."""

    start: Array
    clock: Clock
    drag: Drag
    likely_time: float
    bend: Bend | None = None
    has_floor = False
    refusal_phrase = "through this air"

    def __post_init__(self) -> None:
        times = SHORTEST_FLIGHT / 2, 2 * MAX_FRAMES
        low, high = (math.log(frames * self.clock.frame_time) for frames in times)
        self.search_range = low, math.log(self.likely_time), high
        self.is_costly = self.drag.lift is not None

    def under(self, gravity: float) -> "InAir":
        return replace(self, drag=self.drag.under(gravity))

    def hit(self, parameter: float, goal: Goal, solver: Broyden) -> Trajectory | float:
        time, drag, end = math.exp(parameter), self.drag, goal.point(math.exp(parameter))
        up, gravity, terminal = drag.up, drag.gravity, drag.terminal_speed
        drifted = end - self.start - drag.wind * time
        # Without lift, it stays in one upright plane of the moving air.
        axes = _upright_axes(drifted, up)[: 3 if drag.lift else 2]
        arc: AirArc | None = None

        def miss(unknowns: Array) -> Array:
            nonlocal arc
            # Distance grows with the logarithm of the speed, so in these terms it is nearly linear.
            log_speed, bend = unknowns[: len(axes)], float(unknowns[-1]) if self.bend else 0.0
            size = max(length(log_speed), 1e-9)
            factor = terminal * math.sinh(min(size, _LARGEST_LOG_SPEED)) / size
            arc = AirArc(self.start, drag.wind + factor * log_speed @ axes, drag, time, bend=bend)
            misses = axes @ (arc.state(time)[0] - end)
            return np.append(misses, self.bend.miss(arc)) if self.bend else misses

        # Beyond this distance from a steady fall, no launch speed reaches the target.
        steady, furthest = drifted + up * terminal * time, 2 * _LARGEST_LOG_SPEED * terminal**2
        found, precision = None, 5e-8 * (1 + length(drifted))
        if isinstance(drag.lift, Wing):
            guess = np.r_[_gliding_guess(axes @ drifted, time, drag), [0.0] * bool(self.bend)]
            if time < _LONGEST_GLIDE * self.likely_time:
                found = solver.solve(miss, guess, 20 * precision, longest_step=0.3)
            # It fails by stalling, unless it also needs the time to bend in.
            late = time - self.likely_time * (1.3 if self.bend else 0.3)
        else:
            guess = axes @ (drifted / time + up * gravity * time / 2) / terminal
            guess = np.r_[guess * min(1.0, 2 / max(length(guess), 1e-300)), [0.0] * bool(self.bend)]
            if min(length(steady), length(drifted)) < furthest / gravity:
                slack, longest_step = (5, 0.5) if drag.lift else (1, 2.0)
                found = solver.solve(miss, guess, slack * precision, longest_step)
            late = steady @ (up * terminal - drag.wind)
        if found is None or arc is None:
            return math.copysign(math.inf, late)
        return Trajectory(arc, (), time, goal)


def _upright_axes(way: Array, up: Array) -> Array:
    """Return forward, up and left for going some way."""
    level = across(way, up)
    forward = level / size if (size := length(level)) > 1e-9 else perpendicular(up)
    return np.array([forward, up, cross(up, forward)])


def _gliding_guess(offset: Array, time: float, drag: Drag) -> Array:
    """Return a first guess at a disc's launch, in the unknowns that `InAir.hit` solves for."""
    (out, rise, _), terminal = offset.tolist(), drag.terminal_speed
    slowing = min(0.2 * drag.gravity * out / terminal**2, 3.0) + 1e-9
    forward = out / time * math.expm1(slowing) / slowing
    sinking = drag.gravity * time / 2 / (1 + (forward / terminal) ** 2 * time)
    velocity = np.array([forward, rise / time + sinking, 0.0])
    return unit(velocity) * math.asinh(length(velocity) / terminal)
