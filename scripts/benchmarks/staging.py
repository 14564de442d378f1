"""Scenes and a clock that the benchmarks share."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import psutil

context: Any = bpy.context


def fresh_scene() -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return context.scene


def add(name: str, data: Any, location: Any, collection: Any = None) -> Any:
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    (collection or context.scene.collection).objects.link(obj)
    return obj


@contextmanager
def silence() -> Iterator[None]:
    """Hide what Blender's own code prints."""
    sys.stdout.flush()
    kept = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def seconds(step: Callable[[], object]) -> float:
    started = time.perf_counter()
    step()
    return time.perf_counter() - started


def peak_gigabytes() -> float:
    if sys.platform == "win32":
        return float(psutil.Process().memory_info().peak_wset / 1e9)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )
