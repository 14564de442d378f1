"""The keyed empty whose location a constraint adds to a hand's control, beside the user's keys."""

import zlib
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from bpy.types import CopyLocationConstraint, Object, Scene

from ....core.curves.hand_offsets import Push, offset_keys
from ....core.curves.key_lists import WIDTH, KeyList
from ...data import versions
from ...data.blender_types import has_property
from ...data.change import Change
from ...data.channels import influence, read_keys, vector_channels
from ...data.subjects import Subject, subjects_of
from .. import constraints
from ..helpers import new_empty

_TAG = "_arc_throw_offset"  # on the empty: a checksum of its keys as they were written
_NAME = "Throw Offset"
_SIZE = 0.02
_BUT_FRAMES = [1, 3, *range(5, WIDTH)]  # the columns of a key that stay when the shot is slid


class HandOffset:
    """One control's offset, which all throws share. Once the user changes it, it is theirs."""

    def __init__(self, change: Change, control: Subject, scene: Scene) -> None:
        self._change, self._control, self._scene = change, control, scene
        self._name = ""  # of the constraint
        self.empty: Object | None = None
        for constraint in control.data.constraints:
            if isinstance(constraint, CopyLocationConstraint):
                self._take_up(constraint)

    def _take_up(self, constraint: CopyLocationConstraint) -> None:
        empty = constraint.target
        if empty is None and constraint.name == _NAME:
            self._name = constraint.name
        elif empty and _is_as_written(self._control, constraint):
            self._name = constraint.name
            # A duplicate of the rig keeps the one that they share.
            if self._change.users_of(empty) <= {self._control.owner}:
                self.empty = empty

    def muted(self) -> str:
        """Return the constraint's name if that is switched off."""
        return self._name if self._name and self._control.data.constraints[self._name].mute else ""

    def write(self, pushes: Sequence[Push], spared: Sequence[tuple[float, float]]) -> None:
        if not pushes and not self.empty:
            return
        empty = self.empty = self.empty or self._new_empty()
        channels = vector_channels(Subject(empty), "location")
        for channel, keys in zip(channels, offset_keys(pushes, spared), strict=True):
            self._change.set_keys(channel, KeyList.of(keys))
            self._change.set_value(channel, 0.0)
        self._change.set_property(empty, _TAG, _checksum(empty))

    def remove(self) -> None:
        if self._name:
            constraints.remove_constraint(self._change, self._control, self._name)
        if empty := self.empty:
            self._change.on_commit(lambda: self._change.delete(empty))
            self._change.set_property(empty, _TAG, "")

    def leave_to_user(self) -> None:
        if self.empty:
            self._change.set_property(self.empty, _TAG, "")

    def _new_empty(self) -> Object:
        change, control = self._change, self._control
        empty = new_empty(change, control, self._scene, f"{control.short_name} Offset", _SIZE)
        if self._name:
            change.set_attribute(control.data.constraints[self._name], "target", empty)
        else:
            added = constraints.add_follow(change, control, _NAME, Subject(empty), "LOCATION")
            cast(CopyLocationConstraint, added).use_offset, added.influence = True, 1.0
            self._name = added.name
        return empty


def is_offset(obj: Object) -> bool:
    """Tell whether it is an offset that has not been left to the user."""
    return has_property(obj, _TAG) and bool(obj[_TAG])


def has_offset(control: Subject) -> bool:
    return any(map(is_offset, _copied_by(control)))


def offset_of(control: Subject) -> Object | None:
    """Return the empty that moves this control now, if an update would key it again."""
    stack = (c for c in control.data.constraints if isinstance(c, CopyLocationConstraint))
    return next((c.target for c in stack if not c.mute and _is_as_written(control, c)), None)


def _is_as_written(control: Subject, constraint: CopyLocationConstraint) -> bool:
    empty, strength = constraint.target, influence(control, constraint)
    if empty is None or not has_property(empty, _TAG):
        return False
    is_turned_down = strength.value() != 1 or strength.fcurve() or strength.driver()
    is_rigged = empty.parent or empty.constraints
    return not (is_turned_down or is_rigged) and _has_its_keys(empty)


def offsets_in(change: Change, scene: Scene) -> Iterator[tuple[Object, list[Subject]]]:
    """Yield each offset that only controls point to, with those of them that are not deleted."""
    for empty in filter(is_offset, scene.objects):
        users = [u for u in change.users_of(empty) if getattr(u, "users_collection", True)]
        owners = [user for user in users if isinstance(user, Object) and user.is_editable]
        controls = [s for owner in owners for s in subjects_of(owner) if empty in _copied_by(s)]
        if empty.is_editable and _has_its_keys(empty) and {c.owner for c in controls} == {*users}:
            yield empty, controls


def _copied_by(control: Subject) -> list[Object]:
    stack = control.data.constraints
    return [c.target for c in stack if isinstance(c, CopyLocationConstraint) and c.target]


def _has_its_keys(empty: Object) -> bool:
    # The first files of format 2 count the keys' frames too.
    return any(empty[_TAG] == _checksum(empty, columns) for columns in (_BUT_FRAMES, slice(None)))


def _checksum(empty: Object, columns: slice | list[int] = _BUT_FRAMES) -> str:
    curves = versions.played_curves(empty.animation_data)
    keys = [read_keys(curve).rows[:, columns].astype(np.float32).tobytes() for curve in curves]
    changes = sum(len(curve.modifiers) + curve.mute for curve in curves)
    return f"{zlib.crc32(b''.join(keys), changes):x}"
