"""Read numbers and units as people type them. The text is matched, never evaluated."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...core.notes import listed
from ..common.failures import UsageError


class Metric(float):
    """Metres, or metres per second: typed with a unit, so the scene's Unit Scale applies."""

    def __repr__(self) -> str:
        return f"Metric({float(self)!r})"


@dataclass(frozen=True)
class Notation:
    """What is known about a number from the text around it."""

    decimal_mark: str = "."  # empty where that cannot be told
    unit: str = ""  # from a heading such as "Max Height (cm)"


@dataclass(frozen=True)
class Units:
    """The units of one kind of quantity."""

    factors: Mapping[tuple[str, ...], float]  # a unit's spellings, usual one first, to its size
    bare: float = 1.0  # the size of a number with no unit
    metric: bool = False

    def factor(self, unit: str) -> float:
        for spellings, factor in self.factors.items():
            if unit in spellings:
                return factor
        usual = [spellings[0] for spellings in self.factors]
        advice = f"use {listed(usual, 'or')}" if usual else "give a plain number"
        raise UsageError(f'"{unit}" is not a unit here: {advice}.')


PLAIN = Units({})
FRAMES = Units({("f", "fr", "frame", "frames"): 1})
LENGTHS = Units(
    {
        ("m", "meter", "meters", "metre", "metres"): 1,
        ("cm",): 0.01,
        ("mm",): 0.001,
        ("km",): 1000,
        ("ft", "foot", "feet", "'"): 0.3048,
        ("in", "inch", "inches", '"'): 0.0254,
        ("yd", "yard", "yards"): 0.9144,
    },
    metric=True,
)
TIMES = Units({("s", "sec", "secs", "second", "seconds"): 1, ("ms",): 0.001, ("min",): 60})
SPEEDS = Units(
    {
        ("m/s", "mps"): 1,
        ("km/h", "kmh", "kph"): 1 / 3.6,
        ("mph",): 0.44704,
        ("ft/s",): 0.3048,
        ("cm/s",): 0.01,
    },
    metric=True,
)
ANGLES = Units(
    # Keyboards without a degree sign offer the ordinal one, which normalises to "o".
    {("deg", "°", "o", "degree", "degrees"): math.pi / 180, ("rad", "radian", "radians"): 1},
    bare=math.pi / 180,
)
MASSES = Units({("kg",): 1, ("g",): 0.001, ("lb", "lbs"): 0.45359237, ("oz",): 0.028349523125})

_LONGEST = 100  # characters in a number, which also bounds the matching time
_QUANTITY = re.compile(
    r"(?P<sign>[+-]?) ?(?P<digits>[.,]?[0-9](?:[0-9.,]|[ '](?=[0-9]{3}))*)"
    r"(?P<exponent>e[+-]?[0-9]+)? ?(?P<unit>[a-z°'\"][a-z/]*)?"
)
_FEET_AND_INCHES = re.compile(r"([0-9]+) ?(?:'|ft) ?([0-9]{1,2}(?:[.,][0-9]+)?) ?(?:\"|in)")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,' ])[0-9]{3}(?:\1[0-9]{3})*")
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2019": "'", "\u201d": '"'})


def _tidy(text: str) -> str:
    # NFKC would turn 2² into 22, so leave superscripts and fractions as they are.
    plain = "".join(
        c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in text
    )
    return " ".join(plain.translate(_TYPOGRAPHY).lower().split())


def _match(text: str) -> re.Match[str] | None:
    return _QUANTITY.fullmatch(_tidy(text)) if len(text) <= _LONGEST else None


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """Return the decimal marks that these texts use beyond doubt."""
    marks = set()
    for match in filter(None, map(_match, texts)):
        if not _GROUPED.fullmatch(match["digits"]):
            marks.update(re.findall("[.,]", match["digits"])[-1:])
    return marks


def read_quantity(units: Units, text: str, notation: Notation) -> float:
    """Return the value in metres, seconds, kilograms or radians."""
    if units is LENGTHS and (both := _FEET_AND_INCHES.fullmatch(_tidy(text[:_LONGEST]))):
        return Metric((int(both[1]) * 12 + float(both[2].replace(",", "."))) * 0.0254)
    match = _match(text)
    digits = match and _plain_digits(match["digits"], notation)
    if not match or not digits:
        raise UsageError(f'"{text[:_LONGEST]}" is not a number: write one like 2 or 1.5.')
    number = float(match["sign"] + digits + (match["exponent"] or ""))
    unit = match["unit"] or _tidy(notation.unit)
    if not unit:
        return number * units.bare
    value = number * units.factor(unit)
    return Metric(value) if units.metric else value


def _plain_digits(digits: str, notation: Notation) -> str | None:
    """Drop the thousands separators and make the decimal mark a point."""
    if _AMBIGUOUS.fullmatch(digits):
        whole, mark, fraction = digits[:-4], digits[-4], digits[-3:]
        if mark != notation.decimal_mark:
            raise UsageError(
                f'"{digits}" is ambiguous: write {whole}{fraction} or {whole}.{fraction}0.'
            )
        return f"{whole}.{fraction}"
    if _GROUPED.fullmatch(digits):
        return re.sub("[^0-9]", "", digits)
    parts = re.fullmatch(r"(.*)([.,])([0-9]*)", digits)
    whole, mark, fraction = parts.groups() if parts else (digits, ".", "")
    if mark in whole or not (_GROUPED.fullmatch(whole) or re.fullmatch("[0-9]*", whole)):
        return None
    return f"{re.sub('[^0-9]', '', whole)}.{fraction}"


def split_numbers(text: str) -> list[str] | None:
    """Split "1, 2, 3", "(1 2 3)" or "1,5; 2 m; 3" into numbers; None if it holds anything else."""
    if len(text) > 3 * _LONGEST:
        return None
    inner = _tidy(text)
    if inner[:1] + inner[-1:] in ("()", "[]"):
        inner = inner[1:-1].strip()
    # Blanks before a unit belong to the number.
    inner = re.sub(r"(?<=[0-9]) (?=[a-z])", "", inner)
    ways = [
        [part.strip() for part in inner.split(separator)] for separator in (";", ", ", " ", ",")
    ]
    readable = [parts for parts in ways if all(map(_match, parts))]
    return next(
        (parts for parts in readable if len(parts) == 3), max(readable, key=len, default=None)
    )
