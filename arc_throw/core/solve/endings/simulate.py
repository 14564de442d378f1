"""End a flight so that Blender's rigid-body world picks it up at the right velocity.

The world takes over on a whole frame, and inherits the move over the frame before it. Until then
the object cannot be stopped, so that frame must come before it runs into another body.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...collision.ball import Motion
from ...collision.bodies import Body, Surroundings
from ...collision.swept_volume import Passage
from ...maths.vectors import Triple, length, triple
from ...motion.air import AirArc, Path, launch
from ...motion.flight import Flight, HandOver
from ...motion.parabola import Arc
from ...motion.segments import Leg
from ...notes import Note
from ...settings.declarations import Settings

_UNNOTICED = 0.015  # of the speed
_SHORTEST_COAST = 0.1  # frames


def handed_over(
    flight: Flight, motion: Motion, settings: Settings, bodies: Sequence[Body]
) -> Flight:
    """Return the flight with its hand-over. `motion` is that on arrival."""
    solids = Surroundings([body for body in bodies if body.rigid])
    land, notes = flight.land_frame, _notes(flight, motion, solids)
    coasted = replace(flight, legs=(*flight.legs, *_coasting(flight, motion)))
    frame = round(coasted.end_frame)
    unstopped = replace(flight, legs=(*flight.legs, *_run_on(flight, motion, frame + 1)))
    touch, name = _first_touch(unstopped, solids)
    if touch < frame:
        frame = max(math.floor(touch), _earliest(flight))
    if frame + 1 <= land:
        template = (
            'It meets "{name}" short of the target, so the rigid-body world takes over after '
            "frame {frame}."
        )
        notes.append(Note("early_hand_over", template, name=name, frame=frame))
    template = (
        'It is let go inside the collision shape of "{name}"; set that body\'s Shape to Mesh.'
    )
    for name in _enclosing(triple(coasted.positions(frame)), solids):
        notes.append(Note("inside_collider", template, name=name))
    flight = coasted if frame > land else flight
    run_on = _run_on(flight, motion, min(touch, frame + 1))
    hand_over = HandOver(frame, run_on, settings.bounciness, settings.friction)
    return replace(flight, hand_over=hand_over, notes=(*flight.notes, *notes))


def _run_on(flight: Flight, motion: Motion, until: float) -> tuple[Leg, ...]:
    """Return the free flight from the end of this one, unless that is too brief for a key."""
    end, frame_time = flight.end_frame, flight.world.frame_time
    if until - end < _SHORTEST_COAST:
        return ()
    velocity = _onward(flight, motion).velocity_at((end - flight.land_frame) * frame_time)
    path = _onward(flight, Motion(triple(flight.positions(end)), triple(velocity), motion.spin))
    return (Leg(path.lasting((until - end) * frame_time), np.array(motion.spin)),)


def _earliest(flight: Flight) -> int:
    """Return the first frame that has a whole frame of the flight behind it."""
    return math.ceil(flight.release_frame + 1)


def _onward(flight: Flight, motion: Motion) -> Path:
    arc = flight.arc
    air = arc.air if isinstance(arc, AirArc) else None
    return launch(np.array(motion.position), np.array(motion.velocity), arc.up, arc.gravity, air)


def _first_touch(flight: Flight, solids: Surroundings) -> tuple[float, str]:
    """Return the first contact that matters, and with which body.

    Those are the ones that run on past the arrival, and any that would sweep a loose body away.
    """
    touch, name = math.inf, ""
    if not solids.bodies:
        return touch, name
    # A trick shot's own bounces are no collisions.
    start = float(flight.joints[flight.legs_to_target])
    passage = Passage(flight, start, flight.end_frame)
    in_reach = set(solids.in_box(*map(triple, passage.box)))
    spells = [
        (spell, index)
        for index, body in enumerate(solids.bodies)
        if body.motion or index in in_reach
        for spell in passage.spells(body)
    ]
    for spell, index in sorted(spells, reverse=True):
        body = solids.bodies[index]
        sweeps = body.rigid and body.rigid.is_loose and not spell.is_departure
        if sweeps or spell.end >= math.floor(min(touch, flight.land_frame)):
            touch, name = spell.start, body.name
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


def _coasting(flight: Flight, motion: Motion) -> list[Leg]:
    """Return the legs from the arrival to a whole frame, bent to pass on the true velocity."""
    world, land, step = flight.world, flight.land_frame, flight.world.frame_time
    # That move has the velocity of half a frame earlier, which matters only to a slow throw.
    lag = flight.arc.gravity * step / 2 * (1 - 1 / world.substeps)
    is_good_enough = lag < _UNNOTICED * math.hypot(*motion.velocity)
    if land % 1 == 0 and is_good_enough and land >= _earliest(flight):
        return []
    last = max(math.ceil(land + _SHORTEST_COAST), _earliest(flight))
    onward, spin, legs = _onward(flight, motion), np.array(motion.spin), []
    free, total = max(last - 1 - land, 0.0) * step, (last - land) * step
    if free > 0:
        legs.append(Leg(onward.lasting(free), spin))
    previous = onward.position(free) if free > 0 else flight.positions(last - 1)
    inherited = onward.velocity_at(total) + onward.up * onward.gravity * step / (2 * world.substeps)
    start, velocity, time = onward.position(free), onward.velocity_at(free), total - free
    bend = 2 * (previous + inherited * step - start - velocity * time) / time**2
    path = Arc(start, velocity, -bend / (length(bend) or 1.0), length(bend), time)
    return [*legs, Leg(path, spin)]


def _notes(flight: Flight, motion: Motion, solids: Surroundings) -> list[Note]:
    notes, shape = [], flight.release.shape
    if not solids.bodies:
        notes.append(
            Note(
                "no_other_body",
                "Nothing else is a rigid body; make the floor a passive one to stop it.",
            )
        )
    if any(motion.spin) and length(shape.centre) > 0.05 * (shape.radius or 1.0):
        notes.append(
            Note(
                "origin_off_centre",
                "Rigid bodies turn about their origin, so this throw does too; "
                "Set Origin to Center of Mass makes it right.",
            )
        )
    if np.linalg.det(flight.release.matrix[:3, :3]) < 0:
        notes.append(
            Note("mirrored", "It is mirrored, and would flip as a rigid body; apply its scale.")
        )
    if math.hypot(*motion.spin) * flight.world.frame_time >= math.pi:
        notes.append(
            Note(
                "spin_not_inherited",
                "The rigid-body world cannot take over half a turn or more in a frame, and will "
                "spin it wrongly; give fewer Turns.",
            )
        )
    return notes
