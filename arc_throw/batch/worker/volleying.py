"""Throw a shot's volley, and boil its many throws down to what is printed and pictured."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from bpy.types import Scene

from ...api import volley
from ...core.motion.result import Throw
from ...scene.data.subjects import as_subject
from ..common.shots import VolleyRequest
from .lookup import find_collection, find_place, find_settings, find_thing

_TYPICAL = 6  # flights that are pictured beside the outermost
_MOST_WARNINGS = 5
_OUTWARD = np.array([way for way in itertools.product((-1, 0, 1), repeat=3) if any(way)])


def throw_volley(scene: Scene, request: VolleyRequest) -> list[Throw]:
    objects = (
        [find_thing(scene, name) for name in request.objects]
        if request.collection is None
        else find_collection(scene, request.collection)
    )
    settings = find_settings(scene, {**request.options, **request.settings})
    return volley(objects, find_place(scene, request.target), **settings)


def name_of(throw: Throw) -> str:
    return as_subject(throw.object).name


def summary(throws: list[Throw]) -> str:
    lines = [
        f"{len(throws):,} throw{'s' if len(throws) > 1 else ''}: "
        f"{_span(throw.speed for throw in throws)} m/s, "
        f"released on frame {_span(throw.release_frame for throw in throws)}, "
        f"landing on frame {_span(throw.land_frame for throw in throws)}"
    ]
    warned = defaultdict(list)
    for throw in throws:
        for warning in throw.warnings:
            # Those that differ only in their figures and names are told once.
            warned[re.sub(r'"[^"]*"|-?[0-9][0-9.,]*', "", warning)].append((throw, warning))
    for (first, warning), *others in itertools.islice(warned.values(), _MOST_WARNINGS):
        more = f" Likewise for {len(others):,} more." if others else ""
        lines.append(f"Warning: {name_of(first)}: {warning}{more}")
    if len(warned) > _MOST_WARNINGS:
        lines.append(f"And {len(warned) - _MOST_WARNINGS:,} more warnings.")
    return "\n  ".join(lines)


def _span(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(f"{round(ordered[end], 2):.10g}" for end in (0, -1)))


def pictured(throws: list[Throw]) -> list[int]:
    """Choose a few throws to stand for all. A frame around the outermost holds the rest too."""
    marks = np.array(
        [(t.position(t.release_frame), t.apex, t.position(t.end_frame)) for t in throws]
    )
    outermost = (marks @ _OUTWARD.T).max(axis=1).argmax(axis=0).tolist()
    typical = np.linspace(0, len(throws) - 1, _TYPICAL).round().astype(int).tolist()
    last = max(range(len(throws)), key=lambda index: throws[index].end_frame)
    return sorted({*outermost, *typical, last})
