"""Measure and wrap text, which Blender does neither for labels nor in the viewport."""

import re

import blf
from bpy.types import Context, UILayout

from ...scene.data.blender_types import not_none
from .context import Icon

FONT = 0
_MARGINS = 74  # of the sidebar's tabs, a panel and a box, in unscaled pixels
_ICON = 22
_BREAK = re.compile(r"(?<!\d)\s+|\s+(?=\w{3})")  # any space but that before a unit


def scale_of(context: Context) -> float:
    return not_none(context.preferences).system.ui_scale or 1.0  # 0 with no window


def use_interface_font(context: Context) -> None:
    blf.size(FONT, not_none(context.preferences).ui_styles[0].widget.points * scale_of(context))


def width_of(text: str) -> float:
    return float(blf.dimensions(FONT, text)[0])


def wrapped(text: str, width: float) -> list[str]:
    lines: list[str] = []
    for word in _BREAK.split(text):
        if lines and width_of(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def lines_of(context: Context, text: str, room: float = 0) -> list[str]:
    """Wrap it for a box in the region, or in a `room` of unscaled pixels."""
    use_interface_font(context)
    width = room * scale_of(context) if room else not_none(context.region).width
    return wrapped(text, width - (_MARGINS + _ICON) * scale_of(context))


def draw_lines(layout: UILayout, lines: list[str], icon: Icon, is_error: bool = False) -> None:
    column = layout.column(align=True)
    column.alert, column.scale_y = is_error, 0.85
    for index, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def paragraph(
    layout: UILayout, context: Context, text: str, icon: Icon, is_error: bool = False
) -> None:
    draw_lines(layout, lines_of(context, text), icon, is_error)
