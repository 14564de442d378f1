"""Search for a landing that comes to rest on the mark, the right way up.

Rounds of takes run on the plane of the surface. A take may be slid along that plane, and on a level
one turned about the vertical, and still be true. So one that ends about right is moved onto the
mark, and the arc is solved again to meet its start. The small difference in velocity is lost in
the first impact.
"""

import math
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...errors import ThrowError
from ...maths import quaternions
from ...maths.geometry import distances_along
from ...maths.vectors import Array, across, cross, length
from ...motion.flight import Flight
from ...motion.segments import SpunArc, end_state
from ...motion.situation import Destination, orientation_of
from ...motion.spins.spin import arriving_at
from ...motion.takes import Landing, Take
from ...notes import Note, Suggestion
from ...settings.declarations import SETTINGS
from ..arcs.goals import Goal
from ..first_arc import ArcSolver
from .ground import Ground
from .hull_landing import HullLanding, as_stored, frames_after, frames_from
from .rest_pose import RestPose
from .trials import Trials

_ROUNDS = 9
_SHORTEST, _LONGEST = 0.25, 8.0  # seconds
_AWAITED = 0.85  # of a round's takes; the last ones to rest would cost as much as all the others
_KICK = 0.1  # the share of its speed by which the arc may arrive otherwise than the take starts
_HOVER = 0.05  # m; how far the mark may be off its surface, besides the object's own size
_FLICKER = math.radians(120)  # in a frame
_NOTICED_REBOUND = 0.8
_SHORTER = "give more Friction, less Bounciness or a higher arc."
# Why no take was used, the last hurdle first.
_REFUSALS = {
    "landing_hits": 'Every landing that was found hits "{name}"; move that, or ' + _SHORTER,
    "landing_off_surface": "It leaves the flat surface on its way to the target; move that "
    "further from the edge, or " + _SHORTER,
    "landing_too_far": "No landing was found that rests on the target; " + _SHORTER,
    "landing_falls_over": "No landing was found that ends {how}; give less Bounciness, a higher "
    "arc or fewer Turns.",
}
_DEADENED = Note(
    "landing_deadened",
    "To rest that way, its first impact rebounds less than its Bounciness says; a higher arc, "
    "fewer Turns or less Bounciness may look more natural.",
)


class _Failure(NamedTuple):
    kind: str
    name: str = ""  # of what it hits


def rest_on_mark(solver: ArcSolver) -> Flight:
    try:
        aimed = solver.solve(solver.target)
    except ThrowError:
        # It may get there by sliding.
        back = across(solver.start - solver.target.point(0.0), solver.world.up) / 2
        aimed = solver.solve(solver.target.shifted(back))
    return _Search(solver, solver.flight(aimed)).flight()


