"""An offset that changes a hand's velocity at each release or catch, but not its place."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..maths.float_vectors import ZERO
from ..maths.vectors import Triple, triple
from .keys import MERGE_GAP, Key

_GAP = 2 * MERGE_GAP


class Push(NamedTuple):
    """What one release or catch asks of the hand, in curve frames."""

    frame: float
    span: float  # before and after
    slope: Triple
    is_release: bool


class _Knot(NamedTuple):
    frame: float
    arriving: Triple = ZERO  # slopes
    leaving: Triple = ZERO


def offset_keys(pushes: Iterable[Push], spared: Sequence[tuple[float, float]]) -> list[list[Key]]:
    """Return each axis's keys. They are all zero, so no push moves the hand at another's frame.

    The offset is zero throughout the `spared` ranges of frames.
    """
    knots: list[_Knot] = []
    for knot, span in _by_frame(pushes):
        frame = knot.frame
        start = max([frame - span, *(high for low, high in spared if low < frame - _GAP)])
        end = min([frame + span, *(low for low, high in spared if high > frame + _GAP)])
        if start > frame - _GAP:
            knot = knot._replace(arriving=ZERO)
        elif not knots or knots[-1].frame < start - _GAP:
            knots.append(_Knot(start))
        elif knots[-1].frame > start + _GAP and knots[-1] == _Knot(knots[-1].frame):
            del knots[-1]  # it goes straight from one push into the next
        if knots and knots[-1].frame > frame - _GAP:
            del knots[-1]
        knots += [knot, _Knot(end)] if end > frame + _GAP else [knot._replace(leaving=ZERO)]
    keys: list[list[Key]] = [[], [], []]
    for index, (frame, arriving, leaving) in enumerate(knots):
        back = (frame - knots[index - 1].frame) / 3 if index else 1.0
        ahead = (knots[index + 1].frame - frame) / 3 if index + 1 < len(knots) else 1.0
        for curve, before, after in zip(keys, arriving, leaving, strict=True):
            left, right = (frame - back, -before * back), (frame + ahead, after * ahead)
            curve.append(Key(frame, 0.0, left, right))
    return keys


def _by_frame(pushes: Iterable[Push]) -> Iterator[tuple[_Knot, float]]:
    """Yield a knot and a span for each frame that has pushes.

    A release needs only the slope before its frame and a catch the one after, so both can be met.
    """
    groups: list[list[Push]] = []
    for push in sorted(pushes):
        if groups and push.frame - groups[-1][0].frame < _GAP:
            groups[-1].append(push)
        else:
            groups.append([push])
    for group in groups:
        releases = [push.slope for push in group if push.is_release]
        catches = [push.slope for push in group if not push.is_release]
        slopes = (triple(np.mean(s, axis=0)) for s in (releases or catches, catches or releases))
        yield _Knot(group[0].frame, *slopes), max(push.span for push in group)
