"""Handing a flight to Blender's rigid-body world."""

import math
from itertools import pairwise

import bpy
import numpy as np
import pytest

import arc_throw
from tests.support.building import add_rigid_body, box, empty, floor, key
from tests.support.playback import G, gap, path, poses, snapshot, turns_since


@pytest.mark.parametrize(
    ("frame", "target", "arc"),
    [
        (1, (8, 0, 0), {"max_height": 2}),
        (1, (8, 0, 0), {"land_frame": 20.4}),
        (1, (8, 0, 0), {"land_frame": 20.97}),
        (1, (20, 0, 0), {"land_frame": 21}),
        (1, (1, 0, 0), {"land_frame": 11}),
        (1001, (8, 0, 0), {"max_height": 2}),
    ],
)
def test_the_world_takes_over_with_the_velocity_and_spin(scene, frame, target, arc):
    scene.frame_start, scene.frame_end, scene.frame_current = frame, frame + 60, frame
    brick = box(size=(0.2, 0.2, 0.2))
    before = snapshot()
    throw = arc_throw.throw(brick, target, turns=1, ending="SIMULATE", **arc)
    last = round(throw.end_frame)
    played = poses(brick, range(frame, last + 4))[-3:]
    velocity = (played[2, :3, 3] - played[0, :3, 3]) * 12
    wanted = np.array(throw.impact_velocity) - [0, 0, G * (last + 2 - throw.land_frame) / 24]
    assert gap(velocity, wanted) < 0.03 * np.linalg.norm(throw.impact_velocity)
    spin = turns_since(played[1], played[0]).as_rotvec() * 24
    assert spin == pytest.approx((0, math.tau / throw.flight_time, 0), rel=0.03, abs=0.01)
    assert gap(path(brick, [throw.land_frame]), target) < 1e-3
    scene.frame_set(frame)
    arc_throw.update()
    arc_throw.clear(brick)
    assert snapshot() == before
    assert scene.rigidbody_world is None


def test_a_brick_knocks_down_a_stack(scene):
    add_rigid_body(box("Ground", (40, 40, 1), (0, 0, -0.5)), "PASSIVE")
    stack = [box("Block", (0.3, 0.3, 0.3), (6, 0, 0.15 + 0.3 * level)) for level in range(5)]
    for block in stack:
        add_rigid_body(block)
    scene.rigidbody_world.point_cache.frame_end = 10
    brick = box("Brick", (0.2, 0.2, 0.2), (0, 0, 1))
    before = snapshot()
    throw = arc_throw.throw(brick, (5.73, 0, 0.9), speed=9, mass=3, ending="SIMULATE")
    assert (throw.speed, throw.gravity) == pytest.approx((9, G))
    assert brick.rigid_body.mass == 3
    heights = path(stack[-1], range(1, 70))[:, 2]
    assert heights[10] > 1.3
    assert heights[-1] < 0.6
    scene.frame_set(1)
    arc_throw.clear(brick)
    assert snapshot() == before
    assert scene.rigidbody_world.point_cache.frame_end == 10


def test_a_refused_hand_over_leaves_no_world(scene):
    brick = box()
    limit = brick.constraints.new("LIMIT_LOCATION")
    limit.use_max_z = True
    before = snapshot()
    with pytest.raises(arc_throw.ThrowError, match="Limit Location"):
        arc_throw.throw(brick, (8, 0, 0), ending="SIMULATE")
    assert (snapshot(), scene.rigidbody_world) == (before, None)
    with pytest.raises(arc_throw.ThrowError, match="needs a mesh"):
        arc_throw.throw(empty(), (8, 0, 0), ending="SIMULATE")


def test_time_remapping_is_refused(scene):
    scene.render.frame_map_new = 200
    with pytest.raises(arc_throw.ThrowError, match="Time Stretching"):
        arc_throw.throw(box(), (8, 0, 0), ending="SIMULATE")


