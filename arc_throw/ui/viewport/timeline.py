"""The shown throws in the Timeline and the Dope Sheet, wherever their keys are."""

from itertools import islice
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import SpaceDopeSheetEditor

from ...core.maths.vectors import Array
from ...core.settings.ending_kinds import ending_kind
from ...scene.data.blender_types import not_none
from ..forms import text
from ..forms.context import group_on, scene_in
from ..live.previews import Preview, last_drawn
from ..live.session import session
from ..live.watcher import watcher
from . import painter
from .overlay import Palette

_MOST_SHOWN = 32
_HEIGHT = 22  # pixels above the region's lower edge, where the scroll bar is
_HEIGHT_OF_MARKERS, _HEIGHT_OF_RULER, _HEIGHT_OF_LABELS = 42, 24, 26

_handles: list[object] = []


class Moment(NamedTuple):
    frame: float
    label: str  # empty for a lesser contact


def moments(preview: Preview) -> list[Moment]:
    """Return the release, the contacts and the arrival."""
    if preview.flight is None:
        return []
    flight, kind = preview.flight, ending_kind(preview.args.given.get("ending"))
    arrival = "Catch" if kind.follows_target else "Rests" if kind.rests_on_target else "Lands"
    end = Moment(flight.end_frame if kind.rests_on_target else flight.land_frame, arrival)
    if flight.hand_over:
        end = Moment(flight.hand_over.frame, kind.label)
    known = preview.contacts or flight.contacts
    contacts = [Moment(contact.frame, "") for contact in known if contact.frame != end.frame]
    return [Moment(flight.release_frame, "Release"), *contacts, end]


def _draw() -> None:
    context = bpy.context
    if not (group_on(context.scene).show_preview and watcher.is_for(scene_in(context))):
        return
    view, scale = not_none(context.region).view2d, text.scale_of(context)
    top = not_none(context.region).height - _HEIGHT_OF_RULER * scale
    y = min((_HEIGHT + _HEIGHT_OF_MARKERS * bool(scene_in(context).timeline_markers)) * scale, top)

    def pixels(frames: list[float]) -> Array:
        across = [np.array(view.view_to_region(frame, 0, clip=False))[0] for frame in frames]
        return np.column_stack([across, np.full(len(frames), y)])

    text.use_interface_font(context)
    for _tracked, preview in reversed(list(islice(session.previews(), _MOST_SHOWN))):
        if not (preview.flight and (found := moments(preview))):
            continue
        colour = *Palette.of(context).pick(preview), 1.0
        with painter.blending():
            painter.strokes(pixels([found[0].frame, last_drawn(preview.flight)]), colour, 2 * scale)
            for moment, pixel in zip(found, pixels([m.frame for m in found]), strict=True):
                radius = (4.5 if moment.label else 3) * scale
                painter.discs(pixel[None], radius + scale, (0.0, 0.0, 0.0, 0.7))
                painter.discs(pixel[None], radius, colour)
        if preview is session.preview and y + _HEIGHT_OF_LABELS * scale <= top:
            (start, _), (end, _) = pixels([found[0].frame, found[-1].frame])
            _label(found[0].label, found[-1].label, start, end, y + 7 * scale, scale)


def _label(first: str, last: str, start: float, end: float, y: float, scale: float) -> None:
    """Name both ends, side by side if the flight is too brief for each to have its place."""
    width = painter.label_size([first], scale)[0]
    left = start - width / 2
    right = max(end - painter.label_size([last], scale)[0] / 2, left + width + 2 * scale)
    for words, x in (first, left), (last, right):
        painter.label([words], (x, y), (1.0, 1.0, 1.0, 1.0), scale)


def register() -> None:
    _handles.append(SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _handles:
        SpaceDopeSheetEditor.draw_handler_remove(_handles.pop(), "WINDOW")
