"""The Bezier keys of one channel for many flights, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..maths.vectors import Array, Indices, Mask
from .keys import Handle, Key


@dataclass(frozen=True)
class KeyTable:
    rows: Array  # the frame and value of each key, its left handle and its right handle
    is_free: Mask  # its handles are free, not aligned
    owners: Indices  # each key's flight, in rising order

    @classmethod
    def merged(cls, tables: Sequence["KeyTable"]) -> "KeyTable":
        if len(tables) == 1:
            return tables[0]
        columns = zip(*((t.rows, t.is_free, t.owners) for t in tables), strict=True)
        rows, is_free, owners = map(np.concatenate, columns)
        return cls(rows, is_free, owners).only(np.argsort(owners, kind="stable"))

    def only(self, chosen: Mask | Indices) -> "KeyTable":
        return KeyTable(self.rows[chosen], self.is_free[chosen], self.owners[chosen])

    def bezier_keys(self) -> list[Key]:
        return keys_from(self.rows.tolist(), self.is_free.tolist())


def keys_from(rows: Sequence[Sequence[float]], is_free: Sequence[object]) -> list[Key]:
    handles = [Handle.FREE if free else Handle.ALIGNED for free in is_free]
    return [
        Key(row[0], row[1], (row[2], row[3]), (row[4], row[5]), handle, handle)
        for row, handle in zip(rows, handles, strict=True)
    ]
