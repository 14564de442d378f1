"""Depth, quiver and the axe's edge, as Blender plays them."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import box, constrain, empty, key, knife, rig, swinging_rig
from tests.support.editing import nudge, reload
from tests.support.playback import (
    degrees_apart,
    faults,
    gap,
    key_counts,
    place,
    pose,
    poses,
    snapshot,
    turns_since,
)
from tests.support.shared import asset

DEPTH, QUIVER = 0.05, math.radians(10)
STUCK = {"preset": "KNIFE", "depth": DEPTH, "quiver": QUIVER, "ending": "STICK", "frame": 8}
ENTRY = (0, 0.3 - DEPTH, 0, 1)


@pytest.fixture
def board(scene):
    """Its origin is in its middle, and it slides and turns."""
    board = box("Board", (0.2, 2, 2))
    key(board, "location", {1: (5, -1, 1.5), 80: (6, 3, 2)}, "LINEAR")
    key(board, "rotation_euler", {1: (0, 0, -0.3), 80: (3, 0, 0.5)}, "LINEAR")
    return board


def in_board(thing, board, frames):
    played = [(pose(thing, frame), np.array(board.matrix_world)) for frame in frames]
    return np.array([np.linalg.solve(space, matrix) for matrix, space in played])


def assert_stuck(thing, board, throw, entry=ENTRY, until=None):
    land, end = throw.land_frame, throw.end_frame
    frames = np.r_[land, np.arange(math.ceil(land * 4) / 4, until or end + 2, 0.25)]
    held = in_board(thing, board, frames)
    entries = held @ entry
    assert entries[0, 0] == approx(-0.1, abs=1e-3)
    assert gap(entries, entries[0]) < 1e-3
    angles = np.degrees(turns_since(held, held[0]).magnitude())
    assert angles.max() == approx(10, abs=0.5)
    assert angles[frames >= end].max(initial=0) < 0.01


def state():
    bpy.context.scene.frame_set(1)
    return snapshot()


def is_stale(thing):
    return any(stored.is_stale() for stored in arc_throw.stored(thing))


def thrown_thing(how):
    """Return it, and the point of its blade that ends on the surface."""
    if how == "bone":
        bone = rig().pose.bones["free"]
        return bone, (0, bone.bone.length - DEPTH, 0, 1)
    blade = knife(location=(0, 0, 1.5 if how == "free" else 0))
    if how == "parent":
        blade.parent, blade.parent_type, blade.parent_bone = swinging_rig(), "BONE", "hand"
    elif how == "constraint":
        constrain(blade, "CHILD_OF", swinging_rig(), "hand")
    return blade, ENTRY


@pytest.mark.parametrize("how", ["free", "parent", "constraint", "bone"])
def test_it_quivers_in_a_moving_board_and_survives_update_and_clear(board, how):
    thing, entry = thrown_thing(how)
    before = state()
    throw = arc_throw.throw(thing, board, **STUCK)
    assert not faults(throw)
    assert_stuck(thing, board, throw, entry)
    assert not is_stale(thing)
    arc_throw.clear(thing)
    assert state() == before

    arc_throw.throw(thing, board, **STUCK)
    board.delta_location.x = 1
    assert is_stale(thing)
    (throw,) = arc_throw.update(thing)
    assert_stuck(thing, board, throw, entry)


def test_the_quiver_takes_few_keys_and_survives_reopening(scene, tmp_path):
    blade, board = knife(location=(0, 0, 1.5)), box("Board", (0.2, 2, 2), (5, 0, 1.5))
    settings = STUCK | {"ending": "STOP"}
    arc_throw.throw(blade, board, **settings | {"quiver": 0})
    without = key_counts(blade, "")
    throw = arc_throw.throw(blade, board, **settings)
    assert np.subtract(key_counts(blade, ""), without).max() <= 14
    reload(tmp_path)
    blade, board = bpy.data.objects["Knife"], bpy.data.objects["Board"]
    assert_stuck(blade, board, throw)
    assert not is_stale(blade)
    for vertex in board.data.vertices:
        vertex.co.x *= 2
    assert is_stale(blade)


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_later_keys_play_where_it_now_sticks(board, mode):
    blade = knife(location=(0, 0, 1.5), rotation_mode=mode)
    throw = arc_throw.throw(blade, board, **STUCK)
    nudge(blade, 60, "location", (-0.5, 0, 0))
    board.delta_location = (1, 1, 0.3)
    (throw,) = arc_throw.update(blade)
    assert_stuck(blade, board, throw, until=throw.end_frame + 0.1)
    stuck, pulled = in_board(blade, board, [throw.end_frame, 60])[:, :3, 3]
    assert gap(stuck, pulled) == approx(0.5, abs=1e-3)
    assert not is_stale(blade)
    assert not arc_throw.stored(blade)[0].edited


@pytest.mark.parametrize("how", ["free", "parent"])
@pytest.mark.parametrize("frame", [23, 60])
def test_a_later_throw_leaves_from_the_board_even_while_it_quivers(board, how, frame):
    blade, _ = thrown_thing(how)
    arc_throw.throw(blade, board, **STUCK)
    frames = np.arange(frame - 4, frame + 0.1, 0.5)
    played, before = poses(blade, frames), state()
    back = arc_throw.throw(blade, (0, 0, 0), frame=frame, max_height=1)
    assert gap(poses(blade, frames), played) < 1e-3
    assert gap(place(blade, back.land_frame + 5), (0, 0, 0)) < 1e-3
    assert not is_stale(blade)
    arc_throw.clear(blade, frame)
    assert state() == before


def test_an_empty_is_its_own_surface_and_its_child_meshes_count(scene):
    blade, mark = knife(location=(0, 0, 1.5)), empty("Mark", (5, 0, 1.5))
    arc_throw.throw(blade, mark, **STUCK)
    assert gap(place(blade, 90, ENTRY[:3]), (5, 0, 1.5)) < 1e-3
    box("Plank", (0.2, 1, 1), parent=mark)
    assert_stuck(blade, mark, arc_throw.update(blade)[0])


def test_a_bone_is_hit_on_what_it_carries(scene):
    blade, dummy = knife(location=(0, 0, 1.5)), rig("Dummy", (4, 0, 1))
    shield = box("Shield", (0.2, 2, 2), parent=dummy, parent_type="BONE", parent_bone="free")
    assert_stuck(blade, shield, arc_throw.throw(blade, dummy.pose.bones["free"], **STUCK))


def test_a_volley_sticks_all_over_the_near_face(board):
    throws = arc_throw.volley(
        knife(location=(0, 0, 1.5)), board, copies=3, spread=0.4, stagger=5, **STUCK
    )
    for throw in throws:
        assert not throw.warnings
        assert_stuck(throw.object, board, throw)
        assert not is_stale(throw.object)


@pytest.mark.parametrize("held", [(0, 0, 0), (0.4, 0, 3), (1.5, 0.3, 1)])
def test_the_shared_axe_bites_with_its_edge(scene, held):
    bpy.ops.import_scene.gltf(filepath=asset("axe/axe_1handed.gltf"))
    axe, wall = bpy.context.selected_objects[0], box("Wall", (0.2, 4, 4), (7, 0, 1.5))
    axe.rotation_mode, axe.rotation_euler, axe.location = "XYZ", held, (0, 0, 1)
    throw = arc_throw.throw(axe, wall, preset="AXE", depth=DEPTH)
    assert not throw.warnings
    points = np.array([(*vertex.co, 1) for vertex in axe.data.vertices])
    played = poses(axe, np.linspace(throw.land_frame - 5, throw.land_frame, 41))
    inside = (played[:, 0] @ points.T > 6.9).any(axis=0)
    assert inside.any()
    assert points[inside, 0].max() < -0.42, "nothing but the edge ever enters the wall"
    butt, top = (played[-1] @ (0, 0, z, 1) for z in (-0.27, 0.8))
    assert butt[0] < top[0] - 0.3
    assert butt[2] < top[2] - 0.7
    side = np.cross((0, 0, 1), throw.velocity)
    assert np.abs(played[:, :3, 1] @ side).min() > 0.999 * np.linalg.norm(side)
    assert degrees_apart(pose(axe, 99), played[-1]) < 0.01


def test_a_hand_that_takes_it_during_the_quiver_gets_it_afterwards(board):
    blade, _ = thrown_thing("parent")
    grip = constrain(blade, "COPY_TRANSFORMS", empty("Hand", (3, 0, 1)))
    key(grip, "influence", {1: 0, 28: 1}, "CONSTANT")
    throw = arc_throw.throw(blade, board, **STUCK)
    assert throw.land_frame < 28 < throw.end_frame
    assert gap(place(blade, throw.end_frame + 1), (3, 0, 1)) < 1e-4
    assert not is_stale(blade)


def test_a_deforming_target_is_met_as_it_is_on_arrival(scene):
    blade, board = knife(location=(0, 0, 1.5)), box("Board", (0.2, 2, 2), (5, 0, 1.5))
    board.shape_key_add()
    swollen = board.shape_key_add()
    for point in swollen.data:
        point.co.x *= 5
    key(swollen, "value", {9: 0, 12: 1})
    arc_throw.throw(blade, board, **STUCK)
    assert place(blade, 90, ENTRY[:3])[0] == approx(4.5, abs=1e-3)


def test_it_quivers_with_no_spin_and_with_time_remapped(board):
    bpy.context.scene.render.frame_map_new = 200
    blade = knife(location=(0, 0, 1.5), rotation_euler=(0, 0, -math.pi / 2))
    throw = arc_throw.throw(blade, board, speed=30, depth=0, quiver=QUIVER, ending="STICK")
    assert_stuck(blade, board, throw, (0, 0.3, 0, 1))
    assert not is_stale(blade)
