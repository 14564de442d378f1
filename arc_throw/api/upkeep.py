"""Update, remove, bake and mark the throws that are stored."""

from collections.abc import Sequence

import bpy
from bpy.types import Object, TimelineMarker

from ..core.motion.result import Throw
from ..scene.commands.bake import bake_copy
from ..scene.commands.clear import clear_from_frame, clear_throws, forget_throws
from ..scene.commands.progress_meter import Progress
from ..scene.commands.update import update_throws
from ..scene.commands.volleys.membership import with_other_members
from ..scene.data.blender_types import Throwable, Throwables, not_none
from ..scene.data.change import Change
from ..scene.data.subjects import as_subject
from ..scene.data.world import scene_of
from ..scene.read import bvh
from ..scene.read.surroundings import ground
from ..scene.store import storage
from ..scene.store.volley_tags import is_instancer
from ..scene.write.markers import write_markers
from .arguments import checked_frame, thrown_subjects
from .queries import contacts_of, thrown_in, thrown_on


def update(
    obj: Throwables | None = None, *, overwrite: bool = False, progress: Progress | None = None
) -> Sequence[Throw]:
    """Solve stored throws again, after the target, the rig, gravity or the frame rate changed.

    `obj` is an object or a pose bone, several, or a collection; without it, all of the scene's
    throws are updated. A throw whose keys were edited by hand is left as it is, with the throws
    before it, and says so in its warnings, unless `overwrite` is true.

    Returns the throws in order of release, and then any instances. If one cannot be solved,
    nothing changes.
    """
    if obj is None:
        scene = not_none(bpy.context.scene)
        subjects = [s for s in map(as_subject, thrown_in(scene)) if s.owner.is_editable]
    else:
        subjects, scene = thrown_subjects(obj)
        subjects = list(with_other_members(subjects, scene))
    with Change() as change:
        return update_throws(change, scene, subjects, overwrite, progress)


def clear(obj: Throwables, frame: float | None = None, *, progress: Progress | None = None) -> None:
    """Remove throws and holds, and restore the keys and constraints that they replaced.

    `obj` is an object or a pose bone, several, or a collection. A volley goes as a whole. With
    `frame`, only the throw released then goes, or else the hold from then, and the object's later
    ones are made again.
    """
    with Change() as change:
        if frame is None or (isinstance(obj, Object) and is_instancer(obj)):
            subjects, scene = thrown_subjects(obj)
            is_source = isinstance(obj, Object) and not thrown_on(obj)
            clear_throws(change, scene, subjects, progress, only_volleys=is_source)
        else:
            clear_from_frame(change, as_subject(obj), checked_frame(frame))


def forget(obj: Throwables, frame: float | None = None) -> None:
    """Keep the keys as your own, and drop the stored throws, or only the one from `frame`."""
    with Change() as change:
        if frame is None:
            forget_throws(change, thrown_subjects(obj)[0], None)
        else:
            forget_throws(change, [as_subject(obj)], checked_frame(frame))


def bake(obj: Throwable) -> Object:
    """Return a new, unparented copy that moves the same by plain keys, with no constraint.

    The keys cover the scene's frame range, so that any exporter's defaults play it rightly. Its
    children are copied with it, and a pose bone gives an empty. The original is not changed.
    """
    scene = scene_of(subject := as_subject(obj))
    with Change() as change:
        return bake_copy(change, subject, scene)


def add_markers(obj: Throwable) -> list[TimelineMarker]:
    """Put a timeline marker on the frame of each contact of the stored throws, and return them.

    They replace those from an earlier call, but for any that were moved or renamed since.
    """
    return write_markers(scene_of(subject := as_subject(obj)), subject, contacts_of(obj))


def drop_caches() -> None:
    """Free what is kept between calls: search trees, and stored throws as they were read."""
    bvh.drop_caches()
    ground.drop_tree()
    storage.drop_parsed()
