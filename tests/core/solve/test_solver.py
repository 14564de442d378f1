"""The solver, on plain data: a throw hits and obeys its settings, or is refused."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from arc_throw.core.errors import ThrowError
from arc_throw.core.motion.clock import Clock
from arc_throw.core.motion.shape import Shape
from arc_throw.core.motion.situation import Destination, Release, World
from arc_throw.core.settings.validation import check_settings
from arc_throw.core.solve.solver import solve_flight

RELEASE_FRAME = 10.0


def numbers(low, high):
    return st.integers(round(low * 1000), round(high * 1000)).map(lambda n: n / 1000)


def vectors(size):
    return st.tuples(*[numbers(-size, size)] * 3).map(np.array)


worlds = st.builds(
    lambda tilt, gravity, fps: World(
        Rotation.from_rotvec(tilt).apply([0, 0, 1]), gravity, Clock(1 / fps), (1, 250)
    ),
    vectors(2),
    numbers(1.6, 25),
    st.sampled_from([24, 30 / 1.001, 60]),
)
heights, times, frames = numbers(0, 15), numbers(0.05, 2), numbers(12, 120)
ARCS = {
    "gentlest": {},
    "height": {"max_height": heights},
    "apex time": {"apex_time": times},
    "height and apex time": {"max_height": heights, "apex_time": times},
    "land frame": {"land_frame": frames},
    "height and land frame": {"max_height": heights, "land_frame": frames},
    "speed": {"speed": numbers(1, 40), "lob": st.booleans()},
    "angle": {"angle": numbers(-1.5, 1.5)},
}


def placed(point):
    matrix = np.eye(4)
    matrix[:3, 3] = point
    return matrix


def solve(world, start, target, drift=(0, 0, 0), **chosen):
    """Throw a point at a target that has a steady velocity."""

    def matrix_at(frame):
        return placed(target + np.multiply(drift, (frame - RELEASE_FRAME) * world.clock.frame_time))

    release = Release(
        "Point", RELEASE_FRAME, placed(start), np.zeros((4, 4)), 1.0, lambda: Shape.of([])
    )
    destination = Destination("Target", matrix_at, moves=bool(np.any(drift)))
    return solve_flight(check_settings(chosen), world, release, destination).result()


def replay(throw, world, start, air):
    """Integrate the launch with SciPy, and return the position and velocity by time."""

    def rates(_time, state):
        pull = -throw.gravity * world.up
        if air:
            through = state[3:] - air["wind"]
            pull -= throw.gravity * np.linalg.norm(through) * through / air["terminal_speed"] ** 2
        return [*state[3:], *pull]

    span, state = (0, throw.flight_time), [*start, *throw.velocity]
    return solve_ivp(rates, span, state, "DOP853", rtol=1e-9, atol=1e-9, dense_output=True).sol


def check_hits_or_refuses(world, start, target, drift, arc, air):
    try:
        throw = solve(world, start, target, drift, **arc, **air)
    except ThrowError:
        return False
    state = replay(throw, world, start, air)
    assert state(throw.flight_time)[:3] == approx(target + drift * throw.flight_time, abs=1e-3)
    apex_time = (throw.apex_frame - RELEASE_FRAME) * world.clock.frame_time
    velocity = np.array(throw.velocity)
    found = {
        "max_height": (state(apex_time)[:3] - start) @ world.up,
        "apex_time": apex_time,
        "land_frame": RELEASE_FRAME + throw.flight_time / world.clock.frame_time,
        "speed": np.linalg.norm(velocity),
        "angle": math.atan2(velocity @ world.up, np.linalg.norm(np.cross(velocity, world.up))),
    }
    for name in found.keys() & arc.keys():
        assert found[name] == approx(arc[name], abs=1e-3)
    if "max_height" in arc or "apex_time" in arc:
        assert state(apex_time)[3:] @ world.up == approx(0, abs=1e-2)
    if "max_height" not in arc or len(arc) == 1:
        assert throw.gravity == approx(world.gravity)
    return True


@pytest.mark.parametrize(
    ("in_air", "row"),
    [
        # Refusing a height and a time in air takes a search within a search.
        pytest.param(
            in_air,
            row,
            marks=[pytest.mark.slow, pytest.mark.exhaustive] * (in_air and " and " in row),
        )
        for in_air in (False, True)
        for row in ARCS
    ],
)
def test_it_hits_and_obeys_or_refuses(row, in_air):
    hits = []
    air = {"terminal_speed": numbers(7, 50), "wind": vectors(3)} if in_air else {}

    @settings(max_examples=70)
    @given(
        worlds,
        vectors(5),
        vectors(8),
        st.just(np.zeros(3)) | vectors(1),
        st.fixed_dictionaries(ARCS[row]),
        st.fixed_dictionaries(air),
    )
    def throw(world, start, target, drift, arc, air):
        hits.append(check_hits_or_refuses(world, start, target, drift, arc, air))

    throw()
    assert sum(hits) >= 10


@settings(max_examples=30)
@given(worlds, vectors(20).filter(lambda reach: np.linalg.norm(reach) > 0.5))
def test_the_default_is_the_least_speed_that_reaches(world, reach):
    least = math.sqrt(world.gravity * max(reach @ world.up + np.linalg.norm(reach), 0))
    assert solve(world, np.zeros(3), reach).speed == approx(least, abs=1e-5)
    with pytest.raises(ThrowError):
        solve(world, np.zeros(3), reach, speed=0.99 * least)


def test_a_fall_that_the_air_is_too_thick_for_is_refused_by_name():
    world = World(np.array([0.0, 0.0, 1.0]), 9.81, Clock(1 / 24), (1, 250))
    arc = {"max_height": 0.5, "terminal_speed": 10}
    with pytest.raises(ThrowError, match="cannot fall 8 m through this air"):
        solve(world, np.zeros(3), np.array([1, 0, -8]), land_frame=RELEASE_FRAME + 18, **arc)
    in_time = solve(world, np.zeros(3), np.array([1, 0, -8]), land_frame=RELEASE_FRAME + 30, **arc)
    assert in_time.position(99) == approx((1, 0, -8), abs=1e-4)
