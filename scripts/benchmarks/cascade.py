"""Updating ten seconds of a three-ball cascade.

Run it with the Python of a test environment, on an otherwise idle machine.
"""

import math
from typing import Any

import bpy
from staging import add, context, fresh_scene, seconds

import arc_throw

FRAMES, BEAT, FLIGHT = 240, 8, 16


def juggler() -> list[Any]:
    """Return two hands, which are bones that each go round once in two beats."""
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = context.object
    for name, x in ("Left", -0.25), ("Right", 0.25):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (x, 0, 1), (x, 0.1, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    hands = [rig.pose.bones["Left"], rig.pose.bones["Right"]]
    for side, hand in enumerate(hands):
        for frame in range(-1, FRAMES + 2 * FLIGHT, 2):
            angle = math.pi * ((frame - 1) / BEAT - side)
            hand.location = (1 - 2 * side) * 0.1 * math.cos(angle), 0, 0.1 * math.sin(angle)
            hand.keyframe_insert("location", frame=frame)
    return hands


def cascade() -> list[Any]:
    fresh_scene()
    hands = juggler()
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.04)
    balls = [context.object, *(add("Ball", context.object.data, (0, 0, 0)) for _ in range(2))]
    for index, ball in enumerate(balls):
        arc_throw.hold(ball, hands[index % 2], 1, snap=True)
    for beat in range(FRAMES // BEAT):
        frame, catcher = 1 + beat * BEAT, hands[(beat + 1) % 2]
        arc_throw.throw(
            balls[beat % 3], catcher, frame=frame, land_frame=frame + FLIGHT, ending="STICK"
        )
    return balls


def main() -> None:
    balls: list[Any] = []
    throwing = seconds(lambda: balls.extend(cascade()))
    rig = bpy.data.objects["Armature"]

    def update() -> None:
        rig.location.z += 0.01
        arc_throw.update(balls)
        context.view_layer.update()

    updating = min(seconds(update) for _ in range(3))
    print(f"Blender {bpy.app.version_string}, three balls juggled for {FRAMES} frames")
    print(f"  Making {FRAMES // BEAT} throws {1000 * throwing:7.0f} ms")
    print(f"  Updating them    {1000 * updating:7.0f} ms (goal: under 1,000)")
    print(f"  Constraints on a ball: {max(len(ball.constraints) for ball in balls)} (goal: 2)")


if __name__ == "__main__":
    main()
