"""What the operators share: whom they act on, why they are greyed, and how they refuse."""

from typing import Any

from bpy import props

from ...core.errors import ThrowError
from ...scene.data.subjects import Subject
from ..forms import conversion
from ..live import handlers, selection
from ..live.auto_update import auto_update
from ..live.session import session

Status = set[Any]

UNSEEN: set[Any] = {"HIDDEN", "SKIP_SAVE"}


def subject_properties() -> dict[str, Any]:
    return {
        "object": props.StringProperty(
            name="Object", description="The object, if not the active one", options=UNSEEN
        ),
        "bone": props.StringProperty(
            name="Bone", description="The armature's pose bone to act on", options=UNSEEN
        ),
    }


def subject_of(operator: Any, context: Any) -> Subject:
    """Return the object or bone that the operator names, or else the active one."""
    subject = selection.active(context)
    if operator.object:
        subject = Subject(conversion.named(context.scene.objects, operator.object, "object"))
    if subject is None:
        raise ThrowError("There is no active object; select the one to throw.")
    if not operator.bone:
        return subject
    if subject.owner.pose is None:
        raise ThrowError(f'"{subject.owner.name}" is not an armature, so it has no bones.')
    return Subject(
        subject.owner, conversion.named(subject.owner.pose.bones, operator.bone, "bone").name
    )


class Polling:
    """An operator whose button says why it is greyed."""

    @classmethod
    def obstacle(cls, context: Any) -> str:
        """Return why it cannot run, if it cannot."""
        if context.mode.startswith("EDIT"):
            return "Switch to Object Mode or Pose Mode first"
        return ""

    @classmethod
    def poll(cls: Any, context: Any) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason


class Refusing(Polling):
    """An operator that does its work in `run`, where a ThrowError becomes a report."""

    def run(self, context: Any) -> Status | None:
        raise NotImplementedError

    def execute(self: Any, context: Any) -> Status:
        try:
            return self.run(context) or {"FINISHED"}
        except ThrowError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            handlers.wake()


class OnPanel(Refusing):
    """An operator that works on the throw that the panel shows."""

    bl_options: set[Any] = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        return missing_object(context) or super().obstacle(context)

    def execute(self, context: Any) -> Status:
        handlers.refresh(context, budget=0.0)
        return super().execute(context)


def missing_object(context: Any) -> str:
    return "" if context.view_layer.objects.active else "Select the object to throw"


def locked_settings() -> str:
    return "It is part of a volley; clear that to change it" if session.is_in_volley else ""


def thrown() -> Subject:
    if session.focus is None:
        raise ThrowError("There is no active object; select the one to throw.")
    return session.focus.subject


def key_changes(context: Any) -> None:
    """Let the keys follow at once, so that they are in the operator's own undo step."""
    handlers.refresh(context, budget=0.0)
    if auto_update.key_edits(context):
        handlers.refresh(context, budget=0.0)
    if context.scene.arc_throw.auto_update:
        auto_update.follow(deadline=float("inf"))
        auto_update.forget_round()
    handlers.wake()
