"""Throws that were stored in format 1 go on working.

The fixture was saved by Blender 4.2, so that every version opens it. Never save it again: it
stands for the files that users already have.
"""

from pathlib import Path

import bpy
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import box, curves
from tests.support.editing import reload
from tests.support.playback import gap, path, place, snapshot

FIXTURE = Path(__file__).resolve().parents[2] / "fixtures" / "format-1.blend"
ORIGIN, TIP = (0, 0, 0), (0, 0.3, 0)
# The point of each that arrives on the empty "NAME Target".
AIMED = {
    **dict.fromkeys(["Plain", "Free", "Air", "Constrained", "Parented"], ORIGIN),
    **dict.fromkeys(["Bounce", "Settle", "Bounces", "Simulate"], ORIGIN),
    **dict.fromkeys(["Tumble", "Aim"], TIP),
}
HATS, COPIES = ["Hat 0", "Hat 1", "Hat 2"], ["Arrow.001", "Arrow.002", "Arrow.003"]
THROWN = [*AIMED, "Apex", "Stick", *HATS, *COPIES]


@pytest.fixture
def objects():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURE))
    return bpy.data.objects


def thrown(objects):
    return [*(objects[name] for name in THROWN), objects["Rig"].pose.bones["free"]]


def stored(objects):
    return [throw for thing in thrown(objects) for throw in arc_throw.stored(thing)]


def check_arrivals(objects):
    def arrival(thing, point=ORIGIN):
        return place(thing, arc_throw.stored(thing)[0].result.land_frame, point)

    for name, point in AIMED.items():
        assert gap(arrival(objects[name], point), objects[f"{name} Target"].location) < 1e-3, name
    assert gap(arrival(objects["Rig"].pose.bones["free"]), objects["free Target"].location) < 1e-3
    assert gap(arrival(objects["Apex"]), (6, 2, 1)) < 1e-3
    assert gap(place(objects["Plain"], 80), (2, 0, 1)) < 1e-3
    hand = objects["Catcher"].pose.bones["hand"]
    assert gap(path(objects["Stick"], [50, 60]), path(hand, [50, 60])) < 1e-3
    assert gap([arrival(objects[name]) for name in HATS], (12, 30, 1)) < 1.001
    assert gap([arrival(objects[name], TIP) for name in COPIES], objects["Shield"].location) < 0.71
    bpy.context.scene.frame_set(1)


def test_it_opens_with_every_throw_intact(objects):
    throws = stored(objects)
    assert len(throws) == len(THROWN) + 2  # the bone's, and a second one of Plain
    assert not [throw for throw in throws if throw.edited or throw.detached or throw.slid_by]
    assert {"header" in objects[name]["_arc_throws"] for name in HATS} == {True, False}
    assert arc_throw.stored(objects["Parented"])[0].helper == objects["Parented Flight 10"]
    assert arc_throw.stored(objects["Bounce"])[0].settings["colliders"].name == "Set"
    check_arrivals(objects)


def test_update_repeats_the_throws_and_follows_moved_targets(objects):
    before = stored(objects)
    moved = [objects[name] for name in ("Tumble", "Air", "Parented", "Bounces")]
    for obj in moved:
        objects[f"{obj.name} Target"].location.x += 0.5
    assert len(arc_throw.update()) == len(before)
    for old, new in zip(before, stored(objects), strict=True):
        is_same = new.result.velocity == approx(old.result.velocity, abs=1e-3)
        assert is_same == (new.result.object not in moved), new.result.object.name
    check_arrivals(objects)


def test_clear_gives_back_the_scene(objects):
    unthrown = set(objects.keys()) - {*COPIES, "Parented Flight 10"}
    arc_throw.clear(list(objects))
    assert set(objects.keys()) == unthrown
    assert not arc_throw.update()
    assert {obj.name for obj in objects if curves(obj)} == {"Plain", "Hat 2", "Rig", "Catcher"}
    for curve in curves(objects["Plain"]):
        assert [point.co.x for point in curve.keyframe_points] == [1, 8, 20, 120]
    assert not curves(objects["Rig"], "free")
    held = [(obj.name, grip.influence) for obj in objects for grip in obj.constraints]
    assert held == [("Constrained", 1)]
    assert objects["Simulate"].rigid_body is None
    assert gap(place(objects["Tumble"], 50), (0, 4, 1)) == 0


@pytest.mark.parametrize("name", ["Plain", "Hat 0"])
def test_a_newer_format_is_named_and_left_alone(objects, name, tmp_path):
    objects[name]["_arc_throws"]["version"] = 3
    reload(tmp_path)
    obj = bpy.data.objects[name]
    before = snapshot(), repr(obj["_arc_throws"].to_dict())
    for call in (
        arc_throw.update,
        lambda: arc_throw.clear(obj),
        lambda: arc_throw.forget(obj),
        lambda: arc_throw.throw(obj, (1, 2, 3)),
    ):
        with pytest.raises(arc_throw.ThrowError, match=r"newer Arc Throw \(format 3.*upgrade"):
            call()
    assert (snapshot(), repr(obj["_arc_throws"].to_dict())) == before


def test_what_bounced_keeps_its_ball_whatever_its_mesh(objects):
    obj = objects["Bounce"]
    obj.data = box().data
    bpy.data.objects.remove(objects["Box"])
    arc_throw.update(obj)
    (throw,) = arc_throw.stored(obj)
    assert throw.settings["shape"] == "BALL"
    assert throw.flight().landing is None
