"""Find where a ball cuts a rim or a wall on its way in, as it would that of a cup or a hoop."""

from typing import NamedTuple

import numpy as np

from ...maths.vectors import lengths, triple
from ...motion.flight import Flight, Obstacle
from ..bodies import Body, box_distances
from ..swept_volume import undoing
from .clear_centre import encloses

_UNSEEN = 1e-3  # m, or for a large ball a share of its radius; a mesh is flatter than its ball
_UNSEEN_SHARE = 0.02
_SAMPLES_A_RADIUS = 8
_MOST_SAMPLES = 400
_FAR = 40  # radii from the target; what lies further is an obstacle like any other


class Cut(NamedTuple):
    obstacle: Obstacle
    depth: float


class WayIn:
    """The last stretch of a ball's flight to the target."""

    def __init__(self, flight: Flight) -> None:
        shape, land = flight.release.shape, flight.land_frame
        self._radius = shape.radius
        frames = np.linspace(flight.release_frame, land, 200)
        apart = lengths(flight.positions(frames) - flight.positions(land))
        # Only the way down counts, and not its leaving what it stood on.
        is_before = (apart > _FAR * self._radius) | (np.arange(200) == apart.argmax())
        first = int(np.flatnonzero(is_before)[-1])
        count = min(int(_SAMPLES_A_RADIUS * apart[first] / self._radius) + 9, _MOST_SAMPLES)
        self._frames = np.linspace(frames[first], land, count)
        off_pivot = flight.turn_matrices(self._frames) @ (shape.centre - flight.pivot)
        self._centres = flight.positions(self._frames) + off_pivot

    def cut(self, body: Body) -> Cut | None:
        """Return where it goes deepest into a part of the body that it then leaves behind."""
        centres, radius = self._centres, self._radius
        if body.motion:
            moves, has_size = undoing(body.motion, self._frames)
            if not has_size.all():
                return None
            centres = (moves[:, :, :3] @ centres[..., None])[..., 0] + moves[:, :, 3]
        is_close = box_distances(centres, body.box) < radius
        if body.is_there:
            is_close &= body.is_there(self._frames)
        if not is_close[-1]:
            return None
        mesh, depths = body.load(), np.zeros(len(centres))
        depths[is_close] = [max(radius - mesh.distance(c), 0.0) for c in centres[is_close].tolist()]
        unseen = max(_UNSEEN, _UNSEEN_SHARE * radius)
        # Sinking ever deeper up to the target is landing, and so is an overlap from the start.
        least_later = np.minimum.accumulate(depths[::-1])[::-1]
        is_cut = (depths - least_later > unseen) & np.logical_or.accumulate(depths < unseen)
        is_cut &= lengths(centres - centres[-1]) > radius * (depths[-1] > unseen)
        if not is_cut.any() or encloses(mesh, triple(centres[-1])):
            return None
        worst = int((depths * is_cut).argmax())
        where = Obstacle(body.name, float(self._frames[worst]), triple(self._centres[worst]))
        return Cut(where, float(depths[worst]))
