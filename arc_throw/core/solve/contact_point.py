"""Which point of the object flies the arc, and which one touches the target."""

import numpy as np

from ..maths import quaternions
from ..maths.vectors import Array, Numbers
from ..motion.situation import Release, World
from ..motion.spin import SpinChooser
from ..settings.declarations import Settings


class Contact:
    """The pivot and the touching point of one object, or of many in rows."""

    def __init__(
        self, settings: Settings, world: World, release: Release, turn_factor: Numbers
    ) -> None:
        self._release, self._up = release, world.up
        self.spins = SpinChooser(settings, release, world, turn_factor)
        self.is_ball = settings.is_trick_shot or settings.ending_kind.bounces
        # Blender's rigid bodies turn about their origin, whatever their mesh.
        uses_mass = settings.pivot == "MASS" and not settings.ending_kind.simulates
        self.pivot: Array = np.zeros(release.origin.shape)
        self._touching: Array = self.pivot
        if self.is_ball or (settings.spin != "NONE" and uses_mass):
            self.pivot = release.shapes.centre
        self.start = release.origin + self.pivot
        self.part = settings.contact
        if self.part == "AUTO":
            self.part = "TIP" if settings.touches_with_tip else "ORIGIN"
        if self.part == "TIP":
            edge = self.spins.edge
            self._touching = edge.point if edge else release.tip(settings.tip_axis)[1]
        self.sets_rotation = settings.spin != "NONE" or self.part != "ORIGIN" or settings.quiver > 0

    def lever(self, rotation: Array) -> Array:
        """Return the offset from the pivot to the touching point, once the object has turned."""
        touching = self._touching
        if self.part == "BOTTOM":
            down = quaternions.rotate(quaternions.conjugate(rotation), -self._up)
            touching = self._release.shapes.bottom(down)
        return quaternions.rotate(rotation, touching - self.pivot)
