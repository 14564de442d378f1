"""Check that a thrown character's limbs came along. IK controls often stay where they are."""

import numpy as np

from ....core.errors import ThrowError
from ....core.maths.vectors import Array, length, lengths
from ....core.motion.flight import Flight
from ....core.notes import Note, listed
from ...data.blender_types import not_none
from ...data.dependencies import closure
from ...data.subjects import Subject
from ...read.characters.figure import read_figure
from ...read.sampling import Sampler

_TORN = 0.1  # of the figure's size
_BULK = 0.2  # a control that moves this share of the bones is meant to move the body
_NOTICED = 3e-3


def may_come_apart(subject: Subject, flight: Flight) -> bool:
    if flight.poses:
        return not flight.release.character.follows_by_parenting
    bones = not_none(subject.owner.pose).bones if subject.bone else ()
    return any(bone.constraints for bone in bones if bone.name != subject.bone)


class WholeBody:
    """Notes the pose before the flight is written, to compare it with the pose afterwards."""

    def __init__(self, subject: Subject, sampler: Sampler, flight: Flight) -> None:
        self._subject, self._flight = subject, flight
        self._figure = read_figure(subject, sampler, flight.release_frame, bare=not flight.poses)
        frames = np.linspace(flight.release_frame, flight.land_frame, 9)[1:-1]
        away = lengths(flight.positions(frames) - flight.positions(flight.release_frame))
        self._frame = float(frames[away.argmax()])
        self._before = self._figure.poses(sampler, [self._frame])

    def check(self, sampler: Sampler) -> list[Note]:
        """Return a warning if limbs stayed behind. A BODY throw is refused for that."""
        masses, ((own,), (links,)) = self._figure.masses, self._before
        (thrown,), (played,) = self._figure.poses(sampler, [self._frame])
        carried = thrown @ np.linalg.pinv(own) @ links
        before, wanted, found = map(masses.link_centres, (links, carried, played))
        weighed = before[before.any(axis=1)]
        limit, lags = _TORN * length(np.ptp(weighed, axis=0)), lengths(found - wanted)
        is_behind = lags > limit + _NOTICED
        if self._flight.poses:
            if is_behind.any():
                raise ThrowError(self._left_behind_note(lags * is_behind))
            miss = length(masses.centre(played) - masses.centre(carried))
            template = (
                "Its pose changes with where it is, which puts its centre of mass {miss:gap:1} off "
                "the arc; update it, or throw what carries all of its controls."
            )
            return [Note("pose_follows_place", template, miss=miss)] if miss > _NOTICED else []
        is_stretched = is_behind & (lengths(found - before) > limit)
        is_torn = is_stretched.any() and masses.shares[~is_behind].sum() > _BULK
        return [self._left_behind_note(lags * is_behind)] if is_torn else []

    def _left_behind_note(self, lags: Array) -> Note:
        subject, names = self._subject, self._figure.names
        behind = listed([f'"{names[index]}"' for index in np.argsort(-lags)[:2] if lags[index]])
        # A rig's root may carry its controls by constraints, and not as their parent.
        above = (s for s in closure(subject)[1:] if s.bone and s.owner == subject.owner)
        top = [s.bone for s in above if not (s.rest_bone.parent or s.data.constraints)][:1]
        remedy = "parent the targets of their constraints to it"
        if subject.bone:
            options = (
                *(f'the bone "{name}"' for name in top),
                f'the armature "{subject.owner.name}"',
            )
            remedy = f"throw {listed(options, 'or')}"
        template = '"{name}" does not take the whole body along, and leaves {behind}; {remedy}.'
        name = subject.short_name
        return Note("body_left_behind", template, name=name, behind=behind, remedy=remedy)
