"""The handlers that notice changes, and the one timer that acts on them and then goes to sleep."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Depsgraph, Scene

from ... import api
from ...scene.data.actions import active_action
from ...scene.data.blender_types import not_none
from ..forms import conversion
from ..forms.context import group_on, layer_in, manager_in, scene_in
from .auto_update import auto_update
from .previews import Preview
from .session import session
from .tracking import Tracked
from .user import activity
from .user.progress import showing_progress
from .watcher import watcher

BUDGET = 0.008  # seconds of work between redraws, beyond the panel's own throw
_QUIET = 0.12  # seconds without a change before keys are written
_POLL = 0.1  # seconds between looks, while it must wait
_MOST_CHECKED = 8  # flights that are checked for obstacles


@dataclass
class _TimerState:
    is_working: bool = False  # updates that come now are caused by our own temporary data
    is_new_file: bool = True  # opening a file changes nothing that keys should follow
    last_change: float = 0.0
    history_step: str = ""  # "undo" or "redo", if that was the last thing to happen
    was_playing: bool = False
    last_operator: int = 0
    appearance: object = None


_state = _TimerState()


class ARC_THROW_OT_record_edit(bpy.types.Operator):
    """Make the undo step for a change to a keyed throw"""

    bl_idname = "arc_throw.record_edit"
    bl_label = "Edit Throw"
    # Unlike a bare undo step, this closes Adjust Last Operation, which would discard the change.
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    def execute(self, _context: Context) -> set[Any]:
        return {"FINISHED"}


def wake() -> None:
    """Have the timer look at the scene. Safe from anywhere, drawing included."""
    _state.last_change = time.perf_counter()
    if not bpy.app.background and not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick, persistent=True)


def refresh(context: Context, budget: float = float("inf")) -> bool:
    """Bring the previews up to date now. Returns whether the seconds were enough for all."""
    with _working(context):
        if not bpy.app.background:
            session.wants_trials = activity.is_aiming(context) and not (
                activity.is_playing(context) and not session.form(context).use_frame
            )
        is_done = session.refresh(context, budget)
    _state.is_new_file = False
    _redraw(context)
    return is_done


def settle(context: Context, deadline: float = float("inf")) -> bool:
    """Key changes and finish the previews, once a drag is over. Returns whether all is done."""
    if watcher.note_hidden(context):
        return False
    with _working(context):
        has_keyed = auto_update.key_edits(context)
        # What a refusal rolled back is no change, or it would be tried again for ever.
        _state.is_working = not has_keyed
    if has_keyed or session.record_edit(context):
        operators: Any = bpy.ops
        operators.arc_throw.record_edit("EXEC_DEFAULT", True)
        return False
    with _working(context):
        if watcher.find_targets(deadline):
            return False  # the selection may take part in one of those throws
        # A new undo step would throw away all that can be redone.
        if not group_on(context.scene).auto_update or activity.can("redo"):
            for tracked in watcher.tracked.values():
                tracked.is_touched = False
        if auto_update.follow(deadline) or any(t.is_touched for t in watcher.tracked.values()):
            return False
    auto_update.record_step()
    with _working(context):
        session.renew_ghost(context)
        for tracked, preview in _unchecked(context):
            with showing_progress(context) as progress:
                tracked.finish(preview, progress)
            if time.perf_counter() > deadline:
                return False
        return not session.pose_ghost(context)


def _unchecked(context: Context) -> list[tuple[Tracked, Preview]]:
    options = group_on(context.scene)
    is_seen = options.show_preview or session.wants_trials
    first = list(session.previews())[:_MOST_CHECKED] if is_seen else []
    return [
        (tracked, preview)
        for tracked, preview in first
        if preview.awaits_landing
        or (options.check_clearance and not preview.is_checked and not preview.lacks_landing)
    ]


@contextmanager
def _working(context: Context) -> Iterator[None]:
    """Keep the updates that temporary data-blocks cause from counting as changes."""
    layer_in(context).update()
    was_working, _state.is_working = _state.is_working, True
    try:
        yield
        _state.is_working &= not auto_update.has_unrecorded_keys  # new keys are real changes
        layer_in(context).update()
    finally:
        _state.is_working = was_working


def _tick() -> float | None:
    if not bpy.context.window_manager or not bpy.context.window_manager.windows:
        return None
    if activity.is_rendering():
        return 5 * _POLL
    # A timer has no window, and the selection and undo need one.
    with bpy.context.temp_override(window=activity.main_window(bpy.context)):
        if bpy.context.mode in activity.MODES:
            return work(bpy.context)
    _state.history_step = ""
    return None  # what has changed is kept for the way back to Object Mode


def work(context: Context) -> float | None:
    """Do one turn of the timer. Return the seconds until the next, or None to go to sleep."""
    started, drawn = time.perf_counter(), _state.appearance
    _make_up_for_playback(context)
    is_done = refresh(context, BUDGET)
    if step := _state.history_step:
        with _working(context):
            is_between = auto_update.is_between_steps()
        # Adjust Last Operation undoes too, but leaves nothing to redo.
        if is_between and activity.can(step) and activity.can("redo"):
            getattr(bpy.ops.ed, step)()
        _state.history_step = ""
        return 0.0
    now = time.perf_counter()
    if not is_done:
        return 0.0
    if activity.is_playing(context):
        return _POLL
    # A search for a landing holds the window up, so the arc and its label are drawn first.
    is_drawn = _state.appearance == drawn
    if not is_drawn or now - _state.last_change < _QUIET or activity.is_dragging(context):
        # Poll quickly during a drag, but leave Blender at least as much time as we took.
        return max(0.01 if now - _state.last_change < 1 else _POLL / 2, now - started)
    is_settled = settle(context, now + 4 * BUDGET)
    _redraw(context)
    return None if is_settled else 0.0


def _make_up_for_playback(context: Context) -> None:
    """Blender reports no edit that it evaluates together with a new frame, so assume the worst."""
    operators = manager_in(context).operators
    last = operators[-1].as_pointer() if operators else 0
    if _state.was_playing and last != _state.last_operator:
        watcher.note_all_changed()
    _state.was_playing, _state.last_operator = activity.is_playing(context), last


def _redraw(context: Context) -> None:
    appearance = session.appearance()
    if appearance != _state.appearance:
        _state.appearance = appearance
        activity.redraw(context)


def _is_users_change(scene: Scene, depsgraph: Depsgraph | None) -> bool:
    if _state.is_working or depsgraph is None or depsgraph.mode == "RENDER":
        return False
    is_export = threading.current_thread() is not threading.main_thread()
    return not is_export and scene.original == bpy.context.scene


def _on_update(scene: Scene, depsgraph: Depsgraph | None) -> None:
    if depsgraph is None or not _is_users_change(scene, depsgraph):
        return
    if bpy.app.background and not watcher.tracked:
        return  # no preview or panel needs to know
    if not _state.is_new_file:
        watcher.note_names(update.id for update in depsgraph.updates if update.id)
        watcher.note_changed(
            not_none(update.id.original)
            for update in depsgraph.updates
            if (update.is_updated_transform or update.is_updated_geometry)
            and isinstance(update.id, bpy.types.Object)
        )
        # Keying a pose that is already showing changes only the action.
        if depsgraph.id_type_updated("ACTION"):
            keyed = {update.id.original for update in depsgraph.updates if update.id}
            rigs = (obj for obj in scene.objects if obj.pose)
            watcher.note_changed(rig for rig in rigs if active_action(rig) in keyed)
    wake()


def _on_frame_change(scene: Scene, depsgraph: Depsgraph | None) -> None:
    if _is_users_change(scene, depsgraph) and watcher.tracked:
        wake()


def _before_history(*_arguments: object) -> None:
    session.forget_data()
    watcher.forget()
    auto_update.forget_round()
    for manager in bpy.data.window_managers:
        conversion.release_objects(group_on(manager).picked)


def _after(step: str) -> Callable[..., None]:
    def handler(*_arguments: object) -> None:
        _state.history_step = step
        auto_update.note_restored_poses(scene_in(bpy.context))
        wake()

    return handler


def _on_load(*_arguments: object) -> None:
    session.forget_file()
    watcher.forget()
    auto_update.forget_file()
    api.drop_caches()
    _state.is_new_file, _state.history_step = True, ""
    wake()


_HANDLERS = (
    ("depsgraph_update_post", _on_update),
    ("frame_change_post", _on_frame_change),
    ("undo_pre", _before_history),
    ("redo_pre", _before_history),
    ("undo_post", _after("undo")),
    ("redo_post", _after("redo")),
    ("load_pre", _on_load),
    ("load_post", _on_load),
)


def register() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(persistent(handler))
    _on_load()


def unregister() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    _before_history()
    _on_load()
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
