"""Tumbling, against SciPy's rotations."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.spatial.transform import Rotation

from tests.support.plain import (
    ball,
    cuboid,
    fly,
    gap,
    knife,
    solve,
    steps,
    target,
    thing,
)

TARGET = (8, 0, 0)
BOX = thing(cuboid(0.2))


def spin_error(flight, axis, turns):
    """Return the most degrees by which a flight departs from a steady spin."""
    frames = steps(flight, 0.125)
    angles = math.tau * turns * (frames - frames[0]) / (frames[-1] - frames[0])
    wanted = Rotation.from_rotvec(np.outer(angles, axis))
    turned = Rotation.from_matrix(flight.turn_matrices(frames))
    return math.degrees((turned * wanted.inv()).magnitude().max())


@pytest.mark.parametrize(
    ("spot", "axis"), [(TARGET, (0, 1, 0)), ((0, 8, 0), (-1, 0, 0)), ((-8, 0, 0), (0, -1, 0))]
)
@pytest.mark.parametrize("turns", [1, -1.25])
def test_forward_is_about_up_cross_travel(spot, axis, turns):
    assert spin_error(fly(BOX, spot, max_height=2, turns=turns), axis, turns) < 0.5


def test_straight_up_has_a_finite_axis_and_no_drift():
    flight = fly(knife(), (0, 0, 0), max_height=2, turns=1)
    assert np.abs(flight.matrices(steps(flight))[:, :2, 3]).max() < 1e-4
    assert spin_error(flight, (-1, 0, 0), 1) < 0.5


def test_half_a_turn_per_frame_warns():
    assert "turn backward" in solve(BOX, TARGET, land_frame=21, turns=10).warnings[0]
    assert not solve(BOX, (0, 8, 0), land_frame=31, turns=10).warnings


def test_a_degree_of_yaw_does_not_tip_the_spin_axis():
    shelf = target(TARGET, euler=(0, 0, math.radians(1)))
    flight = fly(BOX, shelf, max_height=2, turns=2, land_rotation="TARGET")
    assert spin_error(flight, (0, 1, 0), 2) < 1.5
    assert flight.matrices(flight.land_frame) == approx(shelf.matrix_at(1), abs=1e-5)


def test_contact_bottom():
    flight = fly(ball(radius=0.2), TARGET, contact="BOTTOM")
    assert gap(flight.matrices(flight.land_frame)[:3, 3], (8, 0, 0.2)) < 1e-4
    flight = fly(thing(cuboid((1, 0.1, 0.1))), TARGET, contact="BOTTOM", turns=1.1)
    assert gap(flight.matrices(flight.land_frame)[:3] @ (0.5, 0, -0.05, 1), TARGET) < 1e-3


@pytest.mark.parametrize("preset", ["KNIFE", "AXE"])
def test_blade_presets_make_about_a_turn_in_two_metres(preset):
    throw = solve(knife(euler=(0, 0, -math.pi / 2)), (6, 0, 0), preset=preset)
    assert 12 <= throw.speed <= 13
    assert throw.turns == approx(3, abs=0.2)


def test_given_settings_override_a_preset():
    throw = solve(knife(), TARGET, preset="KNIFE", max_height=2, spin="NONE")
    assert (throw.apex[2], throw.turns) == (approx(2), 0)
