"""A call for a throw, checked as far as it can be without solving it."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any

from bpy.types import Object, Scene

from ...core.maths.vectors import Triple
from ...core.motion.takes import Landing
from ...core.settings.declarations import CONTROLS, LAUNCH_SETTINGS, SETTINGS, WAYPOINTS, Settings
from ...core.settings.letting_go import combine_for, lets_go
from ...core.settings.validation import check_values
from ..data.blender_types import Target
from ..data.refusals import refusal
from ..data.subjects import NOWHERE, Place, Subject, as_collection, as_hand, as_place
from ..data.world import current_frame, metres_per_unit
from ..store.record import Record
from ..store.volley_member import Member
from .progress_meter import Progress


@dataclass(frozen=True)
class Request:
    """A checked call for a throw."""

    frame: float
    place: Place
    is_apex: bool
    given: dict[str, Any]  # what gets stored: all but `frame` and `apex`
    settings: Settings
    member: Member | None = None
    volley_objects: Set[Object] = frozenset()  # the objects that fly in the same volley
    landing: Landing | None = None  # the one that was stored, to use again if it still fits
    pushes: Mapping[str, Triple] = field(default_factory=dict)  # likewise
    progress: Progress | None = None  # of the search for a landing
    strikes_after: float | None = None  # the frame from which its own keys disturb the target

    @property
    def gravity_frame(self) -> float:
        """The frame on which keyed gravity is read."""
        return self.member.volley.frame if self.member else self.frame

    @property
    def role(self) -> str:
        return "apex" if self.is_apex else "target"

    @property
    def target(self) -> Subject | None:
        """The object or bone that it is thrown at, if it is one."""
        return self.place if isinstance(self.place, Subject) and not self.is_apex else None

    @property
    def controls(self) -> list[Subject]:
        return [self.given[role] for role in CONTROLS if role in self.given]

    def among(self, volley_objects: Set[Object]) -> "Request":
        return replace(self, volley_objects=volley_objects)

    def for_member(
        self, member: Member, frame: float, place: Place, landing: Landing | None = None
    ) -> "Request":
        """Return the same settings for another throw of the volley, without checking them again."""
        return Request(
            frame, place, self.is_apex, self.given, self.settings, member, landing=landing
        )

    @classmethod
    def of(cls, scene: Scene, target: Target | None, given: Mapping[str, Any]) -> "Request":
        values = check_values(given)
        settings = combine_for(values, target is not None, metres_per_unit(scene))
        is_apex = settings.apex is not None
        if is_apex and target is not None:
            raise refusal("apex_and_target")
        place: Place = NOWHERE
        if is_apex or target is not None:
            place = as_place(settings.apex, "apex") if is_apex else as_place(target, "target")
        elif not lets_go(values, has_target=False):
            raise refusal("no_target")
        if is_apex and settings.land_rotation == "TARGET":
            raise refusal("no_target_to_face")
        if settings.ending_kind.follows_target and (is_apex or not isinstance(place, Subject)):
            raise refusal("no_target_to_follow", ending=settings.ending)
        if settings.colliders is not None:
            as_collection(settings.colliders)
        unstored = ("frame", "apex", *(() if place is NOWHERE else LAUNCH_SETTINGS))
        stored = {k: v for k, v in values.items() if k not in unstored}
        for role in stored.keys() & CONTROLS:
            stored[role] = as_hand(stored[role], f"The {SETTINGS[role].label}")
        if "via" in stored:
            stored["via"] = as_place(stored["via"], "via")
        if "bank" in stored:
            stored["bank"] = Subject(as_hand(stored["bank"], "The Bank").owner)
        frame = current_frame(scene) if settings.frame is None else settings.frame
        return cls(frame, place, is_apex, stored, settings)

    @classmethod
    def again(cls, record: Record, subject: Subject, scene: Scene) -> "Request":
        if record.place is None:
            raise refusal(
                "target_gone", target=record.place_name, name=subject.name, frame=record.frame
            )
        for role in WAYPOINTS:
            if isinstance(name := record.settings.get(role), str):
                figures = {"target": name, "name": subject.name, "frame": record.frame}
                raise refusal("waypoint_gone", role=SETTINGS[role].label, **figures)
        request = cls.of(scene, *arguments_of(record))
        return replace(request, member=record.member, landing=record.landing, pushes=record.pushes)


Job = tuple[Subject, Request]


def arguments_of(record: Record) -> tuple[Target | None, dict[str, Any]]:
    """Return the target and the settings with which `throw` would repeat a stored throw."""
    place = record.place.data if isinstance(record.place, Subject) else record.place
    named = {role: subject.data for role, subject in record.named.items()}
    settings = {**record.settings, **named, "frame": record.frame}
    if place is NOWHERE:
        return None, settings
    return (None, settings | {"apex": place}) if record.is_apex else (place, settings)
