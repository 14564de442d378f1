"""Look up what is stored. Nothing here changes the file."""

import math

from bpy.types import Object, Scene

from ..core.motion.result import Contact
from ..scene.commands.stored import StoredThrow
from ..scene.data.blender_types import Throwable, Throwables
from ..scene.data.subjects import as_subject
from ..scene.data.world import scene_of
from ..scene.store import storage
from ..scene.store.history import read_history
from .arguments import thrown_subjects
from .holding import holds


def stored(obj: Throwable) -> list[StoredThrow]:
    """Return the throws that are stored on an object or a pose bone, in order of release."""
    subject = as_subject(obj)
    if not storage.has_records(subject):
        return []
    history = read_history(subject, scene_of(subject))
    throws = [
        StoredThrow.of(subject, history, i) for i, e in enumerate(history) if not e.record.is_hold
    ]
    return sorted(throws, key=lambda found: found.frame)


def contacts_of(obj: Throwable) -> list[Contact]:
    """Return the impacts that play, of all the throws stored on an object or a pose bone."""
    playing = [each for each in stored(obj) if not each.detached]
    starts = [*(each.frame for each in playing), *(each.frame for each in holds(obj)), math.inf]
    # A later throw or hold cuts one short.
    pairs = ((each, min(start for start in starts if start > each.frame)) for each in playing)
    return [c for each, end in pairs for c in each.result.contacts if c.frame <= end]


def has_throws(obj: Throwable) -> bool:
    """Tell whether any throw or hold is stored on an object or a pose bone, without reading it."""
    return storage.has_records(as_subject(obj))


def thrown_among(obj: Throwables) -> list[Throwable]:
    """Return what update() and clear() would start from: also a rig's bones, a source's copies."""
    return [subject.data for subject in thrown_subjects(obj)[0]]


def thrown_in(scene: Scene) -> list[Throwable]:
    """Return the scene's objects and pose bones that have stored throws."""
    return [thing for owner in scene.objects for thing in thrown_on(owner)]


def thrown_on(owner: Object) -> list[Throwable]:
    """Return an object, if it has stored throws, and those of its pose bones that have."""
    return [subject.data for subject in storage.subjects_with_records(owner)]


def targets_of(obj: Throwable) -> set[Object]:
    """Return the objects that something is thrown at, which is quicker than stored()."""
    return storage.targets_of(as_subject(obj))
