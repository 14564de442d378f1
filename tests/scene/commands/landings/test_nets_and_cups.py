"""Balls into things that are open at the top, measured from playback."""

import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from pytest import approx  # noqa: PT013

import arc_throw
from tests.support.building import ball, box, empty, floor
from tests.support.playback import path, place
from tests.support.sets import beaker

pytestmark = pytest.mark.usefixtures("scene")


def deepest(obj, cup, frames, radius=0.02):
    corners = [vertex.co + cup.location for vertex in cup.data.vertices]
    tree = BVHTree.FromPolygons(corners, [face.vertices[:] for face in cup.data.polygons])
    return radius - min(tree.find_nearest(Vector(point))[3] for point in path(obj, frames))


def table(gap=0.002, radius=0.02):
    floor()
    return ball(radius=radius, location=(0, 0, 0.4)), beaker((2, 0, gap))


def test_it_drops_through_the_target_and_its_children():
    floor()
    hoop, obj = empty("Hoop", (4, 0, 3)), ball(location=(0, 0, 2))
    box("Net", (0.5, 0.5, 0.5), (0, 0, -0.2), parent=hoop)
    throw = arc_throw.throw(obj, hoop, max_height=2, ending="BOUNCE", absorb=0.8)
    before, there, after = path(obj, throw.land_frame + np.array([-0.5, 0, 0.5]))
    assert there == approx((4, 0, 3), abs=1e-3)
    assert (after - there)[0] == approx(0.2 * (there - before)[0], abs=1e-4)
    assert place(obj, throw.end_frame)[2] == approx(0.1, abs=1e-3)
    assert not throw.warnings
    assert not arc_throw.stored(obj)[0].is_stale()
    with pytest.raises(arc_throw.ThrowError, match="ending BOUNCE"):
        arc_throw.throw(obj, hoop, absorb=0.8)


@pytest.mark.parametrize("aim", [None, (2, 0, 0.05)], ids=["the cup", "a point in it"])
@pytest.mark.parametrize(
    "settings", [{}, {"ending": "BOUNCE"}, {"bounces": 1}, {"bounces": 1, "ending": "BOUNCE"}]
)
def test_a_flat_arc_names_the_cup_and_a_higher_one_goes_in(aim, settings):
    obj, cup = table()
    low = arc_throw.solve(obj, aim or cup, max_height=0.5, **settings)
    assert any('mm into "Cup"' in warning for warning in low.warnings)
    height = arc_throw.lowest_clear_height(obj, aim or cup, max_height=0.5, **settings)
    throw = arc_throw.throw(obj, aim or cup, max_height=height, **settings)
    assert not {"obstacle", "cut_short"} & {note.kind for note in throw.notes}
    frames = throw.land_frame + np.arange(-1.5, 1.5, 0.02)
    # A plain throw puts the ball's centre on the target, which here is the cup's underside.
    frames = frames if settings or aim else frames[path(obj, frames)[:, 2] > 0.03]
    assert deepest(obj, cup, frames) < 2e-3


@pytest.mark.parametrize(("radius", "aside"), [(0.02, 0.03), (0.033, 0), (0.04, 0.01), (0.06, 0)])
def test_a_target_with_no_room_does_not_trap_it_in_the_wall(radius, aside):
    obj, cup = table(radius=radius)
    throw = arc_throw.throw(
        obj, (2 + aside, 0, 0.002), max_height=2, ending="BOUNCE", bounciness=0.3
    )
    assert "cut_short" not in {note.kind for note in throw.notes}
    assert deepest(obj, cup, throw.land_frame + np.arange(0, 6, 0.05), radius) < 1e-3


def test_a_small_ball_is_not_shut_into_a_thick_base():
    floor()
    obj, cup = ball(radius=0.008, location=(0, 0, 0.4)), beaker(base=0.03)
    throw = arc_throw.throw(obj, cup, max_height=2, ending="BOUNCE", bounciness=0.1)
    assert place(obj, throw.land_frame) == approx((2, 0, 0.038), abs=1e-3)


def test_bounces_into_a_narrow_cup_do_not_end_in_its_wall():
    floor()
    obj, cup = ball(radius=0.033, location=(0, 0, 0.4)), beaker((2, 0, 0.002), 0.006, 0.002)
    throw = arc_throw.throw(obj, cup, max_height=2.9, bounces=1, bounciness=0.38, ending="BOUNCE")
    assert "cut_short" not in {note.kind for note in throw.notes}
    assert deepest(obj, cup, throw.land_frame + np.arange(0, 6, 0.05), 0.033) < 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("aim", [None, (2, 0, 0.03)])
def test_rolling_into_a_cup_is_refused_by_name(aim):
    obj, cup = table()
    with pytest.raises(arc_throw.ThrowError, match=r'roll into "Cup".*Bounces'):
        arc_throw.throw(obj, aim or cup, ending="SETTLE")
