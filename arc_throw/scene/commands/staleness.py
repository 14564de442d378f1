"""Tell whether a stored throw still plays as an update would make it play."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from bpy.types import ChildOfConstraint, Scene

from ...core.curves.flight_keys import POSITION_PROMISE, promise_for
from ...core.curves.splice import STEP_DELAY
from ...core.curves.squash_keys import IN_THE_AIR
from ...core.maths.vectors import Array, lengths
from ...core.motion.flight import Flight
from ...core.motion.paths.air import AirArc
from ...core.settings.declarations import CATCHER_CONTROL
from ..data.channels import Channel
from ..data.dependencies import depends_on_simulation, is_carried, is_rigged
from ..data.simulation import kinematic
from ..data.subjects import Subject
from ..data.world import key_scale, scene_of
from ..read.sampling import Sampler
from ..read.unsquashed import unsquashed
from ..store.history import EditState, Entry
from ..store.record import Record
from ..store.untouched import untouched_among
from ..store.volley_tags import is_instancer, volley_modifier
from ..write.checks.playback_check import frames_to_check, off_flight
from ..write.context import last_key_frames
from ..write.restore import stand_in
from ..write.routes.choice import choose_route
from ..write.routes.inputs import RouteInputs
from ..write.routes.via_helper import ViaHelper
from ..write.splice_writer import reaches_back
from .hands.hand_easing import hands_keep_pace
from .planner import strikes_target
from .request import Request
from .throw import end_poses, pose_trace
from .volleys.preparing import has_same_ground

_UNNOTICED = 5e-5  # a change in position, velocity or frames that is not worth new keys
_UNNOTICED_IF_STRUCK = 0.02  # where such a target would have been can only be estimated
_UNNOTICED_IF_GIVING = 0.05
_SAME_POSE = 2e-4
_SEARCHES_AGREE = 1e-4  # as a share of the speed or of the frames
_FLAT_MINIMUM = 5e-4  # of the speed: how far single precision can move the gentlest launch
_MOST_SAMPLES = 24
_MOST_SAMPLES_ON_MOVERS = 250


def is_up_to_date(subject: Subject, history: Sequence[Entry], index: int, flight: Flight) -> bool:
    """Tell whether a stored throw's keys were made for this very flight, and still play it."""
    record, scene = history[index].record, scene_of(subject)
    if flight.is_unfinished:
        return False
    if flight.hand_over and flight.hand_over.frame != _hand_over_frame(subject, record):
        return False
    strikes = strikes_after(subject, scene, record) is not None
    if not _has_same_figures(record, flight, _UNNOTICED_IF_STRUCK if strikes else _UNNOTICED):
        return False
    if is_instancer(subject.owner):
        return volley_modifier(subject.owner) is not None
    if history[index].state in (EditState.EDITED, EditState.DETACHED) or strikes:
        return True
    # An update looks for the ground again only if this is the subject's one throw.
    if record.member and record.member.shift and len(history) == 1:
        job = subject, Request.again(record, subject, scene)
        if not has_same_ground(job, scene, flight.release):
            return False
    if _was_searched_as_array(record, flight) and untouched_among([subject]):
        return True
    return _plays_flight(subject, scene, history, index, flight)


def strikes_after(subject: Subject, scene: Scene, record: Record) -> float | None:
    """Return the frame of the hand-over, if the simulation then lets it move its target."""
    strikes = strikes_target(record.ending, record.place, scene)
    return _hand_over_frame(subject, record) if strikes else None


def _hand_over_frame(subject: Subject, record: Record) -> float | None:
    edit = record.edits.get(kinematic(subject))
    return edit.own[-1].frame - 1 if edit and not edit.own[-1].value else None


