"""Shots that bounce on the set as it really is: off a bank, or over tables, steps and slopes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...errors import ThrowError
from ...maths.vectors import length
from ...motion.flight import Flight
from ...notes import Note, Suggestion
from ...settings.declarations import ARC_SETTINGS
from ...settings.validation import without_setting
from ..arcs.refusals import other_arc, with_offer
from ..arcs.rules import Deadline, varies_solved_time
from ..arcs.shooter import Trajectory
from ..time_limits import check_duration
from .level_floor import LevelFloorShot
from .rebound_search import ReboundSearch
from .spots import bank_spots, floor_spots

_HEIGHTS = 0.25, 0.4, 0.12, 0.7, 1.2, 0.05  # of the way, tried in turn when no arc is given


class Rebounds(ReboundSearch):
    """Chooses the arcs to search for, and says what would work if none of them does."""

    def solve(self, refusal: Note | None = None) -> Flight:
        """Return the flight, or refuse. `refusal` is that of the search over a level floor."""
        if flight := self.find():
            return flight
        raise ThrowError(self._refusal(refusal))

    def find(self) -> Flight | None:
        """Return the flight, or None if no shot is found."""
        solver, settings = self._solver, self._settings
        if self._bank:
            self._check_bank()
        shot = self._on_given_arc() if settings.gives_arc else next(self._at_heights(), None)
        if shot is None:
            return None
        check_duration(shot.duration, solver.arrivals)
        flight = solver.flight(solver.spun(shot.arc, solver.target.matrix(0.0)), *shot.legs)
        if flight.clock.snaps and (self._first.all or solver.target.destination.moves):
            text = (
                "It bounces on the way to something that moves, so it is not put on whole frames."
            )
            flight = replace(flight, clock=solver.clock.starting(flight.release_frame))
            flight = flight.extended(notes=[Note("not_snapped", text)])
        return flight

    def _check_bank(self) -> None:
        if not len(self._first.boxes):
            template = (
                '"{name}" has no surface to bank off; give a visible mesh among the Colliders.'
            )
            raise ThrowError(Note("no_bank", template, name=self._bank[0]))
        for name in ("delay", "slow_motion") if self._first.all else ():
            if getattr(self._settings, name):
                template = '{label} would make it miss "{name}", which moves; drop that setting.'
                raise without_setting(name, "clash", template, name=self._bank[0])

    def _on_given_arc(self) -> Trajectory | None:
        """Return the shot for the given arc. In a volley its time is varied, if a shot fits."""
        solver = self._solver
        shot = self._shot_for(solver.rule())
        if shot is None or solver.factor == 1 or not varies_solved_time(self._settings):
            return shot
        times = shot.duration * solver.factor, shot.duration * (2 - solver.factor)
        varied = (self._shot_for(Deadline(solver.force.gravity, time)) for time in times)
        return next(filter(None, varied), shot)

    def _at_heights(self) -> Iterator[Trajectory]:
        solver, start, end = self._solver, self._solver.start, self._goal.point(0.0)
        turn = bank_spots(self._first, start, end, solver.radius, 0.0)[0] if self._bank else start
        way = max(length(turn - start) + length(end - turn), 1 / solver.world.metres)
        no_arc = replace(self._settings, lob=False, **dict.fromkeys(ARC_SETTINGS))  # type: ignore[arg-type]
        for share in _HEIGHTS if solver.force.gravity else ():
            arc = replace(no_arc, max_height=share * way, height_from="HIGHEST")
            if shot := self._shot_for(solver.rule(arc)):
                yield shot

    def _refusal(self, fallback: Note | None) -> Note:
        """Return the refusal, with a value for the arc that is known to work if there is one."""
        settings, rule = self._settings, self._solver.rule()
        cause = (
            'Found no spot on "{name}" that sends it to the target'
            if self._bank
            else "Found no shot that bounces to the target"
        )
        name = self._bank[0] if self._bank else ""
        offer = fallback.suggestion if fallback else None
        # Another ending is no shot of this kind, so it cannot be tried here.
        if fallback and offer and (offer.setting == "ending" or self._works(offer)):
            return fallback
        for shot in self._at_heights() if settings.gives_arc else ():
            note = other_arc(cause, *rule.offer(shot, self._solver.clock), name=name)
            if note.suggestion and self._works(note.suggestion):
                return note
        if fallback and not offer and not self._is_floor_overlooked(fallback):
            return fallback
        remedy = "move it or the release, or give another arc or Bounciness"
        return Note("no_spot", f"{cause}; {remedy}.", name=name)

    def _is_floor_overlooked(self, refusal: Note) -> bool:
        """Tell whether a refusal says that there is no floor, though there is a sloping one."""
        if refusal.kind != "no_floor":
            return False
        solver, end = self._solver, self._goal.point(0.0)
        start = end if self._rests else solver.start
        spots = floor_spots(self._geometry, start, end, solver.radius, self._up)
        return any(not self._rests or self._is_on_mark(spot, end) for spot in spots)

    def _works(self, offer: Suggestion) -> bool:
        solver, settings = self._solver, with_offer(self._settings, offer)
        if not self._bank:
            with suppress(ThrowError):
                LevelFloorShot(solver.with_settings(settings)).solve()
                return True
        with suppress(ThrowError):
            return self._shot_for(solver.rule(settings)) is not None
        return False
