"""The constraints that a throw adds: making them, checking them and taking them away again."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
from mathutils import Matrix

from ..core.vectors import Array
from .change import Change
from .subjects import Subject

# The ways to follow a helper, with each one's type of constraint.
FOLLOWS = {
    "ALL": "COPY_TRANSFORMS",  # in place of the subject's own transform
    "UNTIL_KEYS": "COPY_TRANSFORMS",  # the same, up to keys that were set after an earlier solve
    "ON_TOP": "COPY_TRANSFORMS",  # in place of its parent, so that its own keys still play
    "LOCATION": "COPY_LOCATION",  # its own rotation and scale play
}
_GIVEN_NAME = re.compile(r"((.* )?Flight|Catch) -?[\d.e+-]+|Child Of")
# What a catch and a Copy Location have until the user changes it.
_SWITCHES: dict[str, dict[str, Any]] = {
    "CHILD_OF": {
        f"use_{p}_{axis}": True for p in ("location", "rotation", "scale") for axis in "xyz"
    },
    "COPY_LOCATION": {"use_offset": False}
    | {f"{name}_{axis}": name == "use" for name in ("use", "invert") for axis in "xyz"},
}


def is_given_name(name: str) -> bool:
    """Tell the name that we gave a helper or a constraint from one that the user chose."""
    return bool(_GIVEN_NAME.fullmatch(name))


def space_parent(subject: Subject) -> Subject | None:
    """Return the parent that a constraint can cancel. A bone's cannot name its own armature."""
    parent = subject.parent
    return parent if parent and (parent.bone or not subject.bone) else None


def add_follow(change: Change, holder: Subject, name: str, followed: Subject, way: str) -> Any:
    constraint = _add_constraint(change, holder, FOLLOWS[way], name, followed)
    if way == "ON_TOP" and (parent := space_parent(holder)):
        constraint.space_object, constraint.space_subtarget = parent.owner, parent.bone
        constraint.owner_space = constraint.target_space = "CUSTOM"
    if way == "ON_TOP":
        constraint.mix_mode = "BEFORE_FULL"
    return constraint


def add_catch(change: Change, holder: Subject, name: str, target: Subject, inverse: Array) -> Any:
    constraint = _add_constraint(change, holder, "CHILD_OF", name, target)
    # Blender's default for bones would count the armature's own transform wrongly.
    constraint.owner_space = "WORLD"
    constraint.inverse_matrix, constraint.set_inverse_pending = Matrix(inverse.tolist()), False
    return constraint


def _add_constraint(change: Change, holder: Subject, kind: str, name: str, target: Subject) -> Any:
    """Add a constraint that does nothing until its influence is keyed."""
    constraints = holder.data.constraints
    active = constraints.active
    constraint = constraints.new(kind)
    constraint.name = name
    name = constraint.name
    change.on_rollback(lambda: holder.data.constraints.remove(holder.data.constraints[name]))
    constraint.target, constraint.subtarget = target.owner, target.bone
    constraint.influence, constraint.show_expanded = 0.0, False
    if active:
        constraints.active = active
    return constraint


def move_before(holder: Subject, name: str, others: Collection[str]) -> None:
    """Move a constraint up the stack, until none of the others comes before it."""
    stack = holder.data.constraints
    position = stack.find(name)
    first = min((place for other in others if (place := stack.find(other)) >= 0), default=position)
    if first < position:
        stack.move(position, first)


def is_follow_as_made(constraint: Any, way: str) -> bool:
    wanted = _SWITCHES.get(constraint.type, {"mix_mode": "REPLACE"}) | {"mute": False}
    if way == "ON_TOP":
        wanted["mix_mode"] = "BEFORE_FULL"
    spaces = ("WORLD", "CUSTOM") if way == "ON_TOP" else ("WORLD",)
    is_in_space = constraint.owner_space in spaces and constraint.target_space in spaces
    return constraint.type == FOLLOWS.get(way) and is_in_space and _has(constraint, wanted)


def is_catch_as_made(constraint: Any, target: Any, inverse: list[float] | None) -> bool:
    """`target` is None once it is gone, and older files have no `inverse`."""
    wanted: dict[str, Any] = _SWITCHES["CHILD_OF"] | {"mute": False}
    if isinstance(target, Subject):
        wanted |= {"target": target.owner, "subtarget": target.bone}
    if constraint.type != "CHILD_OF" or not _has(constraint, wanted):
        return False
    found = [value for row in constraint.inverse_matrix for value in row]
    return inverse is None or found == np.array(inverse, dtype=np.float32).tolist()


def _has(constraint: Any, settings: dict[str, Any]) -> bool:
    return all(getattr(constraint, name) == value for name, value in settings.items())


def remove_constraint(change: Change, holder: Subject, name: str) -> None:
    constraints = holder.data.constraints
    constraint, position = constraints[name], constraints.find(name)
    kind = constraint.type
    settings = {
        key: value.copy() if isinstance(value := getattr(constraint, key), Matrix) else value
        for key, about in constraint.bl_rna.properties.items()
        if not about.is_readonly and key != "active"
    }

    def restore() -> None:
        stack = holder.data.constraints
        again = stack.new(kind)
        # A bone's name can only be set once there is a target.
        for key in sorted(settings, key=lambda key: key.endswith("subtarget")):
            setattr(again, key, settings[key])
        if position != len(stack) - 1:
            stack.move(len(stack) - 1, position)

    _remove_drivers(change, holder.owner, f"{constraint.path_from_id()}.")
    change.on_rollback(restore)
    constraints.remove(constraint)


def _remove_drivers(change: Change, owner: Any, prefix: str) -> None:
    def drivers_on(obj: Any) -> list[Any]:
        drivers = obj.animation_data.drivers if obj.animation_data else ()
        return [driver for driver in drivers if driver.data_path.startswith(prefix)]

    if doomed := drivers_on(owner):
        spare, drivers = owner.copy(), owner.animation_data.drivers
        change.delete(spare)
        change.on_rollback(lambda: [drivers.from_existing(src_driver=d) for d in drivers_on(spare)])
        for driver in doomed:
            drivers.remove(driver)
