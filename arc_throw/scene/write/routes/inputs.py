"""What both routes need to know of the subject's curves and constraints."""

from collections.abc import Mapping, Sequence

from bpy.types import Constraint

from ....core.curves.keys import MERGE_GAP
from ....core.maths.vectors import Array
from ....core.motion.flight import Flight
from ....core.settings.declarations import Settings
from ...data.channels import Channel, vector_at, vector_channels
from ...data.dependencies import acts_on, live_constraints
from ...data.subjects import Subject
from ...read.sampling import Sampler
from ..carryover import Carryover


class RouteInputs:
    """A solved flight, beside what animates its subject. `start` and `end` are curve frames."""

    def __init__(
        self,
        subject: Subject,
        flight: Flight,
        sampler: Sampler,
        earlier_ends: Mapping[Channel, float],
        carryover: Carryover,
        settings: Settings,
    ) -> None:
        """`earlier_ends` gives, for each channel of an earlier throw, the frame of its last key."""
        self.subject, self.flight, self.sampler = subject, flight, sampler
        self.earlier_ends, self.carryover = earlier_ends, carryover
        self.settings, self.sticks = settings, settings.ending_kind.follows_target
        self.start = flight.release_frame * flight.world.key_scale
        self.end = flight.end_frame * flight.world.key_scale
        self.locations = vector_channels(subject, "location")
        self.rotations = vector_channels(subject, subject.rotation_property)
        self.constraints = live_constraints(subject)
        self.acting = [c for c in self.constraints if acts_on(subject, c, self.start)]

    def can_key_off(self, constraint: Constraint) -> bool:
        strength, *switches = switch_channels(self.subject, constraint)
        return not (
            self.later_frames(strength)
            or self.is_modified([strength])
            or strength.driver()
            or any(switch.fcurve() for switch in switches)
        )

    def values_at_release(self, name: str) -> Array:
        return vector_at(self.subject, name, self.start)

    def is_modified(self, channels: Sequence[Channel]) -> bool:
        return any(channel.modifiers(self.start, self.end) for channel in channels)

    def later_frames(self, channel: Channel) -> list[float]:
        """Return the frames of the user's keys after the release."""
        frames, ours = channel.key_frames(), self.earlier_ends.get(channel, self.start)
        return list(frames[frames > max(self.start, ours) + MERGE_GAP].tolist())


def switch_channels(subject: Subject, constraint: Constraint) -> list[Channel]:
    """Return the channels by which keys can turn a constraint on and off."""
    names = "influence", "enabled", "mute"
    return [Channel(subject, name, constraint=constraint.name) for name in names]
