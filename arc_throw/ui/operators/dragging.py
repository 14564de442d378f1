"""The operators that follow the mouse: the two handles, and Pick Target.

Each changes the panel's settings or the target as it goes, and keys the outcome at the end, so
that all of it is one undo step.
"""

from typing import Any

import bpy
from mathutils import Vector

from ...core.errors import ThrowError
from ...scene.data.blender_types import not_none
from ...scene.data.subjects import Subject
from ...scene.data.world import read_world
from ..forms import conversion
from ..live import handlers
from ..live.session import session
from ..sidebar.property_groups import hold
from ..viewport import pointing, targets
from ..viewport.pointing import Pointer
from .base import Polling, Status, key_changes, locked_settings, missing_object, thrown
from .targeting import new_target

_PRECISE = 0.1  # of the mouse's movement, with Shift
_FLOOR = 0.7  # how level a surface must be for the object to rest on it
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "NDOF_MOTION"}


class _Following(Polling):
    """Subclasses fill in `start` and `follow`, and `put_back` if they change more than settings."""

    hint = ""
    confirming = "RELEASE"  # what the left button does to end it
    _before: dict[str, Any]
    _region: Any
    _pixel: Any
    _up: Any

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if context.area is None or context.area.type != "VIEW_3D":
            return "It needs a 3D Viewport"
        return missing_object(context) or locked_settings() or super().obstacle(context)

    def start(self, context: Any) -> None:
        raise NotImplementedError

    def follow(self, context: Any, event: Any) -> None:
        raise NotImplementedError

    def put_back(self, context: Any) -> None:
        conversion.restore(session.form(context), self._before)

    def invoke(self: Any, context: Any, event: Any) -> Status:
        handlers.refresh(context, budget=0.0)
        self._region = pointing.region_under(context, event)
        self._mouse = pointing.pixel_of(event, self._region)
        self._pixel = self._mouse.copy()
        self._up = Vector(read_world(context.scene).up.tolist())
        self._before = conversion.snapshot(session.form(context))
        self._has_moved = False
        try:
            self.start(context)
        except ThrowError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        context.workspace.status_text_set(self.hint)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: Any, event: Any) -> Status:
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            self.cancel(context)
            return {"CANCELLED"}
        is_click = event.type == "LEFTMOUSE" and event.value == self.confirming
        if is_click or (event.type in ("RET", "NUMPAD_ENTER") and event.value == "PRESS"):
            return set(self._finish(context, event))
        if event.type == "MOUSEMOVE" or (self._has_moved and event.type.endswith("_CTRL")):
            self._move(context, event)
        is_navigating = event.type in _NAVIGATION or event.type.startswith(("TRACKPAD", "NUMPAD"))
        return {"PASS_THROUGH" if is_navigating and self.confirming == "PRESS" else "RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        self.put_back(context)
        self._leave(context)

    def _move(self: Any, context: Any, event: Any) -> None:
        is_dragged = self.confirming == "RELEASE"
        if not is_dragged:
            self._region = pointing.region_under(context, event)
        mouse = pointing.pixel_of(event, self._region)
        threshold = context.preferences.inputs.drag_threshold_mouse
        if is_dragged and not self._has_moved and (mouse - self._mouse).length <= threshold:
            return
        self._pixel += (mouse - self._mouse) * (_PRECISE if event.shift and is_dragged else 1.0)
        self._mouse, self._has_moved = mouse, True
        self.follow(context, event)
        handlers.refresh(context, budget=0.0)
        handlers.wake()

    def _finish(self: Any, context: Any, event: Any) -> Status:
        if self.confirming == "PRESS":
            self._move(context, event)
        if not self._has_moved:
            self.cancel(context)
            return {"CANCELLED"}
        key_changes(context)
        self._leave(context)
        return {"FINISHED"}

    def _leave(self, context: Any) -> None:
        if context.workspace:
            context.workspace.status_text_set(None)
        if context.window:
            context.window.cursor_modal_restore()
        handlers.wake()


class _MovingPlace(_Following):
    """Moves the target or the apex, be it an object or a point."""

    def take(self, context: Any, name: str, place: Any) -> None:
        self._name, self._start = name, targets.position(place)
        self._object = place.owner if isinstance(place, Subject) else None
        self._location = self._object.location.copy() if self._object else None
        movers = [thrown().owner] if not thrown().bone else []
        movers += [self._object] if self._object else []
        self._ignored = {obj for mover in movers for obj in (mover, *mover.children_recursive)}
        is_marker = self._object is None or self._object.type == "EMPTY"
        self._may_rest = (
            is_marker and not thrown().bone and conversion.may_rest(session.aim(context))
        )

    def put(self, context: Any, point: Any) -> None:
        if self._object:
            targets.move(self._object, point)
        else:
            conversion.fill_place(session.form(context), self._name, tuple(point))

    def snap(self, context: Any, event: Any) -> None:
        pointer = Pointer(self._region, self._pixel)
        hit = None if event.ctrl else pointer.surface(context, self._ignored)
        self.put(context, hit[0] if hit else pointer.on_level(self._start, self._up))
        if self._may_rest:
            # With its origin on a floor, the object would end half sunk into it.
            on_surface = "BOTTOM" if hit and hit[1].dot(self._up) > _FLOOR else "AUTO"
            session.form(context).contact = on_surface if hit else self._before["contact"]

    def put_back(self, context: Any) -> None:
        if self._object:
            self._object.location = not_none(self._location)
        super().put_back(context)


class ARC_THROW_OT_drag_apex(_MovingPlace, bpy.types.Operator):
    """Drag to set the height of the arc"""

    bl_idname = "arc_throw.drag_apex"
    bl_label = "Throw Height"
    bl_options = {"UNDO", "BLOCKING", "INTERNAL"}
    hint = "Drag up or down    Shift: Precise    Esc: Cancel"

    def start(self, context: Any) -> None:
        preview = session.preview
        if preview is None or preview.result is None:
            raise ThrowError("There is no arc to drag; pick a target that is in reach.")
        self._apex = Vector(preview.sketch.marks[1].tolist())
        self._grabbed = Pointer(self._region, self._pixel).along(self._apex, self._up)
        levels = preview.levels
        base = levels[session.form(context).height_from]
        self._height = levels["APEX"] - base
        # No arc is lower than its higher end, and one that only just gets there is unsteady.
        self._least = levels["HIGHEST"] - base + 0.01
        self._object, self._name = None, "max_height"
        if "apex" in preview.aim.given:
            self.take(context, "apex", preview.aim.place)

    def follow(self, context: Any, _event: Any) -> None:
        rise = Pointer(self._region, self._pixel).along(self._apex, self._up) - self._grabbed
        if self._name == "apex":
            self.put(context, self._start + rise * self._up)
        else:
            hold(session.form(context), "max_height", max(self._height + rise, self._least))


class ARC_THROW_OT_drag_landing(_MovingPlace, bpy.types.Operator):
    """Drag to move the target. It snaps to surfaces, unless Ctrl is held"""

    bl_idname = "arc_throw.drag_landing"
    bl_label = "Move Throw Target"
    bl_options = {"UNDO", "BLOCKING", "INTERNAL"}
    hint = "Drag over a surface    Ctrl: No Snapping    Shift: Precise    Esc: Cancel"

    def start(self, context: Any) -> None:
        place = session.aim(context).given.get("target")
        if not targets.is_movable(place):
            raise ThrowError("The target is animated, constrained or locked; move it yourself.")
        self.take(context, "target", place)
        self._pixel = pointing.pixel_at(self._start, self._region) or self._pixel

    def follow(self, context: Any, event: Any) -> None:
        self.snap(context, event)


class ARC_THROW_OT_pick_target(_MovingPlace, bpy.types.Operator):
    """Click a surface in the viewport to put the target there"""

    bl_idname = "arc_throw.pick_target"
    bl_label = "Pick Target"
    bl_options = {"UNDO"}
    hint = "Click where it should land    Ctrl: No Snapping    Esc: Cancel"
    confirming = "PRESS"

    def start(self, context: Any) -> None:
        place = session.aim(context).given.get("target")
        self._is_new = not _is_spare(place)
        if self._is_new:
            level = targets.position(place or thrown())
            place = Subject(new_target(context, level))
            context.view_layer.update()
        self.take(context, "target", place)
        context.window.cursor_modal_set("EYEDROPPER")

    def follow(self, context: Any, event: Any) -> None:
        self.snap(context, event)

    def put_back(self, context: Any) -> None:
        super().put_back(context)
        if self._is_new and self._object:
            bpy.data.objects.remove(self._object)


def _is_spare(place: Any) -> bool:
    """Tell whether it is a bare empty that no other throw or child would miss."""
    if not isinstance(place, Subject) or not targets.is_movable(place):
        return False
    owner = place.owner
    if owner.type != "EMPTY" or owner.children or owner.instance_type != "NONE":
        return False
    if any(t.volleys and owner.session_uid in t.aimed_at for t in session.tracked.values()):
        return False
    throws = (listed for tracked in session.tracked.values() for listed in tracked.throws)
    return not any(listed.aim.place == place for listed in throws if listed is not session.picked)


CLASSES = (ARC_THROW_OT_drag_apex, ARC_THROW_OT_drag_landing, ARC_THROW_OT_pick_target)
