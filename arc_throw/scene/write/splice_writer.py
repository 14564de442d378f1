"""Set one throw's keys into the curves that are there, and keep a journal of all that changed."""

import math
from collections.abc import Set
from dataclasses import replace

import numpy as np

from ...core.curves.journal import CurveEdit
from ...core.curves.key_lists import NO_KEYS, KeyList
from ...core.curves.keys import MERGE_GAP, Key, same_value
from ...core.curves.splice import Curve, Splice, splice
from ...core.notes import Note
from ..data.channels import Channel, read_keys
from ..data.simulation import in_rigid_body_world
from .checks import preconditions
from .context import WriteContext

# A key's pull on automatic handles fades to rounding within this many keys.
_HANDLE_REACH = 16


def reaches_back(channel: Channel, later: KeyList, end: float) -> bool:
    """Tell whether adding keys after a curve frame would change the channel up to it."""
    return later[0].frame > end and not same_value(channel.value_at(end), later[0].value)


class SpliceWriter:
    """Keys a flight that runs between two curve frames. `edits` is the journal."""

    def __init__(self, context: WriteContext, start: float, end: float) -> None:
        self._change, self._scene = context.change, context.scene
        self._start, self._end = start, end
        self._earlier_ends, carryover = context.earlier_ends, context.carryover
        self._later_keys, self._lead_ins = dict(carryover.later_keys), carryover.lead_ins
        self.edits: dict[Channel, CurveEdit] = {}

    def key(self, channel: Channel, new: list[Key], may_leap: bool = False) -> None:
        preconditions.check_writable(channel, self._start, self._end)
        curve, rest = channel.curve(), channel.value()
        if may_leap:
            curve = Curve(NO_KEYS, lambda _frame: new[0].value)
        through = max(self._end, self._earlier_ends.get(channel, self._end))
        # The least change to an earlier flight alters the simulation that this one starts from.
        is_exact = bool(self._earlier_ends) and in_rigid_body_world(channel.subject, self._scene)
        planned = splice(curve, new, through, is_exact)
        written = self._write(channel, planned, curve.keys)
        if not (planned.head + planned.tail).matching(written.head + written.tail).all():
            # Automatic handles further off have moved in answer, and the motion with them.
            head, own, tail = planned.head, planned.own, planned.tail
            head = head.frozen(np.arange(len(head)) >= len(head) - _HANDLE_REACH)
            planned = Splice(head, own, tail.frozen(np.arange(len(tail)) < _HANDLE_REACH))
            written = self._write(channel, planned, curve.keys)
        self.edits[channel] = CurveEdit.between(curve.keys, replace(planned, own=written.own), rest)

    def _write(self, channel: Channel, planned: Splice, old: KeyList) -> Splice:
        """Return the keys as Blender keeps them."""
        keys = planned.head + planned.own + planned.tail
        keys = read_keys(self._change.set_keys(channel, keys, old))
        first, last = len(planned.head), len(keys) - len(planned.tail)
        return Splice(keys[:first], keys[first:last], keys[last:])

    def redirect(self, old: Channel, new: Channel) -> None:
        """Hand the user's keys on one of our constraints to the one that replaces it."""
        if old in self._later_keys:
            self._later_keys[new] = self._later_keys.pop(old)

    def has_later_keys(self, channel: Channel, before: float = math.inf) -> bool:
        """Tell whether the user has keys to put back on a channel."""
        return channel in self._later_keys and bool(self._later_keys[channel].added.before(before))

    def put_back_later_keys(self, resting: Set[Channel], only: Channel | None = None) -> None:
        """Restore what the user had keyed after the throw that this one replaces.

        On the `resting` channels, a key at the landing keeps theirs out of the flight and the hand.
        """
        for channel, later in self._later_keys.items():
            is_due = only in (None, channel) and channel.exists()
            if not (is_due and (later.added or later.is_reshaped)):
                continue
            if channel not in self.edits and later.added:
                if reaches_back(channel, later.added, self._end) and (
                    channel in resting or not channel.is_pose
                ):
                    hold = Key.level if channel.is_pose else Key.step
                    self.key(channel, [hold(self._end, channel.value_at(self._end))])
                else:
                    self._change.set_keys(channel, later.added.merged(channel.keys()))
            if channel in self.edits:
                keys, edit = later.put_back(self.edits[channel], channel.keys(), self._end)
                self._change.set_keys(channel, keys)
                self.edits[channel] = edit

    def claim_lead_ins(self) -> None:
        """Journal the keys that lead up to the release as its own, so that clear removes them."""
        for channel, key in self._lead_ins.items():
            keys, edit = channel.keys(), self.edits.get(channel, CurveEdit(KeyList.of([key])))
            is_theirs = np.abs(edit.before.frames - key.frame) > MERGE_GAP
            self.edits[channel] = replace(
                edit,
                own=keys[keys.span(min(key.frame, edit.start), edit.start - MERGE_GAP)] + edit.own,
                removed=edit.removed.before(key.frame) + edit.removed.after(key.frame),
                before=edit.before[is_theirs],
                after=edit.after[is_theirs],
                rest=key.value,
            )

    def notes(self) -> list[Note]:
        frames = {
            frame
            for channel, edit in self.edits.items()
            for keys in (
                edit.removed.after(max(self._start, self._earlier_ends.get(channel, self._start))),
                edit.covered,
            )
            for frame in keys.frames.tolist()
        }
        if not frames:
            return []
        where = "{count} frames" if len(frames) > 1 else "frame {frame}"
        template = f"The flight replaces your keys on {where}; Clear brings them back."
        return [Note("keys_replaced", template, count=len(frames), frame=min(frames))]
