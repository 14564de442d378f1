"""Keep each control's offset in step with the releases and catches of everything in the scene."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

from bpy.types import Scene

from ....core.curves.hand_offsets import Push
from ....core.curves.keys import MERGE_GAP
from ....core.maths.float_vectors import ZERO
from ....core.settings.declarations import CATCHER_CONTROL, CONTROLS, SHORTEST_EASE, THROWER_CONTROL
from ...data.change import Change
from ...data.dependencies import closure
from ...data.subjects import Subject
from ...data.world import key_scale
from ...read.hands import holder_of
from ...store import storage
from ...store.history import read_history
from ...store.record import Record
from ...write.hands.hand_offset import HandOffset, offsets_in

MEASURED = 0.4  # frames in the hand from which its velocity is read


@dataclass(frozen=True, eq=False)
class Switch:
    """A release, or else an arrival or a hold. `role` is the setting that may ease its hand."""

    subject: Subject
    record: Record
    role: str

    @property
    def is_release(self) -> bool:
        return self.role == THROWER_CONTROL

    @property
    def frame(self) -> float:
        return float(self.record.result["release_frame" if self.is_release else "land_frame"])

    @property
    def in_hand(self) -> tuple[float, float]:
        """The frames over which it relies on the hand's motion."""
        frame = self.frame
        if self.is_release:
            return frame - MEASURED, frame
        return frame, frame if self.record.is_hold else frame + MEASURED

    def competes_with(self, other: "Switch") -> bool:
        starts, ends = zip(self.in_hand, other.in_hand, strict=True)
        return min(ends) - max(starts) > 2 * MERGE_GAP

    def is_pushed_by(self, control: Subject) -> bool:
        return self.role in self.record.pushes and self.record.controls.get(self.role) == control

    def hand(self, scale: float) -> Subject | None:
        if self.is_release:
            return holder_of(self.subject, self.frame * scale - 2 * MERGE_GAP)
        return self.record.place if isinstance(self.record.place, Subject) else None


def switches_of(subject: Subject, records: Iterable[Record]) -> Iterator[Switch]:
    for record in records:
        if not record.is_hold:
            yield from (Switch(subject, record, role) for role in CONTROLS)
        elif not record.settings.get("snap"):  # one that snaps finds the hand wherever it is
            yield Switch(subject, record, CATCHER_CONTROL)


class Offsets:
    """The offsets within one change, while the throws of at most one subject are being edited."""

    def __init__(self, change: Change, scene: Scene, edited: Subject | None = None) -> None:
        self._change, self._scene, self._edited = change, scene, edited
        self._opened: dict[Subject, HandOffset] = {}
        self._sources = cache(lambda hand: set(closure(hand)))

    def of(self, control: Subject) -> HandOffset:
        if control not in self._opened:
            self._opened[control] = HandOffset(self._change, control, self._scene)
        return self._opened[control]

    def switches(self, own: Iterable[Record]) -> list[Switch]:
        """Return those of the edited subject's records, with those of all other subjects."""
        return [*self._of_others, *(switches_of(self._edited, own) if self._edited else ())]

    @cached_property
    def _of_others(self) -> list[Switch]:
        scene = self._scene
        found: list[Switch] = []
        for other in (s for obj in scene.objects for s in storage.subjects_with_records(obj)):
            if other != self._edited and not storage.packed_on(other):
                records = storage.readable(other)
                if any(record.pushes for record in records):  # their keys may have been slid
                    records = [entry.record for entry in read_history(other, scene)]
                found += switches_of(other, records)
        return found

    def write(
        self, control: Subject, switches: Sequence[Switch], idle: Sequence[Switch] = ()
    ) -> bool:
        """Key the switches' pushes, but with no slope for the `idle`. Tell whether there is any."""
        scale, pushes = key_scale(self._scene), []
        for switch in (switch for switch in switches if switch.is_pushed_by(control)):
            span = max(switch.record.settings["ease"], SHORTEST_EASE)
            slope = ZERO if switch in idle else switch.record.pushes[switch.role]
            pushes.append(Push(switch.frame * scale, span * scale, slope, switch.is_release))
        # The other switches in that hand were solved for its motion without the offset.
        spared = [
            (switch.in_hand[0] * scale, switch.in_hand[1] * scale)
            for switch in switches
            if not switch.is_pushed_by(control)
            and any(abs(switch.frame * scale - p.frame) < p.span + scale for p in pushes)
            and self.moves(control, switch)
        ]
        self.of(control).write(pushes, spared)
        return bool(pushes)

    def moves(self, control: Subject, switch: Switch) -> bool:
        """Tell whether the control may move the switch's hand."""
        hand = switch.hand(key_scale(self._scene))
        return hand is not None and control in self._sources(hand)

    def leave_to_user(
        self, control: Subject, own: Iterable[Record], left: Sequence[Record]
    ) -> None:
        """Give the user the pushes of some records, and move the rest to a new offset."""
        switches = self.switches(own)
        theirs = [s for s in switches if any(s.record is record for record in left)]
        ours = [s for s in switches if s not in theirs and s.is_pushed_by(control)]
        if not self.of(control).empty:
            return
        if ours:
            self.write(control, switches, idle=ours)
        self._opened.pop(control).leave_to_user()
        if ours:
            self.write(control, switches, idle=theirs)


def tidy_offsets(change: Change, scene: Scene) -> None:
    """Take away what has outlived its prop or its control."""
    offsets = Offsets(change, scene)
    for empty, controls in offsets_in(change, scene):
        if not controls:
            change.on_commit(partial(change.delete, empty))
        for control in (c for c in controls if offsets.of(c).empty == empty):
            if not offsets.write(control, offsets.switches(())):
                offsets.of(control).remove()
