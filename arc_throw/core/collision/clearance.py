"""Find where a flight passes through other geometry."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..errors import ThrowError
from ..maths.roots import bisect
from ..maths.vectors import lengths
from ..motion.flight import Flight, Obstacle
from ..notes import OBSTACLE, Note, listed
from ..settings.declarations import Settings
from .ball.rims import Cut, WayIn
from .bodies import Body
from .swept_volume import SweptVolume


def with_obstacles(flight: Flight, bodies: Sequence[Body]) -> Flight:
    """Return the flight with the first place where it passes through each body.

    An overlap that lasts from the release, or up to the arrival, is what the object stood on or
    lands on, and does not count. A ball is also checked against the rim of what it lands in.
    """
    if not bodies:
        return flight
    volume = SweptVolume(flight, flight.release_frame, flight.land_frame)
    # One object may be several bodies: its instances, or its shapes over time.
    firsts: dict[str, Obstacle] = {}
    hits = [volume.first_hit(body) for body in bodies if not body.is_target]
    for hit in sorted(filter(None, hits), key=lambda hit: hit.frame):
        firsts.setdefault(hit.name, hit)
    found = list(firsts.values())
    template = 'It passes through "{name}" on frame {frame}.'
    notes = [Note(OBSTACLE, template, name=hit.name, frame=round(hit.frame)) for hit in found]
    if len(notes) > 4:
        template = "It passes through {count} more objects."
        notes[3:] = [Note(OBSTACLE, template, count=len(notes) - 3)]
    if flight.release.shape.is_ball:
        cuts = filter(None, map(WayIn(flight).cut, (b for b in bodies if b.name not in firsts)))
        if cut := max(cuts, key=lambda cut: cut.depth, default=None):
            found.append(cut.obstacle)
            notes.append(_cut_note(cut))
    return replace(flight, obstacles=tuple(found), notes=(*flight.notes, *notes))


def _cut_note(cut: Cut) -> Note:
    template = (
        'It cuts {depth:gap:1} into "{name}" on frame {frame}, on its way in; give a higher '
        "arc, or aim at the middle of the opening."
    )
    name, frame, _ = cut.obstacle
    return Note(OBSTACLE, template, depth=cut.depth, name=name, frame=round(frame))


def lowest_free(flight: Flight, settings: Settings, solve: Callable[[Settings], Flight]) -> float:
    """Return the least Max Height, from the flight's own upward, that meets no obstacle."""
    up = flight.world.up
    start, top, end = flight.positions([flight.release_frame, flight.apex_frame, flight.land_frame])
    bases = {"RELEASE": start @ up, "HIGHEST": max(start @ up, end @ up), "WORLD": 0.0}
    low = float(top @ up - bases[settings.height_from])
    if settings.max_height is not None and not flight.obstacles:
        return settings.max_height
    # A time that was given together with the height stays; any other rule gives way to it.
    if settings.max_height is None:
        settings = replace(settings, apex_time=None, land_frame=None)
    settings = replace(settings, speed=None, lob=False, angle=None)

    def is_free(height: float) -> bool:
        try:
            return not solve(replace(settings, max_height=height)).obstacles
        except ThrowError:
            return False

    size = max(float(lengths(end - start)), float((top - start) @ up))
    step, limit = max(flight.release.shape.radius / 2, size / 200), low + 20 * size
    high = low
    while not is_free(high):
        if high > limit:
            names = listed([f'"{hit.name}"' for hit in flight.obstacles[:3]] or ["its obstacles"])
            template = (
                "No Max Height up to {limit:length:1} clears {names}; move the target or the "
                "release."
            )
            note = Note("never_clear", template, limit=limit, names=names)
            raise ThrowError(note.in_units(flight.world.units))
        low, high, step = high, high + step, step * 1.06
    high = bisect(is_free, low, high, 1e-3)
    # Sampling makes the very edge ragged, so round up to a height that is free too.
    heights = (math.ceil(high * 1000 + extra) / 1000 for extra in range(20))
    return next(filter(is_free, heights), high)
