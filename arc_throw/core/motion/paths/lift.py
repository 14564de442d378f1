"""What air does to a thing in flight: drag, the lift of a spinning ball, and that of a disc.

Each is measured against the drag at terminal speed, which equals the weight. docs/physics.md has
the models and their sources. A `bend` from -1 to 1 bows the path as far right or left as it goes.
To bow left, a flight starts out that way and curves back to the right. A greater bend is
unreal, and only keeps a search smooth.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol, Self

import numpy as np

from ...maths.float_vectors import ZERO, across, cross, dot, length, plus, scaled
from ...maths.vectors import Triple
from ...settings.declarations import MAX_SPIN
from ...settings.presets import DISC_FLAT_DRAG, BallFigures
from .air_integrator import Model

# A step is a share of the time in which drag would take all of the speed. Its error is that share
# to the fourth power, times the distance over which drag acts.
_STEP_ERROR = 0.004  # m
_LARGEST_SHARE = 0.14
_LONGEST_STEP = 0.25  # seconds

_MOST_SPIN_RATIO = 1.0  # of a ball's surface speed to its speed, in a spin that is solved for

# Potts and Crowther's wind-tunnel figures, by the angle of attack in degrees.
_LIFT = {-10: -0.225, -3: 0, 0: 0.15, 5: 0.45, 10: 0.725, 15: 0.975, 20: 1.2, 25: 1.45, 30: 1.675}
_DRAG = {-10: 0.15, -3: 0.08, 0: 0.1, 5: 0.15, 10: 0.26, 15: 0.39, 20: 0.57, 25: 0.75, 30: 0.92}
_PITCH = {-10: -38, -5: -22, -3: -14, 0: -6, 3: -6, 6: -2, 9: 0, 12: 10, 15: 22, 20: 44, 23: 60}
_PITCH |= {26: 84, 30: 110}  # thousandths
_PRECESSION = 0.175 * 2 * math.sqrt(0.057 / math.pi) / 0.002352  # mass × diameter / inertia, 1/m
_DISC_SPIN = -3.5  # radians for each metre flown: a right-handed backhand
_NOSE_UP = math.radians(5)
_STEEPEST_BANK = math.radians(35)  # past this, it slips sideways and bows less


@dataclass(frozen=True)
class Air:
    """The air as one launch meets it."""

    up: Triple
    gravity: float
    drag: float  # deceleration over speed squared
    velocity: Triple  # over the ground
    airspeed: float

    @property
    def left(self) -> Triple:
        side = cross(self.up, self.velocity)
        return scaled(side, 1 / (length(side) + 1e-9))

    def model(self, axis: Triple = ZERO, lift: float = 0.0, reach: float = 1.0) -> Model:
        """Return drag, with a spinning ball's lift: lift·|u|²·(ω×u) / (reach·|u|² + 2·|ω×u|)."""
        (gx, gy, gz), k, hypot = scaled(self.up, -self.gravity), self.drag, math.hypot

        def drag(u: float, v: float, w: float, *_axis: float) -> tuple[float, ...]:
            d = k * hypot(u, v, w)
            return gx - d * u, gy - d * v, gz - d * w, 0.0, 0.0, 0.0

        def magnus(u: float, v: float, w: float, p: float, q: float, r: float) -> tuple[float, ...]:
            x, y, z, speed = q * w - r * v, r * u - p * w, p * v - q * u, hypot(u, v, w)
            d, square = k * speed, speed * speed
            m = lift * square / (reach * square + 2 * hypot(x, y, z) + 1e-300)
            return gx - d * u + m * x, gy - d * v + m * y, gz - d * w + m * z, 0.0, 0.0, 0.0

        has_lift = bool(lift)  # even with no spin, or the steps would change as a search leaves 0
        turning = max(k, lift / 2) if has_lift else k
        stride = min((_STEP_ERROR * turning) ** 0.25, _LARGEST_SHARE) / turning
        longest = min(stride / math.sqrt(self.gravity / k), _LONGEST_STEP)
        return Model(magnus if has_lift else drag, axis, stride, longest / (1 + has_lift))


class Lift(Protocol):
    def launched(self, air: Air, bend: float) -> tuple[Model, Triple]:
        """Return the forces on a launch, and its angular velocity."""

    def rebounding(self, air: Air, spin: Triple) -> Model:
        """Return the forces on a hop that has this angular velocity."""

    def sped_up(self, factor: float) -> Self: ...

    def times(self, factor: float) -> Self:
        """Return it with another factor on its lift."""


