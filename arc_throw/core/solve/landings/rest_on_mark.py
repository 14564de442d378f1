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

from ...collision.engine import Start
from ...errors import ThrowError
from ...maths import quaternions
from ...maths.vectors import Array, across, cross, length, lengths, unit
from ...motion.flight import Flight
from ...motion.segments import SpunArc, end_state
from ...motion.situation import Destination, orientation_of
from ...motion.spin import arriving_at
from ...motion.takes import Landing, Take
from ...notes import Note, Suggestion, rounded_up
from ...settings.declarations import SETTINGS
from ..first_arc import ArcSolver
from ..goals import OnTarget
from .ground import Ground
from .hull_landing import GAP, HullLanding, as_stored
from .rest_pose import RestPose

_ROUNDS = 9
_LONGEST = 8.0  # seconds
_AWAITED = 0.85  # of a round's takes; the last ones to rest would cost as much as all the others
_KICK = 0.1  # the share of its speed by which the arc may arrive otherwise than the take starts
_FREE_ROUNDS = 2  # after these, the first impact takes more and more of its spin and sideways speed
_ABSORBED = 0.4  # in each further round
_SOFTEST = 0.4  # once less than this share is left, it takes of the fall as well
_NOTICED = 0.2
_HOVER = 0.05  # m; how far the mark may be off its surface, besides the object's own size
_FAILURES = {
    "face": (
        "No landing was found that ends {how}; {remedy}.",
        "give less Bounciness, a higher arc or fewer Turns",
    ),
    "off_surface": ("It leaves the flat surface before it can rest on the target; {remedy}.", ""),
    "hit": ('Every landing that was tried hits "{name}"; move that, or {remedy}.', ""),
    "far": ("No landing was found that rests on the target; {remedy}.", ""),
}
_SHORTER = "give more Friction, less Bounciness or a higher arc"


_DEADENED = Note(
    "landing_deadened",
    "To rest that way, its first impact loses more than its Bounciness says; a higher arc, fewer "
    "Turns or less Bounciness may look more natural.",
)


class _Failure(NamedTuple):
    kind: str
    name: str = ""  # of what it hits


def rest_on_mark(solver: ArcSolver) -> Flight:
    target = solver.target
    try:
        aimed = solver.flight(solver.solve(target))
    except ThrowError:
        # It may get there by sliding.
        back = across(solver.start - target.point(0.0), solver.world.up) / 2
        aimed = solver.flight(solver.solve(target.shifted(back)))
    return _Search(solver, aimed).flight()


