"""Which point of the object flies the arc, and which one touches the target."""

import numpy as np

from ..maths import quaternions
from ..maths.vectors import Array, Numbers
from ..motion.characters.character import Poses
from ..motion.shape import Shape
from ..motion.situation import Release, World
from ..motion.time_warp import TimeWarp
from ..settings.declarations import Settings
from .spins.body_spin import BodySpins
from .spins.chooser import SpinChooser


def touching_part(settings: Settings) -> str:
    """Return the setting `contact`, with AUTO worked out."""
    if settings.contact != "AUTO":
        return settings.contact
    return "TIP" if settings.touches_with_tip else "ORIGIN"


class ContactPoint:
    """The pivot and the touching point of one object, or of many in rows."""

    def __init__(
        self, settings: Settings, world: World, release: Release, turn_factor: Numbers
    ) -> None:
        self._release, self._up = release, world.up
        self.spins = SpinChooser(settings, release, world, turn_factor)
        self.is_hull = settings.collides and _tumbles(settings, release.shape)
        self.is_ball = settings.collides and not self.is_hull
        # Blender's rigid bodies turn about their origin, whatever their mesh.
        uses_mass = settings.pivot == "MASS" and not settings.ending_kind.simulates
        self.pivot: Array = np.zeros(release.origin.shape)
        self._touching: Array = self.pivot
        if settings.collides or (settings.is_turned and uses_mass):
            self.pivot = release.shapes.centre
        self.start = release.origin + self.pivot
        self.part = touching_part(settings)
        if self.part == "TIP":
            edge = self.spins.edge
            self._touching = edge.point if edge else release.tip(settings.tip_axis)[1]
        is_turned = settings.is_turned or settings.quiver > 0 or self.is_hull
        self.sets_rotation = is_turned or self.part != "ORIGIN"
        if self.is_hull and settings.ending_kind.rests_on_target:
            self.part, self._touching = "CENTRE", self.pivot  # its landing says where that must be

    def poses(self, frame: float) -> Poses | None:
        """Return how its shape changes up to a frame, if that counts."""
        return None

    def lever(self, rotation: Array, frame: float | None = None) -> Array:
        """Return the offset from the pivot to the touching point, as it lies on arrival."""
        touching = self._touching
        if self.part == "BOTTOM":
            touching = self._release.shapes.bottom(quaternions.unrotate(rotation, -self._up))
        return quaternions.rotate(rotation, touching - self.pivot)


class BodyContact(ContactPoint):
    """The `ContactPoint` of a character, whose pose moves its centre of mass about."""

    def __init__(
        self, settings: Settings, world: World, release: Release, factor: Numbers, warp: TimeWarp
    ) -> None:
        super().__init__(settings, world, release, factor)
        self.spins = BodySpins(settings, release, world, factor, warp)
        self.pivot = release.character.centre
        self.start = release.origin + self.pivot

    def poses(self, frame: float) -> Poses:
        return self._release.character.until(frame)

    def lever(self, rotation: Array, frame: float | None = None) -> Array:
        frame = float(self._release.frame) if frame is None else frame
        poses = self.poses(frame)
        touching: Array = np.zeros(3)
        if self.part == "BOTTOM":
            # Right below the origin, as the lowest point itself may leap from foot to foot.
            down = quaternions.unrotate(rotation, -self._up)
            touching = down * (self._release.character.body(frame).far_end(down) @ down)
        return quaternions.rotate(rotation, touching - poses.centre_at(frame))


def _tumbles(settings: Settings, shape: Shape) -> bool:
    """Tell whether it bounces on its hull. Bounces on the way to a target are always a ball's."""
    if settings.rebounds_first or settings.shape == "BALL" or not shape.has_area:
        return False
    return settings.shape == "HULL" or not shape.is_ball
