"""With a control, the hand takes on the flight's velocity, and the prop keeps its true arc."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from tests.support.building import ball, box, constrain, curves, empty, key, swinging_rig
from tests.support.editing import duplicate, reload, slide
from tests.support.hands import circle, pop, put_in, rigify_bones, two_hands
from tests.support.playback import gap, keys_of, path, place, snapshot

pytestmark = pytest.mark.usefixtures("scene")

CATCH = {"ending": "STICK", "grip": "SAME", "ease": 3}


@pytest.fixture
def hands():
    circle(rig := two_hands(), 80)
    return rig.pose.bones["hand.R"], rig.pose.bones["hand.L"]


def toss(prop, thrower, catcher, frame=17, land_frame=36, **settings):
    controls = {"thrower_control": thrower, "catcher_control": catcher}
    settings = CATCH | controls | settings
    return arc_throw.throw(prop, catcher, frame=frame, land_frame=land_frame, **settings)


def assert_smooth_and_true(prop, throw):
    start, end = throw.release_frame, throw.land_frame
    assert max(pop(prop, frame)[0] for frame in (start, end)) < 0.08
    frames = np.linspace(start, end, 40)
    times, duration = (frames[:, None] - start) / 24, (end - start) / 24
    first, last = place(prop, start), place(prop, end)
    arc = first + (last - first) * times / duration + (0, 0, 9.81 / 2) * times * (duration - times)
    assert gap(path(prop, frames), arc) < 1e-3


@pytest.mark.parametrize("how", ["constraint", "parent"])
def test_the_hands_give_and_the_arc_is_true(hands, how):
    prop = put_in(ball(), hands[0], how)
    frames = np.arange(10, 43, 0.5)
    rig, before = hands[0].id_data, snapshot()
    paths, keys = [path(hand, frames) for hand in hands], list(map(keys_of, curves(rig)))
    throw = toss(prop, *hands)
    assert not throw.warnings
    assert_smooth_and_true(prop, throw)
    for hand, old, switch in zip(hands, paths, (17, 36), strict=True):
        moved = np.linalg.norm(path(hand, frames) - old, axis=1)
        assert moved[(np.abs(frames - switch) >= 3) | (frames == switch)].max() < 1e-6
        assert 0.02 < moved.max() < 0.15
    assert list(map(keys_of, curves(rig))) == keys
    assert not arc_throw.stored(prop)[0].is_stale()
    bpy.context.scene.frame_set(1)
    arc_throw.clear(prop)
    assert snapshot() == before


def test_a_still_parent_follows_through_without_taking_the_prop_along():
    hand = empty("Hand", (0, 0, 1))
    prop = ball(parent=hand)
    throw = arc_throw.throw(prop, (3, 0, 0), frame=10, ease=4, thrower_control=hand)
    assert pop(prop, 10)[0] < 0.08
    assert place(hand, 11.3)[0] > 0.03
    assert place(prop, 13)[0] == approx(3 * 3 / (throw.land_frame - 10), abs=1e-3)
    assert not throw.warnings


def test_balls_share_one_offset_for_each_hand(hands):
    right, left = hands
    first, second = put_in(ball("First"), right), put_in(ball("Second"), left)
    before = snapshot()
    throws = {first: toss(first, right, left, 17, 29), second: toss(second, left, right, 25, 44)}
    assert [len(hand.constraints) for hand in hands] == [1, 1]
    for prop, throw in throws.items():
        assert_smooth_and_true(prop, throw)
        assert not arc_throw.stored(prop)[0].is_stale()
    arc_throw.clear(first)
    assert_smooth_and_true(second, throws[second])
    bpy.context.scene.frame_set(1)
    arc_throw.clear(second)
    assert snapshot() == before


def test_it_follows_a_changed_swing_after_reopening(hands, tmp_path):
    toss(put_in(ball(), hands[0]), *hands)
    reload(tmp_path)
    prop, hand = bpy.data.objects["Ball"], bpy.data.objects["Juggler"].pose.bones["hand.R"]
    (stored,) = arc_throw.stored(prop)
    assert stored.settings["thrower_control"] == hand
    assert not stored.is_stale()
    key(hand, "location", {15: (0.1, 0.1, 0.1)})
    assert arc_throw.stored(prop)[0].is_stale()
    assert_smooth_and_true(prop, *arc_throw.update(prop))
    assert len(hand.constraints) == 1
    arc_throw.throw(prop, (1, 0, 0), frame=17)
    assert not hand.constraints
    assert not [obj for obj in bpy.data.objects if obj.name.endswith("Offset")]


@pytest.mark.parametrize("change", ["keys", "influence", "forget"])
def test_an_offset_that_the_user_has_taken_over_is_kept(hands, change):
    prop = put_in(ball(), hands[0])
    toss(prop, *hands)
    offset = hands[0].constraints[0]
    if change == "keys":
        key(offset.target, "location", {60: (0, 0, 0), 70: (0, 0, 0.2)})
    elif change == "influence":
        offset.influence = 0.5
    else:
        arc_throw.forget(prop)
    frames = [15.5, 18.5, 70]
    played = path(hands[0], frames)
    if change != "forget":
        assert_smooth_and_true(prop, *arc_throw.update(prop))
    arc_throw.clear(prop)
    assert gap(path(hands[0], frames), played) < 1e-6


@pytest.mark.parametrize(
    "arc",
    [
        {},
        {"depth": 0.03},
        {"apex_time": 0.6, "hang": 0.4, "slow_motion": (0.3, 0.7, 0.5)},
        {"speed": 8, "lob": True, "whole_frames": True},
    ],
)
def test_a_hand_that_gives_is_aimed_at_as_the_user_keyed_it(hands, arc):
    prop = put_in(ball(), hands[0])
    settings = {"frame": 1, "ending": "STICK", "ease": 3, "catcher_control": hands[1], **arc}
    keyed = arc_throw.throw(prop, hands[1], **settings)
    assert not arc_throw.stored(prop)[0].is_stale()
    previewed = arc_throw.solve(prop, hands[1], **settings)
    assert previewed.land_frame == pytest.approx(keyed.land_frame, abs=2e-3)
    hands[1].id_data.location.x += 0.01
    assert arc_throw.stored(prop)[0].is_stale()


def test_a_control_that_the_hand_barely_follows_is_named(hands):
    control = empty("Control")
    constrain(hands[0], "COPY_LOCATION", control, use_offset=True, use_z=False)
    throw = toss(put_in(ball(), hands[0]), *hands, thrower_control=control, land_frame=28)
    assert [note.kind for note in throw.notes] == ["hand_lags"]
    assert f"jump of {pop(bpy.data.objects['Ball'], 17)[0]:.1f} m/s" in throw.warnings[0]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (lambda prop: {"catcher_control": empty("Lamp")}, '"Lamp" does not move the hand'),
        (lambda prop: {"thrower_control": prop}, "moves with"),
        (lambda prop: {"thrower_control": (1, 2, 3)}, "must be an object or a pose bone"),
        (lambda prop: {"ease": 0}, "needs an Ease"),
        (lambda prop: {"ending": "STOP", "grip": "FREE"}, "and the ending STICK"),
    ],
)
def test_what_cannot_work_is_refused(hands, settings, words):
    prop = put_in(ball(), hands[0])
    settings, before = settings(prop), snapshot()
    with pytest.raises(ThrowError, match=words):
        toss(prop, *hands, **settings)
    assert snapshot() == before


def test_a_volley_has_no_hand(hands):
    with pytest.raises(ThrowError, match="no grip to keep"):
        arc_throw.volley(ball(), hands[1], copies=2, ending="STICK", grip="SAME")
    with pytest.raises(ThrowError, match="cannot ease a hand"):
        arc_throw.volley(ball(), (3, 0, 0), copies=2, ease=2, thrower_control=hands[0])


@pytest.mark.slow
def test_rigify_ik_hands_follow_through():
    with rigify_bones() as bones:
        right, left = bones["hand_ik.R"], bones["hand_ik.L"]
        for control, x in (right, 0.35), (left, -0.35):
            control.location = np.array(control.bone.matrix_local)[:3, :3].T @ (x, -0.3, 0)
        prop = put_in(ball(radius=0.04), bones["DEF-hand.R"], "parent")
        controls = {"thrower_control": right, "catcher_control": left}
        throw = toss(prop, None, bones["DEF-hand.L"], **controls)
        assert not throw.warnings
        assert_smooth_and_true(prop, throw)
        assert not arc_throw.stored(prop)[0].is_stale()
        with pytest.raises(ThrowError, match=r'"rig:foot_ik.L" does not move the hand'):
            toss(prop, right, bones["DEF-hand.L"], catcher_control=bones["foot_ik.L"])


def offsets():
    return [obj for obj in bpy.data.objects if "Offset" in obj.name]


def assert_smooth_and_fresh(prop):
    for stored in arc_throw.stored(prop):
        assert max(pop(prop, frame)[0] for frame in (stored.frame, stored.result.land_frame)) < 0.08
        assert not stored.is_stale()
        assert "hand_lags" not in [note.kind for note in stored.result.notes]


def test_a_throw_on_the_frame_of_its_hold_has_the_hand_follow_through(hands):
    arc_throw.hold(prop := ball(), hands[0], 17, snap=True)
    throw = toss(prop, *hands)
    assert not throw.warnings
    assert gap((place(hands[0], 17.02) - place(hands[0], 17)) * 24 / 0.02, throw.velocity) < 0.15
    assert not arc_throw.stored(prop)[0].is_stale()


def test_a_catch_and_a_release_on_one_frame_name_the_jump(hands):
    arc_throw.hold(prop := ball(), hands[0], 1, snap=True)
    toss(prop, hands[0], hands[0])
    (warning,) = toss(prop, *hands, 36, 56).warnings
    assert "another release or catch on frame 36" in warning


@pytest.mark.parametrize("other", ["leaves", "is a duplicate"])
def test_two_props_share_a_frame_in_one_hand(hands, other):
    right, left = hands
    toss(first := put_in(ball(), right), right, left)
    if other == "leaves":
        toss(second := put_in(ball("Second"), left), left, right, 36, 52)
    else:
        arc_throw.update(second := duplicate(first))
    assert_smooth_and_fresh(first)
    assert_smooth_and_fresh(second)
    arc_throw.clear(second)
    assert_smooth_and_fresh(first)


@pytest.mark.parametrize("is_same_prop", [True, False])
def test_an_offset_spares_a_catch_that_has_no_control(hands, is_same_prop):
    right, left = hands
    first = put_in(ball(), right)
    second, frame = (first, 38) if is_same_prop else (put_in(ball("Second"), left), 34)
    toss(first, right, left, catcher_control=None)
    toss(second, left, right, frame, 56)
    assert_smooth_and_fresh(first)
    arc_throw.update(first)
    for prop in {first, second}:
        assert_smooth_and_fresh(prop)


def test_a_push_that_has_half_a_frame_still_meets_the_flight(hands):
    right, left = hands
    toss(put_in(ball(), left), left, left, 49.5, 64, thrower_control=None, catcher_control=None)
    toss(prop := put_in(ball("Second"), left), left, right, 50, 67)
    assert pop(prop, 50)[0] < 0.15


def test_offsets_slide_with_the_shot(hands):
    toss(prop := put_in(ball(), hands[0]), *hands)
    for obj in bpy.data.objects:
        slide(obj, 10)
    assert_smooth_and_true(prop, *arc_throw.update(prop))
    assert len(offsets()) == 2
    arc_throw.clear(prop)
    assert not offsets()


def test_forgetting_one_prop_leaves_only_its_own_pushes(hands):
    frames = np.arange(10, 80, 1.5)
    plain = path(hands[0], frames)
    toss(first := put_in(ball(), hands[0]), *hands)
    toss(second := put_in(ball("Second"), hands[0]), *hands, 49, 68)
    eased = path(hands[0], frames)
    arc_throw.forget(first)
    assert gap(path(hands[0], frames), eased) < 1e-6
    arc_throw.clear(second)
    assert gap(path(hands[0], frames), np.where(frames[:, None] < 30, eased, plain)) < 1e-6


@pytest.mark.parametrize("deleted", ["prop", "control"])
def test_an_update_removes_the_offset_of_what_was_deleted(hands, deleted):
    hands[0].id_data.parent = control = empty("Control")
    prop = put_in(ball(), hands[0])
    toss(prop, *hands, thrower_control=control, catcher_control=control)
    bpy.data.objects.remove(prop if deleted == "prop" else control)
    arc_throw.update()
    assert not offsets()
    assert deleted == "control" or not control.constraints


def test_a_muted_offset_is_named(hands):
    toss(prop := put_in(ball(), hands[0]), *hands)
    hands[0].constraints[0].mute = True
    before = snapshot()
    with pytest.raises(ThrowError, match=r'"Throw Offset" of "Juggler:hand\.R" is switched off'):
        arc_throw.update(prop)
    assert snapshot() == before


@pytest.mark.parametrize(
    "arc", [{}, {"speed": 10}, {"apex_time": 0.6, "terminal_speed": 20}], ids=str
)
def test_a_giving_hand_makes_it_stale_only_when_it_is_moved(scene, arc):
    catcher, prop = swinging_rig("Catcher", (5, 0, 0)), box(location=(0, 0, 2))
    bones = catcher.pose.bones
    giving = {"ending": "STICK", "ease": 3, "catcher_control": bones["arm"], "turns": 1}
    arc_throw.throw(prop, bones["hand"], frame=12, **giving, **arc)
    assert not arc_throw.stored(prop)[0].is_stale()
    catcher.location.y += 0.003
    assert arc_throw.stored(prop)[0].is_stale()
