"""From the settings and what was read of the scene to a `Flight`."""

import math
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
from ..motion.spins.free_spin import FreeSpin
from ..motion.spins.spin import SampledSpin, Spin
from ..notes import Note, Suggestion
from ..settings.declarations import EARTH_GRAVITY, Settings
from .arcs.rules import derives_gravity
from .endings import ending_of
from .first_arc import ArcSolver
from .hands.easing import Ease, eased, make_room
from .hands.switches import pop_notes
from .landings.rest_on_mark import rest_on_mark
from .let_go import NO_SURFACE, LetGo
from .spins.free_spin_aim import TUMBLE_INSTEAD
from .trick_shots.choice import trick_shot
from .volleys.burst import Fragment, is_simulated_together, launched
from .volleys.salvo import Salvo

_NOTICED_LEAN = math.radians(30)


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
    settings, world, release = solver.settings, solver.world, solver.release
    destination = solver.target.destination
    ease = Ease.of(settings, destination)
    if swirl is not None and is_simulated_together(settings) and release.shape.has_area:
        flight = Fragment(solver, swirl).flight()
    else:
        flight = _with_ending(solver, ease)
    check_spin_rate(flight)
    per_frame = abs(flight.turns) / float(flight.joints[1] - flight.release_frame)
    notes = timing_notes(world, flight.release_frame, flight.end_frame, per_frame)
    notes += [*gravity_notes(settings, world), *solver.steering.notes]
    notes += _free_spin_notes(flight.spin)
    late = flight.land_frame - solver.clock.frames(flight.arc.duration)
    if flight.poses and abs(late) >= 1:
        template = "Its own poses are not retimed: move the keys of its landing by {frames} frames."
        notes.append(Note("poses_not_retimed", template, frames=round(late)))
    if settings.land_rotation == "EDGE_FIRST" and not solver.contact.spins.edge:
        template = (
            '"{name}" has no head that stands out from a handle, so it lands tip first; Land '
            "Rotation TIP_FIRST does the same."
        )
        tip_first = Suggestion("land_rotation", "TIP_FIRST")
        notes.append(Note("no_edge", template, tip_first, name=release.name))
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


def _free_spin_notes(spin: Spin) -> list[Note]:
    if isinstance(spin, FreeSpin) and spin.lean > _NOTICED_LEAN:
        template = (
            "To land that way, it starts turning {degrees}° off the Spin Axis; "
            "other Turns may stay nearer."
        )
        return [Note("spin_leans", template, degrees=round(math.degrees(spin.lean)))]
    if isinstance(spin, SampledSpin) and spin.twist > _NOTICED_LEAN:
        template = (
            "A lopsided pose twists it up to {degrees}° off the Spin Axis; "
            "even the pose out, or set Spin to TUMBLE."
        )
        degrees = round(math.degrees(spin.twist))
        return [Note("body_twists", template, TUMBLE_INSTEAD, degrees=degrees)]
    return []


def timing_notes(world: World, start: float, end: float, turns_per_frame: float) -> list[Note]:
    """Warn if the throw leaves the scene's range, or spins too fast to be sampled by frames."""
    notes = []
    first, last = world.frame_range
    if start < first or end > last:
        template = (
            "The throw runs from frame {start} to {end}, outside the scene's range of {first} to "
            "{last}."
        )
        frames = {"start": start, "end": round(end, 2), "first": first, "last": last}
        notes.append(Note("out_of_range", template, **frames))
    if turns_per_frame >= 0.5 - 1e-9:
        template = (
            "It makes {turns} turns in a frame; from half a turn, viewers and exporters that "
            "sample each frame lose the direction."
        )
        notes.append(Note("spin_aliases", template, turns=turns_per_frame))
    return notes


def notes_of(salvo: Salvo, common: Sequence[Note]) -> list[list[Note]]:
    """Return the notes of each of many flights."""
    rates = abs(salvo.turns) / (salvo.land_frames - salvo.release_frames)
    timings = (each.tolist() for each in (salvo.release_frames, salvo.end_frames, rates))
    return [[*timing_notes(salvo.world, *own), *common] for own in zip(*timings, strict=True)]


def common_notes(flight: Flight) -> list[Note]:
    """Return those of one member's notes that hold for its whole volley."""
    return [note for note in flight.notes if note.kind not in ("out_of_range", "spin_aliases")]


def gravity_notes(settings: Settings, world: World) -> list[Note]:
    """Warn if gravity is about right for metres, in a scene whose unit is something else."""
    used = world.gravity * settings.gravity_scale
    if not used or 0.5 <= world.metres <= 2 or derives_gravity(settings):
        return []
    if abs(math.log(used / EARTH_GRAVITY)) >= abs(math.log(used * world.metres / EARTH_GRAVITY)):
        return []
    meant = EARTH_GRAVITY / (world.gravity * world.metres)
    template = (
        "Blender's gravity ignores the Unit Scale of {unit}, so it is {gravity:acceleration} "
        "here; for the Earth's, set Gravity Scale to {meant} (gravity_scale={meant})."
    )
    figures = {"unit": world.metres, "gravity": used, "meant": meant}
    return [Note("unit_scale", template, Suggestion("gravity_scale", meant), **figures)]
