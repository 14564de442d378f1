"""The two ways in which a command goes wrong."""


class UsageError(ValueError):
    """A wrong call or shot list. Nothing was started, and the exit status is 2."""


class ShotError(Exception):
    """One shot cannot be made. The others go on, and the exit status is 1."""


def describe_os_error(error: OSError) -> str:
    """Word an OSError as a sentence, without its number."""
    where = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{where}."
