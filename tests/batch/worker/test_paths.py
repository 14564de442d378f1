"""Files are found where Blender itself finds them."""

import os
import sys

import bpy
import pytest

from tests.batch.commands import (
    THROW,
    build_court,
    load,
    report,
    run_here,
    save,
    stamps,
    write_list,
)

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


def use_texture(path, *files):
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        bpy.data.images.new("New", 4, 4).save(filepath=str(file))
    image = bpy.data.images.new("Wood", 4, 4, tiled="<" in path)
    image.source, image.filepath_raw = "TILED" if "<" in path else "FILE", path
    bpy.data.materials["Red"].node_tree.nodes.new("ShaderNodeTexImage").image = image


@needs_links
@pytest.mark.parametrize("linked", ["file", "folder", "current folder", "list"])
def test_textures_are_sought_from_the_path_as_given(tmp_path, monkeypatch, linked):
    build_court()
    use_texture("//../textures/wood.png", tmp_path / "show/textures/wood.png")
    real = tmp_path / "vault/v3/a.blend"
    real.parent.mkdir(parents=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(real), relative_remap=False)
    source = tmp_path / "show/shot/a.blend"
    if linked in ("file", "list"):
        source.parent.mkdir()
        source.symlink_to(real)
    else:
        source.parent.symlink_to(real.parent)
    if linked == "current folder":
        monkeypatch.chdir(source.parent)
        monkeypatch.setenv("PWD", str(source.parent))
    (tmp_path / "vault/renders").mkdir()
    (out := tmp_path / "out").symlink_to(tmp_path / "vault/renders")
    command = ("throw", "a.blend" if linked == "current folder" else source, *THROW)
    if linked == "list":
        command = ("batch", write_list(tmp_path, "a,show/shot/a.blend,Ball,Hoop,2"))
    assert run_here(*command, "--out", out) == 0
    assert report(out)["a"]["warnings"] == []
    load(out / "a/a.blend")
    assert tuple(bpy.data.images["Wood"].size) == (4, 4)


@needs_links
def test_two_dots_after_a_link_go_where_the_system_goes(tmp_path, court, out):
    (tmp_path / "lists").mkdir()
    (tmp_path / "desk").mkdir()
    (tmp_path / "desk/lists").symlink_to(tmp_path / "lists")
    shots = write_list(tmp_path / "desk/lists", "a,../court.blend,Ball,Hoop,2")
    assert run_here("batch", shots, "--out", out) == 0


@pytest.mark.parametrize(("token", "tile"), [("<UDIM>", "1001"), ("<UVTILE>", "u1_v1")])
def test_a_tiled_texture_is_followed_tile_by_tile(tmp_path, out, token, tile):
    build_court()
    source = save(tmp_path / "a.blend")
    use_texture(f"//wood[2].{token}.png", texture := tmp_path / f"wood[2].{tile}.png")
    command = ("throw", save(source), *THROW, "--out", out)
    assert run_here(*command) == 0
    assert report(out)["a"]["warnings"] == []
    before = stamps(out)
    assert run_here(*command) == 0
    assert stamps(out) == before

    os.utime(texture, (1, 1))
    assert run_here(*command) == 0
    assert stamps(out) != before
    texture.unlink()
    assert run_here(*command) == 0
    assert f"wood[2].{token}.png, which cannot be found" in report(out)["a"]["warnings"][0]


@needs_links
def test_other_spellings_of_the_paths_keep_the_frames_and_the_textures(tmp_path):
    build_court().frame_end = 1
    source = save(tmp_path / "set/a.blend")
    use_texture("//wood.png", tmp_path / "set/wood.png")
    (real := tmp_path / "far/down/out").mkdir(parents=True)
    (tmp_path / "out").symlink_to(real)
    (tmp_path / "link").symlink_to(source.parent)
    assert run_here("throw", save(source), *THROW, "--out", tmp_path / "out", "--render") == 0
    frames = stamps(real / "a/frames")
    for file in source, tmp_path / "link/a.blend":
        assert run_here("throw", file, *THROW, "--out", real) == 0
        assert stamps(real / "a/frames") == frames
        load(real / "a/a.blend")
        assert tuple(bpy.data.images["Wood"].size) == (4, 4)
