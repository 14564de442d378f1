"""The Throw Volley and Burst operators."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Context, Event

from ... import api
from ...core.errors import ThrowError
from ...core.motion.crowd import typical_of
from ...core.motion.result import Throw
from ...core.settings.declarations import VOLLEY_SETTINGS
from ...core.settings.letting_go import with_burst_defaults
from ...scene.data.blender_types import Throwables
from ...scene.data.subjects import Place
from ..forms import conversion, modes, volley_form
from ..forms.arguments import ThrowArguments
from ..forms.context import Form, group_on, scene_in
from ..forms.properties import form_properties, with_properties
from ..live import aims
from ..live.session import session
from ..live.user import selection
from ..live.user.progress import showing_progress
from ..sidebar import fields
from ..sidebar.property_groups import COLLECTION_TIP
from .base import Status, argument, edit_mode, is_button, no_target
from .throwing import THROW_PROPERTIES, Throwing, on_adjusted, refused, report_warnings


def _other_selection(context: Context) -> str:
    form, focus = session.volley_form(context), session.focus
    if not is_button(context) or form.use_copies or form.collection or focus is None:
        return ""
    is_selected = focus.subject.owner.select_get() or focus.subject == selection.active(context)
    return "" if is_selected else "Select the objects to throw, with the one in the panel"


_PROPERTIES = {
    **form_properties(VOLLEY_SETTINGS, on_adjusted),
    **THROW_PROPERTIES,
    "collection": argument(bpy.props.StringProperty, "Collection", COLLECTION_TIP, is_shown=True),
}


class _ThrowingMany(Throwing):
    def invoke(self, context: Context, _event: Event) -> Status:
        self.properties.use_panel |= not (self.has_settings() or self._own_options())
        if not is_button(context) and (active := selection.active(context)):
            aims.turn_to(context, active)
        return self.execute(context)

    def throw(self, objects: Throwables, **arguments: Any) -> Sequence[Throw]:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        form, panel = self.properties, self.panel_forms(context)[1]
        form.is_burst = self.mode == modes.BURST
        own = self._own_options()
        copies = own.get("copies", panel.copies if form.use_panel and panel.use_copies else None)
        is_chosen = form.collection or form.object or own.get("copies")
        if form.use_panel and panel.collection and not is_chosen:
            form.collection = panel.collection.name
        one = self.subject(context) if not form.collection and (form.object or copies) else None
        args = self.args(context, one)
        options = (
            volley_form.read(panel, args, form.is_burst) if form.use_panel else ThrowArguments({})
        )
        # A script gets only what was set, unless the panel shows a volley.
        if not (self.options.is_invoke or group_on(context.scene).mode == self.mode):
            options = volley_form.as_set(panel, options)
        options = options.changed(**own)
        objects = one.data if one else self._crowd(context, args.place)
        with showing_progress(context) as progress:
            results = self.throw(
                objects, progress=progress, **options.keywords(), **args.keywords()
            )

        session.turn_to_volley(context, results, shows_first=bool(copies) and session.wants_trials)
        if form.use_panel or self.options.is_repeat:
            group_on(context.scene).mode = modes.SINGLE
        if self.options.is_repeat:  # the next volley goes on from these
            volley_form.fill(panel, options)
        volley_form.fill(form, options)
        # Open fields start from the longest flight, whose values the others can meet too.
        self.spell_out(context, args, max(typical_of(results), key=lambda t: t.flight_time))
        report_warnings(self, results)

    def _own_options(self) -> dict[str, Any]:
        form = self.properties
        if form.is_filled:
            return dict(volley_form.read(form, conversion.read(form), form.is_burst).given)
        options = conversion.passed_values(form, VOLLEY_SETTINGS)
        options = {name: value for name, value in options.items() if value is not None}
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
        form = self.properties
        args = ThrowArguments.of(target=(0, 0, 0))  # its Spread is spelt out, whatever the target
        settings = volley_form.applying(form, args, form.is_burst)
        fields.draw_each(fields.split(self.layout), context, form, settings)
        super().draw(context)


@with_properties(**_PROPERTIES)
class ARC_THROW_OT_volley(_ThrowingMany):
    """Throw the selected objects, a collection, or copies of the active object, all at once"""

    bl_idname = "arc_throw.volley"
    bl_label = "Throw Volley"
    checks = _other_selection, no_target, edit_mode, refused
    mode = modes.VOLLEY

    def throw(self, objects: Throwables, **arguments: Any) -> Sequence[Throw]:
        return api.volley(objects, **arguments)


@with_properties(**_PROPERTIES)
class ARC_THROW_OT_burst(_ThrowingMany):
    """Blow the selected objects away from a center or the 3D cursor, to tumble to rest"""

    bl_idname = "arc_throw.burst"
    bl_label = "Burst"
    checks = _other_selection, edit_mode, refused
    mode = modes.BURST

    def throw(self, objects: Throwables, **arguments: Any) -> Sequence[Throw]:
        return api.burst(objects, arguments.pop("target"), **arguments)

    def panel_forms(self, context: Context) -> tuple[Form, Form]:
        modes.prepare_burst(scene_in(context))
        return super().panel_forms(context)

    def asked(self, context: Context) -> ThrowArguments:
        args = super().asked(context)
        centre = args.place or scene_in(context).cursor.location[:]
        return ThrowArguments.of(**with_burst_defaults(args.given) | {"target": centre})
