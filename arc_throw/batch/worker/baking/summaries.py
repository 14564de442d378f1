"""Sum up a volley: the lines to print, and the flights to show in the strobe picture."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ....core.motion.result import Throw, speed_unit
from ....scene.data.subjects import as_subject

_TYPICAL = 6  # evenly chosen flights that the strobe shows besides the outermost
_MOST_WARNINGS = 5
_OUTWARD = np.array([way for way in itertools.product((-1, 0, 1), repeat=3) if any(way)])


def name_of(throw: Throw) -> str:
    return as_subject(throw.object).name


def volley_summary(throws: Sequence[Throw], count: int) -> str:
    symbol, factor = speed_unit(throws[0])
    lines = [
        f"{count:,} throw{'s' if count > 1 else ''}: "
        f"{_span(throw.speed * factor for throw in throws)} {symbol}, "
        f"released on frame {_span(throw.release_frame for throw in throws)}, "
        f"landing on frame {_span(throw.land_frame for throw in throws)}"
    ]
    warned = defaultdict(list)
    for throw in throws:
        for note in throw.notes:
            # Warnings that differ only in the values of their figures are printed once.
            warned[note.kind, *note.figures].append((throw, note))
    for (first, warning), *others in itertools.islice(warned.values(), _MOST_WARNINGS):
        more = f" Likewise for {len(others):,} more." if others else ""
        more = more if count == len(throws) else " Likewise for others."
        lines.append(f"Warning: {name_of(first)}: {warning}{more}")
    if len(warned) > _MOST_WARNINGS:
        lines.append(f"And {len(warned) - _MOST_WARNINGS:,} more warnings.")
    return "\n  ".join(lines)


def _span(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(f"{round(ordered[end], 2):.10g}" for end in (0, -1)))


def pictured(throws: Sequence[Throw]) -> list[int]:
    """Return the indices of a few typical throws, and of the outermost, to frame them all."""
    marks = np.array(
        [(t.position(t.release_frame), t.apex, t.position(t.end_frame)) for t in throws]
    )
    outermost = (marks @ _OUTWARD.T).max(axis=1).argmax(axis=0).tolist()
    typical = np.linspace(0, len(throws) - 1, _TYPICAL).round().astype(int).tolist()
    last = max(range(len(throws)), key=lambda index: throws[index].end_frame)
    return sorted({*outermost, *typical, last})
