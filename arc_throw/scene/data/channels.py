"""One animatable number, and reading its curve."""

import builtins
import math
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Constraint, FCurve, FModifier

from ...core.curves.key_lists import NO_KEYS, WIDTH, KeyList
from ...core.curves.keys import MERGE_GAP, Handle
from ...core.curves.splice import Curve
from ...core.maths.vectors import Array
from . import versions
from .blender_types import not_none
from .subjects import Subject

# Keyframe attributes, with their columns in a `KeyList` and their types.
_KEY_ATTRIBUTES: tuple[tuple[str, int | slice, type], ...] = (
    ("co", slice(0, 2), np.float32),
    ("handle_left", slice(2, 4), np.float32),
    ("handle_right", slice(4, 6), np.float32),
    ("handle_left_type", 6, np.int32),
    ("handle_right_type", 7, np.int32),
    ("interpolation", 8, np.int32),
    ("easing", 9, np.int32),
    ("type", 10, np.int32),
    ("back", 11, np.float32),
    ("amplitude", 12, np.float32),
    ("period", 13, np.float32),
)
_COLUMNS = {name: columns for name, columns, _kind in _KEY_ATTRIBUTES}


@dataclass(frozen=True)
class Channel:
    """A property of the subject, or of its named constraint."""

    subject: Subject
    property: str
    index: int = 0
    constraint: str = ""

    def __hash__(self) -> int:
        # Twice as quick as the dataclass's own, and a hundred throws have thousands of channels.
        return hash((self.subject.owner, self.property, self.index, self.constraint))

    @builtins.property
    def is_pose(self) -> bool:
        return self.property.startswith(("location", "rotation", "scale"))

    def path(self) -> str:
        name = bpy.utils.escape_identifier(self.constraint)
        return self.subject.prefix + (f'constraints["{name}"].' if name else "") + self.property

    def label(self) -> str:
        """Name the channel as the Graph Editor does."""
        if self.constraint:
            return f'the influence of "{self.constraint}"'
        axes = "WXYZ" if self.property in ("rotation_quaternion", "rotation_axis_angle") else "XYZ"
        name = self.property.split("_")[0].title()
        return "Animated" if "." in self.property else f"{axes[self.index]} {name}"

    def fcurve(self) -> FCurve | None:
        container = versions.curve_container(self.subject.owner.animation_data)
        return container.fcurves.find(self.path(), index=self.index) if container else None

    def driver(self) -> FCurve | None:
        animation = self.subject.owner.animation_data
        driver = animation.drivers.find(self.path(), index=self.index) if animation else None
        return driver if driver and not driver.mute else None

    def keys(self) -> KeyList:
        fcurve = self.fcurve()
        return read_keys(fcurve) if fcurve else NO_KEYS

    def key_frames(self) -> Array:
        """Return only the frames of its keys, which is many times quicker than reading them."""
        fcurve = self.fcurve()
        return read_points(fcurve, "co")[:, 0] if fcurve else np.empty(0)

    def modifiers(self, start: float, end: float = math.inf) -> list[FModifier]:
        """Return the curve's modifiers that would change keys set between two curve frames."""
        fcurve = self.fcurve()
        return [
            modifier
            for modifier in (fcurve.modifiers if fcurve else ())
            if not modifier.mute
            # A cycle repeats all the keys, so new ones change it wherever it plays.
            and (
                modifier.type == "CYCLES"
                or not modifier.use_restricted_range
                or (modifier.frame_end >= start and modifier.frame_start <= end)
            )
        ]

    def curve(self) -> Curve:
        if keys := self.keys():
            return Curve(keys, not_none(self.fcurve()).evaluate)
        value = self.value()
        return Curve(NO_KEYS, lambda _frame: value)

    def holds_still(self, start: float, end: float) -> bool:
        fcurve = self.fcurve()
        if not (fcurve and is_playing(fcurve)):
            return True
        return Curve(NO_KEYS, fcurve.evaluate).holds_still(start, end)

    def value_at(self, frame: float) -> float:
        """Return the value on a curve frame, as the active action plays it."""
        fcurve = self.fcurve()
        return float(fcurve.evaluate(frame)) if fcurve and is_playing(fcurve) else self.value()

    def _holder(self) -> tuple[Any, str]:
        holder = self.subject.data
        if self.constraint:
            return holder.constraints.get(self.constraint), self.property
        path, _, name = self.property.rpartition(".")
        return getattr(holder, path) if path else holder, name

    def exists(self) -> bool:
        return self._holder()[0] is not None

    def value(self) -> float:
        value = getattr(*self._holder())
        return float(value if isinstance(value, int | float) else value[self.index])

    def set_value(self, value: float) -> None:
        holder, name = self._holder()
        current = getattr(holder, name)
        if isinstance(current, int | float):
            setattr(holder, name, type(current)(value))
        else:
            current[self.index] = value


