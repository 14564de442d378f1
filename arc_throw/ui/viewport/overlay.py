"""The preview in the viewport: arcs and ghosts in the scene, dots and labels over it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np
from bpy.types import Context, SpaceView3D
from mathutils import Vector
from numpy.typing import ArrayLike

from ...core.maths.vectors import Array, lengths
from ...core.motion.flight import Flight
from ...scene.data.blender_types import not_none
from ...scene.data.world import current_frame
from ..forms import modes, text, units
from ..forms.context import group_on, scene_in
from ..live import handlers
from ..live.ghosts import Ghost
from ..live.previews import SEARCHING, Preview, last_drawn
from ..live.session import session
from ..live.user import activity
from ..live.watcher import watcher
from . import painter, targets

_MOST_DOTTED = 8  # flights; with more, dots are only clutter
_MOST_NAMED = 6  # obstacles
_LEAST_DOT_GAP = 3.0  # pixels
_HANDLE_REACH = 13
_REASON_WIDTH = 260

_handles: list[object] = []


@dataclass(frozen=True)
class Palette:
    keyed: tuple[float, ...]
    unkeyed: tuple[float, ...]
    refused: tuple[float, ...]
    now: tuple[float, ...]

    @classmethod
    def of(cls, context: Context) -> "Palette":
        theme = not_none(context.preferences).themes[0]
        view, axes = theme.view_3d, theme.user_interface
        colours = view.object_active, view.space.text_hi, axes.axis_x, axes.axis_z
        return cls(*(tuple(colour[:3]) for colour in colours))

    def pick(self, preview: Preview) -> tuple[float, ...]:
        if preview.note:
            return self.refused
        return self.keyed if preview.is_keyed and not preview.is_edited else self.unkeyed


@dataclass(frozen=True)
class View:
    """What drawing needs of a viewport, which an off-screen buffer can supply too."""

    projection: Array  # from the world to clip space
    size: tuple[int, int]
    right_edge: float  # where the sidebar begins

    def pixels(self, points: Array) -> Array:
        """Return the pixels of those points that are in front of the viewer."""
        clip = points @ self.projection[:, :3].T + self.projection[:, 3]
        clip = clip[clip[:, 3] > 1e-9]
        return np.asarray((clip[:, :2] / clip[:, 3:] + 1) / 2 * self.size)


def visible_previews(context: Context) -> list[Preview]:
    """Return what this viewport shows, the panel's own throw first."""
    view = cast(SpaceView3D, context.space_data)
    if not view.overlay.show_overlays or context.mode not in activity.MODES:
        return []
    if not group_on(context.scene).show_preview or not watcher.is_for(scene_in(context)):
        return []
    return [preview for _tracked, preview in session.previews()]


def draw_paths(context: Context, previews: list[Preview], ghost: Ghost | None) -> None:
    """Draw what lies in the scene, with the view's matrices loaded."""
    palette, scale = Palette.of(context), text.scale_of(context)
    main = previews[0] if previews[0] is session.preview else None
    if main and ghost and (own := session.ghosted):
        with painter.blending("LESS_EQUAL"):
            for frame, matrix in zip(*ghost_poses(context, own, ghost), strict=True):
                painter.draw_ghost(ghost.on(frame), matrix, (*palette.pick(main), 0.13), scale)

    # One batch for each look keeps a crowd of flights as cheap as one.
    batches = defaultdict(list)
    for preview in previews:
        batches[palette.pick(preview), preview is main].append(preview.sketch.lines)
    for (colour, is_main), parts in batches.items():
        pairs, width = np.concatenate(parts), (2.0 if is_main else 1.2) * scale
        for depth_test, alpha in ("NONE", 0.35), ("LESS_EQUAL", 1.0 if is_main else 0.5):
            with painter.blending(depth_test):
                painter.lines(pairs, (*colour, alpha), width)

    if main and main.flight and targets.has_handles(context) and targets.handle_points(main)[2]:
        with painter.blending("NONE"):
            painter.lines(_bow_line(main.flight), (*palette.pick(main), 0.45), scale)


def _bow_line(flight: Flight) -> Array:
    """Return dashes along the first arc as if it had no height: the curve's handle is on it."""
    points = flight.positions(np.linspace(flight.release_frame, flight.joints[1], 48))
    up, shares = flight.world.up, np.linspace(0, 1, len(points))
    heights = points @ up
    return np.asarray(points + np.outer(np.interp(shares, (0, 1), heights[[0, -1]]) - heights, up))


def ghost_poses(context: Context, preview: Preview, ghost: Ghost) -> tuple[Array, Array]:
    """Return the frames and the matrices of the ghosts that would not hide the object itself."""
    if (flight := preview.flight) is None or activity.is_playing(context):
        return np.empty(0), np.empty((0, 4, 4))
    radius = ghost.radius(flight.release.matrix)
    frames, matrices = preview.ghost_poses(group_on(context.scene).ghosts, radius)
    if not preview.is_keyed or preview.is_edited or not len(frames):
        return frames, matrices
    now = min(max(current_frame(scene_in(context)), flight.release_frame), frames[-1])
    gaps = lengths(flight.positions(frames) - flight.positions(now))
    is_clear = (gaps > radius) & (np.abs(frames - now) > 0.1)
    return frames[is_clear], matrices[is_clear]


