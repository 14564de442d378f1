"""Let the keys follow a change, as one undo step with it.

Blender has recorded the user's step by the time a drag is known to be over, and keys written
without a step of their own would be half restored by undo. So they get one, and undo and redo
are carried on over the state in between, where the target has moved and the keys have not.
"""

import math
import time
from collections import Counter, defaultdict, deque
from typing import Any

import bpy
import numpy as np

from ... import api
from ...core.errors import ThrowError
from ...scene.data.subjects import Subject, as_subject, subject_in
from ...scene.data.world import current_frame
from ..forms.arguments import exists
from . import activity
from .progress import showing_progress
from .session import session
from .tracking import Key, Tracked, key_of

_MOST_ROUNDS = 3  # things thrown at each other would never come to rest
_MOST_SAMPLED = 6  # of a volley's touched throws, to tell whether it is stale


class AutoUpdate:
    def __init__(self) -> None:
        self.forget_file()

    def forget_file(self) -> None:
        self._between: deque[tuple[Key, bytes]] = deque(maxlen=64)
        self._restored_poses: dict[Key, bytes] = {}
        self.forget_round()

    def forget_round(self) -> None:
        self._rounds: Counter[Key | str] = Counter()
        self._first: list[tuple[Key, bytes]] = []

    @property
    def has_unrecorded_keys(self) -> bool:
        return bool(self._first)

    def wants_edits(self, context: Any) -> bool:
        """Tell whether the panel holds changes to a stored throw that may be keyed unasked."""
        picked, preview = session.picked, session.preview
        if not context.scene.arc_throw.auto_update or picked is None or picked.is_guarded:
            return False
        if preview is None or preview.refusal or not session.has_edits(context):
            return False
        return not _awaits_key([session.focus] if session.focus else [])

    def key_edits(self, context: Any) -> bool:
        """Key them, and tell whether that happened. A refusal is shown in the preview."""
        if not self.wants_edits(context):
            return False
        try:
            if _has_guarded_keys():
                return False
            key_picked_throw(context)
        except ThrowError as error:
            if session.preview:
                session.preview.refusal = str(error)
            return False
        return True

    def may_follow(self, context: Any) -> bool:
        # A new undo step would throw away all that can be redone.
        return context.scene.arc_throw.auto_update and not activity.can("redo")

    def follow(self, deadline: float) -> bool:
        """Update the stale throws among those that a change touched. Tell whether any was."""
        has_keyed = False
        for name, group in _touched_groups().items():
            # One update serves a whole volley, so the first that is due speaks for all.
            sample = group[:: math.ceil(len(group) / _MOST_SAMPLED)]
            due = next((t for t in sample if exists(t.subject) and _is_due(t)), None)
            is_waiting = _awaits_key(group)
            if due and not is_waiting and self._rounds[name] < _MOST_ROUNDS and self._update(due):
                self._rounds[name] += 1
                has_keyed = True
            for tracked in group:
                tracked.is_touched = False
            if time.perf_counter() > deadline:
                break
        return has_keyed

    def record_step(self) -> None:
        if self._first:
            self._between.extend(self._first)
            bpy.ops.ed.undo_push(message="Auto Update Throws")
        self.forget_round()

    def note_restored_poses(self, scene: Any) -> None:
        """Call right after undo or redo, before Blender's evaluation drops an unkeyed move."""
        keys = {key for key, _state in self._between}
        owners = {obj.session_uid: obj for obj in scene.objects} if keys else {}
        self._restored_poses = {
            (uid, bone): _pose_of(subject_in(owners[uid], bone))
            for uid, bone in keys
            if uid in owners
        }

    def is_between_steps(self) -> bool:
        """Tell whether undo or redo has stopped where an automatic update once started."""
        for key in {key for key, _state in self._between} & session.tracked.keys():
            tracked = session.tracked[key]
            if _is_due(tracked) and (key, _state_of(tracked)) in self._between:
                return True
            if (key, _keyed_of(tracked) + self._restored_poses.get(key, b"")) in self._between:
                return True
        return False

    def _update(self, tracked: Tracked) -> bool:
        before = [_state_of(tracked)]
        if any(listed.stored.unkeyed_pose() for listed in tracked.throws):
            before.append(_keyed_of(tracked) + _pose_of(tracked.subject))
        try:
            with showing_progress(bpy.context) as progress:
                results = api.update(tracked.subject.data, progress=progress)
        except ThrowError as error:
            for listed in tracked.throws:
                if listed.preview and listed.is_stale and not listed.preview.refusal:
                    listed.preview.refusal = str(error)
            return False
        self._first = self._first or [(key_of(tracked.subject), state) for state in before]
        session.note_changed(as_subject(result.object).owner for result in results)
        return True


def _touched_groups() -> dict[Key | str, list[Tracked]]:
    """Return what a change has touched: each thing by itself, but a volley's together."""
    groups: dict[Key | str, list[Tracked]] = defaultdict(list)
    for key, tracked in session.tracked.items():
        if tracked.is_touched:
            if not tracked.is_known and exists(tracked.subject):
                tracked.skim()
            groups[tracked.volleys[0] if tracked.volleys else key].append(tracked)
    return groups


def key_picked_throw(context: Any) -> None:
    """Replace the picked throw with the one that the panel describes."""
    if session.is_in_volley:
        raise ThrowError("This throw is part of a volley; update or clear the whole volley.")
    if session.focus and session.picked:
        subject, aim = session.focus.subject, session.aim(context)
        result = api.rethrow(subject.data, session.picked.stored.frame, **aim.arguments())
        session.pick(result.release_frame)
        session.note_changed([subject.owner])


def _has_guarded_keys() -> bool:
    """Look at the picked throw's keys themselves, in case an edit has gone unreported."""
    if session.focus is None or session.picked is None:
        return False
    subject, frame = session.focus.subject, session.picked.stored.frame
    if any(s.frame == frame and not (s.edited or s.detached) for s in api.stored(subject.data)):
        return False
    session.note_changed([subject.owner])
    return True


def _awaits_key(group: list[Tracked]) -> bool:
    frame = current_frame(bpy.context.scene)
    return any(t.is_read and exists(t.subject) and t.awaits_key(frame) for t in group)


def _is_due(tracked: Tracked) -> bool:
    """Tell whether update() would change any throw: those after the last guarded one count."""
    session.read(tracked)
    is_due = False
    for listed in tracked.throws:
        if not listed.is_guarded:
            tracked.confirm(listed)
        is_due = not listed.is_guarded and (is_due or listed.is_stale)
    return is_due and tracked.subject.owner.is_editable


def _state_of(tracked: Tracked) -> bytes:
    """Return a fingerprint of what is keyed, together with what ought to be."""
    state = _keyed_of(tracked)
    for listed in tracked.throws:
        if listed.preview and (flight := listed.preview.flight):
            frames = [flight.release_frame, flight.apex_frame, flight.end_frame]
            state += _fingerprint(frames) + _fingerprint(flight.matrices(frames))
    return state


def _keyed_of(tracked: Tracked) -> bytes:
    results = (listed.stored.result for listed in tracked.throws)
    return _fingerprint([(*result.velocity, result.land_frame) for result in results])


def _pose_of(subject: Subject) -> bytes:
    return _fingerprint(subject.data.matrix_basis)


def _fingerprint(numbers: Any) -> bytes:
    return bytes((np.array(numbers, dtype=float).round(4) + 0.0).tobytes())


auto_update = AutoUpdate()
