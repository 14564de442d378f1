"""The copies that a volley makes of an object: making them, knowing them and deleting them."""

import re
import zlib
from collections.abc import Iterable, Set
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ..data.blender_types import not_none
from ..data.change import Change
from ..data.refusals import refusal
from ..data.subjects import Subject
from ..data.time_dependence import is_animated
from ..read.many_objects import children_by_parent
from ..store import storage
from ..store.additions import is_given_name
from ..store.volley_member import Volley, originals

_TAG = "_arc_throw_copy"


def make_copies(
    change: Change, subject: Subject, count: int, scene: Scene, volley: Volley
) -> list[Subject]:
    """Return linked copies, children included, in a collection of their own."""
    if subject.bone:
        raise refusal("bone_copies", name=subject.name)
    collection = bpy.data.collections.new(f"{subject.name} Volley")
    made: list[Object] = []
    children = children_by_parent()
    change.on_rollback(lambda: change.delete(collection, *made))

    def copy(obj: Object) -> Object:
        twin = not_none(obj.copy())
        made.append(twin)
        for child in children.get(obj, ()):
            copy(child).parent = twin
        return twin

    copies = [Subject(copy(subject.owner)) for _ in range(count)]
    # In a loop of its own, which keeps Blender's notifiers together and a later clear quick.
    for obj in made:
        collection.objects.link(obj)
    # Only a pointer from outside tells a renamed copy from the user's duplicate of one.
    collection[_TAG] = {
        "source": subject.owner,
        "frame": volley.frame,
        "name": collection.name,
        "made": made,
    }
    collection[_TAG]["setups"] = " ".join(map(_setup_of, made[: len(made) // count]))
    # Linked last, as Blender goes through a scene's objects for each one that is added to it.
    scene.collection.children.link(collection)
    return copies


def _volley_collections() -> dict[Collection, Any]:
    """Return the collections that volleys made, with their tags, but no duplicates of them."""
    tags = {c: c[_TAG] for c in bpy.data.collections if hasattr(c.get(_TAG), "to_dict")}
    claims = {
        collection: (str(tag.get("name", "")), str(tag.get("source")), str(tag.get("frame")))
        for collection, tag in tags.items()
    }
    return {
        collection: tags[collection]
        for collection in originals(claims, lambda collection: str(collection.name))
    }


def _made_in(collection: Collection, tag: Any) -> list[Object]:
    if isinstance(made := tag.get("made"), list):
        return [obj for obj in made if isinstance(obj, bpy.types.Object)]
    # Older files have no list. There, a copy is known by the name that Blender gave it.
    source = tag.get("source")
    family = [source, *source.children_recursive] if isinstance(source, bpy.types.Object) else []
    stems = {_stem(obj.name) for obj in family} | {
        _stem(_stem(collection.name).removesuffix(" Volley"))
    }
    named = sorted(
        (obj for obj in collection.objects if _stem(obj.name) in stems),
        key=lambda obj: (len(obj.name), obj.name),
    )
    flying = [obj for obj in named if storage.members_on(Subject(obj))]
    members = storage.members_on(Subject(flying[0])) if flying else []
    surplus = set(flying[int(members[0].volley.options.get("copies", 0)) :] if members else ())
    return [obj for obj in named if obj not in surplus]


def _stem(name: str) -> str:
    return re.sub(r"\.\d+$", "", name)


def all_copies() -> set[Object]:
    """Return every object that a volley made."""
    return {
        obj
        for collection, tag in _volley_collections().items()
        for obj in _made_in(collection, tag)
    }


def copies_of(source: Subject, frame: float | None = None) -> list[Subject]:
    """Return the copies of an object that fly in its volleys, or in the one from a frame."""
    made = [
        obj
        for collection, tag in (_volley_collections().items() if not source.bone else ())
        if tag.get("source") == source.owner and frame in (None, tag.get("frame"))
        for obj in _made_in(collection, tag)
    ]
    # The list keeps a deleted copy in the file, in no scene.
    present = {obj for scene in bpy.data.scenes for obj in scene.objects} if made else set()
    return [Subject(obj) for obj in made if obj in present and storage.volleys_on(Subject(obj))]


def delete_copies(change: Change, cleared: Iterable[Object]) -> set[Object]:
    """Delete those of the objects that a volley made, but for any that the user has built on.

    Returns them. Their collection goes once it is empty.
    """
    roots, everything = set(cleared), set()
    for collection, tag in _volley_collections().items() if roots else ():
        made = set(_made_in(collection, tag))
        families: dict[Object, list[Object]] = {root: [] for root in roots & made}
        for obj in made:
            root = obj
            while root.parent in made and root not in families:
                root = root.parent
            if root in families:
                families[root].append(obj)
        to_delete = {
            obj
            for family in families.values()
            if not any(_is_built_on(change, obj, tag, made) for obj in family)
            for obj in family
        }
        everything |= to_delete
        change.on_commit(partial(_delete, change, collection, to_delete))
    return everything


def _delete(change: Change, collection: Collection, to_delete: Set[Object]) -> None:
    change.delete(*to_delete)
    if to_delete and not collection.children and all(map(change.is_deleted, collection.objects)):
        change.delete(collection)


def _is_built_on(change: Change, copy: Object, tag: Any, made: Set[Object]) -> bool:
    if not change.users_of(copy) <= made or (copy.data is not None and copy.data.users == 1):
        return True
    if setups := tag.get("setups"):
        return _setup_of(copy) not in str(setups)
    # Older files have no setups, and their source may have changed since.
    source = tag.get("source")
    is_root = copy.parent not in made and isinstance(source, Object)
    return is_root and len(copy.modifiers) > len(source.modifiers)


def _setup_of(obj: Object) -> str:
    """Return a checksum of what the user may add to a copy, and a throw leaves as it is."""
    animation = obj.animation_data
    setup: list[object] = [
        obj.parent is None,
        len(obj.modifiers),
        [c.type for c in obj.constraints if not is_given_name(c.name)],
        [slot.link for slot in obj.material_slots].count("OBJECT"),
        [key for key in obj.keys() if key[0] != "_" and not hasattr(obj, key)],  # noqa: SIM118
        len(animation.drivers) if animation else 0,
    ]
    # Animated values follow the playhead.
    setup += [getattr(obj, name)[:] for name in ("scale", "color") if not is_animated(obj, name)]
    return f"{zlib.crc32(repr(setup).encode()):08x}"
