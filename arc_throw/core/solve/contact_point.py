"""Which point of the object flies the arc, and which one touches the target."""

import numpy as np

from ..maths import quaternions
from ..maths.vectors import Array, Numbers
from ..motion.situation import Release, World
from ..motion.spin import SpinChooser
from ..settings.declarations import Settings


def touching_part(settings: Settings) -> str:
    """Return the setting `contact`, with AUTO worked out."""
    if settings.contact != "AUTO":
        return settings.contact
    return "TIP" if settings.spin == "AIM" or settings.land_rotation == "TIP_FIRST" else "ORIGIN"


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
        self.part = touching_part(settings)
        if self.part == "TIP":
            self._touching = release.tip(settings.tip_axis)[1]
        self.sets_rotation = settings.spin != "NONE" or self.part != "ORIGIN"

    def lever(self, rotation: Array) -> Array:
        """Return the offset from the pivot to the touching point, once the object has turned."""
        touching = self._touching
        if self.part == "BOTTOM":
            down = quaternions.rotate(quaternions.conjugate(rotation), -self._up)
            touching = self._release.shapes.bottom(down)
        return quaternions.rotate(rotation, touching - self.pivot)
