"""What the user has built on a throw, carried from its undoing to the throw that takes its place.

Keys set after the landing are out of the curves in between. They were set where the object lay,
and would pull its release toward them, or pass for animation in the hand to return to.
"""

from collections.abc import Container, Set
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bpy.types import Object

from ...core.curves.key_lists import KeyList, Retiming
from ...core.curves.keys import MERGE_GAP, Interpolation, Key
from ...core.curves.later_keys import LaterKeys
from ..data.change import Change
from ..data.channels import Channel
from ..data.subjects import Subject
from ..store.record import Record


class OldConstraint(NamedTuple):
    channel: Channel  # its influence
    successors: Set[str]  # the user's constraints that came after it in the stack


@dataclass
class Carryover:
    later_keys: dict[Channel, LaterKeys] = field(default_factory=dict)
    # Where the user has since keyed a channel before the release: a key that holds its old value.
    lead_ins: dict[Channel, Key] = field(default_factory=dict)
    release: float = 0.0  # the curve frame on which the old throw began
    follow: OldConstraint | None = None
    catch: OldConstraint | None = None
    after_layers: Set[str] = frozenset()  # the user's constraints that came after those
    helper: Object | None = None
    needs_helper: bool = False  # something of the user's points to it
    was_direct: bool = False  # the keys were set after a flight on the subject's own channels

    def added_keys(self) -> dict[Channel, KeyList]:
        return {channel: later.added for channel, later in self.later_keys.items() if later.added}

    def lead_up_to(
        self, change: Change, subject: Subject, release: float, taken: Container[Channel] = ()
    ) -> None:
        """Put in the keys that bear on the new release, but on channels that others have taken."""
        lead_ins, self.lead_ins = self.lead_ins, {}
        for channel, key in lead_ins.items():
            lead_in = KeyList.of([key]).retimed(Retiming(shift=release - self.release))
            keys = channel.keys()
            if channel not in taken and len(keys.before(lead_in[0].frame)) == len(keys):
                change.set_keys(channel, keys + lead_in)
                self.lead_ins[channel] = lead_in[0]
        # If the release has moved later, some keys that came after the flight now come before it.
        for channel, keys in self.added_keys().items():
            if channel.subject == subject and channel.exists() and (early := keys.before(release)):
                change.set_keys(channel, early.merged(channel.keys()))
                left = keys[len(early) :]
                self.later_keys[channel] = replace(self.later_keys[channel], added=left)

    def set_aside(
        self, record: Record, channel: Channel, keys: KeyList, key_scale: float
    ) -> KeyList:
        """Return the keys to solve the throw again from, and keep the ones set after it."""
        edit, release = record.edits.get(channel), record.frame * key_scale
        if edit is None:
            # A key on a hold's own frame ends the motion before it.
            slack = 0.0 if record.is_hold else 2 * MERGE_GAP
            later = keys.after(record.result["end_frame"] * key_scale - slack)
            # Beside a helper, keys that only hold the grip do no harm where they are.
            rest, earlier = record.idle[channel], keys[: len(keys) - len(later)]
            is_new = not later.holds(rest) if record.helper else bool(later)
            if not is_new or not earlier.after(release).holds(rest):
                return keys
            self.later_keys[channel] = LaterKeys(later)
            return earlier

        plain, self.later_keys[channel] = LaterKeys.split_off(edit, keys)
        if channel.subject.owner == record.helper:
            flown = record.edits.get(Channel(channel.subject, "location"))  # a hold has none
            lag = release - (flown.start if flown else edit.end)
            self.later_keys[channel] = self.later_keys[channel].shifted(round(lag, 3))
        elif (
            plain and edit.rest is not None and channel.is_pose and edit.start < release + MERGE_GAP
        ):
            first = next(iter(keys[keys.span(edit.start, edit.start)]), edit.own[0])
            held = first._replace(value=edit.rest, interpolation=Interpolation.CONSTANT)
            self.lead_ins[channel] = held
        return plain
