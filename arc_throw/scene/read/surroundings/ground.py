"""The surfaces that a volley lands on, searched for very many flights at once."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from mathutils.bvhtree import BVHTree

from ....core.maths.vectors import Array, Indices, Mask, lengths, plane_axes, unit

_MOST_CELLS = 512  # along a side of the height map
_SEAM = 1e-4
_FEW_PATHS = 32  # searching all along so few is quicker than making the height map


class Terrain:
    """The solver's `Ground`. A flight passes through its `launch` triangles on the way up."""

    def __init__(self, solid: Sequence[Array], launch: Sequence[Array], up: Array) -> None:
        triangles = np.concatenate([*solid, *launch, np.empty((0, 3, 3))])
        self._solid_count, self._up = sum(map(len, solid)), up
        self._tree = _tree_of(triangles.astype(np.float32).tobytes())
        self._axes = np.vstack([plane_axes(up), up])
        a, b, c = np.moveaxis(triangles @ self._axes.T, 1, 0)
        self._lows, self._highs = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        self._cell, self._heights = 0.0, np.empty((0, 0))

    def laid(self, points: Array) -> Array:
        cast, up, down = self._tree.ray_cast, self._up.tolist(), (-self._up).tolist()
        rises = []
        for point in (points + _SEAM * self._up).tolist():
            below = cast(point, down)[3]
            above = cast(point, up)[3] if below is None else cast(point, up, below)[3]
            rises.append(above if above is not None else -(_SEAM if below is None else below))
        return points + np.outer(np.add(rises, _SEAM), self._up)

    def is_over(self, points: Array) -> Mask:
        """Tell which points have the back of a surface above them, and so are buried."""
        up = self._up.tolist()
        normals = (self._tree.ray_cast(p, up)[1] for p in (points + 10 * _SEAM * self._up).tolist())
        return np.array([normal is not None and normal.dot(up) > 0 for normal in normals])

    def first_met(self, paths: Array, clearance: Array) -> Array:
        met = np.full(paths.shape[1:], np.nan)
        is_flying = np.asarray(np.isfinite(paths).all(axis=(0, 2)))
        paths, cast = np.nan_to_num(paths), self._tree.ray_cast
        for step, is_low in enumerate(self._may_touch(paths) if len(self._lows) else ()):
            rows = np.flatnonzero(is_low & is_flying)
            starts, chords = paths[step, rows], paths[step + 1, rows] - paths[step, rows]
            skipped = np.maximum(clearance[rows] - lengths(starts - paths[0, rows]), 0.0)
            ways, reaches = unit(chords), lengths(chords) + _SEAM - skipped
            rays = (starts + ways * skipped[:, None], ways, np.maximum(reaches, 0.0))
            hits = map(cast, *(part.tolist() for part in rays))
            is_rising = (chords @ self._up > 0).tolist()
            found = [
                (index, hit[3])
                for index, hit in enumerate(hits)
                if hit[2] is not None and (hit[2] < self._solid_count or not is_rising[index])
            ]
            if found:
                index, distances = map(np.array, zip(*found, strict=True))
                met[rows[index]] = rays[0][index] + ways[index] * distances[:, None]
                is_flying[rows[index]] = False
        return met

    def _may_touch(self, paths: Array) -> Mask:
        """Tell which chords dip below the highest ground near them. Only those are searched."""
        if paths.shape[1] <= _FEW_PATHS:
            return np.ones((len(paths) - 1, paths.shape[1]), dtype=bool)
        level = paths @ self._axes.T
        longest = float(np.abs(np.diff(level[..., :2], axis=0)).max())
        if longest >= self._cell:
            self._map_heights(1.2 * longest + _SEAM)
        x, y = np.moveaxis(self._cells_of(level), -1, 0)
        ends = slice(None, -1), slice(1, None)
        tops = np.max([self._heights[x[a], y[b]] for a in ends for b in ends], axis=0)
        return np.asarray(np.minimum(level[:-1, :, 2], level[1:, :, 2]) <= tops + _SEAM)

    def _map_heights(self, cell: float) -> None:
        span = float((self._highs.max(axis=0) - self._lows.min(axis=0))[:2].max())
        self._cell = max(cell, span / _MOST_CELLS)
        self._heights = np.full((math.floor(span / self._cell) + 1,) * 2, -np.inf)
        low, high, tops = self._cells_of(self._lows), self._cells_of(self._highs), self._highs[:, 2]
        for x in low[:, 0], high[:, 0]:
            for y in low[:, 1], high[:, 1]:
                np.maximum.at(self._heights, (x, y), tops)
        for index in np.flatnonzero((high - low).max(axis=1) > 1).tolist():
            under = self._heights[tuple(map(slice, low[index], high[index] + 1))]
            np.maximum(under, tops[index], out=under)

    def _cells_of(self, level: Array) -> Indices:
        cells = (level[..., :2] - self._lows[:, :2].min(axis=0)) / self._cell
        return np.asarray(np.clip(cells, 0, len(self._heights) - 1), dtype=np.intp)


@lru_cache(maxsize=1)  # a preview asks for the same one at each step of a drag
def _tree_of(corners: bytes) -> BVHTree:
    points = np.frombuffer(corners, np.float32).reshape(-1, 3)
    triangles = np.arange(len(points)).reshape(-1, 3)
    return BVHTree.FromPolygons(points.tolist(), triangles.tolist(), all_triangles=True)


drop_tree = _tree_of.cache_clear
