"""`update`, `clear`, `drop` and contacts.csv."""

import csv
import math

import bpy
import pytest

import arc_throw
from arc_throw.scene.data import versions
from tests.batch.commands import add, build_court, load, position, report, run_here, save

pytestmark = pytest.mark.smoke


@pytest.fixture
def thrown(tmp_path):
    """A file in which the hoop has moved since a ball and a hat were thrown at it."""
    objects = build_court().objects
    props = bpy.data.collections.new("Props")
    props.objects.link(hat := add(None, "Hat", (0, 2, 0)))
    bpy.context.scene.collection.children.link(props)
    for thing in objects["Ball"], hat:
        arc_throw.throw(thing, objects["Hoop"], land_frame=21)
    arc_throw.throw(hat, (1, 1, 1), frame=30, land_frame=40)
    objects["Hoop"].location = (5, 3, 1)
    return save(tmp_path / "a.blend")


def test_update_follows_the_change_and_leaves_the_source(thrown, out):
    before = thrown.read_bytes()
    assert run_here("update", thrown, "--out", out, "--render", "--frames", "1") == 0
    assert thrown.read_bytes() == before
    throws = [(t["object"], t["target"]) for t in report(out)["a"]["throws"]]
    assert throws == [("Ball", "Hoop"), ("Hat", "Hoop"), ("Hat", [1, 1, 1])]
    load(out / "a/a.blend")
    assert position("Ball", 21) == pytest.approx((5, 3, 1), abs=1e-4)
    assert position("Ball", 10.5)[:2] == pytest.approx((5 * 0.475, 3 * 0.475), abs=1e-4)


@pytest.mark.parametrize("which", [("--object", "Hat"), ("--collection", "Props")])
def test_update_of_some(thrown, out, which):
    assert run_here("update", thrown, *which, "--out", out) == 0
    load(out / "a/a.blend")
    assert position("Hat", 21) == pytest.approx((5, 3, 1), abs=1e-4)
    assert position("Ball", 21) == pytest.approx((8, 0, 0), abs=1e-4)


def test_update_leaves_edited_keys_unless_told(thrown, out, capsys):
    curves = versions.played_curves(bpy.data.objects["Ball"].animation_data)
    curves[0].keyframe_points[-1].co_ui.y = 7
    save(thrown)
    assert run_here("update", thrown, "--out", out) == 0
    assert "edited by hand" in capsys.readouterr().out
    load(out / "a/a.blend")
    assert position("Ball", 21)[0] == pytest.approx(7)
    assert run_here("update", thrown, "--out", out, "--overwrite") == 0
    load(out / "a/a.blend")
    assert position("Ball", 21)[0] == pytest.approx(5)


def test_clear_gives_back_what_was_there(thrown, out):
    assert run_here("clear", thrown, "--out", out, "--render", "--frames", "1") == 0
    objects = load(out / "a/a.blend").objects
    assert (position("Ball", 21), position("Hat", 40)) == ((0, 0, 0), (0, 2, 0))
    assert not any(map(arc_throw.stored, objects))


def test_clear_of_one_throw(thrown, out):
    assert run_here("clear", thrown, "--object", "Hat", "--frame", "30", "--out", out) == 0
    objects = load(out / "a/a.blend").objects
    assert [each.frame for each in arc_throw.stored(objects["Hat"])] == [1]
    assert arc_throw.stored(objects["Ball"])


def test_a_volley_of_copies_is_updated_and_cleared_through_its_source(tmp_path, out, capsys):
    objects = build_court().objects
    arc_throw.volley(objects["Ball"], objects["Hoop"], copies=25, spread=1)
    source = save(tmp_path / "a.blend")
    assert run_here("update", source, "--object", "Ball", "--out", out) == 0
    assert "a: 25 throws" in capsys.readouterr().out
    assert run_here("clear", source, "--object", "Ball", "--out", out) == 0
    assert len(load(out / "a/a.blend").objects) == 3


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("update",), 1, "has no stored throw or hold"),
        (("clear", "--object", "Ball"), 1, '"Ball" has no stored throw'),
        (("clear", "--frame", "3"), 2, "--frame needs an --object"),
        (("drop", "--object", "Ball", "--target", "Hoop"), 2, "There is no flag --target"),
    ],
)
def test_refusals(court, out, capsys, arguments, status, cause):
    assert run_here(*arguments, court, "--out", out) == status
    assert cause in capsys.readouterr().err


