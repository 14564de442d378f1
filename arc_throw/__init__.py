"""Arc Throw: physically right throws as a few editable keyframes.

    t = arc_throw.throw(knife, board, max_height=0.4, turns=1.5, land_rotation="TIP_FIRST")
    t.velocity, t.land_frame

help(arc_throw.throw) lists every setting. Nothing here needs register(), which only adds the
sidebar, the operators and the command.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.errors import ThrowError
from .core.motion.result import Throw

if TYPE_CHECKING:
    from .api import (
        add_markers,
        bake,
        burst,
        centre_of_mass,
        clear,
        drop,
        find_release_frame,
        forget,
        hold,
        holds,
        lowest_clear_height,
        rethrow,
        rethrow_volley,
        solve,
        stored,
        throw,
        update,
        volley,
    )

__all__ = [
    "Throw",
    "ThrowError",
    "add_markers",
    "bake",
    "burst",
    "centre_of_mass",
    "clear",
    "drop",
    "find_release_frame",
    "forget",
    "hold",
    "holds",
    "lowest_clear_height",
    "rethrow",
    "rethrow_volley",
    "solve",
    "stored",
    "throw",
    "update",
    "volley",
]


def __getattr__(name: str) -> object:
    # Loading bpy takes 300 MB, which reading a shot list or printing --help should not pay.
    if name in __all__:
        return getattr(import_module(".api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def register() -> None:
    """Add the sidebar, the operators and the command to Blender."""
    from . import ui
    from .batch.cli import blender_command

    ui.register()
    blender_command.register()


def unregister() -> None:
    """Take away all that register() added."""
    from . import ui
    from .batch.cli import blender_command

    blender_command.unregister()
    ui.unregister()
