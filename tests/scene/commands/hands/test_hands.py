"""Keeping the grip, easing, and finding the release, as Blender plays them."""

import math
import warnings

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw.api import Draft
from tests.support import building
from tests.support.building import box, swinging_rig
from tests.support.editing import nudge
from tests.support.hands import circle, grip_in, play, pop, put_in, rigify_bones, two_hands
from tests.support.playback import degrees_apart, frames_of, gap, key_counts, pose, poses, snapshot
from tests.support.shared import asset

pytestmark = pytest.mark.usefixtures("scene")

CATCH = {"ending": "STICK", "grip": "SAME"}


def axe(**properties):
    """Its handle is along Z, and its head stands out along X."""
    handle = box("Axe", (0.03, 0.02, 0.4), (0.02, 0.05, -0.01), (0, 0, 0.1), **properties)
    box("Head", (0.1, 0.005, 0.08), (0.05, 0, 0.26), parent=handle)
    handle.rotation_euler = 0.4, -0.3, 1.0
    return handle


@pytest.fixture
def hands():
    other = swinging_rig("Catcher", (4, 1, 0), rotation_euler=(0, 0, 2))
    return swinging_rig("Thrower").pose.bones["hand"], other.pose.bones["hand"]


def assert_same_grip(a, b):
    assert gap(a[:3, 3], b[:3, 3]) < 1e-3
    assert degrees_apart(a, b) < 0.1


def assert_no_pop(prop, *frames):
    for frame in frames:
        velocity, spin = pop(prop, frame)
        assert velocity < 0.05
        assert spin < 0.2


@pytest.mark.parametrize(
    ("how", "settings"),
    [
        ("parent", {"preset": "AXE"}),
        ("parent", {"spin": "INHERIT", "terminal_speed": 9}),
        ("constraint", {}),
        ("constraint", {"spin": "FREE", "turns": 1, "land_frame": 30}),
        ("constraint", {"preset": "ARROW"}),
        ("constraint", {"preset": "BOTTLE"}),
    ],
    ids=str,
)
def test_it_arrives_as_it_was_held_with_no_pop(hands, how, settings):
    thrower, catcher = hands
    prop = put_in(axe(), thrower, how)
    held, before = grip_in(prop, thrower, 10), snapshot()
    wanted = Draft(prop, 10).flight(catcher, ease=3, **CATCH, **settings)
    throw = arc_throw.throw(prop, catcher, frame=10, ease=3, **CATCH, **settings)
    for frame in throw.land_frame, 60:
        assert_same_grip(grip_in(prop, catcher, frame), held)
    assert_no_pop(prop, 10, 13, throw.land_frame - 3, throw.land_frame)
    frames = frames_of(throw, 0.23)
    played, true = poses(prop, frames), wanted.matrices(frames)
    assert gap(played[:, :3, 3], true[:, :3, 3]) < 1e-3
    assert degrees_apart(played, true) < 0.5
    assert not arc_throw.stored(prop)[0].is_stale()
    arc_throw.clear(prop)
    bpy.context.scene.frame_set(10)
    assert snapshot() == before


def test_an_eased_ball_has_few_keys():
    hand, other = building.empty("Hand"), building.empty("Other", (3, 0, 0))
    building.key(hand, "location", {1: (0, 0, 0), 20: (1, 0, 1)})
    ball = building.ball()
    building.constrain(ball, "CHILD_OF", hand)
    arc_throw.throw(ball, other, frame=10, land_frame=34, ending="STICK", ease=3)
    # The hold, the release, the two joins with the arc, its top and the catch.
    assert key_counts(ball, "location")[2] == 6
    assert_no_pop(ball, 10, 34)


