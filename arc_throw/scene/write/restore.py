"""Take stored throws out of the scene, or look at a subject as it would be without them."""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import ID, Object, Scene

from ...core.curves.key_lists import NO_KEYS, KeyList
from ...core.curves.keys import Key
from ...core.maths import rotation_modes
from ..data import actions, versions
from ..data.blender_types import not_none
from ..data.change import Change
from ..data.channels import Channel, vector_channels
from ..data.subjects import Subject
from ..data.world import key_scale, scene_of
from ..store import additions, storage
from ..store.history import Entry, State
from ..store.record import Record
from . import constraints, helpers
from .carryover import Carryover, OldConstraint


class Undoer:
    """Takes back a subject's throws, which must go from the last one to the first."""

    def __init__(self, change: Change, subject: Subject, history: Sequence[Entry], scene: Scene):
        self._change, self._subject, self._key_scale = change, subject, key_scale(scene)
        self._added = {c.constraint for entry in history for c in entry.record.constraints}

    def remove(self, entry: Entry) -> None:
        """Give back what the throw replaced, for good."""
        record = self._without_helper_if_needed(entry.record, is_final=True)
        self._undo(record, entry.state is State.DETACHED, None)

    def lift(self, entry: Entry) -> Carryover:
        """Give back what the throw replaced, so that another can be made from the same start."""
        record = self._without_helper_if_needed(entry.record, is_final=False)
        carryover = self.lift_record(record)
        if helper := record.helper:
            carryover.helper = helper
            users = helpers.users_of(self._change, helper) - {self._subject.owner}
            carryover.needs_helper = bool(users or _has_users_curves(record))
        return carryover

    def lift_record(self, record: Record) -> Carryover:
        is_on_helper = any(map(record.follows_helper_by, record.constraints))
        carryover = Carryover(
            release=record.frame * self._key_scale,
            was_direct=not is_on_helper or record.follow == "UNTIL_KEYS",
        )
        for channel in record.constraints:
            names = channel.subject.data.constraints.keys()
            later = names[names.index(channel.constraint) :] if channel.exists() else []
            old = OldConstraint(channel, set(later) - self._added)
            if record.follows_helper_by(channel):
                carryover.follow = old
            else:
                carryover.catch = old
        self._undo(record, False, carryover)
        return carryover

    def _undo(self, record: Record, is_detached: bool, carryover: Carryover | None) -> None:
        change, subject = self._change, self._subject
        detached = subject if is_detached else None
        rests = record.idle | {channel: edit.rest for channel, edit in record.edits.items()}
        for channel, rest in rests.items():
            if channel.subject == detached:
                is_bare = channel in record.edits
            else:
                is_bare = self._undo_curve(record, channel, carryover)
            if is_bare and rest is not None and channel.exists():
                change.set_value(channel, rest)
        if record.rotation_mode != subject.data.rotation_mode:
            _convert_rest_rotation(change, subject, record)
        for channel in reversed(record.constraints):
            for keyed in _curves_beside(channel) if channel.subject != detached else ():
                change.set_keys(keyed, NO_KEYS)
            if channel.exists():
                constraints.remove_constraint(change, channel.subject, channel.constraint)
        if record.helper:
            helpers.retire(change, record.helper)
        disown(change, subject, record)

    def _undo_curve(self, record: Record, channel: Channel, carryover: Carryover | None) -> bool:
        """Return whether that took the last of its keys."""
        edit, release = record.edits.get(channel), record.frame * self._key_scale
        if edit is None and not (carryover and channel.fcurve()):
            return False
        is_modified = bool(channel.modifiers(release))
        # Keys on an earlier throw's constraint are for that throw to carry over.
        is_anothers = channel.constraint in self._added and channel not in record.constraints
        if carryover and not is_modified and not is_anothers:
            keys = carryover.set_aside(record, channel, self._key_scale)
            if edit is None and channel not in carryover.sequels:
                return False
        elif edit:
            keys = edit.undone(channel.keys())
        else:
            return False
        if (
            edit
            and is_modified
            and not keys
            and channel.is_pose
            and channel.subject == self._subject
        ):
            # The user's modifier needs a curve to be on.
            keys = KeyList.of([Key.level(release, edit.rest or 0.0)])
        self._change.set_keys(channel, keys)
        return not keys

    def _without_helper_if_needed(self, record: Record, is_final: bool) -> Record:
        """Leave the helper as it is, with its keys, if it must go on serving someone else."""
        change, subject, helper = self._change, self._subject, record.helper
        if helper is None:
            return record
        users = helpers.users_of(change, helper)
        duplicates = [s for s in _subjects_in(users) if s != subject and storage.names(s, helper)]
        users -= {subject.owner, actions.active_action(subject.owner)}
        users -= {b for s in duplicates for b in (s.owner, actions.active_action(s.owner))}
        if duplicates and (not users or storage.is_duplicate_among(subject, duplicates)):
            return _own_part(record, subject, subject)
        for duplicate in duplicates:
            _hand_out_copy(change, duplicate, helper)
        catch = record.constraints[-1].constraint if record.constraints else ""
        if is_final or additions.is_rigged(helper, catch):
            has_constraints = any(constraint.name != catch for constraint in helper.constraints)
            if users or has_constraints or _has_users_curves(record):
                helpers.leave_to_user(change, helper)
            else:
                helpers.retire(change, helper)
            return _own_part(record, subject, subject)
        return record


