"""Torque-free rotation of a body whose pose changes.

With L fixed in the world, the body turns at I⁻¹(L − h), where I is the inertia of the pose and h is
the momentum of the limbs' own movement. So a tuck speeds it up.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...maths.vectors import Array, Numbers
from .character import Poses
from .masses import Masses

# Plain numbers, as NumPy is slow on so few. For many sweeps at once, each is an array.
_Quaternion = tuple[Numbers, Numbers, Numbers, Numbers]


class PosedInertia:
    """The inertia along a flight, at even steps of true time.

    A `sweep` stands for an angular momentum: it is about the angle that this would turn it by.
    """

    def __init__(self, masses: Masses, poses: Poses, frames: Array) -> None:
        links = poses.links_at(frames)
        products = masses.products(links[:-1], links[1:])
        spreads = (products + products.swapaxes(1, 2)) / 2
        # A little is added, as a single bone has next to no moment about its length.
        sizes = np.trace(spreads, axis1=1, axis2=2)[:, None, None] * (1 + 1e-4) + 1e-12
        self._inverses = np.linalg.inv(sizes * np.eye(3) - spreads)
        self._limbs = (products - products.swapaxes(1, 2))[:, [1, 2, 0], [2, 0, 1]]
        self._total = self._inverses.sum(axis=0)
        self._reaction = np.einsum("nij,nj->i", self._inverses, self._limbs)
        self._steps = np.hstack([self._inverses.reshape(-1, 9), self._limbs]).tolist()

    def sweep_from(self, first_step: Array) -> Array:
        """Return the sweep with which it turns by a rotation vector in the first step."""
        momentum = np.linalg.solve(self._inverses[0], first_step) + self._limbs[0]
        return np.asarray(self._total @ momentum - self._reaction)

    def rotations(self, sweep: Array) -> Array:
        return np.array(list(self._integrated(sweep)))

    def final_rotation(self, sweep: Array) -> Array:
        *_, last = self._integrated(sweep)
        return np.stack(last, axis=-1)

    rough_final_rotations = final_rotation

    def _integrated(self, sweep: Array) -> Iterator[_Quaternion]:
        """Yield the rotation at each step by the midpoint rule, for one sweep or for rows."""
        momentum = np.linalg.solve(self._total, (sweep + self._reaction).T)
        parts = momentum.tolist() if sweep.ndim == 1 else list(momentum)
        now: _Quaternion = 1.0, 0.0, 0.0, 0.0
        yield now
        for step in self._steps:
            middle = _turned(now, _turn_in(step, now, parts), 0.5)
            now = _turned(now, _turn_in(step, middle, parts), 1.0)
            yield now


def _turn_in(step: list[float], rotation: _Quaternion, momentum: list[Numbers]) -> list[Numbers]:
    """Return the rotation vector of a step, in the body's axes."""
    (w, x, y, z), (lx, ly, lz) = rotation, momentum
    xx, xy, xz, yx, yy, yz, zx, zy, zz, hx, hy, hz = step
    tx, ty, tz = 2 * (ly * z - lz * y), 2 * (lz * x - lx * z), 2 * (lx * y - ly * x)
    a = lx + w * tx + ty * z - tz * y - hx
    b = ly + w * ty + tz * x - tx * z - hy
    c = lz + w * tz + tx * y - ty * x - hz
    return [xx * a + xy * b + xz * c, yx * a + yy * b + yz * c, zx * a + zy * b + zz * c]


def _turned(rotation: _Quaternion, turn: Sequence[Numbers], share: float) -> _Quaternion:
    (w, x, y, z), (p, q, r) = rotation, [part * share / 2 for part in turn]
    s = 1 - (p * p + q * q + r * r) / 3
    w, x, y, z = (
        w * s - x * p - y * q - z * r,
        x * s + w * p + y * r - z * q,
        y * s + w * q + z * p - x * r,
        z * s + w * r + x * q - y * p,
    )
    size = (w * w + x * x + y * y + z * z) ** 0.5
    return w / size, x / size, y / size, z / size
