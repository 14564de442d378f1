"""The Throw Volley operator."""

from typing import Any

import bpy
from bpy.types import Context, Event

from ... import api
from ...core.errors import ThrowError
from ...core.settings.declarations import VOLLEY_SETTINGS, Section
from ...scene.data.blender_types import Throwables
from ...scene.data.subjects import Place, as_subject
from ..forms import conversion
from ..forms.context import group_on
from ..forms.properties import form_properties, with_properties
from ..live import aims, selection
from ..live.progress import showing_progress
from ..live.session import session
from ..live.watcher import watcher
from ..sidebar import fields
from ..sidebar.property_groups import COLLECTION_TIP
from .base import Status, argument, edit_mode, is_button, no_target
from .throwing import THROW_PROPERTIES, Throwing, on_adjusted, report_warnings


def _already_keyed(context: Context) -> str:
    reason = "The panel shows a keyed throw; clear it, or click New Throw"
    return reason if is_button(context) and session.picked else ""


def _other_selection(context: Context) -> str:
    form, focus = group_on(context.scene).volley, session.focus
    if not is_button(context) or form.use_copies or form.collection or focus is None:
        return ""
    is_selected = focus.subject.owner.select_get() or focus.subject == selection.active(context)
    return "" if is_selected else "Select the objects to throw, with the one in the panel"


@with_properties(
    **form_properties(VOLLEY_SETTINGS, on_adjusted),
    **THROW_PROPERTIES,
    collection=argument(bpy.props.StringProperty, "Collection", COLLECTION_TIP, is_shown=True),
)
class ARC_THROW_OT_volley(Throwing):
    """Throw the selected objects, a collection, or copies of the active object, all at once"""

    bl_idname = "arc_throw.volley"
    bl_label = "Throw Volley"
    checks = _already_keyed, _other_selection, no_target, edit_mode

    def invoke(self, context: Context, _event: Event) -> Status:
        self.properties.use_panel |= not (self.has_settings() or self._own_options())
        if not is_button(context) and (active := selection.active(context)):
            aims.turn_to(context, active)
        return self.execute(context)

    def run(self, context: Context) -> None:
        form, options = self.properties, self._own_options()
        if form.use_panel:
            panel = group_on(context.scene).volley
            options = conversion.shown_values(panel, VOLLEY_SETTINGS) | options
            is_chosen = form.collection or form.object or options["copies"] is not None
            if panel.collection and not is_chosen:
                form.collection = panel.collection.name
        is_one = not form.collection and (form.object or options.get("copies") is not None)
        one = self.subject(context) if is_one else None
        args = self.args(context, one)
        objects = one.data if one else self._crowd(context, args.place)
        with showing_progress(context) as progress:
            results = api.volley(objects, progress=progress, **options, **args.keywords())

        watcher.note_changed(as_subject(result.object).owner for result in results)
        session.pick(min(result.release_frame for result in results))
        if options.get("copies") and session.wants_trials:  # the original has no throw to show
            session.show(context, as_subject(results[0].object))
        conversion.fill(form, options)
        # Open fields start from the longest flight, whose values the others can meet too.
        self.spell_out(context, args, max(results, key=lambda result: result.flight_time))
        report_warnings(self, results)

    def _own_options(self) -> dict[str, Any]:
        form = self.properties
        read = conversion.shown_values if form.is_filled else conversion.passed_values
        options = read(form, VOLLEY_SETTINGS)
        if form.is_property_set("use_copies"):  # the switch alone overrules the panel's
            options["copies"] = form.copies if form.use_copies else None
        return options

    def _crowd(self, context: Context, target: Place | None) -> Throwables:
        if name := self.properties.collection:
            return conversion.look_up(bpy.data.collections, name, "collection")
        crowd = selection.crowd(context, target)
        if not crowd:
            raise ThrowError("There is nothing to throw; select objects, or give a collection.")
        return [subject.data for subject in crowd]

    def draw(self, context: Context) -> None:
        fields.draw(fields.split(self.layout), context, self.properties, Section.VOLLEY)
        super().draw(context)
