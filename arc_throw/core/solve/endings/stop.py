"""The ending in which nothing follows the arrival, and the base of the others."""

from ...collision.ball.keying import keyed_as_ball
from ...motion.flight import Flight
from ...motion.segments import SpunArc
from ..first_arc import ArcSolver


class Stop:
    def approach(self, solver: ArcSolver) -> SpunArc:
        """Return the arc to the target, for a throw that does not bounce on its way there."""
        return solver.solve(solver.target)

    def extend(self, flight: Flight, solver: ArcSolver) -> Flight:
        """Return the whole flight, given its part up to the arrival."""
        if not solver.contact.is_ball:
            return flight
        geometry, is_meant = solver.geometry(flight.land_frame), solver.settings.shape == "BALL"
        return keyed_as_ball(flight, geometry, solver.radius, is_meant)
