"""A subject's stored throws, compared with its curves and constraints as they are now."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

from bpy.types import Object, Scene

from ...core.curves.journal import CurveEdit
from ...core.curves.key_lists import UNMOVED, KeyList, Retiming
from ...core.curves.keys import MERGE_GAP
from ..data import actions, versions
from ..data.animation import drivers_on
from ..data.channels import Channel, is_muted
from ..data.subjects import Subject
from ..data.unkeyed_moves import unkeyed_values
from ..data.world import key_scale
from . import additions, storage
from .record import Record
from .volley_tags import is_instancer

_RESULT_FRAMES = ("release_frame", "apex_frame", "land_frame", "end_frame")


class EditState(Enum):
    INTACT = auto()
    EDITED = auto()  # by hand, so it is not overwritten unasked
    DETACHED = auto()  # its keys are in an action that is no longer the active one
    UNCHECKED = auto()  # too early for the caller to change


@dataclass(frozen=True, eq=False)
class Entry:
    record: Record  # moved along, if the user moved its keys in time
    state: EditState
    as_stored: Record
    slid_by: float = 0.0


class _Curves(dict[Channel, KeyList]):
    """The curves with the throws checked so far taken out. Each is read when it is first needed."""

    def __missing__(self, channel: Channel) -> KeyList:
        self[channel] = channel.keys()
        return self[channel]


def read_history(subject: Subject, scene: Scene, since: float = -math.inf) -> list[Entry]:
    """Return the throws in the order written. Each is checked without the later ones' keys.

    Throws well before the frame `since` are not checked, so that adding one to many stays quick.
    """
    stored = storage.load(subject)
    if is_instancer(subject.owner):  # which has no keys
        return [Entry(record, EditState.INTACT, record) for record in stored]
    present = set(actions.active_throws(subject.owner))
    detector = _EditDetector(subject, key_scale(scene))
    entries: list[Entry] = []
    is_done = False
    for index, record in reversed(list(enumerate(stored))):
        if record.token not in present or is_done:
            state = EditState.UNCHECKED if record.token in present else EditState.DETACHED
            entries.append(Entry(record, state, record))
            continue
        entry = detector.check_latest(record)
        entries.append(replace(entry, record=_with_new_start(entry.record, subject, scene)))
        is_done = (
            entry.record is record
            and record.frame < since - MERGE_GAP
            and all(earlier.frame < record.frame for earlier in stored[:index])
        )
    return entries[::-1]


class _EditDetector:
    """Compares throws with the scene, from the last one to the first."""

    def __init__(self, subject: Subject, key_scale: float) -> None:
        self._subject, self._key_scale = subject, key_scale
        self._curves = _Curves()
        self._last_retiming = UNMOVED
        self._rigged_paths = cache(_rigged_constraint_paths)

    def check_latest(self, stored: Record) -> Entry:
        """Check the latest throw that is left, and take its keys out of the curves in memory."""
        record, retiming, is_stretched = stored, UNMOVED, False
        is_intact = self._has_its_keys(record)
        # The helper's keys are in another action, so either they or the subject's may stay behind.
        for holder in () if is_intact else (stored.helper, self._subject.owner):
            edits = {c: edit for c, edit in stored.edits.items() if c.subject.owner == holder}
            if edits and (found := self._find_retiming(edits)) != UNMOVED:
                record = replace(record, edits=record.edits | self._retimed(edits, found))
                retiming, is_stretched = found, is_stretched or found.scale != 1
        if record is not stored:
            self._last_retiming = retiming
            record = _on_other_frames(record, retiming, self._key_scale)
            is_intact = not is_stretched and self._has_its_keys(record)
        is_intact = is_intact and self._is_as_made(record)
        for channel, edit in record.edits.items():
            self._curves[channel] = edit.undone(self._curves[channel])
        if not is_intact:
            return Entry(record, EditState.EDITED, stored)
        return Entry(record, EditState.INTACT, stored, retiming.shift / self._key_scale)

    def _has_its_keys(self, record: Record) -> bool:
        end = record.result["end_frame"] * self._key_scale
        return all(
            edit.is_intact(self._curves[c], end if c.subject == self._subject else edit.end)
            for c, edit in record.edits.items()
        )

    def _find_retiming(self, edits: dict[Channel, CurveEdit]) -> Retiming:
        channel, longest = max(edits.items(), key=lambda item: len(item[1].own))
        guesses = UNMOVED, self._last_retiming, *longest.possible_retimings(self._curves[channel])
        fitting = (
            guess
            for guess in guesses
            if all(e.retimed(guess, False).lies_in(self._curves[c]) for c, e in edits.items())
        )
        return next(fitting, UNMOVED)

    def _retimed(
        self, edits: dict[Channel, CurveEdit], retiming: Retiming
    ) -> dict[Channel, CurveEdit]:
        def neighbours(guess: Retiming) -> int:
            return sum(edit.neighbours_in(self._curves[c], guess) for c, edit in edits.items())

        with_the_rest = neighbours(retiming) >= neighbours(UNMOVED)
        return {c: edit.retimed(retiming, with_the_rest) for c, edit in edits.items()}

    def _is_as_made(self, record: Record) -> bool:
        """Tell whether all but its keys is unchanged: the curves, constraints and helper."""
        start, end = (record.result[f"{at}_frame"] * self._key_scale for at in ("release", "end"))
        return not (
            record.is_broken
            or any(is_muted(c.fcurve()) or c.modifiers(start, end) for c in record.edits)
            or not all(self._is_constraint_as_made(record, c) for c in record.constraints)
            or not all(_is_layer_as_made(*layer) for layer in record.layers.items())
            or self._has_keys_over_the_flight(record, start, end)
        )

    def _is_constraint_as_made(self, record: Record, channel: Channel) -> bool:
        constraint = channel.subject.data.constraints.get(channel.constraint)
        path, edit = channel.path().removesuffix(".influence"), record.edits[channel]
        if (
            constraint is None
            or path in self._rigged_paths(channel.subject.owner)
            or (not record.shares_catch and self._curves[channel].before(edit.start))
        ):
            return False
        if not record.follows_helper_by(channel):
            return additions.is_catch_as_made(constraint, record.place, record.catch_inverse)
        return (
            additions.is_follow_as_made(constraint, record.follow)
            and not additions.is_altered(record.helper, record.constraints[-1].constraint)
            and additions.is_as_placed(record.helper, constraint.target, record.pose(0))
        )

    def _has_keys_over_the_flight(self, record: Record, start: float, end: float) -> bool:
        """Tell whether the user has since keyed what now plays on top of the helper's keys."""
        if record.follow != "ON_TOP":
            return False
        keyed = {c.property.split("_")[0] for c in record.edits if c.subject != self._subject}
        return any(
            not self._curves[channel].after(start).before(end).holds(rest)
            for channel, rest in record.idle.items()
            if channel.property.split("_")[0] in keyed
        )


