"""Search for a launch that bounces off the real geometry to the target.

The flight is no smooth function of the launch, as it may meet other surfaces. So a fan of launches
is tried first, and Newton's method starts from those that come nearest.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...collision.ball.bounce_to_rest import bounce_to_rest
from ...collision.ball.sweep import flight_time
from ...collision.bodies import lowest_level
from ...collision.movers import Movers
from ...errors import ThrowError
from ...maths.roots import Broyden
from ...maths.vectors import Array, Triple, length, lengths, plane_axes, triple, unit
from ...motion.clock import SHORTEST_FLIGHT
from ...motion.paths.parabola import Arc
from ...motion.segments import MotionState
from ..arcs.goals import Goal, Reach
from ..arcs.rule import Rule
from ..arcs.shooter import Trajectory
from ..arrival import lift_on_arrival
from ..first_arc import ArcSolver
from .spots import bank_spots, floor_spots

_LONGEST = 60.0  # seconds
_MOST_LEGS = 3000  # simulated for one arc, so that a refusal does not hold the sidebar up for long
_MOST_STARTS = 4
_PRECISION = 5e-5
FLOOR_SLOPE = 0.3  # the least upward share of a bounce that counts as one off the ground
_ROUNDED = math.cos(math.radians(25))  # two faces this near to a contact's normal make no edge
_OFF_THE_MARK = 0.05  # m, above or below
_LOST = 1e3
# For first guesses at a launch:
_SLOWER = 1.5  # times as long as before it, that the same distance takes after a bounce
_HEAVIER = 1.5  # times the gravity that would give the height and the time with no bounce
_AIMS_IN_AIR = 2
_HOP_LOOKS = 60
_MOVERS_LEAD = 1.0  # seconds that a flight goes on below the set, as a part of that may move down


class _Launch(NamedTuple):
    velocity: Array
    gravity: float
    last_hop: float = 0.0  # its seconds, unless the ball goes on until it rests

    def unknowns(self, rule: Rule, rests: bool) -> Array:
        """Return those of its figures that are solved for."""
        log_gravity = [math.log(self.gravity or 1e-9)] if rule.derives_gravity else []
        return np.array([*self.velocity, *log_gravity, *([] if rests else [self.last_hop])])

    @classmethod
    def of(cls, unknowns: Array, rule: Rule, rests: bool) -> "_Launch":
        gravity = math.exp(min(unknowns[3], 20.0)) if rule.derives_gravity else rule.gravity
        return cls(unknowns[:3], gravity, 0.0 if rests else float(unknowns[-1]))


class ReboundSearch:
    """Finds the launch that obeys one arc rule."""

    def __init__(self, solver: ArcSolver) -> None:
        self._solver, self._settings, self._up = solver, solver.settings, solver.world.up
        self._bank, self._rests = solver.course.bank, solver.settings.ending_kind.rests_on_target
        self._geometry = geometry = solver.geometry(solver.release.frame)
        self._but_target = geometry.without(lambda body: body.is_target)
        self._set = self._first = Movers(geometry, solver.clock)
        if self._bank:
            # Whatever else is in the way of a bank shot is an obstacle, and is warned of.
            self._first = Movers(geometry.without(lambda b: b.name not in self._bank), solver.clock)
            self._set = self._set if self._rests else self._first
        self._legs_left = _MOST_LEGS
        is_raised = solver.contact.part == "BOTTOM" and not self._rests
        self._goal = solver.target.shifted(self._up * solver.radius * is_raised)

    def _is_on_mark(self, centre: Array, mark: Array) -> bool:
        """Tell whether a resting ball is about as high as its target."""
        radius, slack = self._solver.radius, _OFF_THE_MARK / self._solver.world.metres
        return bool(-radius - slack < (centre - mark) @ self._up < 2 * radius + slack)

    def _shot_for(self, rule: Rule) -> Trajectory | None:
        goal, self._legs_left = self._goal, _MOST_LEGS
        starts = sorted(self._fan(rule), key=lambda start: start[0])
        for _, launch in starts[:_MOST_STARTS]:
            newton = Broyden(nudge=2e-5, rounds=20)
            shot = self._polished(newton, rule, goal, launch)
            for _ in range(3):
                if shot is None or length(lift := self._lift(shot)) < 2e-4:
                    break
                shot = self._polished(newton, rule, shot.goal.shifted(lift), launch)
            if shot and self._is_sound(shot) and _has_height(rule, shot):
                return shot if rule.duration is None else shot.ending_after(rule.duration)
        return None

    def _fan(self, rule: Rule) -> Iterator[tuple[float, _Launch]]:
        """Yield how near each launch comes, and the launch."""
        solver, goal, start = self._solver, self._goal, self._solver.start
        end = goal.point(rule.duration or 0.0)
        if self._bank:
            likely = rule.timing(Reach.of(end - start, self._up)).duration
            spots = bank_spots(self._first, start, end, solver.radius, likely)
        else:
            spots = floor_spots(self._geometry, start, end, solver.radius, self._up)
        for spot in spots:
            try:
                time, gravity, _ = rule.timing(Reach.of(spot - start, self._up))
            except ThrowError:
                continue
            if rule.duration:
                before, after = length(spot - start), _SLOWER * length(end - spot)
                time *= before / (before + after)
                gravity *= _HEAVIER if rule.derives_gravity else 1.0
            time, force = max(time, 1e-3), solver.force.under(gravity)
            velocity = Arc.through(start, spot, self._up, gravity, time).velocity
            for _ in range(_AIMS_IN_AIR if self._settings.terminal_speed else 0):
                velocity = velocity + (spot - force.launch(start, velocity).position(time)) / time
            launch = _Launch(velocity, gravity if rule.derives_gravity else rule.gravity)
            if (shot := self._play(launch, goal)) is None:
                continue
            if not self._rests:
                launch = launch._replace(last_hop=self._time_nearest(shot, end))
                shot = self._play(launch, goal) or shot
            yield length(self._misses(rule, shot)), launch

    def _time_nearest(self, shot: Trajectory, end: Array) -> float:
        """Return about when the last hop is nearest to the goal; off the floor, on its way down."""
        hop = shot.last
        straight = length(end - hop.start) / (length(hop.velocity) + 1e-3)
        times = np.linspace(0, 2 * straight + 1, _HOP_LOOKS)[1:]
        goal = self._goal.point(shot.duration + times[_HOP_LOOKS // 3])
        rises = (hop.velocity_at(times) @ self._up > 0) & (not self._bank)
        return float(times[(lengths(hop.position(times) - goal) + _LOST * rises).argmin()])

    def _play(self, launch: _Launch, goal: Goal) -> Trajectory | None:
        """Return the flight of a launch, to the end of its last hop or until it rests."""
        if self._legs_left < 0 or not 0 <= launch.last_hop < _LONGEST:
            return None
        solver = self._solver
        ball = solver.ball(solver.force.under(launch.gravity))
        arc = ball.force.launch(solver.start, launch.velocity)
        lowest = lowest_level(self._first.boxes, self._up)
        fall = arc.time_down_to(min(lowest, float(solver.start @ self._up)) - 2 * ball.radius)
        lead = _MOVERS_LEAD if self._first.all else 0.0
        limit = _LONGEST if fall is None else min(fall + lead, _LONGEST)
        time = flight_time(self._first, 0.0, arc, ball.radius, limit)
        if not SHORTEST_FLIGHT * solver.clock.frame_time < time < limit:
            return None
        arc = arc.lasting(time)
        state = MotionState(*arc.state(time), triple(solver.final_spin(arc)))
        count = None if self._rests else max(self._settings.bounces, 1)
        legs, notes, meets_movers = bounce_to_rest(ball, self._set, state, _LONGEST, time, count)
        self._legs_left -= len(legs) + 1
        if not legs or (meets_movers and not self._bank):
            return None
        if self._rests:
            if notes:
                return None
        elif sum(leg.is_bounce for leg in legs) == count and legs[-1].is_airborne:
            legs[-1] = replace(legs[-1], path=legs[-1].path.lasting(launch.last_hop))
        else:
            return None
        return Trajectory(arc, tuple(legs), time + sum(leg.path.duration for leg in legs), goal)

    def _misses(self, rule: Rule, shot: Trajectory) -> Array:
        miss = shot.end - shot.goal.point(shot.duration)
        return np.r_[plane_axes(self._up) @ miss if self._rests else miss, rule.misses(shot)]

    def _polished(
        self, newton: Broyden, rule: Rule, goal: Goal, near: _Launch
    ) -> Trajectory | None:
        shot, start = None, near.unknowns(rule, self._rests)

        def misses(unknowns: Array) -> Array:
            nonlocal shot
            shot = self._play(_Launch.of(unknowns, rule, self._rests), goal)
            return np.full(len(start), _LOST) if shot is None else self._misses(rule, shot)

        step = 0.25 * length(near.velocity)
        return None if newton.solve(misses, start, _PRECISION + goal.noise, step) is None else shot

    def _lift(self, shot: Trajectory) -> Array:
        """Return the shift of the goal that keeps the ball out of what it comes down on."""
        solver, end, radius = self._solver, triple(shot.end), self._solver.radius
        is_sunk = self._but_target.free_distance(end, radius) < radius
        if self._rests or not (is_sunk or self._settings.ending_kind.bounces):
            return np.zeros(3)
        return lift_on_arrival(solver, shot.last, float(solver.arrivals.frames(shot.duration)))

    def _impacts(self, shot: Trajectory) -> Iterator[tuple[float, Triple]]:
        time = shot.arc.duration
        for leg in shot.legs:
            if leg.is_bounce:
                yield time, triple(leg.path.start)
            time += leg.path.duration

    def _is_on_an_edge(self, impact: tuple[float, Triple]) -> bool:
        """Tell whether a bounce is off a sharp edge, which would look like a fluke."""
        (time, centre), reach = impact, self._solver.radius + 1e-3
        if not (near := self._set.at(time, centre, reach).around(centre, reach)):
            return False
        normal = unit(np.array(near[0][1]))
        cosines = np.abs(unit(np.array([facet[3] for _, _, facet in near])) @ normal).round(7)
        return bool(cosines.max() < 1 - 1e-6 and len(set(cosines[cosines > _ROUNDED])) < 2)

    def _is_sound(self, shot: Trajectory) -> bool:
        """Tell whether it bounces only off the ground or the bank, and ends as it should."""
        solver, up, last = self._solver, self._up, shot.last
        paths = shot.arc, *(leg.path for leg in shot.legs)
        kicks = [
            unit(leg.path.velocity - before.velocity_at(before.duration))
            for before, leg in zip(paths, shot.legs, strict=False)
            if leg.is_bounce
        ]
        if any(kick @ up < FLOOR_SLOPE for kick in kicks[bool(self._bank) :]):
            return False
        if any(map(self._is_on_an_edge, self._impacts(shot))):
            return False
        if self._rests:
            centre, radius = triple(shot.legs[0].path.start), solver.radius
            around = self._set.at(shot.arc.duration, centre, radius)
            if around.free_distance(centre, radius) < 0.98 * radius:
                return False  # it meets the bank half sunk in the floor
            return self._is_on_mark(shot.end, shot.goal.point(shot.duration))
        if not self._bank and last.velocity_at(last.duration) @ up > 0:
            return False
        solid = self._set if self._bank else Movers(self._but_target, solver.clock)
        free = flight_time(solid, shot.duration - last.duration, last, solver.radius, last.duration)
        return bool(length(last.position(free) - shot.end) < 2e-3)


def _has_height(rule: Rule, shot: Trajectory) -> bool:
    """Tell whether a shot with a Max Height has its top between its ends, as it must."""
    return rule.ceiling is None or 0 < shot.summit[0] < shot.duration
