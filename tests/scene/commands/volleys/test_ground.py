"""Volleys from a source onto real ground, hidden until they leave."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from tests.support.building import box, empty, floor, key
from tests.support.crowds import arrow, go_to, height_over, terrain, tree_of
from tests.support.playback import path, place, snapshot

pytestmark = pytest.mark.usefixtures("scene")
TIP = (0, 0.6, 0)
FLAT = {"max_height": 1, "spin": "AIM", "copies": 12, "seed": 2}


def assert_on_ground(throws, hills, depth=0.0):
    tree = tree_of(hills)
    for throw in throws:
        frames = np.linspace(throw.release_frame, throw.land_frame, 30)
        tips = np.array([throw.position(frame) for frame in frames])
        heading = np.array(throw.impact_velocity) / np.linalg.norm(throw.impact_velocity)
        entry = place(throw.object, 400, TIP) - depth * heading
        assert abs(height_over(tree, entry)) < 2e-3
        assert min(height_over(tree, point) for point in tips) > -0.01


@pytest.mark.parametrize(
    "settings",
    [{}, {"spread": 15, "on_ground": True}, {"depth": 0.15, "quiver": 0.2, "terminal_speed": 50}],
)
def test_each_ends_where_it_first_meets_the_hills(settings):
    hills = terrain()
    throws = arc_throw.volley(arrow(), hills, **FLAT | settings)
    assert_on_ground(throws, hills, settings.get("depth", 0))
    assert not any(arc_throw.stored(throw.object)[0].is_stale() for throw in throws[:4])


def test_animated_members_and_an_update_after_the_ground_moved():
    hills, camp = terrain(), empty("Camp", (10, 0, 0))
    arrows = [arrow(f"Arrow {n}", (-30, n, 6)) for n in range(4)]
    key(arrows[0], "scale", {1: (1, 1, 1)})
    settings = {"spread": 12, "on_ground": True, "max_height": 1, "spin": "AIM", "depth": 0.1}
    assert_on_ground(arc_throw.volley(arrows, camp, **settings), hills, 0.1)
    go_to(1)
    assert not any(arc_throw.stored(obj)[0].is_stale() for obj in arrows)
    hills.location = (3, 0, -1)
    assert all(arc_throw.stored(obj)[0].is_stale() for obj in arrows)
    assert_on_ground(arc_throw.update(), hills, 0.1)
    assert not any(arc_throw.stored(obj)[0].is_stale() for obj in arrows)


def test_a_level_disc_in_the_hills_is_warned_of():
    note = arc_throw.volley(arrow(), terrain(), copies=30, spread=15)[0].notes[-1]
    assert (note.kind, note.suggestion) == ("under_ground", ("on_ground", True))


def test_copies_start_all_over_the_source():
    ranks = floor("Ranks", 4, (-20, 3, 1), rotation_euler=(0, 0, 0.5), scale=(1, 3, 1))
    model = arrow(parent=empty("Rack", (1, 2, 3), rotation_euler=(0, 0, 1), scale=(2, 2, 2)))
    throws = arc_throw.volley(model, (5, 0, 0), copies=40, source=ranks)
    starts = np.array([place(throw.object, 1) for throw in throws])
    own = (starts - ranks.location) @ np.array(ranks.matrix_world.inverted())[:3, :3].T
    assert np.abs(own).max(axis=0) == approx([1.9, 1.9, 0], abs=0.11)
    assert np.abs(own[:, 2]).max() < 1e-4
    assert arc_throw.stored(throws[0].object)[0].volley["source"] == ranks
    with pytest.raises(ThrowError, match="Source must be an object with faces"):
        arc_throw.volley(model, (5, 0, 0), copies=4, source=empty())


@pytest.mark.parametrize("copies", [None, 3])
def test_hidden_until_the_release(copies):
    arrows = [arrow(f"Arrow {n}", (0, n, 1)) for n in range(1 if copies else 3)]
    box("Feather", parent=arrows[0])
    target, before = empty("Camp", (9, 0, 0)), snapshot()
    settings = {"frame": 5, "stagger": 10, "copies": copies, "hide_before": True}
    throws = arc_throw.volley(arrows, target, **settings)
    for _ in range(2):
        for frame in 1, 5, 10, 14, 15, 2:
            go_to(frame)
            for throw in throws:
                for obj in throw.object, *throw.object.children:
                    assert obj.hide_render == obj.hide_viewport == (frame < throw.release_frame)
        assert not arc_throw.stored(throws[0].object)[0].is_stale()
        target.location.y += 1
        throws = arc_throw.update()
    assert path(throws[0].object, [200])[0] == approx(target.location[:], abs=1e-4)
    arc_throw.clear(throws[0].object)
    target.location.y = 0
    go_to(1)
    assert snapshot() == before
    assert not any(obj.hide_render or obj.hide_viewport for obj in bpy.data.objects)


@pytest.mark.parametrize("case", ["unparented", "member hidden", "member deleted"])
def test_no_child_stays_hidden_after_a_clear(case):
    arrows = [arrow(f"Arrow {n}", (0, n, 1)) for n in range(2)]
    feather = box("Feather", parent=arrows[0])
    arrows[0].hide_render = arrows[0].hide_viewport = case == "member hidden"
    arc_throw.volley(arrows, (9, 0, 0), frame=5, hide_before=True)
    go_to(2)
    assert feather.hide_render
    if case == "unparented":
        feather.parent = None
    elif case == "member deleted":
        bpy.data.objects.remove(arrows[0])
    arc_throw.clear(arrows[1])
    assert (feather.hide_render, feather.animation_data, list(feather.keys())) == (False, None, [])


def test_a_child_whose_own_throw_is_forgotten_is_shown_again():
    feather = box("Feather", parent=(member := arrow("Arrow", (0, 0, 1))))
    arc_throw.volley([member], (9, 0, 0), frame=5, hide_before=True)
    arc_throw.throw(feather, (3, 0, 0), frame=90)
    arc_throw.forget(feather)
    feather.parent = None
    arc_throw.clear(member)
    go_to(2)
    assert not feather.hide_render


@pytest.mark.parametrize("case", ["regrouped", "forgotten"])
def test_another_object_s_update_leaves_a_child_hidden(case):
    member = arrow("Arrow", (0, 0, 1))
    feather, group = box("Feather", parent=member), empty("Group")
    arc_throw.volley([member], (9, 0, 0), frame=5, hide_before=True)
    feather.parent = group
    if case == "regrouped":
        group.parent = member
    else:
        feather.parent = member
        arc_throw.forget(member)
        feather.parent = None
    arc_throw.throw(other := box("Other"), (3, 0, 0))
    arc_throw.update(other)
    go_to(2)
    assert feather.hide_render


@pytest.mark.parametrize(
    "arc",
    [
        {},
        {"speed": 45},
        {"speed": 45, "lob": True},
        {"angle": 0.5},
        {"depth": 0.1, "variation": 0.2},
    ],
)
def test_members_through_air_are_stale_only_after_a_change(arc):
    camp = empty("Camp", (10, 0, 0))
    throws = arc_throw.volley(arrow(), camp, copies=3, spread=4, terminal_speed=40, **arc)
    assert not any(arc_throw.stored(throw.object)[0].is_stale() for throw in throws)
    camp.location.x += 0.001
    assert all(arc_throw.stored(throw.object)[0].is_stale() for throw in throws)


def test_a_volley_is_thrown_again_with_other_settings():
    model = arrow()
    first = arc_throw.volley(model, (5, 0, 0), copies=4, spread=1, max_height=3)[0].object
    old = arc_throw.stored(first)[0].whole_volley()
    assert arc_throw.rethrow_volley(old, (0, 7, 0), **old.settings)[0].object == first
    assert math.dist(place(first, 200), (0, 7, 0)) < 1
    old = arc_throw.stored(first)[0].whole_volley()
    throws = arc_throw.rethrow_volley(old, old.target, **old.settings | {"copies": 3, "frame": 9})
    assert (len(bpy.data.objects), bpy.data.collections.keys()) == (4, ["Arrow Volley"])
    assert [(t.release_frame, t.apex[2]) for t in throws] == [(9, approx(9))] * 3
    arc_throw.clear(model)
    assert (len(bpy.data.objects), len(bpy.data.collections)) == (1, 0)
