"""Solve a trick shot over one level floor where that will do, and otherwise on the set itself."""

from contextlib import suppress
from typing import cast

import numpy as np

from ...collision.ball.sweep import flight_time
from ...collision.movers import Movers
from ...errors import ThrowError
from ...maths.vectors import unit
from ...motion.flight import Flight
from ...motion.paths.forces import Path
from ...notes import Note, Suggestion
from ...settings.declarations import SETTINGS
from ...settings.validation import without_setting
from ..first_arc import ArcSolver
from .level_floor import LevelFloorShot
from .rebound_search import FLOOR_SLOPE
from .rebounds import Rebounds

_MOST_HOPS = 6


def trick_shot(solver: ArcSolver) -> Flight:
    """Solve a shot that bounces as a ball on its way. One level floor is by far the quickest."""
    for name in "rest_up", "land_rotation":
        if getattr(solver.settings, name) != "ANY":
            template = '"{name}" rolls as a ball, with no side to rest on; drop {label}.'
            raise without_setting(name, "ball_has_no_face", template, name=solver.release.name)
    for name in "via", "curve":
        if getattr(solver.settings, name) is not None:
            template = "A ball that settles takes no {label}; drop it, or give the ending BOUNCE."
            bounce, label = Suggestion("ending", "BOUNCE"), SETTINGS[name].label
            raise ThrowError(Note("clash", template, bounce, settings=(name,), label=label))
    if solver.course.bank:
        return Rebounds(solver).solve()
    try:
        level = LevelFloorShot(solver).solve()
    except ThrowError as error:
        if error.note.kind in ("never_settles", "no_gravity", "too_brief", "too_long"):
            raise
        return Rebounds(solver).solve(error.note)
    if _falls_through(level, solver):
        with suppress(ThrowError):  # it is then warned of, like any obstacle
            return Rebounds(solver).find() or level
    return level


def _falls_through(flight: Flight, solver: ArcSolver) -> bool:
    """Tell whether a hop over the floor comes down on something higher, such as a table."""
    others = solver.geometry(flight.release_frame).without(lambda b: b.is_target or bool(b.motion))
    still, reach = Movers(others, solver.clock), solver.radius + 1e-3
    for hop in (part.path for part in flight.segments[:_MOST_HOPS] if part.is_airborne):
        time = flight_time(still, 0.0, cast(Path, hop), solver.radius, hop.duration)
        if time < hop.duration - 0.01 and (near := others.around(hop.state(time)[0], reach)):
            return bool(unit(np.array(near[0][1])) @ solver.world.up > FLOOR_SLOPE)
    return False
