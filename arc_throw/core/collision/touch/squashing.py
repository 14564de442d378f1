"""Plan where a finished flight stretches, and on which surfaces it flattens."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...maths.vectors import Array
from ...motion.flight import Flight
from ...motion.paths.parabola import Arc
from ...motion.result import Contact
from ...motion.segments import Leg
from ...motion.squash import Flattening, Plane, Squash
from ...settings.declarations import Settings
from ..bodies import Body
from .contacts import Proximity

_BEAT = 1 / 24  # seconds that a change of shape takes, but at least a frame
_RECOVERY = 3  # beats, for what stays where it lands
_UNSEEN = 0.01  # of its size
_SHORTEST_STAGE = 0.25  # frames
_FULL_IMPACT = 0.5  # of the greatest speed; a flight that only grazes is not flattened in full


def squashed(flight: Flight, settings: Settings, bodies: Sequence[Body]) -> Flight:
    """Return a flight that has its contacts, with squash and stretch."""
    # A catcher or a simulation takes it over at its own size.
    lands = not (settings.ending_kind.follows_target or settings.ending_kind.simulates)
    amount = settings.squash
    if not flight.release.shape.radius:
        return flight
    frame_time = flight.clock.frame_time
    beat = max(round(_BEAT / frame_time), 1)
    last = flight.end_frame if lands else flight.land_frame
    if flight.hand_over:
        last = min(last, flight.hand_over.frame - 1)
    if not len(hops := _hops(flight, last)):
        return flight
    rigid = flight.release, flight.landing_shape, flight.matrices, flight.centres
    squash = Squash(amount, *rigid, hops, flattenings=(), fade=beat)
    hits = [each for each in flight.contacts if lands or each.frame < last - 1.5 * beat]
    hardest = max([_FULL_IMPACT * squash.fastest / frame_time, *(each.speed for each in hits)])
    near, chosen = Proximity(flight, bodies), list[Flattening]()
    # Where contacts crowd each other, the harder one is shown.
    for contact in sorted(hits, key=lambda each: -each.speed):
        share, stages = amount * contact.speed / hardest, _stages(flight, contact.frame, beat)
        is_clear = all(stages[3] <= c.stages[0] or c.stages[3] <= stages[0] for c in chosen)
        if share > _UNSEEN and is_clear and stages[1] - stages[0] >= _SHORTEST_STAGE:
            bulge = flight.release.shape.radius * ((1 - share) ** -0.5 - 1)
            planes = _planes(near, contact, bulge, frame_time)
            chosen.append(Flattening(contact.frame, stages, share, planes))
    squash = replace(squash, flattenings=tuple(chosen))
    if not (settings.carry_on or settings.is_body):  # her own animation must not wait
        flight = _resting_until(flight, float(squash.corners[-1]))
    return replace(flight, squash=squash)


def _hops(flight: Flight, last: float) -> Array:
    """Return the first and the last frame of each time that it is in the air, up to a frame."""
    hops: list[list[float]] = []
    joints = np.minimum(flight.joints, last).tolist()
    for segment, start, end in zip(flight.segments, joints, joints[1:], strict=False):
        if segment.is_airborne and hops and hops[-1][1] == start and not segment.is_bounce:
            hops[-1][1] = end
        elif segment.is_airborne:
            hops.append([start, end])
    return np.array([hop for hop in hops if hop[1] - hop[0] >= _SHORTEST_STAGE])


def _stages(flight: Flight, frame: float, beat: int) -> tuple[float, float, float, float]:
    seen = math.floor(frame + 0.5)
    recovery = _RECOVERY * beat if frame >= flight.end_frame else beat
    begin = max(seen - beat, flight.release_frame)
    return begin, min(frame, seen), max(frame, seen), seen + recovery


def _planes(near: Proximity, hit: Contact, bulge: float, frame_time: float) -> tuple[Plane, ...]:
    struck, others = Plane(np.array(hit.position), np.array(hit.normal), np.zeros(3)), []
    for surface in near.surfaces(hit.frame, bulge + near.outline.tolerance, struck.normal):
        velocity = surface.velocity * frame_time
        if surface.normal @ struck.normal < 0.9:
            others.append(Plane(surface.spot, surface.normal, velocity))
        elif surface.name == hit.other:
            struck = struck._replace(velocity=velocity)
    return struck, *others


def _resting_until(flight: Flight, frame: float) -> Flight:
    """Return the flight, lying still until it has its shape back."""
    if frame <= flight.end_frame:
        return flight
    still, seconds = np.zeros(3), (frame - flight.end_frame) * flight.clock.frame_time
    rest = Arc(flight.positions(flight.end_frame), still, flight.world.up, 0.0, seconds)
    return flight.extended([Leg(rest, still, is_bounce=True)])
