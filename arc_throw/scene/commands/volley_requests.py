"""From the arguments of a volley to one request for each of its throws."""

import uuid
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ...core.errors import ThrowError
from ...core.maths.vectors import Array
from ...core.motion.situation import Variation
from ...core.settings.declarations import MAX_OBJECTS, VOLLEY_SETTINGS
from ...core.settings.validation import check_values
from ...core.solve.variation import Draws
from ..data.dependencies import ancestors
from ..data.subjects import Place, Subject, as_place, as_subject
from ..data.world import read_world
from ..read.parts import read_parts
from ..read.sampling import Sampler
from ..store.volley_member import Member, Volley
from .request import Request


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


def check_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return check_values(options, VOLLEY_SETTINGS)


def _is_list_of_targets(target: Any) -> bool:
    if isinstance(target, str | bpy.types.bpy_struct) or not hasattr(target, "__len__"):
        return False
    return not (len(target) == 3 and all(isinstance(part, Real) for part in target))


def volley_requests(
    subjects: Sequence[Subject],
    count: int,
    scene: Scene,
    target: Any,
    options: dict[str, Any],
    given: Mapping[str, Any],
) -> list[Request]:
    """With copies, `count` is more than the number of subjects."""
    if isinstance(target, bpy.types.Collection):
        target = [subject.data for subject in as_subjects(target)]
    is_paired = _is_list_of_targets(target)
    if is_paired and len(target) != count:
        raise ThrowError(
            f"There are {count:,} objects but {len(target):,} targets; give one, or one each."
        )
    places: list[Place] = [as_place(thing, "target") for thing in target] if is_paired else []
    # A point among the targets decides which settings can work.
    sample = next((place for place in places if not isinstance(place, Subject)), None)
    first = Request.of(scene, sample or next(iter(target)) if is_paired else target, given)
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
        raise ThrowError("Scatter and Spread clash: give one of them.")
    if scatters:
        offsets = _on_surface(draws, None if is_paired else place, scene, first.frame)
    else:
        offsets = draws.in_disc(options.get("spread", 0.0), read_world(scene, first.frame).up)

    volley = Volley(uuid.uuid4().hex[:12], first.frame, options, scatters)
    frames = first.frame + draws.delays(options.get("stagger", 0.0))
    arcs, turns = draws.factors(options.get("variation", 0.0))
    names = [""] * count if "copies" in options else [subject.owner.name for subject in subjects]
    variations = map(Variation, arcs.tolist(), turns.tolist())
    shares = zip(map(tuple, offsets.tolist()), variations, names, strict=True)
    return [
        Request(frame, place, first.is_apex, first.given, first.settings, Member(volley, *share))
        for frame, place, share in zip(frames.tolist(), places, shares, strict=True)
    ]


def _check_apart(subjects: Sequence[Subject], places: Sequence[Place]) -> None:
    thrown = set(subjects)
    if len(thrown) < len(subjects):
        seen: set[Subject] = set()
        twice = next(s for s in subjects if s in seen or seen.add(s))  # type: ignore[func-returns-value]
        raise ThrowError(f'"{twice.name}" is in the volley twice; list each object once.')
    for place in dict.fromkeys(places):
        if isinstance(place, Subject) and not thrown.isdisjoint([place, *ancestors(place)]):
            raise ThrowError(
                f'The target "{place.name}" would fly in the volley itself; '
                "leave it out of the objects."
            )
    for subject in subjects:
        if (subject.bone or subject.owner.parent) and not thrown.isdisjoint(ancestors(subject)):
            raise ThrowError(
                f'"{subject.name}" already flies with its parent; leave it out of the objects.'
            )


def _on_surface(draws: Draws, place: Place | None, scene: Scene, frame: float) -> Array:
    parts = read_parts(place, scene, frame) if isinstance(place, Subject) else []
    triangles = [part.points[part.triangles] for part in parts if len(part.triangles)]
    if not triangles or not isinstance(place, Subject):
        raise ThrowError(
            "Scatter needs one target with faces to land on; give a mesh, or a Spread."
        )
    with Sampler(scene, may_step_scene=False) as sampler:
        stretch = sampler.track(place)(frame)[:3, :3]
    return draws.on_surface(np.concatenate(triangles), stretch)
