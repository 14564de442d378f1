"""How colliders move on from the frame on which they were read."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from bpy.types import Object

from ...core.collision.bodies import Motion
from ...core.maths.vectors import Array, Numbers
from .meshes import check_matrix
from .poses import Poses


class ColliderMoves:
    """Whole frames are read for all objects at once, as Blender evaluates them all each time."""

    def __init__(self, poses: Poses, objects: Sequence[Object], frame: int) -> None:
        self._poses = poses
        self._rows = {obj: row for row, obj in enumerate(objects)}
        self._of_all = cache(partial(poses.matrices, objects))
        self._back = cache(lambda: np.linalg.pinv(np.nan_to_num(self._of_all((frame,))[:, 0])))

    def motion(self, obj: Object) -> Motion | None:
        return partial(self._since, obj) if obj in self._rows else None

    def _since(self, obj: Object, frames: Numbers) -> Array:
        row, listed = self._rows[obj], np.ravel(frames)
        if len(listed) > 1 and not (listed % 1).any():
            matrices = self._of_all(tuple(listed.tolist()))[row]
        else:
            matrices = self._poses.matrices([obj], listed.tolist())[0]
        check_matrix(matrices, obj.name)
        return np.asarray(matrices @ self._back()[row]).reshape(*np.shape(frames), 4, 4)
