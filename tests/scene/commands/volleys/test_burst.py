"""Bursts: touching pieces fly outward, hit each other, and come to rest."""

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError
from tests.support.building import box, empty, floor, key
from tests.support.crowds import go_to, tree_of, wall
from tests.support.playback import degrees_apart, place, snapshot

pytestmark = pytest.mark.usefixtures("scene")
CENTRE = (0, 0.5, 0.1)


def corners(objects, frame):
    go_to(frame)
    return np.array([[obj.matrix_world @ v.co for v in obj.data.vertices] for obj in objects])


def test_a_wall_is_blown_apart():
    floor()
    bricks = wall()
    before, starts = snapshot(), corners(bricks, 1)
    throws = arc_throw.burst(bricks, CENTRE, speed=6, variation=0.2)
    assert corners(bricks, 1) == approx(starts, abs=1e-5)
    outward = starts.mean(axis=1) - CENTRE
    assert (((corners(bricks, 4) - starts).mean(axis=1) * outward).sum(axis=1) > 0).all()
    assert min(corners(bricks, f)[..., 2].min() for f in np.arange(1, 70, 0.7)) > -0.01
    assert max(throw.end_frame for throw in throws) < 150
    heights = np.sort(corners(bricks, 200)[..., 2], axis=1)
    assert np.mean(heights[:, 3] < 2e-3) > 0.8  # on a face, but for any that lean on another
    trees = [tree_of(brick) for brick in bricks]
    for brick, points in zip(bricks, corners(bricks, 200), strict=True):
        others = (tree for tree, other in zip(trees, bricks, strict=True) if other != brick)
        assert min(tree.find_nearest(points.mean(axis=0))[3] for tree in others) > 0.095
    turned = degrees_apart(np.array([b.matrix_world for b in bricks]), np.eye(4)[None])
    assert np.max(turned) > 45
    assert not any(throw.warnings for throw in throws)
    assert {contact.other for throw in throws for contact in throw.contacts} == {"Floor"}
    arc_throw.clear(bricks[3])
    go_to(1)
    assert snapshot() == before


def test_shards_of_glass_stay_on_a_plane():
    floor()
    shards = wall(4, 3, (0.3, 0.004, 0.3))
    assert not any(throw.warnings for throw in arc_throw.burst(shards, (0, -0.3, 1), speed=8))
    assert corners(shards, 400)[..., 2].min() > -2e-3


def test_pieces_hit_each_other():
    floor()
    near, far = box("Near", location=(1, 0, 0.1)), box("Far", (0.2, 1, 0.2), (2, 0, 0.1))
    arc_throw.burst(
        [near, far], (0, 0, 0.1), speed=5, spin="NONE", friction=0.2, variation=0.9, seed=1
    )
    gaps = [place(far, frame)[0] - place(near, frame)[0] for frame in range(1, 40)]
    assert 0.19 < min(gaps) < 0.3


def test_update_keeps_the_take_until_something_changes():
    ground, centre, bricks = floor(), empty("Charge", CENTRE), wall(2, 2)
    key(bricks[0], "scale", {1: (1, 1, 1)})
    throws = arc_throw.burst(bricks, centre, stagger=6, frame=3)
    distances = [(brick.location - centre.location).length for brick in bricks]
    assert [throws[row].release_frame for row in np.argsort(distances, kind="stable")] == [
        3,
        5,
        7,
        9,
    ]
    rest = corners(bricks, 300)
    go_to(1)
    assert not any(arc_throw.stored(brick)[0].is_stale() for brick in bricks)
    arc_throw.update()
    assert corners(bricks, 300) == approx(rest, abs=1e-5)
    go_to(1)
    ground.location.z = -1
    assert arc_throw.stored(bricks[1])[0].is_stale()
    arc_throw.update(bricks[1])
    assert corners(bricks, 300)[..., 2].min(axis=1) == approx(-1, abs=2e-3)


def test_another_ending_lets_each_go_by_itself():
    floor()
    chips = [box(f"Chip {x}", location=(x, 0, 2)) for x in (-1, 1)]
    throws = arc_throw.burst(chips, (0, 0, 1), speed=4, ending="STOP", terminal_speed=9)
    assert [t.velocity for t in throws] == [approx((x * 8**0.5, 0, 8**0.5)) for x in (-1, 1)]
    assert corners(chips, 200)[..., 2].min() == approx(0, abs=2e-3)


def test_with_nothing_below_they_fall_and_say_so():
    throws = arc_throw.burst(wall(2, 1), CENTRE)
    assert all("to land on; it stops after 1" in throw.warnings[0] for throw in throws)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_height": 2}, "takes no Max Height"),
        ({"spread": 2}, "takes no Spread"),
        ({"frame": -9, "land_frame": 0}, "takes no Land Frame"),
        ({"slow_motion": (0.1, 0.9, 0.2)}, "takes no Slow Motion"),
        ({"lob": True}, "takes no Lob"),
        ({"rest_up": "Z"}, "takes no Rest Up"),
        ({"grip": "SAME"}, "takes no Grip"),
        ({"angle": 1, "apex_time": 1}, "takes no Apex Time"),
        ({"ending": "SETTLE"}, "takes no ending SETTLE"),
        ({"speed": 0}, "Speed must be more than 0"),
        ({"gravity_scale": 0}, "Without gravity nothing lands"),
    ],
)
def test_refusals(settings, cause):
    with pytest.raises(ThrowError, match=cause):
        arc_throw.burst(wall(2, 1), CENTRE, **settings)
    assert not bpy.data.actions
