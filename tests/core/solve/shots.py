"""A shot that is checked: the one that is asked for, or else the one that is offered."""

from pytest import approx  # noqa: PT013

from arc_throw import ThrowError
from tests.support.plain import fly, gap, measured, steps


def hit(release, to, bodies=(), **settings):
    """Return the flight that is asked for or else the one that is offered, having checked it."""
    try:
        flight = fly(release, to, bodies, **settings)
    except ThrowError as error:
        settings |= [error.note.suggestion]
        flight = fly(release, to, bodies, **settings)
    end = to if isinstance(to, tuple) else to.matrix_at(flight.land_frame)[:3, 3]
    assert gap(flight.positions(flight.land_frame), end) < 1e-3
    found = measured(flight.result(), release.origin[2])
    for name in found.keys() & settings.keys():
        assert found[name] == approx(settings[name], abs=1e-3)
    return flight


def sideways(flight):
    return flight.positions(steps(flight, 0.05))[:, 1]
