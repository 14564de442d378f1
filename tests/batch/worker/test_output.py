"""Frames, movies and devices, from files that are set up as studios set them up."""

import os
import struct
import wave

import bpy
import numpy as np
import pytest

from arc_throw.batch.common.media import is_cut_off_picture, is_whole_picture
from arc_throw.batch.worker.devices import choose_device
from arc_throw.scene.data import versions
from tests.batch.commands import (
    PATIENCE,
    THROW,
    build_court,
    frame_names,
    load,
    movie_shape,
    only_on,
    pixels,
    red,
    report,
    run_here,
    save,
    stamps,
    start,
    write_list,
)

pytestmark = pytest.mark.smoke


@pytest.fixture
def scene():
    """The court under a sky whose colour any view transform changes."""
    scene = build_court()
    scene.frame_end, scene.render.dither_intensity = 2, 0
    scene.world = bpy.data.worlds.new("Sky")
    sky = versions.shader_tree(scene.world).nodes["Background"]
    sky.inputs["Color"].default_value = (0.1, 0.3, 0.8, 1)
    return scene


@pytest.fixture
def render(tmp_path, out):
    """Save the open file on the first call, render it, and return its entry in the report."""

    def render(*flags):
        source = tmp_path / "a.blend"
        source = source if source.exists() else save(source)
        assert run_here("throw", source, *THROW, "--out", out, "--render", *flags) == 0
        return report(out)["a"]

    return render


def sky(path):
    return pixels(path)[-3, 3, :3]


def use_multilayer(scene):
    output = scene.render.image_settings
    if hasattr(output, "media_type"):
        output.media_type = "MULTI_LAYER_IMAGE"
    output.file_format = "OPEN_EXR_MULTILAYER"
    scene.view_layers[0].use_pass_z = scene.view_layers[0].use_pass_normal = True


def test_exr_frames_are_linear_and_their_movie_has_the_view(scene, render, out):
    scene.view_settings.exposure = 1
    assert render("--format", "exr")["warnings"] == []
    assert frame_names(out / "a") == ["0001.exr", "0002.exr"]
    assert sky(out / "a/frames/0001.exr") == pytest.approx((0.1, 0.3, 0.8), abs=2e-3)
    assert sky(out / "a/a.mp4") == pytest.approx(sky(out / "a/strobe.png"), abs=0.02)
    assert load(out / "a/a.blend").render.image_settings.file_format == "OPEN_EXR"


def test_the_files_own_multilayer_keeps_its_passes(scene, render, out):
    use_multilayer(scene)
    empty = scene.view_layers.new("Background")  # first by name, and black
    empty.use_sky = False
    warnings = render("--format", "file")["warnings"]
    header = (out / "a/frames/0002.exr").read_bytes()
    assert b"ViewLayer.Depth.Z" in header
    assert b"ViewLayer.Normal.X" in header
    assert movie_shape(out / "a/a.mp4")[2] == 2
    if bpy.app.version < (4, 4):
        assert "first layer by name" in warnings[0]
        return
    assert warnings == []
    assert sky(out / "a/a.mp4") == pytest.approx(sky(out / "a/strobe.png"), abs=0.02)


@pytest.mark.parametrize(
    ("own", "suffix"), [("JPEG", "jpg"), ("TIFF", "tif"), ("DPX", "dpx"), ("FFMPEG", "png")]
)
def test_other_formats_of_the_files_own(scene, render, out, own, suffix):
    versions.set_output_format(scene.render.image_settings, own)
    warnings = render("--format", "file")["warnings"]
    assert ["is a movie" in warning for warning in warnings] == [True] * (own == "FFMPEG")
    assert frame_names(out / "a") == [f"0001.{suffix}", f"0002.{suffix}"]
    assert sky(out / "a/a.mp4") == pytest.approx(sky(out / "a/strobe.png"), abs=0.02)


def test_another_format_replaces_our_frames_and_leaves_a_farms(scene, render, out):
    use_multilayer(scene)
    render()
    assert frame_names(out / "a") == ["0001.png", "0002.png"]
    (out / "a/frames/0001.tif").write_bytes(b"from a farm")
    render("--format", "exr")
    assert frame_names(out / "a") == ["0001.exr", "0001.tif", "0002.exr"]


