"""Throw, drop and try out one object or pose bone."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import cleandoc
from textwrap import fill
from typing import Any, TypeVar

from bpy.types import Scene

from ..core.errors import ThrowError
from ..core.maths.vectors import Triple, triple
from ..core.motion.result import Throw
from ..core.motion.takes import Landing
from ..core.settings.declarations import SETTINGS, Setting
from ..core.settings.letting_go import with_drop_defaults
from ..core.settings.validation import check_values
from ..scene.commands.edit import ThrowEditor
from ..scene.commands.preview import lowest_free_height, solve_once
from ..scene.commands.progress_meter import Progress, ProgressMeter
from ..scene.commands.release_search import BestRelease, best_release
from ..scene.commands.request import Request
from ..scene.data.blender_types import Target, Throwable
from ..scene.data.change import Change
from ..scene.data.subjects import Subject, as_subject
from ..scene.data.world import current_frame, scene_of
from ..scene.read.characters import figure
from .arguments import checked_frame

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
        return editor.add(request, instead_of=editor.find(checked_frame(old_frame)))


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


def centre_of_mass(obj: Throwable, frame: float | None = None) -> Triple:
    """Return the world point that pivot="BODY" flies, on a frame or on the current one.

    The mass is that of the posed, skinned meshes and of what they carry, or else of the bones.
    A pose bone stands for its whole character.
    """
    scene, given = scene_of(subject := as_subject(obj)), check_values({"frame": frame})
    return triple(figure.centre_of_mass(subject, scene, given.get("frame", current_frame(scene))))


def _checked(
    obj: Throwable, target: Target | None, settings: dict[str, Any]
) -> tuple[Subject, Scene, Request]:
    scene = scene_of(subject := as_subject(obj))
    return subject, scene, Request.of(scene, target, settings)
