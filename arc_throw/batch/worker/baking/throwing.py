"""Carry out what a shot asks for in the open scene."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Object, PoseBone, Scene

from .... import api
from ....core.errors import ThrowError
from ....core.maths.vectors import triple
from ....core.motion.crowd import typical_of
from ....core.motion.result import Throw, throw_summary
from ....core.notes import figure
from ....scene.data.blender_types import Throwable
from ....scene.data.subjects import as_subject
from ...common.failures import ShotError, first_few
from ...common.shots import (
    BurstRequest,
    ClearRequest,
    Shot,
    StoredRequest,
    ThrowRequest,
    TypedPlace,
    UpdateRequest,
    VolleyRequest,
)
from ..lookup import find_collection, find_place, find_settings, find_thing
from .summaries import name_of, pictured, volley_summary

_MOST_LISTED = 20  # an update of more throws is summed up as a volley is


@dataclass(frozen=True)
class ShotThrows:
    """What a shot's request did in the scene."""

    throws: Sequence[Throw]  # of instances, only a few
    names: list[tuple[str, TypedPlace | None]]  # of each throw's object and target
    is_crowd: bool = False
    warnings: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    changed: list[Object] = field(default_factory=list)  # besides what was thrown
    unlisted: int = 0  # the other instances

    @property
    def summaries(self) -> list[str]:
        if self.is_crowd:
            return [volley_summary(self.throws, len(self.throws) + self.unlisted)]
        return [*map(throw_summary, (name for name, _ in self.names), self.throws), *self.remarks]

    @property
    def pictured(self) -> list[int]:
        return pictured(self.throws) if self.is_crowd else list(range(len(self.throws)))

    @property
    def moved(self) -> set[Object]:
        return {*self.changed, *(as_subject(throw.object).owner for throw in self.throws)}


def all_contacts(scene: Scene, made: ShotThrows) -> Iterator[dict[str, object]]:
    """Yield the impacts of the new throws, and of those that the file had already."""
    # Reading a crowd's throws back would take as long as making them.
    known = [(t.object, t.contacts) for t in made.throws] if made.is_crowd else []
    for thing in set(api.thrown_in(scene)) - {thing for thing, _ in known}:
        with suppress(ThrowError):  # damaged, or from a newer Arc Throw
            known.append((thing, tuple(api.contacts_of(thing))))
    for thing, contacts in sorted(known, key=lambda each: as_subject(each[0]).name):
        yield from ({"object": as_subject(thing).name, **c.as_dict()} for c in contacts)


def carry_out(scene: Scene, shot: Shot) -> ShotThrows:
    match shot.command:
        case VolleyRequest():
            return _volley(scene, shot.command)
        case UpdateRequest():
            return _update(scene, shot.command)
        case ClearRequest():
            return _clear(scene, shot.command)
    requests = shot.throws
    if shot.skips_missing:
        # With none of them, it is some other file, and the refusal says what it lacks.
        requests = tuple(each for each in requests if each.object in scene.objects) or requests
    return _throw_all(scene, requests)


def _volley(scene: Scene, request: VolleyRequest) -> ShotThrows:
    objects = (
        [find_thing(scene, name) for name in request.objects]
        if request.collection is None
        else find_collection(request.collection)
    )
    settings = find_settings(scene, {**request.options, **request.settings})
    throw_all: Any = api.burst if isinstance(request, BurstRequest) else api.volley
    everyone = throw_all(objects, find_place(scene, request.target), **settings)
    throws = typical_of(everyone)
    names = [(name_of(throw), request.target) for throw in throws]
    return ShotThrows(throws, names, is_crowd=True, unlisted=len(everyone) - len(throws))


def _update(scene: Scene, request: UpdateRequest) -> ShotThrows:
    everyone = api.update(_with_throws(scene, request), overwrite=request.overwrite)
    throws = typical_of(everyone)
    names = [(name_of(throw), _stored_target(throw)) for throw in throws]
    warnings = _baked_copy_warnings(scene, (throw.object for throw in throws))
    # Any of the scene's animation may be what has changed.
    is_crowd, changed = len(everyone) > _MOST_LISTED, list(scene.objects)
    return ShotThrows(
        throws, names, is_crowd, warnings, changed=changed, unlisted=len(everyone) - len(throws)
    )


