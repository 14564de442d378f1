"""A rigid-body world in a scratch scene, for the takes of a landing or the pieces of a burst.

Blender's engine has fixed tolerances, so the world is scaled to give the stage's hull a set length.
Bodies in different collision collections run at once without meeting.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Mesh, Object
from mathutils import Matrix

from ....core.collision.engine import Stage
from ....core.collision.hull import Hull
from ....core.maths.vectors import Array
from ...data.blender_types import not_none
from ..sampling import SCRATCH_NAME

COLLISION_COLLECTIONS = 20
# The engine's length of the hull. Only an overlap of more than 0.04 is undone without adding speed,
# so a smaller hull would gain energy at its contacts.
_SCALE = 64
_TO_ENGINE: Array = np.array([1, 1, 1, _SCALE])
_MARGIN = 1.2e-4  # in scene units; a body rests two of these above a surface
_STRONGEST_DECAY = 15.0  # a second; in single precision, any more damping is total


class ScratchWorld(ExitStack):
    """Poses are 3×4 matrices, with the translation from `origin` in sizes of the hull."""

    def __init__(self, stage: Stage, origin: Array, rate: int, slowness: int) -> None:
        """`rate` is in steps a second. The engine's own time passes `slowness` times as fast."""
        super().__init__()
        self._stage, self._origin, self._rate, self._slowness = stage, origin, rate, slowness
        self._size, self._frame = float(stage.hull.sizes[-1]), 0
        self._made: list[ID] = []
        self.callback(bpy.data.batch_remove, self._made)

    def build(self, hulls: Sequence[Hull], layers: Sequence[int]) -> None:
        """Add a held body for each hull, in the collision collection that goes with it."""
        stage = self._stage
        self._scene = scene = bpy.data.scenes.new(SCRATCH_NAME)
        self._collection = bpy.data.collections.new(SCRATCH_NAME)
        self._made += scene, self._collection
        scene.collection.children.link(self._collection)
        scene.render.fps, scene.render.fps_base = self._rate, self._slowness
        self.accelerate(stage.gravity)
        self._run(bpy.ops.rigidbody.world_add)
        # Deleted together with its bodies, the world would go through them once they are freed.
        self.callback(self._run, bpy.ops.rigidbody.world_remove)
        self._world = world = not_none(scene.rigidbody_world)
        world.collection, world.point_cache.frame_end = self._collection, 100_000
        world.use_split_impulse = True

        # The engine takes a hull's inertia from its box, so that must be a tight one.
        meshes = {
            key: self._mesh(hull.points @ hull.box_axes.T / self._size, has_faces=False)
            for key, hull in {id(hull): hull for hull in hulls}.items()
        }
        self._bodies = [self._object(meshes[id(hull)]) for hull in hulls]
        self._moving = [self._collider(c.triangles) for c in stage.colliders if c.motion]
        still = [c.triangles for c in stage.colliders if not c.motion and len(c.triangles)]
        fixed = [self._collider(np.concatenate(still), stage.region)] if still else []
        scene.frame_set(1)  # which gives each object its rigid body
        # Against its convex shapes, the engine drops the bounce of anything slow. The bounciness
        # and friction of two bodies are multiplied.
        for obj in *fixed, *self._moving:
            self._set_up(obj, "MESH", 1.0, 1.0, range(COLLISION_COLLECTIONS))
            not_none(obj.rigid_body).type = "PASSIVE"
            not_none(obj.rigid_body).kinematic = obj not in fixed
        for index, obj in enumerate(self._bodies):
            self._set_up(obj, "CONVEX_HULL", stage.bounciness, stage.friction, [layers[index]])
            self.hold(index, True)

    def _run(self, operator: Callable[[], object]) -> None:
        with bpy.context.temp_override(scene=self._scene, view_layer=self._scene.view_layers[0]):
            operator()

    def _set_up(
        self, obj: Object, shape: str, bounciness: float, friction: float, layers: Sequence[int]
    ) -> None:
        body: Any = obj.rigid_body
        body.collision_shape, body.mesh_source = shape, "BASE"
        body.collision_collections = [layer in layers for layer in range(COLLISION_COLLECTIONS)]
        body.restitution, body.friction = bounciness, friction
        body.linear_damping = body.angular_damping = 0.0
        body.use_margin, body.collision_margin = True, _SCALE * min(1e-3, _MARGIN / self._size)

    def _mesh(self, points: Array, has_faces: bool) -> Mesh:
        """Return a mesh of the points. With faces, each three points are a triangle."""
        self._made.append(mesh := bpy.data.meshes.new(SCRATCH_NAME))
        mesh.vertices.add(len(points))
        mesh.vertices.foreach_set("co", (points * _SCALE).astype(np.float32).ravel())
        if has_faces:
            corners = np.arange(len(points), dtype=np.int32)
            mesh.loops.add(len(points))
            mesh.polygons.add(len(points) // 3)
            mesh.loops.foreach_set("vertex_index", corners)
            mesh.polygons.foreach_set("loop_start", corners[::3].copy())
            mesh.update(calc_edges=True)
        return mesh

    def _object(self, mesh: Mesh) -> Object:
        self._made.append(obj := bpy.data.objects.new(SCRATCH_NAME, mesh))
        self._collection.objects.link(obj)
        return obj

    def _collider(self, triangles: Array, region: Array | None = None) -> Object:
        triangles = (triangles - self._origin) / self._size
        # In single precision, a small thing jitters on a vast triangle.
        if region is not None:
            limits = (region - self._origin) / self._size
            limits += np.array([[-1], [1]]) * np.ptp(limits, axis=0).max()
            is_vast = np.abs(triangles).max(axis=(1, 2)) > 3 * np.abs(limits).max()
            triangles = np.vstack([triangles[~is_vast], _clipped(triangles[is_vast], limits)])
        return self._object(self._mesh(triangles.reshape(-1, 3), has_faces=True))

    def hold(self, index: int, is_held: bool, layer: int | None = None) -> None:
        """Hold a body where it is placed, or let it go with its last step's velocity."""
        body: Any = self._bodies[index].rigid_body
        body.kinematic = is_held
        if layer is not None:
            body.collision_collections = [each == layer for each in range(COLLISION_COLLECTIONS)]

    def weigh(self, masses: Array) -> None:
        for obj, mass in zip(self._bodies, masses.tolist(), strict=True):
            not_none(obj.rigid_body).mass = mass

    def place(self, poses: Array, indices: Sequence[int]) -> None:
        _place([self._bodies[index] for index in indices], poses)

    def place_colliders(self, poses: Array) -> None:
        _place(self._moving, poses)

    def accelerate(self, acceleration: Array) -> None:
        self._scene.gravity = (_SCALE * acceleration / self._size / self._slowness**2).tolist()

    def set_substeps(self, count: int) -> None:
        if not count <= self._world.substeps_per_frame <= 1.3 * count:
            self._world.substeps_per_frame = round(1.1 * count)

    def set_spin_decay(self, index: int, per_second: float) -> None:
        body = not_none(self._bodies[index].rigid_body)
        decay = min(per_second / self._slowness, _STRONGEST_DECAY)
        # Each change costs as much as a step.
        if abs(math.log1p(-body.angular_damping) + decay) > 0.2 * decay:
            body.angular_damping = -math.expm1(-decay)

    def step(self) -> Array:
        """Go to the next frame, and return each body's pose."""
        self._frame += 1
        # Or the world reads an edited object before or after its evaluation, by chance.
        self._scene.view_layers[0].update()
        self._scene.frame_set(self._frame)
        graph = not_none(self._scene.view_layers[0].depsgraph)
        matrices = (obj.evaluated_get(graph).matrix_world for obj in self._bodies)
        return np.divide([[row[:] for row in matrix[:3]] for matrix in matrices], _TO_ENGINE)


def _place(objects: Sequence[Object], poses: Array) -> None:
    for obj, pose in zip(objects, (poses * _TO_ENGINE).tolist(), strict=True):
        obj.matrix_basis = Matrix([*pose, (0, 0, 0, 1)])


def _clipped(triangles: Array, limits: Array) -> Array:
    """Return the parts of the triangles that are inside a box."""
    shape = bmesh.new()
    try:
        for triangle in triangles.tolist():
            shape.faces.new(list(map(shape.verts.new, triangle)))
        for corner, sign in zip(limits.tolist(), (-1, 1), strict=True):
            for normal in (np.eye(3) * sign).tolist():
                parts: Any = [*shape.verts, *shape.edges, *shape.faces]
                bmesh.ops.bisect_plane(
                    shape, geom=parts, plane_co=corner, plane_no=normal, clear_outer=True
                )
        corners = [loop.vert.co[:] for loops in shape.calc_loop_triangles() for loop in loops]
        return np.reshape(corners, (-1, 3, 3))
    finally:
        shape.free()
