"""Write a flight as keys, on the subject or on a helper, with the constraints that go with them."""

import numpy as np

from ...core.curves.caught_quiver import stepping_to_quiver
from ...core.curves.fitting import KEY_GAP
from ...core.curves.flight_keys import FlightKeys, keys_for
from ...core.curves.keys import MERGE_GAP, Key
from ...core.curves.spaces import Space
from ...core.curves.splice import STEP_DELAY, stepping_to, unwound
from ...core.maths import quaternions, rotation_modes
from ...core.maths.vectors import Array
from ...core.motion.flight import Flight, HandOver
from ...core.notes import figure
from ..data.channels import Channel, varies, vector_at, vector_channels
from ..data.simulation import kinematic
from ..data.subjects import Subject
from . import helpers, rigid_body
from .constraints import move_before
from .context import WriteContext
from .routes.direct import Direct
from .routes.via_helper import ViaHelper
from .shared_catch import find_shared_catch
from .writer import Writer


class FlightWriter(Writer):
    """Writes one flight. Afterwards its attributes say what was done."""

    def __init__(self, context: WriteContext, flight: Flight) -> None:
        self._flight = flight = flight.as_keyed()
        scale = flight.world.key_scale
        super().__init__(context, flight.release_frame * scale, flight.end_frame * scale)
        self._arrival = flight.land_frame * scale
        self._rebasing: Array | None = None  # from where its keys leave it to where it lands

    def write(self, route: Direct | ViaHelper, catch: tuple[Subject, Array] | None) -> FlightKeys:
        """Write it, and return its keys. `catch` is a target and the inverse of its last matrix."""
        keys = self._direct(route, catch) if isinstance(route, Direct) else self._via_helper(route)
        for grip in route.grips:
            self._switch_off(grip)
        self._end_earlier_throws()
        if self._flight.hand_over:
            self._hand_to_simulation(self._flight.hand_over)
        else:
            self._take_from_simulation()
        if catch:
            self._stick(*catch)
        self.splicer.put_back_later_keys(route.resting if isinstance(route, ViaHelper) else set())
        self.splicer.claim_lead_ins()
        self.notes += [*keys.notes().values(), *self.splicer.notes()]
        return keys

    def key_layer(self, channel: Channel, frame: float, until: float | None) -> None:
        """Switch a layer on between two curve frames, once the flight is written."""
        move_before(self._subject, channel.constraint, self._carryover.after_layers)
        self._key_on(channel, None, frame, until)
        self.splicer.put_back_later_keys(set(), only=channel)

    def _stick(self, target: Subject, inverse: Array) -> None:
        frame = self._arrival + (KEY_GAP if self._shared else 0.0)
        if self._rebasing is not None:
            inverse, frame = inverse @ self._rebasing, frame + STEP_DELAY
        self._attach(f"Catch {figure(round(self._flight.land_frame, 1))}", target, inverse, frame)

    def _direct(self, route: Direct, catch: tuple[Subject, Array] | None) -> FlightKeys:
        subject, sticks = self._subject, catch is not None
        keys = keys_for(self._flight, route.space, route.orientation)
        # Keys that play on after the arrival, as a quiver's do, need the catch to fit them.
        if catch and keys.rotation and self._end < self._arrival + MERGE_GAP:
            landed = np.array([table.rows[-1, 1] for table in (*keys.location, *keys.rotation)])
            self._shared = find_shared_catch(self._context, *catch, route.space, landed)
        self._key_transform(subject, keys, route.is_held, route.space if sticks else None)
        if route.scale is not None:
            for channel, value in zip(vector_channels(subject, "scale"), route.scale, strict=True):
                self.splicer.key(channel, [Key.step(self._start, float(value))])
        for channel in vector_channels(subject, subject.rotation_property) if sticks else ():
            # Its own rotation may be extrapolated, and would go on turning it in the catch.
            if not keys.rotation and varies(channel.fcurve(), self._end):
                self.splicer.key(channel, [Key.level(self._end, channel.value_at(self._end))])
        return keys

    def _via_helper(self, route: ViaHelper) -> FlightKeys:
        context, flight = self._context, self._flight
        frame, pose = figure(flight.release_frame), flight.release.matrix
        stem = self._subject.short_name
        self._carrier, orientation = helpers.place_helper(context, f"{stem} Flight {frame}", pose)
        self.helper = self._carrier.owner
        keys = keys_for(flight, Space.world(), orientation if flight.sets_rotation else None)
        self._key_transform(self._carrier, keys, is_held=False, caught_in=None)
        followed = helpers.followed_for(
            context, f"{stem} Grip {frame}", self.helper, pose, route.grip
        )
        follow = self._follow(
            f"Flight {frame}", followed, route.follow, route.successors, route.hand_back
        )
        if route.hides_keys and route.hand_back is None:
            self._warn_of_hidden_keys(follow, "the release", route.may_carry_on)
        return keys

    def _key_transform(
        self, holder: Subject, keys: FlightKeys, is_held: bool, caught_in: Space | None
    ) -> None:
        """Key location and rotation. `caught_in` is their space, if they play under a catch."""
        channels = vector_channels(holder, "location")
        new = [table.bezier_keys() for table in keys.location]
        may_leap = False
        if keys.rotation:
            rotations = vector_channels(holder, holder.rotation_property)
            frames = np.concatenate([channel.key_frames() for channel in rotations])
            # At a pole, other numbers may start the same rotation; unkeyed, none need holding.
            may_leap = not is_held and not len(frames)
            turning = [table.bezier_keys() for table in keys.rotation]
            if len(later := frames[frames > self._end + 2 * STEP_DELAY]) and not self._shared:
                next_pose = vector_at(holder, holder.rotation_property, later.min())
                turning = unwound(holder.data.rotation_mode, turning, next_pose)
            channels, new = channels + rotations, new + turning
        if self._shared:
            new = self._shared.after(new)
        elif caught_in and any(map(self.splicer.has_later_keys, channels)):
            new = self._rebased(channels, new, caught_in)
        for channel, channel_keys in zip(channels, new, strict=True):
            self.splicer.key(channel, channel_keys, may_leap and channel.property != "location")

    def _rebased(
        self, channels: list[Channel], new: list[list[Key]], space: Space
    ) -> list[list[Key]]:
        """Return the keys with a last step to the old landing values, where the user's start.

        The catch makes up the difference, so the user's later keys play where the object now
        sticks.
        """
        landed = np.array([keys[-1].value for keys in new])
        later_keys = [self._carryover.later_keys.get(channel) for channel in channels]
        pairs = zip(later_keys, landed, strict=True)
        old = np.array([k.landing.value if k and k.landing else value for k, value in pairs])
        if not self._carryover.catch or np.abs(old - landed).max() < 1e-5:
            return new

        mode = self._subject.data.rotation_mode

        def matrix(values: Array) -> Array:
            turn = rotation_modes.to_quaternions(mode, values[3:]) if len(values) > 3 else None
            axes = np.eye(3) if turn is None else quaternions.to_matrix(turn)
            return space.matrix_of(values[:3], axes)

        self._rebasing = matrix(landed) @ np.linalg.inv(matrix(old))
        if self._flight.quivers:
            return stepping_to_quiver(self._flight, new, old, mode, space, self._rebasing)
        return stepping_to(old.tolist(), new)

    def _hand_to_simulation(self, hand_over: HandOver) -> None:
        subject = self._subject
        surface = rigid_body.Surface.of(hand_over, self._flight.mass)
        rigid_body.add_body(self._change, subject, self._scene, surface)
        self.notes += rigid_body.fit_cache(self._change, self._scene, hand_over.frame)
        # One frame later and the body would inherit no velocity at all.
        keys = [Key.step(self._start, 1.0), Key.step(hand_over.frame + 1, 0.0)]
        self.splicer.key(kinematic(subject), keys)
