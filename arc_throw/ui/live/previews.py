"""One solved flight, or the reason that there is none, ready to be shown."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...core.maths.vectors import Array
from ...core.motion.flight import Flight
from ...core.motion.result import Throw
from ..forms.arguments import Aim
from .sketch import Sketch, ghost_frames, sketch_flight, sketch_refusal

_NO_POSES = np.empty(0), np.empty((0, 4, 4))


@dataclass(eq=False)
class Preview:
    aim: Aim
    flight: Flight | None = None
    refusal: str = ""
    ends: tuple[Any, Any] | None = None  # of a refused throw: the object and its target
    is_keyed: bool = False  # the keys were made for this very flight
    is_edited: bool = False  # by hand since, so that they play something else
    is_checked: bool = False  # for obstacles
    _solved: dict[str, dict[str, float]] = field(default_factory=dict)
    _ghost_poses: dict[int, tuple[Array, Array]] = field(default_factory=dict)

    @cached_property
    def result(self) -> Throw | None:
        return self.flight.result() if self.flight else None

    @cached_property
    def sketch(self) -> Sketch:
        return sketch_flight(self.flight) if self.flight else sketch_refusal(self.ends)

    @property
    def obstacles(self) -> tuple[Any, ...]:
        return self.flight.obstacles if self.flight else ()

    @cached_property
    def levels(self) -> dict[str, float]:
        return levels_of(self.sketch.marks, self.flight.world.up) if self.flight else {}

    def ghost_poses(self, count: int) -> tuple[Array, Array]:
        """Return the frames of the ghosts, and the object's matrices on them."""
        if self.flight and self.result and count and count not in self._ghost_poses:
            frames = ghost_frames(self.flight, count, self.result.turns)
            self._ghost_poses[count] = frames, self.flight.matrices(frames)
        return self._ghost_poses.get(count, _NO_POSES)

    def solved(self, height_from: str) -> dict[str, float]:
        if self.result and height_from not in self._solved:
            self._solved[height_from] = settings_that_give(self.result, self.levels, height_from)
        return self._solved.get(height_from, {})


def levels_of(marks: Any, up: Array) -> dict[str, float]:
    """From the release, the apex and the landing, return the apex's level and those below it."""
    start, apex, landing = (np.asarray(marks) @ up).tolist()
    return {"APEX": apex, "RELEASE": start, "HIGHEST": max(start, landing), "WORLD": 0.0}


def settings_that_give(
    result: Throw, levels: dict[str, float], height_from: str
) -> dict[str, float]:
    """Return, by setting, the value that would give this same flight."""
    release = result.release_frame
    rising = (result.apex_frame - release) / (result.land_frame - release)
    return {
        "frame": release,
        "max_height": levels["APEX"] - levels[height_from],
        "apex_time": rising * result.flight_time,
        "land_frame": round(result.land_frame),
        "speed": result.speed,
        "angle": result.angle,
        **({"turns": result.turns} if result.turns else {}),
    }
