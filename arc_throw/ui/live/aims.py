"""A target belongs to the thing that it was chosen for, with the settings that went with it.

The scene's `settings` are those of its `aiming` thing. Other things' wait in its `aims`.
"""

from bpy.types import Context

from ...core.settings.declarations import Kind
from ...scene.data.dependencies import ancestors
from ...scene.data.subjects import Subject
from ..forms import conversion
from ..forms.arguments import is_alive
from ..forms.context import Form, group_on
from ..forms.properties import THROW_FIELDS
from . import proposals, selection

_OF_ONE_THING = [n for n, field in THROW_FIELDS.items() if field.kind in (Kind.PLACE, Kind.FRAME)]


def turn_to(context: Context, subject: Subject) -> None:
    """Make the next throw's settings those of this thing."""
    options = group_on(context.scene)
    form, before = options.settings, _subject_of(options.aiming)
    if subject == before:
        return
    _name(options.aiming, subject)
    if before is None:
        return  # a script or an older file has not said whose they are
    if conversion.read(form).place is not None:
        waiting = options.aims.add()
        _name(waiting, before)
        _copy(form, waiting.settings)
    index = next((i for i, aim in enumerate(options.aims) if _subject_of(aim) == subject), None)
    if index is not None:
        _copy(options.aims[index].settings, form)
        options.aims.remove(index)
    elif not _flies_with(context, subject, before):
        _start_afresh(form)


def _flies_with(context: Context, subject: Subject, other: Subject) -> bool:
    """Tell whether it was added to a selection, all of which is to be thrown at one target."""
    is_rig = subject.owner.pose and not (subject.bone and other.bone)
    if is_rig or subject in ancestors(other):
        return False
    return {subject, other} <= set(selection.selected(context))


def _start_afresh(form: Form) -> None:
    """Keep what says how things fly, as the next is often thrown in the same way."""
    proposals.withdraw(form)
    if form.contact == "BOTTOM" and conversion.may_rest(conversion.read(form)):
        form.contact = "AUTO"
    conversion.fill(form, dict.fromkeys(_OF_ONE_THING))


def keep_for_next(context: Context, form: Form) -> None:
    """Let the next throw start from the settings of a keyed one."""
    settings = group_on(context.scene).settings
    conversion.fill(settings, conversion.shown_values(form, THROW_FIELDS))
    # A Land Frame only gives the same flight from the same release.
    conversion.fill(settings, {} if form.use_land_frame else {"frame": None})


def drop_deleted(options: Form) -> None:
    """Point to no deleted object, as a pointer would keep it in the file."""
    for index, aim in reversed(list(enumerate(options.aims))):
        if _subject_of(aim) is None:
            options.aims.remove(index)
    if options.aiming.owner and not is_alive(options.aiming.owner):
        options.aiming.owner = None
        _start_afresh(options.settings)
    for form in options.settings, *(aim.settings for aim in options.aims):
        for name in _OF_ONE_THING:
            is_place = THROW_FIELDS[name].kind is Kind.PLACE
            if is_place and getattr(form, name) and not is_alive(getattr(form, name)):
                conversion.fill(form, {name: None})


def _copy(source: Form, form: Form) -> None:
    conversion.fill(form, conversion.shown_values(source, THROW_FIELDS))
    form.proposed = source.proposed


def _name(aim: Form, subject: Subject) -> None:
    aim.owner, aim.bone = subject.owner, subject.bone


def _subject_of(aim: Form) -> Subject | None:
    return Subject(aim.owner, aim.bone) if aim.owner and is_alive(aim.owner) else None
