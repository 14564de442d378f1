"""Answer a change to one field, so that it counts and the form never contradicts itself.

The sidebar and Adjust Last Operation both go through here.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bpy.props import BoolProperty, StringProperty

from ...core.settings.declarations import (
    ARC_ROWS,
    ARC_SETTINGS,
    LAUNCH_SETTINGS,
    SETTINGS,
    SPINNING,
    STEERING,
    Kind,
    Section,
    Settings,
)
from ...core.settings.letting_go import AIMING
from ...core.settings.presets import PRESET_CONDITIONS, PRESETS
from . import conversion
from .arguments import ThrowArguments
from .context import Form
from .properties import FIELDS, THROW_FIELDS, has_switch

HIDDEN_PROPERTIES = {
    "is_burst": BoolProperty(options={"HIDDEN", "SKIP_SAVE"}),
    # Blender does not tell an update callback what the value was before.
    "last_conditions": StringProperty(default="{}", options={"HIDDEN", "SKIP_SAVE"}),
}
# Places, frames, collections and a given launch belong to one throw, so presets leave them alone.
IN_PRESETS = {
    name: setting
    for name, setting in SETTINGS.items()
    if setting.kind not in (Kind.PLACE, Kind.FRAME, Kind.COLLECTION) and name not in LAUNCH_SETTINGS
}
# A preset that has one setting of such a group replaces all of it.
_GROUPS = (
    {*ARC_SETTINGS, "height_from", "lob"} - {"apex", "via"},
    {name for name, setting in SETTINGS.items() if setting.section is Section.SPIN}
    - {"tip_axis", "pivot"},
)


@dataclass
class _PresetFile:
    is_running: bool = False  # it sets every field, whether that was in use or not


preset_file = _PresetFile()


def give(form: Form, name: str, value: object) -> None:
    """Set and tick a field as the user would, which unticks those that clash with it."""
    if has_switch(FIELDS[name]):
        setattr(form, f"use_{name}", value is not None)
    if value is not None or not has_switch(FIELDS[name]):
        setattr(form, name, value)


def tick_typed(form: Form, changed: str) -> None:
    """Tick the field that was typed in, and the one that it needs, such as Wind's air."""
    setting = FIELDS.get(changed)
    if setting is None or conversion.is_being_filled() or preset_file.is_running:
        return
    # Where a stand-in takes the typing, only scripts set the field itself.
    is_typed = has_switch(setting) and not hasattr(form, f"shown_{changed}")
    if is_typed and not conversion.is_given(form, changed):
        setattr(form, f"use_{changed}", True)
    if setting.needs and conversion.shown_value(form, setting) != setting.default:
        with conversion.filling():
            setattr(form, f"use_{setting.needs}", True)


def reconcile(
    form: Form, changed: str, solved: Callable[[Form, str], float | None] | None = None
) -> None:
    """Bring the other fields into line with the changed one. A newly ticked one takes `solved`."""
    if not conversion.is_being_filled():
        tick_typed(form, changed)
        old_conditions = json.loads(form.last_conditions)
        with conversion.filling():
            _resolve_clashes(form, changed, solved)
        _follow_preset(form, old_conditions)
    elif changed.removeprefix("use_") not in PRESET_CONDITIONS:
        return
    form.last_conditions = json.dumps(conversion.preset_conditions(form))


