"""Blender's rigid bodies as the `Engine` of hull landings: start takes, steer them, end them."""

import math
from collections.abc import Callable, Generator, Sequence

import numpy as np

from ....core.collision.engine import Stage, Start
from ....core.collision.hull import Hull
from ....core.maths import quaternions
from ....core.maths.vectors import Array, Mask, dot, length, lengths, unit
from ....core.motion.situation import Release
from ....core.motion.takes import Take
from .convex_hull import convex_hull
from .scratch_world import COLLISION_COLLECTIONS, ScratchWorld

_STEPS_A_SECOND = 120
_SUBSTEPS = 6, 96
_HELD_STEPS = 2  # before the start
_CHECK_EVERY = 3  # steps
_STILL_FOR = 0.25  # seconds; a thing that rocks stands still for less
_STILL = 4e-4  # of its size
# On fine facets, the engine never quite stops rocking. In radians, and then in sizes.
_STILL_IF_ROUND = 1e-2, 1e-2, 1e-2, 2e-3
_UNSEEN = 5e-5  # in scene units
_SPIN_DECAY = 40.0  # a second, while it spins faster than the stage allows


class RigidBodyEngine:
    most_takes = COLLISION_COLLECTIONS

    def __init__(self, progress: Callable[[float], object] | None = None) -> None:
        self._progress = progress

    def report(self, fraction: float) -> None:
        if self._progress:
            self._progress(fraction)

    def hull_of(self, release: Release) -> Hull:
        return convex_hull(release)

    def run(self, stage: Stage, starts: Sequence[Start]) -> Generator[tuple[int, Take], None, None]:
        return _Run(stage, starts).takes()


