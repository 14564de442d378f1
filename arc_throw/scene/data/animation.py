"""What animates a subject besides its constraints: its action, NLA strips and drivers."""

import math
from collections.abc import Iterable, Iterator

from bpy.types import ID, DriverVariable, FCurve, NlaStrip, NlaTrack, Object, Scene

from . import versions
from .blender_types import not_none
from .channels import is_playing, varies
from .subjects import Subject, prefix_moved_by


def is_animated(block: ID, paths: str | tuple[str, ...] = "") -> bool:
    """Tell whether keys, a strip or a driver may set a property whose path starts like this."""
    animation = getattr(block, "animation_data", None)
    if animation is None:
        return False
    strips = strips_in(track for track in animation.nla_tracks if not track.mute)
    curves = [curve for user in (animation, *strips) for curve in versions.played_curves(user)]
    return any(curve.data_path.startswith(paths) for curve in (*curves, *animation.drivers))


def plays_only_keys(obj: Object) -> bool:
    """Tell whether the active action's curves give the animated values just as they play."""
    animation = obj.animation_data
    return animation is None or not (animation.drivers or animation.nla_tracks)


def is_layered(subject: Subject) -> bool:
    """Tell whether the active action is mixed with something instead of played as it is."""
    animation = subject.owner.animation_data
    if animation is None or not animation.use_nla or not animation.nla_tracks:
        return False
    return bool(animation.action_blend_type != "REPLACE" or animation.action_influence < 1)


def changes_after(subject: Subject, name: str, start: float) -> bool:
    """Tell whether its own "location", "rotation" or "scale" may change after a curve frame."""
    names = name, f"delta_{name}"
    paths = tuple(subject.prefix + name for name in names)
    return has_varying_curve(subject, names, start) or any(
        curve.data_path.startswith(paths)
        for strip in nla_strips(subject)
        if strip.frame_end > start
        for curve in versions.played_curves(strip)
        if strip.frame_start > start or varies(curve)
    )


def has_varying_curve(subject: Subject, names: tuple[str, ...], start: float = -math.inf) -> bool:
    """Tell whether a key or a driver changes a property, whose name starts so, after a frame."""
    paths = tuple(subject.prefix + name for name in names)
    return any(varies(c, start) for c in moving_curves(subject, paths))


def moving_curves(subject: Subject, paths: tuple[str, ...] | None = None) -> Iterator[FCurve]:
    """Yield the playing curves and the drivers that move it, or those whose paths start so."""
    owner, paths = subject.owner, paths or subject.pose_paths
    for curve in (*versions.played_curves(owner.animation_data), *drivers_on(owner)):
        if curve.data_path.startswith(paths) and (
            not curve.mute if curve.driver else is_playing(curve)
        ):
            yield curve


def nla_strips(subject: Subject) -> list[NlaStrip]:
    """Return the strips that animate the subject."""
    animation = subject.owner.animation_data
    if animation is None or not animation.use_nla:
        return []
    return [
        strip
        for strip in strips_in(track for track in animation.nla_tracks if not track.mute)
        if not strip.mute
        and any(subject.animates(curve.data_path) for curve in versions.played_curves(strip))
    ]


def strips_in(tracks: Iterable[NlaTrack]) -> list[NlaStrip]:
    """Return the tracks' strips, and those inside meta strips."""
    strips = [strip for track in tracks for strip in track.strips]
    for strip in strips:
        strips.extend(strip.strips)
    return strips


def drivers_of(subject: Subject) -> list[FCurve]:
    return drivers_by_prefix(subject.owner).get(subject.prefix, [])


def drivers_by_prefix(owner: Object) -> dict[str, list[FCurve]]:
    """Return the live drivers that move the object or its bones, by that subject's prefix."""
    found: dict[str, list[FCurve]] = {}
    for driver in drivers_on(owner):
        if not driver.mute and (prefix := prefix_moved_by(driver.data_path)) is not None:
            found.setdefault(prefix, []).append(driver)
    return found


def driven_by(block: Object | Scene) -> list[ID | None]:
    """Return the data-blocks that its drivers read."""
    return [t.id for variable in driver_variables(drivers_on(block)) for t in variable.targets]


def driver_variables(drivers: Iterable[FCurve]) -> list[DriverVariable]:
    return [v for curve in drivers for v in not_none(curve.driver).variables]


def drivers_on(block: Object | Scene) -> list[FCurve]:
    return list(block.animation_data.drivers) if block.animation_data else []
