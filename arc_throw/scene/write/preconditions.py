"""The cases where keys would not play or would not be saved, each refused by name."""

import numpy as np
from bpy.types import Scene

from ...core.errors import ThrowError
from ...core.maths.vectors import Array
from ...core.settings.ending_kinds import EndingKind
from ..data.blender_types import armature_of
from ..data.channels import Channel, is_muted
from ..data.dependencies import closure
from ..data.subjects import Place, Subject
from ..read.release import is_flattened
from .rigid_body import check_simulable
from .routes import is_layered


def check_editable(subject: Subject) -> None:
    owner = subject.owner
    if not owner.is_editable:
        raise ThrowError(
            f'"{owner.name}" is linked from another file, so its keys would not be saved; '
            "make a library override of it first."
        )
    if owner.override_library and owner.override_library.is_system_override:
        raise ThrowError(
            f'"{owner.name}" is a library override that is not editable; '
            "use Library Override > Make on it first."
        )
    if owner.animation_data and owner.animation_data.use_tweak_mode:
        raise ThrowError(
            f'"{owner.name}" is in NLA tweak mode; leave it first, with Tab in the NLA editor.'
        )
    if owner.mode == "EDIT":
        raise ThrowError(f'"{owner.name}" is in Edit Mode; switch to Object or Pose Mode first.')


def check_throwable(subject: Subject, scene: Scene, place: Place, ending: EndingKind) -> None:
    _check_playable(subject)
    if ending.simulates:
        check_simulable(subject, scene)
    if ending.follows_target:
        check_stickable(subject, place)


def catch_inverse(target_name: str, landing: Array) -> Array:
    """Return what makes a catch change nothing while the target is as it is on arrival."""
    if is_flattened(landing):
        raise ThrowError(f'"{target_name}" has a scale of 0 on arrival; give it some size.')
    return np.linalg.inv(landing)


def _check_playable(subject: Subject) -> None:
    owner, animation = subject.owner, subject.owner.animation_data
    if subject.bone and subject.rest_bone.use_connect:
        raise ThrowError(
            f'The bone "{subject.bone}" is connected to its parent and cannot leave it; '
            "turn off Connected in Edit Mode, or throw another bone."
        )
    if subject.bone and armature_of(owner).pose_position == "REST":
        raise ThrowError(f'"{owner.name}" is in Rest Position; switch it to Pose Position.')
    if animation is None or not animation.use_nla or not animation.nla_tracks:
        return
    if solo := next((track for track in animation.nla_tracks if track.is_solo), None):
        raise ThrowError(
            f'The NLA track "{solo.name}" of "{owner.name}" is solo, which silences new keys; '
            "turn off its star."
        )
    if animation.action_extrapolation == "NOTHING":
        raise ThrowError(
            f'The action extrapolation of "{owner.name}" is Nothing, so it would not stay where '
            "it lands; set it to Hold or Hold Forward in the NLA editor."
        )
    is_erased = animation.action_blend_type in ("SUBTRACT", "MULTIPLY")
    if is_layered(subject) and (is_erased or animation.action_influence < 0.01):
        raise ThrowError(
            f'The action blending of "{owner.name}" would cancel new keys; in the NLA editor, set '
            "it to Replace, Combine or Add, with some influence."
        )


def check_writable(channel: Channel) -> None:
    where = f'{channel.label()} on "{channel.subject.name}"'
    if channel.driver():
        raise ThrowError(f"A driver controls {where} and would beat the keys; delete or mute it.")
    fcurve = channel.fcurve()
    if fcurve is None:
        return
    if fcurve.lock or (fcurve.group and fcurve.group.lock):
        raise ThrowError(f"The curve of {where} is locked; unlock it in the Graph Editor.")
    if is_muted(fcurve):
        raise ThrowError(f"The curve of {where} is muted; unmute it in the Graph Editor.")
    if fcurve.sampled_points:
        raise ThrowError(f"The curve of {where} is baked to samples; use Samples to Keys on it.")


def check_modifiers(channel: Channel, start: float, end: float) -> None:
    for modifier in channel.modifiers(start, end):
        raise ThrowError(
            f'The curve of {channel.label()} on "{channel.subject.name}" has a '
            f"{modifier.type.title()} modifier that would change the throw's keys; "
            "mute it, or bake the channel first."
        )


def check_stickable(subject: Subject, target: Place) -> None:
    if isinstance(target, Subject) and subject in closure(target):
        raise ThrowError(
            f'"{target.name}" follows "{subject.name}", so they cannot also follow the other way; '
            "remove that constraint or driver, or use the ending STOP."
        )
