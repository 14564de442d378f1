"""Sets for volleys and bursts, and what Blender plays of instances."""

import math

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from tests.support.building import box, floor


def terrain(name="Hills", size=80, cuts=60, height=3.0):
    obj = floor(name, size, cuts=cuts)
    for vertex in obj.data.vertices:
        x, y, _ = vertex.co
        vertex.co.z = height * math.sin(x / 4) * math.cos(y / 5)
    return obj


def tree_of(obj):
    points = [obj.matrix_basis @ vertex.co for vertex in obj.data.vertices]
    obj.data.calc_loop_triangles()
    return BVHTree.FromPolygons(points, [tuple(t.vertices) for t in obj.data.loop_triangles])


def height_over(tree, point):
    return point[2] - tree.ray_cast((point[0], point[1], 500), (0, 0, -1))[0].z


def arrow(name="Arrow", location=(-30, 0, 6), **properties):
    """Its tip is at (0, 0.6, 0)."""
    return box(name, (0.02, 0.8, 0.02), location, offset=(0, 0.2, 0), **properties)


def wall(columns=5, rows=4, size=(0.4, 0.2, 0.2)):
    """Bricks that touch each other and the floor, across the X axis."""
    x, _, z = size
    return [
        box(
            f"Brick {r:02} {c:02}",
            size,
            ((c - (columns - 1) / 2 + r % 2 / 2) * x, 0, (r + 0.5) * z),
        )
        for r in range(rows)
        for c in range(columns)
    ]


def go_to(frame):
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)


def instances_on(frame):
    """Return the name of what each instance shows, and its matrix, by the member's number."""
    go_to(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    return sorted(
        (
            (each.persistent_id[0], each.object.name, np.array(each.matrix_world))
            for each in graph.object_instances
            if each.is_instance
        ),
        key=lambda found: found[:2],
    )
