"""The commands and their flags. A setting's flag comes from its declaration."""

import argparse
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from ...core.notes import did_you_mean, listed
from ...core.settings.declarations import (
    CONTROLS,
    LAST_FRAME,
    LAUNCH_SETTINGS,
    SETTINGS,
    VOLLEY_SETTINGS,
    Kind,
    Setting,
)
from ...core.settings.letting_go import NEEDING_A_TARGET, NOT_IN_BURST
from ..common.failures import UsageError
from ..common.files import as_given
from ..common.shots import DEVICES, ENGINES, FRAME_SUFFIXES, HOLD_AND_BAKE
from ..common.version import version
from ..shot_list.quantities import Notation
from ..shot_list.text_values import READERS, read_place, read_setting

_PIXELS = range(4, 65_537)  # Blender's limits
_MOST_SAMPLES = 2**24
_MOST_JOBS = 256
_LAST_PORT = 65_535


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
    for name, summary, add_arguments in (
        (
            "demo",
            "Build and render a die, a book, a bottle flip, a knife and balls",
            _add_demo,
        ),
        ("throw", "Throw one object in one .blend file", _add_throw),
        ("drop", "Let one object go with the velocity and the spin that it has", _add_drop),
        ("volley", "Throw many objects at once in one .blend file", _add_volley),
        ("burst", "Blow objects away from a point, to tumble to rest", _add_burst),
        ("update", "Solve a file's stored throws again, after its animation changed", _add_update),
        ("clear", "Remove a file's stored throws and holds", _add_clear),
        ("batch", "Bake and render a shot list", _add_batch),
    ):
        add_arguments(subparsers.add_parser(name, help=summary, description=f"{summary}."))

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


def _add_demo(parser: _Parser) -> None:
    parser.add_argument("--out", type=_path, metavar="DIR", help="Folder for the results (out)")
    parser.add_argument("--render", action="store_true", help="Implied: the demo always renders")
    parser.set_defaults(out="out", render=True, allow_scripts=False)
    _add_shared(parser)


def _add_throw(parser: _Parser) -> None:
    _add_object(parser)
    _add_target(parser)
    _add_scene(parser, SETTINGS.values())


def _add_drop(parser: _Parser) -> None:
    _add_object(parser)
    _add_scene(parser, [each for each in SETTINGS.values() if each.name not in NEEDING_A_TARGET])
    parser.set_defaults(target=None)
    parser.epilog = f"It starts from --inherit 1 --spin inherit --ending bounce. {parser.epilog}"


def _add_object(parser: _Parser) -> None:
    parser.add_argument(
        "--object", required=True, metavar="NAME", help="What flies: an object, or Rig:bone"
    )
    _add_settings(parser, HOLD_AND_BAKE.values(), "hold and bake")


def _add_volley(parser: _Parser) -> None:
    _add_many(parser)
    _add_settings(parser, VOLLEY_SETTINGS.values())
    _add_target(parser)
    _add_scene(parser, SETTINGS.values())


def _add_burst(parser: _Parser) -> None:
    _add_many(parser)
    _add_settings(parser, [s for s in VOLLEY_SETTINGS.values() if s.name not in NOT_IN_BURST])
    parser.add_argument(
        "--centre",
        "--center",
        dest="target",
        required=True,
        type=partial(read_place, notation=Notation()),
        metavar=READERS[Kind.PLACE].placeholder,
        help="What they fly away from: an object, Rig:bone or a world point",
    )
    unused = {*NEEDING_A_TARGET, *LAUNCH_SETTINGS} - {"speed"}
    _add_scene(parser, [each for each in SETTINGS.values() if each.name not in unused])
    parser.epilog = f"It starts from --speed 5 --spin tumble --ending bounce. {parser.epilog}"


