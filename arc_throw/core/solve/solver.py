"""From the settings and what was read of the scene to a `Flight`."""

from collections.abc import Callable, Sequence

from ..collision.bodies import Body
from ..collision.engine import NO_LANDINGS, LandingSource
from ..curves.flight_samples import check_spin_rate
from ..errors import ThrowError
from ..maths.vectors import Array
from ..motion.flight import Flight
from ..motion.situation import (
    DIRECT,
    NO_DESTINATION,
    UNVARIED,
    Course,
    Destination,
    Release,
    Variation,
    World,
)
from ..settings.declarations import Settings
from .endings import ending_of
from .first_arc import ArcSolver
from .flight_notes import flight_notes
from .hands.easing import Ease, eased, make_room
from .hands.switches import pop_notes
from .landings.rest_on_mark import rest_on_mark
from .let_go import NO_SURFACE, LetGo
from .trick_shots.choice import trick_shot
from .volleys.burst import Fragment, is_simulated_together, launched


def solve_flight(
    settings: Settings,
    world: World,
    release: Release,
    destination: Destination,
    colliders: Callable[[float], Sequence[Body]] = lambda _frame: (),
    variation: Variation = UNVARIED,
    landings: LandingSource = NO_LANDINGS,
    course: Course = DIRECT,
) -> Flight:
    """Solve a throw. The destination is the target or, with `settings.apex`, the apex.

    To keep the grip, it is the pose that the object must have in the catcher: see `grip.py`.
    """
    swirl = destination.swirl
    if swirl is not None:
        settings, destination = launched(settings, world, release, destination), NO_DESTINATION
    try:
        inputs = settings, world, release, destination, colliders, variation, landings, course
        return _solve(ArcSolver(*inputs), swirl)
    except ThrowError as error:
        raise ThrowError(error.note.in_units(world.units)) from None


def _solve(solver: ArcSolver, swirl: Array | None) -> Flight:
    settings, release = solver.settings, solver.release
    destination = solver.target.destination
    ease = Ease.of(settings, destination)
    if swirl is not None and is_simulated_together(settings) and release.shape.has_area:
        flight = Fragment(solver, swirl).flight()
    else:
        flight = _with_ending(solver, ease)
    check_spin_rate(flight)
    notes = flight_notes(flight, solver)
    if any(ease):
        flight = eased(flight, solver, ease)
    if not (settings.ease or settings.is_body):
        notes += pop_notes(flight, settings, destination)
    return flight.extended(notes=notes) if notes else flight


def _with_ending(solver: ArcSolver, ease: Ease) -> Flight:
    """Return the flight up to its arrival, and on from there as its ending says."""
    settings, ending = solver.settings, ending_of(solver.settings.ending_kind)
    if solver.target.destination is NO_DESTINATION:
        flight = LetGo(solver).solve()
    elif settings.is_trick_shot:
        flight = rest_on_mark(solver) if solver.contact.is_hull else trick_shot(solver)
    else:
        if any(ease):
            make_room(solver, ease)
        flight = solver.flight(ending.approach(solver))
    is_lost = settings.collides and any(note.kind == NO_SURFACE for note in flight.notes)
    return flight if is_lost else ending.extend(flight, solver)
