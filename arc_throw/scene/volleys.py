"""Make, update and clear the throws of many subjects at once.

Unanimated objects go through as arrays. Any other subject gets a throw of its own.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..core.errors import ThrowError, listed
from ..core.keys import MERGE_GAP
from ..core.result import LAND_FRAME_FIGURE, Throw
from . import bulk_writing, records
from .bulk_throwing import BulkThrow
from .change import Change
from .copies import all_copies
from .crowds import Crowd, Sorter
from .editing import Editor
from .encoding import packed_place
from .members import originals
from .packing import Packed
from .sampling import Sampler
from .subjects import Subject
from .throwing import Request
from .unkeyed_moves import is_near, shown_frame, unkeyed_values

Progress = Callable[[float], object]
Job = tuple[Subject, Request]

_NAMED = 10  # objects in a refusal


class Counter:
    """Turns steps into the fraction that a `Progress` is told."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        if progress is not None and not callable(progress):
            raise ThrowError(f"progress must be a function to call, not {progress!r}.")
        self._progress, self._total, self._done, self._told = progress, max(total, 1), 0, -1.0

    def __call__(self, steps: int) -> None:
        self._done += steps
        fraction = min(self._done / self._total, 1.0)
        if self._progress and (fraction - self._told >= 0.01 or self._told < fraction == 1):
            self._told = fraction
            self._progress(fraction)


def launch(change: Change, scene: Any, jobs: Sequence[Job], advance: Counter) -> list[Throw]:
    """Make the throws, advancing two steps for each. A refusal names all that cannot be made."""
    sorter, alone = Sorter(), []
    groups: dict[Hashable, list[int]] = {}
    for index, (subject, request) in enumerate(jobs):
        kind = None if request.settings.ending == "SIMULATE" else sorter.kind_of(subject)
        if kind is None:
            alone.append(index)
        else:
            groups.setdefault((kind, id(request.settings)), []).append(index)

    refusals: dict[int, str] = {}
    bulks: list[tuple[BulkThrow, list[int]]] = []
    with Sampler(scene) as sampler:
        everyone = {subject.owner for subject, _ in jobs}
        for group in groups.values():
            objects, requests = [jobs[i][0].owner for i in group], [jobs[i][1] for i in group]
            are_copies = bool(requests[0].member and requests[0].member.volley.made_copies)
            crowd = Crowd(objects, sorter.space_of(objects[0]), scene, are_copies)
            bulk = BulkThrow(crowd, requests, sampler, everyone)
            refusals |= {group[row]: why for row, why in bulk.solve(advance).items()}
            bulks.append((bulk, group))

    results: dict[int, Throw] = {}
    for index in alone:
        subject, request = jobs[index]
        try:
            results[index] = _throw_alone(change, scene, subject, request, everyone)
        except ThrowError as error:
            refusals[index] = str(error)
        advance(2)
    if refusals:
        raise ThrowError(_refusal(jobs, refusals))
    for bulk, group in bulks:
        results |= {group[row]: throw for row, throw in bulk.write(change, advance).items()}
    return [results[index] for index in range(len(jobs))]


def _throw_alone(
    change: Change, scene: Any, subject: Subject, request: Request, everyone: set[Any]
) -> Throw:
    editor = Editor(change, subject, scene)
    replaced = (entry for entry in editor.history if _same_start(entry.record.member, request))
    return editor.add(replace(request, fellows=everyone), instead_of=next(replaced, None))


def _same_start(member: Any, request: Request) -> bool:
    """A volley replaces one that began on the same frame, however the two are staggered."""
    return bool(
        member
        and request.member
        and abs(member.volley.frame - request.member.volley.frame) < MERGE_GAP
    )


def _refusal(jobs: Sequence[Job], refusals: dict[int, str]) -> str:
    names = [f'"{jobs[index][0].name}"' for index in sorted(refusals)]
    why = refusals[min(refusals)]
    if len(names) == 1:
        return f"{names[0]} cannot be thrown: {why}"
    shown = names if len(names) <= _NAMED else [*names[:_NAMED], f"{len(names) - _NAMED:,} more"]
    return (
        f"{len(names):,} of {len(jobs):,} cannot be thrown: {listed(shown)}. For {names[0]}: {why}"
    )


