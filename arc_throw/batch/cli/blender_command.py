"""`blender -b -c arc_throw ...`: the command line inside a Blender that has the extension."""

from typing import Any

import bpy

from ..common.tasks import COMMAND, WORKER_ARGUMENT

_handles: list[Any] = []


def _execute(arguments: list[str]) -> int:
    # Imported late, so that enabling the add-on does not load the command line.
    if arguments == [WORKER_ARGUMENT]:
        from ..worker.serving import serve

        serve()

    from .main import main

    return main(arguments, program=f"blender -b -c {COMMAND}")


def register() -> None:
    _handles.append(bpy.utils.register_cli_command(COMMAND, _execute))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
