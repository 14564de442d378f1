"""The first arc: from the release onto the target, or through an apex."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from ..collision.ball.dynamics import POINT_RADIUS, Ball
from ..collision.bodies import Body, Surroundings
from ..collision.engine import LandingSource
from ..errors import ThrowError
from ..maths import quaternions
from ..maths.roots import fixed_point, rising_root
from ..maths.vectors import Array, across, length, perpendicular
from ..motion.air import AirArc, Drag
from ..motion.clock import SHORTEST_FLIGHT
from ..motion.flight import Flight
from ..motion.forces import Force, Path, force_of
from ..motion.lift import likely_glide
from ..motion.parabola import Arc
from ..motion.segments import Leg, SpunArc
from ..motion.situation import Course, Destination, Release, Variation, World, orientation_of
from ..motion.time_warp import TimeWarp
from ..notes import Note, Suggestion
from ..settings.declarations import (
    EARTH_GRAVITY,
    LAST_FRAME,
    MAX_FRAMES,
    SETTINGS,
    SPINNING,
    Settings,
)
from ..settings.presets import ANY_BALL, BALLS
from . import search
from .arc_rules import Deadline, Rule, Timing, choose_rule, require_gravity, varies_solved_time
from .bends import Bend
from .contact_point import BodyContact, ContactPoint
from .goals import AtPoint, OnTarget, Reach
from .shooter import InAir, Shooter
from .steering import Steering

_SPEED_OF_SOUND = 340.0  # m/s; past this, drag is no longer quadratic
_DISC_RISE = 0.05  # of the distance
_NO_SHIFT: Array = np.zeros(3)


class ArcSolver:
    """One throw's inputs, and the arc that brings its contact point onto the target."""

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
        self.landings, self.course = landings, course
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
        self.target, self.force = (
            OnTarget(destination, self.arrivals),
            force_of(settings, world, release),
        )
        _check_lift(settings, self.force)
        self.start_shift = self.end_shift = _NO_SHIFT
        self.colliders = colliders
        self.steering = Steering(settings, course.via, self.clock, self.warp, world.metres)
        self._bend: Bend | None = None
        self._geometry: Surroundings | None = None
        self._shooter: Shooter | None = None  # kept, so that each attempt starts from the last

    def move_ends(self, start_shift: Array, end_shift: Array) -> None:
        """From now on, solve arcs that start and end so far from the release and the target."""
        self.start_shift, self.end_shift = start_shift, end_shift
        self.start = self.contact.start + start_shift
        self.target = OnTarget(self.target.destination, self.arrivals, end_shift)

    def with_settings(self, settings: Settings) -> "ArcSolver":
        """Return a solver for another arc in the same set."""
        other = copy(self)
        other.settings = settings
        other.steering = Steering(
            settings, self.course.via, self.clock, self.warp, self.world.metres
        )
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
        return Ball(
            self.radius,
            *surface,
            force,
            shortest_hop,
            BALLS.get(settings.preset or "", ANY_BALL).inertia,
        )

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
        level, shifts = (
            float(self.start @ up),
            (float(self.start_shift @ up), float(self.end_shift @ up)),
        )
        return choose_rule(
            settings, gravity, level, self.deadline(settings.land_frame), self.factor, shifts
        )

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

    def solve(self, goal: OnTarget) -> SpunArc:
        if self.settings.apex is not None:
            return self._through_apex(goal.point(0.0))
        solve = partial(self._on_time, goal)
        if self.course.via:
            end, moves = goal.point(0.0), goal.destination.moves
            return self.steering.through_via(solve, self.force, self.start, end, moves)
        return self.steering.curved(solve, self.rule, self.force)

    def _on_time(self, goal: OnTarget, rule: Rule, force: Force, bend: Bend | None) -> SpunArc:
        """Solve by the rule, and again for the time that a volley or whole frames make of that."""
        self._shooter, self._bend = None, bend
        found = self._onto_target(goal, rule, force)
        if self.factor != 1 and varies_solved_time(self.settings):
            rule = Deadline(force.gravity, found.path.duration * self.factor)
            found = self._onto_target(goal, rule, force)
        if self.settings.whole_frames:
            duration = float(self.arrivals.whole_duration(found.path.duration))
            # Playing it faster keeps the path; a given height holds even if the target moves.
            force = force.under(found.path.gravity).sped_up(found.path.duration / duration)
            self._shooter = None
            found = self._onto_target(goal, Deadline(force.gravity, duration, rule.ceiling), force)
        return found

    def deadline(self, land: float | None) -> float | None:
        frame = self.release.frame
        if land is None or frame + SHORTEST_FLIGHT <= land <= frame + MAX_FRAMES:
            return None if land is None else self.clock.seconds(land)
        kind, limit = "too_long", frame + MAX_FRAMES
        template = "A throw lasts at most {most:,} frames; Land Frame must be at most {limit}."
        if land < limit:
            kind, limit = "too_brief", math.floor(frame + SHORTEST_FLIGHT) + 1
            template = (
                "Land Frame is {land} but the release is on frame {frame}; it must be later, "
                "such as {limit}."
            )
        figures = {"land": land, "frame": frame, "limit": limit, "most": MAX_FRAMES}
        raise ThrowError(Note(kind, template, Suggestion("land_frame", limit), **figures))

    def _through_apex(self, apex: Array) -> SpunArc:
        force, up = self.force, self.world.up
        require_gravity(self.settings, force.gravity)
        if (top := float((apex - self.start) @ up)) <= 1e-6:
            template = "The apex is {depth:length} below the release; it must be above it."
            raise ThrowError(Note("apex_too_low", template, depth=abs(top)))
        rise_time = math.sqrt(2 * top / force.gravity)
        arc: Path = Arc.through(self.start, apex, up, force.gravity, rise_time)
        if isinstance(force, Drag):
            shooter = Shooter(InAir(self.start, self.clock, force, rise_time), AtPoint(apex))
            shot, is_met = search.ending_at_apex(shooter)
            if not shot or not is_met or shot.speed > self._fastest_launch:
                raise ThrowError(_too_far(force, self._fastest_launch))
            arc = shot.arc
        arc = arc.lasting(arc.time_down_to(float(self.contact.start @ up)) or math.inf)
        self.check_duration(arc.duration)
        if self.settings.whole_frames:
            duration = float(self.arrivals.whole_duration(arc.duration))
            pace = arc.duration / duration
            arc = force.sped_up(pace).launch(self.start, arc.velocity * pace, duration)
        travel = across(arc.position(arc.duration) - self.start, up)
        return SpunArc(arc, self.contact.spins.choose(arc, travel, quaternions.IDENTITY))

    def _onto_target(self, goal: OnTarget, rule: Rule, force: Force) -> SpunArc:
        """Iterate, as the pivot's end depends on the landing pose, and that on the arc."""
        tried: list[tuple[SpunArc, Timing]] = []

        def lever_after(lever: Array) -> Array:
            arc, timing = self._attempt(goal.shifted(-lever), rule, force)
            if self.settings.is_body and not timing.refusal:  # before all those poses are read
                self.check_duration(arc.duration)
            tried.append((self.spun(arc, goal.matrix(arc.duration)), timing))
            return self._lever_of(tried[-1][0])

        in_air = isinstance(force, Drag)
        is_integrated = in_air or self.settings.spin in ("FREE", "INHERIT")
        precision = self.target.noise + (3e-5 if is_integrated else 1e-6)
        unturned = self.contact.lever(quaternions.IDENTITY)
        has_converged = bool(fixed_point(lever_after, unturned, precision)[1])
        if not has_converged and not in_air:
            lever = self._lever_by_sag(goal, rule, tried[-1][0].path)
            has_converged = length(lever_after(lever) - lever) < 1e-4
        found, timing = tried[-1]
        if timing.refusal:
            raise ThrowError(timing.refusal)
        self.check_duration(timing.duration)
        if not has_converged:
            template = (
                'The target is too close for "{name}" to turn onto it; move it at least '
                "{distance:length} away, or give a higher arc."
            )
            name, distance = self.release.name, 4 * self.release.shape.radius
            raise ThrowError(Note("too_close", template, name=name, distance=distance))
        return found

    def _lever_of(self, arc: SpunArc) -> Array:
        end = arc.path.duration
        return self.contact.lever(arc.rotation(np.asarray(end)), self.arrivals.frames(end))

    def _lever_by_sag(self, goal: OnTarget, rule: Rule, near: Path) -> Array:
        """Search the arc's sag (gravity × time²), since arriving near the apex upsets iteration."""
        time, up = near.duration, self.world.up
        target, end = goal.matrix(time), goal.point(time)
        lever: Array = np.zeros(3)

        def excess_sag(log_gravity: float) -> float:
            def lever_after(guess: Array) -> Array:
                nonlocal lever
                arc = Arc.through(self.start, end - guess, up, math.exp(log_gravity), time)
                lever = self._lever_of(self.spun(arc, target))
                return lever

            fixed_point(lever_after, lever, 1e-13)
            timing = rule.timing(Reach.of(end - lever - self.start, up))
            return math.exp(log_gravity) * time**2 - timing.gravity * timing.duration**2

        excess_sag(rising_root(excess_sag, math.log(near.gravity or 1e-9), 0.01, 1e-8))
        return lever

    def _attempt(self, goal: OnTarget, rule: Rule, force: Force) -> tuple[Path, Timing]:
        """Return the arc that brings the pivot to the goal, or else the nearest, with a refusal."""
        up, frame_time, target = self.world.up, self.clock.frame_time, goal.destination

        def reach_at(time: float) -> Reach:
            return Reach.of(goal.point(time) - self.start, up)

        chases = target.moves and not isinstance(force, Drag)
        timing = rule.intercept(reach_at, frame_time) if chases else rule.timing(reach_at(0.0))
        if timing is None:
            template = (
                '"{name}" moves so that this throw never catches it; give {remedy}, or a Land '
                "Frame."
            )
            raise ThrowError(Note("never_caught", template, name=target.name, remedy=rule.remedy))
        time = min(max(timing.duration, 1e-6), 2 * MAX_FRAMES * frame_time)
        if not isinstance(force, Drag) or not timing.gravity:
            return Arc.through(self.start, goal.point(time), up, timing.gravity, time), timing
        if self.settings.glides and rule.duration is None:
            time = max(time, likely_glide(reach_at(0.0).out * self.world.metres))
        play = InAir(self.start, self.clock, force, time, self._bend)
        self._shooter = self._shooter or Shooter(play, goal)
        self._shooter.goal = goal
        shot, refusal = rule.shoot(self._shooter, timing.gravity)
        limit = max(self._fastest_launch, 1.01 * (self.settings.speed or 0.0))
        if shot is None or (shot.speed > limit and not refusal):
            if not refusal and self.settings.topspin and _is_steep(reach_at(0.0), timing):
                text = "With Topspin, no toss this steep gets there; drop it, or aim further out."
                refusal = Note("out_of_reach", text, Suggestion("topspin", None))
            raise ThrowError(refusal or _too_far(force.under(timing.gravity), self._fastest_launch))
        too_low = rule.ceiling.top(shot.reach)[1] if rule.ceiling else None
        return shot.arc, Timing(shot.duration, shot.arc.gravity, too_low or refusal)

    @property
    def _fastest_launch(self) -> float:
        # A gravity many times the Earth's is that of a scene in smaller units.
        return _SPEED_OF_SOUND * max(1.0, self.force.gravity / EARTH_GRAVITY)

    def check_duration(self, duration: float) -> None:
        frames = duration / self.clock.frame_time
        if frames < SHORTEST_FLIGHT * (1 - 1e-9):
            template = (
                "This throw would be over in {frames} frames; move the target away from the "
                "object, or give a Max Height above 0 or a later Land Frame."
            )
            raise ThrowError(Note("too_brief", template, frames=frames))
        played = float(self.arrivals.frames(duration) - self.clock.start)
        if played < SHORTEST_FLIGHT * (1 - 1e-9) and self.settings.delay < 0:
            template = (
                "The flight lasts {frames} frames, so it would arrive before it leaves; Delay must "
                "be at least {least}."
            )
            frames = played - self.settings.delay
            least = min(math.ceil(1 - frames), 0)
            figures = {"frames": round(frames, 1), "least": least}
            raise ThrowError(Note("too_early", template, Suggestion("delay", least), **figures))
        if not (frames := max(frames, played)) <= MAX_FRAMES * (1 + 1e-9):
            template = (
                f"This throw would last {frames:,.6g} frames and the limit is {MAX_FRAMES:,}; "
                "give a lower or faster arc, or more gravity."
            )
            raise ThrowError(Note("too_long", template, frames=frames))
        if self.arrivals.frames(duration) > LAST_FRAME:
            template = "This throw would end past Blender's last frame; release it by frame {last}."
            last = math.floor(LAST_FRAME - frames)
            raise ThrowError(Note("too_late", template, Suggestion("frame", last), last=last))


