"""The steps of one hold: check, read, write, verify and record."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Object, Scene

from ....core.curves.flight_keys import POSITION_PROMISE
from ....core.errors import ThrowError
from ....core.maths.vectors import Array
from ....core.settings.validation import check_values
from ...data.blender_types import Throwable
from ...data.channels import Channel
from ...data.dependencies import depends_on_simulation
from ...data.refusals import refusal
from ...data.subjects import Subject, as_hand
from ...data.unkeyed_moves import is_near
from ...data.world import current_frame, key_scale, scene_of
from ...read.parent_space import own_matrix, read_space
from ...read.release import checked_pose
from ...read.sampling import Sampler
from ...read.world_keys import turns_and_sizes
from ...store.format import RESULT_FIGURES
from ...store.record import Record
from ...write.checks import preconditions
from ...write.context import WriteContext
from ...write.hands.hold_writer import HoldWriter

_CHECKED = 0.0, 0.5, 4.0  # frames into the hold


@dataclass(frozen=True)
class HoldRequest:
    """A checked call for a hold."""

    frame: float
    holder: Subject
    snap: bool
    old_values: Mapping[Channel, float] = field(default_factory=dict)  # see `HoldWriter.write`
    grip: Array | None = None  # of the hold that is being made again

    @classmethod
    def of(cls, scene: Scene, holder: object, frame: float | None, snap: object) -> "HoldRequest":
        if not isinstance(snap, bool | np.bool_):
            raise ThrowError(f"Snap must be True or False, not {snap!r}.")
        scene_of(subject := as_hand(holder, "The holder"))
        frame = check_values({"frame": frame}).get("frame", current_frame(scene))
        return cls(float(frame), subject, bool(snap))

    @classmethod
    def again(cls, record: Record, subject: Subject) -> "HoldRequest":
        if not isinstance(record.place, Subject):
            name, holder = subject.name, record.place_name
            raise refusal("holder_gone", holder=holder, name=name, frame=record.frame)
        grip = None if record.grip is None else np.reshape(record.grip, (4, 4))
        snap = bool(record.settings.get("snap"))
        return cls(record.frame, record.place, snap, _own_values(record), grip)

    def replacing(self, record: Record) -> "HoldRequest":
        return replace(self, old_values=_own_values(record))


@dataclass(frozen=True)
class StoredHold:
    """A hold that is stored on an object or a bone.

    frame     The frame from which it is held, which follows the keys if they were slid.
    holder    The object or pose bone that carries it. None once that is deleted.
    snap      Whether it was moved onto the holder.
    helper    The empty that it follows in the holder's place, if it needs one.
    warnings  Sentences on what may not play as expected.
    """

    frame: float
    holder: Throwable | None
    snap: bool
    helper: Object | None
    warnings: list[str]

    @classmethod
    def of(cls, record: Record) -> "StoredHold":
        holder = record.place.data if isinstance(record.place, Subject) else None
        snap, warnings = bool(record.settings.get("snap")), list(map(str, record.notes))
        return cls(record.frame, holder, snap, record.helper, warnings)


def with_adjusted_grip(record: Record, subject: Subject, scene: Scene) -> Record:
    """Return a hold as if it had been made with the grip that the user has given it since.

    No later throw may be in place. A value that earlier keys lead to is no change of grip.
    """
    start, moved = record.frame * key_scale(scene), {}
    for channel, old in record.idle.items():
        keys, value = channel.keys(), channel.value_at(start)
        is_set_here = not keys.before(start) or keys[keys.span(start, start)]
        if is_set_here and not is_near(value, old):
            moved[channel] = value
    if not moved or record.grip is None:
        return record
    with Sampler(scene, may_step_scene=False) as sampler:
        space = read_space(subject, sampler, record.frame, start)
    made = _own_values(record)
    old_pose = own_matrix(subject, space, start, made)
    new_pose = own_matrix(subject, space, start, made | moved)
    grip = np.reshape(record.grip, (4, 4)) @ np.linalg.pinv(old_pose) @ new_pose
    return replace(record, grip=grip.ravel().tolist(), idle=record.idle | moved)


def _own_values(record: Record) -> dict[Channel, float]:
    """Return what a hold left the channels at."""
    return record.idle | {channel: edit.own[-1].value for channel, edit in record.edits.items()}


def make_hold(context: WriteContext, request: HoldRequest) -> Record:
    """Write and verify one hold, and return its record."""
    subject, scene, carryover = context.subject, context.scene, context.carryover
    frame, holder, start = request.frame, request.holder, request.frame * key_scale(scene)
    preconditions.check_holdable(subject, holder)
    context.lead_up_to(frame)
    with Sampler(scene) as sampler:
        pose, hand = (checked_pose(s, sampler.track(s, frame), frame) for s in (subject, holder))
    if request.grip is not None and not context.earlier and frame <= scene.frame_start:
        pose = hand @ request.grip  # it opens the shot, so there is no jump to avoid
    elif request.snap:
        pose = _snapped(pose, hand if request.grip is None else hand @ request.grip)
    grip = np.linalg.solve(hand, pose)

    writer = HoldWriter(context, start, start)
    writer.write(frame, holder, grip, pose, request.old_values)
    # A constraint that the user has put after the old hold is meant to change it.
    if not any(old and old.successors for old in (carryover.catch, carryover.follow)):
        _verify(subject, holder, scene, frame, grip)
    idle = writer.idle()
    writer.finish()

    context.tag_action()
    zeros = {name: 0.0 if count == 1 else (0.0,) * count for name, count in RESULT_FIGURES.items()}
    return Record(
        token=context.token,
        frame=frame,
        place=holder,
        place_name=holder.name,
        settings={"snap": request.snap},
        result=zeros | {name: frame for name in zeros if name.endswith("_frame")},
        notes=writer.notes,
        poses=pose[:3].ravel().tolist() * 2,
        rotation_mode=subject.data.rotation_mode,
        edits=writer.splicer.edits,
        constraints=writer.constraints,
        helper=writer.helper,
        catch_inverse=writer.catch_inverse,
        idle={c: rest for c, rest in idle.items() if c not in writer.splicer.edits},
        is_hold=True,
        grip=grip.ravel().tolist(),
    )


def _snapped(pose: Array, hand: Array) -> Array:
    """Return the hand's place and orientation, with the subject's own size."""
    turns, sizes = turns_and_sizes(np.array([pose, hand]))
    snapped = hand.copy()
    snapped[:3, :3] = turns[1] * sizes[0]
    return snapped


def _verify(subject: Subject, holder: Subject, scene: Scene, frame: float, grip: Array) -> None:
    if depends_on_simulation(subject, scene):
        return  # only stepping the whole scene would show it
    with Sampler(scene, may_step_scene=False) as sampler:
        held, hand = sampler.track(subject), sampler.track(holder)
        for at in (frame + delay for delay in _CHECKED):
            if not np.allclose(held(at), hand(at) @ grip, rtol=1e-5, atol=POSITION_PROMISE):
                raise refusal("off_holder", name=subject.name, holder=holder.name, frame=at)