def _resolve_clashes(
    form: Form, changed: str, solved: Callable[[Form, str], float | None] | None
) -> None:
    name = changed.removeprefix("use_")
    if (setting := THROW_FIELDS.get(name)) is None:
        return
    is_place = setting.kind is Kind.PLACE
    if is_place:
        setattr(form, f"{name}_bone", "")
        setattr(form, f"use_{name}_location", False)
    if (is_place or name != changed) and conversion.is_given(form, name):
        if solved and not is_place and (value := solved(form, name)) is not None:
            setattr(form, name, value)  # so the arc stays as it is
        if needed := setting.needs:
            setattr(form, f"use_{needed}", True)
        conversion.fill(form, dict.fromkeys(_clashing(form, name)))
    if name in ("target", "apex") and conversion.is_given(form, name):
        conversion.fill(form, dict.fromkeys(LAUNCH_SETTINGS))
    asks_for_spin = (changed == "use_turns" and form.use_turns) or (
        changed in ("land_rotation", "spin_axis") and getattr(form, name) != setting.default
    )
    if changed == "slow_motion":  # a drag must not take the start past the end
        start, end, speed = form.slow_motion
        start = min(start, 0.99)
        form.slow_motion = start, min(max(end, start + 0.01), 1.0), min(max(speed, 0.01), 10.0)
    if name in SPINNING and conversion.is_given(form, name):
        conversion.fill(form, {"spin": "NONE"})
    if asks_for_spin and form.spin in ("NONE", "INHERIT"):
        form.spin = "TUMBLE"
    asks_for_tip = (changed == "use_depth" and form.use_depth) or (
        name in ("spin", "land_rotation")
        and getattr(form, name) in ("AIM", "TIP_FIRST", "EDGE_FIRST")
    )
    if asks_for_tip and form.contact == "BOTTOM":
        form.contact = "AUTO"


def _clashing(form: Form, name: str) -> list[str]:
    """Return the given settings that cannot be used together with this one."""
    found = {"apex"} if name == "target" else set()
    if name in ARC_SETTINGS and not form.is_burst:
        found |= set(ARC_SETTINGS).difference(*(row for row in ARC_ROWS if name in row))
    if name in STEERING and not preset_file.is_running:
        for other in STEERING:
            given: dict[str, Any] = {"preset": _preset_of(form), name: 1.0, other: 1.0}
            if not all(SETTINGS[each].applies(Settings(**given)) for each in (name, other)):
                found.add(other)
    return [other for other in found if conversion.is_given(form, other)]


def apply_preset(form: Form, preset: str | None) -> None:
    """Show a built-in preset's values and keep the user's others, or show the defaults."""
    given = conversion.read(form).given
    own = {n: v for n, v in given.items() if n not in IN_PRESETS and n != "land_frame"}
    if preset:
        replaced = set(PRESETS[preset])
        replaced.update(*(group for group in _GROUPS if group & replaced))
        if preset == "FLYING_DISC" or "spin" in replaced:  # its spin and the user's would clash
            replaced |= {*SPINNING, *_GROUPS[1]}
        own |= {n: v for n, v in _typed_values(form).items() if n not in replaced}
    args = ThrowArguments.of(**own | {"preset": preset, "contact": None})
    # Landing on its bottom goes with a target on the floor, and the target stays.
    is_typed = form.contact != unset_values(form)["contact"]
    if is_typed and (conversion.may_rest(args) if form.contact == "BOTTOM" else "contact" in own):
        args = args.changed(contact=form.contact)
    conversion.fill(form, conversion.in_force(args))
    if not preset:
        form.proposed = "{}"  # nothing is left of a proposal, nor of a choice against it


def _typed_values(form: Form) -> dict[str, object]:
    """Return the values that are not from the preset or by default, and what those need."""
    untouched = unset_values(form)
    shown = conversion.shown_values(form, {**IN_PRESETS, "land_frame": SETTINGS["land_frame"]})
    typed = {name: value for name, value in shown.items() if value != untouched[name]}
    return typed | {needed: shown[needed] for name in typed if (needed := SETTINGS[name].needs)}


def unset_values(form: Form) -> Mapping[str, object]:
    """Return what each field would show if the user had left it alone."""
    return conversion.preset_values(_preset_of(form), conversion.preset_conditions(form))


def _preset_of(form: Form) -> str | None:
    return form.preset if form.preset in PRESETS else None


def _follow_preset(form: Form, old_conditions: dict[str, object]) -> None:
    """Show what the preset gives for a new ending or launch, in the fields that were untouched."""
    old, new = conversion.preset_values(_preset_of(form), old_conditions), unset_values(form)
    differing = {n: s for n, s in SETTINGS.items() if old[n] != new[n] and n not in AIMING}
    shown = conversion.shown_values(form, differing)
    conversion.fill(form, {name: new[name] for name in differing if shown[name] == old[name]})