def bake(scene):
    with bpy.context.temp_override(point_cache=scene.rigidbody_world.point_cache):
        bpy.ops.ptcache.bake(bake=True)


def slab():
    return box("Ground", (40, 40, 1), (0, 0, -0.5))


@pytest.mark.parametrize("ground", [slab, lambda: floor("Ground", 40)], ids=["slab", "plane"])
@pytest.mark.parametrize(
    "settings",
    [
        {"max_height": 2},
        {"land_frame": 21},
        {"land_frame": 20.4, "turns": 1},
        {"land_frame": 20.4, "contact": "BOTTOM"},
        {"speed": 9, "terminal_speed": 20},
    ],
)
def test_thrown_at_the_floor_it_stays_on_the_floor(scene, ground, settings):
    add_rigid_body(ground(), "PASSIVE")
    brick = box("Brick", (0.2, 0.2, 0.2), (0, 0, 1))
    stopped = arc_throw.solve(brick, (5, 0, 0), **settings)
    throw = arc_throw.throw(brick, (5, 0, 0), ending="SIMULATE", **settings)
    assert (throw.velocity, throw.land_frame) == (stopped.velocity, stopped.land_frame)
    heights = path(brick, range(1, 100))[:, 2]
    assert heights.min() > 0.05
    assert heights[math.ceil(throw.land_frame) :].max() < 0.6
    assert heights[-1] == pytest.approx(0.1, abs=0.01)


def test_aimed_into_a_block_it_hits_with_its_own_mass(scene):
    scene.use_gravity = False
    block = box("Block", (1, 1, 1), (6, 0, 0))
    add_rigid_body(block).mass = 9
    brick = box("Brick", (0.2, 0.2, 0.2))
    throw = arc_throw.throw(brick, block, land_frame=25, mass=1, ending="SIMULATE")
    assert 'meets "Block" short of the target' in throw.warnings[0]
    before, after = path(block, range(1, 30))[-2:, 0]
    # Momentum is shared, which an unstoppable keyed brick would not do.
    assert (after - before) * 24 == pytest.approx(6 / 10, rel=0.1)


@pytest.mark.parametrize("height", [0.75, 9], ids=["resting", "falling"])
def test_striking_the_target_does_not_make_it_stale(scene, height):
    add_rigid_body(slab(), "PASSIVE")
    add_rigid_body(box("Base", (0.5, 0.5, 0.5), (6, 0, 0.25)))
    block, brick = box("Block", (0.5, 0.5, 0.5), (6, 0, height)), box("Brick", location=(0, 0, 1))
    add_rigid_body(block)
    arc_throw.throw(brick, block, land_frame=21.5, mass=5, ending="SIMULATE")
    assert not arc_throw.stored(brick)[0].is_stale()
    block.location.y += 0.1
    assert arc_throw.stored(brick)[0].is_stale()


def test_it_is_let_go_before_an_animated_body_meets_it(scene):
    wall = box("Wall", (0.5, 6, 6), (20, 0, 0))
    add_rigid_body(wall, "PASSIVE").kinematic = True
    key(wall, "location", {1: (20, 0, 0), 21: (5, 0, 0), 22: (5, 0, 0)}, "LINEAR")
    brick = box()
    arc_throw.throw(brick, (5, 0, 0), land_frame=21, ending="SIMULATE")
    assert path(brick, range(1, 30))[-1, 0] < 4.7


def test_it_moves_on_between_the_frames_of_the_hand_over(scene):
    brick = box(rotation_mode="QUATERNION")
    throw = arc_throw.throw(brick, (8, 0, 1), land_frame=21, turns=1, ending="SIMULATE")
    bake(scene)
    played = poses(brick, np.arange(throw.end_frame - 1, throw.end_frame + 2, 0.25))
    assert np.diff(played[:, 0, 3]) == pytest.approx(0.1, rel=0.03)
    turned = [turns_since(b, a).magnitude() for a, b in pairwise(played)]
    assert turned == pytest.approx([math.tau / 80] * len(turned), rel=0.05)


