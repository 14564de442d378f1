"""Say in the sidebar's words what a message says in Python's."""

import math
import re

from bpy.types import Scene

from ...core.notes import Suggestion, figure
from ...core.settings.declarations import Kind
from ...scene.data.world import shown_units
from .properties import FIELDS, choice_label

_ARGUMENT = "|".join([*FIELDS, "within"])
_WORDS = {
    choice: choice_label(setting, choice)
    for setting in FIELDS.values()
    for choice in setting.choices
    if len(choice) > 2
} | {"drop()": "Drop", "forget()": "Keep Keys"}
_PYTHON = re.compile(
    r'"[^"]*"'  # the user's own names stay as they are
    rf"|(?P<aside> \((?:{_ARGUMENT})(?:=[^)]*)?\)| \(in Python[^)]*\))"
    rf"|\b(?P<word>{'|'.join(map(re.escape, _WORDS))})(?!\w)"
)


def for_sidebar(message: str) -> str:
    return _PYTHON.sub(lambda at: "" if at["aside"] else _WORDS.get(at["word"], at[0]), message)


def remedy_label(scene: Scene, remedy: Suggestion) -> str:
    """Return the text of the button that applies it."""
    setting, value = FIELDS[remedy.setting], remedy.value
    if value is None:
        return f"Leave Out {setting.label}"
    if isinstance(value, bool):
        return f"{'Enable' if value else 'Disable'} {setting.label}"
    if isinstance(value, str):
        shown = choice_label(setting, value)
    elif not isinstance(value, int | float):
        return f"Set {setting.label}"
    elif setting.kind in (Kind.LENGTH, Kind.SPEED):
        symbol, factor = getattr(shown_units(scene), setting.kind.name.lower())
        shown = f"{figure(value * factor)} {symbol}"
    elif setting.kind is Kind.ANGLE:
        shown = f"{figure(round(math.degrees(value), 1))}°"
    else:
        shown = figure(value) + " s" * (setting.kind is Kind.TIME)
    return f"Set {setting.label} to {shown}"
