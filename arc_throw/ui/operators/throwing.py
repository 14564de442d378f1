"""The Throw operator, and what Throw Volley shares with it."""

from collections.abc import Sequence
from contextlib import suppress

from bpy.props import BoolProperty
from bpy.types import Context, Event, Operator

from ... import api
from ...core.curves.keys import MERGE_GAP
from ...core.errors import ThrowError
from ...core.motion.crowd import typical_of
from ...core.motion.result import Throw
from ...core.notes import figure
from ...core.settings.declarations import VOLLEY_SETTINGS, WARPS
from ...scene.data.subjects import Subject
from ...scene.data.world import current_frame, read_world
from ..forms import consistency, conversion, modes
from ..forms.arguments import ThrowArguments
from ..forms.context import Form, manager_in, scene_in
from ..forms.properties import THROW_FIELDS, form_properties, property_names, with_properties
from ..live import aims
from ..live.previews import settings_that_give
from ..live.session import session
from ..live.user import selection
from ..live.user.progress import showing_progress
from ..sidebar import fields
from .base import (
    SUBJECT_PROPERTIES,
    Polling,
    Refusing,
    Status,
    argument,
    edit_mode,
    is_button,
    no_target,
)

_MOST_WARNINGS = 5
_TARGET_CLEARED = "There is no target, so the throw stays as it was. Choose another in the sidebar."


def on_adjusted(form: Form, changed: str) -> None:
    """Answer a change in Adjust Last Operation. A script's arguments come here too."""
    if not form.is_filled:
        return
    if changed.removeprefix("use_") in VOLLEY_SETTINGS:
        consistency.tick_typed(form, changed)
    else:
        consistency.reconcile(form, changed)


THROW_PROPERTIES = {
    **form_properties(THROW_FIELDS, on_adjusted),
    **consistency.HIDDEN_PROPERTIES,
    **SUBJECT_PROPERTIES,
    "use_panel": argument(BoolProperty, "Use Panel", "Take the settings from the sidebar"),
    # Last, so that it is off while a script's arguments are set.
    "is_filled": argument(BoolProperty, "Filled", "Every setting is spelt out, to be adjusted"),
}


class Throwing(Refusing):
    """An operator with `THROW_PROPERTIES`, which Adjust Last Operation shows."""

    bl_options = {"REGISTER", "UNDO"}
    mode = modes.SINGLE  # which of the panel's forms it starts from
    has_target = True

    def has_settings(self) -> bool:
        return any(map(self.properties.is_property_set, property_names(THROW_FIELDS)))

    def panel_forms(self, context: Context) -> tuple[Form, Form]:
        return modes.forms_of(scene_in(context), self.mode)

    def panel_args(self, context: Context) -> ThrowArguments:
        return conversion.read(self.panel_forms(context)[0])

    def asked(self, context: Context) -> ThrowArguments:
        form = self.properties
        if form.is_filled:
            args = conversion.read(form)
        else:
            args = ThrowArguments.of(**conversion.passed_values(form, THROW_FIELDS))
        return self.panel_args(context).changed(**args.given) if form.use_panel else args

    def args(self, context: Context, subject: Subject | None) -> ThrowArguments:
        """Return what it is asked for. Beside a lone `subject`, the target may be selected."""
        args = self.asked(context)
        # In Adjust Last Operation, a target that was cleared must not come back from elsewhere.
        if not (args.is_complete or self.properties.is_filled):
            second = selection.second(context, subject) if subject else None
            args = args.changed(target=second or self.panel_args(context).given.get("target"))
        if not args.is_complete and args.given.get("spin") != "INHERIT":
            if self.properties.is_filled:
                raise ThrowError(_TARGET_CLEARED)
            way = "select it together with the object" if subject else "name one"
            raise ThrowError(
                f"There is no target; {way}, or pick one in the sidebar's Arc Throw tab. "
                "To just let it go, use Drop."
            )
        return args.changed(frame=args.given.get("frame", current_frame(scene_in(context))))

    def spell_out(self, context: Context, args: ThrowArguments, result: Throw) -> None:
        """Fill in the properties, as Adjust Last Operation runs the operator from these alone."""
        form, values = self.properties, conversion.in_force(args)
        if form.use_panel:
            panel, _options = self.panel_forms(context)
            panel.use_frame = panel.use_land_frame = False  # no use to the next throw
        frames = result.release_frame, result.apex_frame, result.land_frame
        marks, up = list(map(result.position, frames)), read_world(scene_in(context)).up
        form.is_filled, form.use_panel = True, False
        if any(values[name] for name in WARPS):  # which come on top of the arc's settings
            true = args.changed(**dict.fromkeys(WARPS))
            with suppress(ThrowError):
                result = api.solve(result.object, **true.keywords())
        conversion.fill(form, values, settings_that_give(result, marks, up, values["height_from"]))

    def draw(self, context: Context) -> None:
        layout, form = fields.split(self.layout), self.properties
        if self.has_target and not conversion.is_given(form, "apex"):
            fields.place(layout, context, form, "target")
        fields.draw_main(layout, context, form)
        for label, sections in fields.PAGE_SECTIONS.items():
            header, body = layout.panel(f"arc_throw_{label.lower()}", default_closed=True)
            header.label(text=label)
            if body:
                fields.draw(body, context, form, *sections)


