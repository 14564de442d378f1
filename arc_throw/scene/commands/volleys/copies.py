"""The copies that a volley makes of an object: making them, knowing them and deleting them."""

import re
import zlib
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence, Set
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene
from mathutils import Matrix, Vector

from ....core.maths.vectors import Array
from ...data import versions
from ...data.blender_types import has_property, not_none
from ...data.change import Change
from ...data.channels import read_points
from ...data.subjects import Subject
from ...read.many_objects import children_by_parent
from ...read.sampling import bare_matrix
from ...store import storage
from ...store.format import PROPERTY
from ...store.volley_member import originals
from ...store.volley_tags import COPY_TAG, is_instancer, tag_of
from ...write import hiding
from .casting import Casting, shown_parts


def make_copies(change: Change, cast: Casting, rows: Sequence[int], scene: Scene) -> list[Subject]:
    """Return linked copies for some members, children included, in a collection of their own."""
    collection = bpy.data.collections.new(name := f"{cast.origin.name} Volley")
    made: list[Object] = []
    children = children_by_parent()
    put_away = (m.owner for m in cast.models if m.owner.hide_render or m.owner.hide_viewport)
    to_show = {part for model in put_away for part in shown_parts(model)}
    change.on_rollback(lambda: change.delete(collection, *made))

    def copy(obj: Object) -> Object:
        twin = not_none(obj.copy())
        made.append(twin)
        if obj in to_show:
            twin.hide_render = twin.hide_viewport = False
        for child in children.get(obj, ()):
            copy(child).parent = twin
        return twin

    copies: list[Subject] = []
    families: dict[int, list[Object]] = {}
    for model in cast.model_of[list(rows)].tolist():
        first = len(made)
        copies.append(Subject(copy(cast.models[model].owner)))
        families[model] = families.get(model) or made[first:]
    hiding.reveal(change, (each.owner for each in copies))  # if the model is a hidden member
    if cast.starts is not None:
        _place(copies, cast.starts[list(rows)] - cast.stacked.origin[cast.model_of[list(rows)]])
    # In a loop of its own, which keeps Blender's notifiers together and a later clear quick.
    for obj in made:
        collection.objects.link(obj)
    # Only a pointer from outside tells a renamed copy from the user's duplicate of one.
    collection[COPY_TAG] = cast.tag() | {"frame": cast.frame, "name": collection.name, "made": made}
    # Clearing a model's own throw would take keys that the copies were made with.
    if not any(map(storage.has_records, cast.models)):
        setups = (_setup_of(obj, family) for family in families.values() for obj in family)
        collection[COPY_TAG]["setups"] = " ".join(setups)
    change.name_when_free(collection, name)
    change.at_last(lambda: collection[COPY_TAG].update({"name": collection.name}))
    # Linked last, as Blender goes through a scene's objects for each one that is added to it.
    scene.collection.children.link(collection)
    return copies


def _place(copies: Sequence[Subject], moves: Array) -> None:
    for copy, move in zip(copies, map(Vector, moves.tolist()), strict=True):
        if (obj := copy.owner).parent:
            space = Matrix(bare_matrix(Subject(obj.parent)).tolist()) @ obj.matrix_parent_inverse
            move = space.to_3x3().inverted_safe() @ move
        obj.location += move


def _volley_collections() -> dict[Collection, Any]:
    """Return the collections that volleys made, with their tags, but no duplicates of them."""
    tags = {c: c[COPY_TAG] for c in bpy.data.collections if hasattr(c.get(COPY_TAG), "to_dict")}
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
    # Older files have no list. There, Blender's own names tell the copies from their duplicates.
    family = _source_family(tag)
    stems = {_stem(obj.name) for obj in family}
    members = {obj: storage.members_on(Subject(obj)) for obj in collection.objects}
    flying = [obj for obj in members if any(m.volley.made_copies for m in members[obj])]
    flying.sort(key=lambda obj: (_stem(obj.name) not in stems, len(obj.name), obj.name))
    count = members[flying[0]][-1].volley.options.get("copies") if flying else 0
    shared = {obj.data for obj in family} - {None}
    parts = (obj for obj in members if not members[obj] and obj.parent in members)
    return [*flying[:count], *(o for o in parts if o.data in shared or _stem(o.name) in stems)]


