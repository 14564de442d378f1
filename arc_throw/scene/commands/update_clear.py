"""Update and clear stored throws across subjects. A volley is always treated whole."""

from collections.abc import Iterable, Sequence

from bpy.types import Scene

from ...core.motion.result import Throw
from ...core.notes import Note
from ..data.change import Change
from ..data.dependencies import closure
from ..data.subjects import Place, Subject
from ..store import storage
from ..store.history import EditState, Entry
from ..store.untouched import untouched_among
from . import volleys
from .copies import delete_copies
from .edit import ThrowEditor
from .hands.offsets import tidy_offsets
from .progress_meter import Progress, ProgressMeter
from .stored import keyed_result


def update_throws(
    change: Change,
    scene: Scene,
    subjects: Sequence[Subject],
    overwrite: bool,
    progress: Progress | None,
) -> list[Throw]:
    tidy_offsets(change, scene)
    untouched = untouched_among(subjects)
    jobs = volleys.jobs_again(scene, untouched.values())
    others = [subject for subject in subjects if subject not in untouched]
    advance = ProgressMeter(progress, 2 * len(subjects))
    results: list[Throw] = []

    def update_each(ordered: Iterable[Subject]) -> None:
        for subject in ordered:
            editor = ThrowEditor(change, subject, scene, progress=advance.within(2))
            left, solved = editor.update(overwrite)
            thrown = (entry for entry in left if not entry.record.is_hold)
            results.extend(keyed_result(subject, e.record, _why_left(e, left[-1])) for e in thrown)
            results.extend(solved)
            advance(2)

    order = _DependencyOrder(others)
    update_each(order.needed_by({request.place for _, request in jobs}))
    volleys.take_out(change, scene, untouched.values())
    results += volleys.throw_all(change, scene, jobs, advance)
    update_each(order.needed_by(others))
    return sorted(results, key=lambda result: result.release_frame)


def _why_left(entry: Entry, last: Entry) -> Note:
    why = {
        EditState.DETACHED: "its keys are in an action that is not the active one.",
        EditState.EDITED: "it was edited by hand. Update with Overwrite replaces the edits.",
    }.get(entry.state, "the {what} from frame {frame} starts from it.")
    what = "hold" if last.record.is_hold else "throw"
    return Note("not_updated", f"Not updated: {why}", what=what, frame=last.record.frame)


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
    change: Change,
    scene: Scene,
    subjects: Sequence[Subject],
    progress: Progress | None,
    only_volleys: bool = False,
) -> None:
    """With `only_volleys`, a throw that the user gave one of the subjects since is kept."""
    chosen = volleys.with_other_members(subjects, scene)
    if only_volleys:
        chosen |= {subject: set(storage.volleys_on(subject)) for subject in subjects}
    else:
        tidy_offsets(change, scene)
    advance = ProgressMeter(progress, len(chosen))
    untouched = untouched_among(chosen)
    copies = [s.owner for s, throw in untouched.items() if throw.packed.member.volley.made_copies]
    to_delete = delete_copies(change, copies)
    # Blender is slower to delete objects the more of them have just been changed.
    volleys.take_out(change, scene, [t for s, t in untouched.items() if s.owner not in to_delete])
    copies = []
    advance(len(untouched))
    for subject, tokens in chosen.items():
        if subject in untouched:
            continue
        editor = ThrowEditor(change, subject, scene)
        entries = editor.history
        members = {e: e.record.member for e in entries if e.record.member}
        cleared = [e for e in members if tokens is not None and members[e].volley.token in tokens]
        is_copy = any(member.volley.made_copies for member in members.values())
        if tokens is None or (is_copy and entries[-1] in cleared):
            cleared = entries
            copies += [subject.owner] * is_copy
        editor.remove(cleared)
        advance(1)
    delete_copies(change, copies)
