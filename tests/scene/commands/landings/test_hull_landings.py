"""Things that are not round tumble on their hull, and can be told where and how to rest."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from arc_throw.api import Draft
from tests.support import sets
from tests.support.building import (
    add_rigid_body,
    ball,
    box,
    curves,
    empty,
    floor,
    fresh_scene,
    held_prop,
    key,
    knife,
)
from tests.support.editing import reload
from tests.support.landings import (
    AXES,
    PROPS,
    allowed_depth,
    corners_in,
    cylinder,
    degrees_off_up,
    gaps_to,
    imported,
    keys_a_frame,
    played_from_landing,
    seeded_request,
)
from tests.support.playback import degrees_apart, gap, keys_of, path, place, pose, snapshot
from tests.support.shared import asset

pytestmark = pytest.mark.usefixtures("scene")


def book(location=(0, 0, 0.6)):
    return box("Book", (0.2, 0.14, 0.03), location)


def all_keys(obj):
    return [keys_of(curve) for curve in curves(obj)]


def check_rests_on(level, obj, throw):
    """It never sinks, it ends lying on the level, and it has stopped before its last key."""
    played = played_from_landing(obj, throw)
    heights = corners_in(obj, played)[..., 2].min(axis=1) - level
    assert heights.min() > -allowed_depth(obj)
    assert abs(heights[-1]) < 1e-3
    last = corners_in(obj, np.array([pose(obj, throw.end_frame - back) for back in (0.1, 0)]))
    assert np.abs(last[1] - last[0]).max() < 1e-3
    # Euler angles need three keys a frame for so fast a flight, however it lands.
    is_whirling = throw.turns / (throw.land_frame - throw.release_frame) > 0.2
    assert keys_a_frame(obj, throw) < (4 if is_whirling and obj.rotation_mode == "XYZ" else 3)
    return played[-1]


def lands_as_asked(seed, props=PROPS):
    fresh_scene()
    obj, target, settings, wanted_up = seeded_request(seed, props)
    try:
        throw = arc_throw.throw(obj, target, **settings)
    except ThrowError:
        return False
    rest = check_rests_on(target.location.z, obj, throw)
    assert gap(rest[:2, 3], target.location[:2]) < 1e-3
    tilts = [note for note in throw.notes if note.kind == "rests_tilted"]
    if wanted_up and tilts:
        assert f"lies {round(degrees_off_up(rest, wanted_up), 1):g}° off" in str(tilts[0])
    elif wanted_up:
        assert degrees_off_up(rest, wanted_up) < 1
        assert "rest_up" in settings or degrees_apart(rest, pose(target, 1)) < 1
    return True


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 8), marks=pytest.mark.slow)])
def test_it_rests_on_the_mark_as_asked(seeds):
    assert all(map(lands_as_asked, seeds))


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 200, 50))
@pytest.mark.exhaustive
def test_nearly_all_of_two_hundred_requests_land(first):
    axe, bottle = asset("axe/axe_1handed.gltf"), asset("bottle_A_green.gltf.glb")
    props = PROPS | {
        "axe": (lambda: imported(axe), 2, ["Y", "-Y"]),
        "bottle": (lambda: imported(bottle), 1.5, ["Z", "Z", "X"]),
    }
    assert sum(lands_as_asked(seed, props) for seed in range(first, first + 50)) >= 48


@pytest.mark.slow
def test_a_die_shows_each_face():
    floor()
    die = box("Die", (0.016,) * 3, (0, 0, 0.2), rotation_mode="QUATERNION")
    for side, axis in AXES.items():
        throw = arc_throw.throw(
            die, (0.5, 0, 0), frame=1, preset="DIE", ending="SETTLE", rest_up=side
        )
        assert degrees_off_up(check_rests_on(0, die, throw), axis) < 1


def test_a_flipped_bottle_stands():
    floor()
    bottle = cylinder("Bottle", 0.033, 0.2, (0, 0, 0.4))
    throw = arc_throw.throw(bottle, (0.5, 0, 0), preset="BOTTLE", ending="SETTLE")
    assert degrees_off_up(check_rests_on(0, bottle, throw), (0, 0, 1)) < 1
    assert throw.turns == approx(1, abs=0.1)
    assert not throw.warnings


def test_it_falls_freely_between_contacts_and_has_no_kick():
    floor()
    crate = box("Crate", (0.8, 0.6, 0.5), (0, 0, 2))
    throw = arc_throw.throw(crate, (9, 0, 0), ending="SETTLE", turns=0.5, max_height=2)
    frames = np.arange(1, throw.end_frame, 0.5)
    played = np.array([pose(crate, frame) for frame in frames])
    is_clear = corners_in(crate, played)[..., 2].min(axis=1) > 0.08
    hops = np.flatnonzero(np.convolve(is_clear, np.ones(5), "same") == 5)
    assert (frames[hops] > throw.land_frame).any()
    bends = (played[hops - 2] - 2 * played[hops] + played[hops + 2])[:, :3, 3]
    assert np.abs(bends - (0, 0, -9.81 / 24**2)).max() < 2e-3
    centres = played[:, :3, 3]
    energies = (np.diff(centres, axis=0) ** 2).sum(axis=1) * 48**2 / 2 + 9.81 * centres[1:, 2]
    landing = int(2 * (throw.land_frame - 1))
    assert energies[landing + 1 :].max() < energies[landing - 1]


@pytest.mark.parametrize("build", [sets.stairs, sets.room])
@pytest.mark.parametrize("size", [(0.2, 0.1, 0.065), (0.3, 0.3, 0.3)])
def test_it_tumbles_over_the_set_until_it_rests(build, size):
    build()
    bpy.context.view_layer.update()
    solids = [obj for obj in bpy.data.objects if obj.name != "Floor"]
    brick = box("Brick", size, (-1.5, 0, 1.8))
    throw = arc_throw.throw(brick, (-0.55, 0.1, 1.0), ending="BOUNCE", turns=1, bounciness=0.3)
    corners = corners_in(brick, played_from_landing(brick, throw))
    gaps = np.minimum(gaps_to(solids, corners), corners[..., 2].min(axis=1))
    assert gaps.min() > -allowed_depth(brick)
    assert abs(gaps[-1]) < 1e-3
    assert corners[-1, :, 2].mean() < 0.9
    assert not throw.warnings


def test_aimed_at_a_floor_it_arrives_there_and_not_in_it():
    floor()
    obj = book()
    throw = arc_throw.throw(obj, (2, 0, 0), ending="BOUNCE", land_frame=20, turns=1.3)
    assert gap(place(obj, 20)[:2], (2, 0)) < 1e-3
    check_rests_on(0, obj, throw)


def test_with_nothing_below_it_stops_and_says_so():
    throw = arc_throw.throw(book(), (2, 0, 0), ending="BOUNCE")
    assert [note.kind for note in throw.notes] == ["cut_short"]


def test_it_rides_a_moving_bed():
    bed = box("Bed", (4, 2, 0.2), (0, 0, -0.1))
    key(bed, "location", {1: (0, 0, -0.1), 97: (8, 0, -0.1)}, "LINEAR")
    crate = box("Crate", (0.4, 0.4, 0.3), (0, 0, 1))
    throw = arc_throw.throw(crate, (1.5, 0, 0), ending="BOUNCE", land_frame=19, preset="CRATE")
    assert np.diff(path(crate, [70, 94]), axis=0)[0] == approx((2, 0, 0), abs=2e-3)
    check_rests_on(0, crate, throw)
    assert not throw.warnings
    assert not arc_throw.stored(crate)[0].is_stale()
    key(bed, "location", {97: (6, 0, -0.1)})
    assert arc_throw.stored(crate)[0].is_stale()


def test_a_bat_strikes_it():
    floor()
    bat = box("Bat", (0.05, 2, 2), (3, 0, 1))
    key(bat, "location", {12: (3.5, 0, 1), 20: (0.5, 0, 1)}, "LINEAR")
    obj = box("Block", (0.1,) * 3, (0, 0, 1))
    arc_throw.throw(obj, (1.5, 0, 1), ending="BOUNCE", land_frame=15, bounciness=0.5)
    incoming, bat_speed = 1.5 * 24 / 14, 9
    leaving = (place(obj, 20) - place(obj, 19))[0] * 24
    assert leaving == approx(-bat_speed - 0.5 * (bat_speed + incoming), rel=0.2)


def test_it_settles_on_a_slope_that_it_can_grip():
    slope = floor(size=20, rotation_euler=(0.2, 0.1, 0))
    bpy.context.view_layer.update()
    mark, obj = (0, 0, 0), book((-1.5, 0, 0.8))
    throw = arc_throw.throw(obj, mark, preset="BOOK", ending="SETTLE", rest_up="Z")
    played = np.linalg.inv(slope.matrix_world) @ played_from_landing(obj, throw)
    assert corners_in(obj, played)[..., 2].min() > -0.002
    assert played[-1, 2, 2:] == approx((1, 0.015), abs=1e-3)
    assert gap(place(obj, 99)[:2], (0, 0)) < 1e-3
    with pytest.raises(ThrowError, match="slide off a slope of 13°") as refused:
        arc_throw.throw(obj, mark, ending="SETTLE", friction=0.1)
    assert refused.value.note.suggestion.setting == "friction"


def test_it_stays_on_a_small_table_and_clear_of_what_stands_there():
    floor()
    table = box("Table", (0.7, 0.7, 0.3), (1.5, 0, 0.6))
    mug = box("Mug", (0.06, 0.06, 0.1), (1.3, 0.17, 0.8))
    bpy.context.view_layer.update()
    obj = book((0, 0, 1))
    throw = arc_throw.throw(obj, table, ending="SETTLE", max_height=0.4, preset="BOOK")
    check_rests_on(0.75, obj, throw)
    assert gaps_to([mug], corners_in(obj, played_from_landing(obj, throw))).min() > 0
    mug.location = 1.5, 0.03, 0.8
    assert arc_throw.stored(obj)[0].is_stale()
    with pytest.raises(ThrowError, match='hits "Mug"'):
        arc_throw.update(obj)


@pytest.mark.parametrize(
    ("build", "settings", "words"),
    [
        (ball, {"rest_up": "Z"}, "rolls as a ball, with no side to rest on; drop Rest Up"),
        (ball, {"land_rotation": "TARGET"}, "drop Land Rotation"),
        (knife, {"rest_up": "-Y"}, "would fall over.*Rest Up can be .*Z"),
        (box, {"rest_up": "Z", "ending": "BOUNCE"}, "needs the ending SETTLE"),
    ],
)
def test_what_cannot_be_done_is_refused_with_what_can(build, settings, words):
    floor()
    obj, before = build(location=(0, 0, 1)), snapshot()
    with pytest.raises(ThrowError, match=words):
        arc_throw.throw(obj, (2, 0, 0), **{"ending": "SETTLE"} | settings)
    assert snapshot() == before


@pytest.mark.parametrize("ending", ["BOUNCE", "SETTLE"])
def test_a_landing_stays_put_until_something_changes(ending, tmp_path):
    floor()
    settings = {"ending": ending, "turns": 1, "bounciness": 0.3}
    first = arc_throw.throw(book(), empty("Mark", (1.5, 0, 0)), **settings)
    reload(tmp_path)
    obj, mark = bpy.data.objects["Book"], bpy.data.objects["Mark"]
    keys = all_keys(obj)
    mark.location.x += 2e-6  # which would give another landing, were it simulated again
    box("Far away", location=(9, 9, 0))
    assert not arc_throw.stored(obj)[0].is_stale()
    assert Draft(obj, 1).flight(mark, quick=True, **settings).end_frame == approx(
        first.end_frame, abs=1e-3
    )
    mark.location.x = 1.5
    arc_throw.update(obj)
    assert all_keys(obj) == keys
    other = arc_throw.throw(obj, mark, take=1, **settings)
    assert other.end_frame != approx(first.end_frame, abs=1e-3)
    bpy.data.objects["Floor"].location.z = -0.01
    assert arc_throw.stored(obj)[0].is_stale()
    check_rests_on(-0.01, obj, *arc_throw.update(obj))


def test_a_draft_shows_the_arc_at_once_and_the_landing_when_asked():
    floor()
    draft, told = Draft(book()), []
    quick = draft.flight((2, 0, 0), ending="SETTLE", quick=True)
    assert quick.is_unfinished
    assert quick.positions(quick.end_frame) == approx((2, 0, 0.015), abs=1e-3)
    full = draft.flight((2, 0, 0), ending="SETTLE", progress=told.append)
    assert full.end_frame > full.land_frame
    assert told[0] == 0
    assert draft.flight((2, 0, 0), ending="SETTLE", quick=True).end_frame == full.end_frame


def test_the_users_own_simulation_is_untouched():
    add_rigid_body(floor(), "PASSIVE")
    falling = box("Falling", location=(0, 5, 2))
    add_rigid_body(falling)
    fell = [place(falling, frame) for frame in range(1, 30)]
    obj = book()
    arc_throw.throw(obj, (2, 0, 0), frame=1, ending="BOUNCE")
    assert obj.rigid_body is None
    assert len(bpy.context.scene.rigidbody_world.collection.objects) == 2
    assert gap([place(falling, frame) for frame in range(1, 30)], fell) == 0


@pytest.mark.parametrize("grip", ["parent", "constraint"])
def test_a_held_prop_settles(grip):
    floor()
    prop = held_prop(grip)
    throw = arc_throw.throw(prop, (3, 0, 0), frame=10, ending="SETTLE", rest_up="-Z", turns=1)
    heights = corners_in(prop, played_from_landing(prop, throw))[..., 2].min(axis=1)
    assert (heights.min(), heights[-1]) == approx((0, 0), abs=2e-3)
    assert gap(place(prop, 150), (3, 0, 0.1)) < 1e-3


def test_a_scene_in_centimetres_lands_alike():
    bpy.context.scene.unit_settings.scale_length = 0.01
    floor(size=2000)
    obj = box("Book", (20, 14, 3), (0, 0, 60))
    settings = {"gravity_scale": 100, "preset": "BOOK", "ending": "SETTLE", "rest_up": "-Z"}
    throw = arc_throw.throw(obj, (150, 0, 0), **settings)
    assert gap(place(obj, throw.end_frame), (150, 0, 1.5)) < 0.1
    assert not throw.warnings


def test_each_member_of_a_volley_keeps_its_own_landing():
    floor()
    members = [book((0, y, 0.6)) for y in range(3)]
    throws = arc_throw.volley(members, (2, 1, 0), spread=1, ending="BOUNCE", preset="BOOK")
    keys = list(map(all_keys, members))
    for obj, throw in zip(members, throws, strict=True):
        check_rests_on(0, obj, throw)
        assert not arc_throw.stored(obj)[0].is_stale()
    arc_throw.update()
    assert list(map(all_keys, members)) == keys


def test_the_shape_can_be_chosen():
    floor()
    cube, tin = box(location=(0, 0, 1)), cylinder(radius=0.1, location=(0, 3, 1))
    throw = arc_throw.throw(cube, (2, 0, 0), ending="SETTLE", shape="BALL")
    assert place(cube, throw.end_frame)[2] == approx(0.1 * math.sqrt(3), abs=1e-3)
    assert not throw.warnings
    # All of its corners are as far from its centre as each other, but it is no ball.
    assert Draft(tin).flight((2, 3, 0), ending="BOUNCE", quick=True).is_unfinished


@pytest.mark.parametrize("take", range(3))
def test_a_book_lands_dead(take):
    box("Table", (1.6, 0.9, 0.04), (1, 0, 0.73))
    obj = box("Book", (0.15, 0.22, 0.03), (-0.6, 0.2, 1.1))
    throw = arc_throw.throw(obj, (0.9, 0.1, 0.75), preset="BOOK", ending="BOUNCE", take=take)
    assert path(obj, np.arange(throw.land_frame, throw.end_frame, 0.2))[:, 2].max() < 0.765 + 0.02


@pytest.mark.parametrize("take", range(3))
def test_a_skidding_crate_never_gains_energy(take):
    floor(size=200)
    crate = box("Crate", (0.6,) * 3, (0, 0, 1.5))
    throw = arc_throw.drop(crate, velocity=(12, -4, 2), preset="CRATE", take=take)
    frames = np.arange(1, throw.end_frame, 0.5)
    played = np.array([pose(crate, frame) for frame in frames])
    speeds = np.linalg.norm(np.diff(played[:, :3, 3], axis=0), axis=1) * 48
    spins = np.radians(list(map(degrees_apart, played[1:], played[:-1]))) * 48
    heights = (played[1:, 2, 3] + played[:-1, 2, 3]) / 2
    energies = speeds**2 / 2 + 0.6**2 / 12 * spins**2 + 9.81 * heights
    # Across an impact, a mean speed is less than that before and after it.
    recent = np.maximum.reduce([energies[2:-1], energies[1:-2], energies[:-3]])
    assert (energies[3:] < recent + 0.02 * energies[0]).all()


@pytest.mark.parametrize("size", [(0.016,) * 3, (0.2, 0.14, 0.03)])
@pytest.mark.parametrize("thickness", [0.04, 0.5])
def test_a_mesh_that_is_the_target_is_solid(size, thickness):
    floor()
    table = box("Table", (3, 3, thickness), (2, 0, 0.75 - thickness / 2))
    board = box("Board", (thickness, 2, 2), (2, 5, 1))
    obj = box("Prop", size, (0, 0, 1.2))
    settings = {"ending": "BOUNCE", "bounciness": 0.1, "frame": 1}
    check_rests_on(0.75, obj, arc_throw.throw(obj, table, max_height=1, **settings))
    obj = box("Prop", size, (0, 5, 1.2))
    throw = arc_throw.throw(obj, board, speed=12, **settings)
    front = corners_in(obj, played_from_landing(obj, throw))[..., 0].max()
    assert front == approx(2 - thickness / 2, abs=0.005)


@pytest.mark.parametrize("thing", [ball, box])
def test_a_mirrored_target_is_solid_too(thing):
    floor()
    crate = box("Crate", (2, 2, 1), (4, 0, 0.5), scale=(-1, 1, 1))
    obj = thing(location=(0, 0, 1))
    throw = arc_throw.throw(obj, crate, max_height=3, ending="BOUNCE", frame=1)
    assert throw.contacts[0].position[2] == approx(1, abs=0.005)
    assert not throw.warnings


def test_at_rest_it_goes_along_with_what_moves_later():
    lift, obj = box("Lift", (3, 2, 0.2), (0, 0, -0.1)), book()
    rested = arc_throw.drop(obj, frame=1, preset="BOOK")
    settled = book((-1, 0.5, 0.6))
    key(lift, "location", {60: (0, 0, -0.1), 100: (0.5, 0, 1.9)})
    assert arc_throw.stored(obj)[0].is_stale()
    (throw,) = arc_throw.update(obj)
    assert not throw.warnings
    assert place(obj, 55) == approx(rested.position(55), abs=1e-3)
    assert place(obj, 120) - place(obj, 55) == approx((0.5, 0, 2), abs=3e-3)
    assert not arc_throw.stored(obj)[0].is_stale()
    throw = arc_throw.solve(settled, (1, 0.5, 0), frame=1, ending="SETTLE", preset="BOOK")
    assert [note.kind for note in throw.notes] == ["left_behind"]
    with pytest.raises(ThrowError, match='"Lift" moves'):
        arc_throw.solve(settled, lift, frame=60, ending="SETTLE", max_height=3)


def test_what_passes_by_leaves_it_at_rest():
    floor()
    rested = arc_throw.solve(obj := book(), frame=1, inherit=1, ending="BOUNCE", preset="BOOK")
    key(box("Bird"), "location", {40: (-2, 0, 0.14), 60: (2, 0, 0.14)})
    assert arc_throw.drop(obj, frame=1, preset="BOOK").end_frame == approx(rested.end_frame, abs=2)


def test_it_keeps_its_air_after_the_arrival():
    floor()
    obj, air = book((0, 0, 4)), {"terminal_speed": 2, "wind": (0.5, 0, 0)}
    last = arc_throw.throw(obj, (0.5, 0, 3.8), ending="BOUNCE", **air).contacts[0].frame
    velocity = (place(obj, last - 1) - place(obj, last - 3)) * 12
    assert velocity == approx((0.5, 0, -2), abs=0.01)


def test_under_a_mark_in_the_air_it_rests_on_the_floor_and_says_so():
    floor()
    throw = arc_throw.throw(obj := book(), (1.5, 0, 0.3), ending="SETTLE", preset="BOOK")
    assert gap(check_rests_on(0, obj, throw)[:2, 3], (1.5, 0)) < 1e-3
    assert throw.warnings == ["It rests on the surface 0.3 m below the target."]


def test_it_tumbles_under_an_unevenly_scaled_parent():
    floor()
    obj = book((0, 0, 2))
    obj.parent = empty(scale=(1, 2, 0.5))
    throw = arc_throw.throw(obj, (1.5, 0, 0), ending="BOUNCE")
    assert corners_in(obj, played_from_landing(obj, throw))[-1, :, 2].min() == approx(0, abs=1e-3)


@pytest.mark.parametrize("setting", [{"depth": 0.05, "ending": "STOP"}, {"absorb": 0.5}])
def test_what_a_target_does_is_refused_without_one(setting):
    with pytest.raises(ThrowError, match="needs a target"):
        arc_throw.drop(book(), **setting)


def test_copies_that_are_let_go_miss_their_source():
    floor()
    settings = {"velocity": (1, 0, 1), "variation": 0.2, "ending": "BOUNCE", "preset": "BOOK"}
    throws = arc_throw.volley(book(), None, copies=6, stagger=2, **settings)
    assert {contact.other for throw in throws for contact in throw.contacts} == {"Floor"}
