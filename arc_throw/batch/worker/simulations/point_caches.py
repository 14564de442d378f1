"""Rigid bodies, cloth, soft bodies, particles and dynamic paint."""

import glob
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import (
    ClothModifier,
    DynamicPaintModifier,
    DynamicPaintSurface,
    Object,
    ParticleSystem,
    ParticleSystemModifier,
    PointCache,
    RigidBodyWorld,
    Scene,
    SoftBodyModifier,
)

from ..blend_files import absolute_path, rebased
from .scenery import all_objects, follows, has_modifier, shown_as_rendered

_Holder = ClothModifier | SoftBodyModifier | ParticleSystem | DynamicPaintSurface


@dataclass(frozen=True)
class _Simulation:
    obj: Object
    holder: _Holder
    kind: str

    @property
    def is_paint(self) -> bool:
        """Dynamic paint cannot be baked here, as its cache cannot be saved inside a file."""
        return isinstance(self.holder, DynamicPaintSurface)

    @property
    def cache(self) -> PointCache:
        return self.holder.point_cache

    def __str__(self) -> str:
        return f'The {self.kind} of "{self.obj.name}"'


def detach_from_source(scene: Scene) -> None:
    """Keep the source's bakes on disk from being lost or overwritten, before any frame change."""
    if scene.rigidbody_world and scene.rigidbody_world.point_cache.is_baked:
        _empty_cache(scene.rigidbody_world)  # it would know nothing of the throws
    for obj in dict.fromkeys(each.obj for each in _simulations(scene)):
        # An override cannot save a bake inside the file. Its mesh and its rig stay linked.
        if obj.override_library:
            unsaved = [each for each in _simulations_on(obj) if not each.cache.use_disk_cache]
            obj.make_local(clear_liboverride=True)
            for each in unsaved:
                _empty_cache(each.holder)  # it may be marked as baked, and yet hold nothing
    for each in _simulations(scene):
        is_on_disk = each.cache.use_disk_cache and not each.obj.library
        is_lost = is_on_disk and not (each.cache.use_external or _read_from_source(each))
        if is_lost and not each.is_paint:  # paint always uses its first cache
            _empty_cache(each.holder)


def bake_point_caches(scene: Scene, moved: Collection[Object]) -> list[str]:
    """Bake what has no bake, or one that the moved objects outdate. Return warnings."""
    world = scene.rigidbody_world
    if world and world.enabled and world.collection and world.collection.all_objects:
        world.point_cache.frame_end = max(world.point_cache.frame_end, scene.frame_end)
        _bake(world)
        bodies = world.collection.all_objects
        if any(follows(body, moved) for body in bodies):  # it may knock any of them over
            moved = {*moved, *(b for b in bodies if b.rigid_body and b.rigid_body.type == "ACTIVE")}
    objects = all_objects(scene)
    is_pushed = any(_pushes(obj) and follows(obj, moved) for obj in objects)
    is_painted = any(has_modifier(o, "DYNAMIC_PAINT") and follows(o, moved) for o in objects)
    warnings, unbaked = [], []
    for each in _simulations(scene):
        is_outdated = is_painted if each.is_paint else is_pushed or follows(each.obj, moved)
        if _is_kept(each) and not is_outdated:
            continue
        if each.is_paint or each.obj.library:
            warnings.append(_why_not_baked(each))
        else:
            unbaked.append(each)
            if _is_kept(each):
                warnings.append(f"{each} is baked again, as its surroundings have changed.")
            elif each.cache.use_external:
                warnings.append(f"{each} is baked here, as {each.cache.filepath} has no cache.")
    with shown_as_rendered(objects if unbaked else ()):
        for each in unbaked:
            _bake(each.holder)
    return warnings


def rebase_paint_caches(scene: Scene, blend: Path) -> None:
    """Remap their paths for a copy saved as `blend`, as Blender does for the other caches."""
    for each in _simulations(scene):
        if each.is_paint and each.cache.use_external and not each.obj.library:
            each.cache.filepath = rebased(each.cache.filepath, blend)


def cache_files(scene: Scene) -> Iterator[Path]:
    for each in _simulations(scene):
        yield from _external_files(each) if each.cache.use_external else ()


def _external_files(simulation: _Simulation) -> Iterator[Path]:
    folder = absolute_path(simulation.cache.filepath, simulation.obj)
    return folder.glob(f"{glob.escape(simulation.cache.name)}*.bphys")


def _simulations(scene: Scene) -> Iterator[_Simulation]:
    for obj in all_objects(scene):
        yield from _simulations_on(obj)


def _simulations_on(obj: Object) -> Iterator[_Simulation]:
    for modifier in (modifier for modifier in obj.modifiers if modifier.show_render):
        if isinstance(modifier, ClothModifier | SoftBodyModifier):
            yield _Simulation(obj, modifier, modifier.type.lower().replace("_", " "))
        elif isinstance(modifier, ParticleSystemModifier):
            system = modifier.particle_system
            if system.settings.type == "EMITTER" or system.use_hair_dynamics:
                yield _Simulation(obj, system, "particle system")
        elif isinstance(modifier, DynamicPaintModifier) and modifier.canvas_settings:
            for surface in modifier.canvas_settings.canvas_surfaces:
                if surface.is_active and surface.surface_format == "VERTEX":
                    yield _Simulation(obj, surface, "dynamic paint")


def _pushes(obj: Object) -> bool:
    return has_modifier(obj, "COLLISION") or bool(obj.field and obj.field.type != "NONE")


def _is_kept(simulation: _Simulation) -> bool:
    """Tell whether the shot's file will find the bake that the source has."""
    cache, obj = simulation.cache, simulation.obj
    is_found = not (cache.use_disk_cache or simulation.is_paint) or bool(
        obj.library and cache.use_library_path
    )
    return any(_external_files(simulation)) if cache.use_external else cache.is_baked and is_found


def _why_not_baked(simulation: _Simulation) -> str:
    obj = simulation.obj
    if _is_kept(simulation):
        return f"{simulation} keeps its bake, which knows nothing of this shot's throws."
    remedy = (
        f"bake it in {obj.library.filepath}, or make a library override of it"
        if obj.library
        else "bake it in the source file"
    )
    return f"{simulation} is not baked, so its frames may jump or stand still: {remedy}."


def _read_from_source(simulation: _Simulation) -> bool:
    """Point a cache at its files, which Blender otherwise seeks by the open file's name."""
    cache, folder = simulation.cache, f"//blendcache_{Path(bpy.data.filepath).stem}"
    name, index = cache.name or simulation.obj.name.encode().hex().upper(), max(cache.index, 0)
    files = absolute_path(folder).glob(f"{glob.escape(name)}_*_{index:02d}.bphys")
    if not (cache.is_baked and any(files)):
        return False
    cache.use_external = True  # first, or a new name would rename the files
    cache.filepath, cache.name, cache.index = folder, name, index
    return True


def _bake(holder: _Holder | RigidBodyWorld) -> None:
    _empty_cache(holder)
    with bpy.context.temp_override(point_cache=holder.point_cache):
        bpy.ops.ptcache.bake(bake=True)


def _empty_cache(holder: _Holder | RigidBodyWorld) -> None:
    """Leave a simulation with an empty cache in memory, which is saved inside the file."""
    old = holder.point_cache
    with bpy.context.temp_override(point_cache=old):
        if old.use_disk_cache or old.use_external:
            bpy.ops.ptcache.add()  # its files belong to the source, and freeing deletes them
        else:
            bpy.ops.ptcache.free_bake()
    new = holder.point_cache
    new.frame_end, new.frame_start = old.frame_end, old.frame_start
