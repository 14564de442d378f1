"""Choose what Cycles renders on. The bpy module reads no preferences, so it knows no GPU."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
from bpy.types import Scene

from ...core.notes import listed
from ..common.shots import GPU_BACKENDS
from ..common.tasks import Rendered


def use_device(scene: Scene, asked: str | None) -> Rendered:
    """Set the scene and this process's preferences to the device asked for, or the file's own."""
    if str(scene.render.engine) != "CYCLES":
        ignored = "--device is for Cycles, so it is ignored: give --engine cycles, or leave it out."
        return Rendered(warnings=[ignored] if asked else [])
    cycles: Any = getattr(scene, "cycles")  # noqa: B009  (the stubs lack Cycles)
    context: Any = bpy.context
    preferences = context.preferences.addons["cycles"].preferences
    built = [kind[0].lower() for kind in preferences.get_device_types(context)]

    def gpus(backend: str) -> list[Any]:
        found = preferences.get_devices_for_type(backend.upper()) if backend in built else []
        return [device for device in found if device.type != "CPU" and device.use]

    preferred = preferences.compute_device_type.lower()
    backend, result = choose_device(
        asked or cycles.device.lower(), preferred, lambda each: [gpu.name for gpu in gpus(each)]
    )
    cycles.device = "GPU" if backend else "CPU"
    if backend:
        preferences.compute_device_type = backend.upper()
    print(f"Cycles renders on {result.device}")  # to the log
    return result


def choose_device(
    asked: str, preferred: str, names_of: Callable[[str], Sequence[str]]
) -> tuple[str | None, Rendered]:
    """Return a backend that has GPUs, or None for the CPU, with the device's name.

    `preferred` is the backend in Blender's preferences. Backends are tried only as far as needed,
    as asking a faulty driver can crash.
    """
    if asked == "cpu":
        return None, Rendered("the CPU")
    for backend in dict.fromkeys([preferred, *GPU_BACKENDS]) if asked == "gpu" else [asked]:
        if backend in GPU_BACKENDS and (names := names_of(backend)):
            return backend, Rendered(f"{listed(names)} ({backend.upper()})")
    what = "GPU" if asked == "gpu" else f"{asked.upper()} device"
    warning = f"Cycles found no {what} and used the CPU: check the driver, or give --device cpu."
    return None, Rendered("the CPU", [warning])
