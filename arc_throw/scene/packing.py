"""The compact form of a stored throw, for volley members that had no animation before.

It says what `records` says, without the cost of JSON for each of thousands of objects.
"""

import json
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..core.journal import CurveEdit
from ..core.key_lists import KeyList
from ..core.key_tables import keys_from
from ..core.keys import Key
from ..core.result import FIGURE_COUNT, LAND_FRAME_FIGURE
from ..core.situation import Variation
from ..core.vectors import Array, Indices, triple
from . import parsing
from .channels import Channel
from .members import Member, Volley
from .subjects import Subject

# Blender's own name for it, since each renaming searches all animation in the file.
CATCH_NAME = "Child Of"
KEY_WIDTH = 7  # a key's point and handles, and whether those are free

# Where each part lies in `numbers`. The rest values and the key counts follow, one per curve.
_FRAME, _POINT, _OFFSET, _VARIATION = 0, slice(1, 4), slice(4, 7), slice(7, 9)
_FIGURES = slice(9, 9 + FIGURE_COUNT)
_POSES = slice(_FIGURES.stop, _FIGURES.stop + 24)
_PIVOT = slice(_POSES.stop, _POSES.stop + 3)


class Header(NamedTuple):
    """What the members that were written together have in common."""

    token: str
    volley: Volley
    settings: dict[str, Any]
    is_apex: bool
    rotation_mode: str
    curves: list[tuple[str, int]]  # property and index

    def text(self) -> str:
        return parsing.compact_json(self)

    def channels(self, subject: Subject) -> list[Channel]:
        return [
            Channel(subject, name, index, CATCH_NAME if name == "influence" else "")
            for name, index in self.curves
        ]


@lru_cache(maxsize=64)
def _header(text: str) -> Header:
    token, volley, settings, is_apex, mode, curves = json.loads(text)
    for name, axis in curves:
        parsing.check_channel(name, axis)
    return Header(
        parsing.typed(token, str),
        parsing.volley(*volley),
        parsing.settings(settings),
        parsing.typed(is_apex, bool),
        parsing.rotation_mode(mode),
        list(map(tuple, curves)),
    )


@lru_cache(maxsize=64)
def _place(text: str) -> parsing.PlaceData:
    return parsing.place(json.loads(text))


def pack_numbers(
    frames: Array, points: Array, shares: Array, results: Array, rests: Array, counts: Indices
) -> Array:
    """`shares` holds offsets and variations; `results` holds figures, end poses and pivots."""
    return np.ascontiguousarray(np.column_stack([frames, points, shares, results, rests, counts]))


class Packed:
    """Reads one object's compact throw. A damaged one raises one of `parsing.DAMAGE`."""

    def __init__(self, stored: Any) -> None:
        self.stored, self.header = stored, _header(stored["header"])
        numbers = stored["numbers"].to_list()
        self.frame, self.point = numbers[_FRAME], triple(numbers[_POINT])
        self.place = _place(stored["place"]) if "place" in stored else None
        self.member = Member(
            self.header.volley,
            triple(numbers[_OFFSET]),
            Variation(*numbers[_VARIATION]),
            parsing.typed(stored.get("name", ""), str),
        )
        self.figures, self.poses, self.pivot = numbers[_FIGURES], numbers[_POSES], numbers[_PIVOT]
        counts_from = _PIVOT.stop + len(self.header.curves)
        self.rests: list[float] = numbers[_PIVOT.stop : counts_from]
        self.counts = list(map(int, numbers[counts_from:]))
        parsing.require(
            abs(sum(numbers)) < 1e30
            and min(*numbers[_VARIATION], min(self.counts) - 1) >= 0
            and len(self.counts) == len(self.header.curves) >= 3
            and len(stored["keys"].to_list()) == KEY_WIDTH * sum(self.counts)
            and self.frame < self.figures[LAND_FRAME_FIGURE] <= self.figures[LAND_FRAME_FIGURE + 1]
            and (self.place is None or hasattr(stored["objects"], "to_dict"))
        )
        inverse = stored.get("catch_inverse")
        self.catch_inverse = None if inverse is None else parsing.numbers(list(inverse), 16)

    def key_rows(self) -> Any:
        return np.array(self.stored["keys"], dtype=np.float32).reshape(-1, KEY_WIDTH)

    def edits(self, subject: Subject) -> dict[Channel, CurveEdit]:
        parts = np.split(self.key_rows(), np.cumsum(self.counts)[:-1])
        return {
            channel: CurveEdit(
                parsing.checked_keys(unpack_keys(rows, bool(channel.constraint))), rest=rest
            )
            for channel, rows, rest in zip(
                self.header.channels(subject), parts, self.rests, strict=True
            )
        }


def unpack_keys(rows: Any, are_steps: bool) -> KeyList:
    if are_steps:
        return KeyList.of(Key.step(frame, value) for frame, value in rows[:, :2].tolist())
    return KeyList.of(keys_from(rows.tolist(), rows[:, 6].tolist()))
