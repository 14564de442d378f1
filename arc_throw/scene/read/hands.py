"""What holds an object, and how that hand relates to the one that catches it."""

import bpy
import numpy as np

from ...core.errors import ThrowError
from ...core.maths.vectors import Array, length, unit
from ...core.motion.situation import Destination, Release
from ...core.notes import Note, Suggestion
from ...core.solve.hands.grip import gripped
from ..data.blender_types import armature_of
from ..data.dependencies import HOLDING_CONSTRAINTS, acts_on, is_inert, live_constraints
from ..data.subjects import Subject, subject_in
from ..store.additions import is_helper
from .sampling import Sampler


def holder_of(subject: Subject, frame: float) -> Subject | None:
    """Return what carries the subject on a curve frame. A throw's helper only passes that on."""
    if is_inert(subject):
        return None
    seen, holder = {subject}, _carrier(subject, frame)
    while holder and is_helper(holder.owner) and holder not in seen:
        seen.add(holder)
        holder = _carrier(holder, frame)
    return holder


def _carrier(subject: Subject, frame: float) -> Subject | None:
    for constraint in reversed(live_constraints(subject)):
        if constraint.type in HOLDING_CONSTRAINTS and acts_on(subject, constraint, frame):
            targets = getattr(constraint, "targets", [constraint])
            aimed = max(targets, key=lambda each: getattr(each, "weight", 1.0), default=None)
            if aimed and aimed.target:
                return subject_in(aimed.target, aimed.subtarget)
    return subject.parent


class Grips:
    """Carries grips over to one catcher. Good until its sampler is closed."""

    def __init__(self, catcher: Subject | None, sampler: Sampler) -> None:
        self._catcher, self._sampler = catcher, sampler

    def kept(self, release: Release, aim: Destination) -> Destination:
        """Return the poses in which the object would lie in the catcher as it does now."""
        holder = release.holder
        if not (isinstance(holder, Subject) and self._catcher):
            template = (
                'Nothing holds "{name}" on frame {frame}, so it has no grip to keep; put it in a '
                "hand first, or set Grip to FREE."
            )
            figures = {"name": release.name, "frame": release.frame}
            raise ThrowError(Note("not_held", template, Suggestion("grip", "FREE"), **figures))
        with self._sampler.temporary_track(holder, release.frame) as track:
            hand = track(release.frame)
        return gripped(release, hand, aim, _mirror(holder, self._catcher))


def _mirror(thrower: Subject, catcher: Subject) -> Array:
    """Return the reflection from one bone's axes to the other's, if they are a left and a right."""
    if {_side(thrower.bone), _side(catcher.bone)} != {"l", "r"}:
        return np.eye(3)
    # Rigs differ in which axes they mirror, so ask the rest pose of one that has both sides.
    for hand in catcher, thrower:
        bones = armature_of(hand.owner).bones
        if twin := bones.get(bpy.utils.flip_name(hand.bone)):
            pair = (twin, hand.rest_bone) if hand is catcher else (hand.rest_bone, twin)
            start, end = (np.array(bone.matrix_local)[:3] for bone in pair)
            if length(apart := end[:, 3] - start[:, 3]) > 1e-6:
                reflection = np.eye(3) - 2 * np.outer(unit(apart), unit(apart))
                return np.asarray(end[:, :3].T @ reflection @ start[:, :3])
    return np.diag([-1.0, 1.0, 1.0])  # as Blender's Symmetrize makes them


def _side(bone: str) -> str:
    """Return "l" or "r" if Blender takes the name for that of a left or a right bone."""
    pairs = zip(bone.lower(), bpy.utils.flip_name(bone).lower(), strict=False)
    return next((own for own, flipped in pairs if own != flipped), "")
