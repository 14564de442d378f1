"""One throw's inputs, and what every part of the solver works out from them."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from ..collision.ball.dynamics import POINT_RADIUS, Ball
from ..collision.bodies import Body, Surroundings
from ..collision.engine import LandingSource
from ..maths import quaternions
from ..maths.vectors import Array, length
from ..motion.flight import Flight
from ..motion.paths.air import AirArc
from ..motion.paths.forces import Force, Path, force_of
from ..motion.segments import Leg, SpunArc
from ..motion.situation import Course, Destination, Release, Variation, World, orientation_of
from ..motion.time_warp import TimeWarp
from ..settings.declarations import SPINNING, Settings
from ..settings.presets import ANY_BALL, BALLS
from ..settings.validation import without_setting
from .arcs.goals import Goal
from .arcs.refusals import require_gravity
from .arcs.rule import Rule
from .arcs.rules import choose_rule, derives_gravity
from .arcs.steering import Steering
from .contact_point import BodyContact, ContactPoint
from .time_limits import deadline_of

_DISC_RISE = 0.05  # of the distance
_NO_SHIFT: Array = np.zeros(3)


class ThrowSetup:
    """The settings, the scene and the object, with the start, force and clocks that they give."""

    def __init__(
        self,
        settings: Settings,
        world: World,
        release: Release,
        destination: Destination,
        colliders: Callable[[float], Sequence[Body]],
        variation: Variation,
        landings: LandingSource,
        course: Course,
    ) -> None:
        self.colliders, self.landings, self.course = colliders, landings, course
        self.settings, self.world, self.release = settings, world, release
        self.warp = _warp_of(settings, release, world.clock.frame_time)
        inputs = settings, world, release, variation.turns
        self.contact = (
            BodyContact(*inputs, self.warp) if settings.is_body else ContactPoint(*inputs)
        )
        self.start, self.factor = self.contact.start, variation.arc
        snaps = settings.whole_frames and self.contact.is_ball
        self.clock = world.clock.starting(release.frame, snaps)
        self.arrivals = self.clock._replace(stretch=self.warp.stretch, delay=settings.delay)
        self.target = Goal(destination, self.arrivals)
        self.force = force_of(settings, world, release)
        _check_lift(settings, self.force)
        self.start_shift = self.end_shift = _NO_SHIFT
        self.steering = Steering(settings, course.via, self.clock, self.warp, world.metres)
        self._geometry: Surroundings | None = None

    def move_ends(self, start_shift: Array, end_shift: Array) -> None:
        """From now on, solve arcs that start and end so far from the release and the target."""
        self.start_shift, self.end_shift = start_shift, end_shift
        self.start = self.contact.start + start_shift
        self.target = Goal(self.target.destination, self.arrivals, end_shift)

    def with_settings(self, settings: Settings) -> Self:
        """Return a copy for another arc in the same set."""
        other = copy(self)
        other.settings, other.steering = settings, replace(self.steering, settings=settings)
        return other

    def geometry(self, frame: float) -> Surroundings:
        """Return the colliders, as they stand on the frame for which they were first needed."""
        self._geometry = self._geometry or Surroundings(self.colliders(frame))
        return self._geometry

    @property
    def radius(self) -> float:
        return max(self.release.shape.radius, POINT_RADIUS)

    @property
    def centre(self) -> Array:
        """From the origin to the point whose earlier velocity counts."""
        uses_mass = self.settings.pivot == "MASS" and self.release.is_turning
        return self.release.shape.centre if uses_mass else self.contact.pivot

    def ball(self, force: Force) -> Ball:
        settings = self.settings
        if settings.bank is None or settings.ending_kind.bounces:  # a bank may be a straight line
            require_gravity(settings, force.gravity)
        shortest_hop = 0.75 * self.clock.frame_time if settings.whole_frames else 0.0
        surface = settings.bounciness, settings.friction, settings.rolling_resistance
        inertia = BALLS.get(settings.preset or "", ANY_BALL).inertia
        return Ball(self.radius, *surface, force, shortest_hop, inertia)

    def rule(self, settings: Settings | None = None) -> Rule:
        """Return the rule of its settings, or of others with another arc."""
        up, gravity, settings = self.world.up, self.force.gravity, settings or self.settings
        if settings.glides and not settings.gives_arc:
            # The slowest launch of a disc is a lob that stalls.
            distance = length(self.target.point(0.0) - self.start)
            # Tilted, it carries less of its weight, and the more so in a short and slow pass.
            banked = abs(settings.curve or 0.0) * (0.6 + 3 / max(distance * self.world.metres, 3))
            height = _DISC_RISE * distance + banked
            settings = replace(settings, max_height=height, height_from="HIGHEST")
        level, deadline = float(self.start @ up), deadline_of(settings.land_frame, self.clock)
        shifts = float(self.start_shift @ up), float(self.end_shift @ up)
        return choose_rule(settings, gravity, level, deadline, self.factor, shifts)

    def spun(self, arc: Path, target: Array) -> SpunArc:
        """Return an arc with the spin that the settings ask for, given the target's matrix."""
        is_matched = self.settings.lands_like_target
        orientation = orientation_of(target) if is_matched else quaternions.IDENTITY
        travel = target[:3, 3] - self.release.origin
        return SpunArc(arc, self.contact.spins.choose(arc, travel, orientation))

    def final_spin(self, arc: Path) -> Array:
        """Return the angular velocity with which an arc comes to its first bounce."""
        if not self.settings.is_turned:
            return np.zeros(3)
        if self.settings.lifts and isinstance(arc, AirArc):
            return np.array(arc.spin)
        return self.spun(arc, self.target.matrix(0.0)).final_spin()

    def flight(self, first: SpunArc, *legs: Leg) -> Flight:
        """Return the flight that arrives at the end of these segments."""
        settings, release = self.settings, self.release
        arrival = float(self.arrivals.frames(first.path.duration))
        poses = self.contact.poses(arrival)
        turns_itself = poses is not None and poses.turns_between(release.frame, arrival)
        return Flight(
            segments=(first, *legs),
            arrival=1 + len(legs),
            clock=self.clock,
            release=release,
            world=self.world,
            spin=first.spin,
            pivot=self.contact.pivot,
            centre=self.centre,
            mass=settings.mass or release.mass,
            sets_rotation=self.contact.sets_rotation or turns_itself,
            poses=poses,
            warp=self.warp,
        )


def _check_lift(settings: Settings, force: Force) -> None:
    """Refuse lift without gravity, since the air's forces are measured against the weight."""
    if force.gravity or (derives_gravity(settings) and not settings.sets_launch):
        return
    for name in SPINNING:
        if getattr(settings, name):
            text = "With no gravity there is no air to bend it; drop {label}, or turn gravity on."
            raise without_setting(name, "no_gravity", text)


def _warp_of(settings: Settings, release: Release, frame_time: float) -> TimeWarp:
    ending = settings.ending_kind
    return TimeWarp(
        settings.hang,
        settings.delay * frame_time,
        settings.slow_motion,
        joins_start=release.is_in_hand or settings.ease > 0 or settings.inherit > 0,
        joins_end=ending.follows_target or ending.simulates,
    )
