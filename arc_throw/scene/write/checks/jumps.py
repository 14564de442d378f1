"""Warn where a landed object jumps back to the user's own animation."""

import math

import numpy as np

from ....core.curves.fitting import KEY_GAP
from ....core.curves.keys import MERGE_GAP
from ....core.maths.quaternions import angle_between
from ....core.maths.vectors import length, lengths
from ....core.motion.flight import Flight
from ....core.motion.situation import orientation_of
from ....core.notes import Note, Suggestion
from ...data.channels import Channel, pose_channels
from ...data.subjects import Subject
from ...read.sampling import Track

CARRY_ON = Suggestion("carry_on", True)
CARRY_ON_OFFER = "Carry On (carry_on=True) lets that animation go on from where it landed."

_UNSEEN = 0.005  # m
_SUDDEN_TURN = math.radians(45)  # in a frame


def hand_back_note(flight: Flight, track: Track, hand_back: float, may_carry_on: bool) -> Note:
    """Return the warning that it stops following its helper on the curve frame `hand_back`."""
    frame = hand_back / flight.world.key_scale
    distance = length((track(frame) - track(frame - KEY_GAP))[:3, 3])
    is_seen = distance * flight.world.metres > _UNSEEN
    jump = ", with a jump of {distance:length:2}" if is_seen else ""
    template = f"On frame {{frame}} it returns to your own animation{jump}."
    offer = CARRY_ON if jump and may_carry_on else None
    template += f" {CARRY_ON_OFFER}" if offer else ""
    return Note("returns", template, offer, frame=float(frame), distance=distance)


def jump_notes(
    subject: Subject, flight: Flight, track: Track, ends: dict[Channel, float]
) -> list[Note]:
    """Return a warning if the first key after the throw's `ends` pulls it faster than it flew."""
    later = (
        frame
        for channel in pose_channels(subject)
        if channel in ends and channel.property != "scale"
        for frame in channel.key_frames().tolist()
        if frame > ends[channel] + MERGE_GAP
    )
    key_frame = min(later, default=None)
    if key_frame is None:
        return []
    start, end, frame = flight.release_frame, flight.end_frame, key_frame / flight.world.key_scale
    landed, keyed, frames = track(end), track(frame), max(frame - end, 1.0)
    steps = lengths(np.diff(flight.positions(np.linspace(start, end, 17)), axis=0))
    distance = length((keyed - landed)[:3, 3])
    angle = float(angle_between(orientation_of(landed), orientation_of(keyed)))
    if distance * flight.world.metres > _UNSEEN and distance / frames > steps.sum() / (end - start):
        jump = "jumps {distance:length:2}"
    elif angle / frames > max(_SUDDEN_TURN, float(flight.turn_rates().max())):
        jump = "turns {degrees}°"
    else:
        return []
    template = (
        f"After landing it {jump} to your key on frame {{frame}}; "
        "give Carry On (carry_on=True), or delete its later keys."
    )
    figures = {"frame": float(frame), "distance": distance, "degrees": round(math.degrees(angle))}
    return [Note("jumps_back", template, CARRY_ON, **figures)]
