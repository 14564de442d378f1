"""The panel's figures about a throw."""

import math
from functools import partial

import numpy as np
from bpy.types import Context, UILayout

from ...core.maths.vectors import length
from ...core.settings.ending_kinds import ending_kind
from ..forms import units
from ..forms.context import Icon, scene_in
from ..live.listed import Listed
from ..live.previews import Preview
from ..live.session import session
from . import fields

_STILL = 1e-3  # a slower hand is not moving


def figures(layout: UILayout, context: Context, preview: Preview | None) -> None:
    if not (preview and preview.flight and (result := preview.result)):
        return
    measure = partial(units.measure, scene_in(context))
    release, landing = units.frame(result.release_frame), units.frame(result.land_frame)
    rows = {
        "Launch": f"{measure('VELOCITY', result.speed)} at {math.degrees(result.angle):.0f}°",
        "Flight": f"{release} to {landing}, {result.flight_time:.2f} s",
        "Ending": ending_kind(preview.args.given.get("ending")).label,
    }
    if result.end_frame > result.land_frame:
        rows["Ends"] = f"Frame {units.frame(result.end_frame)}"
    if not math.isclose(result.gravity, preview.flight.world.gravity, rel_tol=1e-3):
        rows["Gravity"] = measure("ACCELERATION", result.gravity)
    _table(layout.box(), rows)


def hand(layout: UILayout, context: Context, preview: Preview | None) -> bool:
    """Compare the velocity that it has at release with the launch. Tell whether a hand has it."""
    if not (preview and preview.flight and (result := preview.result)):
        return False
    before, launch = np.array(result.velocity_before), np.array(result.velocity)
    if length(before) <= _STILL and not preview.flight.release.is_in_hand:
        return False
    text = units.measure(scene_in(context), "VELOCITY", length(launch - before))
    angle = math.degrees(math.atan2(length(np.cross(before, launch)), before @ launch))
    _table(layout, {"Hand Is Off": f"{text}, {angle:.0f}°" if length(before) > _STILL else text})
    return True


def mark_of(listed: Listed) -> tuple[str, Icon, str]:
    """Return a word, an icon and a sentence on the state of a stored throw's keys."""
    stored = listed.stored
    if stored.detached:
        return "Inactive", "NLA", "Its keys are in an action that is not the active one."
    if stored.edited:
        return "Edited", "GREASEPENCIL", "It was edited by hand, so updates leave it."
    if listed.preview and listed.preview.note:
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
