"""What the panel sets up next: one throw, a volley or a burst.

A burst has forms of its own, as hardly any value that suits a throw suits it.
"""

from bpy.types import Scene

from ...core.settings.letting_go import with_burst_defaults
from . import conversion, volley_form
from .arguments import ThrowArguments
from .context import Form, group_on

SINGLE, VOLLEY, BURST = "SINGLE", "VOLLEY", "BURST"
ITEMS = (
    (SINGLE, "Single", "Give each selected object a throw of its own"),
    (VOLLEY, "Volley", "Throw many objects or copies at the target, spread out in place and time"),
    (BURST, "Burst", "Blow objects away from a point, to tumble to rest"),
)
_BURST_VARIATION = 0.3


def forms_of(scene: Scene, mode: str) -> tuple[Form, Form]:
    """Return the form with the settings of a throw, and that with the settings of a volley."""
    group = group_on(scene)
    return (group.burst, group.burst_volley) if mode == BURST else (group.settings, group.volley)


def prepare_burst(scene: Scene) -> None:
    """Fill in a burst's forms, the first time that they are needed."""
    form, options = forms_of(scene, BURST)
    if not form.is_burst:
        form.is_burst = True
        fill_burst_defaults(form)
        volley_form.fill(options, ThrowArguments.of(variation=_BURST_VARIATION))


def fill_burst_defaults(form: Form) -> None:
    conversion.fill(form, with_burst_defaults({}))
