"""How the object turns in flight, as rotations in world space away from its release pose.

Most work on one flight, or on arrays with a row for each of many.
"""

import math
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from ...maths import quaternions as quat
from ...maths.cubics import smoothstep
from ...maths.vectors import Array, Numbers, cross, dot, interpolated, unit
from ..paths.air import AirArc
from ..paths.forces import Path
from ..paths.parabola import Arc

METRES_PER_TURN = 2.0  # as knives and axes are thrown in competition
_AIM_EASE_FRAMES = 4.0
_TWIST_SECONDS = 0.25


class Spin(Protocol):
    @property
    def turns(self) -> Numbers: ...

    def at(self, times: Array) -> Array:
        """Return a continuous quaternion for each time, starting from the identity."""


@dataclass(frozen=True)
class NoSpin:
    turns: Numbers = 0.0

    def at(self, times: Array) -> Array:
        return np.broadcast_to(quat.IDENTITY, (*times.shape, 4))


@dataclass(frozen=True)
class Tumble:
    """Steady turning, plus the small steady swing that lands it in the wanted orientation."""

    axis: Array
    angle: Numbers
    duration: Numbers
    swing_axis: Array | None = None
    swing_angle: Numbers = 0.0

    @property
    def turns(self) -> Numbers:
        return self.angle / math.tau

    def at(self, times: Array) -> Array:
        progress = times / self.duration
        turned = quat.about(self.axis, self.angle * progress)
        if self.swing_axis is None:
            return turned
        return quat.multiply(quat.about(self.swing_axis, self.swing_angle * progress), turned)

    def ending_at(self, rotation: Array) -> "Tumble":
        """Return the tumble with the nearest number of turns that ends at a rotation."""
        axis = self.axis
        about_axis = 2 * np.arctan2(dot(rotation[..., 1:], axis), rotation[..., 0])
        angle = nearest_angle(about_axis, self.angle)
        rest = quat.to_axis_angle(quat.multiply(rotation, quat.about(axis, -angle)))
        return Tumble(axis, angle, self.duration, *rest)


@dataclass(frozen=True)
class SampledSpin:
    """A spin that was integrated or simulated in small steps."""

    times: Array
    rotations: Array
    turns: float
    twist: float = 0.0  # the most radians by which it tips its axis

    def at(self, times: Array) -> Array:
        return unit(interpolated(times, self.times, self.rotations))


@dataclass(frozen=True)
class Altered:
    """The base of spins that change another one, and count its turns as their own."""

    spin: Spin

    @property
    def turns(self) -> Numbers:
        return self.spin.turns


@dataclass(frozen=True)
class Swung(Altered):
    """Another spin, plus a swing that is complete after the duration."""

    axis: Array
    angle: Numbers
    duration: float
    is_late: bool  # it swings at the last moment, and not steadily

    def at(self, times: Array) -> Array:
        end, progress = self.duration, times / self.duration
        if self.is_late:
            progress = smoothstep(1 - (end - times) / min(_TWIST_SECONDS, end / 2))
        return quat.multiply(quat.about(self.axis, self.angle * progress), self.spin.at(times))


def arriving_at(spin: Spin, duration: float, rotation: Array, late: bool = False) -> Spin:
    """Return the spin, changed as little as it must be to reach a rotation after the duration.

    A spin that makes lift must be changed `late`, so that it stays true for most of the flight.
    """
    if isinstance(spin, Tumble) and not late:
        return spin.ending_at(rotation)
    lacking = quat.between(spin.at(np.asarray(duration)), rotation)
    return Swung(spin, *quat.to_axis_angle(lacking), duration, late)


@dataclass(frozen=True)
class Retimed(Altered):
    """A spin that gathers pace and loses it again, and still ends in the same orientation."""

    duration: float
    first: tuple[float, float]  # the seconds that the pace takes to change, and the pace at the end
    last: tuple[float, float]

    def at(self, times: Array) -> Array:
        (rise, early), (fall, late), end = self.first, self.last, self.duration
        pace = (end - (rise * early + fall * late) / 2) / (end - (rise + fall) / 2)
        own = pace * times
        if rise:
            own = own + (early - pace) * rise / 2 * (1 - np.maximum(1 - times / rise, 0) ** 2)
        if fall:
            own = own + (late - pace) * fall / 2 * np.maximum(1 - (end - times) / fall, 0) ** 2
        return self.spin.at(np.clip(own, 0.0, end))


