"""How a hull must lie at rest, and the ways to make a take end so that change no contact."""

import math

import numpy as np

from ...collision.hull import Hull
from ...errors import ThrowError
from ...maths import quaternions
from ...maths.vectors import Array
from ...motion.situation import Release
from ...notes import Note, Suggestion, listed
from ...settings.declarations import Settings

_EXACT = math.radians(1)
_MOST_TILT = math.radians(20)  # an uneven side still counts as the one that was asked for
_FACET = math.radians(6)  # something round may stop this far from it, and is rolled the rest
_AXES = {
    f"{'-' * (sign < 0)}{name}": (row, sign) for sign in (1, -1) for row, name in enumerate("XYZ")
}


class RestPose:
    """Rotations count from the release, and directions on the hull are as they are then."""

    def __init__(
        self, settings: Settings, release: Release, hull: Hull, normal: Array, target: Array
    ) -> None:
        """`normal` is the surface's, and `target` the target's orientation."""
        self._hull, self._normal, self._release = hull, normal, release
        self.top: Array | None = None  # the direction that must point up
        self.rotation: Array | None = None  # given if the heading counts too
        self._is_uneven = False  # it has no flat side there, so the top cannot point straight up
        is_matched = settings.land_rotation == "TARGET"
        self.how = "like the target" if is_matched else f"with {settings.rest_up} up"
        if is_matched:
            wanted = quaternions.between(release.orientation, target)
            self.top = self._stable(quaternions.unrotate(wanted, normal))
            self.rotation = self._levelled(wanted)
        elif settings.rest_up != "ANY":
            self.top = self._stable(self._axis(settings.rest_up))

    def _axis(self, name: str) -> Array:
        row, sign = _AXES[name]
        return sign * self._release.axes[row]

    def _tilt(self, wanted: Array) -> tuple[Array, float]:
        top = self._hull.resting_up(wanted)
        return (wanted, math.pi) if top is None else (top, math.acos(min(float(top @ wanted), 1.0)))

    def _stable(self, wanted: Array) -> Array:
        top, tilt = self._tilt(wanted)
        if tilt > _MOST_TILT:
            sides = [name for name in _AXES if self._tilt(self._axis(name))[1] <= _MOST_TILT]
            able = sides or ["ANY"]
            template = '"{name}" would fall over, and cannot rest {how}; Rest Up can be {able}.'
            figures = {"name": self._release.name, "how": self.how, "able": listed(able, "or")}
            raise ThrowError(Note("unstable", template, Suggestion("rest_up", able[0]), **figures))
        self._is_uneven = tilt > _EXACT
        return wanted if self._is_uneven else top

    def notes(self, rotation: Array) -> tuple[Note, ...]:
        """Return any warning, given its rotation at rest."""
        if not self._is_uneven:
            return ()
        tilt = math.degrees(quaternions.angle_between(rotation, self._levelled(rotation)))
        template = "It has no flat side to rest {how}, and lies {degrees}° off that."
        return (Note("rests_tilted", template, how=self.how, degrees=round(tilt, 1)),)

    def _levelled(self, rotations: Array) -> Array:
        """Return the nearest rotations that have the top up."""
        assert self.top is not None
        swing = quaternions.swing(quaternions.rotate(rotations, self.top), self._normal)
        return quaternions.multiply(quaternions.about(*swing), rotations)

    def nearest(self, rotation: Array, axis: Array) -> Array:
        """Return a near rotation in which it lies as wanted, by a turn about the axis if it can."""
        if self.top is None or self.rotation is not None:
            return rotation if self.rotation is None else self.rotation
        angles = np.linspace(-math.pi, math.pi, 49)
        turned = quaternions.multiply(quaternions.about(axis, angles), rotation)
        tilts = quaternions.angle_between(turned, self._levelled(turned))
        return self._levelled(turned[(2 * tilts + np.abs(angles)).argmin()])

    def ending_right(self, rotations: Array, travel: Array) -> Array | None:
        """Return a take's rotations, changed so that they end as wanted, if that would not show.

        A symmetric twin of a take is as true as the take. What heading is still lacking is spread
        over the tumble. `travel` is the distance that the centre has covered by each step.
        """
        if self.top is None:
            return rotations
        steps = quaternions.angle_between(rotations[1:], rotations[:-1])
        motion = np.r_[0, np.cumsum(steps)] + travel / self._hull.radius / 4
        twins = quaternions.multiply(rotations[-1], self._hull.symmetries)
        level = self._levelled(twins)
        wanted = level if self.rotation is None else self.rotation
        lying = level if self._is_uneven else twins
        axes, angles = quaternions.to_axis_angle(quaternions.between(lying, wanted))
        allowed = _MOST_TILT if self._is_uneven else _FACET if self._hull.rolls else _EXACT
        is_near = quaternions.angle_between(level, twins) < allowed
        is_near &= angles < min(_FACET + 0.12 * motion[-1], math.pi / 3)
        if not is_near.any():
            return None
        changes = quaternions.to_axis_angle(self._hull.symmetries)[1] + 4 * angles
        best = np.flatnonzero(is_near)[changes[is_near].argmin()]
        eased = quaternions.about(axes[best], angles[best] * motion / max(motion[-1], 1e-9))
        twin = quaternions.multiply(rotations, self._hull.symmetries[best])
        return quaternions.multiply(eased, twin)
