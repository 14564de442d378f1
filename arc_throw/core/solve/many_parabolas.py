"""Many plain flights at once, as arrays: no air, no bounces, and targets that stand still.

The rules, arcs, spins and fitter are those of a single throw, given a row for each flight.
"""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..curves.fitting import Timeline
from ..curves.flight_samples import ANGLE_STEP, EASE_SAMPLES, MOST_TURNS_PER_FRAME, top_frames
from ..errors import ThrowError
from ..maths import quaternions
from ..maths.roots import settle
from ..maths.vectors import Array, Indices, Mask, across, lengths, rows
from ..motion.parabola import Arc
from ..motion.situation import Release, Variation, World, orientation_of
from ..motion.spin import Aim, Spin
from ..settings.declarations import LAST_FRAME, MAX_FRAMES, Settings
from .arc_rules import Deadline, Reach, Rule, Timing, ceiling_of, choose_rule, stretches
from .contact_point import Contact
from .first_arc import SHORTEST_FLIGHT, whole_duration

_Part = TypeVar("_Part")


def is_plain(settings: Settings) -> bool:
    """Tell whether flights with these settings can be solved as arrays."""
    return (
        settings.ending in ("STOP", "STICK")
        and not settings.bounces
        and settings.terminal_speed is None
        and settings.apex is None
        and settings.spin != "FREE"
    )


def _take(part: _Part, index: Indices | int) -> _Part:
    """Return an arc or a spin with only some rows. Its `up` is common to all."""
    if isinstance(part, np.ndarray):
        return part[index] if isinstance(index, int) else rows(part, index)  # type: ignore[return-value]
    if not is_dataclass(part) or isinstance(part, type):
        return part
    names = [field.name for field in fields(part) if field.name != "up"]
    return replace(part, **{name: _take(getattr(part, name), index) for name in names})


@dataclass
class Salvo:
    """Solved flights, which are also the fitter's `Motions`."""

    world: World
    release: Release
    arc: Any  # an Arc with a row for each flight
    spin: Spin
    pivots: Array
    sets_rotation: bool

    def __post_init__(self) -> None:
        frame_time = self.world.frame_time
        self.release_frames: Array = np.asarray(self.release.frame)
        self.apex_frames: Array = (self.release_frames + self.arc.apex_time / frame_time).round(9)
        self.land_frames: Array = (self.release_frames + self.arc.duration / frame_time).round(9)
        self.turns: Array = np.broadcast_to(self.spin.turns, self.land_frames.shape)
        self.levers = lengths(self.pivots)
        scale = self.world.key_scale
        self.tops = top_frames(
            self.release_frames * scale, self.apex_frames * scale, self.land_frames * scale
        )

    def only(self, index: Indices) -> "Salvo":
        parts = _take(self.arc, index), _take(self.spin, index), self.pivots[index]
        return Salvo(self.world, self.release.only(index), *parts, self.sets_rotation)

    def position(self, index: int, frame: float) -> Array:
        time = (frame - self.release_frames[index]) * self.world.frame_time
        return np.asarray(_take(self.arc, index).position(time))

    def timeline(self, turning: bool) -> Timeline:
        scale = self.world.key_scale
        starts, ends = self.release_frames * scale, self.land_frames * scale
        owners, densities = np.arange(len(starts)), np.ones(len(starts))
        if turning:
            densities = np.maximum(2 * np.pi * np.abs(self.turns) / (ends - starts) / ANGLE_STEP, 1)
        if not turning or not isinstance(self.spin, Aim):
            return Timeline.of(owners, starts, ends, densities)
        eased = (starts + self.spin.ease_time / self.world.frame_time * scale).round(9)
        pairs = (starts, eased), (eased, ends), (np.maximum(densities, EASE_SAMPLES), densities)
        return Timeline.of(np.repeat(owners, 2), *(np.column_stack(pair).ravel() for pair in pairs))

    def _times(self, timeline: Timeline) -> Array:
        frames = timeline.frames / self.world.key_scale - self.release_frames[timeline.owners]
        return frames * self.world.frame_time

    def positions(self, timeline: Timeline) -> Array:
        return np.asarray(_take(self.arc, timeline.owners).position(self._times(timeline)))

    def rotations(self, timeline: Timeline) -> Array:
        return _take(self.spin, timeline.owners).at(self._times(timeline))

    def end_poses(self) -> Array:
        """Return, in a row for each flight, the top three rows of its first and last matrix."""
        turned = quaternions.to_matrix(self.spin.at(self.arc.duration))
        poses = np.stack([self.release.matrix[:, :3]] * 2, axis=1)
        poses[:, 1, :, :3] = turned @ self.release.matrix[:, :3, :3]
        poses[:, 1, :, 3] = (
            self.arc.position(self.arc.duration) - (turned @ self.pivots[..., None])[..., 0]
        )
        return poses.reshape(len(poses), 24)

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
            "end_frame": self.land_frames,
            "flight_time": arc.duration,
            "turns": self.turns,
        }


