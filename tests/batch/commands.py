"""Build small scenes, run the commands on them, and read what they leave."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np
import psutil
import pytest

from arc_throw.batch.cli import main, subcommands
from arc_throw.batch.common.tasks import Outcome
from arc_throw.batch.run.runners import Runner
from arc_throw.batch.worker import serving

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120  # seconds before a wait counts as a hang


THROW = ("--object", "Ball", "--target", "Hoop")


def build_court(camera=True):
    """A red ball, a hoop 8 m away, and render settings that cost next to nothing."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.3)
    ball = bpy.context.object
    ball.name = "Ball"
    ball.data.materials.append(glowing_red())
    add(None, "Hoop", (8, 0, 0))
    if camera:
        scene.camera = add(bpy.data.cameras.new("Camera"), "Camera", (4, -14, 1))
        scene.camera.rotation_euler.x = np.pi / 2
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.render.resolution_x, scene.render.resolution_y = 96, 54
    scene.frame_end = 4
    return scene


def glowing_red():
    material = bpy.data.materials.new("Red")
    material.diffuse_color = (1, 0, 0, 1)
    if material.node_tree is None:
        material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = (1, 0, 0, 1)
    inputs["Emission Strength"].default_value = 1
    return material


def add(data, name, location=(0, 0, 0)):
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    bpy.context.scene.collection.objects.link(obj)
    return obj


def add_rig(name, bones):
    """Add an armature with an upright bone at each of the named points."""
    rig = add(bpy.data.armatures.new(name), name)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, (x, y, z) in bones.items():
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail = (x, y, z), (x, y, z + 0.5)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def only_on(layer, obj):
    """Move the object into a collection that all other view layers exclude."""
    scene, collection = bpy.context.scene, bpy.data.collections.new(obj.name)
    scene.collection.children.link(collection)
    obj.users_collection[0].objects.unlink(obj)
    collection.objects.link(obj)
    for each in scene.view_layers:
        each.layer_collection.children[obj.name].exclude = each != layer
    return obj


def save(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def load(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


def position(name, frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    return tuple(bpy.data.objects[name].matrix_world.translation)


def write_list(folder, *rows, header="shot,file,object,target,max_height"):
    path = folder / "shots.csv"
    path.write_text("\n".join([header, *rows]) + "\n", encoding="utf-8")
    return path


def run(*arguments):
    return main([str(argument) for argument in arguments])


def run_tasks_with(patch, perform):
    def submit(task):
        future = Future()
        future.set_result(Outcome(**asdict(perform(task))))
        return future

    def runner(blender, _):
        return nullcontext(Runner(submit, 1, blender.release))

    patch.setattr(subcommands, "local_runner", runner)


def run_here(*arguments):
    """Run a command with this process's Blender, which saves the seconds of starting a child."""
    with pytest.MonkeyPatch.context() as patch:
        run_tasks_with(patch, serving._perform)
        return run(*arguments)


def start(*arguments, **options):
    """Start the command as a process of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "arc_throw", *map(str, arguments)],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def report(out):
    shots = json.loads((out / "report.json").read_text(encoding="utf-8"))["shots"]
    return {shot["name"]: shot for shot in shots}


def pixels(path):
    image = bpy.data.images.load(str(path))
    width, height = image.size
    values = np.array(image.pixels).reshape(height, width, 4)
    bpy.data.images.remove(image)
    return values


def red(path):
    """Return which pixels show the ball."""
    picture = pixels(path)
    return picture[..., 0] > picture[..., 1] + 0.2


def movie_shape(path):
    clip = bpy.data.movieclips.load(str(path))
    shape = (*clip.size, clip.frame_duration, round(clip.fps, 2))
    bpy.data.movieclips.remove(clip)
    return shape


def frame_names(shot_folder):
    return sorted(path.name for path in shot_folder.glob("frames/*"))


def stamps(folder):
    """Return what changes for each picture, movie or scene that is written again."""
    return {
        path.relative_to(folder).as_posix(): (path.stat().st_ino, path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.suffix in (".png", ".mp4", ".blend") and ".partial-" not in str(path)
    }


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def without_checkout():
    """Return an environment in which only an installed Arc Throw can be found."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