def _check_lift(settings: Settings, force: Force) -> None:
    """Air is measured against the weight, so with no gravity there is none to bend a flight."""
    is_timed = settings.apex_time is not None or settings.land_frame is not None
    if force.gravity or (is_timed and settings.max_height is not None and not settings.sets_launch):
        return
    for name in SPINNING:
        if getattr(settings, name):
            template = (
                "With no gravity there is no air to bend it; drop {label}, or turn gravity on."
            )
            drop = Suggestion(name, None)
            raise ThrowError(Note("no_gravity", template, drop, label=SETTINGS[name].label))


def _warp_of(settings: Settings, release: Release, frame_time: float) -> TimeWarp:
    ending = settings.ending_kind
    return TimeWarp(
        settings.hang,
        settings.delay * frame_time,
        settings.slow_motion,
        joins_start=release.is_in_hand or settings.ease > 0 or settings.inherit > 0,
        joins_end=ending.follows_target or ending.simulates,
    )


def _is_steep(reach: Reach, timing: Timing) -> bool:
    """Tell whether it goes less far out than it rises over the straight line."""
    return reach.out < timing.gravity * timing.duration**2 / 8


def _too_far(drag: Drag, fastest: float) -> Note:
    """Return the refusal for a target that no launch reaches."""
    if drag.lift:
        text = (
            "With this lift, no launch reaches the target on that arc; give another Max Height, "
            "move the target nearer, or give less spin or Wind."
        )
        return Note("out_of_reach", text)
    up, still = drag.up, Drag(drag.up, drag.gravity, drag.terminal_speed, np.zeros(3))
    hardest = still.launch(np.zeros(3), fastest * (0.9 * perpendicular(up) + 0.436 * up))
    furthest = length(hardest.position(hardest.time_down_to(0.0) or 0.0))
    template = (
        "The target is out of reach through this air with this arc, even at {speed:speed:0}, "
        "which carries about {distance:length:1} in still air; move the target nearer, change the "
        "arc or the Wind, or raise Terminal Speed."
    )
    return Note("out_of_reach", template, speed=fastest, distance=furthest)
