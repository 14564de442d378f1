"""How a character turns: on top of its own animation, or keeping its angular momentum."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...maths import quaternions as quat
from ...maths.vectors import Array, Numbers, length, unit
from ...motion.characters.posed_inertia import PosedInertia
from ...motion.paths.forces import Path
from ...motion.sampled import spins_between
from ...motion.segments import SpunArc
from ...motion.situation import Release, World
from ...motion.spins.spin import Altered, NoSpin, SampledSpin, Spin, arriving_at
from ...motion.time_warp import TimeWarp, WarpedTime
from ...settings.declarations import Settings
from .chooser import SpinChooser

_STEP_ANGLE = 0.04  # radians, on average
_STEPS_PER_FRAME = 4


@dataclass(frozen=True)
class OnTopOfPose(Altered):
    """A spin, after the turn that the character's own animation gives it."""

    own: Callable[[Array], Array]

    def at(self, times: Array) -> Array:
        return quat.multiply(self.spin.at(times), self.own(times))


class BodySpins(SpinChooser):
    """Makes the spin that the settings ask for, for a character."""

    def __init__(
        self, settings: Settings, release: Release, world: World, factor: Numbers, warp: TimeWarp
    ) -> None:
        self._asked, self._warp = settings, warp
        self._clock = world.clock.starting(release.frame)
        # A free spin ends as the steady one does. Unless told, a character turns once.
        steady = {"FREE": "TUMBLE", "INHERIT": "NONE"}.get(settings.spin, settings.spin)
        turns = 1.0 if settings.turns is None and steady == "TUMBLE" else settings.turns
        super().__init__(replace(settings, spin=steady, turns=turns), release, world, factor)

    def choose(self, arc: Path, travel: Array, target_orientation: Array) -> Spin:
        time, duration = WarpedTime(self._warp, [SpunArc(arc, NoSpin())], 1), float(arc.duration)
        poses = self._release.character.until(self._clock.frames(time.played_joints[-1]))

        def frames_at(times: Array) -> Array:
            return np.asarray(self._clock.frames(time.played(times)[0]))

        spin, end = super().choose(arc, travel, target_orientation), np.asarray(duration)
        if self._asked.land_rotation != "ANY" or self._asked.keeps_grip:
            undone = quat.conjugate(poses.turn_at(frames_at(end)))
            spin = arriving_at(spin, duration, quat.multiply(spin.at(end), undone))
        posed = OnTopOfPose(spin, lambda times: poses.turn_at(frames_at(times)))
        if self._asked.spin not in ("FREE", "INHERIT"):
            return posed

        inherited = self._release.spin * duration * (self._asked.spin == "INHERIT")
        turns = float(spin.turns) or length(inherited) / math.tau
        span = float(frames_at(end) - self._clock.start)
        count = math.ceil(max(_STEPS_PER_FRAME * span, math.tau * abs(turns) / _STEP_ANGLE, 16))
        # In eights, so that the count seldom changes under a solver's small steps.
        times = np.linspace(0, duration, 8 * math.ceil(count / 8) + 1)
        inertia = PosedInertia(self._release.character.masses, poses, frames_at(times))
        if self._asked.spin == "INHERIT":
            sweep = inertia.sweep_from(inherited / (len(times) - 1))
        else:
            sweep = self._sweep_to(inertia, posed, times)
        rotations, twist = inertia.rotations(sweep), 0.0
        if spin.turns:
            axis = unit(spin.at(times[1])[1:])
            free, steady = (quat.rotate(q, axis) for q in (rotations, posed.at(times)))
            twist = float(quat.swing(free, steady)[1].max())
        return SampledSpin(times, rotations, turns, twist)

    def _sweep_to(self, inertia: PosedInertia, steady: Spin, times: Array) -> Array:
        rotations = steady.at(times)
        swept = spins_between(rotations, 1.0).sum(axis=0)
        angle = length(swept)

        def miss(rotation: Array) -> Array:
            return quat.miss(rotation, rotations[-1])

        axis = swept / angle if angle else self._release.axes[0]
        return self._search.sweep(inertia, miss, axis, angle, angle / math.tau)
