"""Callbacks for properties, which refer to their functions only weakly.

Blender 4.2 never releases a property group's class or its callbacks. If `bpy` can be reached from
them, Blender's Python module is not shut down and the process crashes on exit. So this file imports
nothing of Blender's.
"""

import weakref
from collections.abc import Callable
from typing import Any


def updater(function: Callable[..., None], *bound: str) -> Callable[[Any, Any], None]:
    call = weakref.proxy(function)
    return lambda owner, _context: call(owner, *bound)


def accessors(get: Callable[..., float], put: Callable[..., None], name: str) -> dict[str, object]:
    """Return the `get` and `set` options of a property that stands for the named one."""
    getter, setter = weakref.proxy(get), weakref.proxy(put)
    return {
        "get": lambda owner: getter(owner, name),
        "set": lambda owner, value: setter(owner, name, value),
    }
