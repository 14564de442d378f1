"""Flights as keys on location and rotation channels."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..maths import quaternions, rotation_modes
from ..maths.vectors import Array, Indices, dot, lengths, rows
from ..motion.flight import Flight
from ..notes import Note
from .fitting import Misfit, Timeline, fit
from .flight_samples import ANGLE_STEP, EachFlight, Motions
from .key_tables import KeyTable
from .spaces import Orientation, Space

POSITION_PROMISE = 1e-3
_BODY_PROMISE = 2e-3  # for the keys; sampling the poses may add 1 mm
ANGLE_PROMISE = math.radians(0.5)
# The rest is left for peaks between samples and for Blender's single precision.
_MARGIN = 0.8
_NO_LEVER = 1e-4  # a pivot this near to the origin does not show in its path

_Sample = Callable[[Timeline], tuple[Array, Misfit]]


@dataclass(frozen=True)
class FlightKeys:
    location: list[KeyTable]
    rotation: list[KeyTable]
    angle_errors: Array  # for each flight
    position_errors: Array
    promise: float

    def notes(self) -> dict[int, Note]:
        """Return a warning for each flight whose keys miss the promised accuracy."""
        is_off = (self.angle_errors > ANGLE_PROMISE) | (self.position_errors > self.promise)
        template = (
            "Between frames it is off by up to {degrees}° and {gap:gap:1}; a slower spin or "
            "Quaternion rotation is exact."
        )
        if self.promise != POSITION_PROMISE:
            template = "A sudden change of pose puts it up to {gap:gap:1} off between frames."
        notes = {}
        for index in np.flatnonzero(is_off).tolist():
            degrees = round(math.degrees(self.angle_errors[index]), 2)
            gap = float(self.position_errors[index])
            notes[index] = Note("loose_fit", template, degrees=degrees, gap=gap)
        return notes


def flight_keys(
    motions: Motions,
    space: Space,
    orientation: Orientation | None,
    promise: float = POSITION_PROMISE,
) -> FlightKeys:
    """Fit the flights. Without an orientation, only their locations are keyed."""
    levers = lengths(motions.pivots)
    rotation: list[KeyTable] = []
    angle_errors = np.zeros(len(levers))
    if orientation:
        # An error in angle also moves the pivot, and may take half of its tolerance.
        tolerances = _MARGIN * np.minimum(ANGLE_PROMISE, promise / 2 / (levers + 1e-12))
        sample = _rotation_sampler(motions, space, orientation, tolerances)
        rotation, worst = _fit_finely(motions.timeline(turning=True), sample, None)
        angle_errors = worst * tolerances
    swings = angle_errors * levers
    tolerances = _MARGIN * promise - np.minimum(swings, _MARGIN * promise / 2)
    timeline = motions.timeline(turning=bool(orientation) and levers.max() > _NO_LEVER)
    sample = _location_sampler(motions, space, tolerances)
    location, worst = _fit_finely(timeline, sample, motions.tops)
    return FlightKeys(location, rotation, angle_errors, worst * tolerances + swings, promise)


def keys_for(flight: Flight, space: Space, orientation: Orientation | None) -> FlightKeys:
    return flight_keys(EachFlight([flight]), space, orientation, promise_for(flight))


def promise_for(flight: Flight) -> float:
    return _BODY_PROMISE / min(flight.world.metres, 1.0) if flight.poses else POSITION_PROMISE


def _location_sampler(motions: Motions, space: Space, tolerances: Array) -> _Sample:
    def sample(timeline: Timeline) -> tuple[Array, Misfit]:
        weights = tolerances[timeline.owners] ** -2

        def misfit(errors: Array, index: Indices) -> Array:
            in_world = errors if space.is_world else space.placement[:3, :3] @ errors
            return dot(in_world.T, in_world.T) * weights[index]

        origins = motions.positions(timeline)
        if lengths(motions.pivots).max() > _NO_LEVER / 100:
            pivots = rows(motions.pivots, timeline.owners)
            origins = origins - quaternions.rotate(motions.rotations(timeline), pivots)
        return space.locations(origins), misfit

    return sample


def _rotation_sampler(
    motions: Motions, space: Space, orientation: Orientation, tolerances: Array
) -> _Sample:
    starts, rotations = np.atleast_2d(orientation.values), np.atleast_2d(orientation.rotation)

    def sample(timeline: Timeline) -> tuple[Array, Misfit]:
        owners, firsts = timeline.owners, timeline.firsts
        turns = space.turns(motions.rotations(timeline))
        wanted = quaternions.multiply(turns, rows(rotations, owners))
        start, tolerance = starts[owners[firsts]], tolerances[owners[firsts]]
        values = rotation_modes.to_channels(orientation.mode, wanted, firsts, start, tolerance)
        squared = rotation_modes.squared_angles(orientation.mode, values)
        weights = tolerances[owners] ** -2
        return values, lambda errors, index: squared(errors, index) * weights[index]

    return sample


def _fit_finely(
    timeline: Timeline, sample: _Sample, tops: Array | None
) -> tuple[list[KeyTable], Array]:
    """Fit, and fit again with more samples the flights that had too few to judge by.

    Locations come with their `tops`, where animators want a key. Angles, which have none, are
    also sampled again where they change fast.
    """
    finished: list[list[KeyTable]] = []
    worst = np.zeros(timeline.owners[-1] + 1)
    while True:
        values, misfit = sample(timeline)
        wanted = None if tops is None else timeline.frames == tops[timeline.owners]
        result = fit(timeline, values, misfit, wanted)
        worst[timeline.owners[timeline.firsts]] = result.worst
        span = np.cumsum(result.is_key[:-1])
        is_coarse = np.bincount(span)[span] < 4
        if tops is None:
            for channel in values.T:
                is_coarse |= np.abs(np.diff(channel)) > 2 * ANGLE_STEP
        timeline, refined = timeline.halved(is_coarse)
        if not len(refined):
            finished.append(result.tables)
            return [KeyTable.merged(parts) for parts in zip(*finished, strict=True)], worst
        again = np.zeros(len(worst), dtype=bool)
        again[refined] = True
        finished.append([table.only(~again[table.owners]) for table in result.tables])
        timeline = timeline.only(again[timeline.owners])