def disown(change: Change, subject: Subject, record: Record) -> None:
    tokens = actions.throws_in(actions.active_action(subject.owner))
    if record.token in tokens:
        change.set_throws(subject.owner, [token for token in tokens if token != record.token])


def _curves_beside(influence: Channel) -> list[Channel]:
    """Return every keyed channel of a constraint, its influence included."""
    prefix = influence.path().removesuffix(influence.property)
    return [
        replace(influence, property=curve.data_path.removeprefix(prefix), index=curve.array_index)
        for curve in versions.played_curves(influence.subject.owner.animation_data)
        if curve.data_path.startswith(prefix)
    ]


def _subjects_in(blocks: Set[ID]) -> list[Subject]:
    objects = (block for block in blocks if isinstance(block, Object) and block.users)
    return [subject for obj in objects for subject in storage.subjects_with_records(obj)]


def _hand_out_copy(change: Change, duplicate: Subject, helper: Object) -> None:
    """Give a duplicate of the thrown object a helper of its own, which plays the same."""
    copies = helpers.copy_family(change, helper)
    storage.repoint(change, duplicate, helper, copies[helper])
    for constraint in duplicate.data.constraints:
        if (target := getattr(constraint, "target", None)) in copies:
            change.set_attribute(constraint, "target", copies[target])


def _has_users_curves(record: Record) -> bool:
    """Tell whether the helper has keys other than the flight's."""
    edits = {c: edit for c, edit in record.edits.items() if c.subject.owner == record.helper}
    curves = versions.played_curves(not_none(record.helper).animation_data)
    return len(curves) > len(edits) or any(edit.undone(c.keys()) for c, edit in edits.items())


def _convert_rest_rotation(change: Change, subject: Subject, record: Record) -> None:
    """Blender converted whatever pose was showing when the user changed the rotation mode."""
    edits = record.edits.items()
    rests = [e.rest for c, e in edits if c.subject == subject and c.property.startswith("rotation")]
    channels = vector_channels(subject, subject.rotation_property)
    is_whole = len(rests) == (4 if record.rotation_mode in ("QUATERNION", "AXIS_ANGLE") else 3)
    if is_whole and None not in rests and not any(channel.curve().keys for channel in channels):
        rotation = rotation_modes.to_quaternions(record.rotation_mode, np.array(rests))
        near = np.array([channel.value() for channel in channels])
        values = rotation_modes.nearest_values(subject.data.rotation_mode, rotation, near)
        for channel, value in zip(channels, values.tolist(), strict=True):
            change.set_value(channel, value)


def _own_part(record: Record, subject: Subject, onto: Subject) -> Record:
    """Return what the throw did to the subject itself, as if done to `onto`."""
    moved = {c: replace(c, subject=onto) for c in (*record.edits, *record.idle)}
    return replace(
        record,
        edits={moved[c]: edit for c, edit in record.edits.items() if c.subject == subject},
        constraints=[moved[c] for c in record.constraints if c.subject == subject],
        idle={moved[channel]: rest for channel, rest in record.idle.items()},
        helper=None,
        is_broken=record.is_broken or record.helper is not None,
    )


@contextmanager
def without(
    subject: Subject, entries: Sequence[Entry], release: float | None
) -> Iterator[tuple[Subject, Carryover]]:
    """Yield a stand-in that moves as the subject would without these, its latest, throws.

    With it comes what the first of them would carry over to a throw in its place, from `release`.
    """
    entries = [entry for entry in entries if entry.state is not State.DETACHED]
    if not entries:
        yield subject, Carryover()
        return
    twin = Subject(not_none(subject.owner.copy()), subject.bone)
    try:
        with Change() as change:
            undoer = Undoer(change, twin, entries, scene_of(subject))
            for entry in reversed(entries):
                carryover = undoer.lift_record(_own_part(entry.record, subject, twin))
            if release is not None:
                carryover.lead_up_to(change, twin, release * key_scale(scene_of(subject)))
        yield twin, carryover
    finally:
        action = actions.active_action(twin.owner)
        bpy.data.objects.remove(twin.owner)
        if action and not action.users:
            bpy.data.actions.remove(action)
