"""Root finding for flights that have no closed form. Blender ships without SciPy."""

import math
from collections.abc import Callable
from math import inf

import numpy as np

from .vectors import Array, Mask, Numbers, dot, length


def rising_root(
    f: Callable[[float], float],
    guess: float,
    step: float,
    precision: float,
    low: float = -inf,
    high: float = inf,
    slope: float = 0.0,
    edge: float = 1e-5,
    longest_step: float = inf,
) -> float:
    """Return where a rising function comes nearest to zero between the limits.

    It may return -inf or inf where there is no value, to say on which side one lies. A known
    slope saves steps. `edge` is how closely to find the place where its values end.
    """
    a = min(max(guess, low), high)
    fa = f(a)
    if abs(fa) <= precision:
        return a
    if slope > 0 and math.isfinite(fa):
        step = min(abs(fa) / slope, 8 * step)
    direction = 1.0 if fa < 0 else -1.0
    for _ in range(30):
        b = min(max(a + direction * min(step, longest_step), low), high)
        fb = f(b) if b != a else fa
        if b == a or abs(fb) <= precision:
            return b
        if (fb < 0) != (fa < 0):
            return _close_in(f, a, fa, b, fb, precision, edge)
        step *= 2
        if math.isfinite(fa) and math.isfinite(fb) and abs(fb) < abs(fa):
            step = min(8 * step, abs((b - a) * fb / (fa - fb)))
        a, fa = b, fb
    return a


def _close_in(
    f: Callable[[float], float],
    a: float,
    fa: float,
    b: float,
    fb: float,
    precision: float,
    edge: float,
) -> float:
    """Narrow a bracket by the Anderson-Björck rule, halving it where an end has no value."""
    for _ in range(60):
        is_finite = math.isfinite(fa) and math.isfinite(fb)
        if abs(b - a) < (1e-11 if is_finite else edge):
            break
        c = b - fb * (b - a) / (fb - fa) if is_finite else (a + b) / 2
        fc = f(c)
        if abs(fc) <= precision:
            return c
        if (fc < 0) != (fb < 0):
            a, fa = b, fb
        elif is_finite and math.isfinite(fc):
            fa *= 1 - fc / fb if fc / fb < 1 else 0.5
        b, fb = c, fc
    return b if math.isfinite(fb) else a


def bisect(is_past: Callable[[float], bool], low: float, high: float, precision: float) -> float:
    """Return the least value for which a test holds, given that it holds at `high`."""
    while high - low > precision:
        middle = (low + high) / 2
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return high


def golden_minimum(f: Callable[[float], float], low: float, high: float, precision: float) -> float:
    """Return where a function is least between the limits, by golden-section search."""
    while high - low > precision:
        step = (math.sqrt(5) - 1) / 2 * (high - low)
        low, high = (low, low + step) if f(high - step) < f(low + step) else (high - step, high)
    return (low + high) / 2


class Broyden:
    """Solves a few equations by Broyden's method, starting each time from its last answer."""

    answer: Array | None = None
    _slopes: Array | None = None

    def __init__(self, nudge: float = 1e-6, rounds: int = 40) -> None:
        """Slopes are measured over a `nudge`, which must stand out from the function's noise."""
        self._nudge, self._rounds = nudge, rounds

    def solve(
        self, f: Callable[[Array], Array], guess: Array, precision: float, longest_step: float = inf
    ) -> Array | None:
        """Return a point where f is within the precision of zero; f was last called there."""
        self._longest_step = longest_step
        for start in [guess] if guess is self.answer else [self.answer, guess]:
            if start is not None and (found := self._descend(f, start, precision)) is not None:
                self.answer = found
                return found
            self._slopes = None
        return None

    def _descend(self, f: Callable[[Array], Array], x: Array, precision: float) -> Array | None:
        fx = f(x)
        for _ in range(self._rounds):
            if length(fx) <= precision:
                return x
            is_fresh = self._slopes is None
            if self._slopes is None:
                nudge = self._nudge * (1 + length(x))
                self._slopes = np.array([f(x + nudge * e) - fx for e in np.eye(len(x))]).T / nudge
            if not np.isfinite(self._slopes).all():
                return None
            step = _least_step(self._slopes, -fx)
            step *= min(1.0, self._longest_step / max(length(step), 1e-300))
            for _ in range(8 if is_fresh else 1):
                after = f(x + step)
                if length(after) < 0.9999 * length(fx):
                    self._slopes += np.outer(after - fx - self._slopes @ step, step) / (step @ step)
                    x, fx = x + step, after
                    break
                step /= 2
            else:
                if is_fresh:
                    return None
                self._slopes = None
        return None


def _least_step(slopes: Array, change: Array) -> Array:
    if slopes.shape == (2, 2):
        (a, b), (c, d) = slopes.tolist()
        if abs(determinant := a * d - b * c) > 1e-9 * (abs(a * d) + abs(b * c)):
            return np.array([[d, -b], [-c, a]]) @ change / determinant
    return np.asarray(np.linalg.lstsq(slopes, change, rcond=1e-5)[0])


def fixed_point(f: Callable[[Array], Array], guess: Array, precision: float) -> tuple[Array, Mask]:
    """Iterate a vector, or each of many, until f leaves it alone. Also tell whether it got there.

    Aitken's relaxation keeps it from overshooting.
    """
    relaxation: Numbers = 1.0
    previous = None
    for _ in range(25):
        step = f(guess) - guess
        has_converged = dot(step, step) < precision**2
        if has_converged.all():
            break
        if previous is not None:
            change = step - previous
            size = np.maximum(dot(change, change), 1e-300)
            relaxation = relaxation * -dot(previous, change) / size
            relaxation = np.where(relaxation > 0, np.minimum(relaxation, 4.0), 1.0)
        guess, previous = guess + (relaxation * ~has_converged)[..., None] * step, step
    return guess, has_converged
