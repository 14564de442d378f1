"""A change to Blender's data that either happens whole or not at all."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property, partial
from typing import Any

import bpy
from bpy.types import ID, Action, Constraint, FCurve, Object
from mathutils import Matrix

from ...core.curves.key_lists import KeyList
from . import actions, versions
from .blender_types import not_none
from .channels import Channel, read_keys, write_keys

# Removing an action takes time in proportion to the file. Blender does not save unused ones.
_MOST_REMOVED = 2000
_CONTAINERS = ("COLLECTION", "SCENE", "SCREEN", "WINDOWMANAGER", "WORKSPACE")


class Change(AbstractContextManager["Change"]):
    """Every write goes through here. An exception that leaves the block rolls them all back."""

    def __init__(self) -> None:
        self._rollback: list[Callable[[], object]] = []
        self._commit: list[Callable[[], object]] = []
        self._paths: dict[Object, set[tuple[str, int]]] = {}  # the curves written, by object
        self._last: list[Callable[[], object]] = []
        self._to_delete: set[ID] = set()
        self._unneeded: set[Action | None] = set()
        self.taken_out: dict[Object, Any] = {}  # by object, the volley actions that were taken off
        # The helpers of the throws that were taken out, and whether a new throw uses each again.
        self.retired: dict[Object, bool] = {}

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error:
            for step in reversed(self._rollback):
                step()
        for owner, paths in self._paths.items():
            self.discard(actions.active_action(owner))
            _remove_empty_curves(owner, paths)
            actions.tidy(owner)
            # Tagging the action alone leaves a new slot silent.
            owner.update_tag(refresh={"OBJECT", "TIME"})
        if not error:
            for step in self._commit:
                step()
        # Blender searches the whole file at each removal, so they are made together.
        if self._to_delete:
            self._unneeded.update(
                actions.active_action(b) for b in self._to_delete if isinstance(b, Object)
            )
            bpy.data.batch_remove(self._to_delete)
        orphans = [action for action in self._unneeded if action and not action.users]
        if 0 < len(orphans) <= _MOST_REMOVED:
            bpy.data.batch_remove(orphans)
        for step in () if error else self._last:
            step()

    def name_when_free(self, block: ID, name: str) -> None:
        """Give a new data-block a name that one which is to be deleted may still have."""
        self.at_last(partial(setattr, block, "name", name))

    def at_last(self, step: Callable[[], object]) -> None:
        """Do something once the change has succeeded, and all its deletions are done."""
        self._last.append(step)

    def delete(self, *blocks: ID) -> None:
        """Delete data-blocks at the very end, whatever the outcome."""
        self._to_delete.update(blocks)

    def is_deleted(self, block: ID) -> bool:
        return block in self._to_delete

    def discard(self, action: Action | None) -> None:
        """Delete an action at the very end, if nothing uses it by then."""
        self._unneeded.add(action)

    def on_rollback(self, step: Callable[[], object]) -> None:
        self._rollback.append(step)

    def on_commit(self, step: Callable[[], object]) -> None:
        self._commit.append(step)

    def touch(self, owner: Object) -> None:
        """Prepare the object's action for writing."""
        if owner not in self._paths:
            self._paths[owner] = set()
            actions.own_action(owner)

    def set_value(self, channel: Channel, value: float) -> None:
        old = channel.value()
        self.on_rollback(lambda: channel.set_value(old))
        channel.set_value(value)

    def set_attribute(self, holder: ID | Constraint, name: str, value: object) -> None:
        old = getattr(holder, name)
        old = old.copy() if isinstance(old, Matrix) else old
        self.on_rollback(lambda: setattr(holder, name, old))
        setattr(holder, name, value)

    def set_property(self, holder: Any, name: str, value: object) -> None:
        """Set a custom property, or delete it if the value is None."""

        def put(content: object) -> None:
            if name in holder:
                del holder[name]
            if content is not None:
                holder[name] = content

        old = holder.get(name)
        old = old.to_dict() if hasattr(old, "to_dict") else old
        old = old.to_list() if hasattr(old, "to_list") else old
        self.on_rollback(lambda: put(old))
        put(value)

    def users_of(self, obj: Object) -> set[ID]:
        """Return what pointed to an object when this was first asked, but for mere containers."""
        users = self._users.get(obj, ())
        return {user for user in users if user.id_type not in _CONTAINERS and user.users}

    @cached_property
    def _users(self) -> dict[ID, set[ID]]:
        return dict(bpy.data.user_map(key_types={"OBJECT"}))

    def set_throws(self, owner: Object, tokens: list[str]) -> None:
        self.touch(owner)
        action = not_none(actions.active_action(owner))
        old = actions.throws_in(action)
        self.on_rollback(lambda: actions.set_throws(action, old))
        actions.set_throws(action, tokens)

    def set_keys(self, channel: Channel, keys: KeyList, old: KeyList | None = None) -> FCurve:
        """Write a curve and return it; if empty, it is removed later. `old` saves reading it."""
        subject, path = channel.subject, channel.path()
        self.touch(subject.owner)
        self._paths[subject.owner].add((path, channel.index))
        group = subject.bone or "Object Transforms"
        fcurve = channel.fcurve() or actions.new_curve(subject.owner, path, channel.index, group)
        before = read_keys(fcurve) if old is None else old
        self.on_rollback(lambda: write_keys(fcurve, before))
        write_keys(fcurve, keys)
        return fcurve


def _remove_empty_curves(owner: Object, paths: set[tuple[str, int]]) -> None:
    container = versions.curve_container(owner.animation_data)
    for path, index in paths if container else ():
        fcurve = container.fcurves.find(path, index=index)
        if fcurve and not fcurve.keyframe_points:
            group = fcurve.group.name if fcurve.group else ""
            container.fcurves.remove(fcurve)
            if (left := container.groups.get(group)) and not left.channels:
                container.groups.remove(left)
