"""The first arc: from the release onto the target, or through an apex."""

import math
from dataclasses import dataclass

import numpy as np

from ..collision.ball import Ball
from ..errors import ThrowError
from ..maths import quaternions
from ..maths.roots import rising_root, settle
from ..maths.vectors import Array, Numbers, across, length
from ..motion.air import Air, AirArc, Path, launch
from ..motion.flight import Flight
from ..motion.parabola import Arc
from ..motion.situation import Destination, Release, Variation, World, orientation_of
from ..motion.spin import Spin
from ..notes import figure
from ..settings.declarations import LAST_FRAME, MAX_FRAMES, Settings
from .aiming import ThroughAir, fastest_launch, too_far
from .arc_rules import (
    Deadline,
    Reach,
    Rule,
    Timing,
    ceiling_of,
    choose_rule,
    require_gravity,
    stretches,
)
from .contact_point import Contact
from .families import Shot
from .intercept import intercept
from .shooting import shoot

POINT_RADIUS = 1e-4  # of an object with no mesh
SHORTEST_FLIGHT = 0.1  # frames; Blender merges keys that are much closer


def whole_duration(frame: Numbers, duration: Numbers, frame_time: float) -> Numbers:
    """Return the nearest duration that ends on a whole frame."""
    landing = np.maximum(np.rint(frame + duration / frame_time), np.ceil(frame + SHORTEST_FLIGHT))
    return (landing - frame) * frame_time


@dataclass(frozen=True)
class Attempt:
    arc: Path
    spin: Spin
    timing: Timing