@pytest.mark.parametrize("how", ["parent", "constraint"])
def test_a_changed_grip_is_passed_along(hands, how):
    thrower, catcher = hands
    prop = put_in(axe(), thrower, how)
    arc_throw.throw(prop, catcher, frame=10, land_frame=30, ease=3, turns=1, **CATCH)
    arc_throw.throw(prop, thrower, frame=40, land_frame=60, ease=3, turns=1, **CATCH)
    old = grip_in(prop, thrower, 5)
    assert_same_grip(grip_in(prop, thrower, 65), old)
    assert not any(each.is_stale() for each in arc_throw.stored(prop))
    bpy.context.scene.frame_set(5)
    prop.location.y += 0.05
    prop.rotation_euler.x += 0.5
    assert arc_throw.stored(prop)[0].is_stale()
    arc_throw.update(prop)
    new = grip_in(prop, thrower, 9.5)
    assert gap(new[:3, 3], old[:3, 3]) == approx(0.05, abs=1e-3)
    assert_same_grip(grip_in(prop, catcher, 35), new)
    assert_same_grip(grip_in(prop, thrower, 65), new)
    assert_no_pop(prop, 10, 30, 40, 60)


@pytest.mark.parametrize("how", ["parent", "constraint", "hold"])
def test_a_grip_that_is_keyed_before_the_release_is_thrown_from(hands, how):
    thrower, catcher = hands
    if how == "hold":
        arc_throw.hold(prop := axe(), thrower, 1, snap=True)
    else:
        prop = put_in(axe(), thrower, how)
    arc_throw.throw(prop, catcher, frame=10, land_frame=30, turns=1, **CATCH)
    old = grip_in(prop, thrower, 5)
    for _ in range(2):
        nudge(prop, 5, "location", (0, 0.05, 0))
        new = grip_in(prop, thrower, 5)
        assert arc_throw.stored(prop)[0].is_stale()
        arc_throw.update(prop)
        for hand, frame in (thrower, 2), (thrower, 9.5), (catcher, 35):
            assert_same_grip(grip_in(prop, hand, frame), new)
    assert gap(new[:3, 3], old[:3, 3]) == approx(0.1, abs=1e-3)


def test_a_move_in_the_catcher_is_thrown_on_if_keyed_and_else_warned_of(hands):
    thrower, catcher = hands
    prop = put_in(axe(), thrower)
    arc_throw.throw(prop, catcher, frame=10, land_frame=30, ease=3, **CATCH)
    arc_throw.throw(prop, thrower, frame=40, land_frame=60, ease=3, **CATCH)
    bpy.context.scene.frame_set(35)
    assert not arc_throw.update(prop)[0].warnings
    bpy.context.scene.frame_set(35)
    prop.location.z += 0.1
    assert "on frame 35 has no key" in arc_throw.update(prop)[0].warnings[0]
    nudge(prop, 35, "location", (0, 0, 0.1))
    new = grip_in(prop, catcher, 35)
    assert [each.is_stale() for each in arc_throw.stored(prop)] == [False, True]
    assert not arc_throw.update(prop)[0].warnings
    assert_same_grip(grip_in(prop, thrower, 65), new)


def test_taking_the_hand_from_under_a_kept_grip_names_that_throw(hands):
    arc_throw.hold(prop := axe(), hands[0], 1, snap=True)
    arc_throw.throw(prop, hands[1], frame=10, land_frame=30, **CATCH)
    before = snapshot()
    with pytest.raises(
        arc_throw.ThrowError, match=r"on frame 10 keeps its grip.*delete that throw"
    ):
        arc_throw.clear(prop, 1)
    with pytest.raises(arc_throw.ThrowError, match="to move that throw, change its frame"):
        arc_throw.throw(prop, hands[1], frame=9, land_frame=30, **CATCH)
    assert snapshot() == before


def outline(prop, frame):
    bpy.context.scene.frame_set(frame)
    return np.array(
        [o.matrix_world @ v.co for o in (prop, *prop.children) for v in o.data.vertices]
    )


def assert_mirror_images(prop, early, late):
    mirrored, caught = outline(prop, early) * (-1, 1, 1), outline(prop, late)
    assert np.linalg.norm(mirrored[:, None] - caught, axis=2).min(axis=1).max() < 1e-3


