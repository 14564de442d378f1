"""The fields of the keyed throw that is being edited, which hold a copy of its settings."""

from typing import NamedTuple

from bpy.types import Context

from ..forms import conversion, volley_form
from ..forms.arguments import ThrowArguments
from ..forms.context import Form, group_on
from . import pending_edits
from .listed import Listed
from .tracking import Tracked


class _Copy(NamedTuple):
    """Fields have single precision, so they do not give back just what was put in."""

    stored: ThrowArguments
    shown: ThrowArguments


class PickedForms:
    def __init__(self) -> None:
        self.args: _Copy | None = None
        self.options: _Copy | None = None  # those of its volley

    def forget(self) -> None:
        """Have the fields filled again."""
        self.args = None

    def load(self, context: Context, focus: Tracked, picked: Listed) -> None:
        """Fill the fields, unless they were filled from this same throw."""
        loaded = [copy and copy.stored for copy in (self.args, self.options)]
        if loaded == [picked.args, picked.options]:
            return
        state = group_on(context.window_manager)
        state.picked.is_burst = picked.stored.is_in_burst
        conversion.fill(state.picked, conversion.in_force(picked.args))
        volley_form.fill(state.picked_volley, picked.options)
        options = volley_form.read(state.picked_volley, picked.args, picked.stored.is_in_burst)
        self.args = _Copy(picked.args, conversion.read(state.picked))
        self.options = _Copy(picked.options, options)
        pending_edits.restore(context, focus, picked, state.picked)

    def unload(self, context: Context) -> None:
        state = group_on(context.window_manager)
        conversion.release_objects(state.picked)
        if self.options:
            volley_form.fill(state.picked_volley, ThrowArguments({}))
        self.args = self.options = None


def list_rows(state: Form, count: int, picked: int) -> None:
    """Give the list of throws a row for each, and highlight the picked one."""
    if (len(state.rows), state.row) != (count, picked):
        with conversion.filling():
            state.rows.clear()
            for _ in range(count):
                state.rows.add()
            state.row = picked
