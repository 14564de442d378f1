"""The route by which a flight is keyed on a helper, and how the thrown object follows that."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from bpy.types import Constraint

from ....core.curves.key_lists import KeyList
from ....core.curves.keys import MERGE_GAP, Key
from ....core.maths.vectors import Array
from ....core.settings.declarations import SETTINGS
from ...data.animation import changes_after, nla_strips
from ...data.channels import Channel, influence, is_locked, is_muted, pose_channels, varies
from ...data.dependencies import HOLDING_CONSTRAINTS, has_deforming_parent, moves, rides_on_parent
from ...data.simulation import is_simulated
from ...read.parent_space import own_matrix, read_space
from ..constraints import space_parent
from .inputs import RouteInputs, switch_channels

_POSE = "location", "rotation", "scale"


@dataclass(frozen=True)
class ViaHelper:
    """Key a helper in world space."""

    follow: str  # one of `additions.FOLLOWS`
    grip: Array  # what the subject's own transform adds to what it follows
    hand_back: float | None  # the curve frame on which the user's animation takes over again
    hides_keys: bool  # the user has later animation that stays overridden
    resting: set[Channel]  # its own channels into which no later key may reach back
    successors: set[str]  # the user's constraints that must come after the one that follows
    grips: list[Channel]  # influences to key off
    regrab: float | None  # the curve frame on which a constraint of the user's takes it again
    may_carry_on: bool  # what it would return to is its own animation
    carries_on: bool


def helper_route(inputs: RouteInputs, carries_on: bool) -> ViaHelper:
    """Return how it follows a helper, and when its own animation takes over again."""
    subject, carryover, start = inputs.subject, inputs.carryover, inputs.start
    # A new grip goes before the flight, but all else that the user put after it stays there.
    successors = set(carryover.follow.successors if carryover.follow else ())
    successors -= {c.name for c in inputs.acting if c.type in HOLDING_CONSTRAINTS}
    theirs = [
        constraint
        for constraint in inputs.constraints
        if constraint.name not in successors
        and influence(subject, constraint) not in inputs.earlier_ends
    ]
    added = [
        keys
        for channel, keys in carryover.added_keys().items()
        if channel.is_pose and channel.subject == subject
    ]
    # Keys that were set after a flight on its own channels are in its parent's space.
    returns = [keys[0].frame for keys in added if carryover.was_direct and not carries_on]
    grips = _grips_to_key_off(inputs, theirs)
    others = [constraint for constraint in theirs if constraint not in grips]
    follow, grip = ("UNTIL_KEYS", np.eye(4)) if returns else _way_to_follow(inputs, others)
    regrabs = _regrabs(inputs, theirs)
    hand_back, hides_keys = _hand_back(inputs, [*regrabs, *(f for f in returns if f > inputs.end)])
    # A prop's later keys are meant for the hand that it has left.
    is_prop = inputs.flight.release.is_in_hand and not (subject.bone or inputs.settings.is_body)
    may_carry_on = SETTINGS["carry_on"].applies(inputs.settings) and not is_prop
    may_carry_on &= hand_back not in regrabs
    if follow == "ALL":
        is_frozen = not inputs.flight.sets_rotation and changes_after(subject, "rotation", start)
        hides_keys |= bool(added) or is_frozen or changes_after(subject, "scale", start)
    resting = {
        channel
        for channel in pose_channels(subject)
        if returns
        or channel in inputs.locations
        or (channel in inputs.rotations and inputs.flight.sets_rotation)
        or not (inputs.later_frames(channel) or varies(channel.fcurve(), start))
    }
    return ViaHelper(
        follow=follow,
        grip=grip,
        hand_back=inputs.end if carries_on else hand_back,
        hides_keys=hides_keys and follow != "ON_TOP",
        resting=resting,
        successors=successors,
        grips=[influence(subject, c) for c in grips if follow == "ON_TOP"],
        regrab=min(regrabs, default=None),
        may_carry_on=may_carry_on,
        carries_on=carries_on,
    )


def _grips_to_key_off(inputs: RouteInputs, theirs: list[Constraint]) -> list[Constraint]:
    """Return the user's holding constraints, if nothing after the release has need of them."""
    subject, carryover = inputs.subject, inputs.carryover
    grips = [c for c in theirs if c in inputs.acting and c.type in HOLDING_CONSTRAINTS]
    if not grips or any(changes_after(subject, name, inputs.start) for name in _POSE):
        return []
    # Keys on the old flight's influence may be what returns it to a hand that never let go.
    keyed = {channel.constraint for channel in carryover.added_keys()}
    is_needed = carryover.follow and carryover.follow.channel.constraint in keyed
    if is_needed and not any(c.constraint == grips[0].name for c in carryover.later_keys):
        return []
    curves = filter(None, (influence(subject, grip).fcurve() for grip in grips))
    is_protected = any(is_locked(curve) or is_muted(curve) for curve in curves)
    return grips if all(map(inputs.can_key_off, grips)) and not is_protected else []


