"""A stored throw, whichever form it is stored in."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import ID, Object

from ...core.curves.journal import CurveEdit
from ...core.maths.vectors import Array, Triple
from ...core.motion.result import Contact, Throw
from ...core.motion.takes import Landing
from ...core.notes import Note
from ...core.settings.declarations import CONTROLS
from ...core.settings.ending_kinds import EndingKind, ending_kind
from ..data.channels import Channel
from ..data.subjects import Place, Subject
from .format import RESULT_FIGURES
from .volley_member import Member


@dataclass(frozen=True)
class Record:
    """One stored throw: what was asked, what came out, and all that was done to the scene.

    A hold is stored as a throw that takes no time and sticks to its holder.
    """

    token: str  # also noted on the action that has its keys
    frame: float
    place: Place | None  # the target or the apex; None once it has been deleted
    place_name: str
    settings: dict[str, Any]  # as given, but for `frame` and `apex`
    result: dict[str, Any]  # the figures of its `Throw`, by name
    notes: list[Note]
    poses: list[float]  # the matrices at release and at the end, to notice a change by
    rotation_mode: str
    is_apex: bool = False
    pivot: Sequence[float] = (0.0, 0.0, 0.0)  # in the subject's own space
    edits: dict[Channel, CurveEdit] = field(default_factory=dict)
    constraints: Sequence[Channel] = ()  # the influences of those that it added
    helper: Object | None = None
    member: Member | None = None
    is_broken: bool = False  # its helper has been deleted
    follow: str = "ALL"  # how the subject follows the helper: one of `additions.FOLLOWS`
    catch_inverse: list[float] | None = None
    landing: Landing | None = None  # the take that a hull was keyed with
    # The subject's own channels that were at rest from the release on, with their values there.
    idle: dict[Channel, float] = field(default_factory=dict)
    contacts: tuple[Contact, ...] = ()
    # By the setting that names a control: the slope of its offset at the release or the catch.
    pushes: dict[str, Triple] = field(default_factory=dict)
    is_hold: bool = False
    grip: list[float] | None = None  # of a hold: its matrix in the holder's space
    # The influences of its squash and its carry-on, with the digests that those had when made.
    layers: dict[Channel, int] = field(default_factory=dict)
    trace: list[float] = field(default_factory=list)  # of a character, to notice a new pose by
    shares_catch: bool = False  # its one constraint serves another too, and does not go with it
    # Its JSON and pointers, while those are known to be true. A changed copy has none.
    encoded: tuple[str, dict[str, ID]] | None = field(default=None, init=False, compare=False)

    @property
    def ending(self) -> EndingKind:
        return ending_kind(self.settings.get("ending"))

    @property
    def is_body(self) -> bool:
        return self.settings.get("pivot") == "BODY"

    @property
    def follows_helper(self) -> bool:
        return any(map(self.follows_helper_by, self.constraints))

    @property
    def added(self) -> list[Channel]:
        """The influences of all the constraints that it added."""
        return [*self.constraints, *self.layers]

    @property
    def controls(self) -> dict[str, Subject]:
        return {role: self.settings[role] for role in CONTROLS if role in self.settings}

    @property
    def named(self) -> dict[str, Subject]:
        """The objects and bones that its settings name: its controls, its via and its bank."""
        return {role: value for role, value in self.settings.items() if isinstance(value, Subject)}

    def pose(self, index: int) -> Array:
        """Return the world matrix at the release (0) or at the end (1)."""
        return np.vstack([np.reshape(self.poses, (2, 3, 4))[index], (0, 0, 0, 1)])

    def follows_helper_by(self, channel: Channel) -> bool:
        """Tell the constraint that follows the helper from the catch."""
        has_helper = self.helper is not None or self.is_broken
        return has_helper and channel.subject.owner != self.helper


def new_token() -> str:
    """Return the identity of a new throw or volley."""
    return uuid.uuid4().hex[:12]


def figures_of(throw: Throw) -> dict[str, Any]:
    """Return what a record keeps as its `result`."""
    return {name: getattr(throw, name) for name in RESULT_FIGURES}
