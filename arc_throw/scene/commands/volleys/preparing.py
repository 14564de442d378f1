"""What is worked out for a volley as a whole before its members are solved.

That is where they meet the ground, or the one simulation of a burst.
"""

import math
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from ....core.collision.engine import LandingSource
from ....core.maths.vectors import Array, lengths, triple
from ....core.motion.situation import DIRECT, NO_DESTINATION, Release, Variation
from ....core.solve.first_arc import ArcSolver
from ....core.solve.volleys.burst import Fragment, is_simulated_together, launched, simulate
from ....core.solve.volleys.grounding import landing_spots
from ...data.blender_types import not_none
from ...data.dependencies import moves
from ...data.subjects import Subject
from ...data.world import read_world
from ...read.engine.rigid_body_engine import RigidBodyEngine
from ...read.many_objects import Grouper, ObjectGroup
from ...read.release import read_destination
from ...read.sampling import Sampler
from ...read.surroundings.colliders import Colliders
from ...read.surroundings.ground import Terrain
from ...store import storage
from ...store.volley_member import Member, offset_by
from ...store.volley_tags import named_options
from ..preview import Draft
from ..progress_meter import Progress, ProgressMeter
from ..request import Job, Request
from .membership import same_start

_SAME_SPOT = 3e-3  # the search for the first surface stops within a third of this


def prepared(
    scene: Scene, jobs: Sequence[Job], volley_objects: Set[Object], advance: ProgressMeter
) -> list[Job]:
    """Return the jobs with what each volley must work out as a whole."""
    ready, by_volley = list(jobs), defaultdict(list)
    for index, (_, request) in enumerate(jobs):
        by_volley[member_of(request).volley.token].append(index)
    for indices in by_volley.values():
        own = [jobs[index] for index in indices]
        first = own[0][1]
        is_burst = member_of(first).volley.is_burst
        if not (is_burst or is_grounded(first)):
            continue
        releases = _releases(scene, own)
        with Sampler(scene) as sampler:
            if is_burst:
                each = [releases.only(row) for row in range(len(own))]
                requests = _burst_requests(
                    own, each, sampler, volley_objects, advance.within(len(own))
                )
            else:
                requests = _on_terrain(own, releases, sampler, volley_objects)
        for index, request in zip(indices, requests, strict=True):
            ready[index] = jobs[index][0], request
    return ready


def has_same_ground(job: Job, scene: Scene, release: Release) -> bool:
    """Tell whether a member would still first meet the ground on the spot that it has stored."""
    if not is_grounded(job[1]):
        return True
    member = member_of(job[1])
    flying = {o for o in scene.objects if member.volley.token in storage.volleys_on(Subject(o))}
    with Sampler(scene, may_step_scene=False) as sampler:
        (again,) = _on_terrain([job], Release.stacked([release]), sampler, flying)
    return math.dist(member.spot, member_of(again).spot) < _SAME_SPOT


def _on_terrain(
    jobs: Sequence[Job], release: Release, sampler: Sampler, volley_objects: Set[Object]
) -> list[Request]:
    source = named_options(jobs[0][0].owner).get("source")
    return grounded(jobs, release, terrain_of(jobs[0], sampler, volley_objects, source), sampler)


def _releases(scene: Scene, jobs: Sequence[Job]) -> Release:
    """Return how the members lie on their release frames, with a row for each."""
    grouper, volley = Grouper(), member_of(jobs[0][1]).volley
    kinds, objects = {grouper.kind_of(s) for s, _ in jobs}, [s.owner for s, _ in jobs]
    if len(kinds) > 1 or None in kinds:
        drafts = (Draft(s.data, r.frame, _replaced_frame(s, r)) for s, r in jobs)
        return Release.stacked([draft.release for draft in drafts])
    group = ObjectGroup(objects, grouper.space_of(objects[0]), scene, volley.made_copies)
    return group.release(np.array([request.frame for _, request in jobs]), 1.0)


def _replaced_frame(subject: Subject, request: Request) -> float | None:
    return next((r.frame for r in storage.load(subject) if same_start(r.member, request)), None)


def member_of(request: Request) -> Member:
    return not_none(request.member)


def is_grounded(request: Request) -> bool:
    """Tell whether its volley's spots are moved to where their flights first meet a surface."""
    member, target = request.member, request.target
    return bool(member and member.shift) and not (target and moves(target))


