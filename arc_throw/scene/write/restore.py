"""Take stored throws out of the scene, or look at a subject as it would be without them."""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import ID, Object, Scene

from ...core.curves.journal import CurveEdit
from ...core.curves.key_lists import NO_KEYS, KeyList
from ...core.curves.keys import MERGE_GAP, Key
from ...core.maths import rotation_modes
from ..data import actions, versions
from ..data.animation import plays_only_keys
from ..data.blender_types import not_none
from ..data.change import Change
from ..data.channels import Channel, vector_channels
from ..data.subjects import Subject
from ..data.world import key_scale, scene_of
from ..read.hands import holder_of
from ..store import additions, storage
from ..store.history import EditState, Entry
from ..store.record import Record
from . import constraints, helpers, layers
from .carryover import Carryover, OldConstraint


class Restorer:
    """Takes back a subject's throws, which must go from the last one to the first."""

    def __init__(self, change: Change, subject: Subject, history: Sequence[Entry], scene: Scene):
        self._change, self._subject, self._key_scale = change, subject, key_scale(scene)
        self._added = {c.constraint for entry in history for c in entry.record.added}
        # A shared one stays the user's once the throw that added it is forgotten.
        owners = (entry.record for entry in history if not entry.record.shares_catch)
        self._owned = {c.constraint for record in owners for c in record.added}

    def remove(self, entry: Entry) -> None:
        """Give back what the throw replaced, for good."""
        record = self._without_helper_if_needed(entry.record, is_final=True)
        layers.retire(self._change, self._subject, record)
        self._undo(record, entry.state is EditState.DETACHED, None)

    def take_out(self, entry: Entry) -> Carryover:
        """Give back what the throw replaced, so that another can be made from the same start."""
        record = self._without_helper_if_needed(entry.record, is_final=False)
        layers.retire(self._change, self._subject, record)
        carryover = self.take_out_keys(record)
        if helper := record.helper:
            carryover.helper = helper
            users = helpers.users_of(self._change, helper, self._subject)
            carryover.needs_helper = bool(users or _has_users_curves(record))
        return carryover

    def take_out_keys(self, record: Record) -> Carryover:
        """Undo its keys and constraints, and return what the user had built on them."""
        carryover = Carryover(
            release=record.frame * self._key_scale,
            was_direct=not record.follows_helper or record.follow == "UNTIL_KEYS",
        )
        for channel in record.constraints:
            names = channel.subject.data.constraints.keys()
            later = names[names.index(channel.constraint) :] if channel.exists() else []
            old = OldConstraint(channel, set(later[1:]) - self._owned)
            if record.follows_helper_by(channel):
                carryover.follow = old
            else:
                carryover.catch = old
        names = self._subject.data.constraints.keys()
        positions = (names.index(c.constraint) for c in record.layers if c.exists())
        carryover.after_layers = set(names[min(positions, default=len(names)) :]) - self._owned
        leaves_grip = self._leaves_grip(record)
        self._undo(record, False, carryover)
        if leaves_grip:  # a key in the hand is a new grip, and the release follows it
            carryover.lead_ins.clear()
        return carryover

    def _leaves_grip(self, record: Record) -> bool:
        """Tell whether it is thrown from a hand. A parent may only group it, unless it says so."""
        if record.is_hold:
            return False
        holder = holder_of(self._subject, record.frame * self._key_scale - 2 * MERGE_GAP)
        return holder not in (None, self._subject.parent) or record.settings.get("grip") == "SAME"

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
        for channel in reversed([*record.layers] if record.shares_catch else record.added):
            for keyed in _curves_beside(channel) if channel.subject != detached else ():
                change.set_keys(keyed, NO_KEYS)
            if channel.exists():
                if record.is_broken:
                    helpers.delete_orphan(change, subject.owner, channel)
                constraints.remove_constraint(change, channel.subject, channel.constraint)
        if record.helper:
            helpers.retire(change, record.helper)
        _drop_token(change, subject, record)

    def _undo_curve(self, record: Record, channel: Channel, carryover: Carryover | None) -> bool:
        """Return whether that took the last of its keys."""
        edit, release = record.edits.get(channel), record.frame * self._key_scale
        if edit is None and not (carryover and channel.fcurve()):
            return False
        is_modified = bool(channel.modifiers(release))
        # Keys on an earlier throw's constraint are for that throw to carry over.
        is_anothers = channel.constraint in self._added and channel not in record.added
        old = channel.keys()
        if carryover and not is_modified and not is_anothers:
            keys = carryover.set_aside(record, channel, old, self._key_scale)
            if edit is None and channel not in carryover.later_keys:
                return False
        elif edit:
            keys = edit.undone(old)
        else:
            return False
        if edit and channel.is_pose and channel.subject == self._subject:
            if is_modified and not keys:
                # The user's modifier needs a curve to be on.
                keys = KeyList.of([Key.level(release, edit.rest or 0.0)])
            elif not carryover and self._was_held(record):
                keys = _keeping_grip(keys, edit, release)
        self._change.set_keys(channel, keys, old)
        return not keys

    def _was_held(self, record: Record) -> bool:
        """Tell whether it left a parent or a constraint, which takes it back without the throw."""
        constraints = {channel.constraint for channel in record.edits} - {""}
        return record.follows_helper or not constraints <= self._added

    def _without_helper_if_needed(self, record: Record, is_final: bool) -> Record:
        """Return the record without its helper's part, if that must go on serving someone else."""
        change, subject, helper = self._change, self._subject, record.helper
        if helper is None:
            return record
        users = helpers.users_of(change, helper, subject) - {actions.active_action(subject.owner)}
        duplicates = _others_with(helper, users, subject)
        users -= {b for s in duplicates for b in (s.owner, actions.active_action(s.owner))}
        if duplicates and (not users or storage.is_duplicate_among(subject, duplicates)):
            return _own_part(record, subject, subject)
        for duplicate in duplicates:
            _hand_out_copy(change, duplicate, helper)
        catch = record.constraints[-1].constraint if record.constraints else ""
        if is_final or additions.is_altered(helper, catch):
            has_constraints = any(constraint.name != catch for constraint in helper.constraints)
            if users or has_constraints or not plays_only_keys(helper) or _has_users_curves(record):
                helpers.leave_to_user(change, helper)
            else:
                helpers.retire(change, helper)
            return _own_part(record, subject, subject)
        return record


