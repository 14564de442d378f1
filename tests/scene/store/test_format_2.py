"""Throws and holds that were stored in format 2 go on working.

The fixture was saved by Blender 4.2, so that every version opens it. Never save it again: it
stands for the files that users already have.
"""

from pathlib import Path

import bpy
import pytest

import arc_throw
from tests.support.building import curves
from tests.support.hands import pop
from tests.support.landings import degrees_off_up
from tests.support.playback import gap, keys_of, path, place, pose

FIXTURE = Path(__file__).resolve().parents[2] / "fixtures" / "format-2.blend"
HULLS = ["Die", "Book", "Crate", "Brick 0", "Brick 1"]
THROWN = [*HULLS, "Knife", "Ball"]


@pytest.fixture
def objects():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURE))
    return bpy.data.objects


def test_it_opens_with_every_throw_intact_and_none_stale(objects):
    throws = [throw for name in THROWN for throw in arc_throw.stored(objects[name])]
    assert len(throws) == len(THROWN) + 1
    assert not [throw for throw in throws if throw.edited or throw.is_stale()]
    assert all(throw.result.contacts for throw in throws)
    assert "header" in objects["Brick 0"]["_arc_throws"]
    hand = objects["Juggler"].pose.bones["hand.R"]
    assert arc_throw.holds(objects["Ball"])[0].holder == hand
    assert arc_throw.stored(objects["Ball"])[0].settings["thrower_control"] == hand


def test_an_update_keeps_every_landing(objects):
    frames = range(1, 90, 3)
    played = {name: path(objects[name], frames) for name in THROWN}
    counts = [len(keys_of(curve)) for name in HULLS for curve in curves(objects[name])]
    bpy.context.scene.frame_set(1)
    arc_throw.update()
    for name in THROWN:
        assert gap(path(objects[name], frames), played[name]) < 1e-4, name
    assert [len(keys_of(curve)) for name in HULLS for curve in curves(objects[name])] == counts
    assert gap(place(objects["Die"], 99), (1, 0, 0.025)) < 1e-3
    assert degrees_off_up(pose(objects["Die"], 99), (0, 0, -1)) < 1
    assert pop(objects["Ball"], 17)[0] < 0.08


def test_clear_gives_back_the_scene(objects):
    arc_throw.clear(list(objects))
    assert set(objects.keys()) == {*THROWN, "Floor", "Mark", "Board", "Juggler"}
    assert [obj.name for obj in objects if curves(obj)] == ["Juggler"]
    assert not any(thing.constraints for thing in (*objects, *objects["Juggler"].pose.bones))
    assert gap(place(objects["Die"], 50), (0, 0, 0.4)) < 1e-6
