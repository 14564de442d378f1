"""Bake simulations into the file, so that any frame can be rendered without those before it."""

from collections.abc import Iterator

import bpy
from bpy.types import (
    ClothModifier,
    NodeTree,
    ParticleSystem,
    RigidBodyWorld,
    Scene,
    SoftBodyModifier,
)

_Simulation = ClothModifier | SoftBodyModifier | ParticleSystem | RigidBodyWorld


def free_rigid_body_bake(scene: Scene) -> None:
    """Drop a bake that would know nothing of the throws."""
    if scene.rigidbody_world and scene.rigidbody_world.point_cache.is_baked:
        _empty_cache(scene.rigidbody_world)


def bake_simulations(scene: Scene) -> list[str]:
    """Bake rigid bodies, cloth, soft bodies and particles, and warn about what is left."""
    simulations = [each for each in _on_objects(scene) if not _travels_with_file(each.point_cache)]
    world = scene.rigidbody_world
    if world and world.enabled and world.collection and world.collection.all_objects:
        world.point_cache.frame_end = max(world.point_cache.frame_end, scene.frame_end)
        simulations.insert(0, world)
    for simulation in simulations:
        _empty_cache(simulation)
        with bpy.context.temp_override(point_cache=simulation.point_cache):
            bpy.ops.ptcache.bake(bake=True)
    return [
        f'"{obj.name}" has a simulation zone: bake it in the source file, or its frames may jump.'
        for obj in scene.objects
        if any(_simulates(getattr(modifier, "node_group", None)) for modifier in obj.modifiers)
    ]


def _empty_cache(simulation: _Simulation) -> None:
    """Leave a simulation with an empty cache in memory, which is saved inside the file."""
    old = simulation.point_cache
    with bpy.context.temp_override(point_cache=old):
        if old.use_disk_cache:
            bpy.ops.ptcache.add()  # its files belong to the source, and freeing deletes them
        else:
            bpy.ops.ptcache.free_bake()
    new = simulation.point_cache
    new.frame_end, new.frame_start = old.frame_end, old.frame_start


def _on_objects(scene: Scene) -> Iterator[_Simulation]:
    for obj in scene.objects:
        if obj.library is None:
            yield from (m for m in obj.modifiers if isinstance(m, ClothModifier | SoftBodyModifier))
            for system in obj.particle_systems:
                if system.settings.type == "EMITTER" or system.use_hair_dynamics:
                    yield system


def _travels_with_file(cache: bpy.types.PointCache) -> bool:
    return cache.use_external or (cache.is_baked and not cache.use_disk_cache)


def _simulates(tree: NodeTree | None) -> bool:
    return tree is not None and any(
        node.bl_idname == "GeometryNodeSimulationOutput"
        or _simulates(getattr(node, "node_tree", None))
        for node in tree.nodes
    )