@dataclass(frozen=True)
class Magnus:
    """The lift of a ball with a steady spin. Rates are radians a second."""

    ball: BallFigures  # in the scene's units
    factor: float
    topspin: float
    sidespin: float

    def launched(self, air: Air, bend: float) -> tuple[Model, Triple]:
        # The bend is a share of the most lift, so that the bow is nearly in proportion to it.
        share, onset = min(abs(bend), 1.0), self.ball.lift_onset
        most = min(_MOST_SPIN_RATIO, math.tau * MAX_SPIN * self.ball.radius / (air.airspeed or 1.0))
        ratio = share * onset * most / (onset + 2 * most * (1 - share))
        sidespin = self.sidespin - math.copysign(ratio, bend) * air.airspeed / self.ball.radius
        spin = plus(scaled(air.left, self.topspin), air.up, sidespin)
        return self.times(self.factor * max(abs(bend), 1.0)).rebounding(air, spin), spin

    def rebounding(self, air: Air, spin: Triple) -> Model:
        ball = self.ball
        return air.model(spin, self.factor * air.drag / ball.drag, ball.lift_onset / ball.radius)

    def times(self, factor: float) -> Self:
        return replace(self, factor=factor)

    def sped_up(self, factor: float) -> Self:
        return replace(self, topspin=self.topspin * factor, sidespin=self.sidespin * factor)


@dataclass(frozen=True)
class Wing:
    """The lift of a flying disc, whose axis is its top's normal and precesses."""

    factor: float
    metres: float  # in one unit
    spin: float | None  # radians a second about its top; unless given, what suits the speed
    top: Triple | None  # at the launch; unless given, level but for the bend, with the nose up

    def launched(self, air: Air, bend: float) -> tuple[Model, Triple]:
        top = self.top or _aimed_top(air, bend)
        spin = self.spin or _DISC_SPIN * max(air.airspeed * self.metres, 3.0)
        (gx, gy, gz), k = scaled(air.up, -air.gravity), air.drag / DISC_FLAT_DRAG
        lift, turn = k * self.factor, k * _PRECESSION * self.metres / spin

        def rates(u: float, v: float, w: float, p: float, q: float, r: float) -> tuple[float, ...]:
            x, y, z = v * r - w * q, w * p - u * r, u * q - v * p  # to its right
            speed, edgewise = math.hypot(u, v, w), math.hypot(x, y, z) + 1e-12
            attack = math.atan2(-(u * p + v * q + w * r), edgewise)
            low, lifts, drags, pitches = _TABLE[bisect_right(_ANGLES, attack)]
            attack -= low
            d = k * speed * (drags[0] + drags[1] * attack)
            m = lift * speed * (lifts[0] + lifts[1] * attack) / edgewise
            n = turn * speed * speed * (pitches[0] + pitches[1] * attack) / edgewise
            return (
                gx - d * u + m * (y * w - z * v),
                gy - d * v + m * (z * u - x * w),
                gz - d * w + m * (x * v - y * u),
                n * x,
                n * y,
                n * z,
            )

        stride = 0.14 / max(k, lift, abs(turn) * air.airspeed / 30)
        return Model(rates, top, stride, stride / math.sqrt(2 * air.gravity / k)), scaled(top, spin)

    def rebounding(self, air: Air, spin: Triple) -> Model:
        return air.model()

    def times(self, factor: float) -> Self:
        return replace(self, factor=factor)

    def sped_up(self, factor: float) -> Self:
        return replace(self, spin=self.spin and self.spin * factor)


def likely_glide(metres: float) -> float:
    """Return about the seconds that a disc takes over a distance, in an easy pass."""
    return float(0.33 * metres**0.7)


def _aimed_top(air: Air, bend: float) -> Triple:
    level = across(air.velocity, air.up)
    forward, bank = scaled(level, 1 / (length(level) + 1e-9)), -bend * _STEEPEST_BANK
    pitch = math.atan2(dot(air.velocity, air.up), length(level)) + _NOSE_UP
    upright = plus(scaled(air.up, math.cos(pitch)), forward, -math.sin(pitch))
    top = plus(scaled(upright, math.cos(bank)), air.left, math.sin(bank))
    return scaled(top, 1 / (length(top) or 1.0))


def _line(table: Mapping[int, float], low: int, high: int, scale: float) -> tuple[float, float]:
    """Return a table's value at one angle, and its slope per radian up to another."""
    first, last = np.interp([low, high], list(table), list(table.values())).tolist()
    return scale * first, scale * (last - first) / math.radians(high - low)


_DEGREES = sorted({*_LIFT, *_PITCH})
_ANGLES = [math.radians(angle) for angle in _DEGREES]
_TABLE = [
    (
        math.radians(low),
        _line(_LIFT, low, high, 1),
        _line(_DRAG, low, high, 1),
        _line(_PITCH, low, high, 1e-3),
    )
    for low, high in pairwise([-90, *_DEGREES, 90])
]
