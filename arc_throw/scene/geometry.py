"""The evaluated meshes that make up a thrown object or bone."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..core.shape import Part
from .dependencies import HOLDING_CONSTRAINTS, live_constraints
from .sampling import Sampler
from .subjects import Subject


def read_parts(
    subject: Subject, scene: Any, frame: float, children: Sequence[Any] | None = None
) -> list[Part]:
    """Return the meshes on a frame, children and instances included, in the subject's space.

    A caller that knows the object's children saves a search for them.
    """
    owner = subject.owner
    riders = list(_riders(subject, owner.children if children is None else children))
    if riders == [owner] and not owner.modifiers and owner.instance_type == "NONE":
        if owner.type == "EMPTY":
            return []
        if owner.type == "MESH" and not owner.data.shape_keys:
            return [mesh_part(owner.data, np.eye(4))]

    family = _bone_family(subject)
    with Sampler(scene, may_step_scene=False) as sampler:
        track = sampler.track(subject)
        linked = [_link_visibly(sampler, rider) for rider in riders]
        to_local = np.linalg.inv(track(frame))
        parts = []
        for instance in sampler.evaluate(frame).object_instances if linked else ():
            obj = instance.object
            # Curves and text come by again as instanced meshes.
            if obj.type != "MESH" or not (instance.is_instance or instance.show_self):
                continue
            part = mesh_part(obj.data, to_local @ np.array(instance.matrix_world))
            parts.append(
                _skinned_to(part, obj, family) if _is_skin(obj.original, subject) else part
            )
    if subject.bone and not any(len(part.points) for part in parts):
        ends = np.array([[0.0, 0.0, 0.0], [0.0, subject.data.bone.length, 0.0]])
        return [Part(ends, np.empty((0, 3), dtype=np.intp))]
    return parts


def _link_visibly(sampler: Sampler, obj: Any) -> Any:
    if not obj.hide_viewport:
        return sampler.link(obj)
    twin = obj.copy()
    twin.hide_viewport = False
    return sampler.link(twin, temporary=True)


def _bone_family(subject: Subject) -> set[str]:
    if not subject.bone:
        return set()
    return {subject.bone, *(bone.name for bone in subject.data.bone.children_recursive)}


def _is_skin(obj: Any, subject: Subject) -> bool:
    rigs = (modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE")
    return bool(subject.bone) and obj.parent_type != "BONE" and subject.owner in rigs


def _riders(subject: Subject, children: Sequence[Any]) -> Iterator[Any]:
    """Yield the objects that fly along."""
    family = _bone_family(subject)
    if not subject.bone:
        yield subject.owner
    for child in children:
        on_bone = child.parent_type == "BONE" and child.parent_bone in family
        weighted = _is_skin(child, subject) and family & set(child.vertex_groups.keys())
        if subject.bone and not (on_bone or weighted):
            continue
        rider = Subject(child)
        if any(c.type in HOLDING_CONSTRAINTS and c.influence for c in live_constraints(rider)):
            continue
        # Boolean cutters and cages are children too, but no part of the thing.
        if child.hide_render or child.display_type in ("WIRE", "BOUNDS"):
            yield from list(_riders(rider, child.children))[1:]
        else:
            yield from _riders(rider, child.children)


def mesh_points(mesh: Any) -> Any:
    points = np.empty(len(mesh.vertices) * 3, dtype=np.float32)
    # The attribute is one block of memory, and many times quicker to read than the vertices.
    if (positions := mesh.attributes.get("position")) and len(positions.data) * 3 == len(points):
        positions.data.foreach_get("vector", points)
    else:
        mesh.vertices.foreach_get("co", points)
    return points


def mesh_part(mesh: Any, matrix: Any) -> Part:
    points = mesh_points(mesh)
    triangles = np.empty(len(mesh.loop_triangles) * 3, dtype=np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles)
    return Part(
        points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3],
        triangles.reshape(-1, 3).astype(np.intp),
    )


def _skinned_to(part: Part, obj: Any, bones: set[str]) -> Part:
    """Keep the vertices that mostly follow the bones."""
    groups = {group.index for group in obj.vertex_groups if group.name in bones}
    weights = [sum(g.weight for g in v.groups if g.group in groups) for v in obj.data.vertices]
    kept = np.array(weights) >= 0.5
    triangles = part.triangles[kept[part.triangles].all(axis=1)]
    return Part(part.points[kept], (np.cumsum(kept) - 1)[triangles])
