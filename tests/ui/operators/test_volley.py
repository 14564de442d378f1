"""The volley operator, and how the panel and Auto Update treat a volley."""

import bpy
import numpy as np
import pytest

import arc_throw
from arc_throw import api
from arc_throw.core.settings.declarations import VOLLEY_SETTINGS
from arc_throw.core.settings.presets import PRESETS
from arc_throw.ui.forms import conversion
from arc_throw.ui.live.session import MOST_SHOWN, session
from arc_throw.ui.live.watcher import watcher
from arc_throw.ui.sidebar import messages
from tests.support import building, playback
from tests.support.crowds import instances_on, wall
from tests.ui.driving import calls_of, look, select, shown, wait

ops = bpy.ops.arc_throw
VARIED = {"spread": 2, "stagger": 6, "variation": 0.25, "seed": 3, "max_height": 2}


@pytest.fixture
def balls(hoop):
    made = [building.ball(location=(0, y, 1)) for y in range(4)]
    select(*made)
    return made


def velocities(objects):
    return np.array([arc_throw.stored(obj)[0].result.velocity for obj in objects])


def ends(objects):
    return np.array([playback.place(obj, 200) for obj in objects])


def copies():
    return list(bpy.data.collections[0].objects)


def test_has_the_settings_of_a_throw_and_of_a_volley(addon):
    properties = ops.volley.get_rna_type().properties
    assert set(ops.throw.get_rna_type().properties.keys()) - set(properties.keys()) == {
        "use_selected"
    }
    for name, setting in VOLLEY_SETTINGS.items():
        assert properties[name].description == setting.description
        assert setting.default is None or properties[name].default == setting.default


def test_throws_the_selection_as_python_does_but_for_the_target_and_children(balls, hoop):
    expected = [throw.velocity for throw in arc_throw.volley(balls, hoop, **VARIED)]
    arc_throw.clear(balls)
    child = building.empty("Child", (0, 0, 1))
    child.parent = balls[0]
    select(child, *balls[::-1], hoop)
    assert ops.volley(target="Hoop", **VARIED) == {"FINISHED"}
    assert velocities(balls) == pytest.approx(np.array(expected))
    assert set(api.thrown_in(bpy.context.scene)) == set(balls)


def test_takes_a_collection_and_the_settings_from_the_panel(balls, hoop):
    options = bpy.context.scene.arc_throw
    options.volley.collection = bpy.data.collections.new("Pair")
    for ball in balls[:2]:
        options.volley.collection.objects.link(ball)
    options.settings.target, options.settings.shown_max_height, options.volley.spread = hoop, 3, 1
    ops.volley(use_panel=True, seed=5)
    assert set(api.thrown_in(bpy.context.scene)) == set(balls[:2])
    (stored,) = arc_throw.stored(balls[0])
    assert (stored.volley["spread"], stored.volley["seed"]) == (1, 5)
    assert stored.settings["max_height"] == 3


@pytest.mark.parametrize(("given", "is_scattered"), [({}, True), ({"scatter": False}, False)])
def test_copies_scatter_over_a_mesh_and_clear_deletes_them(ball, given, is_scattered):
    bpy.ops.mesh.primitive_plane_add(size=4, location=(8, 0, 0))
    select(bpy.context.object, ball)
    ops.volley(copies=8, **given)
    offsets = np.abs(ends(copies()) - (8, 0, 0))
    assert len(offsets) == 8
    assert (offsets < (2, 2, 1e-3)).all()
    assert (offsets.max() > 0.5) == is_scattered
    select(copies()[0])
    wait()
    ops.clear()
    wait()
    assert len(bpy.data.objects) == 3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "There is no target"),
        ({"target": "Hoop", "collection": "Nope"}, 'no collection "Nope"'),
        ({"target": "Hoop", "copies": 0}, "Copies must be at least 1"),
        ({"target": "Hoop", "speed": 1}, "4 of 4 cannot be thrown"),
    ],
)
def test_a_refusal_changes_nothing(balls, given, message):
    before = playback.snapshot()
    with pytest.raises(RuntimeError, match=message):
        ops.volley(**given)
    assert playback.snapshot() == before


