"""The objects that a render evaluates, and which of them a throw disturbs."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import MultiresModifier, Object, Scene, SubsurfModifier

from ....scene.data.dependencies import closure
from ....scene.data.subjects import Subject
from ....scene.data.versions import played_curves

_PHYSICS = {"CLOTH", "COLLISION", "PARTICLE_SYSTEM", "SOFT_BODY"}
_VIEWPORT_SWITCHES = "hide_viewport", "show_viewport"


def all_objects(scene: Scene) -> list[Object]:
    """Return the scene's objects, its background's, and those in the collections they instance."""
    found = [*scene.objects, *(all_objects(scene.background_set) if scene.background_set else ())]
    seen = set(found)
    for obj in found:  # it grows, as instances can nest
        if obj.instance_type == "COLLECTION" and obj.instance_collection:
            found += [inner for inner in obj.instance_collection.all_objects if inner not in seen]
            seen.update(obj.instance_collection.all_objects)
    return found


def follows(obj: Object, moved: Collection[Object]) -> bool:
    """Tell whether it is one of the moved objects, or is carried or deformed by one."""
    deformers = (
        getattr(each, name, None) for each in obj.modifiers for name in ("object", "target")
    )
    sources = (Subject(source) for source in (obj, *deformers) if isinstance(source, Object))
    return any(link.owner in moved for link in closure(*sources))


def has_modifier(obj: Object, *kinds: str) -> bool:
    return any(modifier.type in kinds for modifier in obj.modifiers)


@contextmanager
def shown_as_rendered(objects: Sequence[Object]) -> Iterator[None]:
    """Set the viewport's switches and subdivisions as the render's, since a bake follows those."""
    with ExitStack() as stack:

        def switch(holder: object, name: str, value: int) -> None:
            if (old := getattr(holder, name)) != value:
                stack.callback(setattr, holder, name, old)
                setattr(holder, name, value)

        for collection in bpy.data.collections:
            if not collection.hide_render:
                switch(collection, "hide_viewport", False)
        for obj in objects:
            if obj.hide_render or not (obj.field or has_modifier(obj, *_PHYSICS)):
                continue
            animation = obj.animation_data
            for curve in (*played_curves(animation), *animation.drivers) if animation else ():
                if curve.data_path.endswith(_VIEWPORT_SWITCHES):
                    switch(curve, "mute", True)
            switch(obj, "hide_viewport", False)
            last = max((i for i, m in enumerate(obj.modifiers) if m.type in _PHYSICS), default=-1)
            for modifier in list(obj.modifiers)[: last + 1]:
                switch(modifier, "show_viewport", modifier.show_render)
                if isinstance(modifier, SubsurfModifier | MultiresModifier):
                    switch(modifier, "levels", modifier.render_levels)
        yield
