"""The one place where frames become seconds and seconds become frames."""

import math
from typing import NamedTuple

import numpy as np

from ..maths.vectors import Array, Numbers

SHORTEST_FLIGHT = 0.1  # frames; Blender merges keys that are much closer


class Clock(NamedTuple):
    """Counts seconds from `start`, which is one frame, or an array with one for each flight."""

    frame_time: float  # seconds in one frame of the timeline
    key_scale: float = 1.0  # curve frames in one frame of the timeline: time remapping
    start: Numbers = 0.0
    snaps: bool = False  # time is stretched so that each bounce falls on a whole frame
    # A clock of arrivals tells when a flight that truly lasts so long arrives, under a time warp.
    stretch: float = 1.0
    delay: float = 0.0  # frames

    def starting(self, frame: Numbers, snaps: bool = False) -> "Clock":
        return Clock(self.frame_time, self.key_scale, frame, snaps)

    def frames(self, seconds: Numbers) -> Numbers:
        return self.start + self.delay + seconds * self.stretch / self.frame_time

    def seconds(self, frames: Numbers) -> Numbers:
        return (frames - self.start - self.delay) * self.frame_time / self.stretch

    def whole_duration(self, duration: Numbers) -> Numbers:
        """Return the nearest duration that ends on a whole frame."""
        earliest = np.ceil(self.start + max(self.delay, 0.0) + SHORTEST_FLIGHT)
        return self.seconds(np.maximum(np.rint(self.frames(duration)), earliest))

    def joints(self, seconds: Array, to_snap: list[int]) -> Array:
        """Return the frames of times that rise from 0. Snapping gives each listed one its own."""
        frames = self.frames(seconds)
        if self.snaps:
            whole = [float(frames[0])]
            for frame in frames[to_snap].tolist():
                whole.append(max(round(frame), math.floor(whole[-1] + SHORTEST_FLIGHT) + 1))
            past_the_last = np.maximum(frames - frames[to_snap[-1]], 0.0)
            frames = np.interp(frames, frames[[0, *to_snap]], whole) + past_the_last
        # Rounding keeps a landing that was asked for on a whole frame exactly there.
        return np.concatenate([frames[:1], frames[1:].round(9)])
