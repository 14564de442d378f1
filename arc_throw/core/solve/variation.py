"""What makes the throws of a volley differ: when, where to, how high and how many turns."""

import math
import random

import numpy as np

from ..maths.vectors import Array, cross, lengths, plane_axes


class Draws:
    """Six random numbers for each throw.

    They come from random.random(), whose sequence Python promises never to change. A setting has
    its own column, so changing one does not reshuffle the others.
    """

    def __init__(self, count: int, seed: int) -> None:
        # Python would take a negative seed's absolute value.
        draw = random.Random(seed % 2**32).random
        self._columns = np.array([draw() for _ in range(6 * count)]).reshape(count, 6).T

    def delays(self, stagger: float) -> Array:
        """Return whole frames that cover the stagger evenly, in random order."""
        ranks = np.argsort(np.argsort(self._columns[0], kind="stable"), kind="stable")
        return np.rint(ranks * math.floor(stagger) / max(len(ranks) - 1, 1))

    def factors(self, variation: float) -> tuple[Array, Array]:
        """Return the factors on the arcs and on the turns."""
        arcs, turns = 1 + variation * (2 * self._columns[1:3] - 1)
        return arcs, turns

    def in_disc(self, radius: float, up: Array) -> Array:
        distances, angles = radius * np.sqrt(self._columns[3]), math.tau * self._columns[4]
        return (distances * np.array([np.cos(angles), np.sin(angles)])).T @ plane_axes(up)

    def on_surface(self, triangles: Array, stretch: Array) -> Array:
        """Return points spread evenly by area, as measured after the 3×3 `stretch`."""
        a, b, c = triangles.transpose(1, 0, 2)
        areas = np.cumsum(lengths(cross((b - a) @ stretch.T, (c - a) @ stretch.T)))
        chosen = np.searchsorted(areas, self._columns[5] * areas[-1])
        outward, sideways = np.sqrt(self._columns[3])[:, None], self._columns[4][:, None]
        return a[chosen] + outward * (b[chosen] - a[chosen] + sideways * (c[chosen] - b[chosen]))
