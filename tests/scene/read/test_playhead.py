"""A throw is the same wherever the playhead is, and whatever is hidden."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw.scene.data.subjects import Subject
from arc_throw.scene.read.sampling import Sampler
from arc_throw.scene.read.surroundings.poses import Poses
from arc_throw.ui.live.tracking import Tracked
from tests.support.building import (
    ROTATION_MODES,
    add,
    ball,
    box,
    constrain,
    empty,
    floor,
    key,
    knife,
    push_down,
    swinging_rig,
)
from tests.support.playback import gap, place, poses, snapshot

pytestmark = pytest.mark.usefixtures("scene")
at_either_playhead = pytest.mark.parametrize("playhead", [1, 60])
TARGET = (8, 0, 0)
TIP = (0, 0.8, 0)


def go_to(frame):
    bpy.context.scene.frame_set(frame)


def by_keys(obj, path, before, after, frame):
    key(obj, path, {1: before, frame: after}, "CONSTANT")


def by_strip(obj, path, before, after, frame):
    by_keys(obj, path, before, after, frame)
    push_down(obj)


def by_driver(obj, path, before, after, frame, time="frame"):
    driver = obj.driver_add(path).driver
    driver.expression = f"{before:d} if {time} < {frame} else {after:d}"
    return driver


def by_the_scenes_frame(obj, path, before, after, frame):
    variable = by_driver(obj, path, before, after, frame, "var").variables.new()
    target = variable.targets[0]
    target.id_type = "SCENE"
    target.id, target.data_path = bpy.context.scene, "frame_current"


WAYS = [by_keys, by_strip, by_driver, by_the_scenes_frame]


def prop(name="Prop", location=(0, 0, 0)):
    """Return an empty whose tip is at 0.3, and a child that takes it to 0.8."""
    root = empty(name, location)
    hilt = knife(parent=root)
    return root, add("Blade", hilt.data, (0, 0.5, 0), parent=root)


def tip_miss(root, tip=TIP):
    throw = arc_throw.throw(root, TARGET, frame=10, preset="KNIFE")
    return gap(place(root, throw.land_frame, tip), TARGET)


@at_either_playhead
@pytest.mark.parametrize("path", ["hide_render", "hide_viewport"])
@pytest.mark.parametrize("switch", WAYS)
def test_a_part_that_appears_at_the_release_counts(switch, path, playhead):
    root, blade = prop()
    switch(blade, path, True, False, 10)
    go_to(playhead)
    assert tip_miss(root) < 1e-3
    for frame in 1, 10, 60:
        go_to(frame)
        (stored,) = arc_throw.stored(root)
        assert stored.matches(stored.flight())


@at_either_playhead
@pytest.mark.parametrize(("appears", "reach"), [(11, 0.8), (12, 0.3)])
@pytest.mark.parametrize(
    "change",
    [
        ("hide_render", True, False),
        ("hide_viewport", True, False),
        ("display_type", "WIRE", "SOLID"),
    ],
)
def test_a_part_has_until_the_frame_after_the_release(change, appears, reach, playhead):
    root, blade = prop()
    by_keys(blade, *change, appears)
    go_to(playhead)
    assert tip_miss(root, (0, reach, 0)) < 1e-3


@at_either_playhead
def test_the_thrown_object_itself_counts_while_hidden(playhead):
    obj = knife()
    obj.modifiers.new("Array", "ARRAY").relative_offset_displace = (0, 1.25, 0)
    by_keys(obj, "hide_viewport", True, False, 20)
    go_to(playhead)
    assert tip_miss(obj) < 1e-3


@at_either_playhead
@pytest.mark.parametrize(("let_go", "reach"), [(5, 0.8), (50, 0.3)])
def test_a_child_counts_unless_it_is_held_at_the_release(let_go, reach, playhead):
    root, blade = prop()
    by_keys(constrain(blade, "COPY_LOCATION", empty("Rack", (0, 5, 0))), "influence", 1, 0, let_go)
    go_to(playhead)
    assert tip_miss(root, (0, reach, 0)) < 1e-3


@at_either_playhead
def test_each_member_of_a_volley_has_its_own_parts(playhead):
    roots = [empty("Prop", (0, 0, height)) for height in range(4)]
    mesh = knife(location=(0, 9, 0)).data
    blades = [add("Blade", mesh, (0, 0.5, 0), parent=root) for root in roots]
    blades[0].hide_render = True
    by_keys(blades[2], "hide_render", True, False, 10)
    by_keys(blades[3], "hide_render", False, True, 10)
    go_to(playhead)
    throws = arc_throw.volley(roots, TARGET, frame=10, preset="KNIFE")
    for root, throw, reach in zip(roots, throws, [0, 0.8, 0.8, 0], strict=True):
        assert gap(place(root, throw.land_frame, (0, reach, 0)), TARGET) < 1e-3


def test_staggered_copies_are_measured_on_their_own_release():
    root, blade = prop()
    by_keys(blade, "hide_render", True, False, 15)
    throws = arc_throw.volley(root, TARGET, copies=6, stagger=20, frame=10, preset="KNIFE")
    reaches = [0.8 if throw.release_frame >= 14 else 0.3 for throw in throws]
    assert len(set(reaches)) == 2
    for throw, reach in zip(throws, reaches, strict=True):
        assert gap(place(throw.object, throw.land_frame, (0, reach, 0)), TARGET) < 1e-3


@at_either_playhead
def test_a_scatter_target_is_what_shows_by_then(playhead):
    target = empty("Target", TARGET)
    by_keys(floor("Old", 1, (0, 5, 0), parent=target), "hide_render", False, True, 5)
    by_keys(floor("New", 1, parent=target), "hide_viewport", True, False, 5)
    go_to(playhead)
    throws = arc_throw.volley(empty(), target, copies=8, scatter=True, frame=10)
    assert max(gap(place(t.object, t.land_frame), TARGET) for t in throws) < 0.71


def test_the_ghost_is_that_of_the_release_frame():
    root, blade = prop()
    by_keys(blade, "hide_render", True, False, 10)
    tracked = Tracked(Subject(root))
    for frame, reach in (1, 0.3), (10, 0.8):
        tracked.read_ghost(frame)
        assert tracked.ghost.corners[:, 1].max() == approx(reach)


def resting_height(**settings):
    obj = ball(location=(4, 0, 1))
    throw = arc_throw.throw(
        obj, (4.2, 0, 0.5), frame=30, max_height=0.5, ending="BOUNCE", bounciness=0.2, **settings
    )
    return place(obj, throw.end_frame)[2]


def tiles(count=20):
    tile = floor("Tile", 2)
    tile.modifiers.new("Array", "ARRAY").count = count
    return tile


def curve_floor():
    curve = bpy.data.curves.new("Floor", "CURVE")
    curve.dimensions, curve.fill_mode = "2D", "BOTH"
    spline = curve.splines.new("POLY")
    spline.points.add(3)
    spline.points.foreach_set("co", [-9, -9, 0, 1, 30, -9, 0, 1, 30, 9, 0, 1, -9, 9, 0, 1])
    spline.use_cyclic_u = True
    return add("Floor", curve)


def text_floor():
    text = bpy.data.curves.new("Floor", "FONT")
    text.body, text.size, text.align_x = "I", 400, "CENTER"
    return add("Floor", text, (4, -50, 0))


def collection_instance():
    source, tile = bpy.data.collections.new("Source"), tiles()
    move_to(source, tile)
    return empty("Floor", instance_type="COLLECTION", instance_collection=source)


def vertex_instancer():
    mesh = bpy.data.meshes.new("Spots")
    mesh.from_pydata([(5, 0, 0)], [], [])
    spots = add("Floor", mesh, instance_type="VERTS")
    floor("Tile", 9, parent=spots)
    return spots


def keyed_tiles():
    tile = tiles()
    by_keys(tile, "hide_viewport", True, False, 55)
    return tile


def move_to(collection, obj):
    bpy.context.scene.collection.objects.unlink(obj)
    collection.objects.link(obj)


@pytest.mark.parametrize("hiding", ["collection", "excluded", "unlinked", "object", "eye"])
@pytest.mark.parametrize(
    "build", [tiles, curve_floor, text_floor, collection_instance, vertex_instancer, keyed_tiles]
)
def test_hidden_colliders_keep_their_shape(scene, build, hiding):
    colliders, obj = bpy.data.collections.new("Colliders"), build()
    move_to(colliders, obj)
    if hiding != "unlinked":
        scene.collection.children.link(colliders)
    colliders.hide_viewport = hiding == "collection"
    obj.hide_viewport |= hiding == "object"
    if hiding == "excluded":
        bpy.context.view_layer.layer_collection.children["Colliders"].exclude = True
    if hiding == "eye":
        obj.hide_set(True)
    probe = empty("Probe", (4.1, 0.1, 1))
    before = snapshot()
    assert arc_throw.solve(probe, (4.2, 0.1, -1), max_height=0, colliders=colliders).warnings
    assert snapshot() == before
    assert resting_height(colliders=colliders) == approx(0.1, abs=1e-3)


@pytest.mark.parametrize("hiding", ["collection", "layer", "excluded", "object", "eye"])
@pytest.mark.parametrize("build", [floor, tiles])
def test_without_a_collection_hidden_meshes_do_not_count(scene, build, hiding):
    floor(location=(0, 0, -1))
    home, obj = bpy.data.collections.new("Home"), build()
    move_to(home, obj)
    scene.collection.children.link(home)
    if hiding != "object":
        by_keys(obj, "hide_viewport", True, False, 5)
    obj.hide_set(hiding == "eye")
    obj.hide_viewport, home.hide_viewport = True, hiding == "collection"
    branch = bpy.context.view_layer.layer_collection.children["Home"]
    branch.exclude, branch.hide_viewport = hiding == "excluded", hiding == "layer"
    assert resting_height() == approx(-0.9, abs=1e-3)


def keyed_modifier():
    by_keys(tiles().modifiers[0], "count", 1, 20, 20)


def geometry_nodes(obj, source_kind, wire):
    """Lower the object's geometry by a vector, which `wire` makes of a new node."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeTransform", "NodeGroupOutput", source_kind
    start, move, end, source = map(tree.nodes.new, kinds)
    tree.links.new(start.outputs[0], move.inputs[0])
    tree.links.new(move.outputs[0], end.inputs[0])
    modifier = obj.modifiers.new("Nodes", "NODES")
    modifier.node_group = tree
    tree.links.new(wire(tree, start, source, modifier), move.inputs["Translation"])


