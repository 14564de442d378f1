"""How fast a matrix changes, on one side of a frame."""

from collections.abc import Callable

import numpy as np

from .vectors import Array

# In frames: short enough for a flick of the wrist, long enough for single precision.
_STEP = 1 / 8


def rate_before(track: Callable[[float], Array], frame: float, step: float = _STEP) -> Array:
    """Return the change per frame, from the samples that lead up to the frame."""
    now, *past = (track(frame - count * step) for count in range(4))
    first, second, third = now - past[0], past[0] - past[1], past[1] - past[2]
    # A stepped key is a cut, not a speed.
    sizes = [float(np.abs(change).max()) for change in (first, second, third)]
    if sizes[0] > 10 * max(sizes[1:]) + 1e-4:
        return (2.5 * second - 1.5 * third) / step
    if min(sizes) < 1e-7:
        return first / step
    return (1.5 * first - 0.5 * second) / step


def rate_after(track: Callable[[float], Array], frame: float, step: float = _STEP) -> Array:
    """Return the change per frame, from the samples that follow the frame."""
    return rate_before(track, frame, -step)


def angular_velocity(matrix: Array, rate: Array) -> Array:
    """Return how fast a matrix turns, about the world's axes, given its rate of change."""
    turning = rate[:3, :3] @ np.linalg.pinv(matrix[:3, :3])
    # The symmetric part is a change of scale.
    return np.asarray((turning - turning.T)[[2, 0, 1], [1, 2, 0]] / 2)
