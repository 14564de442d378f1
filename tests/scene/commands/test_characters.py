"""A character's centre of mass and angular momentum, measured on the meshes that Blender plays."""

from itertools import pairwise

import bmesh
import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from arc_throw.api import Draft
from tests.support import hands
from tests.support.building import add, box, constrain, empty, floor, key, mesh_of
from tests.support.figures import acrobat, angular_momentum, mass_centre, skeleton, skin
from tests.support.playback import (
    degrees_apart,
    frames_of,
    gap,
    parabola,
    path,
    place,
    pose,
    poses,
    snapshot,
    turns_since,
)
from tests.support.shared import asset

ACROSS = (0, -4, 0)


def jump(thing, target=ACROSS, **settings):
    return arc_throw.throw(
        thing, target, **{"frame": 5, "land_frame": 33, "pivot": "BODY"} | settings
    )


def off_the_arc(throw, centre_at, step=0.37):
    frames = frames_of(throw, step)
    played, times = np.array(list(map(centre_at, frames))), (frames - frames[0]) / 24
    return gap(played, parabola(played[0], played[-1], times[-1], times))


def part(rig, name):
    return rig.pose.bones[name] if name else rig


@pytest.mark.parametrize("name", ["", "root", "hips"])
@pytest.mark.parametrize("spin", ["NONE", "TUMBLE", "FREE"])
def test_the_centre_of_mass_flies_the_arc_and_the_thrown_thing_arrives(scene, name, spin):
    rig = acrobat(location=(30, 20, 0), scale=(1.2,) * 3, rotation_euler=(0, 0, 0.4))
    key(rig.pose.bones["hips"], "rotation_euler", {1: (0, 0, 0), 20: (0.5, 0, 0), 33: (0.1, 0, 0)})
    thing, before = part(rig, name), snapshot()
    upright = pose(thing, 33)
    throw = jump(thing, (31, 16, 1), spin=spin)
    assert off_the_arc(throw, lambda frame: mass_centre(rig, frame)) < 3e-3
    assert gap(place(thing, 33), (31, 16, 1)) < 1e-4
    assert degrees_apart(pose(thing, 33), upright) < 0.05
    assert gap(throw.position(20), mass_centre(rig, 20)) < 3e-3
    (stored,) = arc_throw.stored(thing)
    assert gap(stored.result.position(20), mass_centre(rig, 20)) < 1e-4
    assert not stored.is_stale()
    arc_throw.clear(thing)
    scene.frame_set(1)
    assert snapshot() == before


@pytest.mark.parametrize("interpolation", ["LINEAR", "CONSTANT"])
def test_blocked_and_linear_poses(scene, interpolation):
    rig = acrobat(interpolation=interpolation)
    assert off_the_arc(jump(rig), lambda frame: mass_centre(rig, frame), 0.19) < 3e-3


@pytest.mark.parametrize("turns", [1, -2])
def test_a_tuck_speeds_the_somersault_and_keeps_the_momentum(scene, turns):
    rig = acrobat()
    assert "body_twists" in [note.kind for note in jump(rig, spin="FREE", turns=turns).notes]
    lopsided = [angular_momentum(rig, frame, 0.25) for frame in range(6, 33, 3)]
    assert gap(lopsided, lopsided[0]) < 0.03 * np.linalg.norm(lopsided[0])
    bpy.data.objects.remove(rig.children[0])
    skin(rig, {"hips": 0.3, "thighs": 0.25, "shins": 0.2})
    throw = jump(rig, spin="FREE", turns=turns)
    momenta = [angular_momentum(rig, frame, 0.25) for frame in range(6, 33, 2)]
    assert gap(momenta, momenta[0]) < 0.03 * np.linalg.norm(momenta[0])
    played = poses(rig, range(5, 34))
    steps = np.array([turns_since(b, a).as_rotvec() for a, b in pairwise(played)])
    assert steps[:, 0].sum() == approx(turns * 2 * np.pi, rel=0.03)
    assert abs(steps[14, 0]) > 2 * abs(steps[0, 0])
    assert (throw.turns, throw.warnings) == (turns, [])


def test_in_slow_motion_the_momentum_is_kept_on_the_slowed_clock(scene):
    rig = acrobat()
    jump(rig, spin="FREE", land_frame=25, slow_motion=(0.2, 0.8, 0.5))
    true, slowed = angular_momentum(rig, 7), angular_momentum(rig, 19)
    assert gap(slowed, true / 2) < 0.02 * np.linalg.norm(true)


@pytest.mark.parametrize("spin", ["TUMBLE", "FREE"])
def test_she_lands_like_a_moving_target(scene, spin):
    rig, raft = acrobat(), empty("Raft", rotation_euler=(0, 0, 1))
    key(raft, "location", {1: ACROSS, 81: (3, -4, 0)}, "LINEAR")
    settings = {"land_rotation": "TARGET", "land_frame": None, "max_height": 1, "ending": "STICK"}
    throw = jump(rig, raft, spin=spin, **settings)
    for frame in throw.land_frame, 70:
        assert pose(rig, frame) == approx(pose(raft, frame), abs=1e-3)
    assert off_the_arc(throw, lambda frame: mass_centre(rig, frame)) < 3e-3


