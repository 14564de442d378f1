"""Make, update and clear the throws of many subjects at once.

Unanimated objects go through as arrays. Any other subject gets a throw of its own.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence, Set

from bpy.types import Object, Scene

from ....core.errors import ThrowError
from ....core.motion.result import Throw
from ....core.notes import listed
from ....core.settings.declarations import WAYPOINTS
from ...data.blender_types import has_property, not_none
from ...data.change import Change
from ...data.dependencies import closure
from ...data.subjects import NOWHERE, Subject
from ...data.unkeyed_moves import shown_frame
from ...data.world import key_scale
from ...read.many_objects import Grouper, ObjectGroup
from ...read.sampling import Sampler
from ...store import storage
from ...store.format import PROPERTY
from ...store.history import EditState, read_history
from ...store.untouched import UntouchedThrow, untouched_among
from ...write import hiding, template_writer
from ...write.checks.playback_check import check_target
from ..edit import ThrowEditor
from ..progress_meter import ProgressMeter
from ..request import Job, Request
from .array_throw import ArrayThrow
from .membership import same_start
from .preparing import is_grounded, member_of, prepared

_NAMED = 10  # objects in a refusal


def throw_all(
    change: Change,
    scene: Scene,
    jobs: Sequence[Job],
    advance: ProgressMeter,
    bystanders: Set[Object] = frozenset(),
) -> list[Throw]:
    """Make the throws and return their results. A refusal names all that cannot be made.

    Each is two steps of progress. The `bystanders` are left out of the colliders, as the members
    themselves are.
    """
    volley_objects = {subject.owner for subject, _ in jobs} | set(bystanders)
    jobs = prepared(scene, jobs, volley_objects, advance)
    followers = _followers(jobs)
    grouper, alone = Grouper(), []
    groups: dict[Hashable, list[int]] = {}
    for index, (subject, request) in enumerate(jobs):
        # These need checks or scene data that only a throw of their own has.
        settings = request.settings
        is_apart = settings.ending_kind.simulates or settings.squash > 0 or settings.is_body
        is_apart |= settings.keeps_grip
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


def hide_until_release(change: Change, scene: Scene, owners: Iterable[Object]) -> None:
    """Hide those of the objects that fly in a volley with Hide Before."""
    frames = {}
    for owner in owners:
        packed = storage.packed_on(Subject(owner))
        for throw in [packed] if packed else reversed(storage.readable(Subject(owner))):
            if throw.member and throw.member.volley.hides_before:
                frames[owner] = throw.frame * key_scale(scene)
    hiding.hide(change, frames)


def _followers(jobs: Sequence[Job]) -> dict[Subject, Subject]:
    """Return the targets that depend on something that is thrown, each with one such thing."""
    thrown = {subject for subject, _ in jobs}
    targets = {request.place for _, request in jobs if isinstance(request.place, Subject)}
    return {target: source for target in targets for source in closure(target) if source in thrown}


def _throw_alone(
    change: Change, scene: Scene, subject: Subject, request: Request, volley_objects: set[Object]
) -> Throw:
    editor = ThrowEditor(change, subject, scene)
    replaced = (entry for entry in editor.history if same_start(entry.record.member, request))
    return editor.add(request.among(volley_objects), instead_of=next(replaced, None))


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
    requests = {s: request for s, request in jobs if has_property(s.owner, PROPERTY)}
    throws = untouched_among(requests).values()
    take_out(change, scene, [t for t in throws if same_start(t.packed.member, requests[t.subject])])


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


def jobs_needing_volley(
    scene: Scene, subjects: Iterable[Subject], overwrite: bool
) -> Iterator[Job]:
    """Yield the jobs of animated members that need their volley's ground or its simulation."""
    redone = EditState.EDITED if overwrite else None
    for subject in filter(storage.members_on, subjects):
        entry, *others = read_history(subject, scene)
        if entry.record.member and not others and entry.state in (EditState.INTACT, redone):
            request = Request.again(entry.record, subject, scene)
            if member_of(request).volley.is_burst or is_grounded(request):
                yield subject, request
