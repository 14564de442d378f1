"""The panel's own properties: on the scene what is saved, on the window manager what is not.

The groups have no methods, for the reason given in `callbacks`.
"""

from typing import Any

import bpy
from bpy import props

from ...core.settings.declarations import LAST_FRAME, SETTINGS, Kind, Setting
from ..forms import conversion
from ..forms.arguments import Aim
from ..forms.callbacks import accessors, attribute, updater
from ..forms.properties import (
    FIELDS,
    NO_CHOICE,
    choice_number,
    has_switch,
    panel_properties,
    value_property,
    with_properties,
)
from ..live import handlers
from ..live.session import session
from . import volley_form

# These belong to one throw, so presets leave them alone.
NOT_IN_PRESETS = ("target", "apex", "frame", "land_frame", "colliders")
PRESETS_LABEL = "Presets"


def hold(form: Any, name: str, value: float) -> None:
    """Give a setting, and let go of those that clash with it."""
    setattr(form, f"use_{name}", True)
    setattr(form, name, value)


def apply_preset(form: Any, preset: str | None) -> None:
    """Show a built-in preset's values, or the defaults."""
    given = conversion.read(form).given
    own = {name: given.get(name) for name in NOT_IN_PRESETS if name != "land_frame"}
    aim = Aim.of(**own, preset=preset)
    # Landing on its bottom goes with a target on the floor, and the target stays.
    stays_on_floor = form.contact == "BOTTOM" and conversion.may_rest(aim)
    conversion.fill(form, aim.changed(contact="BOTTOM") if stays_on_floor else aim)
    handlers.wake()


def _chosen(form: Any, name: str) -> int:
    return choice_number(getattr(form, name) or NO_CHOICE)


def _choose(form: Any, name: str, number: int) -> None:
    by_number = {choice_number(choice): choice for choice in SETTINGS[name].choices}
    apply_preset(form, by_number.get(number))
    # Blender keeps the name of the user's preset as the label of the menu.
    types: Any = bpy.types
    types.ARC_THROW_MT_presets.bl_label = PRESETS_LABEL


def _solved(form: Any, name: str) -> float | None:
    if name == "frame" and bpy.context.scene and not session.picked:
        return float(bpy.context.scene.frame_current)
    return session.preview.solved(form.height_from).get(name) if session.preview else None


def _on_change(form: Any, changed: str) -> None:
    if not conversion.is_being_filled():
        with conversion.filling():
            _keep_consistent(form, changed)
        handlers.wake()


def _keep_consistent(form: Any, changed: str) -> None:
    """Let the control that was touched last win, so that the panel never contradicts itself."""
    name = changed.removeprefix("use_")
    if name not in FIELDS:
        return
    is_place = FIELDS[name].kind is Kind.PLACE
    if is_place:
        setattr(form, f"{name}_bone", "")
        setattr(form, f"use_{name}_location", False)
    if (is_place or name != changed) and conversion.is_given(form, name):
        if not is_place and (value := _solved(form, name)) is not None:
            setattr(form, name, value)  # so the arc stays as it is
        for other in ["apex"] if name == "target" else conversion.clashing(form, name):
            if FIELDS[other].kind is Kind.PLACE:
                conversion.fill_place(form, other, None)
            else:
                setattr(form, f"use_{other}", False)
    asks_for_spin = (changed == "use_turns" and form.use_turns) or (
        changed in ("land_rotation", "spin_axis") and getattr(form, name) != FIELDS[name].default
    )
    if asks_for_spin and form.spin == "NONE":
        form.spin = "TUMBLE"
    asks_for_tip = name in ("spin", "land_rotation") and getattr(form, name) in ("AIM", "TIP_FIRST")
    if asks_for_tip and form.contact == "BOTTOM":
        form.contact = "AUTO"


def _shown(form: Any, name: str) -> float:
    solved = None if conversion.is_given(form, name) else _solved(form, name)
    value = getattr(form, name) if solved is None else solved
    return round(value) if SETTINGS[name].kind is Kind.FRAME else float(value)


