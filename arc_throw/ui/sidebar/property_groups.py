"""The panel's own properties: on the scene what is saved, on the window manager what is not.

The groups have no methods, for the reason given in `forms/callbacks.py`.
"""

import json
import weakref
from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Collection, PropertyGroup, Scene, WindowManager

from ...core.settings.declarations import (
    LAST_FRAME,
    LAUNCH_SETTINGS,
    SETTINGS,
    VOLLEY_SETTINGS,
    Kind,
    Setting,
)
from ...core.settings.letting_go import AIMING
from ...core.settings.presets import PRESET_CONDITIONS, PRESETS
from ..forms import conversion
from ..forms.arguments import ThrowArguments
from ..forms.callbacks import accessors, updater
from ..forms.context import Form
from ..forms.properties import (
    NO_CHOICE,
    THROW_FIELDS,
    choice_number,
    form_properties,
    has_switch,
    value_property,
    with_properties,
)
from ..live import handlers
from ..live.session import session
from ..live.watcher import watcher

# Places, frames, collections and a given launch belong to one throw, so presets leave them alone.
IN_PRESETS = {
    name: setting
    for name, setting in SETTINGS.items()
    if setting.kind not in (Kind.PLACE, Kind.FRAME, Kind.COLLECTION) and name not in LAUNCH_SETTINGS
}
# A preset says what is thrown, so the user's choice of how it ends outlasts choosing one.
_HOW_IT_ENDS = "ending", "shape", "rest_up", "bounciness", "friction"
COLLECTION_TIP = "Throw this collection's objects, in place of the selected ones"
PRESETS_LABEL = "Presets"


def hold(form: Form, name: str, value: float) -> None:
    """Give a setting, which switches off those that clash with it."""
    setattr(form, f"use_{name}", True)
    setattr(form, name, value)


def apply_preset(form: Form, preset: str | None) -> None:
    """Show a built-in preset's values, or the defaults."""
    given = conversion.read(form).given
    own = {n: v for n, v in given.items() if n not in IN_PRESETS and n != "land_frame"}
    if preset:
        kept = {name: SETTINGS[name] for name in _HOW_IT_ENDS if name not in PRESETS[preset]}
        untouched = conversion.preset_values(_preset_of(form), conversion.preset_conditions(form))
        own |= {n: v for n, v in conversion.shown_values(form, kept).items() if v != untouched[n]}
    args = ThrowArguments.of(**own, preset=preset)
    # Landing on its bottom goes with a target on the floor, and the target stays.
    if form.contact == "BOTTOM" and conversion.may_rest(args):
        args = args.changed(contact="BOTTOM")
    conversion.fill(form, conversion.in_force(args))
    handlers.wake()


def _preset_of(form: Form) -> str | None:
    return form.preset if form.preset in PRESETS else None


def _follow_preset(form: Form, old_conditions: dict[str, object]) -> None:
    """Show what the preset gives for a new ending or launch, in the fields that were untouched."""
    old = conversion.preset_values(_preset_of(form), old_conditions)
    new = conversion.preset_values(_preset_of(form), conversion.preset_conditions(form))
    differing = {n: s for n, s in SETTINGS.items() if old[n] != new[n] and n not in AIMING}
    shown = conversion.shown_values(form, differing)
    conversion.fill(form, {name: new[name] for name in differing if shown[name] == old[name]})


def _chosen(form: Form, name: str) -> int:
    return choice_number(getattr(form, name) or NO_CHOICE)


def _choose(form: Form, name: str, number: int) -> None:
    by_number = {choice_number(choice): choice for choice in SETTINGS[name].choices}
    apply_preset(form, by_number.get(number))
    # Blender keeps the name of the user's preset as the label of the menu.
    types: Any = bpy.types
    types.ARC_THROW_MT_presets.bl_label = PRESETS_LABEL


def _solved(form: Form, name: str) -> float | None:
    if name == "frame" and bpy.context.scene and not session.picked:
        return float(bpy.context.scene.frame_current)
    return session.preview.solved(form.height_from).get(name) if session.preview else None


def _on_change(form: Form, changed: str) -> None:
    if not conversion.is_being_filled():
        old_conditions = json.loads(form.last_conditions)
        with conversion.filling():
            _keep_consistent(form, changed)
        _follow_preset(form, old_conditions)
        handlers.wake()
    elif changed.removeprefix("use_") not in PRESET_CONDITIONS:
        return
    form.last_conditions = json.dumps(conversion.preset_conditions(form))


