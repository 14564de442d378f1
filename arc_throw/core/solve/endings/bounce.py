"""Go on from the target as a ball or a hull, until it rests."""

from dataclasses import replace

from ...collision.ball.bounce_to_rest import bounce_to_rest
from ...collision.movers import Movers, is_followed
from ...errors import ThrowError
from ...maths.vectors import length
from ...motion.flight import Flight
from ...motion.segments import SpunArc
from ...notes import Note
from ...settings.declarations import MAX_FRAMES
from ..arcs.refusals import with_offer
from ..arrival import lift_on_arrival, onward_state, solids
from ..first_arc import ArcSolver
from ..landings.first_contact import clear_of_surfaces
from ..landings.tumbling import Tumbling
from .stop import Stop

_MOST_LIFTS = 8
_MOST_OFFERS = 3
_CLEAR = 1e-4  # m


class Bounce(Stop):
    def approach(self, solver: ArcSolver) -> SpunArc:
        try:
            return self._clear_of_target(solver)
        except ThrowError as error:
            raise ThrowError(self._with_sound_curve(error.note, solver)) from None

    def _with_sound_curve(self, refusal: Note, solver: ArcSolver) -> Note:
        """Lessen an offered Curve until it also reaches the goal that is lifted off a surface."""
        for _ in range(_MOST_OFFERS):
            if not (offer := refusal.suggestion) or offer.setting != "curve" or not offer.value:
                break
            try:
                self._clear_of_target(solver.with_settings(with_offer(solver.settings, offer)))
                break
            except ThrowError as error:
                if error.note.figures.keys() != refusal.figures.keys():
                    break
                refusal.suggestion = error.note.suggestion
                refusal.figures["most"] = error.note.figures["most"]
        return refusal

    def _clear_of_target(self, solver: ArcSolver) -> SpunArc:
        first = super().approach(solver)
        if solver.settings.apex is not None:
            return first
        # A target on the floor means the floor there, not an object half sunk into it.
        if solver.contact.is_hull:
            return clear_of_surfaces(solver, first)
        goal, target_moves = solver.target, solver.target.destination.moves
        for attempt in range(_MOST_LIFTS):
            frame = solver.arrivals.frames(first.path.duration)
            lift = lift_on_arrival(solver, first.path, frame)
            if length(lift) <= (_CLEAR if attempt else 0.0):
                break
            goal = goal.shifted(lift)
            first = solver.solve(goal)
            # The new arc arrives at another time, which matters only if something moves.
            if not target_moves and not any(map(is_followed, solver.geometry(frame).bodies)):
                break
        return first

    def extend(self, flight: Flight, solver: ArcSolver) -> Flight:
        if solver.contact.is_hull:
            return Tumbling(solver, flight).flight()
        time_left = MAX_FRAMES * flight.clock.frame_time - flight.clock.seconds(flight.land_frame)
        state, geometry = onward_state(flight, solver), solids(solver, flight.land_frame)
        clock = flight.clock.starting(flight.land_frame)
        movers = Movers(geometry, clock, flight.world.frame_range[1])
        outcome = bounce_to_rest(solver.ball(flight.arc.force), movers, state, time_left)
        legs, notes = outcome.legs, outcome.notes
        if legs and solver.settings.absorb:
            legs[0] = replace(legs[0], is_bounce=True)
        if outcome.meets_movers and flight.clock.snaps:
            text = "It meets something that moves, so only its arrival is put on a whole frame."
            notes.append(Note("not_snapped", text))
        flight = replace(flight.extended(legs, notes), meets_movers=outcome.meets_movers)
        return super().extend(flight, solver)