def test_it_is_one_undo_step(balls):
    bpy.ops.ed.undo_push(message="Start")
    ops.volley("EXEC_DEFAULT", True, target="Hoop", copies=3)
    assert len(api.thrown_in(bpy.context.scene)) == 3
    bpy.ops.ed.undo()
    assert len(bpy.data.objects) == 5


def test_update_and_clear_take_the_whole_volley(balls, hoop):
    ops.volley(target="Hoop", **VARIED)
    before = ends(balls)
    select(balls[0])
    hoop.location.y += 2
    ops.update()
    assert ends(balls) - before == pytest.approx(np.tile((0, 2, 0), (4, 1)), abs=1e-3)
    ops.clear()
    assert not api.thrown_in(bpy.context.scene)


def test_a_keyed_volley_is_edited_from_any_member(balls):
    ops.volley(target="Hoop", **VARIED)
    before = velocities(balls)
    assert wait().is_keyed
    assert look().result.velocity == pytest.approx(before[-1], abs=1e-4)
    assert [preview.is_keyed for preview in session.focus.volley_preview.previews] == [True] * 4
    shown().shown_max_height, session.volley_form(bpy.context).shown_spread = 5, 0.5
    assert not look().is_keyed
    previewed = np.array(
        [preview.result.velocity for preview in session.focus.volley_preview.previews]
    )
    assert wait().is_keyed
    assert velocities(balls) == pytest.approx(previewed, abs=1e-4)
    whole = arc_throw.stored(balls[0])[0].whole_volley().settings
    assert whole == VARIED | {"max_height": 5, "spread": 0.5, "frame": 1}
    assert bpy.context.scene.arc_throw.volley.spread == 0.5


def test_a_member_edited_by_hand_is_overwritten_only_when_asked(balls):
    ops.volley(target="Hoop", **VARIED)
    building.curves(balls[0])[2].keyframe_points[1].co.y += 1
    wait()
    shown().shown_max_height = 5
    assert "edited by hand" in wait().refusal
    ops.apply()
    assert not arc_throw.stored(balls[0])[0].edited


def test_copies_become_instances_and_follow_their_model(panel, ball):
    bpy.context.scene.arc_throw.volley.copies = 50
    bpy.context.scene.arc_throw.mode = "VOLLEY"
    look()
    assert len({preview.result.velocity for preview in session.focus.volley_preview.previews}) == 16
    assert session.ghosted
    ops.volley(use_panel=True)
    wait()
    session.volley_form(bpy.context).instances = True
    look()
    assert session.ghosted
    assert wait().is_keyed
    assert sorted(bpy.data.objects.keys()) == ["Ball", "Ball Instances", "Hoop"]
    assert session.focus.subject.name == "Ball Instances"
    form = session.volley_form(bpy.context)
    form.copies, form.instances = 5000, False
    assert not wait().is_keyed
    assert len(bpy.data.objects) == 3
    form.copies, form.instances = 50, True
    ball.location.y = 3
    wait()
    assert instances_on(1)[0][2][:3, 3] == pytest.approx((0, 3, 1), abs=1e-5)
    bpy.ops.ed.undo_push()
    ops.clear("EXEC_DEFAULT", True, object="Ball Instances")
    assert not instances_on(9)
    bpy.ops.ed.undo()
    assert len(instances_on(9)) == 50


def test_a_burst_from_the_cursor_is_edited_too(addon):
    building.floor()
    select(*(bricks := wall(2, 1)))
    bpy.context.scene.cursor.location = (0, 1, -1)
    ops.burst(use_panel=True)
    assert wait().is_keyed
    slow = velocities(bricks)
    assert (slow[:, 1] < 0).all()
    shown().shown_speed = 10
    assert wait().is_keyed
    assert velocities(bricks) == pytest.approx(2 * slow, rel=0.2, abs=0.5)
    shown().spin, shown().bounciness = "NONE", 0.6  # the defaults of a throw, but not of a burst
    assert wait().is_keyed
    assert (shown().spin, shown().bounciness) == ("NONE", pytest.approx(0.6))
    assert arc_throw.stored(bricks[0])[0].whole_volley().settings["spin"] == "NONE"


