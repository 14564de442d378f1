"""Holds and throws in any order stay consistent, and clear gives back what was there."""

import random

import bpy
import numpy as np
import pytest

import arc_throw
from arc_throw import api
from tests.scene.commands.hands.test_holds import PROPS, assert_carried, hand, other  # noqa: F401
from tests.support.playback import gap, place, poses, snapshot

FRAMES = np.arange(0.3, 130, 3.7)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", PROPS)
def test_any_order_of_edits(hand, other, kind, seed):  # noqa: F811
    prop, dice = PROPS[kind][0](), random.Random(f"{kind} {seed}")
    before = snapshot()
    for _ in range(12):
        frame, holder = dice.randrange(1, 100, 3), dice.choice([hand, other])
        match dice.choice(["hold", "hold", "throw", "throw", "throw", "delete", "move"]):
            case "hold":
                arc_throw.hold(prop, holder, frame, snap=dice.random() < 0.3)
            case "throw":
                ending, turns = dice.choice(["STICK", "STICK", "STOP"]), dice.choice([None, 1])
                arc_throw.throw(
                    prop, holder, frame=frame, land_frame=frame + 9, ending=ending, turns=turns
                )
            case "delete" if stored := [*arc_throw.stored(prop), *arc_throw.holds(prop)]:
                chosen = dice.choice(stored)
                remove = api.clear_hold if isinstance(chosen, api.StoredHold) else arc_throw.clear
                remove(prop, chosen.frame)
            case "move":
                hand.id_data.location.x += 0.25
                arc_throw.update(prop)
    throws, holds = arc_throw.stored(prop), arc_throw.holds(prop)
    assert not [each.frame for each in throws if each.edited or each.is_stale()]
    starts = sorted(each.frame for each in (*throws, *holds))
    for each in throws:
        if not any(each.frame < start <= each.frame + 9 for start in starts):
            assert gap(place(prop, each.frame + 9), place(each.target, each.frame + 9)) < 1e-3
    for each in holds:
        if starts.count(each.frame) == 1:
            end = next((start for start in starts if start > each.frame), 130)
            assert_carried(prop, each.holder, each.frame, end - 0.1)
    played = poses(prop, FRAMES)
    assert not [w for each in arc_throw.update(prop) for w in each.warnings if "Not updated" in w]
    assert np.abs(poses(prop, FRAMES) - played).max() < 1e-3
    hand.id_data.location.x = 2
    bpy.context.scene.frame_set(1)
    arc_throw.clear(prop)
    assert snapshot() == before
