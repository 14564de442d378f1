"""A stored throw to and from JSON, with pointers for the data-blocks that it names."""

from collections.abc import Container, Iterable
from operator import attrgetter
from typing import Any

from bpy.types import ID, Bone, Object

from ...core.curves.journal import CurveEdit
from ...core.motion.result import Contact
from ...core.settings.declarations import WAYPOINTS
from ..data.blender_types import armature_of
from ..data.channels import Channel
from ..data.subjects import NOWHERE, Place, Subject
from . import parsing
from .format import CONTACT, KEY, VOLLEY
from .parsing import ChannelData, ParsedThrow, PlaceData
from .record import Record
from .stored_landing import encode_landing
from .volley_member import Member, Volley


def encode(record: Record) -> tuple[str, dict[str, ID]]:
    """Return its JSON, and the data-blocks that this names."""
    if record.encoded:
        return record.encoded
    objects: dict[str, ID] = {}

    def pointer(role: str, block: ID) -> str:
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
            kind = stack[position].type if position >= 0 else ""
            data["constraint"] = [channel.constraint, position, kind]
        return data

    settings = dict(record.settings)
    if colliders := settings.pop("colliders", None):
        settings["colliders"] = pointer("colliders", colliders)
    controls = {
        role: {"name": control.name, **encode_subject(control, pointer(role, control.owner))}
        for role, control in record.named.items()
    }
    place: dict[str, Any] = {"name": record.place_name, "is_apex": record.is_apex}
    if isinstance(record.place, Subject):
        place |= encode_subject(record.place, pointer("place", record.place.owner))
    elif record.place is NOWHERE:
        place["no_target"] = True
    elif record.place:
        place["point"] = record.place
    helper = "gone" if record.is_broken else None
    data = {
        "token": record.token,
        "frame": record.frame,
        "place": place,
        "settings": {name: value for name, value in settings.items() if name not in controls},
        "controls": controls,
        "pushes": record.pushes,
        "result": record.result | {"warnings": list(map(str, record.notes))},
        "kinds": [note.kind for note in record.notes],
        "suggestions": [note.suggestion for note in record.notes],
        "contacts": encode_contacts(record.contacts),
        "poses": record.poses,
        "pivot": record.pivot,
        "rotation_mode": record.rotation_mode,
        "member": record.member and _encode_member(record.member),
        "helper": pointer("helper", record.helper) if record.helper else helper,
        "follow": record.follow,
        "catch_inverse": record.catch_inverse,
        "is_hold": record.is_hold,
        "grip": record.grip,
        "shares_catch": record.shares_catch,
        "landing": encode_landing(record.landing),
        "constraints": [channel_data(channel) for channel in record.constraints],
        "layers": [channel_data(c) | {"digest": digest} for c, digest in record.layers.items()],
        "trace": record.trace,
        "curves": [channel_data(c) | _encode_edit(edit) for c, edit in record.edits.items()],
        "idle": [channel_data(channel) | {"rest": rest} for channel, rest in record.idle.items()],
    }
    return parsing.compact_json(data), objects


def encode_contacts(contacts: Iterable[Contact]) -> list[object]:
    return list(map(attrgetter(*CONTACT), contacts))


def encode_volley(volley: Volley) -> list[object]:
    return [getattr(volley, name) for name in VOLLEY]


def _encode_member(member: Member) -> list[object]:
    shared = encode_volley(member.volley)
    return [shared, member.offset, member.variation, member.name, member.shift]


def _encode_edit(edit: CurveEdit) -> dict[str, Any]:
    own, removed, before, after, covered = (
        list(map(attrgetter(*KEY), keys))
        for keys in (edit.own, edit.removed, edit.before, edit.after, edit.covered)
    )
    changed = list(zip(before, after, strict=True))
    return {
        "own": own,
        "removed": removed,
        "changed": changed,
        "rest": edit.rest,
        "covered": covered,
    }


def encode_subject(subject: Subject, pointer: str) -> dict[str, Any]:
    bone = {"bone": [subject.bone, _rest_position(subject.rest_bone)]} if subject.bone else {}
    return {"object": pointer, **bone}


def decode(
    parsed: ParsedThrow, subject: Subject, objects: dict[str, Any], present: Container[Object]
) -> Record:
    """Return its record. `present` are objects known to be in a scene, which saves a search."""
    helper = objects.get(parsed.helper)
    parsing.require(helper is None or helper.id_type == "OBJECT")
    is_as_named = True

    def channel(data: ChannelData) -> Channel:
        nonlocal is_as_named
        holder, name = Subject(helper) if data.on_helper and helper else subject, ""
        if data.constraint:
            name = _constraint_name(holder, *data.constraint)
            is_as_named &= name == data.constraint[0]
        return Channel(holder, data.property, data.axis, name)

    place = decode_place(parsed.place, objects, present)
    controls = {role: decode_place(at, objects, present) for role, at in parsed.controls.items()}
    settings = decode_settings(parsed.settings, objects)
    # A hand that is gone is only no longer eased, but the name of a waypoint stays, to refuse by.
    settings |= {role: parsed.controls[role].name for role in WAYPOINTS if role in controls}
    record = Record(
        **parsed.plain,
        place=place,
        place_name=parsed.place.name,
        settings=settings | {role: control for role, control in controls.items() if control},
        edits={channel(data): edit for data, edit in parsed.edits if helper or not data.on_helper},
        constraints=[channel(data) for data in parsed.constraints if helper or not data.on_helper],
        layers={channel(data): digest for data, digest in parsed.layers},
        helper=helper,
        is_broken=bool(parsed.helper) and helper is None,
        idle={channel(data): rest for data, rest in parsed.idle if not data.on_helper},
    )
    bone = parsed.place.bone[0] if parsed.place.bone else ""
    if is_as_named and not controls and place is not None and getattr(place, "bone", "") == bone:
        names = parsed.helper, parsed.place.pointer, parsed.settings.get("colliders", "")
        pointers = {name: objects[name] for name in names if objects.get(name)}
        object.__setattr__(record, "encoded", (parsed.text, pointers))
    return record


def decode_settings(data: dict[str, Any], objects: Any) -> dict[str, Any]:
    settings = dict(data)
    if colliders := objects.get(settings.pop("colliders", "")):
        settings["colliders"] = colliders
    return settings


def decode_place(data: PlaceData, objects: Any, present: Container[Object]) -> Place | None:
    if data.is_nowhere:
        return NOWHERE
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
    bones = armature_of(owner).bones
    if name in bones:
        return Subject(owner, name)
    # Blender does not tell custom properties of a renamed bone, but it still lies where it did.
    renamed = [bone.name for bone in bones if _rest_position(bone) == rest]
    return Subject(owner, renamed[0]) if len(renamed) == 1 else None


def _rest_position(bone: Bone) -> list[float]:
    return [*bone.head_local[:], *bone.tail_local[:]]


def _constraint_name(holder: Subject, name: str, position: int, kind: str) -> str:
    """Return a constraint's present name, found by its place in the stack if it was renamed."""
    stack = holder.data.constraints
    if name in stack or not 0 <= position < len(stack) or stack[position].type != kind:
        return name
    # A deleted constraint leaves its curve under the old name; a renamed one takes it along.
    was_deleted = Channel(holder, "influence", constraint=name).fcurve() is not None
    return name if was_deleted else str(stack[position].name)
