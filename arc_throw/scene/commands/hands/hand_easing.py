"""Ease the hands in place of the thrown object: push each control until its hand keeps pace."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Scene

from ....core.curves.keys import MERGE_GAP
from ....core.maths.rates import rate_after, rate_before
from ....core.maths.vectors import Array, Triple, length, triple
from ....core.notes import Note
from ....core.settings.declarations import SETTINGS
from ...data.change import Change
from ...data.dependencies import closure, is_inert
from ...data.refusals import refusal
from ...data.subjects import Place, Subject
from ...data.world import key_scale, read_world, shown_units
from ...read.sampling import Sampler
from ...store.record import Record
from ...write.checks.preconditions import check_editable
from ...write.hands.hand_offset import has_offset
from .offsets import MEASURED, Offsets, Switch, switches_of

_LAGS = "hand_lags"
_STRETCHED = (
    '"{control}" cannot make the hand keep pace on frame {frame}, which leaves a jump of '
    "{speed:speed:1}; the arm may be at full stretch. Without the {label}, the object is eased "
    "instead."
)
_CROWDED = (
    'The hand that "{control}" moves has another release or catch on frame {frame}, which leaves '
    "a jump of {speed:speed:1}; put a frame or more between the two."
)
_MOST_PUSHES = 8
_STEP = 1 / 16  # frames; a push may have only half a frame beside another switch
_CLOSE = 0.005  # of the flight's speed
_NOTICED = 0.05


class HandEasing:
    """Keeps the controls' offsets in step with one subject's throws, while those are edited."""

    def __init__(self, change: Change, subject: Subject, scene: Scene) -> None:
        self._subject, self._scene = subject, scene
        self._offsets = Offsets(change, scene, subject)
        self._taken_away: set[Subject] = set()

    def take_away(self, place: Place, controls: Sequence[Subject] = ()) -> None:
        """Let the hands move as the user keyed them, so that a throw or a hold can be made."""
        for control in controls:
            check_editable(control)
            if self._subject in closure(control):
                raise refusal("control_follows", control=control.name, name=self._subject.name)
            if muted := self._offsets.of(control).muted():
                raise refusal("offset_muted", constraint=muted, control=control.name)
        ends = (e for e in (self._subject, place) if isinstance(e, Subject) and not is_inert(e))
        found = filter(has_offset, closure(*ends))
        # A duplicate of the rig may share the original's, which is not its own to change.
        for control in {*controls, *(c for c in found if self._offsets.of(c).empty)}:
            self._offsets.write(control, [])
            self._taken_away.add(control)

    def matched(
        self, record: Record, earlier: Sequence[Record], old: Mapping[str, Triple]
    ) -> Record:
        """Return a new throw with the pushes that it needs. The `old` ones are tried first."""
        for role in record.controls:
            record = self._matched_at(Switch(self._subject, record, role), earlier, old.get(role))
        return record

    def _matched_at(self, switch: Switch, earlier: Sequence[Record], old: Triple | None) -> Record:
        scene, offsets, role = self._scene, self._offsets, switch.role
        control, speed = switch.record.controls[role], _speed(switch)
        others = offsets.switches(earlier)
        rivals = [s for s in others if s.competes_with(switch) and offsets.moves(control, s)]
        taken = _taken_just_now(switch, earlier)

        def pushed(slope: Array | Triple) -> Record:
            return replace(switch.record, pushes=switch.record.pushes | {role: triple(slope)})

        def lag_with(slope: Array | Triple, is_alone: bool = True) -> Array:
            heeded = [s for s in others if not (is_alone and s in rivals)]
            offsets.write(control, [*heeded, *switches_of(self._subject, [pushed(slope)])])
            with Sampler(scene, may_step_scene=False) as sampler:
                return _lag(
                    switch, sampler, taken if taken and (is_alone or taken.is_hold) else None
                )

        frame = round(switch.frame, 2)
        figures = {"control": control.name, "label": SETTINGS[role].label, "frame": frame}
        frame_time = read_world(scene, switch.record.frame).clock.frame_time / key_scale(scene)
        if old and (least := length(lag_with(old))) <= _CLOSE * speed:
            slope = np.array(old)
        elif found := _best_slope(lag_with, frame_time, _CLOSE * speed):
            slope, least = found
        else:
            raise refusal("idle_control", name=self._subject.name, **figures)
        text = _STRETCHED
        if least <= _NOTICED * speed and (rivals or taken):
            text, least = _CROWDED, length(lag_with(slope, is_alone=False))
        record = pushed(slope)
        if least <= _NOTICED * speed:
            return record
        note = Note(_LAGS, text, None, speed=least, **figures).in_units(shown_units(scene))
        return replace(record, notes=[*record.notes, note])

    def settle(self, old: Iterable[Record], kept: Sequence[Record]) -> None:
        """Key the kept throws' pushes, on the old ones' controls and on those taken away."""
        offsets = self._offsets
        for control in (controls := {c for record in old for c in record.controls.values()}):
            check_editable(control)
        for control in controls | self._taken_away:
            if not offsets.write(control, offsets.switches(kept)):
                offsets.of(control).remove()

    def leave_to_user(self, records: Sequence[Record], forgotten: Sequence[Record]) -> None:
        for control in {c for record in forgotten for c in record.controls.values()}:
            self._offsets.leave_to_user(control, records, forgotten)


def _best_slope(
    lag_with: Callable[[Array], Array], frame_time: float, close: float
) -> tuple[Array, float] | None:
    """Return the slope and the lag that it leaves, or None if the hand does not answer at all.

    A hand follows its control about one to one, so each push adds what is still lacking.
    """
    slope = np.zeros(3)
    tried: list[tuple[Array, float]] = []
    for _ in range(_MOST_PUSHES):
        lag = lag_with(slope)
        if tried and length(lag) > 0.9 * tried[-1][1]:
            is_idle = len(tried) == 1 and abs(length(lag) - tried[0][1]) < 0.01 * tried[0][1]
            return None if is_idle else tried[-1]
        tried.append((slope, length(lag)))
        if length(lag) <= close:
            break
        slope = slope + lag * frame_time
    return tried[-1]


def hands_keep_pace(
    subject: Subject, sampler: Sampler, record: Record, earlier: Sequence[Record], until: float
) -> bool:
    """Tell whether the eased hands still have the flight's velocity, if they ever had.

    `until` is the frame on which something else takes the subject.
    """
    return any(note.kind == _LAGS for note in record.notes) or all(
        length(_lag(s, sampler, _taken_just_now(s, earlier))) <= 1.2 * _NOTICED * _speed(s)
        for s in (Switch(subject, record, role) for role in record.controls)
        if s.frame + 1 < until
    )


def _taken_just_now(switch: Switch, earlier: Sequence[Record]) -> Record | None:
    """Return the hold or the catch that comes too close before a release to measure between."""
    if not (switch.is_release and earlier):
        return None
    last = earlier[-1]
    is_in_hand = isinstance(last.place, Subject) and (last.is_hold or last.ending.follows_target)
    is_close = -2 * MERGE_GAP < switch.frame - last.result["land_frame"] < MEASURED
    return last if is_in_hand and is_close else None


def _velocity(switch: Switch) -> Array:
    return np.array(switch.record.result["velocity" if switch.is_release else "impact_velocity"])


def _speed(switch: Switch) -> float:
    return max(length(_velocity(switch)), 0.1)


def _lag(switch: Switch, sampler: Sampler, taken: Record | None) -> Array:
    """Return the velocity that the subject lacks in the hand, beside the flight.

    If it was only just `taken`, that hand's own motion stands in for the subject's.
    """
    record, frame, point = switch.record, switch.frame, np.array([*switch.record.pivot, 1.0])
    if taken and isinstance(taken.place, Subject):
        track = sampler.track(taken.place)
        point = np.linalg.pinv(track(frame)) @ record.pose(0) @ point
    else:
        track = sampler.track(switch.subject)
    change = (rate_before if switch.is_release else rate_after)(track, frame, _STEP)[:3] @ point
    return np.asarray(
        _velocity(switch) - change / read_world(sampler.scene, record.frame).clock.frame_time
    )
