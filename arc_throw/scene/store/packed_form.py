"""The compact form of a stored throw, for volley members that had no animation before.

It says what the JSON form says, without the cost of JSON for each of thousands of objects.
"""

import json
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Collection, Object

from ...core.curves.journal import CurveEdit
from ...core.curves.key_lists import KeyList
from ...core.curves.key_tables import keys_from
from ...core.curves.keys import Key
from ...core.maths.vectors import Array, Indices, triple
from ...core.motion.result import Contact
from ...core.motion.situation import Variation
from ...core.motion.takes import Landing
from ...core.notes import Note
from ..data.channels import Channel
from ..data.subjects import Place, Subject
from . import json_form, parsing
from .format import (
    PACKED_CATCH,
    PACKED_HEADER,
    PACKED_KEY_WIDTH,
    PACKED_NUMBERS,
    RESULT_FIGURES,
    VERSION,
)
from .record import Record
from .stored_landing import decode_landing, encode_landing
from .volley_member import Member, Volley

_SPANS = {
    name: slice(end - count, end)
    for (name, count), end in zip(
        PACKED_NUMBERS.items(), accumulate(PACKED_NUMBERS.values()), strict=True
    )
}
_FIXED_COUNT = sum(PACKED_NUMBERS.values())


class Header(NamedTuple):
    """What the members that were written together have in common."""

    token: str
    volley: Volley
    settings: dict[str, Any]
    is_apex: bool
    rotation_mode: str
    curves: list[tuple[str, int]]  # property and index

    def channels(self, subject: Subject) -> list[Channel]:
        return [
            Channel(subject, name, index, PACKED_CATCH if name == "influence" else "")
            for name, index in self.curves
        ]

    def common_fields(self) -> dict[str, Any]:
        fields = self._asdict() | {"volley": json_form.encode_volley(self.volley)}
        text = parsing.compact_json([fields[name] for name in PACKED_HEADER])
        return {"version": VERSION, "volleys": self.volley.token, "header": text}


def pointer_fields(place: Subject | None, colliders: Collection | None) -> dict[str, Any]:
    """Return the fields that name data-blocks."""
    objects = {"colliders": colliders} if colliders else {}
    if place is None:
        return {"objects": objects} if objects else {}
    data = json_form.encode_subject(place, "target") | {"name": place.name}
    return {"objects": objects | {"target": place.owner}, "place": json.dumps(data)}


def own_fields(
    member: Member,
    notes: Sequence[Note],
    catch_inverse: Array | None,
    landing: Landing | None,
    contacts: Sequence[Contact],
) -> dict[str, Any]:
    inverse = None if catch_inverse is None else catch_inverse.ravel().tolist()
    fields = {
        "name": member.name,
        "shift": member.shift,
        "warnings": "\n".join(map(str, notes)),
        "catch_inverse": inverse,
        "landing": encode_landing(landing),
    }
    if contacts:
        fields["contacts"] = parsing.compact_json(json_form.encode_contacts(contacts))
    return {name: value for name, value in fields.items() if value}


def pack_numbers(columns: Mapping[str, Array], rests: Array, counts: Indices) -> Array:
    """Return a row of `numbers` for each member."""
    parts = [*(columns[name] for name in PACKED_NUMBERS), rests, counts]
    return np.ascontiguousarray(np.column_stack(parts))


@lru_cache(maxsize=64)
def _header(text: str) -> Header:
    fields = dict(zip(PACKED_HEADER, json.loads(text), strict=True))
    for name, axis in fields["curves"]:
        parsing.check_channel(name, axis)
    return Header(
        parsing.typed(fields["token"], str),
        parsing.volley(fields["volley"]),
        parsing.settings(fields["settings"]),
        parsing.typed(fields["is_apex"], bool),
        parsing.rotation_mode(fields["rotation_mode"]),
        list(map(tuple, fields["curves"])),
    )


@lru_cache(maxsize=64)
def _place(text: str) -> parsing.PlaceData:
    return parsing.place(json.loads(text))