def _source_family(tag: Any) -> list[Object]:
    if isinstance(source := tag.get("source"), Collection):
        return list(source.all_objects)
    return [source, *source.children_recursive] if isinstance(source, Object) else []


def _stem(name: str) -> str:
    return re.sub(r"\.\d+$", "", name)


def all_copies() -> set[Object]:
    """Return every object that a volley made."""
    return {
        obj
        for collection, tag in _volley_collections().items()
        for obj in _made_in(collection, tag)
    }


def copies_of(source: Object | Collection, frame: float | None = None) -> list[Subject]:
    """Return the copies and instancers of all its volleys, or of the one from a frame."""
    made = [
        obj
        for collection, tag in _volley_collections().items()
        if tag.get("source") == source and frame in (None, tag.get("frame"))
        for obj in _made_in(collection, tag)
    ]
    made += [
        obj
        for obj in filter(is_instancer, bpy.data.objects)
        for member in storage.members_on(Subject(obj))
        if tag_of(obj).get("source") == source and frame in (None, member.volley.frame)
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
        setups = {obj: _setup_of(obj, made) for obj in made} if families else {}
        as_made = _setups_as_made(tag, setups, len(families))
        to_delete = {
            obj
            for family in families.values()
            if all(setups[obj] in as_made and not _is_in_use(change, obj, made) for obj in family)
            for obj in family
        }
        everything |= to_delete
        change.on_commit(partial(_delete, change, collection, to_delete))
    return everything


def _delete(change: Change, collection: Collection, to_delete: Set[Object]) -> None:
    change.delete(*to_delete)
    if to_delete and not collection.children and all(map(change.is_deleted, collection.objects)):
        change.delete(collection)


def _is_in_use(change: Change, copy: Object, made: Set[Object]) -> bool:
    return not change.users_of(copy) <= made or (copy.data is not None and copy.data.users == 1)


def _setups_as_made(tag: Any, setups: Mapping[Object, str], count: int) -> set[str]:
    """Return the setups with no work of the user's. Older files go by what most copies have."""
    family, counts = _source_family(tag), Counter(setups.values())
    usual = [setup for setup in counts if counts[setup] > max(count / 2, 1)]
    return {*(str(tag.get("setups", "")).split() or usual), *(_setup_of(o, family) for o in family)}


def _setup_of(obj: Object, family: Container[Object]) -> str:
    """Return a checksum of what the user may change on a copy, once its throw is off."""
    # A packed throw is still on, but was checked to be all of its animation and constraints.
    animation, constraints = (
        (None, ()) if has_property(obj, PROPERTY) else (obj.animation_data, obj.constraints)
    )
    curves = [curve for curve in versions.played_curves(animation) if not curve.is_empty]
    setup: list[object] = [
        None if obj.parent in family else obj.parent,
        len(obj.modifiers),
        [constraint.type for constraint in constraints],
        [slot.material for slot in obj.material_slots if slot.link == "OBJECT"],
        [key for key in obj.keys() if key[0] != "_" and not hasattr(obj, key)],  # noqa: SIM118
        [(curve.data_path, read_points(curve, "co").round(3).tolist()) for curve in curves],
        (len(animation.drivers), len(animation.nla_tracks)) if animation else (0, 0),
    ]
    if not curves and setup[-1] == (0, 0):  # animated values follow the playhead
        setup += [getattr(obj, name)[:] for name in ("scale", "color")]
    return f"{zlib.crc32(repr(setup).encode()):08x}"
