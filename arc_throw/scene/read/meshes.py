"""Blender's meshes as arrays, with the damaged ones refused by name."""

import zlib
from collections.abc import Hashable, Iterator, Sequence
from typing import cast

import numpy as np
from bpy.types import Depsgraph, DepsgraphObjectInstance, IntAttribute, Mesh, Object
from mathutils import Matrix

from ...core.maths.vectors import Array
from ...core.motion.shape import Part
from ..data.blender_types import mesh_of, not_none
from ..data.refusals import refusal

# Blender stores an infinite value as the greatest float, and squares above this overflow.
_LARGEST = 1e18
_MOST_BOUNDS = 100_000

_bounds: dict[Hashable, Array] = {}


def is_plain_mesh(obj: Object) -> bool:
    """Tell whether the object's mesh is just what Blender shows, with no evaluation."""
    if obj.type != "MESH" or obj.modifiers or obj.instance_type != "NONE":
        return False
    mesh = mesh_of(obj)
    is_deformed = mesh.shape_keys or obj.parent_type in ("ARMATURE", "LATTICE")
    return not (is_deformed or mesh.animation_data or mesh.is_editmode)


def mesh_instances(
    depsgraph: Depsgraph,
) -> Iterator[tuple[DepsgraphObjectInstance, Object, Object]]:
    """Yield each mesh instance, its evaluated object, and its instancer or else itself."""
    for instance in depsgraph.object_instances:
        obj = not_none(instance.object)
        # Curves and text come by again as instanced meshes.
        if obj.type == "MESH" and (instance.is_instance or instance.show_self):
            yield instance, obj, not_none(instance.parent) if instance.is_instance else obj


def as_array(matrix: Matrix) -> Array:
    # NumPy reads tuples four times as fast as a Matrix, and in double precision in any Blender.
    x, y, z, w = matrix[:]
    return np.array((*x[:], *y[:], *z[:], *w[:])).reshape(4, 4)


def check_matrix(matrix: Array, name: str) -> None:
    if not np.abs(matrix).max() < _LARGEST:
        raise refusal("nan_transform", name=name)


def read_mesh(mesh: Mesh, name: str) -> Part:
    """Return its vertices and triangles. `name` is that of the object, for a refusal."""
    coordinates = _coordinates(mesh)
    if not np.abs(coordinates).max(initial=0.0) < _LARGEST:
        raise refusal("nan_vertex", name=name)
    triangles = np.empty(len(mesh.loop_triangles) * 3, dtype=np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles)
    return Part(coordinates.reshape(-1, 3).astype(float), triangles.reshape(-1, 3).astype(np.intp))


def fingerprint(mesh: Mesh) -> Hashable:
    """Return what is equal for meshes with the same vertices and faces."""
    corners = np.empty(len(mesh.loops), dtype=np.int32)
    if len(corners):
        cast(IntAttribute, mesh.attributes[".corner_vert"]).data.foreach_get("value", corners)
    return zlib.crc32(_coordinates(mesh).data), zlib.crc32(corners.data), len(mesh.polygons)


def measure_bounds(meshes: Sequence[Mesh]) -> Array:
    """Return the least and greatest corner of each mesh's sound vertices. None may be empty."""
    blocks = list(map(_coordinates, meshes))
    starts = np.cumsum([0, *map(len, blocks[:-1])]) // 3
    columns = np.concatenate(blocks).reshape(-1, 3).T.copy()
    columns[np.abs(columns) >= _LARGEST] = np.nan
    corners = np.array([end.reduceat(columns, starts, axis=1) for end in (np.fmin, np.fmax)])
    return np.asarray(np.nan_to_num(corners.transpose(2, 0, 1)), dtype=float)


def evaluated_bounds(obj: Object) -> Array:
    """Return the bounds of an evaluated mesh object, measured again only when Blender's change.

    Blender's own will not do, as one vertex that is not a number can shrink them.
    """
    corners, mesh = obj.bound_box, mesh_of(obj)
    key = mesh.name, corners[0][:], corners[6][:]
    if key not in _bounds:
        if len(_bounds) >= _MOST_BOUNDS:
            drop_bounds()
        _bounds[key] = measure_bounds([mesh])[0]
    return _bounds[key]


def drop_bounds() -> None:
    _bounds.clear()


def _coordinates(mesh: Mesh) -> Array:
    values = np.empty(len(mesh.vertices) * 3, dtype=np.float32)
    # The attribute is one block of memory, and many times quicker to read than the vertices.
    if (positions := mesh.attributes.get("position")) and len(positions.data) * 3 == len(values):
        positions.data.foreach_get("vector", values)
    else:
        mesh.vertices.foreach_get("co", values)
    return values
