"""Later animation that goes on from the landing, as Blender plays it."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import ball, box, constrain, curves, empty, floor, key, push_down
from tests.support.editing import reload
from tests.support.figures import acrobat
from tests.support.playback import (
    degrees_apart,
    gap,
    parabola_error,
    path,
    place,
    pose,
    poses,
    snapshot,
)

LEDGE = np.array([3, -4, 1])
LATER = np.array([30, 30.01, 30.5, 41, 60, 90])


def walker(kind="object"):
    """It walks along -Y all the time, and turns a little after frame 40."""
    thing = acrobat().pose.bones["root"] if "bone" in kind else box("Walker")
    key(thing, "location", {1: (0, 0, 0), 81: (0, -4, 0)}, "LINEAR")
    key(thing, "rotation_euler", {40: (0, 0, 0), 60: (0, 0, 0.5)})
    if "strip" in kind:
        push_down(thing.id_data)
    return thing


def jump(thing, target=LEDGE, **settings):
    return arc_throw.throw(
        thing, target, **{"frame": 10, "land_frame": 30, "carry_on": True} | settings
    )


@pytest.mark.parametrize("kind", ["object", "strip", "bone", "bone in a strip"])
@pytest.mark.parametrize("turns", [None, 1])
def test_it_walks_on_from_the_landing_and_clear_gives_it_back(scene, kind, turns):
    thing = walker(kind)
    before, earlier, later = snapshot(), poses(thing, [1, 9.9]), poses(thing, LATER)
    throw = jump(thing, turns=turns, pivot="ORIGIN")
    later[:, :3, 3] += LEDGE - later[0, :3, 3]
    assert poses(thing, LATER) == approx(later, abs=1e-4)
    assert poses(thing, [1, 9.9]) == approx(earlier, abs=1e-5)
    assert parabola_error(thing, throw) < 1e-3
    assert throw.warnings == []
    assert not arc_throw.stored(thing)[0].is_stale()
    arc_throw.clear(thing)
    scene.frame_set(1)
    assert snapshot() == before


@pytest.mark.parametrize("kind", ["object", "strip"])
def test_the_warnings_offer_it(scene, kind):
    thing = box()
    key(thing, "location", {1: (0, 0, 0), 32: (0, -1, 0)})
    if kind == "strip":
        strip = push_down(thing)
        strip.frame_start_ui = 40
    (note,) = jump(thing, carry_on=False).notes
    assert note.suggestion == ("carry_on", True)
    assert "Carry On" in str(note)
    assert arc_throw.stored(thing)[0].result.notes[0].suggestion == note.suggestion


def test_landed_facing_another_way_she_walks_that_way(scene):
    mark = empty("Mark", LEDGE, rotation_euler=(0, 0, np.pi / 2))
    jump(thing := walker(), mark, turns=0, land_rotation="TARGET")
    assert gap(place(thing, 50), (4, -4, 1)) < 1e-4


def test_a_ball_that_has_rolled_over_goes_on_along_the_floor(scene):
    floor()
    key(thing := ball(), "location", {200: (0, 0, 0.1), 220: (1, 0, 0.1)})
    end = jump(thing, (3, 0, 0), ending="BOUNCE", squash=0.2).end_frame
    assert gap(place(thing, 220) - place(thing, end - 0.01), (1, 0, 0)) < 1e-3
    assert degrees_apart(pose(thing, 220), pose(thing, end - 0.01)) < 0.1


def test_one_jump_after_another_and_a_new_aim(scene, tmp_path):
    thing = walker("bone")
    jump(thing, empty("Mark", LEDGE), pivot="BODY")
    second = jump(thing, (0, -9, 0), frame=50, land_frame=70, pivot="BODY")
    assert gap(path(thing, [49.999, 50]), (3, -5, 1)) < 1e-3
    assert gap(place(thing, 80), (0, -9.5, 0)) < 1e-3
    names = set(bpy.data.objects.keys())
    reload(tmp_path)
    thing = bpy.data.objects["Acrobat"].pose.bones["root"]
    assert not any(each.is_stale() or each.edited for each in arc_throw.stored(thing))
    bpy.data.objects["Mark"].location.x = 0
    assert arc_throw.update()[1].velocity != approx(second.velocity)
    assert gap(path(thing, [40, 80]), [(0, -4.5, 1), (0, -9.5, 0)]) < 1e-3
    assert set(bpy.data.objects.keys()) == names


def test_changing_the_later_animation_makes_it_stale(scene):
    jump(thing := walker())
    key(thing, "location", {30: (1, -1, 0)})
    assert arc_throw.stored(thing)[0].is_stale()
    arc_throw.update(thing)
    assert gap(path(thing, [29.9999, 30, 30.001]), LEDGE) < 1e-3


def test_with_nothing_later_it_adds_nothing(scene):
    jump(thing := box())
    assert (len(bpy.data.objects), len(thing.constraints), len(curves(thing))) == (1, 0, 3)


def test_it_ends_where_a_constraint_of_the_users_takes_over(scene):
    thing = walker()
    grab = constrain(thing, "COPY_LOCATION", empty("Hand", (7, 7, 7)))
    key(grab, "influence", {1: 0, 60: 1}, "CONSTANT")
    jump(thing)
    assert gap(path(thing, [50, 70]), [(3, -5, 1), (7, 7, 7)]) < 1e-4


def test_a_catch_has_no_animation_to_carry_on(scene):
    with pytest.raises(arc_throw.ThrowError, match="Carry On"):
        jump(walker(), empty(location=LEDGE), ending="STICK")


def test_a_lean_of_her_own_at_the_landing_does_not_stay(scene):
    thing, mark = walker(), empty("Mark", LEDGE, rotation_euler=(0, 0, np.pi / 2))
    key(thing, "rotation_euler", {1: (0.2, 0, 0), 30: (0.2, 0, 0), 40: (0, 0, 0), 60: (0, 0, 0)})
    jump(thing, mark, turns=0, land_rotation="TARGET")
    assert degrees_apart(pose(thing, 30), pose(mark, 1)) < 0.1
    assert degrees_apart(pose(thing, 50), pose(mark, 1)) < 0.1
    assert gap(place(thing, 50), (4, -4, 1)) < 1e-3


def test_a_later_constraint_of_the_users_stays_after_it(scene):
    jump(thing := walker(), squash=0.2)
    limit = thing.constraints.new("LIMIT_LOCATION")
    limit.use_min_y, limit.min_y = True, -5
    arc_throw.update(thing)
    assert thing.constraints[-1].type == "LIMIT_LOCATION"
    assert place(thing, 80)[1] == approx(-5)


@pytest.mark.parametrize("start", [0, 86_400])
def test_a_fast_walk_late_in_the_timeline_does_not_pause_for_a_squash(scene, start):
    floor()
    key(thing := box(), "location", {start: (0, 0, 0.1), start + 80: (0, -400, 0.1)}, "LINEAR")
    jump(thing, (3, -9, 0.1), frame=start + 10, land_frame=start + 30, squash=0.2)
    assert place(thing, start + 34)[1] == approx(-29, abs=0.2)
    assert not arc_throw.stored(thing)[0].is_stale()
