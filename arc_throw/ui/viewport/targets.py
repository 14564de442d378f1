"""Make targets, and move them."""

from collections.abc import Sequence
from typing import Any, cast

import bpy
from mathutils import Vector

from ...scene.data.dependencies import moves
from ...scene.data.subjects import Place, Subject
from ...scene.data.versions import played_curves
from ..forms.arguments import exists
from ..live.previews import Preview


def add_empty(context: Any, location: Any, size: float) -> Any:
    """Add a target and leave the selection as it is."""
    empty = bpy.data.objects.new("Target", None)
    empty.empty_display_type, empty.empty_display_size = "PLAIN_AXES", size
    empty.location = location
    collection = context.collection
    is_ours = collection.is_editable and not collection.override_library
    (collection if is_ours else context.scene.collection).objects.link(empty)
    if context.space_data and getattr(context.space_data, "local_view", None):
        context.view_layer.update()
        empty.local_view_set(context.space_data, True)
    return empty


def is_movable(place: Place | None) -> bool:
    """Tell whether it would stay where it is put: a point, or an object with nothing to move it."""
    if not isinstance(place, Subject):
        return place is not None
    if not exists(place):
        return False
    owner = place.owner
    is_held = place.bone or owner.constraints or all(cast(Sequence[bool], owner.lock_location))
    return bool(owner.is_editable and not is_held and not moves(place) and not _is_keyed(owner))


def handle_points(preview: Preview | None) -> tuple[Any, Any]:
    """Return where the apex's and the landing's handles are; None for one that cannot be moved."""
    if preview is None:
        return None, None
    place, is_apex = preview.aim.place, "apex" in preview.aim.given
    can_move = is_movable(place)
    has_apex = preview.flight is not None and (can_move or not is_apex)
    return (
        preview.sketch.marks[1].tolist() if has_apex else None,
        position(place) if place and can_move and not is_apex else None,
    )


def position(place: Place) -> Any:
    if isinstance(place, Subject):
        matrix = place.owner.matrix_world
        return matrix @ place.pose_bone.head if place.bone else matrix.translation.copy()
    return Vector(place)


def move(obj: Any, point: Any) -> None:
    """Put an object's origin on a world point, changing only its unlocked location."""
    to_world = obj.matrix_world @ obj.matrix_basis.inverted_safe()
    wanted = to_world.inverted_safe() @ point - obj.delta_location
    obj.location = [
        old if is_locked else new
        for old, new, is_locked in zip(obj.location, wanted, obj.lock_location, strict=True)
    ]


def _is_keyed(obj: Any) -> bool:
    return any(curve.data_path == "location" for curve in played_curves(obj.animation_data))
