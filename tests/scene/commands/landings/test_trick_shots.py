"""Throws that reach their target after bounces, measured from playback."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.signal import find_peaks

import arc_throw
from tests.support.building import ball, empty, floor, key
from tests.support.playback import frames_of, gap, path, snapshot

pytestmark = pytest.mark.usefixtures("scene")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"angle": -0.6},
        {"apex_time": 0.3, "turns": -2},
        {"max_height": 0.5, "whole_frames": True},
        {"max_height": 0.5, "preset": "TABLE_TENNIS_BALL", "wind": (0, 1, 0)},
    ],
)
def test_two_bounces_then_the_cup(settings):
    obj, cup = ball(radius=0.02, location=(0, 0, 1.26)), (2, 0.3, 0.86)
    floor(location=(0, 0, 0.76))
    throw = arc_throw.throw(obj, cup, bounces=2, bounciness=0.85, **settings)
    played = path(obj, frames_of(throw, 0.1))
    assert gap(played[-1], cup) < 1e-3
    assert len(find_peaks(-played[:, 2])[0]) == 2
    assert played[:, 2].min() > 0.78 - 1e-3


@pytest.mark.parametrize("whole_frames", [False, True])
def test_bouncing_into_a_moving_hand(whole_frames):
    obj, hand = ball(location=(0, 0, 1.5)), empty("Hand")
    key(hand, "location", {1: (5, 0, 0.6), 97: (3, 3, 0.9)}, "LINEAR")
    floor()
    throw = arc_throw.throw(
        obj, hand, bounces=1, max_height=1, ending="STICK", whole_frames=whole_frames
    )
    frames = [throw.land_frame, throw.land_frame + 9]
    assert gap(path(obj, frames[:1]), path(hand, frames[:1])) < 1e-3


@pytest.mark.parametrize(
    "settings", [{}, {"max_height": 1, "turns": 2}, {"max_height": 1, "preset": "BASKETBALL"}]
)
def test_settle(settings):
    obj = ball(location=(0, 0, 4))
    floor(location=(0, 0, 3))
    before = snapshot()
    throw = arc_throw.throw(obj, (6, -2, 3), ending="SETTLE", **settings)
    assert throw.land_frame == throw.end_frame
    assert gap(path(obj, [throw.end_frame - 0.5, throw.end_frame + 9]), (6, -2, 3.1)) < 1e-3
    bpy.context.scene.frame_set(1)
    arc_throw.clear(obj)
    assert snapshot() == before


@pytest.mark.parametrize("settings", [{"bounces": 2}, {"ending": "SETTLE"}])
def test_a_ground_plane_that_reaches_the_horizon(settings):
    obj = ball(radius=0.02, location=(0, 0, 1))
    floor(size=20_000)
    throw = arc_throw.throw(obj, (4, 0, 0.02), max_height=1, **settings)
    assert gap(path(obj, [throw.land_frame]), (4, 0, 0.02)) < 1e-3


@pytest.mark.parametrize("shot", [{"bounces": 2}, {"ending": "SETTLE"}])
def test_a_volley_varies_the_time_when_no_arc_is_given(shot):
    floor()
    obj = ball(location=(0, 0, 1))
    plain = arc_throw.solve(obj, (6, 0, 0.1), **shot).flight_time
    throws = arc_throw.volley(obj, (6, 0, 0.1), copies=6, variation=0.2, **shot)
    shares = np.array([throw.flight_time for throw in throws]) / plain
    assert np.ptp(shares) > 0.05
    assert shares == approx(1, abs=0.2)
    for throw in throws:
        assert gap(path(throw.object, [throw.land_frame]), (6, 0, 0.1)) < 1e-3
