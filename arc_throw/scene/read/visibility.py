"""What is shown, in a view layer and on a frame."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from bpy.types import Collection, LayerCollection, Object, Scene, ViewLayer

from ...core.maths.vectors import Mask
from ..data.animation import is_animated, plays_only_keys
from ..data.channels import Channel, is_playing
from ..data.subjects import Subject
from ..data.world import key_scale
from .sampling import Sampler

T = TypeVar("T")


def enabled_in(layer: ViewLayer, objects: Iterable[Object]) -> set[Object]:
    """Return the objects that neither their collections nor their eye in the Outliner hide."""
    enabled = set(_in_shown_collections(layer.layer_collection))
    return {obj for obj in objects if obj in enabled and not obj.hide_get(view_layer=layer)}


def _in_shown_collections(branch: LayerCollection) -> Iterator[Object]:
    if not (branch.hide_viewport or branch.collection.hide_viewport):
        yield from () if branch.exclude else branch.collection.objects
        for child in branch.children:
            yield from _in_shown_collections(child)


def is_hidden_by_animation(obj: Object) -> bool:
    """Tell whether animation sets Disable in Viewports, so that its present value says nothing."""
    if not plays_only_keys(obj):
        return is_animated(obj, "hide_viewport")
    curve = Channel(Subject(obj), "hide_viewport").fcurve()
    return curve is not None and is_playing(curve)


def shown_on(
    scene: Scene, objects: Iterable[Object], frames: Sequence[float]
) -> dict[Object, Mask]:
    """Return, for objects that animation hides, whether each is shown on each of the frames."""
    curves = {
        obj: Channel(Subject(obj), "hide_viewport").fcurve() if plays_only_keys(obj) else None
        for obj in objects
    }
    played = [obj for obj, curve in curves.items() if curve is None]
    hidden = read_on_frames(scene, played, frames, lambda obj: obj.hide_viewport)
    key_frames = np.multiply(frames, key_scale(scene)).tolist()
    hidden |= {obj: [c.evaluate(at) >= 1 for at in key_frames] for obj, c in curves.items() if c}
    return {obj: ~np.array(values, dtype=bool) for obj, values in hidden.items()}


def read_on_frames(
    scene: Scene, objects: Sequence[Object], frames: Sequence[float], read: Callable[[Object], T]
) -> dict[Object, list[T]]:
    """Return what `read` makes of each object, as its animation leaves it on each of the frames."""
    values: dict[Object, list[T]] = {obj: [] for obj in objects}
    with Sampler(scene, may_step_scene=False) as sampler:
        copies = [sampler.link_copy(obj) for obj in objects]
        for frame in frames:
            for obj, copy in zip(objects, copies, strict=True):
                values[obj].append(read(copy.evaluated_get(sampler.evaluate(frame))))
    return values


def rendered_on(scene: Scene, objects: Iterable[Object], frame: float) -> set[Object]:
    """Return the objects that neither their own keys nor their collections hide from renders."""
    shown, key_frame = set(_in_rendered_collections(scene.collection)), frame * key_scale(scene)
    switches = ((obj, Channel(Subject(obj), "hide_render")) for obj in objects if obj in shown)
    return {obj for obj, switch in switches if switch.value_at(key_frame) < 1}


def _in_rendered_collections(collection: Collection) -> Iterator[Object]:
    if not collection.hide_render:
        yield from collection.objects
        for child in collection.children:
            yield from _in_rendered_collections(child)
