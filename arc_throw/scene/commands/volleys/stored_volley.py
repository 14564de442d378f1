"""A volley that has been thrown, as the arguments that would throw it again."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ....core.motion.flight import Flight
from ....core.settings.declarations import MAX_INSTANCES, VOLLEY_SETTINGS
from ...data.blender_types import Target, Throwables, not_none
from ...data.refusals import refusal
from ...data.subjects import Place, Subject
from ...data.world import scene_of
from ...store import storage
from ...store.history import EditState, read_history
from ...store.record import Record
from ...store.untouched import untouched_among
from ...store.volley_member import BURST
from ...store.volley_tags import named_options, tag_of
from ..request import arguments_of
from .instancing import check_instanced
from .membership import members_of
from .plan import VolleyPlan, plan_volley
from .sample_flights import buried_notes, sample_flights, unthrown_release

_MOST_PREVIEWED = 16
_MOST_PLANNED = 2000  # copies; the first ones are the same however many follow


@dataclass(frozen=True)
class StoredVolley:
    """volley(s.objects, s.target, **s.settings) repeats it, or burst() if `is_burst`."""

    objects: Throwables
    target: Target | list[Target] | None
    settings: dict[str, Any]  # the volley's own, and those of its throws
    is_burst: bool
    token: str
    members: list[Subject]  # its keyed objects, and its instancer

    @classmethod
    def of(cls, subject: Subject, record: Record) -> "StoredVolley":
        """`record` is the subject's own throw in the volley."""
        volley = not_none(record.member).volley
        found = [each for each, _ in members_of({volley.token}, scene_of(subject))]
        found = found if subject in found else []  # the user's duplicate of an instancer
        # Names give the order, as they do for a collection and for the selection.
        members = sorted({subject, *found}, key=lambda each: (each.owner.name_full, each.bone))
        target: Any
        target, settings = arguments_of(record)
        objects: Throwables = [member.data for member in members]
        if volley.made_copies:
            objects = tag_of(subject.owner).get("source")
            if objects is None:
                raise refusal("original_gone", name=subject.name)
        present = set(scene_of(subject).objects)
        places = [_place_in(member, volley.token, present) for member in members]
        if len(set(places)) > 1 and not record.is_apex:
            target = [place.data if isinstance(place, Subject) else place for place in places]
        settings |= options_of(subject, record) | {"frame": volley.frame}
        return cls(objects, target, settings, volley.is_burst, volley.token, members)

    def plan_again(self, record: Record, most_copies: int = MAX_INSTANCES) -> VolleyPlan:
        """Return the plan of the same volley, for the scene as it is now."""
        name = self.members[0].name
        if record.place is None:
            raise refusal("target_gone", target=record.place_name, name=name, frame=record.frame)
        for option, setting in VOLLEY_SETTINGS.items():
            if option in self.settings and self.settings[option] is None:
                raise refusal("option_gone", label=setting.label, name=name)
        plan = plan_volley(self.objects, self.target, self.settings, self.is_burst, most_copies)
        return replace(plan, volley=plan.volley._replace(token=self.token))

    def edited_member(self) -> Subject | None:
        """Return one whose keys in this volley were changed by hand."""
        untouched = untouched_among(self.members)
        for member in (each for each in self.members if each not in untouched):
            for entry in read_history(member, scene_of(member)):
                is_own = entry.record.member and entry.record.member.volley.token == self.token
                if is_own and entry.state is EditState.EDITED:
                    return member
        return None


class InstancesDraft(NamedTuple):
    """The first member of an instancer, which stands for them all."""

    subject: Subject
    record: Record

    def flight(self) -> Flight:
        plan = StoredVolley.of(self.subject, self.record).plan_again(self.record, most_copies=1)
        # Only its frame depends on how many there are.
        return sample_flights(replace(plan, frames=np.array([self.record.frame])), [0])[0]


def options_of(subject: Subject, record: Record) -> dict[str, Any]:
    """Return the volley settings of a member's throw."""
    volley = not_none(record.member).volley
    options = {name: value for name, value in volley.options.items() if name != BURST}
    return options | (named_options(subject.owner) if volley.made_copies else {})


def _place_in(subject: Subject, token: str, present: set[Object]) -> Place | None:
    if packed := storage.packed_on(subject):
        return packed.place(present)
    records = storage.load(subject)
    return next(r.place for r in records if r.member and r.member.volley.token == token)


class VolleyDraft:
    """Some members of a volley, read once so that many settings can be tried quickly."""

    def __init__(self, objects: Throwables, is_burst: bool = False) -> None:
        self._objects, self._is_burst = objects, is_burst
        self._release = cache(unthrown_release)

    def flights(self, target: Any = None, **settings: Any) -> list[Flight]:
        """Return a few flights for the arguments of `volley`. The first has its warnings."""
        plan = plan_volley(self._objects, target, settings, self._is_burst, _MOST_PLANNED)
        if plan.volley.is_instanced:
            check_instanced(plan)
        count = min(len(plan.frames), _MOST_PREVIEWED)
        last = count - 1 if plan.casting else len(plan.frames) - 1
        rows = np.linspace(0, last, count).round().astype(int).tolist()
        first, *others = sample_flights(plan, rows, self._release)
        return [first.extended(notes=buried_notes(plan)), *others]