@pytest.mark.parametrize("rolls", [(0.4, -0.4), (0.4, math.pi - 0.4), (1.0, 0.2)])
def test_the_left_hand_holds_it_as_a_mirror_image(rolls):
    bones = two_hands(rolls=rolls).pose.bones
    prop = put_in(axe(), bones["hand.R"])
    arc_throw.throw(prop, bones["hand.L"], frame=5, land_frame=25, preset="AXE", **CATCH)
    arc_throw.throw(prop, bones["hand.R"], frame=35, land_frame=55, preset="AXE", **CATCH)
    assert_mirror_images(prop, 1, 30)
    assert np.linalg.det(pose(prop, 30)) == approx(1)
    assert pose(prop, 60) == approx(pose(prop, 1), abs=1e-3)


def test_a_catcher_of_another_size_does_not_scale_the_grip():
    right = two_hands().pose.bones["hand.R"]
    giant = two_hands("Giant", (3, 0, 0), scale=(2, 2, 2)).pose.bones["hand.R"]
    prop = put_in(axe(), right)
    arc_throw.throw(prop, giant, frame=5, land_frame=25, **CATCH)
    moved = pose(giant, 1)[:3, 3] - pose(right, 1)[:3, 3]
    assert gap(outline(prop, 30), outline(prop, 1) + moved) < 1e-3


@pytest.mark.slow
def test_rigify_hands_mirror():
    with rigify_bones() as bones:
        prop = put_in(axe(), bones["DEF-hand.R"], "parent")
        arc_throw.throw(prop, bones["DEF-hand.L"], frame=5, land_frame=25, ease=3, **CATCH)
        assert_mirror_images(prop, 1, 30)


def rogue():
    bpy.ops.import_scene.gltf(filepath=asset("Rogue.glb"))
    knife = bpy.data.objects["Knife"]
    play(knife.parent, "Throw")
    return knife


@pytest.mark.slow
def test_the_rogue_takes_his_knife_as_his_artist_put_it_in_the_off_hand():
    knife = rogue()
    left = knife.parent.pose.bones["handslot.l"]
    arc_throw.throw(knife, left, frame=5, land_frame=25, preset="KNIFE", **CATCH)
    assert_same_grip(pose(knife, 28), pose(bpy.data.objects["Knife_Offhand"], 28))


@pytest.mark.slow
def test_the_rogue_lets_go_between_frames():
    knife, target = rogue(), (0, -6, 1.2)
    with pytest.warns(UserWarning, match="poor.*within=None"):
        assert arc_throw.find_release_frame(knife, target, frame=1) <= 7
    search = {"within": None, "step": 0.25, "preset": "KNIFE"}
    assert 16 < arc_throw.find_release_frame(knife, target, frame=1, **search) < 17


def test_what_cannot_keep_a_grip_is_refused(hands):
    thrower, catcher = hands
    loose, held = box("Loose"), put_in(axe(), thrower)
    before = snapshot()
    for prop, settings, message in (
        (loose, CATCH, 'Nothing holds "Loose"'),
        (held, {"grip": "SAME"}, "set Ending to STICK"),
        (held, CATCH | {"depth": 0}, "Depth and Grip SAME clash"),
        (held, CATCH | {"ease": 11, "land_frame": 21}, "Ease must be at most 10,"),
        (held, {"ease": -1}, "at least 0"),
    ):
        with pytest.raises(arc_throw.ThrowError, match=message):
            arc_throw.throw(prop, catcher, **settings)
    assert snapshot() == before


def test_a_juggled_ball_warns_until_it_is_eased():
    rig = two_hands()
    circle(rig, 30)
    ball, left = put_in(building.ball(), rig.pose.bones["hand.R"]), rig.pose.bones["hand.L"]
    toss = arc_throw.throw(ball, left, frame=1, land_frame=18, ending="STICK")
    assert [note.kind for note in toss.notes] == ["release_pops", "catch_pops"]
    for note, frame in zip(toss.notes, (1, 18), strict=True):
        assert note.figures["speed"] == approx(pop(ball, frame)[0], abs=0.1)
    assert not arc_throw.throw(ball, left, frame=1, land_frame=18, ending="STICK", ease=3).warnings
    assert_no_pop(ball, 1, 18)


