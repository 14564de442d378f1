"""The keyed empty whose location a constraint adds to a hand's control, beside the user's keys."""

import zlib
from collections.abc import Sequence
from typing import cast

import bpy
import numpy as np
from bpy.types import CopyLocationConstraint, Object, Scene

from ....core.curves.hand_offsets import Push, offset_keys
from ....core.curves.key_lists import KeyList
from ...data import versions
from ...data.blender_types import has_property
from ...data.change import Change
from ...data.channels import influence, read_keys, vector_channels
from ...data.subjects import Subject
from .. import constraints
from ..helpers import link_beside

_TAG = "_arc_throw_offset"  # on the empty: a checksum of its keys as they were written
_NAME = "Throw Offset"
_SIZE = 0.02


class HandOffset:
    """One control's offset, which all throws share. Once the user changes it, it is theirs."""

    def __init__(self, change: Change, control: Subject, scene: Scene) -> None:
        self._change, self._control, self._scene = change, control, scene
        self._name = ""  # of the constraint
        self._empty: Object | None = None
        for constraint in control.data.constraints:
            if isinstance(constraint, CopyLocationConstraint):
                self._take_up(constraint)

    def _take_up(self, constraint: CopyLocationConstraint) -> None:
        empty = constraint.target
        if empty is None and constraint.name == _NAME:
            self._name = constraint.name
        elif empty and has_property(empty, _TAG) and self._is_as_written(constraint, empty):
            self._name = constraint.name
            # A duplicate of the rig keeps the one that they share.
            if self._change.users_of(empty) <= {self._control.owner}:
                self._empty = empty

    def _is_as_written(self, constraint: CopyLocationConstraint, empty: Object) -> bool:
        strength = influence(self._control, constraint)
        is_turned_down = strength.value() != 1 or strength.fcurve() or strength.driver()
        is_rigged = empty.parent or empty.constraints
        return not (is_turned_down or is_rigged) and empty[_TAG] == _checksum(empty)

    def write(self, pushes: Sequence[Push]) -> None:
        if not pushes and not self._empty:
            return
        empty = self._empty = self._empty or self._new_empty()
        channels = vector_channels(Subject(empty), "location")
        for channel, keys in zip(channels, offset_keys(pushes), strict=True):
            self._change.set_keys(channel, KeyList.of(keys))
            self._change.set_value(channel, 0.0)
        self._tag(empty, _checksum(empty))

    def remove(self) -> None:
        if self._name:
            constraints.remove_constraint(self._change, self._control, self._name)
        if empty := self._empty:
            self._change.on_commit(lambda: self._change.delete(empty))
            self._tag(empty, "")

    def leave_to_user(self) -> None:
        if self._empty:
            self._tag(self._empty, "")

    def _tag(self, empty: Object, checksum: str) -> None:
        old = empty.get(_TAG, "")
        self._change.on_rollback(lambda: empty.__setitem__(_TAG, old))
        empty[_TAG] = checksum

    def _new_empty(self) -> Object:
        change, control = self._change, self._control
        empty = bpy.data.objects.new(f"{control.bone or control.name} Offset", None)
        change.on_rollback(lambda: change.delete(empty))
        empty.empty_display_size = _SIZE
        link_beside(empty, control.owner, self._scene)
        if self._name:
            change.set_attribute(control.data.constraints[self._name], "target", empty)
        else:
            added = constraints.add_follow(change, control, _NAME, Subject(empty), "LOCATION")
            cast(CopyLocationConstraint, added).use_offset, added.influence = True, 1.0
            self._name = added.name
        return empty


def _checksum(empty: Object) -> str:
    curves = versions.played_curves(empty.animation_data)
    keys = [read_keys(curve).rows.astype(np.float32).tobytes() for curve in curves]
    changes = sum(len(curve.modifiers) + curve.mute for curve in curves)
    return f"{zlib.crc32(b''.join(keys), changes):x}"
