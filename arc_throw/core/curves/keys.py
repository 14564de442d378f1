"""A keyframe as plain data, with the Bezier arithmetic that Blender plays it by."""

from enum import IntEnum
from typing import NamedTuple

from ..maths.vectors import Numbers

Point = tuple[float, float]

MERGE_GAP = 0.012  # frames; Blender makes one key of two that are closer than 0.01


class Handle(IntEnum):
    """Blender's handle types, by their stored numbers."""

    FREE = 0
    AUTO = 1
    VECTOR = 2
    ALIGNED = 3
    AUTO_CLAMPED = 4


class Interpolation(IntEnum):
    """Blender's stored numbers. All those above BEZIER are easing equations."""

    CONSTANT = 0
    LINEAR = 1
    BEZIER = 2
    BOUNCE = 4


class Key(NamedTuple):
    """All that Blender stores of a keyframe but its selection. The order is a file format."""

    frame: float
    value: float
    left: Point
    right: Point
    left_type: int = Handle.FREE
    right_type: int = Handle.FREE
    interpolation: int = Interpolation.BEZIER
    easing: int = 0
    kind: int = 0
    back: float = 1.70158
    amplitude: float = 0.8
    period: float = 4.1

    @classmethod
    def step(cls, frame: float, value: float) -> "Key":
        """Return a key that holds its value until the next one."""
        left, right = (frame - 1, value), (frame + 1, value)
        return cls(frame, value, left, right, interpolation=Interpolation.CONSTANT)

    @classmethod
    def level(cls, frame: float, value: float) -> "Key":
        """Return a key from which the curve eases into the next one."""
        return cls(frame, value, (frame - 1, value), (frame + 1, value))

    def frozen(self) -> "Key":
        """Return the key with handles that Blender will not compute again."""
        return self._replace(left_type=Handle.FREE, right_type=Handle.FREE)


def same_point(a: tuple[Numbers, Numbers], b: tuple[Numbers, Numbers]) -> Numbers:
    """Compare as far as single precision keeps them. Like the next two, it takes arrays too."""
    return same_frame(a[0], b[0]) & same_value(a[1], b[1])


def same_frame(a: Numbers, b: Numbers) -> Numbers:
    return abs(a - b) <= 1e-3 + 3e-7 * abs(a)


def same_value(a: Numbers, b: Numbers) -> Numbers:
    return abs(a - b) <= 2e-5 + 2e-6 * abs(a)


def split_bezier(first: Key, second: Key, frame: float) -> tuple[Key, Key, Key]:
    """Return the two keys and a new one between them that leaves the curve as it is."""
    start, end = complex(first.frame, first.value), complex(second.frame, second.value)
    width = second.frame - first.frame
    # Blender shortens a handle that reaches past the other key.
    leaving, arriving = complex(*first.right) - start, complex(*second.left) - end
    near = start + leaving * min(1.0, width / max(abs(leaving.real), 1e-30))
    far = end + arriving * min(1.0, width / max(abs(arriving.real), 1e-30))

    low, high = 0.0, 1.0
    for _ in range(50):
        t = (low + high) / 2
        a, b, c = start + t * (near - start), near + t * (far - near), far + t * (end - far)
        left, right = a + t * (b - a), b + t * (c - b)
        point = left + t * (right - left)
        low, high = (t, high) if point.real < frame else (low, t)
    return (
        first.frozen()._replace(right=(a.real, a.imag)),
        Key(frame, point.imag, (left.real, left.imag), (right.real, right.imag)),
        second.frozen()._replace(left=(c.real, c.imag)),
    )
