"""The impacts of a finished flight, for sound and effects."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...maths.vectors import Array, length, triple, unit
from ...motion.flight import Flight
from ...motion.result import Contact
from ...motion.situation import Destination
from ..bodies import Body, box_distances, boxes_of
from .hull_gaps import MOST_FOLLOWED, Outline, gaps, move_of

_INSTANT = 1e-4  # frames
_SCENE_STEP = 1 / 16  # frames; long enough for Blender's single precision
_SLOWEST = 0.01  # an arrival that is slower into the surface is no impact
_RATTLE = 0.015  # seconds of falling; a tumbling hull has many touches that are slower


class NearSurface(NamedTuple):
    """A surface near the object on one frame, in world space."""

    gap: float
    spot: Array
    normal: Array
    velocity: Array
    name: str


class Proximity:
    """Tells which surfaces a flight's object is near on any frame."""

    def __init__(self, flight: Flight, bodies: Sequence[Body], as_ball: bool = False) -> None:
        shape = flight.landing_shape
        self._flight, self._bodies = flight, bodies
        self.outline = Outline.of(shape, flight.pivot, as_ball or shape.is_ball)
        self._boxes = boxes_of(bodies)
        self._moves = np.array([body.motion is not None for body in bodies], dtype=bool)

    def placed(self, frame: float) -> Outline:
        flight = self._flight
        return self.outline.moved(flight.turn_matrices(frame), flight.fixed_positions(frame))

    def surfaces(self, frame: float, limit: float, whence: Array) -> Iterator[NearSurface]:
        """Yield those within the limit. `whence` is the direction that the object came from."""
        outline, step = self.placed(frame), _SCENE_STEP * self._flight.clock.frame_time
        distances, reach = box_distances(outline.centre, self._boxes), outline.radius + limit
        moving = np.flatnonzero(self._moves)
        moving = moving[distances[moving].argsort()[:MOST_FOLLOWED]]
        for index in (*np.flatnonzero((distances <= reach) & ~self._moves), *moving):
            body = self._bodies[index]
            move = move_of(body, frame)
            seen = outline.seen_from(move) if body.motion else outline
            if box_distances(seen.centre, body.box) > reach or not move[:3, :3].any():
                continue
            for gap in gaps(seen, body.load(), limit, whence @ move[:3, :3]):
                point, earlier = [*gap.spot, 1.0], move_of(body, frame - _SCENE_STEP)
                spot, before = move[:3] @ point, earlier[:3] @ point
                normal = unit(move[:3, :3] @ gap.normal)
                yield NearSurface(gap.width, spot, normal, (spot - before) / step, body.name)


def with_contacts(
    flight: Flight, bodies: Sequence[Body], stuck_to: Destination | None, most: int | None = None
) -> Flight:
    """Return the flight with each bounce, and its arrival if that meets a surface or sticks.

    Given `most`, only so many of the bounces are looked at: those that stop the most of a fall.
    """
    if not bodies and not stuck_to:
        return flight
    near = Proximity(flight, bodies)
    bounces = {index for index, part in enumerate(flight.segments) if part.is_bounce and index}
    if most is not None:
        bounces = set(sorted(bounces, key=partial(_climb_before, flight))[:most])
    contacts, rattle = [], _RATTLE * flight.arc.gravity if flight.landing else _SLOWEST
    for joint in sorted({*bounces, flight.arrival}):
        motion = _Incoming(flight, joint)
        contact = _impact(near, motion, rattle if joint > flight.arrival else _SLOWEST)
        if joint in bounces and not contact and not flight.landing:
            # It may bounce as its bounding ball, or so softly that no speed shows.
            contact = _impact(Proximity(flight, bodies, as_ball=True), motion, -math.inf)
        if joint == flight.arrival and stuck_to and not contact:
            contact = _catch(motion, stuck_to)
        contacts += [contact] if contact else []
    return replace(flight, contacts=tuple(contacts))


def _climb_before(flight: Flight, joint: int) -> float:
    path = flight.segments[joint - 1].path
    return float(path.velocity_at(path.duration) @ flight.world.up)


class _Incoming:
    """The object's motion just before a joint between segments."""

    def __init__(self, flight: Flight, joint: int) -> None:
        self.frame, self.frame_time = float(flight.joints[joint]), flight.clock.frame_time
        instant = _INSTANT * min(max(self.frame - flight.joints[joint - 1], 0.01), 1.0)
        frames, seconds = [self.frame - instant, self.frame], instant * self.frame_time
        (before, self._pivot), turns = flight.positions(frames), flight.turn_matrices(frames)
        self.velocity = (self._pivot - before) / seconds
        turn = turns[1] @ turns[0].T
        self._turning = (turn - turn.T) / (2 * seconds)

    def velocity_at(self, point: Array) -> Array:
        return np.asarray(self.velocity + self._turning @ (point - self._pivot))


def _impact(near: Proximity, motion: _Incoming, slowest: float) -> Contact | None:
    """Return the contact with the touched surface that it runs into the fastest, if any."""
    found = [
        (float((surface.velocity - motion.velocity_at(surface.spot)) @ surface.normal), surface)
        for surface in near.surfaces(motion.frame, near.outline.tolerance, -motion.velocity)
    ]
    found = [(speed, surface) for speed, surface in found if speed > slowest]
    if not found:
        return None
    speed, hit = max(found, key=lambda each: each[0])
    normal = triple(hit.normal + 0.0)  # with no negative zeros
    return Contact(motion.frame, triple(hit.spot), normal, max(speed, 0.0), hit.name)


def _catch(motion: _Incoming, target: Destination) -> Contact:
    """Return the contact with a target that has no surface, such as a bone. It is head-on."""
    spot, before = (target.matrix_at(motion.frame - back)[:3, 3] for back in (0, _SCENE_STEP))
    closing = (spot - before) / (_SCENE_STEP * motion.frame_time) - motion.velocity
    return Contact(motion.frame, triple(spot), triple(unit(closing)), length(closing), target.name)
