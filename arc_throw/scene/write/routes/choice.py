"""Choose between the two routes."""

from ....core.curves.keys import MERGE_GAP
from ...data import versions
from ...data.animation import nla_strips
from ...data.channels import Channel, pose_channels, varies
from ...data.dependencies import is_carried
from .direct import Direct, direct_route
from .inputs import RouteInputs
from .via_helper import ViaHelper, helper_route


def choose_route(inputs: RouteInputs) -> Direct | ViaHelper:
    carries_on = inputs.settings.carry_on and _is_animated_later(inputs)
    return (None if carries_on else direct_route(inputs)) or helper_route(inputs, carries_on)


def _is_animated_later(inputs: RouteInputs) -> bool:
    """Tell whether the user's earlier animation goes on after the release."""
    subject, carryover, channels = inputs.subject, inputs.carryover, inputs.locations
    channels = channels + inputs.rotations * inputs.flight.sets_rotation
    was_keyed_on = not carryover.was_direct and any(c in carryover.added_keys() for c in channels)
    return bool(
        was_keyed_on
        or is_carried(subject)
        or any(c.modifiers(inputs.start) or c.driver() for c in channels)
        or any(map(inputs.later_frames, channels))
    )


def idle_channels(inputs: RouteInputs, route: Direct | ViaHelper) -> dict[Channel, float]:
    """Return the own channels at rest from the release on, where new keys would matter."""
    if isinstance(route, Direct) and not (route.is_held or inputs.sticks):
        return {}
    strips = nla_strips(inputs.subject)
    in_strips = {curve.data_path for strip in strips for curve in versions.played_curves(strip)}
    return {
        channel: channel.value_at(inputs.start)
        for channel in pose_channels(inputs.subject)
        if not (channel.driver() or channel.path() in in_strips)
        and not (inputs.later_frames(channel) and varies(channel.fcurve(), inputs.start))
        and not inputs.earlier_ends.get(channel, inputs.start) > inputs.start + MERGE_GAP
    }
