"""Scenes whose unit is not the metre."""

import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import ball, knife
from tests.support.playback import frames_of, gap, path


@pytest.mark.parametrize("throw", [arc_throw.throw, lambda *a, **k: arc_throw.volley(*a, **k)[0]])
def test_gravity_in_centimetres_is_pointed_out(scene, throw):
    scene.unit_settings.scale_length, scene.frame_end = 0.01, 400
    slow = throw(ball(), (800, 0, 0), max_height=200)
    assert slow.flight_time == approx(12.771, abs=1e-3)
    assert "gravity_scale=100" in slow.warnings[0]
    meant = throw(ball(location=(0, 9, 0)), (800, 9, 0), max_height=200, gravity_scale=100)
    assert (meant.flight_time, meant.warnings) == (approx(1.2771, abs=1e-4), [])


def test_no_word_where_gravity_is_as_meant(scene):
    scene.unit_settings.scale_length, scene.frame_end = 0.01, 400
    obj = ball()
    assert not arc_throw.solve(obj, (800, 0, 0), max_height=200, apex_time=0.6).warnings
    scene.gravity.z = -981
    assert not arc_throw.solve(obj, (800, 0, 0)).warnings
    scene.gravity.z, scene.unit_settings.system = -9.81, "NONE"
    assert not arc_throw.solve(obj, (800, 0, 0)).warnings


@pytest.mark.parametrize("preset", ["KNIFE", "BOTTLE", "SHUTTLECOCK"])
def test_a_preset_gives_the_same_throw_in_any_unit(scene, preset):
    small, large = knife(), knife(scale=(100, 100, 100), location=(0, 0, 0))
    in_metres = arc_throw.solve(small, (6, 0, 0), preset=preset)
    scene.unit_settings.scale_length = 0.01
    throw = arc_throw.throw(large, (600, 0, 0), preset=preset, gravity_scale=100)
    assert (throw.land_frame, throw.turns) == approx(
        (in_metres.land_frame, in_metres.turns), abs=1e-2
    )
    frames = frames_of(in_metres, 2)
    assert gap(path(large, frames) / 100, [in_metres.position(frame) for frame in frames]) < 1e-3
