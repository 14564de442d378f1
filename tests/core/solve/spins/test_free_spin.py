"""Torque-free tumbling, against published rates, and aimed at an orientation."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.spatial.transform import Rotation

from arc_throw.core.errors import ThrowError
from tests.support.plain import (
    cuboid,
    fly,
    solve,
    target,
    thing,
)


def test_nasa_brick():
    moments = np.array([0.001894220, 0.006211019, 0.007194665])
    rates = np.radians([10, 20, 30])
    # Pose it so that the forward tumble, about +Y, is the published body rate.
    pose = Rotation.align_vectors([(0, 1, 0)], [rates])[0].as_euler("xyz")
    brick = thing(cuboid(np.sqrt(6 * (moments.sum() - 2 * moments))), euler=pose)
    turns = np.linalg.norm(rates) * 31 / math.tau
    flight = fly(
        brick, (8, 0, 0), land_frame=1 + 31 * 24, gravity_scale=0.01, spin="FREE", turns=turns
    )
    published = {5: (-16.93949, 9.63194, 33.40663), 30: (12.61839, -17.39747, 31.11959)}
    for seconds, wanted in published.items():
        matrices = flight.matrices(1 + 24 * seconds + np.array([-0.01, 0.01]))
        before, after = Rotation.from_matrix(matrices[:, :3, :3])
        assert np.degrees((before.inv() * after).as_rotvec()) * 1200 == approx(wanted, abs=0.005)


def test_a_landing_far_off_the_axis_is_found_and_said():
    book = thing(cuboid((0.3, 0.15, 0.04)), euler=(0.3, 0.5, 0.2))
    shelf = target((4, 0, 0), euler=(1, 0.4, 2))
    flight = fly(book, shelf, spin="FREE", turns=5, spin_axis="Z", land_rotation="TARGET")
    off = flight.matrices(flight.land_frame)[:3, :3].T @ shelf.matrix_at(1)[:3, :3]
    assert math.degrees(Rotation.from_matrix(off).magnitude()) < 0.01
    assert "44° off the Spin Axis" in str(flight.notes[0])


def test_no_spin_near_the_turns_is_said():
    # A cube keeps its axis, so going forward it needs 0.9 turns to land like this.
    shelf = target((4, 0, 1), euler=(0, -0.1 * math.tau, 0))
    with pytest.raises(ThrowError, match="No free spin near"):
        solve(thing(cuboid(0.2)), shelf, spin="FREE", turns=0.1, land_rotation="TARGET")


def test_too_many_turns_to_aim_is_said():
    phone, shelf = thing(cuboid((0.07, 0.15, 0.008))), target((4, 0, 1), euler=(1, 2, 0.5))
    with pytest.raises(ThrowError, match="Free spin is too chaotic") as caught:
        solve(phone, shelf, spin="FREE", turns=40, land_rotation="TARGET")
    assert caught.value.note.suggestion == ("spin", "TUMBLE")
