"""Read a setting from the text of a flag or a cell, by its kind."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...core.errors import ThrowError
from ...core.maths.vectors import Triple
from ...core.notes import figure
from ...core.settings.declarations import Kind, Setting
from ...core.settings.validation import check_values
from ..common.failures import UsageError
from ..common.shots import TypedPlace
from . import quantities
from .quantities import Metric, Notation, Units, read_quantity, split_numbers

# Spreadsheets save TRUE and FALSE in their own language.
_YES = {"yes", "y", "true", "t", "on", "1", "x", "wahr", "vrai", "verdadero", "vero", "waar"}
_NO = {"no", "n", "false", "f", "off", "0", "falsch", "faux", "falso", "onwaar"}


@dataclass(frozen=True)
class Reader:
    placeholder: str  # stands for the value in --help
    read: Callable[[str, Notation], Any]


def _read_flag(text: str, _: Notation) -> bool:
    word = text.casefold()
    if word not in _YES | _NO:
        raise UsageError(f'"{text}" is neither yes nor no.')
    return word in _YES


def _read_choice(text: str, _: Notation) -> str:
    # A hyphen joins words ("tip-first"), but in front it is a sign ("-X").
    return re.sub(r"(?<=\w)[\s-]+", "_", text.replace("\u2212", "-")).removeprefix("+")


def _read_vector(units: Units, text: str, notation: Notation) -> Triple:
    numbers = split_numbers(text) or []
    if len(numbers) != 3:
        raise UsageError(
            f'"{text}" is not three numbers: write "1.5, 0, 2" or, with decimal commas, '
            '"1,5; 0; 2".'
        )
    # Nobody groups thousands inside a vector, so 1,250 and 1.250 are both fractions.
    x, y, z = (
        read_quantity(units, number, Notation("," if "," in number else ".", notation.unit))
        for number in numbers
    )
    return x, y, z


def read_place(text: str, notation: Notation) -> TypedPlace:
    """Read a point, or leave a name as it is."""
    # "12" and "1 2" are fair names for an object; more numbers than that are meant as a point.
    if len(split_numbers(text) or []) < 3:
        return text
    return _read_vector(quantities.LENGTHS, text, notation)


READERS: Mapping[Kind, Reader] = {
    Kind.LENGTH: Reader("LENGTH", partial(read_quantity, quantities.LENGTHS)),
    Kind.TIME: Reader("SECONDS", partial(read_quantity, quantities.TIMES)),
    Kind.FRAME: Reader("FRAME", partial(read_quantity, quantities.FRAMES)),
    Kind.SPEED: Reader("SPEED", partial(read_quantity, quantities.SPEEDS)),
    Kind.ANGLE: Reader("DEGREES", partial(read_quantity, quantities.ANGLES)),
    Kind.MASS: Reader("MASS", partial(read_quantity, quantities.MASSES)),
    Kind.NUMBER: Reader("NUMBER", partial(read_quantity, quantities.PLAIN)),
    Kind.COUNT: Reader("N", partial(read_quantity, quantities.PLAIN)),
    Kind.VELOCITY: Reader("X,Y,Z", partial(_read_vector, quantities.SPEEDS)),
    Kind.SLOW_MOTION: Reader("START,END,SPEED", partial(_read_vector, quantities.PLAIN)),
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
        if setting.kind is not Kind.ANGLE or not math.isfinite(value):
            # The caller names the flag or the column, so Python's name can go.
            raise UsageError(str(error).replace(f" ({setting.name})", "", 1)) from None
        # The check's own message speaks of radians, but typed angles are degrees.
        low, high, given = map(figure, map(math.degrees, (setting.minimum, setting.maximum, value)))
        message = f"{setting.label} must be between {low}° and {high}°, not {given}°."
        raise UsageError(message) from None
    # The check returns plain floats, but a Metric must stay one until the scene is open.
    parts = value if isinstance(value, tuple) else (value,)
    return value if any(isinstance(part, Metric) for part in parts) else checked
