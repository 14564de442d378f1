"""How the object turns in flight, as rotations in world space away from its release pose.

All but free spin work on one flight, or on arrays with a row for each of many.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from ...errors import ThrowError
from ...maths import quaternions as quat
from ...maths.cubics import smoothstep
from ...maths.vectors import Array, Numbers, across, cross, dot, lengths, unit
from ...notes import Note, Suggestion
from ...settings.declarations import MAX_TURNS, Settings
from ..air import AirArc
from ..axe_edge import Edge
from ..forces import Path
from ..parabola import Arc
from ..situation import Release, World
from .free_spin import FreeSpin, Inertia
from .free_spin_aim import LandingSearch

METRES_PER_TURN = 2.0  # as knives and axes are thrown in competition
_FASTEST_TURNS_PER_SECOND = 6.0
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
        angle = _nearest(2 * np.arctan2(dot(rotation[..., 1:], axis), rotation[..., 0]), self.angle)
        rest = quat.to_axis_angle(quat.multiply(rotation, quat.about(axis, -angle)))
        return Tumble(axis, angle, self.duration, *rest)


@dataclass(frozen=True)
class Swung:
    """Another spin, plus a steady swing."""

    spin: Spin
    axis: Array
    rate: float  # radians a second

    @property
    def turns(self) -> Numbers:
        return self.spin.turns

    def at(self, times: Array) -> Array:
        return quat.multiply(quat.about(self.axis, self.rate * times), self.spin.at(times))


def arriving_at(spin: Spin, duration: float, rotation: Array) -> Spin:
    """Return the spin, changed as little as it must be to reach a rotation after the duration."""
    if isinstance(spin, Tumble):
        return spin.ending_at(rotation)
    lacking = quat.multiply(rotation, quat.conjugate(spin.at(np.asarray(duration))))
    axis, angle = quat.to_axis_angle(lacking)
    return Swung(spin, axis, angle / duration)


@dataclass(frozen=True)
class Gathered:
    """A spin that makes lift, and so is turned into the catcher's grip only at the last moment."""

    spin: Spin
    axis: Array
    angle: Numbers
    duration: float

    @classmethod
    def of(cls, spin: Spin, duration: float, rotation: Array) -> Spin:
        lacking = quat.multiply(rotation, quat.conjugate(spin.at(np.asarray(duration))))
        return cls(spin, *quat.to_axis_angle(lacking), duration)

    @property
    def turns(self) -> Numbers:
        return self.spin.turns

    def at(self, times: Array) -> Array:
        progress = smoothstep(1 - (self.duration - times) / min(_TWIST_SECONDS, self.duration / 2))
        return quat.multiply(quat.about(self.axis, self.angle * progress), self.spin.at(times))


class Gliding:
    """A disc spins about its top, which turns from the held pose to where the air puts it."""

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
class Squared:
    """A tumble that first twists out of the held pose, into the plane that it turns in."""

    tumble: Tumble
    twist_axis: Array
    twist_angle: Numbers

    @property
    def turns(self) -> Numbers:
        return self.tumble.turns

    def at(self, times: Array) -> Array:
        progress = smoothstep(times / np.minimum(_TWIST_SECONDS, self.tumble.duration / 2))
        twist = quat.about(self.twist_axis, self.twist_angle * progress)
        return quat.multiply(self.tumble.at(times), twist)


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


