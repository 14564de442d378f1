"""Choose the thing that the panel is about, and the others whose flights the viewport shows.

The panel's is the pinned one, or the active one, or one in whose throw the active one takes part.
"""

from collections.abc import Iterator
from itertools import islice

from bpy.types import Context

from ... import api
from ...scene.data.dependencies import closure
from ...scene.data.subjects import Subject
from ..forms import conversion, modes
from ..forms.arguments import ThrowArguments, exists
from ..forms.context import group_on, scene_in
from .tracking import SubjectKey, Tracked, key_of
from .user import selection
from .watcher import watcher

_MOST_LOOKED_AT = 500  # of the selection, in search of things to show
_MOST_READ_AT_ONCE = 20  # the timer gets to the rest


class FocusChooser:
    """Remembers the choice by `SubjectKey`, which outlasts undo and renaming."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.is_pinned = False
        self._last: SubjectKey | None = None
        self._visit: tuple[SubjectKey, SubjectKey | None] | None = None  # and what was active

    def visit(self, context: Context, subject: Subject) -> None:
        """Show this one until another object or bone is made active."""
        active = selection.active(context)
        self._last, self._visit = key_of(subject), (key_of(subject), _key(active))

    def choose(self, context: Context) -> Subject | None:
        active, last = selection.active(context), _find(context, self._last)
        self.is_pinned &= last is not None
        if last and (self.is_pinned or self._visit == (self._last, _key(active))):
            return last
        chosen, self._visit = active, None
        if active and not api.has_throws(active.data):
            chosen = _thrown_with(context, active, last) or active
        self._last = _key(chosen)
        return chosen


def companions_of(
    context: Context, focus: Tracked, args: ThrowArguments, most: int
) -> list[Tracked]:
    """Return the other selected things that Throw would send to the same target."""
    if focus.throws or "target" not in args.given or focus.subject != selection.active(context):
        return []
    others = selection.companions(context, focus.subject, args.place)
    unthrown = (s for s in islice(others, _MOST_LOOKED_AT) if not api.has_throws(s.data))
    return [watcher.track(subject) for subject in islice(unthrown, most)]


def selected_throws(context: Context) -> Iterator[Tracked]:
    """Return the thrown things that are selected, or in whose throws the selection takes part."""
    chosen = set(map(key_of, islice(selection.selected(context), _MOST_LOOKED_AT)))
    owners = {uid for uid, _bone in chosen}
    if active := selection.active(context):
        owners |= selection.stands_for(active.owner) - {active.owner.session_uid}
    return (
        tracked
        for key, tracked in watcher.tracked.items()
        if (key in chosen or (key[0], "") in chosen or tracked.involved & owners)
        and (tracked.throws or not tracked.is_read)
    )


def _key(subject: Subject | None) -> SubjectKey | None:
    return key_of(subject) if subject else None


def _find(context: Context, key: SubjectKey | None) -> Subject | None:
    if key is None:
        return None
    if key in watcher.tracked and exists(watcher.tracked[key].subject):
        return watcher.tracked[key].subject
    found = (Subject(obj, key[1]) for obj in scene_in(context).objects if obj.session_uid == key[0])
    return next(filter(exists, found), None)


def _thrown_with(context: Context, active: Subject, last: Subject | None) -> Subject | None:
    """Return a thing whose throw the active one takes part in; for choice, the last one shown."""
    parts = selection.stands_for(active.owner)
    if last and last != active and _is_being_aimed(context, last, active):
        return last
    known = [*([watcher.track(last)] if last else ()), *watcher.tracked.values()]
    unread = (each for each in known if not each.is_known and exists(each.subject))
    for tracked in islice(unread, _MOST_READ_AT_ONCE):
        watcher.read(tracked, in_full=False)
    if last and active in (listed.args.place for listed in known[0].throws):
        return last  # which may be another bone of the same rig
    involving = (each.subject for each in known if not parts.isdisjoint(each.involved))
    return next(filter(exists, involving), None)


def _is_being_aimed(context: Context, last: Subject, active: Subject) -> bool:
    """Tell whether the active one is the target of the next throw, or carries what is thrown."""
    form, _options = modes.forms_of(scene_in(context), group_on(context.scene).mode)
    place = conversion.read(form).place
    if place is None or place == active:
        return place is not None
    others = {link.owner for link in (*closure(last), place) if isinstance(link, Subject)}
    uids = {owner.session_uid for owner in others - {last.owner}}
    return not uids.isdisjoint(selection.stands_for(active.owner))


chooser = FocusChooser()
