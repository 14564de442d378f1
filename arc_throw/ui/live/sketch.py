"""The points that the viewport draws of a flight, as plain arrays."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.maths.vectors import Array
from ...core.motion.flight import Flight

MOST_DOTS = 500
_LEAST_SEGMENTS, _MOST_SEGMENTS = 48, 2000
_DASHES = 16
_GHOSTS_PER_TURN, _MOST_FOR_SPIN = 5, 23
_NOTHING = np.empty((0, 3))


@dataclass(frozen=True)
class Sketch:
    lines: Array  # pairs of points
    dots: Array  # on whole frames
    marks: Array  # the release, the apex and the landing; of a refusal, its two ends


def sketch_flight(flight: Flight) -> Sketch:
    start, end = flight.release_frame, flight.end_frame
    whole = np.arange(math.ceil(start), math.floor(end) + 1, math.ceil((end - start) / MOST_DOTS))
    # Several points to a frame keep the corner of a bounce sharp.
    segments = min(max(math.ceil(4 * (end - start)), _LEAST_SEGMENTS), _MOST_SEGMENTS)
    steps = start + np.arange(segments + 1) * ((end - start) / segments)
    marks = [start, flight.apex_frame, flight.land_frame]
    points = flight.positions(np.concatenate([marks, whole, steps]))
    path = points[3 + len(whole) :]
    return Sketch(np.repeat(path, 2, axis=0)[1:-1], points[3 : 3 + len(whole)], points[:3])


def sketch_refusal(ends: tuple[Any, Any] | None) -> Sketch:
    if ends is None:
        return Sketch(_NOTHING, _NOTHING, _NOTHING)
    return Sketch(np.linspace(ends[0], ends[1], 2 * _DASHES), _NOTHING, np.array(ends))


def ghost_frames(flight: Flight, count: int, turns: float) -> Array:
    """Return evenly spaced frames up to the landing, and the end of any bounces."""
    if count > 1:
        # Half a turn apart, ghosts would all look as if it did not spin.
        count = max(count, min(math.ceil(abs(turns) * _GHOSTS_PER_TURN), _MOST_FOR_SPIN))
    frames = flight.land_frame - np.arange(count)[::-1] * (
        (flight.land_frame - flight.release_frame) / count
    )
    goes_on = flight.end_frame > flight.land_frame
    return np.append(frames, flight.end_frame) if goes_on else frames
