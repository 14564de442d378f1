"""Write keys and stored throws onto many unanimated objects.

Most of the cost of keying is in making curves. So each pattern of keys is made once, as a template,
and the other objects get a copy of that action filled with their own numbers.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from bpy.types import Action, AnimData, FCurve, Object

from ...core.curves.flight_keys import FlightKeys
from ...core.curves.key_tables import KeyTable
from ...core.curves.keys import MERGE_GAP
from ...core.maths.vectors import Array
from ...core.motion.result import Contact
from ...core.motion.takes import Landing
from ...core.notes import Note
from ..data import actions, versions
from ..data.blender_types import not_none
from ..data.change import Change
from ..data.channels import write_keys
from ..data.subjects import Place, Subject, rotation_property
from ..store import packed_form
from ..store.format import PACKED_CATCH, PACKED_KEY_WIDTH, PROPERTY
from ..store.record import new_token
from ..store.untouched import UntouchedThrow
from ..store.volley_member import Member
from . import constraints


@dataclass(frozen=True)
class ThrowRows:
    """Throws to write together, with an item or a row for each."""

    objects: Sequence[Object]
    places: Sequence[Place]
    members: Sequence[Member]
    keys: FlightKeys
    rests: Array  # the values of the channels that get those keys
    catch_inverses: Array | None
    figures: Mapping[str, Array]  # those of a `Throw`, with "poses" and "pivot"
    notes: Sequence[Sequence[Note]]
    landings: Sequence[Landing | None]
    contacts: Mapping[int, Sequence[Contact]]  # by row


class TemplateWriter:
    """Writes throws that share their volley, their settings and their channels."""

    def __init__(self, change: Change, given: Mapping[str, Any], is_apex: bool, key_scale: float):
        self._change, self._is_apex, self._key_scale = change, is_apex, key_scale
        self._settings = {name: value for name, value in given.items() if name != "colliders"}
        colliders = given.get("colliders")
        self._pointers = cache(partial(packed_form.pointer_fields, colliders=colliders))
        self._token = new_token()
        self._templates: dict[tuple[object, ...], Action] = {}

    def write(self, rows: ThrowRows) -> None:
        tables, rests = [*rows.keys.location, *rows.keys.rotation], rows.rests
        mode = rows.objects[0].rotation_mode
        curves = [("location", axis) for axis in range(3)]
        curves += [(rotation_property(mode), axis) for axis in range(len(rows.keys.rotation))]
        inverses = [None] * len(rests) if rows.catch_inverses is None else list(rows.catch_inverses)
        if rows.catch_inverses is not None:
            curves.append(("influence", 0))
            tables.append(_catch_keys(rows.figures["land_frame"] * self._key_scale))
            rests = np.column_stack([rests, np.zeros(len(rests))])
        volley = rows.members[0].volley
        header = packed_form.Header(
            self._token, volley, self._settings, self._is_apex, mode, curves
        )
        self._change.on_rollback(partial(self._roll_back, rows.objects, header, rests))
        for obj, place, inverse in zip(rows.objects, rows.places, inverses, strict=True):
            if inverse is not None and isinstance(place, Subject):
                constraints.add_catch(self._change, Subject(obj), PACKED_CATCH, place, inverse)

        counts = np.array([np.bincount(t.owners, minlength=len(rests)) for t in tables]).T
        merged = KeyTable.merged(tables)
        keys = np.column_stack([merged.rows, merged.is_free]).astype(np.float32)
        ends = np.cumsum(counts.sum(axis=1)).tolist()
        self._key(rows.objects, header, keys, counts.tolist())

        columns = {
            **rows.figures,
            "frame": rows.figures["release_frame"],
            "point": np.array([(0, 0, 0) if isinstance(p, Subject) else p for p in rows.places]),
            "offset": np.array([member.offset for member in rows.members]),
            "variation": np.array([member.variation for member in rows.members]),
        }
        numbers, common = packed_form.pack_numbers(columns, rests, counts), header.common_fields()
        flat = keys.ravel()
        for row, (obj, place) in enumerate(zip(rows.objects, rows.places, strict=True)):
            start = ends[row - 1] if row else 0
            obj[PROPERTY] = {
                **common,
                "numbers": numbers[row],
                "keys": flat[PACKED_KEY_WIDTH * start : PACKED_KEY_WIDTH * ends[row]],
                **self._pointers(place if isinstance(place, Subject) else None),
                **packed_form.own_fields(
                    rows.members[row],
                    rows.notes[row],
                    inverses[row],
                    rows.landings[row],
                    rows.contacts.get(row, ()),
                ),
            }

    def _key(
        self,
        objects: Sequence[Object],
        header: packed_form.Header,
        keys: Array,
        counts: list[list[int]],
    ) -> None:
        """Give each object an action. `keys` go by object, then by channel, then by frame."""
        parts, is_free = _parts(keys), keys[:, 6].astype(bool).tobytes()
        start, copies = 0, []
        for obj, own in zip(objects, counts, strict=True):
            end = start + sum(own)
            pattern = (is_free[start:end], *own)
            animation = not_none(obj.animation_data_create())
            taken_out = self._change.taken_out.pop(obj, None)
            if taken_out and taken_out.pattern == (header.curves, pattern):
                _fill_curves(self._reuse(animation, taken_out), own, parts, start)
            elif (template := self._templates.get(pattern)) is None:
                self._templates[pattern] = self._build(obj, header, keys[start:end], own)
            else:
                copy = template.copy()
                slot, curves = versions.single_slot(copy)
                _fill_curves(curves, own, parts, start)
                copies.append((animation, copy, slot))
            start = end
        # Each assignment queues a notifier, and Blender walks that queue for each object that is
        # deleted. Queued in one go they lie together in memory, which makes that twice as quick.
        for animation, copy, slot in copies:
            animation.action = copy
            if slot:
                animation.action_slot = slot

    def _reuse(self, animation: AnimData, taken_out: UntouchedThrow) -> list[FCurve]:
        """Give an object its old action back, since removing thousands takes Blender a minute."""
        action = taken_out.action
        versions.assign_action(animation, action, taken_out.slot)
        curves, tokens = versions.played_curves(animation), actions.throws_in(action)

        def restore() -> None:
            _fill_curves(curves, taken_out.packed.counts, _parts(taken_out.keys), 0)
            actions.set_throws(action, tokens)
            action.update_tag()

        self._change.on_rollback(restore)
        actions.set_throws(action, [self._token])
        action.update_tag()
        return curves

    def _build(
        self, obj: Object, header: packed_form.Header, keys: Array, counts: list[int]
    ) -> Action:
        actions.own_action(obj)
        parts = np.split(keys, np.cumsum(counts)[:-1])
        for channel, part in zip(header.channels(Subject(obj)), parts, strict=True):
            curve = actions.new_curve(obj, channel.path(), channel.index, "Object Transforms")
            write_keys(curve, packed_form.unpack_keys(part, channel))
        action = not_none(actions.active_action(obj))
        action.name = "Volley"
        if slot := versions.slot_of(obj.animation_data):
            slot.name_display = "Throw"
        actions.set_throws(action, [self._token])
        obj.update_tag(refresh={"OBJECT", "TIME"})
        return action

    def _roll_back(
        self, objects: Sequence[Object], header: packed_form.Header, rests: Array
    ) -> None:
        for obj, values in zip(objects, rests.tolist(), strict=True):
            self._change.discard(actions.active_action(obj))
            obj.animation_data_clear()
            obj.pop(PROPERTY, None)
            _set_pose(obj, header, values)


def take_out(change: Change, throw: UntouchedThrow, keeps_its_pose: bool) -> None:
    """Take off a throw that is as it was written, which leaves the object unanimated."""
    obj, packed = throw.subject.owner, throw.packed
    stored = packed.stored.to_dict() | {"keys": throw.keys.ravel()}
    change.taken_out[obj] = throw
    if obj.constraints:
        constraints.remove_constraint(change, throw.subject, PACKED_CATCH)

    def restore() -> None:
        versions.assign_action(obj.animation_data_create(), throw.action, throw.slot)
        obj[PROPERTY] = stored

    change.on_rollback(restore)
    change.discard(throw.action)
    obj.animation_data_clear()
    del obj[PROPERTY]
    if not keeps_its_pose:
        _set_pose(obj, packed.header, packed.rests)


def _catch_keys(frames: Array) -> KeyTable:
    """Return the steps that switch each flight's catch on."""
    holds = np.ceil(frames - 1 - MERGE_GAP)
    x, y = np.column_stack([holds, frames]).ravel(), np.tile([0.0, 1.0], len(frames))
    rows = np.column_stack([x, y, x - 1, y, x + 1, y])
    return KeyTable(rows, np.ones(len(x), dtype=bool), np.repeat(np.arange(len(frames)), 2))


def _parts(keys: Array) -> list[memoryview]:
    """Return the points, the left handles and the right handles, each as one flat buffer."""
    return [keys[:, column : column + 2].ravel().data for column in (0, 2, 4)]


def _fill_curves(
    curves: Iterable[FCurve], counts: Sequence[int], parts: list[memoryview], first_key: int
) -> None:
    (co, left, right), at = parts, 2 * first_key
    for curve, count in zip(curves, counts, strict=True):
        fill, to = curve.keyframe_points.foreach_set, at + 2 * count
        fill("co", co[at:to])
        fill("handle_left", left[at:to])
        fill("handle_right", right[at:to])
        at = to


def _set_pose(obj: Object, header: packed_form.Header, values: Sequence[float]) -> None:
    obj.location = values[:3]
    if turned := [v for (name, _), v in zip(header.curves, values, strict=True) if "rot" in name]:
        setattr(obj, header.curves[3][0], turned)
