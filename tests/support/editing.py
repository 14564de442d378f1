"""What an animator does to a scene between throws."""

import bpy

from .building import curves


def reload(tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))


def slide(obj, frames, after=-1e9, scale=1):
    """Move an object's keys in time, as G and S do in the Dope Sheet."""
    for curve in curves(obj):
        for point in curve.keyframe_points:
            if point.co.x >= after:
                for part in point.co, point.handle_left, point.handle_right:
                    part.x = part.x * scale + frames
        curve.update()


def nudge(thing, frame, path, by, also=()):
    """Go to a frame, change a property from what it shows there, and key it."""
    bpy.context.scene.frame_set(frame)
    setattr(
        thing, path, [value + step for value, step in zip(getattr(thing, path), by, strict=True)]
    )
    for name in path, *also:
        thing.keyframe_insert(name, frame=frame)


def duplicate(obj, how="operator"):
    if how == "copy":
        twin = obj.copy()
        obj.users_collection[0].objects.link(twin)
        return twin
    bpy.context.view_layer.update()
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.duplicate()
    return bpy.context.object


def named_constraint(obj, start):
    return next(constraint for constraint in obj.constraints if constraint.name.startswith(start))
