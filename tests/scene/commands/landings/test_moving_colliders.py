"""Balls on bats, lifts and trucks, measured from playback."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import ball, box, curves, empty, floor, key, swinging_rig
from tests.support.editing import reload
from tests.support.playback import frames_of, gap, key_counts, path, place, pose, poses

pytestmark = pytest.mark.usefixtures("scene")


def least_gap(obj, boxes, frames, radius=0.1):
    """Return how near the ball's surface comes to boxes, which is negative inside one."""
    gaps = []
    for frame in frames:
        centre = [*place(obj, frame), 1]
        for solid in boxes:
            corners = np.array(solid.bound_box)
            own = np.linalg.solve(solid.matrix_world, centre)[:3]
            gaps.append(gap(own, np.clip(own, corners.min(axis=0), corners.max(axis=0))))
    return min(gaps) - radius


def truck(moves, interpolation=None):
    """A bed with four sides, which are objects of their own."""
    bed = box("Bed", (4, 2, 0.2), offset=(0, 0, -0.1))
    sides = [
        box("Side", (0.1 if x else 4, 0.1 if y else 2, 1), (x, y, 0.5), parent=bed)
        for x, y in ((2, 0), (-2, 0), (0, 1), (0, -1))
    ]
    key(bed, "location", moves, interpolation)
    return bed, sides


def test_a_swung_bat_strikes_with_the_speed_of_its_surface():
    bat = box("Bat", (0.06, 1, 0.2), (5, -0.8, 1), offset=(0, 0.5, 0))
    key(bat, "rotation_euler", {10: (0, 0, -1.6), 16: (0, 0, 1.6)}, "LINEAR")
    obj, spot = ball(location=(0, 0, 1)), empty("Spot", (0, 0.8, 0), parent=bat)
    throw = arc_throw.throw(obj, spot, land_frame=13, ending="BOUNCE", bounciness=0.5, friction=0)
    before, hit, after = path(obj, [12.9, 13, 13.1])
    surface = -3.2 / 6 * 24 * 0.8
    assert gap(hit, (4.87, 0, 1)) < 1e-3
    assert (after - hit)[0] * 240 == approx(
        surface - 0.5 * ((hit - before)[0] * 240 - surface), 0.01
    )
    assert least_gap(obj, [bat], np.arange(11, 17, 0.05)) > -1e-3
    assert [note.kind for note in throw.notes] == ["cut_short"]


@pytest.mark.parametrize("thickness", [0.02, 0.5])
@pytest.mark.parametrize("arc", [{"land_frame": 13.4}, {"speed": 11}])
def test_a_bat_that_is_the_target_hits_it_back(thickness, arc):
    bat, obj = box("Bat", (thickness, 0.8, 0.8)), ball(location=(0, 0, 1))
    key(bat, "location", {1: (8, 0, 1), 25: (2, 0, 1)}, "LINEAR")
    floor()
    throw = arc_throw.throw(obj, bat, ending="BOUNCE", friction=0, rolling_resistance=3, **arc)
    before, hit, after = path(obj, throw.land_frame + np.array([-0.5, 0, 0.5]))[:, 0]
    assert (after - hit) * 48 == approx(-6 - 0.6 * ((hit - before) * 48 + 6), abs=0.01)
    assert least_gap(obj, [bat], frames_of(throw, 0.2, 30)) > -1e-3
    assert abs(least_gap(obj, [bat], [throw.land_frame])) < 1e-3


def test_a_paddle_on_a_bone_is_followed():
    paddle = box("Paddle", (1, 1, 0.05), parent=swinging_rig(), parent_type="BONE")
    paddle.parent_bone = "hand"
    obj = ball(location=(0, 3, 3))
    throw = arc_throw.throw(obj, paddle, land_frame=9.3, ending="BOUNCE", bounciness=0.2)
    assert least_gap(obj, [paddle], np.arange(9.3, min(throw.end_frame, 25), 0.1)) > -1e-3


@pytest.mark.parametrize("whole_frames", [False, True])
def test_it_rides_a_truck_until_that_stops(whole_frames):
    bed, sides = truck({1: (0, 0, 1), 130: (8, 0, 1)})
    key(bed, "rotation_euler", {70: (0, 0, 0), 130: (0, 0, 0.3)})
    obj = ball(location=(0, 0, 2.5))
    settings = {"bounciness": 0.4, "rolling_resistance": 0.3, "whole_frames": whole_frames}
    throw = arc_throw.throw(obj, bed, max_height=0.3, ending="BOUNCE", **settings)
    assert throw.end_frame == approx(130, abs=1)
    assert least_gap(obj, [bed, *sides], np.arange(10, 131, 0.7)) > -1e-3
    aboard = np.linalg.inv(poses(bed, [90, 110.3, 140])) @ poses(obj, [90, 110.3, 140])
    assert gap(aboard[:, :3, 3], aboard[0, :3, 3]) < 2e-3
    assert aboard[:, :3, :3] == approx(aboard[[0] * 3, :3, :3], abs=0.02)
    assert aboard[:, 2, 3] == approx(0.1, abs=1e-3)
    assert max(key_counts(obj, "location")) < 30
    assert [note.kind for note in throw.notes] == ["not_snapped"] * whole_frames


def test_it_rides_to_the_end_of_the_scene():
    bpy.context.scene.frame_end = 100
    bed, _ = truck({1: (0, 0, 1), 241: (120, 0, 1)}, "LINEAR")
    obj = ball(location=(0, 0, 2.5))
    throw = arc_throw.throw(obj, bed, max_height=0.3, ending="BOUNCE", bounciness=0.3)
    assert throw.end_frame == 100
    assert place(obj, 100) - place(obj, 76) == approx((12, 0, 0), abs=2e-3)
    assert not throw.warnings


def test_another_way_between_the_same_ends_is_stale(tmp_path):
    lift, obj = box("Lift", (2, 2, 0.2), offset=(0, 0, -0.1)), ball(location=(0, 0, 0.5))
    key(lift, "location", {30: (0, 0, 0), 50: (0, 0, 1), 70: (0, 0, 0.5)})
    arc_throw.throw(obj, (0, 0, 0), max_height=0, ending="BOUNCE", bounciness=0.3)
    reload(tmp_path)
    lift, obj = bpy.data.objects["Lift"], bpy.data.objects["Ball"]
    assert not arc_throw.stored(obj)[0].is_stale()
    curves(lift)[2].keyframe_points[1].co.y = 0.8
    curves(lift)[2].update()
    assert arc_throw.stored(obj)[0].is_stale()
    arc_throw.update(obj)
    assert place(obj, 50)[2] == approx(0.9, abs=1e-3)
    arc_throw.clear(obj)
    assert pose(obj, 50)[2, 3] == approx(0.5)


def test_a_trick_shot_off_a_moving_floor_is_refused():
    key(floor("Lift"), "location", {1: (0, 0, 0), 200: (0, 0, 4)}, "LINEAR")
    with pytest.raises(arc_throw.ThrowError, match='"Lift", which moves'):
        arc_throw.throw(ball(location=(0, 0, 1)), (3, 0, 0.3), bounces=1)
