"""The operators behind the viewport's handles."""

from bpy.types import Context, Event
from mathutils import Vector

from ...core.errors import ThrowError
from ...core.motion.flight import Flight
from ..forms.consistency import give
from ..live import handlers
from ..live.previews import Preview
from ..live.session import session
from ..viewport import pointing, targets
from ..viewport.pointing import Pointer
from .following import Following


def _arc_to_drag() -> tuple[Preview, Flight]:
    if session.preview is None or session.preview.flight is None:
        raise ThrowError("There is no arc to drag; pick a target that is in reach.")
    return session.preview, session.preview.flight


class ARC_THROW_OT_drag_apex(Following):
    """Drag to set the height of the arc"""

    bl_idname = "arc_throw.drag_apex"
    bl_label = "Throw Height"
    hint = "Drag up or down    Shift: Precise    Esc: Cancel"

    def start(self, context: Context) -> None:
        preview, _flight = _arc_to_drag()
        self._apex = Vector(preview.sketch.marks[1].tolist())
        self._grabbed = Pointer(self._region, self._pixel).along(self._apex, self._up)
        self._height = preview.solved(session.form(context).height_from)["max_height"]
        # No arc is lower than its higher end, and one that only just gets there is unsteady.
        self._least = self._height - preview.solved("HIGHEST")["max_height"] + 0.01
        self._name = "max_height"
        for name in {"apex", "via"} & preview.args.given.keys():
            self.take(context, name, preview.args.given[name])

    def follow(self, context: Context, _event: Event) -> None:
        rise = Pointer(self._region, self._pixel).along(self._apex, self._up) - self._grabbed
        if self._name != "max_height":
            self.put(context, self._start + rise * self._up)
        else:
            give(session.form(context), "max_height", max(self._height + rise, self._least))


class ARC_THROW_OT_drag_curve(Following):
    """Drag sideways to bend the path. The spin follows"""

    bl_idname = "arc_throw.drag_curve"
    bl_label = "Throw Curve"
    hint = "Drag sideways    Shift: Precise    Esc: Cancel"

    def start(self, context: Context) -> None:
        _preview, flight = _arc_to_drag()
        self._bow, middle, left = flight.bow
        self._handle = Vector((middle + self._bow * left).tolist())
        self._left = Vector(left.tolist())
        self._grabbed = Pointer(self._region, self._pixel).along(self._handle, self._left)

    def follow(self, context: Context, _event: Event) -> None:
        moved = Pointer(self._region, self._pixel).along(self._handle, self._left) - self._grabbed
        give(session.form(context), "curve", self._bow + moved)

    def _move(self, context: Context, event: Event) -> None:
        super()._move(context, event)
        # Stop at the most that it can bend, so that the arc stays under the pointer's control.
        note = session.preview.note if session.preview else None
        if note and note.kind == "too_curved" and note.suggestion:
            give(session.form(context), *note.suggestion)
            handlers.refresh(context, budget=0.0)


class ARC_THROW_OT_drag_landing(Following):
    """Drag to move the target. It snaps to surfaces, unless Ctrl is held"""

    bl_idname = "arc_throw.drag_landing"
    bl_label = "Move Throw Target"
    hint = "Drag over a surface    Ctrl: No Snapping    Shift: Precise    Esc: Cancel"

    def start(self, context: Context) -> None:
        place = session.args(context).given.get("target")
        if place is None or not targets.is_movable(place):
            raise ThrowError("The target is animated, constrained or locked; move it yourself.")
        self.take(context, "target", place)
        self._pixel = pointing.pixel_at(self._start, self._region) or self._pixel