@pytest.mark.parametrize("own", ["OPEN_EXR", "OPEN_EXR_MULTILAYER", "JPEG"])
def test_a_cut_off_frame_is_rendered_again(scene, render, out, own):
    if own == "OPEN_EXR_MULTILAYER":
        use_multilayer(scene)
    scene.render.image_settings.file_format = own
    render("--format", "file")
    first, second = sorted((out / "a/frames").iterdir())
    kept, whole = first.stat().st_mtime_ns, second.read_bytes()
    for length in (0, 3, 9, *range(50, len(whole), len(whole) // 40), len(whole) - 1):
        second.write_bytes(whole[:length])
        assert is_cut_off_picture(second), length
    render("--format", "file")
    assert is_whole_picture(second)
    assert first.stat().st_mtime_ns == kept


def test_output_unticked_and_a_renamed_render_result(scene, render, out):
    bpy.ops.render.render()
    result = bpy.data.images["Render Result"]
    result.name, result.use_fake_user = "Last Look", True
    bpy.data.images.new("Render Result", 4, 4).use_fake_user = True
    if hasattr(scene.render, "save_output"):
        scene.render.save_output = False
    render()
    assert frame_names(out / "a") == ["0001.png", "0002.png"]
    assert pixels(out / "a/strobe.png").shape == (54, 96, 4)


@pytest.mark.slow
def test_aces_colours_reach_the_movie_and_the_sheet_unchanged(scene, tmp_path, out):
    save(tmp_path / "a.blend")
    shots = write_list(tmp_path, "a,a.blend,Ball,Hoop,2")
    aces = os.environ | {"OCIO": "ocio://studio-config-latest"}  # built into OpenColorIO
    with start("batch", shots, "--out", out, "--render", env=aces) as process:
        output, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, output
    assert "studio-config" in (out / "a/a.log").read_text()
    frame = sky(out / "a/frames/0001.png")
    assert sky(out / "a/a.mp4") == pytest.approx(frame, abs=0.02)
    assert pixels(out / "contact_sheet.png")[-40, 40, :3] == pytest.approx(frame, abs=0.01)


def test_the_movie_keeps_the_pixel_aspect(scene, render, out):
    scene.render.pixel_aspect_x = 2
    render()
    across, down = struct.unpack(">II", (out / "a/a.mp4").read_bytes().partition(b"pasp")[2][:8])
    assert across / down == 2


@pytest.mark.parametrize("step", [1, 3])
def test_the_movie_has_the_scenes_sound_in_time(scene, render, tmp_path, out, step):
    rate = 48_000
    with wave.open(str(tmp_path / "beep.wav"), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((np.sin(np.arange(rate // 10) / 10) * 20_000).astype("<i2").tobytes())
    scene.render.fps, scene.frame_step = 10, step
    scene.frame_start, scene.frame_end = 101, 106
    strips = versions.sequencer_strips(scene.sequence_editor_create())
    if not bpy.app.build_options.audaspace:  # it cannot even make a sound strip
        speaker = bpy.data.speakers.new("Beep")
        speaker.sound = bpy.data.sounds.load(str(tmp_path / "beep.wav"))
        scene.collection.objects.link(bpy.data.objects.new("Beep", speaker))
        assert "built without audio" in render()["warnings"][0]
        assert "built without audio" in render()["warnings"][0], "the movie is still silent"
        return
    strips.new_sound("Beep", str(tmp_path / "beep.wav"), channel=1, frame_start=104)
    assert render()["warnings"] == []

    import aud

    sound = aud.Sound(str(out / "a/a.mp4"))
    loud = np.flatnonzero(np.abs(sound.data()).max(axis=1) > 0.1) / sound.specs[0]
    assert (loud[0], loud[-1]) == pytest.approx((0.3, 0.4), abs=0.03)


def test_a_file_set_to_gpu_says_what_it_renders_on(scene, render, out, capsys):
    scene.cycles.device = "GPU"
    shot = render()
    (device,) = shot["devices"]
    assert f"a: Cycles renders on {device}" in capsys.readouterr().out
    falls_back = ["found no GPU and used the CPU" in warning for warning in shot["warnings"]]
    assert falls_back == [True] * (device == "the CPU")

    before = stamps(out)
    (out / "a/frames/0002.png").unlink()
    shot = render("--device", "cpu")
    assert (shot["devices"], shot["warnings"]) == (["the CPU"], [])
    assert stamps(out)["a/frames/0001.png"] == before["a/frames/0001.png"]


@pytest.mark.parametrize(
    ("asked", "preferred", "backend", "said"),
    [
        ("gpu", "none", "optix", "RTX and RTX (OPTIX)"),
        ("gpu", "hip", "hip", "Radeon (HIP)"),
        ("gpu", "metal", "optix", "RTX and RTX (OPTIX)"),
        ("cuda", "optix", "cuda", "RTX (CUDA)"),
        ("oneapi", "optix", None, "the CPU"),
        ("cpu", "optix", None, "the CPU"),
    ],
)
def test_the_choice_of_a_device(asked, preferred, backend, said):
    machine = {"optix": ["RTX", "RTX"], "cuda": ["RTX"], "hip": ["Radeon"]}
    chosen, result = choose_device(asked, preferred, lambda each: machine.get(each, []))
    assert (chosen, result.device) == (backend, said)
    assert bool(result.warnings) == (asked == "oneapi")


def test_a_transparent_frame_of_odd_size_keeps_its_colours(scene, render, out):
    scene.render.film_transparent, scene.render.image_settings.color_mode = True, "RGBA"
    scene.camera.location, scene.camera.data.lens = (0, -1, 0), 100
    render("--resolution", "97x55", "--frames", "1")
    middle = pixels(out / "a/frames/0001.png")[27, 48, :3]
    assert pixels(out / "a/a.mp4")[27, 48, :3] == pytest.approx(middle, abs=0.03)


def test_the_strobe_is_taken_by_the_camera_that_sees_the_flight(scene, render, tmp_path, out):
    render()
    wide = pixels(out / "a/strobe.png")
    scene = load(tmp_path / "a.blend")
    scene.collection.objects.link(close_up := scene.camera.copy())
    close_up.location = 8, -1, 0
    scene.timeline_markers.new("Wide", frame=1).camera = scene.camera
    scene.timeline_markers.new("Close", frame=2).camera = close_up
    save(tmp_path / "a.blend")
    render()
    assert np.array_equal(pixels(out / "a/strobe.png"), wide)


def test_the_strobe_of_a_file_saved_on_a_layer_without_the_prop(scene, render, out):
    bpy.context.window.view_layer = scene.view_layers.new("Background")
    only_on(scene.view_layers[0], scene.objects["Ball"])
    render()
    assert len(set(np.nonzero(red(out / "a/strobe.png"))[1])) > 50
