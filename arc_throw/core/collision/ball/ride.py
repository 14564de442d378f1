"""A ball that rolls or rests on something that moves.

Rolling is worked out as the carrying body sees it, where its acceleration adds to the weight.
"""

import math
from dataclasses import replace

import numpy as np

from ...maths.cubics import Cubic
from ...maths.float_vectors import ZERO, cross, dot, length, minus, plus, scaled
from ...maths.vectors import Triple
from ...motion.paths.parabola import Gravity
from ...motion.segments import MotionState
from ..movers import STANDING, Movers
from .dynamics import Ball, Roll
from .impacts import settled
from .mover_contacts import SAME_SPEED, MoverContact
from .steps import SHORTEST_LEG, Step, skim_speed
from .supports import support_under
from .sweep import rolling_time, seen_from, time_to_mover

_LONGEST_STEP = 0.5  # frames; a leg of a whole frame would get a key of its own
_SLOWEST_NUDGE = 0.01  # m/s; a slower ball would count as standing still


def _travels(roll: Roll) -> bool:
    return any(roll.start.velocity) or any(roll.acceleration)


class Ride:
    """One step of rolling or resting on the body that carries the ball."""

    def __init__(
        self,
        ball: Ball,
        movers: Movers,
        now: float,
        carrier: MoverContact,
        contacts: list[MoverContact],
        limit: float,
    ) -> None:
        self._movers, self._now, self._carrier, self._contacts = movers, now, carrier, contacts
        self._is_parked = all(contact.stretch.is_still for contact in contacts)
        ends = [contact.stretch.end for contact in contacts]
        if not self._is_parked:
            done = math.floor(movers.clock.frames(now) / _LONGEST_STEP + 1e-6)
            ends.append(movers.clock.seconds((done + 1) * _LONGEST_STEP))
        self._limit, self._ball = max(min(min(ends) - now, limit), SHORTEST_LEG), ball

    def step(self, state: MotionState, resting: list[MoverContact], is_bounce: bool) -> Step | None:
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
        return length(slip) < SAME_SPEED

    def _roll(
        self,
        seen: MotionState,
        weight: Triple,
        fixed: list[MoverContact],
        pushers: list[MoverContact],
    ) -> tuple[Roll, list[MoverContact]] | None:
        """Return the roll as the carrier sees it, and the surfaces that it stays on."""
        normals = [contact.normal for contact in fixed]
        support = support_under(weight, normals)
        if not support.contacts:
            return None
        strength, carried = length(weight), self._carrier.track
        ball = replace(self._ball, force=Gravity(np.array(weight) / -strength, strength))
        seen = settled(ball, seen._replace(velocity=support.allowed(seen.velocity)), normals)

        def rolled() -> tuple[Roll, list[MoverContact]]:
            held = [contact for contact in fixed if dot(seen.velocity, contact.normal) < SAME_SPEED]
            roll = ball.roll(seen, support, [contact.normal for contact in held])
            return roll or Roll.at_rest(seen.position), held

        roll, held = rolled()
        # What pushes it along does so in unseen hops.
        for pusher in pushers:
            way = support.allowed(pusher.normal)
            parting = pusher.parting(plus(roll.start.velocity, carried.velocity))
            if parting < SAME_SPEED and length(way) > 0.05:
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

    def _time_to_contact(self, roll: Roll, limit: float, fixed: list[MoverContact]) -> float:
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
