"""The warnings about a flight that was solved."""

import math
from collections.abc import Sequence

from ..motion.flight import Flight
from ..motion.situation import World
from ..motion.spins.free_spin import FreeSpin
from ..motion.spins.spin import SampledSpin, Spin
from ..notes import Note, Suggestion
from ..settings.declarations import EARTH_GRAVITY, Settings
from .arcs.rules import derives_gravity
from .first_arc import ArcSolver
from .spins.free_spin_aim import TUMBLE_INSTEAD
from .volleys.salvo import Salvo

_NOTICED_LEAN = math.radians(30)


def flight_notes(flight: Flight, solver: ArcSolver) -> list[Note]:
    """Return what to say about one flight's timing, gravity, steering and spin."""
    settings, world, release = solver.settings, solver.world, solver.release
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
    return notes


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
        template = "At {turns} turns a frame it may seem to turn backward, and do so in an export."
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
