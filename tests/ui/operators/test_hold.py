import bpy
import pytest

import arc_throw
from arc_throw.ui.live.session import session
from tests.support import building
from tests.support.playback import gap, place, snapshot
from tests.ui.driving import select, step, wait


def test_hold_throw_catch_and_throw_again(ball, panel):
    rig, catcher = building.swinging_rig(), building.swinging_rig("Catcher", (4, 0, 0))
    select(ball)
    scene, before = bpy.context.scene, snapshot()
    bpy.ops.arc_throw.hold(holder="Rig", holder_bone="hand", snap=True)
    scene.frame_set(10)
    panel.target, panel.target_bone, panel.ending = catcher, "hand", "STICK"
    assert gap(wait().flight.release.matrix[:3, 3], place(rig.pose.bones["hand"], 10)) < 1e-4
    bpy.ops.arc_throw.throw(use_panel=True)
    wait()
    scene.frame_set(60)
    bpy.ops.arc_throw.edit()
    panel.target, panel.target_bone = rig, "hand"
    wait()
    bpy.ops.arc_throw.throw(use_panel=True)
    wait()
    assert [listed.is_stale for listed in session.focus.throws] == [False, False]
    for holder, frame in (rig, 5), (catcher, 55), (rig, 110):
        assert gap(place(ball, frame), place(holder.pose.bones["hand"], frame)) < 1e-4
    scene.frame_set(1)
    bpy.ops.arc_throw.clear()
    assert snapshot() == before


def test_hold_and_bake_are_undone_and_redone(ball):
    bpy.ops.ed.undo_push()
    bpy.ops.arc_throw.hold("EXEC_DEFAULT", True, holder="Hoop", frame=5, snap=True)
    bpy.ops.arc_throw.bake("EXEC_DEFAULT", True)
    assert gap(place(bpy.data.objects["Ball Baked"], 9), (6, 0, 1)) < 1e-4
    step("undo")
    step("undo")
    assert (len(bpy.data.objects), arc_throw.holds(bpy.data.objects["Ball"])) == (2, [])
    step("redo")
    assert gap(place(bpy.data.objects["Ball"], 9), (6, 0, 1)) < 1e-4
    bpy.ops.arc_throw.clear_hold(frame=5)
    assert not bpy.data.objects["Ball"].constraints


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "Pick the object or the bone"),
        ({"holder": "Hop"}, 'did you mean "Hoop"'),
        ({"holder": "Hoop", "holder_bone": "hand"}, "not an armature"),
    ],
)
def test_a_missing_holder_is_reported(ball, given, words):
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.arc_throw.hold(**given)
