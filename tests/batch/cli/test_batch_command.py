"""One list with all sorts of shots, run once."""

import contextlib
import io
import shutil
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from tests.batch.commands import (
    add,
    add_rig,
    build_court,
    frame_names,
    load,
    pixels,
    position,
    red,
    report,
    run,
    save,
    write_list,
)

HOSTILE = "$(touch pwned); `x` & %PATH%"


def save_with_texture_and_library(folder):
    build_court()
    bpy.data.objects["Hoop"].name = "Linked Hoop"
    library = save(folder / "library/props.blend")
    build_court()
    path = save(folder / "sets/dressed.blend")
    with bpy.data.libraries.load(str(library), link=True, relative=True) as (_, wanted):
        wanted.objects = ["Linked Hoop"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    bpy.data.images.new("New", 4, 4).save(filepath=str(folder / "sets/wood.png"))
    texture = bpy.data.materials["Red"].node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.load("//wood.png")
    save(path)


def save_with_rig(folder):
    build_court()
    rig = add_rig("Rig", {"mixamorig:prop": (0, 0, 0), "body": (4, 0, -2)})
    ball = bpy.data.objects["Ball"]
    # One mesh holds the prop and the character, which stays where it is.
    count = len(ball.data.vertices)
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(4, 0, -2))
    ball.select_set(True)
    bpy.context.view_layer.objects.active = ball
    bpy.ops.object.join()
    ball.vertex_groups.new(name="mixamorig:prop").add(range(count), 1, "REPLACE")
    ball.modifiers.new("Skin", "ARMATURE").object = rig
    save(folder / "rig.blend")


def save_with_simulations(folder):
    scene = build_court()
    bpy.ops.mesh.primitive_cube_add(size=1, location=(4, 0, 3))
    bpy.context.object.name = "Crate"
    bpy.ops.rigidbody.object_add()
    bpy.context.view_layer.objects.active = bpy.data.objects["Ball"]
    bpy.ops.rigidbody.object_add()  # so that the source's bake has it falling
    bpy.ops.mesh.primitive_plane_add(size=1, location=(6, 0, 3))
    bpy.context.object.name = "Flag"
    cache = bpy.context.object.modifiers.new("Cloth", "CLOTH").point_cache
    cache.frame_end = scene.rigidbody_world.point_cache.frame_end = 12
    scene.frame_start, scene.frame_end = 1, 12
    scene.frame_step = 5
    path = save(folder / "physics.blend")
    cache.use_disk_cache = True
    bpy.ops.ptcache.bake_all(bake=True)
    save(path)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    scene = build_court()
    add(None, HOSTILE, (0, 0, 3))
    save(folder / "court.blend")
    scene.camera.data.lens = 100
    save(folder / "close_up.blend")
    scene.unit_settings.scale_length = 0.5
    save(folder / "scaled.blend")
    (folder / "broken.blend").write_bytes((folder / "court.blend").read_bytes()[:100])
    save_with_texture_and_library(folder)
    save_with_rig(folder)
    save_with_simulations(folder)
    shutil.copytree(folder / "blendcache_physics", folder / "cache_before")
    shots = write_list(
        folder,
        "twice,court.blend,Ball,Hoop,1,40",
        'twice,,Ball,"3, 0, 0",2,1',
        f"low,court.blend,Ball,{HOSTILE},2",
        "gone,gone.blend,Ball,Hoop",
        "broken,broken.blend,Ball,Hoop",
        "$(touch pwned) & x,close_up.blend,Ball,Hoop,2",
        'scaled,scaled.blend,Ball,"4m, 0, 0",100cm',
        "dressed,sets\\dressed.blend,Ball,Linked Hoop,2",
        "bone,rig.blend,Rig:mixamorig:prop,Hoop,2",
        "no_bone,rig.blend,Rig:bodi,Hoop,2",
        "physics,physics.blend,Ball,Hoop,2",
        "handed_over,physics.blend,Ball,1 0 0,0.1,,simulate",
        header="shot,file,object,target,max_height,frame,ending",
    )
    out = folder / "out"
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        status = run("batch", shots, "--out", out, "--render", "--jobs", "2")
    return SimpleNamespace(
        folder=folder, out=out, status=status, shots=report(out), errors=errors.getvalue()
    )


