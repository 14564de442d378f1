"""The panel's figures and messages about a throw."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np
from bpy.types import Context, UILayout

from ...core.collision.touch.dead_stop import DEAD_STOPS
from ...core.maths.vectors import length
from ...core.notes import OBSTACLE
from ...core.settings.declarations import VOLLEY_SETTINGS, Kind
from ..forms import units
from ..forms.context import Icon, scene_in
from ..forms.text import paragraph
from ..live.previews import Preview
from ..live.session import session
from ..live.tracking import Listed
from . import fields

_STILL = 1e-3  # a slower hand is not moving
_OF_THE_SET = OBSTACLE, *DEAD_STOPS
_UNKNOWN = "\N{EN DASH}"


def figures(layout: UILayout, context: Context, preview: Preview | None) -> None:
    measure = partial(units.measure, scene_in(context))
    rows = dict.fromkeys(("Launch", "Flight Time", "Lands", "Gravity"), _UNKNOWN)
    if preview and (result := preview.result):
        rows["Launch"] = f"{measure('VELOCITY', result.speed)} at {math.degrees(result.angle):.0f}°"
        rows["Flight Time"] = f"{result.flight_time:.2f} s"
        rows["Lands"] = f"Frame {units.frame(result.land_frame)}"
        rows["Gravity"] = measure("ACCELERATION", result.gravity)
        if result.end_frame > result.land_frame:
            rows["Ends"] = f"Frame {units.frame(result.end_frame)}"
    _table(layout, rows)


def hand(layout: UILayout, context: Context, preview: Preview | None) -> None:
    """Compare the velocity that the object has at release with the one that it needs."""
    as_speed = partial(units.measure, scene_in(context), "VELOCITY")
    rows = dict.fromkeys(("Hand Speed", "Launch", "Direction", "Difference"), _UNKNOWN)
    if preview and (result := preview.result):
        before, launch = np.array(result.velocity_before), np.array(result.velocity)
        rows["Hand Speed"], rows["Launch"] = "At rest", as_speed(result.speed)
        if length(before) > _STILL:
            angle = math.atan2(length(np.cross(before, launch)), before @ launch)
            rows["Hand Speed"] = as_speed(length(before))
            rows["Direction"] = f"{math.degrees(angle):.0f}° off"
        rows["Difference"] = as_speed(length(launch - before))
    _table(layout, rows)


def volley(layout: UILayout, context: Context, options: Mapping[str, float]) -> None:
    """List what a keyed volley was thrown with."""
    rows = {}
    for name, setting in VOLLEY_SETTINGS.items():
        if (value := options.get(name)) is None:
            continue
        if setting.kind is Kind.LENGTH:
            rows[setting.label] = units.measure(scene_in(context), "LENGTH", value)
        elif setting.kind is Kind.FLAG:
            rows[setting.label] = "On" if value else "Off"
        else:
            rows[setting.label] = f"{round(value, 3):.10g}"
    _table(layout, rows)


def messages(layout: UILayout, context: Context, preview: Preview, picked: Listed | None) -> None:
    if preview.refusal:
        paragraph(layout, context, preview.refusal, "ERROR", is_error=True)
        return
    notes = list(preview.result.notes if preview.result else ())
    if picked and preview.is_keyed:
        # Only writing the keys finds some things out. What is in the way may have changed since.
        notes += [note for note in picked.stored.result.notes if note.kind not in _OF_THE_SET]
    for text, kind in {str(note): note.kind for note in notes}.items():
        paragraph(layout, context, text, "ERROR" if kind == OBSTACLE else "INFO")


def mark_of(listed: Listed) -> tuple[str, Icon, str]:
    """Return a word, an icon and a sentence on the state of a stored throw's keys."""
    stored = listed.stored
    if stored.detached:
        return "Inactive", "NLA", "Its keys are in an action that is not the active one."
    if stored.edited:
        return "Edited", "GREASEPENCIL", "It was edited by hand, so updates leave it."
    if listed.preview and listed.preview.refusal:
        return "Fails", "ERROR", ""
    if listed.is_stale and session.focus and session.focus.awaited_pose:
        return "Stale", "FILE_REFRESH", "Its pose has no key. Key it, or Update to throw from it."
    if listed.is_stale:
        return "Stale", "FILE_REFRESH", "The scene has changed since it was keyed."
    if stored.slid_by:
        return "Slid", "TIME", f"Its keys were slid by {units.frame(stored.slid_by)} frames."
    return "", "KEYFRAME_HLT", ""


def _table(layout: UILayout, rows: dict[str, str]) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.85
    for label, value in rows.items():
        fields.labelled(column, label).label(text=f" {value}", translate=False)
