"""Solve stored throws again, each after those that it depends on. A volley is updated whole."""

from collections.abc import Iterable, Sequence

from bpy.types import Scene

from ...core.motion.crowd import joined
from ...core.motion.result import Throw
from ...core.notes import Note
from ...core.settings.declarations import WAYPOINTS
from ..data.animation import is_layered, nla_strips
from ..data.change import Change
from ..data.dependencies import closure
from ..data.subjects import Place, Subject
from ..data.unkeyed_moves import shown_frame, unkeyed_values
from ..store import storage
from ..store.history import EditState, Entry
from ..store.untouched import untouched_among
from ..store.volley_tags import is_instancer, tag_of
from ..write import hiding
from ..write.checks import preconditions
from .edit import ThrowEditor
from .hands.offsets import tidy_offsets
from .progress_meter import Progress, ProgressMeter
from .stored import keyed_result
from .volleys import keyed
from .volleys.instancing import Instancing
from .volleys.stored_volley import StoredVolley


def update_throws(
    change: Change,
    scene: Scene,
    subjects: Sequence[Subject],
    overwrite: bool,
    progress: Progress | None,
) -> Sequence[Throw]:
    tidy_offsets(change, scene)
    instancers = [subject for subject in subjects if is_instancer(subject.owner)]
    subjects = [subject for subject in subjects if subject not in instancers]
    were_hidden = hiding.reveal(change, (subject.owner for subject in subjects))
    untouched = untouched_among(subjects)
    jobs = keyed.jobs_again(scene, untouched.values())
    others = [subject for subject in subjects if subject not in untouched]
    sharing = dict(keyed.jobs_needing_volley(scene, others, overwrite))
    jobs, others = jobs + list(sharing.items()), [each for each in others if each not in sharing]
    advance = ProgressMeter(progress, 2 * (len(subjects) + len(instancers)))
    results: list[Throw] = []

    def update_each(ordered: Iterable[Subject]) -> None:
        for subject in ordered:
            editor = ThrowEditor(change, subject, scene, progress=advance.within(2))
            notes = _dropped_move_notes(subject, scene, editor.history)
            left, solved = editor.update(overwrite)
            notes += _new_hold_notes(subject, editor.history)
            solved[:1] = [result.with_notes(notes) for result in solved[:1]]
            thrown = (entry for entry in left if not entry.record.is_hold)
            results.extend(
                keyed_result(subject, e.record, _not_updated_note(e, left[-1])) for e in thrown
            )
            results.extend(solved)
            advance(2)

    order = _DependencyOrder(others)
    update_each(order.needed_by({request.place for _, request in jobs}))
    keyed.take_out(change, scene, untouched.values())
    results += keyed.throw_all(change, scene, jobs, advance)
    update_each(order.needed_by(others))
    keyed.hide_until_release(change, scene, were_hidden)
    crowds = []
    for subject in instancers:
        crowds.append(_update_instances(change, subject, advance.within(2)))
        advance(2)
    return joined(sorted(results, key=lambda result: result.release_frame), *crowds)


def _update_instances(change: Change, subject: Subject, progress: Progress) -> Sequence[Throw]:
    """Return the throws of the instances. The close-up members are updated as keyed objects."""
    preconditions.check_editable(subject)
    record = storage.load(subject)[0]
    plan = StoredVolley.of(subject, record).plan_again(record)
    instances = Instancing(plan, ProgressMeter(progress, len(plan.frames)))
    close_ups = list(tag_of(subject.owner).get("keyed", ()))
    instances.write(change, subject.owner, close_ups)
    if len(close_ups) == len(plan.frames):
        return []
    return instances.crowd(subject.owner, {}, left_out=close_ups)


def _dropped_move_notes(subject: Subject, scene: Scene, history: Sequence[Entry]) -> list[Note]:
    """Return a warning if it was moved in the catcher's hand and no key was set."""
    shown = shown_frame(scene)
    begun = [entry.record for entry in history if shown is not None and entry.record.frame < shown]
    if shown is None or not begun or nla_strips(subject) or is_layered(subject):
        return []
    last = begun[-1]
    is_caught = last.settings.get("grip") == "SAME" and last.result["land_frame"] <= shown
    on_keys = [channel for channel in last.edits if channel.subject == subject and channel.is_pose]
    if not (is_caught and unkeyed_values(on_keys, scene, shown, shown)):
        return []
    template = (
        "Your move of it on frame {frame} has no key, and is dropped; set a key there, or change "
        "the grip before the first release."
    )
    return [Note("move_dropped", template, frame=shown)]


def _new_hold_notes(subject: Subject, old: Sequence[Entry]) -> list[Note]:
    """Return the holds' new warnings, for a throw to carry: an update returns only throws."""
    holds = [entry.record for entry in old if entry.record.is_hold]
    known = {(record.frame, note.kind) for record in holds for note in record.notes}
    made = [record for record in storage.load(subject) if record.is_hold] if holds else []
    return [note for r in made for note in r.notes if (r.frame, note.kind) not in known]


def _not_updated_note(entry: Entry, last: Entry) -> Note:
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
                    records = storage.readable(source)
                    waypoints = (r.named.get(role) for r in records for role in WAYPOINTS)
                    ordered += self.needed_by([source, *(r.place for r in records), *waypoints])
                    ordered.append(source)
        return ordered
