"""The calls that scripts, the operators and the command line all go through."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import cleandoc
from textwrap import fill
from typing import Any, TypeVar

import bpy
from bpy.types import Collection, Object, Scene, TimelineMarker

from .core.errors import ThrowError
from .core.maths.vectors import Triple, triple
from .core.motion.result import Contact, Throw
from .core.motion.takes import Landing
from .core.settings.declarations import MAX_INSTANCES, SETTINGS, Setting
from .core.settings.letting_go import with_drop_defaults
from .core.settings.validation import check_values
from .scene.commands.bake import bake_copy
from .scene.commands.edit import ThrowEditor
from .scene.commands.hands.hold import HoldRequest, StoredHold
from .scene.commands.preview import (
    Draft,
    MemberDraft,
    lowest_free_height,
    solve_once,
)
from .scene.commands.progress_meter import Progress, ProgressMeter
from .scene.commands.release_search import BestRelease, best_release
from .scene.commands.request import Request
from .scene.commands.stored import StoredThrow
from .scene.commands.update_clear import clear_throws, update_throws
from .scene.commands.volleys import keyed
from .scene.commands.volleys.copies import copies_of
from .scene.commands.volleys.membership import is_in_volley, with_other_members
from .scene.commands.volleys.plan import as_subjects, plan_volley
from .scene.commands.volleys.stored_volley import StoredVolley, VolleyDraft
from .scene.commands.whole_volley import make_volley
from .scene.data.blender_types import Target, Throwable, Throwables, not_none
from .scene.data.change import Change
from .scene.data.refusals import refusal
from .scene.data.subjects import Subject, as_place, as_subject
from .scene.data.world import current_frame, scene_of
from .scene.read import bvh
from .scene.read.characters import figure
from .scene.read.surroundings import ground
from .scene.store import storage
from .scene.store.history import read_history
from .scene.store.volley_tags import (
    SHOWN_NODE,
    is_instancer,
    named_options,
    sources_of,
    volley_modifier,
)
from .scene.write import hiding
from .scene.write.checks import preconditions
from .scene.write.markers import write_markers

__all__ = [
    "Draft",
    "MemberDraft",
    "StoredHold",
    "StoredThrow",
    "StoredVolley",
    "VolleyDraft",
    "add_markers",
    "bake",
    "burst",
    "centre_of_mass",
    "clear",
    "clear_hold",
    "contacts_of",
    "drop",
    "drop_caches",
    "find_release",
    "find_release_frame",
    "forget",
    "has_throws",
    "hold",
    "holds",
    "inputs_of",
    "is_instancer",
    "lowest_clear_height",
    "rethrow",
    "rethrow_volley",
    "show_instances",
    "solve",
    "stored",
    "targets_of",
    "throw",
    "throw_each",
    "thrown_among",
    "thrown_in",
    "thrown_on",
    "update",
    "volley",
    "volleys_of",
]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _describe(setting: Setting) -> str:
    default = "" if setting.default is None else f" = {setting.default!r}"
    indent = " " * 8
    lines = [f"{setting.description}.", *(f"{k}: {v}." for k, v in setting.choices.items())]
    text = (fill(line, 84, initial_indent=indent, subsequent_indent=indent) for line in lines)
    return "\n".join([f"    {setting.name}{default}", *text])


def _listing_settings(function: _Function) -> _Function:
    listing = "\n".join(map(_describe, SETTINGS.values()))
    function.__doc__ = f"{cleandoc(function.__doc__ or '')}\n\nSettings:\n{listing}\n"
    return function


@_listing_settings
def throw(
    obj: Throwable,
    target: Target | None = None,
    *,
    progress: Progress | None = None,
    **settings: Any,
) -> Throw:
    """Throw an object or a pose bone at a target, as a few keyframes.

        throw(ball, hoop, max_height=2)
        throw(knife, board, max_height=0.4, turns=1.5, land_rotation="TIP_FIRST")

    The target is an object, a pose bone or a world point. The flight starts from the pose on
    the release frame and ends where the target is on arrival. A throw from the same frame is
    replaced, and one that is still in flight is cut short.

    For the arc, give one of max_height, apex_time, land_frame, speed, angle and apex, or none
    for the gentlest throw. Give max_height with apex_time or land_frame, and gravity follows.
    With no target, give velocity or inherit: it flies until it meets a surface. See drop().
    Lengths are Blender units, times seconds and angles radians. `progress` is called with the
    fraction done during a long search for a landing.

    Returns a Throw. Raises ThrowError, and changes nothing, if the throw cannot be made.
    """
    return throw_each([obj], target, progress=progress, **settings)[0]


def drop(obj: Throwable, **settings: Any) -> Throw:
    """Let an object or a pose bone go, with the velocity and the spin that it has.

        drop(crate, frame=20)
        drop(ball, velocity=(2, 0, 3), ending="STOP")

    This is throw() with no target and the defaults inherit=1, spin="INHERIT" and
    ending="BOUNCE". The flight arrives at the first surface that it meets, or on land_frame.
    """
    return throw(obj, None, **with_drop_defaults(check_values(settings)))


def throw_each(
    objects: Sequence[Throwable],
    target: Target | None = None,
    *,
    progress: Progress | None = None,
    previewed: Mapping[Subject, Landing | None] | None = None,
    **settings: Any,
) -> list[Throw]:
    """Give each of the objects or pose bones a throw of its own: all of them, or none.

    `previewed` has landings that a Draft has found. One that still fits saves the search.
    """
    results, advance = [], ProgressMeter(progress, len(objects))
    with Change() as change:
        for subject in map(as_subject, objects):
            try:
                scene = scene_of(subject)
                request = Request.of(scene, target, settings)
                request = replace(request, landing=(previewed or {}).get(subject))
                editor = ThrowEditor(change, subject, scene, request.frame, advance.within(1))
                results.append(editor.add(request))
                advance(1)
            except ThrowError as error:
                if len(objects) == 1:
                    raise
                raise error.about(f'"{subject.name}"') from error
    return results


def solve(obj: Throwable, target: Target | None = None, **settings: Any) -> Throw:
    """Return the Throw that throw() would make with these arguments, and change nothing."""
    return solve_once(*_checked(obj, target, settings)).result()


def rethrow(
    obj: Throwable,
    old_frame: float,
    target: Target | None = None,
    *,
    progress: Progress | None = None,
    previewed: Landing | None = None,
    **settings: Any,
) -> Throw:
    """Replace the throw from `old_frame` with a new one, which may have another `frame`.

    If the new one is refused, the old one stays. `previewed` is for the sidebar: a landing that
    it has found already.
    """
    subject, scene, request = _checked(obj, target, {"frame": old_frame} | settings)
    request = replace(request, landing=previewed)
    with Change() as change:
        editor = ThrowEditor(change, subject, scene, progress=ProgressMeter(progress, 1).within(1))
        return editor.add(request, instead_of=editor.find(_frame(old_frame)))


def hold(
    obj: Throwable, holder: Throwable, frame: float | None = None, *, snap: bool = False
) -> StoredHold:
    """Let an object or a pose bone carry `obj`, from a frame until its next throw or hold.

        hold(axe, rig.pose.bones["hand.R"], frame=1, snap=True)

    It is taken as it lies, with no jump. With `snap`, it moves to the holder's origin and takes
    its orientation. The frame defaults to the current one. A hold from the same frame is
    replaced, and a throw that is still in flight is cut short. clear() undoes it.

    Raises ThrowError, and changes nothing, if it cannot be held.
    """
    scene = scene_of(subject := as_subject(obj))
    request = HoldRequest.of(scene, holder, frame, snap)
    with Change() as change:
        return StoredHold.of(ThrowEditor(change, subject, scene, request.frame).hold(request))


def holds(obj: Throwable) -> list[StoredHold]:
    """Return the holds that are stored on an object or a pose bone, in order of time."""
    subject = as_subject(obj)
    if not any(record.is_hold for record in storage.load(subject)):
        return []
    history = read_history(subject, scene_of(subject))
    found = [StoredHold.of(entry.record) for entry in history if entry.record.is_hold]
    return sorted(found, key=lambda each: each.frame)


def clear_hold(obj: Throwable, frame: float) -> None:
    """Remove the hold from a frame, also where a throw starts on that frame."""
    with Change() as change:
        editor = ThrowEditor(change, as_subject(obj), scene_of(as_subject(obj)))
        editor.remove([editor.find(_frame(frame), is_hold=True)])


def bake(obj: Throwable) -> Object:
    """Return a new, unparented copy that moves the same by plain keys, with no constraint.

    The keys cover the scene's frame range, so that any exporter's defaults play it rightly. Its
    children are copied with it, and a pose bone gives an empty. The original is not changed.
    """
    scene = scene_of(subject := as_subject(obj))
    with Change() as change:
        return bake_copy(change, subject, scene)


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
    plan = plan_volley(
        objects,
        place.data if isinstance(place, Subject) else place,
        settings | {"speed": speed},
        is_burst=True,
    )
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
    plan = old.plan(target, settings)
    if not overwrite and (edited := old.edited_member()):
        raise refusal("member_edited", name=edited.name)
    with Change() as change:
        return make_volley(change, plan, progress, old)


def update(
    obj: Throwables | None = None, *, overwrite: bool = False, progress: Progress | None = None
) -> Sequence[Throw]:
    """Solve stored throws again, after the target, the rig, gravity or the frame rate changed.

    `obj` is an object or a pose bone, several, or a collection; without it, all of the scene's
    throws are updated. A throw whose keys were edited by hand is left as it is, with the throws
    before it, and says so in its warnings, unless `overwrite` is true.

    Returns the throws in order of release, and then any instances. If one cannot be solved,
    nothing changes.
    """
    if obj is None:
        scene = not_none(bpy.context.scene)
        subjects = [s for s in map(as_subject, thrown_in(scene)) if s.owner.is_editable]
    else:
        subjects, scene = _thrown(obj)
        subjects = list(with_other_members(subjects, scene))
    with Change() as change:
        return update_throws(change, scene, subjects, overwrite, progress)


def clear(obj: Throwables, frame: float | None = None, *, progress: Progress | None = None) -> None:
    """Remove throws and holds, and restore the keys and constraints that they replaced.

    `obj` is an object or a pose bone, several, or a collection. A volley goes as a whole. With
    `frame`, only the throw released then goes, or else the hold from then, and the object's later
    ones are made again.
    """
    with Change() as change:
        if frame is None or (isinstance(obj, Object) and is_instancer(obj)):
            subjects, scene = _thrown(obj)
            is_source = isinstance(obj, Object) and not thrown_on(obj)
            clear_throws(change, scene, subjects, progress, only_volleys=is_source)
        else:
            editor = ThrowEditor(change, as_subject(obj), scene_of(as_subject(obj)))
            entry = editor.find(_frame(frame), is_hold=None)
            were_hidden = hiding.reveal(change, [editor.subject.owner])
            editor.remove([entry])
            keyed.hide_until_release(change, scene_of(editor.subject), were_hidden)


def forget(obj: Throwables, frame: float | None = None) -> None:
    """Keep the keys as your own, and drop the stored throws, or only the one from `frame`."""
    with Change() as change:
        for subject in _thrown(obj)[0] if frame is None else [as_subject(obj)]:
            preconditions.check_editable(subject)
            if is_instancer(subject.owner) or (
                not storage.is_newer(subject)
                and storage.has_records(subject)
                and not storage.readable(subject)
            ):
                storage.save(change, subject, [])  # the way out for damaged records
                continue
            editor = ThrowEditor(change, subject, scene_of(subject))
            editor.forget(
                editor.history if frame is None else [editor.find(_frame(frame), is_hold=None)]
            )


def stored(obj: Throwable) -> list[StoredThrow]:
    """Return the throws that are stored on an object or a pose bone, in order of release."""
    subject = as_subject(obj)
    if not storage.has_records(subject):
        return []
    history = read_history(subject, scene_of(subject))
    throws = [
        StoredThrow.of(subject, history, i) for i, e in enumerate(history) if not e.record.is_hold
    ]
    return sorted(throws, key=lambda found: found.frame)


def add_markers(obj: Throwable) -> list[TimelineMarker]:
    """Put a timeline marker on the frame of each contact of the stored throws, and return them.

    They replace those from an earlier call, but for any that were moved or renamed since.
    """
    return write_markers(scene_of(subject := as_subject(obj)), subject, contacts_of(obj))


def centre_of_mass(obj: Throwable, frame: float | None = None) -> Triple:
    """Return the world point that pivot="BODY" flies, on a frame or on the current one.

    The mass is that of the posed, skinned meshes and of what they carry, or else of the bones.
    A pose bone stands for its whole character.
    """
    scene, given = scene_of(subject := as_subject(obj)), check_values({"frame": frame})
    return triple(figure.centre_of_mass(subject, scene, given.get("frame", current_frame(scene))))


def contacts_of(obj: Throwable) -> list[Contact]:
    """Return the impacts that play, of all the throws stored on an object or a pose bone."""
    playing = [each for each in stored(obj) if not each.detached]
    starts = [*(each.frame for each in playing), *(each.frame for each in holds(obj)), math.inf]
    # A later throw or hold cuts one short.
    pairs = ((each, min(start for start in starts if start > each.frame)) for each in playing)
    return [c for each, end in pairs for c in each.result.contacts if c.frame <= end]


def has_throws(obj: Throwable) -> bool:
    """Tell whether any throw or hold is stored on an object or a pose bone, without reading it."""
    return storage.has_records(as_subject(obj))


def thrown_among(obj: Throwables) -> list[Throwable]:
    """Return what update() and clear() would start from: also a rig's bones, a source's copies."""
    return [subject.data for subject in _thrown(obj)[0]]


def thrown_in(scene: Scene) -> list[Throwable]:
    """Return the scene's objects and pose bones that have stored throws."""
    return [thing for owner in scene.objects for thing in thrown_on(owner)]


