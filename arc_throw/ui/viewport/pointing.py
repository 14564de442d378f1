"""From the mouse pointer to a place in the scene."""

import math
from collections.abc import Container
from typing import cast

from bpy.types import Context, Event, Object, Region, RegionView3D, SpaceView3D
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from ...scene.data.blender_types import not_none
from ..forms.context import scene_in

_MOST_SKIPPED = 64  # faces that a ray may pass through
_GRAZING = 0.05  # the sine of the flattest view in which a level plane is still of use


class Pointer:
    """A ray through the viewport."""

    def __init__(self, region: Region, pixel: Vector) -> None:
        self._region, self._view, self._pixel = region, cast(RegionView3D, region.data), pixel[:]
        self.direction = view3d_utils.region_2d_to_vector_3d(region, self._view, self._pixel)
        self.origin = view3d_utils.region_2d_to_origin_3d(region, self._view, self._pixel)
        self._ahead = self.origin + self.direction

    def surface(self, context: Context, ignored: Container[Object]) -> tuple[Vector, Vector] | None:
        """Return the first point on a visible surface, and its normal on the viewer's side."""
        depsgraph, origin = context.evaluated_depsgraph_get(), self.origin
        view = cast(SpaceView3D, context.space_data)
        for _ in range(_MOST_SKIPPED):
            is_hit, point, normal, _face, obj, _matrix = scene_in(context).ray_cast(
                depsgraph, origin, self.direction
            )
            if not is_hit:
                break
            obj = not_none(not_none(obj).original)
            # An instanced object need not be in the view layer itself.
            is_hidden = obj.visible_get() and not obj.visible_get(viewport=view)
            if obj not in ignored and not is_hidden and obj.display_type not in ("WIRE", "BOUNDS"):
                return point, -normal if normal.dot(self.direction) > 0 else normal
            origin = point + self.direction * (1e-4 + 1e-6 * point.length)
        return None

    def pixels_from(self, point: Vector) -> float:
        pixel = pixel_at(point, self._region)
        return math.inf if pixel is None else math.dist(pixel[:], self._pixel)

    def on_level(self, point: Vector, up: Vector) -> Vector:
        """Return a place as high as the point or, seen from the side, as far away as it."""
        if abs(self.direction.dot(up)) > _GRAZING:
            hit = geometry.intersect_line_plane(self.origin, self._ahead, point, up)
            if hit and (hit - self.origin).dot(self.direction) > 0:
                return hit
        return self._as_far_as(point)

    def along(self, point: Vector, up: Vector) -> float:
        """Return how far from the point the pointer is, along a direction such as up."""
        if abs(self.direction.dot(up)) > 1 - _GRAZING:
            # From above, the top of the screen has to stand for up.
            screen_up = self._view.view_rotation @ Vector((0, 1, 0))
            return (self._as_far_as(point) - point).dot(screen_up)
        nearest = geometry.intersect_line_line(point, point + up, self.origin, self._ahead)
        return (not_none(nearest)[0] - point).dot(up)

    def _as_far_as(self, point: Vector) -> Vector:
        return view3d_utils.region_2d_to_location_3d(self._region, self._view, self._pixel, point)


def region_under(context: Context, event: Event) -> Region:
    """Return the area's 3D view: in quad view, the one under the pointer."""
    views = [region for region in not_none(context.area).regions if region.type == "WINDOW"]
    for view in views:
        x, y = pixel_of(event, view)[:]
        if 0 <= x < view.width and 0 <= y < view.height:
            return view
    return views[-1]


def pixel_of(event: Event, region: Region) -> Vector:
    return Vector((event.mouse_x - region.x, event.mouse_y - region.y))


def pixel_at(point: Vector, region: Region) -> Vector | None:
    return view3d_utils.location_3d_to_region_2d(region, not_none(region.data), point)
