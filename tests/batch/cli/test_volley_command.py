import math

import bpy
import numpy as np
import pytest

from tests.batch.commands import add, build_court, load, position, red, report, run, run_here, save
from tests.support.crowds import instances_on


def test_copies_are_baked_reported_and_framed(tmp_path, out, capsys):
    build_court(camera=False)
    source = save(tmp_path / "court.blend")
    volley = ("--object", "Ball", "--copies", 40, "--spread", "300cm", "--stagger", 8)
    render = ("--render", "--frames", 1, "--resolution", "160x90")
    assert run("volley", source, *volley, "--target", "Hoop", "--out", out, *render) == 0

    printed = capsys.readouterr().out
    assert "court: 40 throws: " in printed
    assert "released on frame 1 to 9" in printed
    assert printed.count("Warning") == 1  # that the range is too short
    assert "Likewise for 39 more" in printed
    throws = report(out)["court"]["throws"]
    assert len({throw["object"] for throw in throws}) == 40
    assert {throw["target"] for throw in throws} == {"Hoop"}

    rows, columns = np.nonzero(red(out / "court/strobe.png"))
    assert 0 < columns.min() < 40
    assert 120 < columns.max() < 159
    assert 0 < rows.min() < rows.max() < 89

    load(out / "court/court.blend")
    misses = [math.dist(position(throw["object"], 200), (8, 0, 0)) for throw in throws]
    assert 2 < max(misses) <= 3


@pytest.mark.slow
def test_instances_make_a_short_report_and_a_strobe_picture(tmp_path, out, capsys):
    build_court(camera=False)
    source = save(tmp_path / "court.blend")
    volley = ("--object", "Ball", "--copies", 900, "--instances", "--spread", 2, "--hide-before")
    render = ("--render", "--frames", 1, "--resolution", "160x90", "--engine", "workbench")
    assert run("volley", source, *volley, "--target", "Hoop", "--out", out, *render) == 0
    assert "court: 900 throws: " in capsys.readouterr().out
    shot = report(out)["court"]
    assert len(shot["throws"]) == 900 - shot["unlisted_throws"] < 40
    columns = np.nonzero(red(out / "court/strobe.png"))[1]
    assert columns.min() < 40 < 120 < columns.max()
    load(out / "court/court.blend")
    assert len(instances_on(20)) == 900


def test_a_burst(court, out):
    flags = ("--object", "Ball", "--centre", "-1,0,-1", "--speed", 3, "--out", out)
    assert run_here("burst", court, *flags) == 0
    (throw,) = report(out)["court"]["throws"]
    assert throw["velocity"] == pytest.approx((4.5**0.5, 0, 4.5**0.5), abs=0.05)


def test_a_dry_run_of_a_collection_writes_nothing(tmp_path, capsys):
    scene = build_court()
    hats = bpy.data.collections.new("Hats")
    scene.collection.children.link(hats)
    for y in range(3):
        hats.objects.link(add(None, "Hat", (0, y, 0)))
    source = save(tmp_path / "court.blend")
    flags = ("--collection", "Hats", "--target", "8,0,0", "--land-frame", 30, "--dry-run")
    assert run_here("volley", source, *flags) == 0
    printed = capsys.readouterr().out
    assert "court: 3 throws: " in printed
    assert "released on frame 1, landing on frame 30\n" in printed
    assert list(tmp_path.iterdir()) == [source]


def test_objects_that_cannot_reach_are_named(court, out):
    objects = ("--object", "Ball", "--object", "Camera")
    assert run_here("volley", court, *objects, "--target", "Hoop", "--speed", 1, "--out", out) == 1
    assert '2 of 2 cannot be thrown: "Ball" and "Camera"' in report(out)["court"]["error"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "--collection --object is required"),
        ("--object Ball --collection Hats", "not allowed with"),
        ("--object Ball --object Camera --copies 3", "exactly one --object"),
        ("--object Ball --object Hoop", "cannot be its own target"),
        ("--object Ball --variation 2", "Variation must be at most 1"),
    ],
)
def test_a_wrong_call_starts_nothing(court, out, capsys, flags, message):
    assert run("volley", court, *flags.split(), "--target", "Hoop", "--out", out) == 2
    assert message in capsys.readouterr().err
    assert not out.exists()
