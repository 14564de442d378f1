"""Give an object an action that is safe to write to, and take it back once no throw needs it.

What was done to an action is noted on the action, so the tag follows every copy and append.
"""

from typing import Any

import bpy
from bpy.types import Action, FCurve, Object

from . import versions
from .blender_types import not_none
from .channels import read_keys

_TAG = "_arc_throw"


def _tag(action: Action | None) -> dict[str, Any]:
    tag = action.get(_TAG) if action else None
    return dict(tag.to_dict()) if tag and hasattr(tag, "to_dict") else {}


def _amend(action: Action, **fields: object) -> None:
    action[_TAG] = _tag(action) | fields


def active_action(owner: Object) -> Action | None:
    return owner.animation_data.action if owner.animation_data else None


def own_action(owner: Object) -> None:
    """Make sure that the object has an action that is saved with it and moves nothing else."""
    animation = not_none(owner.animation_data_create())
    action = animation.action
    if action is None:
        animation.action = bpy.data.actions.new(f"{owner.name}Action")
        _amend(animation.action, made=True)
    elif not action.is_editable or action.override_library or versions.shares_curves(owner):
        copy = not_none(action.copy())
        versions.assign_action(animation, copy, versions.slot_number(animation))
        copy.use_fake_user = False
        # By name, because a pointer would count as a user and make the original look shared.
        library = action.library.filepath if action.library else ""
        _amend(copy, original=action.name, library=library)


def new_curve(owner: Object, path: str, index: int, group: str) -> FCurve:
    animation = not_none(owner.animation_data)
    had_slot = versions.slot_of(animation) is not None
    curve: FCurve = versions.new_curve(owner, path, index, group)
    if not had_slot and versions.slot_of(animation):
        _amend(not_none(animation.action), **{f"slot {versions.slot_number(animation)}": True})
    return curve


def active_throws(owner: Object) -> list[str]:
    return throws_in(active_action(owner))


def throws_in(action: Action | None) -> list[str]:
    """Return the tokens of the throws whose keys the action has."""
    return str(_tag(action).get("throws", "")).split()


def set_throws(action: Action, tokens: list[str]) -> None:
    _amend(action, throws=" ".join(tokens))


def tidy(owner: Object) -> None:
    """Undo what `own_action` and `new_curve` did, as far as nothing has come to rely on it."""
    action = active_action(owner)
    tag = _tag(action)
    if action is None or not tag:
        return
    animation = not_none(owner.animation_data)
    slot = versions.slot_number(animation)
    if tag.get(f"slot {slot}") and not versions.played_curves(animation):
        action.slots.remove(animation.action_slot)
    name, library = str(tag.get("original", "")), str(tag.get("library", ""))
    original = bpy.data.actions.get((name, library or None)) if name else None
    is_alike = original not in (None, action) and throws_in(original) == throws_in(action)
    if original and is_alike and _contents(original) == _contents(action):
        versions.assign_action(animation, original, slot)
    elif tag.get("made") and not versions.all_curves(action):
        animation.action = None
        if not animation.drivers and not animation.nla_tracks:
            owner.animation_data_clear()
    elif not tag.get("throws"):
        del action[_TAG]


def _contents(action: Action) -> list[object]:
    curves = versions.all_curves(action)
    return [
        (
            (curve.data_path, curve.array_index, curve.mute, curve.lock, curve.extrapolation),
            len(curve.modifiers),
            read_keys(curve).rows.tobytes(),
        )
        for curve in curves
    ]
