"""The manual's examples run, its tables match the declarations, and its links resolve."""

import ast
import math
import re
import runpy
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw.batch.common.tasks import BuildDemo
from arc_throw.batch.worker.demo.demo_scene import build_demo
from arc_throw.core.settings.declarations import ARC_ROWS
from arc_throw.core.settings.presets import PRESETS
from tests.support import building, crowds, figures, hands
from tests.support.building import add_rigid_body, ball, box, constrain, empty, swinging_rig
from tests.support.playback import gap, path, place, pose

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
KNIFE_TIP = (0, 0.3, 0)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(text):
    return re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run(page, section=""):
    """Run a page's examples in order, or its first and a section's, and return their names."""
    names, found = {}, examples(read(page))
    if section:
        found[1:] = examples(read(page).split(f"\n## {section}\n")[1].split("\n## ")[0])
    for example in found:
        exec(compile(example, page, "exec"), names)
    return SimpleNamespace(**names)


def table(page, heading):
    """Return the cells of the first table under a heading, without its header."""
    section = read(page).split(f"# {heading}\n")[1]
    lines = re.search(r"(^\|.*\n)+", section, re.MULTILINE)[0].splitlines()[2:]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def quoted(cell):
    return re.findall(r"`(\w+)", cell)


@pytest.fixture
def stage(scene, tmp_path, monkeypatch):
    """The objects that the examples name."""
    monkeypatch.chdir(tmp_path)
    scene.frame_end = 110
    ball("Ball")
    empty("Target", (8, 0, 0))
    box("Board", (0.1, 1, 1), (4, -2, 1.5), offset=(0.05, 0, 0))
    constrain(box("Prop"), "CHILD_OF", swinging_rig("Thrower", (0, 2, 0)), "hand")
    swinging_rig("Catcher", (5, 2, 0))
    return bpy.data.objects


@pytest.fixture
def recipe_stage(stage):
    add_rigid_body(box("Ground", (120, 120, 1), (0, 0, -0.5)), "PASSIVE")
    ball("Baseball", 0.037, (4, -6, 1.5))
    building.key(box("Bat", (0.06, 1, 0.3)), "location", {10: (-3, -6, 1), 16: (-1, -6, 1)})
    truck = box("Truck", (4, 2, 0.4))
    building.key(truck, "location", {1: (-50, 40, 1), 97: (-22, 40, 1)}, "LINEAR")
    box("Crate", (0.5, 0.5, 0.5), (0, -0.7, 0.45), parent=truck)
    box("Brick", location=(0, 8, 1))
    for level in range(5):
        add_rigid_body(box(f"Block {level}", (0.3, 0.3, 0.3), (6, 8, 0.15 + 0.3 * level)))
    building.knife("Arrow", (0, -8, 1.5))
    for name, y in ("Rogue", 12), ("Rival", 17):
        swinging_rig(name, (0, y, 0)).data.bones["hand"].name = "handslot.r"
    building.knife("Axe")
    building.floor("Ranks", 6, (-25, -20, 1.5))
    bricks = bpy.data.collections.new("Wall")
    for brick in crowds.wall(3, 2):
        brick.location.xy = brick.location.x + 30, 20
        bricks.objects.link(brick)
    ball("Rubber Ball", 0.25, (0, -10, 0.25))
    figures.acrobat("Jumper", (15, 0, 0))
    empty("Ledge", (15, -5, 0))
    figures.acrobat("Gymnast", (20, 0, 0))
    hands.circle(juggler := hands.two_hands(location=(-10, 10, 0)), 260)
    for name, side in ("Red", "R"), ("Green", "L"), ("Blue", "R"):
        hands.put_in(ball(name, 0.035, (0, 0.05, 0.04)), juggler.pose.bones[f"hand.{side}"])
    return stage


@pytest.fixture
def demo_stage(tmp_path):
    build_demo(BuildDemo(path=tmp_path / "demo_scene.blend"))
    return bpy.data.objects


def assert_rests_upright(obj, mark):
    assert place(obj, 200)[:2] == approx(place(mark, 200)[:2], abs=1e-3)
    assert pose(obj, 200)[2, 2] > math.cos(math.radians(1))


def test_every_page_with_examples_is_run():
    # The sidebar's examples are operators, which tests/ui covers.
    pages = {Path(page).stem for page in PAGES if examples(read(page))} - {"sidebar"}
    assert {f"test_{page.lower().replace('-', '_')}" for page in pages} <= set(globals())


def test_every_recipe_has_a_picture_and_an_example():
    for recipe in read("docs/recipes.md").split("\n### ")[1:]:
        assert "](images/" in recipe
        assert examples(recipe)


def test_readme(demo_stage):
    made = run("README.md")
    assert_rests_upright(made.die, made.mark)


def test_crowds(stage):
    assert 2 < max(gap(throw.position(99), (9, 0, 0)) for throw in run("docs/crowds.md").wider) <= 5
    assert len(bpy.data.collections["Ball Volley"].objects) == 30


def test_first_throw(stage, capsys):
    made = run("docs/first-throw.md")
    shown = re.findall(r"^# (.*)", "".join(examples(read("docs/first-throw.md"))), re.MULTILINE)
    assert capsys.readouterr().out.splitlines() == shown
    assert made.moved.velocity[:2] == approx((6, 2))
    assert stage["Ball"].animation_data is None


@pytest.mark.filterwarnings("ignore:.*match is poor")
def test_hands(stage):
    made = run("docs/hands.md")
    for frame, hand in (1, made.thrower), (made.toss.land_frame, made.catcher), (60, made.catcher):
        assert gap(place(made.ball, frame), place(hand, frame)) < 1e-3
    assert gap(place(made.ball, 85), (2, 0, 0)) < 1e-3


