"""Volley members whose only animation is one packed throw, just as it was written.

These are updated and cleared as arrays. Any other member goes the way of a single throw.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Action, FCurve, Object, Scene

from ...core.curves.keys import Interpolation
from ...core.maths.vectors import Array
from ..data import actions, versions
from ..data.blender_types import not_none
from ..data.channels import is_locked, is_muted
from ..data.subjects import Subject
from ..data.unkeyed_moves import is_near, unkeyed_values
from . import additions, storage
from .format import PACKED_CATCH
from .packed_form import PackedThrow
from .volley_tags import is_hiding


class UntouchedThrow(NamedTuple):
    subject: Subject
    packed: PackedThrow
    keys: Array  # a row for each, as stored
    action: Action
    slot: int

    @property
    def pattern(self) -> tuple[object, ...]:
        """What another throw must share with it to reuse its action."""
        is_free = self.keys[:, 6].astype(bool).tobytes()
        return self.packed.header.curves, (is_free, *self.packed.counts)

    def is_moved(self, scene: Scene, shown: float | None) -> bool:
        """Tell whether the user has put it somewhere else, on a frame before its release."""
        obj, packed, curves = self.subject.owner, self.packed, self.packed.header.curves
        if shown is None or shown > packed.frame:
            return False
        turned = getattr(obj, curves[3][0], ()) if len(curves) > 3 else ()
        if all(map(is_near, (*obj.location[:], *turned), packed.rests)):
            return False  # nearly always, and much quicker to tell
        channels = [channel for channel in packed.header.channels(self.subject) if channel.is_pose]
        return bool(unkeyed_values(channels, scene, packed.frame, packed.end_frame))


def untouched_among(subjects: Iterable[Subject]) -> dict[Subject, UntouchedThrow]:
    found = {}
    for subject in subjects:
        packed, animation = storage.packed_on(subject), subject.owner.animation_data
        if packed and animation and animation.action and _is_set_up_alike(subject.owner, packed):
            keys = packed.key_rows()
            if _has_keys(versions.played_curves(animation), packed, keys):
                slot = versions.slot_number(animation)
                found[subject] = UntouchedThrow(subject, packed, keys, animation.action, slot)
    return found


def _is_set_up_alike(obj: Object, packed: PackedThrow) -> bool:
    animation, has_catch = not_none(obj.animation_data), packed.header.curves[-1][0] == "influence"
    if (
        not_none(animation.action).users > 1
        or not all(map(is_hiding, animation.drivers))
        or animation.nla_tracks
        or not obj.is_editable
        or obj.rotation_mode != packed.header.rotation_mode
        or actions.throws_in(animation.action) != [packed.header.token]
        or [len(c.keyframe_points) for c in versions.all_curves(animation.action)] != packed.counts
        or obj.constraints.keys() != [PACKED_CATCH] * has_catch
    ):
        return False
    return not has_catch or additions.is_catch_as_made(
        obj.constraints[0], packed.place({packed.target}), packed.catch_inverse
    )


def _has_keys(curves: list[FCurve], packed: PackedThrow, keys: Array) -> bool:
    if (
        len(curves) != len(packed.counts)
        or any(c.modifiers or c.mute or c.lock or c.extrapolation != "CONSTANT" for c in curves)
        or is_locked(curves[0])
        or is_muted(curves[0])
    ):
        return False
    points = np.empty((3, 2 * len(keys)), dtype=np.float32)
    interpolations, types = np.empty((2, len(keys)), dtype=np.int32)
    at = 0
    for curve, count in zip(curves, packed.counts, strict=True):
        read = curve.keyframe_points.foreach_get
        for part, name in zip(points, ("co", "handle_left", "handle_right"), strict=True):
            read(name, part[2 * at : 2 * (at + count)])
        read("interpolation", interpolations[at : at + count])
        read("type", types[at : at + count])
        at += count
    steps = 2 * (packed.header.curves[-1][0] == "influence")
    return bool(
        (interpolations[: len(keys) - steps] == Interpolation.BEZIER).all()
        and not types.any()
        and (points.reshape(3, -1, 2).transpose(1, 0, 2).reshape(-1, 6) == keys[:, :6]).all()
    )
