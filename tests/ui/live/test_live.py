"""The previews, the list of throws and Auto Update, with the timer's work done by hand."""

import bpy
import numpy as np
import pytest

import arc_throw
from arc_throw.core.solve import solver
from arc_throw.ui.live import handlers
from arc_throw.ui.live.auto_update import auto_update
from arc_throw.ui.live.session import MOST_SHOWN, session
from arc_throw.ui.live.watcher import watcher
from arc_throw.ui.sidebar import readout
from tests.support import building, playback
from tests.ui.driving import calls_of, look, select, shown, wait

ops = bpy.ops.arc_throw


@pytest.fixture
def thrown(ball, hoop):
    arc_throw.throw(ball, hoop, max_height=2)
    wait()
    return ball


def marks():
    return [readout.mark_of(listed)[0] for listed in session.focus.throws]


def lands_on(obj, point):
    return playback.gap(playback.place(obj, 200), point) < 1e-4


def test_the_preview_is_the_flight_that_gets_keyed_and_changes_nothing(panel, ball):
    panel.shown_turns = 1.5
    before = playback.snapshot()
    preview = wait()
    assert playback.snapshot() == before
    ops.throw(use_panel=True)
    frames = np.arange(1, preview.flight.end_frame)
    assert playback.gap(preview.sketch.dots, playback.path(ball, frames)) < 1e-3
    assert (
        playback.degrees_apart(preview.flight.matrices(frames), playback.poses(ball, frames)) < 0.5
    )
    assert wait().is_keyed


def test_a_new_throw_follows_the_frame_the_object_and_the_target(panel, ball, hoop):
    look()
    bpy.context.scene.frame_set(7)
    assert look().result.release_frame == 7
    ball.location.y = 2
    assert look().result.position(0) == pytest.approx((0, 2, 1))
    hoop.location.y = 3
    assert look().result.position(99) == pytest.approx((6, 3, 1))


def test_an_impossible_throw_shows_its_reason(panel, hoop):
    hoop.location.z, panel.shown_max_height = 4, 1
    assert "at least 3 m" in look().refusal
    assert look().sketch.marks.tolist() == [[0, 0, 1], [6, 0, 4]]


def test_nothing_is_solved_while_nothing_that_matters_changes(hoop):
    rig, knife = building.swinging_rig(), building.knife()
    building.constrain(knife, "CHILD_OF", rig, "hand")
    arc_throw.throw(knife, hoop, frame=9, turns=1)
    select(knife)
    wait()
    with calls_of(solver.solve_flight) as calls:
        bpy.context.scene.frame_set(15)
        select(hoop)
        wait()
        assert not calls
        hoop.location.x += 1
        look()
        assert len(calls) == 1


def test_keys_follow_the_target_only_once_it_has_come_to_rest(thrown, hoop):
    hoop.location.y = 2
    assert look().result.position(99) == pytest.approx((6, 2, 1))
    assert marks() == ["Stale"]
    wait()
    assert marks() == [""]
    assert lands_on(thrown, (6, 2, 1))


def test_a_move_that_comes_with_a_new_frame_is_noticed(thrown, hoop):
    hoop.location.y = 2
    bpy.context.scene.frame_set(9)
    wait()
    assert lands_on(thrown, (6, 2, 1))


def test_keys_follow_gravity_and_the_frame_rate_though_nothing_is_selected(thrown):
    select()
    wait()
    bpy.context.scene.gravity.z, bpy.context.scene.render.fps = -4, 30
    wait()
    assert arc_throw.stored(thrown)[0].result.land_frame == pytest.approx(61)


def test_keys_follow_a_retimed_rig(hoop):
    rig, knife = building.swinging_rig(), building.knife()
    building.constrain(knife, "CHILD_OF", rig, "hand")
    arc_throw.throw(knife, hoop, frame=9)
    wait()
    for curve in building.curves(rig):
        curve.keyframe_points[1].co_ui.x += 2
    wait()
    assert playback.gap(playback.place(knife, 8.999), playback.place(knife, 9)) < 1e-3


