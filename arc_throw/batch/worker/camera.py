"""Get a whole flight into the picture."""

import math
from typing import cast

import bpy
import numpy as np
from bpy.types import Camera, Object, Scene, SunLight
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector

from ...core.maths.vectors import Array, unit
from .blend_files import add_object
from .trails import Trail, survey

_MARGIN = 1.2
_TILT = math.radians(12)  # looking down a little, so that the floor shows
_MOST_WIDENING = 2.5
_SAFE_AREA = 0.97  # of the picture


def ensure_camera(scene: Scene, trails: list[Trail]) -> None:
    """Give a scene that has no camera one that frames the flights, and light if it has none."""
    scene.camera = scene.camera or next((o for o in scene.objects if o.type == "CAMERA"), None)
    if scene.camera or not trails:
        return
    scene.camera = _framing_camera(scene, trails, survey(scene, trails))
    if not any(obj.type == "LIGHT" for obj in scene.objects):
        scene.world = scene.world or bpy.data.worlds.new("Arc Throw World")
        sun = cast(SunLight, bpy.data.lights.new("Arc Throw Sun", "SUN"))
        sun.energy = 3
        lamp = add_object(sun.name, sun)
        over_the_shoulder = Matrix.Rotation(-0.7, 4, "X") @ Matrix.Rotation(-0.5, 4, "Y")
        lamp.matrix_world = scene.camera.matrix_world @ over_the_shoulder


def show_whole_flights(scene: Scene, trails: list[Trail], points: Array) -> None:
    """Take the shot's camera that sees most, and widen or replace it to see every point."""
    cuts = [marker.camera for marker in scene.timeline_markers if marker.camera]
    cameras = [each for each in (scene.camera, *cuts) if each and each.type == "CAMERA"]
    reaches = {each: _reach(scene, each, points) for each in cameras}
    scene.timeline_markers.clear()  # they would switch the camera back
    camera = min(reaches, key=lambda each: max(reaches[each], _SAFE_AREA), default=None)
    if camera is None or reaches[camera] > _MOST_WIDENING:
        scene.camera = _framing_camera(scene, trails, points)
        return
    scene.camera = camera
    if reaches[camera] <= _SAFE_AREA:
        return
    # Zoom out from the same spot, as moving back could put a wall in the way.
    data = cast(Camera, cast(Camera, camera.data).copy())
    data.animation_data_clear()
    widening = reaches[camera] / _SAFE_AREA
    data.lens /= widening
    data.ortho_scale *= widening
    data.shift_x /= widening
    data.shift_y /= widening
    scene.camera = add_object(data.name, data)
    scene.camera.matrix_world = camera.matrix_world


def _reach(scene: Scene, camera: Object, points: Array) -> float:
    """Return how far from the middle of the picture the points lie, where 1 is its edge."""
    if cast(Camera, camera.data).type == "PANO":
        return 0.0
    views = np.array([world_to_camera_view(scene, camera, Vector(point)) for point in points])
    return float(np.abs(views[:, :2] * 2 - 1).max()) if views[:, 2].min() > 0 else math.inf


def _framing_camera(scene: Scene, trails: list[Trail], points: Array) -> Object:
    """Add a camera that looks at the longest flight from the side."""
    gravity = np.array(scene.gravity)
    up = unit(-gravity) if gravity.any() else np.array((0.0, 0.0, 1.0))
    sides = [np.cross(trail.path[-1] - trail.path[0], up) for trail in trails]
    side = max(sides, key=lambda each: float(each @ each))
    if np.linalg.norm(side) < 1e-4:  # straight up and down
        side = np.cross((1, 0, 0) if abs(up[0]) < 0.9 else (0, 0, 1), up)
    # Of the two sides, the one nearer to Blender's front view.
    back = unit(-side if side[1] > 0 else side) * math.cos(_TILT) + up * math.sin(_TILT)
    right = unit(np.cross(up, back))

    data = bpy.data.cameras.new("Arc Throw Camera")
    camera = add_object(data.name, data)
    axes = np.column_stack((right, np.cross(back, right), back))
    camera.matrix_world = Matrix(axes.tolist()).to_4x4()
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    padded = middle + (points - middle) * _MARGIN
    depsgraph = bpy.context.evaluated_depsgraph_get()
    camera.location, _ = camera.camera_fit_coords(depsgraph, padded.ravel().tolist())
    distance = float(np.linalg.norm(np.array(camera.location) - middle))
    data.clip_start, data.clip_end = distance / 100, distance * 100
    depsgraph.update()
    return camera
