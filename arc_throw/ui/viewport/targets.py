"""Make targets, and move them."""

import math

import bpy
import numpy as np
from bpy.types import Context, Object, SpaceView3D
from mathutils import Vector

from ...core.settings.declarations import SETTINGS, Settings
from ...core.settings.presets import with_preset
from ...scene.data.blender_types import not_none
from ...scene.data.dependencies import moves
from ...scene.data.subjects import Place, Subject
from ...scene.data.versions import played_curves
from ..forms.arguments import exists, position
from ..forms.context import group_on, layer_in, scene_in
from ..live.previews import Preview
from ..live.session import session


def reach_of(obj: Object) -> float:
    """Return a distance that makes a fair throw for an object of this size."""
    return max(4.0, 3 * max(obj.dimensions[:]))


def add_target(context: Context, location: Vector, thrown: Object) -> Object:
    """Add an empty and make it the panel's target. The selection stays as it is."""
    empty = bpy.data.objects.new("Target", None)
    size = min(reach_of(thrown) / 16, 2 * max(thrown.dimensions[:]) or math.inf)
    empty.empty_display_type, empty.empty_display_size = "PLAIN_AXES", size
    empty.location = location
    collection, view = not_none(context.collection), context.space_data
    is_ours = collection.is_editable and not collection.override_library
    (collection if is_ours else scene_in(context).collection).objects.link(empty)
    if isinstance(view, SpaceView3D) and view.local_view:
        layer_in(context).update()
        empty.local_view_set(view, True)
    session.form(context).target = empty
    return empty


def is_movable(place: Place | None) -> bool:
    """Tell whether it would stay where it is put: a point, or an object with nothing to move it."""
    if not isinstance(place, Subject):
        return place is not None
    if not exists(place):
        return False
    owner = place.owner
    is_held = place.bone or owner.constraints or np.all(np.array(owner.lock_location))
    is_keyed = any(curve.data_path == "location" for curve in played_curves(owner.animation_data))
    return owner.is_editable and not (is_held or is_keyed or moves(place))


def has_handles(context: Context) -> bool:
    is_draggable = not (session.is_in_volley or session.form(context).is_burst)
    return group_on(context.scene).show_handles and session.preview is not None and is_draggable


def handle_points(preview: Preview | None) -> tuple[Vector | None, Vector | None, Vector | None]:
    """Return where the handles of the apex, the landing and the curve are, if they can be moved."""
    if preview is None:
        return None, None, None
    given, place, flight = preview.args.given, preview.args.place, preview.flight
    top = given.get("apex", given.get("via"))
    has_apex = flight is not None and place is not None and (top is None or is_movable(top))
    curve = None
    if flight and _may_curve(preview):
        # Below the arc, where it is clear of the apex's handle and shows the bow from any side.
        bow, middle, left = flight.bow
        curve = Vector((middle + bow * left).tolist())
    return (
        Vector(preview.sketch.marks[1].tolist()) if has_apex else None,
        position(place) if place and is_movable(place) and "apex" not in given else None,
        curve,
    )


def _may_curve(preview: Preview) -> bool:
    settings = Settings(
        **with_preset({n: v for n, v in preview.args.given.items() if n != "target"})
    )
    is_free = settings.spin == "NONE" and not settings.is_body and "target" in preview.args.given
    is_in_air = settings.terminal_speed is not None
    return (
        is_free and is_in_air and SETTINGS["curve"].applies(settings) and not settings.is_trick_shot
    )


def move(obj: Object, point: Vector) -> None:
    """Put an object's origin on a world point, changing only its unlocked location."""
    to_world = obj.matrix_world @ obj.matrix_basis.inverted_safe()
    wanted = to_world.inverted_safe() @ point - obj.delta_location
    obj.location = np.where(np.array(obj.lock_location), obj.location[:], wanted[:]).tolist()
