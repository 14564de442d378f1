"""Skinned characters, and their mass as measured from the meshes that Blender plays."""

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from .building import add, key, mesh_of
from .playback import pose

_BONES = (
    ("root", (0, 0, 0), (0, 0.3, 0), None),
    ("hips", (0, 0, 0.9), (0, 0, 1.7), "root"),
    ("thighs", (0, 0, 0.9), (0, 0, 0.45), "hips"),
    ("shins", (0, 0, 0.45), (0, 0, 0), "thighs"),
    ("arm", (0.25, 0, 1.45), (0.85, 0, 1.45), "hips"),
)


def skeleton(name="Acrobat", location=(0, 0, 0), **properties):
    rig = add(name, bpy.data.armatures.new(name), location, **properties)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, head, tail, parent in _BONES:
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.use_deform = head, tail, bool(parent)
        bone.parent = rig.data.edit_bones[parent] if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    return rig


def skin(rig, widths):
    """Give the named bones a box each, in one skinned mesh."""

    def build(shape):
        for name, width in widths.items():
            bone = rig.data.bones[name]
            sized = Matrix.Diagonal((width, bone.length, width, 1)) @ Matrix.Translation(
                (0, 0.5, 0)
            )
            bmesh.ops.create_cube(shape, size=1, matrix=bone.matrix_local @ sized)

    mesh = add(f"{rig.name} Skin", mesh_of(build), parent=rig)
    for index, name in enumerate(widths):
        mesh.vertex_groups.new(name=name).add(range(8 * index, 8 * index + 8), 1, "REPLACE")
    mesh.modifiers.new("Armature", "ARMATURE").object = rig
    return mesh


def acrobat(name="Acrobat", location=(0, 0, 0), interpolation=None, **properties):
    """She faces -Y, is tucked from frame 16 to 22, and waves one arm."""
    rig = skeleton(name, location, **properties)
    skin(rig, {"hips": 0.3, "thighs": 0.25, "shins": 0.2, "arm": 0.1})
    for bone, bend in ("thighs", (-2.2, 0, 0)), ("shins", (2.4, 0, 0)), ("arm", (-1, 0, 0.5)):
        poses = {6: (0, 0, 0), 16: bend, 22: bend, 32: (0, 0, 0)}
        key(rig.pose.bones[bone], "rotation_euler", poses, interpolation)
    return rig


def mass_points(rig, frame):
    """Return points and masses that have the centre and the inertia of its closed meshes."""
    pose(rig, frame)
    points, masses = [], []
    for obj in rig.children_recursive:
        played = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        vertices = np.array([played.matrix_world @ vertex.co for vertex in played.data.vertices])
        corners = vertices[[triangle.vertices for triangle in played.data.loop_triangles]]
        # Each triangle makes a tetrahedron with the middle of its box, or of the whole mesh.
        islands = vertices.reshape(-1, 8 if obj.name.endswith("Skin") else len(vertices), 3)
        first = np.array([triangle.vertices[0] for triangle in played.data.loop_triangles])
        apexes = islands.mean(axis=1)[first // islands.shape[1], None]
        tetrahedra = np.concatenate([corners, apexes], axis=1)
        middles = tetrahedra.mean(axis=1, keepdims=True)
        points += [(middles + (tetrahedra - middles) / 5**0.5).reshape(-1, 3)]
        masses += [np.linalg.det(corners - apexes).repeat(4)]
    return np.concatenate(points), np.concatenate(masses) / np.concatenate(masses).sum()


def mass_centre(rig, frame):
    points, masses = mass_points(rig, frame)
    return masses @ points


def angular_momentum(rig, frame, step=0.5):
    (before, masses), (after, _) = (mass_points(rig, frame + side * step) for side in (-1, 1))
    return masses @ np.cross(before - masses @ before, after - masses @ after) / (2 * step)