def _add_many(parser: _Parser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--collection", metavar="NAME", help="Throw this collection's objects")
    what.add_argument(
        "--object",
        action="append",
        metavar="NAME",
        help="An object or Rig:bone to throw; repeat it for more, or give --copies",
    )


def _add_update(parser: _Parser) -> None:
    _add_choice_of_stored(parser)
    parser.add_argument(
        "--overwrite", action="store_true", help="Also replace keys that were edited by hand"
    )
    _add_scene(parser)


def _add_clear(parser: _Parser) -> None:
    _add_choice_of_stored(parser)
    parser.add_argument(
        "--frame",
        type=partial(read_setting, SETTINGS["frame"], notation=Notation()),
        metavar="N",
        help="Only each --object's throw or hold from this frame",
    )
    _add_scene(parser)


def _add_choice_of_stored(parser: _Parser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--object",
        action="append",
        metavar="NAME",
        help="Only this object or Rig:bone, in place of all in the scene; repeat it for more",
    )
    which.add_argument("--collection", metavar="NAME", help="Only this collection's objects")


def _add_target(parser: _Parser) -> None:
    parser.add_argument(
        "--target",
        type=partial(read_place, notation=Notation()),
        metavar=READERS[Kind.PLACE].placeholder,
        help="Where it lands: an object, Rig:bone or a world point",
    )


def _add_scene(parser: _Parser, settings: Collection[Setting] = ()) -> None:
    parser.add_argument("file", type=_path, metavar="SCENE.blend", help="It is never changed")
    _add_output(parser)
    if settings:
        parser.epilog = "Numbers may carry a unit (6ft, 30cm, 0.5s). Bare angles are degrees."
        _add_settings(parser, settings)
    _add_shared(parser)


def _add_settings(parser: _Parser, settings: Iterable[Setting], heading: str = "") -> None:
    group_for = cache(parser.add_argument_group)  # one heading in --help for each section
    for setting in settings:
        # The sidebar has Colliders under Preview, but a command shows no preview.
        topic = "collision" if setting.name == "colliders" else setting.section.name.lower()
        group = group_for(heading or f"{topic} settings")
        choices = f": {listed(setting.choices, 'or')}" if setting.choices else ""
        description = (setting.description + choices).replace("%", "%%")
        add = partial(group.add_argument, "--" + setting.name.replace("_", "-"), help=description)
        if setting.kind is Kind.FLAG:
            add(action=argparse.BooleanOptionalAction)
        else:
            read = partial(read_setting, setting, notation=Notation())
            is_hand = setting.name in ("holder", "bank", *CONTROLS)
            shown = "NAME" if is_hand else READERS[setting.kind].placeholder
            add(type=read, metavar=shown)


def _add_batch(parser: _Parser) -> None:
    parser.add_argument("list", type=_path, metavar="SHOTS", help="A shot list, .csv or .toml")
    _add_output(parser)
    parser.add_argument(
        "--encoding", metavar="NAME", help="The list's encoding if not UTF or Western, as cp1251"
    )
    _add_shared(parser)


def _add_output(parser: _Parser) -> None:
    parser.add_argument("--out", type=_path, metavar="DIR", help="Folder for the results")
    parser.add_argument(
        "--render", action="store_true", help="Also render frames, an MP4 and strobe.png"
    )
    parser.add_argument(
        "--allow-scripts",
        action="store_true",
        help="Run the scripts and Python drivers in the .blend files. Only for files you trust",
    )


def _add_shared(parser: _Parser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="Solve and print; write nothing")
    parser.add_argument(
        "--blender", type=_program, metavar="PATH", help="Bake and render with this Blender"
    )
    group = parser.add_argument_group("rendering", "Each but --format defaults to the file's own.")
    group.add_argument("--engine", type=partial(_choice, ENGINES), metavar="|".join(ENGINES))
    group.add_argument(
        "--device", type=partial(_choice, DEVICES), metavar="|".join(DEVICES), help="For Cycles"
    )
    group.add_argument(
        "--format",
        type=partial(_choice, FRAME_SUFFIXES),
        default="png",
        metavar="|".join(FRAME_SUFFIXES),
        help="Of the frames (png); file is the file's own, multilayer included",
    )
    group.add_argument("--resolution", type=_resolution, metavar="640x360")
    group.add_argument("--samples", type=partial(_count, _MOST_SAMPLES), metavar="N")
    group.add_argument("--frames", type=_frames, metavar="1-48")
    where = parser.add_argument_group("scale").add_mutually_exclusive_group()
    where.add_argument(
        "--jobs",
        type=partial(_count, _MOST_JOBS),
        metavar="N",
        help="Blender processes on this machine (1)",
    )
    where.add_argument(
        "--scheduler",
        type=_address,
        metavar="ADDRESS",
        help="Send the work to this Dask scheduler instead",
    )


def _path(text: str) -> Path:
    if not text:  # as from an unset shell variable; it would mean the current folder
        raise UsageError("The path is empty.")
    return as_given(Path(text).expanduser())


def _address(text: str) -> str:
    match = re.fullmatch(r"(?:tcp://|tls://)?[^\s/]+:([0-9]{1,5})", text)
    if not match or int(match[1]) > _LAST_PORT:
        raise UsageError(f'Give an address like tcp://HOST:8786, not "{text}".')
    return text


def _program(text: str) -> str:
    """Return a bare name as it is, to be looked up on the PATH of the machine that runs it."""
    path = _path(text)
    return text if Path(text).name == text and not path.exists() else str(path)


def _choice(choices: Collection[str], text: str) -> str:
    if text.lower() not in choices:
        raise UsageError(f'Give {listed(choices, "or")}, not "{text}"{did_you_mean(text, choices)}')
    return text.lower()


def _count(most: int, text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= most:
        raise UsageError(f'Give a whole number from 1 to {most}, not "{text}".')
    return int(text)


def _resolution(text: str) -> tuple[int, int]:
    match = re.fullmatch("([0-9]{1,9}) ?[xX×] ?([0-9]{1,9})", text)
    if not match or not all(int(side) in _PIXELS for side in match.groups()):
        raise UsageError(
            f'Give a size like 640x360, each side from {_PIXELS[0]} to {_PIXELS[-1]}, not "{text}".'
        )
    return int(match[1]), int(match[2])


def _frames(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?", text)
    if not match or not int(match[1]) <= int(match[2] or match[1]) <= LAST_FRAME:
        raise UsageError(
            f'Give one frame or a rising range like 1-48, from 0 to {LAST_FRAME}, not "{text}".'
        )
    return int(match[1]), int(match[2] or match[1])
