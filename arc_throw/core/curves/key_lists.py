"""The keys of one curve as a single array, so that a long curve costs little to cut and compare."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, overload

import numpy as np

from ..maths.vectors import Array, Indices, Mask
from .keys import MERGE_GAP, Handle, Key, same_frame, same_value

# The columns are the fields of `Key`, with two for each handle.
WIDTH = 14
_FRAMES, _VALUES, _HANDLE_TYPES = slice(0, 6, 2), slice(1, 6, 2), slice(6, 8)
_STYLE = slice(8, 11, 2)  # the interpolation and the keyframe type


class Retiming(NamedTuple):
    """How keys were moved in time: scaled about frame 0, and then shifted."""

    scale: float = 1.0
    shift: float = 0.0

    def __call__(self, frame: float) -> float:
        return frame * self.scale + self.shift


UNMOVED = Retiming()


class KeyList(Sequence[Key]):
    """Keys in order of their frames. It never changes."""

    __slots__ = ("rows",)

    def __init__(self, rows: Array) -> None:
        self.rows = rows

    @classmethod
    def of(cls, keys: Iterable[Key]) -> "KeyList":
        rows = [(key[0], key[1], *key[2], *key[3], *key[4:]) for key in keys]
        return cls(np.array(rows, dtype=float).reshape(len(rows), WIDTH))

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Key: ...

    @overload
    def __getitem__(self, index: slice | Mask | Indices) -> "KeyList": ...

    def __getitem__(self, index: int | slice | Mask | Indices) -> "Key | KeyList":
        rows = self.rows[index]
        return _key(rows.tolist()) if rows.ndim == 1 else KeyList(rows)

    def __iter__(self) -> Iterator[Key]:
        return map(_key, self.rows.tolist())

    def __add__(self, other: "KeyList") -> "KeyList":
        return KeyList(np.concatenate([self.rows, other.rows]))

    @property
    def frames(self) -> Array:
        return self.rows[:, 0]

    @property
    def values(self) -> Array:
        return self.rows[:, 1]

    def span(self, start: float, end: float) -> slice:
        """Return the keys from one frame to another, and any that Blender would merge with them."""
        slack = MERGE_GAP * 0.9
        return slice(*self.frames.searchsorted([start - slack, end + slack]).tolist())

    def after(self, frame: float) -> "KeyList":
        return self[int(self.frames.searchsorted(frame + MERGE_GAP, side="right")) :]

    def before(self, frame: float) -> "KeyList":
        return self[: int(self.frames.searchsorted(frame - MERGE_GAP))]

    def find(self, frames: Array) -> tuple[Indices, Mask]:
        """Return the index of the key on each frame, and whether there is one."""
        if not len(self):
            return np.zeros(len(frames), dtype=np.intp), np.zeros(len(frames), dtype=bool)
        index = np.minimum(self.frames.searchsorted(frames - MERGE_GAP * 0.9), len(self) - 1)
        return index, np.abs(self.frames[index] - frames) < MERGE_GAP * 0.9

    def matching(self, other: "KeyList") -> Mask:
        """Tell for each pair of keys whether they are the same, as far as Blender keeps them."""
        mine, theirs = self.rows, other.rows
        is_same = same_frame(mine[:, _FRAMES], theirs[:, _FRAMES])
        is_same &= same_value(mine[:, _VALUES], theirs[:, _VALUES])
        return np.asarray(is_same.all(axis=1) & (mine[:, _STYLE] == theirs[:, _STYLE]).all(axis=1))

    def holds(self, value: float) -> bool:
        """Tell whether every key, if there is any, has this value."""
        return bool(np.all(same_value(self.values, value)))

    def replacing(self, index: int, key: Key) -> "KeyList":
        rows = self.rows.copy()
        rows[index] = KeyList.of([key]).rows[0]
        return KeyList(rows)

    def merged(self, other: "KeyList") -> "KeyList":
        """Add the other keys, but for those on frames that already have one."""
        both = self + other[~self.find(other.frames)[1]]
        return both[both.frames.argsort()]

    def frozen(self, chosen: Mask) -> "KeyList":
        """Give the chosen keys handles that Blender will not compute again."""
        rows = self.rows.copy()
        rows[chosen, _HANDLE_TYPES] = Handle.FREE
        return KeyList(rows)

    def retimed(self, retiming: Retiming) -> "KeyList":
        if retiming == UNMOVED:
            return self
        rows = self.rows.copy()
        rows[:, _FRAMES] = rows[:, _FRAMES] * retiming.scale + retiming.shift
        return KeyList(rows)


NO_KEYS = KeyList.of([])


def _key(row: list[float]) -> Key:
    frame, value, *_, back, amplitude, period = row
    left, right = (row[2], row[3]), (row[4], row[5])
    left_type, right_type, interpolation, easing, kind = map(int, row[6:11])
    style = interpolation, easing, kind, back, amplitude, period
    return Key(frame, value, left, right, left_type, right_type, *style)
