"""From the arguments of a volley to one request for each of its throws."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ....core.errors import ThrowError
from ....core.maths.float_vectors import ZERO
from ....core.maths.vectors import Array
from ....core.motion.situation import Variation
from ....core.notes import Note, Suggestion
from ....core.settings.declarations import (
    MAX_INSTANCES,
    MAX_OBJECTS,
    VOLLEY_SETTINGS,
    VolleySettings,
)
from ....core.settings.letting_go import NOT_IN_BURST, unused_by_burst, with_burst_defaults
from ....core.settings.validation import check_values
from ....core.solve.volleys.variation import Draws
from ...data.dependencies import ancestors, moves
from ...data.refusals import refusal
from ...data.subjects import NOWHERE, Place, Subject, as_place, as_subject
from ...data.world import read_world, scene_of_all
from ...read.parts import read_parts
from ...read.sampling import matrix_on
from ...store.record import new_token
from ...store.volley_member import BURST, Member, Volley
from ..request import Job, Request
from .casting import Casting

_ALWAYS_STORED = "spread", "stagger", "variation", "seed"
_NAMED = "source", "close_up_at"  # these are stored as pointers


def as_subjects(objects: Any) -> list[Subject]:
    """Return the subjects of an object, of several, or of a collection in order of name."""
    if isinstance(objects, bpy.types.Collection):
        inside = set(objects.all_objects)
        # A child flies with its parent.
        objects = sorted(
            (obj for obj in inside if obj.parent not in inside), key=lambda o: o.name_full
        )
    elif isinstance(objects, str) or not hasattr(objects, "__iter__"):
        objects = [objects]
    objects = list(objects)
    if not 1 <= len(objects) <= MAX_OBJECTS:
        raise ThrowError(f"A volley takes from 1 to {MAX_OBJECTS:,} objects, not {len(objects):,}.")
    return list(map(as_subject, objects))


def _is_list_of_targets(target: Any) -> bool:
    if isinstance(target, str | bpy.types.bpy_struct) or not hasattr(target, "__len__"):
        return False
    return not (len(target) == 3 and all(isinstance(part, Real) for part in target))


@dataclass(frozen=True)
class VolleyPlan:
    """A checked volley, with a row of random shares for each of its throws."""

    scene: Scene
    subjects: list[Subject]  # what flies, or what is copied
    volley: Volley
    first: Request
    frames: Array
    places: list[Place]  # if each has its own
    offsets: Array
    variation: Variation
    casting: Casting | None

    @property
    def owners(self) -> set[Object]:
        return {subject.owner for subject in self.subjects}

    @property
    def source(self) -> Object | None:
        return self.casting.named.get("source") if self.casting else None

    @property
    def has_moving_target(self) -> bool:
        return bool(self.first.target and moves(self.first.target))

    def jobs(self, subjects: Sequence[Subject], rows: Sequence[int]) -> list[Job]:
        """Return a job for each row. The subjects are given, as copies are made after the plan."""
        first, jobs, index = self.first, [], np.array(rows)
        shares = np.column_stack([self.offsets[index], *self.variation.only(index)]).tolist()
        frames, volley = self.frames[index].tolist(), self.volley
        meets_surface = volley.is_on_ground or (volley.on_surface and not self.has_moving_target)
        shift = ZERO if meets_surface and not first.is_apex else None  # until it is found
        for subject, row, frame, share in zip(subjects, rows, frames, shares, strict=True):
            offset, variation = tuple(share[:3]), Variation(*share[3:])
            member = Member(volley, offset, variation, subject.owner.name, shift)
            place = self.places[row] if self.places else first.place
            jobs.append((subject, first.for_member(member, frame, place)))
        return jobs


def plan_volley(
    objects: Any,
    target: Any,
    arguments: Mapping[str, Any],
    is_burst: bool = False,
    most_copies: int = MAX_INSTANCES,
) -> VolleyPlan:
    """Return the checked plan of a volley or a burst, without copies past `most_copies`."""
    given = {name: value for name, value in arguments.items() if name not in VOLLEY_SETTINGS}
    options = _checked_options({n: v for n, v in arguments.items() if n in VOLLEY_SETTINGS})
    subjects, named = as_subjects(objects), {n: options.pop(n) for n in _NAMED if n in options}
    if "copies" in options and len(subjects) > 1 and not isinstance(objects, Collection):
        raise ThrowError(
            f"Copies needs exactly one object to copy, not {len(subjects):,}, or a collection."
        )
    scene, count = scene_of_all(subjects), options.get("copies", len(subjects))
    if is_burst:
        given, options = _checked_for_burst(given, options)
    first, places = _request_and_places(scene, target, count, given)
    _check_apart(subjects if "copies" not in options else (), places or [first.place])
    _check_with_target(options, first, places, subjects)

    count = min(count, most_copies) if "copies" in options else count
    draws = Draws(count, options["seed"] + first.settings.take * is_burst)
    is_mesh = bool(not places and first.target and first.target.is_mesh)
    scatters = options.get("scatter", is_mesh and not options["spread"] and not is_burst)
    if scatters:
        target_mesh = None if places else first.place
        triangles, matrix = _surface_of(target_mesh, scene, first.frame, "nothing_to_scatter_on")
        offsets = draws.on_surface(triangles, matrix[:3, :3])
    elif is_burst:
        offsets = draws.swirls()
    else:
        offsets = draws.in_disc(options["spread"], read_world(scene, first.frame).up)
    casting = None
    if "copies" in options:
        origin = objects if isinstance(objects, Collection) else subjects[0].owner
        casting = _casting(origin, subjects, named, draws, scene, first.frame)
    volley = Volley(new_token(), first.frame, options, scatters)
    frames = first.frame + draws.delays(options["stagger"])
    variation = Variation(*draws.factors(options["variation"]))
    return VolleyPlan(scene, subjects, volley, first, frames, places, offsets, variation, casting)


def _checked_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return those in `_ALWAYS_STORED`, and the others that are off their defaults."""
    values = VolleySettings(**check_values(given, VOLLEY_SETTINGS))
    options = {}
    for name, setting in VOLLEY_SETTINGS.items():
        value = getattr(values, name)
        if name in _ALWAYS_STORED or (value is not None and (setting.default is None or value)):
            if setting.refusal and not setting.applies(values):
                offer = Suggestion(name, setting.default)
                raise ThrowError(Note("misplaced", setting.refusal, offer))
            options[name] = value
    if values.scatter and values.spread:
        raise refusal("scatter_and_spread")
    if (values.copies or 0) > MAX_OBJECTS and not values.instances:
        raise refusal("too_many_keyed", most=MAX_OBJECTS)
    return options