def test_the_playhead_does_not_change_where_loose_bodies_count(scene):
    add_rigid_body(slab(), "PASSIVE")
    add_rigid_body(box("Block", (0.6, 0.6, 0.6), (6, 0, 0.3)))
    brick = box("Brick", (0.2, 0.2, 0.2), (0, 0, 1))
    settings = {"frame": 1, "land_frame": 11.9, "mass": 20, "ending": "SIMULATE"}
    first = arc_throw.throw(brick, (6.2, 0, 0.3), **settings)
    path(brick, range(1, 40))
    assert arc_throw.solve(brick, (6.2, 0, 0.3), **settings).warnings == first.warnings != []


def test_a_body_made_for_the_throw_takes_its_surface(scene):
    brick, own = box(), box("Own")
    add_rigid_body(own).restitution = 0.125
    for thing in brick, own:
        arc_throw.throw(thing, (8, 0, 0), ending="SIMULATE", bounciness=0.75, friction=0.25)
    assert (brick.rigid_body.restitution, brick.rigid_body.friction) == (0.75, 0.5)
    assert own.rigid_body.restitution == 0.125
    brick.rigid_body.friction = 1
    arc_throw.throw(brick, (8, 0, 0), ending="SIMULATE", bounciness=0.5, friction=0.25)
    assert (brick.rigid_body.restitution, brick.rigid_body.friction) == (0.5, 1)


@pytest.mark.parametrize(
    ("cache_range", "release", "start", "is_warned"),
    [
        ((1, 250), 1001, 1001, False),
        ((950, 1100), 1001, 950, True),
        ((1, 250), 995, 1001, False),
        ((1, 250), 900, 919, True),
        ((1050, 1100), 1001, 1001, False),
    ],
)
def test_the_cache_starts_where_it_can_be_played(scene, cache_range, release, start, is_warned):
    scene.frame_start, scene.frame_end = 1001, 1100
    add_rigid_body(box("Far", location=(0, 50, 0)), "PASSIVE")
    cache = scene.rigidbody_world.point_cache
    cache.frame_start, cache.frame_end = cache_range
    brick = box()
    throw = arc_throw.throw(
        brick, (8, 0, 0), frame=release, land_frame=release + 20, ending="SIMULATE"
    )
    assert cache.frame_start == start
    assert any("bake it" in warning for warning in throw.warnings) == is_warned
    before, after = path(brick, range(start, release + 26))[-2:, 0]
    assert after - before == pytest.approx(0.4, rel=0.03)
    arc_throw.clear(brick)
    assert (cache.frame_start, cache.frame_end) == cache_range


@pytest.mark.parametrize("updates", [False, True])
def test_clear_keeps_a_range_that_was_changed_since(scene, updates):
    add_rigid_body(slab(), "PASSIVE")
    cache, brick = scene.rigidbody_world.point_cache, box(location=(0, 0, 1))
    arc_throw.throw(brick, (8, 0, 1), ending="SIMULATE")
    cache.frame_end = 900
    if updates:
        arc_throw.update()
    arc_throw.clear(brick)
    assert cache.frame_end == 900


@pytest.mark.parametrize(
    ("scale", "turns", "warning"), [(-1, 1, "apply its scale"), (1, 11, "will spin it wrongly")]
)
def test_what_the_world_cannot_take_over_is_said(scene, scale, turns, warning):
    brick = box(scale=(scale, 1, 1))
    throw = arc_throw.solve(brick, (8, 0, 0), land_frame=21, turns=turns, ending="SIMULATE")
    assert warning in " ".join(throw.warnings)


