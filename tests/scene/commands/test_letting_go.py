"""Drops and contacts as Blender plays and stores them."""

import json
import math

import bpy
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import arc_throw
from arc_throw import ThrowError, api
from arc_throw.core.settings.presets import PRESETS
from arc_throw.scene.read.surroundings.scenery import Scenery
from tests.support import building
from tests.support.building import ball, box, empty, floor, key
from tests.support.editing import reload
from tests.support.playback import (
    DOWN,
    G,
    degrees_apart,
    frames_of,
    gap,
    path,
    pose,
    poses,
    snapshot,
)
from tests.ui.driving import calls_of

pytestmark = pytest.mark.usefixtures("scene")


def lowest(obj, frames):
    points = np.array([(*vertex.co, 1) for vertex in obj.data.vertices])
    return (poses(obj, frames)[:, 2] @ points.T).min(axis=1)


def crate_on_truck():
    floor()
    truck = box("Truck", (4, 2, 0.4))
    key(truck, "location", {1: (0, 0, 1), 97: (48, 0, 1)}, "LINEAR")
    return box("Crate", (0.5, 0.5, 0.5), (-1.9, 0, 0.45), parent=truck)


def test_a_crate_keeps_the_speed_of_its_truck():
    crate = crate_on_truck()
    before, start = snapshot(), path(crate, [13])[0]
    made = arc_throw.drop(crate, frame=13)
    frames = frames_of(made)
    times = (frames[:, None] - 13) / 24
    assert gap(path(crate, frames), start + times * (12, 0, 0) + DOWN * times**2 / 2) < 1e-3
    assert 0 < lowest(crate, [made.land_frame])[0] < 1e-3
    assert made.contacts[0].other == "Floor"
    assert made.contacts[0].speed == approx(math.sqrt(2 * G * 1.2), abs=1e-2)
    assert made.end_frame > made.land_frame
    assert not arc_throw.stored(crate)[0].is_stale()
    bpy.context.scene.frame_set(1)
    arc_throw.clear(crate)
    assert snapshot() == before


@pytest.mark.parametrize("target", [None, (3, 0, 4)])
def test_it_goes_on_turning_as_it_did(target):
    floor(cuts=12, size=12)
    plank, twin = (box(name, (1, 0.2, 0.1), (0, 0, 4)) for name in ("Plank", "Twin"))
    twin.hide_viewport = True
    for obj in plank, twin:
        key(obj, "rotation_euler", {1: (0, 0, 0), 49: (0, 12, 0)}, "LINEAR")
    made = arc_throw.throw(plank, target, frame=7, spin="INHERIT")
    frames = frames_of(made)
    twin.hide_viewport = False
    assert degrees_apart(poses(plank, frames), poses(twin, frames)) < 0.5
    if target is None:
        heights = lowest(plank, frames)
        assert heights.min() > 0
        assert heights[-1] < 1e-3


def test_leaves_a_hand_without_a_kick():
    floor()
    prop = building.held_prop("constraint")
    a, b = path(prop, [8.95, 9.05])
    made = arc_throw.drop(prop, frame=9, ending="STOP")
    assert made.velocity == approx((b - a) * 240, abs=0.02)
    assert made.impulse == approx((0, 0, 0))


def test_falls_out_of_a_still_grip():
    floor()
    box("Claw", (0.3, 0.1, 0.1), (0, 0, 2))
    assert arc_throw.drop(ball(location=(0, 0, 2))).contacts[0].other == "Floor"


def test_follows_the_floor_through_update_and_reopening(tmp_path):
    ground, thrown = floor(), ball(location=(0, 0, 2))
    arc_throw.drop(thrown, velocity=(1, 0, 0))
    ground.location.z = 1
    assert arc_throw.stored(thrown)[0].is_stale()
    (made,) = arc_throw.update(thrown)
    assert made.contacts[0].position[2] == approx(1)
    report = json.loads(json.dumps(made.as_dict()))
    assert list(report["contacts"][0]) == ["frame", "position", "normal", "speed", "other"]
    reload(tmp_path)
    (stored,) = arc_throw.stored(thrown := bpy.data.objects["Ball"])
    assert (stored.target, stored.is_let_go, stored.is_stale()) == (None, True, False)
    assert stored.result == made == arc_throw.throw(thrown, stored.target, **stored.settings)


def test_a_deleted_or_forgotten_target_is_no_drop():
    thrown, target = ball(), empty(location=(3, 0, 0))
    with pytest.raises(ThrowError, match=r"no target.*drop"):
        arc_throw.throw(thrown, land_frame=20)
    arc_throw.throw(thrown, target, spin="INHERIT")
    bpy.data.objects.remove(target)
    with pytest.raises(ThrowError, match="is gone"):
        arc_throw.update(thrown)


