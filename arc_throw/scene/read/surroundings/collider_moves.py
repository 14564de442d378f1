"""How colliders move on from the frame on which they were read."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from bpy.types import Object

from ....core.collision.bodies import Motion
from ....core.maths.vectors import Array, Numbers
from ..meshes import check_matrix
from .poses import Poses


class ColliderMoves:
    """Whole frames are read for all objects at once, as Blender evaluates them all each time."""

    def __init__(self, poses: Poses, objects: Sequence[Object], frame: int) -> None:
        self._poses = poses
        self._rows = {obj: row for row, obj in enumerate(objects)}
        self._back = cache(
            lambda some: np.linalg.pinv(np.nan_to_num(poses.matrices(some, [frame])))
        )
        self._of_all = cache(partial(self._moves, tuple(objects)))

    def motion(self, obj: Object) -> Motion | None:
        return partial(self._since, obj) if obj in self._rows else None

    def _since(self, obj: Object, frames: Numbers) -> Array:
        row, listed = self._rows[obj], tuple(np.ravel(frames).tolist())
        if len(listed) > 1 and all(map(float.is_integer, map(float, listed))):
            moves = self._of_all(listed)[row]
        else:
            moves = self._moves((obj,), listed)[0]
        check_matrix(moves, obj.name)
        return np.asarray(moves).reshape(*np.shape(frames), 4, 4)

    def _moves(self, objects: tuple[Object, ...], frames: Sequence[float]) -> Array:
        return np.asarray(self._poses.matrices(objects, frames) @ self._back(objects))
