"""Bad input gets one sentence that names the cause, and changes nothing."""

import math
import re

import bpy
import pytest

import arc_throw
from arc_throw import ThrowError
from tests.support.building import box, constrain, curves, empty, key, push_down, rig
from tests.support.playback import snapshot

pytestmark = pytest.mark.usefixtures("scene")
TARGET = (8, 0, 0)


def refusal(obj, target=TARGET, **settings):
    before = snapshot()
    with pytest.raises(ThrowError) as caught:
        arc_throw.throw(obj, target, **settings)
    assert snapshot() == before
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("target", "settings", "words"),
    [
        ((8, 0, 3), {"max_height": 2}, "3 m above the release; Max Height must be at least 3 m."),
        ((8, 0, 3), {"apex_time": 0.2}, "at least 0.783 s"),
        (TARGET, {"speed": 5}, "at least 8.859 m/s"),
        ((8, 0, 8), {"angle": 0.5}, "at least 45.001°"),
        (TARGET, {"angle": 45}, "angles are radians"),
        (TARGET, {"max_height": math.nan}, "finite"),
        (TARGET, {"max_height": "2"}, "must be a number"),
        (TARGET, {"max_height": -1}, "at least 0"),
        (TARGET, {"max_height": 0}, "Max Height above 0"),
        (TARGET, {"apex_time": -1}, "at least 0"),
        (TARGET, {"apex_time": 0, "max_height": 1}, "more than 0"),
        (TARGET, {"land_frame": 1}, "must be later"),
        (TARGET, {"land_frame": 20000}, "at most 10001"),
        (TARGET, {"max_height": 1e8}, "limit is 10,000"),
        (TARGET, {"gravity_scale": 1e-300}, "limit is 10,000"),
        (TARGET, {"gravity_scale": 0}, "Gravity Scale is 0"),
        (TARGET, {"frame": 1_048_570}, "last frame"),
        (TARGET, {"turns": 1001}, "at most 1,000"),
        (TARGET, {"turns": 900}, "Turns must be at most 245"),
        (TARGET, {"mass": 0}, "more than 0"),
        (TARGET, {"speed": 9, "max_height": 2}, "(max_height) and Speed clash"),
        (TARGET, {"lob": True}, "give Speed too"),
        (TARGET, {"lob": "yes"}, "True or False"),
        (TARGET, {"max_hieght": 2}, 'did you mean "max_height"'),
        (TARGET, {"spin": "TUMBEL"}, 'did you mean "TUMBLE"'),
        (TARGET, {"spin": "NONE", "turns": 2}, "clashes with Turns"),
        (TARGET, {"apex": (3, 0, 3)}, "Apex and a target clash"),
        (TARGET, {"ending": "STICK"}, "an object or a bone"),
        (TARGET, {"colliders": "Set"}, "bpy.data.collections"),
        (None, {"apex": (3, 0, -1)}, "must be above"),
        (None, {}, "no target"),
        ((0, 0, 0), {}, "move the target away"),
        ((math.nan, 0, 0), {}, "finite"),
        ((1, 2), {}, "point (x, y, z)"),
        ("Hoop", {}, "bpy.data.objects['Hoop']"),
    ],
)
def test_bad_settings(target, settings, words):
    obj = box()
    arc_throw.throw(obj, (1, 1, 0))
    assert words in refusal(obj, target, **settings)


@pytest.mark.parametrize("name", ["max_height", "apex_time", "speed"])
@pytest.mark.parametrize("spin", [{}, {"land_rotation": "TIP_FIRST"}, {"spin": "AIM"}])
def test_the_value_that_a_refusal_offers_works(name, spin):
    obj = box(size=(0.1, 0.9, 0.1), offset=(0, 0.2, 0.1))
    message = refusal(obj, (5.1, 1, 2.71828), **{name: 0.1}, **spin)
    offered = float(re.search(r"at least ([\d.]+\d|\d)", message)[1])
    assert arc_throw.throw(obj, (5.1, 1, 2.71828), **{name: offered}, **spin).land_frame > 1


def test_bad_objects():
    obj, gone = box(), empty()
    bpy.data.objects.remove(gone)
    assert "its own target" in refusal(obj, obj)
    assert "would fly with it" in refusal(obj, empty("Child", TARGET, parent=obj))
    assert "deleted" in refusal(obj, gone)
    assert "object or a pose bone" in refusal(None)
    assert "not in a scene" in refusal(bpy.data.objects.new("Loose", None))
    assert "scale of 0" in refusal(box("Flat", scale=(1, 0, 1)))
    assert "connected" in refusal(rig().pose.bones["hand"])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda obj: obj.driver_add("location", 2), "A driver controls Z Location"),
        (lambda obj: setattr(curves(obj)[2], "lock", True), 'Z Location on "Box" is locked'),
        (lambda obj: setattr(curves(obj)[1], "mute", True), "is muted"),
        (lambda obj: curves(obj)[2].convert_to_samples(1, 5), "baked to samples"),
        (
            lambda obj: vars_of(obj.constraints.new("LIMIT_LOCATION"), use_max_z=True, max_z=1.5),
            'constraint "Limit Location"',
        ),
        (lambda obj: constrain(obj, "TRACK_TO", empty()), 'constraint "Track To"'),
        (
            lambda obj: (push_down(obj), vars_of(obj.animation_data.nla_tracks[0], is_solo=True)),
            "solo",
        ),
    ],
)
def test_keys_that_would_not_play(spoil, words):
    obj = box()
    key(obj, "location", {1: (0, 0, 0), 5: (0, 1, 0)})
    spoil(obj)
    assert words in refusal(obj, max_height=2, turns=1, frame=3)


def vars_of(holder, **values):
    for name, value in values.items():
        setattr(holder, name, value)


def test_tweak_mode():
    obj = box()
    key(obj, "location", {1: (0, 0, 0), 5: (0, 1, 0)})
    strip = push_down(obj)
    obj.animation_data.nla_tracks.active = obj.animation_data.nla_tracks[0]
    strip.select = True
    obj.animation_data.use_tweak_mode = True
    assert "tweak mode" in refusal(obj)


def test_a_target_that_follows_the_object():
    obj, target = box(), empty("Shadow", TARGET)
    constrain(target, "COPY_LOCATION", obj, use_offset=True)
    assert "moves away" in refusal(obj, target)
    assert "the other way" in refusal(obj, target, ending="STICK")


def test_a_target_that_cannot_be_caught():
    target = empty("Rocket")
    key(target, "location", {1: (8, 0, 0), 25: (28, 0, 0)}, "LINEAR")
    for curve in curves(target):
        curve.extrapolation = "LINEAR"
    assert re.search("never catches|out of reach", refusal(box(), target, speed=10))


def test_only_the_true_cause_is_named():
    obj = box()
    obj.constraints.new("LIMIT_SCALE")
    vars_of(obj.constraints.new("LIMIT_LOCATION"), use_max_z=True, max_z=1.5)
    assert refusal(obj, max_height=2).startswith('The constraint "Limit Location" pulls')
    switching = box()
    key(switching, "rotation_mode", {1: "XYZ", 20: "QUATERNION"})
    assert "keys on its rotation mode" in refusal(switching, turns=1)
