"""The steps of one throw: check, solve, write, verify and record."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np
from bpy.types import Scene

from ...core.collision.clearance import with_obstacles
from ...core.collision.engine import LandingSource
from ...core.curves.splice import STEP_DELAY
from ...core.motion.flight import Flight
from ...core.motion.result import Throw
from ...core.motion.situation import UNVARIED, Release
from ...core.notes import Note
from ...core.settings.declarations import Settings
from ...core.settings.ending_kinds import EndingKind
from ...core.solve.solver import solve_flight
from ..data import actions
from ..data.change import Change
from ..data.dependencies import closure, depends_on_simulation
from ..data.subjects import NOWHERE, Place, Subject
from ..data.world import key_scale, read_world
from ..read.characters.character import Unthrown
from ..read.engine.rigid_body_engine import RigidBodyEngine
from ..read.hands import Grips, holder_of
from ..read.release import read_course, read_destination, read_release
from ..read.sampling import Sampler
from ..read.surroundings.colliders import Colliders
from ..read.unsquashed import unsquashed
from ..store.record import Record, figures_of, new_token
from ..write.carryover import Carryover
from ..write.checks import preconditions
from ..write.checks.jumps import hand_back_note, jump_notes
from ..write.checks.playback_check import check_target, verify
from ..write.checks.whole_body import WholeBody, may_come_apart
from ..write.flight_writer import FlightWriter
from ..write.layers import Layers, at_hand_back
from ..write.routes import Router, ViaHelper
from ..write.splice_writer import last_key_frames
from .impacts import Impacts
from .request import Request

_MOST_TRACED = 200


def strikes_target(ending: EndingKind, place: Place | None, scene: Scene) -> bool:
    """Tell whether the throw is handed to a simulation that also moves its target."""
    return ending.simulates and isinstance(place, Subject) and depends_on_simulation(place, scene)


def release_of(
    subject: Subject, mover: Subject, sampler: Sampler, frame: float, again: Unthrown | None = None
) -> Release:
    """Read the release. `mover` is the subject, or a stand-in that moves as it would unthrown.

    A character's poses are read later. If those two are gone by then, `again` makes others.
    """
    scene = sampler.scene
    start = frame * key_scale(scene)
    # A catch on this very frame may come on an instant later.
    holder = holder_of(mover, start) or holder_of(mover, start + STEP_DELAY)
    with sampler.temporary_track(mover, frame) as track:
        rigid, world = unsquashed(mover, track, sampler), read_world(scene, frame)
        unthrown = again or (lambda: nullcontext((mover, sampler)))
        return read_release(subject, rigid, scene, world, frame, holder, unthrown)


class Planner:
    """Solves flights for one request. Good until its sampler is closed."""

    def __init__(
        self, subject: Subject, request: Request, sampler: Sampler, clearance: bool = False
    ) -> None:
        """With `clearance`, the colliders are sure to be needed, and are read first."""
        self.world = read_world(sampler.scene, request.gravity_frame)
        self._colliders = Colliders(
            subject,
            request.place,
            request.gravity_frame
            if request.member and request.member.volley.is_burst
            else request.frame,
            request.settings.colliders,
            sampler,
            request.volley_objects,
        )
        if clearance:
            self._colliders.scenery()
        self.destination = read_destination(
            request.place, subject, sampler, request.role, request.volley_objects
        )
        if request.member and strikes_target(
            request.settings.ending_kind, request.place, sampler.scene
        ):
            # Each member would chase it as the others knock it about, differently at each solve.
            self.destination = self.destination.held(request.member.volley.frame)
        elif request.strikes_after is not None:
            self.destination = self.destination.undisturbed(request.strikes_after)
        self._course = read_course(request.given, subject, sampler)
        self._settings, member = request.settings, request.member
        self._landing, self._progress = request.landing, request.progress
        is_aimed = member and request.place is not NOWHERE
        self._aim = self.destination
        if member and is_aimed:
            self._aim = replace(member.aimed(self.destination), is_bone=self.destination.is_bone)
        self._grips = Grips(request.target, sampler)
        self._variation = member.variation if member else UNVARIED
        self._bodies = partial(self._colliders.to_bounce_on, target=self.destination.matrix_at)
        self.impacts = Impacts(request, self._aim, self._bodies)

    def flight(
        self,
        release: Release,
        clearance: bool,
        settings: Settings | None = None,
        quick: bool = False,
    ) -> Flight:
        """A quick one leaves out a hull's landing, unless the stored one still fits."""
        settings = settings or self._settings
        release = release.as_character if settings.is_body else release
        flight = solve_flight(
            settings,
            self.world,
            release,
            self._grips.kept(release, self._aim) if settings.keeps_grip else self._aim,
            self._bodies,
            self._variation,
            LandingSource(None if quick else RigidBodyEngine(self._progress), self._landing),
            self._course,
        )
        return with_obstacles(flight, self._colliders.to_avoid(flight)) if clearance else flight


def end_poses(flight: Flight) -> list[float]:
    return [*flight.matrices([flight.release_frame, flight.end_frame])[:, :3].ravel().tolist()]


def pose_trace(flight: Flight) -> list[float]:
    """Return where a character's pose has put its origin along the way, to notice a change by."""
    if flight.poses is None:
        return []
    count = min(2 * math.ceil(flight.land_frame - flight.release_frame - 1e-3) + 1, _MOST_TRACED)
    frames = np.linspace(flight.release_frame, flight.land_frame, count)
    return [*flight.matrices(frames)[:, :3, 3].round(5).ravel().tolist()]


def make_throw(
    change: Change,
    subject: Subject,
    scene: Scene,
    request: Request,
    earlier: Sequence[Record],
    carryover: Carryover,
) -> tuple[Record, Throw]:
    """Make one throw, after the earlier ones and before any later one is in place."""
    target, sticks = request.target, request.settings.ending_kind.follows_target
    preconditions.check_throwable(subject, scene, request.place, request.settings.ending_kind)

    earlier_ends = last_key_frames(subject, earlier)
    carryover.lead_up_to(change, subject, request.frame * key_scale(scene), earlier_ends)
    with Sampler(scene) as sampler:
        planner = Planner(subject, request, sampler, clearance=request.member is None)
        destination = planner.destination
        release = release_of(subject, subject, sampler, request.frame)
        flight = planner.impacts.added_to(planner.flight(release, request.member is None))
        router = Router(subject, flight, sampler, earlier_ends, carryover, request.settings)
        route = router.choose()
        idle = router.idle(route)
        landing = destination.matrix_at(flight.land_frame)
        body = WholeBody(subject, sampler, flight) if may_come_apart(subject, flight) else None
    catch = (
        (target, preconditions.catch_inverse(target.name, landing)) if sticks and target else None
    )

    token = new_token()
    layers = Layers(change, subject, scene, flight, token)
    writer = FlightWriter(change, subject, scene, flight, earlier, earlier_ends, carryover)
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
        template = (
            'The constraints of its rig may take up the squash; throw "{rig}" itself for all.'
        )
        notes.append(Note("squash_on_rig", template, rig=subject.owner.name))
    if flight.squash:
        first, *_, last_frame = (flight.squash.corners * key_scale(scene)).tolist()
        writer.key_layer(layers.squash(flight.squash), first, last_frame)

    change.set_throws(subject.owner, [*actions.active_throws(subject.owner), token])
    result = replace(flight.result(*writer.notes, *notes), object=subject.data)
    record = Record(
        token=token,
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
        idle={
            channel: rest for channel, rest in idle.items() if via_helper or channel not in edits
        },
    )
    return record, result
