"""Throw."""

from typing import Any

import bpy
from bpy import props

from ... import api
from ...core.curves.keys import MERGE_GAP
from ...core.errors import ThrowError
from ...core.motion.result import Throw
from ...core.notes import figure
from ...scene.data.subjects import Subject
from ...scene.data.world import current_frame, read_world
from ..forms import conversion
from ..forms.arguments import Aim
from ..forms.properties import PROPERTY_NAMES, operator_properties, with_properties
from ..live import selection
from ..live.previews import levels_of, settings_that_give
from ..live.session import IN_PANEL, NO_TARGET, session
from ..sidebar import fields
from .base import UNSEEN, Refusing, Status, subject_of, subject_properties

_MOST_WARNINGS = 5


def form_properties() -> dict[str, Any]:
    return {
        "use_panel": props.BoolProperty(
            name="Use Panel", description="Take the settings from the sidebar", options=UNSEEN
        ),
        "is_filled": props.BoolProperty(
            name="Filled", description="Every setting is spelt out, to be adjusted", options=UNSEEN
        ),
    }


@with_properties(
    **operator_properties(),
    **subject_properties(),
    use_selected=props.BoolProperty(
        name="Selected",
        description="Also throw the other selected objects that have no throw yet",
        options=UNSEEN,
    ),
    **form_properties(),
)
class ARC_THROW_OT_throw(Refusing, bpy.types.Operator):
    """Key a physically right flight from where the object is to the target"""

    bl_idname = "arc_throw.throw"
    bl_label = "Throw"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if reason := super().obstacle(context):
            return reason
        if not getattr(context, IN_PANEL, None):
            return ""  # the call may bring its own object and target
        if session.aim(context).place is None:
            return NO_TARGET
        return session.preview.refusal.removesuffix(".") if session.preview else ""

    def invoke(self: Any, context: Any, event: Any) -> Status:
        self.use_panel |= not has_settings(self)
        try:
            subject = subject_of(self, context)
            frame = aim_of(self, context, subject).given["frame"]
            edited = [stored.frame for stored in api.stored(subject.data) if stored.edited]
        except ThrowError:
            return set(self.execute(context))  # which reports it
        if any(abs(other - frame) < MERGE_GAP for other in edited):
            return confirm_overwrite(self, context, event, frame)
        return set(self.execute(context))

    def run(self: Any, context: Any) -> None:
        subject = subject_of(self, context)
        aim = aim_of(self, context, subject)
        others = selection.companions(context, subject, aim.place) if self.use_selected else ()
        things = [subject.data, *(s.data for s in others if not api.has_throws(s.data))]
        results = api.throw_each(things, **aim.arguments())
        spell_out(self, context, aim, results[0])
        if session.focus and session.focus.subject == subject:
            session.pick(results[0].release_frame)
        report_results(self, results)

    def draw(self, context: Any) -> None:
        draw_settings(self, context)


def has_settings(operator: Any) -> bool:
    return any(map(operator.properties.is_property_set, PROPERTY_NAMES))


def aim_of(operator: Any, context: Any, subject: Subject | None) -> Aim:
    """Return what the operator is asked for. Beside a lone `subject`, a target may be selected."""
    read = conversion.read if operator.is_filled else conversion.read_arguments
    aim = read(operator.properties)
    if operator.use_panel:
        aim = conversion.read(context.scene.arc_throw.settings).changed(**aim.given)
    if aim.place is None:
        in_panel = conversion.read(context.scene.arc_throw.settings).given.get("target")
        second = selection.second(context, subject) if subject else None
        aim = aim.changed(target=second or in_panel)
    if aim.place is None:
        way = "select it together with the object" if subject else "name one"
        raise ThrowError(f"There is no target; {way}, or pick one in the sidebar's Arc Throw tab.")
    return aim if "frame" in aim.given else aim.changed(frame=current_frame(context.scene))


def spell_out(operator: Any, context: Any, aim: Aim, result: Throw) -> None:
    """Fill in the operator's properties, as Adjust Last Operation runs it from these alone."""
    if operator.use_panel:
        panel = context.scene.arc_throw.settings
        panel.use_frame = panel.use_land_frame = False  # no use to the next throw
    conversion.fill(operator.properties, aim, _solved(result, aim, context.scene))
    operator.is_filled, operator.use_panel = True, False


def draw_settings(operator: Any, context: Any) -> None:
    layout, form = fields.split(operator.layout), operator.properties
    fields.place(layout, context, form, "apex" if conversion.is_given(form, "apex") else "target")
    fields.draw(layout, context, form, ("frame", *fields.MAIN))
    for title, names in fields.SECTIONS.items():
        header, body = layout.panel(f"arc_throw_{title.lower()}", default_closed=True)
        header.label(text=title)
        if body:
            fields.draw(body, context, form, [name for name in names if name != "apex"])


def _solved(result: Throw, aim: Aim, scene: Any) -> dict[str, float]:
    frames = result.release_frame, result.apex_frame, result.land_frame
    levels = levels_of([result.position(frame) for frame in frames], read_world(scene).up)
    return settings_that_give(result, levels, conversion.in_force(aim)["height_from"])


def confirm_overwrite(operator: Any, context: Any, event: Any, frame: float) -> Status:
    return set(
        context.window_manager.invoke_confirm(
            operator,
            event,
            title="Overwrite Edited Keys?",
            message=f"The keys of the throw from frame {figure(frame)} were edited by hand.",
            confirm_text="Overwrite",
            icon="WARNING",
        )
    )


def report_results(operator: Any, results: list[Throw]) -> None:
    warnings = list(dict.fromkeys(warning for result in results for warning in result.warnings))
    for warning in warnings[:_MOST_WARNINGS]:
        operator.report({"WARNING"}, warning)
    if len(warnings) > _MOST_WARNINGS:
        operator.report({"WARNING"}, f"And {len(warnings) - _MOST_WARNINGS:,} more warnings")


CLASSES = (ARC_THROW_OT_throw,)
