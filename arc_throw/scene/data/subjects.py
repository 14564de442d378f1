"""Objects and pose bones behind one interface, and the points that can stand in for a target."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Bone, Collection, Object, PoseBone

from ...core.errors import ThrowError
from ...core.maths.vectors import Triple, triple
from ...core.settings.declarations import LARGEST
from .blender_types import Throwable, armature_of, not_none

# Looking a class up in bpy.types is slow enough to show in a volley.
_THROWABLE = bpy.types.Object, bpy.types.PoseBone
_ROTATION_PROPERTIES = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_POSE_PATHS = "location", "rotation_", "scale", "delta_", "constraints["
_PREFIX = re.compile(r'pose\.bones\["(?:[^"\\]|\\.)*"\]\.')


@dataclass(frozen=True, slots=True)
class Subject:
    """An object, or one of its pose bones. Bones go by name, as Blender rebuilds poses freely."""

    owner: Object
    bone: str = ""

    @property
    def data(self) -> Throwable:
        """The object or pose bone itself."""
        return self.pose_bone if self.bone else self.owner

    @property
    def pose_bone(self) -> PoseBone:
        return not_none(self.owner.pose).bones[self.bone]

    @property
    def rest_bone(self) -> Bone:
        return armature_of(self.owner).bones[self.bone]

    @property
    def is_mesh(self) -> bool:
        return not self.bone and self.owner.type == "MESH"

    @property
    def name(self) -> str:
        return f"{self.owner.name}:{self.bone}" if self.bone else str(self.owner.name)

    @property
    def short_name(self) -> str:
        """The name of the bone without its armature's, or else of the object."""
        return self.bone or str(self.owner.name)

    @property
    def prefix(self) -> str:
        """What the paths of its curves start with."""
        return f'pose.bones["{bpy.utils.escape_identifier(self.bone)}"].' if self.bone else ""

    @property
    def rotation_property(self) -> str:
        return rotation_property(self.data.rotation_mode)

    @property
    def parent(self) -> "Subject | None":
        owner = self.owner
        if self.bone:
            bone = self.rest_bone.parent
            return Subject(owner, bone.name if bone else "")
        if owner.parent is None:
            return None
        return subject_in(owner.parent, owner.parent_bone if owner.parent_type == "BONE" else "")

    @property
    def pose_paths(self) -> tuple[str, ...]:
        """What the paths start with of the curves and drivers that bear on where it is."""
        prefix = self.prefix
        return tuple(prefix + name for name in _POSE_PATHS)

    def animates(self, path: str) -> bool:
        return prefix_moved_by(path) == self.prefix


class Nowhere(Enum):
    """The place of a throw that has no target. None is for one whose target was deleted."""

    NOWHERE = auto()


NOWHERE = Nowhere.NOWHERE
Place = Subject | Triple | Nowhere


def rotation_property(mode: str) -> str:
    return _ROTATION_PROPERTIES.get(mode, "rotation_euler")


@lru_cache(maxsize=4096)  # a rig's hundreds of paths are asked about again and again
def prefix_moved_by(path: str) -> str | None:
    """Return the prefix of the subject on whose place a curve's path bears, if it does."""
    prefix = match[0] if (match := _PREFIX.match(path)) else ""
    return prefix if path.startswith(_POSE_PATHS, len(prefix)) else None


def subject_in(owner: Object, bone: str) -> Subject:
    """Return the bone if the object has it, and otherwise the object."""
    return Subject(owner, bone if bone and owner.pose and bone in owner.pose.bones else "")


def subjects_of(owner: Object) -> list[Subject]:
    """Return the object, and then its pose bones."""
    return [Subject(owner, bone) for bone in ("", *(owner.pose.bones.keys() if owner.pose else ()))]


def as_subject(thing: object) -> Subject:
    subject = _subject_of(thing, "The thrown object")
    if subject is None:
        raise ThrowError(f"The thing to throw must be an object or a pose bone, {_not(thing)}")
    return subject


def as_hand(thing: object, role: str) -> Subject:
    subject = _subject_of(thing, role)
    if subject is None:
        raise ThrowError(f"{role} must be an object or a pose bone, {_not(thing)}")
    return subject


def as_place(thing: Any, role: str) -> Subject | Triple:
    """Return an object, a pose bone or a world point, checked. `role` names it in a refusal."""
    if type(thing) is tuple and len(thing) == 3:
        x, y, z = thing
        if {type(x), type(y), type(z)} <= {float, int} and abs(x) + abs(y) + abs(z) <= LARGEST:
            return float(x), float(y), float(z)
    if subject := _subject_of(thing, f"The {role}"):
        return subject
    try:
        point = np.array(list(thing))
    except (TypeError, ValueError):
        point = np.array([])
    if point.shape != (3,) or point.dtype.kind not in "iuf" or isinstance(thing, bytes | set):
        raise ThrowError(
            f"The {role} must be an object, a pose bone or a point (x, y, z), {_not(thing)}"
        )
    if not (np.abs(point) <= LARGEST).all():
        raise ThrowError(
            f"The {role}'s coordinates must be finite and within {LARGEST:,.0f}, "
            f"not {triple(point)}."
        )
    return triple(point)


def as_collection(thing: object) -> Collection:
    if isinstance(thing, str):
        raise ThrowError(f"Colliders must be a collection; pass bpy.data.collections[{thing!r}].")
    if not isinstance(thing, bpy.types.Collection):
        raise ThrowError(f"Colliders must be a collection, {_not(thing)}")
    try:
        return not_none(thing.original)
    except ReferenceError:
        raise ThrowError("The Colliders collection has been deleted; pick another.") from None


def _subject_of(thing: object, role: str) -> Subject | None:
    if not isinstance(thing, _THROWABLE):
        return None
    try:
        owner: Any = thing.id_data
        return Subject(owner.original, thing.name if isinstance(thing, _THROWABLE[1]) else "")
    except ReferenceError:
        raise ThrowError(f"{role} has been deleted, or undone; look it up again.") from None


def _not(thing: object) -> str:
    if isinstance(thing, str):
        return f"not a name; pass bpy.data.objects[{thing!r}]."
    if isinstance(thing, bpy.types.Bone | bpy.types.EditBone):
        return f"not a rest bone; pass rig.pose.bones[{thing.name!r}]."
    return f"not {repr(thing)[:60]}."
