"""Aimed arrows by Arc Throw, by today's script, as rigid bodies, and at the floor of writing keys.

Run it with the Python of a test environment, on an otherwise idle machine.
"""

import gc
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from staging import add, context, fresh_scene, peak_gigabytes, seconds, silence

import arc_throw
from arc_throw.scene.data import versions

GRAVITY, FPS = 9.81, 24
HEIGHT = 4.9  # about two seconds in the air
HALF_LENGTH = 0.4
MEASURED = 12  # arrows whose playback is checked


@dataclass(frozen=True)
class Battle:
    arrows: list[Any]
    targets: list[tuple[float, float, float]]


@dataclass(frozen=True)
class Result:
    seconds: float
    keys: int
    miss: float
    between: float


def battle(count: int) -> Battle:
    """Arrows that share a mesh, with the origin in the middle, held up at 30° toward the enemy."""
    scene, draw = fresh_scene(), random.Random(1).uniform
    scene.frame_end = 60
    mesh = bpy.data.meshes.new("Arrow")
    ring = [(0.01, 0, 0), (0, 0, 0.01), (-0.01, 0, 0), (0, 0, -0.01)]
    faces = [face for i in range(4) for face in ((i, 4, (i + 1) % 4), ((i + 1) % 4, 5, i))]
    mesh.from_pydata([*ring, (0, HALF_LENGTH, 0), (0, -HALF_LENGTH, 0)], [], faces)
    quiver = bpy.data.collections.new("Arrows")
    arrows = [add(f"Arrow {i:05}", mesh, (i % 100, -(i // 100), 1.5), quiver) for i in range(count)]
    for arrow in arrows:
        arrow.rotation_euler = math.radians(30), 0, draw(-0.2, 0.2)
    scene.collection.children.link(quiver)
    context.view_layer.update()
    return Battle(
        arrows, [(a.location.x + draw(-9, 9), a.location.y + draw(25, 35), 0) for a in arrows]
    )


def launch(start: Any, target: Any) -> tuple[Any, float]:
    """Return the velocity and the flight time, from the textbook."""
    climb = math.sqrt(2 * GRAVITY * HEIGHT)
    time = (climb + math.sqrt(climb**2 - 2 * GRAVITY * (target[2] - start[2]))) / GRAVITY
    return Vector(((target[0] - start[0]) / time, (target[1] - start[1]) / time, climb)), time


def by_arc_throw(field: Battle) -> None:
    arc_throw.volley(field.arrows, field.targets, max_height=HEIGHT, spin="AIM", contact="ORIGIN")


def key_on_every_frame(arrow: Any, target: Any, frames: int | None = None) -> None:
    start = arrow.location.copy()
    velocity, time = launch(start, target)
    for frame in range(frames or math.ceil(time * FPS) + 1):
        t = min(frame / FPS, time)
        fall = Vector((0, 0, GRAVITY * t))
        arrow.location = start + velocity * t - fall * (t / 2)
        heading = (velocity - fall).to_track_quat("Y", "Z")
        arrow.rotation_euler = heading.to_euler("XYZ", arrow.rotation_euler)
        arrow.keyframe_insert("location", frame=frame + 1)
        arrow.keyframe_insert("rotation_euler", frame=frame + 1)


def by_script(field: Battle) -> None:
    for arrow, target in zip(field.arrows, field.targets, strict=True):
        key_on_every_frame(arrow, target)


def by_rigid_bodies(field: Battle) -> None:
    """Launch each body by three animated frames, as tutorials do, and bake the world."""
    bpy.ops.rigidbody.world_add()
    world = context.scene.rigidbody_world
    world.collection, world.point_cache.frame_end = field.arrows[0].users_collection[0], 60
    context.view_layer.update()
    for arrow, target in zip(field.arrows, field.targets, strict=True):
        key_on_every_frame(arrow, target, frames=3)
        arrow.rigid_body.collision_collections[0] = False
        arrow.update_tag(refresh={"OBJECT", "TIME"})
        for frame, is_animated in (3, True), (4, False):
            arrow.rigid_body.kinematic = is_animated
            arrow.keyframe_insert("rigid_body.kinematic", frame=frame)
    context.scene.frame_set(1)
    with context.temp_override(point_cache=world.point_cache), silence():
        bpy.ops.ptcache.bake(bake=True)


def floor_for(count: int) -> Callable[[Battle], None]:
    """Return what writes Arc Throw's own finished keys, with no solving."""
    field = battle(count)
    by_arc_throw(field)
    names = "co", "handle_left", "handle_right"

    def read(curve: Any) -> tuple[str, int, Any]:
        parts = np.empty((3, 2 * len(curve.keyframe_points)), dtype=np.float32)
        for name, part in zip(names, parts, strict=True):
            curve.keyframe_points.foreach_get(name, part)
        return curve.data_path, curve.array_index, parts

    finished = [list(map(read, versions.played_curves(a.animation_data))) for a in field.arrows]

    def write(field: Battle) -> None:
        for arrow, curves in zip(field.arrows, finished, strict=True):
            arrow.animation_data_create().action = bpy.data.actions.new("Action")
            for path, index, parts in curves:
                points = versions.new_curve(arrow, path, index, "Object Transforms").keyframe_points
                points.add(parts.shape[1] // 2)
                for side in "handle_left_type", "handle_right_type":
                    points.foreach_set(side, [0] * len(points))
                for name, part in zip(names, parts, strict=True):
                    points.foreach_set(name, part)
            arrow.update_tag(refresh={"OBJECT", "TIME"})

    return write


def errors(field: Battle, starts: list[Any]) -> tuple[float, float]:
    """Return the worst miss, and the worst distance from the true path at half frames."""
    flights = [launch(start, target) for start, target in zip(starts, field.targets, strict=False)]
    scene, miss, between = context.scene, 0.0, 0.0
    if not scene.rigidbody_world:
        # Playing only these keeps the check quick.
        quiver = field.arrows[0].users_collection[0]
        scene.collection.children.unlink(quiver)
        for arrow in field.arrows[:MEASURED]:
            scene.collection.objects.link(arrow)
    for arrow, start, target, (velocity, time) in zip(
        field.arrows, starts, field.targets, flights, strict=False
    ):
        for t in [*((frame + 0.5) / FPS for frame in range(int(time * FPS))), time]:
            scene.frame_set(1 + int(t * FPS), subframe=t * FPS % 1)
            true = start + velocity * t - Vector((0, 0, GRAVITY * t * t / 2))
            between = max(between, (arrow.matrix_world.translation - true).length)
        miss = max(miss, (arrow.matrix_world.translation - Vector(target)).length)
    return miss, between


def measure(
    methods: dict[str, Callable[[Battle], None]], count: int, rounds: int
) -> dict[str, Result]:
    """The methods take turns, and each one's best round counts."""
    best = dict.fromkeys(methods, math.inf)
    results = {}
    for number in range(rounds):
        for name, method in methods.items():
            if method is by_rigid_bodies and number and count > 1:
                continue
            field = battle(count)
            starts = [arrow.location.copy() for arrow in field.arrows[:MEASURED]]
            gc.collect()
            best[name] = min(best[name], seconds(partial(method, field)))
            if number == 0:
                curves = (c for a in field.arrows for c in versions.played_curves(a.animation_data))
                keys = sum(len(curve.keyframe_points) for curve in curves)
                results[name] = Result(0.0, keys, *errors(field, starts))
    return {name: replace(result, seconds=best[name]) for name, result in results.items()}


def main() -> None:
    # Before the other methods have raised the process's peak.
    by_arc_throw(battle(10_000))
    context.view_layer.update()
    memory = peak_gigabytes()

    print(f"Blender {bpy.app.version_string}, aimed arrows with flights of about two seconds")
    print(f"  {'':<22}{'time':>11}{'keys':>11}{'miss':>13}{'between':>13}")
    found = {}
    for count, rounds in (1, 9), (1000, 3), (10_000, 1):
        methods = {
            "Arc Throw": by_arc_throw,
            "Key every frame": by_script,
            "Floor": floor_for(count),
        }
        methods["Rigid body, baked"] = by_rigid_bodies
        print(f"  {count:,} arrow{'s' * (count > 1)}")
        found[count] = measure(methods, count, rounds)
        for name, r in found[count].items():
            print(
                f"    {name:<20}{1000 * r.seconds:8.1f} ms{r.keys:11,}"
                f"{1000 * r.miss:10.3f} mm{1000 * r.between:10.3f} mm"
            )
    ours, script = found[1000]["Arc Throw"], found[1000]["Key every frame"]
    growth = found[10_000]["Arc Throw"].seconds / 10 / ours.seconds
    print(f"  At 1,000: {script.seconds / ours.seconds:.1f}× as fast as the script (goal: 8)")
    print(f"  At 1,000: {script.keys / ours.keys:.1f}× fewer keys (goal: 8)")
    print(f"  At 10,000: {growth:.2f}× the time for each arrow (goal: at most 1.75)")
    print(f"  At 10,000: {memory:.2f} GB in all (goal: under 1.5)")


if __name__ == "__main__":
    main()
