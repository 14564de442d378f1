"""The steps of a throw for a group that shares its settings: check, solve, write and verify."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Object

from ....core.collision.engine import LandingSource
from ....core.curves.flight_keys import flight_keys
from ....core.curves.flight_samples import EachFlight, Motions
from ....core.errors import ThrowError
from ....core.maths.vectors import Array, Indices, Triple, triple
from ....core.motion.flight import Flight
from ....core.motion.result import Contact, Throw, throws_from
from ....core.motion.situation import Destination, Variation
from ....core.motion.takes import Landing
from ....core.notes import Note
from ....core.solve.flight_notes import common_notes, gravity_notes, notes_of
from ....core.solve.solver import solve_flight
from ....core.solve.volleys.array_solver import is_plain, solve_salvo
from ....core.solve.volleys.salvo import Salvo
from ...data.change import Change
from ...data.refusals import refusal
from ...data.subjects import Place, Subject
from ...data.world import read_world
from ...read.engine.rigid_body_engine import RigidBodyEngine
from ...read.many_objects import ObjectGroup
from ...read.release import read_destination
from ...read.sampling import Sampler
from ...store.format import RESULT_FIGURES
from ...store.volley_member import offset_by
from ...write.checks import preconditions
from ...write.template_writer import TemplateWriter, ThrowRows
from ..impacts import Impacts
from ..request import Request
from ..throw import end_poses
from .preparing import colliders_of, enters_mesh

_AT_ONCE = 250  # flights; more than this and the fitter's arrays outgrow the processor's cache


@dataclass(frozen=True)
class _Solved:
    """Some of a group's flights, ready to key."""

    index: Indices
    motions: Motions
    sets_rotation: bool
    figures: dict[str, Array]
    poses: Array
    notes: list[list[Note]]
    locate: Callable[[int, float], Triple]
    landings: Sequence[Landing | None]
    contacts: dict[int, tuple[Contact, ...]] = field(default_factory=dict)  # by row


