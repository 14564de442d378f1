"""Turn the names and lengths of a request into the open scene's objects and units."""

import unicodedata
from collections.abc import Mapping
from typing import Any, TypeVar, cast

import bpy
from bpy.types import Collection, Object, PoseBone, Scene

from ...core.errors import ThrowError
from ...core.maths.vectors import Triple, triple
from ...core.notes import did_you_mean
from ...core.settings.declarations import SETTINGS, VOLLEY_SETTINGS, Kind
from ..common.shots import TypedPlace
from ..shot_list.quantities import Metric, split_numbers

_DECLARED = {**SETTINGS, **VOLLEY_SETTINGS}
_Item = TypeVar("_Item")


def find_thing(scene: Scene, name: str) -> Object | PoseBone:
    """Find an object, or a bone as "Rig:bone". Either name may hold colons of its own."""
    objects = {obj.name: obj for obj in scene.objects}
    if obj := _named(name, objects):
        return obj
    splits = [(name[:at], name[at + 1 :]) for at, letter in enumerate(name) if letter == ":"]
    bone_error = None
    for rig_name, bone_name in splits:
        rig = _named(rig_name, objects)
        if rig is None:
            continue
        if rig.pose is None:
            bone_error = f'"{rig.name}" is not an armature, so it has no bone "{bone_name}".'
            continue
        bones = {bone.name: bone for bone in rig.pose.bones}
        if bone := _named(bone_name, bones):
            return bone
        bone_error = f'"{rig.name}" has no bone "{bone_name}"{did_you_mean(bone_name, bones)}'
    if bone_error:
        raise ThrowError(bone_error)
    if len(split_numbers(name) or []) == 2:
        raise ThrowError(f'There is no object "{name}", and a point needs three numbers.')
    known = [*objects] + [
        f"{rig.name}:{bone.name}" for rig in objects.values() if rig.pose for bone in rig.pose.bones
    ]
    raise ThrowError(f'Scene "{scene.name}" has no object "{name}"{did_you_mean(name, known)}')


def _named(name: str, known: Mapping[str, _Item]) -> _Item | None:
    """Return the one item of that name, ignoring spare blanks and how accents are encoded."""
    if name in known:
        return known[name]
    alike = [item for other, item in known.items() if _as_seen(other) == _as_seen(name)]
    return alike[0] if len(alike) == 1 else None


def _as_seen(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def find_place(scene: Scene, place: TypedPlace | None) -> Object | PoseBone | Triple | None:
    if isinstance(place, str):
        return find_thing(scene, place)
    return place and triple(cast(Triple, _in_scene_units(scene, place)))


def find_collection(name: str) -> Collection:
    collections = {collection.name: collection for collection in bpy.data.collections}
    if collection := _named(name, collections):
        return collection
    raise ThrowError(f'The file has no collection "{name}"{did_you_mean(name, collections)}')


def _in_scene_units(scene: Scene, value: object) -> object:
    if isinstance(value, tuple):
        return tuple(_in_scene_units(scene, item) for item in value)
    if isinstance(value, Metric):
        units = scene.unit_settings
        return float(value) / (1 if units.system == "NONE" else units.scale_length)
    return value


def find_settings(scene: Scene, settings: Mapping[str, Any]) -> dict[str, Any]:
    def find(kind: Kind, value: Any) -> object:
        if kind is Kind.COLLECTION:
            return find_collection(value)
        return find_place(scene, value) if kind is Kind.PLACE else _in_scene_units(scene, value)

    return {name: find(_DECLARED[name].kind, value) for name, value in settings.items()}
