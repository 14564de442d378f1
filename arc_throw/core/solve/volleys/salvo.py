"""Many solved flights as arrays, with a row for each."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from ...curves.fitting import Timeline
from ...curves.flight_samples import ANGLE_STEP, EASE_SAMPLES, top_frames
from ...maths import quaternions
from ...maths.vectors import Array, Indices, across, lengths
from ...motion.paths.air_arcs import AirArcs
from ...motion.paths.parabola import Arc
from ...motion.situation import Release, World
from ...motion.spins.quiver import Quivers
from ...motion.spins.spin import AlongVelocity, Spin
from .rules import taken


@dataclass
class Salvo:
    """Solved flights, which are also the fitter's `Motions`."""

    world: World
    release: Release
    arc: Arc | AirArcs
    spin: Spin
    pivots: Array
    sets_rotation: bool
    quivers: Quivers | None = None

    def __post_init__(self) -> None:
        self.clock = clock = self.world.clock.starting(self.release.frame)
        self.release_frames: Array = clock.start
        self.apex_frames: Array = clock.frames(self.arc.apex_time).round(9)
        self.land_frames: Array = clock.frames(self.arc.duration).round(9)
        self.end_frames = self.quivers.last_frames if self.quivers else self.land_frames
        self.turns: Array = np.broadcast_to(self.spin.turns, self.land_frames.shape)
        frames = np.array([self.release_frames, self.apex_frames, self.land_frames])
        self.tops = top_frames(*frames * clock.key_scale)

    def only(self, index: Indices) -> "Salvo":
        parts = taken(self.arc, index), taken(self.spin, index), self.pivots[index]
        quivers = taken(self.quivers, index)
        return Salvo(self.world, self.release.only(index), *parts, self.sets_rotation, quivers)

    def position(self, index: int, frame: float) -> Array:
        frames = np.array([frame * self.clock.key_scale])
        return cast(Array, self.positions(Timeline(frames, np.array([index])))[0])

    def timeline(self, turning: bool) -> Timeline:
        scale, starts, ends = self.clock.key_scale, self.release_frames, self.land_frames
        corners, densities = [starts, ends], [np.ones(len(starts))]
        if turning:
            rates = 2 * np.pi * np.abs(self.turns) / (ends - starts) / scale
            densities = [np.maximum(rates / ANGLE_STEP, 1)]
        if turning and isinstance(self.spin, AlongVelocity):
            corners.insert(1, self.clock.frames(self.spin.ease_time).round(9))
            densities.insert(0, np.maximum(densities[0], EASE_SAMPLES))
        if self.quivers:
            corners += self.quivers.extreme_frames()
            densities += [np.full(len(starts), EASE_SAMPLES)] * len(self.quivers.extremes)
        owners = np.repeat(np.arange(len(starts)), len(densities))
        froms, tos, per_frame = (
            np.column_stack(columns).ravel() for columns in (corners[:-1], corners[1:], densities)
        )
        return Timeline.of(owners, froms * scale, tos * scale, per_frame)

    def _times(self, timeline: Timeline) -> Array:
        clock = self.clock.starting(self.release_frames[timeline.owners])
        times: Array = clock.seconds(timeline.frames / clock.key_scale)
        return np.minimum(times, self.arc.duration[timeline.owners]) if self.quivers else times

    def positions(self, timeline: Timeline) -> Array:
        points = taken(self.arc, timeline.owners).position(self._times(timeline))
        if quivers := taken(self.quivers, timeline.owners):
            swings = quivers.at(timeline.frames / self.clock.key_scale)
            return quivers.hinge + quaternions.rotate(swings, points - quivers.hinge)
        return points

    def rotations(self, timeline: Timeline) -> Array:
        turns = taken(self.spin, timeline.owners).at(self._times(timeline))
        if quivers := taken(self.quivers, timeline.owners):
            return quaternions.multiply(quivers.at(timeline.frames / self.clock.key_scale), turns)
        return turns

    def end_poses(self) -> Array:
        """Return, in a row for each flight, the top three rows of its first and last matrix."""
        turned = quaternions.to_matrix(self.spin.at(self.arc.duration))
        last = self.release.moved(self.pivots, self.arc.position(self.arc.duration), turned)
        return np.hstack([self.release.matrix[:, :3], last[:, :3]]).reshape(-1, 24)

    def figures(self) -> dict[str, Array]:
        """Return the figures of each flight's `Throw`, by the names of its fields."""
        arc, up = self.arc, self.world.up
        return {
            "velocity": arc.velocity,
            "impact_velocity": arc.velocity_at(arc.duration),
            "velocity_before": np.zeros_like(arc.velocity),
            "impulse": self.release.mass * arc.velocity,
            "speed": lengths(arc.velocity),
            "angle": np.arctan2(arc.velocity @ up, lengths(across(arc.velocity, up))),
            "gravity": arc.gravity,
            "apex": arc.position(arc.apex_time),
            "release_frame": self.release_frames,
            "apex_frame": self.apex_frames,
            "land_frame": self.land_frames,
            "end_frame": self.end_frames,
            "flight_time": arc.duration,
            "turns": self.turns,
        }
