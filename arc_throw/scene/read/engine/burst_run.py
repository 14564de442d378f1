"""One simulation of all the pieces of a burst, in which they also hit each other."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ....core.collision.engine import Stage, Start
from ....core.collision.hull import Hull
from ....core.maths.vectors import Array, Mask, length, lengths
from ....core.motion.takes import Take
from .run import CHECK_EVERY, HELD_STEPS, STILL_FOR, Run

_FLYING, _WAITING = 0, 1  # collision collections; what has yet to leave would jam the rest
_TRAVEL = 0.03  # in one substep, as a share of a typical piece
_SUBSTEPS = 2, 48
_THIN = 0.4  # a piece that is thinner than this share of a typical one needs more of them
_STILL = 1.5e-3  # of a typical piece; a heap never quite stops
_CALM = 0.2  # of the speed of a fall through its own size; a slower piece is damped to rest
_CALM_FOR = 1.2  # seconds after which it is held still, as some would tremble for ever
_CALM_DECAY = 6.0  # a second
_ROLLING_DECAY = 20.0  # a second, times the rolling resistance
_FALL_TIME = 1.0  # seconds that a piece goes on falling once nothing is left below it
_HEAVIEST = 20.0  # times a typical piece; the engine cannot stack masses that differ much more


class BurstRun(Run):
    def __init__(
        self, stage: Stage, hulls: Sequence[Hull], starts: Sequence[Start], delays: Array
    ) -> None:
        super().__init__(stage, hulls, starts)
        self._firsts = np.rint(delays * self._rate).astype(np.intp)  # the step of each release
        self._radii = np.array([hull.radius for hull in hulls]) / self._size
        self._thicknesses = np.array([hull.sizes[0] for hull in hulls]) / self._size
        self._rolls = np.array([hull.rolls for hull in hulls])
        self._decays, self._calm_for = np.zeros((2, len(hulls)))
        self._launch_speed = max(length(start.velocity) for start in starts) / self._size
        points = [collider.triangles.reshape(-1, 3) for collider in stage.colliders]
        points.append(np.array([start.position for start in starts]))
        self._deepest = float((np.concatenate(points) @ stage.gravity).max())

    def all_takes(self, report: Callable[[float], None]) -> list[Take]:
        stage, rate, firsts = self._stage, self._rate, self._firsts
        count, window = math.ceil(stage.seconds * rate), math.ceil(STILL_FOR * rate)
        lasts, is_flying = np.full(len(firsts), count), np.zeros(len(firsts), dtype=bool)
        outcomes = np.full(len(firsts), "moving", dtype=object)
        poses = np.empty((HELD_STEPS + 1 + count, len(firsts), 3, 4), dtype=np.float32)
        with self._world as world:
            world.build(self._hulls, [_WAITING] * len(firsts))
            volumes = np.array([hull.sizes.prod() for hull in self._hulls])
            world.weigh(np.clip(volumes / np.median(volumes), 1 / _HEAVIEST, _HEAVIEST))
            for step in range(-HELD_STEPS, count + 1):
                now, waits = step + HELD_STEPS, firsts - step
                if len(leaving := np.flatnonzero((waits >= 0) & (waits <= HELD_STEPS))):
                    world.place(self._held_poses(-waits / rate)[leaving], leaving.tolist())
                for index in np.flatnonzero(waits == -1).tolist():
                    world.hold(index, False, _FLYING)
                    is_flying[index] = True
                if self._motions:
                    world.place_colliders(self._collider_poses(step / rate))
                poses[now] = world.step()
                if step < 0 or step % CHECK_EVERY:
                    continue
                for index in np.flatnonzero(is_flying & self._is_lost(poses[now])).tolist():
                    is_flying[index], outcomes[index], lasts[index] = False, "left", step
                    world.hold(index, True, _WAITING)
                for index in np.flatnonzero(is_flying & (self._calm_for > _CALM_FOR)).tolist():
                    is_flying[index], outcomes[index], lasts[index] = False, "rests", step
                    world.place(poses[now, [index]].astype(float), [index])
                    world.hold(index, True)
                moved = np.ptp(poses[max(now - window, 0) : now + 1], axis=0).max(axis=(1, 2))
                rests = is_flying & (moved < _STILL) & (waits < -window)
                report(float(np.mean(rests | (outcomes != "moving"))))
                if (rests == is_flying).all() and waits.max() < 0:
                    break
                self._steer(poses[now - 1 : now + 1], is_flying, waits >= -1)
        outcomes[rests], lasts = "rests", np.minimum(lasts, step)
        return [
            self._take(index, poses[HELD_STEPS + first : HELD_STEPS + last + 1, index], outcome)
            for index, (first, last, outcome) in enumerate(
                zip(firsts, lasts, outcomes, strict=True)
            )
        ]

    def _is_lost(self, poses: Array) -> Mask:
        gravity, centres = self._stage.gravity, poses[:, :, 3] * self._size + self._origin
        return np.asarray(
            centres @ gravity > self._deepest + (length(gravity) * _FALL_TIME) ** 2 / 2
        )

    def _steer(self, poses: Array, is_flying: Mask, is_fresh: Mask) -> None:
        """Set the substeps and the damping for the next steps, given the last two poses."""
        rate, gravity = self._rate, length(self._stage.gravity) / self._size
        moves = (poses[1] - poses[0]) * rate
        spins = np.sqrt((moves[:, :, :3] ** 2).sum(axis=(1, 2)) / 2)
        speeds = (lengths(moves[:, :, 3]) + spins * self._radii / 2) * is_flying
        travels = np.minimum(_TRAVEL, 0.3 * self._thicknesses)
        needed = max((speeds / travels).max(), self._launch_speed * is_fresh.any() / travels.min())
        fewest = min(_THIN / self._thicknesses[is_flying | is_fresh].min(initial=1.0), 12)
        self._world.set_substeps(int(np.clip(math.ceil(max(needed / rate, fewest)), *_SUBSTEPS)))
        is_level = np.abs(moves[:, :, 3] @ self._stage.gravity) < 0.05 * gravity * self._size
        is_calm = speeds < _CALM * np.sqrt(gravity * self._radii)
        self._calm_for = (self._calm_for + CHECK_EVERY / rate) * (is_calm & ~is_fresh)
        decays = np.max(
            [
                is_calm * _CALM_DECAY,
                (self._rolls & is_level) * _ROLLING_DECAY * self._stage.rolling_resistance,
                (spins > self._stage.fastest_spin) * _CALM_DECAY,
            ],
            axis=0,
        )
        decays *= is_flying & ~is_fresh
        for index in np.flatnonzero(decays != self._decays).tolist():
            self._world.set_spin_decay(index, float(decays[index]))
        self._decays = decays