def test_editing(stage):
    made = run("docs/editing.md")
    assert made.stale == [10]
    assert gap(place(made.prop, 100), (8, 1, 0)) < 1e-3


def test_export(stage, tmp_path):
    made = run("docs/export.md")
    assert gap(place(made.baked, 9), place(stage["Prop"], 9)) < 1e-3
    assert {file.name for file in tmp_path.iterdir()} == {"prop.glb", "shot.glb", "shot.fbx"}


def test_recipes_in_the_demo_scene(demo_stage):
    made = run("docs/recipes.md", "In the demo's scene")
    throws = [each for each in vars(made).values() if isinstance(each, arc_throw.Throw)]
    assert [throw.warnings for throw in throws] == [[]] * 9
    for name, mark in ("Die", "Die Mark"), ("Book", "Book Mark"), ("Bottle", "Coaster"):
        assert_rests_upright(demo_stage[name], demo_stage[mark])
    for name, point, target, within in (
        ("Knife", (-0.02, 0, 0.38), "Bullseye", 0.055),
        ("Shuttlecock", (0, 0, 0.232), "Spot", 1e-3),
        ("Ping-Pong Ball", (0, 0, 0), "Cup", 0.08),
        ("Disc", (0, 0, 0), "Basket Mark", 0.3),
    ):
        assert gap(place(demo_stage[name], 200, point), place(demo_stage[target], 200)) < within
    assert made.basket.contacts[0].other == "Hoop Stand"
    for throw, target in (made.basket, "Hoop"), (made.kick, "Goal"):
        assert gap(place(throw.object, throw.land_frame), place(demo_stage[target], 1)) < 1e-3
    assert path(made.kick.object, range(1, 17))[:, 0].min() < -5.95


def test_recipes(recipe_stage):
    made = run("docs/recipes.md", "In your own scene")
    assert path(recipe_stage["Block 4"], range(1, 70))[-1, 2] < 0.6
    for throw, target in (made.across, (15, -5, 0)), (made.salto, (20, -7, 0)):
        assert gap(place(throw.object, throw.land_frame), target) < 1e-3
    assert place(made.hit.object, 16)[0] > place(made.hit.object, 13)[0] + 1
    assert made.fall.velocity == approx((7, -3, 2), abs=1e-3)
    assert {contact.other for contact in made.fall.contacts} == {"Ground"}
    assert pose(made.cartoon.object, round(made.cartoon.land_frame))[2, 2] < 0.8
    held = hands.grip_in(made.axe, made.first, 1)
    assert held[:3, 2] == approx((0, 1, 0), abs=1e-4)
    assert hands.grip_in(made.axe, made.second, 50) == approx(held, abs=1e-3)
    assert hands.grip_in(made.axe, made.first, 90) == approx(held, abs=1e-3)
    for throw in made.there, made.back, *made.tosses[::7]:
        for frame in throw.release_frame, throw.land_frame:
            assert hands.pop(throw.object, frame)[0] < 0.1
    shown = [matrix for _, _, matrix in crowds.instances_on(200)]
    tips = np.array(shown) @ (*KNIFE_TIP, 1)
    assert len(made.arrows) == len(tips) == 2000
    assert -0.15 < tips[:, 2].min() < tips[:, 2].max() < -0.05
    assert 11 < gap(tips[:, :3], (40, 0, 0)) < 12.2
    assert all(place(throw.object, 200)[1] < 20 for throw in made.rubble)


def test_sticking(stage):
    handle = box("Axe", (0.03, 0.02, 0.4), (0, -2.2, 1.5))
    box("Head", (0.1, 0.005, 0.08), (0.05, 0, 0.16), parent=handle)
    run("docs/sticking.md")
    assert place(handle, 100, (0.1, 0, 0.2))[0] == approx(4.02, abs=1e-3)


def test_landings(scene):
    building.floor()
    box("Crate", (0.8, 0.6, 0.5), (0, 4, 1))
    die = box("Die", (0.05,) * 3, (0, 0, 0.4))
    building.empty("Mark", (1, 0, 0))
    assert len(run("docs/landings.md").crate.contacts) > 1
    assert place(die, 200, (0, 0, -0.025)) == approx((1, 0, 0.05), abs=1e-3)


def test_settings(stage):
    assert math.degrees(run("docs/settings.md").lob.angle) == approx(77.0755, abs=1e-4)


def test_the_settings_tables_are_up_to_date():
    updated = runpy.run_path(str(ROOT / "scripts" / "settings_tables.py"))["updated"]
    page = read("docs/settings.md")
    assert page == updated(page), "Run scripts/settings_tables.py"


def test_the_reference_has_every_call_field_and_arc():
    def listed(heading):
        return [tuple(quoted(row[0])) for row in table("docs/settings.md", heading)]

    assert {name for (name,) in listed("Calls")} == set(filter(str.islower, arc_throw.__all__))
    public = {field.name for field in fields(arc_throw.Throw) if not field.name.startswith("_")}
    assert {name for row in listed("Throw") for name in row} == public | {"position", "as_dict"}
    assert tuple(listed("The arc")) == ARC_ROWS


def test_the_presets_table_matches_the_presets():
    documented = {
        name: ast.literal_eval("{" + re.sub(r"`(\w+)=(.*?)`", r'"\1": \2', values) + "}")
        for names, values in table("docs/physics.md", "Presets")
        for name in quoted(names)
    }
    assert documented == PRESETS


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", read(page)):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


@pytest.mark.parametrize("page", ["architecture.md", "development.md"])
def test_the_source_files_that_a_page_names_exist(page):
    files = [
        path.as_posix()
        for top in ("arc_throw", "scripts", "tests")
        for path in (ROOT / top).rglob("*.py")
    ]
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs" / page).read_text(encoding="utf-8"))
    assert named
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
