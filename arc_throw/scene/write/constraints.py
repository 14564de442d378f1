"""The constraints that a throw adds: making them, checking them and taking them away again."""

from collections.abc import Collection
from typing import Any, cast

from bpy.types import ChildOfConstraint, Constraint, CopyTransformsConstraint, FCurve, Object
from mathutils import Matrix

from ...core.maths.vectors import Array
from ..data.animation import drivers_on
from ..data.blender_types import not_none
from ..data.change import Change
from ..data.subjects import Subject
from ..store.additions import FOLLOWS


def space_parent(subject: Subject) -> Subject | None:
    """Return the parent that a constraint can cancel. A bone's cannot name its own armature."""
    parent = subject.parent
    return parent if parent and (parent.bone or not subject.bone) else None


def add_follow(
    change: Change, holder: Subject, name: str, followed: Subject, way: str
) -> Constraint:
    constraint = cast(
        CopyTransformsConstraint, _add_constraint(change, holder, FOLLOWS[way], name, followed)
    )
    if way == "ON_TOP" and (parent := space_parent(holder)):
        constraint.space_object, constraint.space_subtarget = parent.owner, parent.bone
        constraint.owner_space = constraint.target_space = "CUSTOM"
    if way == "ON_TOP":
        constraint.mix_mode = "BEFORE_FULL"
    return constraint


def add_layer(
    change: Change, holder: Subject, name: str, target: Object, mix: str, space: Object | None
) -> Constraint:
    constraint = _add_constraint(change, holder, "COPY_TRANSFORMS", name, Subject(target))
    constraint.mix_mode = mix
    if space:
        constraint.space_object = space
        constraint.owner_space = constraint.target_space = "CUSTOM"
    return cast(Constraint, constraint)


def add_catch(
    change: Change, holder: Subject, name: str, target: Subject, inverse: Array
) -> Constraint:
    constraint = cast(ChildOfConstraint, _add_constraint(change, holder, "CHILD_OF", name, target))
    # Blender's default for bones would count the armature's own transform wrongly.
    constraint.owner_space = "WORLD"
    constraint.inverse_matrix, constraint.set_inverse_pending = Matrix(inverse.tolist()), False
    return constraint


def _add_constraint(change: Change, holder: Subject, kind: str, name: str, target: Subject) -> Any:
    """Add a constraint that does nothing until its influence is keyed."""
    constraints: Any = holder.data.constraints
    active = constraints.active
    constraint = constraints.new(kind)
    if constraint.name != name:  # each renaming searches all animation in the file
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


def _remove_drivers(change: Change, owner: Object, prefix: str) -> None:
    def matching(obj: Object) -> list[FCurve]:
        return [driver for driver in drivers_on(obj) if driver.data_path.startswith(prefix)]

    if to_delete := matching(owner):
        spare, drivers = not_none(owner.copy()), not_none(owner.animation_data).drivers
        change.delete(spare)
        change.on_rollback(lambda: [drivers.from_existing(src_driver=d) for d in matching(spare)])
        for driver in to_delete:
            drivers.remove(driver)
