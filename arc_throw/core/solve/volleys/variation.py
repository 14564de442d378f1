"""What makes the throws of a volley differ: when, where to, how high and how many turns."""

import math

import numpy as np

from ...maths.vectors import Array, Indices, cross, lengths, plane_axes


class Draws:
    """Ten random numbers for each throw.

    They come from RandomState, whose sequence NumPy promises never to change. A setting has its
    own column, so changing one does not reshuffle the others.
    """

    def __init__(self, count: int, seed: int) -> None:
        self._columns = np.random.RandomState([seed % 2**32]).random_sample((count, 6)).T
        self._for_copies = np.random.RandomState([seed % 2**32, 1]).random_sample((count, 4)).T

    def delays(self, stagger: float) -> Array:
        """Return whole frames that cover the stagger evenly, in random order."""
        ranks = np.empty(len(self._columns[0]))
        ranks[np.argsort(self._columns[0])] = np.arange(len(ranks))
        return np.rint(ranks * math.floor(stagger) / max(len(ranks) - 1, 1))

    def factors(self, variation: float) -> tuple[Array, Array]:
        """Return the factors on the arcs and on the turns."""
        arcs, turns = 1 + variation * (2 * self._columns[1:3] - 1)
        return arcs, turns

    def in_disc(self, radius: float, up: Array) -> Array:
        distances, angles = radius * np.sqrt(self._columns[3]), math.tau * self._columns[4]
        return (distances * np.array([np.cos(angles), np.sin(angles)])).T @ plane_axes(up)

    def swirls(self) -> Array:
        """Return vectors that point any way, from half to one and a half long."""
        height, angles = 2 * self._columns[3] - 1, math.tau * self._columns[4]
        ring = np.sqrt(1 - height**2)
        ways = np.array([ring * np.cos(angles), ring * np.sin(angles), height])
        return np.asarray((ways * (0.5 + self._columns[5])).T)

    def choices(self, count: int) -> Indices:
        return (self._for_copies[3] * count).astype(np.intp)

    def on_surface(self, triangles: Array, stretch: Array, as_starts: bool = False) -> Array:
        """Return points spread evenly by area, as measured after the 3×3 `stretch`."""
        first, second, third = self._for_copies[:3] if as_starts else self._columns[3:]
        a, b, c = triangles.transpose(1, 0, 2)
        areas = np.cumsum(lengths(cross((b - a) @ stretch.T, (c - a) @ stretch.T)))
        chosen = np.searchsorted(areas, third * areas[-1])
        outward, sideways = np.sqrt(first)[:, None], second[:, None]
        return a[chosen] + outward * (b[chosen] - a[chosen] + sideways * (c[chosen] - b[chosen]))
