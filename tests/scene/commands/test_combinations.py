"""Settings that were built apart work together or are refused, from throw to clear."""

import random
from collections import Counter

import bpy
import numpy as np
import pytest

import arc_throw
from arc_throw import ThrowError
from arc_throw.core.settings.declarations import CONTROLS, SETTINGS, VOLLEY_SETTINGS
from arc_throw.core.settings.letting_go import NOT_IN_BURST, UNUSED_BY_BURST
from tests.support.building import ball, box, empty, floor, fresh_scene, rig
from tests.support.editing import reload
from tests.support.hands import circle, put_in, two_hands
from tests.support.playback import poses, snapshot

VALUES = {name: list(setting.choices) for name, setting in SETTINGS.items() if setting.choices} | {
    "max_height": [1.5, 3], "apex_time": [0.6], "land_frame": [34], "speed": [12], "angle": [0.8],
    "lob": [True], "apex": [(2, 0, 4)], "frame": [3, 4.5], "velocity": [(3, 0, 3)], "inherit": [1],
    "ease": [3], "gravity_scale": [0.6], "whole_frames": [True], "turns": [1, -2.5], "take": [1],
    "depth": [0.03], "quiver": [0.1], "bounces": [1], "bounciness": [0.4], "friction": [0.6],
    "rolling_resistance": [0.5], "absorb": [0.8], "mass": [2], "carry_on": [True], "hang": [0.4],
    "delay": [3, -2], "squash": [0.3], "slow_motion": [(0.3, 0.7, 0.5)], "terminal_speed": [20],
    "wind": [(0, 2, 0)], "bank": ["Wall"], "via": [(3, 0, 3)], "curve": [0.2], "sidespin": [4],
    "topspin": [-3], "lift": [2], "colliders": ["Set"],
}  # fmt: skip
OF_A_VOLLEY = {
    "copies": [3], "instances": [True], "close_up": [1], "close_up_at": [(6, 1, 0)], "seed": [7],
    "source": ["Wall"], "spread": [1], "stagger": [4], "variation": [0.2], "scatter": [False],
    "on_ground": [True], "hide_before": [True],
}  # fmt: skip
# What another setting needs, so that it is not nearly always refused.
NEEDS = {
    **dict.fromkeys(("wind", "curve", "sidespin", "topspin"), "terminal_speed"),
    **dict.fromkeys(("instances", "source"), "copies"),
    "lob": "speed", "height_from": "max_height", "close_up": "instances", "close_up_at": "close_up",
}  # fmt: skip
ENDING_FOR = {"absorb": "BOUNCE", "rest_up": "SETTLE", "grip": "STICK"}
OF_A_BURST = {name: VALUES[name] for name in VALUES.keys() - UNUSED_BY_BURST}
FRAMES = np.arange(9, 90, 7.3)  # Blender does not move what is hidden before then


def drawn(draw, values, count):
    names = draw.sample(sorted(values), count)
    for name in names:
        names += [NEEDS[name]] if name in NEEDS else []
    chosen = {name: draw.choice(values[name]) for name in names}
    for name in filter(ENDING_FOR.get, names):
        chosen["ending"] = ENDING_FOR[name]
    named = {"Wall": bpy.data.objects["Wall"], "Set": bpy.data.collections["Set"]}
    return {name: named.get(value, value) for name, value in chosen.items()}


def build_set(scene):
    scene.collection.children.link(collection := bpy.data.collections.new("Set"))
    collection.objects.link(floor(size=60))
    collection.objects.link(box("Wall", (14, 0.2, 5), (3, 3, 2)))


def juggled(draw, thing, target):
    """Put the thing in a hand. Return its target, which may be the other hand, and settings."""
    circle(juggler := two_hands(), 100)
    right, left = (juggler.pose.bones[name] for name in ("hand.R", "hand.L"))
    thing.location = 0, 0, 0
    put_in(thing, right, draw.choice(["constraint", "parent"]))
    eased = {"ease": 3, "thrower_control": right}
    caught = {"ending": "STICK", "ease": 3, "catcher_control": left}
    return draw.choice([(target, {}), (target, eased), (left, caught), (left, caught | eased)])


def thing_in_file(is_bone):
    obj = bpy.data.objects["Thing"]
    return obj.pose.bones["free"] if is_bone else obj


def outcome_of(seed, folder):
    draw, scene = random.Random(seed), fresh_scene()
    kind = draw.choice(["ball", "box", "bone", "held", "volley", "burst"])
    build_set(scene)
    target = empty("Target", (6, 0, draw.choice([0, 1])))
    maker = {"ball": ball, "bone": rig}.get(kind, box)
    maker("Thing", location=(0, 0, 1))
    thing = thing_in_file(kind == "bone")
    settings = drawn(draw, OF_A_BURST if kind == "burst" else VALUES, draw.randint(2, 4))
    if kind == "held":
        target, of_hands = juggled(draw, thing, target)
        settings |= of_hands
    if kind in ("volley", "burst"):
        options = {
            n: v for n, v in OF_A_VOLLEY.items() if kind == "volley" or n not in NOT_IN_BURST
        }
        settings |= drawn(draw, options, draw.randint(1, 3))
    call = getattr(arc_throw, kind, arc_throw.throw)
    aim = None if settings.keys() & {"apex", "velocity", "inherit"} else target
    before = snapshot()
    try:
        made = call(thing, (-1, 0, 0) if kind == "burst" else aim, **settings)
    except ThrowError:
        assert snapshot() == before, settings
        return "refused"
    flying = made[0].object if kind in ("volley", "burst") else thing
    assert not arc_throw.stored(flying)[0].is_stale(), settings
    played = poses(thing, FRAMES)
    scene.frame_set(1)
    baked = [] if kind in ("volley", "burst") else [arc_throw.bake(thing)]
    arc_throw.update()
    bpy.data.batch_remove([*baked, *(each.animation_data.action for each in baked)])
    reload(folder)
    thing = thing_in_file(kind == "bone")
    assert np.abs(poses(thing, FRAMES) - played).max() < 2e-3, settings
    bpy.context.scene.frame_set(1)
    arc_throw.clear(thing)
    assert snapshot() == before, settings
    return "thrown"


def test_every_setting_is_drawn():
    assert {*VALUES, *CONTROLS, *OF_A_VOLLEY} == {*SETTINGS, *VOLLEY_SETTINGS}


@pytest.mark.parametrize(
    "seeds",
    [range(16), pytest.param(range(16, 200), marks=[pytest.mark.slow, pytest.mark.exhaustive])],
)
def test_random_settings_from_throw_to_clear(seeds, tmp_path):
    outcomes = Counter(outcome_of(seed, tmp_path) for seed in seeds)
    assert outcomes["thrown"] > len(seeds) / 4
