"""Names for Blender's types, and narrowing where its type stubs are vaguer than Blender is."""

from collections.abc import Iterable, Sequence
from typing import TypeVar, cast

from bpy.types import ID, Armature, Collection, Mesh, Object, PoseBone
from mathutils import Vector

Throwable = Object | PoseBone
Throwables = Throwable | Collection | Iterable[Throwable]
Target = Throwable | Vector | Sequence[float]

_Pointer = TypeVar("_Pointer")


def not_none(pointer: _Pointer | None) -> _Pointer:
    """Return a pointer that is known to be set. The stubs allow None for every one."""
    assert pointer is not None
    return pointer


def mesh_of(obj: Object) -> Mesh:
    return cast(Mesh, obj.data)


def armature_of(obj: Object) -> Armature:
    return cast(Armature, obj.data)


def has_property(holder: ID | PoseBone, name: str) -> bool:
    """Tell whether it has a custom property."""
    return name in holder  # type: ignore[operator]
