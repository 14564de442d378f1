"""Auto Update, when the thrown object itself is moved and the move is not keyed."""

import bpy
import numpy as np
import pytest

import arc_throw
from arc_throw import api
from arc_throw.ui.live.session import session
from arc_throw.ui.sidebar import readout
from tests.support import building, playback
from tests.ui.driving import select, shown, step, wait


def go_to(frame):
    bpy.context.scene.frame_set(frame)
    wait()


def stuck(grip, hoop):
    prop = building.held_prop(grip)
    arc_throw.throw(prop, hoop, frame=16, ending="STICK")
    select(prop)
    go_to(60)
    return prop


def launch(obj):
    return arc_throw.stored(obj)[0].result.velocity


@pytest.mark.parametrize("grip", ["parent", "constraint"])
@pytest.mark.parametrize("channel", ["location", "rotation_euler"])
def test_a_key_set_after_the_landing_plays_there_and_leaves_the_grip(hoop, grip, channel):
    prop = stuck(grip, hoop)
    before = playback.poses(prop, [10, 16, 25])
    go_to(60)
    getattr(prop, channel).x += 1
    wait()
    seen = np.array(prop.matrix_world)
    for name in "location", "rotation_euler", "scale":
        prop.keyframe_insert(name)
    wait()
    assert not arc_throw.stored(prop)[0].is_stale()
    assert playback.pose(prop, 60) == pytest.approx(seen, abs=1e-4)
    assert playback.poses(prop, [10, 16, 25]) == pytest.approx(before, abs=1e-4)


def test_a_pose_on_channels_with_no_keys_is_never_taken_for_the_grip_unasked(hoop):
    prop = stuck("parent", hoop)
    before = launch(prop)
    prop.location.x += 1
    wait()
    assert "no key" in readout.mark_of(session.picked)[2]
    go_to(5)
    hoop.location.y, shown().shown_max_height = 1, 3
    wait()
    assert launch(prop) == before
    prop.location.x -= 1
    assert wait().is_keyed
    assert arc_throw.stored(prop)[0].settings["max_height"] == 3


def test_a_pose_set_before_the_release_is_the_new_grip(hoop):
    prop = stuck("parent", hoop)
    prop.location.x += 1
    go_to(60)
    go_to(5)
    prop.location.x += 1
    assert wait().is_keyed


def test_other_changes_are_followed_once_the_pose_is_dropped(ball, hoop):
    arc_throw.throw(ball, hoop)
    go_to(60)
    ball.location.z, hoop.location.y = 3, 2
    wait()
    assert ball.location.z == 3
    go_to(61)
    assert tuple(ball.location) == pytest.approx((6, 2, 1))


def test_strips_that_move_the_object_are_no_pose(ball, hoop):
    building.key(ball, "rotation_euler", {1: (0, 0, 0), 90: (0, 0, 3)})
    building.push_down(ball)
    arc_throw.throw(ball, hoop, frame=5)
    go_to(60)
    hoop.location.y = 2
    assert wait().is_keyed


@pytest.mark.parametrize("what", ["itself", "a duplicate", "a duplicate of a volley's copy"])
def test_a_move_before_the_release_is_one_undo_step(ball, hoop, what):
    def state():
        return {obj.name: launch(obj) for obj in api.thrown_in(bpy.context.scene)}

    if "volley" in what:
        select(arc_throw.volley(ball, hoop, copies=3)[0].object)
    else:
        arc_throw.throw(ball, hoop)
    wait()
    for _ in range(2):
        bpy.ops.ed.undo_push()
    before = state()
    if what != "itself":
        bpy.ops.object.duplicate()
    bpy.context.object.location.x += 1
    bpy.ops.ed.undo_push()
    wait()
    after = state()
    assert after[bpy.context.object.name] not in before.values()
    step("undo")
    assert state() == before
    step("redo")
    assert state() == after
    assert not bpy.ops.ed.redo.poll()