class _Search(HullLanding):
    def __init__(self, solver: ArcSolver, aimed: Flight) -> None:
        """`aimed` flies straight to the mark, which is all that a draft shows."""
        super().__init__(solver, solver.geometry(aimed.land_frame), aimed.arc.gravity)
        self._aimed, self._target = aimed, solver.target.matrix(aimed.arc.duration)
        mark, reach = self._target[:3, 3], self.shape.radius + _HOVER / solver.world.metres
        self._line = across(mark - solver.start, self.up)
        self._ground = Ground(self.world, mark, self.up, reach, frames_from(aimed))
        self._ground.check_grip(self.settings.friction)
        self._ground.check_still(_SHORTEST)

    def inputs(self, flight: Flight, take: Take) -> Array:
        side = list(SETTINGS["rest_up"].choices).index(self.settings.rest_up)
        marks = (self._mark_at(flight.arc.duration, later) for later in (0, 0.5, 1))
        axes = self._target[:3, :3] * (self.settings.land_rotation == "TARGET")
        return np.hstack([super().inputs(flight, take), side, *marks, *axes])

    def _mark_at(self, arrival: float, later: float) -> Array:
        """Return the mark some seconds after an arrival, from which on time is not warped."""
        return self.solver.target.point(arrival + later / self.solver.arrivals.stretch)

    def flight(self) -> Flight:
        aimed = self._aimed
        landing = self.stored(aimed)
        if landing is None and self.engine:
            take, notes = self._search()
            landing = Landing(take, self.inputs(aimed, take), notes)
        if landing is None:
            return self.landed(self._onto_surface(), None)
        self._ground.check_still(landing.take.duration)
        first = self._arc_to(landing.take.positions[0], landing.take.rotations[0])
        flight = self.landed(self.solver.flight(first), landing)
        later = frames_after(flight, flight.end_frame)
        return flight.extended(notes=list(self._ground.notes(later)))

    def _onto_surface(self) -> Flight:
        """Return the flight to the mark, raised so that a draft does not end half sunk."""
        ground, aimed = self._ground, self._aimed
        normal = quaternions.unrotate(aimed.rotations(aimed.end_frame), ground.normal)
        lowest = self.shape.extent(normal[None])[0][0] - normal @ self.shape.centre
        with suppress(ThrowError):
            return self.solver.flight(self._arc_to(ground.raised(ground.mark, -lowest), None))
        return aimed

    def _arc_to(self, position: Array, rotation: Array | None) -> SpunArc:
        matrix = self._target.copy()
        matrix[:3, 3] = position
        place = Destination(self.solver.target.destination.name, lambda _frame: matrix, moves=False)
        first = self.solver.solve(Goal(place, self.solver.arrivals))
        if rotation is None:
            return first
        return replace(first, spin=arriving_at(first.spin, first.path.duration, rotation))

    def _search(self) -> tuple[Take, tuple[Note, ...]]:
        assert self.engine
        ground, hull, target = self._ground, self.hull, orientation_of(self._target)
        pose = RestPose(self.settings, self.solver.release, hull, ground.normal, target)
        trials = Trials(self._arc_to, ground, hull, pose, self._line, self.random)
        reach = 1.5 * length(self._line) + 10 * hull.radius + 1 / self.solver.world.metres
        region = ground.mark + np.array([[-reach], [reach]])
        stage = self.stage([ground.collider(reach)], region, _LONGEST)
        failures = Counter[_Failure]()
        for number in range(_ROUNDS):
            self.engine.report(number / _ROUNDS)
            if not (tried := trials.next_round(self.engine.most_takes)):
                break
            shares, ways = [], []
            with closing(self.engine.run(stage, [trial.start for trial in tried])) as takes:
                for index, take in islice(takes, math.ceil(_AWAITED * len(tried))):
                    found = self._onto_mark(take, tried[index].arc, pose)
                    if isinstance(found, Take):
                        deadened = (_DEADENED,) if trials.rebound < _NOTICED_REBOUND else ()
                        return found, pose.notes(found.rotations[-1]) + deadened
                    failures[found] += 1
                    if found.kind != "landing_falls_over" and take.outcome == "rests":
                        trials.promising.append(take.rotations[0])
                    shares.append(tried[index].share)
                    ways.append(take.positions[-1] - take.positions[0])
            trials.learn(np.array(shares), np.array(ways))
        raise ThrowError(self._refusal(failures, pose))

    def _onto_mark(self, take: Take, tried: SpunArc, pose: RestPose) -> Take | _Failure:
        """Return the take moved onto the mark, or why that would show or not fit the set."""
        ground, hull, yaw = self._ground, self.hull, self._yaw_for(take)
        ways = quaternions.rotate(yaw, take.positions - take.positions[0])
        travel = distances_along(ways)
        rotations = pose.ending_right(quaternions.multiply(yaw, take.rotations), travel)
        if rotations is None or take.outcome != "rests":
            return _Failure("landing_falls_over" if rotations is None else "landing_too_far")
        if self._flickers(take, tried):
            return _Failure("landing_too_far")
        gaps = np.maximum(ground.gaps(hull, take.positions, take.rotations), 0.0)
        heights, mark = gaps + hull.heights(rotations, ground.normal), ground.mark
        origin = ways[-1] - quaternions.rotate(rotations[-1], self.shape.centre)
        try:
            for _ in range(4 if self.solver.target.destination.moves else 1):
                positions = ground.raised(mark - origin + ways, heights)
                first = self._arc_to(positions[0], rotations[0])
                mark = self._mark_at(first.path.duration, take.duration)
        except ThrowError:
            return _Failure("landing_too_far")
        keyed = np.array(end_state(first)[1:])
        velocity, spin = keyed - quaternions.rotate(yaw, np.array(end_state(tried)[1:]))
        kick = length(velocity) + hull.gyration * length(spin)
        if kick > _KICK * length(keyed[0]) or ground.is_touched_early(hull, first):
            return _Failure("landing_too_far")
        if not ground.carries(hull, positions, rotations):
            return _Failure("landing_off_surface")
        if name := ground.first_hit(hull, positions, rotations, take.step * np.arange(len(ways))):
            return _Failure("landing_hits", name)
        return as_stored(take._replace(positions=positions, rotations=rotations))

    def _flickers(self, take: Take, tried: SpunArc) -> bool:
        """Tell whether an impact sets it spinning too fast to follow from frame to frame."""
        frame_time = self.solver.clock.frame_time
        steps = quaternions.angle_between(take.rotations[1:], take.rotations[:-1])
        turned = np.convolve(steps, np.ones(max(round(frame_time / take.step), 1))).max()
        return bool(turned > max(_FLICKER, 1.2 * length(tried.final_spin()) * frame_time))

    def _yaw_for(self, take: Take) -> Array:
        """Return the turn about the vertical that puts the take's end on the line to the mark."""
        way, line = across(take.positions[-1] - self.solver.start, self.up), self._line
        if not self._ground.is_level or length(line) < self.hull.radius:
            return quaternions.IDENTITY
        return quaternions.about(self.up, math.atan2(cross(way, line) @ self.up, way @ line))

    def _refusal(self, failures: Counter[_Failure], pose: RestPose) -> Note:
        met = (f for kind in _REFUSALS for f, _ in failures.most_common() if f.kind == kind)
        kind, name = next(met, _Failure("landing_too_far"))
        less = Suggestion("bounciness", round(self.settings.bounciness / 3, 2))
        return Note(kind, _REFUSALS[kind], less, name=name, how=pose.how)
