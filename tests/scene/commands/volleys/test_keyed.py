"""Volleys: every flight keeps the promises of a single throw, and they come and go as one."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from arc_throw.api import Draft
from tests.support.building import (
    ROTATION_MODES,
    ball,
    box,
    constrain,
    curves,
    empty,
    floor,
    key,
    knife,
    swinging_rig,
)
from tests.support.editing import reload
from tests.support.playback import (
    degrees_apart,
    frames_of,
    gap,
    key_counts,
    parabola_error,
    path,
    place,
    poses,
    snapshot,
)

pytestmark = pytest.mark.usefixtures("scene")
TARGET = (9, 3, 0.5)


def archers(count, **properties):
    mesh = knife("Model").data
    bpy.data.objects.remove(bpy.data.objects["Model"])
    objects = [knife(f"Arrow {i:03}", (0, i / 2, 1), **properties) for i in range(count)]
    for index, obj in enumerate(objects):
        mode, obj.data = obj.rotation_mode, mesh
        obj.rotation_mode, obj.rotation_euler = "XYZ", (0.3 * index, 0.1, index)
        obj.rotation_mode = mode
    return objects


def landings(throws):
    return np.array([throw.position(throw.land_frame) for throw in throws])


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"max_height": 3, "spin": "AIM"},
        {"max_height": 3, "apex_time": 0.5, "turns": 2, "whole_frames": True},
        {"speed": 14, "lob": True, "land_rotation": "TIP_FIRST", "mass": 3},
        {"land_frame": 30, "land_rotation": "TARGET", "contact": "BOTTOM"},
        {"angle": 0.8, "spin": "FREE", "turns": 1},
        {"max_height": 3, "terminal_speed": 12, "wind": (0, 2, 0), "spin": "AIM"},
        {"max_height": 2, "ending": "BOUNCE", "shape": "BALL"},
        {"max_height": 3, "bounces": 1},
        {"preset": "KNIFE", "ending": "STICK"},
    ],
)
def test_each_flight_is_the_single_throw(settings):
    objects, target = archers(4), empty("Target", TARGET, rotation_euler=(0.2, 0, 1))
    objects[1].scale, objects[2].scale = (2, 2, 2), (-1, 3, 1)
    objects[3].parent = empty("Rank", (1, 0, 0), rotation_euler=(0, 0, 1), scale=(2, 2, 2))
    floor(size=60)
    before = snapshot()
    flights = [Draft(obj).flight(target, colliders=only_floor(), **settings) for obj in objects]
    throws = arc_throw.volley(objects, target, **settings)
    for obj, flight, throw in zip(objects, flights, throws, strict=True):
        single = flight.result()
        assert throw.object == obj
        for name in "velocity", "impulse", "apex", "land_frame", "turns", "gravity", "angle":
            assert getattr(throw, name) == approx(getattr(single, name), abs=1e-4)
        frames = frames_of(throw, 0.7, min(throw.end_frame, 70))
        played, wanted = poses(obj, frames), flight.matrices(frames)
        assert gap(played[:, :3, 3], wanted[:, :3, 3]) < 1e-3
        assert degrees_apart(played, wanted) < 0.5
    bpy.context.scene.frame_set(1)
    assert not any(
        stored.edited or stored.is_stale() for obj in objects for stored in arc_throw.stored(obj)
    )
    arc_throw.clear(objects[2])
    bpy.data.collections.remove(bpy.data.collections["Floor"])
    assert snapshot() == before


def only_floor():
    if "Floor" not in bpy.data.collections:
        bpy.data.collections.new("Floor").objects.link(bpy.data.objects["Floor"])
    return bpy.data.collections["Floor"]


@pytest.mark.parametrize("mode", ROTATION_MODES)
def test_every_rotation_mode_with_shared_patterns_of_keys(mode):
    objects = archers(12, rotation_mode=mode)
    bpy.context.view_layer.update()
    throws = arc_throw.volley(objects, TARGET, max_height=4, spin="AIM", stagger=5)
    for obj, throw in zip(objects, throws, strict=True):
        assert parabola_error(obj, throw, step=3.3) < 1e-3
        assert gap(place(obj, throw.land_frame, (0, 0.3, 0)), TARGET) < 1e-3


def test_plain_arcs_have_three_keys_at_most():
    objects = archers(5)
    arc_throw.volley(objects, TARGET, spread=2)
    assert {tuple(key_counts(obj, "")) for obj in objects} == {(2, 2, 3)}


def test_spread_stagger_and_variation():
    throws = arc_throw.volley(
        empty(), TARGET, copies=300, spread=2, stagger=24, variation=0.25, max_height=4, turns=2
    )
    offsets = landings(throws) - TARGET
    radii = np.linalg.norm(offsets, axis=1)
    assert np.abs(offsets[:, 2]).max() < 1e-6
    assert 1.95 < radii.max() <= 2
    assert np.mean(radii < math.sqrt(2)) == approx(0.5, abs=0.08)
    assert {throw.release_frame for throw in throws} == set(range(1, 26))
    for values, middle in ([t.apex[2] for t in throws], 4), ([t.turns for t in throws], 2):
        assert (min(values), max(values)) == approx((0.75 * middle, 1.25 * middle), rel=0.01)
    assert {throw.object.data for throw in throws} == {None}


def test_variation_with_no_arc_given_varies_the_time():
    gentlest = arc_throw.solve(empty(), TARGET).flight_time
    throws = arc_throw.volley(empty(), TARGET, copies=50, variation=0.2)
    shares = [throw.flight_time / gentlest for throw in throws]
    assert (min(shares), max(shares)) == approx((0.8, 1.2), abs=0.03)
    assert not arc_throw.stored(throws[7].object)[0].is_stale()


def test_a_seed_gives_the_same_volley_on_every_version():
    first = arc_throw.volley(archers(3), (5, 0, 0), spread=1, stagger=10, seed=7)
    # Python's generator, seeded with 7, gives these as its fourth and fifth numbers.
    radius, angle = math.sqrt(0.07243628666754276), math.tau * 0.5358820043066892
    assert (
        gap(landings(first)[0], (5 - radius * math.sin(angle), radius * math.cos(angle), 0)) < 1e-9
    )
    assert [throw.release_frame for throw in first] == [6, 1, 11]


def test_paired_targets_and_a_collection():
    objects, collection = archers(3), bpy.data.collections.new("Quiver")
    for obj in reversed(objects):
        collection.objects.link(obj)
    throws = arc_throw.volley(collection, [(5, 0, 0), empty("B", (6, 0, 0)), (7, 0, 0)])
    assert [place(obj, 99)[0] for obj in objects] == approx([5, 6, 7])
    assert [throw.object for throw in throws] == objects


def test_scatter_over_a_moving_surface_and_stick():
    wall = floor("Wall", 2, rotation_euler=(0, 1.2, 0), scale=(1, 3, 1))
    key(wall, "location", {1: (8, 0, 2), 99: (8, 9, 2)})
    objects = archers(20)
    arc_throw.volley(objects, wall, max_height=4, stagger=9, ending="STICK")
    inverse = np.linalg.inv(poses(wall, [90])[0])
    spots = np.array([inverse @ [*place(obj, 90), 1] for obj in objects])
    assert np.abs(spots[:, 2]).max() < 1e-3
    assert 0.7 < np.abs(spots[:, :2]).max() <= 1.001
    assert len(arc_throw.update(objects[0])) == 20


def test_held_and_animated_objects_fly_too():
    objects, thrower = archers(3), swinging_rig()
    constrain(objects[0], "CHILD_OF", thrower, "hand")
    key(objects[1], "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    things = [*objects, thrower.pose.bones["prop"]]
    before = snapshot()
    for seed in 1, 2:
        throws = arc_throw.volley(things, TARGET, frame=10, spread=1, stagger=6, seed=seed)
    for thing, throw in zip(things, throws, strict=True):
        assert len(arc_throw.stored(thing)) == 1
        assert parabola_error(thing, throw, step=3.3) < 1e-4
    assert (
        gap(np.sort(landings(arc_throw.update(objects[0])), 0), np.sort(landings(throws), 0)) < 1e-5
    )
    bpy.context.scene.frame_set(1)
    arc_throw.clear(objects[2])
    assert snapshot() == before


def test_those_that_cannot_reach_are_named_and_nothing_changes():
    objects = archers(30)
    arc_throw.volley(objects, TARGET, ending="STOP")
    objects[4].location.z = objects[9].location.z = -9
    arc_throw.update()
    before = snapshot()
    with pytest.raises(
        ThrowError, match=r'2 of 30 cannot be thrown: "Arrow 004" and "Arrow 009".*at least 9.5 m'
    ):
        arc_throw.volley(objects, TARGET, max_height=2)
    with pytest.raises(ThrowError, match="and 40 more"):
        arc_throw.volley(box("Hat"), (0, 0, 9), copies=50, max_height=2)
    bpy.data.objects.remove(bpy.data.objects["Hat"])
    assert snapshot() == before


def test_an_interrupted_volley_rolls_back():
    objects = archers(300)
    before = snapshot()

    def interrupt(fraction):
        if fraction > 0.9:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arc_throw.volley(
            objects, empty("Target", TARGET), spin="AIM", ending="STICK", progress=interrupt
        )
    bpy.data.objects.remove(bpy.data.objects["Target"])
    assert snapshot() == before


def test_update_follows_the_target_and_spares_hand_edits(tmp_path):
    target = empty("Camp", TARGET)
    old = landings(arc_throw.volley(archers(6), target, spread=2, variation=0.3, max_height=3))
    curves(bpy.data.objects["Arrow 002"])[2].keyframe_points[1].co.y += 1
    target.location.x += 5
    reload(tmp_path)
    told = []
    throws = arc_throw.update(bpy.data.objects["Arrow 000"], progress=told.append)
    assert [t.object.name for t in throws if t.warnings] == ["Arrow 002"]
    now = np.array([path(bpy.data.objects[f"Arrow {i:03}"], [99])[0] for i in range(6)])
    assert (now - old)[:, 0] == approx([5, 5, 0, 5, 5, 5], abs=1e-4)
    assert told[-1] == 1


def test_clearing_deletes_the_copies_and_their_children():
    hat = ball("Hat")
    box("Feather", location=(0, 0, 0.3), parent=hat)
    before = snapshot()
    throws = arc_throw.volley(hat, TARGET, copies=5, turns=1)
    assert len(bpy.data.objects) == 12
    assert gap(throws[3].position(1), arc_throw.solve(hat, TARGET, turns=1).position(1)) < 1e-6
    arc_throw.clear(throws[0].object)
    assert snapshot() == before


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda objects: {"objects": []}, "from 1 to 100,000 objects"),
        (lambda objects: {"objects": objects * 2}, "twice"),
        (lambda objects: {"target": objects[1]}, "would fly in the volley"),
        (lambda objects: {"target": [TARGET] * 2}, "3 objects but 2 targets"),
        (lambda objects: {"copies": 2}, "exactly one object"),
        (lambda objects: {"objects": objects[0], "copies": 100_001}, "at most 100,000"),
        (lambda objects: {"variation": 2}, "at most 1"),
        (lambda objects: {"spread": math.nan}, "finite"),
        (lambda objects: {"scatter": True}, "with faces"),
        (lambda objects: {"land_frame": 5, "stagger": 9}, "must be later"),
    ],
)
def test_bad_input(change, words):
    objects = archers(3)
    before = snapshot()
    with pytest.raises(ThrowError, match=words):
        arc_throw.volley(**{"objects": objects, "target": TARGET} | change(objects))
    assert snapshot() == before


def test_a_volley_of_copies_replaces_the_last_one():
    hat = ball("Hat")
    before = snapshot()
    for count in 3, 2:
        arc_throw.volley(hat, TARGET, copies=count, stagger=4)
    assert len(bpy.data.objects) == 3
    arc_throw.clear(hat)
    assert snapshot() == before


def test_an_interrupted_update_keeps_the_old_keys():
    objects, target = archers(5), empty("Camp", TARGET)
    arc_throw.volley(objects, target, ending="STICK")
    target.location.y += 1
    before = snapshot()

    def interrupt(fraction):
        if fraction == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arc_throw.update(progress=interrupt)
    assert snapshot() == before
    assert not arc_throw.stored(objects[0])[0].edited
    throw = arc_throw.update()[0]
    assert gap(place(objects[0], throw.land_frame), target.location) < 1e-4


@pytest.mark.parametrize("ending", ["STOP", "STICK"])
@pytest.mark.parametrize("is_paired", [False, True])
def test_a_target_that_follows_a_member_is_refused(ending, is_paired):
    members, target = [box("Hat", location=(0, y, 0)) for y in range(2)], empty("Target", (5, 0, 0))
    constrain(target, "COPY_LOCATION", members[0], use_offset=True)
    aim = [empty(location=(9, 0, 0)), target] if is_paired else target
    before = snapshot()
    with pytest.raises(ThrowError, match=r'"Target" follows "Hat"') as refused:
        arc_throw.volley(members, aim, ending=ending)
    assert refused.value.note.figures["target"] == "Target"
    assert snapshot() == before


@pytest.mark.parametrize("scale", [(0, 0, 0), (1, 0, 1)])
def test_a_parent_with_no_size_is_refused(scale):
    parent = empty("Parent", scale=scale)
    with pytest.raises(ThrowError, match="scale of 0") as refused:
        arc_throw.volley([box("Hat", parent=parent) for _ in range(2)], (5, 0, 0))
    assert refused.value.note.kind == "zero_scale"