def _shown_number(setting: Setting) -> Any:
    """Return a field that shows what the throw worked out, until it is touched and so given."""
    options = {"options": set(), **accessors(_shown, hold, setting.name)}
    if setting.kind is not Kind.FRAME:
        return value_property(setting, clamp=True, **options)
    # Dragging a float would land between frames.
    texts: dict[str, Any] = {"name": setting.label, "description": setting.description}
    return props.IntProperty(min=-LAST_FRAME, max=LAST_FRAME, **texts, **options)


def _panel_settings(_owner: Any) -> Any:
    return session.form(bpy.context)


def _wake(_owner: Any) -> None:
    handlers.wake()


def _on_auto_update(_owner: Any) -> None:
    for tracked in session.tracked.values():
        tracked.is_touched = True
    handlers.wake()


def _on_row_picked(state: Any) -> None:
    throws = session.focus.throws if session.focus else []
    if not conversion.is_being_filled() and 0 <= state.row < len(throws):
        session.pick(throws[state.row].stored.frame)
        handlers.wake()


@with_properties(
    **panel_properties(_on_change),
    **{f"shown_{name}": _shown_number(s) for name, s in SETTINGS.items() if has_switch(s)},
    shown_preset=value_property(
        SETTINGS["preset"], clamp=True, options=set(), **accessors(_chosen, _choose, "preset")
    ),
)
class ArcThrowSettings(bpy.types.PropertyGroup):
    """The settings of one throw."""


@with_properties(
    **volley_form.properties(clamp=True, options=set()),
    collection=props.PointerProperty(
        type=bpy.types.Collection,
        name="Collection",
        description="Throw this collection's objects, in place of the selected ones",
    ),
)
class ArcThrowVolley(bpy.types.PropertyGroup):
    """What the next volley has beyond the settings of a throw."""


@with_properties(
    settings=props.PointerProperty(type=ArcThrowSettings),
    volley=props.PointerProperty(type=ArcThrowVolley),
    auto_update=props.BoolProperty(
        name="Auto Update",
        description="Key throws again when their target, rig or settings have changed. "
        "Keys that were edited by hand are left alone",
        default=True,
        options=set(),
        update=updater(_on_auto_update),
    ),
    show_preview=props.BoolProperty(
        name="Preview",
        description="Draw the flights of the selected objects in the viewport",
        default=True,
        options=set(),
        update=updater(_wake),
    ),
    show_handles=props.BoolProperty(
        name="Handles",
        description="Show handles for dragging the apex and the landing",
        default=True,
        options=set(),
        update=updater(_wake),
    ),
    check_clearance=props.BoolProperty(
        name="Obstacles",
        description="Mark where the flight passes through other objects",
        default=True,
        options=set(),
        update=updater(_wake),
    ),
    ghosts=props.IntProperty(
        name="Ghosts",
        description="Poses to draw along the flight, up to the landing. A fast spin gets more",
        default=6,
        min=0,
        max=50,
        options=set(),
        update=updater(_wake),
    ),
)
class ArcThrowScene(bpy.types.PropertyGroup):
    """The next throw's settings, and the options of the preview."""

    shown = attribute(_panel_settings)  # preset files are written against this name


class ArcThrowRow(bpy.types.PropertyGroup):
    """A place in the list of throws. What it shows is in the session."""


@with_properties(
    picked=props.PointerProperty(type=ArcThrowSettings),
    rows=props.CollectionProperty(type=ArcThrowRow),
    row=props.IntProperty(
        name="Throw", description="The throw to edit", update=updater(_on_row_picked)
    ),
)
class ArcThrowWindow(bpy.types.PropertyGroup):
    """A copy of the stored throw that is being edited. Changing it makes no undo step."""


CLASSES = (ArcThrowSettings, ArcThrowVolley, ArcThrowScene, ArcThrowRow, ArcThrowWindow)
_HOMES: tuple[tuple[Any, Any], ...] = (
    (bpy.types.Scene, ArcThrowScene),
    (bpy.types.WindowManager, ArcThrowWindow),
)


def register() -> None:
    for home, group in _HOMES:
        home.arc_throw = props.PointerProperty(type=group)


def unregister() -> None:
    for home, _group in _HOMES:
        del home.arc_throw
