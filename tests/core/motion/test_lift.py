"""Spinning balls and discs, against published reference flights and SciPy."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.integrate import solve_ivp

from arc_throw.core.motion.paths.air import Drag
from arc_throw.core.motion.paths.lift import Magnus, Wing
from arc_throw.core.settings.presets import BALLS

UP, CALM = np.array([0.0, 0.0, 1.0]), np.zeros(3)
RPM = math.tau / 60


def pitched(speed, radians):
    return speed * np.array([math.cos(radians), 0, math.sin(radians)])


def landing(arc):
    """Return the time, x and y at which it reaches the ground, and its greatest height."""
    arc = arc.lasting(arc.time_down_to(0))
    return arc.duration, *arc.position(arc.duration)[:2], arc.position(arc.apex_time)[2]


@pytest.mark.parametrize(
    ("name", "mass", "height", "velocity", "spins", "expected"),
    [
        (
            "BASEBALL",
            0.145,
            1,
            pitched(46, math.radians(27.5)),
            (-2500 * RPM, 0),
            (5.6391, 128.9486, 0, 28.8459),
        ),
        (
            "TENNIS_BALL",
            0.0577,
            1,
            pitched(30, math.radians(10)),
            (2500 * RPM, 0),
            (0.8374, 20.3507, 0, 1.7881),
        ),
        (
            "FOOTBALL",
            0.43,
            0,
            np.array([20, 2.5, 4.9]),
            (0, -46),
            (0.9499, 16.6437, 0.1146, 1.1086),
        ),
    ],
)
def test_the_reference_balls(name, mass, height, velocity, spins, expected):
    ball = BALLS[name]
    terminal = math.sqrt(2 * mass * 9.81 / (1.204 * ball.drag * math.pi * ball.radius**2))
    air = Drag(UP, 9.81, terminal, CALM, Magnus(ball, 1, *spins))
    assert landing(air.launch(UP * height, velocity)) == approx(expected, abs=3e-4)


@pytest.mark.parametrize(
    ("speed", "climb", "pitch", "bank", "spin", "expected"),
    [
        (14, 0.105, 0.192, 0, -50, (3.4923, 25.7968, -0.8971, 2.6402)),
        (20, 0.15, 0.15, -0.3, -70, (4.5088, 41.1020, 13.0999, 3.6262)),
    ],
)
def test_the_reference_discs(speed, climb, pitch, bank, spin, expected):
    top = -math.sin(pitch), -math.cos(pitch) * math.sin(bank), math.cos(pitch) * math.cos(bank)
    terminal = math.sqrt(2 * 0.175 * 9.7935 / (1.23 * 0.057 * 0.92))
    air = Drag(UP, 9.7935, terminal, CALM, Wing(1, 1, spin, top))
    assert landing(air.launch(UP, pitched(speed, climb))) == approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_any_spin_and_wind_agree_with_scipy(seed):
    random = np.random.default_rng(seed)
    ball, terminal = list(BALLS.values())[seed % len(BALLS)], random.uniform(8, 40)
    velocity, spin, wind = random.normal(size=(3, 3)) * [[15], [100], [3]]
    factor = random.uniform(0.5, 3)

    def rates(_, state):
        air = state[3:] - wind
        speed, side = np.linalg.norm(air), np.cross(spin, air)
        ratio = ball.radius * np.linalg.norm(side) / speed**2
        lift = factor * ratio / (ball.lift_onset + 2 * ratio) / ball.drag * speed
        force = speed * (lift * side / np.linalg.norm(side) - air) / terminal**2
        return np.r_[state[3:], 9.81 * (force - UP)]

    times = np.linspace(0, 3, 50)
    exact = solve_ivp(rates, (0, 3), np.r_[CALM, velocity], "DOP853", times, rtol=1e-11, atol=1e-11)
    air = Drag(UP, 9.81, terminal, wind, Magnus(ball, factor, 0, 0))
    assert air.launch(CALM, velocity, spin=tuple(spin)).position(times) == approx(
        exact.y[:3].T, abs=5e-4
    )


@pytest.mark.parametrize("seed", range(10))
def test_still_air_never_adds_energy(seed):
    random = np.random.default_rng(seed)
    lift = (
        Wing(1, 1, None, None)
        if seed % 2
        else Magnus(BALLS["FOOTBALL"], 3, *random.normal(size=2) * 80)
    )
    arc = Drag(UP, 9.81, 7.3 if seed % 2 else 25, CALM, lift).launch(
        CALM, random.normal(size=3) * 15
    )
    times = np.linspace(0, 6, 150)
    energy = 9.81 * arc.position(times)[:, 2] + (arc.velocity_at(times) ** 2).sum(axis=1) / 2
    assert np.diff(energy).max() < 0
