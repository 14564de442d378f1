"""Throws that are too many to keep, and are made as they are read."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import overload

from .result import Throw

_PAGE = 256


class Crowd(Sequence[Throw]):
    """The result of a volley of instances. It reads like a list.

    typical   A few of the throws, among them the first, last, fastest and outermost.
    """

    def __init__(
        self, count: int, read: Callable[[Sequence[int]], list[Throw]], typical: list[Throw]
    ) -> None:
        self._count, self.typical = count, typical
        self._page = lru_cache(maxsize=4)(lambda first: read(range(first, count)[:_PAGE]))

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Throw: ...
    @overload
    def __getitem__(self, index: slice) -> list[Throw]: ...
    def __getitem__(self, index: int | slice) -> Throw | list[Throw]:
        rows = range(self._count)[index]
        if isinstance(rows, range):
            return [self[row] for row in rows]
        return self._page(rows - rows % _PAGE)[rows % _PAGE]

    def __repr__(self) -> str:
        return f"<{self._count:,} throws, made as they are read>"


def typical_of(throws: Sequence[Throw]) -> Sequence[Throw]:
    """Return all of the throws, or a few of a crowd."""
    return throws.typical if isinstance(throws, Crowd) else throws


def joined(*parts: Sequence[Throw]) -> Sequence[Throw]:
    """Return the parts one after another, without reading those that are crowds."""
    if not any(isinstance(part, Crowd) for part in parts):
        return [throw for part in parts for throw in part]
    firsts = [0, *accumulate(map(len, parts))]

    def read(rows: Sequence[int]) -> list[Throw]:
        places = [(bisect_right(firsts, row) - 1, row) for row in rows]
        return [parts[part][row - firsts[part]] for part, row in places]

    return Crowd(firsts[-1], read, [throw for part in parts for throw in typical_of(part)])
