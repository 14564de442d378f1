"""Fit sampled motion with a few Bezier keys, within a tolerance.

Between two keys a channel is the cubic that has the motion's value and slope at both. Spans that
miss are split, and keys that turn out to be spare are dropped again. Every step works on all
spans at once, so a thousand flights laid end to end cost little more than their samples.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..maths.vectors import Array, Indices, Mask
from .key_tables import KeyTable

KEY_GAP = 1 / 64  # frames; Blender merges keys that are closer than 0.01
_FEWEST_SAMPLES = 12

# From errors (channel, sample) and those samples' indices, to squared multiples of the tolerance.
Misfit = Callable[[Array, Indices], Array]


@dataclass(frozen=True)
class Timeline:
    """The frames sampled, for one flight after another.

    Within a flight, a frame that appears twice is a corner, where the slope may jump.
    """

    frames: Array
    owners: Indices  # each sample's flight, in rising order

    @classmethod
    def of(cls, owners: Indices, starts: Array, ends: Array, per_frame: Array) -> "Timeline":
        """Sample pieces at their ends and on binary fractions of a frame, at least so densely."""
        needed = np.maximum(per_frame, np.minimum(_FEWEST_SAMPLES / (ends - starts), 1024))
        density = 2.0 ** np.ceil(np.log2(needed) - 1e-9)
        first = np.floor(starts * density + 0.25)
        counts = (np.ceil(ends * density - 0.25) - first + 1).astype(np.intp)
        last = np.cumsum(counts) - 1
        steps = np.arange(last[-1] + 1) + np.repeat(first - (last - counts + 1), counts)
        frames = steps / np.repeat(density, counts)
        frames[last - counts + 1], frames[last] = starts, ends
        return cls(frames, np.repeat(owners, counts))

    @classmethod
    def single(cls, corners: Array, per_frame: Array) -> "Timeline":
        """Sample one flight, in pieces from each corner to the next."""
        return cls.of(np.zeros(len(corners) - 1, np.intp), corners[:-1], corners[1:], per_frame)

    @property
    def joins(self) -> Mask:
        """For each two neighbours, whether they are in one piece."""
        return np.logical_and(np.diff(self.frames) != 0, np.diff(self.owners) == 0)

    @property
    def firsts(self) -> Indices:
        """Each flight's first sample."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    def only(self, kept: Mask) -> "Timeline":
        return Timeline(self.frames[kept], self.owners[kept])

    def halved(self, chosen: Mask) -> tuple["Timeline", Indices]:
        """Add a sample in each chosen interval that has room. Also return those flights."""
        widths = np.diff(self.frames)
        index = np.flatnonzero(chosen & self.joins & (widths > KEY_GAP / 4))
        grain = 2.0 ** np.floor(np.log2(widths[index] / 2))
        middles = np.round((self.frames[index] + widths[index] / 2) / grain) * grain
        owners = self.owners[index]
        frames = np.insert(self.frames, index + 1, middles)
        return Timeline(frames, np.insert(self.owners, index + 1, owners)), owners


@dataclass(frozen=True)
class Fit:
    tables: list[KeyTable]  # one for each channel
    is_key: Mask
    worst: Array  # each flight's greatest misfit; over 1 only where keys could not be closer


def fit(timeline: Timeline, values: Array, misfit: Misfit, wanted: Mask | None = None) -> Fit:
    """Fit values (sample, channel). The wanted samples become keys on all but straight channels."""
    return _Fitter(timeline, np.ascontiguousarray(values.T), misfit).fit(wanted)


def _tangents(first: Array, last: Array, width: Array, rise: Array) -> tuple[Array, Array]:
    """Return how far the slopes at each span's ends would rise over its width."""
    if not (tight := (width > 0) & (width < 2 * KEY_GAP)).any():
        return first * width, last * width
    # Where keys cannot be closer, an angle whipping past gimbal lock must not overshoot.
    limit = np.where(tight, 3 * np.abs(rise), np.inf)
    return np.clip(first * width, -limit, limit), np.clip(last * width, -limit, limit)