def test_failed_shots_are_reported_and_stop_no_others(batch):
    assert batch.status == 1
    failed = {name: shot["error"] for name, shot in batch.shots.items() if shot["status"] != "done"}
    assert list(failed) == ["low", "gone", "broken", "no_bone"]
    assert failed["low"].startswith("Row 4: ")
    assert "at least 3 m" in failed["low"]
    assert "There is no file" in failed["gone"]
    assert "cannot open" in failed["broken"]
    assert failed["no_bone"].endswith('"Rig" has no bone "bodi"; did you mean "body"?')
    for name in batch.shots.keys() - failed.keys():
        assert (batch.out / name / f"{name}.mp4").exists()


def test_every_failure_shows_before_rendering_starts(batch):
    assert batch.errors.rindex(": failed: ") < batch.errors.index("Rendering")


def test_throws_are_made_in_order_of_time_and_reported_in_order_of_rows(batch):
    later, earlier = batch.shots["twice"]["throws"]
    assert (later["release_frame"], earlier["release_frame"]) == (40, 1)
    assert later["apex"] == pytest.approx((5.5, 0, 1), abs=1e-4)


def test_text_stays_text(batch):
    assert frame_names(batch.out / "$(touch pwned) & x") == [f"000{n}.png" for n in (1, 2, 3, 4)]
    assert not list(batch.folder.rglob("pwned"))


def test_the_strobe_widens_a_camera_that_is_too_close(batch):
    columns = np.nonzero(red(batch.out / "$(touch pwned) & x/strobe.png"))[1]
    assert 0 < columns.min() < 10
    assert 85 < columns.max() < 95


def test_typed_units_follow_the_unit_scale(batch):
    assert batch.shots["scaled"]["throws"][0]["apex"] == pytest.approx((4, 0, 2), abs=1e-4)


def test_a_baked_file_keeps_its_textures_and_libraries(batch):
    scene = load(batch.out / "dressed/dressed.blend")
    assert scene.render.filepath == "//frames/"
    assert bpy.data.images["wood.png"].filepath.startswith("//")
    assert tuple(bpy.data.images["wood.png"].size) == (4, 4)
    assert position("Linked Hoop", 1) == (8, 0, 0)
    assert batch.shots["dressed"]["warnings"] == []


def test_a_bone_flies_and_its_skin_shows_in_the_strobe(batch):
    scene = load(batch.out / "bone/bone.blend")
    scene.frame_set(40)
    head = bpy.data.objects["Rig"].pose.bones["mixamorig:prop"].head
    assert tuple(head) == pytest.approx((8, 0, 0), abs=1e-4)
    columns = np.nonzero(red(batch.out / "bone/strobe.png")[20:])[1]
    assert len(set(columns)) > 50


def test_simulations_are_baked_so_that_any_frame_can_come_first(batch):
    scene = load(batch.out / "physics/physics.blend")
    assert scene.rigidbody_world.point_cache.is_baked
    fall = 9.81 / 2 * (10 / 24) ** 2
    assert position("Crate", 11)[2] == pytest.approx(3 - fall, abs=0.02)
    assert position("Ball", 11)[0] == pytest.approx(6.2642 * 10 / 24, abs=1e-3)
    assert "bake" not in " ".join(batch.shots["physics"]["throws"][0]["warnings"])
    flag = bpy.data.objects["Flag"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert flag.data.vertices[0].co.z < -0.3
    assert frame_names(batch.out / "physics") == ["0001.png", "0006.png", "0011.png"]


def test_a_throw_that_ends_in_the_simulation_flies_on(batch):
    (throw,) = batch.shots["handed_over"]["throws"]
    load(batch.out / "handed_over/handed_over.blend")
    assert throw["land_frame"] < 9
    x, _, z = position("Ball", 12)
    assert x > 1.4
    assert z < -0.2


def test_the_disk_cache_of_the_source_is_left_alone(batch):
    def contents(name):
        return {path.name: path.read_bytes() for path in (batch.folder / name).iterdir()}

    assert contents("blendcache_physics") == contents("cache_before") != {}


def test_the_contact_sheet_has_a_tile_for_every_shot(batch):
    sheet = pixels(batch.out / "contact_sheet.png")[::-1]
    tiles = [tile for row in np.array_split(sheet, 3) for tile in np.array_split(row, 4, axis=1)]
    for shot, tile in zip(batch.shots.values(), tiles, strict=False):
        share_of_red = (tile[..., 0] > tile[..., 1] + 0.2).mean()
        assert share_of_red > 0.5 if shot["status"] == "failed" else 0.005 < share_of_red < 0.2
        assert (tile[-45:, :, :3].min(axis=2) > 0.7).any(), "no caption"


def test_nothing_unfinished_is_left(batch):
    assert not list(batch.out.rglob(".partial-*"))
