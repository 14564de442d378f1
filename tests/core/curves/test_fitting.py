"""The fitter's keys, evaluated as Beziers by SciPy, between the samples too."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.interpolate import BPoly

from arc_throw.core.curves.fitting import Timeline, fit

TOLERANCE = 1e-3
# The fitter sees only its samples, so callers leave it this much of the tolerance.
MARGIN = 0.8

starts, durations = st.floats(-50, 1000), st.floats(2, 80)
# Each wave has an amplitude, radians a frame and a phase.
waves = st.lists(
    st.tuples(st.floats(0, 3), st.floats(0.01, 0.8), st.floats(0, 6.3)), min_size=1, max_size=3
)


def summed(waves):
    return lambda frames: sum(size * np.sin(rate * frames + phase) for size, rate, phase in waves)


def fitted(curves, pieces, owners=None):
    """Fit one channel for each curve, over (start, end) pieces."""
    first, last = np.array(pieces, dtype=float).T
    owners = np.array(owners or [0] * len(pieces))
    timeline = Timeline.of(owners, first, last, np.full(len(pieces), 8.0))
    values = np.column_stack([curve(timeline.frames) for curve in curves])
    return fit(timeline, values, lambda errors, _: (errors**2).sum(0) / (MARGIN * TOLERANCE) ** 2)


def errors(rows, curve):
    """Return the keys' height above the curve, along each span's parameter."""
    points, left, right = rows[:, 0:2], rows[:, 2:4], rows[:, 4:6]
    controls = np.array([points[:-1], right[:-1], left[1:], points[1:]])
    frames, values = BPoly(controls, np.arange(len(rows)))(np.linspace(0, len(rows) - 1, 1999)).T
    assert (np.diff(frames) > 0).all()
    return values - curve(frames)


@settings(max_examples=40)
@given(st.lists(waves, min_size=1, max_size=3), starts, durations)
def test_smooth_curves_fit_within_the_tolerance(channels, start, duration):
    curves = list(map(summed, channels))
    result = fitted(curves, [(start, start + duration)])
    assert result.worst[0] <= 1
    for table, curve in zip(result.tables, curves, strict=True):
        frames = table.rows[:, 0]
        assert (frames[0], frames[-1]) == (start, start + duration)
        assert np.diff(frames).min() > 0.01  # or Blender would merge them
        assert np.abs(errors(table.rows, curve)).max() < TOLERANCE


@settings(max_examples=40)
@given(st.tuples(st.floats(-0.02, 0.02), st.floats(-2, 2), st.floats(-50, 50)), starts, durations)
def test_a_parabola_takes_two_keys(terms, start, duration):
    def parabola(frames):
        return np.polyval(terms, frames - start)

    (table,) = fitted([parabola], [(start, start + duration)]).tables
    assert len(table.rows) == 2
    assert np.abs(errors(table.rows, parabola)).max() < 1e-6


@settings(max_examples=20)
@given(st.floats(0.1, 2), st.floats(0.02, 0.15), starts)
def test_a_slow_wave_takes_few_keys_on_whole_frames(size, rate, start):
    (table,) = fitted([summed([(size, rate, 0)])], [(start, start + 90)]).tables
    assert len(table.rows) <= 30
    assert not (table.rows[1:-1, 0] % 1).any()


@settings(max_examples=20)
@given(waves, st.floats(3, 27))
def test_a_corner_stays_sharp(waves, corner):
    def bounce(frames):
        return summed(waves)(frames) + np.abs(frames - corner)

    (table,) = fitted([bounce], [(1, corner), (corner, 30)]).tables
    assert table.is_free[table.rows[:, 0] == corner].tolist() == [True]
    assert np.abs(errors(table.rows, bounce)).max() < TOLERANCE


@settings(max_examples=15)
@given(waves, st.lists(st.tuples(st.integers(1, 60), st.integers(2, 40)), min_size=2, max_size=4))
def test_flights_fitted_together_do_not_disturb_each_other(waves, spans):
    curve, pieces = summed(waves), [(start, start + duration) for start, duration in spans]
    (table,) = fitted([curve], pieces, list(range(len(pieces)))).tables
    for owner, piece in enumerate(pieces):
        rows = table.rows[table.owners == owner]
        assert rows[[0, -1], 0] == approx(piece)
        assert np.abs(errors(rows, curve)).max() < TOLERANCE
