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
from arc_throw.core.settings.declarations import ARC_ROWS
from arc_throw.core.settings.presets import PRESETS
from tests.support import building, crowds, figures, hands
from tests.support.building import add_rigid_body, ball, box, constrain, empty, swinging_rig
from tests.support.landings import cylinder
from tests.support.playback import gap, path, place, pose

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
KNIFE_TIP = (0, 0.3, 0)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def run(page):
    """Run a page's examples in order, and return the names that they define."""
    names = {}
    for example in examples(page):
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
    building.knife("Knife", (0, -2, 1.5))
    box("Board", (0.1, 1, 1), (4, -2, 1.5), offset=(0.05, 0, 0))
    constrain(box("Prop"), "CHILD_OF", swinging_rig("Thrower", (0, 2, 0)), "hand")
    swinging_rig("Catcher", (5, 2, 0))
    return bpy.data.objects


@pytest.fixture
def recipe_stage(stage):
    add_rigid_body(box("Ground", (120, 120, 1), (0, 0, -0.5)), "PASSIVE")
    box("Bottle", (0.07, 0.07, 0.25), (0, 4, 1), offset=(0, 0, 0.125))
    empty("Coaster", (1, 4, 0.8))
    ball("Ping-Pong Ball", 0.02, (0, 6, 0.5))
    empty("Cup", (2, 6, 0.1))
    ball("Baseball", 0.037, (4, -6, 1.5))
    empty("Hoop", (-4, 0, 2.5))
    building.key(box("Bat", (0.06, 1, 0.3)), "location", {10: (-3, -6, 1), 16: (-1, -6, 1)})
    building.knife("Shuttlecock", (0, -4, 1))
    box("Brick", location=(0, 8, 1))
    for level in range(5):
        add_rigid_body(box(f"Block {level}", (0.3, 0.3, 0.3), (6, 8, 0.15 + 0.3 * level)))
    building.knife("Arrow", (0, -8, 1.5))
    for name, y in ("Ann", 12), ("Bob", 17):
        swinging_rig(name, (0, y, 0)).data.bones["hand"].name = "handslot.r"
    building.knife("Axe")
    building.floor("Ranks", 6, (-25, -20, 1.5))
    bricks = bpy.data.collections.new("Wall")
    for brick in crowds.wall(3, 2):
        brick.location.xy = brick.location.x + 30, 20
        bricks.objects.link(brick)
    ball("Rubber Ball", 0.25, (0, -10, 0.25))
    figures.acrobat("Rogue", (15, 0, 0))
    empty("Ledge", (15, -5, 0))
    figures.acrobat("Gymnast", (20, 0, 0))
    hands.circle(juggler := hands.two_hands(location=(-10, 10, 0)), 260)
    for name, side in ("Red", "R"), ("Green", "L"), ("Blue", "R"):
        hands.put_in(ball(name, 0.035, (0, 0.05, 0.04)), juggler.pose.bones[f"hand.{side}"])
    return stage


def test_every_page_with_examples_is_run():
    # The sidebar's examples are operators, which tests/ui covers.
    assert {Path(page).stem for page in PAGES if examples(page)} - {"sidebar"} == {
        "README",
        "characters",
        "crowds",
        "first-throw",
        "holding",
        "landings",
        "letting-go",
        "recipes",
        "release-and-catch",
        "settings",
        "sport",
        "sticking",
        "timing-and-squash",
    }


def test_readme(stage):
    made = run("README.md")
    assert gap(place(stage["Knife"], made.t.land_frame, KNIFE_TIP), (4, -2, 1.5)) < 1e-3


def test_crowds(stage):
    assert 2 < max(gap(throw.position(99), (9, 0, 0)) for throw in run("docs/crowds.md").wider) <= 5
    assert len(bpy.data.collections["Ball Volley"].objects) == 30


def test_first_throw(stage, capsys):
    made = run("docs/first-throw.md")
    shown = re.findall(r"^# (.*)", "".join(examples("docs/first-throw.md")), re.MULTILINE)
    assert capsys.readouterr().out.splitlines() == shown
    assert made.moved.velocity[:2] == approx((6, 2))
    assert stage["Ball"].animation_data is None


