"""Build a prop from a few simple solids."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bmesh
import bpy
from bpy.types import Material, Object
from mathutils import Color, Matrix, Vector

from ....core.maths.vectors import Triple
from ....scene.data import versions
from ..blend_files import add_object

Outline = Sequence[tuple[float, float]]

QUARTER = math.pi / 2
_SHARP_ANGLE = math.radians(40)


def _material(colour: str) -> Material:
    """Return a plain material, which looks alike in every engine, for a colour like "#e8762d"."""
    if colour not in bpy.data.materials:
        material: Any = bpy.data.materials.new(colour)  # the stubs take no tuple as a colour
        srgb = Color([byte / 255 for byte in bytes.fromhex(colour[1:])])
        linear = srgb.from_srgb_to_scene_linear()
        material.diffuse_color, material.roughness = (linear.r, linear.g, linear.b, 1), 0.55
        shader = versions.shader_tree(material).nodes["Principled BSDF"]
        shader.inputs["Base Color"].default_value = material.diffuse_color
    return bpy.data.materials[colour]


class Prop:
    """A mesh in the making. Parts are placed by `transform` as it is when they are added."""

    def __init__(self, name: str) -> None:
        self.transform = Matrix()
        self._mesh = bpy.data.meshes.new(name)
        self._whole = bmesh.new()

    def box(self, colour: str, centre: Triple, size: Triple) -> None:
        part = bmesh.new()
        bmesh.ops.create_cube(part, size=1, matrix=Matrix.LocRotScale(centre, None, size))
        bevel = min(0.02, min(size) / 5)
        bmesh.ops.bevel(part, geom=[*part.edges], offset=bevel, affect="EDGES")
        self._add(colour, part)

    def lathe(self, colour: str, outline: Outline, sides: int = 40) -> None:
        """Turn a line of (radius, height) points about Z."""
        part = bmesh.new()
        points = [part.verts.new((radius, 0, height)) for radius, height in outline]
        edges = [part.edges.new(pair) for pair in pairwise(points)]
        bmesh.ops.spin(part, geom=[*points, *edges], axis=(0, 0, 1), angle=math.tau, steps=sides)
        bmesh.ops.remove_doubles(part, verts=part.verts[:], dist=1e-5)
        self._add(colour, part)

    def disc(self, colour: str, radius: float, bottom: float, top: float, sides: int = 40) -> None:
        self.lathe(colour, [(0, bottom), (radius, bottom), (radius, top), (0, top)], sides)

    def ring(self, colour: str, radius: float, thickness: float, height: float = 0) -> None:
        self.lathe(colour, [(radius + x, height + z) for x, z in circle(thickness, 6)], sides=32)

    def rod(self, colour: str, start: Triple, end: Triple, radius: float) -> None:
        span = Vector(end) - Vector(start)
        outer = self.transform
        self.transform = outer @ Matrix.LocRotScale(start, span.to_track_quat("Z", "Y"), None)
        self.disc(colour, radius, 0, span.length, sides=10)
        self.transform = outer

    def plate(self, colour: str, outline: Outline, thickness: float) -> None:
        """Give an outline of (x, z) points some thickness along Y."""
        part = bmesh.new()
        face = part.faces.new([part.verts.new((x, -thickness / 2, z)) for x, z in outline])
        back = bmesh.ops.extrude_face_region(part, geom=[face])["geom"]
        moved = [each for each in back if isinstance(each, bmesh.types.BMVert)]
        bmesh.ops.translate(part, verts=moved, vec=(0, thickness, 0))
        self._add(colour, part)

    def _add(self, colour: str, part: bmesh.types.BMesh) -> None:
        if colour not in self._mesh.materials:
            self._mesh.materials.append(_material(colour))
        part.transform(self.transform)
        bmesh.ops.recalc_face_normals(part, faces=part.faces[:])
        for face in part.faces:
            face.material_index = self._mesh.materials.find(colour)
            face.smooth = True
        for edge in part.edges:
            edge.smooth = edge.calc_face_angle(0) < _SHARP_ANGLE
        part.to_mesh(self._mesh)
        part.free()
        self._whole.from_mesh(self._mesh)

    def place(self, location: Triple, turn: float = 0) -> Object:
        """Add the prop to the scene, turned about Z."""
        self._whole.to_mesh(self._mesh)
        self._whole.free()
        placed = add_object(self._mesh.name, self._mesh, location)
        placed.rotation_euler.z = turn
        return placed


def circle(radius: float, steps: int, turn: float = math.tau) -> Outline:
    """Return points around a circle, from its bottom."""
    angles = (turn * step / steps for step in range(steps + 1))
    return [(radius * math.sin(angle), -radius * math.cos(angle)) for angle in angles]
