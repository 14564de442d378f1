"""A hull's landing in the panel: left out during a drag, shown after it, and Next Take."""

import bpy
import pytest

import arc_throw
from arc_throw.scene.read.engine.rigid_body_engine import RigidBodyEngine
from tests.support import building, playback
from tests.ui.driving import calls_of, look, select, wait

ops = bpy.ops.arc_throw


@pytest.fixture
def book(panel, hoop):
    building.floor()
    hoop.location = 2, 0, 0
    obj = building.box("Book", (0.2, 0.14, 0.03), (0, 1, 0.6))
    select(obj)
    panel.ending, panel.rest_up, panel.bounciness = "SETTLE", "-Z", 0.1
    return obj


@pytest.mark.parametrize("checks_clearance", [False, True])
def test_the_arc_is_live_and_the_landing_follows(book, hoop, checks_clearance):
    bpy.context.scene.arc_throw.check_clearance = checks_clearance
    with calls_of(RigidBodyEngine.run) as runs:
        hoop.location.y = 0.5
        assert look().lacks_landing
    assert not runs
    preview = wait()
    assert playback.gap(preview.sketch.lines[-1], (2, 0.5, 0.015)) < 1e-3
    ops.throw(use_panel=True)
    assert arc_throw.stored(book)[0].result.end_frame == pytest.approx(preview.flight.end_frame)
    with calls_of(RigidBodyEngine.run) as runs:
        assert wait().is_keyed
    assert not runs


def test_next_take_keys_another_landing_on_the_same_mark(book):
    wait()
    ops.throw(use_panel=True)
    wait()
    first = arc_throw.stored(book)[0].result.end_frame
    ops.next_take()
    assert wait().is_keyed
    (stored,) = arc_throw.stored(book)
    assert (stored.settings["take"], stored.result.end_frame != first) == (1, True)
    assert playback.gap(playback.place(book, 200, (0, 0, 0.015)), (2, 0, 0)) < 1e-3
