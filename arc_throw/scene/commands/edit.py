"""Change a subject's list of throws.

Each throw starts from what the ones before it left. So to change one, it and all later ones are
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
from ..data.refusals import refusal
from ..data.subjects import Subject
from ..store import storage
from ..store.history import EditState, Entry, read_history
from ..write import preconditions, rigid_body
from ..write.carryover import Carryover
from ..write.restore import Restorer, forget
from .progress_meter import Progress
from .request import Request
from .throw import make_throw


def is_on(entry: Entry, frame: float) -> bool:
    return abs(entry.record.frame - frame) < MERGE_GAP


def first_from(history: Sequence[Entry], frame: float) -> int:
    """Return the index of the first throw that is released on or after the frame."""
    later = (i for i, entry in enumerate(history) if entry.record.frame > frame - MERGE_GAP)
    return next(later, len(history))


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
        self._change, self.subject, self._scene = change, subject, scene
        self._progress = progress
        self.history = read_history(subject, scene, since)

    def find(self, frame: float) -> Entry:
        for entry in self.history:
            if is_on(entry, frame):
                return entry
        frames = ", ".join(figure(entry.record.frame) for entry in self.history) or "none"
        raise refusal("no_such_throw", name=self.subject.name, frame=frame, frames=frames)

    def add(self, request: Request, instead_of: Entry | None = None) -> Throw:
        """Make a throw, in place of any from the same frame."""
        dropped = [e for e in self.history if e is instead_of or is_on(e, request.frame)]
        first = min([first_from(self.history, request.frame), *map(self.history.index, dropped)])
        return self._rewrite(first, dropped, request)[request.frame]

    def remove(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if entry.state is EditState.DETACHED and (action := _action_with(entry)):
                raise refusal("action_inactive", frame=entry.record.frame, action=action.name)
        if entries:
            self._rewrite(min(map(self.history.index, entries)), entries, None)

    def forget(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            forget(self._change, self.subject, entry.record)
        kept = [entry.as_stored for entry in self.history if entry not in entries]
        storage.save(self._change, self.subject, kept)
        if any(entry.record.ending.simulates for entry in entries):
            rigid_body.leave_setup_to_user(self.subject, self._scene)

    def update(self, overwrite: bool) -> tuple[list[Entry], list[Throw]]:
        """Solve again all that may be overwritten. Return the others, and the new results."""
        guarded = [EditState.DETACHED] if overwrite else [EditState.DETACHED, EditState.EDITED]
        last = max((i for i, e in enumerate(self.history) if e.state in guarded), default=-1)
        results = self._rewrite(last + 1, [], None, overwrite=overwrite)
        return self.history[: last + 1], list(results.values())

    def _rewrite(
        self, first: int, dropped: Sequence[Entry], new: Request | None, overwrite: bool = False
    ) -> dict[float, Throw]:
        subject, scene = self.subject, self._scene
        kept, taken_out = self.history[:first], self.history[first:]
        again = [e for e in taken_out if e not in dropped and e.state is not EditState.DETACHED]
        for entry in again:
            if entry.state is EditState.EDITED and not overwrite:
                raise refusal("later_throw_edited", name=subject.name, frame=entry.record.frame)
        requests = {entry: Request.again(entry.record, subject, scene) for entry in again}
        if new and (replaced := _replaced_by(new, dropped, again)):
            requests[replaced] = new = replace(new, landing=new.landing or replaced.record.landing)
        jobs = (
            [(new, Carryover())]
            if new and not any(request is new for request in requests.values())
            else []
        )
        restorer = Restorer(self._change, subject, self.history, scene)
        for entry in reversed(taken_out):
            if entry in requests:
                jobs.append((requests[entry], restorer.take_out(entry)))
            # Keys in an action that is put away, as in the NLA, may still need their helper.
            elif entry.state is not EditState.DETACHED or (entry in dropped and new is None):
                restorer.remove(entry)
            elif entry not in dropped:
                kept.append(entry)

        stored = [entry.as_stored for entry in kept]
        earlier = [entry.record for entry in kept if entry.state is not EditState.DETACHED]
        results = {}
        for request, carryover in sorted(jobs, key=lambda job: job[0].frame):
            try:
                record, results[request.frame] = make_throw(
                    self._change,
                    subject,
                    scene,
                    replace(request, progress=self._progress),
                    earlier,
                    carryover,
                )
            except ThrowError as error:
                if request is new:
                    raise
                where = f'"{subject.name}", thrown on frame {figure(request.frame)}'
                raise error.about(where) from error
            stored.append(record)
            earlier.append(record)
        storage.save(self._change, subject, stored)
        if not any(record.ending.simulates for record in stored):
            rigid_body.remove_setup_on_commit(self._change, subject, scene)
        return results


def _replaced_by(new: Request, dropped: Sequence[Entry], others: Sequence[Entry]) -> Entry | None:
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
