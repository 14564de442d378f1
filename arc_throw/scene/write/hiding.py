"""Hide the members of a volley, with their children, until they are released.

Drivers do it, as they leave the user's own keys alone and need no add-on and no auto-run.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import bpy
from bpy.types import FCurve, Object

from ..data.animation import drivers_on
from ..data.blender_types import has_property, not_none
from ..data.change import Change
from ..data.subjects import Subject
from ..read.many_objects import children_by_parent
from ..store import storage
from ..store.volley_tags import HIDDEN_UNTIL, HIDING_PATHS, is_hiding

_CHILD_TAG = "_arc_throw_hidden"  # to find a child again once it has left the member


def hide(change: Change, key_frames: Mapping[Object, float]) -> None:
    """Hide each object until its curve frame, but for any that the user hides already."""
    for root, obj in _families(key_frames):
        if obj != root and obj.is_editable:
            change.set_property(obj, _CHILD_TAG, True)
        for path in HIDING_PATHS:
            animation = obj.animation_data
            if obj.is_editable and not (
                getattr(obj, path) or (animation and animation.drivers.find(path))
            ):
                change.on_rollback(partial(_remove, obj, path))
                _add(obj, path, HIDDEN_UNTIL.format(key_frames[root]))


def reveal(change: Change, owners: Iterable[Object]) -> list[Object]:
    """Undo `hide`, and return the objects that it had been done to.

    Any child that is no longer under a member is revealed too, as nothing else would do that.
    """
    children = {obj for obj in bpy.data.objects if has_property(obj, _CHILD_TAG)}
    parents = {child.parent for child in children}
    hidden = [obj for obj in owners if obj in parents or _hiding_drivers(obj)]
    strays = [c for c in children if c.is_editable and not _may_hide_children(c.parent)]
    for _root, obj in _families([*hidden, *strays]):
        if obj in children:
            change.set_property(obj, _CHILD_TAG, None)
        for curve in _hiding_drivers(obj):
            path, expression = curve.data_path, not_none(curve.driver).expression
            change.on_rollback(partial(_add, obj, path, expression))
            _remove(obj, path)
    return hidden


def leave_to_user(change: Change, owners: Iterable[Object]) -> None:
    """Let the children of forgotten members keep their drivers, wherever they go."""
    for _root, obj in _families(filter(_hiding_drivers, owners)):
        if has_property(obj, _CHILD_TAG):
            change.set_property(obj, _CHILD_TAG, None)


def _hiding_drivers(obj: Object) -> list[FCurve]:
    return list(filter(is_hiding, drivers_on(obj)))


def _may_hide_children(obj: Object | None) -> bool:
    return obj is not None and bool(
        _hiding_drivers(obj) or storage.volleys_on(Subject(obj)) or _may_hide_children(obj.parent)
    )


def _families(roots: Iterable[Object]) -> Iterator[tuple[Object, Object]]:
    waiting = [(root, root) for root in roots]
    children = children_by_parent() if waiting else {}
    while waiting:
        yield (pair := waiting.pop())
        waiting += [(pair[0], child) for child in children.get(pair[1], ())]


def _add(obj: Object, path: str, expression: str) -> None:
    curve = not_none(obj.animation_data_create()).drivers.new(path)
    curve.keyframe_points.clear()
    not_none(curve.driver).type, not_none(curve.driver).expression = "SCRIPTED", expression


def _remove(obj: Object, path: str) -> None:
    animation = not_none(obj.animation_data)
    animation.drivers.remove(not_none(animation.drivers.find(path)))
    if not (animation.action or animation.drivers or animation.nla_tracks):
        obj.animation_data_clear()
    if getattr(obj, path):
        setattr(obj, path, False)
