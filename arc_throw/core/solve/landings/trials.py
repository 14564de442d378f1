"""The throws that the search for a mark tries, round by round, each a little different."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...collision.engine import Start
from ...collision.hull import Hull
from ...errors import ThrowError
from ...maths import quaternions
from ...maths.vectors import Array, across, cross, length, unit
from ...motion.segments import SpunArc, end_rotation, end_state
from ...motion.spins.spin import Tumble
from .ground import Ground
from .hull_landing import GAP
from .rest_pose import RestPose

_FREE_ROUNDS = 2
_KEPT = 0.6  # of its spin and sideways speed at the first impact, in each round after those
_SOFTEST = 0.4  # once less than this share is kept, that impact takes of the fall as well

ArcTo = Callable[[Array, Array | None], SpunArc]  # to a position, and a rotation if one is given


class Trial(NamedTuple):
    share: float  # of the way to the mark that it flies
    arc: SpunArc
    start: Start


class Trials:
    """Each round aims by how far the last one went on, and favours arrivals that ended right."""

    def __init__(
        self,
        arc_to: ArcTo,
        ground: Ground,
        hull: Hull,
        pose: RestPose,
        line: Array,
        random: np.random.Generator,
    ) -> None:
        """`line` is the level way from the release to the mark."""
        self._arc_to, self._ground, self._hull, self._pose = arc_to, ground, hull, pose
        self._line, self._random = line, random
        self._round, self._kept = 0, 1.0
        self._share: float | None = None
        self._drift: Array = np.zeros(3)  # down a slope
        self.promising: list[Array] = []  # rotations at the first contact that ended right

    @property
    def rebound(self) -> float:
        """The share of its fall that the first impact is simulated with."""
        return min(self._kept / _SOFTEST, 1.0)

    def next_round(self, count: int) -> list[Trial]:
        shares = np.linspace(0.3, 0.95, count)
        if self._share is not None:
            shares = self._share * (1 + 0.04 * self._random.normal(size=count))
        arcs = ((share, self._arc_for(share)) for share in shares.tolist())
        return [Trial(share, arc, self._start_of(arc)) for share, arc in arcs if arc]

    def _arc_for(self, share: float) -> SpunArc | None:
        ground, hull = self._ground, self._hull
        spot = ground.mark - (1 - share) * self._line - self._drift
        with suppress(ThrowError):
            natural = self._arc_to(ground.raised(spot, hull.gyration), None)
            for _ in range(5):
                rotation = self._rotation_for(natural)
                height = hull.heights(rotation, ground.normal) + GAP
                arc = self._arc_to(ground.raised(spot, height), rotation)
                if not ground.is_touched_early(hull, arc):
                    return arc
        return None

    def _rotation_for(self, natural: SpunArc) -> Array:
        random, spin = self._random, natural.spin
        rotation, spread = end_rotation(natural), 0.1
        if self.promising and random.random() < 0.5:
            rotation, spread = self.promising[random.integers(len(self.promising))], 0.03
        elif self._hull.is_cube:
            spread = 0.5  # any face will do for the one that is wanted, so let it roll
        elif self._pose.top is not None:
            side = unit(cross(self._ground.normal, self._line))
            rotation = self._pose.nearest(rotation, spin.axis if isinstance(spin, Tumble) else side)
            spread = 0.3 * random.random() * 0.8**self._round
        tilt = spread * random.normal(size=3)
        return quaternions.multiply(quaternions.from_vector(tilt), rotation)

    def _start_of(self, arc: SpunArc) -> Start:
        position, velocity, spin = map(np.array, end_state(arc))
        sideways = across(velocity, self._ground.normal)
        velocity = self._kept * sideways + self.rebound * (velocity - sideways)
        return Start(position, velocity, end_rotation(arc), self._kept * spin)

    def learn(self, shares: Array, ways: Array) -> None:
        """Adjust the aim after a failed round, from each trial's share and how far it went on."""
        self._round += 1
        change = _KEPT if self._round >= _FREE_ROUNDS else 1.0
        self._kept *= change
        distance, heading = max(length(self._line), 1e-9), unit(self._line)
        onward = np.maximum(ways @ heading / distance, 0.0) * change**1.5
        # The way that it goes on grows a little faster than its speed, which is as the share.
        tried = np.linspace(0.05, 1, 96)[:, None]
        misses = np.abs(tried + onward * (tried / shares) ** 1.5 - 1)
        self._share = float(np.median(tried[misses.argmin(axis=0), 0]))
        if not self._ground.is_level:
            self._drift = np.median(across(ways, heading), axis=0)
