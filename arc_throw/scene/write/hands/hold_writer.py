"""Write a hold: a keyed Child Of on the subject, or on a helper that it follows.

A Child Of carries whatever pose lies beneath it, so it goes on the subject only if that is still.
"""

from collections.abc import Mapping

import numpy as np

from ....core.curves.keys import MERGE_GAP, Key
from ....core.curves.spaces import Space
from ....core.maths.vectors import Array
from ....core.notes import figure
from ...data.animation import has_varying_curve, nla_strips
from ...data.channels import Channel, influence, pose_channels, varies
from ...data.dependencies import acts_on, is_carried, live_constraints
from ...data.subjects import Subject
from ...read.parent_space import own_matrix, read_space
from ...read.release import is_flattened
from ...read.sampling import Sampler
from .. import helpers
from ..shared_catch import find_shared_catch
from ..writer import Writer


class HoldWriter(Writer):
    """Writes one hold, whose span is a single curve frame."""

    def write(
        self,
        frame: float,
        holder: Subject,
        grip: Array,
        pose: Array,
        old_values: Mapping[Channel, float],
    ) -> None:
        """Keep the subject at `grip` in the holder's space, which puts it at `pose` on the frame.

        `old_values` are its own channels' under the hold that this one replaces.
        """
        name, own = f"Hold {figure(frame)}", None
        if not self._needs_helper():
            with Sampler(self._scene, may_step_scene=False) as sampler:
                space = read_space(self._subject, sampler, frame, self._start)
            own = self._hold_still(holder, grip, space, old_values)
        if own is None:
            own = self._place_helper(name, pose)
        self._end_earlier_throws()
        self._take_from_simulation()
        self._attach(name, holder, grip @ np.linalg.inv(own), self._start)

    def finish(self) -> None:
        """Put back the keys that the user had set during the hold that this one replaces."""
        self.splicer.put_back_later_keys(set(pose_channels(self._subject)))
        self.splicer.claim_lead_ins()

    def idle(self) -> dict[Channel, float]:
        """Return the own channels at rest, on which later keys move it within the holder."""
        free = (c for c in pose_channels(self._subject) if c not in self.splicer.edits)
        return {} if self.helper else {channel: channel.value_at(self._start) for channel in free}

    def _needs_helper(self) -> bool:
        carryover = self._carryover
        # What the user built on the old helper has no place without one.
        is_built_on = carryover.needs_helper or bool(carryover.follow and carryover.added_keys())
        return (
            is_built_on
            or is_carried(self._subject)
            or self._is_animated_later()
            or self._is_rigged()
        )

    def _is_animated_later(self) -> bool:
        """Tell whether animation of the user's changes its own pose after the frame."""
        ends = self._context.earlier_ends
        return has_varying_curve(self._subject, ("delta_scale",), self._start) or any(
            channel.driver() or varies(channel.fcurve(), max(self._start, ends.get(channel, -1e9)))
            for channel in pose_channels(self._subject)
        )

    def _is_rigged(self) -> bool:
        """Tell whether a constraint of the user's acts beneath the hold, then or later."""
        subject, start, old = self._subject, self._start, self._carryover.catch
        ours = {channel.constraint for record in self._context.earlier for channel in record.added}
        ours |= old.successors if old else set()
        return any(
            acts_on(subject, constraint, start)
            or constraint.mute  # and keyed to come on
            or varies(influence(subject, constraint).fcurve(), start)
            for constraint in live_constraints(subject)
            if constraint.name not in ours
        )

    def _hold_still(
        self, holder: Subject, grip: Array, space: Space, old_values: Mapping[Channel, float]
    ) -> Array | None:
        """Stop its own channels, and return the world matrix that they give, if that has a size."""
        subject, start, carryover = self._subject, self._start, self._carryover
        channels = pose_channels(subject)[:-3]
        now = values = np.array([channel.value_at(start) for channel in channels])
        if any(channel.is_pose for channel in carryover.added_keys()):
            # The user's keys in the hand were set from these values.
            values = np.array([old_values.get(c, v) for c, v in zip(channels, now, strict=True)])
        own = own_matrix(subject, space, start, dict(zip(channels, values.tolist(), strict=True)))
        if is_flattened(own):
            return None
        # Sharing makes the channels step, which is exact only if they were at rest.
        if all(channel.holds_still(start - 1 / 32, start) for channel in channels):
            inverse = grip @ np.linalg.inv(own)
            self._shared = find_shared_catch(self._context, holder, inverse, space, values)
        values = np.array(self._shared.values) if self._shared else values
        is_moved = not np.allclose(values, now, rtol=0, atol=1e-6)
        for channel, value in zip(channels, values.tolist(), strict=True):
            if is_moved or self._context.earlier_ends.get(channel, start) > start + MERGE_GAP:
                self.splicer.key(channel, [Key.level(start, value)])
        return own

    def _place_helper(self, name: str, pose: Array) -> Array:
        """Let the subject follow a helper, and return that one's own matrix."""
        subject, old = self._subject, self._carryover.follow
        hides_keys = self._is_animated_later() or any(
            strip.frame_end > self._start for strip in nla_strips(subject)
        )
        self._carrier, _ = helpers.place_helper(self._context, f"{subject.short_name} {name}", pose)
        self.helper = self._carrier.owner
        follow = self._follow(name, self._carrier, "ALL", set(old.successors if old else ()), None)
        if hides_keys:
            self._warn_of_hidden_keys(follow, "the hold")
        return np.array(self.helper.matrix_basis)