def scene_time():
    def wire(tree, _start, time, _modifier):
        clamp = tree.nodes.new("ShaderNodeClamp")
        tree.links.new(time.outputs["Seconds"], clamp.inputs[0])
        return clamp.outputs[0]

    geometry_nodes(floor(location=(0, 0, -1)), "GeometryNodeInputSceneTime", wire)


def riser():
    control = empty("Control")
    by_keys(control, "location", (0, 0, -2), (0, 0, 0), 20)
    return control


def node_input():
    def wire(tree, start, info, modifier):
        socket = tree.interface.new_socket("Control", socket_type="NodeSocketObject")
        tree.links.new(start.outputs[1], info.inputs[0])
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, socket.identifier).value = riser()
        else:
            modifier[socket.identifier] = riser()
        return info.outputs["Location"]

    geometry_nodes(floor(), "GeometryNodeObjectInfo", wire)


def moving_instance():
    instancer = collection_instance()
    by_keys(instancer.instance_collection.objects[0], "location", (0, 0, -2), (0, 0, 0), 20)


def growing_instancer():
    by_keys(collection_instance(), "scale", (0, 0, 0), (1, 1, 1), 20)


def moving_cutter():
    cutter = box("Cutter", (9, 9, 9), hide_viewport=True)
    by_keys(cutter, "location", (4, 0, 0), (4, 50, 0), 20)
    box("Floor", (40, 20, 1), (0, 0, -0.5)).modifiers.new("Hole", "BOOLEAN").object = cutter


