"""Write keys and stored throws onto many unanimated objects, and take them off again.

Most of the cost of keying is in making curves. So each pattern of keys is made once, and the
other objects get a copy of that action with their own numbers poured in.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix

from ..core.key_tables import KeyTable
from ..core.keys import MERGE_GAP, Interpolation
from ..core.vectors import Array
from . import actions, attachments, records, versions
from .change import Change
from .channels import is_muted, write_keys
from .encoding import packed_place
from .packing import CATCH_NAME, KEY_WIDTH, Header, Packed, unpack_keys
from .subjects import Subject

_PARTS = ("co", "handle_left", "handle_right")


class Stack:
    """The keys of several channels, in the order flight, channel, frame."""

    def __init__(self, tables: Sequence[KeyTable], flights: int) -> None:
        merged = KeyTable.merged(tables)
        self.rows = np.column_stack([merged.rows, merged.is_free]).astype(np.float32)
        self.is_free = merged.is_free.tobytes()
        self.counts = np.array([np.bincount(table.owners, minlength=flights) for table in tables]).T


def catch_keys(frames: Array) -> KeyTable:
    """Return the steps that switch each flight's catch on."""
    holds = np.ceil(frames - 1 - MERGE_GAP)
    x, y = np.column_stack([holds, frames]).ravel(), np.tile([0.0, 1.0], len(frames))
    rows = np.column_stack([x, y, x - 1, y, x + 1, y])
    return KeyTable(rows, np.ones(len(x), dtype=bool), np.repeat(np.arange(len(frames)), 2))


class BulkWriter:
    def __init__(self, change: Change, header: Header) -> None:
        self._change, self._header, self._text = change, header, header.text()
        self._templates: dict[tuple[bytes, ...], Any] = {}
        self._written: list[tuple[Any, Array]] = []
        change.on_rollback(self._roll_back)

    def add_catch(self, obj: Any, target: Subject, inverse: list[list[float]]) -> None:
        catch = obj.constraints.new("CHILD_OF")
        self._change.on_rollback(lambda: obj.constraints.clear())
        if catch.name != CATCH_NAME:  # translated
            catch.name = CATCH_NAME
        catch.target, catch.subtarget = target.owner, target.bone
        catch.inverse_matrix, catch.set_inverse_pending = Matrix(inverse), False
        catch.influence, catch.show_expanded = 0.0, False

    def write(
        self,
        objects: Sequence[Any],
        stack: Stack,
        rests: Array,
        numbers: Array,
        extras: Sequence[dict[str, Any]],
    ) -> None:
        """`extras` has what else each object's stored throw holds: its target and warnings."""
        parts = _parts(stack.rows)
        flat, start, copies = stack.rows.ravel(), 0, []
        common = {
            "version": records.FORMAT_VERSION,
            "volleys": self._header.volley.token,
            "header": self._text,
        }
        for obj, counts, rest, own, extra in zip(
            objects, stack.counts.tolist(), rests, numbers, extras, strict=True
        ):
            end = start + sum(counts)
            pattern = (stack.is_free[start:end], *counts)
            self._written.append((obj, rest))
            animation = obj.animation_data_create()
            lifted = self._change.lifted.pop(obj, None)
            if lifted and lifted.pattern == (self._header.curves, pattern):
                _pour(self._reuse(animation, lifted), counts, parts, start)
            elif (template := self._templates.get(pattern)) is None:
                self._templates[pattern] = self._build(obj, stack.rows[start:end], counts)
            else:
                copy = template.copy()
                slot, curves = versions.single_slot(copy)
                _pour(curves, counts, parts, start)
                copies.append((animation, copy, slot))
            keys = flat[KEY_WIDTH * start : KEY_WIDTH * end]
            obj[records.PROPERTY] = {**common, "numbers": own, "keys": keys, **extra}
            start = end
        # Each assignment queues a notifier, and Blender walks that queue for each object that is
        # deleted. Queued in one go they lie together in memory, which makes that twice as quick.
        for animation, copy, slot in copies:
            animation.action = copy
            if slot:
                animation.action_slot = slot

    def _reuse(self, animation: Any, lifted: "Lifted") -> list[Any]:
        """Give an object its old action back, since removing thousands takes Blender a minute."""
        action, counts = lifted.action, lifted.pattern[1][1:]
        versions.assign_action(animation, action, lifted.slot)
        curves, tokens = versions.played_curves(animation), actions.throws_in(action)

        def restore() -> None:
            _pour(curves, counts, _parts(lifted.rows), 0)
            actions.set_throws(action, tokens)
            action.update_tag()

        self._change.on_rollback(restore)
        actions.set_throws(action, [self._header.token])
        action.update_tag()
        return curves

    def _build(self, obj: Any, rows: Any, counts: list[int]) -> Any:
        actions.own_action(obj)
        channels = self._header.channels(Subject(obj))
        for channel, part in zip(channels, np.split(rows, np.cumsum(counts)[:-1]), strict=True):
            curve = actions.new_curve(obj, channel.path(), channel.index, "Object Transforms")
            write_keys(curve, unpack_keys(part, bool(channel.constraint)))
        action = actions.active_action(obj)
        action.name = "Volley"
        if slot := versions.slot_of(obj.animation_data):
            slot.name_display = "Throw"
        actions.set_throws(action, [self._header.token])
        obj.update_tag(refresh={"OBJECT", "TIME"})
        return action

    def _roll_back(self) -> None:
        for obj, rests in self._written:
            self._change.discard(actions.active_action(obj))
            obj.animation_data_clear()
            obj.pop(records.PROPERTY, None)
            _set_values(obj, self._header, rests.tolist())


