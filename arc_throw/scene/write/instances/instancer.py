"""The one object that carries a volley's instances."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import bpy
from bpy.types import ID, Object, Scene

from ...data.blender_types import not_none
from ...data.change import Change
from ...data.subjects import Subject
from ...store import storage
from ...store.volley_tags import INSTANCES_TAG, volley_modifier
from .attributes import Columns, points_mesh
from .nodes import Staging, volley_nodes


def new_instancer(change: Change, scene: Scene, name: str) -> Object:
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    change.on_rollback(partial(change.delete, obj, not_none(obj.data)))
    change.name_when_free(obj, name)
    for lock in "lock_location", "lock_rotation", "lock_scale":  # or they would all miss
        setattr(obj, lock, (True,) * 3)
    scene.collection.objects.link(obj)
    return obj


def fill(
    change: Change, obj: Object, parts: Sequence[Columns], staging: Staging, tag: dict[str, Any]
) -> None:
    """Give it new points and nodes. All else that the user has done to it stays."""
    points = points_mesh(obj.name, parts)
    change.on_rollback(partial(change.delete, points))
    tree = volley_nodes(obj.name, points, staging)
    change.on_rollback(partial(change.delete, tree))

    def swap() -> None:
        change.delete(*_own_blocks(obj))
        modifier: Any = volley_modifier(obj) or obj.modifiers.new("Volley", "NODES")
        obj.data, modifier.node_group, obj[INSTANCES_TAG] = points, tree, tag
        for block in points, tree:
            change.name_when_free(block, obj.name)

    change.on_commit(swap)


def remove(change: Change, obj: Object) -> None:
    """If the user has built on it, it stays as an empty mesh."""
    modifier = volley_modifier(obj)
    has_more = obj.animation_data or obj.constraints or any(m != modifier for m in obj.modifiers)
    if not (has_more or change.users_of(obj)):
        change.on_commit(lambda: change.delete(obj, *_own_blocks(obj)))
        return

    def strip() -> None:
        change.delete(*_own_blocks(obj))
        obj.data = bpy.data.meshes.new(obj.name)
        del obj[INSTANCES_TAG]
        if modifier:
            obj.modifiers.remove(modifier)

    storage.save(change, Subject(obj), [])
    change.on_commit(strip)


def _own_blocks(obj: Object) -> list[ID]:
    modifier = volley_modifier(obj)
    blocks = obj.data, modifier and modifier.node_group
    return [block for block in blocks if block and block.users == 1]
