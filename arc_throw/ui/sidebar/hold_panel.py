"""The sub-panel that puts the object in a hand, lists its holds and bakes it."""

from weakref import WeakKeyDictionary

from bpy.types import Armature, Context, UILayout

from ... import api
from ...scene.data.blender_types import not_none
from ..forms import units
from ..forms.hold_form import hold_form
from ..live.session import session
from ..live.tracking import Tracked
from . import fields
from .panels import _focus_button, _SubPanel

_Rows = list[tuple[float, str]]  # each hold's frame, and its holder's name
# With the list of throws that they were read beside, which each new reading replaces.
_rows: WeakKeyDictionary[Tracked, tuple[object, _Rows]] = WeakKeyDictionary()


def _holds_of(focus: Tracked) -> _Rows:
    """Read them only after a change, as the panel is drawn on every frame of playback."""
    if focus not in _rows or _rows[focus][0] is not focus.throws:
        holds = api.holds(focus.subject.data)
        _rows[focus] = focus.throws, [(h.frame, h.holder.name if h.holder else "?") for h in holds]
    return _rows[focus][1]


class ARC_THROW_PT_hold(_SubPanel):
    bl_label = "Hold and Bake"

    def draw(self, context: Context) -> None:
        layout, form = self.begin(context), hold_form(context)
        column = layout.column()
        fields.labelled(column, "Holder").prop(form, "holder", text="")
        rig = form.holder.data if form.holder and isinstance(form.holder.data, Armature) else None
        if rig:
            fields.labelled(column, "Bone").prop_search(form, "holder_bone", rig, "bones", text="")
        fields.labelled(column, "").prop(form, "snap", text="Snap")
        hold = _focus_button(layout, context, "hold", "Hold")
        hold.holder, hold.snap = form.holder.name if form.holder else "", form.snap
        hold.holder_bone = form.holder_bone if rig else ""
        if rows := _holds_of(not_none(session.focus)):
            self._draw_holds(layout.box().column(), context, rows)
        layout.separator(factor=0.3)
        _focus_button(layout, context, "bake", "Bake a Copy")

    def _draw_holds(self, column: UILayout, context: Context, rows: _Rows) -> None:
        for frame, name in rows:
            row = column.split(factor=0.66)
            row.label(text=f"{units.frame(frame)} \N{RIGHTWARDS ARROW} {name}", translate=False)
            _focus_button(row, context, "clear_hold", "Delete").frame = frame
        if not not_none(session.focus).throws:  # or the Throws panel has this button
            _focus_button(column, context, "update", "Update")