class _Fitter:
    def __init__(self, timeline: Timeline, values: Array, misfit: Misfit) -> None:
        self.timeline, self.frames = timeline, timeline.frames
        self.values, self.misfit = values, misfit
        self.joins = joins = timeline.joins
        self.piece_starts = np.flatnonzero(np.concatenate([[True], ~joins]))
        self.piece_ends = np.append(self.piece_starts[1:], len(self.frames)) - 1
        # The frames as one rising line, so that a search cannot stray into another piece.
        self.line = np.concatenate([[0.0], np.cumsum(np.where(joins, np.diff(self.frames), 1.0))])
        self.is_corner = np.zeros(len(self.frames), dtype=bool)
        self.is_corner[self.piece_starts] = self.is_corner[self.piece_ends] = True
        self.slopes = np.empty_like(values)
        self.errors = np.zeros(len(self.frames))  # of the span that each key starts
        self.grid = cache(lambda level: np.flatnonzero(self.frames * 2**level % 1 == 0))

    def fit(self, wanted: Mask | None) -> Fit:
        fixed = self.is_corner if wanted is None else self.is_corner | wanted
        is_key = fixed.copy()
        self._differentiate(np.flatnonzero(is_key))
        self._split(is_key)
        self._drop_spare(is_key, fixed)
        worst = np.maximum.reduceat(np.where(is_key, self.errors, 0.0), self.timeline.firsts)
        return Fit(self._tables(is_key), is_key, np.sqrt(worst))

    def _differentiate(self, index: Indices) -> None:
        """Take the slope of the polynomial through each sample's five nearest in its piece."""
        piece = np.searchsorted(self.piece_starts, index, side="right") - 1
        first = np.maximum(index - 2, self.piece_starts[piece])
        first = np.minimum(first, self.piece_ends[piece] - 4)
        others = first + np.arange(4)[:, None]
        others += others >= index
        offsets = self.frames[others] - self.frames[index]
        weights = 1 / offsets
        for shift in (1, 2, 3, 0), (2, 3, 0, 1), (3, 0, 1, 2):
            other = offsets[list(shift)]
            weights *= other / (other - offsets)
        rises = self.values.take(others, axis=1) - self.values.take(index, axis=1)[:, None]
        self.slopes[:, index] = (weights * rises).sum(axis=1)

    def _span_errors(self, before: Indices, after: Indices) -> Array:
        """Return the worst misfit between each two keys."""
        counts = after - before
        firsts = np.cumsum(counts) - counts
        index = np.arange(firsts[-1] + counts[-1]) + np.repeat(before - firsts, counts)
        start = self.frames[before]
        width = self.frames[after] - start
        rise = self.values.take(after, axis=1) - self.values.take(before, axis=1)
        slopes = self.slopes.take(before, axis=1), self.slopes.take(after, axis=1)
        leaving, arriving = _tangents(*slopes, width, rise)
        s = self.frames[index] - np.repeat(start, counts)
        s /= np.repeat(width, counts)
        errors = np.repeat(leaving + arriving - 2 * rise, counts, axis=1)
        for term in 3 * rise - 2 * leaving - arriving, leaving, self.values.take(before, axis=1):
            errors *= s
            errors += np.repeat(term, counts, axis=1)
        errors -= self.values.take(index, axis=1)
        return np.maximum.reduceat(self.misfit(errors, index), firsts)

    def _split(self, is_key: Mask) -> None:
        """Add keys until every span fits."""
        keys = np.flatnonzero(is_key)
        is_span = self.joins[keys[:-1]]
        before, after = keys[:-1][is_span], keys[1:][is_span]
        while len(before):
            self.errors[before] = errors = self._span_errors(before, after)
            missing = errors > 1
            new = self._dividers(before[missing], after[missing], errors[missing])
            if not len(new):
                return
            self._differentiate(new)
            is_key[new] = True
            keys = np.flatnonzero(is_key)
            place = np.searchsorted(keys, new)
            is_changed = np.zeros(len(keys), dtype=bool)
            is_changed[place] = is_changed[place - 1] = True
            changed = np.flatnonzero(is_changed)
            before, after = keys[changed], keys[changed + 1]

    def _dividers(self, before: Indices, after: Indices, errors: Array) -> Indices:
        """Return new keys for spans: on whole frames, and on finer ones only where none is left."""
        starts, ends, found = self.line[before], self.line[after], [before[:0]]
        for level in range(7):
            if not len(starts):
                break
            grid = self.grid(level)
            places = self.line[grid]
            first = np.searchsorted(places, starts + KEY_GAP - 1e-7)
            last = np.searchsorted(places, ends - KEY_GAP + 1e-7) - 1
            room = first <= last
            # The error falls with the fourth power of the width, and these are squared.
            parts = np.clip(np.ceil(errors[room] ** 0.125), 2, (last - first + 2)[room])
            counts = parts.astype(np.intp) - 1
            span = np.repeat(np.flatnonzero(room), counts)
            if len(span):
                rank = np.arange(len(span)) - np.searchsorted(span, span) + 1
                ideal = starts[span] + (ends - starts)[span] * rank / np.repeat(parts, counts)
                nearest = np.searchsorted(places, ideal - 0.5 ** (level + 1))
                found.append(grid[np.minimum(np.maximum(nearest, first[span]), last[span])])
            starts, ends, errors = starts[~room], ends[~room], errors[~room]
        return np.concatenate(found)

    def _drop_spare(self, is_key: Mask, fixed: Mask) -> None:
        """Drop the keys that the fit can do without, no two neighbours at a time."""
        untried = is_key & ~fixed
        while untried.any():
            keys = np.flatnonzero(is_key)
            place = np.flatnonzero(untried[keys])
            # Joining two spans makes the error several times as large, so most need no trial.
            hopeless = np.maximum(self.errors[keys[place - 1]], self.errors[keys[place]]) > 0.2
            untried[keys[place[hopeless]]] = False
            place = place[~hopeless]
            if not len(place):
                return
            is_alone = (np.diff(place, prepend=-9) > 1) & (np.diff(place, append=-9) != 1)
            place = place[(place % 2 == place[0] % 2) | is_alone]
            errors = self._span_errors(keys[place - 1], keys[place + 1])
            untried[keys[place]] = False
            spare = place[errors <= 1]
            is_key[keys[spare]] = False
            self.errors[keys[spare - 1]] = errors[errors <= 1]
            for neighbours in keys[spare - 1], keys[spare + 1]:
                untried[neighbours] = ~fixed[neighbours]

    def _tables(self, is_key: Mask) -> list[KeyTable]:
        """Return each channel's keys. One that is straight between corners gets none there."""
        keys = np.flatnonzero(is_key)
        piece = np.searchsorted(self.piece_starts, keys, side="right") - 1
        start, end = self.piece_starts[piece], self.piece_ends[piece]
        start_values, start_frames = self.values.take(start, axis=1), self.frames[start]
        slope = (self.values.take(end, axis=1) - start_values) / (self.frames[end] - start_frames)
        elapsed = self.frames[keys] - start_frames
        off_line = np.abs(self.values.take(keys, axis=1) - start_values - slope * elapsed)
        off_line += np.abs(self.slopes.take(keys, axis=1) - slope)
        bends = np.maximum.reduceat(off_line, np.flatnonzero(elapsed == 0), axis=1)
        is_needed = (bends[:, piece] > 1e-7) | self.is_corner[keys]
        return [self._table(channel, keys[needed]) for channel, needed in enumerate(is_needed)]

    def _table(self, channel: int, keys: Indices) -> KeyTable:
        frames, owners = self.frames[keys], self.timeline.owners[keys]
        values, slopes = self.values[channel, keys], self.slopes[channel, keys]
        is_span = self.joins[keys[:-1]]
        width = np.where(is_span, np.diff(frames), 0.0)
        leaving, arriving = _tangents(slopes[:-1], slopes[1:], width, np.diff(values))
        ahead, behind = np.append(width, 0.0), np.append(0.0, width)
        # A flight's outer handles are level, and as long as their twins.
        left = frames - np.where(behind, behind, ahead) / 3, values - np.append(0.0, arriving) / 3
        right = frames + np.where(ahead, ahead, behind) / 3, values + np.append(leaving, 0.0) / 3
        rows = np.column_stack([frames, values, *left, *right])
        tight = is_span & (width < 2 * KEY_GAP)
        # Blender would bend a limited handle back in line with its twin.
        is_free = self.is_corner[keys] | np.append(tight, False) | np.append(False, tight)
        # A corner's two samples make one key.
        second = np.flatnonzero(~is_span & (owners[1:] == owners[:-1])) + 1
        rows[second - 1, 4:] = rows[second, 4:]
        kept = np.ones(len(keys), dtype=bool)
        kept[second] = False
        return KeyTable(rows[kept], is_free[kept], owners[kept])
