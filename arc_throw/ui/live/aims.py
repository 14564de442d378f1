"""A target belongs to the thing that it was chosen for, with the settings that went with it.

The scene's `settings` are those of its `aiming` thing. Other things' wait in its `aims`. They hold
no pointer to the thing, which would keep it in the file once deleted, and is slow to change.
"""

from uuid import uuid4

from bpy.types import Context, Scene

from ...core.settings.declarations import SPINNING, Kind
from ...core.settings.letting_go import with_drop_defaults
from ...scene.data.dependencies import ancestors
from ...scene.data.subjects import Subject
from ..forms import conversion, modes, proposals
from ..forms.arguments import exists, is_alive
from ..forms.context import Form, group_on, scene_in
from ..forms.properties import THROW_FIELDS
from .listed import Listed
from .user import selection

_PLACES = [name for name, field in THROW_FIELDS.items() if field.kind is Kind.PLACE]
_FRAMES = [name for name, field in THROW_FIELDS.items() if field.kind is Kind.FRAME]

_loading = [uuid4().hex]  # a `session_uid` holds only until a file is opened


def forget_file() -> None:
    _loading[0] = uuid4().hex


def disown(scene: Scene) -> None:
    """Leave the next throw's settings to whichever thing the panel turns to next."""
    if (aiming := group_on(scene).aiming).name:
        aiming.name = ""


def turn_to(context: Context, subject: Subject) -> None:
    """Make the next throw's settings those of this thing."""
    scene = scene_in(context)
    options, form = group_on(scene), group_on(scene).settings
    before = _subject_of(scene, options.aiming)
    if subject == before or not scene.is_editable:
        return
    waiting = [_subject_of(scene, aim) for aim in options.aims]
    is_fresh = _has_place(form) and not options.aiming.name
    if before and _has_place(form):
        _name(aim := options.aims.add(), before)
        _copy(form, aim.settings)
    if subject in waiting:
        if not is_fresh:
            _copy(options.aims[waiting.index(subject)].settings, form)
        options.aims.remove(waiting.index(subject))
    elif options.aiming.name and not (before and _flies_with(context, subject, before)):
        _start_afresh(form)
    if _has_place(form):
        _name(options.aiming, subject)
    else:
        disown(scene)


def _flies_with(context: Context, subject: Subject, other: Subject) -> bool:
    """Tell whether it was added to a selection, all of which is to be thrown at one target."""
    is_rig = subject.owner.pose and not (subject.bone and other.bone)
    if is_rig or subject in ancestors(other):
        return False
    return {subject, other} <= set(selection.selected(context))


def _start_afresh(form: Form) -> None:
    """Keep what says how things fly, as the next is often thrown in the same way.

    A bend goes with its target, as a Via does.
    """
    proposals.withdraw(form)
    if form.contact == "BOTTOM" and conversion.may_rest(conversion.read(form)):
        form.contact = "AUTO"
    conversion.fill(form, dict.fromkeys((*_PLACES, *_FRAMES, *SPINNING)))


def keep_for_next(context: Context, picked: Listed, is_held: bool) -> None:
    """Let the next throw start from the settings of a keyed one that was just cleared."""
    form, cursor = group_on(context.window_manager).picked, scene_in(context).cursor.location
    values = conversion.shown_values(form, THROW_FIELDS)
    if picked.stored.is_let_go:
        dropping = with_drop_defaults({})
        values = {name: value for name, value in values.items() if value != dropping.get(name, ...)}
    if picked.stored.is_in_burst and values["target"] == conversion.as_shown(cursor[:]):
        values["target"] = None  # so that it goes on following the cursor
    if not is_held:
        values["grip"] = "FREE"
    # A Land Frame only gives the same flight from the same release.
    if picked.is_in_volley or not form.use_land_frame:
        values |= dict.fromkeys(_FRAMES)
    next_form, _options = modes.forms_of(scene_in(context), group_on(context.scene).mode)
    conversion.fill(next_form, values)


def tidy(scene: Scene) -> None:
    """Follow renamed things, and let go of deleted ones."""
    options = group_on(scene)
    _subject_of(scene, options.aiming)
    for index, aim in reversed(list(enumerate(options.aims))):
        if _subject_of(scene, aim) is None:
            options.aims.remove(index)
    for form in options.settings, options.burst, *(aim.settings for aim in options.aims):
        for name in _PLACES:
            if getattr(form, name) and not is_alive(getattr(form, name)):
                conversion.fill(form, {name: None})


def _has_place(form: Form) -> bool:
    return conversion.is_given(form, "target") or conversion.is_given(form, "apex")


def _copy(source: Form, form: Form) -> None:
    conversion.fill(form, conversion.shown_values(source, THROW_FIELDS))
    form.proposed = source.proposed


def _name(aim: Form, subject: Subject) -> None:
    names = subject.owner.name, subject.bone, f"{_loading[0]} {subject.owner.session_uid}"
    if (aim.name, aim.bone, aim.identity) != names:
        aim.name, aim.bone, aim.identity = names


def _subject_of(scene: Scene, aim: Form) -> Subject | None:
    """Find it, by its name if the file has just been opened, and note what it is called now."""
    if not aim.name:
        return None
    owner, (loading, _, uid) = scene.objects.get(aim.name), aim.identity.partition(" ")
    if loading == _loading[0] and not (owner and owner.session_uid == int(uid)):
        owner = next((obj for obj in scene.objects if obj.session_uid == int(uid)), None)
    if owner is None or not exists(subject := Subject(owner, aim.bone)):
        return None
    _name(aim, subject)
    return subject
