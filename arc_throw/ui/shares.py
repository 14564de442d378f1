"""Solve one throw of a volley for its preview, with no scratch objects where that can be done.

After each scratch object Blender rebuilds its dependency graph, which among thousands of animated
objects takes far longer than a redraw may.
"""

from typing import Any

import numpy as np

from .. import api
from ..core.flight import Flight
from ..core.keys import MERGE_GAP
from ..core.situation import Release
from ..scene import records, volleys
from ..scene.reading import read_release
from ..scene.sampling import Sampler, bare_matrix
from ..scene.subjects import Subject
from ..scene.throwing import Planner, Request
from ..scene.unkeyed_moves import shown_frame
from ..scene.world import read_world


def release_for(subject: Subject, scene: Any, frame: float) -> Release:
    packed = volleys.as_written([subject]).get(subject)
    if packed is None or subject.owner.parent:
        return api.Draft(subject.data, frame).release
    # It has no other animation, so it rests where the throw began, unless it has just been moved.
    matrix = np.vstack([np.reshape(packed.poses[:12], (3, 4)), (0, 0, 0, 1)])
    if volleys.is_moved(subject, packed, scene, shown_frame(scene)):
        matrix = bare_matrix(subject)
    return read_release(subject, lambda _frame: matrix, scene, read_world(scene), frame)


def flight_for(subject: Subject, scene: Any, stored: api.StoredThrow, release: Release) -> Flight:
    """Solve it with its own spot and variation, which are not among its settings."""
    found = (r for r in records.load(subject) if abs(r.frame - stored.frame) < MERGE_GAP)
    record = next(found, None)
    if record is None:  # its keys have been slid
        return stored.flight()
    with Sampler(scene, may_step_scene=False) as sampler:
        planner = Planner(subject, Request.again(record, subject, scene), sampler)
        return planner.flight(release, clearance=False)
