"""Which thing the panel is about: the active one, one whose throw that takes part in, or a pin."""

from itertools import islice

from bpy.types import Context

from ... import api
from ...scene.data.dependencies import closure
from ...scene.data.subjects import Subject
from ..forms import conversion
from ..forms.arguments import exists
from ..forms.context import group_on, scene_in
from . import selection
from .tracking import SubjectKey, key_of
from .watcher import watcher

_MOST_READ_AT_ONCE = 20  # the timer gets to the rest


class FocusChooser:
    """It goes by keys, which outlast undo and renaming."""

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
    place = conversion.read(group_on(context.scene).settings).place
    if place is None or place == active:
        return place is not None
    others = {link.owner for link in (*closure(last), place) if isinstance(link, Subject)}
    uids = {owner.session_uid for owner in others - {last.owner}}
    return not uids.isdisjoint(selection.stands_for(active.owner))


chooser = FocusChooser()
