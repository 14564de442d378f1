"""The base of the operators that follow the mouse.

Each changes the panel's settings or the target as it goes, and keys the outcome at the end, so
that all of it is one undo step.
"""

from bpy.types import Context, Event, Object
from mathutils import Vector

from ...core.errors import ThrowError
from ...scene.data.blender_types import not_none
from ...scene.data.subjects import Place, Subject
from ...scene.data.world import read_world
from ..forms import conversion
from ..forms.arguments import position
from ..forms.context import manager_in, scene_in
from ..forms.properties import THROW_FIELDS
from ..forms.proposals import FLOOR
from ..live import handlers
from ..live.session import session
from ..viewport import pointing, targets
from ..viewport.pointing import Pointer
from .base import Polling, Status, edit_mode, in_volley, key_changes, no_object, thrown

_PRECISE = 0.1  # of the mouse's movement, with Shift
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "NDOF_MOTION"}


def _no_viewport(context: Context) -> str:
    return "" if context.area and context.area.type == "VIEW_3D" else "It needs a 3D Viewport"


class Following(Polling):
    """A modal operator. Its `start` may `take` a place, which then follows the mouse."""

    bl_options = {"UNDO", "BLOCKING", "INTERNAL"}
    checks = _no_viewport, no_object, in_volley, edit_mode
    hint = ""
    confirming = "RELEASE"  # what the left button does to end it

    def start(self, context: Context) -> None:
        raise NotImplementedError

    def confirm(self, context: Context) -> None:
        """Have the last word before the outcome is keyed."""

    def invoke(self, context: Context, event: Event) -> Status:
        handlers.refresh(context, budget=0.0)
        self._region = pointing.region_under(context, event)
        self._mouse = pointing.pixel_of(event, self._region)
        self._pixel = self._mouse.copy()
        self._up = Vector(read_world(scene_in(context)).up.tolist())
        self._before = conversion.shown_values(session.form(context), THROW_FIELDS)
        self._has_moved = False
        self._object: Object | None = None
        try:
            self.start(context)
        except ThrowError as error:
            self.say("ERROR", str(error))
            return {"CANCELLED"}
        not_none(context.workspace).status_text_set(self.hint)
        manager_in(context).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            self.cancel(context)
            return {"CANCELLED"}
        is_click = event.type == "LEFTMOUSE" and event.value == self.confirming
        if is_click or (event.type in ("RET", "NUMPAD_ENTER") and event.value == "PRESS"):
            return self._finish(context, event)
        if event.type == "MOUSEMOVE" or (self._has_moved and event.type.endswith("_CTRL")):
            self._move(context, event)
        is_navigating = event.type in _NAVIGATION or event.type.startswith(("TRACKPAD", "NUMPAD"))
        return {"PASS_THROUGH" if is_navigating and self.confirming == "PRESS" else "RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self._object:
            self._object.location = self._location
        conversion.fill(session.form(context), self._before)
        self._leave(context)

    def _move(self, context: Context, event: Event) -> None:
        is_dragged = self.confirming == "RELEASE"
        if not is_dragged:
            self._region = pointing.region_under(context, event)
        mouse = pointing.pixel_of(event, self._region)
        threshold = not_none(context.preferences).inputs.drag_threshold_mouse
        if is_dragged and not self._has_moved and (mouse - self._mouse).length <= threshold:
            return
        self._pixel += (mouse - self._mouse) * (_PRECISE if event.shift and is_dragged else 1.0)
        self._mouse, self._has_moved = mouse, True
        self.follow(context, event)
        handlers.refresh(context, budget=0.0)
        handlers.wake()

    def _finish(self, context: Context, event: Event) -> Status:
        if self.confirming == "PRESS":
            self._move(context, event)
        if not self._has_moved:
            self.cancel(context)
            return {"CANCELLED"}
        self.confirm(context)
        key_changes(context)
        self._leave(context)
        return {"FINISHED"}

    def _leave(self, context: Context) -> None:
        if context.workspace:
            context.workspace.status_text_set(None)
        if context.window:
            context.window.cursor_modal_restore()
        handlers.wake()

    def take(self, context: Context, name: str, place: Place) -> None:
        """Begin to move the target or the apex, be it an object or a point."""
        self._name, self._start = name, position(place)
        movers = [] if thrown().bone else [thrown().owner]
        if isinstance(place, Subject):
            self._object, self._location = place.owner, place.owner.location.copy()
            movers.append(place.owner)
        self._ignored = {obj for mover in movers for obj in (mover, *mover.children_recursive)}
        is_marker = self._object is None or self._object.type == "EMPTY"
        may_rest = conversion.may_rest(session.args(context)) and not session.form(context).is_burst
        self._may_rest = is_marker and may_rest and not thrown().owner.pose

    def put(self, context: Context, point: Vector) -> None:
        if self._object:
            targets.move(self._object, point)
        else:
            conversion.fill(session.form(context), {self._name: point[:]})

    def follow(self, context: Context, event: Event) -> None:
        """Put what was taken on the surface under the pointer."""
        pointer = Pointer(self._region, self._pixel)
        hit = self._hit = None if event.ctrl else pointer.surface(context, self._ignored)
        self.put(context, hit[0] if hit else pointer.on_level(self._start, self._up))
        if self._may_rest:
            # With its origin on a floor, the object would end half sunk into it.
            on_surface = "BOTTOM" if hit and hit[1].dot(self._up) > FLOOR else "AUTO"
            session.form(context).contact = on_surface if hit else self._before["contact"]