def _baked_copy_warnings(scene: Scene, things: Iterable[Throwable]) -> list[str]:
    copies = dict.fromkeys(f"{thing.name} Baked" for thing in things)
    return [
        f'"{copy}" is a copy, and keeps its old keys.' for copy in copies if copy in scene.objects
    ]


def _stored_target(throw: Throw) -> TypedPlace | None:
    target = min(api.stored(throw.object), key=lambda s: abs(s.frame - throw.release_frame)).target
    if isinstance(target, Object | PoseBone):
        return as_subject(target).name
    return None if target is None else triple(np.array(target))


def _clear(scene: Scene, request: ClearRequest) -> ShotThrows:
    things = _with_throws(scene, request)
    remarks = [f"Cleared {first_few([as_subject(thing).name for thing in things])}."]
    warnings = _baked_copy_warnings(scene, things)
    owners = {as_subject(thing).owner for thing in things}
    if request.frame is None:
        api.clear(things)
    else:
        for thing in things:
            api.clear(thing, request.frame)
    cleared = [obj for obj in scene.objects if obj in owners]  # a volley's copies are gone
    return ShotThrows([], [], warnings=warnings, remarks=remarks, changed=cleared)


def _with_throws(scene: Scene, request: StoredRequest) -> list[Throwable]:
    """Return what the request is about, or raise ShotError if it has nothing stored."""
    if request.objects:
        named = []
        for name in request.objects:
            if not (found := api.thrown_among(find_thing(scene, name))):
                raise ShotError(f'"{name}" has no stored throw or hold.')
            named += found
        return list(dict.fromkeys(named))
    things = [thing for thing in api.thrown_in(scene) if as_subject(thing).owner.is_editable]
    where = f'Scene "{scene.name}"'
    if request.collection is not None:
        inside = set(find_collection(request.collection).all_objects)
        things = [thing for thing in things if as_subject(thing).owner in inside]
        where = f'Collection "{request.collection}"'
    if not things:
        raise ShotError(f"{where} has no stored throw or hold of its own.")
    return things


def _throw_all(scene: Scene, requests: tuple[ThrowRequest, ...]) -> ShotThrows:
    """Hold and throw in order of time, as each starts from where the earlier ones left things."""
    throws: dict[int, Throw] = {}
    errors, warnings = [], []
    releases = [each.settings.get("frame", scene.frame_current) for each in requests]
    steps = [(frame, True, index) for index, frame in enumerate(releases)] + [
        (each.hold_and_bake.get("hold_frame", scene.frame_start), False, index)
        for index, each in enumerate(requests)
        if "holder" in each.hold_and_bake
    ]
    for frame, is_throw, index in sorted(steps):
        request = requests[index]
        try:
            if is_throw:
                throws[index], search_warnings = _throw(scene, request)
                warnings += search_warnings
            else:
                warnings += _hold(scene, request, frame, releases[index])
        except ThrowError as error:
            errors.append(f"{request.origin}: {error}" if request.origin else str(error))
    if errors:
        raise ShotError(" ".join(errors))
    to_bake = (find_thing(scene, r.object) for r in requests if r.hold_and_bake.get("bake"))
    for thing in dict.fromkeys(to_bake):
        copy = api.bake(thing)
        for obj in copy, *copy.children_recursive:
            obj.hide_render = True  # it lies where the original does
    names = [(each.object, each.target) for each in requests]
    return ShotThrows([throws[index] for index in sorted(throws)], names, warnings=warnings)


def _throw(scene: Scene, request: ThrowRequest) -> tuple[Throw, list[str]]:
    """Return the throw, and any warning of the search for its release."""
    thing, target = find_thing(scene, request.object), find_place(scene, request.target)
    settings, warning = find_settings(scene, request.settings), None
    if request.hold_and_bake.get("find_release"):
        settings["frame"], warning = api.find_release(
            thing, target, within=None, step=0.25, **settings
        )
    warnings = [f'"{request.object}": {warning}'] if warning else []
    return api.throw(thing, target, **settings), warnings


def _hold(scene: Scene, request: ThrowRequest, frame: float, release: float) -> list[str]:
    if frame > release:
        raise ThrowError(
            f"The hold on frame {figure(frame)} comes after the release on frame "
            f"{figure(release)}: give an earlier Hold Frame or a later Frame."
        )
    asked, thing = request.hold_and_bake, find_thing(scene, request.object)
    made = api.hold(thing, find_thing(scene, asked["holder"]), frame, snap=asked.get("snap", False))
    return [f'"{request.object}": {warning}' for warning in made.warnings]
