"""Shots that bounce on a level floor first, to come down on the target or to rest there."""

import math
from dataclasses import replace
from functools import partial
from itertools import chain, product

import numpy as np

from ...collision.bodies import Surroundings
from ...collision.movers import Movers
from ...errors import ThrowError
from ...maths.vectors import Array, Triple, across, length, triple
from ...motion.flight import Flight
from ...motion.paths.air import Drag
from ...motion.paths.parabola import Gravity
from ...notes import Note, Suggestion, listed
from ...settings.declarations import EARTH_GRAVITY, SETTINGS, SPINNING
from ..arcs import search
from ..arcs.goals import Goal, Reach
from ..arcs.refusals import no_floor, out_of_reach
from ..arcs.rule import Rule
from ..arcs.rules import varies_solved_time
from ..arcs.shooter import Shooter, Trajectory
from ..arrival import lift_on_arrival
from ..first_arc import ArcSolver
from ..time_limits import check_duration
from .on_floor import OnFloor

_ON_FLOOR = 5e-4  # m
_STILL = 0.01  # m/s


class LevelFloorShot:
    """Finds the floor in the real geometry, solves over it, and checks each touch."""

    def __init__(self, solver: ArcSolver) -> None:
        self.solver, self.settings, self.up = solver, solver.settings, solver.world.up
        self.geometry, self.radius = solver.geometry(solver.release.frame), solver.radius
        self.movers = Movers(self.geometry, solver.arrivals)
        self.target = solver.target.matrix(0.0)

    def solve(self) -> Flight:
        start, target, up = self.solver.start, self.target[:3, 3], self.up
        above = max(start @ up, target @ up + self.radius)
        spots = [target + up * self.radius]
        line = [start + share * across(target - start, up) for share in (0.5, 0.7, 0.3, 0.85, 0.15)]
        if self.settings.bounces:
            spots = [*line, *(spot + up * (above - start @ up) for spot in line)]
        levels = [level + self.radius for level in _floor_levels(self.geometry, spots, up)]
        if self.settings.ending_kind.rests_on_target:
            levels = [level for level in levels if target @ up < level + self.radius + 0.05]
        refusals = []
        for level in levels:
            try:
                return self._over_floor(level)
            except ThrowError as error:
                refusals.append(error.note)
        if refusals and self.settings.ending_kind.rests_on_target:
            refusals[:0] = self._raised_target(levels[0], line)
        lacking = "floor on the way to" if self.settings.bounces else "floor right under"
        raise ThrowError(refusals[0] if refusals else no_floor(lacking))

    def _raised_target(self, level: float, line: list[Array]) -> list[Note]:
        """Return a refusal if the target is in a cup, or on a mat, that stands on the floor."""
        ground, under = level - self.radius, self.target[:3, 3]
        steps = [ground - floor for floor in _floor_levels(self.geometry, line, self.up)]
        if not steps or not _ON_FLOOR < steps[0] < 2 * self.radius:
            return []
        spot = triple(under + self.up * (ground - under @ self.up))
        template = (
            'It would roll into "{name}", which is {height:length} above the floor at the target; '
            "to drop in from above, give Bounces and the ending BOUNCE."
        )
        name = self.geometry.nearest_name(spot, self.radius)
        return [Note("raised_target", template, name=name, height=steps[0])]

    def _over_floor(self, level: float) -> Flight:
        solver, up = self.solver, self.up
        goal = solver.target.shifted(up * self.radius * (solver.contact.part == "BOTTOM"))
        if goal.point(0.0) @ up < level - self.radius - 1e-3:
            text = "The target is below the floor that it would bounce on; raise it."
            raise ThrowError(Note("below_floor", text))
        flight = self._flight(level, goal)
        if (offset := self._offset_to_be_clear(flight, level, goal)) is not None:
            goal = goal.shifted(offset)
            flight = self._flight(level, goal)
        for _ in range(4 if self.settings.whole_frames and goal.destination.moves else 0):
            # Snapping changed the arrival time, and with it where the target is.
            held = goal.held(solver.arrivals.seconds(flight.land_frame))
            if length(across(flight.positions(flight.land_frame) - held.point(0.0), up)) < 1e-4:
                break
            flight = self._flight(level, held)
        return flight

    def _offset_to_be_clear(self, flight: Flight, level: float, goal: Goal) -> Array | None:
        """Return a shift of the goal that keeps the ball out of what it comes down on."""
        settings, frame = self.settings, flight.land_frame
        aim = goal.point(self.solver.arrivals.seconds(frame))
        # What is not going to bounce on is lifted only off the floor, or a cup's bottom on it.
        is_lifted = settings.ending_kind.bounces or (
            settings.ending == "STOP" and aim @ self.up < level
        )
        if not settings.bounces or not is_lifted:
            return None
        lift = lift_on_arrival(self.solver, flight.segments[-1].path, frame)
        return flight.positions(frame) + lift - aim if length(lift) > _ON_FLOOR else None

    def _flight(self, level: float, goal: Goal) -> Flight:
        solver, rule, bounces = self.solver, self.solver.rule(), self.settings.bounces
        reach, gravity = Reach.of(goal.point(0.0) - solver.start, self.up), solver.force.gravity
        if rule.derives_gravity:
            gravity = rule.timing(Reach(reach.out, min(reach.rise, 0.0))).gravity
        ball = solver.ball(solver.force.under(gravity))
        play = OnFloor(solver.start, solver.clock, ball, level, bounces, solver.final_spin)
        shooter = Shooter(play, goal, rule.is_downward)
        if rule.ceiling:
            # Start the search at the flight that would rise so far without air.
            top = rule.ceiling.top(reach)[0]
            shooter.guess, shooter.slope = math.asinh(math.sqrt(2 * EARTH_GRAVITY * top)), 2 * top
        if rule.derives_gravity and isinstance(ball.force, Drag):
            # Without air it is quick to solve, and a hop that is too low then is too low with air.
            shooter.play = replace(play, ball=replace(ball, force=Gravity(self.up, gravity)))
            shot, refusal = rule.shoot(shooter, gravity)
            if refusal and ball.force.wind @ self.up <= 0 and not solver.target.destination.moves:
                raise ThrowError(out_of_reach(shooter))
            shooter.play, gravity = play, shot.arc.gravity if shot else gravity
        shot = self._shoot(rule, shooter, gravity)
        if solver.factor != 1 and varies_solved_time(self.settings):
            shot = self._varied(shot, play, goal)
        check_duration(shot.duration, solver.arrivals)
        if refusal := self._off_floor(shot):
            raise ThrowError(refusal)
        return solver.flight(solver.spun(shot.arc, self.target), *shot.legs)

    def _shoot(self, rule: Rule, shooter: Shooter, gravity: float) -> Trajectory:
        shot, refusal = rule.shoot(shooter, gravity)
        spins = [SETTINGS[name].label for name in SPINNING if getattr(self.settings, name)]
        if shot is None and not refusal and spins and not self.settings.bounces:
            template = (
                "With this {spins}, no shot comes to rest on the target; give less, or the ending "
                "BOUNCE to land there."
            )
            bounce = Suggestion("ending", "BOUNCE")
            raise ThrowError(Note("spins_past", template, bounce, spins=listed(spins)))
        if refusal or shot is None:
            fewer = "give more Bounciness or fewer Bounces, or lower the target"
            remedy = fewer if self.settings.bounces else "give an arc that goes up first"
            raise ThrowError(refusal or out_of_reach(shooter, remedy))
        if rule.is_default and shot.climb() >= 0:
            # With no arc given, go higher if the slowest shot would come down short of a table.
            higher = (shooter.solve_for(shooter.guess + 0.08 * step) for step in range(1, 20))
            shots = (s for s in chain([shot], higher) if isinstance(s, Trajectory))
            return next((s for s in shots if not self._off_floor(s)), shot)
        if rule.duration is None:
            return shot
        return shot.ending_after(rule.duration)

    def _varied(self, shot: Trajectory, play: OnFloor, goal: Goal) -> Trajectory:
        """Scale the flight time by the volley's factor or, if no shot fits, as far the other way.

        The time may rise or fall with the shooter's parameter, so both are tried.
        """
        for factor, sign in product((self.solver.factor, 2 - self.solver.factor), (1, -1)):
            miss = partial(_lateness, sign, shot.duration * factor)
            varied, is_met = search.root(Shooter(play, goal, shot.climb() < 0), miss)
            if varied and is_met and not self._off_floor(varied):
                return varied
        return shot

    def _off_floor(self, shot: Trajectory) -> Note | None:
        """Return a refusal if the real geometry is not where the shot touches down."""
        start = shot.arc.duration
        for number, leg in enumerate(shot.legs, 1):
            path, radius = leg.path, self.radius
            is_hop = abs(float(path.velocity @ self.up)) > 1e-9
            along_roll = min(int(length(path.velocity) * path.duration / radius) + 2, 24)
            count = 1 if is_hop else along_roll
            for step in range(count):
                time = path.duration * step / max(count - 1, 1)
                centre = path.state(time)[0]
                if fault := self._fault(start + time, centre):
                    what = "Bounce {bounce} would land" if is_hop else "It would roll"
                    where, name, remedy = fault
                    template = f"{what} {where} at ({{x}}, {{y}}, {{z}}); {remedy}."
                    x, y, z = (round(value, 2) for value in centre)
                    return Note("off_floor", template, bounce=number, name=name, x=x, y=y, z=z)
            start += path.duration
        return None

    def _fault(self, time: float, centre: Triple) -> tuple[str, str, str] | None:
        """Return what is wrong with touching down here, the body at fault, and the remedy."""
        radius, reach = self.radius, 2 * self.radius + _ON_FLOOR
        for mover in self.movers.near(time, centre, reach):
            stretch = mover.stretch(time)
            # Where it is now, or where it was when the floor was looked for.
            places = stretch.pose(time).own(centre), centre
            gap = min(mover.alone.free_distance(p, reach) for p in places) - radius
            if gap < _ON_FLOOR and length(stretch.pose(time).rate @ (*places[0], 1.0)) > _STILL:
                remedy = "give it a floor that stands still, or aim at it with the ending BOUNCE"
                return 'on "{name}", which moves,', mover.body.name, remedy
        geometry = self.movers.at(time, centre, reach)
        gap = geometry.free_distance(centre, reach) - radius
        remedy = "change the arc, or give it a clear floor"
        if gap < -_ON_FLOOR:
            return 'into "{name}"', geometry.nearest_name(centre, reach), remedy
        return ("off the floor", "", remedy) if gap > _ON_FLOOR else None


def _lateness(sign: int, duration: float, shot: Trajectory) -> float:
    return sign * (shot.duration - duration)


def _floor_levels(world: Surroundings, spots: list[Array], up: Array) -> list[float]:
    """Return the heights of the level surfaces straight below the spots, without repeats."""
    levels: list[float] = []
    for spot in spots:
        triangle = world.first_along(triple(spot), triple(-up))
        if triangle is not None and np.ptp(triangle @ up) < _ON_FLOOR / 5:
            level = float((triangle @ up).mean())
            if all(abs(level - known) > _ON_FLOOR for known in levels):
                levels.append(level)
    return levels
