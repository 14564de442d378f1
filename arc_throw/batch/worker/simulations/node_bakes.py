"""Simulation zones and Bake nodes, which keep the bakes that the source has."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import bpy
from bpy.types import NodesModifier, NodesModifierBake, Object, Scene

from ....scene.data import versions
from ..blend_files import absolute_path, rebased
from .scenery import all_objects


def keep_node_bakes(scene: Scene, blend: Path) -> list[str]:
    """Make the bakes' folders hold for a copy saved as `blend`, and warn where one is missing."""
    warnings = []
    for obj, modifier in _node_modifiers(scene):
        zones = (b for b in modifier.bakes if b.node and b.node.type == "SIMULATION_OUTPUT")
        if modifier.show_render and not all(_is_baked(obj, modifier, zone) for zone in zones):
            warnings.append(
                f'"{obj.name}" has a simulation zone with no bake, so its frames may jump: '
                "bake it in the source file."
            )
        if not (obj.library or versions.REBASES_NODE_BAKES):
            modifier.bake_directory = rebased(modifier.bake_directory, blend)
            for bake in modifier.bakes:
                bake.directory = rebased(bake.directory, blend)
    return warnings


def node_bake_files(scene: Scene) -> Iterator[Path]:
    for obj, modifier in _node_modifiers(scene):
        for bake in modifier.bakes:
            yield from _files_of(obj, modifier, bake)


def _node_modifiers(scene: Scene) -> Iterator[tuple[Object, NodesModifier]]:
    for obj in all_objects(scene):
        yield from ((obj, each) for each in obj.modifiers if isinstance(each, NodesModifier))


def _files_of(obj: Object, modifier: NodesModifier, bake: NodesModifierBake) -> list[Path]:
    if bake.use_custom_path:
        folder = bake.directory
    else:
        folder = modifier.bake_directory and f"{modifier.bake_directory}/{bake.bake_id}"
    return list(absolute_path(folder, obj).glob("meta/*.json")) if folder else []


def _is_baked(obj: Object, modifier: NodesModifier, bake: NodesModifierBake) -> bool:
    return bool(_files_of(obj, modifier, bake)) or _is_packed(obj, modifier, bake)


def _is_packed(obj: Object, modifier: NodesModifier, bake: NodesModifierBake) -> bool:
    """Tell whether the bake is inside the file, which no property says."""
    if not versions.PACKS_NODE_BAKES:
        return False
    # Packing from an empty folder fails, unless it is packed already.
    before = bake.use_custom_path, bake.directory
    with tempfile.TemporaryDirectory() as empty:
        bake.use_custom_path, bake.directory = True, empty
        try:
            bpy.ops.object.geometry_node_bake_pack_single(
                session_uid=obj.session_uid, modifier_name=modifier.name, bake_id=bake.bake_id
            )
        except RuntimeError:
            return False
        finally:
            bake.use_custom_path, bake.directory = before
    return True
