"""Flights as the fitter samples them: one after another, and in curve frames.

Those differ from the timeline's frames under time remapping.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ..errors import ThrowError
from ..maths.vectors import Array
from ..motion.flight import Flight
from ..motion.spins.spin import AlongVelocity
from ..notes import Note, Suggestion
from .fitting import KEY_GAP, Timeline

ANGLE_STEP = math.radians(15)  # about the most that an angle changes between samples
EASE_SAMPLES = 4.0  # in each frame
MOST_TURNS_PER_FRAME = 8  # 45° between the closest keys that Blender keeps


class Motions(Protocol):
    """Flights that are fitted together."""

    pivots: Array
    tops: Array  # for each flight, the whole frame nearest to its apex, or NaN

    def timeline(self, turning: bool) -> Timeline:
        """Return frames that show all of the pivots' motion and, if asked, the rotation."""

    def positions(self, timeline: Timeline) -> Array: ...

    def rotations(self, timeline: Timeline) -> Array: ...


def top_frames(starts: Array, apexes: Array, ends: Array) -> Array:
    tops = np.rint(apexes)
    return np.where((starts + 1 <= tops) & (tops <= ends - 1), tops, np.nan)


def check_spin_rate(flight: Flight) -> None:
    span = float(flight.joints[1] - flight.joints[0]) * flight.clock.key_scale
    if (turns := abs(flight.turns)) > span * MOST_TURNS_PER_FRAME:
        template = (
            "{turns} turns in {frames} frames are more than keys can hold; Turns must be at most "
            "{most}."
        )
        most = math.floor(span * MOST_TURNS_PER_FRAME)
        fewer = Suggestion("turns", math.copysign(most, flight.turns))
        figures = {"turns": turns, "frames": span, "most": most}
        raise ThrowError(Note("spin_too_fast", template, fewer, **figures))


class EachFlight:
    """Any flights, each sampled by itself."""

    def __init__(self, flights: Sequence[Flight]) -> None:
        self._flights, self._scale = flights, flights[0].clock.key_scale
        self.pivots = np.array([flight.pivot for flight in flights])
        frames = [(flight.release_frame, flight.apex_frame, flight.joints[1]) for flight in flights]
        self.tops = top_frames(*np.array(frames).T * self._scale)

    def timeline(self, turning: bool) -> Timeline:
        pieces = [self._pieces(flight, turning) for flight in self._flights]
        owners = np.repeat(np.arange(len(pieces)), [piece.shape[1] for piece in pieces])
        return Timeline.of(owners, *np.hstack(pieces))

    def _pieces(self, flight: Flight, turning: bool) -> Array:
        """Return rows of starts, ends and samples per frame."""
        joints = flight.joints * self._scale
        # Legs may be too brief for a corner each, and must still be seen.
        per_frame = 16.0 if flight.meets_movers else 4.0  # a push is many small knocks
        densities = np.append(1.0, np.full(len(flight.segments) - 1, per_frame))
        if flight.warp.changes_time or flight.poses:
            densities = np.maximum(densities, EASE_SAMPLES)
        bounces = [segment.is_bounce for segment in flight.segments]
        # Where each ease meets the true arc, and whether it lies before that frame.
        eases = [((b.switch + b.span) * self._scale, b.span > 0) for b in flight.blends]
        if turning:
            densities = np.maximum(densities, flight.turn_rates() / self._scale / ANGLE_STEP)
            if isinstance(flight.spin, AlongVelocity):
                eased = float(flight.frames_at(np.asarray(flight.spin.ease_time)))
                eases.insert(0, (eased * self._scale, True))
        for frame, is_before in eases:
            frame = round(frame, 9)
            index = 1 + int(np.searchsorted(joints[1:-1], frame))
            joints = np.insert(joints, index, frame)
            bounces.insert(index, True)
            densities = np.insert(densities, index - 1, densities[index - 1])
            densities[index - is_before] = max(densities[index - is_before], EASE_SAMPLES)
        chosen = _corners(joints, bounces)
        corners = joints[chosen]
        return np.array([corners[:-1], corners[1:], np.maximum.reduceat(densities, chosen[:-1])])

    def _gathered(self, timeline: Timeline, read: Callable[[Flight, Array], Array]) -> Array:
        firsts, frames = timeline.firsts, timeline.frames / self._scale
        parts = zip(timeline.owners[firsts], np.split(frames, firsts[1:]), strict=True)
        return np.concatenate([read(self._flights[owner], frames) for owner, frames in parts])

    def positions(self, timeline: Timeline) -> Array:
        return self._gathered(timeline, Flight.fixed_positions)

    def rotations(self, timeline: Timeline) -> Array:
        return self._gathered(timeline, Flight.rotations)


def _corners(joints: Array, bounces: list[bool]) -> list[int]:
    """Return the joints that get a key with free handles: bounces, and the ends of long legs."""
    widths = np.diff(joints)
    long = [i for i in range(1, len(joints) - 1) if max(widths[i - 1], widths[i]) >= 1]
    chosen = [0, len(joints) - 1]
    for room, candidates in (1.05 * KEY_GAP, np.flatnonzero(bounces).tolist()), (0.25, long):
        for index in candidates:
            place = bisect_left(chosen, index)
            before, after = joints[chosen[place - 1]], joints[chosen[place]]
            if before + room <= joints[index] <= after - room:
                chosen.insert(place, index)
    return chosen
