"""Bring together a set that is split over view layers, as throws and bakes see only one layer."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import LayerCollection, Scene

from ....scene.data.blender_types import not_none
from ....scene.read.visibility import enabled_in


@contextmanager
def merged_view_layers(scene: Scene) -> Iterator[None]:
    """Work on a temporary layer that shows what the active one or any that renders does."""
    active = not_none(bpy.context.view_layer)
    others = [layer for layer in scene.view_layers if layer.use and layer != active]
    shown = {obj for layer in others for obj in enabled_in(layer, scene.objects)}
    if not shown or shown <= (in_active := enabled_in(active, scene.objects)):
        yield
        return
    # Set on the window, as a context override would be lost inside any other.
    window = not_none(bpy.context.window)
    merged = window.view_layer = scene.view_layers.new("Merged")
    try:
        _exclude_unused(merged.layer_collection, [v.layer_collection for v in (active, *others)])
        merged.update()
        for obj in set(merged.objects) - shown - in_active:
            obj.hide_set(True, view_layer=merged)
        yield
    finally:
        window.view_layer = active
        scene.view_layers.remove(merged)


def _exclude_unused(branch: LayerCollection, sources: list[LayerCollection]) -> None:
    """Exclude the collections that all of the sources do. A parent also sets its children."""
    for child, *same in zip(branch.children, *(each.children for each in sources), strict=True):
        child.exclude = all(each.exclude for each in same)
        _exclude_unused(child, same)
