"""Seeded requests for hull landings, and measures of what Blender then plays."""

import math
import random
from typing import NamedTuple

import bmesh
import bpy
import numpy as np
from mathutils import Euler
from mathutils.bvhtree import BVHTree

from .building import add, box, curves, empty, mesh_of
from .playback import poses

AXES = {"X": (1, 0, 0), "Y": (0, 1, 0), "Z": (0, 0, 1)}
AXES |= {f"-{name}": tuple(-part for part in axis) for name, axis in AXES.items()}


def cylinder(name="Can", radius=0.035, height=0.2, location=(0, 0, 0), sides=32):
    cone = {"segments": sides, "radius1": radius, "radius2": radius, "depth": height}
    return add(name, mesh_of(lambda m: bmesh.ops.create_cone(m, cap_ends=True, **cone)), location)


def imported(path, scale=0.3):
    bpy.ops.import_scene.gltf(filepath=str(path))
    (obj,) = (obj for obj in bpy.context.selected_objects if obj.type == "MESH")
    obj.parent, obj.scale = None, (scale,) * 3
    return obj


# Each prop, how far it is typically thrown, and the axes that can point up when it lies still.
PROPS = {
    "die": (lambda: box("Die", (0.016,) * 3), 0.5, list(AXES)),
    "book": (lambda: box("Book", (0.2, 0.14, 0.03)), 1.5, ["Z", "-Z"] * 4 + ["X", "Y"]),
    "brick": (lambda: box("Brick", (0.2, 0.1, 0.065)), 2.0, list(AXES)),
    "crate": (lambda: box("Crate", (0.8, 0.6, 0.5)), 3.5, list(AXES)),
    "coin": (lambda: cylinder("Coin", 0.012, 0.002), 0.5, ["Z", "-Z"]),
    "can": (lambda: cylinder("Can", 0.033, 0.115), 1.5, list(AXES)),
}


class Request(NamedTuple):
    obj: object
    target: object
    settings: dict
    wanted_up: tuple | None


def seeded_request(seed, props=PROPS):
    """Build a prop, a table at some height with two things on it, and a mark there."""
    draw = random.Random(seed)
    build, reach, sides = props[draw.choice(list(props))]
    obj, distance = build(), reach * draw.uniform(0.6, 1.4)
    level, heading = draw.uniform(0, 1), draw.uniform(0, math.tau)
    way = np.array([math.cos(heading), math.sin(heading), 0])
    mark = way * distance + (0, 0, level)
    box("Table", (3 * reach, 3 * reach, 0.1), mark - (0, 0, 0.05))
    for side in -1, 1:
        beside = np.cross(way, (0, 0, side)) * reach * draw.uniform(0.3, 0.6)
        box("Mug", (reach / 12,) * 3, mark + beside + (0, 0, reach / 24))
    obj.location, obj.rotation_mode = (0, 0, level + reach * draw.uniform(0.3, 0.5)), "XYZ"
    obj.rotation_euler = [draw.uniform(-0.5, 0.5) for _ in range(3)]
    settings = {
        "ending": "SETTLE",
        "max_height": reach * draw.uniform(0.1, 0.4),
        "bounciness": draw.choice([None, 0.1, 0.3]),
        "turns": draw.choice([None, 0.5, 1, 2]),
    }
    side, demand = draw.choice(sides), draw.choice(["mark", "face", "face", "face", "pose"])
    target = empty("Mark", mark, rotation_mode="QUATERNION")
    if demand == "face":
        settings["rest_up"] = side
    elif demand == "pose":
        upright = Euler().to_matrix().col[2].rotation_difference(AXES[side]).inverted()
        target.rotation_quaternion = Euler((0, 0, draw.uniform(0, 6))).to_quaternion() @ upright
        settings["land_rotation"] = "TARGET"
    return Request(obj, target, settings, None if demand == "mark" else AXES[side])


def corners_in(obj, matrices):
    """Return the mesh's vertices in the world, by pose."""
    points = np.array([vertex.co[:] for vertex in obj.data.vertices])
    return points @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]


def played_from_landing(obj, throw, step=0.13):
    frames = np.append(np.arange(throw.land_frame - 1, throw.end_frame, step), throw.end_frame)
    return poses(obj, frames)


def gaps_to(solids, corners):
    """Return, by pose, the least distance of a corner outside closed meshes; inside is negative."""
    gaps = np.full(len(corners), np.inf)
    for solid in solids:
        points = [solid.matrix_world @ vertex.co for vertex in solid.data.vertices]
        tree = BVHTree.FromPolygons(points, [face.vertices[:] for face in solid.data.polygons])
        for row, pose in enumerate(corners.tolist()):
            for corner in pose:
                near, normal, _, distance = tree.find_nearest(corner)
                is_inside = (np.subtract(corner, near) @ normal) < -0.99 * distance
                gaps[row] = min(gaps[row], -distance if is_inside else distance)
    return gaps


def allowed_depth(obj):
    return max(0.002, 0.01 * max(obj.dimensions))


def keys_a_frame(obj, throw):
    most = max(len(curve.keyframe_points) for curve in curves(obj))
    return most / (throw.end_frame - throw.release_frame)


def degrees_off_up(matrix, axis):
    way = matrix[:3, :3] @ axis
    return math.degrees(math.acos(min(way[2] / np.linalg.norm(way), 1)))
