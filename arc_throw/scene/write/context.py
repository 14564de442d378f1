"""What each step of writing one throw or hold is given."""

from collections.abc import Sequence

from bpy.types import Scene

from ..data import actions
from ..data.change import Change
from ..data.channels import Channel
from ..data.subjects import Subject
from ..data.world import key_scale
from ..store.record import Record, new_token
from .carryover import Carryover


def last_key_frames(subject: Subject, earlier: Sequence[Record]) -> dict[Channel, float]:
    """Return the subject's channels that earlier throws keyed, with the frame of their last key."""
    return {
        channel: edit.end
        for record in earlier
        for channel, edit in record.edits.items()
        if channel.subject.owner == subject.owner
    }


class WriteContext:
    """A subject with its earlier throws and holds in place, and none of its later ones."""

    def __init__(
        self,
        change: Change,
        subject: Subject,
        scene: Scene,
        earlier: Sequence[Record],
        carryover: Carryover,
    ) -> None:
        self.change, self.subject, self.scene = change, subject, scene
        self.earlier, self.earlier_ends = earlier, last_key_frames(subject, earlier)
        self.carryover, self.token = carryover, new_token()

    def lead_up_to(self, frame: float) -> None:
        """Put in the carried-over keys that bear on where the subject is on its first frame."""
        start = frame * key_scale(self.scene)
        self.carryover.lead_up_to(self.change, self.subject, start, self.earlier_ends)

    def tag_action(self) -> None:
        """Note on the subject's action that it has the new keys."""
        owner = self.subject.owner
        self.change.set_throws(owner, [*actions.active_throws(owner), self.token])
