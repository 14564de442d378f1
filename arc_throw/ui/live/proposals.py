"""What the sidebar proposes: an ending that suits the target, and turns that suit the size.

The next throw's `proposed` notes the values, to tell them from the user's own choices.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np

from ...core.maths.vectors import length
from ...core.motion.flight import Flight
from ...core.motion.situation import Release
from ...core.motion.spins.spin import METRES_PER_TURN
from ...core.settings.declarations import SETTINGS
from ..forms import consistency, conversion
from ..forms.context import Form, group_on

Proposal = Mapping[str, Any]

FLOOR = 0.7  # how level a surface must be for an object to rest on it
_EASE = 3.0  # frames
_BLADE = 2.0, 4.0  # more than this many times as long as it is wide, and as it is thick
_BITE = 0.1  # of a blade's length
_QUIVER = round(math.radians(4), 4)


def for_hand(is_held: bool, release: Release | None = None) -> list[Proposal]:
    """Return endings in order of preference, as the first may be impossible."""
    catch = {"ending": "STICK"} | ({"spin": "TUMBLE"} if release and _is_blade(release) else {})
    same = catch | {"grip": "SAME"}
    return [same | {"ease": _EASE}, same, catch] if is_held else [catch]


def for_surface(form: Form, release: Release, levelness: float) -> list[Proposal]:
    """Do the same for a surface. `levelness` is the upward part of its normal."""
    size = _sizes(release)[-1]
    tip_leads = form.spin == "AIM" or form.land_rotation in ("TIP_FIRST", "EDGE_FIRST")
    bite = {"depth": float(f"{_BITE * size:.2g}"), "quiver": _QUIVER} if size else {}
    if tip_leads:
        return [bite]
    if not size:
        return []
    if levelness > FLOOR:
        return [{"ending": "SETTLE"}, {"ending": "BOUNCE"}]
    if _is_blade(release):
        return [bite | {"spin": "TUMBLE", "land_rotation": "TIP_FIRST"}]
    return [{"ending": "BOUNCE"}]


def _sizes(release: Release) -> list[float]:
    return sorted(np.ptp(release.shape.extent(release.axes), axis=0).tolist())


def _is_blade(release: Release) -> bool:
    thickness, width, size = _sizes(release)
    return size > _BLADE[0] * width and size > _BLADE[1] * thickness


def is_ending_chosen(form: Form) -> bool:
    """Tell whether the user has said how it ends, so that nothing is to be proposed."""
    return bool(form.bounces or form.ending != _proposed().get("ending", "STOP"))


def propose(form: Form, proposal: Proposal) -> None:
    """Put it in place of the last one, but for fields that the user has set."""
    withdraw(form)
    unset, shown = consistency.unset_values(form), conversion.shown_values(form, SETTINGS)
    made = {n: value for n, value in proposal.items() if n == "ending" or shown[n] == unset[n]}
    for name, value in made.items():
        consistency.hold(form, name, value)
    _note({"ending": form.ending} | conversion.shown_values(form, {n: SETTINGS[n] for n in made}))


def withdraw(form: Form) -> None:
    """Take back what is left of the last proposal. The ending that remains is open to the next."""
    for name, value in reversed(_proposed().items()):
        if conversion.shown_values(form, {name: SETTINGS[name]})[name] == value:
            consistency.hold(form, name, consistency.unset_values(form)[name])
    _note({"ending": form.ending})


def suit_turns(form: Form, flight: Flight | None) -> None:
    """Turn something large about as often as it would roll, and not as often as a knife."""
    if flight is None or form.spin not in ("TUMBLE", "FREE") or form.use_turns:
        return
    start, end = flight.positions([flight.release_frame, flight.land_frame])
    girth = math.tau * flight.release.shape.radius
    if girth * flight.world.metres > METRES_PER_TURN:
        turns = max(round(2 * length(end - start) / girth), 1) / 2
        conversion.fill(form, {"turns": turns})
        _note(_proposed() | {"turns": turns})


def _proposed() -> dict[str, Any]:
    return dict(json.loads(group_on(bpy.context.scene).settings.proposed))


def _note(values: Proposal) -> None:
    group_on(bpy.context.scene).settings.proposed = json.dumps(values)
