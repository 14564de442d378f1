"""Parse the arguments, and word a wrong call in one sentence."""

import argparse
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NoReturn

from ...core.notes import did_you_mean, listed
from ..common.failures import UsageError
from ..common.version import version
from .flags import COMMANDS


class _Parser(argparse.ArgumentParser):
    """Raises UsageError with one sentence, where argparse would print its usage and exit."""

    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ")
        if not message.endswith((".", "?")):
            message = f"{message[0].upper()}{message[1:]}; see {self.prog} --help."
        raise UsageError(message)


def parse(arguments: Sequence[str], program: str) -> argparse.Namespace:
    parser = _Parser(
        prog=program,
        allow_abbrev=False,
        description="Physically right throws as a few keyframes, baked into .blend files.",
        epilog="Exit status: 0 if all is done, 1 if a shot failed, 2 for a wrong call.",
    )
    parser.add_argument("--version", action="version", version=f"Arc Throw {version()}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands = subparsers.choices
    for name, (summary, add_flags) in COMMANDS.items():
        add_flags(subparsers.add_parser(name, help=summary, description=f"{summary}."))

    if not arguments or not (arguments[0] in commands or arguments[0].startswith("-")):
        hint = did_you_mean(arguments[0], commands) if arguments else "."
        raise UsageError(f"The command must be {listed(commands, 'or')}{hint}")
    if arguments[0] in commands:
        _check_flags(arguments[1:], commands[arguments[0]])
    parsed = parser.parse_args(_attach_negative_values(arguments))
    if parsed.out is None and not parsed.dry_run:
        raise UsageError("Give --out DIR for the results, or --dry-run to write nothing.")
    return parsed


def _check_flags(arguments: Sequence[str], parser: _Parser) -> None:
    """Refuse unknown flags, and abbreviations, which a new setting could make ambiguous."""
    # argparse would report a misspelt required flag as missing, and suggest nothing.
    known = [flag for action in parser._actions for flag in action.option_strings]
    for argument in takewhile(lambda word: word != "--", arguments):
        flag = argument.partition("=")[0]
        if flag.startswith("--") and flag not in known:
            raise UsageError(f"There is no flag {flag}{did_you_mean(flag, known)}")


def _attach_negative_values(arguments: Sequence[str]) -> list[str]:
    """Keep argparse from taking "-X", "-2ft" or "-1,0,2" for a flag."""
    joined: list[str] = []
    for argument in arguments:
        after_flag = joined and re.fullmatch("--[a-z0-9-]+", joined[-1])
        if after_flag and re.match("-[^-]", argument) and argument != "-h":
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined
