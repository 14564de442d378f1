"""Holding: what Blender plays is compared with the holder's own motion."""

import bpy
import numpy as np
import pytest

import arc_throw
from arc_throw import ThrowError, api
from tests.support import building, editing
from tests.support.building import box, constrain, empty, held_prop, key, swinging_rig
from tests.support.playback import degrees_apart, gap, place, pose, poses, snapshot
from tests.support.shared import asset


def assert_carried(thing, holder, start, end, first=None):
    """It keeps the place in the holder that it has on the first frame, or that `first` gives."""
    frames = np.linspace(start, end, 8)
    grip = np.linalg.solve(pose(holder, start), pose(thing, start) if first is None else first)
    assert np.abs(poses(thing, frames) - poses(holder, frames) @ grip).max() < 1e-4


def assert_taken(thing, holder, frame, **more):
    """Hold it, and check that nothing changes up to the frame and that it is carried after."""
    frames = [1, frame - 1, frame - 0.25, frame]
    before = poses(thing, frames)
    made = arc_throw.hold(thing, holder, frame, **more)
    assert np.abs(poses(thing, frames) - before).max() < 1e-4
    assert_carried(thing, holder, frame, frame + 30.3)
    return made


@pytest.fixture
def hand(scene):
    return swinging_rig("Taker", (2, 1, 0), rotation_euler=(0, 0, 1)).pose.bones["hand"]


@pytest.fixture
def other(scene):
    obj = empty("Other", scale=(2, 2, 2))
    key(obj, "location", {1: (0, 3, 1), 150: (2, 5, 2)})
    key(obj, "rotation_euler", {1: (0, 0, 0), 150: (1, 2, 3)})
    return obj


def lying():
    return box("Prop", location=(1, 0, 1), rotation_euler=(0.3, 0.2, 1), scale=(1, 2, 0.5))


def keyed(last):
    key(prop := lying(), "location", {1: (0, 0, 0), last: (1, 1, 1)})
    return prop


def in_strip():
    building.push_down(prop := keyed(40))
    return prop


def under_still_parent():
    prop = lying()
    prop.parent = empty("Shelf", (1, 2, 3), rotation_euler=(1, 0, 2), scale=(1, 2, 3))
    prop.delta_location, prop.delta_rotation_euler = (0, 1, 0), (0, 0.5, 0)
    return prop


PROPS = {
    "lying": (lying, False),
    "keyed before": (lambda: keyed(8), False),
    "under a still parent": (under_still_parent, False),
    "a free bone": (lambda: building.rig(location=(1, 0, 0)).pose.bones["free"], False),
    "keyed after": (lambda: keyed(40), True),
    "in a strip": (in_strip, True),
    "parented to a hand": (lambda: held_prop("parent"), True),
    "constrained to a hand": (lambda: held_prop("constraint"), True),
    "a bone in a hand": (lambda: swinging_rig().pose.bones["prop"], True),
}


@pytest.mark.parametrize("kind", PROPS)
def test_hold_throw_catch_and_clear(hand, other, kind):
    make, needs_helper = PROPS[kind]
    prop = make()
    before = snapshot()
    made = assert_taken(prop, hand, 10.5)
    assert (made.frame, made.holder, made.helper is not None) == (10.5, hand, needs_helper)
    assert bool(made.warnings) == (kind in ("keyed after", "in a strip"))
    held = pose(prop, 20)
    arc_throw.throw(prop, other, frame=20, land_frame=44, ending="STICK")
    assert np.abs(pose(prop, 20) - held).max() < 1e-4
    assert_taken(prop, hand, 55)
    assert [each.frame for each in arc_throw.holds(prop)] == [10.5, 55]
    played = poses(prop, frames := [5, 15.5, 30, 50.5, 60])
    (again,) = arc_throw.update(prop)
    assert not [text for text in again.warnings if "Not updated" in text]
    assert not arc_throw.stored(prop)[0].is_stale()
    assert np.abs(poses(prop, frames) - played).max() < 1e-4
    bpy.context.scene.frame_set(1)
    arc_throw.clear(prop)
    assert snapshot() == before


@pytest.mark.parametrize("kind", ["lying", "parented to a hand", "a free bone"])
def test_snap_puts_it_in_the_holder_at_its_own_size(other, kind):
    prop = PROPS[kind][0]()
    before = pose(prop, 9.9)
    arc_throw.hold(prop, other, 10, snap=True)
    assert np.abs(pose(prop, 9.9) - before).max() < 1e-5
    for frame in 10, 30.5:
        held = pose(prop, frame)
        assert gap(held[:3, 3], place(other, frame)) < 1e-4
        assert degrees_apart(held, pose(other, frame)) < 0.01
        assert gap(*(np.linalg.norm(m[:3, :3], axis=0) for m in (held, before))) < 1e-4


@pytest.mark.parametrize("frame", [20, 30])
def test_picking_up_follows_a_changed_landing(hand, frame):
    prop, mark = lying(), empty("Mark", (3, 0, 0))
    arc_throw.throw(prop, mark, frame=1, land_frame=20, turns=1)
    assert_taken(prop, hand, frame)
    mark.location.y = 1
    arc_throw.update(prop)
    assert gap(place(prop, frame), mark.location) < 1e-4
    assert not arc_throw.stored(prop)[0].edited
    assert_carried(prop, hand, frame, 60)


def test_a_hold_cuts_a_flight_short_and_deleting_it_gives_that_back(hand, other):
    prop = lying()
    arc_throw.throw(prop, other, frame=1, land_frame=30, turns=1, ending="STICK")
    flown = poses(prop, frames := [10, 20.5, 40])
    assert_taken(prop, hand, 15)
    arc_throw.clear(prop, 15)
    assert np.abs(poses(prop, frames) - flown).max() < 1e-5


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_passing_from_hand_to_hand_takes_one_constraint_for_each(hand, other, mode):
    prop = lying()
    prop.rotation_mode = mode
    before = snapshot()
    for index in range(4):
        assert_taken(prop, (hand, other)[index % 2], 5 + 10 * index)
    assert len(prop.constraints) == 2
    bpy.context.scene.frame_set(1)
    arc_throw.clear(prop)
    assert snapshot() == before


def test_a_throw_on_the_same_frame_starts_from_the_hold(hand):
    prop = lying()
    arc_throw.throw(prop, (5, 0, 0), frame=10, land_frame=30)
    arc_throw.hold(prop, hand, 10, snap=True)
    assert gap(arc_throw.solve(prop, (4, 0, 0), frame=10).position(10), place(hand, 10)) < 1e-4
    arc_throw.throw(prop, (4, 0, 0), frame=10, land_frame=30)
    arc_throw.update(prop)
    assert gap(place(prop, 10), place(hand, 10)) < 1e-4
    assert gap(place(prop, 40), (4, 0, 0)) < 1e-4
    api.clear_hold(prop, 10)
    assert gap(place(prop, 10), (1, 0, 1)) < 1e-4
    assert (arc_throw.holds(prop), len(arc_throw.stored(prop))) == ([], 1)


def test_a_prop_held_from_the_start_stays_in_a_moved_rig_with_its_adjusted_grip(hand):
    prop = lying()
    arc_throw.hold(prop, hand, 1)
    arc_throw.throw(prop, (5, 0, 0), frame=10)
    bpy.context.scene.frame_set(3)
    prop.location.z += 0.1
    hand.id_data.location.y += 1
    bpy.context.view_layer.update()
    adjusted = np.array(prop.matrix_world)
    arc_throw.update(prop)
    assert_carried(prop, hand, 3, 10, first=adjusted)


def test_keys_set_in_the_hand_play_there_after_an_update(hand):
    prop, mark = lying(), empty("Mark", (3, 0, 0))
    arc_throw.throw(prop, mark, frame=1, land_frame=20)
    arc_throw.hold(prop, hand, 30, snap=True)
    editing.nudge(prop, 35, "location", (0, 0, 0))
    editing.nudge(prop, 45, "location", (0, 0, 0.2))
    played = poses(prop, frames := [30, 33, 40.5, 50])
    mark.location.y = 1
    arc_throw.update(prop)
    assert np.abs(poses(prop, frames) - played).max() < 1e-4
    assert gap(place(prop, 29.5), mark.location) < 1e-4


@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_snapping_hold_keeps_its_adjusted_grip(hand, other, is_keyed):
    prop = lying()
    if is_keyed:
        arc_throw.throw(prop, (3, 0, 0), frame=1, land_frame=15)
    arc_throw.hold(prop, hand, 30, snap=True)
    if is_keyed:
        editing.nudge(prop, 30, "location", (0.1, 0, 0))
    else:
        prop.location.x += 0.1
        prop.rotation_euler.y += 0.5
    played = poses(prop, frames := [30, 40.5])
    for step in lambda: arc_throw.hold(prop, other, 20), *[lambda: arc_throw.update(prop)] * 2:
        step()
        assert np.abs(poses(prop, frames) - played).max() < 1e-4
    arc_throw.hold(prop, hand, 30, snap=True)
    assert gap(place(prop, 40), place(hand, 40)) < 1e-4


@pytest.mark.parametrize("change", ["moved parent", "keyed parent", "earlier key", "slid"])
def test_an_update_puts_a_first_hold_back_in_the_hand(hand, change):
    prop = keyed(40 if change == "slid" else 8)
    prop.parent = shelf = empty("Shelf")
    arc_throw.hold(prop, hand, 20, snap=True)
    if change == "moved parent":
        shelf.location.x = 2
    elif change == "keyed parent":
        key(shelf, "location", {1: (0, 0, 0), 50: (3, 0, 0)})
    elif change == "earlier key":
        key(prop, "location", {8: (3, 1, 1)})
    else:
        editing.slide(prop, -10)
    arc_throw.update(prop)
    start = arc_throw.holds(prop)[0].frame
    assert max(gap(place(prop, frame), place(hand, frame)) for frame in (start, 50)) < 1e-4


def test_an_update_says_when_a_hold_comes_to_hide_animation(hand):
    arc_throw.hold(prop := lying(), hand, 1, snap=True)
    arc_throw.throw(prop, (3, 0, 0), frame=10)
    prop.driver_add("scale", 0).driver.expression = "1 + frame / 1000"
    assert "From the hold on" in arc_throw.update(prop)[0].warnings[-1]


@pytest.mark.parametrize("kind", ["lying", "parented to a hand"])
def test_a_slid_hold_is_made_again_on_its_new_frame(hand, kind):
    prop = PROPS[kind][0]()
    lay = pose(prop, 14)
    arc_throw.hold(prop, hand, 10)
    editing.slide(prop, 4)
    assert arc_throw.holds(prop)[0].frame == 14
    arc_throw.update(prop)
    assert_carried(prop, hand, 14, 40, first=lay)


@pytest.mark.parametrize("kind", ["lying", "parented to a hand"])
def test_holds_survive_saving_and_duplicating(hand, tmp_path, kind):
    prop = PROPS[kind][0]()
    unheld = pose(prop, 30)
    arc_throw.hold(prop, hand, 10)
    held = pose(prop, 30)
    editing.reload(tmp_path)
    prop = bpy.data.objects["Prop"]
    twin = editing.duplicate(prop)
    arc_throw.update(twin)
    arc_throw.clear(prop)
    assert np.abs(poses(prop, [30]) - unheld).max() < 1e-5
    assert np.abs(poses(twin, [30]) - held).max() < 1e-4
    arc_throw.clear(twin)
    assert not twin.constraints
    assert not [obj for obj in bpy.data.objects if "Hold" in obj.name]


def test_the_playhead_and_hiding_make_no_difference(scene, hand):
    results = []
    for now, is_hidden in (1, False), (50, True):
        prop = keyed(8)
        scene.frame_set(now)
        prop.hide_viewport = hand.id_data.hide_viewport = is_hidden
        arc_throw.hold(prop, hand, 12)
        assert scene.frame_current == now
        prop.hide_viewport = hand.id_data.hide_viewport = False
        results.append(poses(prop, [4, 12, 30.5]))
    assert np.abs(results[0] - results[1]).max() < 1e-6


def test_the_frame_defaults_to_the_current_one_under_time_stretching(scene, hand):
    scene.render.frame_map_new, prop = 200, keyed(4)
    scene.frame_set(20)
    assert_taken(prop, hand, 20)
    scene.frame_set(20)
    assert arc_throw.hold(prop, hand).frame == 20


def test_a_rigid_body_is_taken_from_the_simulation(hand):
    building.add_rigid_body(prop := box("Prop", location=(0, 0, 5)))
    fallen = poses(prop, range(1, 11))[-1]
    arc_throw.hold(prop, hand, 10)
    played = poses(prop, range(1, 21))
    assert np.abs(played[9] - fallen).max() < 1e-4
    assert (
        np.abs(played[19] - pose(hand, 20) @ np.linalg.solve(pose(hand, 10), fallen)).max() < 1e-4
    )


def test_refusals_name_the_cause_and_change_nothing(hand):
    prop, flat = lying(), empty("Flat", scale=(1, 0, 1))
    constrain(follower := empty("Follower"), "COPY_LOCATION", prop)
    arc_throw.throw(prop, hand, frame=20, land_frame=40, ending="STICK")
    before = snapshot()
    for arguments, words in (
        ((prop, prop), "cannot hold itself"),
        ((prop, follower, 5), '"Follower" moves with "Prop"'),
        ((prop, "Taker"), "holder must be an object or a pose bone, not a name"),
        ((prop, (1, 2, 3)), "holder must be"),
        ((prop, hand, float("nan")), "Frame"),
        ((prop, flat, 5), "scale of 0"),
        ((hand, prop), "connected to its parent"),
    ):
        with pytest.raises(ThrowError, match=words):
            arc_throw.hold(*arguments)
    with pytest.raises(ThrowError, match="True or False"):
        arc_throw.hold(prop, hand, snap="no")
    assert snapshot() == before


def test_a_deleted_holder_is_named_and_can_be_cleared(other):
    prop = lying()
    arc_throw.hold(prop, other, 1)
    bpy.data.objects.remove(other)
    assert arc_throw.holds(prop)[0].holder is None
    with pytest.raises(ThrowError, match='"Other", which holds "Prop" from frame 1, is gone'):
        arc_throw.update(prop)
    arc_throw.clear(prop)
    assert (len(prop.constraints), prop.animation_data) == (0, None)


def juggle(prop, hands, count=5):
    arc_throw.hold(prop, hands[0], 1, snap=True)
    for index in range(count):
        frame, catcher = 5 + 20 * index, hands[(index + 1) % len(hands)]
        arc_throw.throw(prop, catcher, frame=frame, land_frame=frame + 12, turns=1, ending="STICK")


def assert_juggled(prop, hands, count=5):
    for index in range(count):
        land, catcher = 17 + 20 * index, hands[(index + 1) % len(hands)]
        assert gap(place(prop, land), place(catcher, land)) < 1e-4
        assert_carried(prop, catcher, land + 1 / 64, land + 8, _carried(prop, catcher, land))


def _carried(prop, catcher, land):
    return pose(catcher, land + 1 / 64) @ np.linalg.solve(pose(catcher, land), pose(prop, land))


@pytest.mark.parametrize(("kind", "count"), [("lying", 2), ("lying", 1), ("a free bone", 2)])
def test_many_catches_take_one_constraint_for_each_hand(hand, other, kind, count):
    prop, hands = PROPS[kind][0](), [hand, other][:count]
    before = snapshot()
    juggle(prop, hands)
    assert not any(each.edited or each.is_stale() for each in arc_throw.stored(prop))
    hand.id_data.location.x += 0.5
    arc_throw.update(prop)
    assert len(prop.constraints) == count
    assert_juggled(prop, hands)
    hand.id_data.location.x -= 0.5
    bpy.context.scene.frame_set(1)
    arc_throw.clear(prop)
    assert snapshot() == before


def test_a_turned_catcher_makes_a_shared_catch_stale(scene):
    prop, stand = lying(), empty("Stand", (3, 0, 0))
    juggle(prop, [stand], 1)
    key(stand, "rotation_euler", {10: (0, 0, 0), 15: (0, 0, 1)})
    assert arc_throw.stored(prop)[0].is_stale()


def test_a_resized_catcher_gets_another_constraint(other):
    key(other, "scale", {1: (1, 1, 1), 12: (2, 2, 2)})
    juggle(prop := lying(), [other], 2)
    assert len(prop.constraints) == 2
    assert_juggled(prop, [other], 2)


@pytest.mark.parametrize("forgotten", [1, 5])
def test_a_shared_constraint_stays_for_forgotten_keys(other, forgotten):
    juggle(prop := lying(), [other], 1)
    arc_throw.forget(prop, forgotten)
    arc_throw.clear(prop)
    assert_carried(prop, other, 20, 40)


@pytest.mark.parametrize(("count", "forgotten"), [(2, 5), (2, 45), (1, 25)])
def test_forgetting_one_of_many_catches_changes_nothing(hand, other, count, forgotten):
    juggle(prop := lying(), [hand, other][:count], 4)
    played = poses(prop, frames := np.arange(2.5, 85, 2))
    bpy.context.scene.frame_set(1)
    arc_throw.forget(prop, forgotten)
    arc_throw.update(prop)
    assert np.abs(poses(prop, frames) - played).max() < 1e-3
    assert not [each.frame for each in arc_throw.stored(prop) if each.helper or each.edited]


def test_keys_set_after_a_shared_catch_stay_in_the_hand(hand, other):
    juggle(prop := lying(), [hand, other], 2)
    editing.nudge(prop, 45, "location", (0, 0, 0))
    editing.nudge(prop, 55, "location", (0, 0, 0.2))
    key(prop.constraints[0], "influence", {70: 0.5})
    played = poses(prop, frames := [30, 37, 40, 50.5, 60, 75])
    arc_throw.update(prop)
    assert np.abs(poses(prop, frames[:-1]) - played[:-1]).max() < 1e-4
    pose(prop, 75)
    assert [constraint.influence for constraint in prop.constraints if constraint.influence] == [
        0.5
    ]


@pytest.mark.slow
def test_the_rogue_takes_the_axe_and_passes_it_on(scene):
    bpy.ops.import_scene.gltf(filepath=asset("Rogue.glb"))
    rig = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    rig.animation_data.action = action = next(a for a in bpy.data.actions if a.name[:5] == "Throw")
    if hasattr(action, "slots"):
        rig.animation_data.action_slot = action.slots[0]
    right, left = rig.pose.bones["handslot.r"], rig.pose.bones["handslot.l"]
    assert_taken(bpy.data.objects["Knife"], left, 8)
    bpy.ops.import_scene.gltf(filepath=asset("axe/axe_1handed.gltf"))
    axe = bpy.context.selected_objects[0]
    arc_throw.hold(axe, right, 1, snap=True)
    arc_throw.throw(axe, left, frame=16, land_frame=40, turns=1, ending="STICK")
    assert gap(place(axe, 12.5), place(right, 12.5)) < 1e-4
    assert_taken(axe, right, 45)
    assert len(axe.constraints) == 2
