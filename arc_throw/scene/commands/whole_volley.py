"""Make a volley in place of an earlier one."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.maths.vectors import Array
from ...core.motion.result import Throw
from ..data.blender_types import not_none
from ..data.change import Change
from ..data.subjects import Subject
from ..read.sampling import matrix_on
from ..store.volley_tags import is_instancer
from ..write import hiding
from ..write.instances import instancer
from .clear import clear_throws
from .progress_meter import Progress, ProgressMeter
from .volleys import keyed
from .volleys.copies import copies_of, make_copies
from .volleys.instancing import Instancing
from .volleys.plan import VolleyPlan
from .volleys.sample_flights import buried_notes
from .volleys.stored_volley import StoredVolley


def make_volley(
    change: Change, plan: VolleyPlan, progress: Progress | None, old: StoredVolley | None = None
) -> Sequence[Throw]:
    """Make a volley and return its throws. It replaces `old`, and any from the same frame."""
    scene, cast = plan.scene, plan.casting
    advance = ProgressMeter(progress, 2 * len(plan.frames))
    instances = Instancing(plan, advance) if plan.volley.is_instanced else None
    replaced = copies_of(cast.origin, plan.volley.frame) if cast else []
    if old and not instances and _has_same_copies(plan, old, replaced):
        # They keep their names, and all that points to them.
        return _with_notes(_key(change, plan, replaced, range(len(replaced)), set(), advance), plan)
    leaving = {subject.owner for subject in (*replaced, *(old.members if old else ()))}
    reused = min(filter(is_instancer, leaving), key=str, default=None) if instances else None
    clear_throws(change, scene, replaced, None, only_volleys=True, kept=reused)
    cleared = set(replaced)
    if old and (members := [each for each in old.members if each not in cleared]):
        clear_throws(change, scene, members, None, token=old.token, kept=reused)
    if instances is None:
        everyone = range(len(plan.frames))
        subjects = make_copies(change, cast, everyone, scene) if cast else plan.subjects
        return _with_notes(_key(change, plan, subjects, everyone, leaving, advance), plan)
    cast = not_none(cast)
    obj = reused or instancer.new_instancer(change, scene, f"{cast.origin.name} Instances")
    rows = instances.nearest(plan.volley.options.get("close_up", 0), _close_up_point(plan))
    subjects = make_copies(change, cast, rows, scene) if rows else []
    throws = _key(change, plan, subjects, rows, leaving, ProgressMeter(None, 1)) if rows else []
    instances.write(change, obj, rows)
    crowd = instances.crowd(obj, dict(zip(rows, throws, strict=True)))
    crowd.typical = _with_notes(crowd.typical, plan)
    return crowd


def _has_same_copies(plan: VolleyPlan, old: StoredVolley, copies: Sequence[Subject]) -> bool:
    """Tell whether the copies that are there are those that the plan would make."""
    cast, before = plan.casting, old.settings
    if cast is None or before.get("instances") or set(copies) != set(old.members):
        return False
    depends_on_seed = plan.source is not None or len(cast.models) > 1
    return (
        len(copies) == len(plan.frames) == before.get("copies")
        and plan.source == before.get("source")
        and not (depends_on_seed and plan.volley.options["seed"] != before["seed"])
    )


def _key(
    change: Change,
    plan: VolleyPlan,
    subjects: Sequence[Subject],
    rows: Sequence[int],
    leaving: set[Object],
    advance: ProgressMeter,
) -> list[Throw]:
    scene, jobs = plan.scene, plan.jobs(subjects, rows)
    owners = [subject.owner for subject in subjects]
    were_hidden = hiding.reveal(change, owners)
    keyed.take_out_replaced(change, scene, jobs)
    results = keyed.throw_all(change, scene, jobs, advance, plan.owners | leaving)
    keyed.hide_until_release(change, scene, owners if plan.volley.hides_before else were_hidden)
    return results


def _close_up_point(plan: VolleyPlan) -> Array | None:
    place = not_none(plan.casting).named.get("close_up_at")
    if not isinstance(place, Object):
        return None if place is None else np.array(place)
    return matrix_on(Subject(place), plan.scene, plan.volley.frame)[:3, 3]


def _with_notes(results: list[Throw], plan: VolleyPlan) -> list[Throw]:
    """Return the throws, with the warnings about the whole volley added to the first."""
    return [results[0].with_notes(buried_notes(plan)), *results[1:]]
