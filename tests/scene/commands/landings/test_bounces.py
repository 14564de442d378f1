"""Bouncing and rolling, measured from playback."""

import math

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree
from pytest import approx  # noqa: PT013
from scipy.signal import find_peaks

import arc_throw
from arc_throw.api import Draft
from tests.support import sets
from tests.support.building import add, ball, box, empty, floor, key
from tests.support.plain import energy_gain
from tests.support.playback import G, frames_of, gap, path, place, poses, turns_since

pytestmark = pytest.mark.usefixtures("scene")


def drop(obj, height, **settings):
    floor()
    obj.location.z += height
    return arc_throw.throw(obj, (0, 0, 0), max_height=0, ending="BOUNCE", **settings)


def peaks(obj, throw, frames=60):
    heights = path(obj, frames_of(throw, 0.05, min(throw.end_frame, frames)))[:, 2]
    return heights[find_peaks(heights)[0]]


def least_distance(points):
    bpy.context.view_layer.update()
    trees = [
        BVHTree.FromPolygons(
            [obj.matrix_world @ vertex.co for vertex in obj.data.vertices],
            [triangle.vertices[:] for triangle in obj.data.loop_triangles],
        )
        for obj in bpy.context.scene.objects
        if obj.name != "Ball"
    ]
    return min(tree.find_nearest(Vector(point))[3] for tree in trees for point in points)


@pytest.mark.parametrize("radius", [0.1, 0])
def test_bounces_die_away(radius):
    obj = ball(location=(0, 0, 0.1)) if radius else empty()
    throw = drop(obj, 1, bounciness=0.5)
    assert peaks(obj, throw)[:2] - radius == approx((0.25, 0.0625), abs=1e-3)
    assert (throw.end_frame - 1) / 24 <= 1.3546
    assert gap(place(obj, 40), (0, 0, radius)) < 2e-4
    assert not throw.warnings


def test_nothing_tunnels():
    obj, t = ball(location=(0, 0, 1), rotation_mode="QUATERNION"), 0.01
    floor(size=60)
    target = (-130 * t, -150 * t, 1 - 40 * t - G * t**2 / 2)
    throw = arc_throw.throw(obj, target, land_frame=1 + 24 * t, ending="BOUNCE")
    frames = np.arange(1, 3, 0.004)
    heights = path(obj, frames)[:, 2]
    assert heights.min() >= 0.1 - 1e-3
    assert (frames[heights.argmin()] - 1) / 24 == approx(0.0224, abs=2e-4)
    assert "Nothing is below it" in throw.warnings[0]