def _way_to_follow(inputs: RouteInputs, theirs: list[Constraint]) -> tuple[str, Array]:
    """Return the way and the grip that let the most of its own animation play."""
    subject, flight, start = inputs.subject, inputs.flight, inputs.start
    parent, acting = subject.parent, [c for c in inputs.acting if c not in theirs]
    is_constrained = any(
        c in inputs.acting or any(switch.fcurve() for switch in switch_channels(subject, c))
        for c in theirs
    )
    spoils_spin = (flight.sets_rotation and changes_after(subject, "rotation", start)) or (
        inputs.sticks and changes_after(subject, "rotation", inputs.end)
    )
    if is_constrained or spoils_spin or has_deforming_parent(subject):
        return "ALL", np.eye(4)
    if not changes_after(subject, "location", start):
        if (grip := _grip(inputs, is_constrained=bool(acting))) is not None:
            return "ON_TOP", grip
    elif not (
        flight.sets_rotation
        or inputs.sticks
        or (parent and moves(parent))
        or any(constraint.type != "COPY_LOCATION" for constraint in acting)
    ):
        return "LOCATION", np.eye(4)
    return "ALL", np.eye(4)


def _grip(inputs: RouteInputs, is_constrained: bool) -> Array | None:
    """Return how the subject lies in its parent, if only its own channels can change that."""
    subject, frame = inputs.subject, inputs.flight.release_frame
    if not rides_on_parent(subject) or (is_simulated(subject, inputs.sampler.scene, inputs.start)):
        return None
    grip = inputs.flight.release.matrix
    if is_constrained:
        if nla_strips(subject) or any(c.driver() for c in pose_channels(subject)):
            return None
        space = read_space(subject, inputs.sampler, frame, inputs.start)
        grip = own_matrix(subject, space, inputs.start, {})
    if parent := space_parent(subject):
        grip = np.linalg.pinv(inputs.sampler.track(parent)(frame)) @ grip
    elif subject.parent and moves(subject.parent):
        return None
    return grip if np.linalg.cond(grip[:3, :3]) < 1e6 else None


def _hand_back(inputs: RouteInputs, resumes: list[float]) -> tuple[float | None, bool]:
    """Return when the user's animation deliberately starts again, and if any stays hidden."""
    subject, start, end = inputs.subject, inputs.start, inputs.end
    channels = [*inputs.locations, *inputs.rotations]
    hides_keys, poses = inputs.is_modified(inputs.locations), []
    for channel in channels:
        later = inputs.later_frames(channel)
        if not later or not varies(channel.fcurve(), start) or channel.modifiers(start):
            continue
        # Keys that run on through the flight are motion in the hand, not a pose to return to.
        if later[0] > end + 1:
            poses.append(later[0])
        else:
            hides_keys |= later[-1] > end
    resumes = resumes + ([] if hides_keys else poses)
    strips = nla_strips(subject)
    resumes += [strip.frame_start for strip in strips if strip.frame_start > end + 1]
    return min(resumes, default=None), hides_keys


def _regrabs(inputs: RouteInputs, theirs: list[Constraint]) -> list[float]:
    """Return the curve frames after the flight on which the user's constraints take it."""
    subject, flight, start, end = inputs.subject, inputs.flight, inputs.start, inputs.end
    resumes = []
    arrival = flight.land_frame * flight.world.key_scale if flight.quivers else end
    for constraint in theirs:
        if constraint.type in HOLDING_CONSTRAINTS:
            for switch, sign in zip(switch_channels(subject, constraint), (1, 1, -1), strict=True):
                keys = switch.keys()
                if added := inputs.carryover.added_keys().get(switch):
                    keys = KeyList.of([Key.step(start, 0.0)]) + added
                pairs = pairwise(keys)
                grabs = [b.frame for a, b in pairs if sign * (b.value - a.value) > 0]
                resumes += [
                    frame if frame > end + MERGE_GAP else end + 1  # once a quiver is over
                    for frame in grabs
                    if frame > arrival + MERGE_GAP
                ]
    return resumes
