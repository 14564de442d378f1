"""A shot's file plays its simulations as the source does, from whichever frame is shown first."""

import subprocess
import sys
from itertools import pairwise

import bpy
import numpy as np
import pytest

import arc_throw
from tests.batch.commands import THROW, add, build_court, load, only_on, report, run, run_here, save

pytestmark = pytest.mark.smoke

LAST = 8


def sheet(name):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=3, y_subdivisions=3, size=1, location=(6, 5, 3))
    bpy.context.object.name = name
    return bpy.context.object


def cloth(name="Cape"):
    obj = sheet(name)
    obj.modifiers.new("Cloth", "CLOTH").point_cache.frame_end = LAST
    return obj


def particles():
    obj = sheet("Sparks")
    obj.modifiers.new("Particles", "PARTICLE_SYSTEM")
    settings = obj.particle_systems[0].settings
    settings.count, settings.frame_end, settings.lifetime = 5, 1, 20
    return obj


def paint():
    canvas = sheet("Canvas")
    modifier = canvas.modifiers.new("Paint", "DYNAMIC_PAINT")
    bpy.ops.dpaint.type_toggle(type="CANVAS")
    modifier.canvas_settings.canvas_surfaces[0].frame_end = LAST
    bpy.ops.dpaint.output_toggle(output="B")
    bpy.ops.mesh.primitive_cube_add(size=0.6, location=(5.5, 5, 3))
    brush = bpy.context.object
    brush.modifiers.new("Paint", "DYNAMIC_PAINT").ui_type = "BRUSH"
    bpy.ops.dpaint.type_toggle(type="BRUSH")
    brush.keyframe_insert("location", frame=1)
    brush.location.x = 9  # long gone by the last frame, so only a bake knows of its trace
    brush.keyframe_insert("location", frame=LAST)
    return canvas