def test_by_the_bottom_a_thrown_hip_lands_her_on_her_feet(scene):
    floor()
    rig = acrobat()
    throw = jump(rig.pose.bones["hips"], contact="BOTTOM", frame=18, land_frame=40)
    assert gap(place(rig.pose.bones["shins"], 40, (0, 0.45, 0)), ACROSS) < 1e-3
    assert throw.warnings == []


def test_a_new_pose_makes_it_stale_and_an_update_follows(scene):
    rig = acrobat()
    jump(rig)
    key(rig.pose.bones["arm"], "rotation_euler", {19: (0.5, 0, 0)})
    assert arc_throw.stored(rig)[0].is_stale()
    (again,) = arc_throw.update(rig)
    assert off_the_arc(again, lambda frame: mass_centre(rig, frame)) < 3e-3
    assert not arc_throw.stored(rig)[0].is_stale()


def test_a_preview_over_a_keyed_jump_is_what_gets_keyed(scene):
    rig = acrobat()
    hips = rig.pose.bones["hips"]
    key(hips, "rotation_euler", {1: (0, 0, 0), 50: (1, 0, 0)})
    jump(hips, turns=1)
    before = snapshot()
    flight = Draft(hips, 5).flight((2, 2, 1), land_frame=45, pivot="BODY", spin="FREE")
    assert snapshot() == before
    jump(hips, (2, 2, 1), land_frame=45, spin="FREE")
    played, drawn = poses(hips, range(5, 46)), flight.matrices(np.arange(5, 46))
    assert gap(played[:, :3, 3], drawn[:, :3, 3]) < 2e-3
    assert degrees_apart(played, drawn) < 0.5


@pytest.mark.parametrize("how", ["parent", "hold"])
def test_what_she_carries_counts_unless_it_is_hidden(scene, how):
    rig, anvil = acrobat(), box("Anvil", (0.4,) * 3, (1, 0, 1.5))
    alone = mass_centre(rig, 20)
    if how == "hold":
        arc_throw.hold(anvil, rig.pose.bones["arm"], 1)
    else:
        anvil.parent, anvil.parent_type, anvil.parent_bone = rig, "BONE", "arm"
    body = 0.3**2 * 0.8 + 0.25**2 * 0.45 + 0.2**2 * 0.45 + 0.1**2 * 0.6
    both = (body * alone + 0.4**3 * place(anvil, 20)) / (body + 0.4**3)
    assert arc_throw.centre_of_mass(rig.pose.bones["root"]) == approx(both, abs=1e-4)
    anvil.hide_render = True
    assert arc_throw.centre_of_mass(rig, 20) == approx(alone, abs=1e-4)


def test_a_smooth_skin_is_weighed_as_its_volume_is(scene):
    rig = skeleton()

    def build(shape):
        bmesh.ops.create_uvsphere(shape, u_segments=12, v_segments=24, radius=1)
        for vertex in shape.verts:
            vertex.co = 0.12 * vertex.co.x, 0.12 * vertex.co.y, 0.45 + 0.45 * vertex.co.z

    leg = add("Leg", mesh_of(build), parent=rig)
    groups = [leg.vertex_groups.new(name=name) for name in ("thighs", "shins")]
    for vertex in leg.data.vertices:
        upper = min(max((vertex.co.z - 0.35) / 0.2, 0), 1)
        for group, weight in zip(groups, (upper, 1 - upper), strict=True):
            group.add([vertex.index], weight / 2, "REPLACE")
    leg.modifiers.new("Armature", "ARMATURE").object = rig
    key(rig.pose.bones["shins"], "rotation_euler", {1: (0, 0, 0), 11: (1, 0, 0)})
    assert gap(arc_throw.centre_of_mass(rig, 1), mass_centre(rig, 1)) < 1e-4
    assert gap(arc_throw.centre_of_mass(rig, 11), mass_centre(rig, 11)) < 0.01


def test_a_mirrored_half_counts_whole_even_if_hidden_in_the_viewport(scene):
    rig = skeleton()
    arm = skin(rig, {"arm": 0.1})
    arm.modifiers.new("Mirror", "MIRROR")
    arm.modifiers.move(1, 0)
    rig.hide_viewport = arm.hide_viewport = True
    assert arc_throw.centre_of_mass(rig) == approx((0, 0, 1.45), abs=1e-4)


def test_with_no_mesh_the_bones_are_weighed_by_length(scene):
    moments = 0.8 * 1.3 + 0.9 * 0.45 + 0.6 * 1.45
    assert arc_throw.centre_of_mass(skeleton()) == approx((0.33 / 2.3, 0, moments / 2.3), abs=1e-5)
    assert arc_throw.centre_of_mass(empty(location=(1, 2, 3))) == approx((1, 2, 3))