def test_a_pose_that_is_not_keyed_yet_is_left_as_it_is(hoop):
    rig, knife = building.swinging_rig(), building.knife()
    building.constrain(knife, "CHILD_OF", rig, "hand")
    arc_throw.throw(knife, hoop, frame=9, turns=1)
    select(knife)
    wait()
    rig.pose.bones["arm"].rotation_euler.x, hoop.location.y = 2, 1
    assert wait().is_keyed
    assert rig.pose.bones["arm"].rotation_euler.x == 2


def test_a_throw_at_a_thrown_thing_follows_too(thrown, hoop):
    dart = building.box("Dart", location=(3, -4, 1))
    arc_throw.throw(dart, thrown, land_frame=15)
    wait()
    hoop.location.y = 2
    wait()
    assert playback.gap(playback.place(dart, 15), playback.place(thrown, 15)) < 1e-4


def test_without_auto_update_it_is_only_marked(thrown, hoop):
    bpy.context.scene.arc_throw.auto_update = False
    hoop.location.y, shown().shown_max_height = 2, 3
    wait()
    assert marks() == ["Stale"]
    assert lands_on(thrown, (6, 0, 1))
    ops.apply()
    assert arc_throw.stored(thrown)[0].settings["max_height"] == 3
    assert lands_on(thrown, (6, 2, 1))


def test_keys_edited_by_hand_are_left_alone(thrown, hoop):
    building.curves(thrown, "location")[2].keyframe_points[-1].co_ui.y += 1
    before = playback.snapshot()["Ball"]
    wait()
    hoop.location.y, shown().shown_max_height = 2, 3
    wait()
    assert marks() == ["Edited"]
    assert playback.snapshot()["Ball"] == before


def test_a_slid_throw_is_marked_and_edited_where_it_now_is(thrown):
    for curve in building.curves(thrown):
        for point in reversed(curve.keyframe_points):
            point.co_ui.x += 10
    wait()
    assert (marks(), shown().frame) == (["Slid"], 11)


def test_an_impossible_change_keeps_the_keys(thrown, hoop):
    hoop.location.z = 9
    assert "at least 8 m" in wait().refusal
    assert marks() == ["Fails"]
    assert lands_on(thrown, (6, 0, 1))


def test_the_list_picks_the_throw_that_the_fields_edit(thrown):
    ops.edit()
    bpy.context.scene.frame_set(50)
    shown().target = building.empty("Bin", (6, 5, 0))
    wait()
    ops.throw(use_panel=True)
    wait()
    state = bpy.context.window_manager.arc_throw
    assert (len(state.rows), state.row, shown().target.name) == (2, 1, "Bin")
    state.row = 0
    look()
    shown().shown_max_height, shown().shown_frame = 1, 4
    wait()
    assert [(s.target.name, s.settings) for s in arc_throw.stored(thrown)] == [
        ("Hoop", {"max_height": 1, "frame": 4}),
        ("Bin", {"frame": 50}),
    ]


def test_the_panel_stays_with_the_throw_while_its_target_is_selected(panel, ball, hoop):
    look()
    select(hoop)
    assert look().flight.release.name == "Ball"
    select(building.empty("Lamp"))
    assert (look(), session.focus.subject.name) == (None, "Lamp")


@pytest.mark.parametrize("how", ["operator", "script"])
def test_a_deleted_target_is_reported_and_can_be_replaced(thrown, hoop, panel, how):
    if how == "operator":
        select(hoop)
        bpy.ops.object.delete()
    else:
        bpy.data.objects.remove(hoop)
    select(thrown)
    assert "gone" in wait().refusal
    assert panel.target is None
    shown().target = building.empty("Bin", (0, 5, 0))
    wait()
    assert lands_on(thrown, (0, 5, 0))


