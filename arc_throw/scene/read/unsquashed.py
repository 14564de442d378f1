"""A subject's matrices without the squash of its throws, which must not pass into the next one."""

from functools import cache

import numpy as np
from bpy.types import CopyTransformsConstraint

from ...core.maths.vectors import Array
from ..data.dependencies import acts_on, live_constraints
from ..data.subjects import Subject
from ..data.world import key_scale
from ..store.additions import squash_empties
from .sampling import Sampler, Track


def unsquashed(subject: Subject, track: Track, sampler: Sampler) -> Track:
    stack = [(c, squash_empties(c)) for c in reversed(live_constraints(subject))]
    track_of = cache(lambda empty: sampler.track(Subject(empty)))

    def rigid(frame: float) -> Array:
        matrix = track(frame)
        for each, empties in stack:
            if not acts_on(subject, each, frame * key_scale(sampler.scene)):
                continue
            if empties:
                axis, scaled = (track_of(empty)(frame) for empty in empties)
                matrix = axis @ np.linalg.pinv(scaled) @ matrix
            elif isinstance(each, CopyTransformsConstraint) and each.mix_mode == "REPLACE":
                break  # all before it is overridden
        return matrix

    return rigid if any(empties for _, empties in stack) else track
