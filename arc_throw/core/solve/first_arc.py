"""The first arc: from the release onto the target, or through an apex."""

import math
from functools import partial

import numpy as np

from ..errors import ThrowError
from ..maths import quaternions
from ..maths.roots import fixed_point, rising_root
from ..maths.vectors import Array, across, length
from ..motion.paths.air import Drag
from ..motion.paths.forces import Force, Path
from ..motion.paths.lift import likely_glide
from ..motion.paths.parabola import Arc
from ..motion.segments import SpunArc, end_rotation
from ..notes import Note, Suggestion
from ..settings.declarations import EARTH_GRAVITY, MAX_FRAMES
from .arcs import search
from .arcs.bends import Bend
from .arcs.goals import Goal, Reach
from .arcs.refusals import require_gravity, too_far_in_air
from .arcs.rule import Rule, Timing
from .arcs.rules import Deadline, varies_solved_time
from .arcs.shooter import InAir, Shooter
from .throw_setup import ThrowSetup
from .time_limits import check_duration

_SPEED_OF_SOUND = 340.0  # m/s; past this, drag is no longer quadratic


class ArcSolver(ThrowSetup):
    """Finds the arc that brings the object's contact point onto a goal."""

    _bend: Bend | None = None
    _shooter: Shooter | None = None  # kept, so that each attempt starts from the last

    def solve(self, goal: Goal) -> SpunArc:
        if self.settings.apex is not None:
            return self._through_apex(goal.held(0.0))
        solve = partial(self._on_time, goal)
        if self.course.via:
            end, moves = goal.point(0.0), goal.destination.moves
            return self.steering.through_via(solve, self.force, self.start, end, moves)
        return self.steering.curved(solve, self.rule, self.force)

    def _on_time(self, goal: Goal, rule: Rule, force: Force, bend: Bend | None) -> SpunArc:
        """Return the rule's arc, retimed for a volley's variation and for whole frames."""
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

    def _through_apex(self, goal: Goal) -> SpunArc:
        force, up, apex = self.force, self.world.up, goal.point(0.0)
        require_gravity(self.settings, force.gravity)
        if (top := float((apex - self.start) @ up)) <= 1e-6:
            template = "The apex is {depth:length} below the release; it must be above it."
            raise ThrowError(Note("apex_too_low", template, depth=abs(top)))
        rise_time = math.sqrt(2 * top / force.gravity)
        arc: Path = Arc.through(self.start, apex, up, force.gravity, rise_time)
        if isinstance(force, Drag):
            shooter = Shooter(InAir(self.start, self.clock, force, rise_time), goal)
            shot, is_met = search.ending_at_apex(shooter)
            if not shot or not is_met or shot.speed > self._fastest_launch:
                raise ThrowError(too_far_in_air(force, self._fastest_launch))
            arc = shot.arc
        arc = arc.lasting(arc.time_down_to(float(self.contact.start @ up)) or math.inf)
        check_duration(arc.duration, self.arrivals)
        if self.settings.whole_frames:
            duration = float(self.arrivals.whole_duration(arc.duration))
            pace = arc.duration / duration
            arc = force.sped_up(pace).launch(self.start, arc.velocity * pace, duration)
        travel = across(arc.position(arc.duration) - self.start, up)
        return SpunArc(arc, self.contact.spins.choose(arc, travel, quaternions.IDENTITY))

    def _onto_target(self, goal: Goal, rule: Rule, force: Force) -> SpunArc:
        """Return the arc that hits, by iteration: the arc and the landing pose are linked."""
        tried: list[tuple[SpunArc, Timing]] = []

        def lever_after(lever: Array) -> Array:
            arc, timing = self._attempt(goal.shifted(-lever), rule, force)
            if self.settings.is_body and not timing.refusal:  # before all those poses are read
                check_duration(arc.duration, self.arrivals)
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
        check_duration(timing.duration, self.arrivals)
        if not has_converged:
            template = (
                'The target is too close for "{name}" to turn onto it; move it at least '
                "{distance:length} away, or give a higher arc."
            )
            name, distance = self.release.name, 4 * self.release.shape.radius
            raise ThrowError(Note("too_close", template, name=name, distance=distance))
        return found

    def _lever_of(self, arc: SpunArc) -> Array:
        return self.contact.lever(end_rotation(arc), self.arrivals.frames(arc.path.duration))

    def _lever_by_sag(self, goal: Goal, rule: Rule, near: Path) -> Array:
        """Return the lever by a search on gravity × time², as iteration fails near the apex."""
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

    def _attempt(self, goal: Goal, rule: Rule, force: Force) -> tuple[Path, Timing]:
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
            refusal = refusal or too_far_in_air(force.under(timing.gravity), self._fastest_launch)
            raise ThrowError(refusal)
        too_low = rule.ceiling.top(shot.reach)[1] if rule.ceiling else None
        return shot.arc, Timing(shot.duration, shot.arc.gravity, too_low or refusal)

    @property
    def _fastest_launch(self) -> float:
        # A gravity many times the Earth's is that of a scene in smaller units.
        return _SPEED_OF_SOUND * max(1.0, self.force.gravity / EARTH_GRAVITY)


def _is_steep(reach: Reach, timing: Timing) -> bool:
    """Tell whether it goes less far out than it rises over the straight line."""
    return reach.out < timing.gravity * timing.duration**2 / 8
