import bpy
import pytest

from tests.batch.commands import build_court, report, run, save, write_list


def add_startup_script(code):
    text = bpy.data.texts.new("startup.py")
    text.write(code)
    text.use_module = True


@pytest.mark.slow
def test_scripts_run_only_when_allowed(tmp_path, court, out):
    trace = tmp_path / "ran"
    add_startup_script(f"open({str(trace)!r}, 'w').close()")
    driver = bpy.data.objects["Hoop"].driver_add("location", 0).driver
    driver.expression = "len(bpy.data.cameras) * 6"
    bpy.data.objects["Hoop"].location.x = 8
    save(tmp_path / "rigged.blend")
    shots = write_list(tmp_path, "rigged,rigged.blend,Ball,Hoop,2", "plain,court.blend,Ball,Hoop,2")

    assert run("batch", shots, "--out", out, "--render") == 0
    assert not trace.exists()
    (warning,) = report(out)["rigged"]["warnings"]
    assert 'drivers on "Hoop" are disabled: give --allow-scripts' in warning
    assert report(out)["plain"]["warnings"] == []

    shots = write_list(tmp_path, "rigged,rigged.blend,Ball,Hoop,2")
    assert run("batch", shots, "--out", out, "--allow-scripts") == 0
    assert trace.exists()
    assert report(out)["rigged"]["warnings"] == []
    assert round(report(out)["rigged"]["throws"][0]["apex"][0], 4) == 3


@pytest.mark.slow
def test_a_crash_costs_only_its_own_shot(tmp_path, court, out):
    build_court()
    add_startup_script("import os; os._exit(9)")
    save(tmp_path / "fatal.blend")
    shots = write_list(tmp_path, "fatal,fatal.blend,Ball,Hoop,2", "plain,court.blend,Ball,Hoop,2")
    assert run("batch", shots, "--out", out, "--allow-scripts") == 1
    assert report(out)["fatal"]["error"].startswith("Blender crashed (exit status 9); see ")
    assert report(out)["plain"]["status"] == "done"
