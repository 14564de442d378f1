"""Ease the hands in place of the thrown object: push each control until its hand keeps pace."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from bpy.types import Scene

from ....core.curves.hand_offsets import Push
from ....core.maths.rates import rate_after, rate_before
from ....core.maths.vectors import Array, length, triple
from ....core.notes import Note
from ....core.settings.declarations import SETTINGS, SHORTEST_EASE, THROWER_CONTROL
from ...data.change import Change
from ...data.dependencies import closure
from ...data.refusals import refusal
from ...data.subjects import Subject
from ...data.world import key_scale, read_world, shown_units
from ...read.sampling import Sampler
from ...store import storage
from ...store.record import Record
from ...write.hands.hand_offset import HandOffset
from ...write.preconditions import check_editable

_LAGS = "hand_lags"
_LAGS_TEXT = (
    '"{control}" cannot make the hand keep pace on frame {frame}, which leaves a jump of '
    "{speed:speed:1}; the arm may be at full stretch. Without the {label}, the object is eased "
    "instead."
)
_MOST_PUSHES = 8
_CLOSE = 0.005  # of the flight's speed
_NOTICED = 0.05


class HandEasing:
    """Keeps the controls' offsets in step with one subject's throws, while those are edited."""

    def __init__(self, change: Change, subject: Subject, scene: Scene) -> None:
        self._change, self._subject, self._scene = change, subject, scene
        self._offsets: dict[Subject, HandOffset] = {}

    def take_away(self, controls: Iterable[Subject]) -> None:
        """Let the controls move as the user keyed them, so that a throw can be solved."""
        for control in controls:
            if self._subject in closure(control):
                raise refusal("control_follows", control=control.name, name=self._subject.name)
            self._offset(control).write([])

    def matched(self, record: Record, others: Sequence[Record]) -> Record:
        """Return a new throw with the pushes that it needs, which the offsets now have."""
        for role, control in record.controls.items():
            record = self._matched_at(role, control, record, others)
        return record

    def _matched_at(
        self, role: str, control: Subject, record: Record, others: Sequence[Record]
    ) -> Record:
        """A hand follows its control about one to one, so each push adds what is still lacking."""
        scene, slope = self._scene, np.zeros(3)
        frame_time = read_world(scene, record.frame).clock.frame_time / key_scale(scene)
        tried: list[tuple[float, Record]] = []
        for _ in range(_MOST_PUSHES):
            record = replace(record, pushes=record.pushes | {role: triple(slope)})
            self._write(control, [*others, record])
            with Sampler(scene, may_step_scene=False) as sampler:
                lag = _lag(self._subject, sampler, record, role)
            if tried and length(lag) > 0.9 * tried[-1][0]:
                break
            tried.append((length(lag), record))
            if length(lag) <= _CLOSE * _speed(record, role):
                return record
            slope = slope + lag * frame_time
        least, record = tried[-1]
        frame = round(_frame(record, role), 2)
        figures = {"control": control.name, "label": SETTINGS[role].label, "frame": frame}
        if len(tried) == 1 and abs(length(lag) - least) < 0.01 * least:
            raise refusal("idle_control", name=self._subject.name, **figures)
        self._write(control, [*others, record])
        if least <= _NOTICED * _speed(record, role):
            return record
        note = Note(_LAGS, _LAGS_TEXT, None, speed=least, **figures).in_units(shown_units(scene))
        return replace(record, notes=[*record.notes, note])

    def settle(self, old: Iterable[Record], kept: Sequence[Record], is_final: bool) -> None:
        """Leave only the pushes of the kept throws, on the controls that the old ones had too."""
        for control in {c for record in old for c in record.controls.values()} | {*self._offsets}:
            if not self._write(control, kept) and is_final:
                self._offset(control).remove()

    def leave_to_user(self, records: Iterable[Record]) -> None:
        for control in {c for record in records for c in record.controls.values()}:
            self._offset(control).leave_to_user()

    def _offset(self, control: Subject) -> HandOffset:
        if control not in self._offsets:
            check_editable(control)
            self._offsets[control] = HandOffset(self._change, control, self._scene)
        return self._offsets[control]

    def _write(self, control: Subject, own: Sequence[Record]) -> list[Push]:
        pushes = list(self._pushes(control, [*self._of_other_subjects, *own]))
        self._offset(control).write(pushes)
        return pushes

    @cached_property
    def _of_other_subjects(self) -> list[Record]:
        thrown = (s for obj in self._scene.objects for s in storage.subjects_with_records(obj))
        others = (s for s in thrown if s != self._subject and not storage.packed_on(s))
        return [record for other in others for record in storage.readable(other)]

    def _pushes(self, control: Subject, records: Sequence[Record]) -> Iterator[Push]:
        scale = key_scale(self._scene)
        for record in records:
            for role, slope in record.pushes.items():
                if record.controls.get(role) == control:
                    span = max(record.settings["ease"], SHORTEST_EASE)
                    yield Push(_frame(record, role) * scale, span * scale, slope)


def hands_keep_pace(subject: Subject, sampler: Sampler, record: Record, until: float) -> bool:
    """Tell whether the eased hands still have the flight's velocity, if they ever had.

    `until` is the frame on which something else takes the subject.
    """
    return any(note.kind == _LAGS for note in record.notes) or all(
        length(_lag(subject, sampler, record, role)) <= 1.2 * _NOTICED * _speed(record, role)
        for role in record.controls
        if _frame(record, role) + 1 < until
    )


def _frame(record: Record, role: str) -> float:
    return float(record.result["release_frame" if role == THROWER_CONTROL else "land_frame"])


def _velocity(record: Record, role: str) -> Array:
    return np.array(record.result["velocity" if role == THROWER_CONTROL else "impact_velocity"])


def _speed(record: Record, role: str) -> float:
    return max(length(_velocity(record, role)), 0.1)


def _lag(subject: Subject, sampler: Sampler, record: Record, role: str) -> Array:
    """Return the velocity that the subject lacks in the hand, beside the flight."""
    rate = rate_before if role == THROWER_CONTROL else rate_after
    change = rate(sampler.track(subject), _frame(record, role))[:3] @ [*record.pivot, 1.0]
    frame_time = read_world(sampler.scene, record.frame).clock.frame_time
    return _velocity(record, role) - change / frame_time
