"""Set up Blender's rigid-body world for a hand-over, and take that down again.

What was set up is noted on the object and the scene, since several throws may rely on it.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import bpy
from bpy.types import FloatProperty, Object, Scene

from ...core.errors import ThrowError
from ...core.motion.flight import HandOver
from ...core.notes import Note
from ..data.blender_types import has_property, not_none, simulation_cache
from ..data.change import Change
from ..data.channels import Channel, kinematic
from ..data.dependencies import in_rigid_body_world
from ..data.subjects import Subject

_NOTE = "_arc_throw_simulation"
_SURFACE_NOTE = "_arc_throw_surface"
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
        raise ThrowError(
            f'The ending SIMULATE needs a mesh object, which "{subject.name}" is not; '
            "throw its mesh, or use BOUNCE."
        )
    if owner.override_library and not owner.rigid_body:
        raise ThrowError(
            f'"{owner.name}" is a library override and cannot become a rigid body; '
            "give it one in its own file, or make it local."
        )
    if owner.rigid_body and (owner.rigid_body.type != "ACTIVE" or not owner.rigid_body.enabled):
        raise ThrowError(
            f'The rigid body of "{owner.name}" would never move by itself; '
            "make it Active and Dynamic."
        )
    if scene.render.frame_map_old != scene.render.frame_map_new:
        raise ThrowError(
            "The rigid-body world cannot take over under Time Stretching; set its Old and New "
            "alike, or use another ending."
        )
    if world and not world.enabled:
        raise ThrowError("The scene's Rigid Body World is off; turn it on, or use another ending.")
    if world and world.point_cache.is_baked:
        raise ThrowError(
            "The rigid-body world is baked and would ignore this throw; delete the bake."
        )


def _run(operator: Callable[[], object], scene: Scene, owner: Object | None = None) -> None:
    with bpy.context.temp_override(scene=scene, object=owner, active_object=owner):
        operator()


def enlist(change: Change, subject: Subject, scene: Scene, surface: Surface) -> None:
    """Make sure that there is a world, and that the subject is a body in it."""
    owner = subject.owner
    if not has_property(owner, _NOTE):
        change.on_rollback(lambda: _discharge(owner, scene))
    world = scene.rigidbody_world
    if not has_property(scene, _NOTE):
        cache = world.point_cache if world else None
        scene[_NOTE] = {
            "made_world": world is None,
            "made_collection": world is None or world.collection is None,
            "range": [cache.frame_start, cache.frame_end] if cache else [0, 0],
        }
    if not has_property(owner, _NOTE):
        owner[_NOTE] = "kept" if owner.rigid_body else "made"
    if world is None:
        _run(bpy.ops.rigidbody.world_add, scene)
    if owner.rigid_body is None:
        _run(bpy.ops.rigidbody.object_add, scene, owner)
        kinematic(subject).set_value(1.0)
    elif not in_rigid_body_world(subject, scene):
        _run(bpy.ops.rigidbody.object_add, scene, owner)
    if owner[_NOTE] == "made":
        _pass_on(change, subject, surface)


def _pass_on(change: Change, subject: Subject, surface: Surface) -> None:
    """Set only what has changed in the throw, so that edits in the Physics tab last."""
    owner = subject.owner
    body, noted = not_none(owner.rigid_body), list(owner.get(_SURFACE_NOTE, ()))
    for index, (name, value) in enumerate(surface._asdict().items()):
        is_untouched = (
            getattr(body, name) == cast(FloatProperty, body.bl_rna.properties[name]).default
        )
        is_due = value != noted[index] if index < len(noted) else is_untouched or name == "mass"
        if is_due:
            change.set_value(Channel(subject, f"rigid_body.{name}"), value)
    _note_surface(owner, surface)
    change.on_rollback(lambda: _note_surface(owner, noted))


def _note_surface(owner: Object, values: Sequence[float]) -> None:
    if values:
        owner[_SURFACE_NOTE] = list(values)
    else:
        owner.pop(_SURFACE_NOTE, None)


def cover(change: Change, scene: Scene, frame: int) -> list[Note]:
    """Fit the cache to a hand-over on this frame and to what follows. Return any warnings."""
    cache, note = simulation_cache(scene), scene[_NOTE].to_dict()
    start, end = cache.frame_start, cache.frame_end

    def restore() -> None:
        _set_range(scene, start, end)
        scene[_NOTE] = note

    change.on_rollback(restore)
    _adopt_range_edits(scene)
    # The body inherits its move over the frame before.
    needed = frame - 1
    is_pre_roll = start != _DEFAULT_START and end >= scene.frame_start
    # A simulation runs only when played from its first frame, so that should be in the shot.
    is_elsewhere = start > needed or (start < scene.frame_start and not is_pre_roll)
    first = min(scene.frame_start, needed) if is_elsewhere else start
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
    if has_property(scene, _NOTE):
        scene[_NOTE]["set"] = [cache.frame_start, cache.frame_end]


def _adopt_range_edits(scene: Scene) -> None:
    """Make an end of the range that the user has since moved the one to go back to."""
    note, cache = scene[_NOTE], simulation_cache(scene)
    now = cache.frame_start, cache.frame_end
    ends = zip(note["range"], note.get("set", now), now, strict=True)
    note["range"] = [theirs if ours == current else current for theirs, ours, current in ends]


def discharge_on_commit(change: Change, subject: Subject, scene: Scene) -> None:
    """Take down what `enlist` set up, now that none of the object's throws needs it."""
    if not subject.bone and has_property(subject.owner, _NOTE):
        change.on_commit(lambda: _discharge(subject.owner, scene))


def keep_for_good(subject: Subject, scene: Scene) -> None:
    """Leave the set-up to the user, as when a throw is forgotten."""
    if not subject.bone and subject.owner.pop(_NOTE, None):
        subject.owner.pop(_SURFACE_NOTE, None)
        scene.pop(_NOTE, None)


def _discharge(owner: Object, scene: Scene) -> None:
    owner.pop(_SURFACE_NOTE, None)
    if owner.pop(_NOTE, None) == "made" and owner.rigid_body:
        _run(bpy.ops.rigidbody.object_remove, scene, owner)
    world = scene.rigidbody_world
    bodies = list(world.collection.all_objects) if world and world.collection else []
    if not has_property(scene, _NOTE) or any(has_property(body, _NOTE) for body in bodies):
        return
    if world:
        _adopt_range_edits(scene)
    note = scene[_NOTE].to_dict()
    del scene[_NOTE]
    if world is None:
        return
    if not note["made_world"]:
        _set_range(scene, *note["range"])
    collection = world.collection
    if not bodies and note["made_world"]:
        _run(bpy.ops.rigidbody.world_remove, scene)
    if not bodies and note["made_collection"] and collection:
        bpy.data.collections.remove(collection)
