"""Find the free spin that lands in a wanted orientation."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from ...errors import ThrowError
from ...maths.roots import Broyden
from ...maths.vectors import Array, Mask, lengths, plane_axes, unit
from ...notes import Note, Suggestion

_NEAR = 0.75  # turns from the wanted number that still count as that number
_MOST_TURNS_TO_AIM = 20
_LEANS = 0.1, 0.3, 0.6, 1.1, 2.0, 5.0  # tangents of the starts' angles off the axis
_SIDES = 10
_ROUNDS = 14
_MOST_POLISHED = 6
TUMBLE_INSTEAD = Suggestion("spin", "TUMBLE")

Miss = Callable[[Array], Array]  # from the rotation over the whole flight, or from rows of them


class Turning(Protocol):
    """Gives the rotation in which a free spin ends, for its starting sweep."""

    def final_rotation(self, sweep: Array, /) -> Array: ...

    def rough_final_rotations(self, sweeps: Array, /) -> Array: ...


class LandingSearch:
    """Finds the starting spin that lands as wanted, as near as can be to the given one."""

    _last: Array | None = None  # each search starts from the last answer

    def sweep(
        self, inertia: Turning, miss: Miss, axis: Array, steady_angle: float, turns: float
    ) -> Array:
        """Return the starting angular velocity times the duration."""
        if abs(turns) > _MOST_TURNS_TO_AIM:
            template = (
                "Free spin is too chaotic to aim over {turns} turns; give at most {most}, or set "
                "Spin to TUMBLE."
            )
            figures = {"turns": abs(turns), "most": _MOST_TURNS_TO_AIM}
            raise ThrowError(Note("spin_chaotic", template, TUMBLE_INSTEAD, **figures))
        wanted = axis * math.tau * turns

        def polished(start: Array) -> Array | None:
            found = Broyden().solve(lambda s: miss(inertia.final_rotation(s)), start, 1e-6, 1)
            return found if found is not None and _is_near(found, wanted) else None

        if self._last is not None and (found := polished(self._last)) is not None:
            return found
        self._last = polished(axis * steady_angle)
        if self._last is None:
            starts = _fan(axis, steady_angle, math.tau * turns)
            rough = self._rough_answers(inertia, miss, starts, wanted)
            answers = (found for found in map(polished, rough) if found is not None)
            self._last = next(answers, None)
        if self._last is None:
            template = (
                "No free spin near {turns} turns lands in that orientation; try other Turns or "
                "another Spin Axis, or set Spin to TUMBLE."
            )
            raise ThrowError(Note("no_spin_fits", template, TUMBLE_INSTEAD, turns=turns))
        return self._last

    def _rough_answers(self, inertia: Turning, miss: Miss, sweeps: Array, wanted: Array) -> Array:
        """Run Newton's method from all starts at once. Return distinct answers, nearest first."""
        nudges = np.vstack([np.zeros(3), 1e-5 * np.eye(3)])
        for _ in range(_ROUNDS):
            tried = (sweeps[:, None] + nudges).reshape(-1, 3)
            misses = miss(inertia.rough_final_rotations(tried)).reshape(-1, 4, 3)
            slopes = (misses[:, 1:] - misses[:, :1]).transpose(0, 2, 1) / 1e-5
            steps = (np.linalg.pinv(slopes, 1e-4) @ misses[:, 0, :, None])[..., 0]
            sweeps = sweeps - steps / np.maximum(lengths(steps), 1.0)[:, None]
        sweeps = sweeps[(lengths(misses[:, 0]) < 1e-4) & _is_near(sweeps, wanted)]
        sweeps = sweeps[np.unique(sweeps.round(1), axis=0, return_index=True)[1]]
        return sweeps[np.argsort(lengths(sweeps - wanted))[:_MOST_POLISHED]]


def _is_near(sweeps: Array, wanted: Array) -> Mask:
    is_as_fast = np.abs(lengths(sweeps) - lengths(wanted)) <= math.tau * _NEAR
    return np.asarray(is_as_fast & (sweeps @ wanted >= 0))


def _fan(axis: Array, steady_angle: float, wanted_angle: float) -> Array:
    """Return starting spins on cones about the axis."""
    around = np.arange(_SIDES) * math.tau / _SIDES
    tilts = np.column_stack([np.cos(around), np.sin(around)]) @ plane_axes(axis)
    directions = np.vstack([unit(axis + lean * tilts) for lean in _LEANS])
    angles = steady_angle, *(wanted_angle + more for more in (-3.5, -1.2, 1.2, 3.5))
    return np.vstack([directions * angle for angle in angles])
