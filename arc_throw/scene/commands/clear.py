"""Remove stored throws, or leave their keys to the user. A volley is cleared whole."""

from collections.abc import Sequence

from bpy.types import Object, Scene

from ..data.change import Change
from ..data.subjects import Subject
from ..data.world import scene_of
from ..store import storage
from ..store.untouched import untouched_among
from ..store.volley_tags import is_instancer
from ..write import hiding
from ..write.checks import preconditions
from ..write.instances import instancer
from .edit import ThrowEditor
from .hands.offsets import tidy_offsets
from .progress_meter import Progress, ProgressMeter
from .volleys import keyed
from .volleys.copies import delete_copies
from .volleys.membership import with_other_members


def clear_throws(
    change: Change,
    scene: Scene,
    subjects: Sequence[Subject],
    progress: Progress | None,
    only_volleys: bool = False,
    token: str = "",
    kept: Object | None = None,
) -> None:
    """Remove the subjects' throws and holds, with the rest of their volleys and any copies.

    With `only_volleys`, a throw that the user gave one of the subjects since is kept. With a
    `token`, the subjects are all of that one volley, and nothing else is cleared. A `kept`
    instancer is left for a new volley to use.
    """
    chosen = {s: {token} for s in subjects} if token else with_other_members(subjects, scene)
    if only_volleys:
        chosen |= {subject: set(storage.volleys_on(subject)) for subject in subjects}
    else:
        tidy_offsets(change, scene)
    for subject in [each for each in chosen if is_instancer(each.owner)]:
        del chosen[subject]
        if subject.owner != kept:
            preconditions.check_editable(subject)
            instancer.remove(change, subject.owner)
    were_hidden = hiding.reveal(change, (subject.owner for subject in chosen))
    advance = ProgressMeter(progress, len(chosen))
    untouched = untouched_among(chosen)
    copies = [s.owner for s, throw in untouched.items() if throw.packed.member.volley.made_copies]
    to_delete = delete_copies(change, copies)
    # Blender is slower to delete objects the more of them have just been changed.
    keyed.take_out(change, scene, [t for s, t in untouched.items() if s.owner not in to_delete])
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
    keyed.hide_until_release(change, scene, (obj for obj in were_hidden if obj not in to_delete))


def clear_from_frame(change: Change, subject: Subject, frame: float) -> None:
    """Remove the throw that is released on a frame, or else the hold from then."""
    editor = ThrowEditor(change, subject, scene := scene_of(subject))
    entry = editor.find(frame, is_hold=None)
    were_hidden = hiding.reveal(change, [subject.owner])
    editor.remove([entry])
    keyed.hide_until_release(change, scene, were_hidden)


def forget_throws(change: Change, subjects: Sequence[Subject], frame: float | None) -> None:
    """Drop all their records, or the one from a frame, and keep the keys. Damaged ones go too."""
    members = list(filter(storage.volleys_on, subjects))
    for subject in subjects:
        _forget(change, subject, frame)
    hiding.leave_to_user(change, (s.owner for s in members if not storage.volleys_on(s)))


def _forget(change: Change, subject: Subject, frame: float | None) -> None:
    preconditions.check_editable(subject)
    is_unreadable = storage.has_records(subject) and not storage.readable(subject)
    if is_instancer(subject.owner) or (is_unreadable and not storage.is_newer(subject)):
        storage.save(change, subject, [])
        return
    editor = ThrowEditor(change, subject, scene_of(subject))
    editor.forget(editor.history if frame is None else [editor.find(frame, is_hold=None)])
