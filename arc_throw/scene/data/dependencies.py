"""What a subject's pose depends on, and whether any of that moves."""

from collections.abc import Container, Iterable, Iterator
from functools import cache

import bpy
import numpy as np
from bpy.types import Constraint, FCurve, KinematicConstraint, Object, Scene, SplineIKConstraint

from .animation import (
    driver_variables,
    drivers_by_prefix,
    drivers_of,
    has_varying_curve,
    is_layered,
    moving_curves,
    nla_strips,
)
from .blender_types import armature_of, not_none
from .channels import Channel, influence, read_points, varies, vector_channels
from .simulation import is_simulated, kinematic
from .subjects import Subject, subject_in

_NO_DELTAS = (0, 0, 0), (0, 0, 0), (1, 0, 0, 0), (1, 1, 1)
HOLDING_CONSTRAINTS = {"ARMATURE", "CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS"}
# These follow time or a surface, so they can move while their targets stand still.
_TIMED_CONSTRAINTS = {
    "ACTION",
    "CAMERA_SOLVER",
    "CLAMP_TO",
    "FOLLOW_PATH",
    "FOLLOW_TRACK",
    "GEOMETRY_ATTRIBUTE",
    "OBJECT_SOLVER",
    "SHRINKWRAP",
    "SPLINE_IK",
    "TRANSFORM_CACHE",
}


def live_constraints(subject: Subject) -> list[Constraint]:
    """Return the constraints that may act on some frame."""
    return [
        constraint
        for constraint in subject.data.constraints
        if not constraint.mute or _keyed_switch(subject, constraint)
    ]


def _keyed_switch(subject: Subject, constraint: Constraint) -> Channel | None:
    channels = (Channel(subject, name, 0, constraint.name) for name in ("enabled", "mute"))
    return next((channel for channel in channels if channel.fcurve()), None)


def acts_on(subject: Subject, constraint: Constraint, frame: float) -> bool:
    """Tell whether a live constraint has any influence on a curve frame. A driven one may."""
    strength = influence(subject, constraint)
    if not (strength.value_at(frame) > 0 or strength.driver()):
        return False
    switch = _keyed_switch(subject, constraint)
    return switch is None or bool(switch.value_at(frame)) == (switch.property == "enabled")


def ancestors(subject: Subject) -> Iterator[Subject]:
    while parent := subject.parent:
        yield parent
        subject = parent


def carried_bones(subject: Subject, frame: float) -> set[str]:
    """Return the bone and all below it. A root also has the chains that it holds on a curve frame.

    Rigify's root holds the limbs that way, by constraints.
    """
    found = _bone_and_below(subject)
    bones = () if subject.rest_bone.parent else armature_of(subject.owner).bones
    tops = [Subject(subject.owner, bone.name) for bone in bones if not bone.parent]
    is_root = not any(_holders(subject, frame))
    while is_root:
        held = [t for t in tops if t.bone not in found and not found.isdisjoint(_holders(t, frame))]
        if not held:
            break
        found.update(*map(_bone_and_below, held))
    return found


def _bone_and_below(top: Subject) -> set[str]:
    return {top.bone, *(bone.name for bone in top.rest_bone.children_recursive)}


def _holders(bone: Subject, frame: float) -> Iterator[str]:
    """Yield the names of the bones of its own rig that may hold it by a constraint."""
    for grip in live_constraints(bone):
        if grip.type in HOLDING_CONSTRAINTS and acts_on(bone, grip, frame):
            aimed = getattr(grip, "targets", [grip])
            yield from (each.subtarget for each in aimed if each.target == bone.owner)


def closure(*subjects: Subject) -> list[Subject]:
    """Return the subjects and all that their poses are computed from."""
    found, waiting = dict.fromkeys(subjects), list(subjects)
    tips, drivers = cache(_chain_tips), cache(drivers_by_prefix)  # each rig is searched once
    while waiting:
        link = waiting.pop()
        pulling = tips(link.owner).get(link.bone, ()) if link.bone else ()
        for source in (*_sources(link, drivers(link.owner).get(link.prefix, ())), *pulling):
            if source not in found:
                found[source] = None
                waiting.append(source)
    return list(found)


def is_inert(subject: Subject) -> bool:
    """Tell quickly whether it has no parent, animation, constraint or rigid body."""
    obj = subject.owner
    return not (
        subject.bone or obj.parent or obj.animation_data or obj.constraints or obj.rigid_body
    )


def moves(subject: Subject) -> bool:
    """Tell whether the pose may ever change. In doubt, it may."""
    if is_inert(subject):
        return False
    return any(map(_moves_itself, closure(subject)))


def is_bare(subject: Subject) -> bool:
    """Tell whether the pose follows from properties alone, with no evaluation by Blender."""
    return not any(
        link.bone
        or link.data.constraints
        or has_deforming_parent(link)
        or link.owner.parent_type == "BONE"
        or any(moving_curves(link))
        or nla_strips(link)
        for link in (subject, *ancestors(subject))
    )


