"""The cases where keys would not play or would not be saved, each refused by name."""

import numpy as np
from bpy.types import Scene

from ....core.maths.vectors import Array
from ....core.settings.ending_kinds import EndingKind
from ...data.animation import is_layered
from ...data.blender_types import armature_of
from ...data.channels import Channel, is_locked, is_muted
from ...data.dependencies import closure
from ...data.refusals import refusal
from ...data.subjects import Place, Subject
from ...read.release import is_flattened
from ..rigid_body import check_simulable


def check_editable(subject: Subject) -> None:
    owner = subject.owner
    if not owner.is_editable:
        raise refusal("linked", name=owner.name)
    if owner.override_library and owner.override_library.is_system_override:
        raise refusal("system_override", name=owner.name)
    if owner.animation_data and owner.animation_data.use_tweak_mode:
        raise refusal("tweak_mode", name=owner.name)
    if owner.mode == "EDIT":
        raise refusal("edit_mode", name=owner.name)


def check_throwable(subject: Subject, scene: Scene, place: Place, ending: EndingKind) -> None:
    _check_playable(subject)
    if ending.simulates:
        check_simulable(subject, scene)
    if ending.follows_target and isinstance(place, Subject) and subject in closure(place):
        raise refusal("target_follows", target=place.name, name=subject.name)


def check_holdable(subject: Subject, holder: Subject) -> None:
    _check_playable(subject)
    if holder == subject:
        raise refusal("own_holder", name=subject.name)
    if subject in closure(holder):
        raise refusal("holder_follows", holder=holder.name, name=subject.name)


def catch_inverse(target_name: str, landing: Array) -> Array:
    """Return what makes a catch change nothing while the target is as it is on arrival."""
    if is_flattened(landing):
        raise refusal("zero_scale_on_arrival", name=target_name)
    return np.linalg.inv(landing)


def _check_playable(subject: Subject) -> None:
    owner, animation = subject.owner, subject.owner.animation_data
    if subject.bone and subject.rest_bone.use_connect:
        raise refusal("connected_bone", name=subject.bone)
    if subject.bone and armature_of(owner).pose_position == "REST":
        raise refusal("rest_position", name=owner.name)
    if animation is None or not animation.use_nla or not animation.nla_tracks:
        return
    if solo := next((track for track in animation.nla_tracks if track.is_solo), None):
        raise refusal("solo_track", track=solo.name, name=owner.name)
    if animation.action_extrapolation == "NOTHING":
        raise refusal("no_extrapolation", name=owner.name)
    is_erased = animation.action_blend_type in ("SUBTRACT", "MULTIPLY")
    if is_layered(subject) and (is_erased or animation.action_influence < 0.01):
        raise refusal("cancelling_blend", name=owner.name)


def check_writable(channel: Channel, start: float, end: float) -> None:
    """Check that keys between two curve frames would play as they are set."""
    where = f'{channel.label()} on "{channel.subject.name}"'
    if channel.driver():
        raise refusal("driven", where=where)
    fcurve = channel.fcurve()
    if fcurve is None:
        return
    if is_locked(fcurve):
        raise refusal("locked", where=where)
    if is_muted(fcurve):
        raise refusal("muted", where=where)
    if fcurve.sampled_points:
        raise refusal("sampled", where=where)
    for modifier in channel.modifiers(start, end):
        raise refusal("curve_modifier", where=where, modifier=modifier.type.title())
