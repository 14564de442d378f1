"""What the sidebar proposes: an ending that suits the target, and turns that suit the size.

The next throw's `proposed` notes the values, to tell them from the user's own choices, and what
they were proposed for.
"""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.maths.vectors import length
from ...core.motion.flight import Flight
from ...core.motion.spins.spin import METRES_PER_TURN
from ...core.settings.declarations import ARC_SETTINGS, SETTINGS
from ...core.solve.hands.switches import USUAL_EASE
from ...scene.data.dependencies import carried_bones
from ...scene.data.subjects import Subject
from . import consistency, conversion, modes
from .context import Form, group_on

Proposal = Mapping[str, Any]

FLOOR = 0.7  # how level a surface must be for an object to rest on it
_BLADE = 1.5, 4.0  # more than this many times as long as it is wide, and as it is thick
_BITE = 0.1  # of a blade's length
_QUIVER = round(math.radians(4), 4)
_FEWEST_BONES = 5  # of a character; a prop may have a rig too
_LOB = 0.2  # of the distance: the height for a ball, whose gentlest throw is a roll


class Occasion(NamedTuple):
    """What was picked, and for what kind of thing."""

    target: str  # "HAND", "FLOOR", "WALL", or "" for none of these
    is_held: bool = False
    size: float = 0.0
    distance: float = 0.0
    is_ball: bool = False
    leads_with: str = ""  # a blade's Land Rotation
    lands_by: str = ""  # a character's Contact
    is_volley: bool = False
    is_steered: bool = False  # in a way that seldom or never comes to rest on a mark
    can_rest: bool = True  # not known to be impossible, as it is in a cup

    @classmethod
    def of(cls, target: str, is_held: bool, flight: Flight | None) -> "Occasion":
        if flight is None:
            return cls(target, is_held)
        release, leads_with = flight.release, ""
        thickness, width, size = sorted(np.ptp(release.shape.extent(release.axes), axis=0).tolist())
        if size > _BLADE[0] * width and size > _BLADE[1] * thickness:
            leads_with = "EDGE_FIRST" if release.edge("AUTO") else "TIP_FIRST"
        is_ball = bool(size and release.shape.is_ball)
        return cls(target, is_held, size, _distance(flight), is_ball, leads_with)

    def under(self, form: Form) -> "Occasion":
        """Return it with what the form now asks for."""
        group = group_on(bpy.context.scene)
        steering = ("bank", "via", "curve") if self.is_ball else ("bank",)
        return self._replace(
            is_volley=form == group.settings and group.mode == modes.VOLLEY,
            is_steered=not conversion.read(form).given.keys().isdisjoint(steering),
        )


def endings(form: Form, occasion: Occasion) -> list[Proposal]:
    """Return the endings to propose, the best first, as any but the last may be impossible."""
    if occasion.target == "HAND":
        catch = {"ending": "STICK"} | ({"spin": "TUMBLE"} if occasion.leads_with else {})
        same = catch | {"grip": "SAME"}
        return [same | {"ease": USUAL_EASE}, same, catch, {}] if occasion.is_held else [catch, {}]
    if occasion.target and occasion.lands_by:
        return [{"pivot": "BODY", "carry_on": True, "contact": occasion.lands_by}, {}]
    if not (occasion.target and occasion.size):
        return [{}]
    bite = {"depth": _rounded(_BITE * occasion.size), "quiver": _QUIVER}
    if form.spin == "AIM" or form.land_rotation in ("TIP_FIRST", "EDGE_FIRST"):
        return [bite, {}]
    if occasion.target == "WALL" and occasion.leads_with:
        return [bite | {"spin": "TUMBLE", "land_rotation": occasion.leads_with}, {}]
    if occasion.is_volley:  # a landing for each member takes long, and instances have none
        return [{"contact": "BOTTOM"} if occasion.target == "FLOOR" else {}]
    if occasion.target == "WALL":
        return [{"ending": "BOUNCE"}, {}]
    settle, bounce = ({"ending": name, "contact": "BOTTOM"} for name in ("SETTLE", "BOUNCE"))
    if occasion.is_steered or not occasion.can_rest:
        return [bounce, {"contact": "BOTTOM"}]
    has_arc = any(conversion.is_given(form, name) for name in ARC_SETTINGS)
    lob = settle | {"max_height": _rounded(_LOB * occasion.distance)}
    return [*[lob] * (occasion.is_ball and not has_arc), settle, bounce, {"contact": "BOTTOM"}]


