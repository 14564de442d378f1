"""The list of all the scene's throws, in which a volley takes one row."""

from collections import Counter
from typing import NamedTuple

from bpy.types import Context

from ... import api
from ...scene.data.subjects import Subject
from ..forms import conversion
from ..forms.arguments import exists
from ..forms.context import group_on
from .listed import Listed
from .tracking import Tracked
from .watcher import watcher

SCENE_PAGE = "SCENE"


class Entry(NamedTuple):
    name: str
    subject: Subject
    frame: float | None  # None for a volley


def list_scene(context: Context, focus: Tracked | None, picked: Listed | None) -> list[Entry]:
    """Fill the list's rows if it is on show, and return what they stand for."""
    state = group_on(context.window_manager)
    entries = _entries() if focus is None or state.page == SCENE_PAGE else []
    shown = (focus.subject, picked.stored.frame) if focus and picked else None
    row = next((index for index, entry in enumerate(entries) if entry[1:] == shown), -1)
    names = [entry.name for entry in entries]
    if (state.scene_rows.keys(), state.scene_row) != (names, row):
        with conversion.filling():
            state.scene_rows.clear()
            for name in names:
                state.scene_rows.add().name = name
            state.scene_row = row
    return entries


def _size_of(member: Subject, objects: int) -> str:
    return "instances" if api.is_instancer(member.owner) else f"volley of {objects:,}"


def _entries() -> list[Entry]:
    present = [tracked for tracked in watcher.tracked.values() if exists(tracked.subject)]
    sizes = Counter(token for tracked in present for token in tracked.volleys)
    throws, volleys = [], {}
    for tracked in present:
        subject, name = tracked.subject, tracked.subject.short_name
        for token in tracked.volleys:
            if token not in volleys:
                volleys[token] = Entry(f"{name}: {_size_of(subject, sizes[token])}", subject, None)
        alone = (listed for listed in tracked.throws if not listed.is_in_volley)
        throws += [Entry(f"{name}: {each.label}", subject, each.stored.frame) for each in alone]
    return [*sorted(throws, key=lambda entry: (entry.frame, entry.name)), *volleys.values()]