def test_a_removed_object_leaves_no_preview(thrown):
    bpy.data.objects.remove(thrown)
    assert not session.is_sound()
    wait()
    assert (list(session.previews()), watcher.tracked) == ([], {})


def test_opening_a_file_marks_stale_throws_and_changes_nothing(thrown, hoop, tmp_path):
    hoop.location.y = 2
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    wait()
    assert marks() == ["Stale"]


def test_auto_update_keeps_what_can_be_redone(thrown, hoop):
    bpy.ops.ed.undo_push()
    hoop.location.y = 2
    bpy.ops.ed.undo_push()
    wait()
    bpy.ops.ed.undo()
    wait()
    assert auto_update.is_between_steps()
    bpy.ops.ed.redo()
    wait()
    assert not auto_update.is_between_steps()
    assert lands_on(bpy.data.objects["Ball"], (6, 2, 1))


def test_obstacles_are_named_and_cleared(panel, ball):
    building.box("Wall", (0.2, 4, 3), (3, 0, 1.5))
    assert [obstacle.name for obstacle in wait().obstacles] == ["Wall"]
    ops.throw(use_panel=True)
    assert wait().obstacles
    ops.clear_obstacles()
    assert not wait().obstacles
    assert 2.1 <= arc_throw.stored(ball)[0].settings["max_height"] < 2.2


def test_a_wall_that_moves_into_the_way_is_noticed(thrown):
    wall = building.box("Wall", (0.2, 4, 9), (3, 9, 1.5))
    assert not wait().obstacles
    wall.location.y = 0
    assert wait().obstacles
    wall.hide_set(True)
    assert not wait().obstacles


def test_bounces_follow_the_floor(ball, hoop):
    floor = building.floor()
    arc_throw.throw(ball, hoop, ending="BOUNCE")
    wait()
    floor.location.z = -1
    assert wait().is_keyed
    assert playback.place(ball, 5000)[2] == pytest.approx(-0.9, abs=0.01)


def test_bounces_follow_a_change_to_the_keys_of_a_lift(ball, hoop):
    lift = building.floor()
    building.key(lift, "location", {150: (0, 0, 0), 200: (0, 0, 1)})
    arc_throw.throw(ball, hoop, ending="BOUNCE", absorb=0.9)
    wait()
    building.key(lift, "location", {200: (0, 0, 2)})
    assert wait().is_keyed
    assert playback.place(ball, 250)[2] == pytest.approx(2.1, abs=0.01)


@pytest.mark.filterwarnings("ignore:.*match is poor")
def test_find_release_frame_moves_the_throw(hoop):
    rig, knife = building.swinging_rig(), building.knife()
    building.constrain(knife, "CHILD_OF", rig, "hand")
    best = arc_throw.find_release_frame(knife, hoop, frame=3, within=None, step=0.25)
    arc_throw.throw(knife, hoop, frame=3)
    select(knife)
    ops.find_release_frame()
    assert [stored.frame for stored in arc_throw.stored(knife)] == [best] != [3]


def test_a_crowd_costs_no_more_than_the_cap(panel, ball):
    select(*(building.empty(location=(0, index, 0)) for index in range(600)), ball)
    with calls_of(solver.solve_flight) as calls:
        look()
    assert len(calls) == len(list(session.previews())) == MOST_SHOWN


def test_a_crowd_is_finished_in_steps_however_long_each_takes_to_start(panel, ball):
    select(*(building.box(location=(0, index, 0)) for index in range(600)), ball)
    assert any(handlers.refresh(bpy.context, budget=1e-3) for _ in range(20 * MOST_SHOWN))
    assert len(list(session.previews())) == MOST_SHOWN


def test_damaged_throws_are_reported_and_can_be_forgotten(thrown):
    thrown["_arc_throws"]["throws"] = "{"
    thrown.update_tag()
    wait()
    assert "damaged" in session.focus.problem
    ops.forget()
    wait()
    assert not session.focus.problem
