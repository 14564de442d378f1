"""Move each spot of a volley to where the flight that is aimed at it first meets the ground."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ...maths.vectors import Array, Indices, lengths
from ...motion.situation import Release, Variation, World
from ...settings.declarations import SETTINGS, Settings
from .array_solver import beyond_arrays, solve_salvo

_CHORDS = 32
_MOST_AIMS = 12
_SAME_SPOT = 1e-3
# These leave the path of the first arc as it is, but for the shape of the thing that flies it.
_OFF_PATH = (
    *("ending", "spin", "land_rotation", "whole_frames", "grip", "shape", "take", "absorb"),
    *("ease", "hang", "delay", "slow_motion", "squash", "carry_on"),
)


class Ground(Protocol):
    def laid(self, points: Array) -> Array:
        """Return the points, each moved straight up or down onto the nearest surface, if any."""

    def first_met(self, paths: Array, clearance: Array) -> Array:
        """Return where lines through points (step, path) first meet it, or NaN.

        Within its `clearance` of its start, a path meets nothing.
        """


def landing_spots(
    settings: Settings,
    world: World,
    release: Release,
    targets: Array,
    variation: Variation,
    ground: Ground,
    lays: bool,
) -> Array:
    """Return the points to aim at in place of the target matrices.

    Aiming short changes a flight a little, which may then meet the ground sooner still.
    """
    targets = targets.copy()
    spots = targets[:, :3, 3]
    if lays:
        spots[:] = ground.laid(spots)
    off_path = set(beyond_arrays(settings)).intersection(_OFF_PATH)
    plain = replace(settings, quiver=0.0, **{name: SETTINGS[name].default for name in off_path})
    if settings.is_trick_shot or beyond_arrays(plain):
        return spots
    rows: Indices = np.arange(len(spots))
    shares = np.linspace(0, 1, _CHORDS + 1)[:, None]
    for _ in range(_MOST_AIMS):
        own, factors = release.only(rows), variation.only(rows)
        arc = solve_salvo(plain, world, own, targets[rows], factors)[0].arc
        paths = arc.position(shares * arc.duration)
        # The part that touches leads the pivot, which matters only near the end.
        paths += shares[..., None] ** 2 * (spots[rows] - paths[-1])
        met = ground.first_met(paths, 2 * np.asarray(own.shapes.radius) + _SAME_SPOT)
        is_short = lengths(met - spots[rows]) > _SAME_SPOT
        if not len(rows := rows[is_short]):
            break
        spots[rows] = met[is_short]
    return spots