def test_any_preset_can_be_dropped():
    floor()
    thrown = building.knife(location=(0, 0, 1))
    for preset in PRESETS:
        assert arc_throw.solve(thrown, inherit=1, preset=preset).contacts


def test_hands_over_to_the_simulation():
    building.add_rigid_body(box("Ground", (20, 20, 1), (0, 0, -0.5)), "PASSIVE")
    crate = box("Crate", location=(0, 0, 2))
    arc_throw.drop(crate, velocity=(2, 0, 0), ending="SIMULATE")
    played = path(crate, range(1, 90))
    assert played[-1, 2] == approx(0.1, abs=0.01)
    assert played[-1, 0] > 1.2


def test_sticking_is_a_contact_with_or_without_a_surface():
    board = box("Board", (0.1, 1, 1), (4, 0, 1), offset=(0.05, 0, 0))
    made = arc_throw.throw(
        building.knife(location=(0, 0, 1)), board, preset="KNIFE", ending="STICK"
    )
    (hit,) = made.contacts
    assert (hit.frame, hit.other, hit.normal) == (made.land_frame, "Board", approx((-1, 0, 0)))
    assert hit.position == approx((4, 0, 1), abs=1e-3)
    hand = building.swinging_rig().pose.bones["hand"]
    made = arc_throw.throw(box(location=(3, 3, 1)), hand, land_frame=10, ending="STICK")
    a, b = path(hand, [9.95, 10.05])
    closing = gap(made.impact_velocity, (b - a) * 240)
    assert [(c.other, c.speed) for c in made.contacts] == [("Rig:hand", approx(closing, abs=0.05))]


def test_the_members_of_a_volley_keep_their_contacts():
    floor()
    balls = [ball(location=(0, y, 1)) for y in range(3)]
    for target, settings in ((4, 0, 0), {"spread": 1}), (None, {"velocity": (2, 0, 1)}):
        made = arc_throw.volley(balls, target, ending="BOUNCE", variation=0.2, **settings)
        assert all(len(each.contacts) > 3 for each in made)
        assert [arc_throw.stored(b)[0].result.contacts for b in balls] == [m.contacts for m in made]
        assert len({each.velocity for each in arc_throw.update(balls[0])}) == 3


def test_markers_are_renewed_and_leave_the_users_alone(scene):
    floor()
    made = arc_throw.drop(thrown := ball(location=(0, 0, 2)))
    frames = sorted({round(contact.frame) for contact in made.contacts})
    scene.timeline_markers.new("Ball hits Floor", frame=frames[0])
    first = arc_throw.add_markers(thrown)
    assert [marker.frame for marker in first] == frames
    first[1].name = "Thud"
    arc_throw.add_markers(thrown)
    assert len(scene.timeline_markers) == len(frames) + 1
    arc_throw.clear(thrown)
    assert arc_throw.add_markers(thrown) == []
    assert sorted(marker.name for marker in scene.timeline_markers) == ["Ball hits Floor", "Thud"]


def test_a_dead_stop_warns_but_does_not_nag():
    def kinds(*arguments, **settings):
        return [note.kind for note in arc_throw.solve(*arguments, **settings).notes]

    thrown, runner = box(location=(0, 0, 1)), empty("Runner")
    assert kinds(thrown, (3, 0, 1)) == []
    floor()
    assert kinds(thrown, (3, 0, 1)) == ["stops_in_air"]
    assert kinds(thrown, box("Chest", (1, 1, 1), (0, 4, 0.5))) == ["stops_sunk"]
    board = box("Board", (0.1, 1, 1), (4, -4, 1))
    assert kinds(building.knife(location=(0, -4, 1)), board, preset="KNIFE") == []
    key(runner, "location", {1: (3, 0, 1), 50: (3, 1, 1)})
    assert (
        kinds(thrown, runner)
        == kinds(thrown, building.rig(location=(3, 0, 0)).pose.bones["hand"])
        == []
    )
    assert not arc_throw.volley([thrown], (3, 0, 1))[0].warnings
    assert pose(thrown, 99)[2, 3] == approx(1)


def test_the_preview_of_a_plain_arc_reads_no_geometry():
    floor()
    draft = api.Draft(ball(location=(0, 0, 1)))
    with calls_of(Scenery.__init__) as calls:
        draft.flight((3, 0, 0))
    assert not calls
    assert "shapes" not in vars(draft.release)