def has_deforming_parent(subject: Subject) -> bool:
    """Tell whether it rides on vertices, a path or a bone's deformation, not on a transform."""
    owner = subject.owner
    if subject.bone or owner.parent is None:
        return False
    if owner.parent_type == "BONE":
        bone = armature_of(owner.parent).bones.get(owner.parent_bone)
        return bone is None or bone.use_relative_parent
    return owner.parent_type.startswith("VERTEX") or getattr(owner.parent.data, "use_path", False)


def is_rigged(subject: Subject, ours: Container[str]) -> bool:
    """Tell whether a driver, a strip or a constraint other than those named acts on it."""
    theirs = (c for c in live_constraints(subject) if c.name not in ours)
    return bool(any(theirs) or drivers_of(subject) or nla_strips(subject))


def rides_on_parent(subject: Subject) -> bool:
    """Tell whether it keeps its place on its parent, which never shrinks to nothing."""
    bone = subject.rest_bone if subject.bone else None
    if bone and bone.parent and not (bone.use_inherit_rotation and bone.inherit_scale == "FULL"):
        return False
    if bone and not bone.use_local_location:
        return False
    scales = (c.fcurve() for link in ancestors(subject) for c in vector_channels(link, "scale"))
    return all(np.abs(read_points(c, "co")[:, 1]).min(initial=1) > 1e-3 for c in scales if c)


def drivers_read_scene(subjects: Iterable[Subject]) -> bool:
    """Tell whether a driver of theirs reads the scene itself, whose frame a copy does not share."""
    drivers = cache(drivers_by_prefix)
    return any(
        variable.type == "CONTEXT_PROP" or isinstance(target.id, bpy.types.Scene)
        for subject in subjects
        for variable in driver_variables(drivers(subject.owner).get(subject.prefix, ()))
        for target in variable.targets
    )


def has_deltas(obj: Object) -> bool:
    deltas = obj.delta_location, obj.delta_rotation_euler, obj.delta_rotation_quaternion
    return (deltas[0][:], deltas[1][:], deltas[2][:], obj.delta_scale[:]) != _NO_DELTAS


def _moves_itself(subject: Subject) -> bool:
    body = None if subject.bone else subject.owner.rigid_body
    return bool(
        (body and body.type == "ACTIVE" and (not body.kinematic or kinematic(subject).fcurve()))
        or has_deforming_parent(subject)
        or any(map(_is_timed, live_constraints(subject)))
        or nla_strips(subject)
        or any(map(varies, moving_curves(subject)))
    )


def _is_timed(constraint: Constraint) -> bool:
    target = getattr(constraint, "target", None)
    on_vertices = target and target.type != "ARMATURE" and getattr(constraint, "subtarget", "")
    return bool(constraint.type in _TIMED_CONSTRAINTS or on_vertices)


def _sources(subject: Subject, drivers: Iterable[FCurve]) -> Iterator[Subject]:
    if parent := subject.parent:
        yield parent
    for constraint in live_constraints(subject):
        for holder in (constraint, *getattr(constraint, "targets", ())):
            for pointer, bone in ("target", "subtarget"), ("pole_target", "pole_subtarget"):
                if owner := getattr(holder, pointer, None):
                    yield subject_in(owner, getattr(holder, bone, ""))
    for variable in driver_variables(drivers):
        for target in variable.targets:
            if isinstance(target.id, bpy.types.Object):
                yield subject_in(target.id, target.bone_target)


def _chain_tips(rig: Object) -> dict[str, list[Subject]]:
    """Return, by a bone's name, the bones further down whose inverse kinematics reach up to it."""
    tips: dict[str, list[Subject]] = {}
    for bone in (bone for bone in not_none(rig.pose).bones if bone.constraints):
        tip = Subject(rig, bone.name)
        for constraint in live_constraints(tip):
            if isinstance(constraint, KinematicConstraint | SplineIKConstraint):
                for parent in bone.parent_recursive[: constraint.chain_count or None]:
                    tips.setdefault(parent.name, []).append(tip)
    return tips


def is_carried(subject: Subject) -> bool:
    """Tell whether something outside its own channels and constraints moves the subject."""
    parent = subject.parent
    return bool(
        (parent and moves(parent))
        or has_deforming_parent(subject)
        or nla_strips(subject)
        or is_layered(subject)
        or has_varying_curve(subject, ("delta_location", "delta_rotation"))
    )


def depends_on_simulation(subject: Subject, scene: Scene, frame: float | None = None) -> bool:
    """Tell whether the rigid-body world moves it or what it follows: on a curve frame, or ever."""
    return any(is_simulated(source, scene, frame) for source in closure(subject))