def _has_same_figures(record: Record, flight: Flight, slack: float) -> bool:
    """Tell whether the flight has the stored poses, velocities and frames."""
    result = flight.result().as_dict()
    names = "velocity", "impact_velocity", "land_frame", "end_frame", "turns"
    old = np.hstack([record.poses, *(record.result[name] for name in names)])
    new = np.hstack([end_poses(flight), *(result[name] for name in names)])
    if CATCHER_CONTROL in record.controls:
        # An arm follows its offset only roughly, so the arrival cannot be found again exactly.
        # The launch still tells, and `_plays_flight` checks where the hand is.
        if (
            math.dist(record.result["velocity"], result["velocity"])
            > _FLAT_MINIMUM * result["speed"]
        ):
            return False
        slack = _UNNOTICED_IF_GIVING
    if flight.poses:  # they are read through the throw, in single precision
        slack = max(slack, 5 * _SAME_POSE)
    slacks = np.full(len(old), slack)
    if _was_searched_as_array(record, flight):
        extent = max(result["speed"], flight.land_frame - flight.release_frame)
        slacks += np.repeat([1.0, extent], [24, len(old) - 24]) * _SEARCHES_AGREE
    if not (np.abs(old - new) <= slacks + 1e-6 * np.abs(new)).all():
        return False
    trace = pose_trace(flight)
    return len(trace) == len(record.trace) and np.allclose(trace, record.trace, atol=_SAME_POSE)


def _was_searched_as_array(record: Record, flight: Flight) -> bool:
    """Tell whether the array solver may have ended its search at a slightly different flight."""
    is_searched = isinstance(flight.arc, AirArc) or "depth" in record.settings
    return is_searched and record.member is not None


def _plays_flight(
    subject: Subject, scene: Scene, history: Sequence[Entry], index: int, flight: Flight
) -> bool:
    """Tell whether Blender still plays the flight from the intact keys that were made for it."""
    record = history[index].record
    turns = any(c.subject == subject and c.property.startswith("rotation") for c in record.edits)
    is_on_helper = record.helper is not None
    if not is_on_helper and (
        is_carried(subject) or (turns and record.rotation_mode != subject.data.rotation_mode)
    ):
        return False
    ours = {c.constraint for entry in history for c in entry.record.added}
    is_disturbed = is_rigged(subject, ours)
    later = [e.record.frame for e in history[index + 1 :] if e.state is not EditState.DETACHED]
    last = flight.land_frame if record.ending.follows_target else flight.end_frame
    end = min([last, *(frame for frame in later if frame > record.frame)])
    with Sampler(scene, may_step_scene=False) as sampler:
        is_caught = all(frame > last + STEP_DELAY for frame in later)
        if (is_caught or not record.shares_catch) and not _catch_fits(record, sampler):
            return False
        earlier = [entry.record for entry in history[:index]]
        if not hands_keep_pace(subject, sampler, record, earlier, min(later, default=math.inf)):
            return False
        # Its own keys alone are sure to play, and looking is slow among thousands of objects.
        if is_on_helper or is_disturbed:
            frames, played = _unsquashed_playback(subject, sampler, flight, end, _MOST_SAMPLES)
            # An offset may turn the hand, and so the spin that this flight was blended from.
            has_spin = flight.sets_rotation and not record.controls
            if off_flight(flight, frames, played, has_spin, *_fit_errors(record, flight)).any():
                return False
        if record.layers and not _layers_still_play(subject, sampler, record, flight, end):
            return False
        if flight.meets_movers and not _takes_same_path(subject, sampler, record, flight, end):
            return False
    return not is_on_helper or _has_same_route(subject, scene, history, index, flight)


def _unsquashed_playback(
    subject: Subject, sampler: Sampler, flight: Flight, end: float, most: int
) -> tuple[Array, Array]:
    """Return at most so many frames of the flight, and the subject's matrices on them."""
    frames = frames_to_check(flight, end, most)
    track = unsquashed(subject, sampler.track(subject), sampler)
    return frames, np.array(list(map(track, frames.tolist())))


def _layers_still_play(
    subject: Subject, sampler: Sampler, record: Record, flight: Flight, end: float
) -> bool:
    """Tell whether its squash and carry-on still fit, though keys may have been slid or moved."""
    track = sampler.track(subject)
    frames, allowance = frames_to_check(flight, end, _MOST_SAMPLES), 4 * POSITION_PROMISE
    if record.settings.get("carry_on") and end == flight.end_frame:
        frames = np.append(frames, end + (instant := 1e-3 + 4e-7 * abs(end)))
        allowance += 2 * instant * float(lengths((track(end + 1) - track(end + instant))[:3, 3]))
    if flight.squash:
        allowance += 8 * IN_THE_AIR * flight.release.shape.radius
    played = np.array(list(map(track, frames.tolist())))
    misses = lengths((played - flight.squashed_matrices(frames))[:, :3, 3])
    return bool(misses.max() <= allowance + _fit_errors(record, flight)[0])


