"""The arguments of one throw, in a form that is safe to keep between redraws."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bpy.types import Object, PoseBone
from mathutils import Vector

from ...core.errors import ThrowError
from ...core.maths.vectors import Triple
from ...core.settings.declarations import LAUNCH_SETTINGS, WAYPOINTS
from ...core.settings.ending_kinds import ending_kind
from ...scene.data.subjects import NOWHERE, Place, Subject, as_subject


@dataclass(frozen=True)
class ThrowArguments:
    """The target and the given settings. Bones go by name, as Blender frees them unannounced."""

    given: Mapping[str, Any]

    @classmethod
    def of(cls, **given: object) -> "ThrowArguments":
        return cls({name: _kept(value) for name, value in given.items() if value is not None})

    def changed(self, **changes: object) -> "ThrowArguments":
        return self.of(**{**self.given, **changes})

    @property
    def place(self) -> Subject | Triple | None:
        """The target, or the apex that stands in for it."""
        place: Subject | Triple | None = self.given.get("target", self.given.get("apex"))
        return place

    @property
    def is_let_go(self) -> bool:
        """Whether it has no target on purpose, and not because that was deleted."""
        return self.place is None and any(name in self.given for name in LAUNCH_SETTINGS)

    @property
    def is_complete(self) -> bool:
        """Whether it says enough to be solved."""
        return self.place is not None or self.is_let_go

    def let_go(self) -> "ThrowArguments":
        return self if self.is_complete else self.changed(inherit=0.0)

    @property
    def bounces(self) -> bool:
        """Whether the flight depends on other objects than its target."""
        bounces = self.given.get("bounces") or ending_kind(self.given.get("ending")).bounces
        return bool(bounces) or self.is_let_go or not self.given.keys().isdisjoint(WAYPOINTS)

    def keywords(self, *left_out: str) -> dict[str, Any]:
        """Return the keywords for `api.throw` and its relatives."""
        return {name: _live(value) for name, value in self.given.items() if name not in left_out}


def is_alive(obj: Object) -> bool:
    """Tell whether an object still exists. A pointer keeps a deleted one, in no collection."""
    try:
        return bool(obj.library or obj.users_collection)
    except ReferenceError:
        return False


def exists(subject: Subject) -> bool:
    """Tell whether a subject can still be asked for its data."""
    try:
        pose = subject.owner.pose
    except ReferenceError:
        return False
    return not subject.bone or (pose is not None and subject.bone in pose.bones)


def position(place: Place) -> Vector:
    """Return where it is shown, in world space. For a missing bone, that is its armature."""
    assert place is not NOWHERE
    if not isinstance(place, Subject):
        return Vector(place)
    head = place.pose_bone.head if place.bone and exists(place) else Vector()
    return place.owner.matrix_world @ head


def _kept(value: object) -> object:
    return as_subject(value) if isinstance(value, Object | PoseBone) else value


def _live(value: object) -> object:
    if not isinstance(value, Subject):
        return value
    if not exists(value):
        if not is_alive(value.owner):
            raise ThrowError("The target has been deleted; pick another.")
        raise ThrowError(f'"{value.owner.name}" has no bone "{value.bone}"; pick another.')
    return value.data
