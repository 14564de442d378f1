"""Warnings and refusals as data, and the phrases that their texts share."""

import math
from collections.abc import Iterable
from copy import copy
from difflib import get_close_matches
from string import Formatter
from typing import Any, NamedTuple

from .units import METRIC, Units


class Suggestion(NamedTuple):
    """A setting, and a value for it that would help."""

    setting: str
    value: object


class Note:
    """A warning or a refusal. Code goes by its kind and figures, and people read `str(note)`.

    The template names the figures in braces. Names of objects are figures too, so that a brace in
    one stays text. A figure in Blender units names its field of `Units`, to be shown in the scene's
    own: "{rise:length}". It may add its decimals, "{jump:speed:1}", or that it is a bound on the
    suggested setting, "{limit:speed:least}".
    """

    def __init__(
        self, kind: str, template: str, suggestion: Suggestion | None = None, /, **figures: object
    ) -> None:
        self.kind, self.suggestion, self.figures = kind, suggestion, figures
        self._template, self._units = template, METRIC

    def in_units(self, units: Units) -> "Note":
        if units == self._units:
            return self
        converted = copy(self)
        converted._units = units
        return converted

    def __str__(self) -> str:
        return "".join(
            text + ("" if name is None else self._shown(self.figures[name], spec or ""))
            for text, name, spec, _conversion in Formatter().parse(self._template)
        )

    def _shown(self, value: Any, spec: str) -> str:
        quantity, _, rounding = spec.partition(":")
        if quantity not in Units._fields:
            return figure(value) if isinstance(value, float) else format(value, spec)
        symbol, factor = getattr(self._units, quantity)
        if rounding not in _BOUNDS:
            shown = round(value * factor, int(rounding)) if rounding else value * factor
            return f"{figure(shown)} {symbol}"
        text = f"{figure(_BOUNDS[rounding](value * factor))} {symbol}"
        if factor == 1 or self.suggestion is None:
            return text
        return f"{text} ({self.suggestion.setting}={figure(value)})"  # Python takes Blender units

    def __repr__(self) -> str:
        return f"Note({self.kind!r}, {str(self)!r})"


UNDER_GROUND = "under_ground"
OBSTACLE = "obstacle"  # the kind of note that says where a flight passes through something
POPS = {"release": "release_pops", "catch": "catch_pops"}  # the kinds that say where it jerks


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return '; did you mean "x"?' for a near miss, and otherwise a full stop."""
    by_folded = {name.casefold(): name for name in known}
    matches = get_close_matches(word.casefold(), by_folded, n=1)
    return f'; did you mean "{by_folded[matches[0]]}"?' if matches else "."


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """Join words as prose: "a, b and c"."""
    *most, last = words
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def figure(value: float) -> str:
    """Show a number with at most three decimals and no trailing zeros."""
    if abs(value) >= 1e9 or 0 < abs(value) < 5e-4:
        return f"{value:.3g}"
    return f"{value + 0.0:.3f}".rstrip("0").rstrip(".")


def rounded_up(value: float) -> float:
    """Round a lower bound to the three decimals that are shown, so that typing it in works."""
    # The allowance keeps single-precision noise from turning 3 into 3.001.
    return math.ceil(value * 1000 - 1e-3) / 1000


def rounded_down(value: float) -> float:
    """Round an upper bound down to the three decimals that are shown."""
    return math.floor(value * 1000 + 1e-3) / 1000


_BOUNDS = {"least": rounded_up, "most": rounded_down}
