"""Blender's rigid bodies, as they are set up for hull landings, against closed forms."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from arc_throw.api import Draft
from arc_throw.core.collision.engine import Collider, Stage, Start
from arc_throw.core.maths import quaternions
from arc_throw.scene.read.engine.convex_hull import convex_hull
from arc_throw.scene.read.engine.rigid_body_engine import RigidBodyEngine
from tests.support.building import add, ball, box, floor
from tests.support.landings import cylinder
from tests.support.playback import snapshot

pytestmark = pytest.mark.usefixtures("scene")
G = 9.81


def simulate(obj, height, velocity=(0, 0, 0), tilt=0.0, spin=(0, 0, 0), seconds=8, **surface):
    hull = convex_hull(Draft(obj).release)
    ground = Collider(np.array([[(-20.0, -20, 0), (60, -20, 0), (-20, 60, 0)]]))
    surface = {"bounciness": 0.0, "friction": 0.5, "rolling_resistance": 0.1} | surface
    region, gravity = np.array([[-15.0] * 3, [15.0] * 3]), np.array([0, 0, -G])
    stage = Stage(hull, [ground], region, gravity, **surface, fastest_spin=1e3, seconds=seconds)
    rotation = quaternions.about(np.array([0, 1.0, 0]), tilt)
    start = Start(np.array([0, 0, height + 3e-4]), np.array(velocity), rotation, np.array(spin))
    ((_, take),) = RigidBodyEngine().run(stage, [start])
    assert take.outcome == "rests" or seconds < 1
    return take


@pytest.mark.parametrize("size", [(0.02, 0.02, 0.004), (0.2, 0.14, 0.03), (1.2, 0.8, 0.2)])
def test_a_flat_box_slides_as_far_as_friction_allows(size):
    take = simulate(box(size=size), size[2] / 2, velocity=(3, 0, 0))
    assert take.positions[-1, 0] == approx(3**2 / (2 * 0.5 * G), rel=0.02)


def test_a_block_rocks_as_housner_found():
    tilt, tipping, reach = math.radians(10), math.atan(1 / 3), math.hypot(0.05, 0.15)
    height = reach * math.cos(tipping - tilt)
    take = simulate(box(size=(0.1, 0.2, 0.3)), height, tilt=tilt, friction=1.0)
    angles = 2 * np.arcsin(take.rotations[:, 2])
    assert np.argmax(angles < 0) * take.step == approx(0.2084, abs=take.step)
    assert -math.degrees(angles.min()) == approx(6.379, abs=0.3)


def rebound(obj, bounciness, **surface):
    take = simulate(obj, 0.5 + obj.dimensions.z / 2, seconds=0.5, bounciness=bounciness, **surface)
    return np.diff(take.positions[:, 2]).max() / take.step / math.sqrt(2 * G * 0.5)


@pytest.mark.parametrize("radius", [0.01, 0.1, 0.5])
def test_on_a_point_the_rebound_is_the_bounciness(radius):
    corners = np.vstack([np.eye(3), -np.eye(3)]) * radius
    faces = [(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)]
    gem = add("Gem", bpy.data.meshes.new("Gem"))
    gem.data.from_pydata(corners.tolist(), [], faces)
    bpy.context.view_layer.update()
    for bounciness in 0.1, 0.4, 0.7:
        assert rebound(gem, bounciness, friction=0.0) == approx(bounciness, abs=0.05)


@pytest.mark.parametrize("size", [(0.016,) * 3, (0.2, 0.14, 0.03), (0.8, 0.6, 0.5)])
def test_face_on_it_keeps_most_of_its_rebound(size):
    """The corner that touches first turns the rest into spin."""
    obj = box(size=size)
    bpy.context.view_layer.update()
    for bounciness in 0.4, 0.7:
        assert 0.6 < rebound(obj, bounciness) / bounciness <= 1


@pytest.mark.parametrize("resistance", [0.05, 0.2])
def test_a_lying_cylinder_stops_rolling(resistance):
    can = cylinder(radius=0.04, sides=96)
    can.rotation_euler.x = math.pi / 2
    take = simulate(can, 0.04, (1, 0, 0), spin=(0, 25, 0), rolling_resistance=resistance)
    assert take.positions[-1, 0] == approx(1 / (2 * resistance * G), rel=0.25)


def test_the_same_start_gives_the_same_take():
    obj, start = box(size=(0.2, 0.14, 0.03)), {"tilt": 0.7, "spin": (3, 9, 1), "friction": 0.0}
    takes = [simulate(obj, 0.2, (2, 1, -3), seconds=0.05, **start) for _ in range(25)]
    assert len({take.rotations.tobytes() for take in takes}) == 1


def test_a_run_leaves_nothing_behind():
    obj = box()
    before = snapshot(), len(bpy.data.scenes), len(bpy.data.meshes), len(bpy.data.collections)
    simulate(obj, 0.3)
    after = snapshot(), len(bpy.data.scenes), len(bpy.data.meshes), len(bpy.data.collections)
    assert after == before


def test_the_hull_of_a_dense_mesh_is_simpler_but_holds_it():
    obj = ball(radius=0.1, scale=(1, 0.5, 0.3))
    obj.modifiers.new("Smooth", "SUBSURF").levels = 3
    release = Draft(obj).release
    hull, points = convex_hull(release), release.shape.parts[0].points - release.shape.centre
    assert len(hull.points) <= 400 < len(points)
    assert (points @ hull.normals.T - hull.support(hull.normals)).max() < 1e-3


@pytest.mark.parametrize("is_triangle", [False, True])
def test_a_flat_mesh_has_a_hull(is_triangle):
    card = floor("Card", size=0.1)
    if is_triangle:
        card = add("Shard", bpy.data.meshes.new("Shard"))
        card.data.from_pydata([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0)], [], [(0, 1, 2)])
    take = simulate(card, 0.3, tilt=0.4)
    assert 0 <= take.positions[-1, 2] < 1e-3
