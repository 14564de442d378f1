"""The copies that a volley makes of an object: making them, knowing them and deleting them."""

import re
from collections.abc import Iterable, Set
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ...core.errors import ThrowError
from ..data.blender_types import not_none
from ..data.change import Change
from ..data.subjects import Subject
from ..read.many_objects import children_by_parent
from ..store import storage
from ..store.volley_member import Volley, originals

_NOTE = "_arc_throw_copy"


def make_copies(
    change: Change, subject: Subject, count: int, scene: Scene, volley: Volley
) -> list[Subject]:
    """Return linked copies, children included, in a collection of their own."""
    if subject.bone:
        raise ThrowError(f'"{subject.name}" is a bone, which cannot be copied; give an object.')
    home = bpy.data.collections.new(f"{subject.name} Volley")
    made: list[Object] = []
    children = children_by_parent()
    change.on_rollback(lambda: change.delete(home, *made))

    def copy(obj: Object) -> Object:
        twin = not_none(obj.copy())
        made.append(twin)
        for child in children.get(obj, ()):
            copy(child).parent = twin
        return twin

    copies = [Subject(copy(subject.owner)) for _ in range(count)]
    # In a loop of its own, for the reason given in `BulkWriter.write`.
    for obj in made:
        home.objects.link(obj)
    # Only a pointer from outside tells a renamed copy from the user's duplicate of one.
    home[_NOTE] = {"source": subject.owner, "frame": volley.frame, "name": home.name, "made": made}
    # Linked last, as Blender goes through a scene's objects for each one that is added to it.
    scene.collection.children.link(home)
    return copies


def _homes() -> dict[Collection, Any]:
    """Return the collections that volleys made, with their notes, but no duplicates of them."""
    notes = {c: c[_NOTE] for c in bpy.data.collections if hasattr(c.get(_NOTE), "to_dict")}
    claims = {
        home: (str(note.get("name", "")), str(note.get("source")), str(note.get("frame")))
        for home, note in notes.items()
    }
    return {home: notes[home] for home in originals(claims, lambda home: str(home.name))}


def _made_in(home: Collection, note: Any) -> list[Object]:
    if isinstance(made := note.get("made"), list):
        return [obj for obj in made if isinstance(obj, bpy.types.Object)]
    # Older files have no list. There, a copy is known by the name that Blender gave it.
    source = note.get("source")
    family = [source, *source.children_recursive] if isinstance(source, bpy.types.Object) else []
    stems = {_stem(obj.name) for obj in family} | {_stem(_stem(home.name).removesuffix(" Volley"))}
    named = sorted(
        (obj for obj in home.objects if _stem(obj.name) in stems),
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
    return {obj for home, note in _homes().items() for obj in _made_in(home, note)}


def copies_of(source: Subject, frame: float | None = None) -> list[Subject]:
    """Return the copies of an object that fly in its volleys, or in the one from a frame."""
    made = [
        obj
        for home, note in (_homes().items() if not source.bone else ())
        if note.get("source") == source.owner and frame in (None, note.get("frame"))
        for obj in _made_in(home, note)
    ]
    # The list keeps a deleted copy in the file, in no scene.
    present = {obj for scene in bpy.data.scenes for obj in scene.objects} if made else set()
    return [Subject(obj) for obj in made if obj in present and storage.volleys_on(Subject(obj))]


def delete_copies(change: Change, cleared: Iterable[Object]) -> set[Object]:
    """Delete those of the objects that a volley made, but for any that the user has built on.

    Returns them. Their collection goes once it is empty.
    """
    roots, everything = set(cleared), set()
    for home, note in _homes().items() if roots else ():
        made = set(_made_in(home, note))
        families: dict[Object, list[Object]] = {root: [] for root in roots & made}
        for obj in made:
            root = obj
            while root.parent in made and root not in families:
                root = root.parent
            if root in families:
                families[root].append(obj)
        source = note.get("source")
        doomed = {
            obj
            for root, family in families.items()
            if not _is_built_on(change, root, family, source, made)
            for obj in family
        }
        everything |= doomed
        change.on_commit(partial(_delete, change, home, doomed))
    return everything


def _delete(change: Change, home: Collection, doomed: Set[Object]) -> None:
    change.delete(*doomed)
    if doomed and not home.children and all(map(change.is_deleted, home.objects)):
        change.delete(home)


def _is_built_on(
    change: Change, root: Object, family: list[Object], source: Any, made: Set[Object]
) -> bool:
    if isinstance(source, bpy.types.Object) and len(root.modifiers) > len(source.modifiers):
        return True
    return any(
        not change.users_of(obj) <= made or (obj.data is not None and obj.data.users == 1)
        for obj in family
    )