def test_a_burst_is_previewed_with_the_values_shown_and_leaves_the_next_throw_alone(addon):
    building.floor()
    select(*(bricks := wall(2, 1)))
    options, bpy.context.scene.cursor.location = bpy.context.scene.arc_throw, (0, 1, -1)
    options.mode = "BURST"
    form = session.volley_form(bpy.context)
    assert (shown().speed, form.stagger, form.variation) == pytest.approx((5, 0, 0.3))
    look()
    previewed = np.array(
        [preview.result.speed for preview in session.focus.volley_preview.previews]
    )
    shown().shown_speed, shown().use_speed = 9, False
    assert shown().shown_speed == 5
    ops.burst(use_panel=True)
    assert np.linalg.norm(velocities(bricks), axis=1) == pytest.approx(previewed, rel=0.05)
    assert options.mode == "SINGLE"
    look()
    ops.clear()
    assert options.mode == "BURST"
    assert conversion.read(options.burst).place is None
    assert not conversion.read(options.settings).given


@pytest.mark.parametrize("preset", PRESETS)
def test_a_burst_takes_every_preset(addon, preset):
    select(*wall(2, 1))
    bpy.context.scene.arc_throw.mode = "BURST"
    shown().shown_preset = preset
    look()
    assert session.preview.flight is not None


def test_a_script_gets_no_stagger_from_an_untouched_panel(addon):
    select(*(bricks := wall(2, 1)))
    ops.volley(use_panel=True, target_location=(5, 0, 0))
    throws = [arc_throw.stored(brick)[0].result for brick in bricks]
    assert [throw.release_frame for throw in throws] == [1, 1]
    assert [throw.position(200) for throw in throws] == [pytest.approx((5, 0, 0), abs=1e-3)] * 2


def test_a_volley_of_one_says_how_to_get_more(panel, ball):
    def is_said():
        look()
        return any("tick Copies" in message.text for message in messages.current(bpy.context))

    assert not is_said()
    bpy.context.scene.arc_throw.mode = "VOLLEY"
    assert is_said()
    select(building.ball("Other", location=(0, 1, 1)), ball)
    assert not is_said()


@pytest.mark.parametrize("use_copies", [False, True])
def test_ghosts_are_on_the_flight_of_the_object_whose_shape_they_have(balls, hoop, use_copies):
    options = bpy.context.scene.arc_throw
    options.settings.target, options.mode, options.volley.use_copies = hoop, "VOLLEY", use_copies
    look()
    assert session.ghosted.sketch.marks[0] == pytest.approx(balls[-1].location[:])


def test_auto_update_makes_one_call_and_reads_only_a_few(ball, hoop):
    count = 3 * MOST_SHOWN
    ops.volley(target="Hoop", copies=count, **VARIED)
    select(hoop)
    bpy.context.scene.arc_throw.show_preview = False
    wait()
    before = ends(copies()[::30])
    hoop.location.y += 2
    with calls_of(api.update) as updates:
        wait()
    assert len(updates) == 1
    assert (ends(copies()[::30]) - before)[:, 1] == pytest.approx(2, abs=1e-3)
    assert len([tracked for tracked in watcher.tracked.values() if tracked.is_read]) < 10


def test_auto_update_follows_a_member_that_is_moved(balls):
    ops.volley(target="Hoop", **VARIED)
    wait()
    balls[1].location.x = -3
    wait()
    assert playback.place(balls[1], 0) == pytest.approx((-3, 1, 1))
    assert all(preview.is_keyed for _tracked, preview in session.previews())


def test_auto_update_follows_one_of_many_targets(balls):
    targets = [building.empty("Spot", (6, y, 0)) for y in range(4)]
    arc_throw.volley(balls, targets)
    select(balls[0])
    wait()
    targets[2].location.x = 9
    wait()
    assert ends(balls)[:, 0] == pytest.approx([6, 6, 9, 6], abs=1e-3)