def _checked_for_burst(
    given: Mapping[str, Any], options: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    given = with_burst_defaults(check_values(given))
    unused = unused_by_burst(given)
    unused |= {n: VOLLEY_SETTINGS[n].label for n in NOT_IN_BURST if options.get(n)}
    for label in unused.values():
        raise refusal("not_in_burst", label=label.replace("The ending", "ending"))
    return given, options | {BURST: True}


def _request_and_places(
    scene: Scene, target: Any, count: int, given: Mapping[str, Any]
) -> tuple[Request, list[Place]]:
    """Return the request that all share, and the places if each has its own."""
    if isinstance(target, Collection):
        target = [subject.data for subject in as_subjects(target)]
    if not _is_list_of_targets(target):
        return Request.of(scene, target, given), []
    if len(target) != count:
        raise ThrowError(
            f"There are {count:,} objects but {len(target):,} targets; give one, or one each."
        )
    places: list[Place] = [as_place(thing, "target") for thing in target]
    # A point among the targets decides which settings can work.
    sample = next((place for place in places if isinstance(place, tuple)), None)
    return Request.of(scene, sample or next(iter(target)), given), places


def _check_with_target(
    options: Mapping[str, Any], first: Request, places: Sequence[Place], subjects: Sequence[Subject]
) -> None:
    if first.controls:
        raise refusal("control_in_volley")
    if first.place is NOWHERE and options["spread"]:
        raise refusal("nothing_to_spread_around")
    if options.get("on_ground") and (first.place is NOWHERE or first.is_apex):
        raise refusal("nothing_to_lay")
    for place in dict.fromkeys(places or [first.place]) if options.get("on_ground") else ():
        if isinstance(place, Subject) and moves(place):
            raise refusal("moving_target", label="On Ground", name=place.name)
    for subject in (each for each in subjects if each.bone):
        if "copies" in options:
            raise refusal("bone_copies", name=subject.name)
        if options.get("hide_before"):
            raise refusal("bone_hidden", name=subject.name)


def _casting(
    origin: Object | Collection,
    models: list[Subject],
    given: Mapping[str, Any],
    draws: Draws,
    scene: Scene,
    frame: float,
) -> Casting:
    places = {name: as_place(thing, VOLLEY_SETTINGS[name].label) for name, thing in given.items()}
    starts = None
    if isinstance(near := places.get("close_up_at"), Subject) and near.bone:
        raise refusal("close_up_at_bone")
    if source := places.get("source"):
        if isinstance(source, Subject) and source.bone:
            raise refusal("no_source")
        triangles, matrix = _surface_of(source, scene, frame, "no_source")
        axes = matrix[:3, :3]
        starts = draws.on_surface(triangles, axes, as_starts=True) @ axes.T + matrix[:3, 3]
        for model in filter(moves, models):
            raise refusal("source_of_animated", name=model.name)
    named = {name: p.owner if isinstance(p, Subject) else p for name, p in places.items()}
    return Casting(origin, models, frame, draws.choices(len(models)), starts, named)


def _check_apart(subjects: Sequence[Subject], places: Sequence[Place]) -> None:
    thrown = set(subjects)
    if len(thrown) < len(subjects):
        twice = next(subject for subject, count in Counter(subjects).items() if count > 1)
        raise refusal("listed_twice", name=twice.name)
    for place in dict.fromkeys(places):
        if isinstance(place, Subject) and not thrown.isdisjoint([place, *ancestors(place)]):
            raise refusal("target_in_volley", name=place.name)
    for subject in subjects:
        if (subject.bone or subject.owner.parent) and not thrown.isdisjoint(ancestors(subject)):
            raise refusal("parent_in_volley", name=subject.name)


def _surface_of(
    place: Place | None, scene: Scene, frame: float, refusal_kind: str
) -> tuple[Array, Array]:
    """Return its triangles in its own space, and its world matrix."""
    parts = read_parts(place, scene, frame) if isinstance(place, Subject) else []
    triangles = [part.points[part.triangles] for part in parts if len(part.triangles)]
    if not triangles or not isinstance(place, Subject):
        raise refusal(refusal_kind)
    return np.concatenate(triangles), matrix_on(place, scene, frame)
