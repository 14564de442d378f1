"""Pick Target, which also proposes the ending that suits what was clicked."""

import bpy
from bpy.types import Context, Event

from ...core.settings.ending_kinds import ending_kind
from ...scene.data.blender_types import not_none
from ...scene.data.subjects import Place, Subject
from ..forms import conversion, proposals
from ..forms.arguments import position
from ..forms.context import layer_in
from ..live import handlers
from ..live.session import session
from ..live.tracking import is_held
from ..live.user.progress import showing_progress
from ..live.watcher import watcher
from ..viewport import targets
from ..viewport.hands import hand_under
from ..viewport.pointing import Pointer
from .base import thrown
from .following import Following


class ARC_THROW_OT_pick_target(Following):
    """Click a surface or a hand in the viewport to throw at it"""

    bl_idname = "arc_throw.pick_target"
    bl_label = "Pick Target"
    bl_options = {"UNDO"}
    hint = "Click where it should land, or a hand    Ctrl: No Snapping    Esc: Cancel"
    confirming = "PRESS"

    def start(self, context: Context) -> None:
        place = session.args(context).given.get("target")
        self._hand: Subject | None = None
        self._is_new = not _is_spare(place)
        if self._is_new:
            place = Subject(
                targets.add_target(context, position(place or thrown()), thrown().owner)
            )
            layer_in(context).update()
        self.take(context, "target", not_none(place))
        not_none(context.window).cursor_modal_set("EYEDROPPER")

    def follow(self, context: Context, event: Event) -> None:
        super().follow(context, event)
        flight = session.preview.flight if session.preview else None
        holder = flight.release.holder if flight else None
        pointer, surface = Pointer(self._region, self._pixel), self._hit and self._hit[0]
        self._hand = None if event.ctrl else hand_under(context, pointer, surface, holder)
        if self._hand == thrown():
            self._hand = None
        if self._hand:
            self.put(context, position(self._hand))
            session.form(context).contact = "AUTO" if self._may_rest else self._before["contact"]

    def confirm(self, context: Context) -> None:
        form = session.form(context)
        is_open = not (form.is_burst or proposals.is_ending_chosen(form))
        if self._hand:
            conversion.fill(form, {"target": self._hand})
            self._put_back_empty()
        if is_open:
            proposals.withdraw(form)
            handlers.refresh(context, budget=0.0)
            occasion = self._occasion().under(form)
            for proposal in proposals.endings(form, occasion):
                proposals.propose(form, proposal, occasion)
                if _is_possible(context):
                    break
        proposals.suit_turns(form, session.preview.flight if session.preview else None)

    def _occasion(self) -> proposals.Occasion:
        target = "HAND" if self._hand else ""
        if self._hit and not self._hand:
            target = "FLOOR" if self._hit[1].dot(self._up) > proposals.FLOOR else "WALL"
        flight = session.preview.flight if session.preview else None
        lands_by = proposals.character_contact(thrown(), flight.release_frame if flight else 0.0)
        return proposals.Occasion.of(target, is_held(thrown()), flight)._replace(lands_by=lands_by)

    def _put_back_empty(self) -> None:
        if self._object and self._is_new:
            bpy.data.objects.remove(self._object)
        elif self._object:
            self._object.location = self._location

    def cancel(self, context: Context) -> None:
        super().cancel(context)
        self._put_back_empty()


def _is_possible(context: Context) -> bool:
    """Solve the panel's throw in full. Tell whether it works, and rolls through nothing."""
    handlers.refresh(context, budget=0.0)
    if session.focus is None or (preview := session.preview) is None:
        return True
    with showing_progress(context) as progress:
        session.focus.finish(preview, progress)
    if preview.note or preview.flight is None:
        return False
    first_contact = preview.flight.joints[1]
    settles = ending_kind(preview.args.given.get("ending")).rests_on_target
    return not (settles and any(hit.frame > first_contact for hit in preview.obstacles))


def _is_spare(place: Place | None) -> bool:
    """Tell whether it is a bare empty that no other throw or child would miss."""
    if not isinstance(place, Subject) or not targets.is_movable(place):
        return False
    owner = place.owner
    if owner.type != "EMPTY" or owner.children or owner.instance_type != "NONE":
        return False
    if any(t.volleys and owner.session_uid in t.aimed_at for t in watcher.tracked.values()):
        return False
    throws = (listed for tracked in watcher.tracked.values() for listed in tracked.throws)
    return not any(listed.args.place == place for listed in throws if listed is not session.picked)