class _Run:
    def __init__(self, stage: Stage, starts: Sequence[Start]) -> None:
        self._stage, self._starts, self._hull = stage, starts, stage.hull
        self._size = float(stage.hull.sizes[-1])
        self._origin = np.mean([start.position for start in starts], axis=0)
        self._motions = [collider.motion for collider in stage.colliders if collider.motion]
        # Something tiny, or under a strong gravity, falls over in a few steps of the usual length.
        toppling = math.sqrt(length(stage.gravity) / self._size)
        self._rate = min(max(_STEPS_A_SECOND, round(4 * toppling)), 999)
        self._world = ScratchWorld(
            stage, self._origin, self._rate, min(max(round(toppling / 8), 1), 100)
        )

    def takes(self) -> Generator[tuple[int, Take], None, None]:
        count = max(math.ceil(self._stage.seconds * self._rate), 2)
        window = math.ceil(_STILL_FOR * self._rate)
        earliest_rest = min(window + self._stage.restless_until * self._rate, max(count, window))
        region = (self._stage.region - self._origin) / self._size
        still = np.array(_STILL_IF_ROUND if self._hull.rolls else _STILL)
        is_running = np.ones(len(self._starts), dtype=bool)
        poses = np.empty((_HELD_STEPS + 1 + count, len(self._starts), 3, 4))
        with self._world as world:
            world.build(len(self._starts))
            for step in range(-_HELD_STEPS, count + 1):
                now = step + _HELD_STEPS
                if step <= 0:
                    world.place(self._held_poses(step / self._rate))
                for index in range(len(self._starts)) if step == 1 else ():
                    world.hold(index, False)
                if self._motions:
                    world.place_colliders(self._collider_poses(step / self._rate))
                poses[now] = world.step()
                if step < 0 or (step % _CHECK_EVERY and step < count):
                    continue
                recent = poses[max(now - window, 0) : now + 1]
                moved = (np.ptp(recent, axis=0) / still).max(axis=(1, 2))
                centres = poses[now, :, :, 3]
                for outcome, is_over in (
                    ("rests", (moved < 1) & (step >= earliest_rest)),
                    ("left", ((centres < region[0]) | (centres > region[1])).any(axis=1)),
                    ("moving", step == count),
                ):
                    for index in np.flatnonzero(is_over & is_running).tolist():
                        is_running[index] = False
                        world.hold(index, True)
                        yield index, self._take(index, poses[_HELD_STEPS : now + 1, index], outcome)
                if not is_running.any():
                    return
                self._steer(poses[now - 2 : now + 1], is_running, step)

    def _held_poses(self, time: float) -> Array:
        position, velocity, rotation, spin = map(np.array, zip(*self._starts, strict=True))
        turned = quaternions.multiply(quaternions.about(unit(spin), lengths(spin) * time), rotation)
        centres = (position + velocity * time - self._origin) / self._size
        return np.dstack([quaternions.to_matrix(turned) @ self._hull.box_axes.T, centres])

    def _collider_poses(self, time: float) -> Array:
        moves = np.array([motion(np.asarray(time))[:3] for motion in self._motions])
        moves[:, :, 3] = (moves @ [*self._origin, 1.0] - self._origin) / self._size
        return moves

    def _steer(self, poses: Array, is_running: Mask, step: int) -> None:
        """Set the air, substeps and damping for the next steps, given the last three poses."""
        stage, hull, rate = self._stage, self._hull, self._rate
        turns = poses[2, :, :, :3] @ poses[1, :, :, :3].transpose(0, 2, 1)
        axes, angles = quaternions.to_axis_angle(quaternions.from_matrix(turns))
        velocities, spins = np.diff(poses[..., 3], axis=0) * self._size * rate, angles * rate
        gravity, ahead = length(stage.gravity), _CHECK_EVERY / rate
        if stage.air:
            velocity = velocities[1, 0]
            later = stage.air.launch(np.zeros(3), velocity, ahead).velocity_at(ahead)
            self._world.accelerate((later - velocity) / ahead)

        speed = (lengths(velocities[1]) + spins * hull.gyration)[is_running].max() + gravity * ahead
        if self._motions:
            before, after = (self._collider_poses(step / rate + time) for time in (0, ahead))
            near = [*poses[2, is_running.argmax(), :, 3], 1.0]
            back = np.linalg.pinv(np.insert(before, 3, (0, 0, 0, 1), axis=1))
            speed += lengths(after @ back @ near - near[:3]).max() * self._size / ahead
        # A body sinks by its travel in one substep, and a thin one would pass through.
        travel = min(max(1e-3, 0.005 * self._size), 0.4 * float(hull.sizes[0]))
        self._world.set_substeps(int(np.clip(math.ceil(speed / rate / travel), *_SUBSTEPS)))

        decays = _SPIN_DECAY * (spins > stage.fastest_spin) * (step > 0)
        if hull.rolls and step:
            # The engine has no rolling resistance, so the spin is damped by as much in contact.
            touches = (
                lengths((velocities[1] - velocities[0]) * rate - stage.gravity) > 0.3 * gravity
            )
            own = (axes[:, None] @ poses[2, :, :, :3] @ hull.box_axes)[:, 0]
            inertias = np.trace(hull.spread) - dot(own @ hull.spread, own)
            # A third of the torque on a rolling cylinder goes into its spin alone.
            torque = 1.5 * stage.rolling_resistance * gravity * hull.sizes[1] / 2
            decays = np.maximum(decays, touches * torque / np.maximum(inertias * spins, 1e-12))
        for index in np.flatnonzero(is_running).tolist():
            self._world.set_spin_decay(index, float(decays[index]))

    def _take(self, index: int, poses: Array, outcome: str) -> Take:
        start, size = self._starts[index], self._size
        if outcome == "rests":
            moved = np.abs(poses - poses[-1]).max(axis=(1, 2)) > max(_STILL, _UNSEEN / size)
            poses = poses[: max(np.flatnonzero(moved).max(initial=0) + 2, 3)]
        turns = quaternions.from_matrix(poses[:, :, :3] @ self._hull.box_axes)
        turns = np.vstack([start.rotation, turns[1:]])
        turns[1:] *= np.cumprod(np.sign(dot(turns[1:], turns[:-1])))[:, None]
        positions = start.position + (poses[:, :, 3] - poses[0, :, 3]) * size
        return Take(1 / self._rate, positions, turns, outcome)
