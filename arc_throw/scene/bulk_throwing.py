"""Solve, fit and write the throws of a crowd that share their settings."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from ..core.channels import flight_keys
from ..core.errors import ThrowError
from ..core.flight import Flight
from ..core.motions import EachFlight, Motions
from ..core.result import LAND_FRAME_FIGURE, Throw, Triple, from_figures, to_figures
from ..core.salvo import Salvo, is_plain, solve_salvo
from ..core.settings import Settings
from ..core.situation import Destination, Variation
from ..core.solver import gravity_notes, solve_flight, timing_notes
from ..core.vectors import Array, Indices, triple
from .bulk_writing import BulkWriter, Stack, catch_keys
from .change import Change
from .colliders import Colliders
from .crowds import Crowd
from .encoding import packed_pointers
from .members import offset_by
from .packing import Header, pack_numbers
from .reading import is_flattened, read_destination
from .sampling import Sampler
from .subjects import Place, Subject
from .throwing import Request, end_poses
from .world import read_world

_AT_ONCE = 250  # flights; more than this and the fitter's arrays outgrow the processor's cache


@dataclass(frozen=True)
class _Solved:
    """Some of a crowd's flights, ready to key."""

    index: Indices
    motions: Motions
    sets_rotation: bool
    figures: Array
    poses: Array
    notes: list[list[str]]
    locate: Callable[[int, float], Triple]


class BulkThrow:
    """`solve` changes nothing and finds the refusals; `write` is for when there are none."""

    def __init__(
        self, crowd: Crowd, requests: Sequence[Request], sampler: Sampler, everyone: set[Any]
    ) -> None:
        self._crowd, self._requests, self._sampler = crowd, requests, sampler
        self._settings = requests[0].settings
        self._world = read_world(sampler.scene, requests[0].gravity_frame)
        members = [request.member for request in requests if request.member]
        self._volley, self._members = members[0].volley, members
        self._shares = np.array([(*member.offset, *member.variation) for member in members])
        self._frames = np.array([request.frame for request in requests])
        self._release = crowd.release(self._frames, self._settings.mass or 1.0)
        subject, first = Subject(crowd.objects[0]), requests[0]
        colliders = Colliders(
            subject, first.place, self._volley.frame, self._settings.colliders, sampler, everyone
        )
        self._colliders = colliders.to_bounce_on
        self._destinations: dict[Place, Destination] = {}
        self._solved: list[_Solved] = []
        self._inverses: dict[int, list[list[float]]] = {}

    def _destination(self, index: int) -> Destination:
        request = self._requests[index]
        if request.place not in self._destinations:
            subject, role = (
                Subject(self._crowd.objects[index]),
                "apex" if request.is_apex else "target",
            )
            self._destinations[request.place] = read_destination(
                request.place, subject, self._sampler, role
            )
        return self._destinations[request.place]

    def solve(self, advance: Callable[[int], None]) -> dict[int, str]:
        """Return the refusals, by index."""
        left = np.arange(len(self._requests))
        if is_plain(self._settings):
            left = self._solve_as_arrays()
        advance(len(self._requests) - len(left))
        refusals = {}
        for chunk in _chunks(left):
            flights = {}
            for index in chunk.tolist():
                try:
                    flights[index] = self._solve_one(index)
                except ThrowError as error:
                    refusals[index] = str(error)
                advance(1)
            for sets_rotation in False, True:
                alike = {i: f for i, f in flights.items() if f.sets_rotation == sets_rotation}
                self._solved += [_of_flights(alike)] if alike else []
        return refusals or self._read_catches()

    def _solve_as_arrays(self) -> Indices:
        """Solve those with still targets, and return the indices of the rest."""
        targets: Array = np.tile(np.eye(4), (len(self._requests), 1, 1))
        is_still = self._crowd.is_finite.copy()
        for place, index in _by_place(self._requests).items():
            if isinstance(place, Subject):
                destination = self._destination(index[0])
                is_still[index] &= not destination.moves
                targets[index] = destination.matrix_at(self._volley.frame)
        targets[:, :3, 3] += self._points()
        targets = offset_by(targets, self._shares[:, :3], self._volley.on_surface)
        still = np.flatnonzero(is_still)
        if len(still):
            variation = Variation(*self._shares[still, 3:].T)
            release = self._release.only(still)
            salvo, is_good = solve_salvo(
                self._settings, self._world, release, targets[still], variation
            )
            for chunk in _chunks(np.flatnonzero(is_good)):
                self._solved.append(_of_salvo(salvo.only(chunk), still[chunk], self._settings))
            is_still[still[~is_good]] = False
        return np.flatnonzero(~is_still)

    def _points(self) -> Array:
        places = (request.place for request in self._requests)
        return np.array([(0.0, 0.0, 0.0) if isinstance(p, Subject) else p for p in places])

    def _solve_one(self, index: int) -> Flight:
        if not self._crowd.is_finite[index]:
            raise ThrowError("Its transform is not a number; reset it.")
        release = replace(self._release.only(index), name=self._crowd.objects[index].name)
        member = self._members[index]
        destination = member.aimed(self._destination(index))
        return solve_flight(
            self._settings, self._world, release, destination, self._colliders, member.variation
        )

    def _read_catches(self) -> dict[int, str]:
        for solved in self._solved if self._settings.ending == "STICK" else ():
            for index, frame in zip(
                solved.index.tolist(), solved.figures[:, LAND_FRAME_FIGURE].tolist(), strict=True
            ):
                destination = self._destination(index)
                landing = destination.matrix_at(frame)
                if is_flattened(landing):
                    return {
                        index: f'"{destination.name}" has a scale of 0 on arrival; give it a size.'
                    }
                self._inverses[index] = np.linalg.inv(landing).tolist()
        return {}

    def write(self, change: Change, advance: Callable[[int], None]) -> dict[int, Throw]:
        writers: dict[bool, BulkWriter] = {}
        results: dict[int, Throw] = {}
        points = self._points()
        for solved in self._solved:
            if solved.sets_rotation not in writers:
                writers[solved.sets_rotation] = BulkWriter(
                    change, self._header(solved.sets_rotation)
                )
            results.update(self._write(writers[solved.sets_rotation], solved, points))
            advance(len(solved.index))
        return results

    def _header(self, sets_rotation: bool) -> Header:
        crowd, request = self._crowd, self._requests[0]
        curves = [("location", axis) for axis in range(3)]
        curves += [
            (crowd.rotation_property, axis)
            for axis in range(crowd.rotations.shape[1] * sets_rotation)
        ]
        curves += [("influence", 0)] * (self._settings.ending == "STICK")
        given = {name: value for name, value in request.given.items() if name != "colliders"}
        return Header(
            uuid.uuid4().hex[:12], self._volley, given, request.is_apex, crowd.mode, curves
        )

    def _write(
        self, writer: BulkWriter, solved: _Solved, points: Array
    ) -> Iterator[tuple[int, Throw]]:
        crowd, index = self._crowd, solved.index
        indices = index.tolist()
        objects = [crowd.objects[i] for i in indices]
        keys = flight_keys(
            solved.motions, crowd.space, crowd.orientation(index) if solved.sets_rotation else None
        )
        for row, note in keys.notes().items():
            solved.notes[row].append(note)
        tables, rests = [*keys.location, *keys.rotation], [crowd.locations[index]]
        rests += [crowd.rotations[index]] * solved.sets_rotation
        if self._inverses:
            tables.append(catch_keys(solved.figures[:, LAND_FRAME_FIGURE] * self._world.key_scale))
            rests.append(np.zeros((len(index), 1)))
            for obj, i in zip(objects, indices, strict=True):
                place = self._requests[i].place
                assert isinstance(place, Subject)
                writer.add_catch(obj, place, self._inverses[i])

        stack = Stack(tables, len(index))
        own_pivots = np.linalg.solve(
            self._release.matrix[index, :3, :3], solved.motions.pivots[..., None]
        )[..., 0]
        results = np.column_stack([solved.figures, solved.poses, own_pivots])
        numbers = pack_numbers(
            self._frames[index],
            points[index],
            self._shares[index],
            results,
            np.hstack(rests),
            stack.counts,
        )
        pointers = cache(partial(packed_pointers, colliders=self._settings.colliders))
        places = (self._requests[i].place for i in indices)
        extras = [pointers(place if isinstance(place, Subject) else None) for place in places]
        extras = [
            extra | self._own_fields(i, notes)
            for i, extra, notes in zip(indices, extras, solved.notes, strict=True)
        ]
        writer.write(objects, stack, np.hstack(rests), numbers, extras)
        for row, (i, figures) in enumerate(zip(indices, solved.figures.tolist(), strict=True)):
            yield (
                i,
                from_figures(figures, solved.notes[row], partial(solved.locate, row), objects[row]),
            )

    def _own_fields(self, index: int, notes: list[str]) -> dict[str, Any]:
        fields = {
            "name": self._members[index].name,
            "warnings": "\n".join(notes),
            "catch_inverse": [value for row in self._inverses.get(index, ()) for value in row],
        }
        return {name: value for name, value in fields.items() if value}


