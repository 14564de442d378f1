"""What writing a flight and writing a hold share: keying who has the subject from when on."""

from bpy.types import Object

from ...core.curves.keys import MERGE_GAP, Key
from ...core.maths.vectors import Array
from ...core.notes import Note
from ..data.animation import is_layered
from ..data.blender_types import not_none
from ..data.channels import Channel, influence
from ..data.simulation import in_rigid_body_world, kinematic, simulation_cache
from ..data.subjects import Subject
from ..store import additions
from . import constraints
from .carryover import OldConstraint
from .checks.jumps import CARRY_ON, CARRY_ON_OFFER
from .context import WriteContext
from .shared_catch import SharedCatch
from .splice_writer import SpliceWriter


class Writer:
    """Writes between two curve frames. Afterwards its attributes say what was done."""

    def __init__(self, context: WriteContext, start: float, end: float) -> None:
        self._context, self._start, self._end = context, start, end
        self._change, self._scene = context.change, context.scene
        self._subject, self._carryover = context.subject, context.carryover
        self._carrier = context.subject
        self._shared: SharedCatch | None = None
        self.splicer = SpliceWriter(context, start, end)
        self.constraints: list[Channel] = []
        self.helper: Object | None = None
        self.catch_inverse: list[float] | None = None
        self.notes: list[Note] = []

    def _follow(
        self, name: str, followed: Subject, way: str, before: set[str], until: float | None
    ) -> Channel:
        """Make the subject follow a helper, and return that constraint's influence."""
        subject, old = self._subject, self._carryover.follow
        follow = constraints.add_follow(self._change, subject, _name(old, name), followed, way)
        channel = influence(subject, follow)
        constraints.move_before(subject, channel.constraint, before)
        self._switch_on(channel, old, self._start, until)
        return channel

    def _warn_of_hidden_keys(
        self, follow: Channel, since: str, offers_carry_on: bool = False
    ) -> None:
        if not self.splicer.has_later_keys(follow):
            template = (
                f"From {since} on, its own keys are kept but do not play; to return to them, "
                'key the influence of its constraint "{name}" to 0.'
            )
            template += f" {CARRY_ON_OFFER}" * offers_carry_on
            offer = CARRY_ON if offers_carry_on else None
            self.notes.append(Note("keys_overridden", template, offer, name=follow.constraint))

    def _attach(self, name: str, target: Subject, inverse: Array, frame: float) -> None:
        """Make the carrier follow the target from a curve frame on."""
        old, carrier = self._carryover.catch, self._carrier
        if shared := self._shared:
            self.catch_inverse = shared.inverse.ravel().tolist()
            self._switch_on(shared.channel, old, frame, None)
            return
        catch = constraints.add_catch(self._change, carrier, _name(old, name), target, inverse)
        self.catch_inverse = inverse.ravel().tolist()
        self._switch_on(influence(carrier, catch), old, frame, None)
        if old and old.channel.subject == carrier:
            constraints.move_before(carrier, catch.name, old.successors)

    def _switch_on(
        self, channel: Channel, old: OldConstraint | None, frame: float, until: float | None
    ) -> None:
        self.constraints.append(channel)
        self._key_on(channel, old, frame, until)

    def _key_on(
        self, channel: Channel, old: OldConstraint | None, frame: float, until: float | None
    ) -> None:
        on = 1.0
        if is_layered(channel.subject):
            on /= not_none(channel.subject.owner.animation_data).action_influence
        if old:
            self.splicer.redirect(old.channel, channel)
        is_left_to_user = until is None or self.splicer.has_later_keys(channel, before=until)
        keys = [Key.step(frame, on)] + ([] if is_left_to_user else [Key.step(until or 0.0, 0.0)])
        if self._is_shared(channel) and frame > self._start:
            keys.insert(0, Key.step(self._start, 0.0))
        self.splicer.key(channel, keys)

    def _switch_off(self, channel: Channel) -> None:
        # A curve is journalled once, so a shared catch goes off and on again in one edit.
        if not self._is_shared(channel):
            self.splicer.key(channel, [Key.step(self._start, 0.0)])

    def _is_shared(self, channel: Channel) -> bool:
        return self._shared is not None and channel == self._shared.channel

    def _end_earlier_throws(self) -> None:
        """Switch off their constraints, among them a catch that now never happens."""
        for channel in dict.fromkeys(c for record in self._context.earlier for c in record.added):
            if channel.subject != self._subject or channel in self.splicer.edits:
                continue
            is_pending = self._context.earlier_ends[channel] > self._start + MERGE_GAP
            if channel.exists() and (is_pending or channel.value_at(self._start) > 0):
                self._switch_off(channel)

    def _take_from_simulation(self) -> None:
        """Key Animated on, or the rigid-body world would ignore the flight."""
        if not in_rigid_body_world(self._subject, self._scene):
            return
        switch = kinematic(self._subject)
        end = max(self._end, self._context.earlier_ends.get(switch, self._end))
        during = [key.value for key in switch.curve().keys if self._start < key.frame <= end]
        if not all([switch.value_at(self._start), *during]):
            self.splicer.key(switch, [Key.step(self._start, 1.0)])
            self.notes.append(
                Note("keyed_animated", "Its rigid body is keyed to Animated from the release on.")
            )
        if simulation_cache(self._scene).is_baked:
            text = "The rigid-body bake predates this throw; delete it and bake again."
            self.notes.append(Note("old_bake", text))


def _name(old: OldConstraint | None, given: str) -> str:
    """Return the name for a constraint: the user's, if they renamed the one that it replaces."""
    is_renamed = old and not additions.is_given_name(old.channel.constraint)
    return old.channel.constraint if old and is_renamed else given
