"""What the operators share: whom they act on, why they are greyed, and how they refuse."""

from collections.abc import Callable
from typing import ClassVar, Literal

from bpy import props
from bpy.types import Context, Operator

from ...core.errors import ThrowError
from ...scene.data.subjects import Subject
from ..forms.context import group_on, layer_in, scene_in
from ..forms.conversion import look_up
from ..forms.wording import for_sidebar
from ..live import aims, handlers
from ..live.auto_update import auto_update
from ..live.session import IN_PANEL, NO_TARGET, session
from ..live.user import selection

Status = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]
Check = Callable[[Context], str]  # returns why an operator cannot run, or ""

_NO_OBJECT = "There is no active object; select the one to throw."


def argument(make: Callable[..., object], name: str, about: str, is_shown: bool = False) -> object:
    """Return an operator's property that is not remembered from its last call."""
    options = {"SKIP_SAVE"} if is_shown else {"HIDDEN", "SKIP_SAVE"}
    return make(name=name, description=about, options=options)


SUBJECT_PROPERTIES = {
    "object": argument(props.StringProperty, "Object", "The object, if not the active one"),
    "bone": argument(props.StringProperty, "Bone", "The armature's pose bone to act on"),
}


def is_button(context: Context) -> bool:
    """Tell whether it is a button in the panel. A script may bring its own object and target."""
    return bool(getattr(context, IN_PANEL, None))


def edit_mode(context: Context) -> str:
    return "Switch to Object Mode or Pose Mode first" if context.mode.startswith("EDIT") else ""


def no_object(context: Context) -> str:
    return "" if layer_in(context).objects.active or session.focus else "Select the object to throw"


def no_target(context: Context) -> str:
    return NO_TARGET if is_button(context) and not session.args(context).is_complete else ""


def in_volley(_context: Context) -> str:
    reason = "It is part of a volley, whose members differ; use the fields"
    return reason if session.is_in_volley else ""


class Polling(Operator):
    """An operator whose button says why it is greyed: by the first of its checks that objects."""

    checks: ClassVar[tuple[Check, ...]]

    @classmethod
    def poll(cls, context: Context) -> bool:
        reason = next(filter(None, (check(context) for check in cls.checks)), "")
        if reason:
            cls.poll_message_set(reason.removesuffix("."))  # Blender adds its own
        return not reason

    def say(self, level: Literal["WARNING", "ERROR"], message: str) -> None:
        """Report it in the sidebar's words, unless a script is calling."""
        is_by_hand = self.options.is_invoke or self.options.is_repeat
        self.report({level}, for_sidebar(message) if is_by_hand else message)


class Refusing(Polling):
    """An operator that does its work in `run`, where a ThrowError becomes a report."""

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Status:
        try:
            self.run(context)
        except ThrowError as error:
            self.say("ERROR", str(error))
            return {"CANCELLED"}
        finally:
            handlers.wake()
        return {"FINISHED"}

    def subject(self, context: Context) -> Subject:
        """Return the object or bone that `SUBJECT_PROPERTIES` name, or else the active one."""
        subject, bone = selection.active(context), self.properties.bone
        if name := self.properties.object:
            subject = Subject(look_up(scene_in(context).objects, name, "object"))
        if subject is None:
            raise ThrowError(_NO_OBJECT)
        if not bone:
            return subject
        if subject.owner.pose is None:
            raise ThrowError(f'"{subject.owner.name}" is not an armature, so it has no bones.')
        return Subject(subject.owner, look_up(subject.owner.pose.bones, bone, "bone").name)


class OnPanel(Refusing):
    """An operator that works on the throw that the panel shows."""

    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Status:
        if "UNDO" in self.bl_options and not self.options.is_invoke:
            aims.disown(scene_in(context))  # a script may use one target for object after object
        handlers.refresh(context, budget=0.0)
        return super().execute(context)


def thrown() -> Subject:
    """Return the object or bone that the panel is about."""
    if session.focus is None:
        raise ThrowError(_NO_OBJECT)
    return session.focus.subject


def key_changes(context: Context) -> None:
    """Let the keys follow at once, so that they are in the operator's own undo step."""
    handlers.refresh(context, budget=0.0)
    if auto_update.key_edits(context):
        handlers.refresh(context, budget=0.0)
    session.record_edit(context)
    if group_on(context.scene).auto_update:
        auto_update.follow(deadline=float("inf"))
        auto_update.forget_round()
    handlers.wake()
