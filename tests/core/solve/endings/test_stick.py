"""Depth and quiver, against the planes and spheres that the targets are made of."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.spatial.transform import Rotation

from arc_throw.core.errors import ThrowError
from arc_throw.core.motion.clock import Clock
from arc_throw.core.motion.shape import Part
from tests.support.plain import EARTH, cuboid, fly, gap, knife, target

TIP = (0, 0.3, 0, 1)
BOARD = cuboid((0.2, 1, 1))
START = knife((0, 0, 1.5), (0.3, 0, -1.2))


def solid(*parts, location=(5, 0, 1.5), **motion):
    aim = target(location, **motion)
    return replace(
        aim,
        surface_at=lambda frame: [
            Part(part.vertices, part.triangles, aim.matrix_at(frame)[:3]) for part in parts
        ],
    )


def point_on_blade(flight, back, frames=None):
    frames = flight.land_frame if frames is None else frames
    return (flight.matrices(frames) @ (0, 0.3 - back, 0, 1))[..., :3]


def kinds(flight):
    return [note.kind for note in flight.notes]


@pytest.mark.parametrize("depth", [0, 0.05])
@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "KNIFE"},
        {"preset": "KNIFE", "whole_frames": True},
        {"spin": "AIM", "land_frame": 14},
        {"spin": "AIM", "max_height": 0.7, "terminal_speed": 20, "wind": (0, 3, 0)},
    ],
)
@pytest.mark.parametrize("velocity", [(0, 0, 0), (-1, 2, 0.5)])
def test_the_blade_crosses_the_face_at_the_depth(settings, depth, velocity):
    board = solid(BOARD, euler=(0, 0.2, 0.4), velocity=velocity)
    flight = fly(START, board, depth=depth, **settings)
    entry = np.linalg.solve(board.matrix_at(flight.land_frame), [*point_on_blade(flight, depth), 1])
    assert entry[0] == approx(-0.1, abs=1e-4)
    assert np.abs(entry[1:3]).max() < 0.15
    assert flight.land_frame == approx(settings.get("land_frame", flight.land_frame))
    assert not flight.notes


def test_the_first_surface_is_on_the_curved_path():
    """A straight line back from the target would pass over the shield."""
    shield = cuboid((0.1, 1, 0.6), (-2.5, 0, 1))
    flight = fly(START, solid(BOARD, shield), spin="AIM", max_height=1, depth=0.02)
    assert point_on_blade(flight, 0.02)[0] == approx(2.45, abs=1e-4)


def test_a_surface_behind_the_origin_is_reached():
    flight = fly(START, solid(cuboid((0.2, 1, 1), (0.5, 0, 0))), preset="KNIFE", depth=0.02)
    assert point_on_blade(flight, 0.02)[0] == approx(5.4, abs=1e-4)


@pytest.mark.parametrize(
    ("parts", "notes"), [((), []), ((cuboid((1, 1, 1), (0, 2, 0)),), ["misses_mesh"])]
)
def test_with_no_mesh_on_the_path_the_aim_is_the_surface(parts, notes):
    flight = fly(START, solid(*parts), preset="KNIFE", depth=0.04)
    assert gap(point_on_blade(flight, 0.04), (5, 0, 1.5)) < 1e-4
    assert kinds(flight) == notes


def test_what_would_look_wrong_is_warned_of():
    assert kinds(fly(knife(), solid(BOARD), depth=0.02)) == ["tip_trails"]
    assert kinds(fly(START, solid(BOARD), preset="KNIFE", depth=2)) == ["buried"]


@pytest.mark.parametrize("fps", [12, 24, 25, 30, 60, 120])
def test_the_quiver_shows_on_the_frames_and_dies_away(fps):
    world = replace(EARTH, clock=Clock(1 / fps))
    flight = fly(START, solid(BOARD), world=world, preset="KNIFE", depth=0.05, quiver=0.2)
    land, end = flight.land_frame, flight.end_frame
    assert 0.7 < (end - land) / fps < 1.1
    assert gap(flight.matrices(end), flight.matrices(land)) < 1e-9
    frames = np.arange(math.ceil(land), end + 1)
    assert gap(point_on_blade(flight, 0.05, frames), point_on_blade(flight, 0.05)) < 1e-5

    turns = flight.turn_matrices(frames) @ flight.turn_matrices(land).T
    angles = np.r_[0, Rotation.from_matrix(turns).as_rotvec()[:, 1]]
    peaks = np.flatnonzero(np.diff(angles)[:-1] * np.diff(angles)[1:] < 0) + 1
    assert angles[peaks[0]] == approx(0.2, abs=1e-3), "it carries on the tumble"
    assert (np.diff(np.abs(angles[peaks])) < 0).all()
    assert np.diff(peaks).min() >= 2
    assert min(5, fps / 4) <= fps / (2 * np.diff(peaks).mean()) <= 8
    fine = point_on_blade(flight, 0.4, np.linspace(land, end, 2000))
    assert gap(fine[1:], fine[:-1]) < 0.003


def test_without_a_depth_it_quivers_about_the_surface_too():
    flight = fly(START, solid(BOARD), spin="AIM", speed=40, quiver=0.2)
    assert gap(point_on_blade(flight, 0), (5, 0, 1.5)) < 1e-4
    entries = point_on_blade(flight, 0.1, np.linspace(flight.land_frame, flight.end_frame, 50))
    assert gap(entries, (4.9, 0, 1.5)) < 2e-3
    assert gap(entries, entries[0]) < 1e-4


@pytest.mark.parametrize("setting", [{"depth": 0}, {"depth": 0.1}, {"quiver": 0.1}])
@pytest.mark.parametrize(
    "other", [{"ending": "BOUNCE"}, {"ending": "SETTLE"}, {"ending": "SIMULATE"}, {"bounces": 1}]
)
def test_other_endings_refuse_them_by_name(setting, other):
    with pytest.raises(ThrowError, match=next(iter(setting)).title()):
        fly(START, (5, 0, 0), **setting, **other)


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"quiver": 8}, "between 0° and 45°.*radians"),
        ({"quiver": -0.1}, "between 0° and 45°"),
        ({"depth": -1}, "at least 0"),
        ({"depth": 0.1, "apex": (1, 0, 3)}, "Depth needs a target"),
    ],
)
def test_bad_values_are_refused(settings, text):
    with pytest.raises(ThrowError, match=text):
        fly(START, (5, 0, 0), **settings)
