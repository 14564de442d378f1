"""What a solve with air or bounces costs while a target is dragged, beside one 60 Hz frame.

Run it with the Python of a test environment, on an otherwise idle machine.
"""

import cProfile
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
import numpy as np
from staging import add, context, fresh_scene, seconds

from arc_throw import api
from arc_throw.scene.read.bvh import MeshTree

FRAME = 1 / 60
ROUNDS = 25
Cases = dict[str, dict[str, Any]]

BOUNCE = {"max_height": 1, "ending": "BOUNCE", "bounciness": 0.66}
TEN = {"max_height": 1, "bounces": 10, "bounciness": 0.9}
ANYWHERE: Cases = {
    "Ten bounces and a roll": BOUNCE,
    "The same in air": BOUNCE | {"terminal_speed": 22},
}
ON_THE_LEVEL: Cases = {
    "Drag and wind": {"max_height": 2, "terminal_speed": 9, "wind": (0, 2, 0)},
    "Drag, the gentlest throw": {"terminal_speed": 9},
    "Shuttlecock, aimed": {"preset": "SHUTTLECOCK", "max_height": 3, "wind": (0, 2, 0)},
    **ANYWHERE,
    "Ten bounces to the target": TEN,
    "Ten to the target in air": TEN | {"terminal_speed": 22},
    "Two bounces in air": {"max_height": 1, "bounces": 2, "preset": "TABLE_TENNIS_BALL"},
    "Settling on the target": {"max_height": 1, "ending": "SETTLE"},
}
FOOTBALL = {"preset": "FOOTBALL"}
DISC = {"preset": "FLYING_DISC"}
ON_A_PITCH: Cases = {
    "Sidespin and topspin": FOOTBALL | {"sidespin": 7, "topspin": 3, "max_height": 3},
    "Topspin at a speed": FOOTBALL | {"topspin": 5, "speed": 26},
    "A curve": FOOTBALL | {"curve": 1.2, "max_height": 2},
    "A curve, the gentlest": FOOTBALL | {"curve": 1.2},
    "Via": FOOTBALL | {"via": (9, 1, 2.6)},
    "A disc": DISC,
    "A disc with a curve": DISC | {"curve": 3},
}
OFF_A_BOARD: Cases = {
    "A bank shot": {"preset": "BASKETBALL", "max_height": 3},
    "With backspin, into a net": {
        "preset": "BASKETBALL",
        "topspin": -2,
        "ending": "BOUNCE",
        "absorb": 0.9,
    },
}


def level_floor() -> None:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=317, y_subdivisions=317, size=60)


def hills() -> None:
    level_floor()
    vertices = context.object.data.vertices
    points = np.empty((len(vertices), 3))
    vertices.foreach_get("co", points.ravel())
    x, y, _ = points.T
    points[:, 2] = 0.15 * np.sin(1.3 * x) * np.cos(1.1 * y) + 0.05 * np.sin(3.1 * x + y)
    vertices.foreach_set("co", points.ravel())


def crowded_floor() -> None:
    bpy.ops.mesh.primitive_plane_add(size=60)
    bpy.ops.mesh.primitive_monkey_add(size=0.6, location=(0, -3, 0.3))
    for index in range(199):
        spot = index % 20 * 1.5 - 8, index // 20 * 1.5 - 6.6, 0.3
        add("Monkey", context.object.data.copy(), spot)


def court() -> None:
    bpy.ops.mesh.primitive_plane_add(size=60)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(4.4, 3, 3.45), scale=(0.05, 1.8, 1.05))
    context.object.name = "Board"


def measure(build: Callable[[], None], cases: Cases, aim: Any = (4, 0, 0.1)) -> None:
    scene = fresh_scene()
    build()
    faces = sum(len(obj.data.polygons) for obj in scene.objects)
    print(f"{build.__name__.replace('_', ' ').capitalize()}, {faces:,} faces")
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.1, location=(0, 0, 1))
    draft, target = api.Draft(context.object), add("Target", None, aim)
    if board := scene.objects.get("Board"):
        cases = {name: settings | {"bank": board} for name, settings in cases.items()}

    def drag(settings: dict[str, Any]) -> float:
        target.location.y += 0.002
        return seconds(partial(draft.flight, target, **settings))

    with cProfile.Profile() as profile:
        for settings in [*cases.values()] * 5:
            drag(settings)
    builds = sum(e.callcount for e in profile.getstats() if e.code is MeshTree.__init__.__code__)

    # The cases take turns, so that load hits all alike.
    rounds = [[drag(settings) for settings in cases.values()] for _ in range(ROUNDS)]
    for name, times in zip(cases, zip(*rounds, strict=True), strict=True):
        time, worst = statistics.median(times), max(times)
        share = f"{time / FRAME:.2f} of a 60 Hz frame, at worst {worst / FRAME:.2f}"
        print(f"  {name:<28}{1000 * time:6.1f} ms  {share}")
    print(f"  Trees built in {5 * len(cases)} solves: {builds}")


def main() -> None:
    print(f"Blender {bpy.app.version_string}, solves while a target is dragged, medians")
    measure(level_floor, ON_THE_LEVEL)
    measure(level_floor, ON_A_PITCH, (25, 0, 1))
    measure(court, OFF_A_BOARD, (4, 3, 3.05))
    measure(hills, ANYWHERE)
    measure(crowded_floor, ANYWHERE)


if __name__ == "__main__":
    main()
