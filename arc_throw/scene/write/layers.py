"""Squash and carry-on: constraints at the end of the stack, each with empties of its own.

They leave the flight's keys and the user's as they are, so muting one shows the throw without it.
"""

import math
from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import ID, Object

from ...core.curves.fitting import Timeline, fit
from ...core.curves.key_lists import KeyList
from ...core.curves.key_tables import KeyTable
from ...core.curves.squash_keys import squash_keys
from ...core.maths import quaternions
from ...core.maths.cubics import smoothstep
from ...core.maths.vectors import Array, dot, length, unit
from ...core.motion.flight import Flight
from ...core.motion.situation import orientation_of
from ...core.motion.squash import Squash
from ...core.notes import figure
from ..data.change import Change
from ..data.channels import Channel, influence, vector_channels
from ..data.subjects import Subject
from ..data.world import key_scale
from ..read.sampling import Track
from ..store import additions
from ..store.record import Record
from . import constraints, helpers
from .context import WriteContext

_UPRIGHT = math.radians(1)
_UNTURNED = math.radians(0.1)
_STRAIGHTENING = 6  # frames
_INSTANT = 2e-3  # frames


class Layers:
    """Adds the layers of one throw. Their influences are left for the caller to key."""

    def __init__(self, context: WriteContext, flight: Flight) -> None:
        self._change, self._subject, self._scene = context.change, context.subject, context.scene
        self._flight, self._token = flight, context.token
        self.digests: dict[Channel, int] = {}

    def squash(self, squash: Squash) -> Channel:
        """Add the squash, which scales in the space of its axis, and return its influence."""
        keys = squash_keys(squash, key_scale(self._scene))
        axis, scaled = self._empty("Squash Axis"), self._empty("Squash")
        scaled.parent = axis
        self._key(axis, location=keys.centre, rotation_quaternion=keys.aim)
        self._key(scaled, location=keys.shift, scale=keys.scale)
        return self._constrain("Squash", scaled, "BEFORE_FULL", axis)

    def carry_on(self, own: Array, landed: Array) -> Channel:
        """Add the offset from its `own` matrix to the `landed` one, and return its influence."""
        flight, offset = self._flight, self._empty("Carry On")
        turn, up = _turn_between(own, landed), flight.world.up
        # Upright, it goes on the way that it now faces. Tilted, that would lead into the floor.
        top = int(np.abs(flight.release.axes @ up).argmax())
        stands = (
            abs(unit(landed[:3, top]) @ up) > math.cos(_UPRIGHT)
            and landed[:3, top] @ flight.release.axes[top] > 0
        )
        is_upright = stands or _is_about(up, turn)
        turns = turn[None]
        if is_upright and not _is_about(up, turn):
            # Its own animation leans as it lands, and takes that lean back over a few frames.
            heading = unit(np.r_[turn[0], (turn[1:] @ up) * up])
            shares = smoothstep(np.linspace(0, 1, 4 * _STRAIGHTENING + 1))
            turns = unit(turn + shares[:, None] * (heading - turn))
        origins = quaternions.rotate(turns, own[:3, 3]) if is_upright else own[None, :3, 3]
        places = landed[:3, 3] - origins
        offset.location, offset.rotation_quaternion = places[-1].tolist(), turns[-1].tolist()
        if len(turns) > 1:
            frames = (flight.end_frame + np.arange(len(turns)) / 4) * flight.world.key_scale
            samples = Timeline(frames, np.zeros(len(frames), dtype=np.intp))
            values = np.hstack([places, turns])
            tables = fit(samples, values, lambda e, _: dot(e.T, e.T) / 1e-8).tables
            self._key(offset, location=tables[:3], rotation_quaternion=tables[3:])
        return self._constrain("Carry On", offset, "BEFORE_FULL" if is_upright else "BEFORE_SPLIT")

    def _name(self, what: str) -> str:
        return f"{what} {figure(self._flight.release_frame)}"

    def _empty(self, what: str) -> Object:
        subject = self._subject
        name = f"{subject.short_name} {self._name(what)}"
        empty = helpers.new_empty(self._change, subject, self._scene, name, size=0.0)
        empty.rotation_mode, empty[additions.HELPER_TAG] = "QUATERNION", self._token
        return empty

    def _key(self, empty: Object, **properties: list[KeyTable]) -> None:
        for name, tables in properties.items():
            for channel, table in zip(vector_channels(Subject(empty), name), tables, strict=True):
                self._change.set_keys(channel, KeyList.of(table.bezier_keys()))

    def _constrain(
        self, what: str, target: Object, mix: str, space: Object | None = None
    ) -> Channel:
        name, subject = self._name(what), self._subject
        constraint = constraints.add_layer(self._change, subject, name, target, mix, space)
        channel = influence(subject, constraint)
        self.digests[channel] = additions.layer_digest(constraint)
        return channel


def at_hand_back(flight: Flight, track: Track) -> tuple[Array, Array]:
    """Return its matrix by its own animation as the flight ends, and where the flight leaves it."""
    end, landed = flight.end_frame, flight.matrices(flight.end_frame)
    rounding = 4e-7 * abs(end)
    if not flight.sets_rotation:
        landed[:3, :3] = track(end - _INSTANT - rounding)[:3, :3]
    return track(end + rounding), np.asarray(landed)


def retire(change: Change, subject: Subject, record: Record) -> None:
    """Delete the empties of a throw's layers, unless a duplicate or the user has need of them."""
    for channel in record.layers:
        if constraint := subject.data.constraints.get(channel.constraint):
            _retire(change, subject, additions.layer_empties(constraint))
    if not all(channel.exists() for channel in record.layers):
        tagged = (o for o in bpy.data.objects if o.get(additions.HELPER_TAG) == record.token)
        _retire(change, subject, list(tagged))


def _retire(change: Change, subject: Subject, empties: list[Object]) -> None:
    others = {user for empty in empties for user in change.users_of(empty)}
    others -= {subject.owner, *empties}
    for empty in () if others else empties:
        change.set_attribute(empty, "name", f".{empty.name}")  # to free the name for the next

    def delete_if_unused() -> None:
        # A duplicate may have let go of them in the same change.
        if not others or all(users <= {*empties, *containers} for users in _users_now(empties)):
            change.delete(*empties)

    containers = {*bpy.data.collections, *bpy.data.scenes} if others else set()
    change.on_commit(delete_if_unused)


def _users_now(empties: list[Object]) -> Iterable[set[ID]]:
    return dict(bpy.data.user_map(subset=empties)).values()


def _turn_between(first: Array, second: Array) -> Array:
    turn = quaternions.between(orientation_of(first), orientation_of(second))
    is_turned = quaternions.angle_between(turn, quaternions.IDENTITY) >= _UNTURNED
    return turn if is_turned else quaternions.IDENTITY


def _is_about(up: Array, turn: Array) -> bool:
    return length(quaternions.rotate(turn, up) - up) < _UPRIGHT
