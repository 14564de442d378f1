"""A character's jump by its centre of mass, beside weighing its meshes at quarter frames.

Give a glTF file and the name of an action; by default, the Rogue of ../shared/assets.
"""

import sys
from pathlib import Path
from typing import Any

import bpy
from staging import context, fresh_scene, seconds, silence

import arc_throw
from arc_throw.core.motion.shape import Part, Shape
from arc_throw.scene.read.meshes import as_array, read_mesh

ROGUE = Path(__file__).resolve().parents[3] / "shared" / "assets" / "Rogue.glb"
RELEASE, LANDING = 6, 45
ROUNDS = 5


def load(path: Path, action: str) -> Any:
    fresh_scene()
    with silence():
        bpy.ops.import_scene.gltf(filepath=str(path))
    rig: Any = next(obj for obj in bpy.data.objects if obj.pose)
    animation = rig.animation_data
    animation.action = next(each for each in bpy.data.actions if each.name.startswith(action))
    if hasattr(animation, "action_slot"):
        animation.action_slot = animation.action.slots[0]
    return rig


def main(path: str | Path = ROGUE, action: str = "Jump_Full_Long") -> None:
    if not Path(path).exists():
        print(f"Skipping the character's jump, as there is no {Path(path).name}")
        return
    rig = load(Path(path), action)

    def jump() -> None:
        arc_throw.throw(rig, (0, -4, 0), frame=RELEASE, land_frame=LANDING, pivot="BODY")

    def step(weighs: bool) -> None:
        for quarter in range(4 * RELEASE, 4 * LANDING + 1):
            context.scene.frame_set(quarter // 4, subframe=quarter % 4 / 4)
            depsgraph, parts = context.evaluated_depsgraph_get(), []
            for played in (child.evaluated_get(depsgraph) for child in rig.children):
                mesh = read_mesh(played.data, played.name)
                parts.append(Part(mesh.vertices, mesh.triangles, as_array(played.matrix_world)[:3]))
            if weighs:
                Shape.of(parts)

    rounds = []
    for _ in range(ROUNDS):
        rounds.append([seconds(lambda: step(True)), seconds(lambda: step(False)), seconds(jump)])
        arc_throw.clear(rig)
    weighing, reading, jumping = map(min, zip(*rounds, strict=True))
    print(f"Blender {bpy.app.version_string}, a jump of {LANDING - RELEASE} frames")
    for name, time in (
        ("Weighing the posed meshes", weighing),
        ("Only reading them", reading),
        ("The jump, solved and keyed", jumping),
    ):
        print(f"  {name:<27}{1000 * time:7.0f} ms{time / weighing:7.3f}×")
    print("  The goal for the jump is under 0.25")


if __name__ == "__main__":
    main(*sys.argv[1:])