@pytest.mark.parametrize("cuts", [1, 150])
def test_it_rolls_without_sliding_to_a_stop(cuts):
    obj = ball(location=(0, 0, 1))
    ground = floor(size=40, cuts=cuts)
    # A dent keeps a fine floor from being merged into a plain one.
    ground.data.vertices[cuts // 2].co.z -= cuts > 1
    throw = arc_throw.throw(obj, (2, 1, 0), max_height=0.3, ending="BOUNCE")
    played = poses(obj, throw.end_frame - np.arange(20, -1, -1))
    turned = turns_since(played, played[0])
    rolled = (turned[1:] * turned[:-1].inv()).as_rotvec().sum(axis=0)
    assert np.cross(rolled, (0, 0, 0.1)) == approx(played[-1, :3, 3] - played[0, :3, 3], abs=2e-3)
    assert played[:, 2, 3] == approx(0.1, abs=1e-3)
    assert gap(*played[-2:, :3, 3]) < 2e-3


def test_stairs_and_a_wall():
    obj = ball(location=(-1, 0, 2))
    floor()
    for step in range(6):
        box("Step", (0.4, 3, 1.2 - 0.2 * step), (0.4 * step, 0, 0.6 - 0.1 * step))
    box("Wall", (0.1, 9, 3), (3.5, 0, 1.5))
    throw = arc_throw.throw(obj, (0, 0, 1.2), max_height=0.5, ending="BOUNCE", bounciness=0.4)
    played = path(obj, frames_of(throw, 0.2, throw.end_frame))
    assert least_distance(played) > 0.1 - 1e-3
    assert played[:, 0].max() == approx(3.35, abs=0.02)
    assert played[-1, 2] == approx(0.1, abs=1e-3)
    assert not throw.warnings


def test_whole_frames_puts_contacts_on_frames():
    obj = ball(location=(0, 0, 0.1))
    throw = drop(obj, 1.3, whole_frames=True, bounciness=0.7)
    frames = frames_of(throw, 0.125, throw.end_frame)
    contacts = frames[find_peaks(-path(obj, frames)[:, 2])[0]]
    assert len(contacts) > 4
    assert not (contacts % 1).any()
    assert path(obj, contacts)[:, 2] == approx(0.1, abs=1e-4)


@pytest.mark.parametrize("build", sets.SETS)
@pytest.mark.parametrize("seed", range(4))
def test_it_comes_to_rest_on_awkward_shapes(build, seed):
    chance = np.random.default_rng(seed)
    build()
    flight = Draft(ball(location=(*chance.uniform(-0.3, 0.3, 2), 3))).flight(
        (*chance.uniform(-0.03, 0.03, 2), 1.9),
        max_height=0.2,
        ending="BOUNCE",
        bounciness=chance.uniform(0, 0.6),
        friction=chance.uniform(0.05, 1),
        turns=chance.integers(-3, 3),
        terminal_speed=12 if seed % 2 else None,
    )
    assert not [note for note in flight.notes if note.kind == "cut_short"]
    assert len(flight.segments[1:]) < 300
    assert least_distance(flight.positions(np.arange(1, flight.end_frame, 0.3))) > 0.1 - 2e-4
    assert least_distance([flight.positions(flight.end_frame)]) < 0.1 + 2e-4
    assert energy_gain(flight, 0.1) < 1e-4


@pytest.mark.parametrize("build", [sets.groove, sets.funnel])
def test_dropped_dead_centre_it_bounces_straight_up(build):
    build()
    obj = ball(location=(0, 0, 1.12))
    throw = arc_throw.throw(obj, (0, 0, 0.5), max_height=0, ending="BOUNCE", bounciness=0.5)
    assert path(obj, frames_of(throw, 0.25, throw.end_frame))[:, :2] == approx(0, abs=1e-3)
    assert peaks(obj, throw)[0] == approx(0.12 + 0.25, abs=2e-3)


def test_it_rests_at_the_bottom_of_a_funnel():
    sets.funnel()
    obj = ball(location=(1, 0.5, 3))
    throw = arc_throw.throw(obj, (0.5, -0.6, 1), ending="BOUNCE", bounciness=0.3)
    assert gap(place(obj, throw.end_frame), (0, 0, 0.1 * math.hypot(1, 2 / 3))) < 1e-3
    assert not throw.warnings


def test_spin_does_not_drive_it_into_a_wall():
    sets.room()
    obj = ball(location=(1.7, 0, 0.2))
    throw = arc_throw.throw(
        obj, (1.8, 0.1, 0.1), max_height=0.1, turns=4, ending="BOUNCE", bounciness=0
    )
    assert 1.85 - 1e-3 < path(obj, frames_of(throw, 0.1, throw.end_frame))[:, 0].max() < 1.85 + 1e-3
    assert not throw.warnings


def shaped_floor():
    ground = floor(location=(0, 0, -2))
    ground.shape_key_add()
    raised = ground.shape_key_add()
    for point in raised.data:
        point.co.z = 2
    key(raised, "value", {1: 0, 20: 1})


@pytest.mark.parametrize(
    "build",
    [
        lambda obj: setattr(obj, "parent", floor()),
        lambda obj: arc_throw.throw(floor(location=(0, 0, -5)), (0, 0, 0)),
        lambda obj: key(floor(), "location", {1: (0, 0, -2), 60: (0, 0, 0)}),
        lambda obj: key(floor(), "hide_viewport", {10: False, 1: True}),
        lambda obj: (
            floor(),
            key(floor(location=(0, 0, 0.3)), "hide_viewport", {10: True, 1: False}),
        ),
        lambda obj: shaped_floor(),
    ],
    ids=["its parent", "once thrown", "moved", "shown by keys", "hidden by keys", "shape key"],
)
def test_it_lands_on_the_floor_that_is_there_by_then(build):
    obj = ball(location=(0, 0, 1))
    build(obj)
    throw = arc_throw.solve(obj, (2, 0, 0.5), frame=50, max_height=1, ending="BOUNCE")
    assert throw.position(throw.end_frame)[2] == approx(0.1, abs=1e-3)


@pytest.mark.parametrize(
    "build", [shaped_floor, lambda: key(floor(), "scale", {1: (1, 1, 1), 200: (2, 2, 2)})]
)
def test_a_floor_that_deforms_beneath_it_is_named(build):
    build()
    throw = arc_throw.solve(ball(location=(0, 0, 1)), (2, 0, 0.5), ending="BOUNCE")
    assert any('"Floor" deforms' in warning for warning in throw.warnings)


def test_an_edit_that_moves_no_vertex_is_seen():
    # A square with two opposite corners raised is a ridge or a valley, by its diagonal.
    corners = [(-1, 0, 1), (0, -1, 0), (1, 0, 1), (0, 1, 0)]
    mesh, obj, heights = bpy.data.meshes.new("Fold"), ball(location=(0, 0, 3)), []
    add("Fold", mesh)
    for faces in [(0, 1, 2), (2, 3, 0)], [(0, 1, 3), (1, 2, 3)]:
        mesh.clear_geometry()
        mesh.from_pydata(corners, [], faces)
        flight = Draft(obj).flight((0, 0, 2), max_height=0, ending="BOUNCE")
        heights.append(flight.positions(flight.joints[2])[2])
    assert heights == approx([1.1, 0.1 * math.sqrt(2)])


def test_a_hole_in_a_fine_floor_stays_open():
    ground = floor(size=4, cuts=8)
    shape = bmesh.new()
    shape.from_mesh(ground.data)
    shape.faces.remove(
        next(f for f in shape.faces if gap(f.calc_center_median(), (0.25, 0.25, 0)) < 0.01)
    )
    shape.to_mesh(ground.data)
    shape.free()
    throw = arc_throw.solve(ball(location=(0.25, 0.25, 1)), (0.25, 0.25, 0.5), ending="BOUNCE")
    assert throw.position(throw.end_frame)[2] < -1


@pytest.mark.parametrize(("offset", "turns"), [(0.1, 0.5), (0.1, 0.3), (-0.1, 0), (-0.5, 0)])
def test_an_origin_off_the_centre_does_not_put_it_under_the_floor(offset, turns):
    floor()
    thing = ball(location=(0, 0, 1))
    thing.data.transform(Matrix.Translation((0, 0, offset)))
    throw = arc_throw.throw(thing, (4, 0, 0), max_height=1.5, turns=turns, ending="BOUNCE")
    heights = path(thing, frames_of(throw, 1, throw.end_frame), (0, 0, offset))[:, 2]
    assert heights.min() > 0.099
    assert heights[-1] == approx(0.1, abs=1e-3)
    assert place(thing, throw.land_frame, (0, 0, offset))[2] == approx(0.1, abs=1e-3)
