"""Recognise the add-on's helpers, constraints and baked copies, and any change made to them."""

import re
import zlib

import numpy as np
from bpy.types import ChildOfConstraint, Constraint, Object, Scene

from ...core.curves.spaces import Pose, decompose
from ...core.maths import quaternions
from ...core.maths.vectors import Array
from ..data import versions
from ..data.blender_types import has_property
from ..data.channels import Channel, is_muted, read_points
from ..data.dependencies import has_deltas
from ..data.subjects import Place, Subject

HELPER_TAG = "_arc_throw_helper"
BAKED_TAG = "_arc_throw_baked"
# The ways to follow a helper, with each one's type of constraint.
FOLLOWS = {
    "ALL": "COPY_TRANSFORMS",  # in place of the subject's own transform
    "UNTIL_KEYS": "COPY_TRANSFORMS",  # the same, up to keys that were set after an earlier solve
    "ON_TOP": "COPY_TRANSFORMS",  # in place of its parent, so that its own keys still play
    "LOCATION": "COPY_LOCATION",  # its own rotation and scale play
}
_GIVEN_NAME = re.compile(r"((.* )?(Flight|Hold)|.* Grip|Catch) -?[\d.e+-]+|Child Of")
# What a catch and a Copy Location have until the user changes it.
_SWITCHES: dict[str, dict[str, object]] = {
    "CHILD_OF": {
        f"use_{p}_{axis}": True for p in ("location", "rotation", "scale") for axis in "xyz"
    },
    "COPY_LOCATION": {"use_offset": False}
    | {f"{name}_{axis}": name == "use" for name in ("use", "invert") for axis in "xyz"},
}


def is_helper(obj: Object) -> bool:
    return has_property(obj, HELPER_TAG)


def baked_doubles(scene: Scene) -> set[Object]:
    """Return the baked copies whose originals are still there.

    The shared mesh tells, as a name can change and a pointer would keep a deleted original.
    """
    baked = {obj for obj in scene.objects if has_property(obj, BAKED_TAG)}
    others = (obj for obj in scene.objects if obj not in baked) if baked else ()
    shown = {obj.data or obj.instance_collection for obj in others}
    return {obj for obj in baked if (obj.data or obj.instance_collection) in shown}


def squash_empties(constraint: Constraint) -> tuple[Object, Object] | None:
    """Return the axis and its child that scales, if the constraint is a throw's squash."""
    axis, scaled = constraint.space_object, getattr(constraint, "target", None)
    is_ours = axis and scaled and scaled.parent == axis and is_helper(axis)
    return (axis, scaled) if is_ours and axis and scaled else None


def layer_empties(constraint: Constraint) -> list[Object]:
    """Return the empties that are left of a layer, parents first."""
    pointed_to = constraint.space_object, getattr(constraint, "target", None)
    return [obj for obj in pointed_to if obj and is_helper(obj)]


def layer_digest(constraint: Constraint) -> int:
    """Return a number that any edit of a layer changes, but for sliding its keys in time."""
    numbers = [float(constraint.mute)]
    for empty in layer_empties(constraint):
        curves = versions.played_curves(empty.animation_data)
        numbers += [value for curve in curves for value in read_points(curve, "co")[:, 1]]
        numbers += [len(empty.constraints), *(is_muted(c) + len(c.modifiers) for c in curves)]
        numbers += [] if curves else [*empty.location[:], *empty.rotation_quaternion[:]]
    return zlib.crc32(np.array(numbers, dtype="<f4").tobytes())


def is_given_name(name: str) -> bool:
    """Tell the name that we gave a helper or a constraint from one that the user chose."""
    return bool(_GIVEN_NAME.fullmatch(name))


def without_shear(pose: Array) -> Pose:
    return decompose(pose[:3, :3], np.ones(3)) or Pose(quaternions.IDENTITY, np.ones(3))


def is_follow_as_made(constraint: Constraint, way: str) -> bool:
    wanted = _SWITCHES.get(constraint.type, {"mix_mode": "REPLACE"}) | {"mute": False}
    if way == "ON_TOP":
        wanted["mix_mode"] = "BEFORE_FULL"
    spaces = ("WORLD", "CUSTOM") if way == "ON_TOP" else ("WORLD",)
    is_in_space = constraint.owner_space in spaces and constraint.target_space in spaces
    return constraint.type == FOLLOWS.get(way) and is_in_space and _has(constraint, wanted)


def is_catch_as_made(
    constraint: Constraint, target: Place | None, inverse: list[float] | None
) -> bool:
    """Tell whether a catch is unchanged. A deleted target, or an older file's inverse, is None."""
    wanted: dict[str, object] = _SWITCHES["CHILD_OF"] | {"mute": False}
    if isinstance(target, Subject):
        wanted |= {"target": target.owner, "subtarget": target.bone}
    if not isinstance(constraint, ChildOfConstraint) or not _has(constraint, wanted):
        return False
    found = [value for row in constraint.inverse_matrix[:] for value in row[:]]
    return inverse is None or found == np.array(inverse, dtype=np.float32).tolist()


def _has(constraint: Constraint, settings: dict[str, object]) -> bool:
    return all(getattr(constraint, name) == value for name, value in settings.items())


def is_altered(helper: Object, catch: str) -> bool:
    """Tell whether the user has set it up so that it would not play new keys as they are."""
    animation = helper.animation_data
    return bool(
        helper.parent
        or helper.rotation_mode != "QUATERNION"
        or has_deltas(helper)
        or any(constraint.name != catch for constraint in helper.constraints)
        or (animation and (animation.drivers or animation.nla_tracks))
        or any(curve.modifiers or is_muted(curve) for curve in versions.played_curves(animation))
    )


def is_as_placed(helper: Object, followed: Object, pose: Array) -> bool:
    """Tell whether what has no keys is as `place_helper` and `followed_for` left it."""
    if followed != helper and not (
        followed
        and followed.parent == helper
        and is_helper(followed)
        and followed.matrix_basis.is_identity
        and not (followed.animation_data or followed.constraints)
    ):
        return False
    carrier = Subject(helper)
    is_in_place = np.allclose(helper.location[:], pose[:3, 3], atol=1e-5)
    return bool(is_in_place or Channel(carrier, "location").fcurve()) and all(
        Channel(carrier, name).fcurve()
        # A quaternion and its negative are one rotation.
        or any(np.allclose(getattr(helper, name), sign * wanted, atol=1e-5) for sign in (1, -1))
        for name, wanted in zip(("rotation_quaternion", "scale"), without_shear(pose), strict=True)
    )
