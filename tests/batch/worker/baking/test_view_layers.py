import bpy
import pytest

from tests.batch.commands import load, only_on, position, report, run_here, save
from tests.support import building


@pytest.mark.parametrize("saved_on", ["Props", "Set"])
def test_a_ball_lands_on_the_floor_of_another_layer_that_renders(scene, tmp_path, out, saved_on):
    scene.view_layers[0].name = "Props"
    props, stage, spare = scene.view_layers[0], *map(scene.view_layers.new, ("Set", "Spare"))
    spare.use = False
    only_on(props, building.ball(location=(0, 0, 1)))
    only_on(stage, building.floor())
    only_on(spare, building.floor("Unrendered", location=(0, 0, 0.5)))
    only_on(stage, building.floor("Hidden", location=(0, 0, 0.3))).hide_set(True, view_layer=stage)
    bpy.context.window.view_layer = scene.view_layers[saved_on]

    assert run_here("drop", save(tmp_path / "a.blend"), "--object", "Ball", "--out", out) == 0
    (throw,) = report(out)["a"]["throws"]
    assert {contact["other"] for contact in throw["contacts"]} == {"Floor"}
    saved = load(out / "a/a.blend")
    assert saved.view_layers.keys() == ["Props", "Set", "Spare"]
    assert bpy.context.view_layer.name == saved_on
    bpy.context.window.view_layer = saved.view_layers["Props"]
    bpy.context.view_layer.update()
    assert position("Ball", 200)[2] == pytest.approx(0.1, abs=1e-3)
