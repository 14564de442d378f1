"""A stored throw, and its translation to and from plain data. Both forms are a file format."""

import json
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

from ..core.journal import CurveEdit
from ..core.result import from_figures
from . import parsing
from .channels import Channel
from .members import Member
from .packing import Packed
from .parsing import ChannelData, Parsed, PlaceData
from .subjects import Place, Subject


@dataclass(frozen=True)
class Record:
    """One stored throw: what was asked, what came out, and all that was done to the scene."""

    token: str  # also noted on the action that has its keys
    frame: float
    place: Place | None  # the target or the apex; None once it has been deleted
    place_name: str
    is_apex: bool
    settings: dict[str, Any]  # as given, but for `frame` and `apex`
    result: dict[str, Any]
    poses: list[float]  # the matrices at release and at the end, to notice a change by
    pivot: list[float]  # in the subject's own space
    rotation_mode: str
    edits: dict[Channel, CurveEdit]
    constraints: list[Channel]  # the influences of those that it added
    helper: Any
    member: Member | None = None
    is_broken: bool = False  # its helper has been deleted
    follow: str = "ALL"  # how the subject follows the helper: one of `attachments.FOLLOWS`
    catch_inverse: list[float] | None = None
    # The subject's own channels that had no keys after the release, with their values there.
    idle: dict[Channel, float] = field(default_factory=dict)
    # Its JSON and pointers, while those are known to be true. A changed copy has none.
    encoded: tuple[str, dict[str, Any]] | None = field(default=None, init=False, compare=False)

    def follows_helper_by(self, channel: Channel) -> bool:
        """Tell the constraint that follows the helper from the catch."""
        has_helper = self.helper is not None or self.is_broken
        return has_helper and channel.subject.owner != self.helper


def packed_pointers(place: Subject | None, colliders: Any) -> dict[str, Any]:
    """Return the part of a packed throw that names data-blocks."""
    objects = {"colliders": colliders} if colliders else {}
    if place is None:
        return {"objects": objects} if objects else {}
    data = _encode_subject(place, "target") | {"name": place.name}
    return {"objects": objects | {"target": place.owner}, "place": json.dumps(data)}


def packed_place(packed: Packed, present: Container[Any] = ()) -> Place | None:
    """`present` are objects known to be in a scene, which saves looking for each."""
    if packed.place is None:
        return packed.point
    return _decode_place(packed.place, packed.stored["objects"], present)


def unpack(packed: Packed, subject: Subject) -> Record:
    stored, header = packed.stored, packed.header
    edits = packed.edits(subject)
    warnings = stored.get("warnings", "").splitlines()
    return Record(
        token=header.token,
        frame=packed.frame,
        place=packed_place(packed),
        place_name=packed.place.name if packed.place else "the target",
        is_apex=header.is_apex,
        settings=_decode_settings(
            header.settings | {"colliders": "colliders"}, stored.get("objects", {})
        ),
        result=from_figures(packed.figures, warnings, lambda _frame: packed.point).as_dict(),
        poses=packed.poses,
        pivot=packed.pivot,
        rotation_mode=header.rotation_mode,
        edits=edits,
        constraints=[channel for channel in edits if channel.constraint],
        helper=None,
        member=packed.member,
        catch_inverse=packed.catch_inverse,
    )


def encode(record: Record) -> tuple[str, dict[str, Any]]:
    """Return its JSON, and the data-blocks that this names."""
    if record.encoded:
        return record.encoded
    objects: dict[str, Any] = {}

    def pointer(role: str, block: Any) -> str:
        objects[name := f"{role} {record.token}"] = block
        return name

    def channel_data(channel: Channel) -> dict[str, Any]:
        data = {
            "on_helper": channel.subject.owner == record.helper,
            "property": channel.property,
            "index": channel.index,
        }
        if channel.constraint:
            stack = channel.subject.data.constraints
            position = stack.find(channel.constraint)
            data["constraint"] = [
                channel.constraint,
                position,
                stack[position].type if position >= 0 else "",
            ]
        return data

    settings = dict(record.settings)
    if colliders := settings.pop("colliders", None):
        settings["colliders"] = pointer("colliders", colliders)
    place: dict[str, Any] = {"name": record.place_name, "is_apex": record.is_apex}
    if isinstance(record.place, Subject):
        place |= _encode_subject(record.place, pointer("place", record.place.owner))
    elif record.place:
        place["point"] = record.place
    helper = "gone" if record.is_broken else None
    data = {
        "token": record.token,
        "frame": record.frame,
        "place": place,
        "settings": settings,
        "result": record.result,
        "poses": record.poses,
        "pivot": record.pivot,
        "rotation_mode": record.rotation_mode,
        "member": record.member,
        "helper": pointer("helper", record.helper) if record.helper else helper,
        "follow": record.follow,
        "catch_inverse": record.catch_inverse,
        "constraints": [channel_data(channel) for channel in record.constraints],
        "curves": [channel_data(c) | _encode_edit(edit) for c, edit in record.edits.items()],
        "idle": [channel_data(channel) | {"rest": rest} for channel, rest in record.idle.items()],
    }
    return parsing.compact_json(data), objects


