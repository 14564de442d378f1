"""A few of a volley's flights, solved one by one and not written."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....core.motion.flight import Flight
from ....core.motion.situation import Release
from ....core.notes import UNDER_GROUND, Note, Suggestion
from ...data.subjects import Subject
from ...read.sampling import Sampler
from ...read.surroundings.ground import Terrain
from ...store import storage
from ..planner import Planner
from ..preview import Draft, MemberDraft
from .plan import VolleyPlan
from .preparing import grounded, is_grounded, terrain_of

_MOST_PROBED = 500
_FEW = 0.02


def unthrown_release(subject: Subject, frame: float) -> Release:
    """Return how it lies on a frame, without the throw that it may have in a volley."""
    packed = storage.packed_on(subject)
    if packed is None:
        return Draft(subject.data, frame).release
    return replace(MemberDraft(subject, packed.record(subject)).release, frame=frame)


def sample_flights(
    plan: VolleyPlan,
    rows: Sequence[int],
    release_of: Callable[[Subject, float], Release] = unthrown_release,
    terrain: Terrain | None = None,
) -> list[Flight]:
    """Return some members' flights, without landings that need a simulation.

    A caller that has read the `terrain` saves reading it again.
    """
    cast, frames = plan.casting, plan.frames[rows].tolist()
    subjects = [cast.models[cast.model_of[row]] if cast else plan.subjects[row] for row in rows]
    releases = [
        cast.release(row, frame) if cast else release_of(subject, frame)
        for row, subject, frame in zip(rows, subjects, frames, strict=True)
    ]
    jobs = plan.jobs(subjects, rows)
    requests = [request for _, request in jobs]
    with Sampler(plan.scene, may_step_scene=False) as sampler:
        if is_grounded(requests[0]):
            terrain = terrain or terrain_of(jobs[0], sampler, plan.owners, plan.source)
            requests = grounded(jobs, Release.stacked(releases), terrain, sampler)
        return [
            Planner(subject, request.among(plan.owners), sampler).flight(release, False, quick=True)
            for subject, request, release in zip(subjects, requests, releases, strict=True)
        ]


def buried_notes(plan: VolleyPlan) -> list[Note]:
    """Return a warning if the level disc of a Spread lies partly under its target's surface."""
    first, volley = plan.first, plan.volley
    is_level = volley.options.get("spread") and not (volley.is_on_ground or plan.places)
    stays = first.settings.ending_kind.stays and first.settings.depth is None
    if not (is_level and stays and first.target and not plan.has_moving_target):
        return []
    job = plan.jobs(plan.subjects[:1], [0])[0]
    with Sampler(plan.scene, may_step_scene=False) as sampler:
        spots = plan.offsets[:_MOST_PROBED] + sampler.track(first.target)(volley.frame)[:3, 3]
        share = float(terrain_of(job, sampler, plan.owners).is_over(spots).mean())
    if share < _FEW:
        return []
    template = 'Of its spots, {percent}% lie under the surface of "{name}"; turn on On Ground.'
    figures = {"percent": round(100 * share), "name": first.target.name}
    return [Note(UNDER_GROUND, template, Suggestion("on_ground", True), **figures)]
