"""A ball that touches something that moves.

Impacts are those on a still surface, as seen from the moving one. Rolling is worked out in the
frame of the body that carries the ball, where that body's acceleration adds to the weight.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...maths.cubics import Cubic
from ...maths.float_vectors import ZERO, cross, dot, length, minus, plus, scaled
from ...maths.vectors import Triple
from ...motion.parabola import Gravity
from ...motion.segments import MotionState
from ...notes import Note, listed
from ..movers import STANDING, Mover, MoverPose, Movers, Stretch
from .dynamics import Ball, Roll
from .impacts import after_impacts, settled
from .steps import SHORTEST_LEG, SKIM, Step, hop, skim_speed
from .supports import support_under
from .sweep import Touch, rolling_time, seen_from, time_to_mover, touching

_SLACK = 2 * SKIM  # a gap this small is contact, as a moving surface is known less exactly
_DEEPEST = 1e-3  # m; sunk deeper than this, it has no room or was jumped into
_LONGEST_STEP = 0.5  # frames; a leg of a whole frame would get a key of its own
_SAME_SPEED = 2e-3  # m/s
_SLOWEST_NUDGE = 0.01  # m/s; a slower ball would count as standing still


@dataclass(frozen=True)
class _Contact:
    touch: Touch  # in the body's own space
    mover: Mover | None
    stretch: Stretch
    pose: MoverPose
    track: Cubic  # of the body's point at the ball's centre

    @cached_property
    def normal(self) -> Triple:
        normal = self.pose.vector(self.touch.normal)
        return scaled(normal, 1 / length(normal))

    def parting(self, velocity: Triple) -> float:
        """Return how fast a ball with this velocity leaves the surface."""
        return dot(minus(velocity, self.track.velocity), self.normal)

    def keeps_up_with(self, other: "_Contact", duration: float) -> bool:
        """Tell whether this surface stays where it is, as seen from the other's body."""
        apart = minus(self.track.at(duration), other.track.at(duration))
        return (
            abs(self.parting(other.track.velocity)) < 5 * _SAME_SPEED
            and abs(dot(apart, self.normal)) < SKIM / 2
        )


def touches_mover(movers: Movers, now: float, centre: Triple, radius: float) -> bool:
    return bool(movers.all) and any(
        mover.alone.free_distance(mover.stretch(now).pose(now).own(centre), 2 * radius + _SLACK)
        <= radius + _SLACK
        for mover in movers.near(now, centre, radius + _SLACK)
    )


def step_on_movers(
    ball: Ball, movers: Movers, now: float, state: MotionState, limit: float, lowest: float
) -> Step:
    """Go on to the next contact, or for as long as the surfaces' motion may count as steady."""
    contacts = _contacts(movers, now, state.position, ball.radius)
    if min((contact.touch.gap for contact in contacts), default=0.0) < -_DEEPEST:
        return Step(None, state, False, note=_stuck(movers, now, state, contacts, ball.radius))
    # What little it has sunk in, as the motion is known only so well, must not add up.
    for contact in contacts:
        if contact.touch.gap < -SKIM / 10:
            state = state._replace(
                position=plus(state.position, contact.normal, -contact.touch.gap)
            )
    state, is_bounce = _after_impacts(ball, state, contacts)
    if any(contact.parting(state.velocity) < -5 * _SAME_SPEED for contact in contacts):
        return Step(None, state, False, note=_stuck(movers, now, state, contacts, ball.radius))

    wobble = math.sqrt(2 * ball.force.gravity * _SLACK)
    resting = [contact for contact in contacts if contact.parting(state.velocity) < wobble]
    carrier = max(resting, key=lambda contact: _load(ball, contact), default=None)
    if carrier and _load(ball, carrier) > 1e-6:
        ride = _Ride(ball, movers, now, carrier, contacts, limit)
        if step := ride.step(state, resting, is_bounce):
            return step
    velocity = state.velocity
    for contact in resting:
        wanted = max(skim_speed(_load(ball, contact)), _SAME_SPEED)
        velocity = plus(velocity, contact.normal, max(wanted - contact.parting(velocity), 0.0))
    return hop(ball, movers, now, state._replace(velocity=velocity), limit, lowest, is_bounce)


def _contacts(movers: Movers, now: float, centre: Triple, radius: float) -> list[_Contact]:
    found = []
    for mover in (None, *movers.near(now, centre, radius + _SLACK)):
        world, stretch = (mover.alone, mover.stretch(now)) if mover else (movers.still, STANDING)
        pose = stretch.pose(now)
        own = pose.own(centre)
        touches = touching(world, own, radius, _SLACK)
        found += [_Contact(t, mover, stretch, pose, stretch.track(own, now)) for t in touches]
    return found


def _load(ball: Ball, contact: _Contact) -> float:
    """Return the acceleration with which the ball and the surface press on each other."""
    return -dot(plus(ball.weight, contact.track.square, -2.0), contact.normal)


