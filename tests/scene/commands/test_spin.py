"""Tumbling and aiming, measured from playback against SciPy's rotations."""

import math

import bmesh
import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Euler, Vector
from scipy.spatial.transform import Rotation

import arc_throw
from tests.support import building
from tests.support.building import ROTATION_MODES, box, curves, empty, fresh_scene, key, knife
from tests.support.playback import (
    degrees_apart,
    frames_of,
    gap,
    key_counts,
    parabola_error,
    place,
    pose,
    poses,
    turns_since,
)
from tests.support.shared import asset

pytestmark = pytest.mark.usefixtures("scene")
TARGET = (8, 0, 0)


def spin_error(obj, throw, axis, turns, step=0.125):
    frames = frames_of(throw, step)
    played = poses(obj, frames)
    angles = math.tau * turns * (frames - frames[0]) / (frames[-1] - frames[0])
    wanted = Rotation.from_rotvec(np.outer(angles, axis / np.linalg.norm(axis)))
    return math.degrees((turns_since(played, played[0]) * wanted.inv()).magnitude().max())


def posed(obj, mode, rotation):
    obj.rotation_mode = "QUATERNION"
    obj.rotation_quaternion = rotation
    obj.rotation_mode = mode
    return obj


@pytest.mark.parametrize("mode", ROTATION_MODES)
@pytest.mark.parametrize("axis", [(1, 1, 1), (0, 1, 0)])
def test_no_flips_in_any_rotation_mode(mode, axis):
    obj = posed(box(), mode, Vector((0, 1, 0)).rotation_difference(axis))
    throw = arc_throw.throw(obj, TARGET, land_frame=31, turns=3, spin_axis="Y")
    assert spin_error(obj, throw, np.array(axis), 3) < 0.5
    assert obj.rotation_mode == mode
    assert not throw.warnings
    assert max(key_counts(obj, "rotation")) <= 45
    if mode == "QUATERNION":
        values = [[c.evaluate(f) for c in curves(obj, "rotation")] for f in range(1, 32)]
        assert (np.einsum("ij,ij->i", values[1:], values[:-1]) > 0).all()


@pytest.mark.parametrize("mode", ["XYZ", "AXIS_ANGLE"])
@pytest.mark.parametrize("miss", [0, 0.05, 0.25, 0.5, 1, 3])
@pytest.mark.parametrize("turns", [3, 10])
def test_passing_close_to_a_pole(mode, miss, turns):
    obj = posed(box(), mode, Euler((0, 0, math.radians(miss))).to_quaternion())
    throw = arc_throw.throw(obj, TARGET, land_frame=31, turns=turns)
    assert spin_error(obj, throw, np.array([0, 1, 0]), turns, step=0.013) < 0.5


@settings(max_examples=40)
@given(
    st.sampled_from(ROTATION_MODES),
    st.tuples(*[st.sampled_from([0, math.pi / 2, -math.pi / 2, math.pi]) | st.floats(-4, 4)] * 3),
    st.floats(-6, 6),
    st.floats(0, math.tau),
)
def test_any_tumble_is_within_the_promise(mode, angles, turns, heading):
    fresh_scene()
    obj = posed(box(offset=(0.1, 0.3, -0.2)), mode, Euler(angles).to_quaternion())
    start = pose(obj, 1)
    target = (6 * math.cos(heading), 6 * math.sin(heading), 0)
    throw = arc_throw.throw(obj, target, max_height=2, turns=turns)
    assert degrees_apart(pose(obj, 1), start) < 0.5
    assert spin_error(obj, throw, np.cross((0, 0, 1), target), turns) < 0.5
    assert parabola_error(obj, throw, (0.1, 0.3, -0.2), step=0.11) < 1e-3
    assert gap(place(obj, throw.land_frame), target) < 1e-3


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("arc", [{"max_height": 0.4}, {"speed": 12}, {"max_height": 0.11}, {}])
def test_knife_arrives_point_first(mode, arc):
    obj = posed(knife(location=(0, 0, 1.5)), mode, Euler((0.1, 0, math.pi / 2)).to_quaternion())
    throw = arc_throw.throw(obj, (4, 0, 1.6), turns=1.5, land_rotation="TIP_FIRST", **arc)
    landed = pose(obj, throw.land_frame)
    assert gap(landed[:3] @ (0, 0.3, 0, 1), (4, 0, 1.6)) < 1e-3
    assert Vector(landed[:3, 1]).angle(throw.impact_velocity) < math.radians(0.5)
    assert abs(throw.turns - 1.5) < 0.25
    assert parabola_error(obj, throw) < 1e-3


def test_bottle_with_its_origin_at_the_base_lands_upright():
    bottle = box(size=(0.1, 0.1, 0.4), offset=(0, 0, 0.2), rotation_euler=(0.5, 0.2, 0.1))
    target = empty("Table", (1, 0, 0.3))
    throw = arc_throw.throw(bottle, target, preset="BOTTLE")
    assert np.abs(pose(bottle, throw.land_frame) - pose(target, 1)).max() < 1e-3
    assert parabola_error(bottle, throw, (0, 0, 0.2)) < 1e-3


