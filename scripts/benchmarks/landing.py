"""What a hull's landing costs on sets of 100,000 faces, beside the time that is aimed for.

Run it with the Python of a test environment, on an otherwise idle machine.
"""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
from physics import crowded_floor, hills, level_floor
from staging import context, fresh_scene, seconds

from arc_throw import ThrowError, api

TAKES = 4
CUBE, CYLINDER = bpy.ops.mesh.primitive_cube_add, bpy.ops.mesh.primitive_cylinder_add
# Each prop's shape, its half sizes, how far it is thrown, and its settings.
PROPS: list[tuple[Any, tuple[float, float, float], float, dict[str, Any]]] = [
    (CUBE, (0.008, 0.008, 0.008), 0.6, {"preset": "DIE", "rest_up": "X"}),
    (CUBE, (0.1, 0.07, 0.015), 1.5, {"preset": "BOOK", "rest_up": "-Z"}),
    (CUBE, (0.4, 0.3, 0.25), 3.0, {"preset": "CRATE", "rest_up": "Y"}),
    (CYLINDER, (0.012, 0.012, 0.001), 0.6, {"preset": "COIN", "rest_up": "-Z"}),
    (CYLINDER, (0.033, 0.033, 0.1), 0.8, {"preset": "BOTTLE", "rest_up": "Z"}),
    (CYLINDER, (0.033, 0.033, 0.06), 1.5, {"turns": 1, "rest_up": "Z"}),
]


def throw(obj: Any, target: tuple[float, ...], refusals: list[str], **settings: Any) -> None:
    try:
        api.throw(obj, target, **settings)
    except ThrowError as error:
        refusals.append(str(error))


def measure(build: Callable[[], None], ending: str, aim: float) -> None:
    fresh_scene()
    build()
    times, refusals = [], list[str]()
    for add, scale, distance, settings in PROPS:
        add(location=(0, 0.15, 0.25 + distance / 3), scale=scale)
        obj, target = context.object, (distance, 0.15, 0.0)
        given = settings | {"ending": ending} | ({"rest_up": None} if ending == "BOUNCE" else {})
        throw(obj, target, [], **given)  # which builds the search trees
        for take in range(1, TAKES + 1):
            times.append(seconds(partial(throw, obj, target, refusals, **given, take=take)))
        bpy.data.objects.remove(obj)
    median, name = statistics.median(times), build.__name__.replace("_", " ")
    print(
        f"  {ending:<7}{name:<14} median {median:.2f} s ({median / aim:.2f} of {aim} s), "
        f"worst {max(times):.2f} s, {len(refusals)} of {len(times)} refused"
    )


def main() -> None:
    print(f"Blender {bpy.app.version_string}, whole throws with their keys")
    for build in level_floor, hills, crowded_floor:
        measure(build, "BOUNCE", 0.2)
    for build in level_floor, crowded_floor:
        measure(build, "SETTLE", 1.0)


if __name__ == "__main__":
    main()
