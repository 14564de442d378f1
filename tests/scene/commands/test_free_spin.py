"""Torque-free tumbling, measured from playback."""

import math

import numpy as np
import pytest
from mathutils import Vector
from scipy.integrate import solve_ivp

import arc_throw
from arc_throw.api import Draft
from tests.support.building import box, empty
from tests.support.playback import degrees_apart, frames_of, gap, place, pose, poses

pytestmark = pytest.mark.usefixtures("scene")
PHONE = np.array([0.07, 0.15, 0.008])


def test_keys_hold_a_long_slow_tumble():
    moments = np.array([0.001894220, 0.006211019, 0.007194665])
    rates = np.radians([10, 20, 30])
    brick = box(size=np.sqrt(6 * (moments.sum() - 2 * moments)), rotation_mode="QUATERNION")
    brick.rotation_quaternion = Vector(rates).rotation_difference((0, 1, 0))
    turns = np.linalg.norm(rates) * 31 / math.tau
    settings = {"land_frame": 1 + 31 * 24, "gravity_scale": 0.01, "spin": "FREE", "turns": turns}
    flight = Draft(brick).flight((8, 0, 0), **settings)
    arc_throw.throw(brick, (8, 0, 0), **settings)
    frames = np.arange(1, 744, 3.3)
    assert degrees_apart(poses(brick, frames), flight.matrices(frames)) < 0.5


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_a_phone_flips_with_constant_angular_momentum(mode):
    phone = box(size=PHONE, rotation_euler=(0.03, 0.05, math.pi / 2 + 0.04))
    phone.rotation_mode = mode
    start = pose(phone, 1)[:3, :3]
    throw = arc_throw.throw(phone, (4, 0, 0), max_height=2, spin="FREE", turns=3)
    inertia = np.diag(np.sum(PHONE**2) - PHONE**2)
    momentum = start @ inertia @ start.T @ [0, 3 * math.tau / throw.flight_time, 0]

    def turning(_, flat):
        axes = flat.reshape(3, 3)
        return np.cross(axes @ np.linalg.solve(inertia, axes.T @ momentum), axes.T).T.ravel()

    frames = frames_of(throw)
    times = (frames - 1) / 24
    wanted = solve_ivp(
        turning, (0, times[-1]), start.ravel(), "DOP853", times, rtol=1e-10, atol=1e-10
    )
    played = poses(phone, frames)
    assert degrees_apart(played, wanted.y.T.reshape(-1, 3, 3)) < 0.5
    assert played[:, 1, 0].min() < -0.9


@pytest.mark.parametrize("landing", ["TARGET", "TIP_FIRST"])
@pytest.mark.parametrize("turns", [1, 2])
def test_landing_as_asked(landing, turns):
    book = box(size=(0.24, 0.17, 0.03), rotation_euler=(0.1, 0.2, 0.15))
    target = empty("Shelf", (4, 0, 1))
    throw = arc_throw.throw(
        book, target, max_height=2, spin="FREE", turns=turns, land_rotation=landing
    )
    landed = pose(book, throw.land_frame)
    assert abs(throw.turns - turns) <= 0.75
    if landing == "TARGET":
        assert degrees_apart(landed, np.eye(4)) < 0.01
    else:
        assert Vector(landed[:3, 0]).angle(throw.impact_velocity) < math.radians(0.1)
        assert gap(place(book, throw.land_frame, (0.12, 0, 0)), (4, 0, 1)) < 1e-3