class PackedThrow:
    """Reads one object's compact throw. A damaged one raises one of `parsing.DAMAGE`."""

    def __init__(self, stored: Any) -> None:
        self.stored, self.header = stored, _header(stored["header"])
        self._numbers = numbers = stored["numbers"].to_list()
        self.frame, land_frame, self.end_frame = (
            numbers[_SPANS[name].start] for name in ("frame", "land_frame", "end_frame")
        )
        self.poses: list[float] = numbers[_SPANS["poses"]]
        self.member = Member(
            self.header.volley,
            triple(numbers[_SPANS["offset"]]),
            Variation(*numbers[_SPANS["variation"]]),
            parsing.typed(stored.get("name", ""), str),
            triple(parsing.numbers(list(stored["shift"]), 3)) if "shift" in stored else None,
        )
        counts_from = _FIXED_COUNT + len(self.header.curves)
        self.rests: list[float] = numbers[_FIXED_COUNT:counts_from]
        self.counts = list(map(int, numbers[counts_from:]))
        self._place = _place(stored["place"]) if "place" in stored else None
        parsing.require(
            abs(sum(numbers)) < 1e30
            and min(*self.member.variation, min(self.counts) - 1) >= 0
            and len(self.counts) == len(self.header.curves) >= 3
            and len(stored["keys"].to_list()) == PACKED_KEY_WIDTH * sum(self.counts)
            and self.frame < land_frame <= self.end_frame
            and (self._place is None or hasattr(stored["objects"], "to_dict"))
        )
        inverse = stored.get("catch_inverse")
        self.catch_inverse = None if inverse is None else parsing.numbers(list(inverse), 16)

    @property
    def target(self) -> Any:
        """The object that it is thrown at, if any, though that may have been deleted."""
        return self.stored["objects"].get("target") if self._place else None

    def place(self, present: Container[Object] = ()) -> Place | None:
        """Return where it is aimed. `present` are objects known to be in a scene."""
        if self._place is None:
            return triple(self._numbers[_SPANS["point"]])
        return json_form.decode_place(self._place, self.stored["objects"], present)

    def landing(self) -> Landing | None:
        return decode_landing(self.stored.get("landing", ""))

    def key_rows(self) -> Array:
        return np.array(self.stored["keys"], dtype=np.float32).reshape(-1, PACKED_KEY_WIDTH)

    def record(self, subject: Subject) -> Record:
        header, parts = self.header, np.split(self.key_rows(), np.cumsum(self.counts)[:-1])
        edits = {
            channel: CurveEdit(parsing.checked_keys(unpack_keys(rows, channel)), rest=rest)
            for channel, rows, rest in zip(header.channels(subject), parts, self.rests, strict=True)
        }
        figures = {name: self._numbers[_SPANS[name]] for name in RESULT_FIGURES}
        settings = header.settings | {"colliders": "colliders"}
        return Record(
            token=header.token,
            frame=self.frame,
            place=self.place(),
            place_name=self._place.name if self._place else "the target",
            is_apex=header.is_apex,
            settings=json_form.decode_settings(settings, self.stored.get("objects", {})),
            result={name: triple(v) if len(v) > 1 else v[0] for name, v in figures.items()},
            notes=parsing.notes(self.stored.get("warnings", "").splitlines()),
            poses=self.poses,
            pivot=self._numbers[_SPANS["pivot"]],
            rotation_mode=header.rotation_mode,
            edits=edits,
            constraints=[channel for channel in edits if channel.constraint],
            member=self.member,
            catch_inverse=self.catch_inverse,
            landing=self.landing(),
            contacts=parsing.contacts(json.loads(self.stored.get("contacts", "[]"))),
        )


def unpack_keys(rows: Array, channel: Channel) -> KeyList:
    if channel.constraint:
        return KeyList.of(Key.step(frame, value) for frame, value in rows[:, :2].tolist())
    return KeyList.of(keys_from(rows.tolist(), rows[:, 6].tolist()))