def test_a_still_parent_is_no_hand():
    assert not arc_throw.solve(box(parent=building.empty()), (5, 0, 0), turns=3).warnings


@pytest.mark.parametrize("ending", ["BOUNCE", "SETTLE", "SIMULATE"])
def test_the_release_is_eased_before_any_ending(hands, ending):
    building.floor()
    ball = put_in(building.ball(), hands[0])
    arc_throw.throw(ball, (3, 0, 0.1), frame=10, max_height=0.5, turns=1, ending=ending, ease=3)
    assert_no_pop(ball, 10, 13)


def test_a_drop_is_eased_into_its_velocity(hands):
    building.floor()
    ball = put_in(building.ball(), hands[0], "parent")
    arc_throw.drop(ball, frame=10, velocity=(3, 0, 2), ending="STOP", ease=3)
    assert_no_pop(ball, 10, 13)


def wheel(start=60):
    """A prop on the rim of a wheel that turns once in 16 frames, at 4.7 m/s."""
    hub = building.empty("Hub", (0, 0, 1))
    building.key(hub, "rotation_euler", {start: (0, 0, 0), start + 16: (0, math.tau, 0)}, "LINEAR")
    return box("Prop", location=(0, 0, 0.5), parent=hub)


def test_the_whole_hold_is_searched_between_frames():
    prop, target = wheel(), (2, 0, 0.6)
    found = arc_throw.find_release_frame(prop, target, frame=1, within=None, step=0.25)

    def mismatch(frame):
        throw = arc_throw.solve(prop, target, frame=frame)
        return gap(throw.velocity, throw.velocity_before)

    assert found == min(np.arange(72, 76, 0.25), key=mismatch) != round(found)
    whole = arc_throw.find_release_frame(prop, target, frame=1, within=None)
    assert type(whole) is int
    assert abs(whole - found) < 1


def test_the_search_keeps_to_the_hold():
    prop, target = wheel(start=1), (2, 0, 1.35)
    hub, prop.parent = prop.parent, None
    building.key(building.constrain(prop, "CHILD_OF", hub), "influence", {1: 1, 9: 0}, "CONSTANT")
    with pytest.warns(UserWarning, match="the match is poor.*ease"):
        assert arc_throw.find_release_frame(prop, target, frame=30, within=None, step=0.5) < 9


@pytest.mark.filterwarnings("ignore:.*match is poor")
def test_the_search_stays_between_the_throws_around_it(scene):
    rig = two_hands()
    circle(rig, 70)
    right, left = rig.pose.bones["hand.R"], rig.pose.bones["hand.L"]
    ball = put_in(building.ball(), right)
    for frame, hand in (1, left), (25, right), (49, left):
        arc_throw.throw(ball, hand, frame=frame, land_frame=frame + 14, ending="STICK")
    found = arc_throw.find_release_frame(ball, right, frame=25, within=None, step=0.25)
    assert 15 <= found < 49


@pytest.mark.parametrize(
    "search", [{"step": 0}, {"step": 2}, {"step": "1"}, {"within": 0}], ids=str
)
def test_a_bad_search_is_refused(search):
    with pytest.raises(arc_throw.ThrowError, match=f"{next(iter(search))} must be"):
        arc_throw.find_release_frame(wheel(), (2, 0, 1), **search)


def test_the_search_finds_a_hold_that_starts_later(hands):
    prop, search = box(), {"frame": 1, "within": None, "land_frame": 60}
    arc_throw.hold(prop, hands[0], frame=4, snap=True)
    held = put_in(box(), hands[0])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found, wanted = (arc_throw.find_release_frame(o, (3, 0, 0), **search) for o in (prop, held))
    assert found == wanted