class Gliding:
    """A disc's spin about its top, which turns from the held pose to where the air puts it."""

    def __init__(self, arc: AirArc, held_top: Array) -> None:
        self._arc, self._held_top, self._first = arc, held_top, arc.axes(np.asarray(0.0))
        self._rate = float(self._first @ arc.spin)
        self.turns = self._rate * arc.duration / math.tau

    def at(self, times: Array) -> Array:
        axis, angle = quat.swing(self._held_top, self._first)
        progress = smoothstep(times / min(_TWIST_SECONDS / 2, self._arc.duration / 2))
        spun = quat.about(self._held_top, self._rate * times)
        launched = quat.multiply(quat.about(axis, angle * progress), spun)
        return quat.multiply(quat.about(*quat.swing(self._first, self._arc.axes(times))), launched)


@dataclass(frozen=True)
class Squared(Altered):
    """A tumble that first twists out of the held pose, into the plane that it turns in."""

    spin: Tumble
    twist_axis: Array
    twist_angle: Numbers

    def at(self, times: Array) -> Array:
        progress = smoothstep(times / np.minimum(_TWIST_SECONDS, self.spin.duration / 2))
        twist = quat.about(self.twist_axis, self.twist_angle * progress)
        return quat.multiply(self.spin.at(times), twist)


@dataclass(frozen=True)
class AlongVelocity:
    """The tip follows the velocity, eased in from the held pose, and may roll about itself."""

    heading: "_Heading"
    tip: Array
    turns: Numbers
    ease_time: Numbers
    ease_axis: Array
    ease_angle: Numbers
    from_launch: Array

    @classmethod
    def of(cls, arc: Path, side: Array, tip: Array, turns: Numbers, frame_time: float) -> Self:
        turnover = np.minimum(4 * frame_time, np.minimum(top := arc.apex_time, arc.duration - top))
        heading = _Heading(arc, side, cross(side, arc.up), turnover)
        launch = heading.at(np.zeros(np.shape(arc.duration)))
        ease_time = np.minimum(_AIM_EASE_FRAMES * frame_time, arc.duration / 2)
        ease = quat.swing(tip, quat.rotate(launch, heading.forward))
        return cls(heading, tip, turns, ease_time, *ease, quat.conjugate(launch))

    def at(self, times: Array) -> Array:
        held = quat.about(self.ease_axis, self.ease_angle * smoothstep(times / self.ease_time))
        if np.count_nonzero(self.turns):
            roll = math.tau * self.turns * times / self.heading.arc.duration
            held = quat.multiply(held, quat.about(self.tip, roll))
        return quat.multiply(self.heading.at(times), quat.multiply(self.from_launch, held))


@dataclass(frozen=True)
class _Heading:
    """The rotation from level and forward to an arc's velocity."""

    arc: Path
    side: Array
    forward: Array
    turnover: Numbers  # seconds on either side of the apex

    def at(self, times: Array) -> Array:
        arc, velocity = self.arc, self.arc.velocity_at(times)
        upward, forward = velocity @ arc.up, dot(velocity, self.forward)
        if np.count_nonzero(forward < arc.gravity * self.turnover / 4 + 1e-5):
            # Thrown straight up, the velocity reverses in an instant; an arrow takes a few frames.
            away = (times - (top := arc.apex_time)) / np.maximum(self.turnover, 1e-12)
            lack = np.maximum(arc.gravity * self.turnover / 4 - forward, 0.0)
            forward = forward + lack * np.maximum(1 - away**2, 0.0) ** 2 * (self.turnover > 0)
            # At rest at either end, it points the way that it is about to go or has just come.
            is_resting = np.abs(upward) + np.abs(forward) < 1e-5
            upward = np.where(is_resting, np.where(top > 0, 1.0, -1.0), upward)
        pitch = quat.about(self.side, -np.arctan2(upward, forward))
        if isinstance(arc, Arc):
            return pitch
        # A crosswind takes it out of its plane.
        yaw = np.arctan2(dot(velocity, self.side), np.hypot(upward, forward))
        return quat.multiply(pitch, quat.about(arc.up, yaw))


def arrival_heading(arc: Path) -> Array:
    # The small term gives a heading to a throw that arrives at rest.
    return unit(arc.velocity_at(arc.duration) + 1e-6 * arc.velocity)


def final_spin(spin: Spin, duration: Numbers) -> Array:
    """Return the angular velocity at the end."""
    before, after = (spin.at(np.asarray(duration * share)) for share in (1 - 1e-6, 1))
    return np.asarray(quat.miss(after, before) / np.asarray(duration * 1e-6)[..., None])


def nearest_angle(angle: Numbers, wanted: Numbers) -> Numbers:
    """Add the whole turns that bring the angle nearest to the wanted one; on a tie, fewer."""
    return angle + math.tau * np.rint((wanted - angle) / math.tau - np.copysign(1e-6, wanted))
