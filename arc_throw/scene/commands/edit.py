"""Change a subject's list of throws and holds.

Each starts from what the ones before it left. So to change one, it and all later ones are
undone, last first, and then made again in order.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import bpy
from bpy.types import Action, Scene

from ...core.curves.keys import MERGE_GAP
from ...core.errors import ThrowError
from ...core.motion.result import Throw
from ...core.notes import figure
from ..data import actions
from ..data.change import Change
from ..data.dependencies import closure
from ..data.refusals import refusal
from ..data.subjects import Subject
from ..data.world import key_scale
from ..store import storage
from ..store.history import EditState, Entry, read_history
from ..store.record import Record
from ..store.volley_tags import is_instancer
from ..write import rigid_body
from ..write.carryover import Carryover
from ..write.checks import preconditions
from ..write.context import WriteContext
from ..write.hands.forgotten_catch import without_forgotten
from ..write.restore import Restorer, forget
from .hands.hand_easing import HandEasing
from .hands.hold import HoldRequest, make_hold, with_adjusted_grip
from .progress_meter import Progress
from .request import Request
from .throw import make_throw


def is_on(entry: Entry, frame: float) -> bool:
    return abs(entry.record.frame - frame) < MERGE_GAP


def _in_order(frame: float, is_hold: bool) -> float:
    """Return what to sort by. On one frame, a thing is first held and then thrown."""
    return frame - 2 * MERGE_GAP * is_hold


def first_from(history: Sequence[Entry], frame: float) -> int:
    """Return the index of the first throw on or after the frame, or of a hold after it."""
    starts = (_in_order(entry.record.frame, entry.record.is_hold) for entry in history)
    return next((i for i, start in enumerate(starts) if start > frame - MERGE_GAP), len(history))


class ThrowEditor:
    """Edits one subject's throws within a change."""

    def __init__(
        self,
        change: Change,
        subject: Subject,
        scene: Scene,
        since: float = -math.inf,
        progress: Progress | None = None,
    ) -> None:
        """`since` promises that nothing released before that frame will be changed."""
        preconditions.check_editable(subject)
        if is_instancer(subject.owner):
            raise refusal("is_instancer", name=subject.name)
        self._change, self._subject, self._scene = change, subject, scene
        self._progress = progress
        self.history = read_history(subject, scene, since)

    def find(self, frame: float, is_hold: bool | None = False) -> Entry:
        """Return the throw or the hold from a frame. With None, a throw if there is one."""
        entries = [e for e in self.history if is_hold in (None, e.record.is_hold)]
        for entry in reversed(entries) if is_hold is None else entries:
            if is_on(entry, frame):
                return entry
        frames = ", ".join(dict.fromkeys(figure(e.record.frame) for e in entries)) or "none"
        kind = "no_such_hold" if is_hold else "no_such_throw"
        raise refusal(kind, name=self._subject.name, frame=frame, frames=frames)

    def add(self, request: Request, instead_of: Entry | None = None) -> Throw:
        """Make a throw, in place of any from the same frame, and return its result."""
        return self._put(request, instead_of)[request.frame]

    def hold(self, request: HoldRequest) -> Record:
        """Make a hold, in place of any from the same frame, and return its record."""
        self._put(request, None)
        return next(
            r for r in storage.load(self._subject) if r.is_hold and r.frame == request.frame
        )

    def _put(self, new: Request | HoldRequest, instead_of: Entry | None) -> dict[float, Throw]:
        alike = [e for e in self.history if e.record.is_hold == isinstance(new, HoldRequest)]
        dropped = [e for e in alike if e is instead_of or is_on(e, new.frame)]
        first = min([first_from(self.history, new.frame), *map(self.history.index, dropped)])
        return self._rewrite(first, dropped, new)

    def remove(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if entry.state is EditState.DETACHED and (action := _action_with(entry)):
                raise refusal("action_inactive", frame=entry.record.frame, action=action.name)
        if entries:
            self._rewrite(min(map(self.history.index, entries)), entries, None)

    def forget(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            forget(self._change, self._subject, entry.record)
        hands = HandEasing(self._change, self._subject, self._scene)
        hands.leave_to_user([e.record for e in self.history], [e.record for e in entries])
        kept = without_forgotten(self._change, self.history, entries, key_scale(self._scene))
        storage.save(self._change, self._subject, kept)
        if any(entry.record.ending.simulates for entry in entries):
            rigid_body.leave_setup_to_user(self._subject, self._scene)

    def update(self, overwrite: bool) -> tuple[list[Entry], list[Throw]]:
        """Solve again all that may be overwritten. Return the others, and the new results."""
        guarded = [EditState.DETACHED] if overwrite else [EditState.DETACHED, EditState.EDITED]
        last = max((i for i, e in enumerate(self.history) if e.state in guarded), default=-1)
        results = self._rewrite(last + 1, [], None, overwrite=overwrite)
        return self.history[: last + 1], list(results.values())

    def _rewrite(
        self,
        first: int,
        dropped: Sequence[Entry],
        new: Request | HoldRequest | None,
        overwrite: bool = False,
    ) -> dict[float, Throw]:
        """Undo the entries from index `first` on, and return the new results by release frame.

        All but the `dropped` are made again in order of time, with the `new` one among them.
        """
        subject, scene = self._subject, self._scene
        kept, taken_out = self.history[:first], self.history[first:]
        again = [e for e in taken_out if e not in dropped and e.state is not EditState.DETACHED]
        for entry in again:
            if entry.state is EditState.EDITED and not overwrite:
                kind = "later_hold_edited" if entry.record.is_hold else "later_throw_edited"
                raise refusal(kind, name=subject.name, frame=entry.record.frame)
        replaced = _replaced_by(new, dropped, again) if new else None
        if isinstance(new, Request) and replaced:
            new = replace(new, landing=new.landing or replaced.record.landing)
        elif isinstance(new, HoldRequest) and replaced:
            new = new.replacing(replaced.record)
        jobs = [(new, Carryover())] if new and not replaced else []
        restorer = Restorer(self._change, subject, self.history, scene)
        for entry in reversed(taken_out):
            if new and entry is replaced:
                jobs.append((new, restorer.take_out(entry)))
            elif entry in again:
                jobs.append(self._again(entry, restorer))
            # Keys in an action that is put away, as in the NLA, may still need their helper.
            elif entry.state is not EditState.DETACHED or (entry in dropped and new is None):
                restorer.remove(entry)
            elif entry not in dropped:
                kept.append(entry)

        stored = [entry.as_stored for entry in kept]
        hands = HandEasing(self._change, subject, scene)
        earlier = [entry.record for entry in kept if entry.state is not EditState.DETACHED]
        results = {}
        jobs.sort(key=lambda job: _in_order(job[0].frame, isinstance(job[0], HoldRequest)))
        for request, carryover in jobs:
            context = WriteContext(self._change, subject, scene, earlier, carryover)
            try:
                if isinstance(request, HoldRequest):
                    hands.take_away(request.holder)
                    record = make_hold(context, request)
                else:
                    record, result = self._throw(context, request, hands)
                    results[request.frame] = result
            except ThrowError as error:
                if request is new:
                    raise
                if error.note.kind == "not_held":
                    kind = "thrown_before_grip" if isinstance(new, Request) else "grip_needs_hold"
                    raise refusal(kind, name=subject.name, frame=request.frame) from error
                how = "held from" if isinstance(request, HoldRequest) else "thrown on"
                where = f'"{subject.name}", {how} frame {figure(request.frame)}'
                raise error.about(where) from error
            if any(c in other.constraints for c in record.constraints for other in earlier):
                record = replace(record, shares_catch=True)
            stored.append(record)
            earlier.append(record)
        in_strips = [entry.record for entry in kept if entry.state is EditState.DETACHED]
        hands.settle((entry.record for entry in taken_out), [*in_strips, *earlier])
        storage.save(self._change, subject, stored)
        if not any(record.ending.simulates for record in stored):
            rigid_body.remove_setup_on_commit(self._change, subject, scene)
        return results

    def _throw(
        self, context: WriteContext, request: Request, hands: HandEasing
    ) -> tuple[Record, Throw]:
        request = replace(request, progress=self._progress)
        hands.take_away(request.place, request.controls)
        # Even a parent that stands still now may be about to follow through.
        if request.controls and (parent := self._subject.parent):
            context.carryover.needs_helper |= any(c in closure(parent) for c in request.controls)
        record, result = make_throw(context, request)
        record = hands.matched(record, context.earlier, request.pushes)
        notes = tuple(record.notes)
        return record, replace(result, notes=notes, warnings=list(map(str, notes)))

    def _again(self, entry: Entry, restorer: Restorer) -> tuple[Request | HoldRequest, Carryover]:
        """Take the last throw or hold out, and return what it takes to make it again."""
        subject, scene = self._subject, self._scene
        if not entry.record.is_hold:
            return Request.again(entry.record, subject, scene), restorer.take_out(entry)
        entry = replace(entry, record=with_adjusted_grip(entry.record, subject, scene))
        return HoldRequest.again(entry.record, subject), restorer.take_out(entry)


def _replaced_by(
    new: Request | HoldRequest, dropped: Sequence[Entry], others: Sequence[Entry]
) -> Entry | None:
    """Return the throw whose place the new one takes, with no other throw between the two."""
    for entry in dropped:
        early, late = sorted([entry.record.frame, new.frame])
        is_next = not any(early < other.record.frame < late for other in others)
        if is_next and entry.state is not EditState.DETACHED:
            return entry
    return None


def _action_with(entry: Entry) -> Action | None:
    """Return the action that has a detached throw's keys, if it is still in use."""
    found = (a for a in bpy.data.actions if a.users and entry.record.token in actions.throws_in(a))
    return next(found, None)