@pytest.mark.parametrize(
    ("name", "centre"),
    [("bottle_A_green.gltf.glb", (0, 0, 0.325)), ("axe/axe_1handed.gltf", (-0.159, 0, 0.571))],
)
def test_imported_props_turn_about_their_centre_of_mass(name, centre):
    bpy.ops.import_scene.gltf(filepath=asset(name))
    (obj,) = (o for o in bpy.context.scene.objects if o.type == "MESH")
    vertices = [vertex.co[:] for vertex in obj.data.vertices]
    throw = arc_throw.throw(obj, TARGET, max_height=2, turns=2)
    assert gap(throw.position(1), centre) < 1e-3
    assert parabola_error(obj, throw, throw.position(1)) < 1e-3
    assert vertices == [vertex.co[:] for vertex in obj.data.vertices]


def centre_of(obj):
    return arc_throw.solve(obj, TARGET, turns=1).position(1)


def test_centre_counts_modifiers_and_children_but_not_cutters():
    body = box(size=(1, 1, 1))
    body.modifiers.new("Array", "ARRAY")
    box("Head", (1, 1, 1), (0, 0, 3), parent=body)
    box("Cutter", (1, 1, 1), (0, 9, 0), parent=body, display_type="WIRE")
    assert centre_of(body) == pytest.approx((1 / 3, 0, 1), abs=1e-5)
    body.hide_viewport = True
    assert centre_of(body) == pytest.approx((1 / 3, 0, 1), abs=1e-5)


def test_centre_of_a_collection_instance():
    collection, part = bpy.data.collections.new("Prop"), box(location=(0, 0, 1))
    bpy.context.scene.collection.objects.unlink(part)
    collection.objects.link(part)
    obj = empty("Instance", (1, 0, 0), instance_type="COLLECTION", instance_collection=collection)
    assert centre_of(obj) == pytest.approx((1, 0, 1), abs=1e-5)


@pytest.mark.parametrize(
    ("change", "centre"),
    [
        (lambda shape: bmesh.ops.split_edges(shape, edges=shape.edges), (0, 0, -0.25)),
        (lambda shape: bmesh.ops.reverse_faces(shape, faces=shape.faces), (0, 0, -0.25)),
        (
            lambda shape: shape.faces.remove(max(shape.faces, key=lambda f: len(f.verts))),
            (0, 0, -1 / 6),
        ),
        (lambda shape: bmesh.ops.scale(shape, vec=(1, 1, 0), verts=shape.verts), (0, 0, 0)),
        (
            lambda shape: bmesh.ops.delete(shape, geom=shape.faces, context="FACES_ONLY"),
            (0, 0, -7 / 18),
        ),
    ],
    ids=["split", "inside out", "open", "flat", "wire"],
)
def test_centre_of_awkward_meshes(change, centre):
    def build(shape):
        bmesh.ops.create_cone(shape, cap_ends=True, segments=8, radius1=0.5, radius2=0, depth=1)
        change(shape)

    obj = building.add("Cone", building.mesh_of(build))
    assert centre_of(obj) == pytest.approx(centre, abs=1e-5)


def test_an_empty_turns_about_its_origin():
    assert centre_of(empty("Nothing", (1, 2, 3))) == (1, 2, 3)


def test_pivot_origin():
    obj = box(offset=(0, 0, 1))
    throw = arc_throw.throw(obj, TARGET, turns=2, pivot="ORIGIN")
    assert parabola_error(obj, throw) < 1e-4
    assert max(key_counts(obj, "location")) == 3


@pytest.mark.parametrize("mode", ROTATION_MODES)
def test_aim_follows_the_velocity_and_eases_in(mode):
    obj = posed(knife(), mode, Euler((0.3, 0.2, 2)).to_quaternion())
    held = pose(obj, 1)
    throw = arc_throw.throw(obj, (8, 3, 1), max_height=3, spin="AIM")
    assert degrees_apart(pose(obj, 1.05), held) < 0.5
    for frame in frames_of(throw)[16:]:
        velocity = np.array(throw.velocity) - [0, 0, 9.81 * (frame - 1) / 24]
        assert Vector(pose(obj, frame)[:3, 1]).angle(velocity) < math.radians(0.5)
    assert gap(place(obj, throw.land_frame, (0, 0.3, 0)), (8, 3, 1)) < 1e-3


def test_aim_straight_up_turns_over_smoothly():
    obj = empty(rotation_euler=(math.pi / 2, 0, 0))
    throw = arc_throw.throw(obj, (0, 0, 0), max_height=3, spin="AIM")
    played = poses(obj, frames_of(throw))
    assert degrees_apart(played[1:], played[:-1]) < 20
    assert played[-1, :3, 1] == pytest.approx((0, 0, -1), abs=1e-3)


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_spin_does_not_wind_back_to_a_later_key(mode):
    obj = box(rotation_mode=mode)
    name = {"XYZ": "rotation_euler"}.get(mode, f"rotation_{mode.lower()}")
    key(obj, name, {60: getattr(obj, name)[:]})
    throw = arc_throw.throw(obj, TARGET, max_height=2, turns=3)
    assert degrees_apart(poses(obj, np.arange(throw.land_frame, 61, 0.11)), np.eye(4)) < 0.5


def test_a_plain_throw_cuts_an_earlier_tumble_short():
    obj = box()
    arc_throw.throw(obj, TARGET, max_height=4, turns=3)
    held = pose(obj, 10)
    arc_throw.throw(obj, (0, 3, 0), land_frame=20, frame=10)
    assert degrees_apart(poses(obj, range(10, 60)), held) < 0.01
