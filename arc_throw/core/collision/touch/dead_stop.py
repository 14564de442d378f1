"""Warn of a throw that stops where nothing could lie: in the air, tilted, or sunk in."""

from collections.abc import Sequence

import numpy as np

from ...maths.convex_distance import separation
from ...maths.vectors import Array, across, length, plane_axes, triple
from ...motion.flight import Flight
from ...notes import Note, Suggestion
from ..ball.clear_centre import encloses
from ..bodies import Body, box_distances, boxes_of, boxes_on_ray
from .contacts import NearSurface, Proximity
from .hull_gaps import Outline

_FLOOR = 0.7  # how level a surface must be to lie on
_STEADY = 0.03  # radians that a resting object can be tipped by

_REMEDIES = {
    "BOUNCE": "the ending BOUNCE lets it come to rest",
    "SETTLE": "the ending SETTLE brings it to rest there",
}
DEAD_STOPS = {  # by the kind of note
    "stops_in_air": 'It stops in the air above "{name}"; {remedy}.',
    "stops_tilted": 'It stops tilted on "{name}"; {remedy}.',
    "stops_sunk": 'It stops sunk into "{name}"; {remedy}.',
}


def dead_stop_notes(
    flight: Flight, bodies: Sequence[Body], target: str, may_settle: bool, tip_leads: bool
) -> list[Note]:
    """Return any warning of a dead stop. `target` is the name of what it was thrown at."""
    if not bodies or not flight.release.shape.radius:
        return []
    near, up = Proximity(flight, bodies), flight.world.up
    outline = near.placed(flight.end_frame)
    touched = list(near.surfaces(flight.end_frame, outline.tolerance, up))
    floors = [surface for surface in touched if surface.normal @ up > _FLOOR]
    floor = min(floors, key=lambda surface: surface.gap, default=None)
    under = floor.name if floor else _body_under(bodies, outline, up)
    if under is None:
        return []
    sunk = [surface.name for surface in touched if surface.gap < -outline.tolerance]
    around = [b for b in bodies if b.name == target and not box_distances(outline.centre, b.box)]
    sunk += [body.name for body in around if encloses(body.load(), triple(outline.centre))]
    if tip_leads and (touched or sunk):
        return []  # a knife or an arrow is meant to stay in what it hits
    if sunk:
        kind, name = "stops_sunk", sunk[0]
    elif floor is None:
        kind, name = "stops_in_air", under
    elif _would_tip(outline, floor, up):
        kind, name = "stops_tilted", floor.name
    else:
        return []
    is_level = floor is not None and floor.name == name and floor.normal @ up > 1 - 1e-6
    ending = "SETTLE" if may_settle and is_level else "BOUNCE"
    figures = {"name": name, "remedy": _REMEDIES[ending]}
    return [Note(kind, DEAD_STOPS[kind], Suggestion("ending", ending), **figures)]


def _body_under(bodies: Sequence[Body], outline: Outline, up: Array) -> str | None:
    point, name, distance = outline.centre, None, np.inf
    # The nearest first, as a hit spares loading those that lie below it.
    for to_box, index in boxes_on_ray(boxes_of(bodies), point, -up):
        if name is None and to_box > 2 * outline.radius:
            return bodies[index].name  # far below, its box says enough, and spares a search tree
        hit = to_box < distance and bodies[index].load().cast(triple(point), triple(-up))
        if hit and hit[0] < distance:
            name, distance = bodies[index].name, hit[0]
    return name


def _would_tip(outline: Outline, floor: NearSurface, up: Array) -> bool:
    """Tell whether its centre is not well over the points that it stands on."""
    if outline.padding:
        return False
    heights = outline.points @ floor.normal
    feet = across(outline.points[heights <= heights.min() + outline.tolerance] - outline.centre, up)
    sway = _STEADY * float(outline.centre @ floor.normal - heights.min()) * plane_axes(up)
    return any(length(separation(feet, spot[None])[0]) > 1e-6 for spot in (*sway, *-sway))
