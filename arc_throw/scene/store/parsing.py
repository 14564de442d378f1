"""Read the JSON of stored throws into plain data, and check every field on the way.

A damaged field raises one of `DAMAGE` here, and not something obscure where it is used. Nothing in
the result points into Blender, so it stays true through undo and can be kept.
"""

import json
import math
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...core.curves.journal import CurveEdit
from ...core.curves.key_lists import NO_KEYS, KeyList
from ...core.curves.keys import Key
from ...core.maths.vectors import Triple, triple
from ...core.motion.result import Contact
from ...core.motion.situation import Variation
from ...core.notes import OBSTACLE, Note, Suggestion
from ...core.settings.declarations import CONTROLS, SETTINGS, WAYPOINTS
from .format import CONTACT, KEY, RESULT_FIGURES, VOLLEY
from .stored_landing import decode_landing
from .volley_member import Member, Volley

DAMAGE = (LookupError, TypeError, AttributeError, ValueError, OverflowError)
SEPARATOR = ",\n"  # between two throws, so that each is parsed only once

_ROTATION_MODES = ("QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
_CHANNEL_COUNTS = {
    **dict.fromkeys(("location", "rotation_euler", "scale"), 3),
    **dict.fromkeys(("rotation_quaternion", "rotation_axis_angle"), 4),
    **dict.fromkeys(("influence", "rigid_body.kinematic"), 1),
}

_Kind = TypeVar("_Kind")


class ChannelData(NamedTuple):
    on_helper: bool
    property: str
    axis: int
    constraint: tuple[str, int, str] | None  # its name, its place in the stack and its type


class PlaceData(NamedTuple):
    name: str
    point: Triple | None
    pointer: str
    bone: tuple[str, list[float]] | None  # its name and its rest position
    is_nowhere: bool


class ParsedThrow(NamedTuple):
    text: str
    plain: dict[str, Any]  # the fields of `Record` that name nothing in Blender
    settings: dict[str, Any]
    place: PlaceData
    controls: dict[str, PlaceData]
    helper: str
    edits: list[tuple[ChannelData, CurveEdit]]
    constraints: list[ChannelData]
    idle: list[tuple[ChannelData, float]]
    layers: list[tuple[ChannelData, int]]


def parse_throws(text: str) -> list[ParsedThrow]:
    text = text.strip()
    require(text[0] + text[-1] == "[]")
    first, *others = text[1:-1].split(SEPARATOR + '{"')
    return [parsed for line in (first, *('{"' + o for o in others)) for parsed in _parse_line(line)]


def drop_parsed() -> None:
    _parse_line.cache_clear()


@lru_cache(maxsize=2048)
def _parse_line(line: str) -> list[ParsedThrow]:
    found = json.loads(f"[{line}]")
    return [_parse(data, line if len(found) == 1 else compact_json(data)) for data in found]


def compact_json(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


def _parse(data: dict[str, Any], text: str) -> ParsedThrow:
    member, inverse = data["member"], data.get("catch_inverse")
    is_hold = typed(data.get("is_hold", False), bool)
    pushes = typed(data.get("pushes", {}), dict)
    plain = {
        "token": typed(data["token"], str),
        "frame": number(data["frame"]),
        "is_apex": typed(data["place"]["is_apex"], bool),
        "result": _result(data["result"], is_hold),
        "notes": notes(data["result"]["warnings"], data.get("kinds"), data.get("suggestions")),
        "contacts": contacts(data.get("contacts", [])),
        "poses": numbers(data["poses"], 24),
        "pivot": numbers(data["pivot"], 3),
        "rotation_mode": rotation_mode(data["rotation_mode"]),
        "member": None if member is None else _member(*member),
        "follow": typed(data.get("follow", "ALL"), str),
        "catch_inverse": None if inverse is None else numbers(inverse, 16),
        "pushes": {role: triple(numbers(slope, 3)) for role, slope in pushes.items()},
        "is_hold": is_hold,
        "trace": list(map(number, typed(data.get("trace", []), list))),
        "grip": None if data.get("grip") is None else numbers(data["grip"], 16),
        "shares_catch": typed(data.get("shares_catch", False), bool),
        "landing": decode_landing(typed(data.get("landing", ""), str)),
    }
    edits = [(_channel(entry), _edit(entry)) for entry in data["curves"]]
    constraints = list(map(_channel, data["constraints"]))
    layers = [(_channel(entry), typed(entry["digest"], int)) for entry in data.get("layers", ())]
    added = {*constraints, *(channel for channel, _ in layers)}
    member = plain["member"]
    is_instanced = isinstance(member, Member) and member.volley.is_instanced  # so without keys
    require(edits or is_instanced)
    require({channel for channel, _ in edits if channel.constraint} >= added)
    on_helper = {channel.property for channel, _ in edits if channel.on_helper and not channel.axis}
    is_followed = any(not channel.on_helper for channel in constraints)
    is_keyed = ("influence" if is_hold else "location") in on_helper
    require(data["helper"] in (None, "gone") or (is_keyed and is_followed))
    controls = {role: place(at) for role, at in typed(data.get("controls", {}), dict).items()}
    for role, at in controls.items():
        require(role in (*CONTROLS, *WAYPOINTS) and at.pointer and not at.point)
    require(controls.keys().isdisjoint(CONTROLS) or number(data["settings"]["ease"]) > 0)
    return ParsedThrow(
        text,
        plain,
        settings(data["settings"]),
        place(data["place"]),
        controls,
        typed(data["helper"] or "", str),
        edits,
        constraints,
        [(_channel(entry), number(entry["rest"])) for entry in data.get("idle", ())],
        layers,
    )


def require(condition: object) -> None:
    if not condition:
        raise ValueError("a stored field is out of its range")


def typed(value: Any, kind: type[_Kind]) -> _Kind:
    if not isinstance(value, kind):
        raise TypeError(f"a stored field is not a {kind.__name__}")
    return value


def number(value: Any) -> float:
    require(math.isfinite(value) and abs(value) < 1e30)
    return float(value)


def numbers(values: Any, count: int) -> list[float]:
    require(len(typed(values, list)) == count)
    return list(map(number, values))


def rotation_mode(mode: Any) -> str:
    require(mode in _ROTATION_MODES)
    return str(mode)


def check_channel(name: Any, axis: Any) -> None:
    require(0 <= typed(axis, int) < _CHANNEL_COUNTS[name])


def settings(data: Any) -> dict[str, Any]:
    """Return the settings, checked only as far as they are used before the throw is solved."""
    number(typed(data, dict).get("land_frame", 0))
    for name in "colliders", "ending":
        typed(data.get(name, ""), str)
    # JSON has made lists of them, and a list is no point to the sidebar.
    return {
        name: tuple(v) if name == "via" and isinstance(v, list) else v for name, v in data.items()
    }


def volley(values: Any) -> Volley:
    fields = dict(zip(VOLLEY, values, strict=True))
    for name, kind in ("token", str), ("options", dict), ("on_surface", bool):
        typed(fields[name], kind)
    for value in fields["frame"], *fields["options"].values():
        number(value)
    return Volley(**fields)


def place(data: dict[str, Any]) -> PlaceData:
    point = triple(numbers(data["point"], 3)) if "point" in data else None
    bone = (typed(data["bone"][0], str), numbers(data["bone"][1], 6)) if "bone" in data else None
    name, pointer = typed(data["name"], str), typed(data.get("object", ""), str)
    return PlaceData(name, point, pointer, bone, typed(data.get("no_target", False), bool))


def contacts(rows: Any) -> tuple[Contact, ...]:
    return tuple(
        Contact(
            frame=number(data["frame"]),
            position=triple(numbers(data["position"], 3)),
            normal=triple(numbers(data["normal"], 3)),
            speed=number(data["speed"]),
            other=typed(data["other"], str),
        )
        for data in (dict(zip(CONTACT, row, strict=True)) for row in typed(rows, list))
    )


def _member(shared: Any, offset: Any, factors: Any, name: Any = "", shift: Any = None) -> Member:
    require(min(numbers(factors, 2)) >= 0)
    own = triple(numbers(offset, 3)), Variation(*factors), typed(name, str)
    return Member(volley(shared), *own, None if shift is None else triple(numbers(shift, 3)))


def _result(data: dict[str, Any], is_hold: bool) -> dict[str, Any]:
    result: dict[str, Any] = {
        name: number(data[name]) if count == 1 else triple(numbers(data[name], count))
        for name, count in RESULT_FIGURES.items()
    }
    release, land, end = (result[f"{at}_frame"] for at in ("release", "land", "end"))
    require(release == land == end if is_hold else release < land <= end)
    return result


def notes(texts: Any, kinds: Any = None, suggestions: Any = None) -> list[Note]:
    """Return stored warnings, which keep their text, kind and suggestion, but not their figures."""
    texts = [typed(text, str) for text in typed(texts, list)]
    # Older files and the packed form have no kinds.
    kinds = kinds or [OBSTACLE if text.startswith("It passes") else "stored" for text in texts]
    offers = [each and _suggestion(*each) for each in suggestions or [None] * len(texts)]
    return [
        Note(typed(kind, str), "{text}", offer, text=text)
        for kind, offer, text in zip(kinds, offers, texts, strict=True)
    ]


def _suggestion(setting: Any, value: Any) -> Suggestion:
    require(setting in SETTINGS)
    return Suggestion(setting, tuple(value) if isinstance(value, list) else value)


def _channel(data: dict[str, Any]) -> ChannelData:
    check_channel(data["property"], data["index"])
    constraint = None
    if data["property"] == "influence":
        name, position, kind = data["constraint"]
        require(name)
        constraint = typed(name, str), typed(position, int), typed(kind, str)
    return ChannelData(typed(data["on_helper"], bool), data["property"], data["index"], constraint)


def _edit(data: dict[str, Any]) -> CurveEdit:
    require(data["own"])
    return CurveEdit(
        own=_keys(data["own"]),
        removed=_keys(data["removed"]),
        before=_keys([before for before, _ in data["changed"]]),
        after=_keys([after for _, after in data["changed"]]),
        rest=None if data["rest"] is None else number(data["rest"]),
        covered=_keys(data.get("covered", [])),
    )


def _keys(data: Any) -> KeyList:
    if data == []:  # as most are
        return NO_KEYS
    keys = (Key(**dict(zip(KEY, values, strict=True))) for values in typed(data, list))
    return checked_keys(KeyList.of(keys))


def checked_keys(keys: KeyList) -> KeyList:
    styles = keys.rows[:, 6:11]
    require((np.abs(keys.rows) < 1e30).all() and (np.diff(keys.frames) > 0).all())
    require(((styles >= 0) & (styles <= (4, 4, 12, 3, 5))).all())
    return keys
