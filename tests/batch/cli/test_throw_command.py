import bpy
import numpy as np
import pytest

from arc_throw.batch.common.files import locked
from tests.batch.commands import (
    build_court,
    frame_names,
    load,
    movie_shape,
    pixels,
    position,
    red,
    report,
    run,
    run_here,
    save,
    write_list,
)
from tests.support import building
from tests.support.hands import grip_in, pop

THROW = ("--object", "Ball", "--target", "Hoop", "--max-height", "2")


def test_a_file_without_a_camera_becomes_a_rendered_shot(tmp_path, capfd):
    scene = build_court(camera=False)
    scene.render.fps, scene.render.fps_base = 30, 1.001
    source = save(tmp_path / "court.blend")
    before = source.read_bytes()
    out = tmp_path / "take #1 {x}"  # Blender's own placeholders, were they to reach it
    flags = ("--render", "--frames", "2-4", "--resolution", "161x91", "--engine", "workbench")
    assert run("throw", source, *THROW, "--out", out, *flags) == 0

    assert source.read_bytes() == before
    shot = report(out)["court"]
    assert (shot["status"], shot["error"]) == ("done", None)
    (throw,) = shot["throws"]
    assert throw["velocity"] == pytest.approx((6.2642, 0, 6.2642), abs=1e-4)
    assert throw["land_frame"] == pytest.approx(1 + 38.27, abs=0.01)

    folder = out / "court"
    assert frame_names(folder) == ["0002.png", "0003.png", "0004.png"]
    assert pixels(folder / "frames/0002.png").shape == (91, 161, 4)
    assert movie_shape(folder / "court.mp4") == (160, 90, 3, 29.97)
    assert "0002.png" in (folder / "court.log").read_text()
    assert "0002.png" not in "".join(capfd.readouterr())

    # The whole arc is in view, wide and clear of the edges, and a frame has only its start.
    rows, columns = np.nonzero(red(folder / "strobe.png"))
    assert 0 < columns.min() < 30
    assert 130 < columns.max() < 160
    assert 0 < rows.min() < rows.max() < 90
    assert 0 < red(folder / "frames/0002.png").sum() < len(rows) / 5

    scene = load(folder / "court.blend")
    assert (scene.frame_current, scene.frame_start, scene.frame_end) == (1, 2, 4)
    assert position("Ball", throw["apex_frame"]) == pytest.approx((4, 0, 2), abs=1e-4)
    assert not bpy.data.objects["Ball"].animation_data.drivers


def test_a_dry_run_prints_and_writes_nothing(court, out, capsys):
    assert run_here("throw", court, *THROW, "--out", out, "--render", "--dry-run") == 0
    assert "court: Ball: 8.86 m/s at 45.0°, frame 1 to 31.65" in capsys.readouterr().out
    assert list(court.parent.iterdir()) == [court]


def test_a_misspelt_object_fails_the_shot(court, out, capsys):
    assert run("throw", court, "--object", "Bal", "--target", "Hoop", "--out", out) == 1
    message = 'Scene "Scene" has no object "Bal"; did you mean "Ball"?'
    assert message in capsys.readouterr().err
    assert (report(out)["court"]["status"], report(out)["court"]["error"]) == ("failed", message)
    assert not (out / "court/court.blend").exists()


def test_the_input_is_never_overwritten(tmp_path, capsys):
    build_court()
    source = save(tmp_path / "court/court.blend")
    assert run("throw", source, *THROW, "--out", tmp_path) == 2
    assert "would overwrite the input" in capsys.readouterr().err


def test_two_runs_cannot_share_a_folder(court, out, capsys):
    out.mkdir()
    with locked(out):
        assert run("throw", court, *THROW, "--out", out) == 2
    assert "Another run is writing" in capsys.readouterr().err


def test_depth_and_quiver_take_units(tmp_path):
    build_court(camera=False)
    source, out = save(tmp_path / "court.blend"), tmp_path / "out"
    flags = ("--spin", "aim", "--depth", "3cm", "--quiver", "8")
    assert run_here("throw", source, *THROW, *flags, "--out", out) == 0
    (throw,) = report(out)["court"]["throws"]
    assert throw["end_frame"] > throw["land_frame"] + 18


def test_flags_and_columns_let_go_and_report_the_contacts(tmp_path):
    building.fresh_scene()
    building.floor()
    building.ball(location=(0, 0, 1))
    source = save(tmp_path / "drop.blend")
    flags = "--object", "Ball", "--velocity", "-2,0,1", "--spin", "inherit", "--ending", "bounce"
    assert run_here("throw", source, *flags, "--out", tmp_path / "flags") == 0
    header = "shot,file,object,target,velocity,inherit,ending"
    shots = write_list(tmp_path, "drop,drop.blend,Ball,,-2 0 1,1,bounce", header=header)
    assert run_here("batch", shots, "--out", tmp_path / "list") == 0
    for out in "flags", "list":
        (throw,) = report(tmp_path / out)["drop"]["throws"]
        assert (throw["target"], throw["velocity"]) == (None, [-2, 0, 1])
        assert throw["contacts"][0]["other"] == "Floor"
        assert throw["contacts"][0]["speed"] == pytest.approx((1 + 2 * 9.81 * 0.9) ** 0.5, abs=1e-3)


def test_flags_ease_a_catch_and_keep_the_grip(tmp_path):
    building.fresh_scene()
    building.held_prop("parent")
    building.swinging_rig("Catcher", (4, 0, 0))
    source = save(tmp_path / "catch.blend")
    flags = "--object", "Prop", "--target", "Catcher:hand", "--frame", "10", "--land-frame", "30"
    catch = "--ending", "stick", "--grip", "same", "--ease", "3"
    assert run_here("throw", source, *flags, *catch, "--out", tmp_path / "out") == 0
    bpy.ops.wm.open_mainfile(filepath=str(next((tmp_path / "out").rglob("*.blend"))))
    prop = bpy.data.objects["Prop"]
    thrower, catcher = (bpy.data.objects[name].pose.bones["hand"] for name in ("Rig", "Catcher"))
    assert grip_in(prop, catcher, 40) == pytest.approx(grip_in(prop, thrower, 5), abs=1e-3)
    assert max(pop(prop, frame)[0] for frame in (10, 30)) < 0.05
