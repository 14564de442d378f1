"""How the cost grows with the shot. Ten times the work should take at most 20 times as long.

Run it with the Python of a test environment, on an otherwise idle machine.
"""

import math
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import bpy
import numpy as np
from staging import add, context, fresh_scene, peak_gigabytes, seconds

import arc_throw
from arc_throw.scene.data.versions import played_curves

Work = Callable[[], object]
ROUNDS = 5


def cube(name: str, location: Any = (0, 0, 1), size: float = 0.1) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=size, location=location)
    context.object.name = name
    return context.object


def key_every_frame(holder: Any, path: str, count: int) -> None:
    holder.keyframe_insert(path, frame=1)
    frames = np.arange(2, count + 1)
    for curve in played_curves(holder.id_data.animation_data):
        if curve.data_path == holder.path_from_id(path):
            rows = np.column_stack([frames, 0.2 * np.sin(frames / 9 + curve.array_index)])
            curve.keyframe_points.add(count - 1)
            curve.keyframe_points.foreach_set("co", np.append([1, 0], rows).astype(np.float32))
            curve.update()


def juggling(count: int, parented: bool) -> Work:
    hands = [add("Hand", None, (side, 0, 1)) for side in (-0.3, 0.3)]
    for hand in hands:
        for frame in range(0, 24 * count + 24, 6):
            hand.location.z = 1 + 0.1 * math.cos(frame)
            hand.keyframe_insert("location", frame=frame)
    ball = cube("Ball", (0, 0, 0))
    if parented:
        ball.parent = hands[0]
    else:
        ball.constraints.new("COPY_LOCATION").target = hands[0]
    throw = partial(arc_throw.throw, ball, max_height=0.6, turns=1, ending="STICK")
    return lambda: [throw(hands[1 - n % 2], frame=5 + 24 * n) for n in range(count)]


def one_by_one(count: int) -> Work:
    cube("Floor", (0, 0, -100), size=200)
    mesh = cube("Model", (0, -5, 1)).data
    objects = [add("Thing", mesh, (0, index / 2, 1)) for index in range(count)]
    return lambda: [arc_throw.throw(obj, (8, obj.location.y, 1), max_height=2) for obj in objects]


def long_spin(count: int, call: Callable[[Any], object]) -> Work:
    obj = cube("Top")
    obj.rotation_euler = 0.3, 0.5, 0.2
    arc_throw.throw(obj, (8, 3, 1), land_frame=10 * count, turns=count, gravity_scale=0.001)
    return partial(call, obj)


def clearing_copies(count: int) -> Work:
    obj = cube("Arrow")
    arc_throw.volley(obj, (30, 0, 0), copies=count, spread=8, max_height=6, spin="AIM")
    context.view_layer.update()
    return partial(arc_throw.clear, obj)


def many_children(count: int) -> Work:
    cube("Floor", (0, 0, -100), size=200)
    cube("Wall", (10, 0, 2), size=4)
    bpy.ops.mesh.primitive_uv_sphere_add(
        segments=128, ring_count=64, radius=0.05, location=(0, -9, 1)
    )
    mesh, root = context.object.data, add("Root", None, (0, 0, 2))
    for index in range(count):
        add("Part", mesh, (index % 13 / 9, index // 13 % 13 / 9, index // 169 / 9)).parent = root
    return partial(arc_throw.throw, root, (20, 0, 2), max_height=2, turns=1)


def many_keys(count: int, is_bone: bool) -> Work:
    thing = cube("Prop")
    if is_bone:
        bpy.ops.object.armature_add()
        thing = context.object.pose.bones[0]
        thing.rotation_mode = "XYZ"
    for path in "location", "rotation_euler":
        key_every_frame(thing, path, count)
    return partial(arc_throw.throw, thing, (8, 0, 0), frame=count / 2, max_height=2, turns=1)


def timed(prepare: Callable[[int], Work], count: int) -> float:
    fresh_scene()
    return seconds(prepare(count))


GROWING: dict[str, tuple[Callable[[int], Work], int]] = {
    "Throws on one object, held by a constraint": (partial(juggling, parented=False), 10),
    "Throws on one object, held by its parent": (partial(juggling, parented=True), 10),
    "Objects thrown one by one": (one_by_one, 20),
    "Turns of a throw, for stored()": (partial(long_spin, call=arc_throw.stored), 30),
    "Turns of a throw, for clear()": (partial(long_spin, call=arc_throw.clear), 30),
    "Copies in a volley, for clear()": (clearing_copies, 1000),
}
LARGE: dict[str, tuple[Callable[[int], Work], int, float]] = {
    "child meshes of 8,000 vertices": (many_children, 1900, 2),
    "keys on each channel of a prop": (partial(many_keys, is_bone=False), 10_000, 0.3),
    "keys on each channel of a bone": (partial(many_keys, is_bone=True), 10_000, 0.3),
}


def main() -> None:
    print(f"Blender {bpy.app.version_string}, medians of {ROUNDS} rounds")
    # These go first, as the peak of memory is that of the whole process.
    for name, (prepare, count, goal) in LARGE.items():
        time, memory = median(timed(prepare, count) for _ in range(ROUNDS)), peak_gigabytes()
        print(f"  A throw with {count:,} {name}: {time:.2f} s (goal: {goal}), {memory:.2f} GB")
    for name, (prepare, count) in GROWING.items():
        rounds = [(timed(prepare, count), timed(prepare, 10 * count)) for _ in range(ROUNDS)]
        few, many = map(median, zip(*rounds, strict=True))
        ratio = median(many / few for few, many in rounds)
        print(
            f"  {name:<44}{count:>6,}:{1000 * few:7.1f} ms{10 * count:>7,}:{1000 * many:8.1f} ms"
            f"{ratio:6.1f}× (goal: 20)"
        )


if __name__ == "__main__":
    main()
