"""Many plain flights at once, as arrays: no air, no bounces, and targets that stand still.

The rules, arcs, spins and fitter are those of a single throw, given a row for each flight.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import TypeVar

import numpy as np

from ..curves.fitting import Timeline
from ..curves.flight_samples import ANGLE_STEP, EASE_SAMPLES, MOST_TURNS_PER_FRAME, top_frames
from ..errors import ThrowError
from ..maths import quaternions
from ..maths.roots import fixed_point
from ..maths.vectors import Array, Indices, Mask, across, lengths, rows
from ..motion.clock import SHORTEST_FLIGHT
from ..motion.parabola import Arc
from ..motion.situation import Release, Variation, World, orientation_of
from ..motion.spins.spin import AlongVelocity, Spin
from ..notes import Note
from ..settings.declarations import LAST_FRAME, MAX_FRAMES, Settings
from .arc_rules import Deadline, Rule, Timing, choose_rule, varies_solved_time
from .contact_point import ContactPoint
from .goals import Reach

_Part = TypeVar("_Part")

# Any other setting that is off its default leaves the flights to the single solver.
KNOWN_SETTINGS = {
    *("max_height", "height_from", "apex_time", "land_frame", "speed", "lob", "angle"),
    *("frame", "gravity_scale", "whole_frames", "mass", "preset", "ending", "contact"),
    *("spin", "turns", "spin_axis", "land_rotation", "tip_axis", "pivot"),
    *("bounciness", "friction", "rolling_resistance", "colliders"),  # unused without bounces
}


def is_plain(settings: Settings) -> bool:
    """Tell whether flights with these settings can be solved as arrays."""
    others = [f for f in fields(settings) if f.name not in KNOWN_SETTINGS]
    values = [(getattr(settings, f.name), f.default) for f in others]
    return (
        all(value is None if default is None else value == default for value, default in values)
        and settings.spin in ("NONE", "TUMBLE", "AIM")
        and settings.land_rotation != "EDGE_FIRST"
        and settings.ending_kind.stays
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
class Parabolas:
    """Solved flights, which are also the fitter's `Motions`."""

    world: World
    release: Release
    arc: Arc  # with a row for each flight
    spin: Spin
    pivots: Array
    sets_rotation: bool

    def __post_init__(self) -> None:
        self.clock = clock = self.world.clock.starting(self.release.frame)
        self.release_frames: Array = clock.start
        self.apex_frames: Array = clock.frames(self.arc.apex_time).round(9)
        self.land_frames: Array = clock.frames(self.arc.duration).round(9)
        self.turns: Array = np.broadcast_to(self.spin.turns, self.land_frames.shape)
        frames = np.array([self.release_frames, self.apex_frames, self.land_frames])
        self.tops = top_frames(*frames * clock.key_scale)

    def only(self, index: Indices) -> "Parabolas":
        parts = _take(self.arc, index), _take(self.spin, index), self.pivots[index]
        return Parabolas(self.world, self.release.only(index), *parts, self.sets_rotation)

    def position(self, index: int, frame: float) -> Array:
        time = self.clock.starting(self.release_frames[index]).seconds(frame)
        return _take(self.arc, index).position(time)

    def timeline(self, turning: bool) -> Timeline:
        scale = self.clock.key_scale
        starts, ends = self.release_frames * scale, self.land_frames * scale
        owners, densities = np.arange(len(starts)), np.ones(len(starts))
        if turning:
            densities = np.maximum(2 * np.pi * np.abs(self.turns) / (ends - starts) / ANGLE_STEP, 1)
        if not turning or not isinstance(self.spin, AlongVelocity):
            return Timeline.of(owners, starts, ends, densities)
        eased = (self.clock.frames(self.spin.ease_time) * scale).round(9)
        pairs = (starts, eased), (eased, ends), (np.maximum(densities, EASE_SAMPLES), densities)
        return Timeline.of(np.repeat(owners, 2), *(np.column_stack(pair).ravel() for pair in pairs))

    def _times(self, timeline: Timeline) -> Array:
        clock = self.clock.starting(self.release_frames[timeline.owners])
        return clock.seconds(timeline.frames / clock.key_scale)

    def positions(self, timeline: Timeline) -> Array:
        return _take(self.arc, timeline.owners).position(self._times(timeline))

    def rotations(self, timeline: Timeline) -> Array:
        return _take(self.spin, timeline.owners).at(self._times(timeline))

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
            "end_frame": self.land_frames,
            "flight_time": arc.duration,
            "turns": self.turns,
        }