def _parts(rows: Any) -> list[Any]:
    return [rows[:, column : column + 2].ravel().data for column in (0, 2, 4)]


def _pour(curves: Any, counts: Sequence[int], parts: list[Any], first_key: int) -> None:
    (co, left, right), at = parts, 2 * first_key
    for curve, count in zip(curves, counts, strict=True):
        pour, to = curve.keyframe_points.foreach_set, at + 2 * count
        pour("co", co[at:to])
        pour("handle_left", left[at:to])
        pour("handle_right", right[at:to])
        at = to


def _set_values(obj: Any, header: Header, values: Sequence[float]) -> None:
    obj.location = values[:3]
    turned = [
        v for (name, _), v in zip(header.curves, values, strict=True) if name.startswith("rotation")
    ]
    if turned:
        setattr(obj, header.curves[3][0], turned)


def is_as_written(obj: Any, packed: Packed) -> bool:
    """Tell whether the object's animation is still its packed throw and nothing else."""
    animation, action = obj.animation_data, actions.active_action(obj)
    if action is None or action.users > 1 or animation.drivers or animation.nla_tracks:
        return False
    curves = versions.played_curves(animation)
    has_catch = packed.header.curves[-1][0] == "influence"
    if (
        not obj.is_editable
        or obj.rotation_mode != packed.header.rotation_mode
        or actions.throws_in(action) != [packed.header.token]
        or [len(curve.keyframe_points) for curve in versions.all_curves(action)] != packed.counts
        or len(curves) != len(packed.counts)
        or obj.constraints.keys() != [CATCH_NAME] * has_catch
        or any(c.modifiers or c.mute or c.lock or c.extrapolation != "CONSTANT" for c in curves)
        or (curves[0].group and (curves[0].group.lock or is_muted(curves[0])))
    ):
        return False
    if has_catch:
        catch = obj.constraints[0]
        place = packed_place(packed, present={getattr(catch, "target", None)})
        if not attachments.is_catch_as_made(catch, place, packed.catch_inverse):
            return False
    wanted = packed.key_rows()
    found = np.empty((3, 2 * len(wanted)), dtype=np.float32)
    kinds, marks = np.empty((2, len(wanted)), dtype=np.int32)
    at = 0
    for curve, count in zip(curves, packed.counts, strict=True):
        read = curve.keyframe_points.foreach_get
        for part, name in zip(found, _PARTS, strict=True):
            read(name, part[2 * at : 2 * (at + count)])
        read("interpolation", kinds[at : at + count])
        read("type", marks[at : at + count])
        at += count
    is_bezier = (kinds[: len(kinds) - 2 * has_catch] == Interpolation.BEZIER).all()
    return bool(
        is_bezier
        and not marks.any()
        and (found.reshape(3, -1, 2).transpose(1, 0, 2).reshape(-1, 6) == wanted[:, :6]).all()
    )


class Lifted(NamedTuple):
    """An action that was taken off an object, and may serve its next throw."""

    action: Any
    slot: int
    pattern: tuple[Any, Any]
    rows: Any


def lift(change: Change, obj: Any, packed: Packed, keeps_its_pose: bool) -> None:
    """Take off a throw that is as written, which leaves the object unanimated."""
    action, slot = obj.animation_data.action, versions.slot_number(obj.animation_data)
    rows = packed.key_rows()
    stored = packed.stored.to_dict() | {"keys": rows.ravel()}
    pattern = packed.header.curves, (rows[:, 6].astype(bool).tobytes(), *packed.counts)
    change.lifted[obj] = Lifted(action, slot, pattern, rows)
    if obj.constraints:
        attachments.remove_constraint(change, Subject(obj), CATCH_NAME)

    def restore() -> None:
        versions.assign_action(obj.animation_data_create(), action, slot)
        obj[records.PROPERTY] = stored

    change.on_rollback(restore)
    change.discard(action)
    obj.animation_data_clear()
    del obj[records.PROPERTY]
    if not keeps_its_pose:
        _set_values(obj, packed.header, packed.rests)
