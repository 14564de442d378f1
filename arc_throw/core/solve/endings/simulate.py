"""End a flight so that Blender's rigid-body world picks it up at the right velocity.

The world takes over on a whole frame, and inherits the move over the frame before it. Until then
the object cannot be stopped, so that frame must come before it runs into another body.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...collision.bodies import Surroundings
from ...collision.swept_volume import SweptVolume
from ...maths.vectors import Array, Triple, length, triple
from ...motion.flight import Flight, HandOver
from ...motion.paths.forces import Path
from ...motion.paths.parabola import Arc
from ...motion.segments import Leg, end_state
from ...notes import Note
from ..first_arc import ArcSolver
from .stop import Stop

_UNNOTICED = 0.015  # of the speed
_SHORTEST_COAST = 0.1  # frames

_WARNINGS = {
    "no_other_body": "Nothing else is a rigid body; make the floor a passive one to stop it.",
    "origin_off_centre": "Rigid bodies turn about their origin, so this throw does too; "
    "Set Origin to Center of Mass makes it right.",
    "mirrored": "It is mirrored, and would flip as a rigid body; apply its scale.",
    "spin_not_inherited": "The rigid-body world cannot take over half a turn or more in a frame, "
    "and will spin it wrongly; give fewer Turns.",
    "early_hand_over": 'It meets "{name}" short of the target, so the rigid-body world takes over '
    "after frame {frame}.",
    "inside_collider": 'It is let go inside the collision shape of "{name}"; '
    "set that body's Shape to Mesh.",
}


class Simulate(Stop):
    def extend(self, flight: Flight, solver: ArcSolver) -> Flight:
        flight = super().extend(flight, solver)
        land, shape, settings = flight.land_frame, flight.release.shape, solver.settings
        solids = Surroundings([body for body in solver.geometry(land).bodies if body.rigid])
        position, velocity, spin = map(np.array, end_state(flight.segments[-1]))
        onward = flight.arc.force.launch(position, velocity)
        coasted = flight.extended(_coasting(flight, onward, spin))
        frame = round(coasted.end_frame)
        unstopped = flight.extended(_run_on(flight, onward, spin, frame + 1))
        touch, name = _first_touch(unstopped, solids)
        if touch < frame:
            frame = max(math.floor(touch), _earliest(flight))

        holds = {
            "no_other_body": not solids.bodies,
            "origin_off_centre": any(spin) and length(shape.centre) > 0.05 * (shape.radius or 1.0),
            "mirrored": np.linalg.det(flight.release.matrix[:3, :3]) < 0,
            "spin_not_inherited": length(spin) * flight.clock.frame_time >= math.pi,
        }
        notes = [_warning(kind) for kind in holds if holds[kind]]
        if frame + 1 <= land:
            notes.append(_warning("early_hand_over", name=name, frame=frame))
        for name in _enclosing(triple(coasted.positions(frame)), solids):
            notes.append(_warning("inside_collider", name=name))
        flight = coasted if frame > land else flight
        run_on = _run_on(flight, onward, spin, min(touch, frame + 1))
        hand_over = HandOver(frame, run_on, settings.bounciness, settings.friction)
        return replace(flight.extended(notes=notes), hand_over=hand_over)


def _warning(kind: str, **figures: object) -> Note:
    return Note(kind, _WARNINGS[kind], **figures)


def _run_on(flight: Flight, onward: Path, spin: Array, until: float) -> tuple[Leg, ...]:
    """Return the free flight from the end of this one, unless that is too brief for a key."""
    end, frame_time = flight.end_frame, flight.clock.frame_time
    if until - end < _SHORTEST_COAST:
        return ()
    velocity = onward.velocity_at((end - flight.land_frame) * frame_time)
    path = onward.force.launch(flight.positions(end), velocity, (until - end) * frame_time)
    return (Leg(path, spin),)


def _earliest(flight: Flight) -> int:
    """Return the first frame that has a whole frame of the flight behind it."""
    return math.ceil(flight.release_frame + 1)


def _first_touch(flight: Flight, solids: Surroundings) -> tuple[float, str]:
    """Return the first contact that matters, and with which body.

    Those are the ones that run on past the arrival, and any that would sweep a loose body away.
    """
    touch, name = math.inf, ""
    if not solids.bodies:
        return touch, name
    # A trick shot's own bounces are no collisions.
    start = float(flight.joints[flight.arrival - 1])
    volume = SweptVolume(flight, start, flight.end_frame)
    in_reach = set(solids.in_box(*map(triple, volume.box)))
    overlaps = [
        (overlap, index)
        for index, body in enumerate(solids.bodies)
        if body.motion or index in in_reach
        for overlap in volume.overlaps(body)
    ]
    for overlap, index in sorted(overlaps, reverse=True):
        body = solids.bodies[index]
        sweeps = body.rigid and body.rigid.is_loose and not overlap.is_departure
        if sweeps or overlap.end >= math.floor(min(touch, flight.land_frame)):
            touch, name = overlap.start, body.name
    return touch, name


def _enclosing(point: Triple, solids: Surroundings) -> Iterator[str]:
    """Name the bodies that collide as convex, though the point is in a hollow of their mesh."""
    for index in solids.in_box(point, point):
        body = solids.bodies[index]
        if body.rigid and body.rigid.is_convex:
            mesh = body.load()
            _, outward, _ = Surroundings([body]).around(point, mesh.distance(point) + 1e-3)[0]
            # All of a convex mesh lies behind its nearest point.
            if (mesh.triangles @ outward).max() > np.dot(point, outward):
                yield body.name


def _coasting(flight: Flight, onward: Path, spin: Array) -> list[Leg]:
    """Return the legs from the arrival to a whole frame, bent to pass on the true velocity."""
    world, land, step = flight.world, flight.land_frame, flight.clock.frame_time
    # The inherited velocity is that of half a frame earlier, which matters only to a slow throw.
    lag = flight.arc.gravity * step / 2 * (1 - 1 / world.substeps)
    is_good_enough = lag < _UNNOTICED * length(onward.velocity)
    if land % 1 == 0 and is_good_enough and land >= _earliest(flight):
        return []
    last = max(math.ceil(land + _SHORTEST_COAST), _earliest(flight))
    free, total = max(last - 1 - land, 0.0) * step, (last - land) * step
    legs = [Leg(onward.lasting(free), spin)] if free > 0 else []
    previous = onward.position(free) if free > 0 else flight.positions(last - 1)
    inherited = onward.velocity_at(total) + onward.up * onward.gravity * step / (2 * world.substeps)
    start, velocity, time = onward.position(free), onward.velocity_at(free), total - free
    bend = 2 * (previous + inherited * step - start - velocity * time) / time**2
    path = Arc(start, velocity, -bend / (length(bend) or 1.0), length(bend), time)
    return [*legs, Leg(path, spin)]
