"""Grip and Ease in the panel and its preview."""

import bpy
import pytest

from tests.support import building, playback
from tests.support.hands import circle, grip_in, pop, put_in, two_hands
from tests.ui.driving import select, shown, wait


def test_an_eased_catch_is_previewed_keyed_and_follows_the_grip(panel):
    circle(thrower := two_hands(), 40)
    circle(catcher := two_hands("Catcher", (4, 0, 0)), 40)
    right, other = (rig.pose.bones["hand.R"] for rig in (thrower, catcher))
    knife = put_in(building.knife(), right, "parent")
    select(knife)
    panel.target, panel.target_bone = catcher, "hand.R"
    panel.land_rotation, panel.ending, panel.grip = "TIP_FIRST", "STICK", "SAME"
    assert {"release_pops", "catch_pops"} <= {note.kind for note in wait().result.notes}
    panel.ease = 3
    flight = wait().flight
    bpy.ops.arc_throw.throw(use_panel=True)
    frames = range(1, int(flight.land_frame))
    assert playback.gap(flight.matrices(frames)[:, :3, 3], playback.path(knife, frames)) < 1e-3
    assert pop(knife, flight.land_frame)[0] < 0.05

    bpy.context.scene.frame_set(1)
    assert wait().is_keyed
    knife.location.y += 0.1
    wait()
    assert grip_in(knife, other, 60)[:3, 3] == pytest.approx((0, 0.1, 0), abs=1e-3)

    shown().ending = "STOP"
    assert not wait().refusal
