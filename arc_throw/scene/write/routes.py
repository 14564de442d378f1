"""Decide where a flight's keys go: on the thrown object itself, or on a helper that it follows.

Its own channels are best, since that is where animators look. They cannot carry a clean flight
under a moving parent, NLA strips or curve modifiers, nor where the user's keys are meant for a
hand's space.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from bpy.types import Constraint

from ...core.curves.key_lists import KeyList
from ...core.curves.keys import MERGE_GAP, Key
from ...core.curves.spaces import Orientation, Space, decompose
from ...core.maths import rotation_modes
from ...core.maths.vectors import Array
from ...core.motion.flight import Flight
from ...core.motion.spins.spin import NoSpin
from ...core.settings.declarations import SETTINGS, Settings
from ..data import versions
from ..data.animation import changes_after, nla_strips
from ..data.channels import (
    Channel,
    influence,
    is_locked,
    is_muted,
    pose_channels,
    varies,
    vector_at,
    vector_channels,
)
from ..data.dependencies import (
    HOLDING_CONSTRAINTS,
    acts_on,
    has_deforming_parent,
    is_carried,
    live_constraints,
    moves,
    rides_on_parent,
)
from ..data.simulation import is_simulated
from ..data.subjects import Subject
from ..read.parent_space import own_matrix, read_space
from ..read.sampling import Sampler
from .carryover import Carryover
from .constraints import space_parent

# Beside a holding constraint, these are part of the grip.
_GRIP_CONSTRAINTS = HOLDING_CONSTRAINTS | {"COPY_ROTATION", "COPY_SCALE"}
_POSE = "location", "rotation", "scale"


@dataclass(frozen=True)
class Direct:
    """Key the subject's own channels."""

    space: Space
    orientation: Orientation | None
    scale: Array | None = None  # keyed only if the grip had scaled it
    grips: list[Channel] = field(default_factory=list)  # influences to key off
    is_held: bool = False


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


