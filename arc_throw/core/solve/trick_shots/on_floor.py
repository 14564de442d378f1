"""Launches that bounce on an endless level floor, as the shooting method plays them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...collision.ball.dynamics import Ball
from ...collision.ball.floor_bounces import bounce_on_floor
from ...maths.roots import Broyden
from ...maths.vectors import Array, length, plane_axes, triple
from ...motion.clock import SHORTEST_FLIGHT, Clock
from ...motion.paths.forces import Path
from ...motion.segments import MotionState
from ...settings.declarations import EARTH_GRAVITY
from ..arcs.goals import Goal
from ..arcs.shooter import Trajectory


@dataclass
class OnFloor:
    """Bounces on an endless level floor. The parameter is the asinh of the upward launch speed.

    Speeds count as they would under Earth's gravity, so an answer for one gravity suits another.
    """

    start: Array
    clock: Clock
    ball: Ball
    level: float  # of the ball's centre when it is on the floor
    bounces: int  # 0 bounces and rolls until it rests
    final_spin: Callable[[Path], Array]  # the angular velocity at the end of an arc
    search_range = 0.0, 1.5, 6.0
    has_floor, is_costly = True, False

    def __post_init__(self) -> None:
        self._ground, count = plane_axes(self.ball.force.up), self.bounces
        after = f"after {count} bounce{'s' * (count != 1)}"
        self.refusal_phrase = after if count else "for a shot that settles"

    def under(self, gravity: float) -> "OnFloor":
        return replace(self, ball=replace(self.ball, force=self.ball.force.under(gravity)))

    def hit(self, parameter: float, goal: Goal, solver: Broyden) -> Trajectory | float:
        up, pace = self.ball.force.up, math.sqrt(self.ball.force.gravity / EARTH_GRAVITY)
        climb = pace * math.sinh(parameter)
        shot: Trajectory | None = None

        def miss(level_velocity: Array) -> Array:
            nonlocal shot
            shot = self._fly(pace * level_velocity @ self._ground + climb * up, goal)
            if shot is None:
                return np.full(2, 1e6)
            return self._ground @ (shot.end - goal.point(shot.duration))

        guess = solver.answer
        if guess is None:
            # Too low a throw never gets there, whatever its heading.
            if (trial := self._fly(climb * up, goal)) is None:
                return -math.inf
            way = goal.point(trial.duration) - self.start
            guess = self._ground @ way / (0.8 * pace * trial.duration + 0.1)
        answer = solver.solve(miss, guess, 1e-6 * (1 + length(guess)) + goal.noise)
        return -math.inf if answer is None or shot is None else shot

    def _fly(self, velocity: Array, goal: Goal) -> Trajectory | None:
        ball, up = self.ball, self.ball.force.up
        arc = ball.force.launch(self.start, velocity)
        time = arc.time_down_to(self.level)
        if time is None or time < SHORTEST_FLIGHT * self.clock.frame_time:
            return None
        arc = arc.lasting(time)
        landing = MotionState(*arc.state(time), triple(self.final_spin(arc)))
        legs = bounce_on_floor(
            ball, landing, self.level, self.bounces, lambda t: float(goal.point(time + t) @ up)
        )
        if legs is None:
            return None
        return Trajectory(arc, legs, time + sum(leg.path.duration for leg in legs), goal)