def character_contact(subject: Subject, frame: float) -> str:
    """Return the Contact by which it lands if it is a rig, or a bone that carries most of one."""
    pose = subject.owner.pose
    if pose is None or len(pose.bones) < _FEWEST_BONES:
        return ""
    if subject.bone and 2 * len(carried_bones(subject, frame)) <= len(pose.bones):
        return ""
    return "BOTTOM" if subject.bone and subject.rest_bone.parent else "AUTO"


def is_ending_chosen(form: Form) -> bool:
    """Tell whether the user has said how it ends, so that nothing is to be proposed."""
    return bool(form.bounces or form.ending != _noted()["values"].get("ending", "STOP"))


def propose(form: Form, proposal: Proposal, occasion: Occasion) -> None:
    """Put it in place of the last one, but for fields that the user has set."""
    withdraw(form)
    unset, shown = consistency.unset_values(form), conversion.shown_values(form, SETTINGS)
    made = [name for name in proposal if name == "ending" or shown[name] == unset[name]]
    for name in made:
        consistency.give(form, name, proposal[name])
    values = conversion.shown_values(form, {name: SETTINGS[name] for name in ("ending", *made)})
    _note(values=values, occasion=occasion)


def withdraw(form: Form) -> None:
    """Take back what is left of the last proposal. The ending that remains is open to the next."""
    for name, value in reversed(_noted()["values"].items()):
        if conversion.shown_value(form, SETTINGS[name]) == value:
            consistency.give(form, name, consistency.unset_values(form)[name])
    _note(values={"ending": form.ending}, occasion=None)


@contextmanager
def renewed(form: Form) -> Iterator[None]:
    """Propose again after a change within, such as a preset, that says what is thrown."""
    noted, ending = _noted()["occasion"], form.ending
    if noted is None or is_ending_chosen(form):
        yield
        return
    withdraw(form)
    yield
    offered = endings(form, occasion := Occasion(*noted))
    # One that was passed over before would be impossible again.
    like_before = (each for each in offered if each.get("ending") == ending)
    propose(form, next(like_before, offered[0]), occasion)


def reconsider(form: Form) -> None:
    """Propose again if a volley, a bank, a via or a curve has come or gone, and that matters."""
    noted = _noted()
    if noted["occasion"] is None or is_ending_chosen(form):
        return
    before, values = Occasion(*noted["occasion"]), noted["values"]
    # A rest that came first and was not proposed is one that picking found impossible.
    if endings(form, before)[0].get("ending") == "SETTLE" and form.ending != "SETTLE":
        before = before._replace(can_rest=False)
    offered = endings(form, occasion := before.under(form))
    if offered == endings(form, before):
        return
    # The note also speaks for the next throw's form, while a keyed throw's is shown.
    upcoming = group_on(bpy.context.scene).settings
    for each in [form] if form == upcoming or is_ending_chosen(upcoming) else [form, upcoming]:
        _note(values=values)
        turns = {"turns": values["turns"]} if "turns" in values and each.use_turns else {}
        propose(each, {**offered[0], **turns}, occasion)


def suit_turns(form: Form, flight: Flight | None) -> None:
    """Turn something large about as often as it would roll, and not as often as a knife."""
    if flight is None or form.spin not in ("TUMBLE", "FREE") or form.use_turns or flight.poses:
        return
    if form.is_burst:  # whose Turns are by the second
        return
    girth = math.tau * flight.release.shape.radius
    if girth * flight.world.metres > METRES_PER_TURN:
        turns = max(round(2 * _distance(flight) / girth), 1) / 2
        conversion.fill(form, {"turns": turns})
        _note(values=_noted()["values"] | {"turns": turns})


def _distance(flight: Flight) -> float:
    start, end = flight.positions([flight.release_frame, flight.land_frame])
    return length(end - start)


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _noted() -> dict[str, Any]:
    noted = json.loads(group_on(bpy.context.scene).settings.proposed)
    return {"values": {}, "occasion": None, **noted}


def _note(**changes: object) -> None:
    group_on(bpy.context.scene).settings.proposed = json.dumps(_noted() | changes)
