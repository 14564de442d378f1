"""A character as masses on its bones, and the poses of those bones on any frame."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import ArmatureModifier, Mesh, Object, Scene

from ....core.maths.vectors import Array, Indices
from ....core.motion.characters.masses import Masses, Skin
from ....core.motion.shape import Part
from ...data.blender_types import armature_of, mesh_of, not_none
from ...data.dependencies import ancestors
from ...data.subjects import Subject
from ...data.world import key_scale
from ..hands import holder_of
from ..meshes import as_array, check_matrix, read_mesh
from ..parts import carried_objects, read_parts
from ..sampling import Sampler
from ..visibility import rendered_on

# These add to a skin. Others only smooth or pose it, and are left out of its weight.
_BUILDING_MODIFIERS = {"ARRAY", "MIRROR", "NODES", "SCREW", "SKIN", "SOLIDIFY"}


class Figure(NamedTuple):
    """The links are the rigs' bones in order, and then the loose objects."""

    subject: Subject
    rigs: Sequence[Object]
    loose: Sequence[Object]
    masses: Masses
    to_links: Array  # for each link with mass, from the rest pose of the masses to its own space

    @property
    def names(self) -> list[str]:
        """Those of the links that have mass."""
        names = [link.short_name for link in _links(self.rigs, self.loose)]
        return [names[index] for index in self.masses.links]

    @property
    def follows_by_parenting(self) -> bool:
        """Whether parenting alone takes all of its mass along with the subject."""
        links = list(_links(self.rigs, self.loose))
        if any(link.bone and link != self.subject and link.data.constraints for link in links):
            return False
        return all(self.subject in (links[i], *ancestors(links[i])) for i in self.masses.links)

    def poses(self, sampler: Sampler, frames: Sequence[float]) -> tuple[Array, Array]:
        """Return, for each frame, the subject's world matrix and those that pose the masses."""
        owner, bone = self.subject.owner, self.subject.bone
        matrices = _world_matrices(sampler, self.rigs, [*self.loose, owner], frames)
        own = matrices[:, not_none(owner.pose).bones.find(bone) if bone else -1]
        return own, matrices[:, self.masses.links] @ self.to_links


def centre_of_mass(subject: Subject, scene: Scene, frame: float) -> Array:
    with Sampler(scene, may_step_scene=False) as sampler:
        figure = read_figure(subject, sampler, frame)
        return figure.masses.centre(figure.poses(sampler, [frame])[1][0])


def read_figure(subject: Subject, sampler: Sampler, frame: float, bare: bool = False) -> Figure:
    """Return it weighed by its meshes on a frame or, with none or if `bare`, by its bones."""
    owner, scene = subject.owner, sampler.scene
    below = owner.children_recursive
    rigs = [obj for obj in (owner, *below) if obj.pose]
    skinned, anchors = ({}, {}) if bare else _weighed_meshes(subject, rigs, below, scene, frame)
    loose = [obj for obj, anchor in anchors.items() if not anchor.bone] or [owner]
    links = {link: index for index, link in enumerate(_links(rigs, loose))}
    rest_meshes = {obj: _unposed_copy(obj, sampler) for obj in skinned}
    objects = list(dict.fromkeys([owner, *rigs, *anchors, *loose]))
    now = _world_matrices(sampler, rigs, objects, [frame])[0]
    check_matrix(now, subject.name)
    # The masses are laid out in the owner's own space, whichever way that is turned.
    now = np.linalg.pinv(now[-len(objects)]) @ now
    placed = dict(zip(objects, now[-len(objects) :], strict=True))
    rests = [placed[rig] @ _rest_matrices(rig) for rig in rigs]
    rest = np.concatenate([*rests, [placed[obj] for obj in loose]])
    skins = []
    for obj, rig in skinned.items():
        copy = rest_meshes[obj]
        mesh = mesh_of(copy.evaluated_get(sampler.evaluate(frame)) if copy else obj)
        within = _matrix_in(rig, obj, sampler, frame)
        skins.append(_skin(obj, mesh, placed[rig] @ within, rig, links))
    for obj, anchor in anchors.items():
        link = links[anchor]
        matrix = (
            rest[link] @ np.linalg.pinv(now[link]) @ placed[obj] if anchor.bone else placed[obj]
        )
        for part in read_parts(Subject(obj), scene, frame, ()):
            skins.append(Skin.rigid(Part(part.points, part.triangles, matrix[:3]), link))
    masses = Masses.of_skins(skins, len(links)) or _bone_masses(list(links), rest)
    return Figure(subject, rigs, loose, masses, np.linalg.pinv(rest[masses.links]))


def _weighed_meshes(
    subject: Subject, rigs: list[Object], below: Sequence[Object], scene: Scene, frame: float
) -> tuple[dict[Object, Object], dict[Object, Subject]]:
    """Return its skinned meshes with their rigs, and its rigid ones with the links they move as."""
    start, skinned, anchors = frame * key_scale(scene), {}, {}
    carried = set(carried_objects(Subject(subject.owner), below, scene, frame))
    family = {subject.owner, *below}
    candidates = [
        o for o in scene.objects if not o.pose and (o in carried or o.constraints or o.modifiers)
    ]
    rendered = rendered_on(scene, candidates, frame)
    for obj in filter(rendered.__contains__, candidates):
        if rig := _rig_of(obj, rigs):
            if obj in carried or obj not in family:
                skinned[obj] = rig
        elif obj.data or obj.instance_type != "NONE":
            holder = holder_of(Subject(obj), start) if obj in carried or obj.constraints else None
            if holder and holder.bone and holder.owner in rigs:
                anchors[obj] = holder
            elif obj in carried and (not subject.bone or _is_on_a_bone(obj)):
                anchors[obj] = Subject(obj)
    return skinned, anchors


