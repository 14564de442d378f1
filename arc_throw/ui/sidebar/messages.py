"""What the panel has to say about its throw, and the buttons that put it right."""

import re
from typing import NamedTuple

from bpy.types import Context, Panel, UILayout

from ...core.collision.touch.dead_stop import DEAD_STOPS
from ...core.notes import OBSTACLE, Note, Suggestion
from ...scene.data.blender_types import not_none
from ..forms.context import Icon, scene_in
from ..forms.text import paragraph
from ..forms.wording import for_sidebar, remedy_label
from ..live.previews import SEARCHING, Preview
from ..live.session import IN_PANEL, NO_TARGET, session
from . import readout
from .buttons import button

_OF_THE_SET = OBSTACLE, *DEAD_STOPS
_IN_VOLLEY = "Part of a volley. To change its settings, clear it and throw it again."
_DROP_ADDS = "Drop also keeps the speed and the spin that it has, and lets it come to rest."


class Message(NamedTuple):
    text: str
    icon: Icon = "INFO"
    remedy: Suggestion | None = None
    is_refusal: bool = False
    is_obstacle: bool = False


def current(context: Context) -> list[Message]:
    """Return them, the most pressing first."""
    preview, found = session.preview, []
    if preview and preview.note:
        found.append(Message(preview.refusal, "ERROR", preview.note.suggestion, is_refusal=True))
    if session.picked:
        _word, icon, sentence = readout.mark_of(session.picked)
        found += [Message(sentence, icon)] if sentence else []
    if preview and preview.awaits_landing:
        found.append(Message(SEARCHING, "TIME"))
    if preview and not preview.note:
        found += dict.fromkeys(map(_of_note, _notes(preview)))
    if session.is_in_volley:
        found = [message._replace(remedy=None) for message in found]
        found.append(Message(_IN_VOLLEY, "LOCKED"))
    if preview is None and not session.args(context).is_complete:
        found.append(Message(f"{NO_TARGET}."))
    elif preview and session.offers_drop(context):  # the preview is of Throw
        found.append(Message(_DROP_ADDS))
    return found


def _notes(preview: Preview) -> list[Note]:
    notes = list(preview.result.notes if preview.result else ())
    if session.picked and preview.is_keyed:
        # Only writing the keys finds some things out. The rest is known better now, with today's
        # names and units, and what is in the way may have changed.
        known = {*_OF_THE_SET, *(note.kind for note in notes), *map(_wording, notes)}
        stored = session.picked.stored.result.notes
        notes += [note for note in stored if known.isdisjoint((note.kind, _wording(note)))]
    return sorted(notes, key=lambda note: note.kind != OBSTACLE)


def _wording(note: Note) -> str:
    """Return its text without names and figures, as older files store no kinds."""
    return re.sub(r'"[^"]*"|\d\S* \S+', "", str(note))


def _of_note(note: Note) -> Message:
    is_obstacle = note.kind == OBSTACLE
    icon: Icon = "ERROR" if is_obstacle else "INFO"
    return Message(for_sidebar(str(note)), icon, note.suggestion, is_obstacle=is_obstacle)


def draw(layout: UILayout, context: Context, most: int | None, room: float = 0) -> None:
    found = current(context)
    if not found:
        return
    box, shown = layout.box(), found[:most]
    last_obstacle = next((each for each in reversed(shown) if each.is_obstacle), None)
    for message in shown:
        paragraph(box, context, message.text, message.icon, message.is_refusal, room)
        if message.remedy:
            label = remedy_label(scene_in(context), message.remedy)
            button(box, "remedy", label).setting = message.remedy.setting
        elif message is last_obstacle and not session.args(context).is_let_go:
            box.operator("arc_throw.clear_obstacles", icon="EMPTY_SINGLE_ARROW")
    if len(found) > len(shown):
        box.popover(ARC_THROW_PT_messages.__name__, text=f"All {len(found)} Messages")


class ARC_THROW_PT_messages(Panel):
    """All that there is to say about this throw"""

    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"  # which keeps it out of the sidebar
    bl_label = "Messages"
    bl_ui_units_x = 16

    def draw(self, context: Context) -> None:
        layout = not_none(self.layout)
        layout.context_pointer_set(IN_PANEL, context.scene)
        if session.focus and session.is_sound():
            draw(layout, context, None, room=20 * self.bl_ui_units_x + 40)
