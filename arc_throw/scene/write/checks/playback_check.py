"""Play a written flight back, so that a throw never succeeds while the object does otherwise."""

import math
from collections.abc import Callable, Sequence, Set

import numpy as np
from bpy.types import Constraint, FCurve, NlaStrip

from ....core.curves.fitting import KEY_GAP
from ....core.curves.flight_keys import ANGLE_PROMISE, POSITION_PROMISE, FlightKeys
from ....core.errors import ThrowError
from ....core.maths.vectors import Array, Mask, dot, lengths, unit
from ....core.motion.flight import Flight
from ....core.notes import Note, figure, listed
from ...data.animation import drivers_of, nla_strips
from ...data.channels import Channel
from ...data.dependencies import acts_on, ancestors, closure, is_rigged, live_constraints
from ...data.refusals import refusal
from ...data.subjects import Subject
from ...read.sampling import Sampler, Track

_MOST_SAMPLES, _FEW_SAMPLES = 400, 12
_EPSILON = float(np.finfo(np.float32).eps)


def verify(
    subject: Subject,
    sampler: Sampler,
    flight: Flight,
    keys: FlightKeys,
    added: Set[Channel],
    sticks: bool,
) -> tuple[Track, list[Note]]:
    """Refuse if playback leaves the flight. Otherwise return the playback, and any warnings.

    `added` are the channels that throws have keyed. If it `sticks`, the target moves it from
    the arrival on.
    """
    ours = {channel.constraint for channel in added}
    # Only a rig can take it off the flight for a moment; any other fault lasts.
    most = _MOST_SAMPLES if is_rigged(subject, ours) else _FEW_SAMPLES
    frames = frames_to_check(flight, flight.land_frame if sticks else flight.end_frame, most)
    track = sampler.track(subject)
    played = np.array([track(frame) for frame in frames.tolist()])

    def misses(matrices: Array) -> Mask:
        errors = float(keys.position_errors[0]), float(keys.angle_errors[0])
        return off_flight(flight, frames, matrices, bool(keys.rotation), *errors)

    if (bad := misses(played)).any():
        index = int(bad.argmax())

        def is_cured() -> bool:
            again = played.copy()
            again[index] = sampler.track(subject)(frames[index])
            return not misses(again)[index]

        raise _blame(subject, flight, float(frames[index]), ours, is_cured)
    sizes, first = (
        lengths(m[..., :3, :3].swapaxes(-1, -2)) for m in (played, flight.release.matrix)
    )
    if flight.poses or not flight.sets_rotation or np.allclose(sizes, first, rtol=0.01, atol=0):
        return track, []
    text = "Its scale changes in flight, but its centre, tip and radius are those at the release."
    return track, [Note("scale_changes", text)]


def frames_to_check(flight: Flight, end: float, most: int) -> Array:
    start = flight.release_frame
    # A key just before the release blurs its first instant, and a catch takes over its last.
    margin = min(2 * KEY_GAP / flight.world.key_scale, (end - start) / 4)
    count = min(math.ceil(2 * (end - start)) + 2, most)
    return np.linspace(start + margin, end - max(margin / 8, 4 * _EPSILON * abs(end)), count)


def off_flight(
    flight: Flight,
    frames: Array,
    played: Array,
    turns: bool,
    position_error: float = 0.0,
    angle_error: float = 0.0,
) -> Mask:
    """Tell on which frames the played matrices are off the flight, beyond the fit's errors."""
    wanted = flight.matrices(frames)
    points = wanted[:, :3, 3]
    # Far from the origin or from frame 0, single precision is the limit.
    speed = float((lengths(np.diff(points, axis=0)) / np.diff(frames)).max())
    rounding = 8 * _EPSILON * (np.abs(points).max() + speed * np.abs(frames).max())
    allowance = max(POSITION_PROMISE, 1.5 * position_error) + rounding
    is_on = lengths(played[:, :3, 3] - points) <= allowance
    if turns:
        axes, played_axes = (m[:, :3, :3].transpose(0, 2, 1) for m in (wanted, played))
        sizes = lengths(played_axes) / lengths(axes)
        axes, played_axes = unit(axes), unit(played_axes)
        # A keyed scale may shrink an axis to nothing or reverse it, and neither is a turn.
        if not np.allclose(sizes, 1, atol=0.01):
            played_axes *= np.copysign(1.0, dot(axes, played_axes))[..., None]
            played_axes = np.where(sizes[..., None] < 1e-3, axes, played_axes)
        rounding = 8 * _EPSILON * flight.turn_rates().max() * (abs(frames[-1]) + len(frames))
        allowance = max(ANGLE_PROMISE, 1.5 * angle_error) + rounding
        is_on &= lengths(played_axes - axes).max(axis=1) <= allowance
    return np.asarray(~is_on)


def check_target(
    thrown: Subject, target: Subject, sampler: Sampler, frame: float, solved_for: Array
) -> None:
    """Refuse if throwing something has moved a target that depends on it."""
    if lengths((sampler.track(target)(frame) - solved_for)[:3, 3]) > POSITION_PROMISE:
        raise refusal("target_moves_away", target=target.name, name=thrown.name)


def _blame(
    subject: Subject, flight: Flight, frame: float, ours: Set[str], is_cured: Callable[[], bool]
) -> ThrowError:
    """Return a refusal that names what takes it off its flight, by muting each suspect in turn."""

    def cures(suspect: Constraint | FCurve | NlaStrip) -> bool:
        was_muted, suspect.mute = suspect.mute, True
        try:
            return is_cured()
        finally:
            suspect.mute = was_muted

    key_frame = frame * flight.world.key_scale
    where = f'"{subject.name}" off its flight on frame {figure(round(frame, 1))}'
    acting = [
        constraint
        for constraint in live_constraints(subject)
        if constraint.name not in ours and acts_on(subject, constraint, key_frame)
    ]
    if culprits := list(filter(cures, acting)):
        return _blame_constraints(culprits, where)
    for driver in filter(cures, drivers_of(subject)):
        path = driver.data_path.removeprefix(subject.prefix)
        return refusal("driver_pulls", path=path, where=where)
    for strip in filter(cures, nla_strips(subject)):
        return refusal("strip_pulls", strip=strip.name, where=where)
    if Channel(subject, "rotation_mode").fcurve():
        return refusal("rotation_mode_keyed", where=where)
    for parent in ancestors(subject):
        if subject in closure(parent):
            return refusal("parent_follows", parent=parent.name, where=where)
    # Muting cures nothing if the release pose itself came from them.
    return _blame_constraints(acting, where) if acting else refusal("off_flight", where=where)


def _blame_constraints(constraints: Sequence[Constraint], where: str) -> ThrowError:
    names = listed([f'"{constraint.name}"' for constraint in constraints], "or")
    return refusal("constraint_pulls", names=names, where=where)
