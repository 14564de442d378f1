"""Read the values of the flags that are not settings. Each raises UsageError for a wrong one."""

import re
from collections.abc import Collection
from pathlib import Path

from ...core.notes import did_you_mean, listed
from ...core.settings.declarations import LAST_FRAME
from ..common.failures import UsageError
from ..common.files import as_given

_PIXELS = range(4, 65_537)  # Blender's limits
_LAST_PORT = 65_535


def read_path(text: str) -> Path:
    if not text:  # as from an unset shell variable; it would mean the current folder
        raise UsageError("The path is empty.")
    return as_given(Path(text).expanduser())


def read_address(text: str) -> str:
    match = re.fullmatch(r"(?:tcp://|tls://)?[^\s/]+:([0-9]{1,5})", text)
    if not match or int(match[1]) > _LAST_PORT:
        raise UsageError(f'Give an address like tcp://HOST:8786, not "{text}".')
    return text


def read_program(text: str) -> str:
    """Return a bare name as it is, to be looked up on the PATH of the machine that runs it."""
    path = read_path(text)
    return text if Path(text).name == text and not path.exists() else str(path)


def read_choice(choices: Collection[str], text: str) -> str:
    if text.lower() not in choices:
        raise UsageError(f'Give {listed(choices, "or")}, not "{text}"{did_you_mean(text, choices)}')
    return text.lower()


def read_count(most: int, text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= most:
        raise UsageError(f'Give a whole number from 1 to {most}, not "{text}".')
    return int(text)


def read_resolution(text: str) -> tuple[int, int]:
    match = re.fullmatch("([0-9]{1,9}) ?[xX×] ?([0-9]{1,9})", text)
    if not match or not all(int(side) in _PIXELS for side in match.groups()):
        raise UsageError(
            f'Give a size like 640x360, each side from {_PIXELS[0]} to {_PIXELS[-1]}, not "{text}".'
        )
    return int(match[1]), int(match[2])


def read_frames(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?", text)
    if not match or not int(match[1]) <= int(match[2] or match[1]) <= LAST_FRAME:
        raise UsageError(
            f'Give one frame or a rising range like 1-48, from 0 to {LAST_FRAME}, not "{text}".'
        )
    return int(match[1]), int(match[2] or match[1])