class _Search(HullLanding):
    def __init__(self, solver: ArcSolver, aimed: Flight) -> None:
        super().__init__(solver, solver.geometry(aimed.land_frame), aimed.arc.gravity)
        self._aimed, self._target = aimed, solver.target.matrix(aimed.arc.duration)
        self._mark, reach = self._target[:3, 3], self.shape.radius + _HOVER / solver.world.metres
        self._ground = Ground(self.world, self._mark, self.up, reach)
        if math.tan(self._ground.slope) > self.settings.friction + 1e-3:
            least = rounded_up(1.1 * math.tan(self._ground.slope))
            template = (
                "It would slide off a slope of {degrees}°; Friction must be at least {least}."
            )
            figures = {"degrees": round(math.degrees(self._ground.slope)), "least": least}
            raise ThrowError(Note("too_steep", template, Suggestion("friction", least), **figures))
        self._line = across(self._mark - solver.start, self.up)
        self._failures = Counter[_Failure]()
        self._promising: list[Array] = []  # rotations at the first contact that ended right

    def flight(self) -> Flight:
        settings, aimed = self.settings, self._aimed
        is_matched = settings.land_rotation == "TARGET"
        side = list(SETTINGS["rest_up"].choices).index(settings.rest_up)
        later = self.solver.target.point(aimed.arc.duration + 1.0)
        more = settings.take, side, *self._mark, *later, *self._target[:3, :3].ravel() * is_matched
        landing = self.stored(aimed, *more)
        if landing is None and self.engine:
            take, notes = self._search()
            landing = Landing(take, self.inputs(aimed, take, *more), tuple(notes))
        if landing is None:
            return self.landed(aimed, None)
        take = landing.take
        first = self._arc_to(take.positions[0], take.rotations[0])
        return self.landed(self.solver.flight(first), landing)

    def _arc_to(self, position: Array, rotation: Array | None = None) -> SpunArc:
        matrix = self._target.copy()
        matrix[:3, 3] = position
        place = Destination(self.solver.target.destination.name, lambda _frame: matrix, moves=False)
        first = self.solver.solve(OnTarget(place, self.solver.clock))
        return first if rotation is None else _turned_to(first, rotation)

    def _search(self) -> tuple[Take, list[Note]]:
        assert self.engine
        ground, count = self._ground, self.engine.most_takes
        self._pose = RestPose(
            self.settings,
            self.solver.release,
            self.hull,
            ground.normal,
            orientation_of(self._target),
        )
        reach = 1.5 * length(self._line) + 10 * self.hull.radius + 1 / self.solver.world.metres
        region = self._mark + np.array([[-reach], [reach]])
        # Each arc goes a share of the way. The first round tries all, and finds what suits.
        shares, kept = np.linspace(0.3, 0.95, count), 1.0
        drift: Array = np.zeros(3)
        for number in range(_ROUNDS):
            self.engine.report(number / _ROUNDS)
            tries = [
                (share, arc)
                for share in shares.tolist()
                if (arc := self._try(share, drift, number))
            ]
            if not tries:
                break
            deadened = 1 - min(kept / _SOFTEST, 1.0)
            starts = [self._start_of(arc, kept, 1 - deadened) for _, arc in tries]
            stage = self.stage([ground.collider(self._mark, reach)], region, _LONGEST)
            runs = []
            with closing(self.engine.run(stage, starts)) as takes:
                for index, take in islice(takes, math.ceil(_AWAITED * len(starts))):
                    found = self._onto_mark(take, tries[index][1])
                    if isinstance(found, Take):
                        return found, self._pose.notes + [_DEADENED] * (deadened > _NOTICED)
                    self._failures[found] += 1
                    runs.append((tries[index][0], take.positions[-1] - take.positions[0]))
            change = 1 - _ABSORBED * (number + 1 >= _FREE_ROUNDS)
            share, drift = self._next_aim(runs, change)
            shares, kept = share * (1 + 0.04 * self.random.normal(size=count)), kept * change
        raise ThrowError(self._refusal())

    def _try(self, share: float, drift: Array, number: int) -> SpunArc | None:
        """Return an arc that touches down short of the mark, a little differently each time."""
        spot, random = self._mark - (1 - share) * self._line - drift, self.random
        with suppress(ThrowError):
            first = self._arc_to(self._ground.raised(spot, self.hull.gyration))
            natural = first.rotation(np.asarray(first.path.duration))
            for _ in range(5):
                rotation, spread = natural, 0.1
                if self._promising and random.random() < 0.5:
                    rotation, spread = self._promising[random.integers(len(self._promising))], 0.03
                elif self._pose.top is not None:
                    rotation, spread = (
                        self._pose.nearest(natural),
                        0.3 * random.random() * 0.8**number,
                    )
                tilt = spread * random.normal(size=3)
                rotation = quaternions.multiply(
                    quaternions.about(unit(tilt), length(tilt)), rotation
                )
                height = self.hull.heights(rotation, self._ground.normal) + GAP
                arc = self._arc_to(self._ground.raised(spot, height), rotation)
                if not self._touches_early(arc):
                    return arc
        return None

    def _last_poses(self, first: SpunArc) -> tuple[Array, Array]:
        """Return its poses while it comes the last of its own size down."""
        path = first.path
        fall = max(-float(path.velocity_at(path.duration) @ self._ground.normal), 1e-6)
        times = path.duration - np.linspace(0, min(self.hull.radius / fall, path.duration / 3), 16)
        return path.position(times), first.rotation(times)

    def _touches_early(self, first: SpunArc) -> bool:
        return bool(self._ground.gaps(self.hull, *self._last_poses(first)).min() < -GAP)

    def _start_of(self, first: SpunArc, kept: float, rebound: float) -> Start:
        """`kept` is the share left of its spin and sideways speed, and `rebound` of its fall."""
        position, velocity, spin = map(np.array, end_state(first))
        sideways = across(velocity, self._ground.normal)
        velocity = kept * sideways + rebound * (velocity - sideways)
        return Start(
            position, velocity, first.rotation(np.asarray(first.path.duration)), spin * kept
        )

    def _next_aim(self, runs: list[tuple[float, Array]], change: float) -> tuple[float, Array]:
        """Return the share of the way to fly, and the sideways drift to allow for.

        Each run is a share with the way that it then went. `change` is that of the speed kept.
        """
        shares, ways = map(np.array, zip(*runs, strict=True))
        distance, heading = max(length(self._line), 1e-9), unit(self._line)
        onward = np.maximum(ways @ heading / distance, 0.0) * change**1.5
        # The way that it goes on grows a little faster than its speed, which is as the share.
        tried = np.linspace(0.05, 1, 96)[:, None]
        misses = np.abs(tried + onward * (tried / shares) ** 1.5 - 1)
        drift = np.median(across(across(ways, heading), self.up), axis=0)
        return float(np.median(tried[misses.argmin(axis=0), 0])), drift * (
            self._ground.slope > 1e-3
        )

    def _onto_mark(self, take: Take, tried: SpunArc) -> Take | _Failure:
        """Return the take moved onto the mark, or why that would show or not fit the set."""
        ground, hull = self._ground, self.hull
        if take.outcome != "rests":
            return _Failure("far")
        yaw = self._yaw_for(take)
        ways = quaternions.rotate(yaw, take.positions - take.positions[0])
        travel = np.r_[0, np.cumsum(lengths(np.diff(ways, axis=0)))]
        rotations = self._pose.ending_right(quaternions.multiply(yaw, take.rotations), travel)
        if rotations is None:
            return _Failure("face")
        self._promising.append(take.rotations[0])
        gaps = np.maximum(ground.gaps(hull, take.positions, take.rotations), 0.0)
        heights, mark = gaps + hull.heights(rotations, ground.normal), self._mark
        origin = ways[-1] - quaternions.rotate(rotations[-1], self.shape.centre)
        try:
            for _ in range(4 if self.solver.target.destination.moves else 1):
                positions = ground.raised(mark - origin + ways, heights)
                first = self._arc_to(positions[0], rotations[0])
                mark = self.solver.target.point(first.path.duration + take.duration)
        except ThrowError:
            return _Failure("far")
        _, *simulated = (quaternions.rotate(yaw, np.array(part)) for part in end_state(tried))
        _, velocity, spin = map(np.array, end_state(first))
        kick = length(velocity - simulated[0]) + hull.gyration * length(spin - simulated[1])
        if kick > _KICK * length(velocity) or self._touches_early(first):
            return _Failure("far")
        if not ground.carries(hull, positions, rotations):
            return _Failure("off_surface")
        last = self._last_poses(first)
        if name := ground.first_hit(
            hull, np.vstack([last[0], positions]), np.vstack([last[1], rotations])
        ):
            return _Failure("hit", name)
        return as_stored(take._replace(positions=positions, rotations=rotations))

    def _yaw_for(self, take: Take) -> Array:
        """Return the turn about the vertical that puts the take's end on the line to the mark."""
        way = across(take.positions[-1] - self.solver.start, self.up)
        if self._ground.slope > 1e-3 or length(self._line) < self.hull.radius:
            return quaternions.IDENTITY
        return quaternions.about(
            self.up, math.atan2(cross(way, self._line) @ self.up, way @ self._line)
        )

    def _refusal(self) -> Note:
        """Name the last hurdle at which takes fell."""
        order = "hit", "off_surface", "far", "face"
        causes = [cause for cause in self._failures if cause.kind != "far" or self._promising]
        kind, name = min(
            causes, key=lambda c: (order.index(c.kind), -self._failures[c]), default=("far", "")
        )
        template, remedy = _FAILURES[kind]
        settings = self.settings
        how = (
            "like the target"
            if settings.land_rotation == "TARGET"
            else f"with {settings.rest_up} up"
        )
        less = Suggestion("bounciness", round(settings.bounciness / 3, 2))
        return Note(
            f"no_landing_{kind}", template, less, name=name, how=how, remedy=remedy or _SHORTER
        )


def _turned_to(first: SpunArc, rotation: Array) -> SpunArc:
    return replace(first, spin=arriving_at(first.spin, first.path.duration, rotation))