class SpinChooser:
    """Makes the spin that the settings ask for, for any arc that the solver tries."""

    def __init__(self, settings: Settings, release: Release, world: World, factor: Numbers) -> None:
        """`factor` varies the turns within a volley."""
        self._settings, self._release, self._frame_time = settings, release, world.clock.frame_time
        self._factor, self._turn_length = factor, METRES_PER_TURN / world.metres
        self.tip, self._search = release.axes[..., 1, :], LandingSearch()
        # A character's longest axis would give a jump straight up an odd axis to turn about.
        has_tip = settings.spin != "NONE" and not settings.is_body
        leads = settings.spin == "AIM" or settings.land_rotation == "TIP_FIRST"
        self.edge: Edge | None = None
        if settings.land_rotation == "EDGE_FIRST":
            self.edge = release.edge(settings.tip_axis)
        if self.edge:
            self.tip = self.edge.bite
        elif has_tip or leads or settings.touches_with_tip:
            self.tip = release.tip(settings.tip_axis)[0]

    def choose(self, arc: Path, travel: Array, target_orientation: Array) -> Spin:
        """`travel` runs from the object to the target, which fixes the way that is forward."""
        spin = self._as_asked(arc, travel, target_orientation)
        if self._settings.keeps_grip and self._settings.spin not in ("TUMBLE", "FREE"):
            turn = quat.multiply(target_orientation, quat.conjugate(self._release.orientation))
            arriving = Gathered.of if self._settings.lifts else arriving_at
            return arriving(spin, arc.duration, turn)
        return spin

    def _as_asked(self, arc: Path, travel: Array, target_orientation: Array) -> Spin:
        settings = self._settings
        if settings.lifts and isinstance(arc, AirArc):
            if settings.glides:
                return Gliding(arc, self._release.disc_top(arc.up))
            rate = np.array(arc.spin)
            return Tumble(unit(rate), float(lengths(rate)) * arc.duration, arc.duration)
        if settings.spin == "NONE":
            return NoSpin()
        if settings.spin == "INHERIT":
            return self._inherited(float(arc.duration))
        if settings.spin == "AIM":
            side = self._side(arc.velocity_at(arc.apex_time), arc.up)
            turns = (settings.turns or 0.0) * self._factor
            return AlongVelocity.of(arc, side, self.tip, turns, self._frame_time)

        if self.edge:
            # The blade's plane must hold the pivot's path, and an axe's origin is far from that.
            travel = travel + self._release.origin - arc.start
        if settings.spin_axis == "AUTO":
            axis = self._side(travel, arc.up)
        else:
            axis = self._release.axes[..., "XYZ".index(settings.spin_axis), :]
        turns = self._natural_turns(arc, travel) if settings.turns is None else settings.turns
        turns = turns * self._factor
        steady = Tumble(axis, math.tau * turns, arc.duration)
        if settings.lands_like_target:
            steady = self._landing_like(steady, target_orientation)
        elif self.edge:
            landed = self._edge_first(self.edge, arc, self._side(travel, arc.up))
            if settings.spin == "TUMBLE" and settings.spin_axis == "AUTO":
                twist = quat.swing(self.edge.normal, axis)
                landed = quat.multiply(landed, quat.conjugate(quat.about(*twist)))
                orientation = quat.multiply(landed, self._release.orientation)
                return Squared(self._landing_like(steady, orientation), *twist)
            steady = self._landing_like(steady, quat.multiply(landed, self._release.orientation))
        elif settings.land_rotation != "ANY":
            steady = self._landing_tip_first(steady, arc)
        return self._torque_free(steady, float(turns)) if settings.spin == "FREE" else steady

    def _inherited(self, duration: float) -> Spin:
        sweep = self._release.spin * duration
        if (turns := float(lengths(sweep)) / math.tau) > MAX_TURNS:
            template = (
                "The spin that it has would make {turns:,} turns, and the limit is {most:,}; give "
                "a shorter flight, or set Spin to TUMBLE."
            )
            figures = {"turns": math.ceil(turns), "most": MAX_TURNS}
            raise ThrowError(
                Note("too_many_turns", template, Suggestion("spin", "TUMBLE"), **figures)
            )
        if turns < 1e-6:
            return NoSpin()
        return FreeSpin(self._inertia, sweep, sweep, 1.0, duration)

    def _landing_like(self, wanted: Tumble, orientation: Array) -> Tumble:
        return wanted.ending_at(
            quat.multiply(orientation, quat.conjugate(self._release.orientation))
        )

    def _landing_tip_first(self, wanted: Tumble, arc: Path) -> Tumble:
        axis, heading = wanted.axis, arrival_heading(arc)
        start, end = across(self.tip, axis), across(heading, axis)
        quarter_on = cross(axis, start)
        angle = _nearest(np.arctan2(dot(quarter_on, end), dot(start, end)), wanted.angle)
        # With the tip along the axis, as in a spiral, any number of turns will do.
        angle = np.where(np.minimum(dot(start, start), dot(end, end)) > 0.01, angle, wanted.angle)
        turned = start * np.cos(angle)[..., None] + quarter_on * np.sin(angle)[..., None]
        return Tumble(axis, angle, wanted.duration, *quat.swing(self.tip - start + turned, heading))

    def _edge_first(self, edge: Edge, arc: Path, side: Array) -> Array:
        """Return the turn from the release to biting along the arrival, with the blade upright."""
        heading = arrival_heading(arc)
        side = unit(across(side, heading))
        held = np.array([edge.bite, edge.normal, cross(edge.bite, edge.normal)])
        return quat.from_matrix(np.array([heading, side, cross(heading, side)]).T @ held)

    def _torque_free(self, steady: Tumble, turns: float) -> FreeSpin:
        """Return the free spin that starts as the steady one does, or that lands as it does."""
        angle, landed = float(steady.angle), steady.at(np.asarray(steady.duration))

        def miss(rotation: Array) -> Array:
            if not (self._settings.lands_like_target or self.edge):
                return quat.rotate(rotation, self.tip) - quat.rotate(landed, self.tip)
            return quat.miss(rotation, landed)

        sweep = asked = steady.axis * angle
        if self._settings.land_rotation != "ANY" or self._settings.keeps_grip:
            sweep = self._search.sweep(self._inertia, miss, steady.axis, angle, turns)
        return FreeSpin(self._inertia, sweep, asked, math.copysign(1.0, angle), steady.duration)

    @cached_property
    def _inertia(self) -> Inertia:
        return Inertia(self._release.shape.inertia)

    def _side(self, travel: Array, up: Array) -> Array:
        """Return up × travel. Straight up or down, the object's own pose picks the side."""
        side = cross(up, travel)
        size = lengths(side)[..., None]
        if size.min() > 1e-4:
            return side / size
        axes = self._release.axes
        for other in cross(up, self.tip), across(axes[..., 0, :], up), across(axes[..., 1, :], up):
            side = np.where(lengths(side)[..., None] > 1e-4, side, other)
        return unit(side)

    def _natural_turns(self, arc: Path, travel: Array) -> Numbers:
        # Past a quarter turn in a frame, the eye loses the direction.
        fastest = arc.duration * min(_FASTEST_TURNS_PER_SECOND, 0.25 / self._frame_time)
        turns = np.minimum(np.minimum(lengths(travel) / self._turn_length, fastest), MAX_TURNS)
        return np.maximum(np.rint(turns), 1.0)


def arrival_heading(arc: Path) -> Array:
    # The small term gives a heading to a throw that arrives at rest.
    return unit(arc.velocity_at(arc.duration) + 1e-6 * arc.velocity)


def final_spin(spin: Spin, duration: Numbers) -> Array:
    """Return the angular velocity at the end."""
    before, after = (spin.at(np.asarray(duration * share)) for share in (1 - 1e-6, 1))
    return np.asarray(quat.miss(after, before) / np.asarray(duration * 1e-6)[..., None])


def _nearest(angle: Numbers, wanted: Numbers) -> Numbers:
    """Add the whole turns that bring the angle nearest to the wanted one; on a tie, fewer."""
    return angle + math.tau * np.rint((wanted - angle) / math.tau - np.copysign(1e-6, wanted))
