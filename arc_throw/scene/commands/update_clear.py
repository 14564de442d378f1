"""Update and clear stored throws across subjects. A volley is always treated whole."""

from collections.abc import Iterable, Sequence

from bpy.types import Scene

from ...core.motion.result import Throw
from ...core.notes import Note
from ..data import actions, versions
from ..data.change import Change
from ..data.dependencies import closure
from ..data.subjects import Place, Subject
from ..store import storage
from ..store.history import Entry, State
from ..store.untouched import untouched_among
from . import volleys
from .copies import delete_copies
from .edit import Editor
from .stored import keyed_result


def update_throws(
    change: Change,
    scene: Scene,
    subjects: Sequence[Subject],
    overwrite: bool,
    progress: volleys.Progress | None,
) -> list[Throw]:
    untouched = untouched_among(subjects)
    jobs = volleys.jobs_again(scene, untouched.values())
    others = [subject for subject in subjects if subject not in untouched]
    advance = volleys.Counter(progress, 2 * len(subjects))
    results: list[Throw] = []

    def update_each(ordered: Iterable[Subject]) -> None:
        for subject in ordered:
            left, solved = Editor(change, subject, scene).update(overwrite)
            results.extend(keyed_result(subject, e.record, _why_left(e, left[-1])) for e in left)
            results.extend(solved)
            advance(2)

    order = _DependencyOrder(others)
    update_each(order.needed_by({request.place for _, request in jobs}))
    volleys.lift(change, scene, untouched.values())
    results += volleys.launch(change, scene, jobs, advance)
    update_each(order.needed_by(others))
    return sorted(results, key=lambda result: result.release_frame)


def _why_left(entry: Entry, last: Entry) -> Note:
    why = {
        State.DETACHED: "its keys are in an action that is not the active one.",
        State.EDITED: "it was edited by hand. Update with Overwrite replaces the edits.",
    }.get(entry.state, "the throw from frame {frame} starts from it.")
    return Note("not_updated", f"Not updated: {why}", frame=last.record.frame)


class _DependencyOrder:
    """Hands out each subject once, after the thrown things that it aims at or is carried by."""

    def __init__(self, subjects: Iterable[Subject]) -> None:
        self._waiting = set(subjects)

    def needed_by(self, places: Iterable[Place | None]) -> list[Subject]:
        ordered = []
        for place in places:
            if not isinstance(place, Subject) or not self._waiting:
                continue
            for source in reversed(closure(place)):
                if source in self._waiting:
                    self._waiting.remove(source)
                    ordered += self.needed_by(
                        [source, *(r.place for r in storage.readable(source))]
                    )
                    ordered.append(source)
        return ordered


def clear_throws(
    change: Change, scene: Scene, subjects: Sequence[Subject], progress: volleys.Progress | None
) -> None:
    chosen = volleys.with_fellows(subjects, scene)
    advance = volleys.Counter(progress, len(chosen))
    untouched = untouched_among(chosen)
    copies = [s.owner for s, throw in untouched.items() if throw.packed.member.volley.made_copies]
    doomed = delete_copies(change, copies)
    # Blender is slower to delete objects the more of them have just been changed.
    volleys.lift(change, scene, [t for s, t in untouched.items() if s.owner not in doomed])
    copies = []
    advance(len(untouched))
    for subject, tokens in chosen.items():
        if subject in untouched:
            continue
        editor = Editor(change, subject, scene)
        entries = editor.history
        cleared = [
            entry
            for entry in entries
            if tokens is None or ((member := entry.record.member) and member.volley.token in tokens)
        ]
        is_copy = any(e.record.member and e.record.member.volley.made_copies for e in entries)
        if is_copy and len(cleared) == len(entries) and not _has_users_keys(subject, entries):
            copies.append(subject.owner)
        editor.remove(cleared)
        advance(1)
    delete_copies(change, copies)


def _has_users_keys(subject: Subject, entries: Sequence[Entry]) -> bool:
    """Tell whether a volley's copy has been keyed since it was thrown."""
    edits = entries[-1].record.edits
    curves = versions.played_curves(subject.owner.animation_data)
    if len(entries) == 1 and actions.is_made(actions.active_action(subject.owner)):
        own = [edit.undone(c.keys()) for c, edit in edits.items() if c.subject == subject]
        return len(curves) > len(own) or any(own)
    return any(edit.added_after(channel.keys()) for channel, edit in edits.items())
