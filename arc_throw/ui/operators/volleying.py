"""Throw Volley."""

from typing import Any

import bpy
from bpy import props

from ... import api
from ...core.errors import ThrowError
from ...scene.data.subjects import as_subject
from ..forms import conversion
from ..forms.arguments import Aim
from ..forms.properties import operator_properties, with_properties
from ..live import selection
from ..live.progress import showing_progress
from ..live.session import IN_PANEL, NO_TARGET, session
from ..sidebar import fields, volley_form
from .base import Refusing, Status, subject_of, subject_properties
from .throwing import (
    aim_of,
    draw_settings,
    form_properties,
    has_settings,
    report_results,
    spell_out,
)


@with_properties(
    **operator_properties(),
    **volley_form.properties(clamp=False, options={"SKIP_SAVE"}),
    **subject_properties(),
    **form_properties(),
    collection=props.StringProperty(
        name="Collection",
        description="Throw this collection's objects, in place of the selected ones",
        options={"SKIP_SAVE"},
    ),
)
class ARC_THROW_OT_volley(Refusing, bpy.types.Operator):
    """Throw the selected objects, a collection, or copies of the active object, all at once"""

    bl_idname = "arc_throw.volley"
    bl_label = "Throw Volley"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if getattr(context, IN_PANEL, None):
            if session.picked:
                return "The panel shows a keyed throw; clear it, or click New under Throws"
            if session.aim(context).place is None:
                return NO_TARGET
        return super().obstacle(context)

    def invoke(self: Any, context: Any, _event: Any) -> Status:
        self.use_panel |= not (has_settings(self) or volley_form.read_arguments(self.properties))
        return set(self.execute(context))

    def run(self: Any, context: Any) -> None:
        options = self._options(context)
        is_one = not self.collection and (self.object or options.get("copies") is not None)
        one = subject_of(self, context) if is_one else None
        aim = aim_of(self, context, one)
        objects = one.data if one else self._crowd(context, aim)
        with showing_progress(context) as progress:
            results = api.volley(objects, progress=progress, **options, **aim.arguments())

        session.note_changed(as_subject(result.object).owner for result in results)
        session.pick(min(result.release_frame for result in results))
        volley_form.fill(self.properties, options)
        # Open fields start from the longest flight, whose values the others can meet too.
        spell_out(self, context, aim, max(results, key=lambda result: result.flight_time))
        report_results(self, results)

    def _options(self: Any, context: Any) -> dict[str, Any]:
        read = volley_form.read if self.is_filled else volley_form.read_arguments
        options = read(self.properties)
        if not self.use_panel:
            return options
        panel = context.scene.arc_throw.volley
        options = volley_form.read(panel) | options
        if panel.collection and not (self.collection or self.object) and options["copies"] is None:
            self.collection = panel.collection.name
        return options

    def _crowd(self: Any, context: Any, aim: Aim) -> Any:
        if self.collection:
            return conversion.named(bpy.data.collections, self.collection, "collection")
        crowd = selection.crowd(context, aim.place)
        if not crowd:
            raise ThrowError("There is nothing to throw; select objects, or give a collection.")
        return [subject.data for subject in crowd]

    def draw(self: Any, context: Any) -> None:
        volley_form.draw(fields.split(self.layout), self.properties)
        draw_settings(self, context)


CLASSES = (ARC_THROW_OT_volley,)