class ArrayThrow:
    """Throws a group as arrays. `solve` changes nothing; if it refuses none, `write` follows."""

    def __init__(
        self,
        group: ObjectGroup,
        requests: Sequence[Request],
        sampler: Sampler,
        volley_objects: Set[Object],
    ) -> None:
        self._group, self._requests, self._sampler = group, requests, sampler
        self._volley_objects = volley_objects
        self._first = first = requests[0]
        self._settings, self._world = first.settings, read_world(sampler.scene, first.gravity_frame)
        self._members = [request.member for request in requests if request.member]
        frames = np.array([request.frame for request in requests])
        self._release = group.release(frames, self._settings.mass or 1.0)
        self._colliders = colliders_of((Subject(group.objects[0]), first), sampler, volley_objects)
        self._destinations: dict[Place, Destination] = {}
        self._solved: list[_Solved] = []
        self._catch_inverses = np.empty((len(requests), 4, 4))

    def _destination(self, index: int) -> Destination:
        request = self._requests[index]
        if request.place not in self._destinations:
            subject = Subject(self._group.objects[index])
            self._destinations[request.place] = read_destination(
                request.place, subject, self._sampler, request.role, self._volley_objects
            )
        return self._destinations[request.place]

    def solve(self, advance: Callable[[int], None]) -> dict[int, ThrowError]:
        """Return the refusals, by index."""
        left = np.arange(len(self._requests))
        if is_plain(self._settings) and not self._members[0].volley.is_burst:
            left = self._solve_as_arrays()
        advance(len(self._requests) - len(left))
        refusals = {}
        for chunk in _chunks(left):
            flights = {}
            for index in chunk.tolist():
                try:
                    flights[index] = self._solve_one(index)
                except ThrowError as error:
                    refusals[index] = error
                advance(1)
            for sets_rotation in False, True:
                alike = {i: f for i, f in flights.items() if f.sets_rotation == sets_rotation}
                self._solved += [_of_flights(alike)] if alike else []
        return refusals or self._read_catches()

    def _solve_as_arrays(self) -> Indices:
        """Solve those with still targets, and return the indices of the rest."""
        targets: Array = np.tile(np.eye(4), (len(self._requests), 1, 1))
        is_still = self._group.is_finite.copy()
        by_place: dict[Place, list[int]] = {}
        for row, request in enumerate(self._requests):
            by_place.setdefault(request.place, []).append(row)
        for place, index in by_place.items():
            if isinstance(place, Subject):
                destination = self._destination(index[0])
                is_still[index] &= not destination.moves
                is_entry_known = self._members[index[0]].shift is not None
                is_still[index] &= is_entry_known or not enters_mesh(self._requests[index[0]])
                targets[index] = destination.matrix_at(self._first.gravity_frame)
            elif isinstance(place, tuple):
                targets[index, :3, 3] = place
        shares = np.array([(*member.spot, *member.variation) for member in self._members])
        targets = offset_by(targets, shares[:, :3], self._members[0].volley.on_surface)
        if len(still := np.flatnonzero(is_still)):
            variation, release = Variation(*shares[still, 3:].T), self._release.only(still)
            salvo, is_good = solve_salvo(
                self._settings, self._world, release, targets[still], variation
            )
            common = self._common_notes(still[is_good])
            for chunk in _chunks(np.flatnonzero(is_good)):
                self._solved.append(self._of_salvo(salvo.only(chunk), still[chunk], common))
            is_still[still[~is_good]] = False
        return np.flatnonzero(~is_still)

    def _common_notes(self, solved: Indices) -> list[Note]:
        """Return the warnings that go for all. With a Depth, one member is solved to find them."""
        if self._settings.depth is None or not len(solved):
            return gravity_notes(self._settings, self._world)
        return common_notes(self._solve_one(int(solved[0])))

    def _of_salvo(self, salvo: Salvo, index: Indices, common: list[Note]) -> _Solved:
        return _Solved(
            index,
            salvo,
            salvo.sets_rotation,
            salvo.figures(),
            salvo.end_poses(),
            notes_of(salvo, common),
            lambda row, frame: triple(salvo.position(row, frame)),
            [None] * len(index),
        )

    def _solve_one(self, index: int) -> Flight:
        if not self._group.is_finite[index]:
            raise refusal("nan_member")
        release = replace(self._release.only(index), name=self._group.objects[index].name)
        member, bodies = self._members[index], self._colliders.to_bounce_on
        destination = member.aimed(self._destination(index))
        landings = LandingSource(RigidBodyEngine(), self._requests[index].landing)
        flight = solve_flight(
            self._settings, self._world, release, destination, bodies, member.variation, landings
        )
        return Impacts(self._requests[index], destination, bodies).added_to(flight)

    def landings(self) -> Iterator[tuple[int, float]]:
        """Yield each solved member's index and the frame of its arrival."""
        for each in self._solved:
            yield from zip(each.index.tolist(), each.figures["land_frame"].tolist(), strict=True)

    def target_on(self, index: int, frame: float) -> Array:
        """Return a member's target as it was solved for. Ask before the sampler is closed."""
        return self._destination(index).matrix_at(frame)

    def _read_catches(self) -> dict[int, ThrowError]:
        for index, frame in self.landings() if self._settings.ending_kind.follows_target else ():
            try:
                self._catch_inverses[index] = preconditions.catch_inverse(
                    self._destination(index).name, self.target_on(index, frame)
                )
            except ThrowError as error:
                return {index: error}
        return {}

    def write(self, change: Change, advance: Callable[[int], None]) -> dict[int, Throw]:
        group, first, units = self._group, self._first, self._world.units
        results: dict[int, Throw] = {}
        writers = [
            TemplateWriter(change, first.given, first.is_apex, self._world.key_scale)
            for _sets_rotation in (False, True)
        ]
        for solved in self._solved:
            index, indices = solved.index, solved.index.tolist()
            orientation = group.orientation(index) if solved.sets_rotation else None
            keys = flight_keys(solved.motions, group.space, orientation)
            for row, note in keys.notes().items():
                solved.notes[row].append(note)
            notes = [[note.in_units(units) for note in own] for own in solved.notes]
            axes = self._release.matrix[index, :3, :3]
            pivots = np.linalg.solve(axes, solved.motions.pivots[..., None])[..., 0]
            rows = ThrowRows(
                [group.objects[i] for i in indices],
                [self._requests[i].place for i in indices],
                [self._members[i] for i in indices],
                keys,
                np.hstack(
                    [group.locations[index], *[group.rotations[index]] * solved.sets_rotation]
                ),
                self._catch_inverses[index] if self._settings.ending_kind.follows_target else None,
                solved.figures | {"poses": solved.poses, "pivot": pivots},
                notes,
                solved.landings,
                solved.contacts,
            )
            writers[solved.sets_rotation].write(rows)
            throws = throws_from(
                solved.figures, notes, solved.locate, rows.objects, solved.contacts, units
            )
            results.update(zip(indices, throws, strict=True))
            advance(len(index))
        return results


def _chunks(index: Indices) -> list[Indices]:
    return [index[start : start + _AT_ONCE] for start in range(0, len(index), _AT_ONCE)]


def _of_flights(by_index: dict[int, Flight]) -> _Solved:
    flights = list(by_index.values())
    results = [flight.result() for flight in flights]
    return _Solved(
        np.array(list(by_index), dtype=np.intp),
        EachFlight(flights),
        flights[0].sets_rotation,
        {name: np.array([getattr(result, name) for result in results]) for name in RESULT_FIGURES},
        np.array([end_poses(flight) for flight in flights]),
        [list(flight.notes) for flight in flights],
        lambda row, frame: triple(flights[row].positions(frame)),
        [flight.landing for flight in flights],
        {row: flight.contacts for row, flight in enumerate(flights)},
    )