def draw_marks(context: Context, previews: list[Preview], view: View) -> None:
    """Draw what lies over the scene, in pixels."""
    palette, scale = Palette.of(context), text.scale_of(context)
    frame = current_frame(scene_in(context))
    with painter.blending():
        for preview in previews[:_MOST_DOTTED]:
            _draw_dots(preview, view, palette, scale, frame)
    labels = _Labels(context, view)
    for point in filter(None, targets.handle_points(session.preview)):
        labels.keep_clear(point)
    if previews[0] is session.preview and session.mode(context) == modes.SINGLE:
        _label_figures(context, previews[0], labels)
    # Each obstacle is named once, for the first flight that meets it.
    hits = {hit.name: hit for preview in reversed(previews) for hit in preview.obstacles}
    for hit in list(hits.values())[-_MOST_NAMED:]:
        labels.add(f"{hit.name}, frame {round(hit.frame)}", hit.point, palette.refused)
    for preview in [preview for preview in previews if preview.note][:2]:
        labels.add(preview.refusal, preview.sketch.marks[[0, -1]].mean(axis=0), palette.refused)


def _draw_dots(preview: Preview, view: View, palette: Palette, scale: float, frame: float) -> None:
    flight, dots = preview.flight, view.pixels(preview.sketch.dots)
    if len(dots) > 1 and np.abs(np.diff(dots, axis=0)).sum() > _LEAST_DOT_GAP * scale * len(dots):
        painter.discs(dots, 3.4 * scale, (0.0, 0.0, 0.0, 0.55))
        painter.discs(dots, 2.4 * scale, (*palette.pick(preview), 1.0))
    if flight and flight.release_frame <= frame <= last_drawn(flight):
        now = view.pixels(flight.positions([frame]))
        painter.discs(now, 5 * scale, (*palette.now, 1.0))
        painter.rings(now, 5 * scale, (1.0, 1.0, 1.0, 1.0), 1.5 * scale)
    if preview.obstacles:
        hits = view.pixels(np.array([obstacle.point for obstacle in preview.obstacles]))
        cross = np.array([(-1, -1), (1, 1), (-1, 1), (1, -1)]) * 7 * scale
        pairs = (hits[:, None] + cross).reshape(-1, 2)
        painter.strokes(pairs, (0.0, 0.0, 0.0, 0.7), 5 * scale)
        painter.strokes(pairs, (*palette.refused, 1.0), 3 * scale)


def _label_figures(context: Context, preview: Preview, labels: "_Labels") -> None:
    if preview.flight is None:
        return
    _start, apex, landing = preview.sketch.marks
    white, height_from = (1.0, 1.0, 1.0), session.form(context).height_from
    arrival = f"Frame {units.frame(preview.flight.land_frame)}"
    if preview.flight.hand_over:
        landing = preview.sketch.lines[-1]
        arrival = f"Rigid body after frame {preview.flight.hand_over.frame}"
    labels.add(SEARCHING if preview.awaits_landing else arrival, landing, white, side=-1)
    if preview.flight.apex_frame > preview.flight.release_frame:
        height = preview.solved(height_from)["max_height"]
        labels.add(units.measure(scene_in(context), "LENGTH", height), apex, white)


class _Labels:
    """Places labels by their points, inside the view and clear of each other."""

    def __init__(self, context: Context, view: View) -> None:
        self._view, self._scale = view, text.scale_of(context)
        text.use_interface_font(context)
        self._taken: list[tuple[float, float, float, float]] = []

    def keep_clear(self, handle: Vector) -> None:
        reach = _HANDLE_REACH * self._scale
        for x, y in self._view.pixels(np.array([handle])):
            self._taken.append((x - reach, y - reach, x + reach, y + reach))

    def add(self, words: str, point: ArrayLike, colour: tuple[float, ...], side: int = 1) -> None:
        scale, view = self._scale, self._view
        for x, y in view.pixels(np.array([point])):
            if not (0 <= x <= view.size[0] and 0 <= y <= view.size[1]):
                continue
            rows = text.wrapped(words, _REASON_WIDTH * scale)
            width, height = painter.label_size(rows, scale)
            left = max(0.0, min(x - width / 2, view.right_edge - width))
            bottom = y + side * (15 * scale + height / 2) - height / 2
            while any(
                left < x1 and x0 < left + width and bottom < y1 and y0 < bottom + height
                for x0, y0, x1, y1 in self._taken
            ):
                bottom += side * 4 * scale
            self._taken.append((left, bottom, left + width, bottom + height))
            # The theme's red is too dark to read on the plate.
            light = [0.35 + 0.65 * channel for channel in colour]
            painter.label(rows, (left, bottom), (*light, 1.0), scale)


def _in_scene() -> None:
    if previews := visible_previews(bpy.context):
        draw_paths(bpy.context, previews, session.focus.ghost if session.focus else None)


def _over_scene() -> None:
    context = bpy.context
    if previews := visible_previews(context):
        if session.wants_trials and not activity.is_aiming(context):
            handlers.wake()  # the panel has just been closed, which Blender does not report
        region = not_none(context.region)
        sidebar = next(other for other in not_none(context.area).regions if other.type == "UI")
        right_edge = sidebar.x - region.x if sidebar.width > 1 else region.width
        if right_edge < region.width / 3:  # flipped to the left
            right_edge = region.width
        projection = np.array(not_none(context.region_data).perspective_matrix)
        size = region.width, region.height
        draw_marks(context, previews, View(projection, size, min(right_edge, region.width)))


def register() -> None:
    for draw, stage in (_in_scene, "POST_VIEW"), (_over_scene, "POST_PIXEL"):
        _handles.append(SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    activity.redraw(bpy.context)
