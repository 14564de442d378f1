"""Editing a keyed throw: undo, Clear, messages and their remedies."""

import re

import bpy
import pytest

import arc_throw
from arc_throw.core.settings.declarations import SETTINGS
from arc_throw.ui.forms.text import wrapped
from arc_throw.ui.forms.wording import for_sidebar, remedy_label
from arc_throw.ui.live.session import session
from arc_throw.ui.sidebar import messages
from arc_throw.ui.viewport import timeline
from tests.support import building
from tests.ui.driving import calls_of, look, select, shown, step, wait

ops = bpy.ops.arc_throw


def keyed():
    return arc_throw.stored(bpy.data.objects["Ball"])[0]


def said():
    wait()
    return messages.current(bpy.context)


@pytest.fixture
def thrown(panel, ball):
    ops.throw(use_panel=True)
    bpy.ops.ed.undo_push()
    wait()
    return ball


@pytest.mark.parametrize("auto_update", [True, False])
def test_each_typed_value_is_an_undo_step_whether_it_is_keyed_or_not(thrown, auto_update):
    bpy.context.scene.arc_throw.auto_update = auto_update
    bpy.ops.ed.undo_push()
    for height in 0.5, 0.8, -1:
        shown().shown_max_height = height
        wait()
    for direction, height in ("undo", 0.8), ("undo", 0.5), ("redo", 0.8), ("redo", -1):
        step(direction)
        assert shown().shown_max_height == pytest.approx(height)
    assert keyed().settings.get("max_height") == (0.8 if auto_update else None)


def test_undo_gets_past_a_refused_value_that_the_scene_later_allowed(thrown, hoop):
    hoop.location.z = 2
    bpy.ops.ed.undo_push()
    wait()
    shown().shown_max_height = 0.5
    assert wait().refusal
    hoop.location.z = 1
    bpy.ops.ed.undo_push()
    assert wait().is_keyed
    for _ in range(3):
        step("undo")
    assert not shown().use_max_height


def test_clear_keeps_what_was_set_after_the_throw(thrown):
    shown().shown_max_height, shown().shown_turns = 2.5, 2
    before = wait().result
    ops.clear()
    assert wait().result.velocity == pytest.approx(before.velocity)
    assert (session.picked, session.preview.result.turns) == (None, 2)


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ({"shown_max_height": 0.1}, "Set Max Height to 2 m"),
        ({"shown_speed": 1}, "Set Speed to 9.037 m/s"),
        ({"shown_angle": 0.1}, "Set Angle to 18.4°"),
        ({"shown_land_frame": -4}, "Set Land Frame to 2"),
        ({"shown_depth": 5, "spin": "AIM"}, "Set Depth to 0.025 m"),
    ],
    ids=str,
)
def test_a_remedy_is_one_click(thrown, hoop, typed, label):
    hoop.location.z = 3
    for name, value in typed.items():
        setattr(shown(), name, value)
    (remedy,) = (message.remedy for message in said() if message.remedy)
    assert remedy_label(bpy.context.scene, remedy) == label
    ops.remedy(setting=remedy.setting)
    assert keyed().settings[remedy.setting] == pytest.approx(remedy.value)
    assert not [m for m in said() if m.is_refusal or (m.remedy and m.remedy[0] == remedy.setting)]


def test_messages_follow_new_names_and_units(thrown, hoop):
    wall = building.box("Wall", (0.2, 4, 9), (3, 0, 1.5))
    shown().shown_depth, shown().spin = 5, "AIM"
    assert '"Wall"' in str(said())
    wall.name, thrown.name = "Fence", "Dart"
    text = str(said())
    assert ('"Fence"' in text, '"Dart"' in text, "Wall" in text, "Ball" in text) == (1, 1, 0, 0)
    bpy.context.scene.unit_settings.system = "IMPERIAL"
    assert (" ft " in str(said()), " m " in str(said())) == (True, False)


def test_the_sidebar_does_not_speak_python():
    for setting in SETTINGS.values():
        assert not re.search(r"[a-z]_[a-z]|[A-Z]{3}", for_sidebar(setting.refusal))
    text = 'It sinks into "STOP (ease)"; use the ending SETTLE, or give Ease (ease=3).'
    plain = 'It sinks into "STOP (ease)"; use the ending Rest on Target, or give Ease.'
    assert for_sidebar(text) == plain


def test_a_fast_spin_is_told_by_what_will_be_seen(panel):
    panel.shown_turns = 40
    assert any("may seem to turn backward" in message.text for message in said())


def test_a_figure_stays_on_the_line_of_its_unit():
    assert wrapped("At 3 m/s, 2 turns in 0.5 s.", -1) == [
        "At",
        "3 m/s,",
        "2",
        "turns",
        "in",
        "0.5 s.",
    ]


def test_a_script_is_still_refused_in_pythons_words(ball, hoop):
    with pytest.raises(RuntimeError, match=r"Rest Up \(rest_up\) needs the ending SETTLE"):
        ops.throw(target="Hoop", rest_up="Z")


def test_the_timeline_has_the_release_the_contacts_and_the_arrival(ball):
    building.floor()
    made = arc_throw.throw(ball, (4, 0, 0.1), frame=3, bounces=2)
    moments = timeline.moments(wait())
    assert [moment.label for moment in moments] == ["Release", "", "", "Lands"]
    frames = [3, *(contact.frame for contact in made.contacts[:2]), made.land_frame]
    assert [moment.frame for moment in moments] == pytest.approx(frames)


def test_a_simulated_flight_is_drawn_up_to_its_hand_over(panel, ball):
    wall = building.box("Wall", (0.2, 4, 9), (3, 0, 1.5))
    select(wall)
    bpy.ops.rigidbody.object_add(type="ACTIVE")
    select(ball)
    panel.ending = "SIMULATE"
    preview = look()
    assert 2.4 < preview.sketch.lines[:, 0].max() < 2.9
    assert preview.ghost_poses(6, 0.1)[1][:, 0, 3].max() < 2.9


def test_clear_does_not_keep_the_defaults_of_a_drop(ball):
    building.floor()
    ops.drop()
    wait()
    ops.clear()
    wait()
    assert (shown().spin, shown().ending, shown().inherit) == ("NONE", "STOP", 0)


@pytest.fixture
def played_catch(ball):
    first, second = building.swinging_rig("Ann"), building.swinging_rig("Bob", (5, 0, 0))
    arc_throw.hold(ball, first.pose.bones["hand"], 1, snap=True)
    for rig, frame in (second, 30), (first, 80):
        arc_throw.throw(ball, rig.pose.bones["hand"], frame=frame, ending="STICK", grip="SAME")
    select(ball)
    wait()


def test_an_edit_that_a_later_throw_refuses_is_tried_once(played_catch):
    shown().ending = "STOP"
    wait()
    with calls_of(arc_throw.api.rethrow) as calls:
        assert said()[0].is_refusal
    assert not calls


def test_clear_lets_go_of_the_grip_along_with_the_hold(played_catch):
    ops.clear()
    assert not wait().refusal


def test_a_far_fetched_gravity_is_pointed_out(thrown):
    shown().shown_max_height, shown().shown_land_frame = 2, 13
    assert "gravity is 64 m/s²" in str(said())