def zone():
    """A sheet that rises by one unit a frame."""
    tree = bpy.data.node_groups.new("Rise", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "SimulationInput", "SetPosition", "SimulationOutput"
    names = "NodeGroupInput", *(f"GeometryNode{kind}" for kind in kinds), "NodeGroupOutput"
    nodes = [tree.nodes.new(name) for name in names]
    nodes[1].pair_with_output(nodes[3])
    nodes[2].inputs["Offset"].default_value = (0, 0, 1)
    for before, after in pairwise(nodes):
        tree.links.new(before.outputs["Geometry"], after.inputs["Geometry"])
    obj = sheet("Zone")
    obj.modifiers.new("Rise", "NODES").node_group = tree
    return obj


def state(name):
    """Return the figures that the object's simulation changes."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    obj = next(i.object for i in depsgraph.object_instances if i.object.name == name)
    obj = obj.original.evaluated_get(depsgraph)
    if obj.particle_systems:
        return np.array([each.location for each in obj.particle_systems[0].particles])
    if wetness := obj.data.attributes.get("dp_wetmap"):
        return np.array([each.color[0] for each in wetness.data])
    return np.array([vertex.co for vertex in obj.data.vertices])


def played(name):
    """Play the open file from its start, and check that this shows a change."""
    scene = bpy.context.scene
    scene.frame_set(1)
    first = state(name)
    for frame in range(2, LAST + 1):
        scene.frame_set(frame)
    assert np.abs(state(name) - first).max() > 0.1
    last = state(name)
    scene.frame_set(1)
    return last


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Show:
    """A folder of sources, and a shot made from one."""

    def __init__(self, folder):
        self.folder, self.source = folder, folder / "sets/set.blend"

    def start(self):
        build_court().frame_end = LAST
        save(self.source)

    def link_hero(self, how, prepare=lambda cape: None):
        build_court()
        hero = bpy.data.collections.new("Hero")
        bpy.context.scene.collection.children.link(hero)
        hero.objects.link(cape := cloth())
        expected = played("Cape")
        library = save(self.folder / "sets/hero.blend")
        prepare(cape)
        save(library)
        self.start()
        with bpy.data.libraries.load(str(library), link=True, relative=True) as (_, wanted):
            wanted.collections = ["Hero"]
        (hero,) = wanted.collections
        if how == "override":
            scene, layer = bpy.context.scene, bpy.context.view_layer
            scene.collection.children.link(hero)
            hero.override_hierarchy_create(scene, layer, do_fully_editable=True)
            if hero in scene.collection.children.values():
                scene.collection.children.unlink(hero)
            assert scene.objects["Cape"].override_library
        else:
            instance = add(None, "Hero")
            instance.instance_type, instance.instance_collection = "COLLECTION", hero
        return expected

    def shoot(self, *arguments):
        """Make the shot, move the whole show, and jump to the last frame. Return the warnings."""
        save(self.source)
        before, out = contents(self.source.parent), self.folder / "out"
        command, *flags = arguments or ("throw", *THROW)
        assert run_here(command, self.source, *flags, "--out", out) == 0
        assert contents(self.source.parent) == before
        warnings = report(out)["set"]["warnings"]
        moved = self.folder.rename(self.folder.with_name("moved"))
        load(moved / "out/set/set.blend").frame_set(LAST)
        return warnings


@pytest.fixture
def show(tmp_path):
    return Show(tmp_path / "show")


def bake_all(*_):
    bpy.ops.ptcache.bake_all(bake=True)


@pytest.mark.parametrize("bake", ["none", "in memory", "on disk", "in the library"])
def test_cloth_on_an_override(show, bake):
    expected = show.link_hero("override", *[bake_all] * (bake == "in the library"))
    bpy.context.scene.objects["Cape"].modifiers[0].point_cache.use_disk_cache = bake == "on disk"
    if bake in ("in memory", "on disk"):
        bake_all()
    assert show.shoot() == []
    assert state("Cape") == pytest.approx(expected, abs=1e-5)
    assert bpy.context.scene.objects["Cape"].data.library


def test_an_override_with_cloth_keeps_its_stored_throw(show):
    show.link_hero("override")
    arc_throw.throw(bpy.context.scene.objects["Cape"], (0, 0, 0), frame=2)
    assert show.shoot("update") == []
    assert [each.frame for each in arc_throw.stored(bpy.context.scene.objects["Cape"])] == [2]


def test_cloth_on_another_view_layer_is_baked(show):
    show.start()
    cape = cloth()
    expected = played("Cape")
    only_on(bpy.context.scene.view_layers.new("Costumes"), cape)
    assert show.shoot() == []
    bpy.context.window.view_layer = bpy.context.scene.view_layers["Costumes"]
    assert state("Cape") == pytest.approx(expected, abs=1e-5)


def test_linked_cloth_with_no_bake_is_warned_of(show):
    show.link_hero("instance")
    (warning,) = show.shoot()
    assert warning.startswith('The cloth of "Cape" is not baked')
    assert "bake it in //hero.blend, or make a library override" in warning


@pytest.mark.parametrize("on_disk", [False, True])
def test_linked_cloth_keeps_the_bake_of_its_library(show, on_disk):
    def bake(cape):
        cape.modifiers[0].point_cache.use_disk_cache = on_disk
        bake_all()

    expected = show.link_hero("instance", bake)
    assert show.shoot() == []
    assert state("Cape") == pytest.approx(expected, abs=1e-5)


def test_bakes_on_disk_are_kept_though_their_settings_have_changed(show):
    show.start()
    for cache in (
        cloth("Fähnchen").modifiers[0].point_cache,
        particles().particle_systems[0].point_cache,
    ):
        cache.use_disk_cache = True
    paint()
    bake_all()
    expected = {name: played(name) for name in ("Fähnchen", "Sparks", "Canvas")}
    bpy.context.scene.objects["Fähnchen"].modifiers[0].settings.time_scale = 0.1
    assert show.shoot() == []
    for name, values in expected.items():
        assert state(name) == pytest.approx(values, abs=1e-5)


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_cape_whose_wearer_is_thrown_is_baked_again(show, on_disk):
    show.start()
    cape = cloth()
    cape.parent = bpy.data.objects["Ball"]
    cape.vertex_groups.new(name="Pins").add([0], 1, "REPLACE")
    cape.modifiers[0].settings.vertex_group_mass = "Pins"
    cape.modifiers[0].point_cache.use_disk_cache = on_disk
    bake_all()
    assert show.shoot() == ['The cloth of "Cape" is baked again, as its surroundings have changed.']
    assert state("Cape")[0] == pytest.approx(bpy.data.objects["Cape"].data.vertices[0].co, abs=1e-3)
    assert bpy.data.objects["Cape"].matrix_world.translation.x > 7


def test_an_update_bakes_again_as_any_animation_may_have_changed(show):
    show.start()
    arc_throw.throw(bpy.data.objects["Ball"], (8, 0, 0))
    cape = cloth()
    bake_all()
    cape.location.x += 2
    assert "baked again" in show.shoot("update")[0]
    assert state("Cape")[:, 0].mean() == pytest.approx(0, abs=1e-3)


def test_cloth_is_baked_again_if_a_throw_may_knock_its_collider_away(show):
    show.start()
    cloth()
    sheet("Crate").modifiers.new("Collision", "COLLISION")
    for name in "Crate", "Ball":
        bpy.context.view_layer.objects.active = bpy.data.objects[name]
        bpy.ops.rigidbody.object_add()
    bpy.context.scene.rigidbody_world.point_cache.frame_end = LAST
    bake_all()
    assert "baked again" in show.shoot()[0]


def test_cloth_is_baked_on_the_mesh_that_renders_if_its_cache_is_gone(show):
    show.start()
    cape = cloth()
    cape.modifiers.new("Smooth", "SUBSURF").levels = 2
    cape.modifiers.move(1, 0)
    expected = played("Cape")
    cape.modifiers[0].levels = 0
    cache = cape.modifiers[1].point_cache
    cache.use_external, cache.filepath = True, "//gone"
    assert show.shoot() == ['The cloth of "Cape" is baked here, as //gone has no cache.']
    smooth = bpy.data.objects["Cape"].modifiers[0]
    assert smooth.levels == 0
    smooth.levels = 2
    assert state("Cape") == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("hidden", ["object", "modifier", "collection", "keys"])
def test_particles_that_only_the_viewport_hides(show, hidden):
    show.start()
    sparks, collection = particles(), bpy.data.collections.new("Effects")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(sparks)
    bpy.context.scene.collection.objects.unlink(sparks)
    expected = played("Sparks")
    sparks.hide_viewport = hidden in ("object", "keys")
    sparks.modifiers[0].show_viewport = hidden != "modifier"
    collection.hide_viewport = hidden == "collection"
    if hidden == "keys":
        sparks.keyframe_insert("hide_viewport")
    assert show.shoot() == []

    sparks, collection = bpy.data.objects["Sparks"], bpy.data.collections["Effects"]
    assert sparks.hide_viewport or collection.hide_viewport or not sparks.modifiers[0].show_viewport
    sparks.animation_data_clear()
    sparks.hide_viewport = collection.hide_viewport = False
    sparks.modifiers[0].show_viewport = True
    assert state("Sparks") == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("where", ["its default folder", "a folder of its own", "packed"])
def test_a_simulation_zone_keeps_its_bake(show, where):
    show.start()
    obj = zone()
    bpy.context.view_layer.update()
    modifier = obj.modifiers[0]
    (bake,) = modifier.bakes
    if hasattr(modifier, "bake_target"):
        modifier.bake_target = "PACKED" if where == "packed" else "DISK"
    if where == "a folder of its own":
        bake.use_custom_path, bake.directory = True, "//bakes/rise"
    bpy.ops.object.geometry_node_bake_single(
        session_uid=obj.session_uid, modifier_name="Rise", bake_id=bake.bake_id
    )
    assert show.shoot() == []
    assert state("Zone")[:, 2] == pytest.approx(LAST)


def test_what_cannot_be_baked_here_is_warned_of(show, out):
    show.start()
    paint()
    zone()
    # Blender writes unbaked paint beside any file that it opens, so the folder is not compared.
    assert run_here("throw", save(show.source), *THROW, "--out", out) == 0
    assert report(out)["set"]["warnings"] == [
        'The dynamic paint of "Canvas" is not baked, so its frames may jump or stand still: '
        "bake it in the source file.",
        '"Zone" has a simulation zone with no bake, so its frames may jump: '
        "bake it in the source file.",
    ]


SAVE_SMOKE = """
import bpy, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
fluid = bpy.data.objects["Ball"].modifiers.new("Smoke", "FLUID")
fluid.fluid_type = "DOMAIN"
bpy.ops.wm.save_mainfile()
os._exit(0)
"""


@pytest.mark.slow
def test_a_fluid_works_or_is_named_as_the_cause(court, out):
    subprocess.run([sys.executable, "-c", SAVE_SMOKE, court])  # apart, as it may crash
    status = run("throw", court, *THROW, "--out", out)
    assert status == 0 or "cannot run fluids: give --blender" in report(out)["court"]["error"]
