"""Passing through other geometry is noticed, and can be cleared."""

import math
from functools import partial

import bpy
import pytest

import arc_throw
from arc_throw.core.motion.shape import Part, Shape
from arc_throw.scene.data.subjects import Subject
from arc_throw.scene.read.parts import read_parts
from arc_throw.ui.live.ghosts import read_ghost
from tests.support.building import add, ball, box, empty, floor, key, knife, swinging_rig

pytestmark = pytest.mark.usefixtures("scene")
TARGET = (8, 0, 0)


def wall(height, thickness=0.01):
    return box("Wall", (thickness, 4, height), (4, 0, height / 2))


@pytest.mark.parametrize(("height", "hit"), [(3, True), (1.85, True), (1.75, False)])
def test_the_objects_size_counts(height, hit):
    wall(height)
    warnings = arc_throw.throw(ball(radius=0.2), TARGET, max_height=2).warnings
    assert warnings == (['It passes through "Wall" on frame 16.'] if hit else [])


def test_a_spear_is_not_taken_for_a_ball():
    wall(1.7)
    assert not arc_throw.solve(box(size=(2, 0.05, 0.05)), TARGET, max_height=2).warnings


def test_an_empty_cannot_slip_through_a_plane():
    floor("Sheet", 20, (4, 0, 0), rotation_euler=(0, math.pi / 2, 0))
    assert "Sheet" in arc_throw.solve(empty(), (300, 0, 0), land_frame=4).warnings[0]


def test_the_thrower_the_ground_and_the_target_do_not_count():
    floor()
    thrower = swinging_rig()
    box("Body", (3, 3, 1), (1, 0, 3), parent=thrower)
    prop = ball(parent=thrower, parent_type="BONE", parent_bone="hand")
    on_floor = arc_throw.solve(prop, TARGET, max_height=2)
    in_bin = arc_throw.solve(prop, box("Bin", (2, 2, 2), TARGET), max_height=2)
    assert [note.kind for note in (*on_floor.notes, *in_bin.notes)] == [
        "stops_sunk",
        "release_pops",
    ] * 2


@pytest.mark.parametrize(("crossing", "hit"), [(16, True), (1, False)])
def test_a_moving_obstacle_counts_where_it_is_by_then(crossing, hit):
    door = wall(3)
    key(door, "location", {crossing - 15: (4, -9, 1.5), crossing + 15: (4, 9, 1.5)}, "LINEAR")
    assert bool(arc_throw.solve(ball(), TARGET, max_height=2).warnings) == hit


def test_colliders_limits_the_check_and_counts_hidden_members():
    obstacle, obj = wall(3), ball()
    collection = bpy.data.collections.new("Set")
    assert not arc_throw.throw(obj, TARGET, colliders=collection).warnings
    obstacle.hide_viewport = True
    assert not arc_throw.solve(obj, TARGET).warnings
    collection.objects.link(obstacle)
    assert "Wall" in arc_throw.update(obj)[0].warnings[0]


def test_an_edited_mesh_is_seen():
    obstacle, obj = wall(3), ball()
    assert arc_throw.solve(obj, TARGET).warnings
    for vertex in obstacle.data.vertices:
        vertex.co.z = min(vertex.co.z, 0)
    obstacle.data.update()
    assert not arc_throw.solve(obj, TARGET).warnings


def test_lowest_clear_height():
    wall(3)
    obj = ball(radius=0.2)
    height = arc_throw.lowest_clear_height(obj, TARGET, speed=10)
    assert height == pytest.approx(3.2, abs=0.015)
    assert not arc_throw.solve(obj, TARGET, max_height=height).warnings
    box("Tower", (0.1, 4, 900), (4, 0, 0))
    with pytest.raises(arc_throw.ThrowError, match="No Max Height up to"):
        arc_throw.lowest_clear_height(obj, TARGET)


def test_ending_inside_the_surface_that_is_landed_on():
    box("Board", (0.2, 2, 2), (8, 0, 0))
    assert not arc_throw.solve(empty(), TARGET).warnings


def damage(obj, value, vertex=0):
    obj.data.vertices[vertex].co = (value, value, value)
    obj.data.update()
    return obj


damages = pytest.mark.parametrize("value", [math.nan, math.inf])


@damages
@pytest.mark.parametrize("is_child", [False, True])
def test_a_damaged_thrown_mesh_is_named(scene, value, is_child):
    root = empty() if is_child else None
    part = damage(box("Broken", parent=root), value)
    thrown = root or part
    assert len(read_ghost(Subject(thrown), scene, 1).lines) == 2 * 3
    for call in arc_throw.throw, partial(arc_throw.volley, copies=3):
        with pytest.raises(arc_throw.ThrowError, match=r'"Broken.*" has a vertex'):
            call(thrown, TARGET, preset="KNIFE")
    with pytest.raises(arc_throw.ThrowError, match='"Broken" has a vertex'):
        arc_throw.volley(empty(), thrown, copies=3, scatter=True)


@pytest.mark.parametrize("is_child", [False, True])
def test_a_scatter_target_or_a_part_with_a_damaged_transform_is_named(is_child):
    root = empty() if is_child else None
    part = box("Broken", location=(math.nan, 0, 0), parent=root)
    with pytest.raises(arc_throw.ThrowError, match='"Broken" has a transform'):
        arc_throw.volley(empty(), root or part, copies=3, scatter=True)


@damages
@pytest.mark.parametrize("vertex", [0, 6, 7])
@pytest.mark.parametrize("has_modifier", [False, True])
def test_a_damaged_collider_is_named_only_if_it_is_near(value, vertex, has_modifier):
    obstacle, obj = damage(wall(3), value, vertex), ball()
    if has_modifier:
        obstacle.modifiers.new("Triangles", "TRIANGULATE")
    with pytest.raises(arc_throw.ThrowError, match='"Wall" has a vertex'):
        arc_throw.throw(obj, TARGET, max_height=2)
    with pytest.raises(arc_throw.ThrowError, match='"Wall" has a vertex'):
        arc_throw.throw(obj, (3, 0, 1), ending="BOUNCE")
    obstacle.location.y = 50
    assert not arc_throw.throw(obj, TARGET, max_height=2).warnings


@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_collider_that_is_nowhere_stops_a_bounce_but_not_a_plain_throw(is_keyed):
    ground, obj = floor(location=(math.nan, 0, 0)), ball(location=(0, 0, 1))
    if is_keyed:
        key(ground, "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
    assert not arc_throw.throw(obj, TARGET).warnings
    with pytest.raises(arc_throw.ThrowError, match='"Floor" has a transform'):
        arc_throw.throw(obj, TARGET, ending="BOUNCE")


def test_copies_of_a_mesh_weigh_what_separate_meshes_do(scene):
    root, meshes = empty(), [knife(location=(0, 9, 0)).data, floor(size=1).data]
    for index, scale in enumerate([(1, 1, 1), (3, 3, 3), (-2, 2, 2), (1, 2, 3), (0, 0, 0)] * 2):
        turn = (index, 2 * index, 0.5)
        add("Part", meshes[index % 2], turn, parent=root, scale=scale, rotation_euler=turn)
    parts = read_parts(Subject(root), scene, 1)
    assert len({id(part.vertices) for part in parts}) == 2
    shared, apart = Shape.of(parts), Shape.of([Part(p.points, p.triangles) for p in parts])
    assert shared.centre == pytest.approx(apart.centre, abs=1e-5)
    assert shared.spread == pytest.approx(apart.spread, abs=1e-5)
