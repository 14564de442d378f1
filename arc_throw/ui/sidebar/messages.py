"""What the panel has to say about its throw, and the buttons that put it right."""

import math
import re
import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from bpy.types import Context, Panel, UILayout

from ...core.collision.touch.dead_stop import DEAD_STOPS
from ...core.notes import OBSTACLE, UNDER_GROUND, Note, Suggestion
from ...scene.data.blender_types import not_none
from ..forms import modes, units
from ..forms.context import Icon, scene_in
from ..forms.text import draw_lines, lines_of
from ..forms.wording import for_sidebar, remedy_label
from ..live.previews import SEARCHING, Preview
from ..live.session import IN_PANEL, MOST_KEYED_UNASKED, NO_TARGET, session
from . import readout
from .buttons import button

_OF_THE_SET = OBSTACLE, *DEAD_STOPS
_IN_VOLLEY = "The settings apply to the whole {}."
_TOO_MANY = "Keying {:,} objects takes long, so it waits for Update. Instances are far quicker."
_ALONE = "Only one object flies. Select more, or tick Copies."
_DROP_ADDS = "Drop also keeps the speed and the spin that it has, and lets it come to rest."


class Message(NamedTuple):
    text: str
    icon: Icon = "INFO"
    remedy: Suggestion | None = None
    is_refusal: bool = False
    operator: str = ""  # one that would help, if no setting would


def current(context: Context) -> list[Message]:
    """Return the messages about the panel's throw, the most pressing first."""
    preview, found = session.preview, []
    if preview and preview.note:
        found.append(Message(preview.refusal, "ERROR", preview.note.suggestion, is_refusal=True))
    if session.picked:
        _word, icon, sentence = readout.mark_of(session.picked)
        found += [Message(sentence, icon)] if sentence else []
    if (count := session.keyed_count(context)) > MOST_KEYED_UNASKED and session.is_edited(context):
        found.append(Message(_TOO_MANY.format(count), "TIME"))
    if preview and preview.awaits_landing:
        found.append(Message(SEARCHING, "TIME"))
    if preview and not preview.note:
        found += [Message(_ALONE)] if _is_volley_of_one(context) else []
        found += dict.fromkeys(map(_of_note, _notes(preview)))
        found += _surprises(context, preview)
    if session.is_in_volley:
        found = [message._replace(operator="") for message in found]
        found.append(Message(_IN_VOLLEY.format(session.mode(context).lower()), "LINKED"))
    if preview is None and not session.args(context).is_complete:
        found.append(Message(f"{NO_TARGET}."))
    elif preview and session.offers_drop(context):  # the preview is of Throw
        found.append(Message(_DROP_ADDS))
    return found


def _is_volley_of_one(context: Context) -> bool:
    is_set_up = session.picked is None and session.mode(context) == modes.VOLLEY
    has_one = session.focus is not None and len(session.focus.volley_preview.previews) == 1
    form = session.volley_form(context)
    return is_set_up and has_one and not (form.use_copies or form.collection)


def _surprises(context: Context, preview: Preview) -> Iterator[Message]:
    """Yield what a script can read from its result, but a closed page would hide."""
    if preview.flight is None or (result := preview.result) is None:
        return
    given, measure = preview.args.given, partial(units.measure, scene_in(context))
    miss = math.dist(result.velocity, result.velocity_before)
    is_eased = given.get("ease") and "thrower_control" not in given
    if is_eased and preview.flight.release.is_in_hand and miss > result.speed:
        text = f"The hand is {measure('VELOCITY', miss)} off the launch, so Ease bends the arc."
        yield Message(text, operator="find_release_frame")
    meant = preview.flight.world.gravity * given.get("gravity_scale", 1.0)
    if meant and "max_height" in given and not meant / 2 < result.gravity < 2 * meant:
        pull = measure("ACCELERATION", result.gravity)
        yield Message(f"To meet both the height and the time, gravity is {pull}.")


def _notes(preview: Preview) -> list[Note]:
    notes = list(preview.flight_notes)
    if session.is_in_volley and session.focus and (crowd := session.focus.volley_preview.previews):
        notes += (n for n in crowd[0].flight_notes if n.kind == UNDER_GROUND)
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
    text = for_sidebar(str(note))
    if note.kind == OBSTACLE:
        return Message(text, "ERROR", note.suggestion, operator="clear_obstacles")
    return Message(text, remedy=note.suggestion)


def draw(layout: UILayout, context: Context, most_lines: int, room: float = 0) -> None:
    """Draw as many as fit, with a button counted as two lines, and offer the rest in a popover."""
    if not (found := current(context)):
        return
    box, row, left, has_more = layout.box(), None, most_lines, False
    offered = {"", "clear_obstacles"} if session.args(context).is_let_go else {""}
    for message in found:
        lines = lines_of(context, message.text, room)
        has_more = len(lines) > left
        if has_more and message is not found[0]:
            break
        shown = (
            [*lines[: left - 1], f"{lines[left - 1]}\N{HORIZONTAL ELLIPSIS}"] if has_more else lines
        )
        draw_lines(box, shown, message.icon, message.is_refusal)
        row = box.row(align=True) if message.remedy or message.operator not in offered else None
        left -= len(lines) + 2 * bool(row)
        if row and message.remedy:
            label = remedy_label(scene_in(context), message.remedy)
            button(row, "remedy", label).setting = message.remedy.setting
        elif row:
            row.operator(f"arc_throw.{message.operator}")
            offered.add(message.operator)
    if has_more:
        more = ARC_THROW_PT_messages.__name__
        (row or box).popover(more, text="" if row else "Read All", icon="TEXT")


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
            draw(layout, context, sys.maxsize, room=20 * self.bl_ui_units_x + 40)
