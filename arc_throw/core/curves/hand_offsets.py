"""An offset that changes a hand's velocity at each release or catch, but not its place."""

from collections.abc import Iterable
from typing import NamedTuple

from ..maths.float_vectors import ZERO
from ..maths.vectors import Triple
from .keys import MERGE_GAP, Key


class Push(NamedTuple):
    """What one release or catch asks of the hand, in curve frames."""

    frame: float
    span: float  # before and after
    slope: Triple


def offset_keys(pushes: Iterable[Push]) -> list[list[Key]]:
    """Return each axis's keys. They are all zero, so no push moves the hand at another's frame."""
    knots: list[tuple[float, Triple]] = []
    for frame, span, slope in sorted(pushes):
        if not knots or knots[-1][0] < frame - span - 2 * MERGE_GAP:
            knots.append((frame - span, ZERO))
        else:  # it goes straight from one push into the next
            del knots[-2 if knots[-2][0] > frame - 2 * MERGE_GAP else -1 :]
        knots += (frame, slope), (frame + span, ZERO)
    frames = [frame for frame, _ in knots]
    keys: list[list[Key]] = [[], [], []]
    for index, (frame, slope) in enumerate(knots):
        back = (frame - frames[index - 1]) / 3 if index else 1.0
        ahead = (frames[index + 1] - frame) / 3 if index + 1 < len(knots) else 1.0
        for curve, rise in zip(keys, slope, strict=True):
            left, right = (frame - back, -rise * back), (frame + ahead, rise * ahead)
            curve.append(Key(frame, 0.0, left, right))
    return keys