def solve_parabolas(
    settings: Settings, world: World, release: Release, targets: Array, variation: Variation
) -> tuple[Parabolas, Mask]:
    """Solve flights from rest onto target matrices, and tell which are good.

    The others are for the single solver, which either copes or says why not.
    """
    contact = ContactPoint(settings, world, release, variation.turns)
    frames, up, points = np.asarray(release.frame), world.up, targets[:, :3, 3]
    is_matched = settings.land_rotation == "TARGET"
    orientations = orientation_of(targets) if is_matched else quaternions.IDENTITY
    clock, gravity = world.clock.starting(frames), world.gravity * settings.gravity_scale
    deadlines: list[float | None] = [None] * len(frames)
    if settings.land_frame is not None:
        deadlines = np.maximum(clock.seconds(settings.land_frame), 1e-9).tolist()
    each = zip((contact.start @ up).tolist(), deadlines, variation.arc.tolist(), strict=True)
    rules = [choose_rule(settings, gravity, *own) for own in each]
    lever, is_good = contact.lever(quaternions.IDENTITY), np.ones(len(frames), dtype=bool)

    def obeying(rules: Sequence[Rule]) -> tuple[Arc, Spin]:
        """Iterate, as the pivot's end depends on the landing pose, and that on the arc."""
        nonlocal lever, is_good
        tried: list[tuple[Arc, Spin, Sequence[Note | None]]] = []

        def lever_after(guess: Array) -> Array:
            offsets = points - guess - contact.start
            reaches = map(Reach, lengths(across(offsets, up)).tolist(), (offsets @ up).tolist())
            durations, gravities, refusals = zip(*map(_timing, rules, reaches), strict=True)
            limited = np.clip(durations, 1e-6, 2 * MAX_FRAMES * clock.frame_time)
            arc = Arc.through(contact.start, points - guess, up, np.array(gravities), limited)
            spin = contact.spins.choose(arc, points - release.origin, orientations)
            tried[:] = [(arc, spin, refusals)]
            return contact.lever(spin.at(limited))

        lever, has_converged = fixed_point(lever_after, lever, 1e-6)
        arc, spin, refusals = tried[0]
        is_good &= has_converged & [refusal is None for refusal in refusals]
        return arc, spin

    arc, spin = obeying(rules)
    if varies_solved_time(settings) and np.any(variation.arc != 1):
        rules = [Deadline(gravity, time) for time in (arc.duration * variation.arc).tolist()]
        arc, spin = obeying(rules)
    if settings.whole_frames:
        times = clock.whole_duration(arc.duration)
        gravities, ceilings = arc.gravity * (arc.duration / times) ** 2, (r.ceiling for r in rules)
        arc, spin = obeying(list(map(Deadline, gravities.tolist(), times.tolist(), ceilings)))

    solved = Parabolas(world, release, arc, spin, contact.pivot, contact.sets_rotation)
    spans = solved.land_frames - frames
    is_good &= (spans >= SHORTEST_FLIGHT) & (spans <= MAX_FRAMES)
    is_good &= np.abs(solved.turns) <= MOST_TURNS_PER_FRAME * spans * clock.key_scale
    return solved, is_good & (solved.land_frames <= LAST_FRAME)


def _timing(rule: Rule, reach: Reach) -> Timing:
    try:
        return rule.timing(reach)
    except ThrowError as error:
        return Timing(1.0, 1.0, error.note)
