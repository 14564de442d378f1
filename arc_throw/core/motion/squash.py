"""Squash and stretch: a change of shape that keeps the volume, on top of a rigid flight.

A real contact is over between two frames. So around each one the object is drawn onto the surface,
and is at its flattest from the contact to the nearest whole frame.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..maths.cubics import smoothstep
from ..maths.vectors import Array, dot, lengths, unit
from .shape import Shape
from .situation import Release

_INSTANT = 1e-3  # frames
# A stretch that grows over this many times its own length cannot reach back into a surface.
_RUN_UP = 3.0


class Plane(NamedTuple):
    """A surface as it is on the frame of a contact."""

    spot: Array
    normal: Array
    velocity: Array  # per frame


class Flattening(NamedTuple):
    frame: float  # of the contact
    stages: tuple[float, float, float, float]  # it begins, is flattest from and until, and ends
    share: float  # of its size that it loses
    planes: tuple[Plane, ...]  # the one that it hits, and then any that it might bulge into

    def weight(self, frames: Array) -> Array:
        begin, flat, still_flat, end = self.stages
        rise, fall = (frames - begin) / (flat - begin), (end - frames) / (end - still_flat)
        return np.asarray(smoothstep(np.minimum(rise, fall)))


class Deformation(NamedTuple):
    """A row for each frame: scale about the centre along the axis, and then shift."""

    centres: Array
    axes: Array  # zero where there is no deformation
    factors: Array
    shifts: Array

    @property
    def tensors(self) -> Array:
        across = self.factors[:, None, None] ** -0.5
        along = self.axes[:, :, None] * self.axes[:, None, :]
        return np.asarray(across * np.eye(3) + (self.factors[:, None, None] - across) * along)

    def applied_to(self, matrices: Array) -> Array:
        deformed = matrices.copy()
        deformed[:, :3, 3] -= self.centres
        deformed[:, :3] = self.tensors @ deformed[:, :3]
        deformed[:, :3, 3] += self.centres + self.shifts
        return deformed


@dataclass(frozen=True)
class Squash:
    amount: float
    release: Release
    shape: Shape  # as it lands
    matrices: Callable[[Array], Array]  # of the rigid flight, by frame
    centres: Callable[[Array], Array]
    hops: Array  # the first and the last frame of each stretch in the air
    flattenings: tuple[Flattening, ...]
    fade: float  # the frames that a stretch takes to come or to go

    @property
    def corners(self) -> Array:
        """The frames, in order, on which one stage of it gives way to another."""
        stages = ((each.frame, *each.stages) for each in self.flattenings)
        return np.unique(np.hstack([self.hops.ravel(), *stages]))

    @cached_property
    def fastest(self) -> float:
        """The greatest speed in the air, per frame."""
        frames = np.linspace(self.hops[:, 0] + _INSTANT, self.hops[:, 1] - _INSTANT, 17).ravel()
        return float(lengths(self._velocities(frames)).max()) or 1.0

    def _velocities(self, frames: Array) -> Array:
        return (self.centres(frames + _INSTANT) - self.centres(frames - _INSTANT)) / (2 * _INSTANT)

    def at(self, frames: Array) -> Deformation:
        centres, velocities = self.centres(frames), self._velocities(frames)
        strains = np.log1p(self._stretch(frames, centres, lengths(velocities)))
        axes, shifts = unit(velocities) * strains[:, None], np.zeros_like(centres)
        weights = [each.weight(frames) for each in self.flattenings]
        for each, weight in zip(self.flattenings, weights, strict=True):
            flat = -np.log1p(-each.share) * weight
            # Turned round on the way in, the axis swings to the normal the short way.
            way = np.where((weight > 0) & (frames < each.frame), -1.0, 1.0)
            axes = axes * (way * (1 - weight))[:, None] + flat[:, None] * each.planes[0].normal
            strains = strains * (1 - weight) - flat
        deformation = Deformation(centres, unit(axes), np.exp(strains), shifts)
        for each, weight in zip(self.flattenings, weights, strict=True):
            if (near := weight > 0).any():
                there = Deformation(*(part[near] for part in deformation))
                shifts[near] = self._onto_surface(each, frames[near], there)
        return deformation

    def _stretch(self, frames: Array, centres: Array, speeds: Array) -> Array:
        hop = np.maximum(np.searchsorted(self.hops[:, 0], frames, side="right") - 1, 0)
        ends, run_up = self.hops[hop], _RUN_UP * self.amount * self.release.shape.radius
        since = np.minimum(frames - ends[:, 0], ends[:, 1] - frames)
        away = lengths(self.centres(self.hops)[hop] - centres[:, None]).min(axis=1)
        fade = smoothstep(since / self.fade) * smoothstep(away / (run_up or 1e-9))
        return np.asarray(self.amount * np.minimum(speeds / self.fastest, 1.0) * fade)

    def _onto_surface(self, each: Flattening, frames: Array, deformation: Deformation) -> Array:
        """Return the shifts that bring it to the surface that it hits, and out of any other."""
        rigid = self.matrices(frames)
        deformed, shifts = deformation.applied_to(rigid), np.zeros((len(frames), 3))
        for plane in each.planes:
            spots = plane.spot + np.outer(frames - each.frame, plane.velocity)
            gap, rigid_gap = (self._gaps(m, spots, plane.normal) for m in (deformed, rigid))
            gap += shifts @ plane.normal - np.minimum(rigid_gap, 0.0)
            wanted = gap
            if plane is each.planes[0]:  # flattening itself must not lift it off
                wanted = np.where(deformation.factors < 1, np.minimum(gap, rigid_gap), gap)
                wanted *= 1 - each.weight(frames)
            shifts += np.outer(np.maximum(wanted, 0.0) - gap, plane.normal)
        return shifts

    def _gaps(self, matrices: Array, spots: Array, normal: Array) -> Array:
        """Return how far it is in front of a plane."""
        normals = normal @ matrices[:, :3, :3] @ np.linalg.inv(self.release.matrix[:3, :3])
        lowest = [(part.points @ normals.T).min(axis=0) for part in self.shape.parts]
        return np.asarray(np.min(lowest, axis=0) + dot(matrices[:, :3, 3] - spots, normal))
