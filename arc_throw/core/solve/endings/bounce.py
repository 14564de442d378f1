"""Go on from the target as a ball, bouncing and rolling to rest."""

from ...collision.ball.bounce_to_rest import bounce_to_rest, centre_on_arrival
from ...maths.vectors import unit
from ...motion.flight import Flight
from ...motion.segments import SpunArc, end_state
from ...settings.declarations import MAX_FRAMES
from ..first_arc import ArcSolver
from .stop import Stop


class Bounce(Stop):
    def approach(self, solver: ArcSolver) -> SpunArc:
        first = super().approach(solver)
        if solver.settings.apex is not None:
            return first
        # A target on the floor means the floor there, not a ball half sunk into it.
        arc, time = first.path, first.path.duration
        end, whence = arc.position(time), -unit(arc.velocity_at(time))
        geometry, target = solver.geometry(solver.clock.frames(time)), solver.target.point(time)
        lift = centre_on_arrival(geometry, target, end, solver.radius, whence) - end
        return solver.solve(solver.target.shifted(lift)) if lift.any() else first

    def extend(self, flight: Flight, solver: ArcSolver) -> Flight:
        time_left = MAX_FRAMES * flight.clock.frame_time - flight.clock.seconds(flight.land_frame)
        ball, geometry = solver.ball(flight.arc.force), solver.geometry(flight.land_frame)
        legs, notes = bounce_to_rest(ball, geometry, end_state(flight.segments[-1]), time_left)
        return super().extend(flight.extended(legs, notes), solver)
