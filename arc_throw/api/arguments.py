"""Check the arguments that several calls take."""

import bpy
from bpy.types import Collection, Scene

from ..core.errors import ThrowError
from ..core.settings.validation import check_values
from ..scene.commands.volleys.copies import copies_of
from ..scene.commands.volleys.plan import as_subjects
from ..scene.data.blender_types import Throwables, not_none
from ..scene.data.subjects import Subject
from ..scene.data.world import scene_of
from ..scene.store import storage


def checked_frame(value: float | None) -> float:
    if value is None:
        raise ThrowError("Give the frame on which the stored throw is released, not None.")
    return float(check_values({"frame": value})["frame"])


def thrown_subjects(things: Throwables) -> tuple[list[Subject], Scene]:
    """Return those that have throws, and their scene. An armature stands for its bones too."""
    origin = things if isinstance(things, Collection) else None
    if origin:
        things = list(origin.all_objects)
    given = [] if isinstance(things, list | tuple) and not things else as_subjects(things)
    subjects = [
        subject
        for one in given
        for subject in ([one] if one.bone else storage.subjects_with_records(one.owner))
        if storage.has_records(subject)
    ]
    if origin and not subjects:
        subjects = copies_of(origin)
    if len(given) == 1 and not (subjects or given[0].bone):
        subjects = copies_of(given[0].owner)
    scene = scene_of(subjects[0]) if subjects else not_none(bpy.context.scene)
    return list(dict.fromkeys(subjects)), scene