def solve_salvo(
    settings: Settings, world: World, release: Release, targets: Array, variation: Variation
) -> tuple[Salvo, Mask]:
    """Solve flights from rest onto target matrices, and tell which are good.

    The others are for the single solver, which either copes or says why not.
    """
    contact = Contact(settings, world, release, variation.turns)
    frames, up, points = np.asarray(release.frame), world.up, targets[:, :3, 3]
    orientations = quaternions.IDENTITY
    if settings.land_rotation == "TARGET":
        orientations = orientation_of(targets)
    gravity = world.gravity * settings.gravity_scale
    deadlines: list[Any] = [None] * len(frames)
    if settings.land_frame is not None:
        deadlines = np.maximum((settings.land_frame - frames) * world.frame_time, 1e-9).tolist()
    factors = np.asarray(variation.arc).tolist()
    rules = [
        choose_rule(settings, gravity, level, deadline, factor)
        for level, deadline, factor in zip(
            (contact.start @ up).tolist(), deadlines, factors, strict=True
        )
    ]
    is_good = np.ones(len(frames), dtype=bool)
    found: list[Any] = []

    def lever_after(lever: Array) -> Array:
        offsets = points - lever - contact.start
        reaches = map(Reach, lengths(across(offsets, up)).tolist(), (offsets @ up).tolist())
        durations, gravities, refusals = zip(*map(_timing, rules, reaches), strict=True)
        limited = np.clip(durations, 1e-6, 2 * MAX_FRAMES * world.frame_time)
        arc = Arc.through(contact.start, points - lever, up, np.array(gravities), limited)
        spin = contact.spins.choose(arc, points - release.origin, orientations)
        found[:] = arc, spin, np.array([refusal is None for refusal in refusals])
        return contact.lever(spin.at(limited))

    def settled(guess: Array) -> Array:
        nonlocal is_good
        lever, is_settled = settle(lever_after, guess, 1e-6)
        is_good &= is_settled & found[2]
        return lever

    lever = settled(contact.lever(quaternions.IDENTITY))
    if stretches(settings) and np.any(np.asarray(variation.arc) != 1):
        times = (found[0].duration * variation.arc).tolist()
        rules = [Deadline(gravity, time, None) for time in times]
        lever = settled(lever)
    if settings.whole_frames:
        arc = found[0]
        times = whole_duration(frames, arc.duration, world.frame_time)
        paced = zip(
            rules, (arc.gravity * (arc.duration / times) ** 2).tolist(), times.tolist(), strict=True
        )
        rules = [Deadline(pull, time, ceiling_of(rule)) for rule, pull, time in paced]
        settled(lever)

    salvo = Salvo(world, release, found[0], found[1], contact.pivot, contact.sets_rotation)
    spans = salvo.land_frames - frames
    is_good &= (
        (spans >= SHORTEST_FLIGHT) & (spans <= MAX_FRAMES) & (salvo.land_frames <= LAST_FRAME)
    )
    is_good &= np.abs(salvo.turns) <= MOST_TURNS_PER_FRAME * spans * world.key_scale
    return salvo, is_good


def _timing(rule: Rule, reach: Reach) -> Timing:
    try:
        return rule.timing(reach)
    except ThrowError as error:
        return Timing(1.0, 1.0, str(error))