def refused(context: Context) -> str:
    return session.preview.refusal if is_button(context) and session.preview else ""


EACH_PROPERTIES = {
    **THROW_PROPERTIES,
    "use_selected": argument(
        BoolProperty, "Selected", "Also throw the other selected objects that have no throw yet"
    ),
}


class ThrowingEach(Throwing):
    """An operator with `EACH_PROPERTIES`, which gives each object a throw of its own."""

    def invoke(self, context: Context, event: Event) -> Status:
        self.properties.use_panel |= not self.has_settings()
        try:
            subject = self.subject(context)
            aims.turn_to(context, subject)  # the panel may be closed, or about something else
            frame = self.args(context, subject).given["frame"]
            edited = [stored.frame for stored in api.stored(subject.data) if stored.edited]
        except ThrowError:
            return self.execute(context)  # which reports it
        if any(abs(other - frame) < MERGE_GAP for other in edited):
            return confirm_overwrite(self, context, event, frame)
        return self.execute(context)

    def run(self, context: Context) -> None:
        subject, is_many = self.subject(context), self.properties.use_selected
        args = self.args(context, subject)
        others = selection.companions(context, subject, args.place) if is_many else ()
        things = [subject.data, *(s.data for s in others if not api.has_throws(s.data))]
        landings = {tracked.subject: tracked.landing_for(args) for tracked in session.shown}
        with showing_progress(context) as progress:
            results = api.throw_each(
                things, progress=progress, previewed=landings, **args.keywords()
            )
        self.spell_out(context, args, results[0])
        if session.focus and session.focus.subject == subject:
            session.pick(results[0].release_frame)
        report_warnings(self, results)


@with_properties(**EACH_PROPERTIES)
class ARC_THROW_OT_throw(ThrowingEach):
    """Key a physically right flight from where the object is to the target"""

    bl_idname = "arc_throw.throw"
    bl_label = "Throw"
    checks = edit_mode, no_target, refused


def confirm_overwrite(operator: Operator, context: Context, event: Event, frame: float) -> Status:
    return manager_in(context).invoke_confirm(
        operator,
        event,
        title="Overwrite Edited Keys?",
        message=f"The keys of the throw from frame {figure(frame)} were edited by hand.",
        confirm_text="Overwrite",
        icon="WARNING",
    )


def report_warnings(operator: Polling, results: Sequence[Throw]) -> None:
    warnings = list(
        dict.fromkeys(warning for result in typical_of(results) for warning in result.warnings)
    )
    for warning in warnings[:_MOST_WARNINGS]:
        operator.say("WARNING", warning)
    if len(warnings) > _MOST_WARNINGS:
        operator.report({"WARNING"}, f"And {len(warnings) - _MOST_WARNINGS:,} more warnings")