def _is_layer_as_made(channel: Channel, digest: int) -> bool:
    constraint = channel.subject.data.constraints.get(channel.constraint)
    return constraint is not None and additions.layer_digest(constraint) == digest


def _rigged_constraint_paths(owner: Object) -> set[str]:
    """Return the constraints that have a driver, or keys on more than their influence."""
    paths = [curve.data_path for curve in versions.played_curves(owner.animation_data)]
    paths = [path for path in paths if not path.endswith(".influence")]
    paths += [driver.data_path for driver in drivers_on(owner)]
    return {path.rpartition(".")[0] for path in paths}


def _on_other_frames(record: Record, retiming: Retiming, key_scale: float) -> Record:
    moved = Retiming(retiming.scale, retiming.shift / key_scale)
    settings = dict(record.settings)
    if "land_frame" in settings:
        settings["land_frame"] = moved(settings["land_frame"])
    result = record.result | {name: moved(record.result[name]) for name in _RESULT_FRAMES}
    contacts = tuple(each._replace(frame=moved(each.frame)) for each in record.contacts)
    return replace(
        record, frame=moved(record.frame), settings=settings, result=result, contacts=contacts
    )


def _with_new_start(record: Record, subject: Subject, scene: Scene) -> Record:
    """Return the record with an unkeyed move before the release as its new resting pose.

    Without the throw's keys the move would have lasted, and the user sees the object there.
    """
    resting = [
        channel
        for channel, edit in record.edits.items()
        if edit.rest is not None and channel.subject == subject and channel.is_pose
    ]
    moved = unkeyed_values(resting, scene, record.frame, record.result["end_frame"])
    edits = {c: replace(record.edits[c], rest=value) for c, value in moved.items()}
    return replace(record, edits=record.edits | edits) if edits else record
