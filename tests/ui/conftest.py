import bpy
import pytest

from arc_throw import ui
from arc_throw.ui.live.session import session
from tests.support import building
from tests.ui.driving import select


@pytest.fixture
def addon():
    """The registered interface in a new file, as if its panel were open."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)  # and a new undo history
    ui.register()
    session.wants_trials = True
    assert bpy.context.scene.arc_throw.settings.target is None  # the first look makes the group
    yield
    ui.unregister()


@pytest.fixture
def hoop(addon):
    return building.empty("Hoop", (6, 0, 1))


@pytest.fixture
def ball(hoop):
    thrown = building.ball(location=(0, 0, 1))
    select(thrown)
    return thrown


@pytest.fixture
def panel(ball, hoop):
    """The settings of the next throw, aimed at the hoop."""
    settings = bpy.context.scene.arc_throw.settings
    settings.target = hoop
    return settings
