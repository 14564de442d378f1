"""Fit a bouncing flight for keys, and warn of where the ball model falls short."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...maths.vectors import Triple, length
from ...motion.flight import Flight
from ...motion.segments import Leg
from ...notes import Note
from ...settings.declarations import MAX_TURNS
from ..bodies import Body, Surroundings
from ..movers import is_followed, is_rigid, unfollowed_note
from .dynamics import POINT_RADIUS

_FASTEST_KEYED_ROLL = 2.0  # turns in a frame


def keyed_as_ball(flight: Flight, world: Surroundings, radius: float, is_meant: bool) -> Flight:
    """Return the flight with its spin slowed to what keys can hold, and any warnings.

    `is_meant` says that a ball was asked for, whatever the mesh.
    """
    legs, notes = [leg for leg in flight.segments if isinstance(leg, Leg)], list(flight.notes)
    limit = math.tau * _FASTEST_KEYED_ROLL / flight.clock.frame_time
    if sum(min(leg.fastest_spin, limit) * leg.path.duration for leg in legs) > math.tau * MAX_TURNS:
        limit = math.tau * MAX_TURNS / sum(leg.path.duration for leg in legs)
    if radius <= POINT_RADIUS:
        limit = 0.0
    elif any(leg.fastest_spin > limit for leg in legs):
        text = "It spins too fast for keys in places, and is keyed turning more slowly."
        notes.append(Note("spin_slowed", text))
    notes += map(unfollowed_note, _moved(flight, world, radius))
    if limit and not is_meant and not flight.release.shape.is_ball:
        is_trick = flight.arrival > 1
        why = "with no Bounces or Bank, it tumbles" if is_trick else "it has no hull to tumble on"
        template = "It bounces as a ball of radius {radius:length}; {why}."
        notes.append(Note("not_a_ball", template, radius=radius, why=why))
    segments = tuple(s.slowed_to(limit) if isinstance(s, Leg) else s for s in flight.segments)
    turns = flight.sets_rotation or limit > 0
    return replace(flight, segments=segments, sets_rotation=turns, notes=tuple(notes))


def _moved(flight: Flight, world: Surroundings, radius: float) -> Iterator[str]:
    """Name the bodies that the ball touches at a time when they are not as it saw them."""
    changing = [(i, body) for i, body in enumerate(world.bodies) if body.motion or body.is_unsteady]
    if not changing:
        return
    frames, reach = flight.joints[1:][:: 1 + len(flight.joints) // 40], radius + 1e-3
    centres = flight.positions(frames).tolist()
    for index, body in changing:
        if any(
            world.box_distance(index, centre) <= reach
            and world.mesh(index).distance(centre) <= reach
            and _is_mistaken(body, frame, centre)
            for frame, centre in zip(frames.tolist(), centres, strict=True)
        ):
            yield body.name


def _is_mistaken(body: Body, frame: float, centre: Triple) -> bool:
    if not body.motion:
        return True
    move = body.motion(frame)
    if is_followed(body):
        return not is_rigid(move)
    return length(move[:3] @ [*centre, 1] - centre) > 1e-3
