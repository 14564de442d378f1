"""The evaluated meshes that make up a thrown object or bone."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import ArmatureModifier, Object, Scene

from ...core.motion.shape import Part
from ..data.animation import is_animated
from ..data.blender_types import mesh_of, not_none
from ..data.dependencies import HOLDING_CONSTRAINTS, carried_bones
from ..data.subjects import Subject
from ..data.time_dependence import ShapeChanges
from ..data.world import key_scale
from .meshes import as_array, check_matrix, fingerprint, is_plain_mesh, mesh_instances, read_mesh
from .sampling import Sampler
from .visibility import read_on_frames

_STATE_PATHS = "hide_", "display_type", "constraints["


class _ChildState(NamedTuple):
    """What decides whether a child is a part of the thing."""

    is_shown: bool
    is_held: bool  # by something else, so that it stays behind


def read_parts(
    subject: Subject, scene: Scene, frame: float, descendants: Sequence[Object] | None = None
) -> list[Part]:
    """Return the meshes on a frame, children and instances included, in the subject's space.

    A caller that knows the object's descendants saves a search for them.
    """
    owner = subject.owner
    descendants = owner.children_recursive if descendants is None else descendants
    carried = list(carried_objects(subject, descendants, scene, frame))
    if carried == [owner]:
        if owner.type == "EMPTY" and owner.instance_type == "NONE":
            return []
        if is_plain_mesh(owner):
            return [read_mesh(mesh_of(owner), owner.name)]
    parts = _evaluated_parts(subject, carried, scene, frame) if carried else []
    if subject.bone and not any(len(part.vertices) for part in parts):
        ends = np.array([[0.0, 0.0, 0.0], [0.0, subject.rest_bone.length, 0.0]])
        return [Part(ends, np.empty((0, 3), dtype=np.intp))]
    return parts


def parts_vary(owner: Object, descendants: Sequence[Object], changes: ShapeChanges) -> bool:
    """Tell whether `read_parts` may give other parts on another frame."""
    return owner in changes or any(
        child.constraints or child.parent_bone or is_animated(child) or child in changes
        for child in descendants
    )


def _evaluated_parts(
    subject: Subject, carried: list[Object], scene: Scene, frame: float
) -> list[Part]:
    family, parts = _bone_family(subject, scene, frame), []
    meshes: dict[Hashable, Part] = {}
    with Sampler(scene, may_step_scene=False) as sampler:
        track = sampler.track(subject)
        originals = sampler.show(carried)
        check_matrix(track(frame), subject.name)
        # A scatter target may have a scale of 0.
        to_local = np.linalg.pinv(track(frame)[:3, :3]) @ np.c_[np.eye(3), -track(frame)[:3, 3]]
        for instance, obj, shown in mesh_instances(sampler.evaluate(frame)):
            name, matrix = originals[not_none(shown.original)].name, as_array(instance.matrix_world)
            check_matrix(matrix, name)
            if (key := fingerprint(mesh_of(obj))) not in meshes:
                meshes[key] = read_mesh(mesh_of(obj), name)
            mesh = meshes[key]
            if _is_skin(not_none(obj.original), subject):
                mesh = _skinned_to(mesh, obj, family)
            parts.append(Part(mesh.vertices, mesh.triangles, to_local @ matrix))
    return parts


def _bone_family(subject: Subject, scene: Scene, frame: float) -> set[str]:
    return carried_bones(subject, frame * key_scale(scene)) if subject.bone else set()


def _is_skin(obj: Object, subject: Subject) -> bool:
    rigs = (modifier.object for modifier in obj.modifiers if isinstance(modifier, ArmatureModifier))
    return bool(subject.bone) and obj.parent_type != "BONE" and subject.owner in rigs


def carried_objects(
    subject: Subject, descendants: Sequence[Object], scene: Scene, frame: float
) -> Iterator[Object]:
    """Yield the objects that fly along, parents first."""
    children = defaultdict(list)
    for obj in descendants:
        children[obj.parent].append(obj)
    waiting = children[subject.owner]
    if subject.bone:
        family = _bone_family(subject, scene, frame)
        waiting = [child for child in waiting if _follows_bones(child, subject, family)]
    else:
        yield subject.owner
    animated = [obj for obj in descendants if is_animated(obj, _STATE_PATHS)]
    # A prop that appears as it is thrown may be keyed on either of these frames.
    played = read_on_frames(scene, animated, [frame, frame + 1], _played_state)
    for child in waiting:
        states = played.get(child) or [_state(child)]
        if not states[0].is_held:
            waiting.extend(children[child])
            if any(state.is_shown for state in states):
                yield child


def _follows_bones(child: Object, subject: Subject, bones: set[str]) -> bool:
    if child.parent_type == "BONE":
        return child.parent_bone in bones
    return _is_skin(child, subject) and not bones.isdisjoint(child.vertex_groups.keys())


def _state(obj: Object) -> _ChildState:
    # Boolean cutters and cages are children too, but no part of the thing.
    is_shown = not obj.hide_render and obj.display_type not in ("WIRE", "BOUNDS")
    grips = (c for c in obj.constraints if c.type in HOLDING_CONSTRAINTS)
    return _ChildState(is_shown, any(grip.influence and not grip.mute for grip in grips))


def _played_state(obj: Object) -> _ChildState:
    state = _state(obj)
    return state._replace(is_shown=state.is_shown and not obj.hide_viewport)


def _skinned_to(mesh: Part, obj: Object, bones: set[str]) -> Part:
    """Return the part of the mesh whose vertices mostly follow the bones."""
    groups = {group.index for group in obj.vertex_groups if group.name in bones}
    weights = [sum(g.weight for g in v.groups if g.group in groups) for v in mesh_of(obj).vertices]
    kept = np.array(weights) >= 0.5
    triangles = mesh.triangles[kept[mesh.triangles].all(axis=1)]
    return Part(mesh.vertices[kept], (np.cumsum(kept) - 1)[triangles])
