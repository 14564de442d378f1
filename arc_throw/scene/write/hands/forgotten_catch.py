"""Part a forgotten catch or hold from the constraint that it shared.

Its keys would otherwise pass for the user's on the first throw that has that constraint, and an
update of that throw would change what they play.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import ChildOfConstraint

from ....core.curves.key_lists import KeyList
from ....core.curves.keys import MERGE_GAP, Key
from ....core.notes import figure
from ...data.change import Change
from ...data.channels import Channel, influence
from ...data.subjects import subject_in
from ...store.history import EditState, Entry
from ...store.record import Record
from .. import constraints


def without_forgotten(
    change: Change, history: Sequence[Entry], forgotten: Sequence[Entry], key_scale: float
) -> list[Record]:
    """Return the other records, which no longer have a say in the forgotten ones' constraints."""
    kept: list[Record] = []
    theirs: dict[Channel, Channel] = {}  # the user's constraints, by the ones that they were
    for entry in history:
        if entry not in forgotten:
            kept.append(_moved_to(entry.as_stored, theirs))
            continue
        for channel in entry.record.constraints:
            is_shared = any(channel in record.constraints for record in kept)
            is_split = is_shared and entry.state is not EditState.DETACHED
            own = _split(change, entry.record, channel, key_scale) if is_split else None
            theirs[channel] = own or channel
    needed = set(theirs.values())
    return [r if needed.isdisjoint(r.constraints) else replace(r, shares_catch=True) for r in kept]


def _moved_to(record: Record, moved: dict[Channel, Channel]) -> Record:
    if moved.keys().isdisjoint(record.edits):
        return record
    return replace(
        record,
        edits={moved.get(channel, channel): edit for channel, edit in record.edits.items()},
        constraints=[moved.get(channel, channel) for channel in record.constraints],
    )


def _split(change: Change, record: Record, channel: Channel, key_scale: float) -> Channel | None:
    """Move the keys from the record's catch on to a copy of the constraint, and return that."""
    subject, edit, start = channel.subject, record.edits[channel], record.frame * key_scale
    shared = subject.data.constraints.get(channel.constraint)
    if not (isinstance(shared, ChildOfConstraint) and shared.target):
        return None
    frame = figure(round(record.result["land_frame"], 1))
    name = f"{'Hold' if record.is_hold else 'Catch'} {frame}"
    target, inverse = subject_in(shared.target, shared.subtarget), np.array(shared.inverse_matrix)
    stack = subject.data.constraints.keys()
    copy = influence(subject, constraints.add_catch(change, subject, name, target, inverse))
    constraints.move_before(subject, copy.constraint, stack[stack.index(shared.name) + 1 :])

    keys = channel.keys()
    later = keys[len(keys.before(edit.end)) :]
    earlier = edit.undone(keys).before(edit.end)
    if channel.value_at(start - 2 * MERGE_GAP):  # the same hand let go of it
        earlier = KeyList.of([Key.step(start, 0.0)]).merged(earlier)
    change.set_keys(channel, earlier, keys)
    change.set_keys(copy, KeyList.of([Key.step(edit.end - 1, 0.0)]) + later)
    return copy
