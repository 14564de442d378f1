"""Read a character's poses for the solver, as far as it asks for them."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np

from ....core.maths.vectors import Array
from ....core.motion.characters.character import Character
from ...data.dependencies import moves
from ...data.subjects import Subject
from ..meshes import check_matrix
from ..sampling import Sampler
from ..unsquashed import unsquashed
from .figure import read_figure

# Gives what moves as the subject would without the throw (itself, or a stand-in), and a sampler.
Unthrown = Callable[[], AbstractContextManager[tuple[Subject, Sampler]]]


def read_character(subject: Subject, unthrown: Unthrown, frame: float, matrix: Array) -> Character:
    """Return its masses and a reader of its poses. `matrix` is the subject's at the release."""
    with unthrown() as (mover, sampler):
        figure, is_moving = read_figure(subject, sampler, frame), moves(mover)

    def read(frames: Array) -> tuple[Array, Array]:
        with unthrown() as (mover, sampler):
            # A throw moves all of it together, so the pose is the same with the throw in place.
            played, links = figure.poses(sampler, frames.tolist())
            own = played if is_moving else np.broadcast_to(matrix, played.shape)
            if is_moving and (mover != subject or mover.data.constraints):
                track = unsquashed(mover, sampler.track(mover, in_scratch=True), sampler)
                own = np.array(list(map(track, frames.tolist())))
        check_matrix(links, subject.name)
        return own[:, :3, :3], (np.linalg.pinv(played)[:, None] @ links)[..., :3, :]

    return Character(figure.masses, read, frame, matrix[:3, :3], figure.follows_by_parenting)
