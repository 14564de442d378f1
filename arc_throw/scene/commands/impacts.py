"""Add to a solved flight its contacts, its squash, and a warning of any dead stop."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...core.collision.bodies import Body
from ...core.collision.touch.contacts import with_contacts
from ...core.collision.touch.dead_stop import dead_stop_notes
from ...core.collision.touch.squashing import squashed
from ...core.errors import ThrowError
from ...core.motion.flight import Flight
from ...core.motion.situation import Destination
from ...core.solve.contact_point import touching_part
from ..data.subjects import NOWHERE
from .request import Request

_OF_A_PIECE = 3  # contacts; finding all of a burst's would take longer than simulating it


class Impacts(NamedTuple):
    """Adds a flight's contacts and squash. This reads meshes, so a preview puts it off."""

    request: Request
    destination: Destination
    colliders: Callable[[float], Sequence[Body]]

    def added_to(self, flight: Flight, in_full: bool = True) -> Flight:
        """Return the flight with its squash and, if `in_full` or squashed, its contacts."""
        settings = self.request.settings
        if not settings.squash:
            return self._with_contacts(flight) if in_full else flight
        return squashed(self._with_contacts(flight), settings, self.colliders(flight.land_frame))

    def _with_contacts(self, flight: Flight) -> Flight:
        request, settings = self.request, self.request.settings
        needs_geometry = settings.collides or request.place is NOWHERE or settings.squash > 0
        if request.member and not needs_geometry:
            return flight  # a volley of plain arcs never looks at the set
        is_at_hand = bool(request.target and request.target.bone)
        stuck_to = self.destination if settings.ending_kind.follows_target else None
        try:
            bodies = self.colliders(flight.land_frame) if needs_geometry or not is_at_hand else ()
            is_piece = request.member and request.member.volley.is_burst
            flight = with_contacts(flight, bodies, stuck_to, _OF_A_PIECE if is_piece else None)
            is_meant = settings.depth is not None or settings.quiver > 0 or settings.is_body
            stops = settings.ending_kind.stays and not (stuck_to or is_meant)
            if not stops or request.member or is_at_hand or self.destination.moves:
                return flight
            may_settle = request.place is not NOWHERE and not (
                request.is_apex or settings.bounces or settings.lifts
            )
            may_settle &= settings.land_rotation == "ANY"
            tip_leads = touching_part(settings) == "TIP"
            notes = dead_stop_notes(flight, bodies, self.destination.name, may_settle, tip_leads)
        except ThrowError:
            # A damaged mesh or transform is no reason to refuse a flight that did not need it.
            return flight
        return flight.extended(notes=notes)
