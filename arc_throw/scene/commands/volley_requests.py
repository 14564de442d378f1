"""From the arguments of a volley to one request for each of its throws."""

import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Scene

from ...core.errors import ThrowError
from ...core.maths.vectors import Array, Triple
from ...core.motion.situation import Variation
from ...core.settings.declarations import MAX_OBJECTS
from ...core.solve.variation import Draws
from ..data.dependencies import ancestors
from ..data.refusals import refusal
from ..data.subjects import NOWHERE, Place, Subject, as_place, as_subject
from ..data.world import read_world
from ..read.parts import read_parts
from ..read.sampling import Sampler
from ..store.volley_member import Member, Volley
from .request import Job, Request


def as_subjects(objects: Any) -> list[Subject]:
    """Accept an object, several, or a collection, whose objects go in the order of their names."""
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


class VolleyPlan(NamedTuple):
    """A checked volley, with a place and a random share for each of its throws."""

    volley: Volley
    first: Request
    frames: list[float]
    places: list[Place]
    offsets: list[Triple]
    variations: list[Variation]

    def jobs(self, subjects: Sequence[Subject]) -> list[Job]:
        """Hand the throws out. With copies, these subjects exist only once the plan is made."""
        first, jobs = self.first, []
        shares = zip(subjects, self.frames, self.places, self.offsets, self.variations, strict=True)
        for subject, frame, place, offset, variation in shares:
            member = Member(self.volley, offset, variation, subject.owner.name)
            jobs.append((subject, first.for_member(member, frame, place)))
        return jobs


def plan_volley(
    subjects: Sequence[Subject],
    scene: Scene,
    target: Any,
    options: dict[str, Any],
    given: Mapping[str, Any],
) -> VolleyPlan:
    count = options.get("copies", len(subjects))
    if isinstance(target, bpy.types.Collection):
        target = [subject.data for subject in as_subjects(target)]
    is_paired = _is_list_of_targets(target)
    if is_paired and len(target) != count:
        raise ThrowError(
            f"There are {count:,} objects but {len(target):,} targets; give one, or one each."
        )
    places: list[Place] = [as_place(thing, "target") for thing in target] if is_paired else []
    # A point among the targets decides which settings can work.
    sample = next((place for place in places if isinstance(place, tuple)), None)
    first = Request.of(scene, sample or next(iter(target)) if is_paired else target, given)
    if first.controls:
        raise refusal("control_in_volley")
    places = places or [first.place] * count
    _check_apart(subjects if "copies" not in options else (), places)

    draws, place = Draws(count, options.get("seed", 0)), first.place
    is_mesh = (
        not is_paired
        and isinstance(place, Subject)
        and not place.bone
        and place.owner.type == "MESH"
    )
    scatters = options.get("scatter", is_mesh and not options.get("spread") and not first.is_apex)
    if scatters and options.get("spread"):
        raise refusal("scatter_and_spread")
    if place is NOWHERE and options.get("spread"):
        raise refusal("nothing_to_spread_around")
    if scatters:
        offsets = _on_surface(draws, None if is_paired else place, scene, first.frame)
    else:
        offsets = draws.in_disc(options.get("spread", 0.0), read_world(scene, first.frame).up)

    volley = Volley(uuid.uuid4().hex[:12], first.frame, options, scatters)
    frames = first.frame + draws.delays(options.get("stagger", 0.0))
    arcs, turns = draws.factors(options.get("variation", 0.0))
    variations = list(map(Variation, arcs.tolist(), turns.tolist()))
    spots = list(map(tuple, offsets.tolist()))
    return VolleyPlan(volley, first, frames.tolist(), places, spots, variations)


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


def _on_surface(draws: Draws, place: Place | None, scene: Scene, frame: float) -> Array:
    parts = read_parts(place, scene, frame) if isinstance(place, Subject) else []
    triangles = [part.points[part.triangles] for part in parts if len(part.triangles)]
    if not triangles or not isinstance(place, Subject):
        raise refusal("nothing_to_scatter_on")
    with Sampler(scene, may_step_scene=False) as sampler:
        stretch = sampler.track(place)(frame)[:3, :3]
    return draws.on_surface(np.concatenate(triangles), stretch)
