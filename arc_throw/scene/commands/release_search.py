"""Find the frame on which the hand moves the most like the launch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from numbers import Real
from typing import NamedTuple

import numpy as np
from bpy.types import Scene

from ...core.errors import ThrowError
from ...core.maths.rates import rate_before
from ...core.maths.vectors import Array, cross, length
from ...core.motion.situation import World
from ...core.notes import Note
from ..data.refusals import refusal
from ..data.subjects import NOWHERE, Subject
from ..data.world import read_world
from ..read.hands import holder_of
from ..read.release import read_release
from ..read.sampling import Sampler, Track
from ..store.history import Entry, read_history
from ..write.restore import stand_in
from .edit import first_from
from .planner import Planner
from .request import Request

_WIDEST, _WIDEST_HOLD = 250, 1000  # frames on either side
_FINEST_STEP = 0.05
_MOST_REFINED = 6
_STILL = 1e-3
_POOR = 0.5  # a mismatch, as a share of the launch speed


class BestRelease(NamedTuple):
    frame: float  # an int, unless frames between were tried
    warning: Note | None  # if even this one is a poor match


class _Match(NamedTuple):
    launch: Array
    hand: Array
    centre: Array  # in the object's own space, with a 1 appended

    @property
    def mismatch(self) -> float:
        return length(self.launch - self.hand)


def best_release(
    subject: Subject, scene: Scene, request: Request, within: int | None, step: float
) -> BestRelease:
    """Return the best frame `within` so many of the request's or, with None, in all the hold."""
    _check_search(within, step)
    if request.place is NOWHERE:
        raise refusal("no_launch_to_match")
    history, world = read_history(subject, scene), read_world(scene)
    index = first_from(history, request.frame)
    while index < len(history) and history[index].record.is_hold:
        index += 1
    with stand_in(subject, history[index:], None) as (mover, _), Sampler(scene) as sampler:
        frames = _whole_frames(history, index, request, world, within)
        if within is None:
            frames = _nearest_hold(
                frames, request.frame, lambda f: holder_of(mover, f * world.key_scale)
            )
        # The arc is wanted as it is before any easing.
        request = replace(request, settings=replace(request.settings, ease=0.0))
        planner, track = Planner(subject, request, sampler), sampler.track(mover, frames[-1])
        matches: dict[float, _Match] = {}
        errors = []

        def try_frame(frame: float) -> None:
            holder = holder_of(mover, frame * world.key_scale)
            try:
                release = read_release(subject, track, scene, world, frame, holder)
                flight = planner.flight(release, clearance=False, quick=True)
            except ThrowError as error:
                errors.append(error)
                return
            centre = np.append(np.linalg.solve(release.matrix[:3, :3], flight.centre), 1.0)
            matches[frame] = _Match(flight.arc.velocity, release.velocity_at(flight.centre), centre)

        for frame in _frames_in_motion(frames, track):
            try_frame(frame)
        for between in _subframes_to_try(matches, frames, step, track, world):
            try_frame(between)
    moving = {frame: match for frame, match in matches.items() if length(match.hand) > _STILL}
    if not moving:
        raise errors[-1] if errors else _not_moving(subject, frames, within)
    best = min(moving, key=lambda frame: moving[frame].mismatch)
    return BestRelease(
        best if step == 1 else float(best), _poor_note(best, moving[best], world, within)
    )


def _check_search(within: object, step: object) -> None:
    if within is not None and (type(within) is not int or not 1 <= within <= _WIDEST):
        raise ThrowError(
            f"within must be a whole number of frames from 1 to {_WIDEST}, or None for all the "
            f"time that it is held, not {within!r}."
        )
    if isinstance(step, bool) or not (isinstance(step, Real) and _FINEST_STEP <= float(step) <= 1):
        raise ThrowError(f"step must be from {_FINEST_STEP} to 1 frame, not {step!r}.")


def _whole_frames(
    history: Sequence[Entry], index: int, request: Request, world: World, within: int | None
) -> Sequence[int]:
    """Return the frames to try. `index` is that of the first throw from the request's frame on."""
    frame, reach = request.frame, within or _WIDEST_HOLD
    first, last = math.ceil(frame - reach), math.floor(frame + reach)
    if within is None:
        start, end = world.frame_range
        # The next stored throw is the one that ends this hold, whose frame is in question.
        ends = [entry.record.frame for entry in history[index + 1 :]]
        ends += [] if request.settings.land_frame is None else [request.settings.land_frame]
        last = min(last, max(end, math.ceil(frame)), *(math.ceil(each) - 1 for each in ends))
        first = min(max(first, min(start, math.floor(frame))), last)
    if thrown := [entry.record for entry in history[:index] if not entry.record.is_hold]:
        # It must have been caught before it can be let go again.
        first = max(first, min(math.ceil(thrown[-1].result["end_frame"]), last))
    return range(first, last + 1)


def _nearest_hold(
    frames: Sequence[int], near: float, holder: Callable[[int], Subject | None]
) -> Sequence[int]:
    """Return the frames of one unbroken hold, or all of them if nothing ever holds it."""
    holds = [list(run) for held_by, run in groupby(frames, holder) if held_by]
    return min(holds, key=lambda run: max(run[0] - near, near - run[-1]), default=frames)


def _frames_in_motion(frames: Sequence[int], track: Track) -> list[int]:
    """Return the frames around which it moves, as solving for the others is wasted."""
    return [
        frame
        for frame in frames
        if any(np.any(track(frame + side) != track(frame)) for side in (-1, -1 / 8, 1))
    ]


def _subframes_to_try(
    matches: dict[float, _Match], frames: Sequence[int], step: float, track: Track, world: World
) -> list[float]:
    """Return the few frames between the solved ones that are worth solving too.

    A hand's velocity may change at once, but the launch changes slowly, so it is interpolated.
    """
    if not matches:
        return []
    solved, launches = list(matches), np.array([match.launch for match in matches.values()])
    centre = next(iter(matches.values())).centre

    def mismatch(frame: float) -> float:
        hand = rate_before(track, frame)[:3] @ centre / world.clock.frame_time
        return length(hand - [np.interp(frame, solved, part) for part in launches.T])

    shares = np.arange(step, 1 - 1e-6, step).round(6).tolist()
    between = [
        f + share for f in frames[:-1] if f in matches or f + 1 in matches for share in shares
    ]
    return sorted(between, key=mismatch)[:_MOST_REFINED]


def _not_moving(subject: Subject, frames: Sequence[int], within: int | None) -> ThrowError:
    figures = {"name": subject.name, "first": frames[0], "last": frames[-1]}
    if within is not None:
        return refusal("not_moving", **figures, within=within)
    template = '"{name}" is not moving between frames {first} and {last}; animate a swing first.'
    return ThrowError(Note("not_moving", template, **figures))


def _poor_note(frame: float, match: _Match, world: World, within: int | None) -> Note | None:
    launch, hand = match.launch, match.hand
    if match.mismatch <= _POOR * length(match.launch):
        return None
    template = (
        "Even on frame {frame} the match is poor: the hand moves at {hand:speed:1} and "
        "{degrees}° off a launch of {launch:speed:1}. {advice} the swing or the arc, or give Ease "
        "(ease=3)."
    )
    return Note(
        "poor_release",
        template,
        frame=frame,
        hand=length(hand),
        launch=length(launch),
        degrees=round(math.degrees(math.atan2(length(cross(hand, launch)), hand @ launch))),
        advice="Change" if within is None else "Search the whole hold (within=None), change",
    ).in_units(world.units)
