"""The flights through air that hit a target, one for each flight time."""

import math
from collections.abc import Callable

import numpy as np

from ..maths.roots import System
from ..maths.vectors import Array, length, perpendicular
from ..motion.air import Air, AirArc
from ..motion.air_integrator import Glide
from ..notes import figure
from ..settings.declarations import EARTH_GRAVITY
from .arc_rules import Reach
from .families import Shot

_SOUND = 340.0  # m/s; past this, drag is no longer quadratic
_FURTHEST_SEARCH = 12.0  # e-folds of the terminal speed


class ThroughAir:
    """A `Family` whose parameter is the logarithm of the flight time."""

    hindrance = "through this air"

    def __init__(self, start: Array, up: Array, air: Air, times: tuple[float, float]) -> None:
        self._start, self._up, self._air = start, up, air
        self.low, self.high = math.log(times[0]), math.log(times[1])
        self.guess, self.slope = math.nan, 0.0
        self._launch = System(longest_step=2.0)
        self._gravity = 0.0
        self._end: Callable[[float], Array] = lambda _time: start

    def aimed(self, end: Callable[[float], Array], gravity: float, time: float) -> "ThroughAir":
        """Aim anew. The last answers stay as starting points; `time` serves for the first."""
        self._end, self._gravity = end, gravity
        if math.isnan(self.guess):
            self.guess = math.log(time)
        return self

    def downward(self) -> None:
        """Its shortest flights are those already."""

    def member(self, parameter: float) -> Shot | float:
        time, air, up, gravity = math.exp(parameter), self._air, self._up, self._gravity
        terminal = air.terminal_speed
        offset = self._end(time) - self._start
        drifted = offset - air.wind * time
        rise = float(drifted @ up)
        level = drifted - rise * up
        out = length(level)

        def miss(effort: Array) -> Array:
            forward, upward = _speeds(effort, terminal)
            x, z, _, _ = Glide(abs(forward), upward, gravity, terminal).state(time)
            return np.array([math.copysign(x, forward) - out, z - rise])

        guess = np.array([out / time, rise / time + gravity * time / 2]) / terminal
        guess *= min(1.0, 2 / max(length(guess), 1e-300))
        # Drag leaves the launch only so much say; the rest is falling and drifting.
        steady = drifted + up * terminal * time
        effort = None
        if min(length(steady), length(drifted)) < 2 * _FURTHEST_SEARCH * terminal**2 / gravity:
            effort = self._launch.solve(miss, guess, 5e-8 * (1 + length(drifted)))
        if effort is None:
            return math.copysign(math.inf, steady @ (up * terminal - air.wind))
        forward, upward = _speeds(effort, terminal)
        velocity = air.wind + level * (forward / (out or 1.0)) + up * upward
        return Shot(AirArc(self._start, velocity, up, gravity, time, air), (), Reach.of(offset, up))


def _speeds(effort: Array, terminal: float) -> tuple[float, float]:
    """Distance grows with the logarithm of the speed, so in these terms it is nearly linear."""
    forward, upward = effort.tolist()
    size = max(math.hypot(forward, upward), 1e-9)
    factor = terminal * math.sinh(min(size, _FURTHEST_SEARCH)) / size
    return forward * factor, upward * factor


def fastest_launch(gravity: float) -> float:
    """A gravity many times the Earth's is that of a scene in smaller units."""
    return _SOUND * max(1.0, gravity / EARTH_GRAVITY)


def too_far(air: Air, up: Array, gravity: float, fastest: float) -> str:
    """Return the refusal for a target that no launch reaches."""
    still = Air(air.terminal_speed, np.zeros(3))
    side = perpendicular(up)
    hardest = AirArc(np.zeros(3), fastest * (0.9 * side + 0.436 * up), up, gravity, math.inf, still)
    furthest = length(hardest.position(hardest.time_down_to(0.0) or 0.0))
    return (
        f"The target is out of reach through this air with this arc, even at {fastest:.0f} m/s, "
        f"which carries about {figure(round(furthest, 1))} m in still air; move the target nearer, "
        "change the arc or the Wind, or raise Terminal Speed."
    )
