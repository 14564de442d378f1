"""A hull's landing in the panel: left out during a drag, shown after it, and Next Take."""

import bpy
import pytest

import arc_throw
from arc_throw.core.notes import Note
from arc_throw.scene.read.engine.rigid_body_engine import RigidBodyEngine
from arc_throw.ui.live import handlers
from arc_throw.ui.live.session import session
from tests.support import building, playback
from tests.ui.driving import calls_of, look, select, shown, wait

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
    with calls_of(RigidBodyEngine.run) as runs:
        ops.throw(use_panel=True)
        assert wait().is_keyed
    assert not runs
    assert arc_throw.stored(book)[0].result.end_frame == pytest.approx(preview.flight.end_frame)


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


def test_update_throw_keys_the_previewed_landing(book):
    bpy.context.scene.arc_throw.auto_update = False
    ops.throw(target="Hoop")
    wait()
    shown().ending, shown().bounciness = "BOUNCE", 0.1
    previewed = wait().result
    with calls_of(RigidBodyEngine.run) as runs:
        ops.apply()
    assert not runs
    assert arc_throw.stored(book)[0].result.end_frame == pytest.approx(previewed.end_frame)


def test_a_previewed_landing_is_not_keyed_once_the_target_has_moved(book, hoop, panel):
    panel.ending = "BOUNCE"
    wait()
    hoop.location.x = 1
    with calls_of(RigidBodyEngine.run) as runs:
        ops.throw(use_panel=True)
    assert runs


def test_a_search_is_announced_by_a_redraw_before_it_starts(book, panel, monkeypatch):
    monkeypatch.setattr(handlers, "_QUIET", 0)
    panel.ending = "BOUNCE"
    handlers.work(bpy.context)
    assert session.preview.awaits_landing
    assert not wait().awaits_landing


def test_a_refused_landing_is_not_searched_for_again(book):
    ops.throw(target="Hoop")
    wait()
    shown().ending, shown().rest_up = "SETTLE", "Z"
    look().note = Note("no_landing", "No landing was found.")
    with calls_of(RigidBodyEngine.run) as runs:
        assert not wait().awaits_landing
    assert not runs
