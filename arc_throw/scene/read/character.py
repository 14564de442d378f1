"""Read a character's poses for the solver, as far as it asks for them."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np
from bpy.types import Scene

from ...core.maths.vectors import Array
from ...core.motion.characters.character import Character
from ..data.dependencies import moves
from ..data.subjects import Subject
from .figure import read_figure
from .meshes import check_matrix
from .sampling import Sampler
from .unsquashed import unsquashed

# Gives what moves as the subject would without the throw: itself, or a stand-in.
Unthrown = Callable[[], AbstractContextManager[Subject]]


def as_it_is(mover: Subject) -> Unthrown:
    return lambda: nullcontext(mover)


def read_character(
    subject: Subject, unthrown: Unthrown, scene: Scene, frame: float, matrix: Array
) -> Character:
    """`matrix` is the subject's on the frame of release."""
    figure = read_figure(subject, scene, frame)

    def read(frames: Array) -> tuple[Array, Array]:
        # A throw moves all of it together, so the pose is the same with the throw in place.
        played, links = figure.poses(scene, frames.tolist())
        check_matrix(links, subject.name)
        own = played
        with unthrown() as mover:
            if not moves(mover):
                own = np.broadcast_to(matrix, played.shape)
            elif mover != subject or mover.data.constraints:
                with Sampler(scene, may_step_scene=False) as sampler:
                    track = unsquashed(mover, sampler.track(mover), sampler)
                    own = np.array(list(map(track, frames.tolist())))
        return own[:, :3, :3], (np.linalg.pinv(played)[:, None] @ links)[..., :3, :]

    return Character(figure.masses, read, frame, matrix[:3, :3])
