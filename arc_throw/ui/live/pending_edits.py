"""Give undo the edits to a keyed throw that could not be keyed, such as a refused value.

The fields of a keyed throw are outside Blender's undo. So each such edit is kept here under a
token, and the scene, which undo does restore, names the token that is in force.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple
from uuid import uuid4

import bpy
from bpy.types import Collection, Context

from ...scene.data.subjects import Subject
from ..forms import conversion
from ..forms.context import Form, group_on
from ..forms.properties import THROW_FIELDS
from .listed import Listed
from .tracking import Tracked, key_of


class _Named(NamedTuple):
    """Stands for a data-block, which undo may replace."""

    among: str
    name: str
    bone: str = ""


class _Edit(NamedTuple):
    throw: object
    values: Mapping[str, Any]


_edits: dict[str, _Edit] = {}


def forget() -> None:
    _edits.clear()


def record(context: Context, focus: Tracked, picked: Listed, form: Form | None) -> bool:
    """Note the form's edit, or with None that there is none. Tell whether that is news."""
    edit = _Edit(_throw(focus, picked), _values(form)) if form else None
    if edit == _in_force(context, focus, picked):
        return False
    token = group_on(context.scene).pending_edit = uuid4().hex if edit else ""
    if edit:
        _edits[token] = edit
    return True


def is_recorded(context: Context, focus: Tracked, picked: Listed, form: Form) -> bool:
    edit = _in_force(context, focus, picked)
    return edit is not None and edit.values == _values(form)


def restore(context: Context, focus: Tracked, picked: Listed, form: Form) -> None:
    if edit := _in_force(context, focus, picked):
        conversion.fill(form, {name: _found(value) for name, value in edit.values.items()})
        _edits[group_on(context.scene).pending_edit] = edit._replace(values=_values(form))


def discard(context: Context) -> None:
    group_on(context.scene).pending_edit = ""


def _in_force(context: Context, focus: Tracked, picked: Listed) -> _Edit | None:
    edit = _edits.get(group_on(context.scene).pending_edit)
    return edit if edit and edit.throw == _throw(focus, picked) else None


def _throw(focus: Tracked, picked: Listed) -> object:
    return key_of(focus.subject), {name: _named(v) for name, v in picked.args.given.items()}


def _values(form: Form) -> dict[str, Any]:
    return {name: _named(v) for name, v in conversion.shown_values(form, THROW_FIELDS).items()}


def _named(value: object) -> object:
    if isinstance(value, Subject):
        return _Named("objects", value.owner.name, value.bone)
    return _Named("collections", value.name) if isinstance(value, Collection) else value


def _found(value: object) -> object:
    if not isinstance(value, _Named):
        return value
    block = getattr(bpy.data, value.among).get(value.name)
    return Subject(block, value.bone) if block and value.among == "objects" else block
