"""Convert between the settings of a volley as a whole and their form."""

from dataclasses import replace
from typing import Any

from ...core.settings.declarations import VOLLEY_SETTINGS, Setting, VolleySettings
from ...core.settings.letting_go import NOT_IN_BURST
from ...scene.data.subjects import Subject
from . import conversion
from .arguments import ThrowArguments
from .context import Form

# A new volley does not put all of its members on one path.
_TO_START_WITH = {"spread": 2.0, "stagger": 12.0, "variation": 0.1}
PANEL_SETTINGS = {
    name: replace(setting, default=_TO_START_WITH.get(name, setting.default))
    for name, setting in VOLLEY_SETTINGS.items()
}
_DEFAULTS = {name: setting.default for name, setting in VOLLEY_SETTINGS.items()}


def spread_of(form: Form, args: ThrowArguments) -> float:
    """Return the Spread in force. Until one is typed in, a mesh has 0 and is landed all over."""
    place = args.given.get("target")
    is_mesh = isinstance(place, Subject) and place.is_mesh
    is_needless = args.place is None or (is_mesh and form.scatter)
    return 0.0 if is_needless and not form.is_property_set("spread") else float(form.spread)


def applying(form: Form, args: ThrowArguments, is_burst: bool = False) -> list[Setting]:
    values: Any = conversion.settings_in(form, VolleySettings)
    values = replace(values, spread=spread_of(form, args))
    unused = NOT_IN_BURST if is_burst else ()
    return [s for s in VOLLEY_SETTINGS.values() if s.applies(values) and s.name not in unused]


def read(form: Form, args: ThrowArguments, is_burst: bool = False) -> ThrowArguments:
    """Return the volley's settings that apply to this throw and differ from their defaults."""
    shown = conversion.shown_values(form, {s.name: s for s in applying(form, args, is_burst)})
    if "spread" in shown and not spread_of(form, args):
        del shown["spread"]
    return unusual(shown)


def as_set(form: Form, options: ThrowArguments) -> ThrowArguments:
    """Return the options without the values that the panel only starts from."""
    untouched = (name for name in _TO_START_WITH if not form.is_property_set(name))
    return options.changed(**dict.fromkeys(untouched))


def unusual(options: dict[str, Any]) -> ThrowArguments:
    return ThrowArguments.of(**{n: v for n, v in options.items() if v != _DEFAULTS[n]})


def fill(form: Form, options: ThrowArguments) -> None:
    conversion.fill(form, _DEFAULTS | dict(options.given))
