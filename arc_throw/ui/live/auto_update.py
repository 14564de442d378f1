"""Let the keys follow a change, as one undo step with it.

Blender has recorded the user's step by the time a drag is known to be over, and keys written
without a step of their own would be half restored by undo. So they get one, and undo and redo
are carried on over the state in between, where the target has moved and the keys have not.
That state is known by a fingerprint, as Blender does not say which step it has restored.
"""

import math
import time
from collections import Counter, defaultdict, deque

import bpy
import numpy as np
from bpy.types import Context, Scene

from ... import api
from ...core.errors import ThrowError
from ...core.motion.crowd import typical_of
from ...scene.data.subjects import Subject, as_subject, subject_in
from ...scene.data.world import current_frame
from ..forms import modes, volley_form
from ..forms.arguments import exists
from ..forms.context import group_on, scene_in
from . import pending_edits
from .listed import Listed
from .session import MOST_KEYED_UNASKED, session
from .tracking import SubjectKey, Tracked, key_of
from .user import activity, selection
from .user.progress import showing_progress
from .watcher import watcher

_MOST_ROUNDS = 3  # objects thrown at each other would never come to rest
_MOST_SAMPLED = 6  # of a volley's touched throws, to tell whether it is stale


class AutoUpdate:
    def __init__(self) -> None:
        self.forget_file()

    def forget_file(self) -> None:
        # Fingerprints of the states in between. `_first` has those of the step under way.
        self._between: deque[tuple[SubjectKey, bytes]] = deque(maxlen=64)
        self._restored_poses: dict[SubjectKey, bytes] = {}
        self.forget_round()

    def forget_round(self) -> None:
        self._rounds: Counter[SubjectKey | str] = Counter()
        self._first: list[tuple[SubjectKey, bytes]] = []

    @property
    def has_unrecorded_keys(self) -> bool:
        return bool(self._first)

    def key_edits(self, context: Context) -> bool:
        """Key the panel's changes to a stored throw, if that may be done unasked.

        Returns whether it was done. A refusal is shown in the preview.
        """
        focus, picked, preview = session.focus, session.picked, session.preview
        if not (group_on(context.scene).auto_update and focus and picked and preview):
            return False
        if picked.is_guarded or preview.note or not session.is_edited(context):
            return False
        if session.keyed_count(context) > MOST_KEYED_UNASKED:
            return False
        is_restored = pending_edits.is_recorded(context, focus, picked, session.form(context))
        if is_restored and activity.can("redo"):
            return False  # keying it again would keep undo from ever getting past it
        try:
            # Look at the keys themselves, in case an edit has gone unreported.
            now = (s for s in api.stored(focus.subject.data) if s.frame == picked.stored.frame)
            if all(stored.edited or stored.detached for stored in now):
                watcher.note_changed([focus.subject.owner])
            elif not _awaits_key([focus]):
                key_picked_throw(context)
                return True
        except ThrowError as error:
            preview.note = error.note
        return False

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

    def note_restored_poses(self, scene: Scene) -> None:
        """Call right after undo or redo, before Blender's evaluation drops an unkeyed move."""
        keys = {key for key, _state in self._between}
        owners = {obj.session_uid: obj for obj in scene.objects} if keys else {}
        self._restored_poses = {
            (uid, bone): _pose_state(subject_in(owners[uid], bone))
            for uid, bone in keys
            if uid in owners
        }

    def is_between_steps(self) -> bool:
        """Tell whether undo or redo has stopped where an automatic update once started."""
        for key in {key for key, _state in self._between} & watcher.tracked.keys():
            tracked = watcher.tracked[key]
            if _is_due(tracked) and (key, _stale_state(tracked)) in self._between:
                return True
            if (key, _keyed_state(tracked) + self._restored_poses.get(key, b"")) in self._between:
                return True
        return False

    def _update(self, tracked: Tracked) -> bool:
        before = [_stale_state(tracked)]
        if any(listed.stored.unkeyed_pose() for listed in tracked.throws):
            before.append(_keyed_state(tracked) + _pose_state(tracked.subject))
        try:
            with showing_progress(bpy.context) as progress:
                results = api.update(tracked.subject.data, progress=progress)
        except ThrowError as error:
            for listed in tracked.throws:
                if listed.preview and listed.is_stale and not listed.preview.note:
                    listed.preview.note = error.note
            return False
        self._first = self._first or [(key_of(tracked.subject), state) for state in before]
        watcher.note_changed(as_subject(result.object).owner for result in typical_of(results))
        return True