def contacts(folder):
    assert (folder / "contacts.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (folder / "contacts.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def drop_onto(name, folder, out):
    scene = build_court()
    scene.frame_start, scene.frame_end = 11, 100
    bpy.ops.mesh.primitive_plane_add(size=20, location=(0, 0, -2.3))
    bpy.context.object.name = name
    source = save(folder / "a.blend")
    assert run_here("drop", source, "--object", "Ball", "--frame", "23", "--out", out) == 0
    return contacts(out / "a")


def test_a_drop_lists_its_contacts_in_the_movies_time(tmp_path, out):
    first, second, *_ = drop_onto("Bühne, links", tmp_path, out)
    fall = math.sqrt(2 * 2 / 9.81)
    assert (first["shot"], first["object"], first["other"]) == ("a", "Ball", "Bühne, links")
    assert float(first["seconds"]) == pytest.approx(0.5 + fall, abs=0.005)
    assert float(first["frame"]) == pytest.approx(23 + 24 * fall, abs=0.1)
    assert float(first["speed"]) == pytest.approx(9.81 * fall, abs=0.05)
    assert float(first["z"]) == -2.3
    assert float(second["speed"]) < float(first["speed"])
    load(out / "a/a.blend")
    assert position("Ball", 30.5)[2] == pytest.approx(-9.81 / 2 * (7.5 / 24) ** 2, abs=1e-3)


@pytest.mark.parametrize("name", ["=1+1", "@SUM(A1)", "-Floor", "007", "Mar 1", "TRUE", "\t=A1"])
def test_a_spreadsheet_takes_no_name_for_a_formula_or_a_number(tmp_path, out, name):
    assert drop_onto(name, tmp_path, out)[0]["other"] == f"'{name}"


def test_the_contacts_include_those_of_throws_that_the_file_had(tmp_path, out):
    dropped = drop_onto("Floor", tmp_path, tmp_path / "first")
    flags = ("--object", "Hoop", "--target", "5,5,5", "--out", out)
    assert run_here("throw", tmp_path / "first/a/a.blend", *flags) == 0
    assert contacts(out / "a") == dropped


def test_rendering_a_part_leaves_a_hold_where_it_was(tmp_path, out):
    build_court().frame_end = 60
    hand = add(None, "Hand")
    for frame in 1, 21:
        hand.location.z = frame / 10
        hand.keyframe_insert("location", frame=frame)
    bpy.data.objects["Ball"].name = ball = "set:Ball"  # as an import with namespaces names it
    flags = ("--object", ball, "--target", "Hoop", "--holder", "Hand", "--frame", "21", "--bake")
    assert (
        run_here("throw", save(tmp_path / "a.blend"), *flags, "--frames", "30", "--out", out) == 0
    )
    assert load(out / "a/a.blend").objects["set:Ball Baked"].hide_render
    assert position(ball, 21)[2] == pytest.approx(2)
    assert run_here("update", out / "a/a.blend", "--out", tmp_path / "again") == 0
    assert '"set:Ball Baked" is a copy' in report(tmp_path / "again")["a"]["warnings"][0]


def test_the_directors_notes_are_flags_and_survive_an_update(tmp_path, out):
    build_court()
    notes = "--hang", "0.5", "--delay", "-2", "--slow-motion", "0.3,0.7,0.5", "--squash", "0.3"
    flags = "--object", "Ball", "--target", "Hoop", "--pivot", "body", "--carry-on", *notes
    assert run_here("throw", save(tmp_path / "a.blend"), *flags, "--out", tmp_path / "first") == 0
    assert run_here("update", tmp_path / "first/a/a.blend", "--out", out) == 0
    ball = load(out / "a/a.blend").objects["Ball"]
    given = {"hang": 0.5, "delay": -2, "slow_motion": [0.3, 0.7, 0.5], "squash": 0.3}
    assert arc_throw.stored(ball)[0].settings.items() >= given.items()
    assert ball.constraints.keys() == ["Squash 1"]
