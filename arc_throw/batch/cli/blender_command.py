"""`blender -b -c arc_throw ...`: the command line inside a Blender that has the extension."""

import bpy

from . import main

COMMAND = "arc_throw"

_handles: list[object] = []


def _execute(arguments: list[str]) -> int:
    return main(arguments, program=f"blender -b -c {COMMAND}")


def register() -> None:
    _handles.append(bpy.utils.register_cli_command(COMMAND, _execute))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
