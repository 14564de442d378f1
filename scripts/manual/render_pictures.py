"""Render the pictures that come from the demo. A recipe's picture is made by the recipe's code."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
from PIL import Image

from arc_throw.batch.common.tasks import BuildDemo
from arc_throw.batch.worker.blend_files import open_blend, save_blend
from arc_throw.batch.worker.demo.demo_scene import build_demo
from arc_throw.batch.worker.demo.studio import cut_to

DOCS = Path(__file__).resolve().parents[2] / "docs"
CLOSE_UP = "60-108"

# For each recipe: what else is shown, where the camera stands, and what it looks at.
VIEWS = {
    "die.png": (["Di"], (2.4, -9.6, 3.2), (2.4, -3.85, 0.4)),
    "book.png": (["Book"], (-2.5, -8.2, 2.9), (-2.5, -2.4, 0.4)),
    "bottle.png": (["Bottle", "Left", "Right"], (-0.7, -8.6, 2.6), (-0.7, -0.9, 0.9)),
    "knife.png": (["Knife", "Board"], (-2.4, -10.4, 3.3), (-0.7, 0.3, 1.25)),
    "cup.png": (["Ping", "Tee", "Cup"], (-2.25, -9.8, 2.2), (-2.25, -4, 0.35)),
    "basketball.png": (["Ball", "Hoop"], (-3, -17.5, 7), (0, 1, 2.25)),
    "free-kick.png": (["Foot", "Pitch", "Def", "Goal"], (-5.3, -11.5, 2.9), (-5.7, -1.9, 0.35)),
    "disc.png": (["Disc", "Basket"], (13.5, -7.5, 4), (5.8, -1.7, 0.62)),
    "shuttlecock.png": (["Shuttle", "Mat"], (3.2, -7.8, 2.2), (3.2, -1.4, 0.55)),
}


def run_command(*arguments: object) -> None:
    command = [sys.executable, "-m", "arc_throw", *map(str, arguments)]
    subprocess.run(command, check=True)


def publish(render: Path, name: str) -> None:
    """Save the pixels alone, as Blender stamps the path of the file into its renders."""
    Image.open(render).convert("RGB").save(DOCS / "images" / name, optimize=True)


def render_demo(folder: Path) -> None:
    run_command("demo", "--out", folder, "--resolution", "1400x788", "--samples", 16, "--frames", 1)
    publish(folder / "demo" / "strobe.png", "demo.png")


def render_close_up(folder: Path) -> None:
    run_command("demo", "--out", folder, "--samples", 16, "--frames", CLOSE_UP)
    files = sorted((folder / "demo" / "frames").glob("*.png"))
    frames = [Image.open(file).convert("RGB").crop((0, 110, 800, 360)) for file in files]
    milliseconds = [500, *[42] * (len(frames) - 2), 1000]
    # An animated PNG. A viewer that cannot play it shows the die at rest.
    still, path = frames[-1], DOCS / "images" / "die-roll.png"
    still.save(path, save_all=True, append_images=frames, duration=milliseconds, default_image=True)


def render_recipe(name: str, folder: Path) -> None:
    page = (DOCS / "recipes.md").read_text(encoding="utf-8")
    example = re.compile(r"```python\n(.*?)```", re.DOTALL)
    start, recipe = example.findall(page)[0], example.findall(page, page.index(f"/{name})"))[0]
    build_demo(BuildDemo(path=(blend := folder / "recipe.blend")))
    scene = open_blend(blend, allow_scripts=False)
    exec(start + recipe, {})

    shown, eye, subject = VIEWS[name]
    for obj in scene.objects:
        obj.hide_render = not obj.name.startswith(("Floor", *shown))
    bpy.data.objects["Floor"].scale = 30, 30, 1
    scene.timeline_markers.clear()
    scene.camera = cut_to(scene, "View", 1, eye, subject, lens=45)
    save_blend(blend)
    size = "--resolution", "1000x380", "--samples", 16, "--frames", 1
    run_command("update", blend, "--out", folder / "out", "--render", *size)
    publish(folder / "out" / "recipe" / "strobe.png", name)


def main() -> None:
    whole = {"demo.png": render_demo, "die-roll.png": render_close_up}
    for name in sys.argv[1:] or [*whole, *VIEWS]:
        with tempfile.TemporaryDirectory() as folder:
            if name in whole:
                whole[name](Path(folder))
            else:
                render_recipe(name, Path(folder))


if __name__ == "__main__":
    main()
