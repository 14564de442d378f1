"""The integrator for quadratic drag: Runge-Kutta steps, joined by cubic Hermite curves."""

import math
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from ..maths.cubics import Polynomial, evaluate, hermite
from ..maths.vectors import Array

# A step is a share of the time in which drag would take all of the speed. Its error is that share
# to the fourth power, times the distance over which drag acts.
_STEP_ERROR = 0.004  # m
_LARGEST_SHARE = 0.14
_LONGEST_STEP = 0.25  # seconds


class DragIntegrator:
    """Motion through still air, which stays in one upright plane. Integrated as far as is asked.

    A state is (out, rise, forward speed, upward speed).
    """

    def __init__(self, forward: float, upward: float, gravity: float, terminal: float) -> None:
        self._gravity, self._terminal = gravity, terminal
        self.times = [0.0]
        self.states = [(0.0, 0.0, forward, upward)]

    def extend(self, until: float) -> None:
        g, terminal, hypot = self._gravity, self._terminal, math.hypot
        k = g / terminal**2
        stride = min((_STEP_ERROR * k) ** 0.25, _LARGEST_SHARE) / k
        slow = max(terminal, stride / _LONGEST_STEP)  # below this speed, steps grow no longer
        t, (x, z, u, w) = self.times[-1], self.states[-1]
        while t <= until:
            speed = hypot(u, w)
            if u + abs(w + terminal) < 1e-9 * terminal:
                t, z = t + 1e6, z + 1e6 * w  # at terminal speed, one step covers the rest
            else:
                h = stride / (speed if speed > slow else slow)
                half, drag = h / 2, k * speed
                a1, b1 = drag * u, drag * w + g
                u2, w2 = u - half * a1, w - half * b1
                drag = k * hypot(u2, w2)
                a2, b2 = drag * u2, drag * w2 + g
                u3, w3 = u - half * a2, w - half * b2
                drag = k * hypot(u3, w3)
                a3, b3 = drag * u3, drag * w3 + g
                u4, w4 = u - h * a3, w - h * b3
                drag, sixth = k * hypot(u4, w4), h / 6
                x += sixth * (u + 2 * (u2 + u3) + u4)
                z += sixth * (w + 2 * (w2 + w3) + w4)
                u -= sixth * (a1 + 2 * (a2 + a3) + drag * u4)
                w -= sixth * (b1 + 2 * (b2 + b3) + drag * w4 + g)
                t += h
            self.times.append(t)
            self.states.append((x, z, u, w))
            if t > 1e6:
                self.states[-2:] = [(x, state[1], 0.0, w) for state in self.states[-2:]]

    def state(self, time: float) -> tuple[float, float, float, float]:
        if self.times[-1] <= time:
            self.extend(time)
        index = max(bisect_right(self.times, time) - 1, 0)
        start, end = self.times[index : index + 2]
        (x0, z0, u0, w0), (x1, z1, u1, w1) = self.states[index : index + 2]
        out, forward = evaluate(hermite(end - start, x0, x1, u0, u1), time - start)
        rise, upward = evaluate(hermite(end - start, z0, z1, w0, w1), time - start)
        return out, rise, forward, upward

    def polynomials(self, until: float) -> Iterator[tuple[float, float, Polynomial, Polynomial]]:
        """Yield each step's start and width, and its out and rise by the time into it."""
        index = 0
        while (start := self.times[index]) < until:
            if index + 1 == len(self.times):
                self.extend(start)
            width = self.times[index + 1] - start
            (x0, z0, u0, w0), (x1, z1, u1, w1) = self.states[index : index + 2]
            yield start, width, hermite(width, x0, x1, u0, u1), hermite(width, z0, z1, w0, w1)
            index += 1

    def when_falling(self, updraught: float, rise: float | None, latest: float) -> float | None:
        """Return the time of the apex or, given a rise, of falling through that height."""
        index = 0
        while self.times[index] <= latest:
            if index + 1 == len(self.times):
                self.extend(self.times[-1] + 0.15)
            start, end = self.times[index : index + 2]
            (_, z0, _, w0), (_, z1, _, w1) = self.states[index : index + 2]
            z0, z1 = z0 + updraught * start, z1 + updraught * end
            w0, w1 = w0 + updraught, w1 + updraught
            index += 1
            if w1 >= 0 or (rise is not None and z1 > rise):
                continue
            _, _, square, cube = heights = hermite(end - start, z0, z1, w0, w1)
            top = w0 / (math.sqrt(max(square**2 - 3 * cube * w0, 0.0)) - square) if w0 > 0 else 0.0
            if rise is None:
                return start + top
            if evaluate(heights, top)[0] < rise - 1e-9:
                return None
            # The path curves downward, so from the far end Newton's steps never overshoot.
            time = step = end - start
            while step > 1e-9 and time > top:
                height, climb = evaluate(heights, time)
                time -= (step := (height - rise) / min(climb, -1e-12))
            return start + max(time, top)
        return None

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Return (out, rise) and their speeds for many times."""
        self.extend(float(times.max(initial=0.0)))
        known, states = np.array(self.times), np.array(self.states)
        index = np.maximum(np.searchsorted(known, times, side="right") - 1, 0)
        width = (known[index + 1] - known[index])[..., None]
        a, b = states[index], states[index + 1]
        curves = hermite(width, a[..., :2], b[..., :2], a[..., 2:], b[..., 2:])
        return evaluate(curves, (times - known[index])[..., None])
