"""Make, update and clear the throws of many subjects at once.

Unanimated objects go through as arrays. Any other subject gets a throw of its own.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from bpy.types import Object, Scene

from ...core.curves.keys import MERGE_GAP
from ...core.errors import ThrowError
from ...core.motion.result import Throw
from ...core.notes import listed
from ...core.settings.declarations import WAYPOINTS
from ..data.blender_types import has_property, not_none
from ..data.change import Change
from ..data.dependencies import closure
from ..data.subjects import NOWHERE, Subject
from ..data.unkeyed_moves import shown_frame
from ..data.world import scene_of
from ..read.many_objects import Grouper, ObjectGroup
from ..read.sampling import Sampler
from ..store import storage
from ..store.format import PROPERTY
from ..store.untouched import UntouchedThrow, untouched_among
from ..store.volley_member import Member, originals
from ..write import template_writer
from ..write.playback_check import check_target
from .array_throw import ArrayThrow
from .copies import all_copies
from .edit import ThrowEditor
from .progress_meter import ProgressMeter
from .request import Job, Request

_NAMED = 10  # objects in a refusal


def throw_all(
    change: Change, scene: Scene, jobs: Sequence[Job], advance: ProgressMeter
) -> list[Throw]:
    """Make the throws, advancing two steps for each. A refusal names all that cannot be made."""
    volley_objects = {subject.owner for subject, _ in jobs}
    followers = _followers(jobs)
    grouper, alone = Grouper(), []
    groups: dict[Hashable, list[int]] = {}
    for index, (subject, request) in enumerate(jobs):
        # These need checks or scene data that only a throw of their own has.
        settings = request.settings
        is_apart = settings.ending_kind.simulates or settings.squash > 0 or settings.is_body
        is_apart |= subject in followers.values() or not request.given.keys().isdisjoint(WAYPOINTS)
        if is_apart or request.place is NOWHERE or (kind := grouper.kind_of(subject)) is None:
            alone.append(index)
        else:
            groups.setdefault((kind, id(request.settings)), []).append(index)

    refusals: dict[int, ThrowError] = {}
    solvers: list[tuple[ArrayThrow, list[int]]] = []
    results: dict[int, Throw] = {}
    with Sampler(scene) as sampler:
        for group in groups.values():
            objects, requests = [jobs[i][0].owner for i in group], [jobs[i][1] for i in group]
            are_copies = bool(requests[0].member and requests[0].member.volley.made_copies)
            alike = ObjectGroup(objects, grouper.space_of(objects[0]), scene, are_copies)
            solvers.append((throw := ArrayThrow(alike, requests, sampler, volley_objects), group))
            refusals |= {group[row]: error for row, error in throw.solve(advance).items()}
        aimed_at = [
            (target, frame, throw.target_on(row, frame))
            for throw, group in (solvers if followers else ())
            for row, frame in throw.landings()
            if (target := jobs[group[row]][1].target) in followers and target
        ]
    for index in alone:
        try:
            results[index] = _throw_alone(change, scene, *jobs[index], volley_objects)
        except ThrowError as error:
            refusals[index] = error
        advance(2)
    if refusals:
        raise _refusal(jobs, refusals)
    for throw, group in solvers:
        results |= {group[row]: result for row, result in throw.write(change, advance).items()}
    with Sampler(scene, may_step_scene=False) as sampler:
        for target, frame, solved_for in aimed_at:
            check_target(followers[target], target, sampler, frame, solved_for)
    return [results[index] for index in range(len(jobs))]


def _followers(jobs: Sequence[Job]) -> dict[Subject, Subject]:
    """Return the targets that depend on something that is thrown, each with one such thing."""
    thrown = {subject for subject, _ in jobs}
    targets = {request.place for _, request in jobs if isinstance(request.place, Subject)}
    return {target: source for target in targets for source in closure(target) if source in thrown}


def _throw_alone(
    change: Change, scene: Scene, subject: Subject, request: Request, volley_objects: set[Object]
) -> Throw:
    editor = ThrowEditor(change, subject, scene)
    replaced = (entry for entry in editor.history if _same_start(entry.record.member, request))
    return editor.add(
        replace(request, volley_objects=volley_objects), instead_of=next(replaced, None)
    )


def _same_start(member: Member | None, request: Request) -> bool:
    """A volley replaces one that began on the same frame, however the two are staggered."""
    return bool(
        member
        and request.member
        and abs(member.volley.frame - request.member.volley.frame) < MERGE_GAP
    )


def _refusal(jobs: Sequence[Job], refusals: dict[int, ThrowError]) -> ThrowError:
    names = [f'"{jobs[index][0].name}"' for index in sorted(refusals)]
    first = refusals[min(refusals)]
    if len(names) == 1:
        return first.about(f"{names[0]} cannot be thrown")
    shown = names if len(names) <= _NAMED else [*names[:_NAMED], f"{len(names) - _NAMED:,} more"]
    return first.about(
        f"{len(names):,} of {len(jobs):,} cannot be thrown: {listed(shown)}. For {names[0]}"
    )


def take_out(change: Change, scene: Scene, throws: Collection[UntouchedThrow]) -> None:
    shown = shown_frame(scene) if throws else None
    for throw in throws:
        template_writer.take_out(change, throw, throw.is_moved(scene, shown))


def take_out_replaced(change: Change, scene: Scene, jobs: Sequence[Job]) -> None:
    """Take off the untouched volley throws that the jobs replace, so that they go as arrays."""
    requests = {
        subject: request for subject, request in jobs if has_property(subject.owner, PROPERTY)
    }
    throws = untouched_among(requests).values()
    take_out(
        change, scene, [t for t in throws if _same_start(t.packed.member, requests[t.subject])]
    )


def jobs_again(scene: Scene, throws: Collection[UntouchedThrow]) -> list[Job]:
    """Return the jobs that make the throws again. Each set of settings is checked once."""
    checked: dict[str, Request] = {}
    jobs, present = [], set(scene.objects) if throws else set()
    for subject, packed, *_ in throws:
        place, token = packed.place(present), packed.header.token
        if token not in checked or place is None:
            checked[token] = Request.again(storage.load(subject)[0], subject, scene)
        request = checked[token].for_member(
            packed.member, packed.frame, not_none(place), packed.landing()
        )
        jobs.append((subject, request))
    return jobs


def with_other_members(subjects: Sequence[Subject], scene: Scene) -> dict[Subject, set[str] | None]:
    """Return the subjects, then the others in their volleys, with the volleys that they share.

    A duplicate of a member is in no volley: it has no other members, and is left out of theirs.
    """
    chosen: dict[Subject, set[str] | None] = dict.fromkeys(subjects)
    tokens = {token for subject in subjects for token in storage.volleys_on(subject)}
    members = _members_of(tokens, scene) if tokens else []
    tokens = {token for subject, token in members if subject in chosen}
    for subject, token in members:
        if token in tokens and (shared := chosen.setdefault(subject, set())) is not None:
            shared.add(token)
    return chosen


def is_in_volley(subject: Subject, member: Member) -> bool:
    """Tell a member from the user's duplicate of one, which has the same stored throw."""
    if member.name in ("", subject.owner.name):
        return True
    if member.volley.made_copies:
        return subject.owner in all_copies()
    token = member.volley.token
    return (subject, token) in _members_of({token}, scene_of(subject))


def _members_of(tokens: set[str], scene: Scene) -> list[tuple[Subject, str]]:
    made = all_copies()
    claims: dict[tuple[Subject, str], tuple[str, ...]] = {}
    for owner in scene.objects:
        for subject in storage.subjects_with_records(owner):
            shared = tokens.intersection(storage.volleys_on(subject))
            if owner in made:
                claims |= {(subject, token): ("",) for token in shared}
            elif shared:
                claims |= {
                    (subject, member.volley.token): (member.name, member.volley.token, subject.bone)
                    for member in storage.members_on(subject)
                    if member.volley.token in shared and not member.volley.made_copies
                }
    return originals(claims, lambda claim: str(claim[0].owner.name))
