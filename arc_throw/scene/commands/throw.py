"""The steps of one throw: check, solve, write, verify and record."""

import math
from dataclasses import replace

import numpy as np

from ...core.motion.flight import Flight
from ...core.motion.result import Throw
from ...core.notes import Note
from ..data.dependencies import closure
from ..data.world import key_scale
from ..read.sampling import Sampler
from ..store.record import Record, figures_of
from ..write.checks import preconditions
from ..write.checks.jumps import hand_back_note, jump_notes
from ..write.checks.playback_check import check_target, verify
from ..write.checks.whole_body import WholeBody, may_come_apart
from ..write.context import WriteContext
from ..write.flight_writer import FlightWriter
from ..write.layers import Layers, at_hand_back
from ..write.routes.choice import choose_route, idle_channels
from ..write.routes.inputs import RouteInputs
from ..write.routes.via_helper import ViaHelper
from .planner import Planner, release_of
from .request import Request

_MOST_TRACED = 200


def end_poses(flight: Flight) -> list[float]:
    """Return the top three rows of its matrices at the release and at the end, flattened."""
    return [*flight.matrices([flight.release_frame, flight.end_frame])[:, :3].ravel().tolist()]


def pose_trace(flight: Flight) -> list[float]:
    """Return where a character's pose has put its origin along the way, to notice a change by."""
    if flight.poses is None:
        return []
    count = min(2 * math.ceil(flight.land_frame - flight.release_frame - 1e-3) + 1, _MOST_TRACED)
    frames = np.linspace(flight.release_frame, flight.land_frame, count)
    return [*flight.matrices(frames)[:, :3, 3].round(5).ravel().tolist()]


def make_throw(context: WriteContext, request: Request) -> tuple[Record, Throw]:
    """Solve, write and verify one throw, and return its record and its result."""
    subject, scene, earlier_ends = context.subject, context.scene, context.earlier_ends
    target, sticks = request.target, request.settings.ending_kind.follows_target
    preconditions.check_throwable(subject, scene, request.place, request.settings.ending_kind)

    context.lead_up_to(request.frame)
    with Sampler(scene) as sampler:
        planner = Planner(subject, request, sampler, clearance=request.member is None)
        destination = planner.destination
        release = release_of(subject, subject, sampler, request.frame)
        flight = planner.flight_with_impacts(release, request.member is None, all_contacts=True)
        inputs = RouteInputs(
            subject, flight, sampler, earlier_ends, context.carryover, request.settings
        )
        route = choose_route(inputs)
        idle = idle_channels(inputs, route)
        landing = destination.matrix_at(flight.land_frame)
        body = WholeBody(subject, sampler, flight) if may_come_apart(subject, flight) else None
    catch = None
    if sticks and target:
        catch = target, preconditions.catch_inverse(target.name, landing)

    layers, writer = Layers(context, flight), FlightWriter(context, flight)
    keys = writer.write(route, catch)
    edits, via_helper = writer.splicer.edits, route if isinstance(route, ViaHelper) else None
    with Sampler(scene, may_step_scene=False) as sampler:
        if target and subject in closure(target):
            check_target(subject, target, sampler, flight.land_frame, landing)
        added = {*earlier_ends, *writer.constraints}
        track, notes = verify(subject, sampler, flight, keys, added, sticks)
        notes += body.check(sampler) if body else []
        if via_helper and not (last := edits[writer.constraints[0]].own[-1]).value:
            if via_helper.carries_on:
                offset = layers.carry_on(*at_hand_back(flight, track))
                writer.key_layer(offset, last.frame, via_helper.regrab)
            else:
                notes.append(hand_back_note(flight, track, last.frame, via_helper.may_carry_on))
        elif not (via_helper or sticks or flight.hand_over):
            notes += jump_notes(subject, flight, track, {c: e.end for c, e in edits.items()})
    if flight.squash and body and subject.bone and flight.poses:
        text = 'The constraints of its rig may take up the squash; throw "{rig}" itself for all.'
        notes.append(Note("squash_on_rig", text, rig=subject.owner.name))
    if flight.squash:
        first, *_, last_frame = (flight.squash.corners * key_scale(scene)).tolist()
        writer.key_layer(layers.squash(flight.squash), first, last_frame)

    context.tag_action()
    result = replace(flight.result(*writer.notes, *notes), object=subject.data)
    record = Record(
        token=context.token,
        frame=request.frame,
        place=request.place,
        place_name=destination.name,
        is_apex=request.is_apex,
        settings=request.given,
        result=figures_of(result),
        notes=list(result.notes),
        contacts=result.contacts,
        poses=end_poses(flight),
        pivot=np.linalg.solve(release.matrix[:3, :3], flight.pivot).tolist(),
        rotation_mode=subject.data.rotation_mode,
        edits=edits,
        constraints=writer.constraints,
        layers=layers.digests,
        trace=pose_trace(flight),
        helper=writer.helper,
        member=request.member,
        landing=flight.landing,
        follow=via_helper.follow if via_helper else "ALL",
        catch_inverse=writer.catch_inverse,
        idle={c: rest for c, rest in idle.items() if via_helper or c not in edits},
    )
    return record, result
