"""From the mouse pointer to a place in the scene."""

from collections.abc import Collection
from typing import Any

from bpy_extras import view3d_utils
from mathutils import Vector, geometry

_MOST_SKIPPED = 64  # faces that a ray may pass through
_GRAZING = 0.05  # the sine of the flattest view in which a level plane is still of use


class Pointer:
    """A ray through the viewport."""

    def __init__(self, region: Any, pixel: Any) -> None:
        self._region, self._pixel = region, pixel
        self.direction = view3d_utils.region_2d_to_vector_3d(region, region.data, pixel)
        self.origin = view3d_utils.region_2d_to_origin_3d(region, region.data, pixel)

    def surface(self, context: Any, ignored: Collection[Any]) -> tuple[Any, Any] | None:
        """Return the first point on a visible surface, and its normal on the viewer's side."""
        depsgraph, origin = context.evaluated_depsgraph_get(), self.origin
        for _ in range(_MOST_SKIPPED):
            is_hit, point, normal, _face, obj, _matrix = context.scene.ray_cast(
                depsgraph, origin, self.direction
            )
            if not is_hit:
                break
            obj = obj.original
            # An instanced object need not be in the view layer itself.
            is_hidden = obj.visible_get() and not obj.visible_get(viewport=context.space_data)
            if obj not in ignored and not is_hidden and obj.display_type not in ("WIRE", "BOUNDS"):
                return point, -normal if normal.dot(self.direction) > 0 else normal
            origin = point + self.direction * (1e-4 + 1e-6 * point.length)
        return None

    def on_level(self, point: Any, up: Any) -> Any:
        """Return a place as high as the point or, seen from the side, as far away as it."""
        if abs(self.direction.dot(up)) > _GRAZING:
            hit = geometry.intersect_line_plane(
                self.origin, self.origin + self.direction, point, up
            )
            if hit and (hit - self.origin).dot(self.direction) > 0:
                return hit
        region = self._region
        return view3d_utils.region_2d_to_location_3d(region, region.data, self._pixel, point)

    def along(self, point: Any, up: Any) -> float:
        """Return how far above the point the pointer is."""
        if abs(self.direction.dot(up)) > 1 - _GRAZING:
            # From above, the top of the screen has to stand for up.
            region = self._region
            beside = view3d_utils.region_2d_to_location_3d(region, region.data, self._pixel, point)
            return float((beside - point).dot(region.data.view_rotation @ Vector((0, 1, 0))))
        nearest: Any = geometry.intersect_line_line(
            point, point + up, self.origin, self.origin + self.direction
        )
        return float((nearest[0] - point).dot(up))


def region_under(context: Any, event: Any) -> Any:
    """Return the area's 3D view: in quad view, the one under the pointer."""
    views = [region for region in context.area.regions if region.type == "WINDOW"]
    for view in views:
        x, y = pixel_of(event, view)
        if 0 <= x < view.width and 0 <= y < view.height:
            return view
    return views[-1]


def pixel_of(event: Any, region: Any) -> Any:
    return Vector((event.mouse_x - region.x, event.mouse_y - region.y))


def pixel_at(point: Any, region: Any) -> Any:
    return view3d_utils.location_3d_to_region_2d(region, region.data, point)