def _takes_same_path(
    subject: Subject, sampler: Sampler, record: Record, flight: Flight, end: float
) -> bool:
    """Tell whether moving colliders still carry it along the same path between its two ends."""
    frames, played = _unsquashed_playback(subject, sampler, flight, end, _MOST_SAMPLES_ON_MOVERS)
    error = max(_fit_errors(record, flight)[0], POSITION_PROMISE)
    return not off_flight(flight, frames, played, False, error).any()


def _fit_errors(record: Record, flight: Flight) -> tuple[float, float]:
    """Return the errors allowed in position and angle: more if it warned of too fast a spin."""
    is_loose = any(note.kind in ("loose_fit", "stored") for note in record.notes)
    return (0.02, 0.1) if is_loose else (promise_for(flight) if flight.poses else 0.0, 0.0)


def _catch_fits(record: Record, sampler: Sampler) -> bool:
    """Tell whether the target lies on arrival as it did, or the catch would move the object."""
    catch = next((c for c in record.constraints if not record.follows_helper_by(c)), None)
    if catch is None or not isinstance(record.place, Subject):
        return True
    land, scale = record.result["land_frame"], key_scale(sampler.scene)
    is_rebased = record.edits[catch].end > land * scale + STEP_DELAY / 2
    is_loose = depends_on_simulation(record.place, sampler.scene, land * scale)
    if record.shares_catch and not is_loose:
        return _shared_catch_fits(record, catch, sampler)
    if is_loose or (is_rebased and catch.subject.owner != record.helper):
        return True
    constraint = cast(ChildOfConstraint, catch.subject.data.constraints[catch.constraint])
    inverse, landed = np.array(constraint.inverse_matrix), record.pose(1)
    caught = sampler.track(record.place)(land) @ inverse @ landed
    return bool(np.allclose(caught, landed, rtol=1e-5, atol=1e-3))


def _shared_catch_fits(record: Record, catch: Channel, sampler: Sampler) -> bool:
    """Tell whether it lies in the target as it did, by playback: the constraint cannot tell."""
    assert isinstance(record.place, Subject)
    land, caught = record.result["land_frame"], record.edits[catch].end / key_scale(sampler.scene)
    target = sampler.track(record.place)
    wanted = target(caught) @ np.linalg.pinv(target(land)) @ record.pose(1)
    return bool(np.allclose(sampler.track(catch.subject)(caught), wanted, rtol=1e-5, atol=1e-3))


def _has_same_route(
    subject: Subject, scene: Scene, history: Sequence[Entry], index: int, flight: Flight
) -> bool:
    """Tell whether it would still leave the user's animation, and return to it, as it does."""
    record = history[index].record
    earlier = [entry.record for entry in history[:index] if entry.state is not EditState.DETACHED]
    follow = next(filter(record.follows_helper_by, record.constraints))
    settings = Request.again(record, subject, scene).settings
    with (
        stand_in(subject, history[index:], record.frame) as (twin, carryover),
        Sampler(scene, may_step_scene=False) as sampler,
    ):
        earlier_ends = {
            replace(channel, subject=twin): frame
            for channel, frame in last_key_frames(subject, earlier).items()
        }
        carryover.needs_helper = True
        route = choose_route(RouteInputs(twin, flight, sampler, earlier_ends, carryover, settings))
        assert isinstance(route, ViaHelper)
        if any(
            channel in route.resting
            and replace(channel, subject=subject) not in record.edits
            and reaches_back(channel, keys, flight.end_frame * flight.world.key_scale)
            for channel, keys in carryover.added_keys().items()
        ):
            return False
        # A key set anywhere on a channel that had none also moves it in the hand.
        before = record.frame - 0.25
        held, wanted = (sampler.track(one)(before) for one in (subject, twin))
        if not np.allclose(held, wanted, rtol=1e-5, atol=1e-3):
            return False
        added = carryover.later_keys.get(replace(follow, subject=twin))
    hand_back, last = route.hand_back, record.edits[follow].own[-1]
    if hand_back is not None and added and added.added.before(hand_back):
        hand_back = None
    if hand_back is None or last.value:
        return hand_back is None and bool(last.value)
    return abs(hand_back - last.frame) < 0.01
