"""Notice that the user has moved a thrown object by hand, and not keyed the move."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

import bpy
from bpy.types import Scene

from .channels import Channel, pose_channels
from .subjects import Subject
from .world import current_frame, key_scale


def shown_frame(scene: Scene) -> float | None:
    """Return the frame that animated properties show, which a script may have left behind."""
    layer = bpy.context.view_layer
    if scene != bpy.context.scene or not layer:
        return None
    return current_frame((layer.depsgraph.scene_eval if layer.depsgraph else None) or scene)


def is_near(a: float, b: float) -> bool:
    return abs(a - b) <= 1e-5 * (1 + abs(a))


def unkeyed_values(
    channels: Sequence[Channel], scene: Scene, release: float, end: float
) -> dict[Channel, float]:
    """Return those of one subject's channels that show something other than their keys."""
    shown, scale = shown_frame(scene) if channels else None, key_scale(scene)
    if shown is None or shown > release or not channels[0].subject.owner.visible_get():
        return {}
    moved: dict[Channel, float] = {}
    for _name, group in groupby(channels, lambda channel: channel.property):
        values = {channel: channel.value() for channel in group}
        differing = {c: v for c, v in values.items() if not is_near(v, c.value_at(shown * scale))}
        if differing and not _is_left_behind(values, release, end, scale):
            moved |= differing
    return moved


def unkeyed_pose(
    subject: Subject, scene: Scene, idle: Mapping[Channel, float]
) -> dict[Channel, float]:
    """Return the pose channels that differ from their keys or, if they have none, from `idle`."""
    shown = shown_frame(scene)
    if shown is None or not subject.owner.visible_get():
        return {}
    pose = {}
    for channel in pose_channels(subject):
        keyed = channel.value_at(shown * key_scale(scene))
        expected = keyed if channel.fcurve() else idle.get(channel, keyed)
        if not is_near(channel.value(), expected) and not channel.driver():
            pose[channel] = channel.value()
    return pose


def _is_left_behind(values: dict[Channel, float], release: float, end: float, scale: float) -> bool:
    """Tell whether the values are those of another frame.

    A hidden object keeps those, and so does one that a script has just keyed on another frame.
    """
    frames = {frame * scale for frame in range(math.floor(release), math.ceil(end) + 1)}
    frames.update(*(channel.key_frames().tolist() for channel in values))
    curves = [(curve, value) for channel, value in values.items() if (curve := channel.fcurve())]
    return any(all(is_near(v, curve.evaluate(frame)) for curve, v in curves) for frame in frames)
