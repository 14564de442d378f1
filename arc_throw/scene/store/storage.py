"""Load and save the custom property that holds a subject's throws, in either of its forms."""

import math
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bpy.types import Object

from ...core.errors import ThrowError
from ..data import actions, versions
from ..data.change import Change
from ..data.refusals import refusal
from ..data.subjects import Subject, subjects_of
from .format import BALLS_ONLY, PROPERTY, VERSION
from .json_form import decode, encode
from .packed_form import PackedThrow
from .parsing import DAMAGE, SEPARATOR, parse_throws
from .parsing import drop_parsed as drop_parsed
from .record import Record
from .volley_member import Member

_VERSIONS = range(1, VERSION + 1)


def _locations(subject: Subject) -> list[tuple[Any, str]]:
    """Return where records may be, the place to write them first."""
    locations: list[tuple[Any, str]] = [(subject.data, PROPERTY)]
    if action := actions.active_action(subject.owner):
        slot = versions.slot_number(subject.owner.animation_data)
        locations.append((action, f"{PROPERTY} {slot} {zlib.crc32(subject.bone.encode()):x}"))
    # A library override forgets new custom properties on reload, but its action is local.
    return locations[::-1] if subject.owner.override_library else locations


def has_records(subject: Subject) -> bool:
    return any(name in holder for holder, name in _locations(subject))


def subjects_with_records(owner: Object) -> list[Subject]:
    return list(filter(has_records, subjects_of(owner)))


def _stored(subject: Subject) -> Any:
    return next((holder[name] for holder, name in _locations(subject) if name in holder), None)


def volleys_on(subject: Subject) -> list[str]:
    """Return the tokens of the volleys that the subject flies in, without reading its throws."""
    stored = _stored(subject)
    return str(stored.get("volleys", "")).split() if hasattr(stored, "get") else []


def packed_on(subject: Subject) -> PackedThrow | None:
    """Return its throw if that is in the packed form, and whole."""
    stored = subject.data.get(PROPERTY)
    if stored is None or subject.owner.override_library:
        return None
    with suppress(*DAMAGE):
        if "header" in stored and stored["version"] in _VERSIONS and not _is_imported(stored):
            return PackedThrow(stored)
    return None


def last_frame(subject: Subject) -> float:
    """Return the frame on which its last throw ends."""
    if packed := packed_on(subject):
        return float(packed.end_frame)
    throws = (record for record in readable(subject) if not record.is_hold)
    return max((record.result["end_frame"] for record in throws), default=-math.inf)


def members_on(subject: Subject) -> list[Member]:
    """Return its part in each volley that it flies in."""
    if packed := packed_on(subject):
        return [packed.member]
    found = readable(subject) if volleys_on(subject) else []
    return [record.member for record in found if record.member]


def targets_of(subject: Subject) -> set[Object]:
    """Return the objects that it is thrown at. One of a volley's thousands is not read in full."""
    if packed := packed_on(subject):
        return {packed.target} - {None}
    places = (record.place for record in readable(subject))
    return {place.owner for place in places if isinstance(place, Subject)}


def readable(subject: Subject) -> list[Record]:
    """Return its records, or none if they are damaged, so that other work can go on."""
    try:
        return load(subject)
    except ThrowError:
        return []


def load(subject: Subject) -> list[Record]:
    stored = _stored(subject)
    if stored is None:
        return []
    if is_newer(subject):
        raise refusal("newer_format", name=subject.name, found=stored["version"], known=VERSION)
    try:
        if _is_imported(stored):
            return []
        if stored["version"] not in _VERSIONS:
            raise ValueError("there is no such format")
        if "header" in stored:
            return _migrated([PackedThrow(stored).record(subject)], stored["version"])
        throws, objects = parse_throws(stored["throws"]), stored["objects"].to_dict()
        targets = {objects.get(parsed.place.pointer) for parsed in throws} - {None}
        present = {target for target in targets if target.users_collection}
        records = [decode(parsed, subject, objects, present) for parsed in throws]
        return _migrated(records, stored["version"])
    except DAMAGE as error:
        raise refusal("damaged", name=subject.name) from error


def _migrated(records: list[Record], version: int) -> list[Record]:
    """Return the records, with a ball as the shape of any from before there were hulls."""
    if version > BALLS_ONLY:
        return records
    return [
        replace(record, settings=record.settings | {"shape": "BALL"})
        if record.ending.bounces
        else record
        for record in records
    ]


def _is_imported(stored: Any) -> bool:
    """Tell what FBX or glTF has made of a record, which says nothing of the imported keys."""
    if isinstance(stored, str):
        return stored.startswith("<bpy id prop")
    pointers = stored.get("objects")
    return pointers is not None and any(hasattr(value, "to_dict") for value in pointers.values())


def is_duplicate_among(subject: Subject, others: Sequence[Subject]) -> bool:
    """Tell whether its throws were stored on one of the others, and came to it by copying."""
    return any(other.owner.name == _stored(subject).get("name") for other in others)


def repoint(change: Change, subject: Subject, old: Object, new: Object) -> None:
    """Make the subject's throws name one object in place of another."""
    holder, name = next(location for location in _locations(subject) if location[1] in location[0])
    stored = holder[name].to_dict()
    objects = {key: new if block == old else block for key, block in stored["objects"].items()}
    change.set_property(holder, name, stored | {"objects": objects})


def is_newer(subject: Subject) -> bool:
    stored = _stored(subject)
    version = stored.get("version") if hasattr(stored, "get") else None
    return isinstance(version, int) and version > VERSION


def save(change: Change, subject: Subject, records: list[Record]) -> None:
    if subject.owner.override_library:
        change.touch(subject.owner)
    locations = _locations(subject)
    for holder, name in locations:
        if name in holder:
            change.set_property(holder, name, None)
    if records:
        texts, pointers = zip(*map(encode, records), strict=True)
        stored = {
            "version": VERSION,
            "name": subject.owner.name,
            "throws": f"[{SEPARATOR.join(texts)}]",
            "objects": {name: block for own in pointers for name, block in own.items()},
            "volleys": " ".join(record.member.volley.token for record in records if record.member),
        }
        change.set_property(*locations[0], stored)