def keyed_curve():
    ground = curve_floor()
    ground.location.z = -0.3
    by_keys(ground.data, "extrude", 0, 0.3, 20)


def last_of_many_shape_keys():
    for y in [*range(500, 520), 0]:
        ground = floor(location=(0, y, -2))
        ground.shape_key_add()
        raised = ground.shape_key_add()
        for point in raised.data:
            point.co.z = 2
        by_keys(raised, "value", 0, 1, 20)


def last_of_many_moving():
    control, mesh = riser(), floor(location=(0, 0, -9)).data
    for y in [*range(500, 710), 0]:
        add("Floor", mesh, (0, y, 0), parent=control)


def shown_by_driver():
    by_driver(tiles(), "hide_viewport", True, False, 20)


def hidden_by_strip():
    floor()
    by_strip(floor(location=(0, 0, 0.3)), "hide_viewport", False, True, 20)


@at_either_playhead
@pytest.mark.parametrize(
    "build",
    [
        keyed_modifier,
        scene_time,
        node_input,
        moving_instance,
        growing_instancer,
        moving_cutter,
        keyed_curve,
        last_of_many_shape_keys,
        last_of_many_moving,
        shown_by_driver,
        hidden_by_strip,
    ],
)
def test_it_bounces_on_colliders_as_they_are_by_then(build, playhead):
    build()
    go_to(playhead)
    assert resting_height() == approx(0.1, abs=1e-3)


