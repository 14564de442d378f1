"""Read a setting from the text of a flag or a cell, by its kind."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...core.errors import ThrowError
from ...core.maths.vectors import Triple
from ...core.settings.declarations import Kind, Setting
from ...core.settings.validation import check_values
from ..common.failures import UsageError
from ..common.shots import Place
from . import quantities
from .quantities import Metric, Notation, Units, read_quantity, split_numbers

# Spreadsheets save a tick in their own language.
_YES = {"yes", "y", "true", "t", "on", "1", "x", "wahr", "vrai", "verdadero", "vero", "waar"}
_NO = {"no", "n", "false", "f", "off", "0", "falsch", "faux", "falso", "onwaar"}


@dataclass(frozen=True)
class Reader:
    placeholder: str  # stands for the value in --help
    read: Callable[[str, Notation], Any]


def _quantity(placeholder: str, units: Units) -> Reader:
    return Reader(placeholder, lambda text, notation: read_quantity(text, units, notation))


def _read_flag(text: str, _: Notation) -> bool:
    word = text.casefold()
    if word not in _YES | _NO:
        raise UsageError(f'"{text}" is neither yes nor no.')
    return word in _YES


def _read_choice(text: str, _: Notation) -> str:
    # A hyphen joins words ("tip-first"), but in front it is a sign ("-X").
    return re.sub(r"(?<=\w)[\s-]+", "_", text.replace("\u2212", "-")).removeprefix("+")


def _read_vector(text: str, units: Units, notation: Notation) -> Triple:
    numbers = split_numbers(text) or []
    if len(numbers) != 3:
        raise UsageError(
            f'"{text}" is not three numbers: write "1.5, 0, 2" or, with decimal commas, '
            '"1,5; 0; 2".'
        )
    # Nobody groups thousands inside a vector, so 1,250 and 1.250 are both fractions.
    x, y, z = (
        read_quantity(number, units, Notation("," if "," in number else ".", notation.unit))
        for number in numbers
    )
    return x, y, z


def _read_velocity(text: str, notation: Notation) -> Triple:
    return _read_vector(text, quantities.SPEEDS, notation)


def read_place(text: str, notation: Notation) -> Place:
    """Read a point, or leave a name as it is."""
    # "12" and "1 2" are fair names for an object; more numbers than that are meant as a point.
    if len(split_numbers(text) or []) < 3:
        return text
    return _read_vector(text, quantities.LENGTHS, notation)


READERS: Mapping[Kind, Reader] = {
    Kind.LENGTH: _quantity("LENGTH", quantities.LENGTHS),
    Kind.TIME: _quantity("SECONDS", quantities.TIMES),
    Kind.FRAME: _quantity("FRAME", quantities.FRAMES),
    Kind.SPEED: _quantity("SPEED", quantities.SPEEDS),
    Kind.ANGLE: _quantity("DEGREES", quantities.ANGLES),
    Kind.MASS: _quantity("MASS", quantities.MASSES),
    Kind.NUMBER: _quantity("NUMBER", quantities.PLAIN),
    Kind.COUNT: _quantity("N", quantities.PLAIN),
    Kind.VELOCITY: Reader("X,Y,Z", _read_velocity),
    Kind.FLAG: Reader("YES|NO", _read_flag),
    Kind.CHOICE: Reader("CHOICE", _read_choice),
    Kind.PLACE: Reader("NAME|X,Y,Z", read_place),
    Kind.COLLECTION: Reader("COLLECTION", lambda text, _: text),
}


def read_setting(setting: Setting, text: str, notation: Notation) -> Any:
    """Return the checked value, or raise UsageError."""
    value = READERS[setting.kind].read(text.strip(), notation)
    try:
        checked = check_values({setting.name: value}, {setting.name: setting})[setting.name]
    except ThrowError as error:
        # Typed angles are degrees, so the hint for Python would mislead.
        raise UsageError(re.sub(r" \(in Python[^)]*\)", "", str(error))) from None
    # Checking makes plain floats, which would forget that a unit was typed.
    parts = value if isinstance(value, tuple) else (value,)
    return value if any(isinstance(part, Metric) for part in parts) else checked
