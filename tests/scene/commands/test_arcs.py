"""Each row of the arc table, measured from playback."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import add_rigid_body, box, curves, empty, key
from tests.support.playback import (
    G,
    frames_of,
    gap,
    key_counts,
    parabola_error,
    path,
    place,
    snapshot,
)

TARGET = (8, 0, 0)


@pytest.fixture
def ball(scene):
    return box("Ball")


def launch_velocity(obj, frame=1, gravity=G):
    return (place(obj, frame + 4) - place(obj, frame)) * 6 + [0, 0, gravity / 12]


def test_standard_throw(ball):
    throw = arc_throw.throw(ball, empty("Target", TARGET), max_height=2)
    frames = frames_of(throw, 0.1)
    t = (frames - 1) / 24
    speed = math.sqrt(2 * G * 2)
    assert gap(path(ball, frames), np.c_[speed * t, 0 * t, speed * t - G * t**2 / 2]) < 1e-4
    assert throw.velocity == approx((6.2642, 0, 6.2642), abs=1e-4)
    assert throw.impact_velocity == approx((6.2642, 0, -6.2642), abs=1e-4)
    assert throw.apex == approx((4, 0, 2))
    assert (throw.apex_frame - 1) / 24 == approx(0.63855, abs=1e-5)
    assert throw.land_frame == throw.end_frame == approx(31.65, abs=0.005)
    assert gap([throw.position(frame) for frame in frames], path(ball, frames)) < 1e-4
    assert key_counts(ball, "") == [2, 2, 3]
    assert place(ball, 200) == approx(TARGET, abs=1e-5)
    assert not throw.warnings
    assert repr(throw).startswith("Throw: 8.86 m/s at 45.0°, frame 1 to 31.65")


def test_no_stutter_at_the_top(ball):
    arc_throw.throw(ball, TARGET, max_height=2)
    assert np.diff(path(ball, range(1, 32))[:, 2], 2) == approx(-0.017031, abs=2e-5)


@pytest.mark.parametrize(("fps", "base", "frames"), [(60, 1, 76.63), (30, 1.001, 38.27)])
def test_frame_rate_and_update_after_a_change(scene, ball, fps, base, frames):
    arc_throw.throw(ball, TARGET, max_height=2)
    scene.render.fps, scene.render.fps_base = fps, base
    assert arc_throw.stored(ball)[0].is_stale()
    (throw,) = arc_throw.update(ball)
    assert throw.land_frame - 1 == approx(frames, abs=0.01)
    assert parabola_error(ball, throw, fps=fps / base) < 1e-4
    assert not arc_throw.stored(ball)[0].is_stale()


def test_late_in_the_shot(ball):
    throw = arc_throw.throw(ball, TARGET, max_height=2, frame=600)
    assert throw.land_frame == approx(630.65, abs=0.005)
    assert "outside the scene's range" in throw.warnings[0]
    assert place(ball, 1) == approx((0, 0, 0))
    assert parabola_error(ball, throw) < 1e-4


@pytest.mark.parametrize(
    ("target", "settings", "apex_time", "seconds"),
    [
        ((8, 0, 3), {"max_height": 3}, 0.78206, 0.78206),
        ((8, 0, 3), {"max_height": 4}, 0.90305, 1.35457),
        ((8, 0, 3), {"max_height": 1, "height_from": "HIGHEST"}, 0.90305, 1.35457),
        ((8, 0, 3), {"apex_time": 0.90305}, 0.90305, 1.35457),
        ((8, 0, -2), {"max_height": 0}, 0, 0.63855),
        ((8, 0, -2), {"apex_time": 0}, 0, 0.63855),
        ((0, 0, 0), {"max_height": 2}, 0.63855, 1.27710),
        ((8, 0, -5), {"land_frame": 7}, 0, 0.25),
        (TARGET, {}, 0.63855, 1.27710),
        (TARGET, {"angle": math.pi / 4}, 0.63855, 1.27710),
        ((0, 0, -2), {}, 0, 0.63855),
        ((0, 0, 2), {}, 0.63855, 0.63855),
    ],
)
def test_timing(ball, target, settings, apex_time, seconds):
    throw = arc_throw.throw(ball, target, **settings)
    assert (throw.apex_frame - 1) / 24 == approx(apex_time, abs=2e-5)
    assert (throw.land_frame - 1) / 24 == approx(seconds, abs=2e-5)
    assert gap(place(ball, throw.land_frame), target) < 1e-4
    assert parabola_error(ball, throw) < 1e-4
    assert max(key_counts(ball, "")) <= 3


def test_height_and_time_make_gravity_follow(ball):
    ball.location = 0, 0, 10
    throw = arc_throw.throw(ball, (100, 40, 0), max_height=70, height_from="WORLD", apex_time=1.6)
    assert throw.gravity == approx(46.875)
    assert throw.velocity[2] == approx(75)
    assert throw.velocity[0] / throw.velocity[1] == approx(2.5)
    assert place(ball, 1 + 1.6 * 24)[2] == approx(70, abs=1e-4)


def test_height_and_land_frame_make_gravity_follow(ball):
    throw = arc_throw.throw(ball, TARGET, max_height=2, land_frame=49)
    assert (throw.gravity, throw.land_frame) == (approx(4), 49)
    assert gap(path(ball, [25, 49]), [(4, 0, 2), TARGET]) < 1e-4


@pytest.mark.parametrize("scale", [1, 2, 4])
def test_apex_gives_one_path_under_any_gravity(ball, scale):
    throw = arc_throw.throw(ball, apex=empty("Top", (3, 0, 3)), gravity_scale=scale)
    upward = math.sqrt(2 * G * scale * 3)
    assert throw.velocity == approx((upward / 2, 0, upward))
    assert gap(path(ball, [throw.apex_frame, throw.land_frame]), [(3, 0, 3), (6, 0, 0)]) < 1e-4
    assert arc_throw.update(ball)[0] == throw


@pytest.mark.parametrize(("lob", "degrees"), [(False, 12.9245), (True, 77.0755)])
def test_speed(ball, lob, degrees):
    throw = arc_throw.throw(ball, (10, 0, 0), speed=15, lob=lob)
    angle = math.radians(degrees)
    assert throw.angle == approx(angle, abs=1e-6)
    assert launch_velocity(ball) == approx(
        (15 * math.cos(angle), 0, 15 * math.sin(angle)), abs=1e-3
    )


def test_textbook_firework(scene, ball):
    scene.gravity = 0, 0, -9.8
    reach = 70**2 * math.sin(math.radians(150)) / 9.8
    throw = arc_throw.throw(ball, (reach, 0, 0), angle=math.radians(75))
    assert throw.speed == approx(70)
    assert place(ball, 1 + 6.8995 * 24) == approx((125.0, 0, 233.25), abs=0.01)


def test_whole_frames_keeps_the_path(ball):
    throw = arc_throw.throw(ball, TARGET, max_height=2, whole_frames=True)
    assert throw.land_frame == 32
    x, _, z = path(ball, frames_of(throw)).T
    assert z == approx(x - x**2 / 8, abs=1e-4)
    assert throw.gravity == approx(16 / (31 / 24) ** 2)


@pytest.mark.parametrize("gravity", [(0, -9.81, 0), (3, -4, 5), (0, 0, 1.62)])
def test_gravity_in_any_direction(scene, ball, gravity):
    scene.gravity = gravity
    up = -np.array(gravity) / np.linalg.norm(gravity)
    throw = arc_throw.throw(ball, (4, 1, 2), max_height=3)
    assert place(ball, throw.apex_frame) @ up == approx(3, abs=1e-4)
    assert parabola_error(ball, throw, gravity=np.array(gravity)) < 1e-4


@pytest.mark.parametrize("off", [{"use_gravity": False}, {"gravity": (0, 0, 0)}])
def test_without_gravity_the_offered_settings_work(scene, ball, off):
    for name, value in off.items():
        setattr(scene, name, value)
    with pytest.raises(arc_throw.ThrowError, match=r"gravity is off or zero.*Land Frame"):
        arc_throw.throw(ball, TARGET, max_height=2)
    for settings in {"land_frame": 25}, {"speed": 8}:
        arc_throw.throw(ball, TARGET, frame=1, **settings)
        assert place(ball, 13) == approx((4, 0, 0), abs=1e-4)
    arc_throw.throw(ball, TARGET, max_height=2, apex_time=0.5, frame=1)
    assert place(ball, 13) == approx((4, 0, 2), abs=1e-4)


def test_second_throw_in_mid_flight(ball):
    first = arc_throw.throw(ball, TARGET, max_height=2)
    before = path(ball, np.arange(0, 11.1, 0.25))
    second = arc_throw.throw(ball, (3, 2, 1), land_frame=20, frame=11, mass=2)
    old = np.array(first.velocity) - [0, 0, G * 10 / 24]
    assert second.impulse == approx(2 * (np.array(second.velocity) - old), abs=5e-3)
    assert gap(path(ball, np.arange(0, 11.1, 0.25)), before) < 1e-5
    assert parabola_error(ball, second) < 1e-4
    assert gap(path(ball, [20, 25, 40]), (3, 2, 1)) < 1e-4


@pytest.mark.parametrize("after", [0, 0.004, 0.009, 0.013])
def test_second_throw_a_hair_after_the_landing(ball, after):
    first = arc_throw.throw(ball, TARGET, land_frame=20 - after)
    second = arc_throw.throw(ball, (0, 0, 0), max_height=2, frame=20)
    assert parabola_error(ball, first) < 1e-4
    frames = frames_of(second)[1:]
    assert gap(path(ball, frames), [second.position(frame) for frame in frames]) < 1e-4


def test_throwing_again_replaces(ball):
    arc_throw.throw(ball, TARGET, max_height=6, turns=2)
    throw = arc_throw.throw(ball, (2, 0, 0), max_height=1)
    assert key_counts(ball, "") == [2, 2, 3]
    assert max(c.keyframe_points[-1].co.x for c in curves(ball)) == approx(throw.land_frame)
    assert len(arc_throw.stored(ball)) == 1


def test_throwing_again_starts_where_the_object_was_moved_to(scene, ball):
    arc_throw.throw(ball, TARGET)
    scene.frame_set(1)
    ball.location = 1, 2, 0.5
    arc_throw.throw(ball, TARGET)
    assert place(ball, 1) == approx((1, 2, 0.5))


def test_throwing_again_is_not_misled_by_a_frame_not_yet_evaluated(scene, ball):
    arc_throw.throw(ball, TARGET)
    scene.frame_set(15)
    scene.frame_current = 1
    arc_throw.throw(ball, TARGET)
    assert place(ball, 1) == approx((0, 0, 0))


def test_solve_gives_the_same_answer_and_changes_nothing(ball):
    key(ball, "location", {1: (0, 0, 0), 20: (1, 1, 1)})
    arc_throw.throw(ball, (1, 5, 0), frame=10)
    before = snapshot()
    solved = arc_throw.solve(ball, TARGET, max_height=2, frame=10, turns=1)
    assert snapshot() == before
    assert (
        arc_throw.throw(ball, TARGET, max_height=2, frame=10, turns=1).velocity == solved.velocity
    )


def test_selection_and_frame_stay(scene, ball):
    other = empty("Other")
    other.select_set(True)
    bpy.context.view_layer.objects.active = other
    scene.frame_set(7)
    assert arc_throw.throw(ball, TARGET, turns=1).release_frame == 7
    assert (scene.frame_current, bpy.context.selected_objects) == (7, [other])
    assert bpy.context.object == other


@pytest.mark.parametrize("frame", [1, 6])
def test_active_rigid_body_follows_the_arc(scene, ball, frame):
    add_rigid_body(ball).mass = 3
    falling = path(ball, range(1, frame + 1))
    scene.frame_set(1)
    before = snapshot()
    throw = arc_throw.throw(ball, TARGET, max_height=2, frame=frame)
    played = path(ball, range(1, 45))
    assert gap(played[:frame], falling) < 1e-4
    assert gap(played[frame - 1 :], [throw.position(f) for f in range(frame, 45)]) < 1e-4
    assert throw.impulse[0] == approx(3 * throw.velocity[0])
    scene.frame_set(1)
    arc_throw.clear(ball)
    assert snapshot() == before


def test_time_remapping_is_slow_motion(scene, ball):
    scene.render.frame_map_new = 200
    throw = arc_throw.throw(ball, TARGET, max_height=2, frame=10)
    assert throw.land_frame == approx(10 + 2 * 30.65, abs=0.01)
    assert parabola_error(ball, throw, fps=48) < 1e-4
    assert gap(path(ball, [10, throw.land_frame]), [(0, 0, 0), TARGET]) < 1e-4
