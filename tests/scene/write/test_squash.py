"""Squash and stretch, as Blender plays it."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support import figures
from tests.support.building import add_rigid_body, ball, box, curves, empty, floor, held_prop, key
from tests.support.editing import duplicate, reload, slide
from tests.support.playback import frames_of, gap, place, pose, poses, snapshot

SPOT = (4, 0, 0)


@pytest.fixture
def rubber(scene):
    floor()
    return ball(radius=0.2, location=(0, 0, 1))


def bounce(thing, target=SPOT, **settings):
    usual = {"frame": 1, "max_height": 1.5, "ending": "BOUNCE", "squash": 0.4}
    return arc_throw.throw(thing, target, **usual | settings)


def sizes(matrices):
    """Return the greatest, the middle and the least stretch."""
    return np.linalg.svd(matrices[..., :3, :3])[1]


def vertices(thing, frames):
    points = np.array([(*vertex.co, 1) for vertex in thing.data.vertices])
    return poses(thing, frames)[:, :3] @ points.T


def test_it_stretches_along_its_velocity_whatever_the_spin(rubber):
    throw = bounce(rubber, turns=2.3)
    for frame in 3, 9.5, 20, 28:
        axes, (long, *across), _ = np.linalg.svd(pose(rubber, frame)[:3, :3])
        velocity = np.subtract(throw.position(frame + 0.05), throw.position(frame - 0.05)) * 240
        speed = np.linalg.norm(velocity)
        assert abs(axes[:, 0] @ velocity / speed) == approx(1, abs=1e-3)
        assert long == approx(1 + 0.4 * speed / np.linalg.norm(throw.impact_velocity), abs=0.01)
        assert across == approx([long**-0.5] * 2, abs=0.005)


@pytest.mark.parametrize("fps", [24, 60])
@pytest.mark.parametrize("more", [{}, {"hang": 0.5}, {"whole_frames": True}])
def test_each_impact_shows_on_a_frame_and_on_the_floor(rubber, scene, fps, more):
    scene.render.fps = fps
    throw = bounce(rubber, **more)
    for contact in throw.contacts[:4]:
        heights = vertices(rubber, [round(contact.frame)])[0, 2]
        flat = 1 - 0.4 * contact.speed / throw.contacts[0].speed
        assert sizes(pose(rubber, round(contact.frame)))[2] == approx(flat, abs=2e-3)
        assert (heights.min(), heights.max()) == approx((0, 0.4 * flat), abs=0.4 * 0.03)
        assert heights.min() == approx(0, abs=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"squash": 0.9},
        {"ending": "SETTLE", "max_height": 0.4},
        {"ending": "STOP", "contact": "BOTTOM"},
    ],
)
@pytest.mark.parametrize("is_box", [False, True])
def test_it_keeps_its_volume_never_sinks_and_ends_at_its_own_size(scene, settings, is_box):
    floor()
    thing = (
        box(size=(0.3, 0.2, 0.4), location=(0, 0, 0.2)) if is_box else ball(location=(0, 0, 0.1))
    )
    throw = bounce(thing, (2, 0, 0), **settings)
    frames = frames_of(throw, 0.11, min(throw.end_frame, 70))
    assert vertices(thing, frames)[:, 2].min() > -1e-3
    played = sizes(poses(thing, frames))
    assert played.prod(axis=1) == approx(1, abs=0.01)
    assert played.min() < 0.7
    assert sizes(poses(thing, [1, throw.end_frame, throw.end_frame + 5])) == approx(1, abs=1e-4)


def test_rolling_into_a_wall_it_bulges_up_and_not_into_the_floor(scene):
    floor()
    box("Wall", (1, 9, 9), (2, 0, 0))
    thing = ball(radius=0.2, location=(0, 0, 0.25))
    throw = arc_throw.drop(thing, velocity=(6, 0, 0), bounciness=0.1, squash=0.5)
    hit = next(contact for contact in throw.contacts if contact.other == "Wall")
    assert sizes(pose(thing, round(hit.frame)))[2] == approx(0.5, abs=0.01)
    near = vertices(thing, hit.frame + np.linspace(-2, 2, 60))
    assert near[:, 2].min() > -1e-3
    assert near[:, 0].max() < 1.501


def test_the_users_scale_keys_play_and_the_flights_keys_are_the_same(rubber):
    key(rubber, "scale", {1: (1, 1, 1), 21: (2, 2, 2)}, "LINEAR")
    bounce(rubber, squash=0)
    rigid = snapshot()["Ball"]["curves"]
    bounce(rubber)
    assert rigid.items() <= snapshot()["Ball"]["curves"].items()
    assert np.linalg.det(pose(rubber, 11)) == approx(1.5**3, rel=0.01)


def test_from_a_hand_to_a_catch_it_is_its_own_size_in_both(scene):
    prop = held_prop("parent")
    key(mitt := empty("Mitt"), "location", {1: (4, 0, 1), 60: (5, 1, 1)})
    throw = bounce(prop, mitt, frame=9, ending="STICK")
    assert sizes(poses(prop, [8, 9, throw.land_frame, 60])) == approx(1, abs=1e-3)
    assert sizes(pose(prop, 12))[0] > 1.25
    assert not arc_throw.stored(prop)[0].is_stale()


def test_a_rigid_body_takes_over_at_its_own_size(rubber):
    add_rigid_body(bpy.data.objects["Floor"], "PASSIVE")
    throw = bounce(rubber, (4, 0, 0.6), ending="SIMULATE")
    played = sizes(poses(rubber, range(1, 50)))
    assert played[5, 0] > 1.2
    assert played[int(throw.land_frame) - 1 :] == approx(1, abs=1e-3)


def test_a_character_lands_flattened_on_her_feet(scene):
    floor()
    rig = figures.acrobat()
    arc_throw.throw(rig.pose.bones["root"], SPOT, frame=5, land_frame=34, pivot="BODY", squash=0.3)
    assert sizes(pose(rig.pose.bones["shins"], 34))[2] == approx(0.7, abs=2e-3)
    assert place(rig.pose.bones["root"], 34)[2] == approx(0, abs=1e-4)
    assert gap(place(rig.pose.bones["root"], 37), SPOT) < 1e-4


def test_a_throw_in_mid_stretch_starts_from_its_own_shape(rubber):
    first = bounce(rubber)
    second = bounce(rubber, (0, 3, 0), frame=4)
    assert gap(second.position(4), first.position(4)) < 1e-3
    assert sizes(pose(rubber, second.end_frame)) == approx(1, abs=1e-4)
    assert not any(each.is_stale() or each.edited for each in arc_throw.stored(rubber))


def test_update_and_clear_leave_nothing_behind(rubber, tmp_path):
    empty("Mark", SPOT)
    before = snapshot()
    bounce(rubber, bpy.data.objects["Mark"])
    names = set(bpy.data.objects.keys())
    reload(tmp_path)
    rubber, mark = bpy.data.objects["Ball"], bpy.data.objects["Mark"]
    assert not arc_throw.stored(rubber)[0].is_stale()
    mark.location.y = 2
    (again,) = arc_throw.update()
    assert set(bpy.data.objects.keys()) == names
    assert sizes(pose(rubber, round(again.land_frame)))[2] == approx(0.6, abs=2e-3)
    mark.location.y = 0
    arc_throw.clear(rubber)
    bpy.context.scene.frame_set(1)
    assert snapshot() == before


@pytest.mark.parametrize("edit", ["key", "mute", "constraint", "empty"])
def test_an_edited_squash_is_left_alone_and_can_be_cleared(rubber, edit):
    before = snapshot()
    bounce(rubber)
    squash = rubber.constraints[0]
    if edit == "key":
        curves(squash.target, "scale")[2].keyframe_points[3].co.y += 0.1
    elif edit == "mute":
        squash.mute = True
    elif edit == "constraint":
        rubber.constraints.remove(squash)
    else:
        bpy.data.objects.remove(squash.space_object)
    assert arc_throw.stored(rubber)[0].edited
    arc_throw.clear(rubber)
    assert set(snapshot()) == set(before)


def test_slid_keys_make_it_stale_and_an_update_brings_the_squash_along(rubber):
    throw = bounce(rubber)
    slide(rubber, 10)
    assert arc_throw.stored(rubber)[0].is_stale()
    arc_throw.update(rubber)
    assert sizes(pose(rubber, round(throw.land_frame) + 10))[2] == approx(0.6, abs=2e-3)


def test_a_duplicate_keeps_its_squash_when_the_original_is_cleared(rubber):
    bounce(rubber)
    copy, played = duplicate(rubber), poses(rubber, [5, 31])
    arc_throw.clear(rubber)
    assert poses(copy, [5, 31]) == approx(played, abs=1e-5)
    arc_throw.clear(copy)
    assert len(bpy.data.objects) == 3


def test_a_volley_squashes_and_is_cleared_whole(rubber):
    before = snapshot()
    throws = arc_throw.volley(rubber, SPOT, copies=3, spread=1, contact="BOTTOM", squash=0.4)
    for throw in throws:
        assert sizes(pose(throw.object, round(throw.land_frame)))[2] == approx(0.6, abs=2e-3)
    arc_throw.update(throws[0].object)
    arc_throw.clear(throws[0].object)
    bpy.context.scene.frame_set(1)
    assert snapshot() == before


def test_a_baked_copy_keeps_a_squash_along_its_own_axes(rubber):
    throw = bounce(rubber, (0, 0, 0))
    copy, frames = arc_throw.bake(rubber), [5, round(throw.land_frame)]
    assert poses(copy, frames) == approx(poses(rubber, frames), abs=3e-3)


def test_it_stays_on_the_floor_while_it_recovers(scene):
    floor()
    crate = box(size=(1, 1, 1), location=(0, 0, 0.5))
    throw = bounce(crate, (4, 0, 0.5), ending="STOP")
    frames = np.linspace(throw.land_frame, throw.end_frame, 20)
    assert vertices(crate, frames)[:, 2].min(axis=1) == approx(0, abs=1e-3)


@pytest.mark.parametrize(("frame", "land_frame"), [(2, 19), (18, 40)])
def test_a_character_is_flattened_in_the_pose_that_she_lands_in(scene, frame, land_frame):
    floor()
    rig = figures.acrobat()
    timing = {"frame": frame, "land_frame": land_frame, "contact": "BOTTOM"}
    assert arc_throw.throw(rig, SPOT, pivot="BODY", squash=0.3, **timing).contacts
    assert sizes(pose(rig, land_frame))[2] == approx(0.7, abs=2e-3)
    skin = rig.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert min((skin.matrix_world @ v.co).z for v in skin.data.vertices) == approx(0, abs=1e-3)


def test_a_throw_over_a_forgotten_squash_is_not_stale(rubber):
    bounce(rubber)
    arc_throw.forget(rubber)
    bounce(rubber, (0, 3, 0), squash=0)
    assert not arc_throw.stored(rubber)[0].is_stale()


def test_clearing_it_together_with_its_duplicate_leaves_no_empty(rubber):
    bounce(rubber)
    arc_throw.clear([rubber, duplicate(rubber)])
    assert len(bpy.data.objects) == 3
