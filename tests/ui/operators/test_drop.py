"""Letting go from the panel."""

import bpy
import pytest

import arc_throw
from arc_throw.ui.live.session import session
from tests.support import building, playback
from tests.ui.driving import look, select, shown, wait

ops = bpy.ops.arc_throw


@pytest.fixture
def ground(ball):
    made = building.floor()
    select(ball)
    return made


def test_drop_ignores_what_the_panel_has_for_aiming(ball, ground, panel):
    panel.shown_max_height, panel.ending, panel.bounciness = 2, "SETTLE", 0.25
    ops.drop(use_panel=True)
    (stored,) = arc_throw.stored(ball)
    drop = {"inherit": 1, "spin": "INHERIT", "ending": "BOUNCE"}
    assert stored.settings == drop | {"bounciness": 0.25, "frame": 1}
    assert wait().is_keyed
    ops.add_markers()
    assert bpy.context.scene.timeline_markers


def test_a_drop_follows_its_fields_and_the_floor(ball, ground, hoop):
    ops.drop()
    select(hoop, ball)
    wait()
    shown().inherit, shown().spin = 0, "NONE"
    wait()
    assert arc_throw.stored(ball)[0].is_let_go
    ground.location.z = -1
    bpy.context.view_layer.update()
    wait()
    assert playback.place(ball, 200) == pytest.approx((0, 0, -0.9), abs=1e-3)
    shown().inherit = 1
    shown().target = hoop
    wait()
    assert arc_throw.stored(ball)[0].target == hoop


def test_a_velocity_is_previewed_and_thrown_in_place_of_the_target(ball, ground, panel):
    panel.shown_max_height = 2
    panel.use_velocity, panel.velocity = True, (2, 0, 3)
    previewed = look().result
    assert previewed.velocity == (2, 0, 3)
    ops.throw(use_panel=True)
    assert arc_throw.stored(ball)[0].result.land_frame == previewed.land_frame


def test_deleting_a_target_does_not_drop_the_object(ball, ground, hoop):
    ops.throw(target="Hoop", spin="INHERIT")
    wait()
    bpy.data.objects.remove(hoop)
    wait()
    assert "gone" in session.preview.refusal


def test_drop_stays_with_a_velocity_and_adds_the_speed_that_it_had(ball, ground, panel):
    for frame in 1, 25:
        ball.location.x = frame / 4
        ball.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(13)
    look()
    assert not session.offers_drop(bpy.context)
    panel.use_velocity, panel.velocity = True, (0, 2, 1)
    look()
    assert session.offers_drop(bpy.context)
    ops.drop(use_panel=True)
    result = arc_throw.stored(ball)[0].result
    assert result.velocity_before[0] > 6
    assert result.velocity == pytest.approx((result.velocity_before[0], 2, 1))
    assert result.end_frame > result.land_frame
    look()
    assert not session.offers_drop(bpy.context)