@pytest.mark.parametrize("is_behind", [True, False], ids=["on the way", "thrown later"])
def test_a_light_brick_does_not_sweep_a_heavy_crate_away(scene, is_behind):
    add_rigid_body(slab(), "PASSIVE")
    crate, brick = box("Crate", (0.4, 0.4, 0.4), (6, 0, 0.2)), box(location=(0, 0, 0.4))
    add_rigid_body(crate).mass = 100
    if not is_behind:
        arc_throw.throw(crate, (9, 0, 0.2), frame=100)
    target = (7.5, 0, 0.15) if is_behind else crate
    arc_throw.throw(brick, target, frame=1, speed=25, mass=0.1, ending="SIMULATE")
    assert gap(path(crate, range(1, 40)), (6, 0, 0.2)) < 0.02


def test_a_volley_at_a_loose_target_repeats(scene):
    add_rigid_body(slab(), "PASSIVE")
    crate = box("Crate", (0.6, 0.6, 0.6), (6, 0, 0.3))
    add_rigid_body(crate)
    bricks = [box(location=(0, side, 1)) for side in range(3)]
    first = arc_throw.volley(bricks, crate, speed=12, ending="SIMULATE")
    assert not any(arc_throw.stored(brick)[0].is_stale() for brick in bricks)
    arc_throw.update()
    for brick, throw in zip(bricks, first, strict=True):
        assert arc_throw.stored(brick)[0].result.velocity == pytest.approx(throw.velocity)


@pytest.mark.parametrize("frame", [60, 100])
def test_a_landed_brick_is_thrown_on_from_where_it_lies(scene, frame):
    add_rigid_body(slab(), "PASSIVE")
    brick = box(location=(0, 0, 1))
    arc_throw.throw(brick, (4, 0, 0), max_height=1, ending="SIMULATE")
    before = path(brick, range(1, frame + 1))
    arc_throw.throw(brick, (0, 3, 0.1), frame=frame, max_height=1, ending="SIMULATE")
    assert gap(path(brick, range(1, frame + 1)), before) < 1e-4
    assert [throw.is_stale() for throw in arc_throw.stored(brick)] == [False, False]


def test_a_wall_that_moves_the_hand_over_makes_it_stale(scene):
    wall, brick = box("Wall", (0.6, 3, 3), (6, 9, 1.5)), box(location=(0, 0, 1))
    add_rigid_body(wall, "PASSIVE")
    arc_throw.throw(brick, (6, 0, 1), land_frame=11, ending="SIMULATE")
    assert not arc_throw.stored(brick)[0].is_stale()
    wall.location.y = 0
    assert arc_throw.stored(brick)[0].is_stale()


@pytest.mark.parametrize("shape", ["CONVEX_HULL", "MESH"])
@pytest.mark.parametrize("is_hollow", [True, False])
def test_a_hull_around_the_landing_is_said(scene, shape, is_hollow):
    if is_hollow:
        body = box("Room", (14, 8, 6), (3, 0, 3))
    else:
        body = box("Ramp", (9, 8, 0.2), (5, 0, -0.1), rotation_euler=(0, -0.2, 0))
    add_rigid_body(body, "PASSIVE").collision_shape = shape
    throw = arc_throw.solve(box(location=(0, 0, 1.5)), (5, 0, 0), max_height=1, ending="SIMULATE")
    assert ("Shape to Mesh" in " ".join(throw.warnings)) == (is_hollow and shape != "MESH")


def test_grazing_the_pile_that_it_leaves_does_not_end_the_flight(scene):
    add_rigid_body(slab(), "PASSIVE")
    add_rigid_body(box("Pile", (1, 1, 0.5), (0, 0, 0.25)))
    plank = box("Plank", (0.8, 0.1, 0.05), (0, 0, 0.525))
    throw = arc_throw.throw(plank, (6, 0, 1), land_frame=21, turns=3, ending="SIMULATE")
    assert gap(path(plank, range(1, 22))[-1], (6, 0, 1)) < 1e-3
    assert throw.warnings == []
