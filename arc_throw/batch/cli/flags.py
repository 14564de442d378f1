"""The flags of each command. A setting's flag comes from its declaration."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Collection, Iterable, Mapping
from functools import cache, partial
from typing import Any

from ...core.notes import listed
from ...core.settings.declarations import (
    CONTROLS,
    SETTINGS,
    VOLLEY_SETTINGS,
    Kind,
    Setting,
)
from ...core.settings.letting_go import NEEDING_A_TARGET, NOT_IN_BURST, UNUSED_BY_BURST
from ..common.shots import DEVICES, ENGINES, FRAME_SUFFIXES, HOLD_AND_BAKE
from ..common.wording import flag_for
from ..shot_list.quantities import Notation
from ..shot_list.text_values import READERS, read_place, read_setting
from .flag_values import (
    read_address,
    read_choice,
    read_count,
    read_frames,
    read_path,
    read_program,
    read_resolution,
)

_MOST_SAMPLES = 2**24
_MOST_JOBS = 256
_NEVER_POINTS = ("holder", "bank", "source", *CONTROLS)


def _add_demo(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=read_path, metavar="DIR", help="Folder for the results (out)")
    parser.add_argument("--render", action="store_true", help="Implied: the demo always renders")
    parser.set_defaults(out="out", render=True, allow_scripts=False)
    _add_shared(parser)


def _add_throw(parser: ArgumentParser) -> None:
    _add_object(parser)
    _add_place(parser, "Where it lands", "--target")
    _add_scene(parser, SETTINGS.values())


def _add_drop(parser: ArgumentParser) -> None:
    _add_object(parser)
    _add_scene(parser, _without(SETTINGS, NEEDING_A_TARGET))
    parser.set_defaults(target=None)
    parser.epilog = f"It starts from --inherit 1 --spin inherit --ending bounce. {parser.epilog}"


def _add_object(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--object", required=True, metavar="NAME", help="What flies: an object, or Rig:bone"
    )
    _add_settings(parser, HOLD_AND_BAKE.values(), "hold and bake")


def _add_volley(parser: ArgumentParser) -> None:
    _add_many(parser)
    _add_settings(parser, VOLLEY_SETTINGS.values())
    _add_place(parser, "Where it lands", "--target")
    _add_scene(parser, SETTINGS.values())


def _add_burst(parser: ArgumentParser) -> None:
    _add_many(parser)
    _add_settings(parser, _without(VOLLEY_SETTINGS, NOT_IN_BURST))
    _add_place(parser, "What they fly away from", "--centre", "--center", required=True)
    _add_scene(parser, _without(SETTINGS, UNUSED_BY_BURST))
    parser.epilog = f"It starts from --speed 5 --spin tumble --ending bounce. {parser.epilog}"


def _without(settings: Mapping[str, Setting], names: Collection[str]) -> list[Setting]:
    return [setting for name, setting in settings.items() if name not in names]


def _add_many(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--collection", metavar="NAME", help="Throw this collection's objects")
    what.add_argument(
        "--object",
        action="append",
        metavar="NAME",
        help="An object or Rig:bone to throw; repeat it for more, or give --copies",
    )


def _add_update(parser: ArgumentParser) -> None:
    _add_choice_of_stored(parser)
    parser.add_argument(
        "--overwrite", action="store_true", help="Also replace keys that were edited by hand"
    )
    _add_scene(parser)


def _add_clear(parser: ArgumentParser) -> None:
    _add_choice_of_stored(parser)
    parser.add_argument(
        "--frame",
        type=partial(read_setting, SETTINGS["frame"], notation=Notation()),
        metavar="N",
        help="Only each --object's throw or hold from this frame",
    )
    _add_scene(parser)


def _add_choice_of_stored(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--object",
        action="append",
        metavar="NAME",
        help="Only this object or Rig:bone, in place of all in the scene; repeat it for more",
    )
    which.add_argument("--collection", metavar="NAME", help="Only this collection's objects")


def _add_place(parser: ArgumentParser, role: str, *flags: str, required: bool = False) -> None:
    parser.add_argument(
        *flags,
        dest="target",
        required=required,
        type=partial(read_place, notation=Notation()),
        metavar=READERS[Kind.PLACE].placeholder,
        help=f"{role}: an object, Rig:bone or a world point",
    )


def _add_scene(parser: ArgumentParser, settings: Collection[Setting] = ()) -> None:
    parser.add_argument("file", type=read_path, metavar="SCENE.blend", help="It is never changed")
    _add_output(parser)
    if settings:
        parser.epilog = "Numbers may carry a unit (6ft, 30cm, 0.5s). Bare angles are degrees."
        _add_settings(parser, settings)
    _add_shared(parser)


def _add_settings(parser: ArgumentParser, settings: Iterable[Setting], heading: str = "") -> None:
    group_for = cache(parser.add_argument_group)  # one heading in --help for each section
    for setting in settings:
        # The sidebar has Colliders under Preview, but a command shows no preview.
        topic = "collision" if setting.name == "colliders" else setting.section.name.lower()
        group = group_for(heading or f"{topic} settings")
        choices = f": {listed(setting.choices, 'or')}" if setting.choices else ""
        description = (setting.description + choices).replace("%", "%%")
        add = partial(group.add_argument, flag_for(setting.name), help=description)
        if setting.kind is Kind.FLAG:
            add(action=BooleanOptionalAction)
        else:
            read = partial(read_setting, setting, notation=Notation())
            shown = "NAME" if setting.name in _NEVER_POINTS else READERS[setting.kind].placeholder
            add(type=read, metavar=shown)


def _add_batch(parser: ArgumentParser) -> None:
    parser.add_argument("list", type=read_path, metavar="SHOTS", help="A shot list, .csv or .toml")
    _add_output(parser)
    parser.add_argument(
        "--encoding", metavar="NAME", help="The list's encoding if not UTF or Western, as cp1251"
    )
    _add_shared(parser)


def _add_output(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=read_path, metavar="DIR", help="Folder for the results")
    parser.add_argument(
        "--render", action="store_true", help="Also render frames, an MP4 and strobe.png"
    )
    parser.add_argument(
        "--allow-scripts",
        action="store_true",
        help="Run the scripts and Python drivers in the .blend files. Only for files you trust",
    )


def _add_shared(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="Solve and print; write nothing")
    parser.add_argument(
        "--blender", type=read_program, metavar="PATH", help="Bake and render with this Blender"
    )
    group = parser.add_argument_group("rendering", "Each but --format defaults to the file's own.")

    def add_choice(flag: str, choices: Collection[str], **options: Any) -> None:
        read = partial(read_choice, choices)
        group.add_argument(flag, type=read, metavar="|".join(choices), **options)

    add_choice("--engine", ENGINES)
    add_choice("--device", DEVICES, help="For Cycles")
    about = "Of the frames (png); file is the file's own, multilayer included"
    add_choice("--format", FRAME_SUFFIXES, default="png", help=about)
    group.add_argument("--resolution", type=read_resolution, metavar="640x360")
    group.add_argument("--samples", type=partial(read_count, _MOST_SAMPLES), metavar="N")
    group.add_argument("--frames", type=read_frames, metavar="1-48")
    where = parser.add_argument_group("scale").add_mutually_exclusive_group()
    where.add_argument(
        "--jobs",
        type=partial(read_count, _MOST_JOBS),
        metavar="N",
        help="Blender processes on this machine (1)",
    )
    where.add_argument(
        "--scheduler",
        type=read_address,
        metavar="ADDRESS",
        help="Send the work to this Dask scheduler instead",
    )


# Each command's summary, and the function that adds its flags.
COMMANDS = {
    "demo": ("Build and render a die, a book, a bottle flip, a knife and balls", _add_demo),
    "throw": ("Throw one object in one .blend file", _add_throw),
    "drop": ("Let one object go with the velocity and the spin that it has", _add_drop),
    "volley": ("Throw many objects at once in one .blend file", _add_volley),
    "burst": ("Blow objects away from a point, to tumble to rest", _add_burst),
    "update": ("Solve a file's stored throws again, after its animation changed", _add_update),
    "clear": ("Remove a file's stored throws and holds", _add_clear),
    "batch": ("Bake and render a shot list", _add_batch),
}
