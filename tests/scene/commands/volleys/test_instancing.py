"""Volleys of instances play as the keyed volley of the same seed does."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from tests.support.building import box, empty, floor, key
from tests.support.crowds import arrow, go_to, instances_on, terrain
from tests.support.editing import reload
from tests.support.playback import degrees_apart, snapshot

pytestmark = pytest.mark.usefixtures("scene")
VOLLEY = {"copies": 6, "spread": 6, "stagger": 9, "variation": 0.2, "seed": 4, "frame": 1}
TARGET = (10, 4, 0)


def played(objects, frame):
    go_to(frame)
    return np.array([obj.matrix_world for obj in objects])


def assert_alike(models, target, **settings):
    frames = 0, 2.3, 5.5, 11.25, 23.6, 37.5, 44.1, 52.7, 61.3, 70.5, 77.2, 85.9, 96.4, 250
    throws = arc_throw.volley(models, target, **VOLLEY | settings)
    keyed = [played([throw.object for throw in throws], frame) for frame in frames]
    figures = [(*t.velocity, t.release_frame, t.end_frame, *t.position(30)) for t in throws]
    go_to(1)
    crowd = arc_throw.volley(models, target, instances=True, **VOLLEY | settings)
    assert [obj for obj in bpy.data.objects if obj.animation_data] == []
    for frame, wanted in zip(frames, keyed, strict=True):
        found = np.array([matrix for *_, matrix in instances_on(frame)])
        assert np.abs(found - wanted)[:, :3, 3].max() < 1e-3
        assert np.max(degrees_apart(found, wanted)) < 0.5
    lazy = [(*t.velocity, t.release_frame, t.end_frame, *t.position(30)) for t in crowd]
    assert np.array(lazy) == approx(np.array(figures), abs=1e-4)
    assert not arc_throw.stored(crowd[0].object)[0].is_stale()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"max_height": 8, "spin": "AIM", "turns": 2},
        {"apex_time": 1.2, "turns": 3.3},
        {"speed": 26, "land_rotation": "TIP_FIRST", "depth": 0.1, "quiver": 0.2},
        {"land_frame": 60, "spin": "TUMBLE", "land_rotation": "TARGET", "contact": "BOTTOM"},
        {"angle": 0.6, "whole_frames": True, "preset": "ARROW", "depth": 0.1, "quiver": 0.1},
        {"max_height": 8, "spin": "AIM", "terminal_speed": 25, "wind": (2, 6, 0)},
        {"terminal_speed": 16, "turns": 2},
    ],
    ids=lambda settings: "-".join(settings),
)
def test_they_match_the_keyed_volley(settings):
    assert_alike(arrow(rotation_euler=(0.3, 0.2, 1), scale=(1, 1.5, 2)), TARGET, **settings)


def test_on_hills_from_a_source_and_under_time_remapping(scene):
    scene.render.frame_map_new, scene.gravity = 150, (0, 0, -7)
    source = floor("Ranks", 6, (-30, 0, 5))
    settings = {"source": source, "on_ground": True, "depth": 0.15, "quiver": 0.1}
    assert_alike(arrow(), terrain(), max_height=4, spin="AIM", **settings)


def test_straight_up():
    assert_alike(arrow(), (-30, 0, 0), max_height=8, spin="AIM", spread=0.05)


def test_a_collection_gives_a_mix_with_children():
    models = bpy.data.collections.new("Arms")
    spear, stone = arrow("Spear"), box("Stone", location=(-30, 2, 5))
    box("Flag", (0.1, 0.1, 0.1), (0, -0.2, 0.1), parent=spear)
    for obj in spear, stone:
        models.objects.link(obj)
    throws = arc_throw.volley(models, TARGET, turns=1, **VOLLEY)
    parts = [part for throw in throws for part in (throw.object, *throw.object.children)]
    wanted = sorted((p.name[:4], *m[:3, 3]) for p, m in zip(parts, played(parts, 30), strict=True))
    arc_throw.volley(models, TARGET, turns=1, instances=True, **VOLLEY)
    found = sorted((name[:4], *matrix[:3, 3]) for _, name, matrix in instances_on(30))
    assert [row[0] for row in found] == [row[0] for row in wanted]
    assert {row[0] for row in found} == {"Spea", "Ston", "Flag"}
    assert np.array([r[1:] for r in found]) == approx(np.array([r[1:] for r in wanted]), abs=1e-3)
    arc_throw.clear(models)
    assert len(bpy.data.objects) == 3


def test_hidden_members_keep_their_numbers_for_motion_blur():
    crowd = arc_throw.volley(arrow(), TARGET, instances=True, hide_before=True, **VOLLEY)
    for frame in 0, 1, 4, 10:
        released = [row for row, throw in enumerate(crowd) if throw.release_frame <= frame]
        assert [number for number, *_ in instances_on(frame)] == released


def test_update_reopen_and_clear(tmp_path):
    model, target = arrow(), empty("Camp", TARGET)
    before = snapshot()
    crowd = arc_throw.volley(model, target, instances=True, max_height=5, **VOLLEY)
    name, landed = crowd[-1].object.name, instances_on(200)
    reload(tmp_path)
    instancer, target = bpy.data.objects[name], bpy.data.objects["Camp"]
    target.location.x += 3
    assert arc_throw.stored(instancer)[0].is_stale()
    assert len(arc_throw.update()) == 6
    for (*_, now), (*_, then) in zip(instances_on(200), landed, strict=True):
        assert (now - then)[:3, 3] == approx([3, 0, 0], abs=1e-4)
    assert (len(bpy.data.meshes), len(bpy.data.node_groups)) == (2, 1)
    target.location.z = 50
    with pytest.raises(ThrowError, match="Max Height must be at least"):
        arc_throw.update(instancer)
    assert len(instances_on(200)) == 6
    target.location = TARGET
    arc_throw.clear(instancer)
    go_to(1)
    assert snapshot() == before
    assert (len(bpy.data.meshes), len(bpy.data.node_groups)) == (1, 0)


def test_a_close_up_has_keyed_members_in_place_of_instances():
    model = arrow()
    everyone = arc_throw.volley(model, TARGET, instances=True, **VOLLEY)
    spot, wanted = everyone[3].position(500), instances_on(30)
    crowd = arc_throw.volley(model, TARGET, instances=True, close_up=1, close_up_at=spot, **VOLLEY)
    for _ in range(2):
        assert [number for number, *_ in instances_on(30)] == [0, 1, 2, 4, 5]
        assert played([crowd[3].object], 30)[0] == approx(wanted[3][2], abs=1e-3)
        updated = [throw.object for throw in arc_throw.update(crowd[3].object)]
        assert updated == [crowd[3].object, *[crowd[0].object] * 5]
    arc_throw.clear(crowd[3].object)
    assert list(bpy.data.objects) == [model]


def test_an_update_lists_each_member_once_if_all_are_close_up():
    crowd = arc_throw.volley(arrow(), TARGET, instances=True, close_up=6, **VOLLEY)
    told = []
    updated = arc_throw.update(progress=told.append)
    assert sorted(t.object.name for t in updated) == [t.object.name for t in crowd]
    assert (told, told[-1]) == (sorted(set(told)), 1)


def test_the_result_reads_like_a_list():
    crowd = arc_throw.volley(arrow(), TARGET, **VOLLEY | {"copies": 9000, "instances": True})
    assert (len(crowd), crowd[-1], len(crowd[10:700:3])) == (9000, crowd[8999], 230)
    assert instances_on(40)[8500][2][:3, 3] == approx(crowd[8500].position(40), abs=1e-4)
    assert max(t.speed for t in crowd.typical) == max(t.speed for t in crowd)
    with pytest.raises(IndexError):
        crowd[9000]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"ending": "BOUNCE"}, "Ending BOUNCE"),
        ({"spin": "FREE", "hang": 0.3}, "Spin FREE and Hang"),
        ({"preset": "FOOTBALL", "topspin": 4}, "Topspin"),
        ({"copies": None}, "Instances needs a number of Copies"),
        ({"copies": 1_000_001}, "at most 1,000,000"),
        ({"copies": 100_001, "instances": False}, "turn on Instances"),
        ({"speed": 19.2}, "Speed must be at least"),
    ],
)
def test_refusals(settings, cause):
    model = arrow()
    before = snapshot()
    with pytest.raises(ThrowError, match=cause):
        arc_throw.volley(model, TARGET, **VOLLEY | {"instances": True} | settings)
    assert snapshot() == before


def test_what_the_user_built_on_it_stays_and_a_lost_source_is_refused():
    model, ranks = arrow(hide_render=True), floor("Ranks", 4, (-20, 0, 1))
    crowd = arc_throw.volley(model, TARGET, instances=True, source=ranks, close_up=1, **VOLLEY)
    instancer = bpy.data.objects["Arrow Instances"]
    assert not any(throw.object.hide_render for throw in crowd)
    bpy.data.objects.remove(ranks)
    with pytest.raises(ThrowError, match=r"The Source of .* has been deleted"):
        arc_throw.update(instancer)
    child = empty("Light Rig", parent=instancer)
    arc_throw.clear(model)
    assert (child.parent, arc_throw.stored(instancer), instances_on(9)) == (instancer, [], [])
    key(model, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    with pytest.raises(ThrowError, match='"Arrow" is animated'):
        arc_throw.volley(model, TARGET, instances=True, **VOLLEY)


def test_a_moving_target_and_a_throw_of_the_instancer_are_refused():
    instancer = arc_throw.volley(model := arrow(), TARGET, instances=True, **VOLLEY)[0].object
    with pytest.raises(ThrowError, match="volley of instances"):
        arc_throw.throw(instancer, TARGET)
    key(cart := empty("Cart"), "location", {1: (0, 0, 0), 50: (9, 0, 0)})
    with pytest.raises(ThrowError, match='"Cart" may move'):
        arc_throw.volley(model, cart, instances=True, **VOLLEY)