def _touched_groups() -> dict[SubjectKey | str, list[Tracked]]:
    """Return what a change has touched: each object or bone by itself, but a volley's together."""
    groups: dict[SubjectKey | str, list[Tracked]] = defaultdict(list)
    for key, tracked in watcher.tracked.items():
        if tracked.is_touched:
            if not tracked.is_known and exists(tracked.subject):
                tracked.read(in_full=False)
            groups[tracked.volleys[0] if tracked.volleys else key].append(tracked)
    return groups


def key_picked_throw(context: Context, overwrite: bool = False) -> None:
    """Replace the picked throw, or its whole volley, with the one that the panel describes."""
    if session.picked and session.is_in_volley:
        _key_volley(context, session.picked, overwrite)
    elif session.focus and session.picked:
        subject, args = session.focus.subject, session.args(context)
        with showing_progress(context) as progress:
            result = api.rethrow(
                subject.data,
                session.picked.stored.frame,
                progress=progress,
                previewed=session.focus.landing_for(args),
                **args.keywords(),
            )
        session.pick(result.release_frame)
        pending_edits.discard(context)
        watcher.note_changed([subject.owner])


def _key_volley(context: Context, picked: Listed, overwrite: bool) -> None:
    whole, options = picked.stored.whole_volley(), session.options(context)
    arguments = picked.volley_arguments(whole, session.args(context), options)
    was_active = selection.active(context) in whole.members
    with showing_progress(context) as progress:
        results = api.rethrow_volley(whole, overwrite=overwrite, progress=progress, **arguments)
    first = as_subject(results[0].object)
    is_renewed = first not in whole.members or bool(options.given.get("instances"))
    if is_renewed and was_active:
        selection.make_active(context, first.owner)  # the one that was may have been deleted
    session.turn_to_volley(context, results, shows_first=is_renewed)
    _form, next_options = modes.forms_of(scene_in(context), session.mode(context))
    volley_form.fill(next_options, options)  # the next goes on from these
    pending_edits.discard(context)


def _awaits_key(group: list[Tracked]) -> bool:
    frame = current_frame(scene_in(bpy.context))
    return any(t.is_read and exists(t.subject) and t.awaits_key(frame) for t in group)


def _is_due(tracked: Tracked) -> bool:
    """Tell whether update() would change any throw: those after the last guarded one count."""
    watcher.read(tracked)
    is_due = False
    for listed in tracked.throws:
        if not listed.is_guarded:
            tracked.confirm(listed)
        is_due = not listed.is_guarded and (is_due or listed.is_stale)
    return is_due and tracked.subject.owner.is_editable


def _stale_state(tracked: Tracked) -> bytes:
    """Return a fingerprint of what is keyed, together with what ought to be."""
    state = _keyed_state(tracked)
    for listed in tracked.throws:
        if listed.preview and (flight := listed.preview.flight):
            frames = [flight.release_frame, flight.apex_frame, flight.end_frame]
            state += _fingerprint(frames) + _fingerprint(flight.matrices(frames))
            state += _fingerprint(flight.poses.centres) if flight.poses else b""
    return state


def _keyed_state(tracked: Tracked) -> bytes:
    results = (listed.stored.result for listed in tracked.throws)
    return _fingerprint([(*result.velocity, result.land_frame) for result in results])


def _pose_state(subject: Subject) -> bytes:
    return _fingerprint(subject.data.matrix_basis)


def _fingerprint(numbers: object) -> bytes:
    return bytes((np.array(numbers, dtype=float).round(4) + 0.0).tobytes())


auto_update = AutoUpdate()
