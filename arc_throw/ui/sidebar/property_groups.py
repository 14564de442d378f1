"""The panel's own properties: on the scene what is saved, on the window manager what is not.

The groups have no methods, for the reason given in `forms/callbacks.py`.
"""

import weakref
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, cast

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Object, PropertyGroup, Scene, WindowManager

from ...core.settings.declarations import (
    LAST_FRAME,
    SETTINGS,
    TRIPLES,
    VOLLEY_SETTINGS,
    Kind,
    Setting,
)
from ..forms import consistency, conversion, modes, proposals, volley_form
from ..forms.arguments import exists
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
from ..live import aims, handlers
from ..live.session import session
from ..live.tracking import is_held
from ..live.watcher import watcher

COLLECTION_TIP = "Throw this collection's objects, in place of the selected ones"
SNAP_TIP = "Move it onto the holder and turn it the same way. Otherwise it is taken as it lies"
PRESETS_LABEL = "Presets"


def _chosen(form: Form, name: str) -> int:
    return choice_number(getattr(form, name) or NO_CHOICE)


def _choose(form: Form, name: str, number: int) -> None:
    by_number = {choice_number(choice): choice for choice in SETTINGS[name].choices}
    with nullcontext() if form.is_burst else proposals.renewed(form):
        consistency.apply_preset(form, by_number.get(number))
    if form.is_burst and number not in by_number:
        modes.fill_burst_defaults(form)
    if form.is_burst and form.land_rotation == "TARGET":  # as a bottle has it
        form.land_rotation = "ANY"
    handlers.wake()
    # Blender keeps the name of the user's preset as the label of the menu.
    types: Any = bpy.types
    types.ARC_THROW_MT_presets.bl_label = PRESETS_LABEL


def _solved(_form: Form, name: str) -> float | None:
    if name == "frame" and bpy.context.scene and not session.picked:
        return float(bpy.context.scene.frame_current)
    return session.solved(bpy.context).get(name)


def _on_change(form: Form, changed: str) -> None:
    consistency.reconcile(form, changed, _solved)
    if conversion.is_being_filled():
        return
    handlers.wake()
    if form.is_burst:
        return
    is_aimed = changed in ("target", "apex") and conversion.is_given(form, changed)
    if is_aimed and isinstance(form.id_data, Scene):
        aims.disown(form.id_data)  # a script may have just selected what it is for
    # Only beside the open panel: a script that sets the fields gets just what it asked for.
    if consistency.preset_file.is_running or not (
        session.wants_trials and session.focus and session.is_sound()
    ):
        return
    if changed in ("spin", "land_rotation") and session.preview:
        proposals.suit_turns(form, session.preview.flight)
    if changed in ("bank", "via", "use_curve", "use_terminal_speed"):
        proposals.reconsider(form)
    if changed == "target_bone" and form.target_bone and not proposals.is_ending_chosen(form):
        occasion = proposals.Occasion("HAND", is_held(session.focus.subject))
        proposals.propose(form, proposals.endings(form, occasion)[0], occasion)


def _shown(form: Form, name: str) -> float:
    solved = None if conversion.is_given(form, name) else _solved(form, name)
    value = getattr(form, name) if solved is None else solved
    return round(value) if SETTINGS[name].kind is Kind.FRAME else float(value)


def _shown_number(setting: Setting) -> object:
    """Return a field that shows what the throw worked out, until it is touched and so given."""
    options: dict[str, Any] = {
        "options": set(),
        **accessors(_shown, consistency.give, setting.name),
    }
    if setting.kind is not Kind.FRAME:
        return value_property(setting, clamp=True, **options)
    # Dragging a float would land between frames.
    options |= {"name": setting.label, "description": setting.description}
    return IntProperty(min=-LAST_FRAME, max=LAST_FRAME, **options)


def _panel_settings(_owner: Form) -> Form:
    return session.form(bpy.context)


def _wake(_owner: Form) -> None:
    handlers.wake()


def _on_mode(options: Form) -> None:
    if options.mode == modes.BURST:
        modes.prepare_burst(cast(Scene, options.id_data))
    proposals.reconsider(options.settings)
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


def _on_scene_row_picked(state: Form) -> None:
    if not conversion.is_being_filled() and 0 <= state.scene_row < len(session.listing):
        _name, subject, frame = session.listing[state.scene_row]
        if exists(subject):
            session.show(bpy.context, subject, frame)
            handlers.wake()


