"""The two ways in which a command goes wrong, and the wording of errors."""

from argparse import ArgumentTypeError
from collections.abc import Sequence

from ...core.notes import listed


class UsageError(ArgumentTypeError):  # argparse shows the message of this type as it is
    """A wrong call or shot list. Nothing was started, and the exit status is 2."""


class ShotError(Exception):
    """One shot cannot be made. The others go on, and the exit status is 1."""


def describe_error(error: Exception) -> str:
    """Return an error's message. An OSError becomes a sentence, without its number."""
    if not isinstance(error, OSError):
        return str(error)
    where = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{where}."


def first_line(error: Exception) -> str:
    """Return the start of an error from Blender or Dask, to quote inside a sentence."""
    return str(error).strip().partition("\n")[0].rstrip(".")


def first_few(names: Sequence[str], shown: int = 3) -> str:
    """Join names as in "a, b, c and 9 more"."""
    more = [f"{len(names) - shown} more"] if len(names) > shown else []
    return listed([*names[:shown], *more])