def _after_impacts(
    ball: Ball, state: MotionState, contacts: list[_Contact]
) -> tuple[MotionState, bool]:
    is_bounce = False
    for _ in range(32):
        hit = min(contacts, key=lambda contact: contact.parting(state.velocity), default=None)
        if hit is None or hit.parting(state.velocity) > -1e-9:
            break
        surface = plus(hit.track.velocity, cross(hit.pose.spin, hit.normal), -ball.radius)
        normals = [c.normal for c in contacts if abs(c.parting(surface)) < _SAME_SPEED]
        seen = state._replace(velocity=minus(state.velocity, surface))
        seen, bounces = after_impacts(ball, seen, normals)
        state, is_bounce = (
            seen._replace(velocity=plus(seen.velocity, surface)),
            is_bounce or bounces,
        )
    return state, is_bounce


def _stuck(
    movers: Movers, now: float, state: MotionState, contacts: list[_Contact], radius: float
) -> Note:
    names = dict.fromkeys(
        c.mover.body.name if c.mover else movers.still.nearest_name(state.position, 2 * radius)
        for c in contacts
    )
    deepest = min(contacts, key=lambda contact: contact.touch.gap)
    if deepest.mover and deepest.stretch.is_still and deepest.touch.gap < -_DEEPEST:
        kind, names = "jumped_into", dict.fromkeys([deepest.mover.body.name])
        template = (
            "{names} jumps into it on frame {frame}, and it stops; give that an interpolation "
            "other than Constant, or leave it out of the Colliders collection."
        )
    else:
        kind = "squeezed"
        template = (
            "It is squeezed by {names} on frame {frame}, and stops; leave it more room, or leave "
            "what moves out of the Colliders collection."
        )
    frame = round(movers.clock.frames(now))
    return Note(kind, template, names=listed(f'"{name}"' for name in names), frame=frame)


def _travels(roll: Roll) -> bool:
    return any(roll.start.velocity) or any(roll.acceleration)