class Lander:
    """Solves the arc that brings the contact point, not the pivot, onto the target."""

    def __init__(
        self,
        settings: Settings,
        world: World,
        release: Release,
        destination: Destination,
        variation: Variation,
    ) -> None:
        self.settings, self.world, self.release = settings, world, release
        self.destination = destination
        self.gravity = world.gravity * settings.gravity_scale
        self.air = None
        if settings.terminal_speed is not None:
            self.air = Air(settings.terminal_speed, np.array(settings.wind))
        self.contact = Contact(settings, world, release, variation.turns)
        self.start, self.spins, self._factor = self.contact.start, self.contact.spins, variation.arc
        self.nudge = np.zeros(3)  # moves the arrival off the target, out of a surface
        self._through_air: ThroughAir | None = None

    def rule(self) -> Rule:
        level = float(self.start @ self.world.up)
        return choose_rule(self.settings, self.gravity, level, self._deadline(), self._factor)

    def solve(self, whole_frames: bool) -> tuple[Path, Spin]:
        self._through_air = None
        if self.settings.apex is not None:
            return self._through_apex(whole_frames)
        rule = self.rule()
        found = self._onto_target(rule, self.air)
        if self._factor != 1 and stretches(self.settings):
            rule = Deadline(self.gravity, found.arc.duration * self._factor, None)
            found = self._onto_target(rule, self.air)
        if whole_frames:
            arc = found.arc
            duration = self._whole_duration(arc)
            pace = arc.duration / duration
            # Playing it faster keeps the path; a given height holds even if the target moves.
            ceiling = ceiling_of(rule)
            self._through_air = None
            found = self._onto_target(
                Deadline(arc.gravity * pace**2, duration, ceiling),
                self.air and self.air.sped_up(pace),
            )
        return found.arc, found.spin

    def flight(self, arc: Path, spin: Spin) -> Flight:
        settings, release = self.settings, self.release
        uses_mass = settings.pivot == "MASS" and release.is_turning
        return Flight(
            release=release,
            world=self.world,
            arc=arc,
            spin=spin,
            pivot=self.contact.pivot,
            centre=release.shape.centre if uses_mass else self.contact.pivot,
            mass=settings.mass or release.mass,
            sets_rotation=self.contact.sets_rotation,
        )

    @property
    def radius(self) -> float:
        return max(float(self.release.shape.radius), POINT_RADIUS)

    def ball(self, gravity: float, arc: Path | None = None) -> Ball:
        settings = self.settings
        require_gravity(settings, gravity)
        return Ball(
            radius=self.radius,
            bounciness=settings.bounciness,
            friction=settings.friction,
            resistance=settings.rolling_resistance,
            up=self.world.up,
            gravity=gravity,
            air=arc.air if isinstance(arc, AirArc) else self.air,
            shortest_hop=0.75 * self.world.frame_time if settings.whole_frames else 0.0,
        )

    def frame_after(self, time: float) -> float:
        return self.release.frame + time / self.world.frame_time

    def target(self, time: float) -> Array:
        return self.destination.matrix_at(self.frame_after(time))

    @property
    def noise(self) -> float:
        """A moving target is read in single precision, and no answer is steadier than that."""
        return 1e-6 * length(self.target(0.0)[:3, 3]) + 3e-5 if self.destination.moves else 0.0

    def _deadline(self) -> float | None:
        land_frame, frame = self.settings.land_frame, self.release.frame
        if land_frame is None:
            return None
        if land_frame < frame + SHORTEST_FLIGHT:
            raise ThrowError(
                f"Land Frame is {figure(land_frame)} but the release is on frame {figure(frame)}; "
                f"it must be later, such as {math.floor(frame + SHORTEST_FLIGHT) + 1}."
            )
        if land_frame > frame + MAX_FRAMES:
            raise ThrowError(
                f"A throw lasts at most {MAX_FRAMES:,} frames; "
                f"Land Frame must be at most {figure(frame + MAX_FRAMES)}."
            )
        return (land_frame - frame) * self.world.frame_time

    def _whole_duration(self, arc: Path) -> float:
        return float(whole_duration(self.release.frame, arc.duration, self.world.frame_time))

    def _family(self, air: Air) -> ThroughAir:
        frame_time = self.world.frame_time
        times = SHORTEST_FLIGHT * frame_time / 2, 2 * MAX_FRAMES * frame_time
        self._through_air = self._through_air or ThroughAir(self.start, self.world.up, air, times)
        return self._through_air

    def _through_apex(self, whole_frames: bool) -> tuple[Path, Spin]:
        require_gravity(self.settings, self.gravity)
        up, apex = self.world.up, self.target(0.0)[:3, 3]
        top = float((apex - self.start) @ up)
        if top <= 1e-6:
            raise ThrowError(
                f"The apex is {figure(abs(top))} m below the release; it must be above it."
            )
        rise_time = math.sqrt(2 * top / self.gravity)
        arc: Path = Arc.through(self.start, apex, up, self.gravity, rise_time)
        if self.air:
            family = self._family(self.air).aimed(lambda _time: apex, self.gravity, rise_time)

            def sinking(parameter: float) -> float:
                shot = family.member(parameter)
                return -shot.final_climb if isinstance(shot, Shot) else shot

            shot = family.member(
                rising_root(sinking, family.guess, 0.1, 1e-8, family.low, family.high)
            )
            fastest = fastest_launch(self.gravity)
            if not isinstance(shot, Shot) or abs(shot.final_climb) > 1e-4 or shot.speed > fastest:
                raise ThrowError(too_far(self.air, up, self.gravity, fastest))
            arc = shot.arc
        arc = arc.lasting(arc.time_down_to(float(self.start @ up)) or math.inf)
        self.check_duration(arc.duration)
        if whole_frames:
            duration = self._whole_duration(arc)
            pace = arc.duration / duration
            air = self.air and self.air.sped_up(pace)
            arc = launch(self.start, arc.velocity * pace, up, self.gravity * pace**2, air)
            arc = arc.lasting(duration)
        travel = across(arc.position(arc.duration) - self.start, up)
        return arc, self.spins.choose(arc, travel, quaternions.IDENTITY)

    def _onto_target(self, rule: Rule, air: Air | None) -> Attempt:
        """Where the pivot must end depends on the landing pose, which may depend on the arc."""
        tried: list[Attempt] = []

        def lever_after(lever: Array) -> Array:
            tried.append(self._attempt(rule, lever, air))
            return self.contact.lever(tried[-1].spin.at(np.asarray(tried[-1].arc.duration)))

        precision = self.noise + (3e-5 if air or self.settings.spin == "FREE" else 1e-6)
        is_settled = bool(
            settle(lever_after, self.contact.lever(quaternions.IDENTITY), precision)[1]
        )
        if not is_settled and not air:
            lever = self._lever_by_bisection(rule, tried[-1].arc)
            is_settled = length(lever_after(lever) - lever) < 1e-4
        if refusal := tried[-1].timing.refusal:
            raise ThrowError(refusal)
        self.check_duration(tried[-1].timing.duration)
        if not is_settled:
            raise ThrowError(
                f'The target is too close for "{self.release.name}" to turn onto it; move it '
                f"at least {figure(4 * self.release.shape.radius)} m away, or give a higher arc."
            )
        return tried[-1]

    def _lever_by_bisection(self, rule: Rule, near: Path) -> Array:
        """Arriving almost at the apex, the arc is too touchy to iterate on, so search its sag."""
        target, time, up = self.target(near.duration), near.duration, self.world.up
        lever: Array = np.zeros(3)

        def excess_sag(log_gravity: float) -> float:
            def lever_after(guess: Array) -> Array:
                nonlocal lever
                end = target[:3, 3] + self.nudge - guess
                arc = Arc.through(self.start, end, up, math.exp(log_gravity), time)
                lever = self.contact.lever(self._spin(arc, target).at(np.asarray(time)))
                return lever

            settle(lever_after, lever, 1e-13)
            timing = rule.timing(Reach.of(target[:3, 3] + self.nudge - lever - self.start, up))
            return math.exp(log_gravity) * time**2 - timing.gravity * timing.duration**2

        excess_sag(rising_root(excess_sag, math.log(near.gravity or 1e-9), 0.01, 1e-8))
        return lever

    def _attempt(self, rule: Rule, lever: Array, air: Air | None) -> Attempt:
        up, frame_time = self.world.up, self.world.frame_time

        def end_at(time: float) -> Array:
            return self.target(time)[:3, 3] + self.nudge - lever

        def reach_at(time: float) -> Reach:
            return Reach.of(end_at(time) - self.start, up)

        if self.destination.moves and not air:
            timing = intercept(rule, reach_at, frame_time, self.destination.name)
        else:
            timing = rule.timing(reach_at(0.0))
        duration = min(max(timing.duration, 1e-6), 2 * MAX_FRAMES * frame_time)
        arc: Path = Arc.through(self.start, end_at(duration), up, timing.gravity, duration)
        if air and timing.gravity:
            family = self._family(air)
            outcome = shoot(
                rule,
                lambda gravity: family.aimed(end_at, gravity, duration),
                timing.gravity,
                self.frame_after,
            )
            fastest = fastest_launch(self.gravity)
            shot, limit = outcome.shot, max(fastest, 1.01 * (self.settings.speed or 0.0))
            if shot is None or (shot.speed > limit and not outcome.refusal):
                raise ThrowError(outcome.refusal or too_far(air, up, timing.gravity, fastest))
            arc, refusal = shot.arc, outcome.refusal
            if isinstance(rule, Deadline):
                refusal = rule.timing(shot.reach).refusal or refusal
            timing = Timing(arc.duration, arc.gravity, refusal)
        return Attempt(arc, self._spin(arc, self.target(arc.duration)), timing)

    def _spin(self, arc: Path, target: Array) -> Spin:
        orientation = quaternions.IDENTITY
        if self.settings.land_rotation == "TARGET":
            orientation = orientation_of(target)
        return self.spins.choose(arc, target[:3, 3] - self.release.origin, orientation)

    def check_duration(self, duration: float) -> None:
        frames = duration / self.world.frame_time
        if frames < SHORTEST_FLIGHT * (1 - 1e-9):
            raise ThrowError(
                f"This throw would be over in {figure(frames)} frames; move the target away from "
                "the object, or give a Max Height above 0 or a later Land Frame."
            )
        if not frames <= MAX_FRAMES * (1 + 1e-9):
            raise ThrowError(
                f"This throw would last {frames:,.6g} frames and the limit is {MAX_FRAMES:,}; "
                "give a lower or faster arc, or more gravity."
            )
        if self.release.frame + frames > LAST_FRAME:
            raise ThrowError(
                "This throw would end past Blender's last frame; "
                f"release it by frame {math.floor(LAST_FRAME - frames)}."
            )