def is_blocked():
    warnings = arc_throw.solve(ball(), TARGET, frame=1, max_height=2).warnings
    return warnings == ['It passes through "Wall" on frame 16.']


def wall():
    return box("Wall", (0.01, 4, 3), (4, 0, 1.5))


@at_either_playhead
@pytest.mark.parametrize("switch", WAYS)
@pytest.mark.parametrize(("at_first", "frame"), [(True, 10), (True, 20), (False, 10), (False, 20)])
def test_an_obstacle_counts_if_it_is_shown_as_the_flight_passes(switch, at_first, frame, playhead):
    switch(wall(), "hide_viewport", not at_first, at_first, frame)
    go_to(playhead)
    assert is_blocked() == (at_first == (frame > 16))


@at_either_playhead
@pytest.mark.parametrize("frame", [10, 22])
def test_an_obstacle_has_the_shape_that_it_has_as_the_flight_passes(frame, playhead):
    array = box("Wall", (0.01, 4, 1), (4, 0, 0.5)).modifiers.new("Array", "ARRAY")
    array.relative_offset_displace = 0, 0, 1
    by_keys(array, "count", 1, 3, frame)
    go_to(playhead)
    assert is_blocked() == (frame < 16)


@at_either_playhead
@pytest.mark.parametrize("frame", [10, 22])
def test_an_obstacle_with_a_scale_of_zero_is_not_there(frame, playhead):
    by_keys(wall(), "scale", (0, 0, 0), (1, 1, 1), frame)
    go_to(playhead)
    assert is_blocked() == (frame < 16)


@pytest.mark.parametrize("playhead", [1, 16, 60])
@pytest.mark.parametrize("is_constrained", [False, True])
def test_the_one_that_crosses_the_flight_is_found_in_a_moving_crowd(is_constrained, playhead):
    mover = empty() if is_constrained else wall()
    key(mover, "location", {1: (4, -90, 1.5), 31: (4, 90, 1.5)}, "LINEAR")
    if is_constrained:
        constrain(wall(), "COPY_LOCATION", mover)
    for _ in range(20):
        key(box(), "location", {1: (4, 3, 0), 60: (4, 4, 0)})
    go_to(playhead)
    assert is_blocked()


@pytest.mark.parametrize("mode", ROTATION_MODES)
def test_colliders_are_placed_where_blender_plays_them(scene, mode):
    scene.render.frame_map_new = 200
    hand = {"parent": swinging_rig(), "parent_type": "BONE", "parent_bone": "hand"}
    objects = [empty(**hand), empty(delta_location=(1, 2, 3)), empty()]
    objects += [empty(parent=parent, rotation_mode=mode) for parent in objects]
    for obj in objects[1:]:
        obj.matrix_parent_inverse.translation = 0.5, 0, 1
        name = Subject(obj).rotation_property
        turn = (0.3, 1, -2, 0.7)[: len(getattr(obj, name))]
        key(obj, name, {1: getattr(obj, name)[:], 20: turn})
        key(obj, "location", {1: (0, 1, 0), 20: (3, 0, 1)})
        key(obj, "scale", {1: (1, 1, 1), 20: (2, 0.5, -1)})
    frames = [1, 7.25, 30]
    with Sampler(scene) as sampler:
        read = Poses(sampler).matrices(objects, frames)
    assert read == approx(np.array([poses(obj, frames) for obj in objects]), abs=1e-4)