def test_a_puppet_of_loose_parts_and_a_rig_under_an_empty(scene):
    trunk = box("Trunk", (0.4,) * 3)
    key(box("Head", parent=trunk), "location", {1: (0, 0, 0.3), 33: (0.9, 0, 0.3)})
    throw = jump(trunk)
    head = bpy.data.objects["Head"]
    assert off_the_arc(throw, lambda f: (8 * place(trunk, f) + place(head, f)) / 9) < 3e-3
    rig = acrobat(parent=empty("Group"))
    assert off_the_arc(jump(rig.parent), lambda frame: mass_centre(rig, frame)) < 3e-3


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"ending": "BOUNCE"}, "The ending BOUNCE and Pivot BODY clash"),
        ({"depth": 0.1}, "Depth and Pivot BODY clash"),
        ({"target": None, "velocity": (0, 1, 3), "land_frame": None}, "give the Land Frame"),
    ],
)
def test_refusals(scene, settings, words):
    with pytest.raises(ThrowError, match=words):
        jump(acrobat(), **settings)


def test_a_limb_that_is_pinned_to_the_set_is_refused(scene):
    rig = acrobat()
    constrain(rig.pose.bones["arm"], "COPY_LOCATION", empty("Rail", (0.25, 0, 1.45)))
    before = snapshot()
    with pytest.raises(ThrowError, match='leaves "arm"; parent the targets'):
        jump(rig)
    assert snapshot() == before


@pytest.mark.slow
def test_a_rigify_figure_somersaults_by_its_root_and_not_by_its_torso(scene):
    with hands.rigify_bones() as bones:
        rig, feet = bones["root"].id_data, [bones[f"DEF-foot.{side}"] for side in "LR"]
        for side in "LR":
            tuck = {6: (0, 0, 0), 14: (0, 0, 0.65), 23: (0, 0, 0.65), 31: (0, 0, 0)}
            key(bones[f"foot_ik.{side}"], "location", tuck)
        standing = [place(foot, 1) for foot in feet]
        with pytest.raises(ThrowError, match='throw the bone "root" or the armature "rig"'):
            jump(bones["torso"])
        plain = jump(bones["torso"], pivot="MASS")
        assert "body_left_behind" in [note.kind for note in plain.notes]
        arc_throw.clear(bones["torso"])
        assert len(jump(bones["hand_ik.L"], pivot="MASS", ease=2).notes) == 0
        arc_throw.clear(bones["hand_ik.L"])
        throw = jump(bones["root"], spin="FREE")
        assert gap([place(foot, 40) for foot in feet], np.add(standing, ACROSS)) < 1e-3
        assert off_the_arc(throw, lambda frame: arc_throw.centre_of_mass(rig, frame), 2.3) < 3e-3


@pytest.mark.slow
def test_the_rogue_jumps_a_gap_and_stays_across(scene):
    bpy.ops.import_scene.gltf(filepath=asset("Rogue.glb"))
    hands.play(rig := bpy.data.objects["Rig"], "Jump_Full_Long")
    root = rig.pose.bones["root"]
    (warning,) = jump(root, frame=8, land_frame=42).notes
    assert warning.suggestion == ("carry_on", True)
    throw = jump(root, frame=8, land_frame=42, carry_on=True)
    assert throw.warnings == []
    assert gap(path(root, np.arange(42, 70, 0.5)), ACROSS) < 1e-4
    assert off_the_arc(throw, lambda frame: arc_throw.centre_of_mass(rig, frame), 2.3) < 3e-3


def test_what_is_weighed_does_not_depend_on_the_playhead_or_the_viewport(scene):
    rig = acrobat()
    alone = arc_throw.centre_of_mass(rig, 5)
    key(box("Later", (1, 1, 1), (3, 0, 0), parent=rig), "hide_render", {1: True, 60: False})
    scene.collection.children.link(proxies := bpy.data.collections.new("Proxies"))
    proxies.objects.link(proxy := box("Proxy", (1, 1, 1), (3, 0, 0), parent=rig))
    scene.collection.objects.unlink(proxy)
    proxies.hide_render = True
    scene.frame_set(70)
    assert arc_throw.centre_of_mass(rig, 5) == approx(alone)


def test_she_lands_on_her_feet_and_not_on_what_she_carries(scene):
    rig, pole = acrobat(), box("Pole", (0.02, 0.02, 4))
    pole.parent, pole.parent_type, pole.parent_bone = rig, "BONE", "arm"
    assert gap(place(jump(rig, contact="BOTTOM").object, 33), ACROSS) < 1e-3


def test_a_later_arrival_says_that_her_poses_stay(scene):
    assert "move the keys of its landing by 8 frames" in jump(acrobat(), delay=8).warnings[0]
