"""Depth and Quiver in the panel and its preview."""

import bpy
import pytest

import arc_throw
from tests.support import building, playback
from tests.ui.driving import select, shown, wait


def test_depth_and_quiver_are_previewed_keyed_and_kept_up_to_date(panel, hoop):
    knife, plank = building.knife(location=(0, 0, 1)), building.box(size=(0.2, 2, 2), parent=hoop)
    select(knife)
    panel.land_rotation, panel.use_depth, panel.quiver = "TIP_FIRST", True, 0.1
    flight = wait().flight
    bpy.ops.arc_throw.throw(use_panel=True)
    frames = range(1, round(flight.end_frame))
    assert flight.quivers
    assert playback.gap(flight.matrices(frames)[:, :3, 3], playback.path(knife, frames)) < 1e-3
    assert playback.place(knife, 99, (0, 0.27, 0))[0] == pytest.approx(5.9, abs=1e-3)

    bpy.context.scene.frame_set(1)
    assert wait().is_keyed
    shown().quiver = 0.2
    wait()
    assert arc_throw.stored(knife)[0].settings["quiver"] == pytest.approx(0.2)
    plank.location.x = -0.3
    wait()
    assert playback.place(knife, 99, (0, 0.27, 0))[0] == pytest.approx(5.6, abs=1e-3)


def test_another_ending_sets_them_aside(panel):
    panel.use_depth, panel.quiver, panel.ending = True, 0.1, "BOUNCE"
    building.floor()
    preview = wait()
    assert not preview.refusal
    assert not preview.flight.quivers
