"""The few things that the overlay draws, with shaders that every supported Blender has."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import blf
import gpu
import numpy as np
from gpu.types import GPUBatch
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ...core.maths.vectors import Array
from ..forms.text import FONT, width_of
from ..live.ghosts import Ghost

Colour = Sequence[float]

_SIDES = 12
_ANGLES = np.arange(_SIDES + 1) * (2 * math.pi / _SIDES)
_RIM = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_DISC = np.stack([np.zeros((_SIDES, 2)), _RIM[:-1], _RIM[1:]], axis=1).reshape(-1, 2)
_BACKDROP = (0.0, 0.0, 0.0, 0.85)

_ghost_batches: WeakKeyDictionary[Ghost, tuple[tuple[float, ...], GPUBatch]] = WeakKeyDictionary()


@contextmanager
def blending(depth_test: str = "NONE") -> Iterator[None]:
    state: Any = gpu.state
    before = state.blend_get(), state.depth_test_get(), state.depth_mask_get()
    state.blend_set("ALPHA")
    state.depth_test_set(depth_test)
    state.depth_mask_set(False)
    try:
        yield
    finally:
        state.blend_set(before[0])
        state.depth_test_set(before[1])
        state.depth_mask_set(before[2])


def lines(pairs: Array, colour: Colour, width: float) -> None:
    if len(pairs):
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        batch = batch_for_shader(shader, "LINES", {"pos": _floats(pairs)})
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width)
        shader.uniform_float("color", colour)
        batch.draw(shader)


def discs(pixels: Array, radius: float, colour: Colour) -> None:
    """Draw dots as triangles, since the size of points is not honoured on every backend."""
    _fill((pixels[:, None] + radius * _DISC).reshape(-1, 2), colour)


def rings(pixels: Array, radius: float, colour: Colour, width: float) -> None:
    rim = np.repeat(_RIM, 2, axis=0)[1:-1]
    strokes((pixels[:, None] + radius * rim).reshape(-1, 2), colour, width)


def strokes(pixel_pairs: Array, colour: Colour, width: float) -> None:
    lines(np.pad(pixel_pairs, ((0, 0), (0, 1))), colour, width)


def draw_ghost(ghost: Ghost, matrix: Array, colour: Colour, width: float) -> None:
    shader = gpu.shader.from_builtin("FLAT_COLOR")
    if len(ghost.corners) and _ghost_batches.get(ghost, [None])[0] != tuple(colour):
        colours = np.empty((len(ghost.corners), 4))
        colours[:, :3], colours[:, 3] = ghost.shades[:, None] * colour[:3], colour[3]
        content: Any = {"pos": _floats(ghost.corners), "color": _floats(colours)}
        _ghost_batches[ghost] = tuple(colour), batch_for_shader(shader, "TRIS", content)
    with gpu.matrix.push_pop():  # type: ignore[attr-defined]
        gpu.matrix.multiply_matrix(Matrix(matrix.tolist()))
        lines(ghost.lines, (*colour[:3], 2.5 * colour[3]), width)
        if len(ghost.corners):
            shader.bind()
            _ghost_batches[ghost][1].draw(shader)


def label_size(rows: Sequence[str], scale: float) -> tuple[float, float]:
    return max(map(width_of, rows)) + 10 * scale, len(rows) * _line_height() + 4 * scale


def label(rows: Sequence[str], corner: tuple[float, float], colour: Colour, scale: float) -> None:
    """Draw lines of text on a dark plate, from its lower left corner."""
    (x, y), (width, height) = map(round, corner), label_size(rows, scale)
    plate = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]) * (width, height)
    with blending():
        _fill(plate + np.array([x, y]), _BACKDROP)
        blf.color(FONT, *colour)
        for index, row in enumerate(reversed(rows)):
            baseline = y + 2 * scale + (index + 0.27) * _line_height()
            blf.position(FONT, x + 5 * scale, round(baseline), 0)
            blf.draw(FONT, row)


def _line_height() -> float:
    return 1.8 * float(blf.dimensions(FONT, "M")[1])


def _fill(corners: Array, colour: Colour) -> None:
    if len(corners):
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        batch = batch_for_shader(shader, "TRIS", {"pos": _floats(corners)})
        shader.bind()
        shader.uniform_float("color", colour)
        batch.draw(shader)


def _floats(values: Array) -> Any:  # the stubs take no arrays, though Blender does
    return np.ascontiguousarray(values, dtype=np.float32)
