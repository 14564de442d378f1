"""Hide the members of a volley, with their children, until they are released.

Drivers do it, as they leave the user's own keys alone and need no add-on and no auto-run.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from bpy.types import Object

from ..data.blender_types import not_none
from ..data.change import Change
from ..read.many_objects import children_by_parent
from ..store.additions import HIDDEN_UNTIL, HIDING_PATHS, is_hiding


def hide(change: Change, key_frames: Mapping[Object, float]) -> None:
    """What the user has hidden, or hides by animation, is left as it is."""
    for root, obj in _families(key_frames):
        for path in HIDING_PATHS:
            animation = obj.animation_data
            if obj.is_editable and not (
                getattr(obj, path) or (animation and animation.drivers.find(path))
            ):
                change.on_rollback(partial(_remove, obj, path))
                _add(obj, path, HIDDEN_UNTIL.format(key_frames[root]))


def reveal(change: Change, owners: Iterable[Object]) -> list[Object]:
    """Undo `hide`, and return the objects that it had been done to."""
    hidden = [
        o for o in owners if o.animation_data and any(map(is_hiding, o.animation_data.drivers))
    ]
    for _root, obj in _families(hidden):
        for curve in list(
            filter(is_hiding, obj.animation_data.drivers if obj.animation_data else ())
        ):
            change.on_rollback(
                partial(_add, obj, curve.data_path, not_none(curve.driver).expression)
            )
            _remove(obj, curve.data_path)
    return hidden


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
