"""Small scenes to throw things in."""

import bmesh
import bpy
from mathutils import Matrix

ROTATION_MODES = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE"]


def fresh_scene():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def add(name, data=None, location=(0, 0, 0), **properties):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.location = location
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def empty(name="Empty", location=(0, 0, 0), **properties):
    return add(name, None, location, **properties)


def mesh_of(build):
    shape, mesh = bmesh.new(), bpy.data.meshes.new("Mesh")
    build(shape)
    shape.to_mesh(mesh)
    shape.free()
    return mesh


def box(name="Box", size=(0.2, 0.2, 0.2), location=(0, 0, 0), offset=(0, 0, 0), **properties):
    matrix = Matrix.Translation(offset) @ Matrix.Diagonal((*size, 1))
    mesh = mesh_of(lambda shape: bmesh.ops.create_cube(shape, size=1, matrix=matrix))
    return add(name, mesh, location, **properties)


def ball(name="Ball", radius=0.1, location=(0, 0, 0), **properties):
    mesh = mesh_of(
        lambda shape: bmesh.ops.create_uvsphere(shape, u_segments=16, v_segments=8, radius=radius)
    )
    return add(name, mesh, location, **properties)


def floor(name="Floor", size=200, location=(0, 0, 0), cuts=1, **properties):
    mesh = mesh_of(
        lambda shape: bmesh.ops.create_grid(shape, x_segments=cuts, y_segments=cuts, size=size / 2)
    )
    return add(name, mesh, location, **properties)


def knife(name="Knife", location=(0, 0, 0), **properties):
    """A pyramid from y = -0.1 to its point at y = 0.3, so its centre of mass is the origin."""
    mesh = bpy.data.meshes.new(name)
    base = [(-0.02, -0.1, -0.005), (0.02, -0.1, -0.005), (0.02, -0.1, 0.005), (-0.02, -0.1, 0.005)]
    faces = [(0, 1, 2, 3), (1, 0, 4), (2, 1, 4), (3, 2, 4), (0, 3, 4)]
    mesh.from_pydata([*base, (0, 0.3, 0)], [], faces)
    return add(name, mesh, location, **properties)


def key(holder, path, values, interpolation=None):
    """Key a property from {frame: value}."""
    for frame, value in values.items():
        setattr(holder, path, value)
        holder.keyframe_insert(path, frame=frame)
    for curve in curves(holder.id_data) if interpolation else ():
        if curve.data_path == holder.path_from_id(path):
            for point in curve.keyframe_points:
                point.interpolation = interpolation


def curves(obj, path=""):
    """Return the curves that an object plays, found without the add-on."""
    animation = obj.animation_data
    if not animation or not animation.action:
        return []
    if hasattr(animation, "action_slot"):
        strips = [strip for layer in animation.action.layers for strip in layer.strips]
        bags = [
            strip.channelbag(animation.action_slot) for strip in strips if animation.action_slot
        ]
        found = [curve for bag in bags if bag for curve in bag.fcurves]
    else:
        found = list(animation.action.fcurves)
    return [curve for curve in found if path in curve.data_path]


def rig(name="Rig", location=(0, 0, 0), **properties):
    """An arm and hand, a prop bone on the hand, and a free bone."""
    obj = add(name, bpy.data.armatures.new(name), location, **properties)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, head, tail, parent in (
        ("arm", (0, 0, 1.4), (0, 0.1, 1.9), None),
        ("hand", (0, 0.1, 1.9), (0.1, 0.2, 2.1), "arm"),
        ("prop", (0.1, 0.2, 2.2), (0.3, 0.3, 2.3), "hand"),
        ("free", (1, 0, 0), (1, 0.2, 0.4), None),
    ):
        bone = obj.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.roll = head, tail, 0.3
        bone.parent = obj.data.edit_bones[parent] if parent else None
        bone.use_connect = bone_name == "hand"
    bpy.ops.object.mode_set(mode="OBJECT")
    return obj


def swinging_rig(name="Rig", location=(0, 0, 0), **properties):
    obj = rig(name, location, **properties)
    arm = obj.pose.bones["arm"]
    arm.rotation_mode = "XYZ"
    key(arm, "rotation_euler", {1: (0.2, 0, 1.2), 16: (0, 0.4, -1.4), 70: (1, 0, 0.5)})
    return obj


def constrain(holder, kind, target, bone="", **settings):
    constraint = holder.constraints.new(kind)
    aimed = constraint.targets.new() if kind == "ARMATURE" else constraint
    aimed.target = target
    if bone:
        aimed.subtarget = bone
    for name, value in settings.items():
        setattr(constraint, name, value)
    if kind == "CHILD_OF":
        constraint.set_inverse_pending = False
    return constraint


def push_down(obj):
    """Move the active action into a new NLA strip."""
    animation = obj.animation_data
    action = animation.action
    strip = animation.nla_tracks.new().strips.new(action.name, int(action.frame_range[0]), action)
    animation.action = None
    return strip


def add_rigid_body(obj, kind="ACTIVE"):
    with bpy.context.temp_override(object=obj, active_object=obj):
        bpy.ops.rigidbody.object_add(type=kind)
    return obj.rigid_body


def held_prop(grip):
    """A box in the swinging rig's hand, held by its "parent" or by a "constraint"."""
    prop, thrower = box("Prop"), swinging_rig()
    if grip == "parent":
        prop.parent, prop.parent_type, prop.parent_bone = thrower, "BONE", "hand"
    else:
        key(prop, "location", {1: (0, 0, 0), 5: (0.1, 0, 0)})
        constrain(prop, "CHILD_OF", thrower, "hand")
    return prop
