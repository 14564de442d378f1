"""The arguments of one throw, in a form that is safe to keep between redraws."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import bpy

from ...core.errors import ThrowError
from ...scene.data.subjects import Place, Subject, as_subject


@dataclass(frozen=True)
class Aim:
    """The target and the given settings. Bones go by name, as Blender frees them unannounced."""

    given: Mapping[str, Any]

    @classmethod
    def of(cls, **given: Any) -> "Aim":
        return cls({name: _kept(value) for name, value in given.items() if value is not None})

    def changed(self, **changes: Any) -> "Aim":
        return Aim.of(**{**self.given, **changes})

    @property
    def place(self) -> Place | None:
        """The target, or the apex that stands in for it."""
        place: Place | None = self.given.get("target", self.given.get("apex"))
        return place

    @property
    def bounces(self) -> bool:
        """Whether the flight depends on the scene's geometry."""
        return bool(self.given.get("bounces")) or self.given.get("ending") in ("BOUNCE", "SETTLE")

    def arguments(self, *left_out: str) -> dict[str, Any]:
        """Return the keywords for `api.throw` and its relatives."""
        return {name: _live(value) for name, value in self.given.items() if name not in left_out}


def is_alive(obj: Any) -> bool:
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


def _kept(value: Any) -> Any:
    return as_subject(value) if isinstance(value, bpy.types.Object | bpy.types.PoseBone) else value


def _live(value: Any) -> Any:
    if not isinstance(value, Subject):
        return value
    if not exists(value):
        if not is_alive(value.owner):
            raise ThrowError("The target has been deleted; pick another.")
        raise ThrowError(f'"{value.owner.name}" has no bone "{value.bone}"; pick another.')
    return value.data
