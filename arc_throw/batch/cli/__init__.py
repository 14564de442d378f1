"""The commands and their flags."""

from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None, program: str = "arc-throw") -> int:
    """Run a command and return its exit status. Installed launchers import it from here."""
    # Imported late, so that enabling the add-on does not load the command line.
    from .subcommands import execute

    return execute(arguments, program)
