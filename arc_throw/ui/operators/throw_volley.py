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
from ..forms import conversion, volley_form
from ..forms.arguments import ThrowArguments
from ..forms.context import group_on, scene_in
from ..forms.properties import form_properties, with_properties
from ..live import aims
from ..live.session import session
from ..live.user import selection
from ..live.user.progress import showing_progress
from ..sidebar import fields
from ..sidebar.property_groups import COLLECTION_TIP
from .base import Status, argument, edit_mode, is_button, no_target
from .throwing import THROW_PROPERTIES, Throwing, on_adjusted, report_warnings

# Of the panel's settings for a throw, those that a burst takes.
_OF_A_BURST = "target", "frame", "speed", "gravity_scale", "bounciness", "friction", "colliders"
_BURST_VARIATION = 0.3


def _already_keyed(context: Context) -> str:
    reason = "The panel shows a keyed throw; clear it, or click New Throw"
    return reason if is_button(context) and session.picked else ""


def _other_selection(context: Context) -> str:
    form, focus = group_on(context.scene).volley, session.focus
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
    is_burst = False

    def invoke(self, context: Context, _event: Event) -> Status:
        self.properties.use_panel |= not (self.has_settings() or self._own_options())
        if not is_button(context) and (active := selection.active(context)):
            aims.turn_to(context, active)
        return self.execute(context)

    def throw(self, objects: Throwables, **arguments: Any) -> Sequence[Throw]:
        raise NotImplementedError

    def panel_options(self, context: Context, args: ThrowArguments) -> ThrowArguments:
        return volley_form.read(group_on(context.scene).volley, args, self.is_burst)

    def run(self, context: Context) -> None:
        form, panel, own = self.properties, group_on(context.scene).volley, self._own_options()
        copies = own.get("copies", panel.copies if form.use_panel and panel.use_copies else None)
        is_chosen = form.collection or form.object or own.get("copies")
        if form.use_panel and panel.collection and not is_chosen:
            form.collection = panel.collection.name
        one = self.subject(context) if not form.collection and (form.object or copies) else None
        args = self.args(context, one)
        options = self.panel_options(context, args) if form.use_panel else ThrowArguments({})
        options = options.changed(**own)
        objects = one.data if one else self._crowd(context, args.place)
        with showing_progress(context) as progress:
            results = self.throw(
                objects, progress=progress, **options.keywords(), **args.keywords()
            )

        session.turn_to_volley(context, results, shows_first=bool(copies) and session.wants_trials)
        if self.options.is_repeat and not self.is_burst:  # the next volley goes on from these
            volley_form.fill(panel, options)
        volley_form.fill(form, options)
        # Open fields start from the longest flight, whose values the others can meet too.
        self.spell_out(context, args, max(typical_of(results), key=lambda t: t.flight_time))
        report_warnings(self, results)

    def _own_options(self) -> dict[str, Any]:
        form = self.properties
        if form.is_filled:
            return dict(volley_form.read(form, conversion.read(form), self.is_burst).given)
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
        fields.draw_each(
            fields.split(self.layout),
            context,
            form,
            volley_form.applying(form, args, self.is_burst),
        )
        super().draw(context)


@with_properties(**_PROPERTIES)
class ARC_THROW_OT_volley(_ThrowingMany):
    """Throw the selected objects, a collection, or copies of the active object, all at once"""

    bl_idname = "arc_throw.volley"
    bl_label = "Throw Volley"
    checks = _already_keyed, _other_selection, no_target, edit_mode

    def throw(self, objects: Throwables, **arguments: Any) -> Sequence[Throw]:
        return api.volley(objects, **arguments)


@with_properties(**_PROPERTIES)
class ARC_THROW_OT_burst(_ThrowingMany):
    """Blow the selected objects away from the target or the 3D cursor, to tumble to rest"""

    bl_idname = "arc_throw.burst"
    bl_label = "Burst"
    checks = _already_keyed, _other_selection, edit_mode
    is_burst = True

    def throw(self, objects: Throwables, **arguments: Any) -> Sequence[Throw]:
        return api.burst(objects, arguments.pop("target"), **arguments)

    def panel_args(self, context: Context) -> ThrowArguments:
        given = super().panel_args(context).given
        return ThrowArguments.of(**{name: given.get(name) for name in _OF_A_BURST})

    def panel_options(self, context: Context, args: ThrowArguments) -> ThrowArguments:
        """What a new volley starts with does not suit a burst."""
        is_typed = group_on(context.scene).volley.is_property_set
        own = {"stagger": None, "variation": _BURST_VARIATION}
        options = super().panel_options(context, args)
        return options.changed(**{name: own[name] for name in own if not is_typed(name)})

    def asked(self, context: Context) -> ThrowArguments:
        args = super().asked(context)
        centre = args.place or scene_in(context).cursor.location[:]
        given = args.given if self.properties.is_filled else with_burst_defaults(args.given)
        return ThrowArguments.of(**{**given, "target": centre})