def _chunks(index: Indices) -> list[Indices]:
    return [index[start : start + _AT_ONCE] for start in range(0, len(index), _AT_ONCE)]


def _by_place(requests: Sequence[Request]) -> dict[Place, list[int]]:
    found: dict[Place, list[int]] = {}
    for index, request in enumerate(requests):
        found.setdefault(request.place, []).append(index)
    return found


def _of_salvo(salvo: Salvo, index: Indices, settings: Settings) -> _Solved:
    starts, ends = salvo.release_frames, salvo.land_frames
    timings = zip(
        starts.tolist(),
        ends.tolist(),
        (np.abs(salvo.turns) / (ends - starts)).tolist(),
        strict=True,
    )
    common = gravity_notes(settings, salvo.world)
    notes = [timing_notes(salvo.world, *timing) + common for timing in timings]

    def locate(row: int, frame: float) -> Triple:
        return triple(salvo.position(row, frame))

    return _Solved(
        index, salvo, salvo.sets_rotation, salvo.figures(), salvo.end_poses(), notes, locate
    )


def _of_flights(by_index: dict[int, Flight]) -> _Solved:
    flights = list(by_index.values())
    return _Solved(
        np.array(list(by_index), dtype=np.intp),
        EachFlight(flights),
        flights[0].sets_rotation,
        np.array([to_figures(flight.result()) for flight in flights]),
        np.array([end_poses(flight) for flight in flights]),
        [list(flight.notes) for flight in flights],
        lambda row, frame: triple(flights[row].positions(frame)),
    )
