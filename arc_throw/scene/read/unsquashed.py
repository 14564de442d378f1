"""A subject's matrices without the squash of its throws, which must not pass into the next one."""

import numpy as np

from ...core.maths.vectors import Array
from ..data.channels import influence
from ..data.dependencies import live_constraints
from ..data.subjects import Subject
from ..data.world import key_scale
from ..store.additions import squash_empties
from .sampling import Sampler, Track


def unsquashed(subject: Subject, track: Track, sampler: Sampler) -> Track:
    squashes = [
        (influence(subject, constraint), empties)
        for constraint in live_constraints(subject)
        if (empties := squash_empties(constraint))
    ]
    tracks: dict[object, list[Track]] = {}

    def rigid(frame: float) -> Array:
        matrix = track(frame)
        for channel, empties in squashes:
            if channel.value_at(frame * key_scale(sampler.scene)) > 0:
                if channel not in tracks:
                    tracks[channel] = [sampler.track(Subject(empty)) for empty in empties]
                axis, scaled = (each(frame) for each in tracks[channel])
                matrix = axis @ np.linalg.pinv(scaled) @ matrix
        return matrix

    return rigid if squashes else track
