"""Set new keys into an existing curve without changing its earlier motion."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..maths import rotation_modes
from ..maths.vectors import Array
from .fitting import KEY_GAP, Timeline, fit
from .key_lists import NO_KEYS, KeyList
from .keys import MERGE_GAP, Interpolation, Key, split_bezier

STEP_DELAY = 1.5 * KEY_GAP
_SAME_FRAME = 1e-4  # Blender plays a key's own value this near to it
_EASING_TOLERANCE = 2e-5
# Where the Bounce equation hits the floor, as fractions of its segment.
_BOUNCES = np.array([1, 2, 2.5]) / 2.75
_EASE_IN, _EASE_IN_OUT = 1, 3


@dataclass(frozen=True)
class Curve:
    """A channel as it is: its keys, if any, and what Blender plays on any frame."""

    keys: KeyList
    evaluate: Callable[[float], float]

    def holds_still(self, start: float, end: float) -> bool:
        frames = np.linspace(start, end - 2 * _SAME_FRAME * max(1.0, abs(end) / 500), 5)
        return bool(np.ptp([self.evaluate(frame) for frame in frames.tolist()]) < 1e-6)


@dataclass(frozen=True)
class Splice:
    """A curve's keys after the change: the user's earlier ones, the new ones, the later ones."""

    head: KeyList
    own: KeyList
    tail: KeyList


def splice(curve: Curve, new: Sequence[Key], through: float, is_exact: bool = False) -> Splice:
    """Replace the keys from the first new one up to `through`, and keep the rest.

    If the new keys start from another value, as when a constraint lets go, the channel steps there.
    With `is_exact`, an unkeyed channel steps however small the change, to stay as it was before.
    """
    first = new[0]
    arriving = curve.evaluate(first.frame)
    unnoticed = 0.0 if is_exact and not curve.keys else 5e-5 + 2e-6 * abs(arriving)
    if abs(arriving - first.value) > unnoticed:
        head, own = _hold_until(curve, first.frame)
        own += new
    elif not curve.keys:
        head, own = NO_KEYS, list(new)
    else:
        head, own = _cut(curve, first.frame)
        own = own[:-1] + _joined(own[-1], new)

    tail = curve.keys.after(max(through, new[-1].frame))
    if tail:
        last = own[-1]
        reach = last.frame + (tail[0].frame - last.frame) / 3
        own[-1] = last._replace(right=(reach, last.value))
        tail = tail.replacing(0, tail[0].frozen())
    return Splice(head, KeyList.of(own), tail)


def _joined(end: Key, new: Sequence[Key]) -> list[Key]:
    """Make one key of the earlier motion's last and the new motion's first."""
    first, *rest = new
    if first.frame - end.frame > _SAME_FRAME:
        # Blender cannot keep both, so a second key close by takes up the difference in time.
        if rest and first.interpolation == Interpolation.BEZIER:
            soon = min(end.frame + 1.25 * MERGE_GAP, (first.frame + rest[0].frame) / 2)
            first, extra, following = split_bezier(first, rest[0], soon)
            rest = [extra, following, *rest[1:]]
        first = first._replace(frame=end.frame, right=(first.frame, first.value))
    return [first._replace(value=end.value, left=end.left), *rest]


def _hold_until(curve: Curve, frame: float) -> tuple[KeyList, list[Key]]:
    """End the earlier motion with a held key, on the frame before if nothing moves by then."""
    earlier = curve.keys.before(frame).frames[-1:].tolist()
    hold = max([math.ceil(frame - 1 - MERGE_GAP), *earlier])
    if not curve.holds_still(hold, frame):
        hold = frame - KEY_GAP
    if not curve.keys:
        return NO_KEYS, [Key.step(hold, curve.evaluate(hold))]
    head, own = _cut(curve, hold)
    own[-1] = own[-1]._replace(interpolation=Interpolation.CONSTANT)
    return head, own


def _cut(curve: Curve, frame: float) -> tuple[KeyList, list[Key]]:
    """Return the keys to keep, and the new ones that end the same motion on the frame."""
    keys, value = curve.keys, curve.evaluate(frame)
    count = int(keys.frames.searchsorted(frame + _SAME_FRAME, side="right"))
    untouched = keys[: max(count - 2, 0)]
    head = list(keys[len(untouched) : count])
    if head and frame - head[-1].frame < MERGE_GAP:
        own = [head.pop().frozen()]
    elif not head:
        own = [Key(frame, value, (frame, value), (frame + 1, value))]
    elif count == len(keys):
        # Past the last key the curve is a straight line, level or extrapolated.
        last = head[-1].frozen()._replace(interpolation=Interpolation.BEZIER)
        step, rise = (frame - last.frame) / 3, (value - last.value) / 3
        head[-1] = last._replace(right=(last.frame + step, last.value + rise))
        own = [Key(frame, value, (frame - step, value - rise), (frame + 1, value))]
    elif head[-1].interpolation == Interpolation.BEZIER:
        head[-1], end, _ = split_bezier(head[-1], keys[count], frame)
        own = [end]
    elif head[-1].interpolation < Interpolation.BEZIER:
        own = [Key.step(frame, value)]
    else:
        start, *own = _trace_easing(curve, head[-1], keys[count], frame)
        head[-1] = head[-1].frozen()._replace(right=start.right, interpolation=start.interpolation)

    if head:
        head[-1] = head[-1].frozen()
    else:
        # The first key's left handle is what a curve extrapolates along.
        before = own[0].frame - 1
        own[0] = own[0]._replace(left=(before, curve.evaluate(before)))
    return untouched + KeyList.of(head), own


def _trace_easing(curve: Curve, first: Key, second: Key, frame: float) -> list[Key]:
    """Fit the start of an easing segment, whose equation would stretch to a nearer end key."""
    fractions = np.array([0.5])
    if first.interpolation == Interpolation.BOUNCE:
        fractions = {
            _EASE_IN: 1 - _BOUNCES[::-1],
            _EASE_IN_OUT: np.r_[1 - _BOUNCES[::-1], 1, 1 + _BOUNCES] / 2,
        }.get(first.easing, _BOUNCES)
    elif first.easing != _EASE_IN_OUT:
        fractions = np.array([])
    inner = (first.frame + fractions * (second.frame - first.frame)).tolist()
    corners = [at for at in inner if first.frame + KEY_GAP < at < frame - KEY_GAP]
    timeline = Timeline.single(np.array([first.frame, *corners, frame]), np.array(16))
    values = np.array([[curve.evaluate(at)] for at in timeline.frames.tolist()])
    tolerance = _EASING_TOLERANCE * max(1.0, float(np.abs(values).max()) / 10)
    traced = fit(timeline, values, lambda errors, _index: (errors[0] / tolerance) ** 2)
    return [key.frozen() for key in traced.tables[0].bezier_keys()]


def unwound(mode: str, new: list[list[Key]], next_pose: Array) -> list[list[Key]]:
    """End a spin with an unseen step, so that it does not wind back to the user's next pose."""
    landed = np.array([keys[-1].value for keys in new])
    rotation = rotation_modes.to_quaternions(mode, landed)
    nearest = rotation_modes.nearest_values(mode, rotation, next_pose)
    if np.abs(nearest - next_pose).sum() > np.abs(landed - next_pose).sum() - 1e-3:
        return new
    return stepping_to(nearest.tolist(), new)


def stepping_to(values: Sequence[float], new: list[list[Key]]) -> list[list[Key]]:
    """End each channel's keys with a step to a value, as soon as Blender can keep one."""
    frame = new[0][-1].frame + STEP_DELAY
    return [
        [
            *keys[:-1],
            keys[-1]._replace(interpolation=Interpolation.CONSTANT),
            Key(frame, value, (frame - KEY_GAP / 2, value), (frame + 1, value)),
        ]
        for keys, value in zip(new, values, strict=True)
    ]