def enters_mesh(request: Request) -> bool:
    """Tell whether its Depth or its Quiver may count from a surface of the target's."""
    settings, target = request.settings, request.target
    has_mesh = target is not None and (target.owner.type != "EMPTY" or bool(target.owner.children))
    return has_mesh and (settings.depth is not None or settings.quiver > 0)


def terrain_of(
    job: Job, sampler: Sampler, volley_objects: Set[Object], source: Object | None = None
) -> Terrain:
    """Return the colliders for a volley that is on the ground, or else its target's own meshes."""
    subject, request = job
    frame, up = request.gravity_frame, read_world(sampler.scene, request.gravity_frame).up
    if not member_of(request).volley.is_on_ground:
        target = read_destination(request.place, subject, sampler, request.role, volley_objects)
        return Terrain([part.points[part.triangles] for part in target.surface_at(frame)], [], up)
    bodies = colliders_of(job, sampler, volley_objects).to_bounce_on(frame)
    name = source.name if source else None
    solid, launch = (
        [body.load().triangles for body in bodies if (body.name == name) == is_source]
        for is_source in (False, True)
    )
    return Terrain(solid, launch, up)


def grounded(
    jobs: Sequence[Job], release: Release, terrain: Terrain, sampler: Sampler
) -> list[Request]:
    """Return the requests, each with the shift to where it lands. `release` has a row for each."""
    first, members = jobs[0][1], [member_of(request) for _, request in jobs]
    frame, volley = first.gravity_frame, members[0].volley
    matrices = {
        place: read_destination(place, jobs[0][0], sampler, first.role).matrix_at(frame)
        for place in dict.fromkeys(request.place for _, request in jobs)
    }
    shares = np.array([(*member.offset, *member.variation) for member in members])
    targets = np.array([matrices[request.place] for _, request in jobs])
    targets = offset_by(targets, shares[:, :3], volley.on_surface)
    world, variation = read_world(sampler.scene, frame), Variation(*shares[:, 3:].T)
    spots = landing_spots(
        first.settings, world, release, targets, variation, terrain, not volley.on_surface
    )
    moved = spots - targets[:, :3, 3]
    if volley.on_surface:
        moved = (np.linalg.pinv(targets[:, :3, :3]) @ moved[..., None])[..., 0]
    shifts = map(triple, moved.tolist())
    return [
        replace(request, member=member._replace(shift=shift))
        for (_, request), member, shift in zip(jobs, members, shifts, strict=True)
    ]


def _burst_requests(
    jobs: Sequence[Job],
    releases: Sequence[Release],
    sampler: Sampler,
    volley_objects: Set[Object],
    progress: Progress | None,
) -> list[Request]:
    """Return the requests of a burst, with the nearest pieces leaving first, and their landings."""
    subject, first = jobs[0]
    world = read_world(sampler.scene, first.gravity_frame)
    blast = read_destination(first.place, subject, sampler, "centre", volley_objects)
    centres: Array = np.array([release.origin + release.shape.centre for release in releases])
    distances = lengths(centres - blast.matrix_at(first.gravity_frame)[:3, 3]).round(5)
    frames = np.empty(len(jobs))
    frames[np.argsort(distances, kind="stable")] = sorted(request.frame for _, request in jobs)
    requests = [
        replace(r, frame=frame) for (_, r), frame in zip(jobs, frames.tolist(), strict=True)
    ]
    if not is_simulated_together(first.settings):
        return requests
    bodies = colliders_of(jobs[0], sampler, volley_objects).to_bounce_on
    engine, fragments = RigidBodyEngine(progress), {}
    for index, (request, before) in enumerate(zip(requests, releases, strict=True)):
        if before.shape.has_area:
            release = before.at(request.frame, before.matrix)
            member, landings = member_of(request), LandingSource(engine, request.landing)
            settings = launched(first.settings, world, release, blast)
            solver = ArcSolver(
                settings, world, release, NO_DESTINATION, bodies, member.variation, landings, DIRECT
            )
            fragments[index] = Fragment(solver, np.array(member.offset))
    if not all(fragment.fitting() for fragment in fragments.values()):
        for index, landing in zip(fragments, simulate(list(fragments.values())), strict=True):
            requests[index] = replace(requests[index], landing=landing)
    return requests


def colliders_of(job: Job, sampler: Sampler, volley_objects: Set[Object]) -> Colliders:
    subject, request = job
    frame, collection = request.gravity_frame, request.settings.colliders
    return Colliders(subject, request.place, frame, collection, sampler, volley_objects)
