"""Several takes of one hull's landing at once: start them, steer them, end them."""

import math
from collections.abc import Generator

import numpy as np

from ....core.maths import quaternions
from ....core.maths.vectors import Array, Mask, dot, length, lengths
from ....core.motion.takes import Take
from .run import CHECK_EVERY, HELD_STEPS, STILL, STILL_FOR, Run

_SUBSTEPS = 6, 96
# On fine facets, the engine never quite stops rocking. In radians, and then in sizes.
_STILL_IF_ROUND = 1e-2, 1e-2, 1e-2, 2e-3
_SPIN_DECAY = 40.0  # a second, while it spins faster than the stage allows


class TakesRun(Run):
    def takes(self) -> Generator[tuple[int, Take], None, None]:
        count = max(math.ceil(self._stage.seconds * self._rate), 2)
        window = math.ceil(STILL_FOR * self._rate)
        earliest_rest = min(window + self._stage.restless_until * self._rate, max(count, window))
        region = (self._stage.region - self._origin) / self._size
        still = np.array(_STILL_IF_ROUND if self._stage.hull.rolls else STILL)
        is_running = np.ones(len(self._starts), dtype=bool)
        poses = np.empty((HELD_STEPS + 1 + count, len(self._starts), 3, 4))
        with self._world as world:
            world.build(self._hulls, range(len(self._starts)))
            for step in range(-HELD_STEPS, count + 1):
                now = step + HELD_STEPS
                if step <= 0:
                    world.place(self._held_poses(step / self._rate), range(len(self._starts)))
                for index in range(len(self._starts)) if step == 1 else ():
                    world.hold(index, False)
                if self._motions:
                    world.place_colliders(self._collider_poses(step / self._rate))
                poses[now] = world.step()
                if step < 0 or (step % CHECK_EVERY and step < count):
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
                        yield index, self._take(index, poses[HELD_STEPS : now + 1, index], outcome)
                if not is_running.any():
                    return
                self._steer(poses[now - 2 : now + 1], is_running, step)

    def _steer(self, poses: Array, is_running: Mask, step: int) -> None:
        """Set the air, substeps and damping for the next steps, given the last three poses."""
        stage, hull, rate = self._stage, self._stage.hull, self._rate
        turns = poses[2, :, :, :3] @ poses[1, :, :, :3].transpose(0, 2, 1)
        axes, angles = quaternions.to_axis_angle(quaternions.from_matrix(turns))
        velocities, spins = np.diff(poses[..., 3], axis=0) * self._size * rate, angles * rate
        gravity, ahead = length(stage.gravity), CHECK_EVERY / rate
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