def _is_on_a_bone(obj: Object) -> bool:
    return any(link.bone for link in ancestors(Subject(obj)))


def _rig_of(obj: Object, rigs: list[Object]) -> Object | None:
    """Return the one of the rigs that deforms a mesh by its vertex groups."""
    found = [m.object for m in obj.modifiers if isinstance(m, ArmatureModifier) and m.show_render]
    found += [obj.parent] * (obj.parent_type == "ARMATURE")
    return next((rig for rig in found if rig in rigs), None) if obj.type == "MESH" else None


def _links(rigs: Sequence[Object], loose: Sequence[Object]) -> Iterator[Subject]:
    for rig in rigs:
        yield from (Subject(rig, name) for name in not_none(rig.pose).bones.keys())  # noqa: SIM118
    yield from map(Subject, loose)


def _world_matrices(
    sampler: Sampler, rigs: Sequence[Object], objects: Sequence[Object], frames: Sequence[float]
) -> Array:
    """Return, for each frame, the matrices of the rigs' bones and then of the objects."""
    shown = {
        obj: stand_in for stand_in, obj in sampler.show(dict.fromkeys([*rigs, *objects])).items()
    }
    buffers = [np.empty((len(frames), len(not_none(r.pose).bones), 4, 4), np.float32) for r in rigs]
    placed = np.empty((len(frames), len(shown), 4, 4))
    for row, frame in enumerate(frames):
        depsgraph = sampler.evaluate(frame)
        played = [stand_in.evaluated_get(depsgraph) for stand_in in shown.values()]
        placed[row] = [as_array(obj.matrix_world) for obj in played]
        for rig, buffer in zip(played, buffers, strict=False):
            not_none(rig.pose).bones.foreach_get("matrix", buffer[row].ravel())
    bones = [placed[:, i, None] @ buffer.swapaxes(2, 3) for i, buffer in enumerate(buffers)]
    return np.hstack([*bones, placed[:, [list(shown).index(obj) for obj in objects]]])


def _rest_matrices(rig: Object) -> Array:
    bones = (bone.bone for bone in not_none(rig.pose).bones)
    return np.array([as_array(bone.matrix_local) for bone in bones]).reshape(-1, 4, 4)


def _matrix_in(rig: Object, obj: Object, sampler: Sampler, frame: float) -> Array:
    """Return a mesh's matrix in its rig's space, if possible without having Blender pose it."""
    if obj.parent == rig and not (obj.parent_bone or obj.constraints):
        return as_array(obj.matrix_parent_inverse @ obj.matrix_basis)
    rig_matrix, own = (sampler.track(Subject(each))(frame) for each in (rig, obj))
    return np.asarray(np.linalg.pinv(rig_matrix) @ own)


def _unposed_copy(obj: Object, sampler: Sampler) -> Object | None:
    """Return a copy that shows the whole skin in the rest pose, unless its own mesh is that."""
    if not any(m.show_render and m.type in _BUILDING_MODIFIERS for m in obj.modifiers):
        return None
    copy = sampler.link_copy(obj)
    for modifier in copy.modifiers:
        modifier.show_viewport = modifier.show_render and modifier.type in _BUILDING_MODIFIERS
    return copy


def _skin(obj: Object, mesh: Mesh, matrix: Array, rig: Object, links: dict[Subject, int]) -> Skin:
    bones = armature_of(rig).bones
    link_of: Indices = np.array(
        [
            links[Subject(rig, name)] if name in bones and bones[name].use_deform else -1
            for name in (*obj.vertex_groups.keys(), "")
        ]
    )
    entries = [(i, g.group, g.weight) for i, v in enumerate(mesh.vertices) for g in v.groups]
    vertices, groups, weights = np.array(entries).reshape(-1, 3).T
    used = link_of[np.minimum(groups.astype(np.intp), len(link_of) - 1)]
    kept = (used >= 0) & (weights > 0)
    indices, weights = vertices[kept].astype(np.intp), weights[kept]
    part = read_mesh(mesh, obj.name)
    part = Part(Part(part.vertices, part.triangles, matrix[:3]).points, part.triangles)
    return Skin(part, indices, used[kept], weights / np.bincount(indices, weights)[indices])


def _bone_masses(links: list[Subject], rest: Array) -> Masses:
    """Return masses along the deforming bones, or else all bones, or else at the origin."""
    bones = {index: link.rest_bone for index, link in enumerate(links) if link.bone}
    sizes = {index: bone.length for index, bone in bones.items() if bone.use_deform}
    sizes = sizes or {index: bone.length for index, bone in bones.items()} or {0: 0.0}
    chosen = np.array(list(sizes))
    heads, along = rest[chosen, :3, 3], rest[chosen, :3, 1] * np.array([*sizes.values()])[:, None]
    return Masses.of_bones(chosen, np.stack([heads, heads + along], axis=1), len(links))
