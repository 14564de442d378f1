"""What acts on an object in free flight, and the paths that result."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ...maths.vectors import Array, Triple, triple
from ...settings.declarations import Settings
from ...settings.presets import ANY_BALL, BALLS
from ..situation import Release, World
from .air import AirArc, Drag
from .lift import Lift, Magnus, Wing
from .parabola import Arc, Gravity

Path = Arc | AirArc


class Force(Protocol):
    """Everything that accelerates the object, gravity included."""

    up: Array
    gravity: float

    def acceleration(self, velocity: Array) -> Array: ...

    def launch(
        self, start: Array, velocity: Array, duration: float = ..., spin: Triple | None = ...
    ) -> Path:
        """Return the path from a launch or, given its spin, a bounce. It may be endless."""

    def under(self, gravity: float) -> "Force": ...

    def sped_up(self, factor: float) -> "Force":
        """Return the force under which the same path is flown so many times as fast."""


def summit_of(paths: Sequence[Path]) -> tuple[float, Array]:
    """Return the time and the place of the first arc's top, which may come after it hits a wall."""
    first, *others = paths
    time = float(first.apex_time)
    if time < first.duration or not others:
        return time, first.position(time)
    return time + float(others[0].apex_time), others[0].position(others[0].apex_time)


def force_of(settings: Settings, world: World, release: Release) -> Force:
    gravity = world.gravity * settings.gravity_scale
    if settings.terminal_speed is None:
        return Gravity(world.up, gravity)
    lift = _lift_of(settings, world, release)
    return Drag(world.up, gravity, settings.terminal_speed, np.array(settings.wind), lift)


def _lift_of(settings: Settings, world: World, release: Release) -> Lift | None:
    topspin, sidespin = math.tau * (settings.topspin or 0.0), math.tau * (settings.sidespin or 0.0)
    if settings.glides:
        # With nothing to aim at, it leaves as it is held.
        top = triple(release.disc_top(world.up)) if settings.sets_launch else None
        return Wing(settings.lift, world.metres, sidespin or None, top)
    if not settings.lifts:
        return None
    if ball := BALLS.get(settings.preset or ""):
        ball = ball._replace(radius=ball.radius / world.metres)
    else:
        ball = ANY_BALL._replace(radius=release.shape.radius or ANY_BALL.radius / world.metres)
    return Magnus(ball, settings.lift, topspin, sidespin)
