"""What the user builds on a throw is kept, or marks it edited."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import box, constrain, curves, empty, held_prop, key, knife, push_down
from tests.support.editing import duplicate, named_constraint, nudge, reload, slide
from tests.support.playback import (
    degrees_apart,
    faults,
    gap,
    keys_of,
    parabola_error,
    path,
    place,
    pose,
    poses,
    snapshot,
)

pytestmark = pytest.mark.usefixtures("scene")
both_grips = pytest.mark.parametrize("grip", ["parent", "constraint"])
SHOT = np.arange(1, 100, 1.7)


def thrown_from_a_hand(grip="parent", **settings):
    prop, target = held_prop(grip), empty("Target", (6, 0, 0))
    arc_throw.throw(prop, target, frame=10, **settings)
    return prop, target


def helper_of(obj):
    return arc_throw.stored(obj)[0].helper


def update_twice(obj):
    arc_throw.update(obj)
    (throw,) = arc_throw.update(obj)
    (stored,) = arc_throw.stored(obj)
    assert not stored.edited
    assert not stored.is_stale()
    return throw


@pytest.mark.parametrize(("grip", "name"), [("parent", "Flight"), ("constraint", "Catch")])
def test_keys_on_our_constraints_outlast_an_update(grip, name):
    prop, target = thrown_from_a_hand(grip, ending="STICK")
    key(named_constraint(prop, name), "influence", {70: 0})
    returned = pose(prop, 80)
    target.location.y = 1
    throw = update_twice(prop)
    assert gap(place(prop, throw.land_frame), target.location) < 1e-4
    (curve,) = curves(prop, named_constraint(prop, name).name)
    assert tuple(curve.keyframe_points[-1].co) == (70, 0)
    if name == "Flight":
        assert np.abs(pose(prop, 80) - returned).max() < 1e-5


def flight(prop):
    return named_constraint(prop, "Flight")


def catch(prop):
    return named_constraint(helper_of(prop), "Catch")


@pytest.mark.parametrize(
    "edit",
    [
        lambda prop: key(flight(prop), "influence", {20: 0.5}),
        lambda prop: key(flight(prop), "influence", {3: 1}),
        lambda prop: key(flight(prop), "enabled", {1: True, 70: False}),
        lambda prop: flight(prop).driver_add("influence"),
        lambda prop: setattr(flight(prop), "mute", True),
        lambda prop: setattr(flight(prop), "mix_mode", "AFTER"),
        lambda prop: setattr(flight(prop), "target", empty()),
        lambda prop: setattr(catch(prop), "use_rotation_x", False),
        lambda prop: setattr(catch(prop), "target", empty()),
        lambda prop: catch(prop).inverse_matrix.identity(),
        lambda prop: setattr(helper_of(prop), "parent", empty()),
        lambda prop: setattr(helper_of(prop), "scale", (2, 2, 2)),
        lambda prop: setattr(helper_of(prop), "rotation_quaternion", (0, 1, 0, 0)),
        lambda prop: setattr(helper_of(prop), "delta_location", (0, 0, 1)),
        lambda prop: constrain(helper_of(prop), "DAMPED_TRACK", empty()),
        lambda prop: curves(helper_of(prop))[2].modifiers.new("NOISE"),
        lambda prop: setattr(curves(helper_of(prop))[2], "mute", True),
        lambda prop: setattr(curves(helper_of(prop))[2].keyframe_points[1], "type", "EXTREME"),
        lambda prop: nudge(prop, 20, "location", (0, 0, 0.1)),
    ],
)
def test_any_other_change_to_what_we_added_marks_it_edited(edit):
    prop, target = thrown_from_a_hand(ending="STICK")
    edit(prop)
    target.location.y = 1
    before = snapshot()
    assert arc_throw.stored(prop)[0].edited
    assert "edited by hand" in arc_throw.update(prop)[0].warnings[-1]
    assert snapshot() == before
    (throw,) = arc_throw.update(prop, overwrite=True)
    assert gap(place(prop, throw.land_frame), target.location) < 1e-4
    assert not arc_throw.stored(prop)[0].edited


def test_names_and_the_order_of_constraints_are_kept():
    prop, target = thrown_from_a_hand()
    helper_of(prop).name, flight(prop).name = "Path", "Let go"
    lifter = empty("Lifter")
    key(lifter, "location", {60: (0, 0, 0), 80: (0, 0, 2)})
    key(constrain(prop, "CHILD_OF", lifter), "influence", {59: 0, 60: 1}, "CONSTANT")
    target.location.y = 1
    update_twice(prop)
    assert (helper_of(prop).name, prop.constraints.keys()) == ("Path", ["Let go", "Child Of"])
    assert gap(place(prop, 80), (6, 1, 2)) < 1e-4


def test_noise_added_to_a_thrown_curve_is_kept():
    obj = box(location=(0, 0, 1))
    arc_throw.throw(obj, (8, 0, 0))
    curves(obj)[2].modifiers.new("NOISE")
    assert arc_throw.stored(obj)[0].edited
    arc_throw.clear(obj)
    (curve,) = curves(obj)
    assert ([m.type for m in curve.modifiers], curve.keyframe_points[0].co.y) == (["NOISE"], 1)


def test_the_way_out_of_the_landing_key_is_kept():
    obj, target = box(), empty("Target", (8, 0, 0))
    key(obj, "location", {1: (0, 0, 0), 90: (0, 0, 6)})
    arc_throw.throw(obj, target)
    for curve in curves(obj):
        curve.keyframe_points[-2].interpolation = "CONSTANT"
    target.location.y = 1
    update_twice(obj)
    assert gap(place(obj, 89), (8, 1, 0)) < 1e-4


@pytest.mark.parametrize("with_duplicate", [False, True])
def test_a_camera_goes_on_following_the_helper(with_duplicate):
    prop, target = thrown_from_a_hand()
    helper, camera = helper_of(prop), empty("Camera", (3, -9, 1))
    constrain(camera, "COPY_LOCATION", helper)
    twin = duplicate(prop) if with_duplicate else None
    count, target.location.y = len(bpy.data.objects), 2
    update_twice(prop)
    assert helper_of(prop) == helper
    assert gap(path(camera, SHOT[6:]), path(prop, SHOT[6:])) < 1e-5
    if twin:
        assert gap(place(twin, 90), (6, 0, 0)) < 1e-4
        assert not arc_throw.stored(twin)[0].edited
    else:
        assert len(bpy.data.objects) == count
    filmed = path(camera, SHOT)
    arc_throw.clear(prop)
    assert gap(path(camera, SHOT), filmed) == 0


def test_keys_on_the_helper_after_the_landing_are_kept():
    prop, target = thrown_from_a_hand()
    helper = helper_of(prop)
    key(helper, "location", {80: (6, 0, 3)})
    target.location.y = 2
    update_twice(prop)
    assert gap(place(prop, 80), (6, 0, 3)) < 1e-4
    arc_throw.clear(prop)
    assert gap(place(helper, 80), (6, 0, 3)) < 1e-4


@both_grips
@pytest.mark.parametrize("also", [(), ("location", "scale")])
@pytest.mark.parametrize("settings", [{}, {"turns": 1.5}, {"preset": "KNIFE"}])
def test_a_key_set_where_it_sticks_plays_there(grip, also, settings):
    prop, board = thrown_from_a_hand(grip, ending="STICK", **settings)
    key(board, "location", {50: (6, 0, 0), 90: (6, 0, 2)})
    (landed,) = arc_throw.update(prop)
    flown, stuck = poses(prop, np.arange(1, landed.land_frame, 0.7)), pose(prop, 60)
    nudge(prop, 60, "rotation_euler", (0, 0, 0.2), also)
    keyed = pose(prop, 60)
    assert gap(keyed[:3, 3], stuck[:3, 3]) < 1e-4
    assert degrees_apart(keyed, stuck) == approx(11.4, abs=1)

    update_twice(prop)
    assert np.abs(pose(prop, 60) - keyed).max() < 1e-4
    if settings or grip == "parent":  # otherwise nothing of ours keys the rotation
        assert np.abs(poses(prop, np.arange(1, landed.land_frame, 0.7)) - flown).max() < 1e-3

    in_board = np.linalg.inv(pose(board, 60)) @ keyed
    board.delta_location.y = 0.5
    throw = update_twice(prop)
    assert gap(place(prop, 60), pose(board, 60)[:3] @ in_board[:, 3]) < 0.02
    assert gap(*path(prop, [throw.land_frame - 0.001, throw.land_frame + 0.1])) < 2e-3
    assert degrees_apart(pose(prop, 60), pose(prop, throw.land_frame)) == approx(11.4, abs=1)
    arc_throw.clear(prop)
    assert curves(prop, "rotation_euler")[2].keyframe_points[-1].co.x == 60
    assert np.abs(poses(prop, np.arange(1, 10, 0.7)) - flown[:13]).max() < 1e-5


@both_grips
@pytest.mark.parametrize("frames", [(1, 25), (1, 40), range(1, 50)])
@pytest.mark.parametrize("settings", [{}, {"turns": 1.5}])
def test_keys_that_only_hold_the_grip_do_not_hide_a_later_one(grip, frames, settings):
    prop, board = held_prop(grip), empty("Board", (6, 0, 0))
    for name in "location", "rotation_euler", "scale":
        key(prop, name, dict.fromkeys([f for f in frames if f > 5], getattr(prop, name)[:]))
    held = poses(prop, np.arange(1, 10, 0.7))
    throw = arc_throw.throw(prop, board, frame=10, ending="STICK", **settings)
    assert not faults(throw)
    stuck = pose(prop, 60)
    nudge(prop, 60, "rotation_euler", (0, 0, 0.2))
    keyed = pose(prop, 60)
    assert degrees_apart(keyed, stuck) == approx(11.4, abs=1)
    assert not faults(update_twice(prop))
    assert np.abs(pose(prop, 60) - keyed).max() < 1e-4
    if settings or frames[-1] > throw.land_frame:  # otherwise the turn starts from their last key
        assert degrees_apart(pose(prop, throw.land_frame), stuck) < 0.5
    assert np.abs(poses(prop, np.arange(1, 10, 0.7)) - held).max() < 1e-5


def test_a_grab_keyed_after_the_throw_takes_the_prop_back():
    prop = held_prop("constraint")
    key(prop, "location", {40: prop.location[:]})
    in_hand = pose(prop, 80)
    arc_throw.throw(prop, (6, 0, 0), frame=10)
    key(prop.constraints[0], "influence", {70: 1})
    assert "On frame 70 it returns" in update_twice(prop).warnings[0]
    assert gap(place(prop, 69), (6, 0, 0)) < 1e-4
    assert np.abs(pose(prop, 80) - in_hand).max() < 1e-5


def test_the_helpers_child_is_renamed_and_deleted_with_it():
    prop = held_prop("parent")
    prop.location.x = 0.3
    arc_throw.throw(prop, (6, 0, 0), frame=10)
    arc_throw.rethrow(prop, 10, (6, 0, 0), frame=12)
    assert set(bpy.data.objects.keys()) == {"Prop", "Rig", "Prop Flight 12", "Prop Grip 12"}
    bpy.data.objects.remove(helper_of(prop))
    arc_throw.update(prop, overwrite=True)
    arc_throw.clear(prop)
    assert set(bpy.data.objects.keys()) == {"Prop", "Rig"}


def test_a_longer_flight_covers_a_later_key_only_for_as_long_as_it_lasts():
    obj = box()
    arc_throw.throw(obj, (8, 0, 0), frame=10, land_frame=40)
    key(obj, "location", {50: (8, 2, 0)})
    longer = arc_throw.throw(obj, (8, 0, 0), frame=10, land_frame=60)
    assert "replaces your keys on frame 50" in longer.warnings[0]
    assert parabola_error(obj, longer) < 1e-4
    arc_throw.throw(obj, (8, 0, 0), frame=10, land_frame=40)
    assert gap(path(obj, [1, 10, 40, 50]), [(0, 0, 0), (0, 0, 0), (8, 0, 0), (8, 2, 0)]) < 1e-4


def test_updates_leave_no_key_behind_among_the_users():
    obj, target = box(), empty("Target", (4, 0, 0))
    arc_throw.throw(obj, target, frame=10)
    arc_throw.throw(obj, (4, 4, 0), frame=50)
    key(obj, "location", {1: (-1, 0, 0), 100: (9, 0, 0)})
    target.location.x = 5
    for _ in range(2):
        arc_throw.update(obj)
    assert gap(path(obj, [1, 10, 49, 50]), [(-1, 0, 0), (0, 0, 0), (5, 0, 0), (5, 0, 0)]) < 1e-4
    arc_throw.clear(obj)
    assert {tuple(p.co.x for p in curve.keyframe_points) for curve in curves(obj)} == {(1, 100)}


@both_grips
@pytest.mark.parametrize("frames", [20, -3.5])
def test_the_throw_slides_along_with_the_rig_and_the_prop(grip, frames):
    prop, _target = thrown_from_a_hand(grip, turns=1, ending="STICK")
    played = poses(prop, SHOT)
    for obj in prop, bpy.data.objects["Rig"]:
        slide(obj, frames)
    (stored,) = arc_throw.stored(prop)
    assert (stored.frame, stored.slid_by, stored.edited) == (10 + frames, frames, False)
    assert stored.is_stale() == (grip == "parent")
    update_twice(prop)
    slid = poses(prop, SHOT + frames)
    assert gap(slid[:, :3, 3], played[:, :3, 3]) < 1e-3
    assert degrees_apart(slid, played) < 0.5


@pytest.mark.parametrize("grip", [None, "parent", "constraint"])
@pytest.mark.parametrize("scale", [2, 0.8])
def test_clear_finds_keys_that_were_scaled_in_time(grip, scale):
    def build():
        prop = held_prop(grip) if grip else box("Prop")
        if grip is None:
            key(prop, "location", {1: (0, 0, 0), 18: (0, 1, 0), 45: (2, 0, 0), 120: (8, 0, 0)})
        return prop

    def scale_all():
        for obj in bpy.data.objects:
            slide(obj, 0, scale=scale)

    wanted = build()
    scale_all()
    wanted = [keys_of(curve) for curve in curves(wanted)]
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    prop = build()
    arc_throw.throw(prop, (8, 0, 0), frame=10, land_frame=40, turns=1)
    arc_throw.throw(prop, (0, 0, 0), frame=50, land_frame=70)
    scale_all()
    assert all(stored.edited for stored in arc_throw.stored(prop))
    arc_throw.clear(prop)
    for curve, keys in zip(curves(prop), wanted, strict=True):
        assert np.array([k[:6] for k in keys_of(curve)]) == approx(
            np.array([k[:6] for k in keys]), abs=1e-4
        )
    assert {obj.name for obj in bpy.data.objects} <= {"Prop", "Rig"}


@pytest.mark.parametrize("how", ["copy", "operator"])
@pytest.mark.parametrize("name", ["Hero", None])
def test_a_duplicate_of_a_volleys_copy_is_the_users(how, name, tmp_path):
    throws = arc_throw.volley(knife("Arrow"), (9, 0, 0), copies=3)
    twin = duplicate(throws[0].object, how)
    twin.name = name = name or twin.name
    throws[1].object.name = "Renamed"
    reload(tmp_path)
    twin = bpy.data.objects[name]
    assert arc_throw.stored(twin)[0].volley is None
    assert arc_throw.stored(bpy.data.objects["Renamed"])[0].volley["copies"] == 3
    assert [throw.object for throw in arc_throw.update(twin)] == [twin]
    arc_throw.clear(bpy.data.objects["Arrow"])
    assert set(bpy.data.objects.keys()) == {"Arrow", name}
    assert gap(place(twin, 90), (9, 0, 0)) < 1e-4
    arc_throw.clear(twin)
    assert gap(place(twin, 90), (0, 0, 0)) == 0


@pytest.mark.parametrize("is_animated", [False, True])
def test_a_duplicate_of_a_volleys_member_is_in_no_volley(is_animated):
    members = [box("Hat", location=(0, y, 0)) for y in range(3)]
    key(members[0], "scale", {1: (1, 1, 1)} if is_animated else {})
    arc_throw.volley(members, (9, 0, 0))
    members[1].name = "Renamed"
    first, second = duplicate(members[0]), duplicate(members[0])
    arc_throw.update()
    in_volley = [arc_throw.stored(obj)[0].volley is not None for obj in (*members, first)]
    assert in_volley == [True, True, True, False]
    arc_throw.clear(first)
    assert [bool(curves(obj, "location")) for obj in (*members, first, second)] == [1, 1, 1, 0, 1]
    arc_throw.clear(members[2])
    assert [bool(curves(obj, "location")) for obj in (*members, second)] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    "build_on",
    [
        lambda copy: copy.users_collection[0].objects.link(empty("Flag", parent=copy)),
        lambda copy: constrain(empty("Camera"), "TRACK_TO", copy),
        lambda copy: key(copy, "location", {90: (9, 0, 1)}),
        lambda copy: key(copy, "color", {5: (1, 0, 0, 1)}),
        lambda copy: copy.modifiers.new("Bend", "SIMPLE_DEFORM"),
        lambda copy: setattr(copy, "data", copy.data.copy()),
        lambda copy: constrain(copy, "DAMPED_TRACK", empty()),
        lambda copy: constrain(copy, "CHILD_OF", empty()),
        lambda copy: key(copy.children[0], "location", {5: (0, 0, 1)}),
        lambda copy: copy.driver_add("hide_render"),
        lambda copy: setattr(copy, "parent", empty()),
        lambda copy: setattr(copy.material_slots[0], "link", "OBJECT"),
        lambda copy: setattr(copy, "color", (1, 0, 0, 1)),
        lambda copy: setattr(copy, "scale", (2, 2, 2)),
        lambda copy: copy.__setitem__("hero", True),
    ],
)
def test_a_copy_that_the_user_has_built_on_is_not_deleted(build_on):
    source = knife("Arrow")
    source.data.materials.append(None)
    empty("Nock", parent=source)
    copy = arc_throw.volley(source, (9, 0, 0), copies=3)[1].object
    build_on(copy)
    wanted = set(bpy.data.objects.keys()) - {"Arrow.001", "Arrow.003", "Nock.001", "Nock.003"}
    arc_throw.clear(source)
    assert set(bpy.data.objects.keys()) == wanted
    assert not arc_throw.stored(copy)


def test_a_copy_that_was_thrown_again_keeps_that_throw():
    source = knife("Arrow")
    copy = arc_throw.volley(source, (9, 0, 0), copies=3)[1].object
    arc_throw.throw(copy, (0, 5, 0), frame=60)
    arc_throw.clear(source)
    assert set(bpy.data.objects) == {source, copy}
    assert [stored.frame for stored in arc_throw.stored(copy)] == [60]


@pytest.mark.parametrize("how", ["scaled grip", "thrown", "renamed parent"])
def test_untouched_copies_never_pile_up(how):
    source, holder = knife("Arrow"), empty("Holder", scale=(2, 2, 2))
    if how == "scaled grip":
        constrain(source, "CHILD_OF", holder)
    elif how == "thrown":
        arc_throw.throw(source, (0, 3, 0), frame=-40)
    else:
        source.parent = holder
    for name in "Hand", "Holder":
        copy = arc_throw.volley(source, (9, 0, 0), copies=3)[0].object
        holder.name = name
    arc_throw.clear(copy)
    assert set(bpy.data.objects) == {source, holder}


def test_a_forgotten_duplicate_stays_as_it_is():
    prop, target = thrown_from_a_hand()
    twin = duplicate(prop)
    played = path(twin, SHOT)
    arc_throw.forget(twin)
    target.location.y = 3
    update_twice(prop)
    assert gap(path(twin, SHOT), played) == 0


def drive(holder, path, helper):
    holder.driver_add(path).driver.variables.new().targets[0].id = helper


@pytest.mark.parametrize(
    "use",
    [
        lambda prop, helper: setattr(prop.modifiers.new("M", "MIRROR"), "mirror_object", helper),
        lambda prop, helper: constrain(prop, "DAMPED_TRACK", helper, influence=0),
        lambda prop, helper: drive(prop, "hide_render", helper),
        lambda _prop, helper: drive(bpy.context.scene, "audio_volume", helper),
        lambda _prop, helper: push_down(helper),
    ],
)
def test_a_helper_that_is_in_use_outlasts_clear(use):
    prop, _target = thrown_from_a_hand()
    use(prop, helper_of(prop))
    arc_throw.clear(prop)
    assert "Prop Flight 10" in bpy.data.objects


def test_with_strips_an_update_is_the_same_wherever_the_playhead_is():
    played = []
    for playhead in 1, 10:
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
        prop = box("Prop")
        key(prop, "rotation_euler", {1: (0, 0, 0), 8: (0, 0, 1.5)})
        push_down(prop)
        arc_throw.throw(prop, (6, 0, 0), frame=10)
        nudge(prop, 110, "rotation_euler", (0.1, 0, 0))
        bpy.context.scene.frame_set(playhead)
        update_twice(prop)
        played.append(poses(prop, SHOT))
    assert np.abs(played[0] - played[1]).max() < 1e-6


def test_copies_are_deleted_although_their_source_has_changed():
    source = knife("Arrow")
    key(source, "scale", {1: (1, 1, 1), 40: (2, 2, 2)})
    box("Feather", parent=source)
    arc_throw.volley(source, empty("Target", (9, 0, 0)), copies=3, ending="STICK")
    source.color = 1, 0, 0, 1
    source.modifiers.new("Bend", "SIMPLE_DEFORM")
    bpy.context.scene.frame_set(20)
    arc_throw.clear(source)
    assert set(bpy.data.objects.keys()) == {"Arrow", "Feather", "Target"}


def test_a_members_own_changes_outlast_an_update_of_the_volley():
    members, target = [knife("Arrow", (0, y, 0)) for y in range(3)], empty("Target", (9, 0, 0))
    arc_throw.volley(members, target, ending="STICK", turns=1)
    bpy.context.view_layer.update()
    members[0].constraints[0].mute = True
    members[1].rotation_euler.z = 1
    arc_throw.update()
    assert members[0].constraints[0].mute
    assert pose(members[1], 1)[1, 0] == approx(np.sin(1))
