"""Which subjects Blender's rigid-body world moves."""

from bpy.types import PointCache, Scene

from .blender_types import not_none
from .channels import Channel
from .subjects import Subject


def in_rigid_body_world(subject: Subject, scene: Scene) -> bool:
    world = scene.rigidbody_world
    if subject.bone or subject.owner.rigid_body is None or world is None or not world.collection:
        return False
    return bool(world.enabled) and subject.owner.name in world.collection.all_objects


def is_simulated(subject: Subject, scene: Scene, frame: float | None = None) -> bool:
    """Tell whether the rigid-body world moves it: on a curve frame, or on any."""
    body = subject.owner.rigid_body
    if not (body and body.type == "ACTIVE" and in_rigid_body_world(subject, scene)):
        return False
    switch = kinematic(subject)
    if frame is not None:
        return frame > simulation_cache(scene).frame_start and not switch.value_at(frame)
    return not all([key.value for key in switch.keys()] or [switch.value()])  # noqa: SIM118


def simulation_cache(scene: Scene) -> PointCache:
    return not_none(scene.rigidbody_world).point_cache


def kinematic(subject: Subject) -> Channel:
    return Channel(subject, "rigid_body.kinematic")
