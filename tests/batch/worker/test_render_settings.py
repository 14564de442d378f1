import pytest

from arc_throw.batch.common.shots import RenderOptions
from arc_throw.batch.worker.render_settings import apply_options


@pytest.mark.parametrize(
    ("engine", "samples_of", "samples"),
    [
        ("cycles", lambda scene: scene.cycles.samples, 7),
        ("eevee", lambda scene: scene.eevee.taa_render_samples, 7),
        ("workbench", lambda scene: scene.display.render_aa, "8"),
    ],
)
def test_samples_go_to_the_chosen_engine(scene, engine, samples_of, samples):
    scene.render.engine = "CYCLES"
    apply_options(scene, RenderOptions(engine=engine, samples=7))
    assert engine.upper() in scene.render.engine
    assert samples_of(scene) == samples


def test_only_given_options_replace_the_files_own(scene):
    scene.render.resolution_percentage = 50
    apply_options(scene, RenderOptions(frames=(1001, 1048)))
    assert (scene.frame_start, scene.frame_end) == (1001, 1048)
    assert scene.render.resolution_percentage == 50
    apply_options(scene, RenderOptions(resolution=(640, 360)))
    assert (scene.render.resolution_x, scene.render.resolution_percentage) == (640, 100)