@with_properties(
    **form_properties(THROW_FIELDS, _on_change, is_panel=True),
    **{
        f"shown_{name}": _shown_number(s)
        for name, s in SETTINGS.items()
        if has_switch(s) and s.kind not in TRIPLES
    },
    shown_preset=value_property(
        SETTINGS["preset"], clamp=True, options=set(), **accessors(_chosen, _choose, "preset")
    ),
    **consistency.HIDDEN_PROPERTIES,
    proposed=StringProperty(default="{}", options={"HIDDEN"}),
)
class ArcThrowSettings(PropertyGroup):
    """The settings of one throw."""


def _on_volley_change(form: Form, changed: str) -> None:
    consistency.tick_typed(form, changed)
    if not conversion.is_being_filled():
        handlers.wake()


def _shown_spread(form: Form, _name: str) -> float:
    return volley_form.spread_of(form, session.args(bpy.context))


@with_properties(
    **form_properties(volley_form.PANEL_SETTINGS, _on_volley_change, is_panel=True),
    shown_spread=value_property(
        VOLLEY_SETTINGS["spread"],
        clamp=True,
        options=set(),
        **accessors(_shown_spread, consistency.give, "spread"),
    ),
    collection=PointerProperty(
        type=Collection, name="Collection", description=COLLECTION_TIP, update=updater(_wake)
    ),
)
class ArcThrowVolley(PropertyGroup):
    """What a volley has beyond the settings of a throw."""


@with_properties(
    bone=StringProperty(),
    identity=StringProperty(),
    settings=PointerProperty(type=ArcThrowSettings),
)
class ArcThrowAim(PropertyGroup):
    """An object or a bone by name, and the settings of its next throw."""


@with_properties(
    settings=PointerProperty(type=ArcThrowSettings),
    aiming=PointerProperty(type=ArcThrowAim),
    aims=CollectionProperty(type=ArcThrowAim),
    pending_edit=StringProperty(options={"HIDDEN"}),
    volley=PointerProperty(type=ArcThrowVolley),
    burst=PointerProperty(type=ArcThrowSettings),
    burst_volley=PointerProperty(type=ArcThrowVolley),
    mode=EnumProperty(
        name="Next Throw", items=modes.ITEMS, options=set(), update=updater(_on_mode)
    ),
    holder=PointerProperty(type=Object, name="Holder", description="The object that carries it"),
    holder_bone=StringProperty(name="Bone", description="The holder's bone that carries it"),
    snap=BoolProperty(name="Snap to Holder", description=SNAP_TIP, options=set()),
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
        description="Poses to draw along the flight, where there is room. A fast spin gets more",
        default=6,
        min=0,
        max=50,
        options=set(),
        update=updater(_wake),
    ),
)
class ArcThrowScene(PropertyGroup):
    """The settings of the next throw and the next hold, and the options of the preview."""

    shown = property(weakref.proxy(_panel_settings))  # preset files are written against this name


class ArcThrowRow(PropertyGroup):
    """A place in the list of throws. What it shows is in the session."""


@with_properties(
    picked=PointerProperty(type=ArcThrowSettings),
    picked_volley=PointerProperty(type=ArcThrowVolley),
    rows=CollectionProperty(type=ArcThrowRow),
    row=IntProperty(name="Throw", description="The throw to edit", update=updater(_on_row_picked)),
    scene_rows=CollectionProperty(type=ArcThrowRow),
    scene_row=IntProperty(
        name="Throw", description="The throw to show", update=updater(_on_scene_row_picked)
    ),
    page=StringProperty(name="Page", description="The page of the panel that is open, if any"),
)
class ArcThrowWindow(PropertyGroup):
    """A copy of the stored throw that is being edited. Changing it makes no undo step."""


CLASSES = (
    ArcThrowSettings,
    ArcThrowVolley,
    ArcThrowAim,
    ArcThrowScene,
    ArcThrowRow,
    ArcThrowWindow,
)


def register() -> None:
    Scene.arc_throw = PointerProperty(type=ArcThrowScene)  # type: ignore[attr-defined]
    WindowManager.arc_throw = PointerProperty(type=ArcThrowWindow)  # type: ignore[attr-defined]


def unregister() -> None:
    del Scene.arc_throw, WindowManager.arc_throw  # type: ignore[attr-defined]
