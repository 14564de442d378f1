"""Stay where it arrives, perhaps sunk into the target and quivering."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...collision.first_crossing import first_crossing
from ...maths import quaternions
from ...maths.roots import fixed_point
from ...maths.vectors import Array, length
from ...motion.flight import Flight
from ...motion.segments import SpunArc, end_rotation
from ...motion.shape import Part
from ...motion.spins.quiver import Quivers, quiver_axis
from ...motion.spins.spin import arrival_heading
from ...notes import Note, Suggestion
from ..arcs.goals import Goal
from ..first_arc import ArcSolver
from .stop import Stop

_PATH_POINTS = 33
_MOST_AIMS = 5
_SAME_ENTRY = 5e-4
_SIDE_ON = math.radians(60)


class Stick(Stop):
    def approach(self, solver: ArcSolver) -> SpunArc:
        arc, depth = super().approach(solver), solver.settings.depth
        if depth is None:
            return arc
        entry = _first_surface(solver, arc, 0.0)
        if entry is None:
            return _sunk(solver, solver.target, arc, depth)
        # Aiming at the surface changes the path a little, which may then meet another part first.
        for _ in range(_MOST_AIMS):
            arc = _sunk(solver, _spot_on_target(solver, entry, arc), arc, depth)
            entry = _first_surface(solver, arc, depth)
            if entry is None or length(entry - _behind_tip(solver, arc, depth)) < _SAME_ENTRY:
                break
        return arc

    def extend(self, flight: Flight, solver: ArcSolver) -> Flight:
        settings, arc = solver.settings, flight.segments[0]
        if settings.depth is None and not settings.quiver:
            return super().extend(flight, solver)
        assert isinstance(arc, SpunArc)
        if settings.depth is not None:
            flight = flight.extended(notes=_depth_notes(solver, arc, settings.depth))
        if not settings.quiver:
            return flight
        pivot, hinge = arc.path.position(arc.path.duration), _point_of_entry(solver, arc)
        axis = quiver_axis(arrival_heading(arc.path), arc.final_spin(), arc.path.up)
        frame_time = flight.clock.frame_time
        quiver = Quivers.of(hinge, axis, settings.quiver, flight.land_frame, frame_time)
        return flight.extended(quiver.swings(pivot, frame_time))


def _behind_tip(solver: ArcSolver, arc: SpunArc, distance: float) -> Array:
    """Return the point so far back along the path from the touching point, on arrival."""
    tip = arc.path.position(arc.path.duration) + solver.contact.lever(end_rotation(arc))
    return tip - distance * arrival_heading(arc.path)


def _surface(solver: ArcSolver, arc: SpunArc) -> Sequence[Part]:
    return solver.target.destination.surface_at(solver.arrivals.frames(arc.path.duration))


def _first_surface(solver: ArcSolver, arc: SpunArc, depth: float) -> Array | None:
    """Return where the path, which may have to go on, meets the target as it lies on arrival."""
    if not (parts := _surface(solver, arc)):
        return None
    end = _behind_tip(solver, arc, depth)
    path = arc.path.position(np.linspace(0, arc.path.duration, _PATH_POINTS))
    heading = arrival_heading(arc.path)
    furthest = max(float((part.points @ heading).max() - end @ heading) for part in parts)
    beyond = end + heading * (max(furthest, 0.0) + _SAME_ENTRY)
    return first_crossing(parts, np.vstack([path + (end - path[-1]), beyond]))


def _spot_on_target(solver: ArcSolver, point: Array, arc: SpunArc) -> Goal:
    """Return the goal that is at the point on this arc's arrival, and moves with the target."""
    target, arrival = solver.target.destination, solver.target.matrix(arc.path.duration)
    offset = point - arrival[:3, 3]
    local = np.linalg.pinv(arrival[:3, :3]) @ offset

    def matrix_at(frame: float) -> Array:
        matrix = target.matrix_at(frame).copy()
        matrix[:3, 3] += offset + (matrix[:3, :3] - arrival[:3, :3]) @ local
        return matrix

    return Goal(replace(target, matrix_at=matrix_at), solver.arrivals)


def _sunk(solver: ArcSolver, entry: Goal, arc: SpunArc, depth: float) -> SpunArc:
    """Return the arc that ends so far past the entry, along its own last heading."""

    def sinking_after(sinking: Array) -> Array:
        nonlocal arc
        arc = solver.solve(entry.shifted(sinking))
        return depth * arrival_heading(arc.path)

    fixed_point(sinking_after, depth * arrival_heading(arc.path), entry.noise + 1e-5)
    return arc


def _point_of_entry(solver: ArcSolver, arc: SpunArc) -> Array:
    if solver.settings.depth is not None:
        return _behind_tip(solver, arc, solver.settings.depth)
    # Without a depth the tip is on the target's origin, which may be inside it.
    tip, tail = (_behind_tip(solver, arc, back) for back in (0, solver.release.shape.radius))
    entry = first_crossing(_surface(solver, arc), np.array([tail, tip]))
    return tip if entry is None else entry


def _depth_notes(solver: ArcSolver, arc: SpunArc, depth: float) -> list[Note]:
    notes, release, heading = [], solver.release, arrival_heading(arc.path)
    entry = _first_surface(solver, arc, depth)
    is_missed = entry is None or length(entry - _behind_tip(solver, arc, depth)) > _SAME_ENTRY
    if is_missed and _surface(solver, arc):
        template = (
            'It does not go cleanly into the mesh of "{name}", so Depth counts from where it is '
            "aimed; aim at an empty on the spot to hit."
        )
        notes.append(Note("misses_mesh", template, name=solver.target.destination.name))
    ahead = quaternions.unrotate(end_rotation(arc), heading)
    size = float(np.ptp(release.shape.extent(ahead[None])))
    is_side_on = ahead @ solver.contact.spins.tip < math.cos(_SIDE_ON)
    if size and is_side_on and solver.contact.part == "TIP":
        template = (
            "Its tip does not lead as it goes in; set Land Rotation to TIP_FIRST, or Spin to AIM."
        )
        notes.append(Note("tip_trails", template, Suggestion("land_rotation", "TIP_FIRST")))
    elif 0 < size < depth:
        template = 'A Depth of {depth:length} buries all of "{name}", which is {size:length} long.'
        shallower = Suggestion("depth", round(size / 8, 3))
        notes.append(Note("buried", template, shallower, depth=depth, name=release.name, size=size))
    return notes
