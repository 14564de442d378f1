"""Curved balls, discs and bank shots, as Blender plays and stores them."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from tests.support import hands
from tests.support.building import ball, box, empty, floor, held_prop, key, swinging_rig
from tests.support.editing import reload
from tests.support.landings import cylinder
from tests.support.playback import (
    frames_of,
    gap,
    key_counts,
    path,
    place,
    pose,
    poses,
    snapshot,
    turns_since,
)

GOAL = (25, 0, 2)


def disc(**properties):
    return cylinder("Disc", 0.135, 0.03, (0, 0, 1), **properties)


@pytest.mark.parametrize(
    "settings",
    [
        {"curve": 1.5, "preset": "FOOTBALL"},
        {"topspin": 9, "preset": "BASEBALL"},
        {"preset": "FLYING_DISC"},
    ],
)
def test_the_keys_are_few_and_play_the_flight(scene, settings):
    thing = disc() if "FLYING_DISC" in settings.values() else ball(location=(0, 0, 1))
    throw = arc_throw.throw(thing, GOAL, max_height=3, **settings)
    frames = frames_of(throw, 0.3)
    assert gap(path(thing, frames), list(map(throw.position, frames))) < 1e-3
    assert gap(place(thing, throw.land_frame), GOAL) < 1e-3
    assert max(key_counts(thing, "location")) < (throw.land_frame - 1) / 3


def test_the_keyed_rotation_is_the_spin_that_makes_the_lift(scene):
    thing = ball(location=(0, 0, 1))
    throw = arc_throw.throw(thing, GOAL, preset="FOOTBALL", topspin=3, sidespin=-4)
    before, after = poses(thing, [10, 10.5])
    left = np.cross((0, 0, 1), throw.velocity) / np.hypot(*throw.velocity[:2])
    spin = turns_since(after, before).as_rotvec() * 48 / (2 * np.pi)
    assert spin == approx(3 * left + np.array([0, 0, -4]), abs=0.1)


def test_a_disc_leaves_as_it_is_held_when_it_has_no_target(scene):
    floor(location=(0, 0, -0.015))
    thing = disc()
    thing.rotation_euler.y, launch = -0.192, (14 * np.cos(0.105), 0, 14 * np.sin(0.105))
    throw = arc_throw.drop(
        thing,
        preset="FLYING_DISC",
        velocity=launch,
        sidespin=-50 / (2 * np.pi),
        land_frame=1 + 24 * 3.4923,
        ending="STOP",
    )
    assert place(thing, throw.land_frame) == approx((25.797, -0.897, 0), abs=0.02)


def test_a_disc_glides_level_from_hand_to_hand(scene):
    thing, hand = held_prop("parent"), swinging_rig("Catcher", (15, 0, 0)).pose.bones["hand"]
    thing.scale = 1, 1, 0.1
    held = hands.grip_in(thing, bpy.data.objects["Rig"].pose.bones["hand"], 9)
    throw = arc_throw.throw(
        thing, hand, frame=9, preset="FLYING_DISC", ending="STICK", grip="SAME", ease=3
    )
    tops = poses(thing, np.linspace(14, throw.land_frame - 7, 20))[:, 2, 2] * 10
    assert np.abs(tops).min() > 0.9
    assert hands.grip_in(thing, hand, 100) == approx(held, abs=1e-3)
    assert hands.pop(thing, throw.land_frame)[0] < 0.3


def test_via_follows_its_object_and_names_it_when_it_is_gone(scene, tmp_path):
    thing, window = ball(location=(0, 0, 1)), empty("Window", (9, 1, 3))
    before = snapshot()
    arc_throw.throw(thing, GOAL, preset="FOOTBALL", via=window)
    reload(tmp_path)
    thing, window = bpy.data.objects["Ball"], bpy.data.objects["Window"]
    (stored,) = arc_throw.stored(thing)
    assert (stored.settings["via"], stored.is_stale()) == (window, False)
    window.location.y = -1
    assert stored.is_stale()
    (again,) = arc_throw.update()
    assert again.velocity[1] < 0
    bpy.data.objects.remove(window)
    with pytest.raises(ThrowError, match='"Window", the Via of "Ball" on frame 1, is gone'):
        arc_throw.update()
    arc_throw.clear(thing)
    assert snapshot()["Ball"] == before["Ball"]


def test_a_volley_passes_through_one_point(scene):
    throws = arc_throw.volley(ball(), GOAL, copies=3, spread=1, preset="FOOTBALL", via=(12, 0, 4))
    for throw in [*throws, *arc_throw.update()]:
        points = np.array(list(map(throw.position, frames_of(throw, 0.02))))
        assert np.linalg.norm(points - (12, 0, 4), axis=1).min() < 0.01


@pytest.mark.parametrize("moves", [False, True])
def test_a_bank_shot_drops_through_the_net(scene, moves):
    floor()
    board, hoop = box("Board", (0.05, 1.8, 1.05), (5.4, 0, 3.45)), empty("Hoop", (5, 0, 3.05))
    if moves:
        key(board, "location", {1: (6, 0, 3.45), 61: (5, 0, 3.45)}, "LINEAR")
        key(board, "rotation_euler", {1: (0, 0, 0), 61: (0, 0.1, 0.2)}, "LINEAR")
    thing = ball(radius=0.12, location=(1, 3, 1.9))
    net = {"preset": "BASKETBALL", "ending": "BOUNCE", "absorb": 0.95}
    throw = arc_throw.throw(thing, hoop, bank=board, max_height=3, topspin=-1, **net)
    hit, *others = throw.contacts
    assert (hit.other, {each.other for each in others}) == ("Board", {"Floor"})
    frames = np.append(hit.frame + np.linspace(-2, 2, 41), throw.land_frame)
    seen = [np.linalg.solve(pose(board, f), pose(thing, f))[0, 3] for f in frames]
    assert max(seen) == approx(-0.145, abs=1e-3)
    assert gap(place(thing, throw.land_frame), (5, 0, 3.05)) < 1e-3
    assert not arc_throw.stored(thing)[0].is_stale()
    board.delta_location.x = 0.1
    assert arc_throw.stored(thing)[0].is_stale()


def test_a_bank_must_have_a_surface(scene):
    with pytest.raises(ThrowError, match='"Empty" has no surface to bank off'):
        arc_throw.throw(ball(), GOAL, bank=empty())
