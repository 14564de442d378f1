"""The pose in which an object lies in the catcher as it lay in the thrower's hand."""

from dataclasses import replace

import numpy as np

from ...maths.vectors import Array, sphere_directions, unit
from ...motion.situation import Destination, Release

_DIRECTIONS = sphere_directions(48)
# Beside how unlike its mirror image it is, as a share of its size. These only settle near ties.
_THICKNESS_WEIGHT, _TURN_WEIGHT, _OFF_AXES_COST = 0.05, 0.005, 0.01


def gripped(release: Release, hand: Array, catcher: Destination, mirror: Array) -> Destination:
    """Return where the object must be, and how turned, by the frame on which it is caught.

    `hand` is the holder's matrix at the release. `mirror` leads from its axes to the catcher's:
    a reflection between a left and a right hand, and otherwise the identity.
    """
    grip = np.linalg.pinv(_unscaled(hand)) @ release.matrix
    grip[:3] = mirror @ grip[:3]
    caught = _unscaled(catcher.matrix_at(release.frame)) @ grip
    if np.linalg.det(caught) * np.linalg.det(release.matrix) < 0:
        # An object cannot be mirrored. Reflecting it in itself as well makes a rotation that
        # looks the most like that, so an axe keeps its head up and its edge forward.
        across_hand = hand[:3, np.argmin(np.diag(mirror))]
        reflection = _own_reflection(release, unit(across_hand))
        grip = grip @ np.linalg.solve(release.matrix, reflection @ release.matrix)
    return replace(catcher, matrix_at=lambda frame: _unscaled(catcher.matrix_at(frame)) @ grip)


def _unscaled(matrix: Array) -> Array:
    """Return a hand's matrix without scale, which must not change the object's grip."""
    unscaled = matrix.copy()
    unscaled[:3, :3] = unit(matrix[:3, :3].T).T
    return unscaled


def _own_reflection(release: Release, across_hand: Array) -> Array:
    """Return the reflection in the world that changes the object's outline the least."""
    shape = release.shape
    normals = np.vstack([release.axes, np.linalg.eigh(shape.spread)[1].T])
    low, high = shape.extent(normals)
    middles, size = (low + high) / 2, max(float((high - low).max()), 1e-9)
    directions = _DIRECTIONS @ release.axes  # its own, so that its pose has no say
    reach = np.array(shape.extent(directions))

    def unlikeness(normal: Array, middle: float) -> float:
        along = directions @ normal
        mirrored = np.array(shape.extent(directions - 2 * np.outer(along, normal)))
        return float(np.abs(mirrored + 2 * middle * along - reach).mean())

    costs = np.array(list(map(unlikeness, normals, middles))) / size
    costs += _THICKNESS_WEIGHT * (high - low) / size - _TURN_WEIGHT * np.abs(normals @ across_hand)
    costs[3:] += _OFF_AXES_COST
    normal, middle = normals[best := costs.argmin()], middles[best]
    reflection = np.eye(4)
    reflection[:3, :3] -= 2 * np.outer(normal, normal)
    reflection[:3, 3] = 2 * (middle + release.origin @ normal) * normal
    return reflection