def vector_channels(subject: Subject, name: str) -> list[Channel]:
    return [Channel(subject, name, index) for index in range(len(getattr(subject.data, name)))]


def pose_channels(subject: Subject) -> list[Channel]:
    names = "location", subject.rotation_property, "scale"
    return [channel for name in names for channel in vector_channels(subject, name)]


def vector_at(subject: Subject, name: str, frame: float) -> Array:
    return np.array([channel.value_at(frame) for channel in vector_channels(subject, name)])


def influence(subject: Subject, constraint: Constraint) -> Channel:
    return Channel(subject, "influence", constraint=constraint.name)


def is_muted(fcurve: FCurve | None) -> bool:
    return bool(fcurve and (fcurve.mute or getattr(fcurve.group, "mute", False)))


def is_locked(fcurve: FCurve) -> bool:
    return bool(fcurve.lock or (fcurve.group and fcurve.group.lock))


def is_playing(fcurve: FCurve) -> bool:
    return not fcurve.is_empty and not is_muted(fcurve)


def varies(fcurve: FCurve | None, start: float = -math.inf) -> bool:
    """Tell whether a curve's value may change after a curve frame."""
    if fcurve is None:
        return False
    if fcurve.driver or fcurve.sampled_points or any(not m.mute for m in fcurve.modifiers):
        return True
    points = read_points(fcurve, "co")
    if not len(points):
        return False
    first = max(int(points[:, 0].searchsorted(start + MERGE_GAP, side="right")) - 1, 0)
    if np.ptp(points[first:, 1]) >= 1e-6:
        return True
    lefts, rights = read_points(fcurve, "handle_left"), read_points(fcurve, "handle_right")
    if np.ptp(np.r_[points[first, 1], lefts[first + 1 :, 1], rights[first:-1, 1]]) >= 1e-6:
        return True
    outside = points[-1, 0] + 100, max(start, points[0, 0] - 100)
    return any(abs(fcurve.evaluate(frame) - points[-1, 1]) >= 1e-6 for frame in outside)


def read_points(fcurve: FCurve, name: str) -> Array:
    """Return a row of frame and value for each key's "co", "handle_left" or "handle_right"."""
    points = np.empty((len(fcurve.keyframe_points), 2), dtype=np.float32)
    fcurve.keyframe_points.foreach_get(name, points.ravel())
    return points.astype(float)


def read_keys(fcurve: FCurve) -> KeyList:
    points = fcurve.keyframe_points
    rows = np.empty((len(points), WIDTH))
    for name, columns, kind in _KEY_ATTRIBUTES:
        part: Any = np.empty(rows[:, columns].shape, dtype=kind)
        points.foreach_get(name, part.ravel())
        rows[:, columns] = part
    return KeyList(rows)


def write_keys(fcurve: FCurve, keys: KeyList) -> None:
    points = fcurve.keyframe_points
    points.clear()
    if not keys:
        return
    points.add(len(keys))
    for name, columns, kind in _KEY_ATTRIBUTES:
        points.foreach_set(name, keys.rows[:, columns].astype(kind).ravel())
    fcurve.update()
    # That computed the automatic handles, but also nudged the aligned ones by a rounding error.
    for name in "handle_left", "handle_right":
        is_aligned = keys.rows[:, _COLUMNS[f"{name}_type"]] == Handle.ALIGNED
        if is_aligned.any():
            handles = read_points(fcurve, name)
            handles[is_aligned] = keys.rows[is_aligned, _COLUMNS[name]]
            points.foreach_set(name, handles.astype(np.float32).ravel())
