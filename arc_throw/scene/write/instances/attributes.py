"""Solved flights as attributes of points. Frames are those of curves, as Scene Time gives them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh
from numpy.polynomial import chebyshev

from ....core.maths.vectors import Array, lengths
from ....core.motion.paths.air_arcs import AirArcs
from ....core.motion.paths.parabola import Arc
from ....core.motion.spins.spin import AlongVelocity, Tumble
from ....core.solve.volleys.salvo import Salvo

Columns = dict[str, Array]

_DEGREES = 4, 6, 8, 12, 16, 24, 32
_PATH_ERROR = 3e-4
TYPES = {1: ("FLOAT", "value"), 3: ("FLOAT_VECTOR", "vector"), 4: ("QUATERNION", "value")}


def columns_of(salvo: Salvo) -> Columns:
    scale, spin, clock = salvo.clock.key_scale, salvo.spin, salvo.clock
    columns = {"release": salvo.release_frames * scale, "start": salvo.arc.start}
    columns["frames"] = (salvo.land_frames - salvo.release_frames) * scale
    columns |= {f"path {degree}": term for degree, term in enumerate(_series(salvo.arc))}
    if isinstance(spin, Tumble):
        columns["turn"] = _rotation_vector(spin.axis, spin.angle)
        if spin.swing_axis is not None:
            columns["swing"] = _rotation_vector(spin.swing_axis, spin.swing_angle)
    elif isinstance(spin, AlongVelocity):
        heading, duration = spin.heading, salvo.arc.duration
        columns |= {"side": heading.side, "from launch": spin.from_launch}
        columns["ease"] = _rotation_vector(spin.ease_axis, spin.ease_angle)
        columns["ease share"] = spin.ease_time / duration
        if np.count_nonzero(spin.turns):
            columns["turn"] = _rotation_vector(spin.tip, math.tau * spin.turns)
        # Velocities are by half of the flight, as the series' derivative gives them.
        columns["least forward"] = salvo.arc.gravity * heading.turnover / 4 * duration / 2
        columns["apex share"] = salvo.arc.apex_time / duration
        columns["turnover share"] = heading.turnover / duration
    if quivers := salvo.quivers:
        columns |= {"hinge": quivers.hinge, "quiver axis": quivers.axis}
        columns["first extreme"] = quivers.first_frame * clock.key_scale
    return {name: np.asarray(column, dtype=np.float32) for name, column in columns.items()}


def _rotation_vector(axis: Array, angle: Array) -> Array:
    return np.asarray(axis * np.asarray(angle)[..., None])


def _series(arc: Arc | AirArcs) -> Array:
    """Return Chebyshev coefficients of the paths, by degree. A parabola has exactly three."""
    for degree in (2,) if isinstance(arc, Arc) else _DEGREES:
        nodes = np.cos(np.linspace(0, math.pi, 2 * degree + 1))
        basis = chebyshev.chebvander(nodes, degree)
        exact = arc.position((nodes[::2, None] + 1) / 2 * arc.duration)
        terms = np.tensordot(np.linalg.inv(basis[::2]), exact, 1)
        if isinstance(arc, Arc):
            break
        between = arc.position((nodes[1::2, None] + 1) / 2 * arc.duration)
        if lengths(np.tensordot(basis[1::2], terms, 1) - between).max() < _PATH_ERROR:
            break
    return terms


def points_mesh(name: str, parts: Sequence[Mapping[str, Array]]) -> Mesh:
    """Return a vertex for each member, where it starts. What a part lacks is 0 for its members."""
    mesh, counts = bpy.data.meshes.new(name), [len(part["release"]) for part in parts]
    mesh.vertices.add(sum(counts))
    shapes = {name: column.shape[1:] for part in parts for name, column in part.items()}
    for attribute, shape in shapes.items():
        values = np.concatenate(
            [
                part.get(attribute, np.zeros((count, *shape), dtype=np.float32))
                for part, count in zip(parts, counts, strict=True)
            ]
        )
        kind, field = TYPES[math.prod(shape)]
        layer: Any = mesh.attributes["position"] if attribute == "start" else None
        layer = layer or mesh.attributes.new(attribute, kind, "POINT")  # type: ignore[arg-type]
        layer.data.foreach_set(field, np.ascontiguousarray(values, dtype=np.float32).ravel())
    return mesh
