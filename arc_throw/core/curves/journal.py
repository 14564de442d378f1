"""What a throw did to one curve, so that it can be recognised later and undone exactly."""

import math
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..maths.vectors import Indices
from .key_lists import NO_KEYS, KeyList, Retiming
from .keys import Key, same_frame, same_point, same_value
from .splice import Splice


@dataclass(frozen=True)
class CurveEdit:
    own: KeyList  # the keys that the throw added
    removed: KeyList = NO_KEYS  # the keys that they replaced
    # The kept keys that it changed, before and after: its neighbours, and any that were frozen.
    before: KeyList = NO_KEYS
    after: KeyList = NO_KEYS
    rest: float | None = None  # the property's value, if it had no keys
    covered: KeyList = NO_KEYS  # keys set after the landing, which a longer flight has replaced

    @classmethod
    def between(cls, old: KeyList, new: Splice, rest: float) -> "CurveEdit":
        first, last = len(new.head), len(old) - len(new.tail)
        before, after = old[:first] + old[last:], new.head + new.tail
        is_changed = (before.rows != after.rows).any(axis=1)
        is_changed[max(first - 1, 0) : first + 1] = True
        changed = before[is_changed], after[is_changed]
        return cls(new.own, old[first:last], *changed, None if old else rest)

    @cached_property
    def start(self) -> float:
        return float(self.own.frames[0])

    @cached_property
    def end(self) -> float:
        return float(self.own.frames[-1])

    def is_intact(self, keys: KeyList, through: float) -> bool:
        """Tell whether the curve has the throw's keys, and no other among them or up to a frame."""
        span = keys.span(self.start, max(self.end, through))
        found, own = keys[span], self.own
        if len(found) != len(own):
            return False
        # The last handle belongs to what follows. Blender shortens the first for a key set by it.
        last = own[-1]
        as_written = found[-1]._replace(right=last.right, interpolation=last.interpolation)
        found = found.replacing(-1, as_written)
        if not span.start or not self._knows(keys[span.start - 1]):
            found = found.replacing(0, found[0]._replace(left=own[0].left))
        return bool(own.matching(found).all())

    def _knows(self, key: Key) -> bool:
        return bool(same_frame(self.after.frames, key.frame).any())

    def lies_in(self, keys: KeyList) -> bool:
        """Tell whether the curve has the throw's points, whatever became of their handles."""
        return _count_points(keys, self.own) == len(self.own)

    def possible_retimings(self, keys: KeyList) -> list[Retiming]:
        """Return the moves that take its ends onto keys with their values, the latest first."""
        count = len(self.own)
        if count > len(keys):
            return []
        is_first = same_value(keys.values[: len(keys) - count + 1], self.own.values[0])
        is_last = same_value(keys.values[count - 1 :], self.own.values[-1])
        found = []
        for index in np.flatnonzero(is_first & is_last)[::-1].tolist():
            start, end = keys.frames[[index, index + count - 1]].tolist()
            if same_frame(end, start + self.end - self.start):
                found.append(Retiming(1.0, round(start - self.start, 3)))
            else:
                scale = (end - start) / (self.end - self.start)
                found.append(Retiming(scale, start - scale * self.start))
        return found

    def neighbours_in(self, keys: KeyList, retiming: Retiming) -> int:
        """Count the kept keys that are found, if they were moved so."""
        return _count_points(keys, self.after.retimed(retiming))

    def retimed(self, retiming: Retiming, with_the_rest: bool) -> "CurveEdit":
        """Follow a move of the throw's keys, alone or with all the others."""
        others = ("removed", "before", "after") if with_the_rest else ()
        moved = {
            name: getattr(self, name).retimed(retiming) for name in ("own", "covered", *others)
        }
        return replace(self, **moved)

    def added_after(self, keys: KeyList) -> KeyList:
        """Return the keys that were set since, between the throw and the key that followed it."""
        later, following = keys.after(self.end), self.after.after(self.end)
        if following:
            # If that key has been moved, it cannot be told from a new one.
            is_there = later.find(following.frames[:1])[1][0]
            later = later.before(following[0].frame) if is_there else NO_KEYS
        return later

    def undone(self, keys: KeyList) -> KeyList:
        """Return the keys without the throw. What the user did outside it since is kept."""
        rows, is_kept = keys.rows.copy(), np.ones(len(keys), dtype=bool)
        inside = keys.span(self.start, self.end)
        is_kept[inside] = False
        if not self.lies_in(keys):
            is_kept[self._strays(keys, inside)] = False
        neighbours, unchanged = self._neighbours(keys)
        rows[neighbours], is_kept[neighbours] = self.before.rows[unchanged], True
        return KeyList(rows[is_kept]).merged(self.removed).merged(self.covered)

    def _neighbours(self, keys: KeyList) -> tuple[Indices, Indices]:
        """Return the changed keys that are as the throw left them: in the curve, and in `after`."""
        index, is_there = keys.find(self.after.frames)
        known = np.flatnonzero(is_there)
        found, left = keys[index[known]], self.after[known]
        if self.added_after(keys) and (following := len(left.before(self.end))) < len(left):
            # Blender shortened this handle when the key before it was set.
            found = found.replacing(following, found[following]._replace(left=left[following].left))
        known = known[left.matching(found)]
        return index[known], known

    def _strays(self, keys: KeyList, inside: slice) -> list[int]:
        """Return the indices of the throw's keys, among them any dragged out of its range."""
        neighbours = self.after.frames[keys.find(self.after.frames)[1]]
        low = neighbours[neighbours < self.start].max(initial=-math.inf)
        high = neighbours[neighbours > self.end].min(initial=math.inf)
        pools: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for index, key in enumerate(keys):
            if low < key.frame < high:
                pools[_likeness(key)].append(index)
        strays = []
        for own in self.own:
            if pool := pools[_likeness(own)]:
                # A like key within the range is the throw's before any outside it.
                place = bisect_left(pool, inside.start)
                is_inside = place < len(pool) and pool[place] < inside.stop
                strays.append(pool.pop(place if is_inside else min(place, len(pool) - 1)))
        return strays


def _likeness(key: Key) -> tuple[object, ...]:
    """Return what stays the same when a key is moved in time."""
    return float(np.float32(key.value)), key.left_type, key.right_type


def _count_points(keys: KeyList, wanted: KeyList) -> int:
    index, is_there = keys.find(wanted.frames)
    if not is_there.any():
        return 0
    found = keys[index]
    is_same = same_point((wanted.frames, wanted.values), (found.frames, found.values))
    return int(is_same.sum())
