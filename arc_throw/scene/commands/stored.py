"""A stored throw as callers see it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import ThrowError
from ...core.maths.vectors import Triple, triple
from ...core.motion.air import AirArc
from ...core.motion.flight import Flight
from ...core.motion.result import Throw
from ...core.notes import Note
from ...core.settings.declarations import CATCHER_CONTROL
from ..data.animation import is_layered, nla_strips
from ..data.blender_types import Target
from ..data.channels import Channel
from ..data.refusals import refusal
from ..data.simulation import is_simulated, kinematic
from ..data.subjects import NOWHERE, Subject
from ..data.unkeyed_moves import unkeyed_pose
from ..data.world import key_scale, scene_of, shown_units
from ..read.characters.figure import centre_of_mass
from ..read.sampling import Sampler, matrix_on
from ..store.history import EditState, Entry
from ..store.record import Record
from ..store.untouched import untouched_among
from ..store.volley_tags import is_instancer, volley_modifier
from ..write.restore import without
from .preview import MemberDraft
from .request import Request, arguments_of
from .staleness import plays_flight
from .throw import Planner, end_poses, pose_trace, release_of, strikes_target
from .volleys.membership import is_in_volley
from .volleys.preparing import has_same_ground
from .volleys.stored_volley import InstancesDraft, StoredVolley, options_of

_UNNOTICED = 5e-5  # a change in position, velocity or frames that is not worth new keys
_UNNOTICED_IF_STRUCK = 0.02  # where such a target would have been can only be estimated
_UNNOTICED_IF_GIVING = 0.05
_SAME_POSE = 2e-4
_SEARCHES_AGREE = 1e-4  # as a share of the speed or of the frames


@dataclass(frozen=True)
class StoredThrow:
    """A throw that is stored on an object or a bone.

    frame      The release frame, which follows the keys if they were slid.
    target     An object, a pose bone or a point. None with `apex`, if let go, or once deleted.
    settings   The settings as they were given, so throw(obj, s.target, **s.settings) repeats it.
    result     The Throw as it was keyed. Its position() reads what Blender plays now.
    edited     Whether its keys were changed by hand, which keeps update() off them.
    detached   Whether its keys are in an action that is no longer the active one.
    slid_by    The frames by which its keys were slid since it was solved.
    helper     The empty that carries the flight's keys, if the object itself does not.
    volley     For a throw in a volley, the volley's own arguments: spread, stagger and so on.
    """

    frame: float
    target: Target | None
    settings: dict[str, Any]
    result: Throw
    edited: bool
    detached: bool
    slid_by: float
    helper: Object | None
    volley: dict[str, Any] | None
    _subject: Subject = field(repr=False, compare=False)
    _history: Sequence[Entry] = field(repr=False, compare=False)
    _index: int = field(repr=False, compare=False)

    @classmethod
    def of(cls, subject: Subject, history: Sequence[Entry], index: int) -> "StoredThrow":
        entry = history[index]
        record, member = entry.record, entry.record.member
        target, settings = arguments_of(record)
        return cls(
            frame=record.frame,
            target=target,
            settings=settings,
            result=keyed_result(subject, record),
            edited=entry.state is EditState.EDITED,
            detached=entry.state is EditState.DETACHED,
            slid_by=entry.slid_by,
            helper=record.helper,
            volley=options_of(subject, record)
            if member and is_in_volley(subject, member)
            else None,
            _subject=subject,
            _history=history,
            _index=index,
        )

    @property
    def _record(self) -> Record:
        return self._history[self._index].record

    @property
    def is_let_go(self) -> bool:
        """Whether it never had a target."""
        return self._record.place is NOWHERE

    @property
    def volley_frame(self) -> float:
        """The frame of its volley's first release, or else of its own."""
        member = self._record.member
        return member.volley.frame if member and self.volley is not None else self.frame

    @property
    def is_in_burst(self) -> bool:
        return bool(self._record.member and self._record.member.volley.is_burst)

    def whole_volley(self) -> StoredVolley:
        """Return the volley that it flies in."""
        if self.volley is None:
            raise refusal("no_volley", name=self._subject.name)
        return StoredVolley.of(self._subject, self._record)

    def draft(self) -> MemberDraft | InstancesDraft:
        """Return what solves this share of a volley again and again, for a preview."""
        kind = InstancesDraft if is_instancer(self._subject.owner) else MemberDraft
        return kind(self._subject, self._record)

    def flight(self, clearance: bool = False, quick: bool = False) -> Flight:
        """Solve it for the scene as it is now, changing nothing. Raises ThrowError if it fails.

        `quick` leaves out a hull's landing, unless the stored one still fits.
        """
        subject, scene = self._subject, scene_of(self._subject)
        if is_instancer(subject.owner):
            return self.draft().flight()
        request = Request.again(self._record, subject, scene)
        request = replace(request, strikes_after=self._strikes_after())
        # A stand-in is not simulated, so where the simulation left it is taken from its keys.
        was_simulated = is_simulated(subject, scene, request.frame * key_scale(scene) - 1)
        taken_out = [] if was_simulated else self._history[self._index :]
        with without(subject, taken_out, request.frame) as (mover, _), Sampler(scene) as sampler:
            planner = Planner(subject, request, sampler)
            release = release_of(subject, mover, sampler, request.frame)
            flight = planner.flight(release, clearance, quick=quick)
            return planner.impacts.added_to(flight, in_full=clearance)

    def matches(self, flight: Flight) -> bool:
        """Tell whether the keys were made for this very flight, and still play it."""
        record, result = self._record, flight.result().as_dict()
        names = "velocity", "impact_velocity", "land_frame", "end_frame", "turns"
        old = np.hstack([record.poses, *(record.result[name] for name in names)])
        new = np.hstack([end_poses(flight), *(result[name] for name in names)])
        if flight.is_unfinished:
            return False
        if flight.hand_over and flight.hand_over.frame != self._hand_over_frame():
            return False
        slack = _UNNOTICED if self._strikes_after() is None else _UNNOTICED_IF_STRUCK
        if CATCHER_CONTROL in record.controls:
            # The hand keeps pace with it, so they meet over a short while and not at one instant.
            # The launch still tells, and `plays_flight` checks where the hand is.
            if math.dist(record.result["velocity"], result["velocity"]) > 4 * _UNNOTICED:
                return False
            slack = _UNNOTICED_IF_GIVING
        if flight.poses:  # they are read through the throw, in single precision
            slack = max(slack, 5 * _SAME_POSE)
        slacks = np.full(len(old), slack)
        is_searched = isinstance(flight.arc, AirArc) or "depth" in record.settings
        if is_searched := is_searched and record.member is not None:
            # The array solver and the single one end their searches at slightly different flights.
            extent = max(result["speed"], flight.land_frame - flight.release_frame)
            slacks += np.repeat([1.0, extent], [24, len(old) - 24]) * _SEARCHES_AGREE
        if not (np.abs(old - new) <= slacks + 1e-6 * np.abs(new)).all():
            return False
        trace = pose_trace(flight)
        if len(trace) != len(record.trace) or not np.allclose(trace, record.trace, atol=_SAME_POSE):
            return False
        if is_instancer(self._subject.owner):
            return volley_modifier(self._subject.owner) is not None
        if self.edited or self.detached or self._strikes_after() is not None:
            return True
        scene = scene_of(self._subject)
        # An update looks for the ground again only if this is the subject's one throw.
        if record.member and record.member.shift and len(self._history) == 1:
            job = self._subject, Request.again(record, self._subject, scene)
            if not has_same_ground(job, scene, flight.release):
                return False
        if is_searched and untouched_among([self._subject]):
            return True
        return plays_flight(self._subject, scene, self._history, self._index, flight)

    def _hand_over_frame(self) -> float | None:
        record = self._record
        edit = record.edits.get(kinematic(self._subject))
        return edit.own[-1].frame - 1 if edit and not edit.own[-1].value else None

    def _strikes_after(self) -> float | None:
        """Return the frame of the hand-over, if the simulation then lets it move its target."""
        record, scene = self._record, scene_of(self._subject)
        strikes = strikes_target(record.ending, record.place, scene)
        return self._hand_over_frame() if strikes else None

    def unkeyed_pose(self) -> dict[Channel, float]:
        """Return the channels that the user has changed since it was keyed, and set no key on."""
        subject = self._subject
        if nla_strips(subject) or is_layered(subject):
            return {}  # the active action does not tell what the channels should show
        return unkeyed_pose(subject, scene_of(subject), self._record.idle)

    def is_stale(self) -> bool:
        """Tell whether update() would change how it plays, or fail. This solves it again."""
        try:
            return not self.matches(self.flight(quick=True))
        except ThrowError:
            return True


def keyed_result(subject: Subject, record: Record, *more: Note) -> Throw:
    def locate(frame: float) -> Triple:
        if is_instancer(subject.owner):
            return triple(InstancesDraft(subject, record).flight().positions(frame))
        if record.is_body:
            return triple(centre_of_mass(subject, scene_of(subject), frame))
        return triple(matrix_on(subject, scene_of(subject), frame)[:3] @ [*record.pivot, 1.0])

    notes = (*record.notes, *more)
    warnings = list(map(str, notes))
    return Throw(
        **record.result,
        warnings=warnings,
        _locate=locate,
        object=subject.data,
        notes=notes,
        contacts=record.contacts,
        _units=shown_units(scene_of(subject)),
    )
