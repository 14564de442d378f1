"""The flights that reach a target over an endless level floor, one for each upward speed."""

import copy
import math
from collections.abc import Callable, Iterator

import numpy as np

from ..collision.ball import Ball, Motion
from ..collision.supports import Freedom
from ..errors import ThrowError
from ..maths.float_vectors import dot
from ..maths.roots import System
from ..maths.vectors import Array, cross, length, perpendicular, triple
from ..motion.air import Path
from ..motion.segments import Leg
from ..notes import figure
from ..settings.declarations import EARTH_GRAVITY, MAX_BOUNCES
from .arc_rules import Reach
from .families import Shot


class OverBounces:
    """A `Family` whose parameter is the asinh of the upward launch speed.

    Speeds count as they would under Earth's gravity, so an answer for one gravity suits another.
    `bounces` is None for a shot that rolls to rest. `level` is the ball's centre on the floor.
    """

    def __init__(
        self,
        start: Array,
        end: Callable[[float], Array],
        spin_of: Callable[[Path], Array],
        level: float,
        bounces: int | None,
        noise: float,
        shortest: float,
    ) -> None:
        self._start, self._end, self._spin_of = start, end, spin_of
        self._level, self._bounces = level, bounces
        self.hindrance = "for a shot that settles"
        if bounces:
            self.hindrance = f"after {bounces} bounce{'s' * (bounces != 1)}"
        self._noise = noise  # in where the target is
        self._shortest = shortest  # the least time for the first arc
        self.low, self.high, self.guess, self.slope = 0.0, 6.0, 1.5, 0.0
        self._too_weak = -math.inf
        self._aim = System()

    def downward(self) -> "OverBounces":
        """Return the bounce passes, whose parameters are negative."""
        down = copy.copy(self)
        down.low, down.high, down.guess, down.slope = -6.0, 0.0, -1.5, 0.0
        down._too_weak, down._aim = math.inf, System()
        return down

    def expect_height(self, height: float) -> None:
        """Start the next search at the flight that would rise so far without air."""
        self.guess, self.slope = math.asinh(math.sqrt(2 * EARTH_GRAVITY * height)), 2 * height

    def with_ball(self, ball: Ball) -> "OverBounces":
        self._ball = ball
        side = perpendicular(ball.up)
        self._ground = np.array([side, cross(ball.up, side)])
        return self

    def member(self, parameter: float) -> Shot | float:
        up, pace = self._ball.up, math.sqrt(self._ball.gravity / EARTH_GRAVITY)
        climb = pace * math.sinh(parameter)
        shot: Shot | None = None

        def miss(level_velocity: Array) -> Array:
            nonlocal shot
            shot = self._play(pace * level_velocity @ self._ground + climb * up)
            if shot is None:
                return np.full(2, 1e6)
            last = shot.legs[-1].path if shot.legs else shot.arc
            return self._ground @ (last.position(last.duration) - self._end(shot.duration))

        guess = self._aim.answer
        if guess is None:
            # Too low a throw never gets there, whatever its heading.
            trial = self._play(climb * up)
            if trial is None:
                return self._too_weak
            way = self._end(trial.duration) - self._start
            guess = self._ground @ way / (0.8 * pace * trial.duration + 0.1)
        if (
            self._aim.solve(miss, guess, 1e-6 * (1 + length(guess)) + self._noise) is None
            or not shot
        ):
            return self._too_weak
        return shot

    def _play(self, velocity: Array) -> Shot | None:
        ball = self._ball
        arc = ball.fly(triple(self._start), triple(velocity))
        time = arc.time_down_to(self._level)
        if time is None or time < self._shortest:
            return None
        arc = arc.lasting(time)
        legs: list[Leg] = []
        path, spin, elapsed = arc, triple(self._spin_of(arc)), arc.duration
        up = triple(ball.up)
        for count in range(1, MAX_BOUNCES + 1):
            motion = Motion(*path.state(path.duration), spin)
            rebounds = ball.rebounds(-dot(motion.velocity, up))
            position, launch, spin = motion = ball.impact(motion, up)
            if not rebounds:
                if self._bounces:
                    return None
                legs += self._roll_out(motion)
                break
            path = ball.fly(position, launch)
            time = (
                self._arrival(path, elapsed)
                if count == self._bounces
                else path.time_down_to(self._level)
            )
            if time is None:
                return None
            path, elapsed = path.lasting(time), elapsed + time
            legs.append(Leg(path, np.array(spin), is_bounce=True))
            if count == self._bounces:
                break
        else:
            raise ThrowError(
                f"With a Bounciness of {figure(ball.bounciness)} it is still bouncing after "
                f"{MAX_BOUNCES} bounces and never settles; give 0.97 or less."
            )
        return Shot(arc, tuple(legs), Reach.of(self._end(elapsed) - self._start, ball.up))

    def _arrival(self, path: Path, elapsed: float) -> float | None:
        """Return when the last hop comes down to the target's height, which may be changing."""
        time, level = 0.0, math.inf
        for _ in range(20):
            before, level = level, max(float(self._end(elapsed + time) @ path.up), self._level)
            if abs(level - before) < 1e-6:
                break
            found = path.time_down_to(level)
            if found is None:
                return None
            time = found
        return time

    def _roll_out(self, motion: Motion) -> Iterator[Leg]:
        floor = Freedom(1, triple(self._ball.up))
        for count in range(200):
            roll = self._ball.roll(motion, floor)
            if roll is None:
                return
            yield roll.leg(roll.duration, is_bounce=count == 0)
            motion = roll.motion_at(roll.duration)