class _Ride:
    """One step of rolling or resting on the body that carries the ball."""

    def __init__(
        self,
        ball: Ball,
        movers: Movers,
        now: float,
        carrier: _Contact,
        contacts: list[_Contact],
        limit: float,
    ) -> None:
        self._movers, self._now, self._carrier, self._contacts = movers, now, carrier, contacts
        self._is_parked = all(contact.stretch.is_still for contact in contacts)
        ends = [contact.stretch.end for contact in contacts]
        if not self._is_parked:
            done = math.floor(movers.clock.frames(now) / _LONGEST_STEP + 1e-6)
            ends.append(movers.clock.seconds((done + 1) * _LONGEST_STEP))
        self._limit, self._ball = max(min(min(ends) - now, limit), SHORTEST_LEG), ball

    def step(self, state: MotionState, resting: list[_Contact], is_bounce: bool) -> Step | None:
        """Return the step, or None if nothing holds the ball up after all."""
        carrier, time_left = self._carrier, self._movers.end - self._now
        velocity = minus(state.velocity, carrier.track.velocity)
        seen = MotionState(state.position, velocity, minus(state.spin, carrier.pose.spin))
        fixed = [contact for contact in resting if contact.keeps_up_with(carrier, self._limit)]
        pushers = [contact for contact in resting if contact not in fixed]
        roll = Roll(seen, ZERO, ZERO, math.inf)
        # On a turning body the weight depends on the motion, so a first try tells that halfway.
        for _ in range(2 if any(carrier.pose.spin) else 1):
            found = self._roll(seen, self._weight(roll), fixed, pushers)
            if found is None:
                return None
            roll, held = found
            if not _travels(roll):
                break

        is_resting, is_spinning = not _travels(roll), math.isfinite(roll.duration)
        if is_resting and time_left < 1e-7 and not (is_spinning and self._is_parked):
            return Step(None, state, is_bounce)
        limit = min(self._limit, roll.duration)
        if is_resting and time_left >= 1e-7:
            limit = min(limit, time_left)
        duration = max(self._time_to_contact(roll, limit, held), SHORTEST_LEG)
        path, end = self._in_world(roll, duration)
        is_waiting = is_resting and not is_spinning and carrier.stretch.is_still
        return Step(path.leg(duration, is_bounce), end, is_bounce, is_waiting, duration >= limit)

    def _weight(self, roll: Roll) -> Triple:
        """Return the weight that is felt on the carrier halfway through a roll."""
        carrier, half = self._carrier, max(min(self._limit, roll.duration), SHORTEST_LEG) / 2
        position, velocity, spin = roll.state_at(half)
        first, pose = carrier.pose, carrier.stretch.pose(self._now + half)
        track = carrier.stretch.track(first.own(position), self._now + half)
        # A roll keeps the axes that the carrier has at its start.
        felt = first.vector(pose.own_vector(plus(self._ball.weight, track.square, -2.0)))
        weight = plus(felt, cross(first.spin, velocity), -2.0)
        if not self._grips(roll):
            return weight
        # A ball that grips has its spin turned along with the carrier, and resists that.
        twist = plus(cross(first.spin, spin), minus(pose.spin, first.spin), 1 / half)
        return plus(weight, cross(carrier.normal, twist), self._ball.inertia * self._ball.radius)

    def _grips(self, roll: Roll) -> bool:
        _, velocity, spin = roll.start
        slip = plus(velocity, cross(spin, self._carrier.normal), -self._ball.radius)
        return length(slip) < _SAME_SPEED

    def _roll(
        self, seen: MotionState, weight: Triple, fixed: list[_Contact], pushers: list[_Contact]
    ) -> tuple[Roll, list[_Contact]] | None:
        """Return the roll as the carrier sees it, and the surfaces that it stays on."""
        normals = [contact.normal for contact in fixed]
        support = support_under(weight, normals)
        if not support.contacts:
            return None
        strength, carried = length(weight), self._carrier.track
        ball = replace(self._ball, force=Gravity(np.array(weight) / -strength, strength))
        seen = settled(ball, seen._replace(velocity=support.allowed(seen.velocity)), normals)

        def rolled() -> tuple[Roll, list[_Contact]]:
            held = [
                contact for contact in fixed if dot(seen.velocity, contact.normal) < _SAME_SPEED
            ]
            roll = ball.roll(seen, support, [contact.normal for contact in held])
            return roll or Roll.at_rest(seen.position), held

        roll, held = rolled()
        # What pushes it along does so in unseen hops.
        for pusher in pushers:
            way = support.allowed(pusher.normal)
            parting = pusher.parting(plus(roll.start.velocity, carried.velocity))
            if parting < _SAME_SPEED and length(way) > 0.05:
                gain = minus(minus(pusher.track.square, carried.square), roll.cubic.square)
                nudge = max(skim_speed(2 * dot(gain, way)), _SLOWEST_NUDGE) - min(parting, 0.0)
                seen = seen._replace(velocity=plus(seen.velocity, way, nudge / dot(way, way)))
                roll, held = rolled()
        return roll, held

    def _own(self, roll: Roll) -> Cubic:
        pose, (start, velocity, square, _) = self._carrier.pose, roll.cubic
        return Cubic(pose.own(start), pose.own_vector(velocity), pose.own_vector(square), ZERO)

    def _in_world(self, roll: Roll, duration: float) -> tuple[Roll, MotionState]:
        """Return the steady motion that joins the true start, middle and end, and the end state."""
        stretch, own = self._carrier.stretch, self._own(roll)
        start, first_spin = roll.start.position, plus(roll.start.spin, self._carrier.pose.spin)
        pose, last = stretch.pose(self._now + duration), own.after(duration)
        velocity = plus(pose.velocity(last.start), pose.vector(last.velocity))
        spin = roll.state_at(duration).spin
        if self._grips(roll):
            spin = plus(pose.vector(self._carrier.pose.own_vector(spin)), pose.spin)
        else:
            spin = plus(spin, self._carrier.pose.spin)
        end = MotionState(pose.point(last.start), velocity, spin)
        if duration < 1e-4:
            launch = plus(roll.start.velocity, self._carrier.track.velocity)
            acceleration = plus(roll.acceleration, self._carrier.track.square, 2.0)
        else:
            middle = stretch.pose(self._now + duration / 2).point(own.at(duration / 2))
            whole, half = minus(end.position, start), minus(middle, start)
            launch = scaled(plus(whole, half, -4.0), -1 / duration)
            acceleration = scaled(plus(whole, half, -2.0), 4 / duration**2)
        spin_rate = scaled(minus(spin, first_spin), 1 / duration)
        return Roll(MotionState(start, launch, first_spin), acceleration, spin_rate, duration), end

    def _time_to_contact(self, roll: Roll, limit: float, fixed: list[_Contact]) -> float:
        """Return when it hits another surface or leaves one of these, or the limit."""
        movers, now, radius, carrier = self._movers, self._now, self._ball.radius, self._carrier
        path = self._in_world(roll, limit)[0]
        touched = {None: STANDING} | {c.mover: c.stretch for c in self._contacts}
        for mover, stretch in touched.items():
            if mover is not carrier.mover:
                motion = seen_from(stretch, now, path.cubic, limit) if mover else path.cubic
            elif _travels(roll):
                motion = self._own(roll)
            else:
                continue
            supports = [contact.touch for contact in fixed if contact.mover is mover]
            world = mover.alone if mover else movers.still
            limit = rolling_time(world, motion, radius, limit, supports)
        return min(limit, time_to_mover(movers, now, path.cubic, radius, limit, touched))