@pytest.mark.filterwarnings("ignore:.*match is poor")
def test_release_and_catch(stage, tmp_path):
    made = run("docs/release-and-catch.md")
    assert made.stale == [made.frame, 70]
    held = [made.toss.land_frame, 70]
    assert gap(place(made.prop, held[0]), place(made.hand, held[0])) < 1e-3
    assert gap(place(made.prop, held[1]), place(made.hand, held[1])) < 1e-3
    assert gap(place(made.prop, made.back.land_frame), (0, 3, 0)) < 1e-3
    assert {file.name for file in tmp_path.iterdir()} == {"shot.glb", "shot.fbx"}


def test_recipes(recipe_stage):
    made = run("docs/recipes.md")
    assert path(recipe_stage["Block 4"], range(1, 70))[-1, 2] < 0.6
    for throw, point, target in (
        (made.knife, KNIFE_TIP, (4, -2, 1.5)),
        (made.catch, (0, 0, 0), place(made.hand, 34)),
        (made.flip, (0, 0, 0), (1, 4, 0.8)),
        (made.trick, (0, 0, 0), (2, 6, 0.1)),
        (made.across, (0, 0, 0), (15, -5, 0)),
        (made.salto, (0, 0, 0), (20, -7, 0)),
        (made.clear, KNIFE_TIP, (6, -4, 0)),
    ):
        assert gap(place(throw.object, throw.land_frame, point), target) < 1e-3
    assert pose(made.flip.object, 100)[2, 2] == approx(1, abs=1e-4)
    assert made.clear.velocity[1] < 0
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


def test_timing_and_squash(stage):
    made = run("docs/timing-and-squash.md")
    assert made.noted.land_frame == approx(made.true.land_frame + 4)


def test_sport(stage):
    made = run("docs/sport.md")
    assert made.off_the_board.contacts[0].other == "Board"
    assert made.free_kick.velocity[1] > 1


def test_characters(scene):
    figures.acrobat()
    made = run("docs/characters.md")
    assert gap(made.top, made.jump.apex) < 3e-3


def test_sticking(stage):
    handle = box("Axe", (0.03, 0.02, 0.4), (0, -2.2, 1.5))
    box("Head", (0.1, 0.005, 0.08), (0.05, 0, 0.16), parent=handle)
    made = run("docs/sticking.md")
    assert place(stage["Knife"], 100, (0, 0.27, 0))[0] == approx(4, abs=1e-3)
    assert made.knife.end_frame > made.knife.land_frame + 18
    assert place(handle, 100, (0.1, 0, 0.2))[0] == approx(4.02, abs=1e-3)
    assert not made.knife.warnings


def test_landings(scene):
    building.floor()
    box("Crate", (0.8, 0.6, 0.5), (0, 4, 1))
    die, bottle = box("Die", (0.05,) * 3, (0, 0, 0.4)), cylinder("Bottle", location=(0, -2, 0.4))
    building.empty("Mark", (1, 0, 0))
    made = run("docs/landings.md")
    assert made.other.end_frame != made.six.end_frame
    assert place(die, 200, (0, 0, -0.025)) == approx((1, 0, 0.05), abs=1e-3)
    assert place(bottle, 200, (0, 0, 0.1)) == approx((0.6, -2, 0.2), abs=1e-3)


def test_letting_go(scene):
    building.floor()
    truck = box("Truck", (4, 2, 0.4))
    building.key(truck, "location", {1: (0, 0, 1), 97: (48, 0, 1)}, "LINEAR")
    box("Crate", (0.5, 0.5, 0.5), (0, 0, 0.45), parent=truck)
    made = run("docs/letting-go.md")
    assert made.fall.velocity == approx((12, 4, 2), abs=1e-3)
    assert {contact.other for contact in made.fall.contacts} == {"Floor"}
    assert list(scene.timeline_markers) != []


def test_settings_example(stage):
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


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
