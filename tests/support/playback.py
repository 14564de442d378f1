"""Measure what Blender plays, with none of the add-on's code."""

import math

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from .building import curves

G = 9.81
DOWN = np.array([0.0, 0.0, -G])


def pose(thing, frame):
    """Return the world matrix of an object or a pose bone on a frame."""
    whole = math.floor(frame)
    bpy.context.scene.frame_set(whole, subframe=frame - whole)
    if isinstance(thing, bpy.types.PoseBone):
        return np.array(thing.id_data.matrix_world @ thing.matrix)
    return np.array(thing.matrix_world)


def poses(thing, frames):
    return np.array([pose(thing, float(frame)) for frame in frames])


def place(thing, frame, point=(0, 0, 0)):
    return pose(thing, frame)[:3] @ [*point, 1]


def path(thing, frames, point=(0, 0, 0)):
    return poses(thing, frames)[:, :3] @ [*point, 1]


def frames_of(throw, step=0.25, end=None):
    end = throw.land_frame if end is None else end
    return np.append(np.arange(throw.release_frame, end, step), end)


def gap(a, b):
    return float(np.linalg.norm(np.subtract(a, b), axis=-1).max())


def turns_since(matrices, start):
    """Return the world rotations that lead from one matrix to others."""
    return Rotation.from_matrix(matrices[..., :3, :3] @ np.linalg.inv(start[:3, :3]))


def degrees_apart(a, b):
    """Return the greatest angle between the like axes of matrices."""
    a, b = (m[..., :3, :3] / np.linalg.norm(m[..., :3, :3], axis=-2, keepdims=True) for m in (a, b))
    return math.degrees(2 * math.asin(min(np.linalg.norm(a - b, axis=-2).max() / 2, 1)))


def parabola(start, end, seconds, times, gravity=DOWN):
    """Return the one free flight that joins two points in a time."""
    t = np.asarray(times)[:, None]
    return start + np.subtract(end, start) * t / seconds + gravity * t * (t - seconds) / 2


def parabola_error(thing, throw, point=(0, 0, 0), gravity=DOWN, fps=24, step=0.25):
    frames = frames_of(throw, step)
    played, times = path(thing, frames, point), (frames - frames[0]) / fps
    return gap(played, parabola(played[0], played[-1], times[-1], times, gravity))


def key_counts(obj, name):
    return [len(curve.keyframe_points) for curve in curves(obj, name)]


def keys_of(curve):
    return [
        (
            *(round(value, 5) for part in (p.co, p.handle_left, p.handle_right) for value in part),
            p.handle_left_type,
            p.handle_right_type,
            p.interpolation,
            p.easing,
            p.type,
        )
        for p in curve.keyframe_points
    ]


def snapshot():
    """Return all that a refusal must leave alone and that clear must give back."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    state = {
        "names": [
            sorted(block.name for block in blocks)
            for blocks in (bpy.data.scenes, bpy.data.actions, bpy.data.collections)
        ],
        "frame": scene.frame_current,
        "notes": [_ours(block) for block in (scene, *bpy.data.actions, *bpy.data.collections)],
        "slots": [len(getattr(action, "slots", ())) for action in bpy.data.actions],
    }
    for obj in bpy.data.objects:
        animation = obj.animation_data
        state[obj.name] = {
            "action": animation and animation.action and animation.action.name,
            "curves": {(c.data_path, c.array_index): _curve(c) for c in curves(obj)},
            "parent": obj.parent and obj.parent.name,
            "body": obj.rigid_body and obj.rigid_body.kinematic,
            "parts": [_part(part) for part in (obj, *(obj.pose.bones if obj.pose else ()))],
        }
    return state


def _curve(curve):
    return keys_of(curve), curve.extrapolation, curve.mute, [m.type for m in curve.modifiers]


def _ours(holder):
    return {name: _plain(value) for name, value in holder.items() if "_arc_throw" in name}


def _plain(value):
    """Return a custom property's whole content, with data-blocks by name."""
    if isinstance(value, bpy.types.ID):
        return value.name
    if hasattr(value, "items"):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, list) or hasattr(value, "to_list"):
        return list(map(_plain, value))
    return repr(value)


def _constraint(constraint):
    target, inverse = getattr(constraint, "target", None), getattr(constraint, "inverse_matrix", ())
    return (
        *(getattr(constraint, name) for name in ("name", "type", "mute", "owner_space")),
        round(constraint.influence, 5),
        target and target.name,
        [tuple(row) for row in inverse],
    )


def _part(part):
    names = "location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"
    return (
        part.rotation_mode,
        [round(value, 5) for name in names for value in getattr(part, name)],
        list(map(_constraint, part.constraints)),
        _ours(part),
    )


def faults(throw):
    """Return the warnings but for those of a pop, which most throws from a hand have."""
    return [str(note) for note in throw.notes if not note.kind.endswith("_pops")]
