"""Cubic polynomials as stretches of a path, and exactly when they cross a plane.

A parabola is one such stretch, and a flight through air is a chain of them.
"""

import math
from typing import NamedTuple

import numpy as np

from .float_vectors import length, plus
from .vectors import Array, Numbers, Triple

Polynomial = tuple[Numbers, Numbers, Numbers, Numbers]  # from the constant up

_STILL = 1e-12


class Cubic(NamedTuple):
    """start + velocity · t + square · t² + cube · t³"""

    start: Triple
    velocity: Triple
    square: Triple
    cube: Triple

    def at(self, t: float) -> Triple:
        (x, y, z), (vx, vy, vz), (sx, sy, sz), (cx, cy, cz) = self
        return (
            x + t * (vx + t * (sx + t * cx)),
            y + t * (vy + t * (sy + t * cy)),
            z + t * (vz + t * (sz + t * cz)),
        )

    def after(self, t: float) -> "Cubic":
        """Return the same motion, timed from a later start."""
        if not t:
            return self
        half_way = plus(self.square, self.cube, 1.5 * t)
        velocity, square = plus(self.velocity, half_way, 2 * t), plus(half_way, self.cube, 1.5 * t)
        return Cubic(self.at(t), velocity, square, self.cube)

    def spread(self, duration: float) -> float:
        """Return a distance from its middle within which it stays for the duration."""
        half = duration / 2
        _, velocity, square, cube = self.after(half)
        return half * (length(velocity) + half * (length(square) + half * length(cube)))

    def box(self, duration: float, margin: float) -> tuple[Triple, Triple]:
        """Return the least and greatest corner of a box that it stays in for the duration."""
        second = plus(self.start, self.velocity, duration / 3)
        third = plus(plus(second, self.velocity, duration / 3), self.square, duration**2 / 3)
        # A curve stays among its Bezier handles.
        xs, ys, zs = zip(self.start, second, third, self.at(duration), strict=True)
        low = min(xs) - margin, min(ys) - margin, min(zs) - margin
        return low, (max(xs) + margin, max(ys) + margin, max(zs) + margin)

    def time_to_travel(self, distance: float, limit: float) -> float:
        """Return a time, up to the limit, in which it surely goes no further than the distance."""
        speed, bend = length(self.velocity), length(self.square) + limit * length(self.cube)
        pace = speed + math.sqrt(speed**2 + 4 * bend * distance)
        return min(2 * distance / pace, limit) if pace else limit

    def time_to_plane(self, normal: Triple, gap: float, limit: float) -> float:
        """Return when it crosses a plane that it starts a gap in front of; inf if not in time."""
        _, (vx, vy, vz), (sx, sy, sz), (cx, cy, cz) = self
        x, y, z = normal
        speed, square = x * vx + y * vy + z * vz, x * sx + y * sy + z * sz
        if cube := x * cx + y * cy + z * cz:
            return first_zero(gap, speed, square, cube, limit)
        discriminant = speed * speed - 4 * square * gap
        if speed < -_STILL and discriminant >= 0:
            time = 2 * gap / (math.sqrt(discriminant) - speed)
        elif square < -_STILL:
            time = (speed + math.sqrt(discriminant)) / (-2 * square)
        else:
            return math.inf
        return time if time <= limit else math.inf


def smoothstep(x: Numbers) -> Numbers:
    """Ease from 0 to 1 as x goes from 0 to 1."""
    x = np.clip(x, 0.0, 1.0)
    return x**2 * (3 - 2 * x)


def hermite(width: Numbers, a: Numbers, b: Numbers, rate_a: Numbers, rate_b: Numbers) -> Polynomial:
    """Return the cubic that has these values and rates at 0 and at the width."""
    mean = (b - a) / width
    square, cube = 3 * mean - 2 * rate_a - rate_b, rate_a + rate_b - 2 * mean
    return a, rate_a, square / width, cube / (width * width)


def evaluate(polynomial: Polynomial, t: Numbers) -> tuple[Numbers, Numbers]:
    """Return a cubic's value and rate."""
    a, b, c, d = polynomial
    return a + t * (b + t * (c + t * d)), b + t * (2 * c + 3 * t * d)


def hermite_spline(knots: Array, values: Array, rates: Array, times: Array) -> tuple[Array, Array]:
    """Return the values and rates, at some times, of the cubics that join rows of them."""
    i = np.searchsorted(knots[1:-1], times, side="right")
    width = (knots[i + 1] - knots[i])[..., None]
    cubics = hermite(width, values[i], values[i + 1], rates[i], rates[i + 1])
    return evaluate(cubics, (times - knots[i])[..., None])


def turning_point(polynomial: Polynomial) -> float:
    """Return when a cubic that starts by rising stops doing so."""
    _, rate, square, cube = polynomial
    return float(rate / max(math.sqrt(max(square**2 - 3 * cube * rate, 0.0)) - square, 1e-300))


def first_zero(gap: float, speed: float, square: float, cube: float, limit: float) -> float:
    """Return when a cubic that starts at a gap of zero or more first falls through zero."""
    ends = [limit]
    discriminant = square * square - 3 * cube * speed
    if discriminant > 0:
        far = -square - math.copysign(math.sqrt(discriminant), square)
        ends = sorted(t for t in (speed / far, far / (3 * cube)) if 0 < t < limit) + ends
    early = 0.0
    for late in ends:
        if gap + late * (speed + late * (square + late * cube)) < -_STILL:
            break
        early = late
    else:
        return math.inf
    # It only falls between these two, so Newton's method, kept between them, finds the one zero.
    time = early if speed < 0 and not early else late
    for _ in range(60):
        height, rate = evaluate((gap, speed, square, cube), time)
        if abs(height) <= _STILL:
            break
        early, late = (time, late) if height > 0 else (early, time)
        time -= height / min(rate, -_STILL)
        if not early < time < late:
            time = (early + late) / 2
    return time