def as_written(subjects: Iterable[Subject]) -> dict[Subject, Packed]:
    """Return the subjects whose only animation is one untouched volley throw."""
    found = ((subject, records.packed_on(subject)) for subject in subjects)
    return {
        s: packed for s, packed in found if packed and bulk_writing.is_as_written(s.owner, packed)
    }


def lift(change: Change, scene: Any, packs: dict[Subject, Packed]) -> None:
    shown = shown_frame(scene) if packs else None
    for subject, packed in packs.items():
        bulk_writing.lift(change, subject.owner, packed, is_moved(subject, packed, scene, shown))


def is_moved(subject: Subject, packed: Packed, scene: Any, shown: float | None) -> bool:
    """Tell whether the user has put a member somewhere else, before its release."""
    obj, curves = subject.owner, packed.header.curves
    if shown is None or shown > packed.frame:
        return False
    turned = getattr(obj, curves[3][0], ()) if len(curves) > 3 else ()
    if all(map(is_near, (*obj.location, *turned), packed.rests)):
        return False  # nearly always, and much quicker to tell
    channels = [channel for channel in packed.header.channels(subject) if channel.is_pose]
    end = packed.figures[LAND_FRAME_FIGURE + 1]
    return bool(unkeyed_values(channels, scene, packed.frame, end))


def lift_replaced(change: Change, scene: Any, jobs: Sequence[Job]) -> None:
    """Take off the untouched volley throws that the jobs replace, so that they go as arrays."""
    requests = {subject: request for subject, request in jobs if records.PROPERTY in subject.owner}
    packs = as_written(requests)
    lift(change, scene, {s: p for s, p in packs.items() if _same_start(p.member, requests[s])})


def jobs_again(scene: Any, packs: dict[Subject, Packed]) -> list[Job]:
    """Return the jobs that make the packed throws again. Each set of settings is checked once."""
    checked: dict[str, Request] = {}
    jobs, present = [], set(scene.objects) if packs else set()
    for subject, packed in packs.items():
        place = packed_place(packed, present)
        if packed.header.token not in checked or place is None:
            checked[packed.header.token] = Request.again(records.load(subject)[0], subject, scene)
        like = checked[packed.header.token]
        assert place is not None
        jobs.append(
            (
                subject,
                Request(
                    packed.frame, place, like.is_apex, like.given, like.settings, packed.member
                ),
            )
        )
    return jobs


def with_fellows(subjects: Sequence[Subject], scene: Any) -> dict[Subject, set[str] | None]:
    """Return the subjects, then the others in their volleys, with the volleys that they share.

    A duplicate of a member is in no volley: it has no fellows, and is nobody's.
    """
    chosen: dict[Subject, set[str] | None] = dict.fromkeys(subjects)
    tokens = {token for subject in subjects for token in records.volleys_on(subject)}
    members = _members_of(tokens, scene) if tokens else []
    tokens = {token for subject, token in members if subject in chosen}
    for subject, token in members:
        if token in tokens and (shared := chosen.setdefault(subject, set())) is not None:
            shared.add(token)
    return chosen


def _members_of(tokens: set[str], scene: Any) -> list[tuple[Subject, str]]:
    made = all_copies()
    claims: dict[tuple[Subject, str], tuple[str, ...]] = {}
    for owner in scene.objects:
        for subject in records.subjects_with_records(owner):
            shared = tokens.intersection(records.volleys_on(subject))
            if owner in made:
                claims |= {(subject, token): ("",) for token in shared}
            elif shared:
                claims |= {
                    (subject, member.volley.token): (member.name, member.volley.token, subject.bone)
                    for member in records.members_on(subject)
                    if member.volley.token in shared and not member.volley.made_copies
                }
    return originals(claims, lambda claim: str(claim[0].owner.name))