def forget(change: Change, subject: Subject, record: Record) -> None:
    """Leave the keys to the user, with a helper that no duplicate's update will change."""
    _drop_token(change, subject, record)
    helper = record.helper
    if helper and _others_with(helper, helpers.users_of(change, helper, subject), subject):
        _hand_out_copy(change, subject, helper)


def _drop_token(change: Change, subject: Subject, record: Record) -> None:
    tokens = actions.active_throws(subject.owner)
    if record.token in tokens:
        change.set_throws(subject.owner, [token for token in tokens if token != record.token])


def _keeping_grip(keys: KeyList, edit: CurveEdit, release: float) -> KeyList:
    """Return the keys with the grip held until those that were set where it landed."""
    earlier = keys.before(edit.end)
    held = earlier[-1].value if earlier else edit.rest
    if held is None or keys[len(earlier) :][:1].holds(held):
        return keys
    return keys.merged(KeyList.of([Key.step(release, held)]))


def _curves_beside(influence: Channel) -> list[Channel]:
    """Return every keyed channel of a constraint, its influence included."""
    prefix = influence.path().removesuffix(influence.property)
    return [
        replace(influence, property=curve.data_path.removeprefix(prefix), index=curve.array_index)
        for curve in versions.played_curves(influence.subject.owner.animation_data)
        if curve.data_path.startswith(prefix)
    ]


def _others_with(helper: Object, users: Set[ID], subject: Subject) -> list[Subject]:
    """Return the subject's duplicates, or its original: those with a throw on the same helper."""
    objects = (user for user in users if isinstance(user, Object) and user.users)
    others = (s for obj in objects for s in storage.subjects_with_records(obj) if s != subject)
    return [s for s in others if any(record.helper == helper for record in storage.readable(s))]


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
    if is_whole and None not in rests and not any(channel.keys() for channel in channels):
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
        layers={moved[channel]: digest for channel, digest in record.layers.items()},
        idle={moved[channel]: rest for channel, rest in record.idle.items()},
        helper=None,
        is_broken=record.is_broken or record.helper is not None,
    )


@contextmanager
def stand_in(
    subject: Subject, entries: Sequence[Entry], release: float | None
) -> Iterator[tuple[Subject, Carryover]]:
    """Yield a stand-in that moves as the subject would without these, its latest, throws.

    With it comes what the first of them would carry over to a throw in its place, from `release`.
    """
    entries = [entry for entry in entries if entry.state is not EditState.DETACHED]
    if not entries:
        yield subject, Carryover()
        return
    twin = Subject(not_none(subject.owner.copy()), subject.bone)
    try:
        with Change() as change:
            restorer = Restorer(change, twin, entries, scene_of(subject))
            for entry in reversed(entries):
                carryover = restorer.take_out_keys(_own_part(entry.record, subject, twin))
            if release is not None:
                carryover.lead_up_to(change, twin, release * key_scale(scene_of(subject)))
        yield twin, carryover
    finally:
        action = actions.active_action(twin.owner)
        bpy.data.objects.remove(twin.owner)
        if action and not action.users:
            bpy.data.actions.remove(action)
