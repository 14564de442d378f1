"""Instances against keyed copies, a volley through air, and a burst."""

import gc
from functools import partial
from itertools import product
from typing import Any

import bpy
from staging import add, context, fresh_scene, peak_gigabytes, seconds

import arc_throw

VOLLEY: Any = {"spread": 20, "stagger": 48, "variation": 0.2, "max_height": 15, "spin": "AIM"}
PLAYED = range(40, 60)


def cuboid(name: str, size: Any, location: Any) -> Any:
    mesh = bpy.data.meshes.new(name)
    corners = product(*((-side / 2, side / 2) for side in size))
    faces = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
    mesh.from_pydata(list(corners), [], faces)
    return add(name, mesh, location)


def volley(copies: int, **settings: Any) -> tuple[float, float]:
    """Return the seconds to build it and evaluate it once, and to play one frame."""
    scene, arrow = fresh_scene(), cuboid("Arrow", (0.02, 0.8, 0.02), (0, 0, 1.5))
    gc.collect()
    built = seconds(
        partial(arc_throw.volley, arrow, (0, 70, 0), copies=copies, **VOLLEY, **settings)
    )
    built += seconds(context.view_layer.update)
    return built, sum(seconds(partial(scene.frame_set, frame)) for frame in PLAYED) / len(PLAYED)


def burst() -> float:
    fresh_scene()
    cuboid("Ground", (100, 100, 1), (0, 0, -0.5))
    spots = (
        (0.4 * column + 0.2 * (row % 2) - 4, 0, 0.2 * row + 0.1)
        for row in range(10)
        for column in range(20)
    )
    bricks = [cuboid("Brick", (0.4, 0.2, 0.2), spot) for spot in spots]
    return seconds(partial(arc_throw.burst, bricks, (0, 0.8, 0.5), speed=6, variation=0.3))


def main() -> None:
    volley(100, terminal_speed=50)  # to load all the code
    many, most = volley(100_000, instances=True), volley(1_000_000, instances=True)
    memory = peak_gigabytes()  # before the keyed copies raise it
    keyed = volley(10_000)
    plain, in_air = (
        min(volley(1000, **air) for _ in range(3)) for air in ({}, {"terminal_speed": 50})
    )

    print(f"Blender {bpy.app.version_string}, aimed arrows")
    for name, (built, played) in {
        "1,000 keyed": plain,
        "1,000 keyed, through air": in_air,
        "10,000 keyed": keyed,
        "100,000 instances": many,
        "100,000 instances, through air": volley(100_000, instances=True, terminal_speed=50),
        "1,000,000 instances": most,
    }.items():
        print(f"  {name:<32}{built:7.2f} s to build{1000 * played:8.1f} ms a frame")
    print(f"  Building 100,000 instances: {many[0] / keyed[0]:.2f}× 10,000 keyed (goal: 0.25)")
    print(f"  Playing them: {many[1] / keyed[1]:.2f}× (goal: 0.2)")
    print(f"  1,000,000: {most[0] / many[0]:.1f}× 100,000 (goal: 12), {memory:.2f} GB (goal: 2)")
    print(f"  Through air: {in_air[0] / plain[0]:.1f}× without (goal: 3)")
    print(f"  A burst of 200 bricks: {burst():.1f} s (goal: 10)")


if __name__ == "__main__":
    main()
