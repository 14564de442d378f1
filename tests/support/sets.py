"""Awkward things to bounce on."""

from itertools import pairwise

import bmesh
import numpy as np

from tests.support.building import add, box, floor, mesh_of


def hills(cuts=40, size=8):
    floor(location=(0, 0, -0.3))
    ground = floor("Hills", size=size, cuts=cuts)
    points = np.empty((len(ground.data.vertices), 3))
    ground.data.vertices.foreach_get("co", points.ravel())
    x, y, _ = points.T
    points[:, 2] = 0.15 * np.sin(1.3 * x) * np.cos(1.1 * y) + 0.05 * np.sin(3.1 * x + y)
    ground.data.vertices.foreach_set("co", points.ravel())


def stairs():
    floor()
    for step in range(6):
        box("Step", (0.4, 3, 1.2 - 0.2 * step), (0.4 * step - 1, 0, 0.6 - 0.1 * step))


def bowl():
    def build(shape):
        bmesh.ops.create_uvsphere(shape, u_segments=32, v_segments=16, radius=3)
        bmesh.ops.delete(shape, geom=[vertex for vertex in shape.verts if vertex.co.z > 0.01])

    add("Bowl", mesh_of(build), (0, 0, 3))


def funnel():
    """A cone of 32 sides, whose walls would meet at the origin."""
    cone = {"segments": 32, "radius1": 0.015, "radius2": 3, "depth": 1.99}
    add("Funnel", mesh_of(lambda shape: bmesh.ops.create_cone(shape, **cone)), (0, 0, 1.005))


def groove(tilt=0.6, slope=0.0, size=6):
    """Two planes that cross along the X axis, which runs downhill by the slope."""
    for side in -1, 1:
        floor("Side", size=size, rotation_euler=(side * tilt, slope, 0))


def rails():
    floor()
    for side in -1, 1:
        box("Rail", (6, 0.04, 0.04), (0, side * 0.06, 0.6), rotation_euler=(0, 0.1, 0))


def monkey():
    floor()
    add("Monkey", mesh_of(bmesh.ops.create_monkey), (0, 0, 0.7), rotation_euler=(-1.4, 0, 0))


def room():
    floor(size=5)
    for x, y in (2, 0), (-2, 0), (0, 2), (0, -2):
        box("Wall", (0.1 if x else 4.2, 0.1 if y else 4.2, 3), (x, y, 1.5))


def cup():
    def build(shape):
        bmesh.ops.create_cone(shape, cap_ends=True, segments=24, radius1=0.3, radius2=0.5, depth=1)
        top = [face for face in shape.faces if face.calc_center_median().z > 0.4]
        bmesh.ops.delete(shape, geom=top, context="FACES_ONLY")

    floor()
    add("Cup", mesh_of(build), (0, 0, 0.51))


SETS = [hills, stairs, bowl, funnel, groove, rails, monkey, room, cup]


def beaker(location=(2, 0, 0), wall=0.002, base=0.004):
    """A party cup 12 cm high and 9 cm across, with walls of some thickness. Its origin is below."""
    outside = [(0, 0), (0.03, 0), (0.045, 0.12)]
    profile = [*outside, (0.045 - wall, 0.12), (0.03 - wall, base), (0, base)]

    def build(shape):
        points = [shape.verts.new((x, 0, z)) for x, z in profile]
        edges = [shape.edges.new(pair) for pair in pairwise(points)]
        bmesh.ops.spin(shape, geom=points + edges, axis=(0, 0, 1), angle=2 * np.pi, steps=24)
        bmesh.ops.remove_doubles(shape, verts=shape.verts, dist=1e-5)
        bmesh.ops.recalc_face_normals(shape, faces=shape.faces)

    return add("Cup", mesh_of(build), location)
