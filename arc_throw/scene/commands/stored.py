"""A stored throw as callers see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bpy.types import Object

from ...core.errors import ThrowError
from ...core.maths.vectors import Triple, triple
from ...core.motion.flight import Flight
from ...core.motion.result import Throw
from ...core.notes import Note
from ..data.animation import is_layered, nla_strips
from ..data.blender_types import Target
from ..data.channels import Channel
from ..data.refusals import refusal
from ..data.simulation import is_simulated
from ..data.subjects import NOWHERE, Subject
from ..data.unkeyed_moves import unkeyed_pose
from ..data.world import key_scale, scene_of, shown_units
from ..read.characters.figure import centre_of_mass
from ..read.sampling import Sampler, matrix_on
from ..store.history import EditState, Entry
from ..store.record import Record
from ..store.volley_tags import is_instancer
from ..write.restore import stand_in
from .planner import Planner, release_of
from .preview import MemberDraft
from .request import Request, arguments_of
from .staleness import is_up_to_date, strikes_after
from .volleys.membership import is_in_volley
from .volleys.stored_volley import InstancesDraft, StoredVolley, options_of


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
        is_member = member is not None and is_in_volley(subject, member)
        return cls(
            frame=record.frame,
            target=target,
            settings=settings,
            result=keyed_result(subject, record),
            edited=entry.state is EditState.EDITED,
            detached=entry.state is EditState.DETACHED,
            slid_by=entry.slid_by,
            helper=record.helper,
            volley=options_of(subject, record) if is_member else None,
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
        request = replace(request, strikes_after=strikes_after(subject, scene, self._record))
        # A stand-in is not simulated, so where the simulation left it is taken from its keys.
        was_simulated = is_simulated(subject, scene, request.frame * key_scale(scene) - 1)
        taken_out = [] if was_simulated else self._history[self._index :]
        with stand_in(subject, taken_out, request.frame) as (mover, _), Sampler(scene) as sampler:
            planner = Planner(subject, request, sampler)
            release = release_of(subject, mover, sampler, request.frame)
            return planner.flight_with_impacts(release, clearance, quick)

    def matches(self, flight: Flight) -> bool:
        """Tell whether the keys were made for this very flight, and still play it."""
        return is_up_to_date(self._subject, self._history, self._index, flight)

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
