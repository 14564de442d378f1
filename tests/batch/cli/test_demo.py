"""The demo, judged by playing back the file that it saves."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from arc_throw.batch.common.tasks import BuildDemo
from arc_throw.batch.worker.demo.demo_scene import build_demo
from tests.batch.commands import load, movie_shape, pixels, position, report, run

LAST = 108


def matrix(name, frame):
    bpy.context.scene.frame_set(frame)
    return bpy.data.objects[name].matrix_world.copy()


def tilt(name, frame):
    return math.degrees(matrix(name, frame).col[2].xyz.angle((0, 0, 1)))


def points(name):
    pose = matrix(name, LAST)
    return np.array([pose @ vertex.co for vertex in bpy.data.objects[name].data.vertices])


def pips_on_top():
    """Count the die's highest vertices that are the middle of a disc."""
    heights = points("Die")[:, 2]
    mesh = bpy.data.objects["Die"].data
    edges = np.bincount([index for edge in mesh.edges for index in edge.vertices])
    return np.count_nonzero((edges > 8) & (heights > heights.max() - 1e-3))


def assert_rests_on(name, mark):
    assert tilt(name, LAST) < 1
    assert matrix(name, LAST - 1) == matrix(name, LAST)
    assert position(name, LAST)[:2] == pytest.approx(position(mark, LAST)[:2], abs=1e-3)
    assert points(name)[:, 2].min() == pytest.approx(position(mark, LAST)[2], abs=1e-3)


@pytest.mark.slow
def test_the_demo_lands_every_throw(out):
    assert run("demo", "--out", out, "--frames", "54", "--resolution", "160x90") == 0
    assert movie_shape(out / "demo/demo.mp4") == (160, 90, 1, 24)
    assert not np.array_equal(pixels(out / "demo/strobe.png"), pixels(out / "demo/frames/0054.png"))

    throws = {throw["object"]: throw for throw in report(out)["demo"]["throws"]}
    load(out / "demo/demo.blend")
    for name, throw in throws.items():
        assert throw["end_frame"] <= LAST, name
        # Rendering one frame narrows the scene's range, which the whole demo does not.
        assert [text for text in throw["warnings"] if "scene's range" not in text] == []

    assert position("Ball", 39) == pytest.approx(position("Hoop", 39), abs=1e-3)
    assert throws["Ball"]["contacts"][0]["other"] == "Hoop Stand"
    assert min(position("Football", frame)[0] for frame in range(22, 38)) < -5.95
    assert position("Football", LAST)[1] > 1.2
    assert math.dist(position("Disc", LAST), position("Basket Mark", LAST)) < 0.3
    assert position("Ball", LAST)[2] == pytest.approx(0.17, abs=0.01)
    in_cup = np.subtract(position("Ping-Pong Ball", LAST), position("Cup", LAST))
    assert np.hypot(*in_cup[:2]) < 0.05
    assert in_cup[2] == pytest.approx(0.06, abs=1e-3)
    cork = matrix("Shuttlecock", LAST) @ Vector((0, 0, 0.232))
    assert cork[:] == pytest.approx(position("Spot", LAST), abs=1e-3)

    for name, mark in ("Die", "Die Mark"), ("Book", "Book Mark"), ("Bottle", "Coaster"):
        assert_rests_on(name, mark)
    assert pips_on_top() == 6
    landed = math.ceil(throws["Bottle"]["land_frame"])
    assert max(tilt("Bottle", frame) for frame in range(1, landed)) > 160
    assert 1 < max(tilt("Bottle", frame) for frame in range(landed + 1, LAST)) < 30

    tip = max((vertex.co for vertex in bpy.data.objects["Knife"].data.vertices), key=lambda v: v.z)
    stuck = matrix("Knife", LAST)
    assert (stuck @ tip - Vector(position("Bullseye", LAST))).length == pytest.approx(
        0.05, abs=0.005
    )
    frames = range(math.ceil(throws["Knife"]["land_frame"]), LAST)
    swing = max(matrix("Knife", frame).col[2].xyz.angle(stuck.col[2].xyz) for frame in frames)
    assert math.degrees(swing) == pytest.approx(10, abs=1)


@pytest.mark.slow
def test_a_scene_from_an_earlier_version_is_thrown_with_what_it_has(out):
    out.mkdir(parents=True, exist_ok=True)
    build_demo(BuildDemo(path=out / "demo_scene.blend"))
    for name in "Die", "Book":
        bpy.data.objects.remove(bpy.data.objects[name])
    bpy.ops.wm.save_as_mainfile(filepath=str(out / "demo_scene.blend"))
    assert run("demo", "--out", out, "--frames", "1", "--resolution", "32x18") == 0
    assert len(report(out)["demo"]["throws"]) == 7