def _encode_edit(edit: CurveEdit) -> dict[str, Any]:
    return {
        "own": list(edit.own),
        "removed": list(edit.removed),
        "changed": list(zip(edit.before, edit.after, strict=True)),
        "rest": edit.rest,
        "covered": list(edit.covered),
    }


def _encode_subject(subject: Subject, pointer: str) -> dict[str, Any]:
    bone = {"bone": [subject.bone, _rest_position(subject.data.bone)]} if subject.bone else {}
    return {"object": pointer, **bone}


def decode(
    parsed: Parsed, subject: Subject, objects: dict[str, Any], present: Container[Any]
) -> Record:
    """`present` are objects known to be in a scene, which saves looking for each."""
    helper = objects.get(parsed.helper)
    parsing.require(helper is None or helper.id_type == "OBJECT")
    holders = subject, Subject(helper)
    is_as_named = True

    def channel(data: ChannelData) -> Channel:
        nonlocal is_as_named
        holder, name = holders[data.on_helper], ""
        if data.constraint:
            name = _constraint_name(holder, *data.constraint)
            is_as_named &= name == data.constraint[0]
        return Channel(holder, data.property, data.axis, name)

    place = _decode_place(parsed.place, objects, present)
    record = Record(
        **parsed.plain,
        place=place,
        place_name=parsed.place.name,
        settings=_decode_settings(parsed.settings, objects),
        edits={channel(data): edit for data, edit in parsed.edits if helper or not data.on_helper},
        constraints=[channel(data) for data in parsed.constraints if helper or not data.on_helper],
        helper=helper,
        is_broken=bool(parsed.helper) and helper is None,
        idle={channel(data): rest for data, rest in parsed.idle if not data.on_helper},
    )
    bone = parsed.place.bone[0] if parsed.place.bone else ""
    if is_as_named and place is not None and getattr(place, "bone", "") == bone:
        names = parsed.helper, parsed.place.pointer, parsed.settings.get("colliders", "")
        pointers = {name: objects[name] for name in names if objects.get(name)}
        object.__setattr__(record, "encoded", (parsed.text, pointers))
    return record


def _decode_settings(data: dict[str, Any], objects: Any) -> dict[str, Any]:
    settings = dict(data)
    if colliders := objects.get(settings.pop("colliders", "")):
        settings["colliders"] = colliders
    return settings


def _decode_place(data: PlaceData, objects: Any, present: Container[Any]) -> Place | None:
    if data.point:
        return data.point
    owner = objects.get(data.pointer)
    parsing.require(owner is None or owner.id_type == "OBJECT")
    # Our own pointer keeps a deleted object in the file, in no collection.
    if owner and not (owner in present or owner.library or owner.users_collection):
        return None
    if owner is None or data.bone is None:
        return Subject(owner) if owner else None
    name, rest = data.bone
    bones = owner.data.bones
    if name in bones:
        return Subject(owner, name)
    # Blender does not tell custom properties of a renamed bone, but it still lies where it did.
    renamed = [bone.name for bone in bones if _rest_position(bone) == rest]
    return Subject(owner, renamed[0]) if len(renamed) == 1 else None


def _rest_position(bone: Any) -> list[float]:
    return [*bone.head_local, *bone.tail_local]


def _constraint_name(holder: Subject, name: str, position: int, kind: str) -> str:
    """Find a constraint again, by its place in the stack if it has been renamed."""
    stack = holder.data.constraints
    if name in stack or not 0 <= position < len(stack) or stack[position].type != kind:
        return name
    # A deleted constraint leaves its curve under the old name; a renamed one takes it along.
    was_deleted = Channel(holder, "influence", constraint=name).fcurve() is not None
    return name if was_deleted else str(stack[position].name)
