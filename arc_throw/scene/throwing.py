"""The one way through: read, solve, localise, fit, write, and check by playback."""

import uuid
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..core.checking import check_values, combine
from ..core.clearance import with_obstacles
from ..core.errors import ThrowError, figure
from ..core.flight import Flight
from ..core.result import Throw
from ..core.settings import Settings
from ..core.situation import UNVARIED, Release
from ..core.solver import solve_flight
from . import actions, refusals, simulation
from .carryover import Carryover
from .change import Change
from .colliders import Colliders
from .dependencies import closure, is_simulated
from .encoding import Record
from .keying import leftovers_of
from .members import Member
from .reading import is_flattened, read_destination, read_release
from .returns import hand_back_note, jump_notes
from .routes import Router, ViaHelper
from .sampling import Sampler
from .subjects import Place, Subject, as_collection, as_place
from .verifying import verify
from .world import current_frame, key_scale, metres_per_unit, read_world
from .writing import Writer


@dataclass(frozen=True)
class Request:
    """A checked call for a throw."""

    frame: float
    place: Place
    is_apex: bool
    given: dict[str, Any]  # what gets stored: all but `frame` and `apex`
    settings: Settings
    member: Member | None = None
    fellows: Set[Any] = frozenset()  # the objects that fly in the same volley
    strikes_after: float | None = None  # the frame from which its own keys disturb the target

    @property
    def gravity_frame(self) -> float:
        """The frame on which keyed gravity is read."""
        return self.member.volley.frame if self.member else self.frame

    @classmethod
    def of(cls, scene: Any, target: Any, given: Mapping[str, Any]) -> "Request":
        values = check_values(given)
        settings = combine(values, metres_per_unit(scene))
        is_apex = settings.apex is not None
        if is_apex and target is not None:
            raise ThrowError("Apex and a target clash: give one of them.")
        if not is_apex and target is None:
            raise ThrowError("There is no target; give an object, a bone or a point, or an Apex.")
        place = as_place(settings.apex, "apex") if is_apex else as_place(target, "target")
        if is_apex and settings.land_rotation == "TARGET":
            raise ThrowError("Land Rotation TARGET needs a target, and Apex has none; drop one.")
        if settings.ending == "STICK" and (is_apex or not isinstance(place, Subject)):
            raise ThrowError("The ending STICK needs an object or a bone as the target to follow.")
        if settings.colliders is not None:
            as_collection(settings.colliders)
        stored = {k: v for k, v in values.items() if k not in ("frame", "apex")}
        frame = current_frame(scene) if settings.frame is None else settings.frame
        return cls(frame, place, is_apex, stored, settings)

    @classmethod
    def again(cls, record: Record, subject: Subject, scene: Any) -> "Request":
        if record.place is None:
            raise ThrowError(
                f'"{record.place_name}", which "{subject.name}" is thrown at on frame '
                f"{figure(record.frame)}, is gone; give that throw a new target or delete it."
            )
        place = record.place.data if isinstance(record.place, Subject) else record.place
        given = {**record.settings, "frame": record.frame}
        if record.is_apex:
            place, given["apex"] = None, place
        return replace(cls.of(scene, place, given), member=record.member)


def strikes_target(ending: str | None, place: Place | None, scene: Any) -> bool:
    """Tell whether the throw is handed to a simulation that also moves its target."""
    if ending != "SIMULATE" or not isinstance(place, Subject):
        return False
    return any(is_simulated(source, scene) for source in closure(place))


def release_of(subject: Subject, mover: Subject, sampler: Sampler, frame: float) -> Release:
    """Read the release. `mover` is the subject, or a stand-in that moves as it would unthrown."""
    scene = sampler.scene
    with sampler.briefly(mover, frame) as track:
        return read_release(subject, track, scene, read_world(scene, frame), frame)


