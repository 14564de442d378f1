"""Read the scene for one request, and solve its flights. Nothing here writes."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from bpy.types import Scene

from ...core.collision.clearance import with_obstacles
from ...core.collision.engine import LandingSource
from ...core.curves.splice import STEP_DELAY
from ...core.motion.flight import Flight
from ...core.motion.situation import UNVARIED, Release
from ...core.settings.declarations import CATCHER_CONTROL, Settings
from ...core.settings.ending_kinds import EndingKind
from ...core.solve.solver import solve_flight
from ..data.dependencies import depends_on_simulation
from ..data.subjects import NOWHERE, Place, Subject
from ..data.world import key_scale, read_world
from ..read.characters.character import Unthrown
from ..read.engine.rigid_body_engine import RigidBodyEngine
from ..read.hands import Grips, holder_of
from ..read.release import read_course, read_destination, read_release
from ..read.sampling import Sampler
from ..read.surroundings.colliders import Colliders
from ..read.unsquashed import unsquashed
from ..write.hands.hand_offset import offset_of
from .impacts import Impacts
from .request import Request


def strikes_target(ending: EndingKind, place: Place | None, scene: Scene) -> bool:
    """Tell whether the throw is handed to a simulation that also moves its target."""
    return ending.simulates and isinstance(place, Subject) and depends_on_simulation(place, scene)


def release_of(
    subject: Subject, mover: Subject, sampler: Sampler, frame: float, again: Unthrown | None = None
) -> Release:
    """Read the release. `mover` is the subject, or a stand-in that moves as it would unthrown.

    A character's poses are read later. If those two are gone by then, `again` makes others.
    """
    scene = sampler.scene
    start = frame * key_scale(scene)
    # A catch on this very frame may come on an instant later.
    holder = holder_of(mover, start) or holder_of(mover, start + STEP_DELAY)
    with sampler.temporary_track(mover, frame) as track:
        rigid, world = unsquashed(mover, track, sampler), read_world(scene, frame)
        unthrown = again or (lambda: nullcontext((mover, sampler)))
        return read_release(subject, rigid, scene, world, frame, holder, unthrown)


class Planner:
    """Solves flights for one request. Good until its sampler is closed."""

    def __init__(
        self, subject: Subject, request: Request, sampler: Sampler, clearance: bool = False
    ) -> None:
        """With `clearance`, the colliders are sure to be needed, and are read first."""
        self._world = read_world(sampler.scene, request.gravity_frame)
        member, ending = request.member, request.settings.ending_kind
        frame = request.gravity_frame if member and member.volley.is_burst else request.frame
        self._colliders = Colliders(
            subject,
            request.place,
            frame,
            request.settings.colliders,
            sampler,
            request.volley_objects,
        )
        if clearance:
            self._colliders.scenery()
        self.destination = read_destination(
            request.place, subject, sampler, request.role, request.volley_objects
        )
        if member and strikes_target(ending, request.place, sampler.scene):
            # Each member would chase it as the others knock it about, differently at each solve.
            self.destination = self.destination.held(member.volley.frame)
        elif request.strikes_after is not None:
            self.destination = self.destination.undisturbed(request.strikes_after)
        elif (control := request.given.get(CATCHER_CONTROL)) and (offset := offset_of(control)):
            # A hand that keeps pace with the flight has no one instant at which they meet.
            track = sampler.track(Subject(offset))
            self.destination = self.destination.moved_back(lambda frame: track(frame)[:3, 3])
        self._course = read_course(request.given, subject, sampler)
        self._request, self._aim = request, self.destination
        if member and request.place is not NOWHERE:
            self._aim = replace(member.aimed(self.destination), is_bone=self.destination.is_bone)
        self._grips = Grips(request.target, sampler)
        self._variation = member.variation if member else UNVARIED
        self._bodies = partial(self._colliders.to_bounce_on, target=self.destination.matrix_at)
        self._impacts = Impacts(request, self._aim, self._bodies)

    def flight_with_impacts(
        self, release: Release, clearance: bool, quick: bool = False, all_contacts: bool = False
    ) -> Flight:
        """Return the flight with its squash and, given `clearance` or `all_contacts`, contacts."""
        flight = self.flight(release, clearance, quick=quick)
        return self._impacts.added_to(flight, in_full=clearance or all_contacts)

    def flight(
        self,
        release: Release,
        clearance: bool,
        settings: Settings | None = None,
        quick: bool = False,
    ) -> Flight:
        """Return the flight from a release, with its obstacles if `clearance` is true.

        A `quick` one leaves out a hull's landing, unless the stored one still fits.
        """
        request, settings = self._request, settings or self._request.settings
        release = release.as_character if settings.is_body else release
        flight = solve_flight(
            settings,
            self._world,
            release,
            self._grips.kept(release, self._aim) if settings.keeps_grip else self._aim,
            self._bodies,
            self._variation,
            LandingSource(None if quick else RigidBodyEngine(request.progress), request.landing),
            self._course,
        )
        return with_obstacles(flight, self._colliders.to_avoid(flight)) if clearance else flight