class Router:
    def __init__(
        self,
        subject: Subject,
        flight: Flight,
        sampler: Sampler,
        earlier_ends: Mapping[Channel, float],
        carryover: Carryover,
        settings: Settings,
    ) -> None:
        """`earlier_ends` gives, for each channel of an earlier throw, the frame of its last key."""
        self._subject, self._flight, self._sampler = subject, flight, sampler
        self._earlier_ends, self._carryover = earlier_ends, carryover
        self._settings, self._sticks = settings, settings.ending_kind.follows_target
        self._start = flight.release_frame * flight.world.key_scale
        self._end = flight.end_frame * flight.world.key_scale
        self._locations = vector_channels(subject, "location")
        self._rotations = vector_channels(subject, subject.rotation_property)
        self._constraints = live_constraints(subject)
        self._acting = [c for c in self._constraints if acts_on(subject, c, self._start)]

    def choose(self) -> Direct | ViaHelper:
        carries_on = self._settings.carry_on and self._is_animated_later()
        return (None if carries_on else self._direct()) or self._via_helper(carries_on)

    def _is_animated_later(self) -> bool:
        """Tell whether the user's earlier animation goes on after the release."""
        subject, carryover, channels = self._subject, self._carryover, self._locations
        channels = channels + self._rotations * self._flight.sets_rotation
        was_keyed_on = not carryover.was_direct and any(
            c in carryover.added_keys() for c in channels
        )
        return bool(
            was_keyed_on
            or is_carried(subject)
            or any(c.modifiers(self._start) or c.driver() for c in channels)
            or any(map(self._later_frames, channels))
        )

    def idle(self, route: Direct | ViaHelper) -> dict[Channel, float]:
        """Return the own channels at rest from the release on, where new keys would matter."""
        if isinstance(route, Direct) and not (route.is_held or self._sticks):
            return {}
        strips = nla_strips(self._subject)
        in_strips = {curve.data_path for strip in strips for curve in versions.played_curves(strip)}
        return {
            channel: channel.value_at(self._start)
            for channel in pose_channels(self._subject)
            if not (channel.driver() or channel.path() in in_strips)
            and not (self._later_frames(channel) and varies(channel.fcurve(), self._start))
            and not self._earlier_ends.get(channel, self._start) > self._start + MERGE_GAP
        }

    def _direct(self) -> Direct | None:
        subject, start, carryover = self._subject, self._start, self._carryover
        is_built_on = carryover.needs_helper or any(
            carryover.follow and not (carryover.was_direct and channel.is_pose)
            for channel in carryover.added_keys()
        )
        if is_built_on or is_carried(subject) or self._is_modified(self._locations):
            return None
        # Later keys would go on moving it beneath the catch.
        if self._sticks and (
            any(map(self._later_frames, [*self._locations, *self._rotations]))
            or self._is_modified(self._rotations)
            or any(channel.driver() for channel in self._rotations)
        ):
            return None
        space = read_space(subject, self._sampler, self._flight.release_frame, start)
        grips = [c for c in self._acting if c.type in _GRIP_CONSTRAINTS]
        is_held = any(constraint.type in HOLDING_CONSTRAINTS for constraint in grips)
        if is_held or is_simulated(subject, self._sampler.scene, start):
            return self._letting_go(space, grips if is_held else [])
        return self._free(space)

    def _free(self, space: Space) -> Direct | None:
        subject, flight, start = self._subject, self._flight, self._start
        is_tumbling = self._earlier_ends.get(self._rotations[0], start) > start
        if not flight.sets_rotation and not is_tumbling:
            return Direct(space, None)
        turns = len(flight.segments) > 1 or flight.swings or not isinstance(flight.spin, NoSpin)
        would_shear = turns and not space.keeps_angles
        if would_shear or self._is_modified(self._rotations):
            return None
        mode, values = subject.data.rotation_mode, self._own(subject.rotation_property)
        return Direct(space, Orientation(mode, values, rotation_modes.to_quaternions(mode, values)))

    def _letting_go(self, space: Space, constraints: list[Constraint]) -> Direct | None:
        subject, start = self._subject, self._start
        grips = [influence(subject, constraint) for constraint in constraints]
        if (
            any(map(self._later_frames, pose_channels(subject)))
            or self._is_modified(pose_channels(subject))
            or not all(map(self._can_key_off, constraints))
            # The channels must step at the release, which is exact only if they were at rest.
            or not all(c.holds_still(start - 1 / 32, start) for c in pose_channels(subject))
        ):
            return None
        own_scale, delta_scale = self._own("scale"), self._delta_scale()
        local = np.linalg.solve(space.axes, self._flight.release.matrix[:3, :3])
        pose = decompose(local, own_scale * delta_scale)
        if pose is None or not space.keeps_angles:
            return None
        scale, values = pose.scale / delta_scale, self._own(subject.rotation_property)
        return Direct(
            space,
            Orientation(subject.data.rotation_mode, values, pose.rotation),
            None if np.allclose(scale, own_scale, rtol=1e-5, atol=0) else scale,
            grips,
            is_held=True,
        )

    def _can_key_off(self, constraint: Constraint) -> bool:
        strength, *switches = _switches(self._subject, constraint)
        return not (
            self._later_frames(strength)
            or self._is_modified([strength])
            or strength.driver()
            or any(switch.fcurve() for switch in switches)
        )

    def _own(self, name: str) -> Array:
        return vector_at(self._subject, name, self._start)

    def _delta_scale(self) -> Array:
        return np.ones(3) if self._subject.bone else self._own("delta_scale")

    def _is_modified(self, channels: Sequence[Channel]) -> bool:
        return any(channel.modifiers(self._start, self._end) for channel in channels)

    def _later_frames(self, channel: Channel) -> list[float]:
        """Return the frames of the user's keys after the release."""
        frames, ours = channel.key_frames(), self._earlier_ends.get(channel, self._start)
        return list(frames[frames > max(self._start, ours) + MERGE_GAP].tolist())

    def _via_helper(self, carries_on: bool) -> ViaHelper:
        subject, carryover, start = self._subject, self._carryover, self._start
        # A new grip goes before the flight, but all else that the user put after it stays there.
        successors = set(carryover.follow.successors if carryover.follow else ())
        successors -= {c.name for c in self._acting if c.type in HOLDING_CONSTRAINTS}
        theirs = [
            constraint
            for constraint in self._constraints
            if constraint.name not in successors
            and influence(subject, constraint) not in self._earlier_ends
        ]
        added = [
            keys
            for channel, keys in carryover.added_keys().items()
            if channel.is_pose and channel.subject == subject
        ]
        # Keys that were set after a flight on its own channels are in its parent's space.
        returns = [keys[0].frame for keys in added if carryover.was_direct and not carries_on]
        grips = self._grips_to_key_off(theirs)
        others = [constraint for constraint in theirs if constraint not in grips]
        follow, grip = ("UNTIL_KEYS", np.eye(4)) if returns else self._way_to_follow(others)
        regrabs = self._regrabs(theirs)
        hand_back, hides_keys = self._hand_back([*regrabs, *(f for f in returns if f > self._end)])
        # A prop's later keys are meant for the hand that it has left.
        is_prop = self._flight.release.is_in_hand and not (subject.bone or self._settings.is_body)
        may_carry_on = SETTINGS["carry_on"].applies(self._settings) and not is_prop
        may_carry_on &= hand_back not in regrabs
        if follow == "ALL":
            is_frozen = not self._flight.sets_rotation and changes_after(subject, "rotation", start)
            hides_keys |= bool(added) or is_frozen or changes_after(subject, "scale", start)
        resting = {
            channel
            for channel in pose_channels(subject)
            if returns
            or channel in self._locations
            or (channel in self._rotations and self._flight.sets_rotation)
            or not (self._later_frames(channel) or varies(channel.fcurve(), start))
        }
        hides_keys = hides_keys and follow != "ON_TOP"
        influences = [influence(subject, c) for c in grips if follow == "ON_TOP"]
        return ViaHelper(
            follow=follow,
            grip=grip,
            hand_back=self._end if carries_on else hand_back,
            hides_keys=hides_keys,
            resting=resting,
            successors=successors,
            grips=influences,
            regrab=min(regrabs, default=None),
            may_carry_on=may_carry_on,
            carries_on=carries_on,
        )

    def _grips_to_key_off(self, theirs: list[Constraint]) -> list[Constraint]:
        """Return the user's holding constraints, if nothing after the release has need of them."""
        subject, carryover = self._subject, self._carryover
        grips = [c for c in theirs if c in self._acting and c.type in HOLDING_CONSTRAINTS]
        if not grips or any(changes_after(subject, name, self._start) for name in _POSE):
            return []
        # Keys on the old flight's influence may be what returns it to a hand that never let go.
        keyed = {channel.constraint for channel in carryover.added_keys()}
        is_needed = carryover.follow and carryover.follow.channel.constraint in keyed
        if is_needed and not any(c.constraint == grips[0].name for c in carryover.later_keys):
            return []
        curves = filter(None, (influence(subject, grip).fcurve() for grip in grips))
        is_protected = any(is_locked(curve) or is_muted(curve) for curve in curves)
        return grips if all(map(self._can_key_off, grips)) and not is_protected else []

    def _way_to_follow(self, theirs: list[Constraint]) -> tuple[str, Array]:
        """Let as much of the subject's own animation play as leaves the flight true."""
        subject, flight, start = self._subject, self._flight, self._start
        parent, acting = subject.parent, [c for c in self._acting if c not in theirs]
        is_constrained = any(
            c in self._acting or any(switch.fcurve() for switch in _switches(subject, c))
            for c in theirs
        )
        spoils_spin = (flight.sets_rotation and changes_after(subject, "rotation", start)) or (
            self._sticks and changes_after(subject, "rotation", self._end)
        )
        if is_constrained or spoils_spin or has_deforming_parent(subject):
            return "ALL", np.eye(4)
        if not changes_after(subject, "location", start):
            if (grip := self._grip(is_constrained=bool(acting))) is not None:
                return "ON_TOP", grip
        elif not (
            flight.sets_rotation
            or self._sticks
            or (parent and moves(parent))
            or any(constraint.type != "COPY_LOCATION" for constraint in acting)
        ):
            return "LOCATION", np.eye(4)
        return "ALL", np.eye(4)

    def _grip(self, is_constrained: bool) -> Array | None:
        """Return how the subject lies in its parent, if only its own channels can change that."""
        subject, frame = self._subject, self._flight.release_frame
        if not rides_on_parent(subject) or (
            is_simulated(subject, self._sampler.scene, self._start)
        ):
            return None
        grip = self._flight.release.matrix
        if is_constrained:
            if nla_strips(subject) or any(c.driver() for c in pose_channels(subject)):
                return None
            space = read_space(subject, self._sampler, frame, self._start)
            grip = own_matrix(subject, space, self._start, {})
        if parent := space_parent(subject):
            grip = np.linalg.pinv(self._sampler.track(parent)(frame)) @ grip
        elif subject.parent and moves(subject.parent):
            return None
        return grip if np.linalg.cond(grip[:3, :3]) < 1e6 else None

    def _hand_back(self, resumes: list[float]) -> tuple[float | None, bool]:
        """Return when the user's animation deliberately starts again, and if any stays hidden."""
        subject, start, end = self._subject, self._start, self._end
        channels = [*self._locations, *self._rotations]
        hides_keys, poses = self._is_modified(self._locations), []
        for channel in channels:
            later = self._later_frames(channel)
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

    def _regrabs(self, theirs: list[Constraint]) -> list[float]:
        """Return the curve frames after the flight on which the user's constraints take it."""
        subject, flight, start, end = self._subject, self._flight, self._start, self._end
        resumes = []
        arrival = flight.land_frame * flight.world.key_scale if flight.quivers else end
        for constraint in theirs:
            if constraint.type in HOLDING_CONSTRAINTS:
                for switch, sign in zip(_switches(subject, constraint), (1, 1, -1), strict=True):
                    keys = switch.keys()
                    if added := self._carryover.added_keys().get(switch):
                        keys = KeyList.of([Key.step(start, 0.0)]) + added
                    pairs = pairwise(keys)
                    grabs = [b.frame for a, b in pairs if sign * (b.value - a.value) > 0]
                    resumes += [
                        frame if frame > end + MERGE_GAP else end + 1  # once a quiver is over
                        for frame in grabs
                        if frame > arrival + MERGE_GAP
                    ]
        return resumes


def _switches(subject: Subject, constraint: Constraint) -> list[Channel]:
    """Return the channels by which keys can turn a constraint on and off."""
    names = "influence", "enabled", "mute"
    return [Channel(subject, name, constraint=constraint.name) for name in names]