class Planner:
    """Solves flights for one request. Good until its sampler is closed."""

    def __init__(
        self, subject: Subject, request: Request, sampler: Sampler, clearance: bool = False
    ) -> None:
        """With `clearance`, the colliders are sure to be needed, and are read first."""
        self.world = read_world(sampler.scene, request.gravity_frame)
        self._colliders = Colliders(
            subject,
            request.place,
            request.frame,
            request.settings.colliders,
            sampler,
            request.fellows,
        )
        if clearance:
            self._colliders.look()
        role = "apex" if request.is_apex else "target"
        self.destination = read_destination(request.place, subject, sampler, role)
        if request.member and strikes_target(request.settings.ending, request.place, sampler.scene):
            # Each member would chase it as the others knock it about, differently at each solve.
            self.destination = self.destination.held(request.member.volley.frame)
        elif request.strikes_after is not None:
            self.destination = self.destination.undisturbed(request.strikes_after)
        self._settings, member = request.settings, request.member
        self._aim = member.aimed(self.destination) if member else self.destination
        self._variation = member.variation if member else UNVARIED

    def flight(self, release: Release, clearance: bool, settings: Settings | None = None) -> Flight:
        flight = solve_flight(
            settings or self._settings,
            self.world,
            release,
            self._aim,
            partial(self._colliders.to_bounce_on, target=self.destination.matrix_at),
            self._variation,
        )
        return with_obstacles(flight, self._colliders.to_avoid(flight)) if clearance else flight


def end_poses(flight: Flight) -> list[float]:
    return [*flight.matrices([flight.release_frame, flight.end_frame])[:, :3].ravel().tolist()]


def perform(
    change: Change,
    subject: Subject,
    scene: Any,
    request: Request,
    earlier: Sequence[Record],
    carryover: Carryover,
) -> tuple[Record, Throw]:
    """Make one throw, after the earlier ones and before any later one is in place."""
    refusals.check_playable(subject)
    target = request.place if isinstance(request.place, Subject) and not request.is_apex else None
    sticks = request.settings.ending == "STICK"
    if request.settings.ending == "SIMULATE":
        simulation.check_simulable(subject, scene)
    if sticks:
        refusals.check_stickable(subject, request.place)

    leftovers = leftovers_of(subject, earlier)
    carryover.lead_up_to(change, subject, request.frame * key_scale(scene), leftovers)
    with Sampler(scene) as sampler:
        planner = Planner(subject, request, sampler, clearance=request.member is None)
        destination = planner.destination
        release = release_of(subject, subject, sampler, request.frame)
        flight = planner.flight(release, clearance=request.member is None)
        router = Router(subject, flight, sampler, leftovers, carryover, sticks)
        route = router.choose()
        idle = router.idle(route)
        landing = destination.matrix_at(flight.land_frame)
    if sticks and target and is_flattened(landing):
        raise ThrowError(f'"{target.name}" has a scale of 0 on arrival; give it some size.')

    writer = Writer(change, subject, scene, flight, earlier, leftovers, carryover)
    keys = writer.write(route, (target, landing) if sticks and target else None)
    edits, via_helper = writer.keyer.edits, route if isinstance(route, ViaHelper) else None
    may_flee = (target, landing) if target and subject in closure(target) else None
    with Sampler(scene, may_step_scene=False) as sampler:
        track, notes = verify(
            subject, sampler, flight, keys, {*leftovers, *writer.constraints}, may_flee
        )
        if via_helper and not (last := edits[writer.constraints[0]].own[-1]).value:
            notes.append(hand_back_note(flight, track, last.frame))
        elif not (via_helper or sticks or flight.hand_over):
            notes += jump_notes(subject, flight, track, {c: e.end for c, e in edits.items()})

    token = uuid.uuid4().hex[:12]
    change.touch(subject.owner)
    change.set_throws(
        subject.owner, [*actions.throws_in(actions.active_action(subject.owner)), token]
    )
    result = replace(flight.result(*writer.notes, *notes), object=subject.data)
    record = Record(
        token=token,
        frame=request.frame,
        place=request.place,
        place_name=destination.name,
        is_apex=request.is_apex,
        settings=request.given,
        result=result.as_dict(),
        poses=end_poses(flight),
        pivot=np.linalg.solve(release.matrix[:3, :3], flight.pivot).tolist(),
        rotation_mode=subject.data.rotation_mode,
        edits=edits,
        constraints=writer.constraints,
        helper=writer.helper,
        member=request.member,
        follow=via_helper.follow if via_helper else "ALL",
        catch_inverse=writer.catch_inverse,
        idle={
            channel: rest for channel, rest in idle.items() if via_helper or channel not in edits
        },
    )
    return record, result
