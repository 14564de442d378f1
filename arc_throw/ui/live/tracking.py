"""What is known of one object or bone: its stored throws and their previews, solved on demand."""

import math
from dataclasses import dataclass
from typing import Any

import bpy

from ... import api
from ...core.errors import ThrowError
from ...core.motion.flight import Flight
from ...scene.data.channels import Channel
from ...scene.data.subjects import Subject
from ..forms.arguments import Aim
from .ghosts import Ghost, read_ghost
from .previews import Preview

Key = tuple[int, str]


def key_of(subject: Subject) -> Key:
    """Return a name for the subject that outlasts renaming and undo."""
    return subject.owner.session_uid, subject.bone


@dataclass(eq=False)
class Listed:
    """A stored throw."""

    stored: api.StoredThrow
    aim: Aim
    preview: Preview | None = None
    is_confirmed: bool = False  # that it is stale, by a full solve

    @property
    def is_stale(self) -> bool:
        return self.preview is not None and not self.preview.is_keyed

    @property
    def is_in_volley(self) -> bool:
        return self.stored.volley is not None

    @property
    def is_guarded(self) -> bool:
        return self.stored.edited or self.stored.detached


class Tracked:
    """Reading and solving make scratch data-blocks: never do them from drawing or a handler."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.throws: list[Listed] = []
        self.problem = ""  # why its stored throws cannot be read
        self.trial: Preview | None = None  # what the panel's settings would give
        self.trial_target = 0
        self.ghost: Ghost | None = None
        self.aimed_at: set[int] = set()
        self.volleys: list[str] = []  # the tokens of those that it flies in
        self.is_known = False  # `aimed_at` and `volleys` are true, if it is only skimmed
        self.is_read = self._is_ghost_true = False
        self.is_touched = False  # by a change that Auto Update has yet to look at
        self.awaited_pose: dict[Channel, float] = {}  # which Auto Update wants keyed first
        self._drafts: dict[tuple[float, float | None], api.Draft] = {}
        self._shares: dict[float, api.MemberDraft] = {}  # of its throws in volleys
        self._trial_key: tuple[Aim, float | None] | None = None

    def forget_all(self) -> None:
        self.is_known = self.is_read = self._is_ghost_true = False
        self._drafts.clear()
        self._shares.clear()
        self.forget_flights()

    def forget_flights(self) -> None:
        self._trial_key = None
        for listed in self.throws:
            listed.preview, listed.is_confirmed = None, False

    def forget_trial(self) -> None:
        self._trial_key = None

    def forget_surroundings(self) -> None:
        """Drop what other objects bear on: the obstacles, and flights that bounce."""
        if self.trial:
            self.trial.is_checked = False
            if self.trial.aim.bounces:
                self.forget_trial()
        for listed in self.throws:
            if listed.aim.bounces:
                listed.preview, listed.is_confirmed, self.is_touched = None, False, True
            elif listed.preview and not listed.is_in_volley:
                listed.preview.is_checked = False

    def put_away(self) -> None:
        """Free what only a preview needs."""
        self.trial = self._trial_key = self.ghost = None
        self._drafts.clear()

    def needs_solving(self, trial: Aim | None) -> bool:
        is_tried = self._trial_key == ((trial, None) if trial else None)
        return not (self.is_read and is_tried and all(listed.preview for listed in self.throws))

    def skim(self) -> None:
        """Find what it aims at. One of a volley's thousands is not read in full for that."""
        self.volleys = api.volleys_of(self.subject.data)
        if not self.volleys:
            self.read()
            return
        self.aimed_at = {target.session_uid for target in api.targets_of(self.subject.data)}
        self.throws, self.is_known = [], True

    def read(self) -> None:
        if self.is_read:
            return
        try:
            found, self.problem = api.stored(self.subject.data), ""
        except ThrowError as error:
            found, self.problem = [], str(error)
        self.throws = [Listed(s, Aim.of(target=s.target, **s.settings)) for s in found]
        places = (listed.aim.place for listed in self.throws)
        self.aimed_at = {p.owner.session_uid for p in places if isinstance(p, Subject)}
        self.volleys = api.volleys_of(self.subject.data)
        self.is_known = self.is_read = True

    def solve(self, listed: Listed) -> None:
        if listed.preview is None:
            preview = (
                self._share(listed) if listed.is_in_volley else self._preview(listed.aim, None)
            )
            listed.preview = preview
            preview.is_edited = listed.stored.edited
            preview.is_keyed = _is_keyed(listed.stored, preview)

    def confirm(self, listed: Listed) -> None:
        """Make sure that a throw is stale. A draft can be wrong, as it runs no simulation."""
        self.solve(listed)
        if listed.preview and listed.is_stale and not listed.is_confirmed:
            listed.is_confirmed = True
            try:
                flight = listed.stored.flight()
            except ThrowError as error:
                listed.preview = self._refusal(listed.aim, error)
                return
            is_keyed = listed.stored.matches(flight)
            listed.preview = Preview(
                listed.aim, flight, is_keyed=is_keyed, is_checked=listed.is_in_volley
            )

    def awaits_key(self, frame: float) -> bool:
        """Tell whether it has a pose that was set after a release, and is not keyed yet.

        An update would drop such a pose or, on channels with no keys, take it for the grip.
        """
        awaited, self.awaited_pose = self.awaited_pose, {}
        for listed in self.throws:
            pose = {} if listed.is_guarded else listed.stored.unkeyed_pose()
            if pose and (frame > listed.stored.frame or pose == awaited):
                self.awaited_pose = pose
                break
        return bool(self.awaited_pose)

    def try_out(self, aim: Aim | None, instead_of: float | None = None) -> None:
        """Preview a throw that is not stored, or a stored one with other settings."""
        if aim is None:
            self.trial = self._trial_key = None
        elif (aim, instead_of) != self._trial_key:
            self.trial, self._trial_key = self._preview(aim, instead_of), (aim, instead_of)
            self.trial_target = aim.place.owner.session_uid if isinstance(aim.place, Subject) else 0

    def check_clearance(self, preview: Preview) -> None:
        preview.is_checked = True
        instead_of = self._trial_key[1] if self._trial_key and preview is self.trial else None
        try:
            if preview.flight and preview.is_keyed:
                (listed,) = (listed for listed in self.throws if listed.preview is preview)
                preview.flight = listed.stored.flight(clearance=True)
            elif preview.flight:
                preview.flight = self._flight(preview.aim, instead_of, clearance=True)
        except ThrowError as error:
            preview.refusal = str(error)
        vars(preview).pop("result", None)  # its warnings now name the obstacles

    def read_ghost(self, frame: float) -> None:
        if self.ghost is None or not self._is_ghost_true or self.ghost.frame not in (None, frame):
            self.ghost = read_ghost(self.subject, bpy.context.scene, frame)
            self._is_ghost_true = True

    def _share(self, listed: Listed) -> Preview:
        """Preview its share of a volley."""
        frame = listed.stored.frame
        try:
            if frame not in self._shares:
                self._shares[frame] = listed.stored.draft()
            flight = self._shares[frame].flight()
            # No obstacles are marked, as the rest of the volley would be among them.
            return Preview(listed.aim, flight, is_checked=True)
        except ThrowError as error:
            return self._refusal(listed.aim, error)

    def _preview(self, aim: Aim, instead_of: float | None) -> Preview:
        try:
            return Preview(aim, self._flight(aim, instead_of))
        except ThrowError as error:
            return self._refusal(aim, error)

    def _flight(self, aim: Aim, instead_of: float | None, **options: Any) -> Flight:
        if aim.place is None:
            raise ThrowError("The target is gone; pick a new one, or delete this throw.")
        key = aim.given["frame"], None if instead_of == aim.given["frame"] else instead_of
        if key not in self._drafts:
            # Scrubbing would otherwise leave one behind for each frame.
            kept = {(listed.stored.frame, None) for listed in self.throws}
            self._drafts = {at: draft for at, draft in self._drafts.items() if at in kept}
            self._drafts[key] = api.Draft(self.subject.data, *key)
        return self._drafts[key].flight(**aim.arguments("frame"), **options)

    def _refusal(self, aim: Aim, error: ThrowError) -> Preview:
        drafts = (d for at, d in self._drafts.items() if at[0] == aim.given["frame"])
        draft = next(drafts, None)
        start = tuple(draft.release.origin) if draft else _position(self.subject)
        end = _position(aim.place) if aim.place else start
        return Preview(aim, refusal=str(error), ends=(start, end))


def _is_keyed(stored: api.StoredThrow, preview: Preview) -> bool:
    if preview.flight is None or preview.result is None:
        return False
    # During a drag the launch alone tells, at a fraction of the cost.
    gap = math.dist(preview.result.velocity, stored.result.velocity)
    return gap < 1e-3 * (1 + stored.result.speed) and stored.matches(preview.flight)


def _position(place: Any) -> tuple[float, ...]:
    if not isinstance(place, Subject):
        return tuple(place)
    matrix, pose = place.owner.matrix_world, place.owner.pose
    bone = pose.bones.get(place.bone) if pose else None
    return (matrix @ bone.head if bone else matrix.translation)[:]
