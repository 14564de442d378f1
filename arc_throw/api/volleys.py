"""Throw many things at once, as a volley or a burst."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Collection, Object

from ..core.motion.result import Throw
from ..core.settings.declarations import MAX_INSTANCES
from ..scene.commands.progress_meter import Progress
from ..scene.commands.volleys.membership import is_in_volley
from ..scene.commands.volleys.plan import plan_volley
from ..scene.commands.volleys.stored_volley import StoredVolley
from ..scene.commands.whole_volley import make_volley
from ..scene.data.blender_types import Target, Throwable, Throwables
from ..scene.data.change import Change
from ..scene.data.refusals import refusal
from ..scene.data.subjects import Subject, as_place, as_subject
from ..scene.store import storage
from ..scene.store.volley_tags import SHOWN_NODE, named_options, sources_of, volley_modifier


def volley(
    objects: Throwables,
    target: Target | Collection | Sequence[Target] | None = None,
    *,
    spread: float = 0,
    stagger: float = 0,
    variation: float = 0,
    seed: int = 0,
    copies: int | None = None,
    scatter: bool | None = None,
    source: Object | None = None,
    hide_before: bool = False,
    on_ground: bool = False,
    instances: bool = False,
    close_up: int = 0,
    close_up_at: Target | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Sequence[Throw]:
    """Throw many objects at once, and return their Throws in the same order.

        volley(arrows, camp, spread=8, stagger=24, variation=0.2, max_height=15, spin="AIM")
        volley(hat, ground, copies=300, max_height=4, turns=2)

    objects      Objects or pose bones, or a collection, whose objects go in order of name.
    target       A point, an object or a bone; a list with one of those for each object; or a
                 mesh, to scatter over its surface.
    spread       Radius of a level disc around the target to land in.
    stagger      Number of frames over which the releases are spread.
    variation    Fraction by which height or time, and turns, vary.
    seed         The same seed gives the same volley.
    copies       Throw this many new linked copies of the one object, or of a mix of a
                 collection's. Clearing it, or them, deletes them.
    scatter      Whether to land all over the target; on for a mesh with no spread, unless given.
    source       A mesh from all over whose surface the copies start.
    hide_before  Hide each member until its release.
    on_ground    Lay the spots onto the colliders, and end each flight at the first that it meets.
    instances    Make the copies instances on one object, up to a million. Their Throws are made
                 as they are read.
    close_up     Make keyed objects of this many instances: those that land nearest to
                 `close_up_at`, or else to the target.
    progress     Called now and then with the fraction done.

    The settings are those of throw(). A volley from the same frame is replaced. If any object
    cannot be thrown, ThrowError names them and nothing changes. update() and clear() on any one
    of the objects act on the whole volley.
    """
    settings |= {"spread": spread, "stagger": stagger, "variation": variation, "seed": seed}
    settings |= {"copies": copies, "scatter": scatter, "source": source, "on_ground": on_ground}
    settings |= {"hide_before": hide_before, "instances": instances}
    settings |= {"close_up": close_up, "close_up_at": close_up_at}
    plan = plan_volley(objects, target, settings)
    with Change() as change:
        return make_volley(change, plan, progress)


def burst(
    objects: Throwables,
    centre: Target,
    speed: float = 5,
    *,
    progress: Progress | None = None,
    **settings: Any,
) -> list[Throw]:
    """Blow things away from a point, to spin, hit each other, land and come to rest.

        burst(bricks, (0, 0.5, 0.4), speed=7, variation=0.4)

    `objects` are as for volley(), and may start out touching. `centre` is a point, an object or a
    bone. The settings are those of a throw with no target, and stagger, variation and seed. With
    a stagger, the nearest pieces leave first. update() and clear() act on the whole burst.
    """
    place = as_place(centre, "centre")
    target = place.data if isinstance(place, Subject) else place
    plan = plan_volley(objects, target, settings | {"speed": speed}, is_burst=True)
    with Change() as change:
        return list(make_volley(change, plan, progress))


def rethrow_volley(
    old: StoredVolley,
    target: Target | Sequence[Target] | None = None,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Sequence[Throw]:
    """Replace a stored volley or burst with one of the same objects. If refused, the old stays.

    `old` is from stored(member)[0].whole_volley(). Unless `overwrite` is true, a volley in which
    keys were edited by hand is refused.
    """
    plan = plan_volley(old.objects, target, settings, old.is_burst)
    if not overwrite and (edited := old.edited_member()):
        raise refusal("member_edited", name=edited.name)
    with Change() as change:
        return make_volley(change, plan, progress, old)


def volleys_of(obj: Throwable) -> list[str]:
    """Return a name for each volley that something flies in, which all of its members share."""
    subject = as_subject(obj)
    members = storage.members_on(subject)
    return [member.volley.token for member in members if is_in_volley(subject, member)]


def inputs_of(instancer: Object) -> set[Object]:
    """Return the objects besides its target that a volley of instances is made from."""
    named = {each for each in named_options(instancer).values() if isinstance(each, Object)}
    return named | sources_of(instancer)


def show_instances(instancer: Object, most: int = MAX_INSTANCES) -> None:
    """Leave all but the first so many members out of the viewport and the render."""
    if modifier := volley_modifier(instancer):
        modifier.node_group.nodes[SHOWN_NODE].inputs[1].default_value = most