def _keep_consistent(form: Form, changed: str) -> None:
    """Let the control that was touched last win, so that the panel never contradicts itself."""
    name = changed.removeprefix("use_")
    if (setting := THROW_FIELDS.get(name)) is None:
        return
    is_place = setting.kind is Kind.PLACE
    if is_place:
        setattr(form, f"{name}_bone", "")
        setattr(form, f"use_{name}_location", False)
    if (is_place or name != changed) and conversion.is_given(form, name):
        if not is_place and (value := _solved(form, name)) is not None:
            setattr(form, name, value)  # so the arc stays as it is
        for other in ["apex"] if name == "target" else conversion.clashing(form, name):
            conversion.fill(form, {other: None})
    if name in ("target", "apex") and conversion.is_given(form, name):
        conversion.fill(form, dict.fromkeys(LAUNCH_SETTINGS))
    asks_for_spin = (changed == "use_turns" and form.use_turns) or (
        changed in ("land_rotation", "spin_axis") and getattr(form, name) != setting.default
    )
    if asks_for_spin and form.spin in ("NONE", "INHERIT"):
        form.spin = "TUMBLE"
    asks_for_tip = (changed == "use_depth" and form.use_depth) or (
        name in ("spin", "land_rotation")
        and getattr(form, name) in ("AIM", "TIP_FIRST", "EDGE_FIRST")
    )
    if asks_for_tip and form.contact == "BOTTOM":
        form.contact = "AUTO"


def _shown(form: Form, name: str) -> float:
    solved = None if conversion.is_given(form, name) else _solved(form, name)
    value = getattr(form, name) if solved is None else solved
    return round(value) if SETTINGS[name].kind is Kind.FRAME else float(value)


def _shown_number(setting: Setting) -> object:
    """Return a field that shows what the throw worked out, until it is touched and so given."""
    options: dict[str, Any] = {"options": set(), **accessors(_shown, hold, setting.name)}
    if setting.kind is not Kind.FRAME:
        return value_property(setting, clamp=True, **options)
    # Dragging a float would land between frames.
    options |= {"name": setting.label, "description": setting.description}
    return IntProperty(min=-LAST_FRAME, max=LAST_FRAME, **options)


def _panel_settings(_owner: Form) -> Form:
    return session.form(bpy.context)


def _wake(_owner: Form, _changed: str = "") -> None:
    handlers.wake()


def _on_auto_update(_owner: Form) -> None:
    for tracked in watcher.tracked.values():
        tracked.is_touched = True
    handlers.wake()


def _option(name: str, about: str, on_change: Callable[[Form], None] = _wake) -> object:
    update = updater(on_change)
    return BoolProperty(name=name, description=about, default=True, options=set(), update=update)


def _on_row_picked(state: Form) -> None:
    throws = session.focus.throws if session.focus else []
    if not conversion.is_being_filled() and 0 <= state.row < len(throws):
        session.pick(throws[state.row].stored.frame)
        handlers.wake()


@with_properties(
    **form_properties(THROW_FIELDS, _on_change),
    **{
        f"shown_{name}": _shown_number(s)
        for name, s in SETTINGS.items()
        if has_switch(s) and s.kind is not Kind.VELOCITY
    },
    shown_preset=value_property(
        SETTINGS["preset"], clamp=True, options=set(), **accessors(_chosen, _choose, "preset")
    ),
    # Blender does not tell an update callback what the value was before.
    last_conditions=StringProperty(default="{}", options={"HIDDEN"}),
)
class ArcThrowSettings(PropertyGroup):
    """The settings of one throw."""


@with_properties(
    **form_properties(VOLLEY_SETTINGS, _wake),
    collection=PointerProperty(type=Collection, name="Collection", description=COLLECTION_TIP),
)
class ArcThrowVolley(PropertyGroup):
    """What the next volley has beyond the settings of a throw."""


@with_properties(
    settings=PointerProperty(type=ArcThrowSettings),
    volley=PointerProperty(type=ArcThrowVolley),
    auto_update=_option(
        "Auto Update",
        "Key throws again when their target, rig or settings have changed. "
        "Keys that were edited by hand are left alone",
        _on_auto_update,
    ),
    show_preview=_option("Preview", "Draw the flights of the selected objects in the viewport"),
    show_handles=_option("Handles", "Show handles for dragging the apex and the landing"),
    check_clearance=_option("Obstacles", "Mark where the flight passes through other objects"),
    ghosts=IntProperty(
        name="Ghosts",
        description="Poses to draw along the flight, up to the landing. A fast spin gets more",
        default=6,
        min=0,
        max=50,
        options=set(),
        update=updater(_wake),
    ),
)
class ArcThrowScene(PropertyGroup):
    """The next throw's settings, and the options of the preview."""

    shown = property(weakref.proxy(_panel_settings))  # preset files are written against this name


class ArcThrowRow(PropertyGroup):
    """A place in the list of throws. What it shows is in the session."""


@with_properties(
    picked=PointerProperty(type=ArcThrowSettings),
    rows=CollectionProperty(type=ArcThrowRow),
    row=IntProperty(name="Throw", description="The throw to edit", update=updater(_on_row_picked)),
)
class ArcThrowWindow(PropertyGroup):
    """A copy of the stored throw that is being edited. Changing it makes no undo step."""


CLASSES = (ArcThrowSettings, ArcThrowVolley, ArcThrowScene, ArcThrowRow, ArcThrowWindow)


def register() -> None:
    Scene.arc_throw = PointerProperty(type=ArcThrowScene)  # type: ignore[attr-defined]
    WindowManager.arc_throw = PointerProperty(type=ArcThrowWindow)  # type: ignore[attr-defined]


def unregister() -> None:
    del Scene.arc_throw, WindowManager.arc_throw  # type: ignore[attr-defined]
