"""Set up Blender's rigid-body world for a hand-over, and take that down again.

What was set up is noted on the object and the scene, since several throws may rely on it.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import bpy
from bpy.types import FloatProperty, Object, Scene

from ...core.motion.flight import HandOver
from ...core.notes import Note
from ..data.blender_types import has_property, not_none
from ..data.change import Change
from ..data.channels import Channel
from ..data.refusals import refusal
from ..data.simulation import in_rigid_body_world, kinematic, simulation_cache
from ..data.subjects import Subject

_TAG = "_arc_throw_simulation"
_SURFACE_TAG = "_arc_throw_surface"
_SETTLING_SECONDS = 5
_DEFAULT_START = 1
_DEFAULT_FRICTION = 0.5


class Surface(NamedTuple):
    """A throw's bounciness, friction and mass, by the rigid body's names."""

    restitution: float
    friction: float
    mass: float

    @classmethod
    def of(cls, hand_over: HandOver, mass: float) -> "Surface":
        # Blender multiplies the two bodies' frictions.
        return cls(hand_over.bounciness, hand_over.friction / _DEFAULT_FRICTION, mass)


def check_simulable(subject: Subject, scene: Scene) -> None:
    owner, world = subject.owner, scene.rigidbody_world
    if subject.bone or owner.type != "MESH":
        raise refusal("not_a_mesh", name=subject.name)
    if owner.override_library and not owner.rigid_body:
        raise refusal("override_without_body", name=owner.name)
    if owner.rigid_body and (owner.rigid_body.type != "ACTIVE" or not owner.rigid_body.enabled):
        raise refusal("passive_body", name=owner.name)
    if scene.render.frame_map_old != scene.render.frame_map_new:
        raise refusal("time_stretching")
    if world and not world.enabled:
        raise refusal("world_off")
    if world and world.point_cache.is_baked:
        raise refusal("world_baked")


def _run(operator: Callable[[], object], scene: Scene, owner: Object | None = None) -> None:
    with bpy.context.temp_override(scene=scene, object=owner, active_object=owner):
        operator()


def add_body(change: Change, subject: Subject, scene: Scene, surface: Surface) -> None:
    """Make sure that there is a world, and that the subject is a body in it."""
    owner = subject.owner
    if not has_property(owner, _TAG):
        change.on_rollback(lambda: _remove_setup(owner, scene))
    world = scene.rigidbody_world
    if not has_property(scene, _TAG):
        cache = world.point_cache if world else None
        scene[_TAG] = {
            "made_world": world is None,
            "made_collection": world is None or world.collection is None,
            "range": [cache.frame_start, cache.frame_end] if cache else [0, 0],
        }
    if not has_property(owner, _TAG):
        owner[_TAG] = "kept" if owner.rigid_body else "made"
    if world is None:
        _run(bpy.ops.rigidbody.world_add, scene)
    is_new = owner.rigid_body is None
    if not in_rigid_body_world(subject, scene):
        _run(bpy.ops.rigidbody.object_add, scene, owner)
    if is_new:
        kinematic(subject).set_value(1.0)
    if owner[_TAG] == "made":
        _set_surface(change, subject, surface)


def _set_surface(change: Change, subject: Subject, surface: Surface) -> None:
    """Set only what has changed in the throw, so that edits in the Physics tab last."""
    owner = subject.owner
    body, noted = not_none(owner.rigid_body), list(owner.get(_SURFACE_TAG, ()))
    for index, (name, value) in enumerate(surface._asdict().items()):
        default = cast(FloatProperty, body.bl_rna.properties[name]).default
        is_untouched = getattr(body, name) == default
        is_due = value != noted[index] if index < len(noted) else is_untouched or name == "mass"
        if is_due:
            change.set_value(Channel(subject, f"rigid_body.{name}"), value)
    change.set_property(owner, _SURFACE_TAG, list(surface))


def fit_cache(change: Change, scene: Scene, frame: int) -> list[Note]:
    """Fit the cache to a hand-over on this frame and to what follows. Return any warnings."""
    cache, tag = simulation_cache(scene), scene[_TAG].to_dict()
    start, end = cache.frame_start, cache.frame_end

    def restore() -> None:
        _set_range(scene, start, end)
        scene[_TAG] = tag

    change.on_rollback(restore)
    _adopt_range_edits(scene)
    # The body inherits its move over the frame before.
    needed = frame - 1
    is_pre_roll = start != _DEFAULT_START and end >= scene.frame_start
    # A simulation runs only when played from its first frame, so that should be in the shot.
    is_elsewhere = start > needed or (start < scene.frame_start and not is_pre_roll)
    # Blender now and then loses the move on a simulation's first step, so spare one if it is free.
    earliest = scene.frame_start if scene.frame_start <= needed else needed - 1
    first = earliest if is_elsewhere else start
    settled = math.ceil(frame + _SETTLING_SECONDS * scene.render.fps / scene.render.fps_base)
    _set_range(scene, first, max(end, scene.frame_end, settled))
    if cache.frame_start >= scene.frame_start:
        return []
    template = (
        "The simulation starts on frame {frame}, before the scene's range; "
        "bake it, or play from there."
    )
    return [Note("simulation_starts_early", template, frame=cache.frame_start)]


def _set_range(scene: Scene, start: int, end: int) -> None:
    cache = simulation_cache(scene)
    cache.frame_start, cache.frame_end = start, end
    if has_property(scene, _TAG):
        scene[_TAG]["set"] = [cache.frame_start, cache.frame_end]


def _adopt_range_edits(scene: Scene) -> None:
    """Make an end of the range that the user has since moved the one to go back to."""
    tag, cache = scene[_TAG], simulation_cache(scene)
    now = cache.frame_start, cache.frame_end
    ends = zip(tag["range"], tag.get("set", now), now, strict=True)
    tag["range"] = [theirs if ours == current else current for theirs, ours, current in ends]


def remove_setup_on_commit(change: Change, subject: Subject, scene: Scene) -> None:
    """Take down what `add_body` set up, now that none of the object's throws needs it."""
    if not subject.bone and has_property(subject.owner, _TAG):
        change.on_commit(lambda: _remove_setup(subject.owner, scene))


def leave_setup_to_user(subject: Subject, scene: Scene) -> None:
    """Leave the set-up to the user, as when a throw is forgotten."""
    if not subject.bone and subject.owner.pop(_TAG, None):
        subject.owner.pop(_SURFACE_TAG, None)
        scene.pop(_TAG, None)


def remove_body(obj: Object, scene: Scene) -> None:
    _run(bpy.ops.rigidbody.object_remove, scene, obj)


def _remove_setup(owner: Object, scene: Scene) -> None:
    owner.pop(_SURFACE_TAG, None)
    if owner.pop(_TAG, None) == "made" and owner.rigid_body:
        remove_body(owner, scene)
    world = scene.rigidbody_world
    bodies = list(world.collection.all_objects) if world and world.collection else []
    if not has_property(scene, _TAG) or any(has_property(body, _TAG) for body in bodies):
        return
    if world:
        _adopt_range_edits(scene)
    tag = scene[_TAG].to_dict()
    del scene[_TAG]
    if world is None:
        return
    if not tag["made_world"]:
        _set_range(scene, *tag["range"])
    collection = world.collection
    if not bodies and tag["made_world"]:
        _run(bpy.ops.rigidbody.world_remove, scene)
    if not bodies and tag["made_collection"] and collection:
        bpy.data.collections.remove(collection)
