"""What acts on an object in free flight, and the paths that result."""

from typing import Protocol

import numpy as np

from ..maths.vectors import Array
from ..settings.declarations import Settings
from .air import AirArc, Drag
from .parabola import Arc, Gravity
from .situation import World

Path = Arc | AirArc


class Force(Protocol):
    """Everything that accelerates the object, gravity included."""

    up: Array
    gravity: float

    def acceleration(self, velocity: Array) -> Array: ...

    def launch(self, start: Array, velocity: Array, duration: float = ...) -> Path:
        """Return the path from a launch. Without a duration it is endless."""

    def under(self, gravity: float) -> "Force": ...

    def sped_up(self, factor: float) -> "Force":
        """Return the force under which the same path is flown so many times as fast."""


def force_of(settings: Settings, world: World) -> Force:
    gravity = world.gravity * settings.gravity_scale
    if settings.terminal_speed is None:
        return Gravity(world.up, gravity)
    return Drag(world.up, gravity, settings.terminal_speed, np.array(settings.wind))