def thrown_on(owner: Object) -> list[Throwable]:
    """Return an object, if it has stored throws, and those of its pose bones that have."""
    return [subject.data for subject in storage.subjects_with_records(owner)]


def targets_of(obj: Throwable) -> set[Object]:
    """Return the objects that something is thrown at, which is quicker than stored()."""
    return storage.targets_of(as_subject(obj))


def inputs_of(instancer: Object) -> set[Object]:
    """Return the objects besides its target that a volley of instances is made from."""
    named = {each for each in named_options(instancer).values() if isinstance(each, Object)}
    return named | sources_of(instancer)


def show_instances(instancer: Object, most: int = MAX_INSTANCES) -> None:
    """Leave all but the first so many members out of the viewport and the render."""
    if modifier := volley_modifier(instancer):
        modifier.node_group.nodes[SHOWN_NODE].inputs[1].default_value = most


def volleys_of(obj: Throwable) -> list[str]:
    """Return a name for each volley that something flies in, which all of its members share."""
    subject = as_subject(obj)
    members = storage.members_on(subject)
    return [member.volley.token for member in members if is_in_volley(subject, member)]


def find_release_frame(
    obj: Throwable,
    target: Target | None = None,
    *,
    within: int | None = 6,
    step: float = 1,
    **settings: Any,
) -> float:
    """Return the frame on which the hand's velocity best matches the launch velocity.

    Frames up to `within` either side of the release frame are tried or, with None, all the time
    that it is held. The frame is an int, unless a `step` such as 0.25 tries those between. If
    even the best is a poor match, a UserWarning says so. The other arguments are those of
    throw(). Nothing is changed.
    """
    frame, warning = find_release(obj, target, within=within, step=step, **settings)
    if warning:
        warnings.warn(str(warning), stacklevel=2)
    return frame


def find_release(
    obj: Throwable,
    target: Target | None = None,
    *,
    within: int | None,
    step: float,
    **settings: Any,
) -> BestRelease:
    """Do as find_release_frame(), and return any warning beside the frame."""
    return best_release(*_checked(obj, target, settings), within, step)


def lowest_clear_height(obj: Throwable, target: Target | None = None, **settings: Any) -> float:
    """Return the least max_height, from the given arc upward, that passes through nothing.

    The arguments are those of throw(). Nothing is changed.
    """
    return lowest_free_height(*_checked(obj, target, settings))


def drop_caches() -> None:
    """Free what is kept between calls: search trees, and stored throws as they were read."""
    bvh.drop_caches()
    ground.drop_tree()
    storage.drop_parsed()


def _checked(
    obj: Throwable, target: Target | None, settings: dict[str, Any]
) -> tuple[Subject, Scene, Request]:
    scene = scene_of(subject := as_subject(obj))
    return subject, scene, Request.of(scene, target, settings)


def _frame(value: float | None) -> float:
    if value is None:
        raise ThrowError("Give the frame on which the stored throw is released, not None.")
    return float(check_values({"frame": value})["frame"])


def _thrown(things: Throwables) -> tuple[list[Subject], Scene]:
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
